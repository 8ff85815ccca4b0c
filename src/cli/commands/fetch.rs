use super::prelude::*;
use crate::memory::Remote;
use crate::ops::sync;

/// Fetch a remote's memory to look at, without merging it
///
/// Then `git lore diff REMOTE` shows what it would bring, `--rev REMOTE` reads it, and `git lore merge
/// REMOTE` takes it. What is fetched from the team's own remote is merged by the next command.
#[derive(clap::Args)]
pub struct Args {
    /// A remote or a URL
    remote: String,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let memory = open(ui)?;
    let remote = Remote::choose(&memory.git, Some(&args.remote))?;
    let commit = sync::fetch_memory(&memory, &remote)?.map(|id| id.to_string());
    let revision = format!("{}/main", remote.name);
    ui.report(
        &serde_json::json!({ "remote": remote.label(), "rev": revision, "commit": commit }),
        |ui, _| match &commit {
            Some(commit) => ui.line(format_args!(
                "{revision} is at {}; see `git lore diff {revision}`",
                render::short_commit(commit)
            )),
            None => ui.line(format_args!("{} has no memory.", remote.label())),
        },
    );
    Ok(Exit::Done)
}
