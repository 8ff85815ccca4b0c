//! Harness settings that a release's `setup` wrote, with this version on the path.

use serde_json::{Value, json};

use super::changes;
use super::interface::tools_of;
use super::release::Release;
use super::steps::repeat;
use crate::world::{Repo, World};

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
    assert!(repo.read(".opencode/plugins/git-lore.js").contains(r#""lore", "hook", "opencode"]"#));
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

/// The command line that starts the server of an entry, whose `command` is a word or a list.
fn server_line(repo: &Repo, entry: &Value) -> Vec<String> {
    let mut words = Vec::new();
    for part in [&entry["command"], &entry["args"]] {
        match part {
            Value::String(word) => words.push(word.as_str()),
            Value::Array(list) => words.extend(list.iter().map(|word| word.as_str().unwrap())),
            _ => {}
        }
    }
    let folder = repo.dir.to_str().unwrap();
    words.iter().map(|word| word.replace("${workspaceFolder}", folder)).collect()
}

/// An upgrade may change which variables a server is given, and what it is allowed.
fn without_variables(mut servers: Value) -> Value {
    let is_kept = |name: &str| !name.starts_with("env") && !changes::ALLOWANCES.contains(&name);
    servers["lore"].as_object_mut().unwrap().retain(|name, _| is_kept(name));
    servers
}

#[test]
fn the_hooks_still_answer() {
    for release in Release::all() {
        let project = release.restore("settings");
        let briefings = release.records::<Value>("settings/hooks.jsonl");
        let briefings = briefings.iter().filter(|step| step["says"] == "3000");
        assert!(briefings.count() >= SERVERS.len());
        repeat(&release, "settings/hooks.jsonl", &project.world);
    }
}

#[test]
fn the_servers_still_answer() {
    for release in Release::all() {
        let project = release.restore("settings");
        for (path, key) in SERVERS {
            let line = server_line(&project, &parsed(&project, path)[key]["lore"]);
            let tools = tools_of(project.command(&line[0]).args(&line[1..]));
            assert!(tools.contains_key("memory_search"), "{}: {path}", release.version);
            assert_eq!(tools.contains_key("memory_work"), release.version != "0.1.0");
        }
    }
}

#[test]
fn setting_up_again_keeps_every_entry_and_adds_no_second_one() {
    let fresh = World::new().repo("project");
    fresh.typed("init").success();
    fresh.typed(SETUP).success();
    for release in Release::all() {
        let project = release.restore("settings");
        let mut hooks_before = hooks(&project);
        // The first is the plugin's.
        for (_, command, _) in &mut hooks_before[1..] {
            *command = changes::hook_command(command);
        }
        let servers_before = SERVERS.map(|(path, key)| parsed(&project, path)[key].take());
        project.typed(SETUP).success();

        for ((path, key), before) in SERVERS.into_iter().zip(servers_before) {
            let after = parsed(&project, path)[key].take();
            assert_eq!(after, parsed(&fresh, path)[key]);
            assert_eq!(without_variables(after), without_variables(before));
        }
        // A later version may listen to more events and tools.
        let mut hooks_after = hooks(&project);
        assert!(hooks(&fresh).iter().all(|hook| hooks_after.contains(hook)));
        assert_eq!(hooks_after.len(), hooks(&fresh).len());
        hooks_after.retain(|hook| hooks_before.contains(hook));
        assert_eq!(hooks_after, hooks_before);
        let codex = parsed(&project, ".codex/hooks.json");
        assert_eq!(codex["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"], 3);
        let claude = parsed(&project, ".claude/settings.json");
        assert_eq!(claude["model"], "mine");
        assert_eq!(claude["permissions"], parsed(&fresh, ".claude/settings.json")["permissions"]);
        assert_eq!(project.has(".claude/skills/lore-spec/SKILL.md"), release.version != "0.1.0");
        assert!(project.read(".codex/config.toml").starts_with("# mine\nmodel = 'mine'\n"));
    }
}

#[test]
fn removal_restores_the_exact_bytes_from_the_receipts() {
    for release in Release::all() {
        for lines in [&["setup --remove"][..], &[SETUP, "setup --remove"]] {
            let project = release.restore("settings");
            assert_ne!(project.plain("status --porcelain"), "");
            for line in lines {
                project.typed(line).success();
            }
            assert_eq!(project.plain("status --porcelain") + &project.plain("clean -nd"), "");
        }
    }
}

#[test]
fn removal_takes_everything_out_of_a_clone_that_has_no_receipts() {
    for release in Release::all() {
        let project = release.restore("settings");
        project.commit_all("Connect the agents");
        project.plain("clone -q . ../teammate");
        let teammate = project.in_dir("../teammate");
        teammate.typed("setup --remove").success();
        teammate.plain("add -A");
        assert_eq!(
            teammate.plain("ls-files"),
            ".claude/settings.json\n.codex/config.toml\nsrc/server.js"
        );
        assert_eq!(parsed(&teammate, ".claude/settings.json"), json!({"model": "mine"}));
        assert_eq!(parsed(&teammate, ".codex/config.toml"), json!({"model": "mine"}));
    }
}
