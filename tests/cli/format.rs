//! The format's version, and kinds of event that this version does not know.

use crate::origin::assert_sound;
use crate::team::{MAIN, Team};
use crate::world::Repo;

fn version(repo: &Repo, name: &str) -> String {
    repo.git(&["show", &format!("{name}:format")])
}

/// Makes main a store of format 1 that holds the same claims.
fn lower(repo: &Repo) {
    repo.commit_by_hand(MAIN, &[("format", Some("version = 1\n"))]);
    let root = repo.git(&["commit-tree", "-m", "Start", &format!("{MAIN}^{{tree}}")]);
    repo.git(&["update-ref", MAIN, &root]);
}

fn stored_event(repo: &Repo, key_path: &str, blob: &str) -> String {
    let directory_and_key = key_path.split('.').next().unwrap();
    let path = format!("{directory_and_key}.{}.event", blake3::hash(blob.as_bytes()));
    repo.commit_by_hand(MAIN, &[(&path, Some(blob))]);
    path
}

#[test]
fn reading_keeps_the_format_and_the_first_write_raises_it() {
    let repo = Repo::project();
    repo.teach("server port 3000");
    lower(&repo);
    for read in ["list", "status", "search port", "fsck", "write server port 3000"] {
        repo.typed(read).success();
    }
    assert_eq!(version(&repo, MAIN), "version = 1");

    repo.as_agent("scout").teach("admin port 8080");
    assert_eq!(version(&repo, "refs/lore/agent/scout"), "version = 2");
    assert_eq!(version(&repo, MAIN), "version = 1");
    repo.typed("promote scout").success();
    assert_eq!(version(&repo, MAIN), "version = 2");
    assert_eq!(repo.json(&["promote", "scout"])["commit"], serde_json::Value::Null);
    assert_sound(&repo);

    repo.typed("export --format jsonl --out all.jsonl").success();
    let copy = repo.world.repo("copy");
    copy.typed("import ../project/all.jsonl").success();
    assert_eq!(copy.tip(MAIN), repo.tip(MAIN));
}

#[test]
fn a_merge_keeps_the_higher_format_from_either_side() {
    for raised_syncs_first in [true, false] {
        let team = Team::unshared();
        let raised = &team.dev;
        raised.teach("server port 3000");
        lower(raised);
        raised.sync();
        let behind = team.member("behind");
        behind.commit_by_hand(MAIN, &[("note", Some("kept\n"))]);
        raised.teach("admin port 8080");
        let order =
            if raised_syncs_first { [raised, &behind, raised] } else { [&behind, raised, &behind] };
        for clone in order {
            clone.sync();
        }
        for clone in [raised, &behind] {
            assert_eq!(version(clone, MAIN), "version = 2");
            assert_eq!(clone.git(&["ls-tree", "--name-only", MAIN]), "format\nkeys\nnote");
            assert_sound(clone);
        }
    }
}

#[test]
fn a_commit_that_lowers_the_format_is_damage() {
    let repo = Repo::project();
    repo.commit_by_hand(MAIN, &[("format", Some("version = 1\n"))]);
    assert!(repo.typed("fsck").to_string().contains("lowers the format version"));
}

#[test]
fn revert_and_purge_cover_a_kind_that_they_do_not_know() {
    let repo = Repo::project();
    let id = repo.teach("server port 3000");
    let blob = format!(
        "kind = \"starred\"\nclaim = \"{id}\"\nby = \"agent\"\nagent = \"scout\"\n\
         session = \"run-7\"\nstars = 5\n"
    );
    let path = stored_event(&repo, &repo.stored_path(MAIN, ".claim"), &blob);
    let undone = || {
        repo.json(&["blame", &id])["claims"][0]["events"].to_string().contains("\"undone\":true")
    };
    assert!(!undone());
    repo.typed("revert --session run-7").success();
    assert!(undone());

    repo.lore(&["purge", &id, "--yes"]).success();
    assert!(!repo.git(&["ls-tree", "-r", "--name-only", MAIN]).contains(&path));
    assert_sound(&repo);
}
