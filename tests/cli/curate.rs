//! The curator's gates. The answers are scripted, so nothing here tests a prompt or a model.

use std::time::Duration;

use serde_json::{Value, json};

use crate::hook::{start, told, tool};
use crate::mcp::Client;
use crate::pair::Pair;
use crate::shorthand::columns;
use crate::transcript::Transcript;
use crate::world::Repo;

const RULE: &str = "Never start the server from a test";
const SEEN: &str = "the listener keeps the port after a crash";
const DELIVERED: &str = "Deploys are frozen on Fridays";

fn record_session(repo: &Repo, id: &str) {
    Transcript::apart(repo, id)
        .user(&format!("{RULE}."))
        .tool("Bash", json!({"command": "git lore search deploy"}), DELIVERED)
        .tool("Bash", json!({"command": "npm test"}), &format!("Exit code 1\nError: {SEEN}"))
        .tool("Bash", json!({"command": "fuser -k 3000/tcp; npm test"}), "1 passed")
        .say(&format!("{DELIVERED}."))
        .save();
    repo.typed("sessions index").success();
}

fn with_session() -> Repo {
    let repo = Repo::project();
    repo.typed("init").success();
    record_session(&repo, "s1");
    record_session(&repo, "s2");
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
            with(note("Untimely", "Text.", SEEN), "on", json!(["sometimes"])),
            with(
                note("Tests", "Leave the server to the fixture.", RULE),
                "predicate",
                json!("preference"),
            ),
            with(
                note("Crashes", "Free the port first.", "the listener  keeps\nthe port"),
                "on",
                json!(["command:npm test"]),
            ),
            with(note("Port", "3000", SEEN), "files", json!(["src/server.js:1"])),
            note("Killing", "Use fuser.", "fuser -k 3000/tcp"),
            note("Fourth", "Text.", SEEN),
        ],
    );
    let reasons = columns(&outcome["dropped"], "reason");
    let expected = [
        "word for word",
        "word for word",
        "1200",
        "missing",
        "quote",
        "setting",
        "sometimes",
        "at most 3",
    ];
    assert_eq!(reasons.len(), expected.len(), "{outcome}");
    for (reason, word) in reasons.iter().zip(expected) {
        assert!(reason.contains(word), "{reason}");
    }
    assert_eq!(
        repo.ask("list --personal", "subject tier"),
        ["Crashes 4", "Killing 4", "Port 1", "Tests 3"]
    );
    assert!(!repo.plain("log -p --all").contains("Crashes"));
    let before = tool("PreToolUse", "Bash", json!({"command": "npm test"}));
    repo.run("git-lore", &["hook", "codex"], before.to_string()).says("Free the port first");
    let offered = repo.json(&["review"]).to_string();
    assert!(offered.contains("Crashes") && !offered.contains("fixture"), "{offered}");

    let prompt = repo.read("../prompts");
    assert!(prompt.contains(RULE) && prompt.contains("then it: ran `fuser"), "{prompt}");
    assert!(!prompt.contains("search deploy") && !prompt.contains(DELIVERED), "{prompt}");
    let blamed = repo.json(&["blame", "Tests"]);
    let turn = blamed["claims"][0]["events"][0]["message_id"].as_str().unwrap();
    repo.typed(&format!("sessions get {turn}")).says(RULE);

    assert_eq!(repo.json(&["curate"])["jobs"], json!([]));
    assert_eq!(repo.read("../prompts"), prompt);
    repo.typed(&format!("revert --session {}", outcome["session"].as_str().unwrap())).success();
    assert!(repo.ask("list --personal", "subject").is_empty());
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
    assert_eq!(repo.ask("list --personal", "subject object"), [format!("Taken port {new}")]);
}

#[test]
fn a_bad_late_or_missing_answer_changes_nothing_and_leaves_no_process() {
    let repo = Repo::project();
    record_session(&repo, "s1");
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
    assert_ne!(repo.json(&["curate"])["jobs"], json!([]));
    assert!(
        repo.read("../inner").contains("another job") && repo.read("../inner").ends_with("\n{}\n")
    );
}

#[test]
fn the_running_agent_hears_of_a_job_and_answers_it() {
    let repo = with_session();
    let mut client = Client::new(&repo);
    let briefing =
        |client: &mut Client| client.call("memory_context", json!({}))["text"].to_string();
    assert!(briefing(&mut client).contains("keep repeating"));
    let job = client.call("memory_job", json!({}))["job"].take();
    assert!(job["prompt"].as_str().unwrap().contains("2 times in 2 sessions"), "{job}");
    let notes = [note("Tests", "Leave the server to the fixture.", RULE)];
    let reply = json!({"job": job["id"], "notes": notes});
    assert_eq!(client.call("memory_job", reply.clone())["claims"][0]["subject"], "Tests");
    assert!(client.refused("memory_job", reply).contains("has been answered"));
    assert!(!briefing(&mut client).contains("keep repeating"));

    // What gave no note comes up again once it has doubled.
    record_session(&repo, "s3");
    assert!(!repo.typed("curate").success().stdout.contains(SEEN));
    record_session(&repo, "s4");
    // A command from the command line is no setting of the user's.
    let job =
        repo.run("git", &["-c", "lore.modelCommand=false", "lore", "curate", "--json"], "").json();
    let prompt = job["job"]["prompt"].as_str().unwrap();
    assert!(prompt.contains("An error, 4 times in 4 sessions"), "{prompt}");
    let id = job["job"]["id"].as_str().unwrap();
    repo.run("git-lore", &["curate", "--answer", id], "{\"notes\": []}").success();
    assert!(!briefing(&mut client).contains("keep repeating"));
}

