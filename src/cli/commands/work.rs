use std::path::{Path, PathBuf};

use super::prelude::*;
use super::tasks;
use crate::cli::input::read_input;
use crate::ops::work::listing::{self, WorkItem, WorkItems};
use crate::ops::work::{item_notes, plan};
use crate::ops::{Change, Memory};
use crate::support::text::{excerpt, one_line};

/// Keep a branch's plan, status and log, and hand out its tasks
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Start a work item, or bind one to another branch
    Start {
        /// A short name, such as `retry-uploads`
        slug: String,
        /// What is to be done
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        plan: Option<Text>,
        /// Its branch, if not the current one
        #[arg(long, value_name = "NAME")]
        branch: Option<String>,
        #[command(flatten)]
        dry_run: DryRun,
    },
    /// Replace an item's plan, or its tasks
    Plan {
        /// The item
        slug: String,
        /// The new text
        #[arg(allow_hyphen_values = true, required_unless_present = "tasks")]
        text: Option<Text>,
        /// A JSON list of {"id", "deliverable", "files", "after", "class"}, or `-` for stdin
        #[arg(long, value_name = "FILE", conflicts_with = "text")]
        tasks: Option<PathBuf>,
        #[command(flatten)]
        dry_run: DryRun,
    },
    #[command(flatten)]
    Tasks(tasks::Action),
    /// Replace an item's status
    Status(Update),
    /// Add an entry to an item's log
    Log(Update),
    /// Show an item, or those of the current branch
    Show {
        /// The item
        slug: Option<String>,
        #[command(flatten)]
        scope: ScopeArgs,
    },
    /// List every item
    List {
        #[command(flatten)]
        scope: ScopeArgs,
    },
}

#[derive(clap::Args)]
struct Update {
    /// The item
    slug: String,
    /// The new text
    #[arg(allow_hyphen_values = true)]
    text: Text,
    #[command(flatten)]
    dry_run: DryRun,
}

impl Update {
    fn run(
        self,
        ui: &mut Terminal,
        change: impl Fn(&Memory, &str, &str) -> Result<Change>,
    ) -> Result<Exit> {
        let memory = self.dry_run.open(ui)?;
        Ok(render::change(ui, &memory, &change(&memory, &self.slug, self.text.get("text")?)?))
    }
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    match args.action {
        Action::Start { slug, plan, branch, dry_run } => {
            let memory = dry_run.open(ui)?;
            let plan = optional_text(&plan, "plan")?;
            let change = item_notes::start(&memory, &slug, branch.as_deref(), plan)?;
            Ok(render::change(ui, &memory, &change))
        }
        Action::Plan { slug, tasks: Some(file), dry_run, .. } => {
            let memory = dry_run.open(ui)?;
            plan_tasks(ui, &memory, &slug, &file)
        }
        Action::Plan { slug, text, dry_run, .. } => {
            let memory = dry_run.open(ui)?;
            let text = optional_text(&text, "text")?.unwrap_or_default();
            Ok(render::change(ui, &memory, &item_notes::replace_plan(&memory, &slug, text)?))
        }
        Action::Tasks(action) => tasks::run(ui, action),
        Action::Status(update) => update.run(ui, item_notes::replace_status),
        Action::Log(update) => update.run(ui, item_notes::log),
        Action::Show { slug, scope } => {
            let items = listing::show_work(&open(ui)?, &scope.into(), slug.as_deref())?;
            Ok(report(ui, &items, print_whole))
        }
        Action::List { scope } => {
            let items = listing::work_items(&open(ui)?, &scope.into())?;
            Ok(report(ui, &items, print_summary))
        }
    }
}

fn plan_tasks(ui: &mut Terminal, memory: &Memory, slug: &str, file: &Path) -> Result<Exit> {
    let items = plan::plan(memory, slug, plan::parse(&read_input(file)?)?)?;
    if memory.dry_run {
        ui.report(&items, |ui, _| ui.line("Dry run: these tasks would be planned."));
        return Ok(Exit::Done);
    }
    Ok(report(ui, &items, print_whole))
}

fn report(ui: &mut Terminal, listed: &WorkItems, print: fn(&mut Terminal, &WorkItem)) -> Exit {
    ui.report(listed, |ui, listed| {
        for item in &listed.items {
            print(ui, item);
        }
        if listed.items.is_empty() {
            ui.notice("no work item here; `git lore work list --all-agents` lists everyone's");
        }
    });
    ui.notices(&listed.notices);
    Exit::Done
}

fn heading(ui: &Terminal, item: &WorkItem) -> String {
    let slug = ui.paint(terminal::STRONG, one_line(&item.slug));
    let mut heading = match item.branch.as_str() {
        "" => slug.to_string(),
        branch => format!("{slug} on {}", one_line(branch)),
    };
    if item.draft && !item.board.closed {
        heading += &ui.paint(terminal::WAITING, " [draft]");
    }
    if !item.board.holds.is_empty() {
        heading += &ui.paint(terminal::BAD, " [on hold]");
    } else if item.board.closed {
        heading += " [closed]";
    }
    heading
}

fn print_summary(ui: &mut Terminal, item: &WorkItem) {
    let status = excerpt(item.status.as_deref().unwrap_or("-"), 80);
    ui.line(format_args!("{}: {status}", heading(ui, item)));
    for task in &item.board.tasks {
        ui.line(format_args!("  {}", tasks::row(ui, task)));
    }
}

fn print_whole(ui: &mut Terminal, item: &WorkItem) {
    ui.line(heading(ui, item));
    for (label, text) in [("Status:", &item.status), ("Plan:", &item.plan)] {
        if let Some(text) = text {
            ui.line(label);
            render::indented(ui, "  ", text);
        }
    }
    for hold in &item.board.holds {
        ui.line(format_args!("Held by {}", one_line(hold)));
    }
    for task in &item.board.tasks {
        tasks::print_task(ui, task);
    }
    if !item.log.is_empty() {
        ui.line("Log:");
        super::talk::print_comments(ui, &item.log);
    }
}
