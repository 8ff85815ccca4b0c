//! What becomes of a branch's notes when it is merged, renamed or given up.

use serde_json::json;

use crate::pair::{LIMITER, NOTE, Pair};
use crate::review::{queue, review};
use crate::world::Repo;

const WAIT: &str = "def wait(n):\n    base = 2\n    cap = 60\n    return min(cap, base ** n)\n";

#[test]
fn a_merged_branchs_note_is_never_elsewhere_whatever_review_did_to_its_lines() {
    let rewritten = "class Backoff(Policy):\n    pass\n";
    let reviews = [
        ("wait.py", "", WAIT.replace("60", "30")),
        ("lim.py", LIMITER, WAIT.replace("60", "30")),
        ("lim.py", LIMITER, rewritten.into()),
    ];
    let merges =
        ["merge -q --squash topic", "merge -q --no-ff --no-edit topic", "cherry-pick main..topic"];
    for (round, merge) in merges.into_iter().enumerate() {
        for (number, (file, head, reviewed)) in reviews.iter().enumerate() {
            let pair @ Pair { ann, bob, .. } = &Pair::reviewing("after");
            ann.plain("switch -q -c topic");
            ann.write(file, format!("{head}{WAIT}"));
            ann.plain("add .");
            let first = head.lines().count() + 1;
            let id = ann.agent().note("Jitter", &format!("{file}:{first}-{}", first + 3));
            ann.write(file, format!("{head}{reviewed}"));
            ann.commit_all("Add a wait");
            ann.plain("switch -q main");
            ann.write("other.txt", "Main moves on.\n");
            ann.commit_all("Move on");
            assert_eq!(ann.shown(&id, "freshness"), "elsewhere");

            ann.plain(merge);
            ann.commit_all("Merge");
            if (round + number) % 2 == 0 {
                ann.plain("branch -q -D topic");
            }
            ann.plain("push -q");
            bob.plain("pull -q");
            pair.sync();
            for clone in [ann, bob] {
                assert_eq!(clone.shown(&id, "freshness"), "stale", "{merge}, review {number}");
            }
        }
    }
}

#[test]
fn an_open_branchs_note_stays_elsewhere_while_main_edits_the_same_file() {
    let Pair { ann, .. } = Pair::reviewing("before");
    ann.plain("switch -q -c topic");
    ann.change_limiter("100", "200");
    let id = ann.note("Raised", "lim.py:3-3");
    ann.plain("switch -q main");
    ann.change_limiter("100", "150");
    assert_eq!(ann.shown(&id, "freshness"), "elsewhere");
    assert!(queue(&ann, &[]).is_empty());
}

fn proposing_a_wait(ann: &Repo) -> String {
    ann.plain("switch -q -c topic");
    ann.write("wait.py", WAIT);
    ann.commit_all("Add a wait");
    let id = ann.agent().learn(&[
        "Jitter",
        "gotcha",
        NOTE,
        "--file",
        "wait.py:1-4",
        "--when",
        "retries",
    ]);
    ann.commit_all("Propose");
    id
}

fn squash(ann: &Repo) {
    for line in [
        "switch -q main",
        "merge -q --squash topic",
        "commit -q -m Squash",
        "branch -q -D topic",
        "push -q",
    ] {
        ann.plain(line);
    }
}

#[test]
fn a_merged_proposal_is_stale_even_if_review_dropped_its_file_and_needs_no_promote() {
    let Pair { ann, .. } = Pair::reviewing("before");
    let id = proposing_a_wait(&ann);
    ann.plain("rm -q wait.py");
    ann.commit_all("Review");
    squash(&ann);
    assert_eq!(ann.shown(&id, "state freshness"), "active stale");
    assert_eq!(ann.json(&["status"])["agents"], json!([]));
}

#[test]
fn a_proposal_that_the_reviewer_deleted_fails_no_gate() {
    let Pair { ann, .. } = Pair::reviewing("before");
    proposing_a_wait(&ann);
    ann.write("wait.py", WAIT.replace("60", "30"));
    ann.commit_all("Review");
    ann.typed("verify --strict --base main").exits(3);

    ann.plain("checkout -q main -- .lore.md");
    ann.commit_all("Drop the note");
    ann.typed("verify --strict --base main").success();
    squash(&ann);
    for gate in ["verify --strict", "status --strict", "export --check", "import --check"] {
        ann.typed(gate).success();
    }
    assert!(queue(&ann, &[]).is_empty());
    assert!(!ann.agent().ask("list", "object").contains(&NOTE.to_owned()));
}

#[test]
fn the_notes_of_an_abandoned_branch_come_up_in_review() {
    let Pair { ann, .. } = Pair::reviewing("before");
    for (branch, days) in [("gone", 0), ("idle", 40), ("open", 0)] {
        let then = ann.days_ago(days);
        then.plain(&format!("switch -q -c {branch} main"));
        then.write(&format!("{branch}.py"), format!("name = '{branch}'\n"));
        then.commit_all("Try");
        then.teach(&format!("attempt {branch} {branch} --file {branch}.py:1-1"));
        then.commit_all("Note it");
    }
    ann.plain("branch -m open renamed");
    ann.plain("switch -q main");
    ann.plain("branch -q -D gone");
    assert_eq!(queue(&ann, &[]), ["abandoned gone", "abandoned idle"]);

    review(&ann, "r\n\na\n").says("its branch gone is gone");
    assert_eq!(ann.ask("search attempt", "object freshness"), ["idle unanchored"]);
}

#[test]
fn propose_follows_a_branch_through_its_names() {
    let Pair { ann, .. } = Pair::reviewing("before");
    ann.plain("config lore.autoPropose false");
    ann.plain("switch -q -c wip");
    ann.commit_all("Start");
    ann.agent().note("First", "lim.py:1-1");
    ann.plain("switch -q -c second");
    ann.plain("branch -q -D wip");
    ann.agent().note("Second", "lim.py:2-2");
    ann.plain("branch -m third");
    assert_eq!(ann.ask("propose", "subject").len(), 2);
}

#[test]
fn a_push_says_when_notes_stay_behind() {
    let Pair { ann, .. } = Pair::reviewing("before");
    ann.plain("config lore.autoPropose false");
    let id = ann.agent().note("Rejections", "lim.py:1-4");
    ann.commit_all("Work");
    ann.try_plain("push -q").success().notes("1 change of agent claude-code stays in this clone");
    ann.agent().change(&format!("retract {id}"));
    ann.commit_all("More work");
    assert_eq!(ann.try_plain("push -q").success().stderr, "");
}

#[test]
fn a_merged_note_is_stale_if_review_renamed_its_new_file_and_changed_a_line() {
    let Pair { ann, .. } = Pair::reviewing("after");
    ann.plain("switch -q -c topic");
    ann.write("wait.py", WAIT);
    ann.commit_all("Add a wait");
    let id = ann.agent().note("Jitter", "wait.py#wait");
    ann.plain("mv wait.py _wait.py");
    ann.write("_wait.py", WAIT.replace("60", "30"));
    ann.commit_all("Review");
    ann.plain("switch -q main");
    ann.write("other.py", LIMITER);
    ann.commit_all("Move on");
    assert_eq!(ann.shown(&id, "freshness"), "elsewhere");
    ann.plain("merge -q --squash topic");
    ann.commit_all("Merge");
    assert_eq!(ann.shown(&id, "freshness"), "stale");
}
