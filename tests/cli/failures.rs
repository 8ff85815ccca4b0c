//! What fails where nobody watches is told, and plain git is never disturbed.

use serde_json::json;

use crate::hook::{start, told};
use crate::live::{Watching, eventually};
use crate::mcp::Client;
use crate::shorthand::columns;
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

const NONE: [&str; 0] = [];

fn troubles(repo: &Repo) -> Vec<String> {
    columns(&repo.json(&["status"])["troubles"], "kind")
}

#[track_caller]
fn is_told_everywhere(repo: &Repo, words: &str) {
    repo.typed("doctor").exits(1).says(words);
    repo.typed("status").success().says(words);
    let over_mcp = Client::new(repo).call("memory_status", json!({}));
    assert!(over_mcp["troubles"].to_string().contains(words), "{over_mcp}");
}

#[test]
fn a_refused_background_sync_is_told_until_one_succeeds() {
    let team = Team::new();
    let ann = team.member("ann");
    ann.plain("config lore.autoSync true");
    ann.teach("db is postgres");
    team.remote.script("hooks/pre-receive", "echo not allowed here >&2; exit 1");
    told(&ann, "claude-code", start("startup"));
    eventually(|| troubles(&ann) == ["sync"]);
    ann.typed("sync --pull").success();
    is_told_everywhere(&ann, "not allowed here");
    team.remote.script("hooks/pre-receive", "true");
    ann.plain("push -q");
    assert_eq!(troubles(&ann), NONE);
    ann.typed("doctor").success();
}

