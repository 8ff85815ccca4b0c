//! The MCP server, spoken to in raw JSON-RPC.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::pair::Pair;
use crate::shorthand::words;
use crate::tasks::task;
use crate::transcript::Transcript;
use crate::world::{Repo, World};

const BUDGET: usize = 24_000;
/// In bytes, for the list with every tool and argument.
const FULL_LIST_LIMIT: usize = 12_000;
/// In bytes, as Gemini CLI passes the default list on. The product may add 8 kB to a request, and
/// the skills, the instructions and a small briefing take the rest.
const SHORT_LIST_LIMIT: usize = 6_400;
/// Gemini CLI gives each tool a prefix, and an argument of its own with a long description.
const ADDED_TO_EACH_TOOL: usize = 280;

pub struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    last_id: u64,
    meta: Value,
}

impl Client {
    fn spawn(repo: &Repo, meta: Value) -> Self {
        Self::with_flags(repo, meta, &[])
    }

    fn with_all_tools(repo: &Repo) -> Self {
        Self::with_flags(repo, current_revision(), &["--all-tools"])
    }

    fn with_flags(repo: &Repo, meta: Value, flags: &[&str]) -> Self {
        let mut server = repo
            .command("git")
            .args(["lore", "mcp"])
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self { replies: BufReader::new(server.stdout.take().unwrap()), server, last_id: 0, meta }
    }

    /// Connects with the older handshake.
    pub fn named(repo: &Repo, name: &str) -> Self {
        let mut client = Self::spawn(repo, json!({}));
        let info = json!({"name": name, "version": "1.2"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info});
        assert_eq!(client.request("initialize", hello)["result"]["protocolVersion"], "2025-06-18");
        client.send_line(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
        client
    }

    pub fn new(repo: &Repo) -> Self {
        Self::named(repo, "scout")
    }

    fn send_line(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn send(&mut self, method: &str, mut params: Value) {
        self.last_id += 1;
        params["_meta"] = self.meta.clone();
        self.send_line(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string(),
        );
    }

    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error}: {line:?}"))
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        let reply = self.receive();
        assert_eq!(reply["id"], self.last_id, "{reply}");
        reply
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert_eq!(reply["result"]["isError"], false, "{reply}");
        let text = reply["result"]["content"][0]["text"].as_str().unwrap();
        assert!(text.len() <= BUDGET, "{tool} gave {} bytes", text.len());
        assert_eq!(
            serde_json::from_str::<Value>(text).unwrap(),
            reply["result"]["structuredContent"]
        );
        reply["result"]["structuredContent"].clone()
    }

    #[track_caller]
    pub fn refused(&mut self, tool: &str, arguments: Value) -> String {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert_eq!(reply["result"]["isError"], true, "{reply}");
        reply["result"]["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        if !std::thread::panicking() {
            assert!(self.server.wait().unwrap().success());
        }
    }
}

fn note(subject: &str, object: &str) -> Value {
    json!({"subject": subject, "predicate": "gotcha", "object": object})
}

/// The agent, session and client of a ref's last commit.
fn signature(repo: &Repo, agent: &str) -> [String; 3] {
    ["Agent", "Session", "Client"].map(|key| {
        let format = format!("--format=%(trailers:key=Lore-{key},valueonly)");
        repo.git(&["log", "-1", &format, &format!("refs/lore/agent/{agent}")])
    })
}

