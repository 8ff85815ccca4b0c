use super::jobs::{Mode, Work, with_progress};
use super::prelude::*;
use crate::error::Error;
use crate::ops::Memory;
use crate::ops::judge::{self, calibrate};

/// Ask a model whether stale notes and drafts hold, and whether similar notes disagree
///
/// A judge never approves or retracts. Its verdicts are comments that `review` shows. Once
/// `lore.modelCommand` has passed `judge calibrate`, they count as a witness's.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only these notes, or `ID+ID` for a pair; by default, all that are open
    #[arg(value_name = "ID", conflicts_with = "answer")]
    ids: Vec<String>,
    #[command(flatten)]
    mode: Mode,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Test `lore.modelCommand` on 50 true and false notes; exit 3 if it fails
    Calibrate,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = &args.mode.dry_run.open(ui)?;
    if args.action.is_some() {
        return calibrate(ui, memory);
    }
    let work = Work {
        command: "judge",
        next: &|| judge::next_job(memory, &args.ids),
        answer: judge::answer,
        run: &|model, progress| judge::run(memory, model, &args.ids, progress),
    };
    args.mode.carry_out(ui, memory, &work)
}

fn calibrate(ui: &mut Terminal, memory: &Memory) -> Result<Exit> {
    let model = memory.model_command().ok_or_else(|| {
        Error::input("there is no judge to calibrate").with_hint("set `lore.modelCommand`")
    })?;
    let result = with_progress(|progress| calibrate::calibrate(memory, model, progress))?;
    ui.report(&result, |ui, result| {
        ui.line(format_args!(
            "{} of {} right, {} false confirmed, {} undecided",
            result.right, result.cases, result.false_confirmed, result.undecided
        ));
        ui.line(if result.passed {
            "Passed: its verdicts now count as a witness's."
        } else {
            "Failed: it needs 90% right and no false claim confirmed."
        });
    });
    Ok(if result.passed { Exit::Done } else { Exit::GateFailed })
}
