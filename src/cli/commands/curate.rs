use super::jobs::{Mode, Work};
use super::prelude::*;
use crate::ops::curate::{self, EVIDENCE_BUDGET, shared};
use crate::ops::{Change, Memory};
use crate::support::text::one_line;

/// Turn what recurs across sessions into notes, write missing cues, and merge duplicates
///
/// `lore.modelCommand` answers each job. Without it, the next job is printed for you or your agent
/// to answer. With `--global`, you are offered the notes that three of your projects share.
#[derive(clap::Args)]
pub struct Args {
    /// Only what this session has a part in
    #[arg(conflicts_with = "answer")]
    session: Option<String>,
    #[command(flatten)]
    mode: Mode,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = &args.mode.dry_run.open(ui)?;
    let session = args.session.as_deref();
    if memory.is_global() {
        return offer(ui, memory);
    }
    let work = Work {
        command: "curate",
        next: &|| curate::next_job(memory, session, EVIDENCE_BUDGET),
        answer: curate::answer,
        run: &|model, progress| curate::run(memory, model, session, progress),
    };
    args.mode.carry_out(ui, memory, &work)
}

fn offer(ui: &mut Terminal, global: &Memory) -> Result<Exit> {
    let offers = shared::offers(global)?;
    if ui.json || offers.is_empty() {
        ui.report(&serde_json::json!({ "offers": offers }), |ui, _| {
            ui.line("No note is shared by three projects.")
        });
        return Ok(Exit::Done);
    }
    let mut change = Change::default();
    for offer in offers {
        ui.line(ui.paint(terminal::STRONG, render::key_name(&offer.subject, &offer.predicate)));
        render::indented(ui, "    ", &offer.object);
        ui.line(format_args!("  in {}", one_line(&offer.projects.join(", "))));
        let answer = ui.ask("Add it to your global store? [y/N] ")?;
        if answer.is_some_and(|answer| answer.starts_with(['y', 'Y'])) {
            change.absorb(shared::accept(global, offer)?);
        }
    }
    Ok(render::change(ui, global, &change))
}
