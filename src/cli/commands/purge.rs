use super::prelude::*;
use crate::error::Error;
use crate::text::excerpt;

/// Remove a leaked secret from all memory history, here and on the remote (people only)
///
/// The claim's text and evidence leave every commit, cache and reflog, and a tombstone makes other
/// clones drop them when they sync. This is the only command that rewrites history or forces a push.
/// It cannot be undone; for a claim that is merely wrong, use `retract`.
#[derive(clap::Args)]
pub struct Args {
    /// The claim; any unique prefix will do
    id: String,
    /// Do not ask first
    #[arg(long, short = 'y')]
    yes: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let lore = args.dry_run.open(ui)?;
    let doomed = lore.find_doomed(&args.id)?;
    let id = doomed.tombstone.claim.short();
    let name = doomed
        .claim
        .as_ref()
        .map(|claim| format!(" {} ({})", excerpt(&claim.subject, 60), excerpt(&claim.predicate, 24)));
    let question =
        format!("Purge {id}{} and rewrite memory history, here and on the remote? [y/N] ", name.unwrap_or_default());
    if !args.yes
        && !lore.dry_run
        && !ui.ask(&question)?.is_some_and(|answer| ["y", "yes"].contains(&answer.to_lowercase().as_str()))
    {
        return Err(Error::input("nothing was purged").with_hint("answer `y`, or pass `--yes`"));
    }
    let change = lore.purge(&doomed)?;
    ui.report(&change, |ui, _| {
        ui.line(format_args!("{} claim {id}", if lore.dry_run { "Would purge" } else { "Purged" }))
    });
    change.notices.iter().for_each(|notice| ui.notice(notice));
    Ok(Exit::Done)
}
