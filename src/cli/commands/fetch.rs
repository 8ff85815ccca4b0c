use super::prelude::*;
use crate::ops::sync;
use crate::ops::sync::Fetched;

/// Fetch a remote's memory to look at, without merging it
///
/// Then `git lore diff REMOTE` shows what it would bring, `--rev REMOTE` reads it, and `git lore
/// merge REMOTE` takes it. What is fetched from the team's own remote is merged by the next
/// command.
#[derive(clap::Args)]
pub struct Args {
    /// A remote or a URL
    remote: String,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let fetched = sync::fetch(&open(ui)?, &args.remote)?;
    ui.report(&fetched, |ui, Fetched { remote, rev, commit }| match commit {
        Some(commit) => ui.line(format_args!(
            "{rev} is at {}; see `git lore diff {rev}`",
            render::short_commit(commit)
        )),
        None => ui.line(format_args!("{remote} has no memory.")),
    });
    Ok(Exit::Done)
}
