//! The tasks on main, item by item, and where each stands.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::error::Result;
use crate::memory::{Memory, Notice, describe_with_person};
use crate::model::task::{PREDICATE, PREFIX, Planned, Steps};
use crate::model::{Claim, ClaimId, Event, Key, KeyId, WorkStep};
use crate::search::index::{Catalog, Tag};
use crate::store::View;

/// Stands between a task's id and its variant.
pub const VARIANT_MARK: char = '@';

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Progress {
    Blocked,
    Ready,
    Taken,
    Done,
}

#[derive(Debug, Clone, Serialize)]
pub struct Task {
    #[serde(flatten)]
    pub planned: Planned,
    /// What tells it from another task that has its id, or had it and was taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// Who planned it.
    pub author: String,
    pub state: Progress,
    /// More than one if clones took it at once.
    pub owners: Vec<String>,
    pub summary: Option<String>,
    /// What its steps are about.
    #[serde(skip)]
    pub claim: Claim,
    /// See [`crate::model::task::Plan`].
    #[serde(skip)]
    pub is_dropped: bool,
    #[serde(skip)]
    pub takes: Vec<Event>,
    /// Its takes that were handed back.
    #[serde(skip)]
    pub former_takes: Vec<Event>,
    /// The takes of other tasks with its id.
    #[serde(skip)]
    pub namesake_takes: Vec<Event>,
    #[serde(skip)]
    pub report: Option<Event>,
}

#[derive(Debug, Default, Serialize)]
pub struct Board {
    pub tasks: Vec<Task>,
    /// Who put each, and why.
    pub holds: Vec<String>,
    pub closed: bool,
    /// The item's own steps.
    #[serde(skip)]
    pub steps: Vec<Event>,
    /// The keys that all this was read from.
    #[serde(skip)]
    pub keys: Vec<KeyId>,
}

pub fn subject(slug: &str, task: Option<&str>) -> String {
    format!("{PREFIX}{slug}#{}", task.unwrap_or_default())
}

/// What the item's own steps are about.
pub fn item_claim(slug: &str) -> Claim {
    Claim { subject: subject(slug, None), predicate: PREDICATE.into(), object: "tasks".into() }
}

impl Task {
    /// Its id, with its variant if the id alone would not do.
    pub fn label(&self) -> String {
        match &self.variant {
            Some(variant) => format!("{}{VARIANT_MARK}{variant}", self.planned.id),
            None => self.planned.id.clone(),
        }
    }

    pub fn name_in(&self, slug: &str) -> String {
        format!("{slug}/{}", self.label())
    }

    pub fn is_begun(&self) -> bool {
        matches!(self.state, Progress::Taken | Progress::Done)
    }

    pub fn is_open(&self) -> bool {
        self.state != Progress::Done
    }

    /// The tasks that stand under one id. There are several if clones planned it differently.
    fn all_of(key: &Key) -> Vec<Self> {
        let steps = Steps::of_key(key);
        let mut tasks: Vec<Self> = key
            .log
            .claims
            .iter()
            .filter_map(|(id, claim)| Self::read(&steps, *id, claim))
            .collect();
        let has_rivals = tasks.len() > 1;
        for task in &mut tasks {
            if has_rivals || !task.namesake_takes.is_empty() {
                task.variant = Some(task.claim.id().short());
            }
        }
        tasks
    }

    fn read(of_key: &Steps<'_>, id: ClaimId, claim: &Claim) -> Option<Self> {
        let own = of_key.about(id);
        let plan = own.plan()?;
        let takes = own.standing(WorkStep::Take, |step| WorkStep::HandBack.is(step));
        let former_takes = own.of_kind(WorkStep::Take).filter(|take| !takes.contains(take));
        let namesake_takes = of_key.of_kind(WorkStep::Take).filter(|take| take.claim != Some(id));
        let report = own.of_kind(WorkStep::Report).next_back();
        let state = match report {
            Some(_) => Progress::Done,
            None if takes.is_empty() => Progress::Ready,
            None => Progress::Taken,
        };
        Some(Self {
            planned: plan.planned,
            variant: None,
            author: describe_with_person(plan.step),
            state,
            owners: takes.iter().map(|take| describe_with_person(take)).collect(),
            summary: report.and_then(Event::reason).map(str::to_owned),
            claim: claim.clone(),
            is_dropped: plan.is_dropped,
            former_takes: former_takes.cloned().collect(),
            namesake_takes: namesake_takes.cloned().collect(),
            takes: takes.into_iter().cloned().collect(),
            report: report.cloned(),
        })
    }
}

impl Board {
    /// `main` may be the view of a transaction, since no index is asked.
    pub fn read(main: &View<'_>, slug: &str) -> Result<Self> {
        let item = main.key(item_claim(slug).key())?;
        Self::from_steps(main, slug, &Steps::of_key(&item))
    }

