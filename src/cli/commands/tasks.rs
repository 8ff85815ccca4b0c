//! The part of `work` that is about tasks.

use std::path::Path;

use super::prelude::*;
use crate::cli::input::read_input;
use crate::ops::lorefile;
use crate::ops::work::control;
use crate::ops::work::report::{self, TaskReport};
use crate::ops::work::take::{self, Brief, Intent, Next};
use crate::ops::work::templates::{self, Role};
use crate::ops::{Change, Memory, Task};
use crate::support::lookalike;
use crate::support::text::{excerpt, one_line, printable};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Give the next task that is ready, with the worker's instructions and a briefing
    Next {
        /// The item
        slug: String,
        /// Make it yours, so that nobody else gets it
        #[arg(long)]
        take: bool,
        #[command(flatten)]
        dry_run: DryRun,
    },
    /// Finish a task, with a report as JSON on stdin
    ///
    /// The report has a "summary", "findings" or a reason in "no_findings", and "conventions" with a
    /// word for each id that came with the task.
    Report {
        #[arg(value_name = "SLUG/ID")]
        task: String,
        #[command(flatten)]
        dry_run: DryRun,
    },
    /// Stop tasks from being taken and the item from being closed, until a person releases it
    Hold {
        /// The item
        slug: String,
        /// Why
        #[arg(allow_hyphen_values = true, default_value = control::NO_REASON)]
        reason: Text,
        #[command(flatten)]
        dry_run: DryRun,
    },
    /// Lift an item's holds (people only), or hand a task back
    Release {
        #[arg(value_name = "SLUG[/ID]")]
        name: String,
        #[command(flatten)]
        dry_run: DryRun,
    },
    /// Close an item that has no open task and no hold
    Close {
        /// The item
        slug: String,
        #[command(flatten)]
        dry_run: DryRun,
    },
    /// Print a role's instructions
    Role { role: Role },
    /// Say what was wrong with a role's instructions
    Suggest {
        /// The item in which it came up
        slug: String,
        /// What went wrong
        #[arg(allow_hyphen_values = true)]
        text: Text,
        /// Whose instructions
        #[arg(long, default_value = "worker")]
        role: Role,
        /// A few words with hyphens. Suggestions with one topic are one complaint
        #[arg(long)]
        topic: String,
        #[command(flatten)]
        dry_run: DryRun,
    },
}

pub fn run(ui: &mut Terminal, action: Action) -> Result<Exit> {
    match action {
        Action::Hold { slug, reason, dry_run } => {
            take_step(ui, &dry_run, "It is on hold until a person releases it.", |memory| {
                control::hold(memory, &slug, reason.get("reason")?)
            })
        }
        Action::Release { name, dry_run } => {
            take_step(ui, &dry_run, "Released.", |memory| control::release(memory, &name))
        }
        Action::Close { slug, dry_run } => {
            take_step(ui, &dry_run, "Closed.", |memory| control::close(memory, &slug))
        }
        Action::Suggest { slug, text, role, topic, dry_run } => {
            take_step(ui, &dry_run, "Filed.", |memory| {
                control::suggest(memory, &slug, role, &topic, text.get("text")?)
            })
        }
        Action::Role { role } => {
            let text = templates::serve(&open(ui)?, role, "")?.text;
            ui.report(&serde_json::json!({ "template": text }), |ui, _| ui.line(printable(&text)));
            Ok(Exit::Done)
        }
        Action::Next { slug, take, dry_run } => {
            let memory = dry_run.open(ui)?;
            let intent = if take { Intent::Take } else { Intent::Look };
            let next = take::next(&memory, &slug, intent, ui.wording())?;
            ui.report(&next, |ui, next| print_next(ui, next, intent));
            ui.notices(&next.notices);
            if memory.dry_run && take && next.task.is_some() {
                ui.notice("this was a dry run, so the task was not taken");
            }
            Ok(Exit::Done)
        }
        Action::Report { task, dry_run } => {
            let memory = dry_run.open(ui)?;
            finish(ui, &memory, &task)
        }
    }
}

