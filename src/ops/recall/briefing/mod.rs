//! The briefing: the few things that an agent should know before it starts.

mod selection;
mod state;
mod stores;
mod topic;

use schemars::JsonSchema;
use serde::Deserialize;

use self::selection::{MOST_PREFERENCES, MOST_TOLD, Selection};
use self::state::Categories;
use self::stores::{Matches, Stores};
use self::topic::Topic;
use super::layout::{Briefing, Frame, Part};
use super::search::StoreReader;
use crate::code::anchors::{AnchorKind, Freshness};
use crate::error::Result;
use crate::memory::board::ClosedItems;
use crate::memory::{ClaimReport, Memory, Scope, Store};
use crate::model::Scale;
use crate::model::ontology::PREFERENCE;
use crate::step::{Step, Wording};

pub const DEFAULT_BUDGET: usize = 8000;
/// So few take less room to name than a search for them would.
const FEW_NOTES: usize = 4;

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

#[tracing::instrument(skip_all)]
pub fn brief(memory: &Memory, scope: &Scope, request: &Request) -> Result<Briefing> {
    // Git lists the changed files while the index opens.
    let pending_topic = Topic::begin(memory, request);
    let project = StoreReader::open(memory, scope);
    let topic = pending_topic();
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

    let Matches { claims, twins } = stores.matches(&topic, request)?;
    let (preferred, relevant): (Vec<_>, Vec<_>) = claims.into_iter().partition(is_preference);
    let mut told = stores.told()?;
    let mut other_preferences = stores.preferences(topic.has_task())?;
    if !topic.has_task() {
        told.retain(ClaimReport::is_standing);
        other_preferences.retain(ClaimReport::is_standing);
    }
    let (mut preferences, mut told): (Vec<_>, Vec<_>) = told.into_iter().partition(is_preference);
    // What the user has said piles up, and the latest must not crowd out what bears on the task.
    told.truncate(MOST_TOLD);
    if preferences.len() > MOST_PREFERENCES {
        preferences.sort_by_key(|claim| preferred.iter().all(|hit| hit.id != claim.id));
    }
    preferences.extend(preferred);
    preferences.extend(other_preferences);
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

    let categories = Categories::of(&stores)?;
    let total = stores.project.served_drafts()? + categories.total();
    if selection.is_empty() && !topic.has_task() && request.scales.is_empty() && total <= FEW_NOTES
    {
        let mut all = stores.gather(|store| store.any_notes(FEW_NOTES, &[]))?;
        all.retain(|claim| claim.freshness != Freshness::Stale && !names_its_moment(claim));
        selection.offer(Part::Overview, all);
    }
    let entries = selection.into_entries();
    if !request.notes_only {
        opening.extend(state::what_waits(&stores.project, &closed, request)?);
        if topic.has_task() {
            opening.extend(categories.lines(&stores.project)?);
        }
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

fn names_its_moment(claim: &ClaimReport) -> bool {
    !claim.on.is_empty() || claim.evidence.iter().any(|place| place.kind == AnchorKind::Scope)
}

fn is_preference(claim: &ClaimReport) -> bool {
    claim.predicate == PREFERENCE
}
