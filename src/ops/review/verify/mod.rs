//! Checking claims against the code, and recording what witnesses found.

mod dealt_with;
mod gate;
mod request;
mod witness;

pub use dealt_with::FileChange;
pub use gate::{Check, LineChange, Verification, Verified, checker_at_base};
pub use request::{Action, Request};
pub use witness::evidence_version;

use self::gate::judge;
use self::witness::witness;
use super::renew::{self, OnRefusal};
use crate::code::anchors::{Freshness, is_unsaid};
use crate::error::{Error, Result};
use crate::memory::lookup::Address;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::{Claim, KeyId, Kind};
use crate::step::Step;

pub enum Outcome {
    Checked(Verification),
    Recorded(Change),
}

#[tracing::instrument(skip_all)]
pub fn verify(memory: &Memory, scope: &Scope, request: &Request) -> Result<Outcome> {
    request.check_usage()?;
    match request.action {
        None => judge(memory, scope, request).map(Outcome::Checked),
        Some(Action::Held | Action::Contradicted) if request.ids.is_empty() && !request.all => {
            Err(Error::input("a witness must say which claims were checked")
                .with_steps("name their ids, or pass {}", [Step::Flag("all")]))
        }
        Some(Action::Accept) => accept_stale(memory, request).map(Outcome::Recorded),
        Some(Action::Held) => witness(memory, request, Kind::Held).map(Outcome::Recorded),
        Some(Action::Contradicted) => {
            witness(memory, request, Kind::Contradicted).map(Outcome::Recorded)
        }
    }
}

/// Re-anchors stale claims. Unless it is named, one whose lines stated it and no longer do is left.
fn accept_stale(memory: &Memory, request: &Request) -> Result<Change> {
    let is_named = !request.ids.is_empty();
    let mut change = Change::default();
    let mut addresses = Vec::new();
    for Verified { claim, changes, .. } in judge(memory, &Scope::default(), request)?.claims {
        let old: Vec<&str> = changes.iter().map(|change| change.old.as_str()).collect();
        let new: Vec<&str> = changes.iter().filter_map(|change| change.new.as_deref()).collect();
        let stated = Claim::new(&claim.subject, &claim.predicate, &claim.object)?;
        let is_unsaid = is_unsaid(&stated, &old, &new);
        if is_unsaid && memory.caller.agent().is_none() {
            change.notices.push(if is_named {
                Notice::RenewedOnWord(claim.id)
            } else {
                Notice::NotRenewed(claim.id)
            });
        }
        let is_renewable = claim.freshness == Freshness::Stale && !is_unsaid;
        if is_named || is_renewable {
            let key = KeyId::of(&claim.subject, &claim.predicate);
            addresses.push(Address { key, claim: claim.id });
        }
    }
    let on_refusal = if is_named { OnRefusal::Fail } else { OnRefusal::Skip };
    change.absorb(renew::accept(memory, &addresses, on_refusal)?);
    Ok(change)
}
