//! The briefing: the few things that an agent should know before it starts.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::layout::{Briefing, Entry, Frame, Part};
use super::proposals::Proposals;
use super::search::{self, Hit, StoreReader, is_in_scale};
use super::status;
use crate::code::anchors::Freshness;
use crate::error::Result;
use crate::git::default_branch;
use crate::memory::board::{ClosedItems, ItemNotes};
use crate::memory::exchange::unpromoted;
use crate::memory::{ClaimReport, Memory, Scope, Store};
use crate::model::ontology::{PREFERENCE, WORK_PREFIX};
use crate::model::policy::{self, Review};
use crate::model::{ClaimId, Key, KeyId, Scale, Standing, State};
use crate::ops::jobs::ledger;
use crate::ops::notes::talk::comments_of;
use crate::ops::review::change;
use crate::search::index::{Query, Tag};
use crate::step::{Step, Wording};
use crate::support::lookalike;
use crate::support::text::{count, excerpt};

pub const DEFAULT_BUDGET: usize = 8000;
const MOST_PREFERENCES: usize = 12;
const MOST_TOLD: usize = 8;
const MOST_WARNINGS: usize = 5;
const MOST_CATEGORIES: usize = 12;
const MOST_CHANGED_FILES: usize = 40;
const LOG_ENTRIES: usize = 3;
const LOG_ENTRY_LENGTH: usize = 200;
const FEWEST_RELEVANT: usize = 8;
const MOST_RELEVANT: usize = 200;
/// How many keys are read for each claim that is wanted, before the search gives up.
const KEYS_PER_CLAIM: usize = 20;
const MOST_TOLD_KEYS: usize = 500;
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
        Self {
            task: String::new(),
            files: Vec::new(),
            scales: Vec::new(),
            budget: DEFAULT_BUDGET,
            say: Step::as_command,
            measure: |text| text.chars().count(),
            notes_only: false,
        }
    }
}

/// What to search for: the task, the branch and the changed files.
struct Topic {
    search: search::Request,
    /// No task was given.
    is_general: bool,
}

/// The memories that a briefing draws on.
struct Stores<'a> {
    project: StoreReader<'a>,
    /// The user's personal store and their global one, as far as they have them.
    own: Vec<StoreReader<'a>>,
}

/// What the search for a topic has found, the best first.
struct Matches {
    claims: Vec<ClaimReport>,
    /// Those that say the same as one of the claims.
    twins: HashSet<ClaimId>,
}

/// How many accepted claims each category has.
#[derive(Default)]
struct Categories {
    written: BTreeMap<String, usize>,
    derived: BTreeMap<String, usize>,
}

/// Decides which claims get an entry, and in which part.
struct Selection<'a> {
    project: &'a StoreReader<'a>,
    twins: HashSet<ClaimId>,
    valid_at: Option<Timestamp>,
    most_relevant: usize,
    seen: HashSet<ClaimId>,
    offered: BTreeMap<Part, usize>,
    entries: Vec<Entry>,
}

