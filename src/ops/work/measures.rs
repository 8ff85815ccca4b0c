//! What became of the tasks that each version of a template was used for.
//!
//! No figure from here may reach a prompt, a tool's reply or an agent's shell.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::Result;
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
        ["refused", "approved", "used", "missed"][self as usize]
    }

    pub fn meets(self, figure: f64, threshold: f64) -> bool {
        if matches!(self, Self::Approved | Self::Used) {
            figure >= threshold
        } else {
            figure <= threshold
        }
    }
}

/// Each task's name and report, oldest first, by the template's version.
pub fn reports(memory: &Memory) -> Result<BTreeMap<String, Vec<(String, Event)>>> {
    let mut reports: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for (slug, board) in memory.boards()? {
        for task in board.tasks {
            let name = task.name_in(&slug);
            let Some(report) = task.report else { continue };
            let version = report.task_step().and_then(|step| step.version.clone());
            reports.entry(version.unwrap_or_default()).or_default().push((name, report));
        }
    }
    reports
        .values_mut()
        .for_each(|all| all.sort_by(|one, other| one.1.writer.time.cmp(&other.1.writer.time)));
    Ok(reports)
}

/// A metric that nothing bears on has no figure.
pub fn figures(memory: &Memory, reports: &[(String, Event)]) -> Result<BTreeMap<Metric, f64>> {
    let (view, path) = (memory.view(&Scope::everyone())?, refusals(memory));
    let log = files::read_if_present(&path).on("read", &path)?.unwrap_or_default();
    let refused = reports
        .iter()
        .filter(|(name, _)| log.split(|it| *it == b'\n').any(|line| line == name.as_bytes()))
        .count();
    let (catalog, mut approved, mut contradicted) = (Catalog::open(&view)?, 0, 0);
    for id in
        reports.iter().filter_map(|(_, report)| report.task_step()).flat_map(|step| &step.about)
    {
        let Some(address) = by_prefix(&view, &catalog, &id.to_string())? else { continue };
        let key = view.key(address.key)?;
        let finding = address.standing(&key)?;
        let is_rejected = finding.trust < 0.0
            || !finding.state.is_live() && authority::removal_by_person(&key, finding).is_some();
        contradicted += usize::from(is_rejected);
        approved += usize::from(!is_rejected && key.is_persons(finding));
    }
    let sessions: BTreeSet<&str> =
        reports.iter().filter_map(|(_, report)| report.writer.session.as_deref()).collect();
    let uptake = feedback::of_sessions(sessions)?;
    let ratios = [
        (refused, reports.len()),
        (approved, approved + contradicted),
        (uptake.used, uptake.delivered),
        (uptake.missed, if uptake.assessed > 0 { reports.len() } else { 0 }),
    ];
    let known = Metric::ALL.into_iter().zip(ratios).filter(|(_, (_, whole))| *whole > 0);
    Ok(known.map(|(metric, (part, whole))| (metric, part as f64 / whole as f64)).collect())
}

/// The refusal matters more than its record.
pub(super) fn note_refusal(memory: &Memory, task: &str) {
    if !memory.dry_run {
        let log = memory.git.sharing().open(&refusals(memory), OpenOptions::new().append(true));
        let _ = log.and_then(|mut log| log.write_all(format!("{task}\n").as_bytes()));
    }
}

fn refusals(memory: &Memory) -> PathBuf {
    memory.git.state_dir().join("refused-reports")
}
