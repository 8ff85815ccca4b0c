//! Memory beside plain `git push` and `git pull`, and beside the user's own hooks.

use crate::loopback::{Manner, serve};
use crate::team::{MAIN, PORT, Team};
use crate::world::Repo;

const HOOK: &str = ".git/hooks/pre-push";
const DB: &str = "db is postgres active";

/// A member with a claim and a commit of code to push. `prepare` runs before `init`.
fn ready_to_push(prepare: impl FnOnce(&Repo)) -> (Team, Repo) {
    let team = Team::new();
    let ann = team.plain_clone("ann");
    prepare(&ann);
    ann.typed("init").success();
    ann.teach("db is postgres");
    ann.commit_all("Work");
    (team, ann)
}

#[test]
fn push_carries_memory_and_the_next_command_merges_what_pull_brought() {
    let (team, ann) = ready_to_push(|_| {});
    team.dev.teach("api owner ops");
    ann.typed("status").says("1 commit unpushed to origin");
    ann.try_plain("push").success().notes("pushed memory to origin: 1 commit");
    assert_eq!([team.remote.tip("main"), team.remote.tip(MAIN)], [ann.tip("HEAD"), ann.tip(MAIN)]);
    assert_eq!(ann.json(&["status"])["unpushed"], 0);
    team.dev.plain("pull -q");
    team.while_unreachable(|| {
        team.dev.typed("list").success().notes("merged what git fetched from origin")
    });
    assert_eq!(team.dev.live(), ["api owner ops active", DB, PORT]);
    assert_eq!(team.dev.typed("list").stderr, "");
}

#[test]
fn no_hooks_leaves_memory_to_sync() {
    let team = Team::new();
    team.dev.teach("db is postgres");
    team.dev.commit_all("Work");
    team.dev.plain("push -q");
    assert!(!team.dev.has(HOOK));
    assert_eq!(team.remote.live(), [PORT]);
    assert_eq!(team.dev.json(&["status"])["unpushed"], 1);
}

#[test]
fn the_users_hook_keeps_its_input_arguments_name_and_veto() {
    for name in ["$(basename \"$0\")", "${0##*/}", "$(echo $0 | cut -d/ -f3)"] {
        let body = format!("echo {name} $1 $(cat) >>.git/seen; test -e .git/allowed");
        let (team, ann) = ready_to_push(|ann| ann.script(HOOK, &body));
        let before = team.remote.all_refs();
        ann.try_plain("push").exits(1);
        assert_eq!(team.remote.all_refs(), before);
        let seen = format!(
            "pre-push origin refs/heads/main {} refs/heads/main {}\n",
            ann.tip("HEAD"),
            ann.tip("origin/main")
        );
        ann.write(".git/allowed", "");
        ann.plain("push -q");
        assert_eq!(ann.read(".git/seen"), seen.repeat(2));
        assert_eq!(team.remote.live(), [DB, PORT]);
    }
}