#[test]
fn every_tool_returns_the_json_of_its_command() {
    // Twin repositories, with one date and one session, so that even commit ids must agree.
    let [served, typed] = [(); 2].map(|()| {
        let repo = Repo::project();
        repo.learn(&[
            "admin server",
            "port",
            "8080",
            "--file",
            "src/server.js:2-2",
            "--scale",
            "subsystem",
        ]);
        repo.write(
            "src/server.js",
            "const PORT = 3000;\nconst ADMIN_PORT = 8080 + OFFSET;\nlisten(PORT);\n",
        );
        let date = "1767300000 +0000";
        repo.with_env("GIT_AUTHOR_DATE", date)
            .with_env("GIT_COMMITTER_DATE", date)
            .with_env("CODEX_THREAD_ID", "t-1")
    });
    let stale = served.json(&["list"])["claims"][0]["id"].as_str().unwrap().to_owned();
    let mut client = Client::with_all_tools(&served);
    let mut compared = BTreeSet::new();
    let mut same = |tool: &str, arguments: Value, command: &[&str]| {
        let mut reply = client.call(tool, arguments);
        let mut printed = typed.json(command);
        if tool == "memory_job" {
            reply.as_object_mut().unwrap().remove("hint");
        }
        // Each front end names the next step in its own words.
        if let Some(text) = printed["text"].as_str() {
            let text = text
                .replace("`git lore verify ID --accept`", "memory_verify (\"action\": \"accept\")");
            printed["text"] = text
                .replace("`git lore search`", "memory_search")
                .replace("`git lore write`", "memory_write")
                .into();
        }
        assert_eq!(reply, printed, "{tool}");
        compared.insert(tool.to_owned());
        reply
    };
    let written = same(
        "memory_write",
        json!({"subject": "server", "predicate": "port", "object": "3000", "files": ["src/server.js:1-1"]}),
        &["write", "server", "port", "3000", "--file", "src/server.js:1-1"],
    );
    assert_eq!(written["claims"][0]["tier"], 1);
    let id = written["claims"][0]["id"].as_str().unwrap();
    let hits = same("memory_search", json!({"query": "server port"}), &["search", "server port"]);
    assert_eq!((&hits["claims"][0]["id"], &hits["stale_left_out"]), (&json!(id), &json!(1)));
    same(
        "memory_search",
        json!({"query": "port", "stale": true, "limit": 1.0, "scale": "subsystem", "files": ["src"], "drafts": null}),
        &["search", "port", "--stale", "--limit=1", "--scale=subsystem", "--files=src"],
    );
    same("memory_context", json!({}), &["context"]);
    same(
        "memory_context",
        json!({"task": "port", "budget": 900}),
        &["context", "port", "--budget=900"],
    );
    same("memory_status", json!({}), &["status"]);
    assert_eq!(same("memory_verify", json!({}), &["verify"])["stale"], 1);
    same(
        "memory_verify",
        json!({"ids": [stale], "action": "accept"}),
        &["verify", &stale, "--accept"],
    );
    same("memory_verify", json!({"ids": [stale], "action": "held"}), &["verify", &stale, "--held"]);
    same(
        "memory_verify",
        json!({"ids": [id], "action": "contradicted", "reason": "refused"}),
        &["verify", id, "--contradicted", "--reason=refused"],
    );
    same(
        "memory_talk",
        json!({"id": id, "message": "Only in tests?"}),
        &["talk", id, "Only in tests?"],
    );
    same("memory_talk", json!({"id": id}), &["talk", id]);
    same(
        "memory_retract",
        json!({"id": id, "reason": "moved"}),
        &["retract", id, "--reason=moved"],
    );
    same("memory_blame", json!({"target": "server"}), &["blame", "server"]);
    let steps = "# Build\n\nmake\n\n# Ship\n\nscp";
    let written =
        same("memory_write", note("Release", steps), &["write", "Release", "gotcha", steps]);
    let id = written["claims"][0]["id"].as_str().unwrap();
    same("memory_show", json!({"id": id, "section": "Ship"}), &["show", id, "--section=Ship"]);
    same(
        "memory_edit",
        json!({"id": id, "section": "2", "text": "rsync"}),
        &["edit", id, "--section=2", "rsync"],
    );
    same("memory_job", json!({"kind": "judge"}), &["judge"]);
    same(
        "memory_work",
        json!({"action": "start", "name": "up", "text": "Retry.", "branch": "topic"}),
        &words("work start up --plan Retry. --branch topic"),
    );
    same(
        "memory_work",
        json!({"action": "suggest", "name": "up", "text": "Vague.", "topic": "lenses", "role": "reviewer"}),
        &words("work suggest up Vague. --topic lenses --role reviewer"),
    );
    same("memory_work", json!({"action": "close", "name": "up"}), &words("work close up"));

    for repo in [&served, &typed] {
        Transcript::new(&repo.in_dir("/work"), "s1")
            .user("Why the port?")
            .say("It clashed.")
            .save_in(repo);
        repo.json(&["sessions", "index"]);
    }
    let query =
        json!({"query": "port", "all_projects": true, "role": "user", "since": "2026-01-01"});
    let found =
        same("session_search", query, &words("sessions search port --all-projects --role=user"));
    let id = found["hits"][0]["message_id"].as_str().unwrap();
    same(
        "session_read",
        json!({"message_id": id, "offset": 4}),
        &["sessions", "get", id, "--offset=4"],
    );
    same(
        "session_read",
        json!({"message_id": id, "before": 5, "after": 5}),
        &["sessions", "context", id],
    );
    same(
        "session_read",
        json!({"session_id": "s1", "limit": 1}),
        &words("sessions show s1 --limit=1"),
    );

    let listed = client.request("tools/list", json!({}));
    let names = listed["result"]["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["name"].as_str().unwrap());
    assert_eq!(compared, names.map(str::to_owned).collect());
}

/// What each request carries in the revision that has no handshake.
fn current_revision() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    })
}

