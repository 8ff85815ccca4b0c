//! Each thing that `doctor` finds, and that `--fix` mends it.

use crate::origin::{MAIN, Origin, assert_sound};
use crate::shorthand::{columns, words};
use crate::world::Repo;

/// `doctor` finds exactly these and changes nothing; `--fix` leaves nothing to find.
#[track_caller]
fn finds_and_fixes(repo: &Repo, checks: &[&str]) {
    for line in ["--json doctor", "--json doctor --fix --dry-run"] {
        assert_eq!(columns(&repo.typed(line).exits(1).json()["problems"], "check"), checks);
    }
    assert_eq!(repo.typed("doctor --fix").success().stdout.matches("fixed: ").count(), checks.len());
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
    assert_eq!(repo.git(&words("for-each-ref --format=%(refname) refs/lore-remote")), "refs/lore-remote/upstream/main");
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
    let output = repo.typed("doctor --fix").exits(1);
    assert!(output.stdout.contains("not fixed") && !repo.dir.join("hooks").exists(), "{output}");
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
    let unpack =
        "mv .git/objects/pack packs; for pack in packs/*.pack; do git unpack-objects -q <$pack; done; rm -rf packs";
    other.run("sh", &["-ec", unpack], "").success();
    std::fs::remove_file(other.dir.join(".git/objects").join(&blob[..2]).join(&blob[2..])).unwrap();
    origin.while_offline(|| assert!(other.typed("doctor --fix").exits(1).stdout.contains("not fixed")));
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
