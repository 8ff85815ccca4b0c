//! Syncing that nobody attends.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::hook::{start, told};
use crate::pair::Pair;
use crate::world::Repo;

pub struct Watching(Child);

impl Watching {
    pub fn new(repo: &Repo) -> Self {
        let mut command = repo.command("git-lore");
        command.args(["sync", "--watch"]).stdout(Stdio::null()).stderr(Stdio::null());
        Self(command.spawn().unwrap())
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// The limit is there only so that a failure ends.
#[track_caller]
pub fn eventually(happened: impl Fn() -> bool) {
    let start = Instant::now();
    while !happened() {
        assert!(start.elapsed() < Duration::from_secs(240), "it never happened");
        std::thread::sleep(Duration::from_millis(200));
    }
}

#[test]
fn two_watchers_carry_a_note_to_a_teammates_agent_and_outlast_an_outage() {
    let Pair { team, ann, bob } = Pair::reviewing("after");
    let _watching = team.while_unreachable(|| {
        let watching = [&ann, &bob].map(Watching::new);
        ann.agent().note("First", "lim.py:1-1");
        std::thread::sleep(Duration::from_secs(1));
        watching
    });
    eventually(|| bob.agent().finds("first") == ["First"]);
    bob.agent().note("Second", "lim.py:2-2");
    eventually(|| ann.agent().finds("second") == ["Second"]);
    ann.refuses(&["sync", "--watch", "nowhere"], "no remote named");
}

#[test]
fn hooks_sync_at_the_start_and_the_end_of_a_session_only_when_set_to() {
    let Pair { team, ann, bob } = Pair::reviewing("after");
    let end = || json!({"hook_event_name": "SessionEnd", "session_id": "s1"});
    ann.agent().note("First", "lim.py:1-1");
    told(&ann, "claude-code", end());
    assert!(!ann.has(".git/lore/auto-sync.lock"));

    for clone in [&ann, &bob] {
        clone.plain("config lore.autoSync true");
    }
    told(&ann, "claude-code", end());
    eventually(|| team.remote.tip("refs/lore/main") == ann.tip("refs/lore/main"));
    told(&bob, "claude-code", start("startup"));
    eventually(|| bob.tip("refs/lore/main") == ann.tip("refs/lore/main"));
}
