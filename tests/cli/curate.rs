//! The curator's gates. The answers are scripted, so nothing here tests a prompt or a model.

use std::time::Duration;

use serde_json::{Value, json};

use crate::hook::{start, told};
use crate::mcp::Client;
use crate::pair::Pair;
use crate::shorthand::columns;
use crate::transcript::Transcript;
use crate::world::Repo;

const RULE: &str = "Never start the server from a test";
const SEEN: &str = "the listener keeps the port after a crash";
const DELIVERED: &str = "Deploys are frozen on Fridays";

fn record_session(repo: &Repo, id: &str) {
    Transcript::new(repo, id)
        .user(&format!("Fix the flaky test {id}. {RULE}."))
        .tool("Bash", json!({"command": "git lore search deploy"}), DELIVERED)
        .tool("Read", json!({"file_path": repo.dir.join("src/server.js")}), "const PORT = 3000;")
        .say(&format!("It fails because {SEEN}. Also: {DELIVERED}."))
        .save();
    repo.typed("sessions index").success();
}

fn with_session() -> Repo {
    let repo = Repo::project();
    repo.typed("init").success();
    record_session(&repo, "s1");
    repo
}

fn note(subject: &str, object: &str, quote: &str) -> Value {
    json!({"subject": subject, "predicate": "gotcha", "object": object, "when": "a flaky run", "files": [], "quote": quote, "replaces": null})
}

fn with(mut note: Value, field: &str, value: Value) -> Value {
    note[field] = value;
    note
}

/// The model keeps its prompts in `../prompts`.
pub fn script(repo: &Repo, answer: &Value) {
    repo.write("../answer", format!("Here it is:\n```json\n{answer}\n```\n"));
    repo.git(&["config", "lore.modelCommand", "cat >>../prompts; cat ../answer"]);
}

fn curated(repo: &Repo, session: &str, notes: &[Value]) -> Value {
    script(repo, &json!({ "notes": notes }));
    repo.json(&["curate", session])
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let waits = std::iter::repeat_with(|| std::thread::sleep(Duration::from_millis(50)));
    assert!(waits.take(1200).any(|()| holds()), "{what}");
}

#[test]
fn a_note_that_fails_a_gate_is_dropped_with_its_reason_and_the_others_are_kept() {
    let repo = with_session();
    let outcome = curated(
        &repo,
        "s1",
        &[
            note("Made up", "Text.", "nobody ever said this"),
            note("Recalled", "Text.", DELIVERED),
            note("Long", &"x".repeat(1200), SEEN),
            with(note("Miscited", "Text.", SEEN), "files", json!(["src/server.js#missing"])),
            json!({"subject": "Unquoted", "predicate": "a", "object": "b"}),
            with(note("policy:review", "after", SEEN), "predicate", json!("policy")),
            note("Tests", "Leave the server to the fixture.", RULE),
            note("Crashes", "A crash leaves the port taken.", "the listener  keeps\nthe port"),
            with(note("Port", "3000", "const PORT = 3000"), "files", json!(["src/server.js:1"])),
            note("Fourth", "Text.", SEEN),
        ],
    );
    let reasons = columns(&outcome["dropped"], "reason");
    let expected =
        ["word for word", "delivered", "1200", "missing", "quote", "setting", "at most 3"];
    assert_eq!(reasons.len(), expected.len(), "{outcome}");
    reasons
        .iter()
        .zip(expected)
        .for_each(|(reason, word)| assert!(reason.contains(word), "{reason}"));
    assert_eq!(
        repo.ask("list --agent curator", "subject tier"),
        ["Crashes 4", "Port 1", "Tests 3"]
    );
    assert!(repo.live().is_empty() && !repo.plain("log -p --all").contains(RULE));

    let prompt = repo.read("../prompts");
    assert!(
        prompt.contains(RULE)
            && prompt.contains("- src/server.js")
            && !prompt.contains("search deploy")
    );
    let blamed = repo.json(&["blame", "Tests", "--agent", "curator"]);
    let turn = blamed["claims"][0]["events"][0]["message_id"].as_str().unwrap();
    repo.typed(&format!("sessions get {turn}")).says(RULE);

    let before = repo.all_refs();
    assert_eq!(repo.json(&["curate"])["jobs"], json!([]));
    assert_eq!((repo.all_refs(), repo.read("../prompts")), (before, prompt));
    repo.change(&format!("revert --session {}", outcome["session"].as_str().unwrap()));
    assert!(repo.ask("list --agent curator", "subject").is_empty());
}

