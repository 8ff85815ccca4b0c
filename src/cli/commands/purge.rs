use super::prelude::*;
use crate::error::Error;
use crate::ops::purge::leak::Leak;
use crate::ops::{Memory, Notice, purge, sessions};
use crate::support::text::{count, excerpt, shell_word};

/// Remove a leaked secret from all memory history, here and on the remote (people only)
///
/// The claim's text and evidence leave every commit, cache and reflog, and a tombstone makes other
/// clones drop them when they sync. Only a purge rewrites history or forces a push.
/// It cannot be undone; for a claim that is merely wrong, use `retract`.
#[derive(clap::Args)]
pub struct Args {
    /// The claim; any unique prefix will do
    id: String,
    /// Do not ask first
    #[arg(long, short = 'y')]
    yes: bool,
    /// Clear the text from your stored sessions too, without asking
    #[arg(long)]
    sessions: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    let target = purge::find_target(&memory, &args.id)?;
    let id = target.tombstone.claim.short();
    let name = target.leak.as_ref().map(|Leak { claim, .. }| {
        format!(" {} ({})", excerpt(&claim.subject, 60), excerpt(&claim.predicate, 24))
    });
    let question = format!(
        "Purge {id}{} and rewrite memory history, here and on the remote? [y/N] ",
        name.unwrap_or_default()
    );
    if !args.yes && !memory.dry_run && !agrees(ui, &question)? {
        return Err(Error::input("nothing was purged").with_hint("answer `y`, or pass `--yes`"));
    }
    // Sessions come first: once the claim is gone, nothing says what to look for.
    let about_sessions = match &target.leak {
        Some(leak) => offer_to_clear_sessions(ui, leak, &args, &memory).unwrap_or_else(|error| {
            Some(format!("your stored sessions may still hold the text: {error}"))
        }),
        None if args.sessions => Some(
            "the text is gone, so sessions were not searched; find them with `git lore sessions \
                search WORDS`"
                .into(),
        ),
        None => None,
    };
    let mut purge = purge::purge(&memory, &target)?;
    purge.change.notices.extend(about_sessions.map(Notice::Remark));
    if let Some(error) = purge.unfinished {
        let rest = purge
            .change
            .notices
            .iter()
            .map(|notice| format!("\nnote: {}", notice.worded(ui.wording())))
            .collect::<String>();
        let hint = format!("{}{rest}", error.hint().unwrap_or_default());
        return Err(error.with_hint(hint));
    }
    ui.report(&purge, |ui, _| {
        ui.line(format_args!(
            "{} claim {id}",
            if memory.dry_run { "Would purge" } else { "Purged" }
        ))
    });
    ui.notices(&purge.change.notices);
    Ok(Exit::Done)
}

/// Returns what the user should know about their sessions afterwards.
fn offer_to_clear_sessions(
    ui: &mut Terminal,
    leak: &Leak,
    args: &Args,
    memory: &Memory,
) -> Result<Option<String>> {
    let ids = sessions::sessions_quoting(&leak.secrets)?;
    let holders = count(ids.len(), "stored session");
    if ids.is_empty() {
        return Ok(None);
    }
    if memory.dry_run {
        return Ok(Some(format!(
            "its text is also in {holders}; `--sessions` would clear it from there"
        )));
    }
    let question = format!("Its text is also in {holders}. Clear it there too? [y/N] ");
    if args.sessions || (!args.yes && agrees(ui, &question)?) {
        sessions::clear(&leak.secrets)?;
        return Ok(Some(format!(
            "cleared the text from {holders}; each harness's own transcript still has it"
        )));
    }
    let commands: String =
        ids.iter().map(|id| format!("\n  git lore sessions forget {}", shell_word(id))).collect();
    Ok(Some(format!(
        "its text is still in {holders}, as `--sessions` was not given; to erase all of \
            each:{commands}"
    )))
}

fn agrees(ui: &mut Terminal, question: &str) -> Result<bool> {
    let Some(answer) = ui.ask(question)? else { return Ok(false) };
    Ok(matches!(answer.to_lowercase().as_str(), "y" | "yes"))
}
