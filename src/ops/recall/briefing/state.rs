//! What a briefing says of memory as a whole.

use std::collections::BTreeMap;

use super::stores::Stores;
use super::{DEFAULT_BUDGET, Request};
use crate::error::Result;
use crate::memory::board::ClosedItems;
use crate::memory::exchange::unpromoted;
use crate::model::State;
use crate::model::policy::{self, Review};
use crate::ops::jobs::ledger;
use crate::ops::recall::proposals::Proposals;
use crate::ops::recall::search::StoreReader;
use crate::ops::recall::status;
use crate::search::index::Tag;
use crate::step::{Step, Wording};
use crate::support::lookalike;
use crate::support::text::{count, excerpt};

const MOST_CATEGORIES: usize = 12;
const JOB_WAITS: &str =
    "Past sessions keep repeating something. When your task is done, answer one job from";

/// How many accepted claims each category has.
#[derive(Default)]
pub struct Categories {
    written: BTreeMap<String, usize>,
    derived: BTreeMap<String, usize>,
}

impl Categories {
    pub fn of(stores: &Stores<'_>) -> Result<Self> {
        let mut categories = Self::default();
        for store in stores.all() {
            for (name, number) in store.catalog.tally(Tag::Category(""))? {
                *categories.written.entry(name).or_default() += number;
            }
            for early in status::ahead_of_time(&store.view, &store.catalog, &store.checker)? {
                if let Some(number) = categories.written.get_mut(&early.claim.predicate) {
                    *number = number.saturating_sub(1);
                }
            }
            for (name, number) in store.catalog.tally(Tag::DerivedCategory(""))? {
                *categories.derived.entry(name).or_default() += number;
            }
        }
        Ok(categories)
    }

    /// What there is to search for.
    pub fn lines(mut self, project: &StoreReader<'_>) -> Result<Vec<String>> {
        self.leave_out_settings(project)?;
        let mut lines = Vec::new();
        if let Some(list) = largest(self.written) {
            lines.push(format!("Categories: {list}."));
        }
        if let Some(list) = largest(self.derived) {
            lines.push(format!("Derived from the code, and found by name: {list}."));
        }
        Ok(lines)
    }

    pub fn total(&self) -> usize {
        self.written.values().chain(self.derived.values()).sum()
    }

    /// A policy is a setting, which no briefing gives.
    fn leave_out_settings(&mut self, project: &StoreReader<'_>) -> Result<()> {
        for key in project.catalog.keys(Tag::Category(policy::PREDICATE))? {
            if project.view.any_claim(key)?.is_some_and(|claim| policy::is_setting(&claim))
                && let Some(number) = self.written.get_mut(policy::PREDICATE)
            {
                *number = number.saturating_sub(1);
            }
        }
        self.written.retain(|_, number| *number > 0);
        Ok(())
    }
}

/// The lines on how old memory is, and on what waits.
pub fn what_waits(
    project: &StoreReader<'_>,
    closed: &ClosedItems<'_>,
    request: &Request,
) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    lines.extend(status::staleness_advice(project.memory, project.checker.review()));
    lines.extend(project.awaiting_review(closed, request.say)?);
    // A subagent's briefing is short, and the job is not for it.
    if request.budget > DEFAULT_BUDGET / 2 && ledger::is_waiting_for_agent(project.memory) {
        let step = (request.say)(&Step::Run("curate".into()));
        lines.push(format!("{JOB_WAITS} {step}."));
    }
    Ok(lines)
}

fn largest(categories: BTreeMap<String, usize>) -> Option<String> {
    if categories.is_empty() {
        return None;
    }
    let mut by_size: Vec<(String, usize)> = categories.into_iter().collect();
    by_size.sort_by_key(|(_, number)| std::cmp::Reverse(*number));
    let mut listed: Vec<String> = by_size
        .iter()
        .take(MOST_CATEGORIES)
        .map(|(name, number)| format!("{} {number}", lookalike::category(&excerpt(name, 30))))
        .collect();
    if by_size.len() > MOST_CATEGORIES {
        listed.push(format!("and {} more", by_size.len() - MOST_CATEGORIES));
    }
    Some(listed.join(", "))
}

impl StoreReader<'_> {
    /// How many drafts serve the team while they wait.
    pub fn served_drafts(&self) -> Result<usize> {
        match self.checker.review() {
            Review::After => self.catalog.count_tagged(Tag::Unreviewed(State::Draft)),
            Review::Before => Ok(0),
        }
    }

    fn awaiting_review(&self, closed: &ClosedItems<'_>, say: Wording) -> Result<Option<String>> {
        let agents = if self.memory.caller.agent().is_some() {
            0
        } else {
            unpromoted::agents(self.memory)?.len()
        };
        let drafts = closed.count_other_drafts(&self.view, &self.catalog)?;
        let proposals = Proposals::count(self.memory, &self.view, &self.catalog, &self.checker)?;
        let waiting = [
            (
                drafts.saturating_sub(self.served_drafts()? + proposals.waiting + proposals.unsent),
                "draft",
                "",
            ),
            (self.catalog.count(State::Contested)?, "contested note", ""),
            (self.catalog.keys(Tag::PendingRemoval)?.len(), "retraction", ""),
            (agents, "agent", " with work to promote"),
        ];
        let parts: Vec<String> = waiting
            .into_iter()
            .filter(|(number, ..)| *number > 0)
            .map(|(number, noun, rest)| count(number, noun) + rest)
            .collect();
        if parts.is_empty() {
            return Ok(None);
        }
        let status = say(&Step::Run("status".into()));
        Ok(Some(format!("Awaiting a person's review (see {status}): {}.", parts.join(", "))))
    }
}
