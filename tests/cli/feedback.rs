//! What is learned from a session about the memory that it was given.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::mcp::Client;
use crate::shorthand::columns;
use crate::transcript::Transcript;
use crate::world::Repo;

fn in_session(repo: &Repo) -> Repo {
    repo.with_env("CLAUDECODE", "1").with_env("CLAUDE_CODE_SESSION_ID", "s1")
}

fn shell(command: &str) -> Value {
    json!({"command": command})
}

/// A session that is briefed with four claims, uses two, and contradicts one.
fn briefed_session() -> (Repo, [String; 4]) {
    let repo = Repo::project();
    let ids = [
        ["Tests hang", "gotcha", "Set PG_POOL_MAX before a run."],
        ["Releases", "pattern", "Tag the commit, wait for the mirror, then announce."],
        ["Admin port", "decision", "It is 9090."],
        ["Logo colour", "decision", "Always teal, never blue."],
    ]
    .map(|claim| repo.learn(&claim));
    crate::hook::pin_all(&repo);
    let asked = Transcript::new(&repo, "s1")
        .at(Timestamp::now() - SignedDuration::from_mins(1))
        .user("Is the logo teal, never blue?");
    let agent = in_session(&repo);
    agent
        .run(
            "git-lore",
            &["hook"],
            json!({"hook_event_name": "SessionStart", "session_id": "s1"}).to_string(),
        )
        .success();
    agent.lore(&["verify", &ids[2], "--contradicted"]).success();
    asked
        .at(Timestamp::now())
        .tool("Bash", shell("PG_POOL_MAX=4 npm test"), "Always teal, never blue")
        .say("I will tag the commit and wait for the mirror. The logo is teal.")
        .save();
    repo.sessions("index");
    (repo, ids)
}

