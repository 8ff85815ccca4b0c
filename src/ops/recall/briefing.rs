//! The briefing: the few things that an agent should know before it starts.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::Deserialize;

use super::layout::{Briefing, Entry, Frame, Part};
use super::search::{self, StoreReader, is_in_scale};
use super::status;
use crate::code::anchors::Freshness;
use crate::error::Result;
use crate::git::default_branch;
use crate::memory::board::{ClosedItems, ItemNotes};
use crate::memory::exchange::unpromoted;
use crate::memory::{ClaimReport, Memory, Notice, Scope};
use crate::model::ontology::{PREFERENCE, WORK_PREFIX};
use crate::model::policy::{self, Review};
use crate::model::{KeyId, Scale, Standing, State, Tier};
use crate::ops::jobs::ledger;
use crate::ops::notes::talk::comments_of;
use crate::ops::review::change;
use crate::search::index::{Query, Tag};
use crate::step::{Step, Wording};
use crate::support::dates;
use crate::support::text::{count, excerpt};

pub const DEFAULT_BUDGET: usize = 8000;
const MOST_PREFERENCES: usize = 12;
const MOST_TOLD: usize = 8;
const MOST_WARNINGS: usize = 5;
const MOST_CATEGORIES: usize = 12;
const MOST_CHANGED_FILES: usize = 40;
const LOG_ENTRIES: usize = 3;
/// A little less than a snippet takes, so that the last entries come as titles.
const CHARS_PER_ENTRY: usize = 200;
/// What is looked for when nothing says what the work is about.
const GENERAL_QUERY: &str = "gotcha decision architecture pattern";
const JOB_WAITS: &str =
    "A past session waits to be distilled. When your task is done, answer one job from";

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    pub task: String,
    pub files: Vec<String>,
    #[serde(rename = "scale")]
    pub scales: Vec<Scale>,
    /// Characters; default 8000
    pub budget: usize,
    /// The words for steps count against the budget.
    #[serde(skip)]
    pub say: Wording,
    /// The size of a text, in the unit of the budget.
    #[serde(skip)]
    pub measure: fn(&str) -> usize,
    /// A worker has its task's files before it, and needs neither their imports nor the state of memory.
    #[serde(skip)]
    pub notes_only: bool,
}

impl Default for Request {
    fn default() -> Self {
        let (task, files, scales) = Default::default();
        Self {
            task,
            files,
            scales,
            budget: DEFAULT_BUDGET,
            say: Step::as_command,
            measure: |text| text.chars().count(),
            notes_only: false,
        }
    }
}

