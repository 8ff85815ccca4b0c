//! Which session a harness is in now. Its hook learns that. Its MCP server, whose environment is
//! fixed when it is spawned, asks here, and so does a shell that no variable tells.

use std::path::{Path, PathBuf};

use std::time::Duration;

use crate::git::{Git, StateFile};
use crate::model::caller::ref_segment;
use crate::support::process;

/// Programs that stand between a harness and the commands that it starts.
const GO_BETWEENS: [&str; 9] =
    ["git", "git-lore", "env", "sh", "bash", "dash", "zsh", "ksh", "fish"];

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Records the session of the harness that started this process. Without the record, the server
/// falls back on its environment, so a failure is not worth stopping for.
pub fn note(git: &Git, client: &str, session: &str) {
    let Some(path) = link_file(git, client) else { return };
    let Some(directory) = path.parent() else { return };
    let _ = git.sharing().replace(&path, session.as_bytes());
    remove_old_files(directory);
}

/// The session last noted for the harness that started this process, if any can be read.
pub fn current(git: &Git, client: &str) -> Option<String> {
    read(&link_file(git, client)?)
}

/// The same for a command of the agent's, which any script or tool may have started.
pub fn above(git: &Git, client: &str) -> Option<String> {
    if !git.state_path(StateFile::SessionLinks).exists() {
        return None;
    }
    process::ancestors().find_map(|process| read(&file_of(git, client, &process)))
}

fn read(link: &Path) -> Option<String> {
    std::fs::read_to_string(link).ok().filter(|session| !session.is_empty())
}

/// Records where the harness's agent is working now. A failure leaves the server where it is.
pub fn note_checkout(git: &Git, client: &str, top: &str) {
    if let Some(path) = link_file(git, client) {
        let _ = git.sharing().replace(&path.with_added_extension("checkout"), top.as_bytes());
    }
}

pub fn checkout(git: &Git, client: &str) -> Option<PathBuf> {
    let path = link_file(git, client)?.with_added_extension("checkout");
    std::fs::read_to_string(path).ok().map(PathBuf::from)
}

/// Clears a directory of per-session files of those that no session has written for a month.
/// What cannot be cleared now only takes up room.
pub fn remove_old_files(directory: &Path) {
    let Ok(entries) = std::fs::read_dir(directory) else { return };
    for entry in entries.flatten() {
        let modified = entry.metadata().and_then(|file| file.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

fn link_file(git: &Git, client: &str) -> Option<PathBuf> {
    let harness =
        process::ancestors().find(|process| !GO_BETWEENS.contains(&process.name.as_str()))?;
    Some(file_of(git, client, &harness))
}

fn file_of(git: &Git, client: &str, harness: &process::Process) -> PathBuf {
    // The start time keeps a later process with the same number from inheriting the session.
    let name = format!("{}-{}-{}", ref_segment(client), harness.id, harness.started);
    git.state_path(StateFile::SessionLinks).join(name)
}
