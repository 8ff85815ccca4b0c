//! Each thing that `doctor` finds, and that `--fix` mends it.

use crate::origin::{MAIN, Origin, assert_sound};
use crate::shorthand::{columns, words};
use crate::world::{Repo, World};

/// `doctor` finds exactly these and changes nothing; `--fix` leaves nothing to find.
#[track_caller]
fn finds_and_fixes(repo: &Repo, checks: &[&str]) {
    for line in ["--json doctor", "--json doctor --fix --dry-run"] {
        assert_eq!(columns(&repo.typed(line).exits(1).json()["problems"], "check"), checks);
    }
    assert_eq!(
        repo.typed("doctor --fix").success().stdout.matches("fixed: ").count(),
        checks.len()
    );
    assert_eq!(repo.typed("doctor").success().stdout, "No problems found.\n");
}

#[track_caller]
fn assert_push_carries_code_and_memory(origin: &Origin, repo: &Repo) {
    repo.commit_all("More work");
    repo.learn(&["code", "is_at", &repo.git(&words("rev-parse HEAD"))]);
    repo.git(&words("push -q"));
    for name in ["refs/heads/main", MAIN] {
        assert_eq!(origin.bare.git(&["rev-parse", name]), repo.git(&["rev-parse", name]));
    }
}

#[test]
fn harmful_refspecs_are_removed_and_others_kept() {
    let (origin, repo) = Origin::start();
    repo.git(&words("config --add remote.origin.fetch +refs/notes/*:refs/notes/*"));
    let sound = repo.read(".git/config");
    for setting in [
        "push refs/lore/*:refs/lore/*",
        "fetch +refs/lore/*:refs/lore/*",
        "fetch +refs/lore/*:refs/remotes/origin/lore/*",
        "fetch refs/lore/absent:refs/elsewhere",
    ] {
        repo.git(&words(&format!("config --add remote.origin.{setting}")));
        finds_and_fixes(&repo, &["refspec"]);
        assert_eq!(repo.read(".git/config"), sound);
    }
    assert_push_carries_code_and_memory(&origin, &repo);
}

#[test]
fn a_refspec_for_everything_is_made_to_spare_memory() {
    let (_origin, repo) = Origin::start();
    repo.git(&words("switch -q --detach"));
    repo.git(&words("config --add remote.origin.fetch +refs/*:refs/*"));
    finds_and_fixes(&repo, &["refspec"]);
    repo.teach("work is unpushed");
    repo.git(&words("fetch -q"));
    assert_eq!(repo.live(), ["work is unpushed active"]);
}

#[test]
fn a_lost_refspec_is_put_back() {
    let (origin, repo) = Origin::start();
    let other = origin.join("other");
    other.git(&words("remote set-branches origin main"));
    finds_and_fixes(&other, &["refspec"]);
    repo.teach("server port 3000");
    repo.typed("sync").success();
    other.git(&words("pull -q"));
    assert_eq!(other.live(), ["server port 3000 active"]);
}

#[test]
fn what_a_renamed_remote_leaves_behind_is_cleared() {
    let (_origin, repo) = Origin::start();
    repo.git(&words("remote rename origin upstream"));
    finds_and_fixes(&repo, &["refspec", "refspec", "refs"]);
    repo.git(&words("fetch -q upstream"));
    assert_eq!(
        repo.git(&words("for-each-ref --format=%(refname) refs/lore-remote")),
        "refs/lore-remote/upstream/main"
    );
}

#[test]
fn a_dead_hook_is_revived() {
    let (origin, repo) = Origin::start();
    for accident in ["rm $0", "chmod -x $0", "printf '#!/bin/sh\\ntouch .git/ran\\n' >$0"] {
        repo.run("sh", &["-c", accident, ".git/hooks/pre-push"], "").success();
        finds_and_fixes(&repo, &["hook"]);
        assert_push_carries_code_and_memory(&origin, &repo);
    }
    assert!(repo.dir.join(".git/ran").exists(), "the hook that replaced ours still runs");
}

