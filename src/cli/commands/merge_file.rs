use std::path::PathBuf;

use super::prelude::*;
use crate::ops::lorefile::driver;
use crate::support::files::OnPath;

/// What git runs to merge .lore.md by entry; exit 2 leaves conflicts marked in OURS
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    base: PathBuf,
    ours: PathBuf,
    theirs: PathBuf,
}

pub fn run(_: &mut Terminal, args: Args) -> Result<Exit> {
    // Git gives an empty file for a side without one.
    // A path that leads nowhere is no side that deleted everything.
    for path in [&args.base, &args.ours, &args.theirs] {
        path.metadata().on("read", path)?;
    }
    let conflicts = driver::merge_files(&args.base, &args.ours, &args.theirs)?;
    Ok(if conflicts == 0 { Exit::Done } else { Exit::Conflict })
}