#[test]
fn a_failed_background_job_is_told_until_one_succeeds() {
    let repo = Repo::project();
    repo.plain("config lore.autoCurate true");
    repo.git(&["config", "lore.modelCommand", "echo out of credit >&2; exit 1"]);
    let turn = |role: &str, text: &str| {
        json!({"type": role, "uuid": role, "sessionId": "s1", "cwd": repo.dir,
            "timestamp": "2026-01-01T00:00:00Z", "message": {"role": role, "content": text}})
    };
    let asked = turn("user", "No, never edit the generated files. Always run the generator.");
    repo.write("../s1.jsonl", format!("{asked}\n{}\n", turn("assistant", "I will run it.")));
    let transcript = repo.dir.join("../s1.jsonl");
    let end =
        json!({"hook_event_name": "SessionEnd", "session_id": "s1", "transcript_path": transcript});
    told(&repo, "claude-code", end);
    eventually(|| troubles(&repo) == ["job"]);
    is_told_everywhere(&repo, "out of credit");
    repo.git(&["config", "lore.modelCommand", r#"echo '{"notes": []}'"#]);
    repo.typed("curate").success();
    assert_eq!(troubles(&repo), NONE);
}

#[test]
fn a_remote_that_lost_its_memory_is_told_of_and_restored_by_the_next_push() {
    let accidents: [fn(&Team, &Repo) -> Repo; 3] = [
        |team, _| {
            team.plain_clone("mirror").plain("push -q --mirror");
            team.remote.clone()
        },
        |team, _| {
            team.remote.plain("update-ref refs/lore/main refs/lore/main~1");
            team.remote.clone()
        },
        |team, ann| {
            let moved = team.empty_remote("moved.git");
            ann.git(&["remote", "set-url", "origin", &moved.url()]);
            assert_eq!(troubles(ann), ["remote"]);
            moved
        },
    ];
    for accident in accidents {
        for asks_doctor in [false, true] {
            let team = Team::new();
            let ann = team.member("ann");
            ann.plain("pull -q");
            let remote = accident(&team, &ann);
            if asks_doctor {
                is_told_everywhere(&ann, "has lost memory");
            }
            ann.try_plain("push").success().notes("pushed memory");
            assert_eq!(remote.tip(MAIN), ann.tip(MAIN));
            assert_eq!(troubles(&ann), NONE);
        }
    }
}

#[test]
fn a_loss_that_a_prune_shows_is_told_until_a_teammate_mends_it() {
    let team = Team::new();
    let ann = team.member("ann");
    ann.plain("fetch -q");
    assert_eq!(troubles(&ann), NONE);
    team.remote.plain("update-ref -d refs/lore/main");
    ann.plain("fetch -q --prune");
    assert_eq!(troubles(&ann), ["remote"]);
    team.dev.sync();
    ann.plain("fetch -q");
    assert_eq!(troubles(&ann), NONE);
}

#[test]
fn a_notice_that_a_hook_or_an_agent_got_waits_for_a_person() {
    let readers: [fn(&Repo); 3] = [
        |ann| {
            told(
                ann,
                "claude-code",
                json!({"hook_event_name": "UserPromptSubmit", "prompt": "hi"}),
            );
        },
        |ann| {
            told(ann, "claude-code", start("startup"));
        },
        |ann| {
            ann.as_agent("scout").typed("list").success();
        },
    ];
    for (reader, command) in readers.into_iter().zip(["list", "status", "doctor"]) {
        let team = Team::new();
        let ann = team.member("ann");
        team.dev.teach("db is postgres");
        team.dev.sync();
        ann.plain("fetch -q");
        reader(&ann);
        team.remote.plain("update-ref refs/lore/main refs/lore/main~1");
        ann.plain("fetch -q");
        reader(&ann);
        team.dev.sync();
        ann.plain("fetch -q");
        ann.as_agent("scout").typed("status").success();
        assert_eq!(troubles(&ann), ["notice"]);
        assert!(ann.typed(command).success().to_string().contains("went backwards"), "{command}");
        assert_eq!(troubles(&ann), NONE);
    }
}

#[test]
fn a_watcher_outlives_a_bad_setting_and_a_replaced_worktree() {
    let team = Team::new();
    let ann = team.member("ann");
    ann.plain("worktree add -q --detach ../linked");
    let _watching = Watching::new(&ann.in_dir("../linked"));
    let is_carried = |subject: &str| {
        ann.teach(&format!("{subject} is carried"));
        eventually(|| team.remote.tip(MAIN) == ann.tip(MAIN) && troubles(&ann).is_empty());
    };
    is_carried("first");
    let faults = [
        ("config lore.autoSync ture", "config --unset lore.autoSync"),
        ("worktree remove ../linked", "worktree add -q --detach ../linked"),
    ];
    for (round, (fault, mending)) in faults.into_iter().enumerate() {
        ann.plain(fault);
        let record = ann.dir.join(".git/lore/troubles.json");
        eventually(|| std::fs::read_to_string(&record).is_ok_and(|kept| kept.contains("failed")));
        ann.plain(mending);
        is_carried(&format!("round{round}"));
    }
}

#[test]
fn a_server_outlives_its_program_and_its_worktree() {
    let repo = Repo::project();
    repo.teach("port is 3000");
    repo.plain("worktree add -q --detach ../linked");
    let folder = repo.world.dir("bin").dir;
    let program = folder.join("git-lore");
    repo.run("cp", &[env!("CARGO_BIN_EXE_git-lore"), program.to_str().unwrap()], "").success();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let mut client = Client::new(&repo.in_dir("../linked").with_env("PATH", &path));
    client.call("memory_status", json!({}));

    std::fs::remove_file(&program).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_git-lore"), &program).unwrap();
    repo.plain("worktree remove ../linked");
    client.refused("memory_status", json!({}));
    repo.plain("worktree add -q --detach ../linked");
    client.call("memory_write", json!({"subject": "db", "predicate": "is", "object": "postgres"}));
    let status = client.call("memory_status", json!({}));
    assert_eq!([&status["active"], &status["draft"]], [1, 1]);
}

#[test]
fn a_git_that_is_too_old_is_named() {
    let repo = Repo::project();
    repo.learn(&["Ports", "gotcha", "Use 8080."]);
    repo.script("../old/git", "echo 'git version 2.25.1 (Vendor Git-1)'");
    let path = repo.dir.join("../old");
    let old = repo.with_env("PATH", path.to_str().unwrap());
    let refusal = old.run(env!("CARGO_BIN_EXE_git-lore"), &["list"], "").exits(1);
    refusal.notes("git version 2.25.1 (Vendor Git-1) is too old").notes("git 2.34 or newer");
    repo.typed("list").success();
}
