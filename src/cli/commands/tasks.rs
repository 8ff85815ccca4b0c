//! The part of `work` that is about tasks.

use std::io::Read;
use std::path::Path;

use super::prelude::*;
use crate::error::IoContext;
use crate::ops::work::take::{self, Brief, Intent};
use crate::ops::work::templates::{self, Role};
use crate::ops::work::{item, report};
use crate::ops::{Change, Memory, Task};
use crate::support::text::{decode, excerpt, one_line, printable};

const LONGEST_INPUT: u64 = 1 << 20;

#[derive(clap::Subcommand)]
pub enum Action {
    /// Give the next task that is ready, with the worker's instructions and a briefing
    Next {
        /// The item
        slug: String,
        /// Make it yours, so that nobody else gets it
        #[arg(long)]
        take: bool,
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
        #[arg(allow_hyphen_values = true, default_value = "no reason was given")]
        reason: Text,
    },
    /// Lift an item's holds (people only), or hand a task back
    Release {
        #[arg(value_name = "SLUG[/ID]")]
        name: String,
    },
    /// Close an item that has no open task and no hold
    Close {
        /// The item
        slug: String,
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
    },
}

pub fn run(ui: &mut Terminal, action: Action) -> Result<Exit> {
    let mut step = |done: &str, change: &dyn Fn(&Memory) -> Result<Change>| {
        let change = change(&open(ui)?)?;
        ui.report(&change, |ui, _| ui.line(done));
        Ok(Exit::Done)
    };
    match action {
        Action::Hold { slug, reason } => step("It is on hold until a person releases it.", &|it| {
            item::hold(it, &slug, reason.get("reason")?)
        }),
        Action::Release { name } => step("Released.", &|it| item::release(it, &name)),
        Action::Close { slug } => step("Closed.", &|it| item::close(it, &slug)),
        Action::Suggest { slug, text, role, topic } => {
            step("Filed.", &|it| item::suggest(it, &slug, role, &topic, text.get("text")?))
        }
        Action::Role { role } => {
            let text = templates::serve(&open(ui)?, role, "")?.text;
            ui.report(&serde_json::json!({ "template": text }), |ui, _| ui.line(printable(&text)));
            Ok(Exit::Done)
        }
        Action::Next { slug, take } => {
            next(ui, &slug, if take { Intent::Take } else { Intent::Look })
        }
        Action::Report { task, dry_run } => {
            let memory = dry_run.open(ui)?;
            let reported = report::report(&memory, &task, &read_input(Path::new("-"))?)?;
            ui.report(&reported, |ui, reported| {
                ui.line(format_args!(
                    "{} {}.",
                    one_line(&task),
                    if memory.dry_run { "would be done" } else { "is done" }
                ));
                render::changed_claims(ui, &reported.change);
                for (label, list) in [
                    ("Changed outside its files", &reported.outside),
                    ("Now ready", &reported.unblocked),
                ] {
                    if !list.is_empty() {
                        ui.line(format_args!("{label}: {}", excerpt(&list.join(", "), 1000)));
                    }
                }
            });
            ui.notices(&reported.change.notices);
            Ok(Exit::Done)
        }
    }
}

fn next(ui: &mut Terminal, slug: &str, intent: Intent) -> Result<Exit> {
    let next = take::next(&open(ui)?, slug, intent, ui.wording())?;
    ui.report(&next, |ui, next| {
        let Some((task, Brief { model, template, briefing, conventions, .. })) =
            next.task.as_ref().zip(next.brief.as_ref())
        else {
            return ui.line(format_args!(
                "No task is ready: {}.",
                one_line(next.reason.as_deref().unwrap_or_default())
            ));
        };
        print_task(ui, task);
        model.iter().for_each(|model| ui.line(format_args!("  model: {}", one_line(model))));
        if intent == Intent::Look {
            return ui
                .line("Add --take to make it yours, and to get the instructions and a briefing.");
        }
        ui.line(format_args!("\n{}\n\n{}", printable(template), briefing.trim_end()));
        ui.line(if conventions.is_empty() {
            "\nNo convention needs a word in your report."
        } else {
            "\n## Conventions that need a word in your report"
        });
        for rule in conventions {
            ui.line(format_args!(
                "- {}: {}: {}",
                rule.id.short(),
                one_line(&rule.subject),
                rule.text
            ));
        }
    });
    ui.notices(&next.notices);
    Ok(Exit::Done)
}

pub fn read_input(file: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = match file.to_str() {
        Some("-") => std::io::stdin().take(LONGEST_INPUT).read_to_end(&mut bytes),
        _ => {
            std::fs::File::open(file).and_then(|it| it.take(LONGEST_INPUT).read_to_end(&mut bytes))
        }
    };
    read.doing(|| format!("read {}", file.display()))?;
    decode(&bytes)
}

pub fn row(ui: &Terminal, task: &Task) -> String {
    let owners = if task.owners.is_empty() {
        String::new()
    } else {
        format!(" by {}", task.owners.join(" and "))
    };
    let state = format!("{:?}", task.state).to_lowercase();
    format!("{}: {state}{owners}", ui.paint(terminal::STRONG, one_line(&task.planned.id)))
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
