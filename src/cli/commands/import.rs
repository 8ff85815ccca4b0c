use std::path::PathBuf;

use super::import_from::{self, Format};
use super::prelude::*;
use crate::app::Store;
use crate::error::{Error, ErrorKind};
use crate::ops::lorefile;
use crate::ops::lorefile::OnLoss;
use crate::ops::notes::audience::both_personal_and_shared;
use crate::ops::sync::Startup;

/// Apply what people changed in .lore.md
///
/// A new entry becomes a note, an edited one supersedes the old text, a deleted one is retracted,
/// and a proposal on the default branch is approved. Changes are judged against the version that
/// was changed, so an old branch rolls nothing back. An agent's import makes only drafts.
#[derive(clap::Args)]
pub struct Args {
    /// The file; the default is .lore.md at the top of the work tree
    file: Option<PathBuf>,
    /// Read another format; FILE is then its file or directory, by default the usual place
    #[arg(long, value_name = "FORMAT", conflicts_with = "check")]
    from: Option<Format>,
    /// Import auto-memory for the team; without this, its notes are personal
    #[arg(long, requires = "from")]
    shared: bool,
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
        if args.shared && ui.store == Store::Personal {
            return Err(both_personal_and_shared());
        }
        let mut memory = args.dry_run.open(ui)?;
        let is_own_file = |path: &PathBuf| crate::ops::import::is_users_own(&memory, path);
        let is_users_own = format == Format::AutoMemory
            || format == Format::Instructions && args.file.as_ref().is_some_and(is_own_file);
        let is_personal_by_default = is_users_own && ui.store == Store::Project && !args.shared;
        if is_personal_by_default {
            memory = memory.into_personal()?;
        }
        let exit = import_from::run(ui, &memory, format, args.file.as_deref())?;
        if is_personal_by_default {
            ui.notice(
                "this is your own, so it is imported as personal notes; `--shared` imports it for the team",
            );
        }
        return Ok(exit);
    }
    if ui.store == Store::Personal {
        return Err(Error::input(".lore.md holds the team's notes, and no personal ones")
            .with_hint("drop `--personal`, or name another format with `--from`"));
    }
    let mut memory = args.dry_run.open_with(ui, Startup::WithoutFile)?;
    if args.check {
        require_teams_memory(ui, &memory)?;
    }
    memory.dry_run |= args.check;
    let is_named = args.file.is_some();
    let path = match args.file {
        Some(path) => path,
        None => lorefile::lore_file(&memory)?,
    };
    let on_loss = if args.force { OnLoss::Force } else { OnLoss::Refuse };
    if !args.check {
        let imported = lorefile::import(&memory, &path, on_loss)?;
        return Ok(render::merge_keeping_conflicts(ui, &memory, &imported));
    }
    match lorefile::import_without_rivals(&memory, &path, on_loss) {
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