    /// Reads no task of an item that nobody has closed.
    pub(super) fn is_closed(main: &View<'_>, slug: &str) -> Result<bool> {
        let item = main.key(item_claim(slug).key())?;
        let steps = Steps::of_key(&item);
        Ok(has_standing_close(&steps) && Self::from_steps(main, slug, &steps)?.closed)
    }

    fn from_steps(main: &View<'_>, slug: &str, steps: &Steps<'_>) -> Result<Self> {
        let mut keys = vec![item_claim(slug).key()];
        let mut tasks = Vec::new();
        for id in planned_ids(steps) {
            let key = KeyId::of(&subject(slug, Some(id)), PREDICATE);
            tasks.extend(Task::all_of(&main.key(key)?));
            keys.push(key);
        }
        block_waiting(&mut tasks);
        let lifts_hold = |step: &Event| WorkStep::Release.is(step) && step.is_by_person();
        let holds = steps.standing(WorkStep::Hold, lifts_hold);
        Ok(Self {
            holds: holds.into_iter().map(describe_hold).collect(),
            closed: has_standing_close(steps) && !tasks.iter().any(Task::is_open),
            steps: steps.events().cloned().collect(),
            tasks,
            keys,
        })
    }

    pub fn latest_plan(&self) -> Option<&Event> {
        self.steps.iter().rfind(|step| WorkStep::Plan.is(step))
    }

    /// The tasks that can be taken now.
    pub fn ready(&self) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(|task| task.state == Progress::Ready && self.holds.is_empty())
    }

    /// The tasks that wait for nothing but this one.
    pub fn waiting_only_for<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Task> {
        let waits_for_another = move |waiting: &Task| {
            self.tasks.iter().any(|other| {
                other.is_open()
                    && other.claim != task.claim
                    && waiting.planned.after.contains(&other.planned.id)
            })
        };
        self.tasks.iter().filter(move |waiting| {
            waiting.state == Progress::Blocked && !waits_for_another(waiting)
        })
    }

    /// What clones did to one open task without seeing each other.
    pub fn clashes(&self, slug: &str) -> Vec<Notice> {
        let mut notices = Vec::new();
        for rivals in self.tasks.chunk_by(|one, other| one.planned.id == other.planned.id) {
            if rivals.len() > 1 && rivals.iter().any(Task::is_open) {
                let described: Vec<String> = rivals
                    .iter()
                    .map(|task| format!("{} by {}", task.name_in(slug), task.author))
                    .collect();
                notices.push(Notice::PlannedTwice(slug.to_owned(), described.join(" and ")));
            }
        }
        for task in &self.tasks {
            if task.state == Progress::Taken && task.owners.len() > 1 {
                notices.push(Notice::TakenTwice(task.name_in(slug), task.owners.join(" and ")));
            }
        }
        notices
    }
}

/// Every id that a plan has listed, those of the latest plan first.
fn planned_ids<'a>(steps: &Steps<'a>) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    let lists = steps.of_kind(WorkStep::Plan).rev().filter_map(Event::reason);
    lists.flat_map(str::split_whitespace).filter(|id| seen.insert(*id)).collect()
}

fn block_waiting(tasks: &mut [Task]) {
    let open: BTreeSet<String> =
        tasks.iter().filter(|task| task.is_open()).map(|task| task.planned.id.clone()).collect();
    for task in tasks {
        if task.state == Progress::Ready && task.planned.after.iter().any(|id| open.contains(id)) {
            task.state = Progress::Blocked;
        }
    }
}

fn has_standing_close(steps: &Steps<'_>) -> bool {
    let reopens = |step: &Event| WorkStep::Plan.is(step) || WorkStep::Reopen.is(step);
    !steps.standing(WorkStep::Close, reopens).is_empty()
}

fn describe_hold(hold: &Event) -> String {
    format!("{}: {}", describe_with_person(hold), hold.reason().unwrap_or_default())
}

impl Memory {
    /// By slug.
    pub fn boards(&self) -> Result<BTreeMap<String, Board>> {
        let main = View::of_main(&self.git)?;
        let mut boards = BTreeMap::new();
        for id in Catalog::open(&main)?.keys(Tag::Task)? {
            let Some(claim) = main.any_claim(id)? else { continue };
            let slug = claim.subject.strip_prefix(PREFIX).and_then(|rest| rest.strip_suffix('#'));
            if let Some(slug) = slug {
                boards.insert(slug.to_owned(), Board::read(&main, slug)?);
            }
        }
        Ok(boards)
    }

    pub fn board(&self, slug: &str) -> Result<Board> {
        Board::read(&View::of_main(&self.git)?, slug)
    }
}
