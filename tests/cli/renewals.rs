//! Agents keeping notes true as the code changes.

use serde_json::json;

use crate::hook::{told, tool};
use crate::pair::{NOTE, Pair};
use crate::review::review;
use crate::world::Repo;

/// An approved note, whose lines have changed in both clones.
fn with_stale_note(when: &str) -> (Pair, String) {
    let pair = Pair::reviewing(when);
    let id = pair.ann.note("Rejections", "lim.py:1-4");
    pair.ann.change_limiter("limit = 100", "limit: int = 100");
    pair.ann.plain("push -q");
    pair.bob.plain("pull -q");
    (pair, id)
}

fn standing(repo: &Repo, id: &str) -> String {
    repo.shown(id, "freshness renewed")
}

#[test]
fn an_agent_is_served_its_renewal_at_once_and_the_team_after_one_approval() {
    let (pair @ Pair { ann, bob, .. }, id) = &with_stale_note("before");
    ann.agent().typed(&format!("verify --accept {id}")).success();
    assert_eq!(standing(&ann.agent(), id), "fresh true");
    assert_eq!(standing(ann, id), "stale null");
    let status = ann.json(&["status"]);
    assert_eq!((&status["renewals"], &status["agents"]), (&json!(1), &json!([])));
    review(ann, "q\n").says("renewed by agent claude-code for Ann");

    ann.change("promote claude-code");
    pair.sync();
    assert_eq!(standing(&bob.agent(), id), "stale null");
    bob.change("approve --renewals");
    pair.sync();
    assert_eq!(standing(&ann.as_agent("codex"), id), "fresh null");
    ann.typed("approve --renewals").success().notes("no renewal waits");
}

#[test]
fn everyone_is_served_a_renewal_in_a_team_that_reviews_afterwards_until_the_code_changes_again() {
    let (pair @ Pair { ann, bob, .. }, id) = &with_stale_note("after");
    ann.in_session("s1").change(&format!("verify --accept {id}"));
    pair.sync();
    assert_eq!(bob.ask("search quota", "state tier renewed"), ["active 2 true"]);
    bob.typed("verify --strict").success();

    bob.change_limiter("int = 100", "int = 200");
    assert_eq!(
        bob.json(&["verify"])["claims"][0]["changes"][0]["old"],
        ann.read("lim.py").trim_end()
    );
    ann.change("revert --session s1");
    assert_eq!(standing(ann, id), "stale null");
}

#[test]
fn an_agent_renews_a_note_by_citing_other_lines() {
    let (Pair { ann, .. }, id) = with_stale_note("before");
    ann.write("lim.py", "class Bucket:\n    spent = 0\n");
    ann.agent().refuses(&["verify", "--accept", &id], "nothing in lim.py is like");
    ann.agent().note("Rejections", "lim.py#Bucket");
    assert_eq!(standing(&ann.agent(), &id), "fresh true");
}

#[test]
fn a_value_that_the_lines_no_longer_state_cannot_be_renewed() {
    let Pair { ann, .. } = Pair::reviewing("after");
    ann.write("conf.py", "HTTPONLY = True\nSECURE = False\n");
    let id = ann.teach("SECURE default False --file conf.py:1-2");
    ann.write("conf.py", "HTTPONLY = False\nSECURE = True\n");
    ann.agent().typed(&format!("verify --accept {id}")).success().notes("cannot be renewed");
    ann.agent().typed("write SECURE default False --file conf.py:1-2").success();
    assert_eq!(standing(&ann.agent(), &id), "stale null");
}

#[test]
fn an_agent_is_shown_the_change_in_its_briefing_at_a_prompt_and_before_an_edit() {
    let (Pair { ann, .. }, id) = with_stale_note("before");
    ann.lore(&["edit", &id, "--when", "refused calls burn through the quota"]).success();
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "session_id": "s2", "prompt": "why do refused calls burn through the quota"});
    let edit = tool("PreToolUse", "Edit", json!({"file_path": ann.dir.join("lim.py")}));
    for text in [
        ann.agent().typed("context quota").stdout,
        told(&ann, "claude-code", prompt),
        told(&ann, "claude-code", edit),
    ] {
        assert!(text.contains("    - limit = 100\n    + limit: int = 100\n"), "{text}");
        assert!(text.contains(NOTE) && text.contains("verify ID --accept"), "{text}");
    }
}

#[test]
fn review_measures_a_rewritten_definition_and_a_grown_file_honestly() {
    let repo = Repo::project();
    repo.write("lim.py", crate::pair::LIMITER);
    repo.note("Rejections", "lim.py#allow");
    repo.write("lim.py", "def allow(x, y):\n    raise NotImplementedError\n");
    review(&repo, "q\n").says("lim.py:1-2 is 22% alike");

    let repo = Repo::project();
    repo.note("Server", "src/server.js");
    repo.write("src/server.js", repo.read("src/server.js").repeat(2).replace("3000", "1"));
    review(&repo, "q\n").says("src/server.js:1-6 is 63% alike");
}

#[test]
fn prose_whose_figure_has_changed_is_not_renewed_and_the_digest_names_what_was() {
    let Pair { ann, .. } = Pair::reviewing("after");
    let figure = ann.learn(&["Limit", "gotcha", "Only 100 calls pass.", "--file", "lim.py:1-4"]);
    let other = ann.note("Rejections", "lim.py:1-4");
    ann.change_limiter("100", "200");
    ann.agent().typed(&format!("verify --accept {figure} {other}")).notes("cannot be renewed");
    assert_eq!([standing(&ann, &figure), standing(&ann, &other)], ["stale null", "fresh true"]);
    ann.typed("digest").says(&format!("~ {other:.10}"));
}
