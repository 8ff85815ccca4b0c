//! Recording that somebody found claims to hold, or not to.

use super::request::{Request, each_selected};
use crate::error::Result;
use crate::memory::lookup::Address;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::{Body, Claim, Event, Field, Key, Kind, Standing, Witnessed};
use crate::ops::notes::text::checked_text;
use crate::store::Message;
use crate::support::text::short_hash;

/// Records that the caller found the claims to hold, or not to.
pub fn witness(memory: &Memory, request: &Request, kind: Kind) -> Result<Change> {
    let reason = checked_text(Field::REASON, request.reason.as_deref())?;
    let finding = if kind == Kind::Held { Body::Held } else { Body::Contradicted };
    let mut addresses = Vec::new();
    each_selected(memory, &Scope::default(), request, &mut |_, standing| {
        addresses.push(Address { key: standing.claim.key(), claim: standing.id });
        Ok(())
    })?;
    let (committed, repeats) = memory.transact(&memory.own_ref(), &[], |transaction| {
        let mut witnessed: Vec<Claim> = Vec::new();
        for address in &addresses {
            let key = transaction.key(address.key)?;
            let target = address.standing(&key)?;
            let version = evidence_version(&key, target);
            let event = memory.event(finding(Witnessed { reason: reason.clone(), version }))?;
            if !is_repeat(&key, target, &event) {
                transaction.record(&target.claim, event)?;
                witnessed.push(target.claim.as_ref().clone());
            }
        }
        let verb = if kind == Kind::Held { "Confirm" } else { "Contradict" };
        Ok((Message::about(verb, witnessed.iter()), addresses.len() - witnessed.len()))
    })?;
    let mut change = Change::new(committed, &memory.checker());
    if repeats > 0 {
        change.notices.push(Notice::AlreadyWitnessed(repeats));
    }
    Ok(change)
}

/// Whether the witness's last word on the same evidence was the same.
fn is_repeat(key: &Key, target: &Standing, report: &Event) -> bool {
    fn witness_and_version(event: &Event) -> Option<(Option<&str>, &Option<String>)> {
        match &event.body {
            Body::Held(seen) | Body::Contradicted(seen) => {
                Some((event.writer.witness(), &seen.version))
            }
            _ => None,
        }
    }
    let mut earlier = key.events_about(Some(target.id)).filter(|(id, _)| key.is_in_force(id));
    let last =
        earlier.rfind(|(_, other)| witness_and_version(other) == witness_and_version(report));
    last.is_some_and(|(_, last)| last.kind() == report.kind())
}

/// A hash of the claim's newest anchors, or `None` if it has none.
pub fn evidence_version(key: &Key, standing: &Standing) -> Option<String> {
    let anchors = key
        .latest(standing, |event| Some(&event.evidence).filter(|evidence| !evidence.is_empty()))?;
    let described: Vec<_> = anchors
        .iter()
        .map(|anchor| {
            [
                Some(&anchor.path),
                anchor.symbol.as_ref(),
                anchor.snippet.as_ref().or(anchor.lines_hash.as_ref()),
                anchor.digest.as_ref(),
            ]
        })
        .collect();
    let json = serde_json::to_vec(&described).ok()?;
    Some(short_hash(&json, 16))
}
