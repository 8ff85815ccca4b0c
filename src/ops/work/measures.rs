//! What became of the tasks that each version of a template was used for.
//!
//! No figure from here may reach a prompt, a tool's reply or an agent's shell.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::git::StateFile;
use crate::memory::lookup::by_prefix;
use crate::memory::{Memory, Scope};
use crate::model::{Event, authority};
use crate::ops::usage::feedback;
use crate::search::index::Catalog;
use crate::support::files::{self, OnPath};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Metric {
    /// The share of tasks with a refused report
    Refused,
    /// The share of decided findings that were approved, and not contradicted
    Approved,
    /// The share of delivered notes that were used
    Used,
    /// Searches that memory missed, for each task
    Missed,
}

impl Metric {
    pub const ALL: [Self; 4] = [Self::Refused, Self::Approved, Self::Used, Self::Missed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::Approved => "approved",
            Self::Used => "used",
            Self::Missed => "missed",
        }
    }

    pub fn meets(self, figure: f64, threshold: f64) -> bool {
        if matches!(self, Self::Approved | Self::Used) {
            figure >= threshold
        } else {
            figure <= threshold
        }
    }
}

pub struct FinishedTask {
    name: String,
    report: Event,
}

/// Oldest first, by the template's version.
pub fn reports(memory: &Memory) -> Result<BTreeMap<String, Vec<FinishedTask>>> {
    let mut by_version: BTreeMap<String, Vec<FinishedTask>> = BTreeMap::new();
    for (slug, board) in memory.boards()? {
        for task in board.tasks {
            let name = task.name_in(&slug);
            let Some(report) = task.report else { continue };
            let version = report.task_step().and_then(|step| step.version.clone());
            let finished = FinishedTask { name, report };
            by_version.entry(version.unwrap_or_default()).or_default().push(finished);
        }
    }
    for tasks in by_version.values_mut() {
        tasks.sort_by(|one, other| one.report.writer.time.cmp(&other.report.writer.time));
    }
    Ok(by_version)
}

/// A metric that nothing bears on has no figure.
pub fn figures(memory: &Memory, tasks: &[FinishedTask]) -> Result<BTreeMap<Metric, f64>> {
    let refused = count_refused(memory, tasks)?;
    let DecidedFindings { approved, rejected } = decided_findings(memory, tasks)?;
    let sessions: BTreeSet<&str> =
        tasks.iter().filter_map(|task| task.report.writer.session.as_deref()).collect();
    let uptake = feedback::of_sessions(sessions)?;
    let assessed_tasks = if uptake.assessed > 0 { tasks.len() } else { 0 };
    let mut figures = BTreeMap::new();
    for (metric, part, whole) in [
        (Metric::Refused, refused, tasks.len()),
        (Metric::Approved, approved, approved + rejected),
        (Metric::Used, uptake.used, uptake.delivered),
        (Metric::Missed, uptake.missed, assessed_tasks),
    ] {
        if whole > 0 {
            figures.insert(metric, part as f64 / whole as f64);
        }
    }
    Ok(figures)
}

fn count_refused(memory: &Memory, tasks: &[FinishedTask]) -> Result<usize> {
    let path = refusals(memory);
    let log = files::read_if_present(&path).on("read", &path)?.unwrap_or_default();
    let was_refused = |task: &&FinishedTask| {
        log.split(|byte| *byte == b'\n').any(|line| line == task.name.as_bytes())
    };
    Ok(tasks.iter().filter(was_refused).count())
}

#[derive(Default)]
struct DecidedFindings {
    approved: usize,
    /// By a person, or by a witness who contradicted it.
    rejected: usize,
}

fn decided_findings(memory: &Memory, tasks: &[FinishedTask]) -> Result<DecidedFindings> {
    let view = memory.view(&Scope::everyone())?;
    let catalog = Catalog::open(&view)?;
    let mut decided = DecidedFindings::default();
    let reports = tasks.iter().filter_map(|task| task.report.task_step());
    for id in reports.flat_map(|report| &report.about) {
        let Some(address) = by_prefix(&view, &catalog, &id.to_string())? else { continue };
        let key = view.key(address.key)?;
        let finding = address.standing(&key)?;
        let is_rejected = finding.trust < 0.0
            || !finding.state.is_live() && authority::removal_by_person(&key, finding).is_some();
        if is_rejected {
            decided.rejected += 1;
        } else if key.is_persons(finding) {
            decided.approved += 1;
        }
    }
    Ok(decided)
}

/// The refusal matters more than its record.
pub(super) fn note_refusal(memory: &Memory, task: &str) {
    if !memory.dry_run {
        let log = memory.git.sharing().open(&refusals(memory), OpenOptions::new().append(true));
        let _ = log.and_then(|mut log| log.write_all(format!("{task}\n").as_bytes()));
    }
}

fn refusals(memory: &Memory) -> PathBuf {
    memory.git.state_path(StateFile::RefusedReports)
}