#[tracing::instrument(skip_all)]
pub fn brief(memory: &Memory, scope: &Scope, request: &Request) -> Result<Briefing> {
    let pending_query = query_for(memory, request);
    let project = StoreReader::open(memory, scope);
    let (mut query, is_general) = pending_query();
    let words = Query::of_words(&query.query);
    let words = if is_general { words } else { words.naming(&request.task).meaning(&request.task) };
    let project = project?;
    let global = memory.global_beside(scope);
    let global = global.as_ref().map_err(Clone::clone);
    let global = global.and_then(|it| {
        it.as_ref().map(|(memory, scope)| StoreReader::open(memory, scope)).transpose()
    });
    let (global, warning) = match global {
        Ok(global) => (global, None),
        Err(error) => {
            (None, Some(format!("Warning: {}.", Notice::GlobalLeftOut(error).worded(request.say))))
        }
    };
    let sources = || [&project].into_iter().chain(&global);

    let mut relevant = Vec::new();
    let [mut categories, mut derived]: [BTreeMap<String, usize>; 2] = Default::default();
    for source in sources() {
        // Derived claims only repeat the code, so they come only when the task names them.
        let hits = source.search(&query, &words)?.claims.into_iter();
        relevant.extend(hits.filter(|hit| {
            hit.score_parts.derived.is_none() || hit.score_parts.is_named() && !request.notes_only
        }));
        for (tag, sums) in
            [(Tag::Category(""), &mut categories), (Tag::DerivedCategory(""), &mut derived)]
        {
            for (name, number) in source.catalog.tally(tag)? {
                *sums.entry(name).or_default() += number;
            }
        }
    }
    let twins: HashSet<_> =
        relevant.iter().flat_map(|hit| &hit.alike).map(|alike| alike.id).collect();
    let mut seen = HashSet::new();
    relevant.sort_by(|one, other| other.score.total_cmp(&one.score));
    let mut relevant: Vec<ClaimReport> = relevant.into_iter().map(|hit| hit.claim).collect();
    for file in std::mem::take(&mut query.files) {
        let room = query
            .limit
            .saturating_sub(relevant.len())
            .max(MOST_WARNINGS)
            .min((2 * query.limit).saturating_sub(relevant.len()));
        relevant.extend(project.written(
            project.citing(&memory.stored_path(&file)?)?,
            room,
            &request.scales,
        )?);
    }
    if is_general && relevant.len() < query.limit {
        for source in sources() {
            relevant.extend(
                source.written(
                    source
                        .catalog
                        .keys_by_prefix(Tag::Category(""))?
                        .into_iter()
                        .chain(source.catalog.keys(Tag::Unreviewed(State::Draft))?),
                    query.limit,
                    &request.scales,
                )?,
            );
        }
    }

    let is_preference = |claim: &ClaimReport| claim.predicate == PREFERENCE;
    let told = sources().map(StoreReader::told).collect::<Result<Vec<_>>>()?;
    let (mut preferences, told): (Vec<_>, Vec<_>) =
        told.into_iter().flatten().partition(is_preference);
    let (matching, relevant): (Vec<_>, Vec<_>) = relevant.into_iter().partition(is_preference);
    preferences.extend(matching);
    for source in sources() {
        preferences.extend(source.written(
            source.catalog.keys(Tag::Category(PREFERENCE))?,
            MOST_PREFERENCES,
            &[],
        )?);
    }
    let mut entries = Vec::new();
    let (work, log) = project.work_item()?;

    let mut taken: BTreeMap<Part, usize> = BTreeMap::new();
    let pinned = sources().map(StoreReader::pinned).collect::<Result<Vec<_>>>()?.concat();
    let valid_at = memory.valid_at(scope)?;
    let is_in_time = |claim: &ClaimReport| {
        let start = claim.valid_from.as_deref().and_then(dates::instant);
        valid_at.is_none_or(|moment| !claim.expired && start.is_none_or(|start| start <= moment))
    };
    for (part, claims) in [
        (Part::Pinned, pinned),
        (Part::Preferences, preferences),
        (Part::Told, told),
        (Part::Work, work),
        (Part::Relevant, relevant),
    ] {
        for claim in claims
            .into_iter()
            .filter(|claim| claim.freshness != Freshness::Elsewhere && is_in_time(claim))
            .filter(|claim| (claim.pinned || !twins.contains(&claim.id)) && seen.insert(claim.id))
        {
            // A plan names files that the work itself moves, and is still the plan.
            let part = if claim.freshness == Freshness::Stale
                && part != Part::Work
                && claim.state.is_live()
            {
                Part::Warnings
            } else {
                part
            };
            let most =
                [usize::MAX, MOST_PREFERENCES, MOST_TOLD, usize::MAX, query.limit, MOST_WARNINGS]
                    [part as usize];
            let number = taken.entry(part).or_default();
            *number += 1;
            let is_other_work = part != Part::Work && claim.subject.starts_with(WORK_PREFIX);
            let is_policy = policy::Setting::named(&claim.subject, &claim.predicate).is_some();
            if *number <= most && !is_other_work && !is_policy || claim.pinned {
                let is_changed = part == Part::Warnings && !claim.global;
                let change = if is_changed {
                    change::in_brief(&claim, project.checker.code())
                } else {
                    Vec::new()
                };
                entries.push(Entry::new(part, &claim, &change));
            }
        }
    }

    let shared = project.served_drafts()?;
    let total = shared + categories.values().chain(derived.values()).sum::<usize>();
    // A policy is a setting, which no briefing gives.
    for key in project.catalog.keys(Tag::Category(policy::PREDICATE))? {
        if project.view.any_claim(key)?.is_some_and(|it| policy::is_setting(&it)) {
            categories.entry(policy::PREDICATE.into()).and_modify(|it| *it = it.saturating_sub(1));
        }
    }
    categories.retain(|_, number| *number > 0);
    // A subagent's briefing is short, and the job is not for it.
    let has_job = request.budget > DEFAULT_BUDGET / 2 && ledger::is_waiting_for_agent(memory);
    let job = has_job.then(|| {
        let step = (request.say)(&Step::Run("curate".into()));
        format!("{JOB_WAITS} {step}.")
    });
    let state = [
        status::staleness_advice(memory),
        project.awaiting_review()?,
        job,
        largest(categories).map(|list| format!("Categories: {list}.")),
        largest(derived).map(|list| format!("Derived from the code, and found by name: {list}.")),
    ];
    let state = state.into_iter().flatten().filter(|_| !request.notes_only);
    let opening: Vec<String> = warning.into_iter().chain(state).collect();
    let why_none = match (entries.is_empty(), total) {
        (false, _) => "over budget",
        (true, 0) => "empty memory",
        (true, _) => "no match",
    };
    let briefing = Frame { opening, log, total, say: request.say, measure: request.measure }
        .fit(entries, request.budget);
    let task = Some(request.task.as_str()).filter(|task| !task.is_empty());
    memory.log_read("context", task, &briefing.delivered, why_none);
    Ok(briefing)
}

