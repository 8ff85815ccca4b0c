//! A clone finds the team's memory wherever it is kept, and a check fails without it.

use std::time::Duration;

use serde_json::{Value, json};

use crate::hook::{start, told};
use crate::team::{MAIN, PORT, Team};
use crate::world::Repo;

const CHECKS: [&str; 6] = [
    "verify --strict",
    "verify --strict --dry-run",
    "status --strict",
    "import --check",
    "export --check",
    "context --base HEAD",
];

fn drop_file(team: &Team) {
    team.dev.plain("rm -q .lore.md");
    team.dev.commit_all("Drop the file");
    team.dev.plain("push -q");
}

fn team_on(remote_ref: &str) -> Team {
    let team = Team::unshared();
    team.dev.git(&["config", "lore.remoteRef", remote_ref]);
    team.dev.sync();
    team
}

fn trips(clone: &Repo) -> usize {
    let trace = std::fs::read_to_string(clone.dir.join("../trace")).unwrap_or_default();
    trace.matches("built-in: git upload-pack").count()
}

#[test]
fn every_kind_of_clone_finds_memory_on_its_ref_or_a_branch_with_or_without_the_file() {
    let kinds = ["-q", "--depth=1", "--filter=blob:none", "--filter=tree:0", "--bare"];
    let commands = ["list", "init", "sync", "doctor", "write db is postgres"];
    for (shift, remote_ref) in [MAIN, "refs/heads/lore"].into_iter().enumerate() {
        let team = team_on(remote_ref);
        let refs = team.remote.ref_names();
        for round in 0..2 {
            for (number, kind) in kinds.into_iter().enumerate() {
                let command = commands[(number + round + shift) % commands.len()];
                let clone = team.clone_with(kind, &format!("clone{round}{number}"));
                let output = clone.typed(command);
                assert_eq!(
                    output.stderr.contains("lore.remoteRef"),
                    remote_ref != MAIN,
                    "{output}"
                );
                clone.git(&["merge-base", "--is-ancestor", &team.dev.tip(MAIN), MAIN]);
                assert!(clone.live().contains(&PORT.to_owned()), "{kind}: {output}");
                clone.sync();
                assert_eq!(team.remote.ref_names(), refs, "{kind}: {output}");
            }
            if round == 0 {
                drop_file(&team);
            }
        }
    }
}

#[test]
fn a_branch_is_known_by_what_it_holds() {
    let team = team_on("refs/heads/team/notes");
    team.dev.as_agent("scout").teach("cache is redis");
    team.dev.typed("sync --agent scout").success();
    team.dev.write("format", "version = 1\n");
    team.dev.commit_all("Add code that looks like memory");
    team.dev.plain("push -q origin HEAD:refs/heads/lore");
    let ann = team.plain_clone("ann");
    let config = ann.read(".git/config");
    ann.typed("init --dry-run").success().says("refs/heads/team/notes");
    assert_eq!(ann.read(".git/config"), config);
    assert_eq!(ann.live(), [PORT]);
    assert_eq!(ann.plain("config lore.remoteRef"), "refs/heads/team/notes");

    team.remote.plain("branch backup team/notes");
    let bob = team.plain_clone("bob");
    bob.typed("sync").explains("several branches: backup, team/notes");
    bob.typed("verify --strict").exits(1).notes("git config lore.remoteRef");
    assert!(!team.remote.ref_names().contains(&MAIN.to_owned()));
}

#[test]
fn the_ref_comes_before_a_branch() {
    let team = Team::new();
    team.remote.plain("branch lore refs/lore/main");
    let clone = team.plain_clone("ann");
    clone.sync();
    clone.try_plain("config lore.remoteRef").exits(1);
}