#[tracing::instrument(skip_all)]
pub fn brief(memory: &Memory, scope: &Scope, request: &Request) -> Result<Briefing> {
    // Git lists the changed files while the index opens.
    let pending_topic = begin_topic(memory, request);
    let project = StoreReader::open(memory, scope);
    let topic = pending_topic();
    let words = topic.words(&request.task);
    let project = project?;

    let mut opening = Vec::new();
    let beside = Store::BESIDE.map(|store| (store, memory.beside(store, scope)));
    let mut own = Vec::new();
    for (store, opened) in &beside {
        match reader_of(opened) {
            Ok(reader) => own.extend(reader),
            Err(error) => {
                opening.push(format!("Warning: {}.", store.left_out(error).worded(request.say)));
            }
        }
    }
    let stores = Stores { project, own };

    let Matches { claims, twins } = stores.matches(&topic, &words, request)?;
    let (preferred, relevant): (Vec<_>, Vec<_>) = claims.into_iter().partition(is_preference);
    let (mut preferences, mut told): (Vec<_>, Vec<_>) =
        stores.told()?.into_iter().partition(is_preference);
    // What the user has said piles up, and the latest must not crowd out what bears on the task.
    told.truncate(MOST_TOLD);
    if preferences.len() > MOST_PREFERENCES {
        preferences.sort_by_key(|claim| preferred.iter().all(|hit| hit.id != claim.id));
    }
    preferences.extend(preferred);
    preferences.extend(stores.gather(StoreReader::preferences)?);
    let closed = ClosedItems::of(&stores.project.view);
    let (work, log) = stores.project.work_item(&closed)?;
    let pinned = stores.gather(StoreReader::pinned)?;

    let valid_at = memory.valid_at(scope)?;
    let mut selection = Selection::new(&stores.project, twins, valid_at, topic.search.limit);
    selection.offer(Part::Pinned, pinned);
    selection.offer(Part::Preferences, preferences);
    selection.offer(Part::Told, told);
    selection.offer(Part::Work, work);
    selection.offer(Part::Relevant, relevant);
    let entries = selection.entries;

    let categories = stores.categories()?;
    let total = stores.project.served_drafts()? + categories.total();
    if !request.notes_only {
        opening.extend(state_of_memory(&stores.project, &closed, request, categories)?);
    }
    let why_none = match (entries.is_empty(), total) {
        (false, _) => "over budget",
        (true, 0) => "empty memory",
        (true, _) => "no match",
    };
    let frame = Frame { opening, log, total, say: request.say, measure: request.measure };
    let briefing = frame.fit(entries, request.budget);
    let task = Some(request.task.as_str()).filter(|task| !task.is_empty());
    memory.log_read("context", task, &briefing.delivered, why_none);
    Ok(briefing)
}

fn reader_of(opened: &Result<Option<(Memory, Scope)>>) -> Result<Option<StoreReader<'_>>> {
    match opened {
        Ok(Some((memory, scope))) => StoreReader::open(memory, scope).map(Some),
        Ok(None) => Ok(None),
        Err(error) => Err(error.clone()),
    }
}

fn is_preference(claim: &ClaimReport) -> bool {
    claim.predicate == PREFERENCE
}

/// Has git start on the changed files. Calling the result waits for them.
fn begin_topic<'a>(memory: &'a Memory, request: &'a Request) -> impl FnOnce() -> Topic + 'a {
    let git = memory.project_git();
    let default = default_branch(git);
    let branch = git
        .current_branch()
        .filter(|branch| default.as_ref().is_none_or(|default| default.name != *branch));
    let base = if branch.is_some() { default.map(|default| default.tip) } else { None };
    let pending_changes = match git.work_tree() {
        Some(top) if git.head().is_some() => Some((top, git.changed_on_branch(base))),
        _ => None,
    };
    move || {
        let mut files = request.files.clone();
        if let Some((top, changed)) = pending_changes {
            let changed = changed().into_iter().filter(|path| path != crate::loremd::FILE_NAME);
            let paths = changed.map(|path| top.join(path).display().to_string());
            let inside = paths.filter(|path| memory.stored_path(path).is_ok());
            files.extend(inside.take(MOST_CHANGED_FILES));
        }
        Topic::new(request, branch.as_deref(), files)
    }
}

impl Topic {
    fn new(request: &Request, branch: Option<&str>, files: Vec<String>) -> Self {
        let is_general = request.task.trim().is_empty();
        let mut words = vec![if is_general { GENERAL_QUERY } else { &request.task }];
        words.extend(branch);
        words.extend(files.iter().filter_map(|file| Path::new(file).file_stem()?.to_str()));
        let query = words.join(" ");
        let search = search::Request {
            query,
            limit: (request.budget / CHARS_PER_ENTRY).clamp(FEWEST_RELEVANT, MOST_RELEVANT),
            files,
            scales: request.scales.clone(),
            stale: true,
            ..Default::default()
        };
        Self { search, is_general }
    }

    fn words(&self, task: &str) -> Query {
        let words = Query::of_words(&self.search.query);
        if self.is_general { words } else { words.naming(task).meaning(task) }
    }
}

