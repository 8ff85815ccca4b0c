//! The tasks on main, item by item, and where each stands.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Memory, Notice, describe_with_person};
use crate::error::Result;
use crate::model::task::{self, PREDICATE, PREFIX, Planned};
use crate::model::{Claim, Event, Key, KeyId, WorkStep};
use crate::search::index::{Catalog, Tag};
use crate::store::View;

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
    /// Who planned it.
    pub author: String,
    pub state: Progress,
    /// More than one if clones took it at once.
    pub owners: Vec<String>,
    pub summary: Option<String>,
    #[serde(skip)]
    pub takes: Vec<Event>,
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
}

pub fn subject(slug: &str, task: Option<&str>) -> String {
    format!("{PREFIX}{slug}#{}", task.unwrap_or_default())
}

/// What the item's own steps are comments on.
pub fn item_claim(slug: &str) -> Claim {
    Claim { subject: subject(slug, None), predicate: PREDICATE.into(), object: "tasks".into() }
}

impl Board {
    /// `main` may be the view of a transaction, since no index is asked.
    pub fn read(main: &View<'_>, slug: &str) -> Result<Self> {
        let item = main.key(item_claim(slug).key())?;
        let plans = task::steps(&item).filter(|(_, it)| WorkStep::Plan.is(it));
        let (mut seen, mut tasks) = (BTreeSet::new(), Vec::new());
        for id in plans.rev().filter_map(|(_, it)| it.reason()).flat_map(str::split_whitespace) {
            if seen.insert(id) {
                tasks.extend(read_task(&main.key(KeyId::of(&subject(slug, Some(id)), PREDICATE))?));
            }
        }
        let open: BTreeSet<String> = tasks
            .iter()
            .filter(|it| it.state != Progress::Done)
            .map(|it| it.planned.id.clone())
            .collect();
        for task in tasks.iter_mut().filter(|it| it.state == Progress::Ready) {
            if task.planned.after.iter().any(|id| open.contains(id)) {
                task.state = Progress::Blocked;
            }
        }
        let holds = task::standing(&item, WorkStep::Hold, |it| {
            WorkStep::Release.is(it) && it.is_by_person()
        });
        let hold = |it: &&Event| {
            format!("{}: {}", describe_with_person(it), it.reason().unwrap_or_default())
        };
        Ok(Self {
            holds: holds.iter().map(hold).collect(),
            closed: open.is_empty()
                && !task::standing(&item, WorkStep::Close, |it| WorkStep::Plan.is(it)).is_empty(),
            steps: task::steps(&item).map(|(_, it)| it.clone()).collect(),
            tasks,
        })
    }

    pub fn taken_twice(&self, slug: &str) -> impl Iterator<Item = Notice> {
        let shared =
            self.tasks.iter().filter(|it| it.state == Progress::Taken && it.owners.len() > 1);
        shared.map(move |it| {
            Notice::TakenTwice(format!("{slug}/{}", it.planned.id), it.owners.join(" and "))
        })
    }
}

fn read_task(key: &Key) -> Option<Task> {
    let (planned, plan) = task::planned(key)?;
    let takes = task::standing(key, WorkStep::Take, |it| WorkStep::HandBack.is(it));
    let report = task::standing(key, WorkStep::Report, |_| false).pop();
    Some(Task {
        planned,
        author: describe_with_person(plan),
        state: match (report, takes.is_empty()) {
            (Some(_), _) => Progress::Done,
            (None, false) => Progress::Taken,
            (None, true) => Progress::Ready,
        },
        owners: takes.iter().map(|it| describe_with_person(it)).collect(),
        summary: report.and_then(|it| it.reason().map(str::to_owned)),
        takes: takes.into_iter().cloned().collect(),
        report: report.cloned(),
    })
}

impl Memory {
    /// By slug.
    pub fn boards(&self) -> Result<BTreeMap<String, Board>> {
        let (main, mut boards) = (View::of_main(&self.git)?, BTreeMap::new());
        for id in Catalog::open(&main)?.keys(Tag::Task)? {
            let claim = main.any_claim(id)?;
            if let Some(slug) =
                claim.as_ref().and_then(|it| it.subject.strip_prefix(PREFIX)?.strip_suffix('#'))
            {
                boards.insert(slug.to_owned(), Board::read(&main, slug)?);
            }
        }
        Ok(boards)
    }
}
