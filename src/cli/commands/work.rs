use super::prelude::*;
use crate::ops::notebook::work::{self, PLAN, STATUS, WorkItem, WorkItems};
use crate::ops::{Change, Memory, notebook};
use crate::support::text::{excerpt, one_line};

/// Keep a branch's plan, status and log for the next session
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
    /// Replace an item's plan
    Plan(Update),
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
        ui: &mut Ui,
        change: impl Fn(&Memory, &str, &str) -> Result<Change>,
    ) -> Result<Exit> {
        let memory = self.dry_run.open(ui)?;
        Ok(render::change(ui, &memory, &change(&memory, &self.slug, self.text.get("text")?)?))
    }
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    match args.action {
        Action::Start { slug, plan, branch, dry_run } => {
            let memory = dry_run.open(ui)?;
            Ok(render::change(
                ui,
                &memory,
                &notebook::start_work(
                    &memory,
                    &slug,
                    branch.as_deref(),
                    optional_text(&plan, "plan")?,
                )?,
            ))
        }
        Action::Plan(update) => {
            update.run(ui, |memory, slug, text| notebook::update_work(memory, slug, PLAN, text))
        }
        Action::Status(update) => {
            update.run(ui, |memory, slug, text| notebook::update_work(memory, slug, STATUS, text))
        }
        Action::Log(update) => update.run(ui, work::log_work),
        Action::Show { slug, scope } => {
            let items = notebook::show_work(&open(ui)?, &scope.into(), slug.as_deref())?;
            Ok(report(ui, &items, print_whole))
        }
        Action::List { scope } => {
            let items = notebook::work_items(&open(ui)?, &scope.into())?;
            Ok(report(ui, &items, |ui, item| {
                ui.line(format_args!(
                    "{}: {}",
                    heading(ui, item),
                    excerpt(item.status.as_deref().unwrap_or("-"), 80)
                ));
            }))
        }
    }
}

fn report(ui: &mut Ui, items: &WorkItems, print: fn(&mut Ui, &WorkItem)) -> Exit {
    ui.report(items, |ui, WorkItems { items }| {
        items.iter().for_each(|item| print(ui, item));
        if items.is_empty() {
            ui.notice("no work item here; `git lore work list --all-agents` lists everyone's");
        }
    });
    Exit::Done
}

fn heading(ui: &Ui, item: &WorkItem) -> String {
    let draft = if item.draft { ui.paint(ui::WAITING, " [draft]") } else { String::new() };
    format!("{} on {}{draft}", ui.paint(ui::STRONG, one_line(&item.slug)), one_line(&item.branch))
}

fn print_whole(ui: &mut Ui, item: &WorkItem) {
    ui.line(heading(ui, item));
    for (label, text) in [("Status:", &item.status), ("Plan:", &item.plan)] {
        if let Some(text) = text {
            ui.line(label);
            render::indented(ui, "  ", text);
        }
    }
    if !item.log.is_empty() {
        ui.line("Log:");
        super::talk::print_comments(ui, &item.log);
    }
}
