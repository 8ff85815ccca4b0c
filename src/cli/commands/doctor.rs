use super::prelude::*;
use crate::ops::repair;
use crate::ops::repair::doctor::Mode;
use crate::ops::sync::{self, Startup};

/// Find what keeps memory from travelling or being read
///
/// It looks for a harmful or missing refspec, a dead hook, damaged refs, memory that a ref has
/// lost, missing blobs, cut history and a damaged cache. The exit code is 1 while a problem
/// remains.
#[derive(clap::Args)]
pub struct Args {
    /// Mend what is found
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open_as_is(ui)?;
    // A main that cannot be read is one of the things to find.
    if sync::is_fresh_clone(&memory).unwrap_or(false) && !memory.dry_run {
        ui.announce(&sync::start_up(&memory, Startup::Full));
    }
    let diagnosis = repair::doctor(&memory, if args.fix { Mode::Fix } else { Mode::Report })?;
    ui.report(&diagnosis, |ui, diagnosis| {
        for problem in &diagnosis.problems {
            let label = if problem.fixed {
                ui.paint(terminal::GOOD, "fixed")
            } else {
                ui.paint(terminal::BAD, "problem")
            };
            ui.line(format_args!("{label}: {}", crate::support::text::printable(&problem.problem)));
            if let Some(failure) = &problem.failure {
                render::indented(ui, "  not fixed: ", failure);
            }
        }
        if diagnosis.problems.is_empty() {
            ui.line("No problems found.");
        }
    });
    ui.notices(&diagnosis.notices);
    if !ui.json {
        memory.note_seen(&diagnosis.troubles);
    }
    if diagnosis.problems.iter().all(|problem| problem.fixed) {
        return Ok(Exit::Done);
    }
    if !args.fix {
        ui.notice(format!(
            "run {}",
            super::advice::command(ui, "doctor --fix", &Default::default())
        ));
    }
    Ok(Exit::Failed)
}
