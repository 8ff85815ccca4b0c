use super::prelude::*;
use crate::ops::recall;
use crate::ops::recall::status::Status;
use crate::support::text::{count, one_line};

/// Count claims, and say what needs attention
#[derive(clap::Args)]
pub struct Args {
    /// Exit 3 if any claim is stale or contested
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let memory = open(ui)?;
    let status = recall::status(&memory, &args.scope.into())?;
    ui.report(&status, print);
    Ok(if args.strict && !status.passes_gate() { Exit::GateFailed } else { Exit::Done })
}

fn print(ui: &mut Ui, status: &Status) {
    let Status { active, draft, contested, stale, .. } = *status;
    match &status.commit {
        Some(commit) => {
            ui.line(format_args!("Memory at {}", ui.paint(ui::ID, render::short_commit(commit))))
        }
        None => ui.line("The team has no memory here yet (start it with `git lore init`)"),
    }
    ui.line(format_args!("  {active} active, {draft} draft, {contested} contested, {stale} stale"));
    let chores = [
        (draft, "draft", "to approve or retract (`git lore list --state draft`)"),
        (status.pending_retractions, "retraction", "to approve (`git lore list` marks them)"),
        (
            contested,
            "contested claim",
            "to settle (`git lore list --state contested`, then `resolve`)",
        ),
        (stale, "stale claim", "to check (`git lore list` marks them)"),
    ];
    for (number, noun, advice) in chores.into_iter().filter(|(number, ..)| *number > 0) {
        ui.line(format_args!("  {} {advice}", count(number, noun)));
    }
    if let Some(remote) = status.remote.as_ref().filter(|_| status.unpushed > 0) {
        ui.line(format_args!(
            "  {} unpushed to {remote} (`git lore sync`)",
            count(status.unpushed, "commit")
        ));
    }
    status.advice.iter().for_each(|advice| ui.line(advice));
    if !status.agents.is_empty() {
        ui.line("Not promoted yet (see `git lore diff NAME`, then `git lore promote NAME`):");
    }
    for agent in &status.agents {
        ui.line(format_args!("  {}: {}", one_line(&agent.name), count(agent.unpromoted, "change")));
    }
}