fn take_step(
    ui: &mut Terminal,
    dry_run: &DryRun,
    done: &str,
    step: impl FnOnce(&Memory) -> Result<Change>,
) -> Result<Exit> {
    let memory = dry_run.open(ui)?;
    let change = step(&memory)?;
    let outcome = if memory.dry_run { "Dry run: this would go through." } else { done };
    ui.report(&change, |ui, _| ui.line(outcome));
    Ok(Exit::Done)
}

fn finish(ui: &mut Terminal, memory: &Memory, task: &str) -> Result<Exit> {
    let json = read_input(Path::new("-"))?;
    let mut reported = report::report(memory, task, TaskReport::parse(&json))?;
    reported.change = lorefile::follow(memory, reported.change);
    ui.report(&reported, |ui, reported| {
        let outcome = if memory.dry_run { "would be done" } else { "is done" };
        ui.line(format_args!("{} {outcome}.", one_line(task)));
        render::changed_claims(ui, &reported.change);
        let lists =
            [("Changed outside its files", &reported.outside), ("Now ready", &reported.unblocked)];
        for (label, list) in lists {
            if !list.is_empty() {
                ui.line(format_args!("{label}: {}", excerpt(&list.join(", "), 1000)));
            }
        }
    });
    ui.notices(&reported.change.notices);
    Ok(Exit::Done)
}

fn print_next(ui: &mut Terminal, next: &Next, intent: Intent) {
    let Some((task, brief)) = next.task.as_ref().zip(next.brief.as_ref()) else {
        let reason = one_line(next.reason.as_deref().unwrap_or_default());
        return ui.line(format_args!("No task is ready: {reason}."));
    };
    print_task(ui, task);
    if let Some(model) = &brief.model {
        ui.line(format_args!("  model: {}", one_line(model)));
    }
    match intent {
        Intent::Look => {
            ui.line("Add --take to make it yours, and to get the instructions and a briefing.");
        }
        Intent::Take => print_brief(ui, brief),
    }
}

fn print_brief(ui: &mut Terminal, brief: &Brief) {
    ui.line(format_args!("\n{}\n\n{}", printable(&brief.template), brief.briefing.trim_end()));
    if brief.conventions.is_empty() {
        return ui.line("\nNo convention needs a word in your report.");
    }
    ui.line("\n## Conventions that need a word in your report");
    for rule in &brief.conventions {
        let marks: String = rule.marks.iter().map(|mark| format!(" [{mark}]")).collect();
        let subject = one_line(&rule.subject);
        let title = lookalike::title(&subject);
        ui.line(format_args!("- {}{marks}: {title}: {}", rule.id.short(), rule.text));
    }
}

pub fn row(ui: &Terminal, task: &Task) -> String {
    let owners = if task.owners.is_empty() {
        String::new()
    } else {
        format!(" by {}", task.owners.join(" and "))
    };
    let state = format!("{:?}", task.state).to_lowercase();
    format!("{}: {state}{owners}", ui.paint(terminal::STRONG, one_line(&task.label())))
}

pub fn print_task(ui: &mut Terminal, task: &Task) {
    let planned = &task.planned;
    ui.line(format_args!("Task {}", row(ui, task)));
    render::indented(ui, "    ", &planned.deliverable);
    ui.line(format_args!("  files: {}", one_line(&planned.files.join(", "))));
    let after = if planned.after.is_empty() {
        String::new()
    } else {
        format!(", after {}", planned.after.join(", "))
    };
    ui.line(format_args!(
        "  class {}{}, planned by {}",
        planned.class.word(),
        one_line(&after),
        task.author
    ));
    if let Some(summary) = &task.summary {
        ui.line("  report:");
        render::indented(ui, "    ", summary);
    }
}
