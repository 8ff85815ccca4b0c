//! The main flow in every kind of repository, with every git on the path.

use std::collections::BTreeMap;

use crate::team::{MAIN, PORT, Team};
use crate::world::{Repo, World};

/// First command, `init`, a push that has to merge, a fetch that is merged, `sync` and `deinit`.
pub fn main_flow(team: &Team, clone: &Repo) {
    let code_depth = || clone.plain("rev-list --count HEAD");
    let code_before = code_depth();
    clone.typed("list").success().notes("fetched the team's memory").says("3000");
    assert_eq!(
        clone.plain("rev-list refs/lore/main"),
        team.remote.plain("rev-list refs/lore/main")
    );
    clone.typed("init").success().says("Installed the hook");

    team.dev.teach("api owner ops");
    team.dev.sync();
    clone.as_agent("scout").teach("db is postgres --file src/server.js:1");
    clone.change("promote scout");
    clone.change("approve --all-drafts");
    clone.try_plain("push origin HEAD:refs/heads/topic").success().notes("pushed memory");
    team.dev.plain("fetch -q");
    assert_eq!(team.dev.live(), ["api owner ops active", "db is postgres active", PORT]);

    let root = team.remote.plain("rev-list --max-parents=0 refs/lore/main");
    for (subject, fetch) in [("cache", "fetch -q origin"), ("mail", "fetch -q --depth=1 origin")] {
        assert_eq!(code_depth(), code_before);
        team.dev.teach(&format!("{subject} is old"));
        team.dev.sync();
        team.dev.teach(&format!("{subject} is new"));
        team.dev.sync();
        clone.teach(&format!("{subject} owner ann"));
        clone.plain(fetch);
        clone.typed("list").success().notes("merged what git fetched");
        assert_eq!(clone.ask(&format!("search {subject}"), "object").len(), 2);
        assert_eq!(clone.plain("rev-list --max-parents=0 refs/lore/main"), root, "{fetch}");
        clone.typed(&format!("blame {subject}")).success().says("old");
        clone.sync().says("Pushed");
        team.dev.sync();
    }
    assert_eq!(
        clone.plain("rev-list refs/lore/main"),
        team.remote.plain("rev-list refs/lore/main")
    );
    assert_eq!(clone.tip(MAIN), team.dev.tip(MAIN));
    team.while_unreachable(|| {
        clone.typed("blame cache").success().says("old");
        clone.typed("fsck").success();
    });
    team.remote.plain("fsck --strict");
    clone.typed("deinit").success().says("Removed the hook");
}

/// A new world for each version of git on the path, with that version first.
fn with_every_git() -> Vec<Repo> {
    let path = std::env::var_os("PATH").unwrap();
    let mut by_version = BTreeMap::new();
    for git in std::env::split_paths(&path)
        .map(|directory| directory.join("git"))
        .filter(|git| git.is_file())
    {
        let root = World::new().dir("team");
        let first = root.world.dir("bin").dir;
        std::os::unix::fs::symlink(&git, first.join("git")).unwrap();
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_git-lore"), first.join("git-lore")).unwrap();
        let path =
            std::env::join_paths([first].into_iter().chain(std::env::split_paths(&path))).unwrap();
        let root = root.with_env("PATH", path.to_str().unwrap());
        by_version.insert(root.plain("version"), root);
    }
    assert!(!by_version.is_empty());
    by_version.into_values().collect()
}

fn works_in(init: &str, layout: impl Fn(&Team) -> Repo) {
    for root in with_every_git() {
        let version = root.plain("version");
        if init.contains("reftable")
            && root.try_plain("init --ref-format=reftable probe").code == 129
        {
            continue;
        }
        let team = Team::found(root, init);
        team.dev.sync();
        let clone = layout(&team);
        // A failure shows the name of its thread.
        std::thread::scope(|scope| {
            std::thread::Builder::new()
                .name(version)
                .spawn_scoped(scope, || main_flow(&team, &clone))
                .unwrap();
        });
    }
}

macro_rules! clones {
    ($($name:ident: $init:literal, $options:literal;)+) => {$(
        #[test]
        fn $name() {
            works_in($init, |team| team.clone_with($options, "ann"));
        }
    )+};
}

clones! {
    ordinary: "init", "-q";
    bare: "init", "--bare";
    shallow: "init", "--depth=1";
    without_blobs: "init", "--filter=blob:none";
    without_trees: "init", "--filter=tree:0";
    single_branch: "init", "--single-branch";

    sha256: "init --object-format=sha256", "-q";
    reftable: "init --ref-format=reftable", "--ref-format=reftable";
}

fn worktree_of(repository: &Repo) -> Repo {
    repository.plain("worktree add -q ../linked");
    repository.in_dir("../linked")
}

#[test]
fn linked_worktree() {
    works_in("init", |team| worktree_of(&team.plain_clone("ann")));
}

#[test]
fn linked_worktree_of_a_bare_repository() {
    works_in("init", |team| worktree_of(&team.clone_with("--bare", "ann.git")));
}

#[test]
fn submodule() {
    works_in("init", |team| {
        team.root.plain("init -q outer");
        let outer = team.root.in_dir("outer");
        outer.git(&[
            "-c",
            "protocol.file.allow=always",
            "submodule",
            "add",
            &team.remote.url(),
            "inner",
        ]);
        outer.in_dir("inner")
    });
}
