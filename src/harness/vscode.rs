//! VS Code, whose hooks file the Copilot runtime reads too. We read none of its transcripts.

use super::payload::is_set;
use super::prelude::*;

pub static HARNESS: Harness = Harness {
    name: "vscode",
    title: "VS Code",
    project_signs: &[".vscode", ".github/copilot-instructions.md", ".github/hooks"],
    home_signs: &[".vscode", ".vscode-server"],
    shell_variables: &[],
    session_variable: None,
    client_names: &["Visual Studio Code", "Visual Studio Code - Insiders"],
    server: Server { files: &[".vscode/mcp.json"], key: "servers", entry: Server::IN_WORKSPACE },
    hooks: Hooks::Settings(HookSettings {
        file: ".github/hooks/lore.json",
        is_versioned: true,
        is_grouped: false,
        handler: r#"{"type":"command","timeout":10}"#,
        events: &[
            ("SessionStart", None),
            ("PreToolUse", None),
            ("PostToolUse", None),
            ("SubagentStart", None),
            ("PreCompact", None),
        ],
    }),
    skill: ".github/skills/git-lore/SKILL.md",
    sender: Sender::Borrower(2, |payload| {
        payload.has("sessionId") || payload.has("timestamp") && !is_set("CLAUDECODE")
    }),
    transcripts: None,
    answer: AnswerShape::NestedAndFlat,
    measure: utf16_units,
    abilities: Abilities {
        after_compaction: Support::Fallback,
        subagent: Support::Partial,
        prompt: Support::None,
        failure: Support::Partial,
        before_edit: Support::Partial,
        stale_warning: Support::Partial,
        shell_identity: Support::None,
        ..Abilities::USUAL
    },
    next_step: "trust the workspace, and start the `lore` server",
    source: "microsoft/vscode-docs, docs/agent-customization/hooks.md",
    source_date: "2026-09-16",
};