/// The task, the branch and the changed files as one query, and whether there was no task.
/// It is begun at once.
fn query_for<'a>(
    memory: &'a Memory,
    request: &'a Request,
) -> impl FnOnce() -> (search::Request, bool) + 'a {
    let default = default_branch(&memory.git);
    let branch = memory
        .git
        .current_branch()
        .filter(|branch| default.as_ref().is_none_or(|default| default.name != *branch));
    let base = default.map(|default| default.tip).filter(|_| branch.is_some());
    let top = memory.git.work_tree().filter(|_| memory.git.head().is_some());
    let pending = top.map(|top| (top, memory.git.changed_on_branch(base)));
    move || {
        let mut files = request.files.clone();
        if let Some((top, changed)) = pending {
            let changed = changed().into_iter().filter(|path| path != crate::loremd::FILE_NAME);
            let paths = changed.map(|path| top.join(path).display().to_string());
            files.extend(
                paths.filter(|path| memory.stored_path(path).is_ok()).take(MOST_CHANGED_FILES),
            );
        }
        request.query(branch, files)
    }
}

impl Request {
    fn query(&self, branch: Option<String>, files: Vec<String>) -> (search::Request, bool) {
        let stems =
            files.iter().filter_map(|file| std::path::Path::new(file).file_stem()?.to_str());
        let is_general = self.task.trim().is_empty();
        let task = if is_general { GENERAL_QUERY } else { &self.task };
        let text =
            [task].into_iter().chain(branch.as_deref()).chain(stems).collect::<Vec<_>>().join(" ");
        let limit = (self.budget / CHARS_PER_ENTRY).clamp(8, 200);
        let scales = self.scales.clone();
        (
            search::Request {
                query: text,
                limit,
                files,
                scales,
                stale: true,
                ..Default::default()
            },
            is_general,
        )
    }
}

