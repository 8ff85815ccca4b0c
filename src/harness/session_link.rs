//! Which session a harness is in now. Its hook learns that at every start; its MCP server, whose
//! environment is fixed when it is spawned, asks here.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::git::Git;
use crate::model::caller::ref_segment;

/// Programs that stand between a harness and the commands that it starts.
const GO_BETWEENS: [&str; 9] =
    ["git", "git-lore", "env", "sh", "bash", "dash", "zsh", "ksh", "fish"];
const MOST_GO_BETWEENS: usize = 12;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Records the session of the harness that started this process. Without the record, the server
/// falls back on its environment, so a failure is not worth stopping for.
pub fn note(git: &Git, client: &str, session: &str) {
    let Some(path) = link_file(git, client) else { return };
    let Some(directory) = path.parent() else { return };
    let _ = git.sharing().replace(&path, session.as_bytes());
    remove_old_files(directory);
}

/// The session last noted for the harness that started this process.
pub fn current(git: &Git, client: &str) -> Option<String> {
    std::fs::read_to_string(link_file(git, client)?).ok().filter(|session| !session.is_empty())
}

/// Clears a directory of per-session files of those that no session has written for a month.
pub fn remove_old_files(directory: &Path) {
    for entry in std::fs::read_dir(directory).into_iter().flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|meta| meta.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_FOR) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

fn link_file(git: &Git, client: &str) -> Option<PathBuf> {
    let own = Process::find(std::process::id())?;
    let harness =
        std::iter::successors(Process::find(own.parent), |process| Process::find(process.parent))
            .take(MOST_GO_BETWEENS)
            .find(|process| !GO_BETWEENS.contains(&process.name.as_str()))?;
    // The start time keeps a later process with the same number from inheriting the session.
    let name = format!("{}-{}-{}", ref_segment(client), harness.id, ref_segment(&harness.started));
    Some(git.state_dir().join("session-links").join(name))
}

struct Process {
    id: u32,
    parent: u32,
    name: String,
    started: String,
}

impl Process {
    fn find(id: u32) -> Option<Self> {
        if Path::new("/proc/self/stat").exists() { Self::from_proc(id) } else { Self::from_ps(id) }
    }

    fn from_proc(id: u32) -> Option<Self> {
        let stat = std::fs::read(format!("/proc/{id}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let (name, fields) = stat.split_once('(')?.1.rsplit_once(')')?;
        let fields: Vec<&str> = fields.split_whitespace().collect();
        Some(Self {
            id,
            parent: fields.get(1)?.parse().ok()?,
            name: name.into(),
            started: (*fields.get(19)?).into(),
        })
    }

    fn from_ps(id: u32) -> Option<Self> {
        let mut ps = Command::new("ps");
        ps.args(["-o", "ppid=", "-o", "lstart=", "-o", "comm=", "-p", &id.to_string()])
            .env("LC_ALL", "C");
        let listing = ps.env("TZ", "UTC").output().ok()?.stdout;
        let listing = String::from_utf8_lossy(&listing);
        let words: Vec<&str> = listing.split_whitespace().collect();
        let name = words.last()?.rsplit('/').next()?.trim_start_matches('-');
        Some(Self {
            id,
            parent: words.first()?.parse().ok()?,
            name: name.into(),
            started: words.get(1..6)?.join("-"),
        })
    }
}
