//! What `curate` and `judge` share: giving a job out, and taking its answer.

use std::path::Path;

use super::prelude::*;

use crate::ops::Memory;
use crate::ops::jobs::{Job, Outcome};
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
        let model = memory.model_command().filter(|_| !self.print && !memory.dry_run);
        let outcome = match (&self.answer, model) {
            (Some(job), _) => {
                (work.answer)(memory, job, &super::tasks::read_input(Path::new("-"))?)?
            }
            (None, Some(model)) => with_progress(|progress| (work.run)(model, progress))?,
            (None, None) => return Ok(hand_out(ui, work.command, (work.next)()?)),
        };
        ui.report(&outcome, |ui, outcome| {
            render::changed_claims(ui, &outcome.change);
            outcome.verdicts.iter().for_each(|verdict| ui.line(one_line(verdict)));
            for dropped in &outcome.dropped {
                ui.line(format_args!(
                    "  dropped {}: {}",
                    one_line(&dropped.entry),
                    one_line(&dropped.reason)
                ));
            }
            ui.line(match outcome.jobs.len() {
                0 => "No job was done.".to_owned(),
                _ if memory.dry_run => "Dry run: none of this was done.".to_owned(),
                jobs => format!("Did {}.", count(jobs, "job")),
            });
        });
        ui.notices(&outcome.change.notices);
        if let Some(session) = &outcome.session {
            ui.notice(format!("a person can undo this with `git lore revert --session {session}`"));
        }
        Ok(Exit::Done)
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
