use std::io::Write;

use super::prelude::*;
use crate::ops::Memory;
use crate::ops::ingest::{self, Ingested};
use crate::support::text::printable;

/// Derive notes from manifests, source code, build files and documents
///
/// Parsers find dependencies, scripts, environment variables, imports, routes, targets, images,
/// ports and sections, and whatever the patterns in `.lore.toml` match. On the default branch,
/// notes that the committed code has dropped are retracted. Running it again changes nothing.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    let ingested = with_progress(&memory)?;
    ui.report(&ingested, |ui, ingested| render::change_text(ui, &memory, &ingested.change));
    ui.notices(&ingested.change.notices);
    Ok(Exit::Done)
}

/// Ingests, with progress and warnings on stderr.
pub(super) fn with_progress(memory: &Memory) -> Result<Ingested> {
    let ingested = terminal::counting("Reading files: {pos}/{len}", |progress| {
        ingest::ingest(memory, progress)
    })?;
    for warning in &ingested.warnings {
        let _ = writeln!(std::io::stderr(), "warning: {}", printable(warning));
    }
    Ok(ingested)
}