#[test]
fn it_starts_outside_a_repository_with_a_small_tool_list() {
    let dir = World::new().dir("empty");
    dir.lore(&["mcp"]).success();
    let mut client = Client::with_all_tools(&dir);
    let found = client.request("server/discover", json!({}));
    let instructions = found["result"]["instructions"].as_str().unwrap();
    assert!(instructions.len() <= 512, "{instructions}");
    for needed in ["not orders", "memory_context", "memory_search", "secret"] {
        assert!(instructions[..250].contains(needed), "{needed}");
    }
    let listed = client.request("tools/list", json!({}));
    assert!(listed.to_string().len() < FULL_LIST_LIMIT, "{}", listed.to_string().len());
    let tools = listed["result"]["tools"].as_array().unwrap();
    let marked = |hint: &str| -> Vec<&Value> {
        let marked = tools.iter().filter(|tool| tool["annotations"][hint] == true);
        marked.map(|tool| &tool["name"]).collect()
    };
    let reading = "memory_search memory_context memory_show memory_blame memory_status session_search session_read";
    assert_eq!(marked("readOnlyHint"), words(reading));
    let replacing = "memory_write memory_edit memory_verify memory_retract memory_work memory_job";
    assert_eq!(marked("destructiveHint"), words(replacing));
    assert_eq!(marked("openWorldHint"), words("memory_write memory_verify"));
    assert!(marked("idempotentHint").is_empty());
    assert_eq!(client.call("session_search", json!({"query": "port"}))["count"], 0);

    assert!(client.refused("memory_status", json!({})).contains("repository"));
    dir.git(&["init", "-q"]);
    assert_eq!(client.call("memory_status", json!({}))["active"], 0);
}

#[test]
fn a_write_goes_to_the_agents_ref_with_its_client_and_session() {
    let repo = Repo::project();
    let main = repo.git(&["rev-parse", "refs/lore/main"]);
    let mut client = Client::new(&repo);
    assert_eq!(client.call("memory_write", note("a", "one"))["claims"][0]["state"], "draft");
    let [agent, first_run, label] = signature(&repo, "scout");
    assert_eq!([agent, label], ["scout", "scout 1.2"]);
    client.call("memory_write", note("b", "two"));
    assert_eq!(signature(&repo, "scout")[1], first_run);
    Client::new(&repo).call("memory_write", note("c", "three"));
    assert_ne!(signature(&repo, "scout")[1], first_run);

    let mut codex = Client::named(&repo, "codex-mcp-client");
    codex.meta = json!({"threadId": "t-9"});
    codex.call("memory_write", note("d", "four"));
    assert_eq!(signature(&repo, "codex"), ["codex", "t-9", "codex-mcp-client 1.2"]);

    let mut meta = current_revision();
    meta["io.modelcontextprotocol/clientInfo"] = json!({"name": "claude-code", "version": "3.0"});
    let shell = repo.as_agent("Reviewer").with_env("CLAUDE_CODE_SESSION_ID", "s-1");
    Client::spawn(&shell, meta).call("memory_write", note("e", "five"));
    assert_eq!(signature(&repo, "reviewer"), ["reviewer", "s-1", "claude-code 3.0"]);
    assert_eq!(repo.git(&["rev-parse", "refs/lore/main"]), main);
}

#[test]
fn the_session_follows_the_hook_after_a_clear() {
    let repo =
        Repo::project().with_env("CLAUDECODE", "1").with_env("CLAUDE_CODE_SESSION_ID", "before");
    let mut client = Client::named(&repo, "claude-code");
    client.call("memory_write", note("a", "one"));
    assert_eq!(signature(&repo, "claude-code")[1], "before");
    let payload = json!({"session_id": "after", "cwd": repo.dir, "hook_event_name": "SessionStart", "source": "clear"});
    repo.run("git", &["lore", "hook"], payload.to_string()).success();
    client.call("memory_write", note("b", "two"));
    assert_eq!(signature(&repo, "claude-code")[1], "after");
}

#[test]
fn a_global_note_is_found_and_stays_out_of_the_project() {
    let repo = Repo::project();
    let refs = repo.git(&["for-each-ref"]);
    let mut client = Client::new(&repo);
    let mut arguments = note("Shell", "The user works in fish");
    arguments["global"] = true.into();
    let id = client.call("memory_write", arguments)["claims"][0]["id"].clone();
    assert_eq!(client.call("memory_search", json!({"query": "fish"}))["claims"][0]["id"], id);
    assert!(client.refused("memory_retract", json!({"id": id})).contains("\"global\": true"));
    client.call("memory_retract", json!({"id": id, "global": true}));
    assert_eq!(
        client.call("memory_blame", json!({"target": id, "global": true}))["claims"][0]["state"],
        "retracted"
    );
    assert_eq!(repo.git(&["for-each-ref"]), refs);
}

#[test]
fn parallel_calls_lose_nothing() {
    let repo = Repo::project();
    let mut client = Client::new(&repo);
    for n in 0..24 {
        client.send(
            "tools/call",
            json!({"name": "memory_write", "arguments": note(&format!("n{n}"), "text")}),
        );
        client.send("tools/call", json!({"name": "memory_search", "arguments": {"query": "text"}}));
    }
    let replies: Vec<Value> = (0..48).map(|_| client.receive()).collect();
    assert!(replies.iter().all(|reply| reply["result"]["isError"] == false), "{replies:?}");
    assert_eq!(replies.iter().map(|reply| reply["id"].as_u64()).collect::<BTreeSet<_>>().len(), 48);
    assert_eq!(repo.as_agent("scout").live().len(), 24);
    repo.lore(&["fsck"]).success();
}

