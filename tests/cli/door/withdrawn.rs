//! Text that was taken back before it left.

use super::{notes, push_code, teammate_of};
use crate::origin::{MAIN, Origin, traces};
use crate::shorthand::{columns, words};

#[test]
fn what_was_retracted_reverted_or_edited_away_stays_and_can_come_back() {
    let (origin, ann) = Origin::start();
    let retracted = ann.teach("MARK-title gotcha MARK-retracted --when MARK-cue");
    ann.typed(&format!("talk {retracted} MARK-comment")).success();
    ann.typed(&format!("retract {retracted} --reason MARK-reason")).success();
    let commit = ann.change("write Reverted gotcha MARK-reverted --falsifier MARK-falsifier");
    let revert = ann.change(&format!("revert {commit} --reason MARK-why"));
    let edited = ann.teach("Edited gotcha MARK-edited --when deploying");
    ann.typed(&format!("edit {edited} --pin")).success();
    ann.typed(&format!("talk {edited} Discussed")).success();
    ann.typed(&format!("supersede {edited} Public")).success();
    let renamed = ann.teach("MARK-old-title gotcha Renamed");
    ann.typed(&format!("rename {renamed} Title")).success();
    let cued = ann.teach("Cued gotcha Text --when MARK-first-cue --falsifier MARK-wrong");
    ann.typed(&format!("edit {cued} --when testing")).success();
    ann.typed("write Cued gotcha Text --falsifier Never").success();
    push_code(&ann);

    assert!(!origin.serves("MARK"), "{}", origin.served());
    let bob = teammate_of(&origin, &ann, "bob");
    assert_eq!(
        notes(&bob),
        [
            "Cued Text 2 Never null testing",
            "Edited Public 2 null true deploying",
            "Title Renamed 2 null null null"
        ]
    );
    assert_eq!(bob.ask("list --all", "id").len(), 3);
    assert!(origin.serves("Discussed"));
    assert!(ann.typed(&format!("blame {retracted}")).success().stdout.contains("MARK-reason"));
    assert_eq!(ann.json(&["status"])["unpushed"], 0);

    ann.change(&format!("revert {revert}"));
    ann.typed("sync").success();
    let carol = teammate_of(&origin, &ann, "carol");
    assert!(carol.ask("list", "object falsifier").contains(&"MARK-reverted MARK-falsifier".into()));
    assert!(!origin.serves("MARK-retracted"));
}

#[test]
fn a_value_that_stays_still_ends_the_one_that_it_replaced() {
    let (origin, ann) = Origin::start();
    ann.teach("port is 3000");
    ann.teach("host is alpha");
    ann.typed("sync").success();
    let port = ann.teach("port is MARK-port");
    ann.typed(&format!("retract {port}")).success();
    let host = ann.change("write host is MARK-host");
    ann.change(&format!("revert {host}"));
    ann.typed("sync").success();
    assert!(!origin.serves("MARK"));
    let bob = teammate_of(&origin, &ann, "bob");
    assert_eq!(bob.ask("list --all", "object state"), ["alpha active", "3000 superseded"]);
}

#[test]
fn a_retraction_that_nobody_saw_ends_no_teammates_claim() {
    for is_key_known in [false, true] {
        let (origin, ann) = Origin::start();
        if is_key_known {
            ann.teach("port is 3000");
            ann.typed("sync").success();
        }
        let wrong = ann.teach("port is 8080");
        ann.typed(&format!("retract {wrong}")).success();
        ann.typed("sync").success();
        assert!(ann.ask("list --all", "object state").contains(&"8080 retracted".into()));
        ann.as_agent("scout").refuses(&words("write port is 8080"), "retracted this note");

        let bob = origin.join("bob");
        bob.teach("port is 8080");
        for clone in [&bob, &ann, &bob] {
            clone.typed("sync").success();
            assert_eq!(clone.ask("list", "object state"), ["8080 active"]);
        }
    }
}

#[test]
fn what_has_left_is_withdrawn_in_the_open() {
    let (origin, ann) = Origin::start();
    let id = ann.teach("port is 3000");
    ann.typed("sync").success();
    ann.typed(&format!("retract {id} --reason moved")).success();
    ann.typed("sync").success();
    assert_eq!(origin.bare.git(&["rev-parse", MAIN]), ann.git(&["rev-parse", MAIN]));
    assert!(origin.serves("moved"));
}

