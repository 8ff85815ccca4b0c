use super::prelude::*;
use crate::app::{Opening, Store};
use crate::cli::open_for_caller;
use crate::model::policy::Review;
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

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = open_for_caller(ui, Opening::default())?;
    if args.strict {
        require_teams_memory(ui, &memory)?;
    }
    let status = recall::status(&memory, &args.scope.into())?;
    ui.report(&status, print);
    ui.notices(&status.notices);
    if !ui.json {
        memory.note_seen(&status.troubles);
    }
    Ok(if args.strict && !status.passes_gate() { Exit::GateFailed } else { Exit::Done })
}

fn print(ui: &mut Terminal, status: &Status) {
    let Status { active, draft, contested, stale, .. } = *status;
    match &status.commit {
        Some(commit) => ui.line(format_args!(
            "Memory at {}",
            ui.paint(terminal::ID, render::short_commit(commit))
        )),
        None if ui.store == Store::Personal => ui.line("You have no personal notes here yet"),
        None => ui.line("The team has no memory here yet (start it with `git lore init`)"),
    }
    ui.line(format_args!("  {active} active, {draft} draft, {contested} contested, {stale} stale"));
    if status.personal > 0 {
        ui.line(format_args!("  {} besides", count(status.personal, "personal note")));
    }
    let is_after = status.review == Review::After;
    let served = if is_after { status.unreviewed_drafts } else { 0 };
    let unreviewed = status.unreviewed - status.unreviewed_drafts + served;
    let chores = [
        (draft - served, "draft", "to approve or retract (`git lore list --state draft`)"),
        (status.pending_retractions, "retraction", "to approve (`git lore list` marks them)"),
        (
            contested,
            "contested claim",
            "to settle (`git lore list --state contested`, then `resolve`)",
        ),
        (stale - status.stale_derived, "stale claim", "to check (`git lore verify`)"),
        (status.personal_stale, "stale personal note", "to check (`git lore verify --personal`)"),
        (status.renewals, "renewal", "to approve (`git lore approve --renewals`)"),
        (unreviewed, "unreviewed claim", "in use (`git lore review`)"),
        (status.expiring, "old draft", "that `git lore gc` would retract"),
    ];
    for (number, noun, advice) in chores.into_iter().filter(|(number, ..)| *number > 0) {
        ui.line(format_args!("  {} {advice}", count(number, noun)));
    }
    if status.ingest_due {
        ui.line("  Derived claims are behind the code (`git lore ingest`)");
    } else if status.stale_derived > 0 {
        ui.line(format_args!(
            "  {} will follow with `git lore ingest`, once the change is on the default branch",
            count(status.stale_derived, "derived claim")
        ));
    }
    if status.unpushed > 0
        && let Some(remote) = &status.remote
    {
        ui.line(format_args!(
            "  {} unpushed to {remote} (`git lore sync`)",
            count(status.unpushed, "commit")
        ));
    }
    for trouble in &status.troubles {
        let label = ui.paint(terminal::BAD, "Warning");
        ui.line(format_args!("{label}: {}", one_line(&trouble.message)));
    }
    if let Some(advice) = &status.advice {
        ui.line(advice);
    }
    if !status.agents.is_empty() {
        ui.line("Not promoted yet (see `git lore diff NAME`, then `git lore promote NAME`):");
    }
    for agent in &status.agents {
        ui.line(format_args!("  {}: {}", one_line(&agent.name), count(agent.unpromoted, "change")));
    }
}