impl<'a> Stores<'a> {
    fn all(&self) -> impl Iterator<Item = &StoreReader<'a>> {
        std::iter::once(&self.project).chain(&self.own)
    }

    /// What the user has said, the latest first.
    fn told(&self) -> Result<Vec<ClaimReport>> {
        let mut told = Vec::new();
        for store in self.all() {
            told.extend(store.told()?);
        }
        told.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
        Ok(told.into_iter().map(|(_, claim)| claim).collect())
    }

    fn gather(
        &self,
        claims_of: impl Fn(&StoreReader<'a>) -> Result<Vec<ClaimReport>>,
    ) -> Result<Vec<ClaimReport>> {
        let mut claims = Vec::new();
        for store in self.all() {
            claims.extend(claims_of(store)?);
        }
        Ok(claims)
    }

    /// The search's hits, then the notes on the topic's files, and without a task any other notes.
    fn matches(&self, topic: &Topic, words: &Query, request: &Request) -> Result<Matches> {
        let mut matches = self.search(topic, words, request)?;
        let claims = &mut matches.claims;
        let limit = topic.search.limit;
        for file in &topic.search.files {
            // Each file gets a few beyond the limit, until there are twice as many.
            let room = limit.saturating_sub(claims.len()).max(MOST_WARNINGS);
            let room = room.min((2 * limit).saturating_sub(claims.len()));
            let path = self.project.memory.stored_path(file)?;
            claims.extend(
                self.gather(|store| store.written(store.citing(&path)?, room, &request.scales))?,
            );
        }
        if topic.is_general && claims.len() < limit {
            claims.extend(self.gather(|store| store.any_notes(limit, &request.scales))?);
        }
        Ok(matches)
    }

    fn search(&self, topic: &Topic, words: &Query, request: &Request) -> Result<Matches> {
        // Derived claims only repeat the code, so they come only when the task names them.
        let is_wanted = |hit: &Hit| {
            hit.score_parts.derived.is_none() || hit.score_parts.is_named() && !request.notes_only
        };
        let mut hits = Vec::new();
        for store in self.all() {
            hits.extend(store.search(&topic.search, words)?.claims.into_iter().filter(is_wanted));
        }
        hits.sort_by(|one, other| other.score.total_cmp(&one.score));
        let twins = hits.iter().flat_map(|hit| &hit.alike).map(|alike| alike.id).collect();
        Ok(Matches { claims: hits.into_iter().map(|hit| hit.claim).collect(), twins })
    }

    fn categories(&self) -> Result<Categories> {
        let mut categories = Categories::default();
        for store in self.all() {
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
}

impl Categories {
    fn total(&self) -> usize {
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

impl<'a> Selection<'a> {
    fn new(
        project: &'a StoreReader<'a>,
        twins: HashSet<ClaimId>,
        valid_at: Option<Timestamp>,
        most_relevant: usize,
    ) -> Self {
        Self {
            project,
            twins,
            valid_at,
            most_relevant,
            seen: HashSet::new(),
            offered: BTreeMap::new(),
            entries: Vec::new(),
        }
    }

    /// A claim goes to the first part that it is offered for, or else to the warnings.
    fn offer(&mut self, part: Part, claims: Vec<ClaimReport>) {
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

    fn applies(&self, claim: &ClaimReport) -> bool {
        let is_in_time = !claim.upcoming && (self.valid_at.is_none() || !claim.expired);
        let is_repeated = self.twins.contains(&claim.id) && !claim.pinned;
        claim.freshness != Freshness::Elsewhere && is_in_time && !is_repeated
    }

    /// Whether the part still had one.
    fn take_place(&mut self, part: Part) -> bool {
        let places = match part {
            Part::Pinned | Part::Work => usize::MAX,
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

/// The lines on how old memory is, what waits, and what there is to search for.
fn state_of_memory(
    project: &StoreReader<'_>,
    closed: &ClosedItems<'_>,
    request: &Request,
    mut categories: Categories,
) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    lines.extend(status::staleness_advice(project.memory, project.checker.review()));
    lines.extend(project.awaiting_review(closed, request.say)?);
    // A subagent's briefing is short, and the job is not for it.
    if request.budget > DEFAULT_BUDGET / 2 && ledger::is_waiting_for_agent(project.memory) {
        let step = (request.say)(&Step::Run("curate".into()));
        lines.push(format!("{JOB_WAITS} {step}."));
    }
    categories.leave_out_settings(project)?;
    if let Some(list) = largest(categories.written) {
        lines.push(format!("Categories: {list}."));
    }
    if let Some(list) = largest(categories.derived) {
        lines.push(format!("Derived from the code, and found by name: {list}."));
    }
    Ok(lines)
}

impl StoreReader<'_> {
    fn pinned(&self) -> Result<Vec<ClaimReport>> {
        let mut pinned = self.written(self.catalog.keys(Tag::Pinned)?, usize::MAX, &[])?;
        pinned.retain(|claim| claim.pinned);
        pinned.sort_by(|one, other| one.order().cmp(&other.order()));
        Ok(pinned)
    }

    fn preferences(&self) -> Result<Vec<ClaimReport>> {
        self.written(self.catalog.keys(Tag::Category(PREFERENCE))?, MOST_PREFERENCES, &[])
    }

    fn any_notes(&self, most: usize, scales: &[Scale]) -> Result<Vec<ClaimReport>> {
        let accepted = self.catalog.keys_by_prefix(Tag::Category(""))?;
        let shared_drafts = self.catalog.keys(Tag::Unreviewed(State::Draft))?;
        self.written(accepted.into_iter().chain(shared_drafts), most, scales)
    }

    /// Up to `most` of the team's claims of the keys that somebody wrote, the accepted ones first.
    /// Derived ones only repeat the code.
    fn written(
        &self,
        keys: impl IntoIterator<Item = KeyId>,
        most: usize,
        scales: &[Scale],
    ) -> Result<Vec<ClaimReport>> {
        let mut accepted = Vec::new();
        let mut drafts = Vec::new();
        for id in keys.into_iter().take(most.saturating_mul(KEYS_PER_CLAIM)) {
            let key = self.view.key(id)?;
            let is_teams =
                |note: &Standing| note.state != State::Draft || self.is_teams_draft(&key, note);
            let notes = self.checker.in_effect(&key).into_iter();
            for note in notes.filter(|note| key.is_written(note) && is_teams(note)) {
                if accepted.len() == most {
                    return Ok(accepted);
                }
                let list = if note.state == State::Draft { &mut drafts } else { &mut accepted };
                let scale = key.latest(note, |event| event.scale);
                let is_preference = note.claim.predicate == PREFERENCE;
                if list.len() < most && is_in_scale(scales, scale, is_preference) {
                    list.push(self.report(&key, note));
                }
            }
        }
        Ok(accepted.into_iter().chain(drafts).take(most).collect())
    }

    /// What the user said in personal notes, or to this agent in drafts, each with its time.
    fn told(&self) -> Result<Vec<(Option<Timestamp>, ClaimReport)>> {
        let is_personal = self.memory.is_personal();
        if self.draft_owners.is_empty() && !is_personal {
            return Ok(Vec::new());
        }
        let mut told = Vec::new();
        for id in self.catalog.keys(Tag::Told)?.into_iter().take(MOST_TOLD_KEYS) {
            let key = self.view.key(id)?;
            for note in key.live() {
                if key.is_told(note) && (is_personal || self.is_own_draft(&key, note)) {
                    told.push((key.last_observed(note), self.report(&key, note)));
                }
            }
        }
        Ok(told)
    }

    /// How many drafts serve the team while they wait.
    fn served_drafts(&self) -> Result<usize> {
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
            (drafts.saturating_sub(self.served_drafts()? + proposals.waiting), "draft", ""),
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

    /// The status and plan of the open work that is bound to this branch, and the end of its log.
    fn work_item(&self, closed: &ClosedItems<'_>) -> Result<(Vec<ClaimReport>, Vec<String>)> {
        let mut claims = Vec::new();
        let mut log = Vec::new();
        let Some(branch) = self.memory.git.current_branch() else { return Ok((claims, log)) };
        let is_closed = |binding: &Key| closed.has_note(binding);
        for item in ItemNotes::open_on_branch(&self.view, &self.catalog, &branch, is_closed)? {
            let before = claims.len();
            for key in [&item.status, &item.plan] {
                claims.extend(key.live().map(|note| ClaimReport::new(key, note, &self.checker)));
            }
            if claims.len() == before
                && let Some(bound) = item.binding.live().find(|note| note.claim.object == branch)
            {
                claims.push(ClaimReport::new(&item.binding, bound, &self.checker));
            }
            log.extend(
                comments_of(&item.binding)
                    .iter()
                    .map(|entry| excerpt(&entry.text, LOG_ENTRY_LENGTH)),
            );
        }
        Ok((claims, log.split_off(log.len().saturating_sub(LOG_ENTRIES))))
    }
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
