use super::prelude::*;
use crate::ops::history;

/// Undo a commit, a merge, a revert or a whole session
///
/// A new commit undoes the events; history stays. A note that has not changed since is back exactly
/// as it was. An agent can revert only its own work, before it is promoted.
#[derive(clap::Args)]
pub struct Args {
    /// A memory commit, as `blame` and `log` show it
    #[arg(required_unless_present = "session")]
    commit: Option<String>,
    /// Undo everything that this session did, to the team's notes, agents' notes and your personal ones.
    /// Any unique prefix of its id will do
    #[arg(long, value_name = "S", conflicts_with = "commit")]
    session: Option<String>,
    /// Why; an agent that writes an undone note again is told this
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<Text>,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    let reason = optional_text(&args.reason, "reason")?;
    let change = match &args.session {
        Some(session) => history::revert_session(&memory, session, reason)?,
        None => {
            history::revert_commit(&memory, args.commit.as_deref().unwrap_or_default(), reason)?
        }
    };
    Ok(render::learned(ui, &memory, change))
}
