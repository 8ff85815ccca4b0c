//! Bringing memory into step with what the code yields.

use std::collections::{BTreeMap, HashSet};

use super::checkout::Checkout;
use crate::code::anchors::Checker;
use crate::error::{ErrorKind, Result};
use crate::memory::Notice;
use crate::model::{
    Anchor, Byline, Cardinality, Claim, ClaimId, Event, Key, KeyId, Observed, Retracted, Standing,
    Tier, authority,
};
use crate::ops::notes::place::{Observation, place_checked};
use crate::store::Transaction;
use crate::support::text::excerpt;

pub const SWITCHED_OFF: &str = "the team has switched this kind off";

/// Each claim that the code yields, with its file.
pub type Derived<'a> = BTreeMap<KeyId, Vec<(Claim, &'a str)>>;

/// What a run found out about the code.
#[derive(Default)]
pub struct Survey<'a> {
    pub derived: Derived<'a>,
    pub unreadable: HashSet<&'a str>,
    /// Without the patterns, their claims would all seem gone.
    pub has_patterns: bool,
    /// The predicates that the team has switched off.
    pub off: HashSet<String>,
}

/// It names no writer, time or branch, so every clone derives the same bytes.
fn observation(path: &str) -> Event<Observed> {
    let evidence = vec![Anchor { path: path.to_owned(), derived: true, ..Anchor::default() }];
    Event::new(
        Byline::of_tool(),
        Observed { tier: Some(Tier::OBSERVED), evidence, ..Observed::default() },
    )
}

/// The file that an extractor derived the observation from.
fn source(event: &Event) -> Option<&str> {
    let anchor = event.evidence().first().filter(|anchor| anchor.derived && event.is_by_tool())?;
    Some(&anchor.path)
}

/// Retracts claims that only extractors vouch for, and that neither the work tree nor `HEAD`
/// yields.
pub fn retract_gone(
    transaction: &mut Transaction<'_>,
    survey: &Survey<'_>,
    checkout: &mut Checkout<'_>,
) -> Result<usize> {
    if !survey.has_patterns {
        return Ok(0);
    }
    let yielded: HashSet<ClaimId> =
        survey.derived.values().flatten().map(|(claim, _)| claim.id()).collect();
    let mut retracted = 0;
    for id in transaction.view.all_keys()? {
        let key = transaction.view.key(id)?;
        for standing in key.live().filter(|standing| !yielded.contains(&standing.id)) {
            let is_derived =
                |id| source(key.event(id)).is_some_and(|path| !survey.unreadable.contains(path));
            if !standing.supports.iter().all(is_derived) {
                continue;
            }
            if survey.off.contains(&standing.claim.predicate) {
                retracted += retract(transaction, &key, standing, SWITCHED_OFF)?;
            } else if checkout.has_dropped(&key, standing)? {
                retracted += retract(transaction, &key, standing, "the code no longer yields it")?;
            }
        }
    }
    Ok(retracted)
}

/// Returns how many claims that retracted: one, or none.
pub fn retract(
    transaction: &mut Transaction<'_>,
    key: &Key,
    standing: &Standing,
    reason: &str,
) -> Result<usize> {
    let reason = Some(reason.to_owned());
    let event = Event::new(Byline::of_tool(), Retracted { reason, ..Retracted::default() });
    let Some(retraction) = authority::retract(key, standing, event) else { return Ok(0) };
    transaction.record(&standing.claim, retraction)?;
    Ok(1)
}

/// Returns how many claims were news, and why others were left out.
pub fn add_news(
    transaction: &mut Transaction<'_>,
    derived: &Derived<'_>,
    checkout: &mut Checkout<'_>,
    checker: &Checker<'_>,
) -> Result<(usize, Vec<Notice>)> {
    let mut added = HashSet::new();
    let mut outdated = 0;
    let mut notices = Vec::new();
    for (id, values) in derived {
        let key = transaction.key(*id)?;
        let Some((first, _)) = values.first() else { continue };
        let name = format!("{} ({})", excerpt(&first.subject, 80), excerpt(&first.predicate, 40));
        if transaction.cardinality(&first.predicate)? == Cardinality::One
            && values.iter().any(|(claim, _)| claim != first)
        {
            notices.push(Notice::SeveralValues(name));
            continue;
        }
        for (claim, path) in values {
            let own = key.standing(claim.id()).filter(|own| own.state.is_accepted());
            if own.is_some_and(|own| key.basis(own).any(|event| source(event) == Some(path))) {
                continue;
            }
            if own.is_none() && checkout.is_behind(&key, claim)? {
                outdated += 1;
                continue;
            }
            let observation = Observation { claim: claim.clone().into(), event: observation(path) };
            match place_checked(transaction, &observation, checker) {
                Ok(true) => {
                    added.insert(claim.id());
                }
                Ok(false) => {}
                Err(error) if error.kind() == ErrorKind::Denied => {
                    notices.push(Notice::Skipped(format!("skipped {name}"), error))
                }
                Err(error) => return Err(error),
            }
        }
    }
    if outdated > 0 {
        notices.push(Notice::SettledElsewhere(outdated));
    }
    Ok((added.len(), notices))
}
