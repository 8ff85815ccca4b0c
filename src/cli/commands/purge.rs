use std::path::{Path, PathBuf};

use super::prelude::*;
use crate::cli::input::read_input;
use crate::error::Error;
use crate::ops::purge::Target;
use crate::ops::purge::leak::Leak;
use crate::ops::{Memory, Notice, Scope, purge, sessions};
use crate::support::text::{count, excerpt, shell_word};

const LISTED_SESSIONS: usize = 20;

/// Remove a leaked secret from all memory history, here and on the remote (people only)
///
/// The note's text and evidence leave every commit, cache and reflog, and a tombstone makes other
/// clones drop them when they sync. Only a purge rewrites history or forces a push.
/// It cannot be undone; for a note that is merely wrong, use `retract`.
///
/// The secret is refused from then on. `--dry-run` shows what is taken for it, and `--secret-from`
/// names it.
#[derive(clap::Args)]
pub struct Args {
    /// The note; any unique prefix will do
    id: String,
    /// Do not ask first
    #[arg(long, short = 'y')]
    yes: bool,
    /// Clear the secret from your stored sessions too, without asking
    #[arg(long)]
    sessions: bool,
    /// Read the secret from this file, one on each line; `-` asks for it
    #[arg(long, value_name = "FILE")]
    secret_from: Option<PathBuf>,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?.holding(&Scope::everyone(), &[&args.id])?;
    let mut target = purge::find_target(&memory, &args.id)?;
    match &args.secret_from {
        Some(file) => target.name_secrets(&read_secrets(ui, file)?)?,
        None => show_guess(ui, &target, &args, &memory),
    }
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
    let about_sessions = deal_with_sessions(ui, &target, &args, &memory).unwrap_or_else(|error| {
        Some(format!("your stored sessions may still hold the secret: {error}"))
    });
    let mut purge = purge::purge(&memory, &target)?;
    purge.change.notices.extend(about_sessions.map(Notice::Remark));
    if let Some(error) = purge.unfinished {
        let mut hint = error.hint().unwrap_or_default().to_owned();
        for notice in &purge.change.notices {
            hint += &format!("\nnote: {}", notice.worded(ui.wording()));
        }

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

/// From a file, or from stdin up to an empty line, so that the shell's history never has them.
fn read_secrets(ui: &mut Terminal, file: &Path) -> Result<String> {
    if file != Path::new("-") {
        return read_input(file);
    }
    let mut lines = String::new();
    while let Some(line) = ui.ask("A secret (an empty line ends the list): ")?
        && !line.is_empty()
    {
        lines += &format!("{line}\n");
    }
    Ok(lines)
}

fn show_guess(ui: &mut Terminal, target: &Target, args: &Args, memory: &Memory) {
    // A script that only purges must not get the secret into its log.
    let is_shown = !args.yes || args.sessions || memory.dry_run;
    let guessed: Vec<String> =
        target.secrets().iter().map(|secret| format!("\"{}\"", excerpt(secret, 200))).collect();
    let finding = match &target.leak {
        None => return,
        Some(_) if guessed.is_empty() => "no part of the claim looks like a secret".to_owned(),
        Some(_) if is_shown => format!("taken for the secret: {}", guessed.join(", ")),
        Some(_) => return,
    };
    let command = format!("git lore purge {} --secret-from -", target.tombstone.claim.short());
    ui.announce(&[Notice::Remark(format!("{finding}; name it yourself with `{command}`"))]);
}

/// Returns what the user should know about their sessions afterwards.
fn deal_with_sessions(
    ui: &mut Terminal,
    target: &Target,
    args: &Args,
    memory: &Memory,
) -> Result<Option<String>> {
    let secrets = target.fingerprints();
    let id = target.tombstone.claim.short();
    let again = format!("`git lore purge {id} --sessions --secret-from -`");
    if secrets.is_empty() {
        if !args.sessions {
            return Ok(None);
        }
        return Ok(Some(format!("your sessions may still hold the secret; name it with {again}")));
    }
    if !memory.dry_run {
        sessions::keep_out(&secrets)?;
    }
    let quoting = sessions::sessions_quoting(&secrets)?;
    if quoting.is_empty() {
        if !args.sessions {
            return Ok(None);
        }
        return Ok(Some(format!("no stored session holds that; for other text, run {again}")));
    }
    let holders = count(quoting.len(), "stored session");
    let mut listing = format!("the secret is also in {holders}:");
    for (session, texts) in quoting.iter().take(LISTED_SESSIONS) {
        listing += &format!("\n  {}, in {}", shell_word(session), count(*texts, "text"));
    }
    ui.announce(&[Notice::Remark(listing)]);
    if memory.dry_run {
        return Ok(Some("`--sessions` would clear it from there".into()));
    }
    if args.sessions || (!args.yes && agrees(ui, "Clear it there too? [y/N] ")?) {
        sessions::clear(&secrets)?;
        return Ok(Some(format!(
            "cleared the text from {holders}; each harness's own transcript still has it"
        )));
    }
    let mut advice = format!("it is still there; clear it with {again}, or erase all of each:");
    for session in quoting.keys() {
        advice += &format!("\n  git lore sessions forget {}", shell_word(session));
    }
    Ok(Some(advice))
}

fn agrees(ui: &mut Terminal, question: &str) -> Result<bool> {
    let Some(answer) = ui.ask(question)? else { return Ok(false) };
    Ok(matches!(answer.to_lowercase().as_str(), "y" | "yes"))
}
