//! Reading and setting how the team's memory works.

use serde::Serialize;

use crate::error::{Error, Result};
use crate::memory::exchange::share;
use crate::memory::{Change, ClaimReport, Memory, Notice};
use crate::model::authority::{self, Admission};
use crate::model::policy::{self, Review, Setting};
use crate::model::{Cardinality, Claim, Key, Observed, State, Tier, ontology};
use crate::ops::ingest;
use crate::ops::notes::write::{self, Request};
use crate::search::index::{Catalog, Tag};
use crate::store::refs::MemoryRef;
use crate::store::{Message, View};
use crate::support::text::excerpt;

#[derive(Debug, Serialize)]
pub struct Policy {
    pub review: Review,
    /// People have set different values, so `before` holds until one is chosen.
    pub contested: bool,
    /// The kinds of claim that `ingest` does not derive.
    pub not_derived: Vec<String>,
    pub pinned: Vec<ClaimReport>,
}

pub fn policy(memory: &Memory) -> Result<Policy> {
    let main = View::of_main(&memory.git)?;
    let checker = memory.checker();
    let catalog = Catalog::open(&main)?;
    let mut pinned = Vec::new();
    for id in catalog.keys(Tag::Pinned)? {
        let key = main.key(id)?;
        let own = key.live().filter(|live| key.is_pinned(live));
        pinned.extend(own.map(|live| ClaimReport::new(&key, live, &checker)));
    }
    pinned.sort_by(|one, other| one.order().cmp(&other.order()));
    let setting = Key::fold(main.log(Setting::Review.key())?, Cardinality::One);
    let contested = setting.live().any(|value| value.state == State::Contested);
    Ok(Policy {
        review: main.review()?,
        contested,
        not_derived: not_derived(&main, &catalog)?,
        pinned,
    })
}

fn not_derived(main: &View<'_>, catalog: &Catalog) -> Result<Vec<String>> {
    let mut kinds = Vec::new();
    for key in catalog.keys(Tag::Predicate(policy::PREDICATE))? {
        if let Some(Setting::Derive(kind)) = main.any_claim(key)?.as_ref().and_then(Setting::of)
            && !main.derives(kind)?
        {
            kinds.push(kind.to_owned());
        }
    }
    kinds.sort();
    Ok(kinds)
}

pub fn set_review(memory: &Memory, review: Review) -> Result<Change> {
    let change = set(memory, Setting::Review, &review.to_string())?;
    if review == Review::After && memory.caller.agent().is_none() {
        share::catch_up(memory)?;
    }
    Ok(change)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    On,
    Off,
}

pub fn set_derived(memory: &Memory, kind: &str, switch: Switch) -> Result<Change> {
    let main = View::of_main(&memory.git)?;
    let catalog = Catalog::open(&main)?;
    let mut kinds = catalog.tally(Tag::DerivedCategory(""))?.into_keys().collect::<Vec<_>>();
    kinds.extend(not_derived(&main, &catalog)?);
    kinds.extend(ontology::BUILT_IN_MANY.map(String::from));
    kinds.sort();
    kinds.dedup();
    if !kinds.iter().any(|known| known == kind) {
        return Err(Error::input(format!("`{}` is no kind of derived claim", excerpt(kind, 60)))
            .with_hint(format!("name a predicate: {}", kinds.join(", "))));
    }
    let value = if switch == Switch::On { "on" } else { "off" };
    let mut change = set(memory, Setting::Derive(kind), value)?;
    if switch == Switch::Off && memory.caller.agent().is_none() {
        change.absorb(ingest::retract_kind(memory, kind)?);
    }
    Ok(change)
}

/// An agent's wish is a draft like any other.
fn set(memory: &Memory, setting: Setting<'_>, value: &str) -> Result<Change> {
    let claim = setting.claim(value);
    if memory.caller.agent().is_some() {
        let Claim { subject, predicate, object } = claim;
        let request = Request { subject, predicate, object, ..Request::default() };
        let mut change = write::write(memory, vec![request])?;
        change.notices.retain(|notice| !matches!(notice, Notice::Uncited | Notice::NotShared));
        return Ok(change);
    }
    let event = memory.event(Observed {
        tier: Some(Tier::APPROVED),
        sets_policy: true,
        ..Observed::default()
    })?;
    let (committed, ()) = memory.transact(&MemoryRef::Main, &[], |transaction| {
        let key = Key::fold(transaction.log(claim.key())?, Cardinality::One);
        let is_in_force = policy::in_force(key.log.clone()).as_deref() == Some(value);
        let rivals = authority::rivals(&key, claim.id(), None);
        match authority::observe(&key, claim.id(), event.clone(), &rivals, &|_| false) {
            Admission::Record(event) => {
                transaction.record(&claim, *event)?;
            }
            _ if is_in_force => {}
            // The claim is there, but came by a way that does not count.
            _ => {
                transaction.record(&claim, event.clone())?;
            }
        }
        Ok((Message::new(format!("Set {} to {value}", claim.subject)), ()))
    })?;
    Ok(Change::new(committed, &memory.checker()))
}
