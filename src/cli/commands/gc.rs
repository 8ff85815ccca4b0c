use super::prelude::*;
use crate::ops::notes;
use crate::ops::notes::gc::DEFAULT_TTL_DAYS;

/// Retract drafts that nobody approved in time
///
/// An agent may write such a note again. If the team reviews afterwards, an unreviewed draft stays
/// for as long as it is neither stale nor contradicted.
/// Refs of agents that have long been idle, and whose work is all in main, are removed too.
#[derive(clap::Args)]
pub struct Args {
    /// How many days a draft may wait
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TTL_DAYS)]
    ttl_days: u32,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    Ok(render::change(ui, &memory, &notes::gc(&memory, args.ttl_days)?))
}
