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
/// Of each version of the worker's template. It writes no scorecard.
pub fn scores(memory: &Memory) -> Result<Vec<Score>> {
    memory.caller.require_person("retro")?;
    let template = Template::committed(memory, Role::Worker)?;
    let current = [Some(&template.plain), template.trial.as_ref().map(|(_, with)| with)];
    let (mut reports, mut templates) = (measures::reports(memory)?, Vec::new());
    for served in current.iter().flatten() {
        reports.entry(served.version.clone()).or_default();
    }
    for (version, reports) in reports {
        let is_current = current.iter().flatten().any(|it| it.version == version);
        templates.push(Score::of(
            version,
            is_current,
            reports.len(),
            measures::figures(memory, &reports)?,
        ));
    }
    Ok(templates)
}

pub fn retro(memory: &Memory) -> Result<Retro> {
    let templates = scores(memory)?;
    cards::append(memory, &templates)?;
    let trial =
        Template::committed(memory, Role::Worker)?.trial_state(memory)?.map(|state| match state {
            Trial::Running => "running",
            Trial::Kept => "kept",
            Trial::Dropped => "dropped",
        });
    Ok(Retro {
        templates,
        trial,
        complaints: evolve::complaints(memory)?,
        holdout: holdout::compare(memory)?,
    })
}
