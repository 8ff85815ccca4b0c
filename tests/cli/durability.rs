//! An acknowledged write stays, and damage is found.

use crate::world::Repo;

const MAIN: &str = "refs/lore/main";

/// Eight writers make 25 claims each, while `meanwhile` runs again and again.
fn race(repo: &Repo, meanwhile: Option<&[&str]>) {
    std::thread::scope(|scope| {
        let write = |writer| (0..25).for_each(|n| drop(repo.change(&format!("write w{writer}-{n} is stored"))));
        let writers: Vec<_> = (0..8).map(|writer| scope.spawn(move || write(writer))).collect();
        while let Some(args) = meanwhile.filter(|_| writers.iter().any(|writer| !writer.is_finished())) {
            // Git's own gc may give up when a ref moves under it; the writers must not.
            repo.run("git", args, "");
        }
    });
    assert_eq!(repo.live().len(), 200);
    repo.git(&["fsck", "--strict"]);
    repo.typed("fsck").success();
}

#[test]
fn parallel_writers_lose_nothing() {
    race(&Repo::project().as_agent("alice"), None);
}

#[test]
fn parallel_writers_lose_nothing_to_git_gc() {
    let repo = Repo::project();
    race(&repo, Some(&["gc", "--quiet", "--prune=now"]));
    assert!(repo.read(".git/packed-refs").contains(MAIN), "gc never ran");
}

#[test]
fn a_reader_sees_every_ref_while_git_packs_them() {
    const AGENTS: usize = 300;
    let repo = Repo::project();
    let tips = [repo.change("write port is 3000"), repo.change("write api owner ops")];
    for tip in tips.iter().cycle().take(12) {
        let moves: String = (0..AGENTS).map(|n| format!("update refs/lore/agent/a{n} {tip}\n")).collect();
        repo.run("git", &["update-ref", "--stdin"], moves).success();
        std::thread::scope(|scope| {
            let packing = scope.spawn(|| repo.git(&["pack-refs", "--all", "--prune"]));
            let read = || assert_eq!(repo.json(&["fsck"])["refs"], AGENTS + 1);
            read();
            while !packing.is_finished() {
                read();
            }
        });
    }
}

#[test]
fn a_lock_left_by_a_killed_writer_does_not_block_the_next() {
    let repo = Repo::project();
    repo.write(".git/refs/lore/main.lock", "half a wri");
    repo.teach("port is 3000");
    assert_eq!(repo.live(), ["port is 3000 active"]);
    assert!(!repo.dir.join(".git/refs/lore/main.lock").exists());
}

#[test]
fn fsck_finds_a_dropped_entry_even_under_later_commits() {
    let repo = Repo::project();
    repo.teach("port is 3000");
    let path = repo.stored_path(MAIN, ".event");
    repo.commit_by_hand(MAIN, &[(&path, None)]);
    repo.teach("api owner ops");
    let report = repo.typed("fsck").exits(1).to_string();
    assert!(report.contains(&format!("drops or alters {path}")), "{report}");
}

#[test]
fn fsck_finds_a_blob_that_does_not_match_its_id() {
    for suffix in [".claim", ".event"] {
        let repo = Repo::project();
        repo.teach("port is 3000");
        let path = repo.stored_path(MAIN, suffix);
        let blob = repo.git(&["show", &format!("{MAIN}:{path}")]);
        let misnamed = format!("{}.{}{suffix}", path.split('.').next().unwrap(), "0".repeat(64));
        repo.commit_by_hand(MAIN, &[(&misnamed, Some(&blob))]);
        let report = repo.typed("fsck").exits(1).to_string();
        assert!(report.contains(&misnamed) && report.contains("match its id"), "{report}");
    }
}

#[test]
fn a_batch_that_is_compressed_in_several_runs_makes_one_pack_that_git_verifies() {
    let repo = Repo::project();
    let notes: Vec<String> = (0..40).map(|n| format!("note {n} {}end", "of some length ".repeat(14_000))).collect();
    let line = |note: &String| serde_json::json!({"subject": &note[..7], "predicate": "says", "object": note});
    repo.write_batch(notes.iter().map(line)).success();
    repo.run("sh", &["-c", "git verify-pack .git/objects/pack/*.idx"], "").success();
    repo.git(&["fsck", "--strict"]);
    let stored = repo.ask("list", "object");
    assert!(stored.len() == notes.len() && notes.iter().all(|note| stored.contains(note)));
}
