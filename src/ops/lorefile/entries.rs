//! Which entries have to change for the file to show what this clone has learned.

use std::collections::{BTreeSet, HashMap};

use super::apply::name;
use super::details::{details_of, has_held, holding_renewal};
use super::export::is_derived;
use super::lookup::stored;
use crate::code::anchors::Checker;
use crate::error::Result;
use crate::loremd::{Details, Document, Entry, Item, Section, marker};
use crate::memory::{ClaimReport, Notice};
use crate::model::{
    Cardinality, Claim, ClaimId, Event, Key, KeyId, Observed, Standing, State, policy,
};
use crate::store::View;
use crate::store::purged::Banned;

/// What to do with a claim that was proposed before and is no longer in the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TurnedDown {
    LeaveOut,
    PutBack,
}

/// What is to be done to the file, and to main so that a merge can accept it.
#[derive(Default)]
pub struct Plan<'d> {
    pub placed: Vec<Placed<'d>>,
    pub removed: Vec<&'d Entry>,
    /// The proposals that have their entry already.
    pub standing: Vec<ClaimReport>,
    /// The proposals that their own writer has taken back.
    pub withdrawn: Vec<Claim>,
    pub turned_down: usize,
    pub notices: Vec<Notice>,
}

pub struct Placed<'d> {
    pub item: Item,
    pub report: ClaimReport,
    /// The entry that it takes the place of.
    pub replaces: Option<&'d Entry>,
    /// What main lacks to approve it later. `None` if it is accepted or proposed there already.
    pub proposal: Option<Event<Observed>>,
}

pub struct Planner<'a, 'd> {
    pub view: &'a View<'a>,
    pub checker: &'a Checker<'a>,
    pub document: &'d Document,
    /// Whether this clone has written, changed or withdrawn the claim.
    pub is_touched: &'a dyn Fn(&Key, &Standing) -> bool,
    pub turned_down: TurnedDown,
}

impl Plan<'_> {
    pub fn is_empty(&self) -> bool {
        self.placed.is_empty() && self.removed.is_empty()
    }

    /// How many entries go, with none in their place.
    pub fn removals(&self) -> usize {
        let is_replaced = |entry: &&&Entry| {
            self.placed.iter().any(|placed| placed.replaces.is_some_and(|old| old.id == entry.id))
        };
        self.removed.len() - self.removed.iter().filter(is_replaced).count()
    }
}

