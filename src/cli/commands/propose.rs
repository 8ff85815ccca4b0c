use super::prelude::*;
use crate::ops::lorefile;
use crate::ops::lorefile::propose::TurnedDown;
use crate::support::text::count;

/// Add what was learned on this branch to .lore.md, for its pull request to approve
///
/// Other entries are left alone. The claims go to main as proposals and travel with the push;
/// nobody else is served them until they stand in the default branch's file. Reviewers may edit or
/// delete them.
#[derive(clap::Args)]
pub struct Args {
    /// Only this agent's claims; the default is an agent's own, or for a person everyone's
    name: Option<String>,
    /// Also put back claims that were proposed before and are no longer in the file
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    let turned_down = if args.again { TurnedDown::PutBack } else { TurnedDown::LeaveOut };
    let proposal = lorefile::propose(&memory, args.name.as_deref(), turned_down)?;
    ui.report(&proposal, |ui, proposal| match proposal.entries.len() {
        0 => ui.line("Nothing new was learned on this branch."),
        added => {
            ui.line(format_args!(
                "{} {} to .lore.md:",
                if memory.dry_run { "Would add" } else { "Added" },
                count(added, "entry")
            ));
            for claim in &proposal.entries {
                ui.line(format_args!("  {}", render::row(ui, claim)));
            }
            ui.notice("commit .lore.md and push; merging the pull request approves them");
        }
    });
    ui.notices(&proposal.change.notices);
    Ok(Exit::Done)
}
