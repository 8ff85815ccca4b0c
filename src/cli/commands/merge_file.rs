use std::path::PathBuf;

use super::prelude::*;
use crate::ops::file::driver;

/// What git runs to merge .lore.md by entry; exit 2 leaves conflicts marked in OURS
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    base: PathBuf,
    ours: PathBuf,
    theirs: PathBuf,
}

pub fn run(_: &mut Ui, args: Args) -> Result<Exit> {
    Ok(if driver::merge_files(&args.base, &args.ours, &args.theirs)? == 0 { Exit::Done } else { Exit::Conflict })
}
