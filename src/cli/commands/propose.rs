use super::prelude::*;
use crate::ops::lorefile::propose::Proposal;
use crate::ops::lorefile::{self, TurnedDown};
use crate::support::text::count;

/// Add what was learned on this branch to .lore.md, for its pull request to approve
///
/// Other entries are left alone. The notes go to main as proposals and travel with the push;
/// nobody else is served them until they stand in the default branch's file. Reviewers may edit or
/// delete them.
#[derive(clap::Args)]
pub struct Args {
    /// Only this agent's notes; the default is an agent's own, or for a person everyone's
    name: Option<String>,
    /// Also put back notes that were proposed before and are no longer in the file
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    let turned_down = if args.again { TurnedDown::PutBack } else { TurnedDown::LeaveOut };
    let proposal = lorefile::propose(&memory, args.name.as_deref(), turned_down)?;
    ui.report(&proposal, |ui, proposal| print(ui, proposal, memory.dry_run));
    ui.notices(&proposal.change.notices);
    Ok(Exit::Done)
}

fn print(ui: &mut Terminal, proposal: &Proposal, dry_run: bool) {
    if proposal.entries.is_empty() && proposal.removed == 0 {
        return ui.line("Nothing new was learned on this branch.");
    }
    let (added, unchanged) = proposal.entries.split_at(proposal.entries.len() - proposal.unchanged);
    let verb = if dry_run { "Would add" } else { "Added" };
    let groups = [
        (format!("{verb} {} to .lore.md:", count(added.len(), "entry")), added),
        (format!(".lore.md already has {}:", count(unchanged.len(), "proposal")), unchanged),
    ];
    for (heading, claims) in groups.into_iter().filter(|(_, claims)| !claims.is_empty()) {
        ui.line(heading);
        for claim in claims {
            ui.line(format_args!("  {}", render::row(ui, claim)));
        }
    }
    if proposal.removed > 0 {
        let verb = if dry_run { "Would take" } else { "Took" };
        ui.line(format_args!("{verb} {} out of .lore.md", count(proposal.removed, "entry")));
    }
    ui.notice("commit .lore.md and push; merging the pull request approves them");
}