#[test]
fn notes_written_out_of_reach_join_memory_on_a_branch() {
    let team = team_on("refs/heads/lore");
    for (name, command) in [("ann", "lore sync"), ("bob", "push -q"), ("cy", "lore init")] {
        let clone = team.clone_with("--single-branch", name);
        team.while_unreachable(|| {
            clone.typed("init").success().notes("cannot fetch");
            clone.teach(&format!("{name} is here"));
        });
        clone.plain(command);
        clone.plain("push -q");
        team.dev.teach(&format!("{name} was welcomed"));
        team.dev.sync();
        clone.plain("pull -q");
        assert!(team.dev.live().contains(&format!("{name} is here active")));
        assert_eq!(clone.live(), team.dev.live());
        assert_eq!(team.remote.ref_names(), ["refs/heads/lore", "refs/heads/main"]);
    }
}

#[test]
fn a_remote_without_memory_is_asked_once_and_in_silence() {
    let team = Team::unshared();
    drop_file(&team);
    let clone = team.plain_clone("ann").traced();
    assert_eq!(clone.typed("list").success().stderr, "");
    let first = trips(&clone);
    assert!(first > 0);
    for command in ["list", "status --strict", "verify --strict"] {
        assert_eq!(clone.typed(command).success().stderr, "");
    }
    assert!(!told(&clone, "claude-code", start("startup")).contains("being fetched"));
    assert_eq!(trips(&clone), first);
    team.dev.sync();
    clone.typed("init").success().notes("fetched the team's memory");
}

#[test]
fn a_remote_that_was_out_of_reach_is_asked_again_after_a_while() {
    let team = Team::new();
    drop_file(&team);
    let clone = team.plain_clone("ann");
    team.while_unreachable(|| clone.typed("list").success().notes("cannot fetch from origin"));
    assert!(clone.live().is_empty());
    let mut state: Value = serde_json::from_str(&clone.read(".git/lore/remotes.json")).unwrap();
    state["first_fetch_failed"] = json!(state["first_fetch_failed"].as_i64().unwrap() - 601);
    clone.write(".git/lore/remotes.json", state.to_string());
    assert_eq!(clone.live(), [PORT]);
}

#[test]
fn only_a_hook_in_a_project_that_uses_memory_fetches_it() {
    let team = Team::new();
    drop_file(&team);
    let clone = team.clone_with("--depth=1", "cloud");
    let payload = start("startup").to_string();
    let global = clone.run("git-lore", &["hook", "claude-code", "--global"], payload).success();
    assert!(!global.stdout.contains("being fetched"), "{global}");
    assert!(!clone.has(".git/lore/start.lock"));

    assert!(told(&clone, "claude-code", start("startup")).contains("being fetched"));
    assert!((0..600).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        clone.ref_names().contains(&MAIN.to_owned())
    }));
    assert!(told(&clone, "claude-code", start("startup")).contains("3000"));
}

#[test]
fn a_check_fails_until_a_fetch_has_succeeded() {
    let team = Team::new();
    for (number, check) in CHECKS.into_iter().enumerate() {
        let clone = team.plain_clone(&format!("job{number}"));
        team.while_unreachable(|| {
            for _ in 0..2 {
                let failed = clone.typed(check).exits(1);
                failed.notes("could not get the team's memory: cannot fetch from origin");
            }
            clone.typed("status").success();
        });
        clone.typed(check).success().notes("fetched the team's memory");
        team.while_unreachable(|| clone.typed(check).success());
    }
}

#[test]
fn a_check_fails_when_the_teams_memory_is_refused() {
    let team = Team::new();
    let clone = team.clone_with("-c lore.requireSigned=true", "job");
    for _ in 0..2 {
        clone.typed("verify --strict").exits(1).notes("could not get the team's memory");
    }
}

#[test]
fn a_push_is_promised_only_where_the_hook_will_carry_the_note() {
    let team = Team::new();
    team.dev.typed("policy review after").success();
    team.dev.sync();
    let cases = [
        (team.member("ann"), "goes out with the next push"),
        (team.plain_clone("cloud"), "goes out with `git lore sync`"),
    ];
    for (number, (clone, promise)) in cases.into_iter().enumerate() {
        let write = format!("write Title{number} gotcha Fixed{number} --file src/server.js:1-1");
        clone.as_agent("scout").typed(&write).success().notes(promise);
        let id = clone.teach(&format!("Mine{number} gotcha Tabs{number} --personal"));
        clone.typed(&format!("approve {id}")).success().notes(promise);
    }
}
