//! Taking a leaked secret out of every clone and the remote.

use serde_json::json;

use crate::origin::{MAIN, Origin, assert_sound, sign_with_new_key, traces};
use crate::shorthand::words;
use crate::transcript::Transcript;
use crate::world::Repo;

/// Of no shape that the check for credentials knows, as a real leak would be.
const SECRET: &str = "zebra9quartz7";

fn leak(repo: &Repo) -> String {
    repo.learn(&["vault", "opens_with", SECRET])
}

#[track_caller]
fn purge(repo: &Repo, id: &str) -> String {
    repo.lore(&["purge", "--yes", id]).success().stderr
}

#[track_caller]
fn assert_gone(origin: &Origin, repo: &Repo) {
    assert_eq!(traces(repo, SECRET), [""; 0]);
    assert!(!origin.serves(SECRET));
    assert_sound(repo);
    origin.bare.git(&words("fsck --strict"));
    assert_eq!(repo.ask(&format!("search {SECRET} --all-agents --drafts --stale"), "id"), [""; 0]);
}

#[test]
fn it_asks_first_and_is_for_people() {
    let repo = Repo::project();
    let id = leak(&repo);
    let before = repo.all_refs();
    for answer in ["", "\n", "no\n"] {
        let output = repo.run("git-lore", &["purge", &id], answer).exits(1);
        insta::allow_duplicates! {
            insta::assert_snapshot!(output.trimming_prompts(), @r#"
            --- stderr
            note: taken for the secret: "zebra9quartz7"; name it yourself with `git lore purge efca4219ad --secret-from -`
            Purge efca4219ad vault (opens_with) and rewrite memory history, here and on the remote? [y/N]
            error: nothing was purged
            hint: answer `y`, or pass `--yes`
            --- exit 1
            "#);
        }
    }
    repo.as_agent("scout").refuses(&["purge", "--yes", &id], "purge");
    repo.refuses(&words("purge --yes 0123456789"), "0123456789");
    repo.lore(&["purge", "--dry-run", &id]).success();
    assert_eq!(repo.all_refs(), before);

    let output = repo.run("git-lore", &["purge", &id], "y\n");
    insta::assert_snapshot!(output.trimming_prompts(), @r#"
    Purged claim efca4219ad
    --- stderr
    note: taken for the secret: "zebra9quartz7"; name it yourself with `git lore purge efca4219ad --secret-from -`
    Purge efca4219ad vault (opens_with) and rewrite memory history, here and on the remote? [y/N]
    note: rotate the secret: clones that fetched it have it until they sync
    note: check .lore.md and its history too (`git log -p -- .lore.md`); code history is not rewritten
    "#);
    assert_eq!(traces(&repo, SECRET), [""; 0]);
}

#[test]
fn the_secret_goes_from_whichever_field_held_it() {
    let (origin, repo) = Origin::start();
    // A secret that was purged cannot leak again, so each round has its own.
    let secret = |round: usize| format!("{round}{SECRET}{round}");
    repo.write("notes.txt", format!("the door opens with {}\n", secret(2)));
    let leaks: [&dyn Fn() -> String; 5] = [
        &|| repo.learn(&[&secret(0), "opens", "vault"]),
        &|| repo.learn(&["vault", "opens_with", &secret(1)]),
        &|| repo.teach("door is locked --file notes.txt:1-1"),
        &|| {
            let id = repo.teach("gate is open");
            repo.typed("sync").success();
            repo.lore(&["retract", &id, "--reason", &secret(3)]).success();
            id
        },
        &|| {
            let id = repo.teach("hatch is open");
            repo.typed("sync").success();
            repo.lore(&["revert", "main", "--reason", &secret(4)]).success();
            id
        },
    ];
    for (round, leak) in leaks.into_iter().enumerate() {
        let id = leak();
        repo.teach(&format!("later{round} is kept"));
        repo.typed("sync").success();
        repo.typed("search vault").success();
        if round % 2 == 1 {
            repo.git(&words("gc -q"));
        }
        // Cited lines never leave.
        assert!(origin.serves(SECRET) == (round != 2) && !traces(&repo, SECRET).is_empty());
        purge(&repo, &id);
        assert_gone(&origin, &repo);
        assert_eq!(repo.live().len(), round + 1);
    }
    assert_eq!(origin.join("newcomer").live(), repo.live());
}

#[test]
fn agents_refs_on_the_remote_are_cleaned_in_either_layout() {
    for config in [&[][..], &["lore.remoteRef=refs/heads/lore"]] {
        let (origin, repo) = Origin::start_with(config);
        let other = origin.join("other");
        let id = leak(&repo.as_agent("scout"));
        repo.as_agent("scout").teach("scout is busy");
        repo.typed("sync --agent scout").success();
        other.git(&words("pull -q"));
        other.typed("sync --agent scout").success();
        repo.git(&words("pull -q"));
        assert!(origin.serves(SECRET));

        purge(&repo, &id);
        assert_gone(&origin, &repo);
        other.typed("sync --agent scout").success();
        assert_gone(&origin, &other);
        assert_eq!(other.as_agent("scout").live(), ["scout is busy draft"]);
    }
}

#[test]
fn a_clone_that_only_fetched_an_agents_ref_drops_it_too() {
    let (origin, repo) = Origin::start();
    let other = origin.join("other");
    let id = leak(&repo.as_agent("scout"));
    repo.typed("sync --agent scout").success();
    other.git(&words("pull -q"));
    assert!(!traces(&other, SECRET).is_empty());
    purge(&repo, &id);
    other.typed("sync").success();
    assert_gone(&origin, &other);
}

#[test]
fn the_users_own_unreachable_objects_survive() {
    let (origin, repo) = Origin::start();
    let id = leak(&repo);
    let store = |text: &str| {
        repo.run("git", &words("hash-object -w --stdin"), text).success().stdout.trim().to_owned()
    };
    let packed = store("a dropped stash");
    repo.git(&["tag", "held", &packed]);
    repo.git(&words("repack -q -a -d"));
    repo.git(&words("tag -d held"));
    let loose = store("a file that was once staged");
    purge(&repo, &id);
    assert_gone(&origin, &repo);
    assert_eq!(repo.git(&["cat-file", "blob", &packed]), "a dropped stash");
    assert_eq!(repo.git(&["cat-file", "blob", &loose]), "a file that was once staged");
}

#[test]
fn a_ref_of_the_users_that_keeps_the_old_history_is_named_and_left_whole() {
    let repo = Repo::project();
    let id = leak(&repo);
    repo.git(&["tag", "backup", MAIN]);
    assert!(purge(&repo, &id).contains("refs/tags/backup"));
    assert_sound(&repo);
}

#[test]
fn a_checkout_of_the_old_history_is_named_and_left_whole() {
    let repo = Repo::project();
    let id = leak(&repo);
    repo.git(&["worktree", "add", "-q", "--detach", "../look", MAIN]);
    assert!(purge(&repo, &id).contains("detached HEAD"));
    assert_sound(&repo.in_dir("../look"));
}

#[test]
fn a_purge_that_someone_else_finishes_clears_what_was_fetched_meanwhile() {
    let (origin, repo) = Origin::start();
    let id = leak(&repo);
    repo.typed("sync").success();
    let other = origin.join("other");
    origin.while_offline(|| drop(repo.lore(&["purge", "--yes", &id]).exits(1)));
    repo.typed("sync --pull").success();
    purge(&other, &id);
    repo.typed("sync").success();
    assert_gone(&origin, &repo);
}

#[test]
fn what_it_superseded_stays_superseded() {
    let (origin, repo) = Origin::start();
    repo.teach("vault opens_with knocking");
    repo.typed("sync").success();
    let id = leak(&repo);
    repo.typed("sync").success();
    let other = origin.join("other");
    purge(&repo, &id);
    other.typed("sync").success();
    for clone in [repo, other] {
        assert_eq!(clone.ask("list --all", "object state"), ["knocking superseded"]);
    }
}

#[test]
fn a_stale_clone_keeps_its_work_and_never_sends_the_text_back() {
    for catch_up in ["lore sync", "pull -q", "push -q"] {
        let (origin, repo) = Origin::start();
        let id = leak(&repo);
        repo.typed("sync").success();
        let stale = origin.join("stale");
        stale.teach("server port 3000");
        stale.as_agent("scout").teach("admin port 8080 --file src/server.js:2-2");
        stale.typed("search vault").success();
        purge(&repo, &id);

        stale.git(&words(catch_up));
        assert_eq!(stale.live(), ["server port 3000 active"], "{catch_up}");
        assert_gone(&origin, &stale);
        assert_eq!(
            stale.as_agent("scout").live(),
            ["admin port 8080 active", "server port 3000 active"]
        );
        stale.typed("promote scout").success();
        let output = stale.typed("sync --agent scout").success();
        assert!(!output.stderr.contains("backwards"), "{output}");
        repo.typed("sync").success();
        assert_gone(&origin, &repo);
        assert_eq!(repo.live(), ["admin port 8080 active", "server port 3000 active"]);
    }
}

#[test]
fn a_purge_made_offline_is_finished_later() {
    let (origin, repo) = Origin::start();
    let id = leak(&repo);
    repo.typed("sync").success();
    let other = origin.join("other");
    origin.while_offline(|| {
        drop(repo.lore(&["purge", "--yes", &id]).explains("purged here, but not on the remote"))
    });
    assert_eq!(traces(&repo, SECRET), [""; 0]);
    other.teach("server port 3000");
    other.typed("sync").success();

    repo.typed("sync --push").explains("has not merged");
    repo.typed("sync").success().notes("finished a purge");
    assert_eq!(repo.live(), ["server port 3000 active"]);
    assert_gone(&origin, &repo);
    other.typed("sync").success();
    assert_gone(&origin, &other);
    assert_eq!(other.live(), ["server port 3000 active"]);
}

#[test]
fn a_tombstone_that_arrives_beside_its_text_blocks_nobody() {
    let (origin, repo) = Origin::start();
    let id = leak(&repo);
    repo.typed("sync").success();
    let other = origin.join("other");
    other.teach("server port 3000");
    let path = repo.stored_path(MAIN, ".claim");
    let tombstone =
        format!("purged/{}", path.rsplit('/').next().unwrap().trim_end_matches(".claim"));
    repo.commit_by_hand(MAIN, &[(&tombstone, Some(&format!("claim = \"{id}\"\n")))]);
    repo.git(&["push", "-q", "origin", MAIN]);

    other.typed("sync").success().notes("finished a purge");
    assert_gone(&origin, &other);
    assert_eq!(other.live(), ["server port 3000 active"]);
}

#[test]
fn it_cannot_be_written_or_imported_again() {
    let repo = Repo::project();
    let id = leak(&repo);
    repo.typed("export").success();
    purge(&repo, &id);
    repo.refuses(&["write", "vault", "opens_with", SECRET], "purged");
    repo.as_agent("scout").refuses(&["write", "vault", "opens_with", SECRET], "purged");
    repo.write_batch([json!({"subject": "vault", "predicate": "opens_with", "object": SECRET})])
        .explains("purged");
    assert!(repo.read(".lore.md").contains(SECRET));
    repo.typed("import").success();
    assert_eq!(traces(&repo, SECRET), [""; 0]);
    repo.teach("vault opens_with a-key");
}

#[test]
fn signed_history_stays_signed_and_is_not_doubled() {
    let (origin, repo) = Origin::start();
    let stale = origin.join("stale");
    for clone in [&repo, &stale] {
        sign_with_new_key(clone, true);
        clone.git(&words("config lore.requireSigned true"));
    }
    let id = leak(&repo);
    repo.teach("server port 3000");
    repo.typed("sync").success();
    stale.typed("sync").success();
    stale.teach("admin port 8080");
    purge(&repo, &id);
    stale.typed("sync").success();
    repo.typed("sync").success();
    assert_gone(&origin, &stale);
    assert_eq!(repo.live(), ["admin port 8080 active", "server port 3000 active"]);
    let log = repo.git(&["log", "--min-parents=1", "--format=%G? %s", MAIN]);
    assert!(
        log.lines().all(|line| line.starts_with("G ")) && log.matches("server (port)").count() == 1,
        "{log}"
    );
}

#[test]
fn copies_in_the_read_log_and_of_the_exported_file_go_too() {
    let (_origin, repo) = Origin::start();
    let id = repo.teach("vault phrase opensesame");
    repo.typed("search opensesame").success();
    repo.typed("export").success();
    repo.lore(&["purge", "--yes", &id]).success();
    assert_eq!(traces(&repo, "opensesame"), Vec::<String>::new());
}

#[test]
fn two_clones_purge_different_claims_without_a_sync_between() {
    let (origin, repo) = Origin::start();
    let (first, second) = (leak(&repo), repo.teach("gate opens_with otter4plum2"));
    repo.typed("sync").success();
    let other = origin.join("other");
    purge(&repo, &first);
    purge(&other, &second);
    assert!(!origin.serves(SECRET) && !origin.serves("otter4plum2"));
    repo.teach("server port 3000");
    for clone in [&repo, &other] {
        clone.typed("sync").success();
        assert_gone(&origin, clone);
        assert_eq!(clone.live(), ["server port 3000 active"]);
    }
}

#[test]
fn a_value_stays_superseded_whoever_saw_it_replaced() {
    let (origin, repo) = Origin::start();
    repo.teach("vault opens_with knocking");
    repo.typed("sync").success();
    let (behind, offline) = (origin.join("behind"), origin.join("offline"));
    let id = leak(&repo);
    repo.typed("sync").success();
    offline.teach("vault opens_with whistling");
    leak(&offline);

    purge(&behind, &id);
    for clone in [&offline, &repo, &behind] {
        clone.typed("sync").success();
        assert_eq!(clone.ask("list --all", "object state")[0], "knocking superseded");
        assert_eq!(clone.live(), [""; 0]);
    }
    assert_eq!(offline.ask("list --all", "object state")[1], "whistling superseded");
}

#[test]
fn a_value_that_lost_a_merge_to_it_stays_superseded() {
    let repo = Repo::project();
    repo.write("notes.txt", format!("{SECRET}\n"));
    repo.commit_all("Add notes");
    let id =
        repo.as_agent("scout").teach(&format!("vault opens_with {SECRET} --file notes.txt:1-1"));
    repo.teach("vault opens_with knocking");
    repo.typed("promote scout").success();
    purge(&repo, &id);
    assert_eq!(repo.ask("list --all", "object state"), ["knocking superseded"]);
}

#[test]
fn a_value_that_a_revert_brought_back_stays_live() {
    for reverts_in_the_purging_clone in [true, false] {
        let (origin, repo) = Origin::start();
        repo.teach("vault opens_with knocking");
        repo.typed("sync").success();
        let id = leak(&repo);
        repo.typed("sync").success();
        let other = origin.join("other");
        if reverts_in_the_purging_clone { &repo } else { &other }.typed("revert main").success();
        purge(&repo, &id);
        for clone in [&other, &repo] {
            clone.typed("sync").success();
            assert_eq!(clone.live(), ["vault opens_with knocking active"]);
        }
    }
}

#[test]
fn a_forks_tombstone_rewrites_the_teams_remote_only_when_a_person_confirms_it() {
    let (origin, repo) = Origin::start();
    let id = leak(&repo);
    repo.typed("sync").success();
    let fork = origin.join("fork");
    origin.while_offline(|| drop(fork.lore(&["purge", "--yes", &id]).exits(1)));
    repo.git(&words("remote add fork ../fork"));
    repo.typed("sync --pull fork").success();

    repo.typed("sync").explains("purged elsewhere").notes(&format!("git lore purge {}", &id[..10]));
    assert!(origin.serves(SECRET));
    purge(&repo, &id[..10]);
    assert_gone(&origin, &repo);
}

#[test]
fn an_offline_purge_reaches_agents_refs_on_the_remote_with_the_next_sync() {
    let (origin, repo) = Origin::start();
    let id = leak(&repo.as_agent("scout"));
    repo.typed("sync --agent scout").success();
    origin.while_offline(|| drop(repo.lore(&["purge", "--yes", &id]).exits(1)));
    repo.typed("sync").success();
    assert_gone(&origin, &repo);
}

#[test]
fn it_names_the_claims_that_quote_the_text_in_any_field() {
    let (origin, repo) = Origin::start();
    let other = origin.join("other");
    let id = repo.learn(&["login", "note", &format!("Sign in as admin with `{SECRET}`.")]);
    let mut copies = vec![
        repo.teach(&format!("server port 1 --falsifier {SECRET}")),
        repo.teach(&format!("door opens_with {SECRET}")),
        repo.teach("gate is open"),
    ];
    repo.typed("sync").success();
    repo.lore(&["retract", &copies[2], "--reason", &format!("it needs {SECRET}")]).success();
    repo.learn(&["admin", "note", "Sign in as admin."]);
    repo.typed("sync").success();

    copies.sort();
    assert_eq!(other.json(&["purge", "--yes", &id])["copies"], json!(copies));
}

#[test]
fn it_offers_to_clear_the_text_from_sessions() {
    let repo = Repo::project();
    let transcript = Transcript::new(&repo, "s1")
        .user(&format!("The vault opens with {SECRET}, remember"))
        .say("Noted.");
    transcript.save();
    repo.typed("sessions index").success();
    let second = leak(&repo);
    let kept = purge(&repo, &repo.teach(&format!("door opens_with {SECRET}")));
    assert!(kept.contains("git lore sessions forget s1"), "{kept}");
    assert_eq!(repo.hits(SECRET, "session_id"), ["s1"]);

    repo.run("git-lore", &["purge", &second], "y\ny\n")
        .success()
        .notes("cleared the text from 1 stored session");
    repo.typed("sessions index --rebuild").success();
    assert_eq!(repo.hits(SECRET, "session_id"), [""; 0]);
    repo.typed("sessions show s1").says("The vault opens with [redacted: purged], remember");
    for file in walkdir::WalkDir::new(repo.session_store()).into_iter().map(Result::unwrap) {
        let bytes = std::fs::read(file.path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(SECRET), "{}", file.path().display());
    }
}

#[test]
fn a_sync_finishes_the_purge_of_a_credential_that_it_would_refuse() {
    let (origin, repo) = Origin::start();
    let id = repo.teach("vault opens_with knocking");
    let event = format!(
        "kind = \"commented\"\nclaim = \"{id}\"\nreason = \"ghp_{}\"\n",
        "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    );
    let path = repo
        .stored_path(MAIN, ".claim")
        .replace(&format!("{id}.claim"), &format!("{}.event", blake3::hash(event.as_bytes())));
    repo.commit_by_hand(MAIN, &[(&path, Some(&event))]);
    repo.git(&["push", "-q", "--no-verify", "origin", MAIN]);
    origin.while_offline(|| drop(repo.lore(&["purge", "--yes", &id]).exits(1)));
    repo.typed("sync").success().notes("finished a purge");
    assert!(!origin.serves("ghp_"));
}