#[test]
fn a_twin_must_be_replaced_and_what_a_person_rejected_stays_out() {
    let repo = with_session();
    let (old, wrong) = (
        "After a crash the listener keeps the port for a minute.",
        "Tests may start the server whenever they need one.",
    );
    let twin = repo.learn(&["Taken port", "gotcha", old]);
    repo.change(&format!("retract {}", repo.learn(&["Starting servers", "gotcha", wrong])));
    let new = old.replace("a minute", "two minutes");
    let outcome = curated(
        &repo,
        "s1",
        &[
            note("Port taken", &new, SEEN),
            note("Taken port", "Other words altogether.", SEEN),
            note("Servers in tests", &wrong.replace("may", "can"), RULE),
            with(note("Port taken", &new, SEEN), "replaces", json!(twin[..10])),
        ],
    );
    let reasons = columns(&outcome["dropped"], "reason").join("; ");
    assert!(reasons.matches("its twin").count() == 2 && reasons.contains("rejected"), "{reasons}");
    assert_eq!(
        repo.ask("list --agent curator", "subject state"),
        ["Taken port active", "Taken port draft"]
    );
    assert!(repo.read("../prompts").contains(&twin[..10]));
}

#[test]
fn a_bad_late_or_missing_answer_changes_nothing_and_leaves_no_process() {
    let repo = with_session();
    repo.git(&["config", "lore.modelTimeout", "1"]);
    repo.git(&["config", "lore.modelJobsPerDay", "4"]);
    for (command, cause) in [
        ("echo '{\"notes\": [{'", "no JSON object"),
        ("echo quota >&2; exit 7", "quota"),
        ("sleep 600 & echo $! >../pid; wait", "ran past the limit"),
        ("sleep 600 & echo $! >>../pid", "is empty"),
        ("true", "daily cap"),
    ] {
        repo.git(&["config", "lore.modelCommand", command]);
        repo.refuses(&["curate"], cause);
    }
    for pid in repo.read("../pid").lines() {
        let state = || repo.run("ps", &["-o", "stat=", "-p", pid], "").stdout;
        eventually("the model's child ends", || !state().starts_with(['S', 'R']));
    }
    repo.git(&["config", "lore.modelJobsPerDay", "9"]);
    repo.git(&[
        "config",
        "lore.modelCommand",
        "git lore curate 2>../inner; echo '{}' | git lore hook >>../inner; echo '{\"notes\": []}'",
    ]);
    repo.git(&["config", "lore.modelTimeout", "60"]);
    assert_eq!(repo.json(&["curate"])["jobs"], json!(["job:session:claude-code:s1"]));
    assert!(
        repo.read("../inner").contains("another job") && repo.read("../inner").ends_with("\n{}\n")
    );
}

#[test]
fn the_running_agent_hears_of_a_job_and_answers_it() {
    let repo = with_session();
    record_session(&repo, "s2");
    let mut client = Client::new(&repo);
    let briefing =
        |client: &mut Client| client.call("memory_context", json!({}))["text"].to_string();
    assert!(briefing(&mut client).contains("waits to be distilled"));
    let job = client.call("memory_job", json!({}))["job"].take();
    assert!(job["prompt"].as_str().unwrap().contains("(also in 1 other session)"), "{job}");
    let notes = [note("Tests", "Leave the server to the fixture.", RULE)];
    let reply = json!({"job": job["id"], "notes": notes});
    assert_eq!(client.call("memory_job", reply.clone())["claims"][0]["subject"], "Tests");
    assert!(client.refused("memory_job", reply).contains("has been curated"));

    // A command from the command line is no setting of the user's.
    let job =
        repo.run("git", &["-c", "lore.modelCommand=false", "lore", "curate", "--json"], "").json();
    let id = job["job"]["id"].as_str().unwrap();
    repo.run("git-lore", &["curate", "--answer", id], "{\"notes\": []}").success();
    assert!(!briefing(&mut client).contains("waits"));
}

#[test]
fn another_projects_session_and_a_jobs_own_are_never_used() {
    let repo = Repo::project();
    repo.plain("init -q ../other");
    record_session(&repo.in_dir("../other"), "theirs");
    Transcript::new(&repo, "job").user("This is a job from git lore.\n\nBelow").say("{}").save();
    repo.typed("sessions index").success();
    repo.typed("curate").says("No job waits");
    repo.refuses(&["curate", "theirs"], "another project's");
    repo.refuses(&["curate", "--answer", "job:session:claude-code:theirs"], "another project's");
}

