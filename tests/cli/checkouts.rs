//! The server and the hook following an agent into worktrees, submodules and parent folders.

use serde_json::{Value, json};

use crate::hook::{start, told, tool};
use crate::mcp::Client;
use crate::shorthand::columns;
use crate::world::Repo;

const WORKTREE: &str = ".claude/worktrees/feat";

fn project() -> Repo {
    let repo = Repo::project();
    repo.teach("server port 3000 --file src/server.js:1-1");
    repo
}

/// Its port is 4000.
fn with_worktree() -> (Repo, Repo) {
    let repo = project();
    repo.plain(&format!("worktree add -q -b feat {WORKTREE}"));
    let feat = repo.in_dir(WORKTREE);
    feat.write("src/server.js", feat.read("src/server.js").replace("3000", "4000"));
    (repo, feat)
}

fn port(value: &str, file: &str) -> Value {
    json!({"subject": "new", "predicate": "port", "object": value, "files": [file]})
}

fn editing(session: &str, file: &std::path::Path) -> Value {
    let mut payload = tool("PreToolUse", "Edit", json!({"file_path": file}));
    payload["session_id"] = session.into();
    payload
}

#[test]
fn a_file_is_read_in_its_own_worktree_and_stored_without_that_folder() {
    let (repo, feat) = with_worktree();
    let (mut client, relative) = (Client::new(&repo), format!("{WORKTREE}/src/server.js:1-1"));
    for file in [format!("{}/src/server.js:1-1", feat.dir.display()), relative.clone()] {
        let written = client.call("memory_write", port("4000", &file));
        assert_eq!(written["claims"].get(0).map_or(&json!(1), |claim| &claim["tier"]), 1);
    }
    let claim = feat.as_agent("scout").json(&["search", "new"])["claims"][0].take();
    assert_eq!(columns(&claim["evidence"], "path holds"), ["src/server.js true"]);

    let mut mixed = port("4000", &relative);
    mixed["files"] = json!([relative, repo.dir.join("src/server.js")]);
    assert!(client.refused("memory_write", mixed).contains("another worktree"));
    repo.refuses(&["write", "a", "b", "c", "--file", &relative], "another worktree");
    assert_eq!(repo.ask(&format!("blame {WORKTREE}/src/server.js"), "object"), ["3000"]);

    let heard = told(&repo, "claude-code", editing("s1", &feat.dir.join("src/server.js")));
    assert!(heard.contains("on src/server.js") && heard.contains("stale"), "{heard}");
}

#[test]
fn the_server_goes_where_the_hook_last_saw_the_agent_but_not_after_a_subagent() {
    let (repo, feat) = with_worktree();
    let mut client = Client::named(&repo, "claude-code");
    let mut stale = || client.call("memory_status", json!({}))["stale"].take();
    let mut prompt = json!({"hook_event_name": "UserPromptSubmit", "session_id": "s1"});
    told(&repo, "claude-code", start("startup"));
    assert_eq!(stale(), 0);
    told(&feat, "claude-code", prompt.clone());
    assert_eq!(stale(), 1);
    told(&repo, "claude-code", prompt.clone());
    prompt["agent_id"] = "helper".into();
    told(&feat, "claude-code", prompt);
    assert_eq!(stale(), 0);
}

#[test]
fn a_submodule_is_part_of_its_project_until_it_has_memory_of_its_own() {
    let repo = project();
    repo.plain("clone -q . ../lib");
    repo.plain("-c protocol.file.allow=always submodule add -q ../lib sub");
    repo.commit_all("Add a library");
    let sub = repo.in_dir("sub");
    assert!(told(&sub, "claude-code", start("compact")).contains("3000"));
    assert!(
        told(&sub, "claude-code", editing("s2", &repo.dir.join("src/server.js"))).contains("3000")
    );

    sub.teach("library port 7 --file src/server.js:1-1");
    let heard = told(&repo, "claude-code", editing("s3", &sub.dir.join("src/server.js")));
    assert!(heard.contains("library port") && !heard.contains("3000"), "{heard}");
    let written = Client::new(&repo).call("memory_write", port("3000", "sub/src/server.js:1-1"));
    assert_eq!(written["claims"][0]["evidence"][0]["path"], "src/server.js");
    assert_eq!(sub.as_agent("scout").finds("new"), ["new"]);
}

#[test]
fn from_a_parent_folder_the_only_project_is_meant_and_else_the_one_last_named() {
    let repo = project();
    let parent = repo.in_dir("..");
    assert!(told(&parent, "claude-code", start("startup")).contains("3000"));

    parent.plain("init -q other");
    parent.in_dir("other").teach("other port 9");
    let mut client = Client::new(&parent);
    assert!(client.refused("memory_status", json!({})).contains("\"files\": other"));
    client.call("memory_context", json!({"files": ["other"]}));
    assert_eq!(client.call("memory_search", json!({"query": "port"}))["claims"][0]["object"], "9");
    assert!(
        told(&parent, "claude-code", editing("s2", &repo.dir.join("src/server.js")))
            .contains("3000")
    );
}

#[test]
fn each_harnesses_shell_is_its_agents() {
    let repo = Repo::project();
    for (variable, agent) in [
        ("CURSOR_AGENT", "cursor"),
        ("COPILOT_AGENT", "vscode"),
        ("OPENCODE", "opencode"),
        ("CLAUDECODE", "claude-code"),
    ] {
        repo.with_env(variable, "1").teach(&format!("{agent} gotcha guess"));
        assert!(repo.all_refs().contains(&format!("refs/lore/agent/{agent}")));
        assert!(repo.live().is_empty());
    }
}

#[test]
fn a_payload_may_have_two_byte_order_marks_and_half_a_character() {
    let repo = project();
    let payload = editing("s1", &repo.dir.join("src/server.js")).to_string();
    let payload =
        format!("\u{feff}\u{feff}{}", payload.replace("\"Edit\"", r#""Edit","x":"\ud83d""#));
    repo.run("git-lore", &["hook", "claude-code"], payload).success().says("3000");
}
