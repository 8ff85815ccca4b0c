//! What `curate` and `judge` share: giving a job out, and taking its answer.

use std::path::Path;

use super::prelude::*;
use crate::cli::input::read_input;
use crate::error::Error;
use crate::ops::jobs::{Dropped, Job, Outcome};
use crate::ops::{Memory, Notice, TroubleKind};
use crate::support::text::{count, one_line, printable, shell_word};

#[derive(clap::Args)]
pub struct Mode {
    /// Print the next job, even if `lore.modelCommand` could answer it
    #[arg(long)]
    print: bool,
    /// Check and apply the answer to this job, from stdin
    #[arg(long, value_name = "JOB", conflicts_with = "print")]
    answer: Option<String>,
    #[command(flatten)]
    pub dry_run: DryRun,
}

/// The operations of one kind of job.
pub struct Work<'a> {
    pub command: &'a str,
    pub next: &'a dyn Fn() -> Result<Option<Job>>,
    pub answer: fn(&Memory, &str, &str) -> Result<Outcome>,
    pub run: &'a dyn Fn(&str, Progress<'_>) -> Result<Outcome>,
}

type Progress<'a> = &'a dyn Fn(&str);

impl Mode {
    pub fn carry_out(&self, ui: &mut Terminal, memory: &Memory, work: &Work<'_>) -> Result<Exit> {
        let model = if self.print || memory.dry_run { None } else { memory.model_command() };
        let outcome = match (&self.answer, model) {
            (Some(job), _) => {
                let answer = read_input(Path::new("-"))?;
                (work.answer)(memory, job, &answer)?
            }
            (None, Some(model)) => {
                let outcome = with_progress(|progress| (work.run)(model, progress))?;
                if work.command == "curate" && stopped_by(&outcome).is_none() {
                    memory.note_success(TroubleKind::Job);
                }
                outcome
            }
            (None, None) => return Ok(hand_out(ui, work.command, (work.next)()?)),
        };
        ui.report(&outcome, |ui, outcome| print_outcome(ui, memory, outcome));
        ui.notices(&outcome.change.notices);
        if let Some(session) = &outcome.session {
            ui.notice(format!("a person can undo this with `git lore revert --session {session}`"));
        }
        Ok(Exit::Done)
    }
}

/// Records how a run ended that nobody waited for.
pub fn note_background_run(memory: &Memory, run: &Result<Outcome>) {
    match run {
        Err(error) => memory.note_failure(TroubleKind::Job, error),
        Ok(outcome) => match stopped_by(outcome) {
            Some(error) => memory.note_failure(TroubleKind::Job, error),
            // A session with nothing to curate shows nothing about the model.
            None if outcome.jobs.is_empty() => {}
            None => memory.note_success(TroubleKind::Job),
        },
    }
}

/// A run that has done some jobs reports the one that failed as a notice.
fn stopped_by(outcome: &Outcome) -> Option<&Error> {
    outcome.change.notices.iter().find_map(|notice| match notice {
        Notice::Skipped(_, error) => Some(error),
        _ => None,
    })
}

fn print_outcome(ui: &mut Terminal, memory: &Memory, outcome: &Outcome) {
    render::changed_claims(ui, &outcome.change);
    for verdict in &outcome.verdicts {
        ui.line(one_line(verdict));
    }
    for Dropped { entry, reason } in &outcome.dropped {
        ui.line(format_args!("  dropped {}: {}", one_line(entry), one_line(reason)));
    }
    if outcome.jobs.is_empty() {
        ui.line("No job was done.");
    } else if memory.dry_run {
        ui.line("Dry run: none of this was done.");
    } else {
        ui.line(format_args!("Did {}.", count(outcome.jobs.len(), "job")));
    }
}

pub fn with_progress<T>(work: impl FnOnce(Progress<'_>) -> T) -> T {
    let bar = terminal::progress_bar("Waiting for the model: {wide_msg}");
    let outcome = work(&|job| bar.set_message(one_line(job)));
    bar.finish_and_clear();
    outcome
}

fn hand_out(ui: &mut Terminal, command: &str, job: Option<Job>) -> Exit {
    ui.report(&serde_json::json!({ "job": job }), |ui, _| match &job {
        Some(Job { id, prompt, .. }) => {
            ui.raw(&printable(prompt));
            ui.line(format_args!(
                "\nGive the answer on stdin to: git lore {command} --answer {}",
                shell_word(id)
            ));
        }
        None => ui.line("No job waits."),
    });
    Exit::Done
}
