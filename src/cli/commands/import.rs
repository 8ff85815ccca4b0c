use std::path::PathBuf;

use super::prelude::*;
use crate::ops::team::Startup;
/// Read the entries of a .lore.md into memory, as notes
#[derive(clap::Args)]
pub struct Args {
    /// The file; the default is .lore.md at the top of the work tree
    file: Option<PathBuf>,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let lore = args.dry_run.open_with(ui, Startup::WithoutFile)?;
    let path = args.file.map_or_else(|| lore.lore_file(), Ok)?;
    Ok(render::change(ui, &lore, &lore.import(&path)?))
}
