use super::prelude::*;
use crate::ops::merge;

/// Merge what an agent has learned into main (people only)
///
/// Drafts stay drafts until `approve`. Conflicts are handled as in `merge`.
#[derive(clap::Args)]
pub struct Args {
    /// The agent
    #[arg(required_unless_present = "all")]
    name: Option<String>,
    /// Promote every agent, each in a commit of its own, or none if any conflicts
    #[arg(long, conflicts_with = "name")]
    all: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    Ok(render::merge(ui, &memory, &merge::promote(&memory, args.name.as_deref())?))
}
