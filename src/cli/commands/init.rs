use super::prelude::*;
use crate::ops::Memory;
use crate::ops::init::{self, Setup};

/// Start memory in this clone, and make it travel with git push and git pull
///
/// If the remote has memory, it is adopted. A fetch refspec, a pre-push hook and a merge driver go
/// beside your own; `git lore deinit` takes them out. Running it again is safe.
///
/// By default a person reviews agents' notes before the team gets them. `git lore policy review
/// after` lets cited notes through first, which takes much less of people's time.
#[derive(clap::Args)]
pub struct Args {
    /// Then derive notes from the code, as `git lore ingest` does
    #[arg(long)]
    ingest: bool,
    /// Install no hook; memory then goes out only with `git lore sync`
    #[arg(long)]
    no_hooks: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open_as_is(ui)?;
    let hook = if args.no_hooks { init::Hook::Skip } else { init::Hook::Install };
    let mut setup = init::init(&memory, hook)?;
    if args.ingest {
        setup.change.absorb(super::ingest::with_progress(&memory)?.change);
    }
    report(ui, &memory, &setup, "This clone is set up already.");
    Ok(Exit::Done)
}

pub(super) fn report(ui: &mut Terminal, memory: &Memory, setup: &Setup, when_idle: &str) {
    ui.report(setup, |ui, setup| {
        if memory.dry_run {
            ui.line("Dry run: none of this was done.");
        } else if !setup.change.commits.is_empty() {
            render::change_text(ui, memory, &setup.change);
        } else if setup.steps.is_empty() {
            ui.line(when_idle);
        }
        for step in &setup.steps {
            render::indented(ui, "", step);
        }
    });
    ui.notices(&setup.change.notices);
}