#[test]
fn another_projects_session_and_a_jobs_own_are_never_used() {
    let repo = Repo::project();
    repo.plain("init -q ../other");
    record_session(&repo.in_dir("../other"), "theirs");
    Transcript::apart(&repo, "job")
        .user(&format!("This is a job from git lore.\n\n{RULE}."))
        .say("{}")
        .save();
    repo.typed("sessions index").success();
    repo.typed("curate").says("No job waits");
    repo.refuses(&["curate", "theirs"], "another project's");
    let theirs = repo.in_dir("../other").json(&["curate"]);
    repo.refuses(&["curate", "--answer", theirs["job"]["id"].as_str().unwrap()], "job");
}

#[test]
fn the_hook_curates_when_a_session_ends_and_no_policy_shares_the_note() {
    let Pair { ann, .. } = &Pair::reviewing("after");
    let path = Transcript::apart(ann, "s1").user(RULE).say("I will not.").save();
    script(ann, &json!({"notes": [note("Tests", "Leave the server to the fixture.", RULE)]}));
    ann.git(&["config", "lore.autoCurate", "true"]);
    told(
        ann,
        "claude-code",
        json!({"hook_event_name": "SessionEnd", "session_id": "s1", "transcript_path": path}),
    );
    eventually("the next session hears of it", || {
        told(ann, "codex", start("startup")).contains("Leave the server")
    });
    assert!(!ann.plain("log -p --all").contains("Leave the server"));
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
fn a_cluster_that_spoils_its_job_is_set_aside_and_blocks_no_other() {
    for bad in [RULE, SEEN] {
        let repo = with_session();
        let model = format!("grep -q '{bad}' && echo no || echo '{{\"notes\": []}}'");
        repo.git(&["config", "lore.modelCommand", &model]);
        let runs = [(); 3].map(|()| repo.lore(&["curate"]));
        let left = repo.typed("curate --print").success().stdout;
        let has = [RULE, SEEN].map(|text| left.contains(text));
        assert_eq!(has, [bad == RULE, bad == SEEN], "{left}\n{}", runs[2]);
    }
}

#[test]
fn a_job_has_the_reason_for_a_refusal_and_nothing_private() {
    let repo = Repo::project();
    let refusal = format!(
        "The user doesn't want to proceed with this tool use. {}To tell you how to proceed, the user said:\n{RULE}",
        "Nothing was written. ".repeat(20)
    );
    for id in ["s1", "s2"] {
        Transcript::apart(&repo, id)
            .user("Fix it. <Private>Always use the MARK <private>a</private> MARK account.</private> Soon. <private>MARK")
            .tool("Bash", json!({"command": "npm start"}), &refusal)
            .say("I will not.")
            .save();
    }
    repo.typed("sessions index").success();
    let job = repo.typed("curate s1").success().stdout;
    assert!(job.contains(&format!("the user refused that: {RULE}")), "{job}");
    assert!(job.contains("Fix it. Soon.") && !job.contains("MARK"), "{job}");
}

#[test]
fn what_has_not_recurred_is_curated_only_from_a_session_that_is_named() {
    let repo = Repo::project();
    Transcript::apart(&repo, "s1")
        .user("Why does it hang?")
        .say(&format!("Because {SEEN}."))
        .save();
    repo.typed("sessions index").success();
    repo.typed("curate").says("No job waits");
    let outcome = curated(&repo, "s1", &[note("Crashes", "Free the port first.", SEEN)]);
    assert_eq!(columns(&outcome["claims"], "subject tier"), ["Crashes 4"]);
}

#[test]
fn a_new_rule_in_the_words_of_a_curated_one_gets_its_own_job() {
    let repo = Repo::project();
    for (id, thing) in [("s1", "lock"), ("s2", "secret")] {
        let rule = format!("Never commit {thing} files on the release branch");
        Transcript::apart(&repo, id).user(&rule).save();
        repo.typed("sessions index").success();
        script(&repo, &json!({"notes": [note(thing, &format!("Leave {thing} out."), &rule)]}));
        assert_eq!(repo.ask("curate", "subject"), [thing]);
    }
    assert_eq!(repo.json(&["curate"])["jobs"], json!([]));
}

#[test]
fn a_note_that_only_needs_mending_gets_one_more_try() {
    let repo = Repo::project();
    record_session(&repo, "s1");
    script(&repo, &json!({"notes": [note("Tests", "Use the fixture.", "a quote with a slip")]}));
    for jobs in [1, 1, 0] {
        assert_eq!(repo.json(&["curate"])["jobs"].as_array().unwrap().len(), jobs);
    }
}
