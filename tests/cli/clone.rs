//! The first command in a plain clone.

use crate::loopback::{Manner, serve};
use crate::team::{MAIN, PORT, Team};
use crate::world::Repo;

#[test]
fn the_first_command_of_any_kind_fetches_memory_with_its_history_and_installs_nothing() {
    let team = Team::new();
    let (id, tip) = (&team.dev.ask("list", "id")[0], team.dev.tip(MAIN));
    let (show, retract) = (format!("show {id}"), format!("retract {id}"));
    let reads = [
        "list",
        "status",
        "search port",
        "blame port",
        "log",
        "export -",
        "fsck",
        "ontology",
        "diff main",
        &show,
    ];
    let writes = [
        "write db is postgres",
        "write db is postgres --dry-run",
        "import",
        "gc",
        "promote --all",
        &retract,
    ];
    for (number, line) in reads.into_iter().chain(writes).enumerate() {
        let clone = team.plain_clone(&format!("clone{number}"));
        let config = clone.read(".git/config");
        clone
            .typed(&format!("--json {line}"))
            .success()
            .notes("fetched the team's memory from origin")
            .json();
        clone.git(&["merge-base", "--is-ancestor", &tip, MAIN]);
        assert!(!clone.has(".git/hooks/pre-push") && clone.read(".git/config") == config, "{line}");
        assert_eq!(clone.typed("list").success().stderr, "", "{line}");
        assert_eq!(clone.plain("status --porcelain"), "", "{line}");
    }
    assert_eq!(team.remote.tip(MAIN), tip);
}

#[test]
fn first_commands_of_several_agents_at_once_all_see_the_teams_memory() {
    let team = Team::new();
    let clone = team.plain_clone("ann");
    std::thread::scope(|scope| {
        for agent in ["a", "b", "c", "d"].map(|name| clone.as_agent(name)) {
            scope.spawn(move || assert_eq!(agent.live(), [PORT]));
        }
    });
    assert_eq!(clone.tip(MAIN), team.remote.tip(MAIN));
}

#[test]
fn it_never_prompts_or_hangs() {
    let team = Team::new();
    team.root.script("askpass", "touch \"$0.ran\"; echo word");
    let askpass = team.root.dir.join("askpass").display().to_string();
    let cases = [
        ("guarded", Manner::AsksForPassword, "60", "terminal prompts disabled"),
        ("silent", Manner::NeverAnswers, "1", "no answer within 1 s"),
    ];
    for (name, manner, seconds, reason) in cases {
        let clone = team
            .plain_clone(name)
            .with_env("GIT_ASKPASS", &askpass)
            .with_env("SSH_ASKPASS", &askpass);
        clone.git(&["config", "core.askPass", &askpass]);
        clone.git(&["config", "lore.networkTimeout", seconds]);
        clone.git(&["remote", "set-url", "origin", &serve(&team.remote, manner)]);
        clone.typed("list").success().notes(reason).notes("started from .lore.md").says("3000");
        assert!(!team.root.has("askpass.ran"));
        assert_eq!(clone.typed("list").stderr, "");
    }
}