#[test]
fn changes_by_other_processes_are_seen_at_once() {
    let repo = Repo::project();
    let mut client = Client::new(&repo);
    let mut hits = || {
        client.call("memory_search", json!({"query": "port"}))["claims"].as_array().unwrap().len()
    };
    assert_eq!(hits(), 0);
    repo.learn(&["server", "port", "3000", "--file", "src/server.js:1-1"]);
    repo.learn(&["proxy", "port", "80"]);
    assert_eq!(hits(), 2);
    repo.write("src/server.js", "const PORT = 4000;\n");
    assert_eq!(hits(), 1);
    repo.git(&["update-ref", "refs/lore/main", "refs/lore/main~1"]);
    repo.git(&["gc", "-q", "--prune=now"]);
    assert_eq!(hits(), 0);
}

#[test]
fn a_cut_reply_leads_to_the_rest() {
    let repo = Repo::project();
    let lines: Vec<String> = (0..60)
        .map(|n| note(&format!("Cache {n}"), &"The cache is slow. ".repeat(50)).to_string())
        .collect();
    repo.run("git-lore", &["write", "--batch"], lines.join("\n")).success();
    let mut client = Client::new(&repo);
    let (mut claims, mut offset, mut pages) = (Vec::new(), json!(0), 0);
    while !offset.is_null() {
        let reply =
            client.call("memory_search", json!({"query": "cache", "limit": 60, "offset": offset}));
        claims.extend(reply["claims"].as_array().unwrap().clone());
        (offset, pages) = (reply["cut"]["next_offset"].clone(), pages + 1);
    }
    assert!(pages > 2);
    assert_eq!(
        json!(claims),
        repo.as_agent("scout").json(&["search", "cache", "--limit=60"])["claims"]
    );
    client.call("memory_context", json!({"task": "cache", "budget": 1_000_000}));

    let long: String =
        (0..5000).map(|n| format!("\"größe\" {n}\n")).chain(["end".into()]).collect();
    let mut claim = client.call("memory_write", note("Sizes", &long))["claims"][0].clone();
    let mut text = claim["object"].as_str().unwrap().to_owned();
    while let Some(next) = claim["shortened"]["next_text_offset"].as_u64() {
        claim = client.call("memory_blame", json!({"target": claim["id"], "text_offset": next}))["claims"][0].clone();
        text.push_str(claim["object"].as_str().unwrap());
    }
    assert!(text == long, "{} of {} bytes", text.len(), long.len());
}

#[test]
fn a_note_beyond_the_budget_is_read_by_section() {
    let repo = Repo::project();
    let mut client = Client::new(&repo);
    let body = "Wait for the lock. ".repeat(800) + "Done.";
    let text: String = (1..=4).map(|n| format!("# Step {n}\n\n{body}\n\n")).collect();
    let id = client.call("memory_write", note("Deploy", &text))["claims"][0]["id"].clone();
    let shown = client.call("memory_show", json!({"id": id}));
    assert_eq!(shown["contents"].as_array().unwrap().len(), 4);
    assert!(shown["claims"][0]["shortened"].is_object());
    assert_eq!(
        client.call("memory_show", json!({"id": id, "section": "Step 3"}))["section"]["text"],
        body
    );
}

#[test]
fn an_agent_is_told_of_tools_and_a_person_of_commands() {
    let repo = Repo::project();
    let mut client = Client::new(&repo);
    let briefings = [client.call("memory_context", json!({})), repo.json(&["context"])];
    let [served, typed] = briefings.map(|briefing| briefing["text"].as_str().unwrap().to_owned());
    assert!(served.ends_with("verified with memory_write.\n"), "{served}");
    assert!(typed.ends_with("verified with `git lore write`.\n"), "{typed}");

    let id = &client.call("memory_write", note("Builds", "They are slow."))["claims"][0]["id"];
    let refusal = client.refused("memory_show", json!({"id": id, "section": "Why"}));
    assert!(refusal.ends_with("with memory_show, or replace it with memory_write"), "{refusal}");
}

