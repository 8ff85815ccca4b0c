use super::prelude::*;
use crate::ops::merge;
use crate::ops::merge::promote::Request;

/// Merge what an agent has learned into main (people only)
///
/// Drafts stay drafts until `approve`. Conflicts are handled as in `merge`. Each note that replaces
/// a person's is named.
#[derive(clap::Args)]
pub struct Args {
    /// The agent
    #[arg(required_unless_present_any = ["all", "session"])]
    name: Option<String>,
    /// Promote every agent, each in a commit of its own, or none if any conflicts
    #[arg(long, conflicts_with = "name")]
    all: bool,
    /// Take only this session's work; `digest` lists sessions. Any unique prefix of its id will do
    #[arg(long, value_name = "S", conflicts_with = "all")]
    session: Option<String>,
    /// Approve the drafts too. Rival drafts for one key are left, and the exit code is 2
    #[arg(long)]
    approve: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    let request =
        Request { agent: args.name, session: args.session, approve: args.approve, seen: None };
    let promotion = merge::promote(&memory, &request)?;
    let exit = render::merge(ui, &memory, &promotion.merge);
    Ok(if promotion.undecided > 0 { Exit::Conflict } else { exit })
}