#[test]
fn status_gives_the_age_and_the_next_step_where_nothing_keeps_memory_current() {
    let team = Team::new();
    let (online, offline) = (team.plain_clone("online"), team.plain_clone("offline"));
    let status = |clone: &Repo| clone.typed("status").masking(r"\d+ \w+ ago", "[TIME] ago");
    insta::assert_snapshot!(status(&online), @r"
    Notes: 1 active, 0 draft, 0 contested, 0 stale
    --- stderr
    note: fetched the team's memory from origin: 1 note in 2 commits
    ");
    let unreachable = team.while_unreachable(|| status(&offline));
    insta::assert_snapshot!(unreachable.masking("fatal: .*", "[WHAT GIT SAID]"), @r"
    Notes: 1 active, 0 draft, 0 contested, 0 stale
    --- stderr
    note: cannot fetch from origin: [WHAT GIT SAID]
    note: started from .lore.md with 1 note
    ");
    // Now the file no longer brings all that the team's agents are served.
    for clone in [&online, &offline] {
        clone.typed("policy review after").success();
    }
    status(&online)
        .says("This memory was last fetched from origin [TIME] ago. Run `git lore sync`");
    status(&offline).says("was last changed [TIME] ago, and has never been fetched from origin");
    online.typed("init").success();
    assert!(online.json(&["status"])["advice"].is_null());
}

#[test]
fn a_start_from_the_file_joins_the_team_later_without_duplicates_or_revived_claims() {
    for (is_reachable, writes) in [(true, true), (false, true), (false, false)] {
        let team = Team::unshared();
        let retracted = team.dev.teach("cache is redis");
        team.dev.teach("db is mysql");
        team.dev.publish_file();
        team.dev.change(&format!("retract {retracted}"));
        team.dev.teach("db is postgres");
        let clone = team.plain_clone("ann");
        let first = match is_reachable {
            true => clone.typed("list").notes("origin has no memory yet"),
            false => {
                team.while_unreachable(|| clone.typed("list").notes("cannot fetch from origin"))
            }
        };
        first.success().notes("started from .lore.md with 3 notes");
        assert_eq!(clone.live(), ["cache is redis active", "db is mysql active", PORT]);
        let mut expected = vec!["db is postgres active", PORT];
        if writes {
            clone.teach("queue is kafka");
            expected.push("queue is kafka active");
        }
        for clone in [&team.dev, &clone, &team.dev] {
            clone.sync();
        }
        assert_eq!(clone.live(), expected);
        assert_eq!(team.dev.live(), expected);
    }
}

#[test]
fn sync_as_the_first_command_starts_from_the_file_when_the_remote_has_no_memory() {
    let team = Team::unshared();
    let clone = team.plain_clone("ann");
    clone.sync().notes("started from .lore.md");
    assert_eq!(team.remote.live(), [PORT]);
}

#[test]
fn entries_of_a_feature_branch_alone_never_become_approved() {
    let team = Team::unshared();
    team.dev.plain("switch -q -c feature");
    team.dev.teach("reviews are optional");
    team.dev.publish_file();
    let cases = [
        ("--branch feature", vec![PORT]),
        (
            "--branch feature --single-branch",
            vec!["port is 3000 draft", "reviews are optional draft"],
        ),
        ("--branch feature --depth 1", vec!["port is 3000 draft", "reviews are optional draft"]),
    ];
    for (number, (options, expected)) in cases.into_iter().enumerate() {
        assert_eq!(
            team.clone_with(options, &format!("clone{number}")).live(),
            expected,
            "{options}"
        );
    }
}

#[test]
fn entries_of_a_feature_branch_stay_drafts_when_the_default_branch_has_no_file() {
    let team = Team::unshared();
    team.dev.plain("push -q --force origin HEAD:refs/heads/feature HEAD~:refs/heads/main");
    assert_eq!(team.clone_with("--branch feature", "ann").live(), ["port is 3000 draft"]);
}

#[test]
fn init_adopts_the_remotes_memory_and_may_be_run_again() {
    let team = Team::new();
    let clone = team.plain_clone("ann");
    let before = (clone.all_refs(), clone.read(".git/config"));
    clone.typed("init --dry-run").success();
    assert_eq!((clone.all_refs(), clone.read(".git/config")), before);
    assert!(!clone.has(".git/hooks/pre-push"));
    insta::assert_snapshot!(clone.typed("init"), @r"
    Added the refspec +refs/lore/*:refs/lore-remote/origin/* to remote.origin.fetch, so that `git fetch` and `git pull` bring memory
    Set up a merge driver, so that git merges .lore.md entry by entry
    Installed the hook .git/hooks/pre-push, so that `git push` carries memory
    --- stderr
    note: fetched the team's memory from origin: 1 note in 2 commits
    note: memory that is pushed is as public as origin: whoever can fetch from there can read it
    ");
    assert_eq!(clone.tip(MAIN), team.remote.tip(MAIN));
    insta::assert_snapshot!(clone.typed("init"), @r"
    This clone is set up already.
    --- stderr
    note: memory that is pushed is as public as origin: whoever can fetch from there can read it
    ");
}

#[test]
fn reading_needs_no_git_identity() {
    let team = Team::new();
    let nameless = |name| team.plain_clone(name).with_env("GIT_CONFIG_GLOBAL", "/dev/null");
    let (online, offline) = (nameless("online"), nameless("offline"));
    assert_eq!(online.live(), [PORT]);
    assert_eq!(team.while_unreachable(|| offline.live()), [PORT]);
    team.dev.teach("api owner ops");
    team.dev.sync();
    for clone in [online, offline] {
        clone.sync();
        assert_eq!(clone.tip(MAIN), team.dev.tip(MAIN));
        clone.refuses(&["write", "db", "is", "postgres"], "who you are");
    }
}
