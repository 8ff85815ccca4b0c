use std::path::PathBuf;

use super::import_from::{self, Format};
use super::prelude::*;
use crate::error::ErrorKind;
use crate::ops::lorefile;
use crate::ops::lorefile::OnLoss;
use crate::ops::sync::Startup;

/// Apply what people changed in .lore.md
///
/// A new entry becomes a claim, an edited one supersedes the old text, a deleted one is retracted,
/// and a proposal on the default branch is approved. Changes are judged against the version that
/// was changed, so an old branch rolls nothing back. An agent's import makes only drafts.
#[derive(clap::Args)]
pub struct Args {
    /// The file; the default is .lore.md at the top of the work tree
    file: Option<PathBuf>,
    /// Read another format; FILE is then its file or directory, by default the usual place
    #[arg(long, value_name = "FORMAT", conflicts_with = "check")]
    from: Option<Format>,
    /// Change nothing; exit 3 if the file cannot be imported
    #[arg(long)]
    check: bool,
    /// Retract even when the file is gone or empty, or much of it was deleted
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let implied = if args.check { None } else { Format::of_file(args.file.as_deref()) };
    if let Some(format) = args.from.or(implied) {
        let memory = args.dry_run.open(ui)?;
        return import_from::run(ui, &memory, format, args.file.as_deref());
    }
    let mut memory = args.dry_run.open_with(ui, Startup::WithoutFile)?;
    memory.dry_run |= args.check;
    let is_named = args.file.is_some();
    let path = match args.file {
        Some(path) => path,
        None => lorefile::lore_file(&memory)?,
    };
    let on_loss = if args.force { OnLoss::Force } else { OnLoss::Refuse };
    let imported = lorefile::import(&memory, &path, on_loss);
    if !args.check {
        return Ok(render::merge_keeping_conflicts(ui, &memory, &imported?));
    }
    match imported {
        Err(error) if error.kind() == ErrorKind::Input => {
            ui.report(
                &serde_json::json!({ "commit": null, "claims": [], "error": error.to_string() }),
                |_, _| {},
            );
            ui.error(&error);
            return Ok(Exit::GateFailed);
        }
        Err(error) if error.kind() == ErrorKind::NotFound && !is_named => {
            ui.report(&crate::ops::Change::default(), |ui, _| {
                ui.line("There is no .lore.md to check.")
            });
        }
        Err(error) => return Err(error),
        Ok(imported) => {
            ui.report(&imported, |ui, imported| {
                ui.line(format_args!("{} can be imported.", memory.shown(&path)));
                render::changed_claims(ui, &imported.change);
                render::rulings(ui, &imported.rulings);
            });
            ui.notices(&imported.change.notices);
        }
    }
    Ok(Exit::Done)
}