#[test]
fn copies_keep_their_writers_and_a_clone_that_holds_text_back_comes_to_rest() {
    let (origin, ann) = Origin::start();
    let bob = origin.join("bob");
    let typo = ann.teach("Build gotcha MARK");
    ann.typed(&format!("supersede {typo} Mended")).success();
    ann.as_agent("scout").teach("PORT is 3000 --file src/server.js:1-1");
    ann.typed("promote scout").success();
    assert_eq!(ann.json(&words("sync --dry-run"))["pushed"]["claims"], 2);
    assert_eq!(ann.json(&["sync"])["pushed"]["claims"], 2);
    bob.teach("host is alpha");
    bob.typed("sync").success();
    ann.typed("sync").success();

    let tip = origin.bare.git(&["rev-parse", MAIN]);
    for clone in [&ann, &bob, &ann] {
        let sync = clone.json(&["sync"]);
        assert_eq!([&sync["pulled"]["commits"], &sync["pushed"]["commits"]], [0, 0]);
        assert_eq!(clone.json(&["status"])["unpushed"], 0);
        assert_eq!(
            columns(&clone.json(&words("log --session scout"))["commits"], "title"),
            ["Write PORT (is)"]
        );
    }
    assert_eq!(origin.bare.git(&["rev-parse", MAIN]), tip);

    bob.typed("revert --session scout").success();
    bob.typed("sync").success();
    ann.typed("sync").success();
    assert_eq!(ann.ask("list", "object"), ["Mended", "alpha"]);
}

#[test]
fn a_commit_with_a_redacted_event_can_be_blamed_and_reverted() {
    let (origin, ann) = Origin::start();
    let id = ann.teach("Build gotcha Text --when MARK");
    ann.typed(&format!("edit {id} --when building")).success();
    ann.typed("sync").success();
    let bob = teammate_of(&origin, &ann, "bob");
    let written = bob.git(&["log", "--format=%H", "--grep=^Write", MAIN]);
    assert!(bob.typed(&format!("blame {id} --json")).success().stdout.contains(&written));
    bob.change(&format!("revert {written}"));
    for clone in [&bob, &ann] {
        clone.typed("sync").success();
        assert_eq!(clone.ask("list --all", "state"), ["retracted"]);
    }
    assert!(!origin.serves("MARK"));
}

#[test]
fn an_earlier_value_leaves_with_the_one_that_starts_later() {
    let (origin, ann) = Origin::start();
    ann.teach("VAT percent nineteen");
    let typo = ann.teach("VAT percent MARK --valid-from 2099-01-01");
    ann.typed(&format!("supersede {typo} twentyone")).success();
    ann.typed("sync").success();
    assert!(!origin.serves("MARK"));
    assert!(origin.join("bob").typed("context VAT").success().stdout.contains("nineteen"));
}

#[test]
fn an_agents_ref_passes_the_same_door() {
    let (origin, ann) = Origin::start();
    let on_main = ann.teach("MARK-main gotcha Text");
    ann.typed(&format!("retract {on_main}")).success();
    let scout = ann.as_agent("scout");
    scout.teach("Build gotcha MARK-draft");
    for text in ["First", "Second"] {
        scout.teach(&format!("Build gotcha {text}"));
        ann.typed("sync --agent scout").success();
    }
    assert!(!origin.serves("MARK"));
    let bob = origin.join("bob");
    bob.typed("sync --agent scout").success();
    bob.typed("promote scout").success();
    assert_eq!(bob.ask("list --all", "object state"), ["Second draft", "First superseded"]);
}

#[test]
fn a_proposal_leaves_with_the_push_that_carries_its_entry() {
    let (origin, ann) = Origin::start();
    ann.git(&words("switch -qc work"));
    let scout = ann.as_agent("scout");
    scout.teach("Dropped gotcha MARK");
    scout.typed("propose").success();
    std::fs::remove_file(ann.dir.join(".lore.md")).unwrap();
    scout.teach("Kept gotcha Proposed");
    scout.typed("propose").success();
    ann.commit_all("Propose");
    assert_eq!(ann.json(&["sync"])["waiting"], 2);
    assert!(!origin.serves("Proposed"));

    ann.git(&words("push -q -u origin work"));
    assert_eq!(origin.join("bob").ask("list --all", "object state"), ["Proposed draft"]);
    assert!(!origin.serves("MARK"));
}

