//! `git lore setup`, on settings files made here.

use serde_json::{Value, json};

use crate::world::Repo;

const ALL: [&str; 7] = ["setup", "claude-code", "codex", "gemini", "cursor", "opencode", "vscode"];

const OWN_SETTINGS: [(&str, &str); 7] = [
    (".mcp.json", r#"{"mcpServers":{"db":{"command":"db"}},"a":1.50}"#),
    (
        ".claude/settings.json",
        "{\n    // mine\n    \"z\": 1,\n    \"hooks\": {\n        \"SessionStart\": [\n            {\"hooks\": [{\"command\": \"date\"}]}, // clock\n        ]\n    }\n}\n",
    ),
    (
        ".codex/config.toml",
        "# mine\r\nmodel = 'm'\r\n\r\n[mcp_servers.db] # database\r\ncommand = \"db\"\r\n",
    ),
    (".gemini/settings.json", "\u{feff}{\r\n\t\"theme\": \"dark\" /* mine */\r\n}"),
    (".cursor/hooks.json", ""),
    (".vscode/mcp.json", "{\"servers\": {}}\n"),
    ("opencode.jsonc", "// mine\n{}\n"),
];

fn with_own_settings() -> Repo {
    let repo = Repo::project();
    OWN_SETTINGS.iter().for_each(|(path, text)| repo.write(path, text));
    repo.commit_all("Add settings");
    repo
}

fn parsed(repo: &Repo, path: &str) -> Value {
    serde_json::from_str(&repo.read(path)).unwrap()
}

/// Changed files, and empty directories too.
fn leftovers(repo: &Repo) -> String {
    repo.git(&["status", "--porcelain"]) + &repo.git(&["clean", "-nd"])
}

#[test]
fn it_registers_every_harness_proves_it_and_leaves_no_trace_when_removed() {
    let repo = Repo::project();
    let report = repo.json(&ALL);
    let proofs = report["proofs"].as_array().unwrap();
    assert!(proofs.len() == 7 && proofs.iter().all(|proof| proof["ok"] == true), "{report}");
    assert!(!repo.dir.join(".git/lore/session-links").exists());

    assert_eq!(parsed(&repo, ".mcp.json")["mcpServers"]["lore"]["args"], json!(["lore", "mcp"]));
    let codex = repo.read(".codex/config.toml");
    assert!(
        codex.starts_with("[mcp_servers.lore]\ncommand = \"git\"\nargs = [\"lore\", \"mcp\"]\n")
    );
    assert!(codex.contains("env_vars = [\"LORE_SESSION\", ") && codex.contains("SSH_AUTH_SOCK"));
    assert_eq!(
        parsed(&repo, ".codex/hooks.json")["hooks"]["PreToolUse"],
        json!(["apply_patch", "Bash|mcp__.*"].map(|tools| json!({"matcher": tools, "hooks": [{"type": "command", "command": "git -c alias.lore=!# lore hook codex", "timeout": 10}]})))
    );
    let gemini = parsed(&repo, ".gemini/settings.json");
    assert_eq!(gemini["hooks"]["SessionStart"][0]["hooks"][0]["timeout"], 10_000);
    assert_eq!(gemini["mcpServers"]["lore"]["command"], "git");
    let cursor = parsed(&repo, ".cursor/hooks.json");
    assert_eq!(cursor["version"], 1);
    assert_eq!(
        cursor["hooks"]["sessionStart"],
        json!([{"command": "git -c alias.lore=!# lore hook cursor", "timeout": 10}])
    );
    assert_eq!(
        parsed(&repo, "opencode.json")["mcp"]["lore"]["command"],
        json!(["git", "lore", "mcp"])
    );

    assert_eq!(repo.json(&ALL)["files"], json!([]));
    repo.lore(&["setup", "--remove"]).success();
    assert_eq!(leftovers(&repo), "");

    // As in a teammate's clone, which has the files and no receipts.
    repo.lore(&ALL).success();
    std::fs::remove_dir_all(repo.dir.join(".git/lore/setup")).unwrap();
    repo.lore(&["setup", "--remove"]).success();
    assert_eq!(leftovers(&repo), "");
}

#[test]
fn own_settings_stay_and_come_back_byte_for_byte() {
    let repo = with_own_settings();
    let rehearsal = repo.lore(&["setup", "--dry-run"]).success().stdout;
    assert!(
        rehearsal.contains("edit .codex/config.toml\n  +\n  +[mcp_servers.lore]"),
        "{rehearsal}"
    );
    assert_eq!(leftovers(&repo), "");

    repo.lore(&["setup"]).success();
    for (path, text) in OWN_SETTINGS {
        let now = repo.read(path);
        let mut rest = now.chars();
        assert!(
            now.contains("lore") && text.chars().all(|old| rest.any(|new| new == old)),
            "{path}: {now}"
        );
        assert!(!text.contains('\r') || !now.replace("\r\n", "").contains('\n'), "{path}: {now:?}");
    }
    assert_eq!(repo.json(&["setup"])["files"], json!([]));
    repo.lore(&["setup", "--remove"]).success();
    assert_eq!(leftovers(&repo), "");
}

#[test]
fn removal_keeps_what_was_changed_after_the_setup() {
    let repo = with_own_settings();
    repo.lore(&["setup"]).success();
    let (claude, codex, skill) =
        (OWN_SETTINGS[1], OWN_SETTINGS[2], ".claude/skills/git-lore/SKILL.md");
    for (path, _) in [claude, codex] {
        repo.write(path, repo.read(path).replace("mine", "still mine"));
    }
    repo.write(skill, "My own words.\n");
    repo.lore(&["setup", "--remove", "claude", "codex"]).success();
    for (path, text) in [claude, codex] {
        assert_eq!(repo.read(path), text.replace("mine", "still mine"));
    }
    assert_eq!(repo.read(skill), "My own words.\n");
    assert!(repo.read(".cursor/hooks.json").contains("lore hook"));
}

#[test]
fn it_says_what_it_allows_and_takes_back_only_that() {
    let repo = Repo::project();
    let own = json!({"permissions": {"allow": ["Bash(ls)"]}});
    repo.write(".claude/settings.json", own.to_string());
    let said = repo.lore(&ALL).success().stdout;
    for name in ["claude-code", "codex", "gemini", "vscode"] {
        assert!(said.contains(&format!("Allowed `{name}` to use without asking: ")), "{said}");
    }
    let allowed = parsed(&repo, ".claude/settings.json")["permissions"]["allow"].to_string();
    assert!(allowed.contains("mcp__lore__memory_write") && !allowed.contains("memory_verify"));

    std::fs::remove_dir_all(repo.dir.join(".git/lore/setup")).unwrap();
    repo.lore(&["setup", "--remove"]).success();
    assert_eq!(parsed(&repo, ".claude/settings.json"), own);
}

#[test]
fn a_server_that_two_harnesses_share_goes_with_the_last() {
    let repo = Repo::project();
    repo.lore(&["setup", "claude", "copilot"]).success();
    repo.lore(&["setup", "--remove", "copilot"]).success();
    assert!(repo.has(".mcp.json") && !repo.has(".vscode/mcp.json"));
    repo.lore(&["setup", "--remove", "claude"]).success();
    assert!(!repo.has(".mcp.json"));
}

#[test]
fn one_file_that_cannot_be_edited_stops_all_changes() {
    for (path, text, cause) in [
        (".vscode/mcp.json", &b"{\n\"a\": 1\n\"b\": 2}"[..], "not valid JSON"),
        (".vscode/mcp.json", b"[]", "not a JSON object"),
        (".vscode/mcp.json", b"\xff\xfe{\0}\0", "not UTF-8"),
        (".vscode/mcp.json", br#"{"servers": {}, "servers": {}}"#, "twice"),
        (".vscode/mcp.json", br#"{"servers": {"lore": {"command": "other"}}}"#, "another program"),
        (".cursor/hooks.json", br#"{"hooks": {"sessionStart": 1}}"#, "not a list"),
        (".codex/config.toml", b"a = 1\nb = \n", "on line 2"),
        (".codex/config.toml", b"mcp_servers = 1\n", "not a table"),
    ] {
        let repo = Repo::project();
        repo.write(path, text);
        repo.commit_all("Add settings");
        let refusal = repo.lore(&ALL).exits(1);
        assert!(refusal.stderr.contains(path) && refusal.stderr.contains(cause), "{refusal}");
        assert_eq!(leftovers(&repo), "");
    }
}

#[test]
fn a_link_out_of_the_work_tree_is_not_followed() {
    let repo = Repo::project();
    let outside = repo.world.dir("outside");
    std::os::unix::fs::symlink(&outside.dir, repo.dir.join(".claude")).unwrap();
    assert!(repo.lore(&["setup"]).exits(1).stderr.contains("leads out of the work tree"));
    assert_eq!(outside.dir.read_dir().unwrap().count(), 0);
}

#[test]
fn harnesses_are_found_in_the_project_the_home_and_the_environment() {
    let repo = Repo::project();
    assert!(repo.lore(&["setup"]).exits(1).stderr.contains("git lore setup HARNESS"));
    repo.lore(&["setup", "unheard-of"]).exits(129);
    repo.write("GEMINI.md", "");
    repo.world.dir("home/.cursor");
    let report = repo.with_env("CODEX_THREAD_ID", "t").json(&["setup", "--dry-run"]);
    let names: Vec<_> =
        report["harnesses"].as_array().unwrap().iter().map(|harness| &harness["name"]).collect();
    assert_eq!(names, ["codex", "gemini", "cursor"]);
}

#[test]
fn the_proof_fails_when_the_path_has_a_git_lore_that_does_not_answer() {
    let repo = Repo::project();
    repo.write("bin/git-lore", "#!/bin/sh\necho too old >&2\n");
    repo.run("chmod", &["+x", "bin/git-lore"], "").success();
    let path = format!("{}:{}", repo.dir.join("bin").display(), std::env::var("PATH").unwrap());
    let output =
        repo.with_env("PATH", &path).run(env!("CARGO_BIN_EXE_git-lore"), &["setup", "codex"], "");
    insta::assert_snapshot!(output.masking(r"(  \+.*\n)+", "  [NEW LINES]\n"), @r"
    create .codex/config.toml
      [NEW LINES]
    create .codex/hooks.json
      [NEW LINES]
    create .agents/skills/git-lore/SKILL.md
    create .agents/skills/lore-remember/SKILL.md
    Allowed `codex` to use without asking: memory_write, memory_edit
    Started .lore.md, in which notes travel with the code
    Added a line to .gitattributes, so that git merges .lore.md in any clone
    failed `git lore mcp`: no answer: too old
    failed `git lore hook codex`: no answer: too old
    --- stderr
    error: the settings are written, but `git lore mcp` does not work
    hint: put this version of git-lore on PATH, run `git lore doctor`, and run this again
    --- exit 1
    ");
}

#[test]
fn the_commands_in_the_skill_run() {
    let repo = Repo::project();
    repo.lore(&["setup", "claude"]).success();
    let skill = repo.read(".claude/skills/git-lore/SKILL.md");
    let commands = skill.split("```").nth(1).unwrap().trim_start_matches("sh");
    repo.as_agent("scout").run("sh", &["-ec", commands], "").success();
    assert_eq!(repo.as_agent("scout").live().len(), 2);
}

#[test]
#[ignore = "needs node"]
fn the_opencode_plugin_relays_to_the_hook() {
    let repo = Repo::project();
    repo.learn(&["server", "port", "3000", "--file", "src/server.js:1-1"]);
    repo.lore(&["setup", "opencode"]).success();
    repo.write("plugin.mjs", repo.read(".opencode/plugins/git-lore.js"));
    let host = r#"
        import { execFileSync } from "node:child_process";
        import plugin from "./plugin.mjs";
        const hooks = await plugin.server({ directory: process.cwd() });
        const call = { sessionID: "s", tool: "read", args: { filePath: "src/server.js" } };
        const seen = { system: [], context: [], output: "", env: {}, second: [] };
        Object.assign(seen, { message: { id: "m" }, parts: [{ id: "prt_1", type: "text", text: "go on" }] });
        await hooks["chat.message"](call, seen);
        const learn = (...words) => execFileSync("git", ["lore", "write", ...words]);
        learn("admin", "port", "8080", "--file", "src/server.js:2-2");
        learn("Walrus feeding", "gotcha", "Use herring.", "--when", "the walrus is hungry at night");
        learn("Otter bath", "gotcha", "Use warm water.", "--when", "otter refused to swim");
        seen.parts[0].text = "why is the walrus hungry at night";
        for (const name of Object.keys(hooks)) if (name !== "event") await hooks[name](call, seen);
        seen.failed = { output: "otter refused to swim", metadata: { exit: 1 } };
        await hooks["tool.execute.after"]({ sessionID: "s", tool: "bash", args: {} }, seen.failed);
        await plugin.setup({ session: { hook: (_, handle) => handle({ sessionID: "s", system: seen.second }) } });
        console.log(JSON.stringify(seen));
    "#;
    repo.write("host.mjs", host);
    let seen = repo.run("node", &["host.mjs"], "").success().json();
    for (place, text) in [
        ("/system/0", "3000"),
        ("/second/0/text", "3000"),
        ("/output", "admin port: 8080"),
        ("/parts/1/text", "Use herring."),
        ("/parts/1/id", "prt_1-lore"),
        ("/failed/output", "Use warm water."),
        ("/context/0", "memory_write"),
        ("/env/LORE_OPENCODE_SESSION", "s"),
    ] {
        assert!(
            seen.pointer(place).and_then(Value::as_str).is_some_and(|found| found.contains(text)),
            "{place}: {seen}"
        );
    }
}

#[test]
fn an_entry_keeps_its_own_variables_and_gains_ours() {
    let repo = Repo::project();
    let own = "[mcp_servers.lore]\ncommand = 'git'\nargs = ['lore', 'mcp']\nenv_vars = ['MINE']\n";
    repo.write(".codex/config.toml", own);
    let entry = json!({"command": "git", "args": ["lore", "mcp"], "env": {"A": "b"}});
    repo.write(".gemini/settings.json", json!({"mcpServers": {"lore": entry}}).to_string());
    repo.typed("setup codex gemini").success();
    assert!(repo.read(".codex/config.toml").contains("['MINE', \"LORE_SESSION\""));
    assert_eq!(
        parsed(&repo, ".gemini/settings.json")["mcpServers"]["lore"]["env"],
        json!({"A": "b", "SSH_AUTH_SOCK": "$SSH_AUTH_SOCK"})
    );
    assert_eq!(repo.json(&["setup", "codex", "gemini"])["files"], json!([]));
}

#[test]
#[cfg(unix)]
fn a_folder_of_skills_that_harnesses_share_is_written_and_cleared_once() {
    let repo = Repo::project();
    repo.write(".claude/skills/own/SKILL.md", "Mine.\n");
    std::fs::create_dir(repo.dir.join(".agents")).unwrap();
    std::os::unix::fs::symlink("../.claude/skills", repo.dir.join(".agents/skills")).unwrap();
    repo.commit_all("Share the skills");
    let files = repo.json(&["setup", "claude-code", "codex"])["files"].to_string();
    assert_eq!(files.matches("/git-lore/SKILL.md").count(), 1, "{files}");
    repo.typed("setup --remove").success();
    assert_eq!(leftovers(&repo), "");
}

#[test]
fn a_global_setup_serves_every_project_once_and_comes_out_again() {
    let repo = Repo::project();
    let (home, outside) = (repo.home(), repo.in_dir(".."));
    let own = "{\"projects\": {}}";
    home.write(".claude.json", own);
    let moved = home.dir.join("elsewhere/codex");
    let user = outside.with_env("CODEX_HOME", moved.to_str().unwrap());
    let listing = || home.run("find", &[".", "-not", "-path", "./.local*"], "").stdout;
    let before = listing();
    user.lore(&[&ALL[..], &["--global"]].concat()).success().says("create ~/.cursor/mcp.json");
    assert_eq!(parsed(&home, ".claude.json")["mcpServers"]["lore"]["command"], "git");
    assert!(home.read("elsewhere/codex/hooks.json").contains("lore hook codex --global"));
    assert!(home.read(".config/opencode/plugins/git-lore.js").contains("\"--global\"]"));
    assert_eq!(leftovers(&repo), "");

    repo.teach("server port 3000");
    let start = crate::hook::start("startup").to_string();
    let hook = |at: &Repo| at.run("git-lore", &["hook", "codex", "--global"], &*start).success();
    assert!(hook(&repo).stdout.contains("3000"));
    assert_eq!(hook(&home).json(), json!({}));
    repo.typed("setup codex").success();
    assert_eq!(hook(&repo).json(), json!({}));

    user.typed("setup --global --remove").success();
    assert_eq!((listing(), home.read(".claude.json")), (before, own.into()));
}

#[test]
fn the_users_own_rules_and_comments_outlast_a_removal() {
    let repo = Repo::project();
    let rules = r#""allow": ["mcp__lore__memory_search"], "deny": ["mcp__lore__memory_write"]"#;
    repo.write(".claude/settings.json", format!("{{\n  \"permissions\": {{{rules}}}\n}}\n"));
    repo.write(".gemini/settings.json", "{\n  \"mcpServers\": {}, // keep\n  \"ui\": {}\n}\n");
    repo.typed("setup").success().notes("denies or asks about mcp__lore__memory_write");
    for file in [".claude/settings.json", ".gemini/settings.json"] {
        repo.write(file, repo.read(file).replacen('{', "{\"model\": \"x\",", 1));
    }
    repo.typed("setup --remove").success();
    let allowed = &parsed(&repo, ".claude/settings.json")["permissions"]["allow"];
    assert_eq!(allowed, &serde_json::json!(["mcp__lore__memory_search"]));
    assert!(repo.read(".gemini/settings.json").contains("// keep"));
}

#[test]
fn gemini_gets_no_second_copy_of_the_skills_that_codex_has() {
    let repo = Repo::project();
    repo.typed("setup gemini").success();
    assert!(repo.has(".gemini/skills/git-lore/SKILL.md"));
    repo.typed("setup gemini codex").success();
    assert!(repo.has(".agents/skills/git-lore/SKILL.md") && !repo.has(".gemini/skills/git-lore"));
}
