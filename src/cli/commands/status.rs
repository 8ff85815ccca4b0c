use super::prelude::*;
use crate::app::{Opening, Store};
use crate::cli::open_for_caller;
use crate::model::caller::Caller;
use crate::model::policy::Review;
use crate::ops::recall;
use crate::ops::recall::status::Status;
use crate::step::{Step, Wording};
use crate::support::text::{count, one_line, shell_word};

/// Count the notes, and say what needs you
#[derive(clap::Args)]
pub struct Args {
    /// Exit 3 if any note is stale or contested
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
    ui.report(&status, |ui, status| print(ui, status, &memory.caller));
    ui.notices(&status.notices);
    if !ui.json {
        memory.note_seen(&status.troubles);
    }
    Ok(if args.strict && !status.passes_gate() { Exit::GateFailed } else { Exit::Done })
}

fn print(ui: &mut Terminal, status: &Status, caller: &Caller) {
    print_counts(ui, status);
    let chores = chores(status, ui.wording());
    if !chores.is_empty() {
        ui.line(if caller.agent().is_some() { "For a person to do:" } else { "For you to do:" });
    }
    for chore in chores {
        ui.line(format_args!("  {chore}"));
    }
    for trouble in &status.troubles {
        let label = ui.paint(terminal::BAD, "Warning");
        ui.line(format_args!("{label}: {}", one_line(&trouble.message)));
    }
    if let Some(advice) = &status.advice {
        ui.line(advice);
    }
}

/// What there is, and what takes its course without anyone.
fn print_counts(ui: &mut Terminal, status: &Status) {
    let Status { active, draft, contested, stale, .. } = *status;
    if status.commit.is_none() {
        match ui.store {
            Store::Personal => ui.line("You have no personal notes here yet"),
            Store::Project if !status.is_carried_by_file => {
                ui.line("The team has no memory here yet (start it with `git lore setup`)");
            }
            Store::Project | Store::Global => {}
        }
    }
    ui.line(format_args!(
        "Notes: {active} active, {draft} draft, {contested} contested, {stale} stale"
    ));
    if status.personal > 0 {
        ui.line(format_args!("  {} besides", count(status.personal, "personal note")));
    }
    if status.proposals.waiting > 0 {
        let drafts = count(status.proposals.waiting, "draft");
        ui.line(format_args!("  {drafts} proposed, for a pull request to decide"));
    }
    if status.routed_renewals > 0 {
        let renewals = count(status.routed_renewals, "renewal");
        ui.line(format_args!("  {renewals} proposed, for a pull request to decide"));
    }
    if status.waiting_for_file > 0 {
        let notes = count(status.waiting_for_file, "note");
        ui.line(format_args!("  {notes} will join .lore.md with your next change"));
    }
    if status.stale_derived > 0 && !status.ingest_due {
        let notes = count(status.stale_derived, "derived note");
        ui.line(format_args!("  {notes} will follow, once the change is on the default branch"));
    }
    if status.is_carried_by_file
        && status.initialized
        && let Some(unpushed) = unpushed(status)
    {
        ui.line(format_args!("  {unpushed}"));
    }
}

/// Each thing that needs someone, with the one command that deals with it.
fn chores(status: &Status, say: Wording) -> Vec<String> {
    let proposals = &status.proposals;
    let served = if status.review == Review::After { status.unreviewed_drafts } else { 0 };
    let drafts = status.draft.saturating_sub(served + proposals.waiting + proposals.unsent);
    let unreviewed =
        (status.unreviewed + served).saturating_sub(status.unreviewed_drafts + proposals.served);
    let stale =
        status.stale.saturating_sub(status.stale_derived + status.renewals + proposals.stale_here);
    let expiring = status.expiring.saturating_sub(status.expiring_proposals);
    let counted = [
        (drafts, "draft", "to approve or reject", "review"),
        (status.pending_retractions, "retraction", "to approve or reject", "review"),
        (status.contested, "contested note", "to settle", "review"),
        (stale, "stale note", "to check", "review"),
        (status.personal_stale, "stale personal note", "to check", "review --personal"),
        (status.renewals - status.routed_renewals, "renewal", "to approve", "approve --renewals"),
        (unreviewed, "unreviewed note", "in use", "review"),
        (expiring, "old draft", "to clear away", "gc"),
    ];
    let mut chores = Vec::new();
    let mut add = |thing: String, command: &str| {
        chores.push(format!("{thing} ({})", say(&Step::Run(command.into()))));
    };
    for (number, noun, need, command) in counted {
        if number > 0 {
            add(format!("{} {need}", count(number, noun)), command);
        }
    }
    for agent in &status.agents {
        let name = one_line(&agent.name);
        let changes = count(agent.unpromoted, "change");
        add(
            format!("{changes} that only agent {name} has"),
            &format!("promote {}", shell_word(&name)),
        );
    }
    if status.ingest_due {
        add("Derived notes are behind the code".to_owned(), "ingest");
    }
    if !status.is_carried_by_file
        && let Some(unpushed) = unpushed(status)
    {
        add(unpushed, "sync");
    }
    chores
}

fn unpushed(status: &Status) -> Option<String> {
    let remote = status.remote.as_ref()?;
    if status.unpushed == 0 {
        return None;
    }
    Some(format!("{} unpushed to {remote}", count(status.unpushed, "commit")))
}
