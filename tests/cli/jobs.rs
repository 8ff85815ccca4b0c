//! A job's model can write nothing but its answer, and only so much of that.

use serde_json::json;

use crate::world::Repo;

/// A project with a stale claim for `judge`, whose model is this script.
fn with_model(script: &str) -> Repo {
    let repo = Repo::project();
    repo.teach("server port 3000 --file src/server.js:1-1");
    repo.write("src/server.js", repo.read("src/server.js").replace("3000", "4000"));
    repo.commit_all("Move");
    repo.write("../model", script);
    repo.git(&["config", "lore.modelCommand", "sh ../model"]);
    repo
}

#[test]
fn a_model_only_reads_with_or_without_its_environment() {
    let repo = with_model(
        r#"cleared() { env -i PATH="$PATH" HOME="$HOME" "$@"; }
for run in env cleared; do
    $run git lore write a gotcha b
    $run git lore write --global a gotcha b
    $run git lore allow true
    $run git lore export
    { cat ../calls; until grep -qs '"id":2' ../$run.mcp; do sleep 0.1; done; } | $run git lore mcp >../$run.mcp
    echo '{"hook_event_name": "SessionStart", "session_id": "s"}' | $run git lore hook codex >>../hook
    $run git lore list >>../listed
done 2>../refusals
echo '{"verdicts": []}'
"#,
    );
    let client = json!({"name": "opencode", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let note = json!({"subject": "a", "predicate": "gotcha", "object": "b"});
    let write = json!({"name": "memory_write", "arguments": note});
    let calls = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": write}),
    ];
    repo.write("../calls", calls.map(|call| format!("{call}\n")).concat());
    let before = repo.all_refs();
    repo.typed("judge").success();

    assert_eq!(repo.all_refs(), before);
    assert_eq!(repo.read("../refusals").matches("may only read").count(), 8);
    for replies in ["../env.mcp", "../cleared.mcp"] {
        assert!(repo.read(replies).contains("may only read"), "{}", repo.read(replies));
    }
    assert_eq!(repo.read("../hook"), "{}\n{}\n");
    assert_eq!(repo.read("../listed").matches("server (port)").count(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn an_orphan_of_the_model_cannot_write_and_others_still_can() {
    let repo = with_model(
        r#"(env -i PATH="$PATH" HOME="$HOME" sh -c 'sleep 0.2; git lore write a gotcha b 2>../refusal; touch ../tried' &)
until [ -e ../written ]; do sleep 0.1; done
echo '{"verdicts": []}'
"#,
    );
    let mut job = repo.command("git-lore").arg("judge").spawn().unwrap();
    while !repo.dir.join("../tried").exists() && job.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    let beside = repo.as_agent("scout").typed("write c gotcha d");
    repo.write("../written", "");
    assert!(job.wait().unwrap().success());
    beside.success();
    assert!(repo.read("../refusal").contains("may only read"));
}

#[test]
fn a_model_that_prints_without_end_is_stopped() {
    for script in
        ["yes; sleep 600", "yes >&2; sleep 600", "echo '{\"verdicts\": []}'; yes | head -c 2000000"]
    {
        with_model(script).refuses(&["judge"], "printed more than");
    }
}