impl<'d> Planner<'_, 'd> {
    pub fn plan(&self, keys: BTreeSet<KeyId>) -> Result<Plan<'d>> {
        let main = View::new(self.view.git, self.view.base.clone(), Vec::new());
        let mut entries: HashMap<KeyId, Vec<&Entry>> = HashMap::new();
        for entry in &self.document.entries {
            entries.entry(entry.claim.key()).or_default().push(entry);
        }
        let banned = Banned::read(main.git, main.base_tree())?;
        let mut plan = Plan::default();
        for id in keys {
            let key = self.view.key(id)?;
            let of_key = entries.remove(&id).unwrap_or_default();
            let stand_for = |entry: &'d Entry| {
                Some((stored(&key, &entry.claim, self.document.dialect)?, entry))
            };
            let known = of_key.iter().copied().filter_map(stand_for).collect();
            let placed_before = plan.placed.len();
            self.plan_key(
                &Case { key: &key, on_main: &main.key(id)?, entries: of_key, known },
                &mut plan,
            );
            let holds_secret = |placed: &mut Placed<'_>| {
                key.standing(placed.report.id).is_some_and(|note| banned.is_in_note(&key, note))
            };
            plan.placed.extract_if(placed_before.., holds_secret).for_each(drop);
        }
        Ok(plan)
    }

    fn plan_key(&self, case: &Case<'_, 'd>, plan: &mut Plan<'d>) {
        let key = case.key;
        let is_note = |own: &&Standing| !is_derived(key, own) && !policy::is_setting(&own.claim);
        let touched =
            key.standings.iter().filter(is_note).filter(|own| (self.is_touched)(key, own));
        let (kept, gone): (Vec<&Standing>, Vec<&Standing>) =
            touched.partition(|own| self.is_kept(key, own));
        if case.has_rivals_among(&kept) {
            plan.notices.push(Notice::RivalsOnBranch(name(&kept[0].claim)));
            return;
        }
        let placed_before = plan.placed.len();
        for standing in kept.iter().filter(|own| !case.is_outdone(own, &kept)) {
            self.keep(case, standing, plan);
        }
        for standing in gone {
            let Some(entry) = case.entry_of(standing.id) else { continue };
            plan.removed.push(entry);
            let on_main = case.on_main.standing(standing.id);
            if on_main.is_some_and(|own| own.state.is_live() && case.on_main.is_proposal(own)) {
                plan.withdrawn.push(standing.claim.as_ref().clone());
            }
            // The value that holds in its place comes back, or the merge would take that too.
            let is_heir = |live: &&Standing| {
                live.state.is_accepted()
                    && self.is_kept(key, live)
                    && case.entry_of(live.id).is_none()
                    && case.are_rivals(standing, live)
            };
            if plan.placed.len() == placed_before
                && let Some(heir) = key.live().find(is_heir)
            {
                plan.placed.push(self.placed(case, heir, Some(entry)));
            }
        }
    }

    /// Whether the claim should have an entry. An accepted one gets its own on its first day.
    fn is_kept(&self, key: &Key, standing: &Standing) -> bool {
        if self.checker.is_upcoming(key, standing) && standing.state.is_accepted() {
            return false;
        }
        standing.state.is_live() && standing.pending_removals.is_empty()
            || self.checker.outgoing(key).iter().any(|old| old.id == standing.id)
    }

    fn keep(&self, case: &Case<'_, 'd>, standing: &Standing, plan: &mut Plan<'d>) {
        let Some(entry) = case.entry_of(standing.id) else {
            if case.was_proposed(standing.id) && self.turned_down == TurnedDown::LeaveOut {
                plan.turned_down += 1;
            } else {
                plan.placed.push(self.placed(case, standing, case.displaced_by(standing)));
            }
            return;
        };
        let mut placed = self.placed(case, standing, Some(entry));
        // A reviewer may have edited the entry, and that counts for more than what memory has.
        placed.item.details = with_edits_of(entry, case.key, placed.item.details);
        if entry.details.as_ref().is_some_and(|old| says_the_same(old, &placed.item.details)) {
            if !case.on_main.is_accepted(standing.id) {
                plan.standing.push(placed.report);
            }
        } else {
            plan.placed.push(placed);
        }
    }

    fn placed(
        &self,
        case: &Case<'_, 'd>,
        standing: &Standing,
        replaces: Option<&'d Entry>,
    ) -> Placed<'d> {
        let key = case.key;
        let marker = replaces.and_then(|entry| entry.marker.clone()).or_else(|| {
            // The key's marker may be that of another package's entry.
            if key.standings.iter().any(|other| key.are_apart(standing, other)) {
                return Some(marker::from_hash(&standing.id.0));
            }
            marker::assign(key, &[standing.id]).into_values().next()
        });
        // A renamed note has brought its marker along, and the entry has the old title.
        let has_marker = |entry: &&Entry| {
            marker.is_some() && entry.marker == marker && entry.claim.key() != standing.claim.key()
        };
        let replaces = replaces.or_else(|| self.document.entries.iter().find(has_marker));
        let details = details_of(key, standing, holding_renewal(key, standing, self.checker));
        let is_proposed = case.was_proposed(standing.id) && case.on_main.is_live(standing.id);
        let is_on_main = case.on_main.is_accepted(standing.id) || is_proposed;
        Placed {
            item: Item {
                section: Section::Current,
                marker: marker.unwrap_or_default(),
                claim: standing.claim.as_ref().clone(),
                details,
            },
            report: ClaimReport::new(key, standing, self.checker),
            replaces,
            proposal: if is_on_main || !standing.state.is_live() {
                None
            } else {
                as_proposal(key, standing)
            },
        }
    }
}