#[test]
fn the_hook_curates_an_ended_session_and_the_teams_policy_shares_the_note() {
    let Pair { ann, .. } = &Pair::reviewing("after");
    let path = Transcript::new(ann, "s1").user("Why?").say(&format!("Because {SEEN}.")).save();
    let cited = with(note("Rejections", "They use quota.", SEEN), "files", json!(["lim.py#allow"]));
    script(ann, &json!({"notes": [cited]}));
    ann.git(&["config", "lore.autoCurate", "true"]);
    assert!(!told(ann, "claude-code", start("startup")).contains("waits to be"));
    told(
        ann,
        "claude-code",
        json!({"hook_event_name": "SessionEnd", "session_id": "s1", "transcript_path": path}),
    );
    eventually("the note reaches main", || {
        ann.ask("list", "subject unreviewed").contains(&"Rejections true".into())
    });
}

#[test]
fn tending_gives_cues_and_proposes_one_note_for_twins() {
    let repo = Repo::project();
    let text = "After a crash the listener keeps the port for a minute.";
    repo.learn(&["Taken port", "gotcha", text, "--file", "src/server.js:1-1"]);
    repo.learn(&["Port taken", "gotcha", &text.replace("a minute", "one minute")]);
    let bare = repo.learn(&[
        "Releases",
        "pattern",
        "Tag the commit first, and then push the image by hand.",
    ]);
    let merged = json!([{"object": "A crash leaves the port taken for a minute or so.", "when": "address in use"}]);
    let cues =
        json!([{"id": bare[..10], "when": "shipping to customers"}, {"id": "abc", "when": "x"}]);
    script(&repo, &json!({"merged": merged, "cues": cues}));
    let outcome = repo.json(&["curate"]);
    assert_eq!(
        (outcome["jobs"].as_array().unwrap().len(), columns(&outcome["dropped"], "entry")),
        (2, vec!["abc".into()])
    );
    assert_eq!(repo.live().len(), 3);
    assert_eq!(repo.as_agent("curator").finds("shipping"), ["Releases"]);
    let draft = repo.json(&["list", "--agent", "curator", "--state", "draft"]);
    assert_eq!(columns(&draft["claims"][0]["evidence"], "path"), ["src/server.js"]);
    assert_eq!(repo.json(&["review"])["items"][0]["replaces"].as_array().unwrap().len(), 2);
    assert_eq!(repo.json(&["curate"])["jobs"], json!([]));
}

#[test]
fn a_person_is_offered_what_three_projects_share() {
    let repo = Repo::project();
    for name in ["a", "b", "c"] {
        assert_eq!(repo.json(&["curate", "--global"])["offers"], json!([]));
        repo.plain(&format!("init -q ../{name}"));
        let other = repo.in_dir(format!("../{name}"));
        other.learn(&[
            "Commits",
            "preference",
            &format!("Write the subject of each commit in the imperative, {name}."),
        ]);
        other.learn(&[
            name,
            "gotcha",
            &format!("{name}1 {name}2 {name}3 {name}4 {name}5 {name}6 {name}7 {name}8 {name}9"),
        ]);
        record_session(&other, name);
    }
    repo.as_agent("scout").refuses(&["curate", "--global"], "for people");
    repo.run("git-lore", &["curate", "--global"], "y\n").success();
    assert_eq!(repo.ask("list --global", "subject"), ["Commits"]);
    assert_eq!(repo.json(&["curate", "--global"])["offers"], json!([]));
}

#[test]
fn a_job_that_fails_is_set_aside_and_blocks_no_other() {
    let repo = with_session();
    record_session(&repo, "s2");
    for bad in ["s1", "s2"] {
        let model =
            format!("grep -q 'test {bad}' && echo no >>../refused || echo '{{\"notes\": []}}'");
        repo.git(&["config", "lore.modelCommand", &model]);
        let run = repo.json(&["curate"]);
        assert_eq!(run["jobs"].as_array().unwrap().len(), 1, "{run}");
        assert_eq!(repo.read("../refused"), "no\n");
    }
    assert_eq!(repo.json(&["curate"])["jobs"], json!([]));
}

#[test]
fn a_job_has_the_reason_for_a_refusal_and_nothing_private() {
    let repo = Repo::project();
    let refusal = format!(
        "The user doesn't want to proceed with this tool use. {}To tell you how to proceed, the user said:\n{RULE}",
        "Nothing was written. ".repeat(20)
    );
    for id in ["s1", "s2"] {
        Transcript::new(&repo, id)
            .user("Fix it. <Private>Always use the MARK <private>a</private> MARK account.</private> Soon. <private>MARK")
            .tool("Bash", json!({"command": "npm start"}), &refusal)
            .say("I will not.")
            .save();
    }
    repo.typed("sessions index").success();
    let job = repo.typed("curate s1").success().stdout;
    assert!(job.contains(&format!("[user] (refusing a tool call) {RULE}")), "{job}");
    assert!(job.contains("Fix it.  Soon.") && !job.contains("MARK"), "{job}");
}
