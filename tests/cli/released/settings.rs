//! Harness settings that the release's `setup` wrote, with this version on the path.

use serde_json::{Value, json};

use super::Version::{self, Current, Release};
use super::interface::tools_of;
use super::json::lost_fields;
use super::project;
use crate::shorthand::words;
use crate::world::Repo;

const SETUP: &str = "setup claude-code codex gemini cursor opencode vscode";
const HOOK_FILES: [&str; 5] = [
    ".claude/settings.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".cursor/hooks.json",
    ".github/hooks/lore.json",
];
/// Each file, and where the server stands in it.
const SERVERS: [(&str, &str); 6] = [
    (".mcp.json", "mcpServers"),
    (".codex/config.toml", "mcp_servers"),
    (".gemini/settings.json", "mcpServers"),
    (".cursor/mcp.json", "mcpServers"),
    ("opencode.json", "mcp"),
    (".vscode/mcp.json", "servers"),
];

/// A project with a claim and settings of the user's own, and what `setup` reported there.
fn set_up_by(version: Version) -> (Repo, Value) {
    let repo = project(version);
    repo.teach("server port 3000 --file src/server.js:1-1");
    repo.write(".claude/settings.json", "{\"model\":   \"mine\"}\n");
    repo.write(".codex/config.toml", "# mine\nmodel = 'mine'\n");
    repo.commit_all("Add settings");
    let report = repo.json(&words(SETUP));
    (repo, report)
}

fn parsed(repo: &Repo, path: &str) -> Value {
    let text = repo.read(path);
    if path.ends_with(".toml") {
        toml::from_str(&text).unwrap()
    } else {
        serde_json::from_str(&text).unwrap()
    }
}

/// Each event in the hook settings, with the command that it runs and the tools that it is for.
fn hooks(repo: &Repo) -> Vec<(String, String, Value)> {
    // OpenCode's plugin is a script, which sends its events to this command.
    assert!(
        repo.read(".opencode/plugins/git-lore.js")
            .contains(r#"execFile("git", ["lore", "hook", "opencode"]"#)
    );
    let mut hooks =
        vec![("SessionStart".to_owned(), "git lore hook opencode".to_owned(), Value::Null)];
    for path in HOOK_FILES {
        for (event, entries) in parsed(repo, path)["hooks"].as_object().unwrap() {
            for entry in entries.as_array().unwrap() {
                for handler in entry["hooks"].as_array().cloned().unwrap_or(vec![entry.clone()]) {
                    let command = handler["command"].as_str().unwrap().to_owned();
                    hooks.push((event.clone(), command, entry["matcher"].clone()));
                }
            }
        }
    }
    hooks
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn the_hooks_still_answer() {
    let (repo, _) = set_up_by(Release);
    let mut briefings = 0;
    for (number, (event, command, _)) in hooks(&repo).iter().enumerate() {
        let [released, current] = Version::BOTH.map(|version| {
            let payload = json!({
                "hook_event_name": event, "session_id": format!("{version:?}-{number}"),
                "tool_name": "Write", "tool_input": {"file_path": "src/server.js"},
            });
            version.at(&repo).run("sh", &["-c", command], payload.to_string()).success()
        });
        assert_eq!(
            lost_fields(&released.json(), &current.json()),
            [""; 0],
            "{command}, at {event}"
        );
        assert!(
            current.stdout.contains("3000") || !released.stdout.contains("3000"),
            "{command}: {current}"
        );
        briefings += usize::from(
            event.eq_ignore_ascii_case("SessionStart") && current.stdout.contains("3000"),
        );
    }
    assert_eq!(briefings, SERVERS.len());
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn the_servers_still_answer() {
    let repo = Current.at(&set_up_by(Release).0);
    for (path, key) in SERVERS {
        let server = parsed(&repo, path)[key]["lore"].take();
        let parts = [&server["command"], &server["args"]].into_iter();
        let line: Vec<String> = parts
            .flat_map(|part| part.as_array().map_or(std::slice::from_ref(part), Vec::as_slice))
            .filter_map(|word| {
                Some(word.as_str()?.replace("${workspaceFolder}", repo.dir.to_str().unwrap()))
            })
            .collect();
        let tools = tools_of(repo.command(&line[0]).args(&line[1..]));
        assert!(tools.contains_key("memory_search"), "{path}");
    }
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn setting_up_again_keeps_every_entry_and_adds_no_second_one() {
    let (old, released) = set_up_by(Release);
    let entries = || (hooks(&old), SERVERS.map(|(path, key)| parsed(&old, path)[key].take()));
    let (hooks_before, servers_before) = entries();
    Current.at(&old).typed(SETUP).success();
    let (hooks_after, servers_after) = entries();
    let (fresh, _) = set_up_by(Current);
    for ((path, key), (mut after, before)) in
        SERVERS.iter().zip(servers_after.into_iter().zip(servers_before))
    {
        assert_eq!(after, parsed(&fresh, path)[key]);
        // An upgrade adds the variables to pass on, and nothing else.
        after["lore"].as_object_mut().unwrap().retain(|name, _| !name.starts_with("env"));
        assert_eq!(after, before);
    }
    assert_eq!(
        parsed(&old, ".codex/hooks.json")["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"],
        3
    );
    // A later version may listen to more events and tools.
    let on_old_events = hooks_after.iter().filter(|hook| hooks_before.contains(hook));
    assert_eq!(on_old_events.cloned().collect::<Vec<_>>(), hooks_before);
    assert_eq!(parsed(&old, ".claude/settings.json")["model"], "mine");
    assert!(old.read(".codex/config.toml").starts_with("# mine\nmodel = 'mine'\n"));
    assert_eq!(lost_fields(&released, &set_up_by(Current).1), [""; 0]);
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn removal_takes_everything_out() {
    for lines in [&["setup --remove"][..], &[SETUP, "setup --remove"]] {
        let repo = Current.at(&set_up_by(Release).0);
        assert_ne!(repo.plain("status --porcelain"), "");
        lines.iter().for_each(|line| drop(repo.typed(line).success()));
        assert_eq!(repo.plain("status --porcelain") + &repo.plain("clean -nd"), "");
    }

    // A teammate's clone has the files, and no copies of what they were.
    let (old, _) = set_up_by(Release);
    old.commit_all("Connect the agents");
    old.plain("clone -q . ../teammate");
    let teammate = Current.at(&old.in_dir("../teammate"));
    teammate.typed("setup --remove").success();
    teammate.plain("add -A");
    assert_eq!(
        teammate.plain("ls-files"),
        ".claude/settings.json\n.codex/config.toml\nsrc/server.js"
    );
    assert_eq!(parsed(&teammate, ".claude/settings.json"), json!({"model": "mine"}));
    assert_eq!(parsed(&teammate, ".codex/config.toml"), json!({"model": "mine"}));
}