/// A key, as the writer and the team have it, with its entries.
struct Case<'k, 'd> {
    key: &'k Key,
    on_main: &'k Key,
    entries: Vec<&'d Entry>,
    /// Those entries whose text memory knows.
    known: Vec<(&'k Standing, &'d Entry)>,
}

impl<'d> Case<'_, 'd> {
    fn entry_of(&self, claim: ClaimId) -> Option<&'d Entry> {
        self.known.iter().find(|(standing, _)| standing.id == claim).map(|(_, entry)| *entry)
    }

    fn was_proposed(&self, claim: ClaimId) -> bool {
        self.on_main.events_about(Some(claim)).any(|(_, event)| event.is_proposal())
    }

    /// Whether one entry can hold only one of the two.
    fn are_rivals(&self, one: &Standing, other: &Standing) -> bool {
        let key = self.key;
        let replaces =
            |new: &Standing, old: &Standing| key.latest(new, |own| own.replaces) == Some(old.id);
        match key.cardinality {
            _ if one.id == other.id => false,
            Cardinality::One => !key.are_apart(one, other),
            Cardinality::Many => replaces(one, other) || replaces(other, one),
        }
    }

    fn has_rivals_among(&self, kept: &[&Standing]) -> bool {
        let new =
            kept.iter().filter(|own| own.state.is_live() && !self.on_main.is_accepted(own.id));
        self.key.cardinality == Cardinality::One
            && new.clone().any(|one| new.clone().any(|other| self.are_rivals(one, other)))
    }

    /// Beside a new value, the one that it is to replace gets no entry.
    fn is_outdone(&self, old: &Standing, kept: &[&Standing]) -> bool {
        old.state.is_accepted()
            && kept.iter().any(|new| new.state == State::Draft && self.are_rivals(old, new))
    }

    fn displaced_by(&self, new: &Standing) -> Option<&'d Entry> {
        let beside = self.key.kept_beside(new);
        let is_displaced =
            |entry: &&Entry| match self.known.iter().find(|(_, known)| known.id == entry.id) {
                Some((old, _)) => self.are_rivals(old, new) && !beside.contains(&old.id),
                None => self.key.cardinality == Cardinality::One,
            };
        self.entries.iter().copied().find(is_displaced)
    }
}

/// The details, with each text that the entry has and that memory has never held.
fn with_edits_of(entry: &Entry, key: &Key, mut new: Details) -> Details {
    let Some(old) = &entry.details else { return new };
    let fields = [
        (&old.when, &mut new.when),
        (&old.valid_from, &mut new.valid_from),
        (&old.until, &mut new.until),
        (&old.falsifier, &mut new.falsifier),
        (&old.on, &mut new.on),
        (&old.test, &mut new.test),
    ];
    for (typed, own) in fields {
        if typed.as_deref().is_some_and(|text| !has_held(key, text)) {
            own.clone_from(typed);
        }
    }
    new
}

/// The id in the comment differs after a formatter has wrapped the text.
fn says_the_same(old: &Details, new: &Details) -> bool {
    let mut old = old.clone();
    old.origin.id.clone_from(&new.origin.id);
    old == *new
}

/// The claim's best observation, waiting and overriding nothing, so that it changes no one's
/// memory.
fn as_proposal(key: &Key, standing: &Standing) -> Option<Event<Observed>> {
    let best = key.basis(standing).rev().min_by_key(|event| event.tier())?;
    let mut event = best.clone().into_observed()?;
    event.body.waits = true;
    event.body.first_import = false;
    event.body.overrides = Vec::new();
    event.body.proposes = standing.basis.clone();
    event.carry_cue(key.word_on_cue(standing));
    Some(event)
}
