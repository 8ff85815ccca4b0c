//! Giving a claim a new value or a whole new text.

use super::audience::Audience;
use super::cue::CueChange;
use super::revise::{Grounds, Reviser, Revision, Word, require_live};
use super::support::{Checks, Support};
use super::text::new_claim;
use super::write::report;
use crate::error::Result;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::policy;
use crate::store::Message;

/// Revises a live claim, with the new object and whatever else `support` names.
pub fn supersede(
    memory: &Memory,
    id: &str,
    object: &str,
    support: Support,
    shared: bool,
) -> Result<Change> {
    let audience = Audience { told: support.told, shared };
    let personal = audience.other_store(memory, id)?;
    let memory = personal.as_ref().unwrap_or(memory);
    audience.require_fit(memory, id)?;
    let address = memory.find_claim(&Scope::default(), id)?;
    let key = memory.view(&Scope::default())?.key(address.key)?;
    let old = address.standing(&key)?;
    require_live(&key, old)?;
    let claim = new_claim(&old.claim.subject, &old.claim.predicate, object)?;
    let checker = memory.checker();
    let mut checks = Checks::default();
    let checked = support.check(memory, checker.code(), &mut checks)?;
    let mut revision = Revision {
        claim: Some(claim.clone()),
        details: checked.details,
        cue: checked.when.map(CueChange::Set),
        word: if checked.has_passed_check { Word::Tested } else { Word::of(support.told) },
        ..Revision::default()
    };
    if !checked.citations.is_empty() {
        revision.grounds = Some(Grounds::cited(checked.citations, &claim));
    }
    let reviser = Reviser::new(memory, &checker)?;
    let (committed, mut notices) = memory.transact(&memory.own_ref(), &[], |transaction| {
        let key = transaction.key(address.key)?;
        let old = address.standing(&key)?;
        let mut revised = reviser.revise(transaction, &key, old, revision.clone())?;
        if transaction.is_empty() && revised.notices.is_empty() {
            revised.notices.push(Notice::Known(old.id, old.state));
        }
        Ok((Message::about("Write", [&claim].into_iter()), revised.notices))
    })?;
    notices.extend(checks.into_notices(memory));
    if policy::is_setting(&claim) {
        notices.push(Notice::PolicyNeedsCommand);
    }
    Ok(report(memory, committed, notices, Some(&claim), &checker))
}