#[test]
fn each_read_records_what_it_delivered_or_why_not() {
    let repo = Repo::project();
    let last = |command: &str| {
        in_session(&repo).typed(command).success();
        serde_json::from_str::<Value>(repo.read(".git/lore/reads.jsonl").lines().last().unwrap())
            .unwrap()
    };
    assert_eq!(
        [&last("search port")["why_none"], &last("context")["why_none"]],
        ["empty memory"; 2]
    );
    let id = repo.teach("server port 3000 --file src/server.js:1-1");
    assert_eq!(
        columns(&json!([last("search port")]), "session claims forms characters"),
        [format!(r#"s1 ["{id}"] ["full"] [14]"#)]
    );
    assert_eq!(last("search kafka")["why_none"], "no match");
    assert_eq!(last("search port --scale architecture")["why_none"], "out of scale");
    assert_eq!(last("context port --budget 50")["why_none"], "over budget");
    repo.write("src/server.js", "listen(4000);\n");
    assert_eq!(
        (&last("search port")["why_none"], &last("context port")["forms"]),
        (&json!("only stale"), &json!(["warning"]))
    );
}

#[test]
fn a_person_sees_which_claims_were_used_and_contradicted() {
    let (repo, ids) = briefed_session();
    let figures = repo.json(&["stats"])["sessions"].take();
    let of = |id: &String| {
        figures["claims"]
            .as_array()
            .unwrap()
            .iter()
            .find(|claim| claim["id"] == *id)
            .unwrap()
            .clone()
    };
    assert_eq!(
        columns(&ids.iter().map(of).collect(), "delivered used contradicted"),
        ["1 1 0", "1 1 0", "1 0 1", "1 0 0"]
    );
    assert!(repo.typed("stats").stdout.contains("4 notes delivered, 2 used, 1 contradicted"));
    repo.sessions("forget s1");
    assert_eq!(repo.json(&["stats"])["sessions"]["delivered"], 0);
}

#[test]
fn no_figure_reaches_an_agent() {
    let (repo, ids) = briefed_session();
    let agent = in_session(&repo);
    let everything = || {
        let mut client = Client::new(&repo);
        let commands = [
            "context",
            "search port",
            "list",
            "status",
            "wanted",
            "sessions list",
            "sessions show s1",
        ];
        let start = json!({"hook_event_name": "SessionStart", "session_id": "s2"}).to_string();
        (
            commands.map(|command| {
                [
                    agent.typed(command).to_string(),
                    agent.typed(&format!("--json {command}")).to_string(),
                ]
            }),
            agent.run("git-lore", &["hook"], start).stdout,
            client.call("memory_context", json!({})),
            client.call("memory_search", json!({"query": "tests hang"})),
            client.call("memory_blame", json!({"target": ids[0]})),
            client.call("memory_status", json!({})),
            client.call("session_search", json!({"query": "mirror"})),
            client.call("session_read", json!({"session_id": "s1"})),
        )
    };
    let assessed = everything();
    assert!(
        agent.json(&["stats"]).get("sessions").is_none()
            && !agent.typed("stats").stdout.contains("used")
    );
    let store = rusqlite::Connection::open(repo.session_store().join("sessions.db")).unwrap();
    assert_eq!(store.execute("DELETE FROM assessments", []).unwrap(), 1);
    assert_eq!(everything(), assessed);
}

#[test]
fn an_empty_search_that_the_code_answered_is_wanted_until_memory_does() {
    let repo = Repo::project();
    repo.write("src/retry.js", "backoff(2);\n");
    let read = json!({"file_path": repo.dir.join("src/retry.js")});
    in_session(&repo).lore(&["search", "retry backoff"]).success();
    Transcript::new(&repo, "s1")
        .user("Fix the uploads")
        .tool("Bash", shell("cd src && git lore search -n 3 'retry backoff' 2>/dev/null"), "")
        .tool("Read", read.clone(), "backoff(2);")
        .tool("Bash", shell("sed -n 1,9p src/server.js | head; cat /etc/hosts"), "…")
        .user("Now the queue")
        .tool("mcp__lore__memory_search", json!({"query": "kafka"}), r#"{"claims":[]}"#)
        .user("Never mind")
        .tool("mcp__lore__memory_search", json!({"query": "queue"}), r#"{"claims":[{"id":"1"}]}"#)
        .tool("Read", read, "backoff(2);")
        .save();
    repo.sessions("index");
    let misses = repo.json(&["wanted"])["misses"].take();
    assert_eq!(
        columns(&misses, "query files session_id"),
        [r#"retry backoff ["src/retry.js","src/server.js"] s1"#]
    );
    let turn = misses[0]["message_id"].as_str().unwrap();
    let masked = |line: &str| repo.typed(line).to_string().replace(turn, "[TURN]");
    insta::assert_snapshot!(masked(&format!("sessions get {turn}")), @r"
    session s1 2026-01-01 claude-code, 14 messages, in $WORLD/project

    [TURN] 2026-01-01T00:00:01Z assistant call Bash
        command: cd src && git lore search -n 3 'retry backoff' 2>/dev/null
    ");
    insta::assert_snapshot!(masked("wanted"), @r"
    search  retry backoff (1 time)
    missed  retry backoff, then read src/retry.js, src/server.js
            `git lore sessions context [TURN]`
    ");
    assert_eq!(
        columns(&json!([repo.json(&["stats"])["sessions"]]), "empty_searches missed"),
        ["2 1"]
    );
    repo.teach("retry backoff doubles");
    assert_eq!(repo.json(&["wanted"])["misses"], json!([]));
}

#[test]
fn blame_names_the_turn_that_wrote_a_claim() {
    let repo = Repo::project();
    in_session(&repo).teach("server port 3000");
    in_session(&repo).teach("admin port 8080");
    // This server is not told its session.
    Client::new(&repo)
        .call("memory_write", json!({"subject": "queue", "predicate": "is", "object": "kafka"}));
    let turn = |subject: &str| {
        repo.json(&["blame", subject, "--all-agents"])["claims"][0]["events"][0]["message_id"]
            .take()
    };
    assert_eq!(turn("server"), Value::Null);
    Transcript::new(&repo, "s1")
        .tool("Bash", shell("git lore search server 3000"), "")
        .tool("Bash", shell("git lore write admin port 8080"), "")
        .tool("Bash", shell("git -C . lore write server port 3000"), "")
        .save();
    Transcript::new(&repo, "s2")
        .tool("mcp__lore__memory_write", json!({"subject": "queue", "object": "kafka"}), "{}")
        .save();
    repo.sessions("index");
    for (subject, said) in
        [("server", "write server"), ("admin", "write admin"), ("queue", "object: kafka")]
    {
        let id = turn(subject).as_str().unwrap().to_owned();
        assert!(repo.typed(&format!("sessions get {id}")).stdout.contains(said), "{subject}");
        assert!(
            repo.lore(&["blame", subject, "--all-agents"])
                .stdout
                .contains(&format!("sessions context {id}"))
        );
    }
}

#[test]
fn a_miss_is_seen_through_scripts_other_folders_and_parallel_searches() {
    let repo = Repo::project();
    for query in ["kafka", "redis"] {
        in_session(&repo).lore(&["search", query]).success();
    }
    let script =
        |command: &str| json!(format!("await tools.exec_command({{cmd: {}}})", json!(command)));
    let mut transcript = Transcript::new(&repo, "s1")
        .at(Timestamp::now() - SignedDuration::from_secs(3))
        .tool("exec", script("git lore search kafka"), "")
        .tool("exec", script("cd src && grep -A 3 config.port server.js"), "…")
        .user("Next")
        .tool("memory_search", json!({"query": "redis"}), r#"{"claims":[]}"#)
        .tool("memory_search", json!({"query": "port"}), r#"{"claims":[{}]}"#)
        .tool("shell", json!({"cmd": "cat db.js", "workdir": repo.dir.join("src")}), "…");
    // Both searches are made before either answers.
    transcript.lines.swap(6, 7);
    transcript.save();
    repo.sessions("index");
    assert_eq!(
        columns(&repo.json(&["wanted"])["misses"], "query files"),
        [r#"redis ["src/db.js"]"#, r#"kafka ["src/server.js"]"#]
    );
    assert_eq!(repo.json(&["stats"])["sessions"]["empty_searches"], 2);
    repo.sessions("forget s1");
    assert_eq!(repo.typed("wanted").stdout, "Nothing is wanted.\n");
}

#[test]
fn forgetting_a_session_takes_its_searches_out_of_the_log_and_no_others() {
    let repo = Repo::project();
    // A server that is not told its session logs under a name of its own.
    Client::new(&repo).call("memory_search", json!({"query": "kafka"}));
    repo.lore(&["search", "redis"]).success();
    Transcript::new(&repo, "s1")
        .at(Timestamp::now())
        .tool("memory_search", json!({"query": "kafka"}), "{}")
        .save();
    repo.sessions("index");
    repo.sessions("forget s1");
    insta::assert_snapshot!(repo.typed("wanted"), @"search  redis (1 time)");
}
