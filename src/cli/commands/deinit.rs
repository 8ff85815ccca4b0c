use super::prelude::*;
use crate::ops::init;

/// Take out the hook and settings that init put in
///
/// Your own hook is put back as it was. Memory itself stays.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open_as_is(ui)?;
    super::init::report(ui, &memory, &init::deinit(&memory)?, "Nothing was installed.");
    Ok(Exit::Done)
}
