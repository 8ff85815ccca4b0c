use super::prelude::*;
use crate::cli::args::SupportArgs;
use crate::ops::notes;

/// Replace a claim's object with a new one
///
/// The old claim's evidence is not carried over: cite what shows the new one. A rule keeps its scope.
#[derive(clap::Args)]
pub struct Args {
    /// The claim to replace; any unique prefix will do
    id: String,
    /// The new value or text
    #[arg(allow_hyphen_values = true)]
    object: Text,
    #[command(flatten)]
    support: SupportArgs,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    let change = notes::supersede(
        &memory,
        &args.id,
        args.object.get("object")?,
        args.support.into_support()?,
    )?;
    Ok(render::change(ui, &memory, &change))
}
