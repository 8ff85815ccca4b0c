//! `GIT_LORE_TRACE=1`.

use std::collections::BTreeSet;

use serde_json::json;

use crate::world::{Output, Repo, World};

fn traced(repo: &Repo) -> Repo {
    repo.with_env("GIT_LORE_TRACE", "1")
}

/// The innermost span of each line that gives a time.
fn steps(output: &Output) -> BTreeSet<&str> {
    let spans = output.stderr.lines().filter_map(|line| line.split_once(": close time.busy="));
    spans.filter_map(|(spans, _)| innermost(spans)).collect()
}

fn innermost(spans: &str) -> Option<&str> {
    let last = if spans.ends_with('}') { spans.rsplit_once('{')?.0 } else { spans };
    last.rsplit([':', ' ']).next()
}

#[track_caller]
fn assert_steps(output: &Output, expected: &[&str]) {
    let steps = steps(output);
    assert!(expected.iter().all(|step| steps.contains(step)), "{steps:?}\n{output}");
}

#[test]
fn a_trace_times_each_layer_and_leaves_stdout_alone() {
    let repo = Repo::project();
    let write = traced(&repo).lore(&["write", "zebra", "stripes", "quagga"]).success();
    assert_steps(&write, &["open_repository", "wait_for_lock", "store_pack", "move_ref"]);
    let search = traced(&repo).lore(&["search", "zebra"]).success();
    assert_steps(&search, &["open_index", "open_catalog", "rank"]);

    let untraced = repo.with_env("GIT_LORE_TRACE", "0").lore(&["search", "zebra"]).success();
    assert_eq!((untraced.stdout, untraced.stderr), (search.stdout, String::new()));
}

#[test]
fn a_trace_has_no_text_of_a_claim() {
    // A reftable is moved by git, with the subject in the reflog's message. Git has them from 2.45.
    let repo = World::new().dir("project").with_env("GIT_DEFAULT_REF_FORMAT", "reftable");
    repo.git(&["init", "-q"]);
    repo.commit_all("Start");
    repo.lore(&["init"]).success();
    for args in
        [&["write", "zebra", "zebra", "zebra"][..], &["search", "zebra"], &["allow", "zebra"]]
    {
        let output = traced(&repo).lore(args).success();
        assert_steps(&output, &["open_repository"]);
        assert!(!output.stderr.contains("zebra"), "{output}");
    }
}

#[test]
fn a_trace_has_the_arguments_of_git_but_no_password() {
    let repo = Repo::project();
    repo.git(&["init", "-q", "--bare", "../remote.git"]);
    let url = "https://dev:hunter2@example.invalid/remote.git";
    repo.git(&["config", "url.../remote.git.insteadOf", url]);
    repo.git(&["config", "lore.remote", url]);
    let output = traced(&repo).with_env("GIT_ALLOW_PROTOCOL", "file").lore(&["sync"]).success();
    assert!(output.stderr.contains("-- https://example.invalid/remote.git "), "{output}");
    assert!(!output.stderr.contains("hunter2"), "{output}");
}

#[test]
fn the_server_and_hooks_are_traced() {
    let repo = traced(&Repo::project());
    let client = json!({"name": "scout", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let claim = json!({"subject": "zebra", "predicate": "gotcha", "object": "zebra"});
    let call = json!({"name": "memory_write", "arguments": claim});
    let requests = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}),
    ];
    let server = repo.run("git-lore", &["mcp"], requests.map(|line| format!("{line}\n")).concat());
    assert_steps(&server, &["store_pack"]);
    assert!(!server.stderr.contains("zebra"), "{server}");

    let payload = json!({"session_id": "s", "cwd": repo.dir, "hook_event_name": "SessionStart"});
    let hook = repo.run("git-lore", &["hook", "claude-code"], payload.to_string());
    assert_steps(&hook, &["open_repository"]);
}
