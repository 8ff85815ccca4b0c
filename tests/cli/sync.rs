//! `sync` and `fetch` against real remotes.

use serde_json::json;

use crate::loopback::{Manner, serve};
use crate::team::{MAIN, PORT, Team};
use crate::world::Repo;

const TREE: &str = "refs/lore/main^{tree}";
const API: &str = "api owner ops active";
const DB: &str = "db is postgres active";

/// Dev has pushed `API`; Ann has not seen it, and has written `DB`.
fn diverged() -> (Team, Repo) {
    let team = Team::new();
    let ann = team.member("ann");
    team.dev.teach("api owner ops");
    team.dev.sync();
    ann.teach("db is postgres");
    (team, ann)
}

#[test]
fn it_says_what_came_in_and_what_went_out() {
    let (team, ann) = diverged();
    insta::assert_snapshot!(ann.sync(), @r"
    Pulled from origin: 1 commit, 1 new note
      03759aba69 active     unanchored api (owner): ops
    Pushed to origin: 2 commits, 1 new note
    ");
    let report = team.dev.json(&["sync"]);
    assert_eq!(report["pulled"], json!({ "commits": 2, "claims": 1 }));
    assert_eq!(report["pushed"], json!({ "commits": 0, "claims": 0 }));
    assert_eq!(report["claims"][0]["subject"], "db");
    assert_eq!(team.dev.live(), [API, DB, PORT]);
    assert_eq!(ann.sync().to_string(), "Already up to date with origin.\n");
}

#[test]
fn pull_and_push_do_one_half() {
    let (team, ann) = diverged();
    let (theirs, ours) = (team.remote.tip(MAIN), ann.tip(MAIN));
    ann.typed("sync --push").explains("has not merged");
    assert_eq!(ann.tip(MAIN), ours);
    ann.typed("sync --pull").success().says("Pulled");
    assert_eq!(ann.live(), [API, DB, PORT]);
    assert_eq!(team.remote.tip(MAIN), theirs);
    ann.typed("sync --push").success().says("Pushed");
    assert_eq!(team.remote.tip(MAIN), ann.tip(MAIN));
}

#[test]
fn a_push_alone_with_nothing_to_send_does_not_claim_to_be_up_to_date() {
    let team = Team::new();
    let ann = team.member("ann");
    team.dev.teach("api owner ops");
    team.dev.sync();
    ann.typed("sync --push").success().says("Nothing to push");
    ann.teach("db is postgres");
    ann.typed("sync --pull").success().says("Nothing to pull");
}

#[test]
fn a_dry_run_moves_no_ref_even_on_the_next_command() {
    let (team, ann) = diverged();
    let before = (ann.all_refs(), team.remote.all_refs());
    insta::assert_snapshot!(ann.typed("sync --dry-run"), @r"
    Would pull from origin: 1 commit, 1 new note
      03759aba69 active     unanchored api (owner): ops
    Would push to origin: 2 commits, 1 new note
    ");
    assert_eq!(ann.live(), [DB, PORT]);
    assert_eq!((ann.all_refs(), team.remote.all_refs()), before);
}

#[test]
fn a_dry_run_counts_what_the_real_one_moves() {
    let (team, ann) = diverged();
    let (behind, fresh) = (&team.dev, team.plain_clone("fresh"));
    for clone in [&ann, behind, &fresh] {
        let (rehearsed, real) = (clone.json(&["sync", "--dry-run"]), clone.json(&["sync"]));
        assert_eq!(
            (&rehearsed["pulled"], &rehearsed["pushed"]),
            (&real["pulled"], &real["pushed"])
        );
    }
}

#[test]
fn agents_refs_travel_only_when_named() {
    let team = Team::new();
    let ann = team.member("ann");
    team.dev.as_agent("scout").teach("cache is redis");
    team.dev.sync();
    assert_eq!(team.remote.ref_names(), ["refs/heads/main", MAIN]);
    team.dev.typed("sync --agent scout").success();
    ann.sync();
    assert!(!ann.ref_names().contains(&"refs/lore/agent/scout".into()));
    ann.typed("sync --agent scout").success();
    assert_eq!(ann.ask("list --agent scout", "subject state"), ["cache draft", "port active"]);
    assert_eq!(ann.live(), [PORT]);
    ann.refuses(&["sync", "--agent", "nobody"], "no agent named");
}

#[test]
fn a_conflict_lets_the_rest_through_and_one_resolve_settles_it_for_all() {
    let (team, ann) = diverged();
    team.dev.teach("port is 1");
    team.dev.sync();
    let chosen = ann.teach("port is 2");
    insta::assert_snapshot!(ann.typed("sync"), @r"
    Pulled from origin: 2 commits, 2 new notes
      0b3f96b9fb contested  unanchored port (is): 1
      bfb9e25a4b contested  unanchored port (is): 2
      03759aba69 active     unanchored api (owner): ops
    Pushed to origin: 3 commits, 2 new notes
    CONFLICT port (is)
      ours:   bfb9e25a4b by Dev on 2026-01-01; contested, T2 approved, unanchored
          2
      theirs: 0b3f96b9fb by Dev on 2026-01-01; contested, T2 approved, unanchored
          1
      To take theirs, run this. To keep ours, use --take bfb9e25a4b; for both, --take both.
        git lore resolve port is --take 0b3f96b9fb --reason 'why'
    --- stderr
    note: 1 conflict for a person to resolve; both values are kept until then
    --- exit 2
    ");
    team.dev.typed("sync").says("Pulled");
    assert_eq!(
        team.dev.ask("list", "subject state"),
        ["api active", "db active", "port contested", "port contested"]
    );
    team.dev.change(&format!("resolve port is --take {chosen} --reason agreed"));
    team.dev.sync();
    ann.sync();
    for clone in [&team.dev, &ann, &team.plain_clone("late")] {
        assert_eq!(clone.live(), [API, DB, "port is 2 active"]);
    }
}

#[test]
fn sixteen_clones_at_once_all_land_and_end_with_one_tree_and_one_export() {
    let team = Team::new();
    let clones: Vec<Repo> =
        (0..16).map(|number| team.plain_clone(&format!("clone{number}"))).collect();
    for (number, clone) in clones.iter().enumerate() {
        clone.teach(&format!("job{number} is done"));
    }
    for _round in ["land", "catch up"] {
        std::thread::scope(|scope| {
            clones.iter().for_each(|clone| drop(scope.spawn(|| clone.sync())))
        });
        assert_eq!(team.remote.live().len(), 17);
    }
    team.dev.sync();
    let export = team.dev.typed("export -").success().stdout;
    for clone in &clones {
        assert_eq!(clone.tip(TREE), team.remote.tip(TREE));
        assert_eq!(clone.typed("export -").stdout, export);
    }
}

#[test]
fn syncs_at_once_in_one_clone_all_succeed() {
    let (team, ann) = diverged();
    std::thread::scope(|scope| {
        (0..6).for_each(|_| drop(scope.spawn(|| assert_eq!(ann.sync().stderr, ""))))
    });
    assert_eq!(team.remote.live(), [API, DB, PORT]);
}

#[test]
fn offline_writes_survive_with_and_without_a_common_root() {
    let (team, ann) = diverged();
    let stranger = team.root.world.repo("stranger");
    stranger.teach("queue is kafka");
    stranger.git(&["remote", "add", "origin", &team.remote.url()]);
    team.while_unreachable(|| ann.refuses(&["sync"], "does not appear to be a git repository"));
    for clone in [&ann, &stranger, &ann, &team.dev] {
        clone.sync();
    }
    for clone in [&ann, &stranger, &team.dev] {
        assert_eq!(clone.live(), [API, DB, PORT, "queue is kafka active"]);
        clone.typed("fsck").success();
    }
}

#[test]
fn unknown_fields_and_entries_keep_their_ids() {
    let (team, ann) = diverged();
    let mut planted = Vec::new();
    for (clone, side) in [(&team.dev, "dev"), (&ann, "ann")] {
        let known = clone.stored_path(MAIN, ".event");
        let event =
            format!("mood = \"{side}\"\n{}\n", clone.git(&["show", &format!("{MAIN}:{known}")]));
        let event_path = format!(
            "{}.{}.event",
            known.split('.').next().unwrap(),
            blake3::hash(event.as_bytes())
        );
        for (path, text) in [(event_path, event), (format!("future/{side}"), side.to_owned())] {
            clone.commit_by_hand(MAIN, &[(&path, Some(&text))]);
            let entry = format!("{MAIN}:{path}");
            planted.push((clone.tip(&entry), entry));
        }
        clone.sync();
    }
    team.dev.sync();
    for (blob, entry) in planted {
        assert_eq!([team.dev.tip(&entry), ann.tip(&entry)], [blob.clone(), blob]);
    }
}

#[test]
fn a_retraction_holds_through_a_stale_clone_and_a_rebuilt_cache() {
    let team = Team::new();
    let stale = team.member("stale");
    let id = &team.dev.ask("list", "id")[0];
    team.dev.change(&format!("retract {id}"));
    team.dev.sync();
    stale.teach("port is 3000 --file src/server.js:1");
    stale.teach("db is postgres");
    stale.sync();
    team.dev.sync();
    for clone in [&team.dev, &stale] {
        assert!(clone.ask("search port", "id").is_empty());
        std::fs::remove_dir_all(clone.dir.join(".git/lore")).unwrap();
        assert_eq!(clone.live(), [DB]);
        assert!(clone.ask("search port", "id").is_empty());
    }
}

#[test]
fn a_ref_moved_by_plain_git_is_seen_by_the_next_read() {
    let team = Team::new();
    let ann = team.plain_clone("ann");
    assert!(ann.ask("search owner", "subject").is_empty());
    team.dev.teach("api owner ops");
    team.dev.sync();
    ann.plain("fetch -q origin refs/lore/main:refs/lore/main");
    assert_eq!(ann.ask("search owner", "subject"), ["api"]);
}

#[test]
fn recalled_memory_fed_back_a_hundred_times_grows_no_count_tier_or_trust() {
    let team = Team::new();
    let (ann, fields) = (team.member("ann"), "id state tier trust");
    let echo = ann.as_agent("echo");
    echo.teach("port guess 80");
    let before = echo.ask("list", fields);
    for _ in 0..100 {
        let hits = echo.json(&["search", "port"])["claims"].as_array().unwrap().clone();
        assert_eq!(hits.len(), 2);
        let recalled = |hit: &serde_json::Value| json!({ "subject": hit["subject"], "predicate": hit["predicate"], "object": hit["object"] });
        echo.write_batch(hits.iter().map(recalled)).success();
        ann.typed("import").success();
    }
    ann.change("promote echo");
    ann.sync();
    assert_eq!(team.plain_clone("late").ask("list", fields), before);
}

#[test]
fn a_refusal_by_policy_is_shown_and_not_retried() {
    let by_hook: fn(&Repo) =
        |remote| remote.script("hooks/pre-receive", "echo 'pushes are locked today' >&2; exit 1");
    let by_setting: fn(&Repo) = |remote| drop(remote.plain("config receive.hideRefs refs/lore"));
    for (forbid, reason) in
        [(by_hook, "pushes are locked today"), (by_setting, "deny updating a hidden ref")]
    {
        let team = Team::unshared();
        forbid(&team.remote);
        // The word "lock" inside a name is no sign of a lost race.
        team.dev.plain("remote rename origin blocks");
        let before = team.dev.plain("rev-parse refs/lore/main");
        team.dev.traced().typed("sync").explains(reason).notes("lore.remoteRef");
        assert_eq!(team.dev.plain("rev-parse refs/lore/main"), before);
        assert_eq!(team.dev.traced_pushes(), 1, "{reason}");
    }
}

#[test]
fn memory_commits_pass_a_server_that_wants_real_authors_and_messages() {
    let team = Team::unshared();
    let policy = r#"while read old new ref; do for commit in $(git rev-list $new --not --all); do
        git log -1 --format='%an %ae %cn %ce %s' $commit | grep -q '^Dev dev@example.com Dev dev@example.com .' || exit 1
        echo $commit >>checked
    done; done"#;
    team.remote.script("hooks/pre-receive", policy);
    let (ann, nameless) = (team.member("ann"), team.plain_clone("nameless"));
    nameless
        .with_env("GIT_CONFIG_GLOBAL", "/dev/null")
        .typed("list")
        .success()
        .notes("started from .lore.md");
    nameless.teach("db is postgres");
    ann.as_agent("scout").teach("cache is redis");
    ann.change("promote scout");
    for clone in [&team.dev, &ann, &nameless] {
        clone.sync();
    }
    assert_eq!(
        team.remote.read("checked").lines().count().to_string(),
        team.remote.plain("rev-list --count refs/lore/main")
    );
    assert_eq!(team.remote.live(), ["cache is redis draft", DB, PORT]);
}

#[test]
fn a_start_without_an_author_is_never_pushed_as_it_is() {
    let team = Team::unshared();
    let ann = team.plain_clone("ann");
    let nameless = ann.with_env("GIT_CONFIG_GLOBAL", "/dev/null");
    assert_eq!(nameless.live(), [PORT]);
    nameless.refuses(&["sync"], "who you are");
    ann.sync();
    assert_eq!(team.remote.plain("log --format=%an refs/lore/main"), "Dev");
}

#[test]
fn settings_for_code_do_no_harm() {
    for setting in ["push.followTags", "remote.origin.mirror", "fetch.prune", "fetch.pruneTags"] {
        let (team, ann) = diverged();
        ann.git(&["config", setting, "true"]);
        if setting == "fetch.pruneTags" {
            ann.plain("config fetch.prune true");
        }
        ann.plain("tag -a -m Private private");
        ann.plain("tag -a -m Private on-memory refs/lore/main");
        ann.as_agent("scout").teach("cache is redis");
        let names = ann.ref_names();
        ann.sync();
        assert_eq!(ann.ref_names(), names, "{setting}");
        assert_eq!(team.remote.ref_names(), ["refs/heads/main", MAIN], "{setting}");
        ann.teach("queue is kafka");
        ann.plain("fetch -q");
        assert_eq!(
            ann.ask("list --all-agents", "subject"),
            ["api", "cache", "db", "port", "queue"],
            "{setting}"
        );
    }
}

#[test]
fn memory_can_live_on_a_remote_of_its_own_by_name_or_url() {
    for by_name in [true, false] {
        let team = Team::unshared();
        let (vault, ann) = (team.empty_remote("vault.git"), team.plain_clone("ann"));
        for clone in [&team.dev, &ann] {
            if by_name {
                clone.git(&["remote", "add", "vault", &vault.url()]);
            }
            clone.git(&[
                "config",
                "lore.remote",
                &if by_name { "vault".into() } else { vault.url() },
            ]);
            clone.typed("init").success().notes("vault");
            clone.sync();
        }
        assert_eq!(ann.tip(MAIN), team.dev.tip(MAIN));
        ann.teach("db is postgres");
        ann.commit_all("Work");
        ann.plain("push -q");
        assert_eq!(vault.live(), [DB, PORT]);
        assert_eq!(team.remote.ref_names(), ["refs/heads/main"]);
        assert_eq!(ann.json(&["status"])["unpushed"], 0);
    }
}

#[test]
fn memory_can_live_on_an_ordinary_branch() {
    for name in ["refs/heads/lore", "lore"] {
        let team = Team::unshared();
        team.remote.plain("config receive.hideRefs refs/lore");
        team.dev.git(&["config", "lore.remoteRef", name]);
        team.dev.sync();
        assert_eq!(team.remote.ref_names(), ["refs/heads/lore", "refs/heads/main"]);
        let ann = team.clone_with(&format!("-c lore.remoteRef={name}"), "ann");
        ann.typed("init").success();
        assert_eq!(ann.tip(MAIN), team.dev.tip(MAIN));
        team.dev.teach("api owner ops");
        team.dev.as_agent("scout").teach("cache is redis");
        team.dev.typed("sync --agent scout").success();
        ann.plain("pull -q --prune");
        assert_eq!(ann.live(), [API, PORT]);
        ann.typed("sync --agent scout").success();
        assert_eq!(ann.ask("list --agent scout", "subject"), ["api", "cache", "port"]);
        ann.teach("db is postgres");
        ann.plain("push -q");
        assert_eq!(team.remote.tip("refs/heads/lore"), ann.tip(MAIN));
    }
}

#[test]
fn a_branch_of_code_is_never_taken_for_memory() {
    let team = Team::new();
    team.dev.plain("config lore.remoteRef main");
    let before = (team.remote.all_refs(), team.dev.tip(MAIN));
    team.dev.typed("sync").explains("does not hold memory");
    assert_eq!((team.remote.all_refs(), team.dev.tip(MAIN)), before);
}

#[test]
fn a_contributor_reads_upstream_and_a_maintainer_reviews_and_merges_the_fork() {
    let team = Team::new();
    team.dev.teach("api owner ops");
    team.dev.sync();
    let fork = team.clone_with("--bare", "fork.git");
    team.root.git(&["clone", &fork.url(), "contributor"]);
    let contributor = team.root.in_dir("contributor");
    contributor.git(&["remote", "add", "upstream", &team.remote.url()]);
    contributor.typed("fetch upstream").success().says("git lore diff upstream/main");
    assert_eq!(contributor.ask("list --rev upstream", "subject"), ["api", "port"]);
    contributor.typed("sync --pull upstream").success();
    contributor.teach("db is postgres");
    contributor.sync();
    assert_eq!(team.remote.live(), [API, PORT]);

    let revision = team.dev.json(&["fetch", &fork.url()])["rev"].as_str().unwrap().to_owned();
    assert_eq!(team.dev.ask(&format!("diff {revision}"), "subject change"), ["db added"]);
    assert_eq!(team.dev.live(), [API, PORT]);
    team.dev.change(&format!("merge {revision}"));
    team.dev.sync();
    assert_eq!(team.remote.live(), [API, DB, PORT]);
}

#[test]
fn a_missing_remote_is_explained() {
    let repo = Repo::project();
    repo.refuses(&["sync"], "no remote for memory");
    repo.refuses(&["sync", "nowhere"], "no remote named `nowhere`");
    repo.refuses(&["fetch", "nowhere"], "no remote named `nowhere`");
}

#[test]
fn a_network_that_goes_in_mid_sync_gives_gits_reason_and_loses_nothing() {
    for manner in [Manner::DropsPushes, Manner::DropsReceipts] {
        let (team, ann) = diverged();
        ann.git(&["remote", "set-url", "origin", &serve(&team.remote, manner)]);
        ann.typed("sync").explains("cannot push to origin").notes("hung up");
        assert_eq!(ann.live(), [API, DB, PORT]);
        ann.git(&["remote", "set-url", "origin", &team.remote.url()]);
        ann.sync();
        assert_eq!(team.remote.tip(MAIN), ann.tip(MAIN));
        ann.typed("fsck").success();
    }
}

#[test]
fn the_main_flow_works_over_smart_http() {
    let team = Team::new();
    team.root.git(&["clone", &serve(&team.remote, Manner::Serves), "ann"]);
    crate::layouts::main_flow(&team, &team.root.in_dir("ann"));
}
