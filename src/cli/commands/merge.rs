use super::prelude::*;
use crate::ops::merge;

/// Merge an agent's or a remote's memory into your own ref
///
/// Where both sides gave a key different values, the first rule that applies decides: a person's
/// resolve, a retraction over an edit, fresh over stale, the stronger tier.
/// If none does, nothing is merged, both sides are shown and the exit code is 2.
#[derive(clap::Args)]
pub struct Args {
    /// An agent, `REMOTE/main`, or any memory commit
    name: String,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    Ok(render::merge(ui, &memory, &merge::merge(&memory, &args.name)?))
}
