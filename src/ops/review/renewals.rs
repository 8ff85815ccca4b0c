//! Approving agents' renewals, so that everyone is served them.

use std::collections::BTreeSet;

use crate::code::anchors::{Checker, Code};
use crate::error::Result;
use crate::memory::lookup::Address;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::{ClaimId, Event, EventId, Key, KeyId, Kind, Standing};
use crate::ops::notes::revise::{Grounds, Reviser, Revision};
use crate::search::index::{Catalog, Tag};
use crate::store::refs::MemoryRef;
use crate::store::{Message, View};

/// An agent's event whose evidence holds, about an accepted claim that is stale without it.
pub struct Waiting {
    key: KeyId,
    pub claim: ClaimId,
    event: EventId,
}

/// `catalog` is of main, or of a view that has no more agents than this one.
pub fn waiting(memory: &Memory, view: &View<'_>, catalog: &Catalog) -> Result<Vec<Waiting>> {
    let renewed = catalog.keys(Tag::Renewed)?;
    let on_agent_refs = view.layer_keys()?;
    waiting_in(memory, view, &renewed | &on_agent_refs)
}

fn waiting_in(
    memory: &Memory,
    view: &View<'_>,
    keys: impl IntoIterator<Item = KeyId>,
) -> Result<Vec<Waiting>> {
    let main = View::of_main(&memory.git)?;
    let plain = Checker::new(Code::current(memory.project_git()), memory.now);
    let mut waiting = Vec::new();
    for id in keys {
        let on_main = main.key(id)?;
        for claim in on_main.live().filter(|live| live.state.is_accepted()) {
            let seen = view.key(id)?;
            let mut offered = offers(&seen, &on_main, claim).peekable();
            if offered.peek().is_some() && plain.is_stale(&on_main, claim) {
                let holding = offered.find(|(_, event)| plain.holds(event, claim.id));
                if let Some((event, _)) = holding {
                    waiting.push(Waiting { key: id, claim: claim.id, event });
                }
            }
        }
    }
    Ok(waiting)
}

/// The latest first. Where the new lines state the claim, an agent's word is an observation.
pub fn offers<'a>(
    seen: &'a Key,
    on_main: &'a Key,
    claim: &'a Standing,
) -> impl Iterator<Item = (EventId, &'a Event)> {
    seen.events().rev().filter(|(id, event)| {
        let observes = event.kind() == Kind::Observed && !on_main.log.events.contains_key(id);
        event.claim == Some(claim.id)
            && event.is_by_agent()
            && (event.kind() == Kind::Renewed || (observes && event.activates()))
            && !event.evidence().is_empty()
            && seen.is_in_force(id)
    })
}

/// Anchors each claim to the lines that its renewal cites, on the person's word, in one commit.
pub fn approve_renewals(memory: &Memory, agent: Option<&str>) -> Result<Change> {
    memory.caller.require_person("approve")?;
    let scope = Scope::of_agent_or_all(agent);
    let catalog = Catalog::open(&View::of_main(&memory.git)?)?;
    let view = memory.view(&scope)?;
    let waiting = waiting(memory, &view, &catalog)?;
    let mut change = approve(memory, &view, &waiting)?;
    if waiting.is_empty() {
        change.notices.push(Notice::NoRenewals);
    }
    Ok(change)
}

/// The same for those of the claims whose renewal waits, which it takes out of the set.
pub(super) fn approve_renewals_among(
    memory: &Memory,
    claims: &mut BTreeSet<Address>,
) -> Result<Change> {
    let view = memory.view(&Scope::everyone())?;
    let keys = BTreeSet::from_iter(claims.iter().map(|address| address.key));
    let mut waiting = waiting_in(memory, &view, keys)?;
    waiting.retain(|renewal| claims.remove(&Address { key: renewal.key, claim: renewal.claim }));
    if waiting.is_empty() {
        return Ok(Change::default());
    }
    approve(memory, &view, &waiting)
}

/// The very renewal that a person was shown.
pub(super) fn approve_shown(memory: &Memory, address: Address, event: EventId) -> Result<Change> {
    memory.caller.require_person("review")?;
    let shown = Waiting { key: address.key, claim: address.claim, event };
    approve(memory, &memory.view(&Scope::everyone())?, &[shown])
}

fn approve(memory: &Memory, view: &View<'_>, waiting: &[Waiting]) -> Result<Change> {
    let checker = memory.checker();
    let reviser = Reviser::new(memory, &checker)?;
    let (committed, ()) = memory.transact(&MemoryRef::Main, &[], |transaction| {
        let mut approved = Vec::new();
        for Waiting { key: id, claim, event } in waiting {
            let Some(offer) = view.log(*id)?.events.get(event).cloned() else { continue };
            // The agent's own event comes along, so that blame says who checked the claim.
            if offer.kind() == Kind::Renewed {
                for layer in &view.layers {
                    transaction.take(*id, layer, &[*event])?;
                }
            }
            let key = transaction.key(*id)?;
            let Some(target) = key.standing(*claim).filter(|own| own.state.is_accepted()) else {
                continue;
            };
            let revision =
                Revision { grounds: Some(Grounds::checked_in(&offer)), ..Revision::default() };
            if reviser.revise(transaction, &key, target, revision)?.is_news {
                approved.push(target.claim.as_ref().clone());
            }
        }
        Ok((Message::about("Approve the renewal of", approved.iter()), ()))
    })?;
    Ok(Change::new(committed, &checker))
}
