use super::prelude::*;
use crate::cli::args::scale_parser;
use crate::model::Scale;
use crate::ops::recall;
use crate::ops::recall::briefing::{DEFAULT_BUDGET, Request};

/// Print a briefing for a task, within a budget
///
/// It gives what awaits review, the categories, the user's preferences, this branch's work item,
/// and the notes that bear most on the task, the branch and the changed files. Entries shrink to a
/// snippet and then to a title, and any cut is announced. Stale notes appear only as warnings.
#[derive(clap::Args)]
pub struct Args {
    /// What the work is about
    #[arg(allow_hyphen_values = true)]
    task: Option<Text>,
    /// A file that the work touches, besides those that have changed
    #[arg(long, value_name = "PATH")]
    files: Vec<String>,
    /// Only notes of this scale; abstract notes and preferences always pass
    #[arg(long = "scale", value_name = "S", value_parser = scale_parser())]
    scales: Vec<Scale>,
    /// The most characters to print
    #[arg(long, value_name = "CHARS", default_value_t = DEFAULT_BUDGET)]
    budget: usize,
    /// For a review: the notes on what has changed since REV, those made stale, and lenses, as Markdown
    #[arg(long, value_name = "REV", conflicts_with_all = ["task", "files", "scales"])]
    base: Option<String>,
    #[command(flatten)]
    scope: FilterArgs,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    if let Some(base) = &args.base {
        let memory = open(ui)?;
        require_teams_memory(ui, &memory)?;
        let review =
            crate::ops::work::diff::review(&memory, &args.scope.into(), base, args.budget)?;
        ui.report(&review, |ui, review| ui.raw(&review.text));
        return Ok(Exit::Done);
    }
    let task = optional_text(&args.task, "task")?.unwrap_or_default().to_owned();
    let request = Request {
        task,
        files: args.files,
        scales: args.scales,
        budget: args.budget,
        ..Request::default()
    };
    let briefing = recall::brief(&open(ui)?, &args.scope.into(), &request)?;
    ui.report(&briefing, |ui, briefing| ui.raw(&briefing.text));
    Ok(Exit::Done)
}