impl StoreReader<'_> {
    fn pinned(&self) -> Result<Vec<ClaimReport>> {
        let mut pinned = self.written(self.catalog.keys(Tag::Pinned)?, usize::MAX, &[])?;
        pinned.retain(|claim| claim.pinned);
        pinned.sort_by(|one, other| one.order().cmp(&other.order()));
        Ok(pinned)
    }

    /// Up to `most` of the team's claims of the keys that somebody wrote, the accepted ones first.
    /// Derived ones only repeat the code.
    fn written(
        &self,
        keys: impl IntoIterator<Item = KeyId>,
        most: usize,
        scales: &[Scale],
    ) -> Result<Vec<ClaimReport>> {
        let (mut claims, mut drafts) = (Vec::new(), Vec::new());
        for id in keys.into_iter().take(most.saturating_mul(20)) {
            let key = self.view.key(id)?;
            let is_teams =
                |live: &Standing| live.state.is_accepted() || self.is_teams_draft(&key, live);
            for standing in key.live().filter(|live| key.is_written(live) && is_teams(live)) {
                if claims.len() == most {
                    return Ok(claims);
                }
                let list = if standing.state.is_accepted() { &mut claims } else { &mut drafts };
                let scale = key.latest(standing, |event| event.scale);
                if list.len() < most
                    && is_in_scale(scales, scale, standing.claim.predicate == PREFERENCE)
                {
                    list.push(self.report(&key, standing));
                }
            }
        }
        Ok(claims.into_iter().chain(drafts).take(most).collect())
    }

    /// What the user told this agent and nobody has approved yet, the latest first.
    fn told(&self) -> Result<Vec<ClaimReport>> {
        let (owners, mut told) = (&self.draft_owners, Vec::new());
        for id in
            self.catalog.keys(Tag::Told)?.into_iter().take(if owners.is_empty() { 0 } else { 500 })
        {
            let key = self.view.key(id)?;
            for draft in key.live().filter(|it| it.state == State::Draft && it.tier == Tier::TOLD) {
                if self.is_own_draft(&key, draft) {
                    told.push((key.last_observed(draft), self.report(&key, draft)));
                }
            }
        }
        told.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
        Ok(told.into_iter().map(|(_, claim)| claim).collect())
    }

    /// How many drafts serve the team while they wait.
    fn served_drafts(&self) -> Result<usize> {
        match self.checker.review() {
            Review::After => self.catalog.count_tagged(Tag::Unreviewed(State::Draft)),
            Review::Before => Ok(0),
        }
    }

    fn awaiting_review(&self) -> Result<Option<String>> {
        let agents = if self.memory.caller.agent().is_some() {
            0
        } else {
            unpromoted::agents(self.memory)?.len()
        };
        let drafts = ClosedItems::of(&self.view).count_other_drafts(&self.view, &self.catalog)?;
        let waiting = [
            (drafts.saturating_sub(self.served_drafts()?), "draft", ""),
            (self.catalog.count(State::Contested)?, "contested claim", ""),
            (self.catalog.keys(Tag::PendingRemoval)?.len(), "retraction", ""),
            (agents, "agent", " with work to promote"),
        ];
        let parts: Vec<String> = waiting
            .into_iter()
            .filter(|(number, ..)| *number > 0)
            .map(|(number, noun, rest)| count(number, noun) + rest)
            .collect();
        Ok((!parts.is_empty()).then(|| {
            format!("Awaiting a person's review (`git lore review`): {}.", parts.join(", "))
        }))
    }

    /// The status and plan of the open work that is bound to this branch, and the end of its log.
    fn work_item(&self) -> Result<(Vec<ClaimReport>, Vec<String>)> {
        let mut claims = Vec::new();
        let mut log = Vec::new();
        let Some(branch) = self.memory.git.current_branch() else { return Ok((claims, log)) };
        let closed = ClosedItems::of(&self.view);
        for item in ItemNotes::of_branch(&self.view, &self.catalog, &branch)? {
            if closed.contains(&item.slug)? {
                continue;
            }
            let before = claims.len();
            for key in [&item.status, &item.plan] {
                claims.extend(key.live().map(|note| ClaimReport::new(key, note, &self.checker)));
            }
            if claims.len() == before
                && let Some(bound) = item.binding.live().find(|note| note.claim.object == branch)
            {
                claims.push(ClaimReport::new(&item.binding, bound, &self.checker));
            }
            log.extend(comments_of(&item.binding).iter().map(|entry| excerpt(&entry.text, 200)));
        }
        Ok((claims, log.split_off(log.len().saturating_sub(LOG_ENTRIES))))
    }
}

fn largest(categories: BTreeMap<String, usize>) -> Option<String> {
    let mut largest: Vec<(String, usize)> = categories.into_iter().collect();
    largest.sort_by_key(|(_, number)| std::cmp::Reverse(*number));
    let rest = largest.split_off(largest.len().min(MOST_CATEGORIES)).len();
    let listed = largest
        .iter()
        .map(|(name, number)| format!("{} {number}", excerpt(name, 30)))
        .chain((rest > 0).then(|| format!("and {rest} more")));
    (!largest.is_empty()).then(|| listed.collect::<Vec<_>>().join(", "))
}
