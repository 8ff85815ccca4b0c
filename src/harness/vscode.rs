//! VS Code and Copilot CLI, which read one file of hooks.

pub mod chat;

use super::payload::is_set;
use super::prelude::*;
use super::{claude_code, copilot};

/// It may start the server anywhere.
const SERVER: Server = Server {
    files: &[".vscode/mcp.json"],
    key: "servers",
    entry: r#"{"type":"stdio","command":"git","args":["-C","${workspaceFolder}","lore","mcp"]}"#,
    // A project's settings cannot allow a tool in Copilot CLI.
    allowance: Allowance::Hook("lore/"),
    second: Some(&CLI_SERVER),
    ..Server::USUAL
};

/// Copilot CLI reads Claude Code's file, and no other beside it.
const CLI_SERVER: Server =
    Server { files: claude_code::SERVER.files, entry: claude_code::SERVER.entry, ..Server::USUAL };

/// The file that it shares with Copilot CLI. The server asks for the roots.
const USER_SERVER: Server = Server {
    files: &["mcp-config.json"],
    entry: r#"{"type":"stdio","command":"git","args":["lore","mcp"],"tools":["*"]}"#,
    ..Server::USUAL
};

pub static HARNESS: Harness = Harness {
    name: "vscode",
    title: "VS Code",
    alias: Some("copilot"),
    project_signs: &[".vscode", ".github/copilot-instructions.md", ".github/hooks"],
    home_signs: &[".vscode", ".vscode-server", ".copilot"],
    shell_variables: &["COPILOT_AGENT", "COPILOT_CLI"],
    session_variables: &[],
    editor_variable: None,
    client_names: &["Visual Studio Code", "Visual Studio Code - Insiders", "copilot-cli"],
    server: SERVER,
    hooks: Hooks::Settings(HookSettings {
        file: ".github/hooks/lore.json",
        is_versioned: true,
        is_grouped: false,
        longest_timeouts: &[],
        is_found_from_below: true,
        handler: r#"{"type":"command","timeout":10}"#,
        events: &[
            ("SessionStart", None),
            ("PreToolUse", None),
            ("PostToolUse", None),
            ("UserPromptSubmit", None),
            ("SubagentStart", None),
            ("Stop", None),
            ("PreCompact", None),
            ("SessionEnd", None),
            ("PermissionRequest", None),
        ],
    }),
    skill: ".github/skills/git-lore/SKILL.md",
    rules: Rules {
        files: &[
            &["AGENTS.md"],
            &["CLAUDE.md"],
            &["GEMINI.md"],
            &[".github/copilot-instructions.md"],
        ],
        folder: Some(".claude/rules"),
        ..Rules::AGENTS
    },
    user: UserFiles {
        folder: ".copilot",
        moved_by: Some(("COPILOT_HOME", "")),
        server: USER_SERVER,
        hooks: "hooks/lore.json",
        skill: "skills/git-lore/SKILL.md",
    },
    sender: Sender::Borrower(2, |payload| {
        payload.has("sessionId") || (payload.has("timestamp") && !is_set("CLAUDECODE"))
    }),
    transcripts: Some(&copilot::SOURCE),
    answer: AnswerShape::NestedAndFlat,
    retention: Retention::UntilExit,
    measure: utf16_units,
    quirks: Quirks::NONE,
    abilities: Abilities {
        after_compaction: Support::Fallback,
        subagent: Support::Partial,
        prompt: Support::Partial,
        failure: Support::Partial,
        before_edit: Support::Partial,
        stale_warning: Support::Partial,
        shell_identity: Support::Partial,
        ..Abilities::USUAL
    },
    next_step: "trust the workspace, and start the `lore` server; in Copilot CLI, trust the folder",
    source: "microsoft/vscode-docs, docs/agent-customization/hooks.md",
    source_date: "2026-09-16",
};
