//! What a writer offers in support of a claim, and checking it.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::text::{checked_cue, checked_text};
use crate::code::anchors::{Citation, Code, check, scope};
use crate::error::{Error, Result};
use crate::memory::{Memory, Notice};
use crate::model::trigger::Trigger;
use crate::model::{Area, Field, Scale};
use crate::step::Step;
use crate::support::dates;
use crate::support::text::{excerpt, printable};

pub const CITATION_LIMIT: usize = 32;

/// What a writer offers in support of a claim. The tier is worked out from it, never declared.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Support {
    /// The task or symptom that will call for this, in everyday words
    pub when: Option<String>,
    /// Moments to say it: command:WORDS, error:TEXT or finish
    pub on: Vec<String>,
    /// PATH:A-B, PATH#SYMBOL, PATH, or a rule's DIR/ or glob
    pub files: Vec<String>,
    /// A check command that a person has allowed
    pub test: Option<String>,
    /// The user said so
    pub told: bool,
    pub scale: Option<Scale>,
    /// What would show it to be wrong
    pub falsifier: Option<String>,
    /// YYYY-MM-DD
    pub valid_from: Option<String>,
    /// YYYY-MM-DD
    pub until: Option<String>,
}

/// The parts of a note besides its text and its evidence. What is empty was not named.
#[derive(Debug, Clone, Default)]
pub struct Details {
    pub scope: Vec<Area>,
    pub test: Option<String>,
    pub scale: Option<Scale>,
    pub falsifier: Option<String>,
    pub on: Option<String>,
    pub valid_from: Option<String>,
    pub until: Option<String>,
}

/// Support in the form that is stored.
pub struct Checked {
    pub citations: Vec<Citation>,
    pub details: Details,
    pub when: Option<String>,
    pub has_passed_check: bool,
}

/// The check commands of one call, so that each runs once. Each is noted with whether it ran.
#[derive(Default)]
pub struct Checks(HashMap<String, bool>);

impl Support {
    pub fn check(&self, memory: &Memory, code: &Code<'_>, checks: &mut Checks) -> Result<Checked> {
        require_few_citations(self.files.len())?;
        let mut citations = Vec::new();
        let mut areas = Vec::new();
        for given in &self.files {
            match scope::parse(code, &memory.current_dir, given)? {
                Some(area) => areas.push(area),
                None => {
                    citations.push(Citation::parse(
                        memory.project_git(),
                        code,
                        &memory.current_dir,
                        given,
                    )?);
                }
            }
        }
        let when = checked_cue(self.when.as_deref())?;
        let details = Details {
            scope: areas,
            scale: self.scale,
            falsifier: checked_text(Field::FALSIFIER, self.falsifier.as_deref())?,
            on: checked_triggers(self.on.iter().map(String::as_str))?,
            valid_from: self.valid_from.as_deref().map(dates::to_stored).transpose()?,
            until: self.until.as_deref().map(dates::to_stored).transpose()?,
            test: checked_text(Field::COMMAND, self.test.as_deref())?,
        };
        require_dates_in_order(details.valid_from.as_deref(), details.until.as_deref())?;
        let has_passed_check = match &details.test {
            Some(command) => checks.run(memory, command)?,
            None => false,
        };
        Ok(Checked { citations, details, when, has_passed_check })
    }
}

pub fn checked_triggers<'a>(given: impl Iterator<Item = &'a str>) -> Result<Option<String>> {
    checked_text(Field::TRIGGERS, Trigger::stored(&Vec::from_iter(given))?.as_deref())
}

pub fn require_few_citations(places: usize) -> Result<()> {
    if places > CITATION_LIMIT {
        return Err(Error::input(format!("a note cites at most {CITATION_LIMIT} places"))
            .with_hint("cite the ones that show it best"));
    }
    Ok(())
}

pub fn require_dates_in_order(from: Option<&str>, until: Option<&str>) -> Result<()> {
    match (from, until) {
        (Some(from), Some(until)) if dates::day(from) > dates::day(until) => {
            Err(Error::input(format!("the note would end on {until}, before it starts on {from}"))
                .with_hint("check both dates"))
        }
        _ => Ok(()),
    }
}

impl Checks {
    /// Whether the check ran. One that runs and fails refuses the claim.
    fn run(&mut self, memory: &Memory, command: &str) -> Result<bool> {
        if let Some(ran) = self.0.get(command) {
            return Ok(*ran);
        }
        let runs = !memory.dry_run
            && (memory.caller.agent().is_none()
                || check::is_allowed(memory.project_git(), command));
        if runs
            && let Some(failure) = check::run(memory.project_git(), &memory.current_dir, command)?
        {
            let output: String =
                printable(&failure.output).lines().map(|line| format!("\n  | {line}")).collect();
            return Err(Error::input(format!(
                "the check `{}` {}, so the note was not written{output}",
                excerpt(command, 80),
                failure.how
            ))
            .with_steps(
                "mend the note or the check, or write the note without {}",
                [Step::Flag("test")],
            ));
        }
        self.0.insert(command.to_owned(), runs);
        Ok(runs)
    }

    /// A notice for each check that did not run.
    pub fn into_notices(self, memory: &Memory) -> Vec<Notice> {
        let notice = if memory.dry_run { Notice::CheckRehearsed } else { Notice::CheckNotAllowed };
        let skipped = self.0.into_iter().filter(|(_, ran)| !ran);
        skipped.map(|(command, _)| notice(command)).collect()
    }
}