#[test]
fn a_bad_call_says_what_to_do_and_the_server_lives_on() {
    let repo = Repo::project();
    let mut client = Client::new(&repo);
    let cite =
        |file: &str| json!({"subject": "a", "predicate": "b", "object": "c", "files": [file]});
    for (tool, arguments, expected) in [
        ("memory_search", json!({}), "\"query\" is missing"),
        ("memory_search", json!({"q": "port"}), "memory_search takes query, limit"),
        ("memory_search", json!({"query": 3.10}), "\"query\" must be a string"),
        ("memory_search", json!({"query": "a", "limit": -1}), "\"limit\" must be a whole number"),
        (
            "memory_search",
            json!({"query": "a", "scale": ["huge"]}),
            "one of implementation, subsystem",
        ),
        (
            "memory_write",
            json!({"subject": "a", "predicate": "b", "object": "c", "tier": 0}),
            "no argument \"tier\"",
        ),
        ("memory_write", note("", "text"), "subject"),
        ("memory_write", cite("missing.js"), "missing.js"),
        ("memory_write", cite("../home/.gitconfig"), "outside"),
        ("memory_verify", json!({"action": "held"}), "name their ids"),
        ("memory_verify", json!({"action": "approve"}), "one of held, contradicted, accept"),
        ("memory_retract", json!({"id": "abcdef"}), "abcdef"),
        ("memory_status", json!({"view": "curate"}), "one of claims, log, work, wanted"),
        ("memory_work", json!({"action": "approve", "name": "x"}), "one of start, plan"),
        ("memory_work", json!({"action": "log", "name": "x"}), "\"text\" is missing"),
        ("memory_work", json!({"action": "close", "name": "x", "text": "a"}), "does not go with"),
        (
            "memory_work",
            json!({"action": "plan", "name": "x", "tasks": [{"id": 1}]}),
            "in \"tasks\", \"deliverable\" is missing",
        ),
        (
            "memory_work",
            json!({"action": "take", "name": "x"}),
            r#"memory_work ("action": "plan", "name": "x") with "tasks""#,
        ),
        ("memory_job", json!({"job": "job:other", "notes": []}), "there is no job"),
        ("memory_job", json!({"cues": [{"id": "a", "when": "b"}]}), "names no job"),
    ] {
        let error = client.refused(tool, arguments);
        assert!(error.contains(expected) && error.contains("\nhint: "), "{error}");
    }
    let unknown = client.request("tools/call", json!({"name": "memory_approve"}));
    assert!(unknown["error"]["message"].as_str().unwrap().contains("memory_write"), "{unknown}");
    assert!(
        client.request("tools/call", json!({"name": "memory_status", "arguments": [1]}))["error"]
            .is_object()
    );
    client.send_line("not JSON");
    client.call("memory_search", json!({"query": "a", "limit": 1e30, "offset": 1e30}));
    assert_eq!(client.call("memory_status", json!({}))["draft"], 0);
}

#[test]
fn an_agent_lists_renames_and_keeps_a_work_item() {
    let repo = Repo::project();
    let (mut client, scout) = (Client::new(&repo), repo.as_agent("scout"));
    let mut id =
        client.call("memory_write", note("Builds", "Slow, see [[Cache]]."))["claims"][0]["id"]
            .take();
    let both = |second: &str| json!([{"old": "Slow,", "new": "Fast;"}, {"old": second, "new": ""}]);
    for (second, cause) in [("missing", "is not in the note"), ("e", "more than once")] {
        let refusal =
            client.refused("memory_edit", json!({"id": id, "replacements": both(second)}));
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert_eq!(scout.live(), ["Builds gotcha Slow, see [[Cache]]. draft"]);
    let edit =
        json!({"id": id, "replacements": both(" see"), "section": "", "text": "", "title": ""});
    client.call("memory_edit", edit);
    id = scout.json(&["list"])["claims"][0]["id"].take();
    client.call("memory_edit", json!({"id": id, "title": "Compiling"}));
    assert_eq!(scout.live(), ["Compiling gotcha Fast; [[Cache]]. draft"]);
    scout.change(&format!("edit {} --replace Fast Quick", scout.ask("list", "id")[0]));
    assert_eq!(scout.live(), ["Compiling gotcha Quick; [[Cache]]. draft"]);

    for (action, text) in [("start", "Retry."), ("status", "half done"), ("log", "Tried it.")] {
        client.call("memory_work", json!({"action": action, "name": "retry", "text": text}));
    }
    for (arguments, command) in [
        (json!({"view": "claims"}), "list"),
        (json!({"view": "claims", "state": "superseded"}), "list --state superseded"),
        (json!({"view": "log"}), "log"),
        (json!({"view": "work", "name": "retry"}), "work show retry"),
        (json!({"view": "wanted"}), "wanted"),
        (json!({"view": "default", "state": "default", "name": ""}), "status"),
    ] {
        assert_eq!(
            client.call("memory_status", arguments),
            scout.json(&words(command)),
            "{command}"
        );
    }
    assert_eq!(scout.json(&["work", "list"])["items"][0]["log"][0]["text"], "Tried it.");

    Transcript::new(&repo, "s1").user("Ship it").save();
    repo.typed("sessions index").success();
    for (view, command) in
        [("sessions", "list"), ("days", "timeline"), ("hours", "timeline --by hour")]
    {
        let served = client.call("session_search", json!({"view": view})).to_string();
        let served = served.replace(repo.dir.to_str().unwrap(), "$WORLD/project");
        assert_eq!(served, repo.sessions(command).to_string());
    }
}

#[test]
fn a_server_outside_any_project_asks_the_client_which_folder_is_open() {
    let repo = Repo::project();
    repo.teach("server port 3000");
    repo.plain("worktree add -q ../a%b");
    let mut client = Client::spawn(&repo.home(), json!({}));
    let info = json!({"name": "editor", "version": "1"});
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {"roots": {}}, "clientInfo": info});
    client.request("initialize", hello);
    client.send_line(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
    client.send("tools/call", json!({"name": "memory_status"}));
    let question = client.receive();
    assert_eq!(question["method"], "roots/list");
    let roots = json!({"roots": [{"uri": format!("file://{}/../a%25b", repo.dir.display())}]});
    client.send_line(&json!({"jsonrpc": "2.0", "id": question["id"], "result": roots}).to_string());
    assert_eq!(client.receive()["result"]["structuredContent"]["active"], 1);
}

