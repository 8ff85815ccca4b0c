//! What fails where nobody watches is told, and plain git is never disturbed.

use crate::team::{MAIN, PORT, Team};
use crate::world::Repo;

/// Runs a git command, and the script between its first look at the remote and its download.
fn while_git_downloads(repo: &Repo, line: &str, script: &str) {
    let own_shell = format!("env -i HOME=\"$HOME\" PATH=\"$PATH\" sh -ec '{script}'");
    let body = format!("(cd {} && {own_shell}) >&2 </dev/null && exec \"$@\"", repo.dir.display());
    repo.script("../slow", &format!("mkdir ../began 2>/dev/null || exec \"$@\"\n{body}"));
    let hook = repo.dir.join("../slow");
    repo.git(&["config", "--global", "uploadpack.packObjectsHook", hook.to_str().unwrap()]);
    repo.plain(line);
    std::fs::remove_dir(repo.dir.join("../began")).unwrap();
    repo.plain("config --global --unset uploadpack.packObjectsHook");
}

#[test]
fn a_sync_during_a_pull_neither_fails_it_nor_looks_like_a_rewind() {
    let team = Team::new();
    let ann = team.member("ann");
    let scripts =
        ["git lore sync", "git lore fetch origin", "git lore write own is here; git lore sync"];
    for (round, script) in scripts.into_iter().enumerate() {
        team.dev.teach(&format!("round{round} is on"));
        team.dev.as_agent("scout").teach(&format!("scouted{round} is on"));
        team.dev.typed("sync --agent scout").success();
        team.dev.commit_all("Work");
        team.dev.plain("push -q");
        while_git_downloads(&ann, "pull -q", script);
        assert_eq!(ann.tip("HEAD"), team.dev.tip("HEAD"));
        let status = ann.typed("status --json").success();
        assert!(!status.stderr.contains("backwards"), "{status}");
        assert_eq!(status.json()["unpushed"], 0);
        assert_eq!(ann.tip(MAIN), team.remote.tip(MAIN));
    }
}

#[test]
fn a_remotes_main_names_whichever_copy_is_newer() {
    let team = Team::new();
    let ann = team.member("ann");
    let named = || ann.json(&["status", "--rev", "origin/main"])["commit"].clone();
    for (round, fetch) in ["fetch -q", "lore fetch origin", "fetch -q"].into_iter().enumerate() {
        team.dev.teach(&format!("round{round} is on"));
        team.dev.sync();
        ann.plain(fetch);
        assert_eq!(named(), team.remote.tip(MAIN), "{fetch}");
    }
    let fetched_by_git = ann.tip("refs/lore-remote/origin/main");
    team.remote.plain("update-ref refs/lore/main refs/lore/main~3");
    ann.plain("lore fetch origin");
    assert_eq!(named(), team.remote.tip(MAIN));
    assert_eq!(team.remote.live(), [PORT]);
    ann.sync();
    assert_eq!(named(), ann.tip(MAIN));
    assert_eq!(ann.tip("refs/lore-remote/origin/main"), fetched_by_git);
}
