//! For people only: which templates work, whether memory helps, and changing a template.

mod cards;
pub mod evolve;
pub mod holdout;

use serde::Serialize;

pub use self::cards::Score;
use self::holdout::Comparison;
use crate::error::Result;
use crate::memory::Memory;
use crate::ops::work::measures;
use crate::ops::work::templates::{Role, Template, Trial};

#[derive(Serialize)]
pub struct Retro {
    pub templates: Vec<Score>,
    /// `running`, `kept` or `dropped`.
    pub trial: Option<&'static str>,
    pub complaints: Vec<evolve::Complaint>,
    pub holdout: Option<Comparison>,
}

/// Scores each version of the worker's template, which is the one that tasks are reported under.
/// It writes no scorecard.
pub fn scores(memory: &Memory) -> Result<Vec<Score>> {
    memory.caller.require_person("retro")?;
    let template = Template::committed(memory, Role::Worker)?;
    let mut current = vec![template.plain.version];
    if let Some((_, with_addition)) = template.trial {
        current.push(with_addition.version);
    }
    let mut by_version = measures::reports(memory)?;
    for version in &current {
        by_version.entry(version.clone()).or_default();
    }
    let mut scores = Vec::new();
    for (version, tasks) in by_version {
        let is_current = current.contains(&version);
        let figures = measures::figures(memory, &tasks)?;
        scores.push(Score::of(version, is_current, tasks.len(), figures));
    }
    Ok(scores)
}

pub fn retro(memory: &Memory) -> Result<Retro> {
    let templates = scores(memory)?;
    cards::append(memory, &templates)?;
    let trial = Template::committed(memory, Role::Worker)?.trial_state(memory)?;
    Ok(Retro {
        templates,
        trial: trial.map(Trial::word),
        complaints: evolve::complaints(memory)?,
        holdout: holdout::compare(memory)?,
    })
}