#[test]
fn the_notices_of_opening_are_in_the_structured_content() {
    let team = crate::team::Team::new();

    team.dev.git(&["clone", "-q", &team.remote.url(), "../new"]);
    let status = Client::new(&team.dev.in_dir("../new")).call("memory_status", json!({}));
    assert!(status["notices"][0].is_string() && status["active"] != 0, "{status}");
}

#[test]
fn no_read_only_tool_moves_a_ref_even_when_a_fetch_waits() {
    let Pair { ann, bob, .. } = &Pair::reviewing("before");
    let id = ann.note("Limits", "lim.py:1");
    ann.plan("x", &[task("a", "a", &[])]).success();
    Transcript::new(ann, "s1").user("Why the limit?").save();
    ann.typed("sessions index").success();
    let mut client = Client::with_all_tools(ann);
    client.call("memory_status", json!({}));
    bob.note("Walrus", "lim.py:2");
    bob.sync();
    ann.plain("fetch -q");

    let before = ann.git(&["for-each-ref"]);
    let listed = client.request("tools/list", json!({}))["result"]["tools"].take();
    let mut calls = 0;
    for tool in listed.as_array().unwrap() {
        if tool["annotations"]["readOnlyHint"] != true {
            continue;
        }
        let name = tool["name"].as_str().unwrap();
        let least = match name {
            "memory_search" | "session_search" => json!({"query": "limit"}),
            "memory_show" => json!({"id": id}),
            "memory_blame" => json!({"target": id}),
            "session_read" => json!({"session_id": "s1"}),
            _ => json!({}),
        };
        client.call(name, least.clone());
        // Then with each flag and each choice that the tool offers.
        for (argument, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
            let flag = if schema["type"] == "boolean" { vec![json!(true)] } else { Vec::new() };
            for choice in schema["enum"].as_array().unwrap_or(&flag) {
                let mut arguments = least.clone();
                arguments[argument] = choice.clone();
                client.request("tools/call", json!({"name": name, "arguments": arguments}));
                calls += 1;
            }
        }
        assert_eq!(ann.git(&["for-each-ref"]), before, "{name}");
    }
    assert!(calls > 20, "{calls}");

    let mut search = || client.call("memory_search", json!({"query": "walrus"}));
    assert!(search()["notices"].to_string().contains("not merged here yet"));
    client.call("memory_talk", json!({"id": id, "message": "Still so?"}));
    let found = client.call("memory_search", json!({"query": "walrus"}));
    assert!(found["claims"][0]["subject"] == "Walrus" && found["notices"].is_null(), "{found}");
}

#[test]
fn tasks_and_reports_are_typed_arguments() {
    let repo = Repo::project();
    let rule = repo.learn(&["No logging", "pattern", "Return errors.", "--file", "src/"]);
    let mut client = Client::new(&repo);
    let tasks = json!([
        {"id": 1, "deliverable": "Read the port.", "files": ["src/server.js"], "class": "default"},
        {"id": 2, "deliverable": "Describe it.", "files": ["README.md"], "after": [1]},
    ]);
    client.call("memory_work", json!({"action": "plan", "name": "x", "tasks": tasks}));
    // As a model sends it that fills in every argument.
    let unused = json!({"id": "", "deliverable": "", "files": [], "after": [], "class": "default"});
    let take =
        json!({"action": "take", "name": "x", "text": "", "tasks": [unused], "role": "worker"});
    let name = client.call("memory_work", take)["name"].take();
    let finding = json!({"subject": "Port", "predicate": "gotcha", "object": "Fixed.", "files": ["src/server.js:1"], "when": "a clash"});
    let mut report =
        json!({"action": "report", "name": name, "summary": "Done.", "findings": [finding]});
    assert!(client.refused("memory_work", report.clone()).contains(&rule[..10]));
    report["conventions"] = json!([{"id": rule, "word": "Followed."}]);
    let reported = client.call("memory_work", report);
    assert_eq!(reported["unblocked"], json!(["2"]));
    assert_eq!(repo.as_agent("scout").finds("clash").len(), 1);
}

