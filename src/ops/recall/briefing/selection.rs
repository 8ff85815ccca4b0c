//! Which of the claims that are offered get an entry in a briefing.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;

use crate::code::anchors::Freshness;
use crate::memory::ClaimReport;
use crate::model::ontology::WORK_PREFIX;
use crate::model::{ClaimId, policy};
use crate::ops::recall::layout::{Entry, Part};
use crate::ops::recall::loaded::Loaded;
use crate::ops::recall::search::StoreReader;
use crate::ops::review::change;

pub const MOST_PREFERENCES: usize = 12;
pub const MOST_TOLD: usize = 8;
pub const MOST_WARNINGS: usize = 5;

pub struct Selection<'a> {
    project: &'a StoreReader<'a>,
    loaded: Loaded<'a>,
    twins: HashSet<ClaimId>,
    valid_at: Option<Timestamp>,
    most_relevant: usize,
    seen: HashSet<ClaimId>,
    offered: BTreeMap<Part, usize>,
    entries: Vec<Entry>,
}

impl<'a> Selection<'a> {
    pub fn new(
        project: &'a StoreReader<'a>,
        twins: HashSet<ClaimId>,
        valid_at: Option<Timestamp>,
        most_relevant: usize,
    ) -> Self {
        Self {
            project,
            loaded: Loaded::at_start(project.memory),
            twins,
            valid_at,
            most_relevant,
            seen: HashSet::new(),
            offered: BTreeMap::new(),
            entries: Vec::new(),
        }
    }

    /// A claim goes to the first part that it is offered for, or else to the warnings.
    pub fn offer(&mut self, part: Part, claims: Vec<ClaimReport>) {
        for claim in claims {
            if !self.applies(&claim) || !self.seen.insert(claim.id) {
                continue;
            }
            let is_current = claim.state.is_live() || claim.outgoing && self.valid_at.is_none();
            // A plan names files that the work itself moves, and is still the plan.
            let is_warning =
                claim.freshness == Freshness::Stale && is_current && part != Part::Work;
            let part = if is_warning { Part::Warnings } else { part };
            let has_room = self.take_place(part);
            let is_other_work = part != Part::Work && claim.subject.starts_with(WORK_PREFIX);
            let is_policy = policy::Setting::named(&claim.subject, &claim.predicate).is_some();
            if claim.pinned || has_room && !is_other_work && !is_policy {
                self.add(part, &claim);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn into_entries(self) -> Vec<Entry> {
        self.entries
    }

    fn applies(&self, claim: &ClaimReport) -> bool {
        let is_in_time = !claim.upcoming && (self.valid_at.is_none() || !claim.expired);
        let is_repeated = self.twins.contains(&claim.id) && !claim.pinned;
        claim.freshness != Freshness::Elsewhere
            && is_in_time
            && !is_repeated
            && !self.loaded.has(claim)
    }

    /// Whether the part still had one.
    fn take_place(&mut self, part: Part) -> bool {
        let places = match part {
            Part::Pinned | Part::Work | Part::Overview => usize::MAX,
            Part::Preferences => MOST_PREFERENCES,
            Part::Told => MOST_TOLD,
            Part::Relevant => self.most_relevant,
            Part::Warnings => MOST_WARNINGS,
        };
        let offered = self.offered.entry(part).or_default();
        *offered += 1;
        *offered <= places
    }

    fn add(&mut self, part: Part, claim: &ClaimReport) {
        let change = if part == Part::Warnings && !claim.global {
            change::in_brief(claim, self.project.checker.code())
        } else {
            Vec::new()
        };
        self.entries.push(Entry::new(part, claim, &change));
    }
}