#[test]
fn a_managed_hook_is_left_to_its_owner_with_a_line_that_works() {
    let (origin, repo) = Origin::start();
    repo.git(&words("config core.hooksPath hooks"));
    let output = repo.typed("doctor --fix");
    insta::assert_snapshot!(output, @r#"
    problem: core.hooksPath is set, and no hook there carries memory; add this line to hooks/pre-push, and let your hook manager install its hooks here:
        if command -v git-lore >/dev/null 2>&1; then git-lore pre-push "$1" </dev/null || true; fi
      not fixed: that file is yours to change
    --- exit 1
    "#);
    assert!(!repo.dir.join("hooks").exists());
    let line = output.stdout.lines().find(|line| line.contains("git-lore pre-push")).unwrap();
    repo.write("hooks/pre-push", format!("#!/bin/sh\n{line}\n"));
    repo.run("chmod", &words("+x hooks/pre-push"), "").success();
    repo.typed("doctor").success();
    assert_push_carries_code_and_memory(&origin, &repo);
}

#[test]
fn missing_blobs_are_fetched_again() {
    let (origin, repo) = Origin::start();
    repo.teach("server port 3000");
    repo.typed("sync").success();
    let other = origin.join("other");
    let blob = other.git(&["rev-parse", &format!("{MAIN}:{}", other.stored_path(MAIN, ".claim"))]);
    let unpack = "mv .git/objects/pack packs; for pack in packs/*.pack; do git unpack-objects -q <$pack; done; rm -rf packs";
    other.run("sh", &["-ec", unpack], "").success();
    std::fs::remove_file(other.dir.join(".git/objects").join(&blob[..2]).join(&blob[2..])).unwrap();
    origin.while_offline(|| {
        assert!(other.typed("doctor --fix").exits(1).stdout.contains("not fixed"))
    });
    finds_and_fixes(&other, &["objects"]);
    assert_eq!(other.live(), ["server port 3000 active"]);
    assert_sound(&other);
}

#[test]
fn blobs_that_a_partial_clone_left_out_are_fetched() {
    let (origin, repo) = Origin::start();
    repo.teach("server port 3000");
    repo.typed("sync").success();
    origin.bare.git(&words("config uploadpack.allowFilter true"));
    let partial = origin.plain_clone("partial", &["--filter=blob:none"]);
    partial.git(&words("fetch -q origin refs/lore/main:refs/lore/main"));
    finds_and_fixes(&partial, &["objects"]);
    origin.while_offline(|| assert_eq!(partial.live(), ["server port 3000 active"]));
}

#[test]
fn cut_history_is_fetched_again() {
    let (origin, repo) = Origin::start();
    repo.teach("server port 3000");
    repo.teach("admin port 8080");
    repo.typed("sync").success();
    let shallow = origin.plain_clone("shallow", &["--depth=1"]);
    shallow.git(&words("fetch -q --depth=1 origin refs/lore/main:refs/lore/main"));
    finds_and_fixes(&shallow, &["history"]);
    assert_eq!(shallow.git(&["rev-list", MAIN]), repo.git(&["rev-list", MAIN]));
    assert_sound(&shallow);
}

#[test]
fn a_damaged_cache_is_discarded() {
    let repo = Repo::project();
    repo.teach("server port 3000");
    for pattern in ["meta.json", "*.idx"] {
        let sound = repo.json(&words("search port"));
        let files = repo.run("find", &[".git/lore/cache", "-name", pattern], "").success().stdout;
        let file = repo.dir.join(files.lines().next().unwrap());
        let mut bytes = std::fs::read(&file).unwrap();
        bytes[0] ^= 0xff;
        std::fs::write(file, bytes).unwrap();
        finds_and_fixes(&repo, &["cache"]);
        assert_eq!(repo.json(&words("search port")), sound);
    }
}

const FORCED: &str = "+refs/lore/*:refs/lore/*";
const SCOUT: &str = "refs/lore/agent/scout";

fn shell(repo: &Repo, script: &str) {
    repo.run("sh", &["-ec", script], "").success();
}

fn subjects(repo: &Repo, options: &str) -> Vec<String> {
    repo.ask(format!("list {options}").trim(), "subject")
}

#[track_caller]
fn finds_nothing(repo: &Repo) {
    assert_eq!(repo.typed("doctor").success().stdout, "No problems found.\n");
}

#[test]
fn what_a_forced_fetch_took_is_merged_with_what_came_after() {
    for has_logs in [true, false] {
        let (_origin, repo) = Origin::start();
        repo.teach("unpushed is here");
        repo.as_agent("scout").teach("learned is here");
        repo.git(&["fetch", "-q", "--prune", "origin", FORCED]);
        if !has_logs {
            shell(&repo, "rm -r .git/logs/refs/lore");
        }
        repo.teach("newer is here");
        repo.as_agent("scout").teach("later is here");
        finds_and_fixes(&repo, &["lost", "lost"]);
        assert_eq!(subjects(&repo, ""), ["newer", "unpushed"]);
        assert_eq!(subjects(&repo, "--agent scout"), ["later", "learned", "newer", "unpushed"]);
        assert_sound(&repo);
    }
}

#[test]
fn refs_that_a_prune_deleted_come_back_each_under_its_own_name() {
    let (origin, repo) = Origin::start();
    repo.teach("reviewed is here");
    repo.as_agent("scout").teach("learned is here");
    let undone = repo.as_agent("scout").change("write wrong is here");
    repo.change(&format!("revert {undone}"));
    repo.as_agent("builder").teach("built is here");
    repo.as_agent("builder").change("merge scout");
    let before = repo.git(&words("for-each-ref refs/lore/"));
    origin.bare.git(&["update-ref", "-d", MAIN]);
    repo.git(&["fetch", "-q", "--prune", "origin", FORCED]);
    repo.typed("doctor --fix").exits(1).says("origin went backwards");
    assert_eq!(repo.git(&words("for-each-ref refs/lore/")), before);
    repo.typed("sync").success();
    finds_nothing(&repo);
}

#[test]
fn a_damaged_ref_gets_its_commit_back() {
    let absent = "1".repeat(40);
    let accidents = [
        ": >.git/$R".to_owned(),
        "echo garbage >.git/$R".to_owned(),
        ": >.git/$R; rm .git/logs/$R".to_owned(),
        format!("echo {absent} >.git/$R"),
        "git update-ref $R HEAD".to_owned(),
        "git update-ref $R HEAD^{tree}".to_owned(),
        "git update-ref $R HEAD; git pack-refs --all".to_owned(),
        format!("git pack-refs --all; sed -i.old \"s|.* $R|{absent} $R|\" .git/packed-refs"),
        "git pack-refs --all; sed -i.old \"s|.* $R|garbage $R|\" .git/packed-refs".to_owned(),
        "git pack-refs --all --no-prune; : >.git/$R; sed -i.old \"s|.* $R|garbage $R|\" .git/packed-refs".to_owned(),
    ];
    let repo = Repo::project();
    repo.teach("reviewed is here");
    repo.as_agent("scout").teach("learned is here");
    let before = repo.all_refs();
    for (name, accident) in
        [MAIN, SCOUT].into_iter().flat_map(|name| accidents.iter().map(move |it| (name, it)))
    {
        shell(&repo.with_env("R", name), &format!("mkdir -p .git/refs/lore/agent; {accident}"));
        for command in ["doctor", "fsck"] {
            let output = repo.typed(command).exits(1);
            assert!(
                output.stdout.contains(name) && output.stderr.contains("doctor --fix"),
                "{accident}: {output}"
            );
        }
        repo.typed("doctor --fix").success();
        assert_eq!(repo.all_refs(), before, "{accident}");
        finds_nothing(&repo);
    }
}

#[test]
fn a_damaged_tracking_ref_is_fetched_again() {
    let (_origin, repo) = Origin::start();
    let before = repo.all_refs();
    repo.write(".git/refs/lore-remote/origin/main", "");
    finds_and_fixes(&repo, &["damage"]);
    assert_eq!(repo.all_refs(), before);
}

#[test]
#[ignore = "needs git 2.45 or later, for reftables"]
fn memory_in_a_reftable_comes_back() {
    let repo = World::new().dir("project");
    repo.git(&words("init -q --ref-format=reftable"));
    repo.commit_all("Start");
    repo.teach("first is here");
    repo.teach("second is here");
    repo.as_agent("scout").teach("learned is here");
    let before = repo.all_refs();
    for accident in
        ["refs/lore/main refs/lore/main~", "refs/lore/main HEAD", "-d refs/lore/agent/scout"]
    {
        repo.git(&words(&format!("update-ref {accident}")));
        repo.typed("doctor").exits(1);
        repo.typed("doctor --fix").success();
        assert_eq!(repo.all_refs(), before, "{accident}");
        finds_nothing(&repo);
    }
    let tip = repo.git(&["commit-tree", "-m", "Gone", "HEAD^{tree}"]);
    repo.git(&["update-ref", SCOUT, &tip]);
    std::fs::remove_file(repo.dir.join(".git/objects").join(&tip[..2]).join(&tip[2..])).unwrap();
    repo.typed("doctor --fix").success();
    assert_eq!(repo.all_refs(), before);
}

#[test]
fn purged_text_stays_out_of_what_comes_back() {
    let (origin, repo) = Origin::start();
    let other = origin.join("other");
    let secret = repo.teach("door code opensesame");
    repo.typed("sync").success();
    other.typed("sync").success();
    other.teach("unpushed is here");
    other.as_agent("scout").teach("learned is here");
    repo.typed(&format!("purge --yes {secret}")).success();
    other.git(&["fetch", "-q", "--prune", "origin", FORCED]);
    other.typed("doctor --fix").success();
    assert_eq!(subjects(&other, "--all --all-agents"), ["learned", "unpushed"]);
    finds_nothing(&other);
    other.typed("sync --agent scout").success();
    assert!(!origin.serves("opensesame"));
    assert!(!other.git(&words("log --all -p")).contains("opensesame"));
}

#[test]
fn a_purge_that_a_forced_fetch_undid_holds_again() {
    let (origin, repo) = Origin::start();
    let secret = repo.teach("door code opensesame");
    repo.teach("kept is here");
    repo.typed("sync").success();
    origin.while_offline(|| drop(repo.typed(&format!("purge --yes {secret}")).exits(1)));
    repo.git(&["fetch", "-q", "origin", FORCED]);
    finds_and_fixes(&repo, &["lost"]);
    assert_eq!(subjects(&repo, "--all"), ["kept"]);
}

#[test]
fn commits_that_were_never_this_clones_memory_are_not_lost() {
    let (origin, repo) = Origin::start();
    let other = origin.join("other");
    repo.teach("first is here");

    // What a writer leaves that is killed before the ref moves.
    shell(&repo, "cp -R .git/refs/lore .git/kept-refs; cp -R .git/logs/refs/lore .git/kept-logs");
    repo.teach("unacknowledged is here");
    shell(
        &repo,
        "cp .git/kept-refs/main .git/refs/lore; cp .git/kept-logs/main .git/logs/refs/lore",
    );
    finds_nothing(&repo);

    other.teach("theirs is here");
    other.as_agent("scout").teach("learned is here");
    other.typed("sync --agent scout").success();
    repo.typed("sync --dry-run --agent scout").success();
    finds_nothing(&repo);

    let fork = repo.world.repo("fork");
    fork.teach("forked is here");
    fork.as_agent("stranger").teach("strange is here");
    fork.typed("export --format jsonl --all-agents --out all.jsonl").success();
    repo.typed("import --dry-run ../fork/all.jsonl").success();
    finds_nothing(&repo);
    fork.teach("more is here");
    repo.typed("fetch ../fork").success();
    finds_nothing(&repo);

    // A clone from a local path gets every object of its source.
    let copy = repo.world.dir("copy");
    copy.git(&words("clone -q ../origin.git ."));
    finds_nothing(&copy);
}

#[test]
fn an_agents_ref_whose_work_is_in_main_is_not_missed() {
    let repo = Repo::project();
    repo.as_agent("scout").teach("learned is here");
    repo.change("promote scout");
    repo.git(&["update-ref", "-d", SCOUT]);
    finds_nothing(&repo);
}