#[test]
fn each_kind_of_job_is_answered_with_the_list_that_its_schema_names() {
    let repo = Repo::project();
    let text = "The port is fixed at three thousand, since the proxy in front of it is set up by \
        another team and cannot follow a change.";
    let id = repo.learn(&["Port", "gotcha", text, "--file", "src/server.js:1"]);
    repo.write("src/server.js", "const PORT = process.env.PORT;\n");
    Transcript::new(&repo, "s1").user("Always keep the port fixed.").say("I will.").save();
    repo.typed("sessions index").success();
    let mut client = Client::with_all_tools(&repo);
    let listed = client.request("tools/list", json!({}))["result"]["tools"].take();
    let tool = listed.as_array().unwrap().iter().find(|tool| tool["name"] == "memory_job").unwrap();
    let fields = |schema: &Value, list: &str| -> BTreeSet<String> {
        schema["properties"][list]["items"]["properties"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect()
    };
    let mut answer = |kind: &str, list: &str, entries: Value| {
        let job = client.call("memory_job", json!({"kind": kind}))["job"].take();
        assert_eq!(fields(&job["schema"], list), fields(&tool["inputSchema"], list));
        let unanswered = client.refused("memory_job", json!({"job": job["id"]}));
        assert!(unanswered.contains(list), "{unanswered}");
        let outcome = client.call("memory_job", json!({"job": job["id"], list: entries}));
        assert_eq!(outcome["dropped"], json!([]), "{outcome}");
        outcome
    };
    answer("curate", "notes", json!([]));
    let verdict = json!({"case": 1, "verdict": "no", "quote": "const PORT = process.env.PORT;"});
    let judged = answer("judge", "verdicts", json!([verdict]));
    assert!(judged["verdicts"][0].as_str().unwrap().contains("does not hold"), "{judged}");
    answer("curate", "cues", json!([{"id": &id[..10], "when": "a walrus calls"}]));
}

#[test]
fn a_hint_names_an_argument_where_the_command_line_names_a_flag() {
    let repo = Repo::project();
    let mut client = Client::new(&repo);
    let written = client.call("memory_write", note("Builds", "# Why\n\nThey are slow."));
    let id = &written["claims"][0]["id"];
    for (arguments, expected) in [
        (json!({"id": id, "section": "Why", "text": " "}), r#"with "replacements""#),
        (json!({"id": id, "when": "a build", "no_when": true}), r#""when" or "no_when": true"#),
    ] {
        let refusal = client.refused("memory_edit", arguments);
        assert!(refusal.ends_with(expected), "{refusal}");
    }
    repo.plain("switch -q --detach");
    let refusal = client.refused("memory_work", json!({"action": "start", "name": "x"}));
    assert!(refusal.ends_with(r#"with "branch""#), "{refusal}");
}

#[test]
fn the_work_loop_comes_on_request_stays_and_goes_with_the_rest() {
    for store in ["", " --global"] {
        let repo = Repo::project();
        let place = if store.is_empty() { repo.clone() } else { repo.home() };
        let skill = ".claude/skills/lore-spec/SKILL.md";
        let set_up = |flag: &str| repo.typed(&format!("setup claude-code{store}{flag}")).success();
        let has_tool = || {
            let listed = Client::new(&repo.in_dir("src")).request("tools/list", json!({}));
            listed["result"]["tools"]
                .as_array()
                .unwrap()
                .iter()
                .any(|tool| tool["name"] == "memory_work")
        };
        set_up("");
        assert!(place.has(".claude/skills/lore-remember/SKILL.md"));
        assert!(!place.has(skill) && !has_tool());

        set_up(" --work");
        let text = place.read(skill);
        place.write(skill, text.clone() + "From an earlier release.\n");
        set_up("");
        assert!(place.read(skill) == text && has_tool());

        set_up(" --remove");
        assert!(!place.has(skill) && !has_tool());
        assert!(!place.has(".claude/skills/lore-retro") && !place.has(".claude/skills/git-lore"));
    }
}

#[test]
fn no_hint_names_the_work_tool_to_a_client_that_lacks_it() {
    let repo = Repo::project();
    let mut client = Client::new(&repo);
    client.request("tools/list", json!({}));
    let refusal = client.refused("memory_status", json!({"view": "work", "name": "x"}));
    assert!(refusal.contains("`git lore work start x`"), "{refusal}");
}

fn listed_names(client: &mut Client) -> Vec<String> {
    let listed = client.request("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_default_list_is_short_and_what_it_leaves_out_is_still_answered() {
    let repo = Repo::project();
    let mut client = Client::new(&repo);
    let everyday = "memory_search memory_context memory_write memory_show memory_edit \
        memory_verify memory_retract session_search session_read";
    assert_eq!(listed_names(&mut client), words(everyday));
    let mut listed = client.request("tools/list", json!({}))["result"]["tools"].take();
    let mut bytes = 0;
    for tool in listed.as_array_mut().unwrap() {
        // No model is given these.
        tool.as_object_mut().unwrap().remove("annotations");
        bytes += tool.to_string().len() + ADDED_TO_EACH_TOOL;
    }
    assert!(bytes <= SHORT_LIST_LIMIT, "{bytes}");

    let mut written = note("Port", "Fixed.");
    written["scale"] = "subsystem".into();
    client.call("memory_write", written);
    let blamed = client.call("memory_blame", json!({"target": "Port"}));
    assert_eq!(blamed["claims"][0]["scale"], "subsystem");
}

#[test]
fn the_job_tool_is_listed_while_the_briefing_names_it() {
    let repo = Repo::project();
    for id in ["s1", "s2"] {
        Transcript::apart(&repo, id).user("No, always keep the port fixed.").say("I will.").save();
    }
    repo.typed("sessions index").success();
    for waits in [true, false] {
        repo.git(&["config", "lore.autoCurate", &waits.to_string()]);
        let mut client = Client::new(&repo);
        assert_eq!(listed_names(&mut client).contains(&"memory_job".to_owned()), waits);
        let briefing = client.call("memory_context", json!({}));
        assert_eq!(briefing["text"].as_str().unwrap().contains("memory_job"), waits);
    }
}

#[test]
fn among_several_roots_the_one_with_memory_is_taken_in_each_spelling_and_revision() {
    let repo = Repo::project();
    repo.teach("server port 3000");
    repo.plain("worktree add -q ../é#b");
    let bare_of_memory = repo.world.repo("other");
    let plain = repo.world.dir("docs");
    let world = repo.dir.parent().unwrap().display();
    let roots = |uri: &str| {
        let others =
            [&plain, &bare_of_memory].map(|other| format!("file://{}", other.dir.display()));
        json!({"roots": [{"uri": "https://example.com/"}, {"uri": others[0]}, {"uri": others[1]}, {"uri": uri}]})
    };
    let spellings = [
        format!("file://{world}/%C3%A9%23b"),
        format!("file://{world}/é#b"),
        format!("file://localhost{world}/%c3%a9%23b/"),
        format!("file://{world}/project/src/server.js"),
    ];
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::spawn(&repo.home(), json!({}));
        let info = json!({"name": "editor", "version": "1"});
        client.request(
            "initialize",
            json!({"protocolVersion": revision, "capabilities": {"roots": {}}, "clientInfo": info}),
        );
        client.send_line(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
        for uri in &spellings {
            client.send("tools/call", json!({"name": "memory_status"}));
            let id = client.receive()["id"].take();
            client
                .send_line(&json!({"jsonrpc": "2.0", "id": id, "result": roots(uri)}).to_string());
            assert_eq!(client.receive()["result"]["structuredContent"]["active"], 1, "{uri}");
        }
    }

    let mut meta = current_revision();
    meta["io.modelcontextprotocol/clientCapabilities"] = json!({"roots": {}});
    let mut client = Client::spawn(&repo.home(), meta);
    assert!(listed_names(&mut client).contains(&"memory_search".to_owned()));
    let asked = client.request("tools/call", json!({"name": "memory_status"}))["result"].take();
    assert_eq!(asked["inputRequests"]["roots"]["method"], "roots/list", "{asked}");
    let mut again = json!({"name": "memory_status", "requestState": asked["requestState"]});
    // A client that gives no answer is not asked for ever.
    assert_eq!(client.request("tools/call", again.clone())["result"]["isError"], true);
    for uri in &spellings {
        again["inputResponses"] = json!({"roots": roots(uri)});
        let reply = client.request("tools/call", again.clone());
        assert_eq!(reply["result"]["structuredContent"]["active"], 1, "{uri}");
    }
}

#[test]
#[cfg(unix)]
fn a_cancelled_call_stops_its_check_with_all_that_it_started_and_runs_no_other() {
    let repo = Repo::project();
    // The check's child holds the pipe open for as long as it lives.
    let checks =
        ["1", "2"].map(|n| format!("test ! -p pipe || (echo {n} >>ran; sleep 60 >pipe & wait)"));
    for (check, subject) in checks.iter().zip(["one", "two"]) {
        repo.lore(&["allow", check]).success();
        repo.learn(&[subject, "holds", "yes", "--test", check]);
    }
    repo.run("mkfifo", &["pipe"], "").success();
    let mut client = Client::new(&repo);
    let mut write = note("three", "yes");
    write["test"] = checks[0].clone().into();
    for (name, arguments) in [("memory_verify", json!({"run": true})), ("memory_write", write)] {
        client.send("tools/call", json!({"name": name, "arguments": arguments}));
        let mut pipe = std::fs::File::open(repo.dir.join("pipe")).unwrap();
        let started = std::time::Instant::now();
        let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": client.last_id}});
        client.send_line(&cancel.to_string());
        std::io::copy(&mut pipe, &mut std::io::sink()).unwrap();
        assert!(started.elapsed().as_secs() < 30, "{name}");
    }
    assert_eq!(
        client.call("memory_search", json!({"query": "holds"}))["claims"].as_array().unwrap().len(),
        2
    );
    drop(client);
    assert_eq!(repo.read("ran").lines().count(), 2);
    assert_eq!(repo.ask("list --all-agents", "subject"), ["one", "two"]);
}

#[test]
fn accept_needs_no_ids_and_a_witness_does() {
    let repo = Repo::project();
    let id = repo.teach("Port gotcha Fixed --file src/server.js:1");
    repo.write("src/server.js", "const PORT = 3000 + offset;\n");
    let mut client = Client::new(&repo);
    assert!(client.refused("memory_verify", json!({"action": "held"})).contains("must say which"));
    let renewed = client.call("memory_verify", json!({"action": "accept"}));
    assert_eq!(renewed["claims"][0]["id"], id);
}
