//! Listing claims, and showing one.

use crate::error::Result;
use crate::memory::read_log::Delivered;
use crate::memory::{ClaimReport, Claims, Memory, Scope};
use crate::model::{Claim, Key, Standing, State};
use crate::search::index::{Catalog, Tag, is_prose};
use crate::store::View;

/// The claims in any of the states, by subject and predicate.
pub fn list(memory: &Memory, scope: &Scope, states: &[State]) -> Result<Claims> {
    let (view, checker) = (memory.view(scope)?, memory.checker_for(scope)?);
    let (mut claims, valid_at) = (Vec::new(), memory.valid_at(scope)?);
    for key in view.scan()? {
        let key = key?;
        let mut wanted = match valid_at {
            Some(moment) => key.true_at(moment),
            None => key.standings.iter().collect(),
        };
        // What was true then may be superseded now.
        let is_past =
            |it: &Standing| valid_at.is_some() && states == State::LIVE && !it.state.is_live();
        wanted.retain(|it| {
            (states.contains(&it.state) || is_past(it))
                && (!scope.without_derived || key.is_written(it))
        });
        claims
            .extend(wanted.into_iter().map(|standing| ClaimReport::new(&key, standing, &checker)));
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
    let mut notes = Vec::new();
    for id in
        &catalog.keys_by_prefix(Tag::Category(""))? | &catalog.keys(Tag::State(State::Draft))?
    {
        let key = view.key(id)?;
        let own =
            key.live().filter(|it| key.is_written(it) && is_prose(&it.claim) && passes(&key, it));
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
    let claim = ClaimReport::new(&key, address.standing(&key)?, &memory.checker_for(scope)?);
    memory.log_read("show", None, &[Delivered::in_full(&claim)], "");
    Ok(Claims { claims: vec![claim] })
}