#[test]
fn the_users_hook_keeps_its_exit_code_and_deinit_restores_its_bytes() {
    let team = Team::new();
    let ann = team.plain_clone("ann");
    ann.script(HOOK, "# caf\u{e9}\r\nexit 7");
    let before = (ann.read(HOOK), ann.read(".git/config"));
    let run_hook = || ann.run("sh", &["-c", HOOK], "");
    for _ in 0..2 {
        ann.typed("init").success();
        run_hook().exits(7);
    }
    ann.typed("deinit --dry-run").success();
    assert_ne!(ann.read(HOOK), before.0);
    insta::assert_snapshot!(ann.typed("deinit"), @r"
    Removed the refspec +refs/lore/*:refs/lore-remote/origin/* from remote.origin.fetch
    Removed the hook .git/hooks/pre-push
    Removed the merge driver for .lore.md
    --- stderr
    note: memory stays on refs/lore/, and `git lore sync` still works
    ");
    assert_eq!((ann.read(HOOK), ann.read(".git/config")), before);
    run_hook().exits(7);
    assert_eq!(ann.live(), [PORT]);
    ann.typed("deinit").success().says("Nothing was installed");
}

#[test]
fn a_users_hook_that_looks_for_its_own_file_still_runs() {
    let guarded = "#!/usr/bin/env bash\nif [[ ${BASH_SOURCE[0]} == \"$0\" ]]; then basename vetoed >&2; exit 1; fi\n";
    let linked =
        "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/$(basename verdict)\" >&2; exit 1\n";
    for script in [guarded, linked] {
        let (_team, ann) = ready_to_push(|ann| {
            ann.script("tools/check", "");
            ann.write("tools/check", script);
            ann.write("tools/verdict", "vetoed");
            std::os::unix::fs::symlink("../../tools/check", ann.dir.join(HOOK)).unwrap();
        });
        ann.try_plain("push").exits(1).notes("vetoed");
        ann.typed("deinit").success();
        assert!(ann.dir.join(HOOK).is_symlink() && ann.read("tools/check") == script);
    }
}

#[test]
fn the_hook_runs_once_and_sends_nothing_when_there_is_nothing_new() {
    let (_team, ann) = ready_to_push(|_| {});
    ann.traced().plain("push -q");
    assert_eq!(ann.traced_pushes(), 2);
    ann.commit_all("More work");
    ann.traced().plain("push -q");
    assert_eq!(ann.traced_pushes(), 3);
}

#[test]
fn a_memory_failure_leaves_the_code_push_alone() {
    type Mishap = fn(&Team, &Repo);
    let mishaps: [(Mishap, &str); 4] = [
        (
            |team, _| {
                team.remote.script("hooks/update", "test $1 = refs/heads/main || ! echo heads only")
            },
            "heads only",
        ),
        (
            |_, ann| drop(ann.plain("config lore.remote ../gone.git")),
            "does not appear to be a git repository",
        ),
        (|_, ann| drop(ann.plain("update-ref refs/lore/main HEAD")), "does not hold memory"),
        (
            |team, ann| {
                ann.plain("config lore.networkTimeout 1");
                ann.git(&["config", "lore.remote", &serve(&team.remote, Manner::NeverAnswers)]);
            },
            "no answer",
        ),
    ];
    for (mishap, reason) in mishaps {
        let (team, ann) = ready_to_push(|_| {});
        mishap(&team, &ann);
        ann.try_plain("push").success().notes("memory was not pushed").notes(reason);
        assert_eq!(team.remote.tip("main"), ann.tip("HEAD"));
        assert_eq!(team.remote.live(), [PORT]);
    }
}

#[test]
fn a_conflict_in_memory_does_not_stop_a_push() {
    let (team, ann) = ready_to_push(|_| {});
    team.dev.teach("db is mysql");
    team.dev.sync();
    ann.try_plain("push").success().notes("1 note contested");
    assert_eq!([team.remote.tip("main"), team.remote.tip(MAIN)], [ann.tip("HEAD"), ann.tip(MAIN)]);
}

#[test]
fn dry_runs_and_pushes_elsewhere_carry_no_memory() {
    let (team, ann) = ready_to_push(|_| {});
    let other = team.empty_remote("other.git");
    ann.git(&["remote", "add", "other", &other.url()]);
    ann.git(&["config", "alias.try", "push --dry-run"]);
    let before = team.remote.all_refs();
    for line in ["push --dry-run", "push -n", "push -vn origin main", "try", "push other main"] {
        ann.plain(line);
        assert_eq!(team.remote.all_refs(), before, "{line}");
    }
    assert_eq!(other.ref_names(), ["refs/heads/main"]);
}

#[test]
fn a_push_that_carries_memory_itself_succeeds() {
    for line in ["push origin main refs/lore/main", "push --mirror"] {
        let (team, ann) = ready_to_push(|_| {});
        ann.plain(line);
        assert_eq!(
            [team.remote.tip("main"), team.remote.tip(MAIN)],
            [ann.tip("HEAD"), ann.tip(MAIN)]
        );
    }
}

#[test]
fn a_push_of_all_branches_succeeds_when_memory_is_on_one() {
    let (team, ann) = ready_to_push(|ann| drop(ann.plain("config lore.remoteRef lore")));
    ann.plain("push -q --all");
    assert_eq!(
        [team.remote.tip("main"), team.remote.tip("lore")],
        [ann.tip("HEAD"), ann.tip(MAIN)]
    );
}

/// What a hook manager does at each install: it writes the ignored folder anew.
fn install_hook_manager(repo: &Repo) {
    let _ = std::fs::remove_dir_all(repo.dir.join(".husky/_"));
    repo.write(".husky/_/.gitignore", "*");
    repo.script(".husky/_/pre-push", r#"exec sh -e "$(dirname "$0")/../pre-push" "$@""#);
    repo.plain("config core.hooksPath .husky/_");
}

#[test]
fn the_line_offered_for_a_hook_manager_outlasts_reinstalls_and_is_silent_without_the_binary() {
    let team = Team::new();
    let ann = team.plain_clone("ann");
    install_hook_manager(&ann);
    let offer = ann.typed("init").success().says("add this line to .husky/pre-push").stdout;
    assert!(!ann.has(HOOK) && ann.plain("status --porcelain").is_empty());
    ann.write(".husky/pre-push", offer.lines().last().unwrap().trim());
    ann.commit_all("Carry memory");
    ann.typed("init").success().says("set up already");
    ann.plain("worktree add -q ../linked");
    for (name, place) in [("reinstalled", ann.clone()), ("linked", ann.in_dir("../linked"))] {
        install_hook_manager(&place);
        place.teach(&format!("{name} is carried"));
        place.plain("push -q origin HEAD");
        assert_eq!(team.remote.tip(MAIN), ann.tip(MAIN), "{name}");
    }

    let path = std::env::var_os("PATH").unwrap();
    let without_binary =
        std::env::split_paths(&path).filter(|directory| !directory.join("git-lore").exists());
    let teammate =
        ann.with_env("PATH", std::env::join_paths(without_binary).unwrap().to_str().unwrap());
    ann.teach("db is postgres");
    ann.commit_all("Work");
    assert_eq!(teammate.try_plain("push -q").to_string(), "");
    assert_eq!(team.remote.tip("main"), ann.tip("HEAD"));
    assert_ne!(team.remote.tip(MAIN), ann.tip(MAIN));
    ann.typed("deinit").success().notes("yours to remove");
}
