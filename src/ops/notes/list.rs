//! Listing claims, and showing one.

use serde::Serialize;

use crate::error::Result;
use crate::memory::read_log::Delivered;
use crate::memory::{ClaimReport, Claims, Memory, Notice, Scope, Store};
use crate::model::{Claim, Key, Standing, State};
use crate::search::index::{Catalog, Tag, is_prose};
use crate::store::View;

#[derive(Serialize)]
pub struct Listing {
    pub claims: Vec<ClaimReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

/// What a caller is shown: the claims of `list`, with the user's personal notes among them.
pub fn list_with_personal(memory: &Memory, scope: &Scope, states: &[State]) -> Result<Listing> {
    let mut claims = list(memory, scope, states)?.claims;
    let mut notices = Vec::new();
    match memory.read_beside(Store::Personal, scope, |own, scope| list(own, scope, states)) {
        Ok(Some(personal)) => {
            claims.extend(personal.claims);
            claims.sort_by(|one, other| one.order().cmp(&other.order()));
        }
        Ok(None) => {}
        Err(notice) => notices.push(notice),
    }
    Ok(Listing { claims, notices })
}

/// The claims of this one store in any of the states, by subject and predicate.
pub fn list(memory: &Memory, scope: &Scope, states: &[State]) -> Result<Claims> {
    let view = memory.view(scope)?;
    let checker = memory.checker_for(scope)?;
    let valid_at = memory.valid_at(scope)?;
    // What was true then may be superseded now.
    let wants_ended = valid_at.is_some() && states == State::LIVE;
    let mut claims = Vec::new();
    for key in view.scan()? {
        let key = key?;
        let standings = match valid_at {
            Some(moment) => key.true_at(moment),
            None => key.standings.iter().collect(),
        };
        let outgoing =
            if states.contains(&State::Active) { checker.outgoing(&key) } else { Vec::new() };
        for standing in standings {
            let has_wanted_state = states.contains(&standing.state)
                || (wants_ended && !standing.state.is_live())
                || outgoing.iter().any(|old| old.id == standing.id);
            if has_wanted_state && (!scope.without_derived || key.is_written(standing)) {
                claims.push(ClaimReport::new(&key, standing, &checker));
            }
        }
    }
    claims.sort_by(|one, other| one.order().cmp(&other.order()));
    Ok(Claims { claims })
}

/// Up to `most` live notes in prose that somebody wrote and that pass the test.
pub fn notes(
    view: &View<'_>,
    catalog: &Catalog,
    most: usize,
    passes: impl Fn(&Key, &Standing) -> bool,
) -> Result<Vec<Standing>> {
    let categorized = catalog.keys_by_prefix(Tag::Category(""))?;
    let drafts = catalog.keys(Tag::State(State::Draft))?;
    let mut notes = Vec::new();
    for id in &categorized | &drafts {
        let key = view.key(id)?;
        let own = key
            .live()
            .filter(|live| key.is_written(live) && is_prose(&live.claim) && passes(&key, live));
        notes.extend(own.take(most - notes.len()).cloned());
        if notes.len() == most {
            break;
        }
    }
    Ok(notes)
}

/// A claim's text, without logging a read.
pub fn peek(memory: &Memory, id: &str) -> Result<Claim> {
    let address = memory.find_claim(&Scope::default(), id)?;
    let key = memory.view(&Scope::default())?.key(address.key)?;
    Ok(address.standing(&key)?.claim.as_ref().clone())
}

pub fn show(memory: &Memory, scope: &Scope, id: &str) -> Result<Claims> {
    let address = memory.find_claim(scope, id)?;
    let key = memory.view(scope)?.key(address.key)?;
    let claim = ClaimReport::to_serve(&key, address.standing(&key)?, &memory.checker_for(scope)?);
    memory.log_read("show", None, &[Delivered::in_full(&claim)], "");
    Ok(Claims { claims: vec![claim] })
}