#[test]
fn a_task_that_a_later_plan_left_out_stays() {
    let (origin, ann) = Origin::start();
    for deliverable in ["MARK", "Public"] {
        let tasks =
            format!(r#"[{{"id": "a", "deliverable": "{deliverable}", "files": ["a.js"]}}]"#);
        ann.run("git-lore", &words("work plan up --tasks -"), tasks).success();
    }
    ann.typed("sync").success();
    assert!(!origin.serves("MARK"));
    assert!(origin.join("bob").typed("work show up").success().stdout.contains("Public"));
}

#[test]
fn a_purge_reaches_what_left_of_a_version_that_stayed() {
    let (origin, ann) = Origin::start();
    let first = ann.teach("Build gotcha Typo");
    ann.typed(&format!("talk {first} MARK")).success();
    ann.typed(&format!("supersede {first} Mended")).success();
    ann.typed("sync").success();
    assert!(origin.serves("MARK"));
    let bob = origin.join("bob");
    ann.typed(&format!("purge --yes {first}")).success();
    bob.typed("sync").success();
    assert!(!origin.serves("MARK"));
    for clone in [&ann, &bob] {
        assert_eq!(traces(clone, "MARK"), [""; 0]);
    }
    assert_eq!(teammate_of(&origin, &ann, "carol").live(), ["Build gotcha Mended active"]);
}

#[test]
fn forged_copies_that_name_each_other_count_for_nothing() {
    let (_, ann) = Origin::start();
    ann.teach("port is 3000");
    let claim = ann.stored_path(MAIN, ".claim");
    let (key, _) = claim.split_once('.').unwrap();
    let ids = ["a", "b"].map(|digit| digit.repeat(64));
    for (own, other) in [(&ids[0], &ids[1]), (&ids[1], &ids[0])] {
        let blob = format!("kind = \"undone\"\noverrides = [\"{other}\"]\n");
        let path =
            format!("{key}.{own}.{}.redacted", &blake3::hash(blob.as_bytes()).to_hex()[..16]);
        ann.commit_by_hand(MAIN, &[(&path, Some(&blob))]);
    }
    assert_eq!(ann.ask("list", "object state"), ["3000 active"]);
    let written = ann.git(&["rev-parse", MAIN]);
    ann.lore(&["revert", &written]);
    assert_eq!(ann.ask("list", "object state"), ["3000 active"]);
}

#[test]
fn a_remote_cannot_pass_a_note_off_as_personal() {
    let (origin, ann) = Origin::start();
    let bob = origin.join("bob");
    let id = ann.teach("port is 3000");
    let claim = ann.stored_path(MAIN, ".claim");
    let (key, _) = claim.split_once('.').unwrap();
    let blob = format!("kind = \"observed\"\nclaim = \"{id}\"\npersonal = true\n");
    let path = format!("{key}.{}.event", blake3::hash(blob.as_bytes()));
    ann.commit_by_hand(MAIN, &[(&path, Some(&blob))]);
    ann.git(&["push", "-q", "--no-verify", "origin", MAIN]);
    bob.typed("sync").explains("personal note");
    assert_eq!(bob.live(), [""; 0]);
}

#[test]
fn a_teammates_revert_goes_back_to_what_the_team_had() {
    for revert in ["revert main", "revert --session second"] {
        let (origin, ann) = Origin::start();
        ann.teach("port is 3000");
        ann.typed("sync").success();
        ann.teach("port is MARK-one");
        ann.teach("port is MARK-two");
        ann.as_agent("second").teach("port is 3000. --file src/server.js:1");
        ann.typed("promote second --approve").success();
        ann.typed("sync").success();
        let bob = origin.join("bob");
        bob.change(revert);
        if revert == "revert main" {
            assert_eq!(bob.ask("list", "object state"), ["3000 active", "3000. draft"]);
            bob.change("revert --session second");
        }
        for clone in [&bob, &ann] {
            clone.typed("sync").success();
            assert_eq!(clone.live(), ["port is 3000 active"]);
        }
        assert!(!origin.serves("MARK"));
    }
}

#[test]
fn a_teammate_cannot_revert_to_a_title_that_never_left() {
    let (origin, ann) = Origin::start();
    let id = ann.teach("MARK gotcha Text");
    ann.typed(&format!("rename {id} Title")).success();
    ann.typed("sync").success();
    origin.join("bob").refuses(&["revert", "main"], "never sent");
}

#[test]
fn the_grounds_of_what_was_withdrawn_stay_at_every_later_sync() {
    let (origin, ann) = Origin::start();
    ann.teach("host is alpha");
    ann.typed("sync").success();
    let commit = ann.change("write host is beta");
    ann.change(&format!("revert {commit} --reason MARK-why"));
    ann.write("MARK.txt", "one\n");
    let id = ann.teach("Build gotcha Text --file MARK.txt:1");
    ann.typed(&format!("retract {id} --reason MARK-reason")).success();
    ann.teach("Build gotcha Text");
    for _ in 0..2 {
        ann.typed("sync").success();
    }
    assert!(!origin.serves("MARK"), "{}", origin.served());
    teammate_of(&origin, &ann, "bob");
}

#[test]
fn the_log_shows_each_change_once_after_a_purge_too() {
    let (_origin, ann) = Origin::start();
    let leak = ann.teach("vault is open");
    let typo = ann.teach("Build gotcha Typo");
    ann.typed(&format!("retract {typo}")).success();
    ann.teach("port is 3000");
    ann.typed("sync").success();
    ann.typed(&format!("purge --yes {leak}")).success();
    assert_eq!(ann.typed("log").stdout.matches("Write port").count(), 1);
}

#[test]
fn a_rejection_reaches_the_team_without_the_notes_text_and_its_revert_does_too() {
    let (origin, ann) = Origin::start();
    let bob = origin.join("bob");
    let note = ["write", "Database", "gotcha", "Skip the migrations."];
    ann.as_agent("scout").lore(&note).success();
    ann.run("git-lore", &["review"], "r\nThey are needed\n").success();
    ann.as_agent("codex").refuses(&note, "They are needed");
    let rejection = ann.plain("rev-parse refs/lore/main");
    let sync = || [&ann, &bob].map(|clone| clone.typed("sync").success());
    sync();
    assert!(!origin.serves("migrations") && !origin.serves("Database") && !origin.serves("needed"));
    bob.as_agent("codex").refuses(&note, "retracted this note");
    bob.typed("fsck").success();

    ann.change(&format!("revert {rejection}"));
    sync();
    bob.as_agent("codex").lore(&note).success();
}
