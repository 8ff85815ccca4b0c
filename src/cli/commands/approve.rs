use super::prelude::*;
use crate::ops::review;

/// Accept drafts, unreviewed notes, renewals or retractions that wait (people only)
///
/// An approved draft supersedes the value that it waited beside. To turn down a waiting retraction,
/// write the note again.
///
/// Naming a personal note shares it with the team. `--all-drafts` shares none.
#[derive(clap::Args)]
pub struct Args {
    /// The notes; any unique prefix will do
    #[arg(value_name = "ID", required_unless_present_any = ["all_drafts", "renewals"])]
    ids: Vec<String>,
    /// Approve every draft and unreviewed note. Rival drafts for one key are left, and the exit code is 2
    #[arg(long, conflicts_with = "ids")]
    all_drafts: bool,
    /// Approve every renewal by an agent that holds for this checkout
    #[arg(long, conflicts_with_all = ["ids", "all_drafts"])]
    renewals: bool,
    /// Look in this agent's view; what is approved goes to main
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    if args.renewals {
        let change = review::renewals::approve_renewals(&memory, args.agent.as_deref())?;
        return Ok(render::decided(ui, &memory, change));
    }
    if !args.all_drafts {
        let ids: Vec<&str> = args.ids.iter().map(String::as_str).collect();
        let change = review::approve(&memory, &ids, args.agent.as_deref())?;
        return Ok(render::decided(ui, &memory, change));
    }
    let approval = review::approve_all_drafts(&memory, args.agent.as_deref())?;
    render::decided(ui, &memory, approval.change);
    Ok(if approval.undecided > 0 { Exit::Conflict } else { Exit::Done })
}
