use super::prelude::*;
use crate::ops::work::items::{self, PLAN, STATUS, WorkItem, WorkItems};
use crate::ops::work::plan;
use crate::ops::{Change, Memory};
use crate::support::text::{excerpt, one_line};
use std::path::PathBuf;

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
    Tasks(super::tasks::Action),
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
            Ok(render::change(
                ui,
                &memory,
                &items::start_work(
                    &memory,
                    &slug,
                    branch.as_deref(),
                    optional_text(&plan, "plan")?,
                )?,
            ))
        }
        Action::Plan { slug, tasks: Some(file), dry_run, .. } => {
            let items = plan::plan(&dry_run.open(ui)?, &slug, &super::tasks::read_input(&file)?)?;
            ui.report(&items, |ui, it| it.items.iter().for_each(|item| print_whole(ui, item)));
            Ok(Exit::Done)
        }
        Action::Plan { slug, text, dry_run, .. } => {
            let (memory, text) =
                (dry_run.open(ui)?, optional_text(&text, "text")?.unwrap_or_default());
            Ok(render::change(ui, &memory, &items::update_work(&memory, &slug, PLAN, text)?))
        }
        Action::Tasks(action) => super::tasks::run(ui, action),
        Action::Status(update) => {
            update.run(ui, |memory, slug, text| items::update_work(memory, slug, STATUS, text))
        }
        Action::Log(update) => update.run(ui, items::log_work),
        Action::Show { slug, scope } => {
            let items = items::show_work(&open(ui)?, &scope.into(), slug.as_deref())?;
            Ok(report(ui, &items, print_whole))
        }
        Action::List { scope } => {
            let items = items::work_items(&open(ui)?, &scope.into())?;
            Ok(report(ui, &items, |ui, item| {
                ui.line(format_args!(
                    "{}: {}",
                    heading(ui, item),
                    excerpt(item.status.as_deref().unwrap_or("-"), 80)
                ));
                item.board
                    .tasks
                    .iter()
                    .for_each(|task| ui.line(format_args!("  {}", super::tasks::row(ui, task))));
            }))
        }
    }
}

fn report(ui: &mut Terminal, items: &WorkItems, print: fn(&mut Terminal, &WorkItem)) -> Exit {
    ui.report(items, |ui, WorkItems { items }| {
        items.iter().for_each(|item| print(ui, item));
        if items.is_empty() {
            ui.notice("no work item here; `git lore work list --all-agents` lists everyone's");
        }
    });
    Exit::Done
}

fn heading(ui: &Terminal, item: &WorkItem) -> String {
    let draft = if item.draft && !item.board.closed {
        ui.paint(terminal::WAITING, " [draft]")
    } else {
        String::new()
    };
    let stage = match (item.board.closed, item.board.holds.is_empty()) {
        (_, false) => ui.paint(terminal::BAD, " [on hold]"),
        (true, _) => " [closed]".into(),
        _ => String::new(),
    };
    format!(
        "{} on {}{draft}{stage}",
        ui.paint(terminal::STRONG, one_line(&item.slug)),
        one_line(&item.branch)
    )
}

fn print_whole(ui: &mut Terminal, item: &WorkItem) {
    ui.line(heading(ui, item));
    for (label, text) in [("Status:", &item.status), ("Plan:", &item.plan)] {
        if let Some(text) = text {
            ui.line(label);
            render::indented(ui, "  ", text);
        }
    }
    item.board.holds.iter().for_each(|hold| ui.line(format_args!("Held by {}", one_line(hold))));
    item.board.tasks.iter().for_each(|task| super::tasks::print_task(ui, task));
    if !item.log.is_empty() {
        ui.line("Log:");
        super::talk::print_comments(ui, &item.log);
    }
}
