use super::prelude::*;
use crate::cli::args::SupportArgs;
use crate::ops::{Scope, notes};

/// Replace a note's text with a new one
///
/// The note keeps all that you do not name: its evidence, dates, cue, scope and pin.
/// Only lines that gave a fact its old value are not cited for the new one.
#[derive(clap::Args)]
pub struct Args {
    /// The note to replace; any unique prefix will do
    id: String,
    /// The new value or text
    #[arg(allow_hyphen_values = true)]
    object: Text,
    #[command(flatten)]
    support: SupportArgs,
    /// Let the team have what the user said; `--told` needs it on a team's note
    #[arg(long)]
    shared: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?.holding(&Scope::default(), &[&args.id])?;
    let change = notes::supersede(
        &memory,
        &args.id,
        args.object.get("object")?,
        args.support.into_support()?,
        args.shared,
    )?;
    Ok(render::learned(ui, &memory, change))
}
