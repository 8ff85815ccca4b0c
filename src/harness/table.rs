//! All that is known about each harness. The hook, the set-up and `docs/harnesses.md` follow this table.

use serde::Serialize;

use self::Support::{Fallback, Full, Partial};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Support {
    Full,
    /// In some versions or set-ups of the harness.
    Partial,
    /// The harness has no event for it, so a neighbouring event stands in.
    Fallback,
    None,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Abilities {
    pub briefing: Support,
    pub after_compaction: Support,
    pub before_edit: Support,
    pub stale_warning: Support,
    pub save_reminder: Support,
    /// Whether commands in the agent's shell are known to be an agent's, and of which session.
    pub shell_identity: Support,
}

pub struct Harness {
    /// Also the name of its agent, unless `LORE_SESSION` gives another.
    pub name: &'static str,
    pub title: &'static str,
    /// Paths that show it to be in use, in the project and in the home directory.
    pub project_signs: &'static [&'static str],
    pub home_signs: &'static [&'static str],
    pub server: Server,
    pub hooks: Hooks,
    pub skill: &'static str,
    pub answer: AnswerShape,
    pub abilities: Abilities,
    /// What the user still has to do after the set-up.
    pub next_step: &'static str,
    pub source: &'static str,
    pub source_date: &'static str,
}

pub struct Server {
    /// The first of these that exists is edited, or else the last.
    pub files: &'static [&'static str],
    pub key: &'static str,
    /// As JSON, also for a TOML file.
    pub entry: &'static str,
}

pub enum Hooks {
    Settings(HookSettings),
    /// The harness runs no commands, so a plugin at this path does.
    Plugin(&'static str),
}

pub struct HookSettings {
    pub file: &'static str,
    /// The file needs `"version": 1`.
    pub is_versioned: bool,
    /// Handlers lie in groups, which hold the matcher.
    pub is_grouped: bool,
    /// A handler's fields besides its command, as JSON.
    pub handler: &'static str,
    /// Each event, and the tools that it is limited to.
    pub events: &'static [(&'static str, Option<&'static str>)],
}

/// Where an answer holds the text for the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AnswerShape {
    /// `hookSpecificOutput.additionalContext`
    Nested,
    /// That and `additionalContext`, for two runtimes that read one file.
    NestedAndFlat,
    /// `additional_context`
    Snake,
}

const CLAUDE_EDITS: Option<&str> = Some("Edit|MultiEdit|Write|NotebookEdit");

pub static HARNESSES: [Harness; 6] = [
    Harness {
        name: "claude-code",
        title: "Claude Code",
        project_signs: &[".claude", "CLAUDE.md"],
        home_signs: &[".claude", ".claude.json"],
        server: Server {
            files: &[".mcp.json"],
            key: "mcpServers",
            entry: r#"{"type":"stdio","command":"git","args":["lore","mcp"]}"#,
        },
        hooks: Hooks::Settings(HookSettings {
            file: ".claude/settings.json",
            is_versioned: false,
            is_grouped: true,
            handler: r#"{"type":"command","timeout":10}"#,
            events: &[
                ("SessionStart", None),
                ("PreToolUse", CLAUDE_EDITS),
                ("PostToolUse", CLAUDE_EDITS),
                ("PreCompact", None),
                ("SessionEnd", None),
            ],
        }),
        skill: ".claude/skills/git-lore/SKILL.md",
        answer: AnswerShape::Nested,
        abilities: Abilities {
            briefing: Full,
            after_compaction: Full,
            before_edit: Full,
            stale_warning: Full,
            save_reminder: Fallback,
            shell_identity: Full,
        },
        next_step: "trust the folder, and approve the `lore` server when asked",
        source: "code.claude.com/docs/en/hooks",
        source_date: "2026-08-22",
    },
    Harness {
        name: "codex",
        title: "Codex",
        project_signs: &[".codex"],
        home_signs: &[".codex"],
        server: Server {
            files: &[".codex/config.toml"],
            key: "mcp_servers",
            entry: r#"{"command":"git","args":["lore","mcp"]}"#,
        },
        hooks: Hooks::Settings(HookSettings {
            file: ".codex/hooks.json",
            is_versioned: false,
            is_grouped: true,
            handler: r#"{"type":"command","timeout":10}"#,
            events: &[
                ("SessionStart", None),
                ("PreToolUse", Some("apply_patch")),
                ("PostToolUse", Some("apply_patch")),
                ("PreCompact", None),
                ("SessionEnd", None),
            ],
        }),
        skill: ".agents/skills/git-lore/SKILL.md",
        answer: AnswerShape::Nested,
        abilities: Abilities {
            briefing: Full,
            after_compaction: Full,
            before_edit: Full,
            stale_warning: Full,
            save_reminder: Fallback,
            shell_identity: Full,
        },
        next_step: "trust the project, then each hook in `/hooks`",
        source: "developers.openai.com/codex/hooks",
        source_date: "2026-08 to 2026-11",
    },
    Harness {
        name: "gemini",
        title: "Gemini CLI",
        project_signs: &[".gemini", "GEMINI.md"],
        home_signs: &[".gemini"],
        server: Server {
            files: &[".gemini/settings.json"],
            key: "mcpServers",
            entry: r#"{"command":"git","args":["lore","mcp"]}"#,
        },
        hooks: Hooks::Settings(HookSettings {
            file: ".gemini/settings.json",
            is_versioned: false,
            is_grouped: true,
            handler: r#"{"name":"lore","type":"command","timeout":10000}"#,
            events: &[
                ("SessionStart", None),
                ("BeforeAgent", None),
                ("AfterTool", Some("read_file|write_file|replace")),
                // `auto` announces an attempt, which need not end in a compaction.
                ("PreCompress", Some("manual")),
                ("SessionEnd", None),
            ],
        }),
        skill: ".gemini/skills/git-lore/SKILL.md",
        answer: AnswerShape::Nested,
        abilities: Abilities {
            briefing: Full,
            after_compaction: Fallback,
            before_edit: Fallback,
            stale_warning: Full,
            save_reminder: Fallback,
            shell_identity: Partial,
        },
        next_step: "trust the folder, and accept the new hooks",
        source: "google-gemini/gemini-cli, docs/hooks/reference.md",
        source_date: "2026-08-21",
    },
    Harness {
        name: "cursor",
        title: "Cursor",
        project_signs: &[".cursor", ".cursorrules"],
        home_signs: &[".cursor"],
        server: Server {
            files: &[".cursor/mcp.json"],
            key: "mcpServers",
            entry: r#"{"type":"stdio","command":"git","args":["-C","${workspaceFolder}","lore","mcp"]}"#,
        },
        hooks: Hooks::Settings(HookSettings {
            file: ".cursor/hooks.json",
            is_versioned: true,
            is_grouped: false,
            handler: r#"{"timeout":10}"#,
            events: &[
                ("sessionStart", None),
                ("postToolUse", Some("Read|Write")),
                ("preCompact", None),
                ("sessionEnd", None),
            ],
        }),
        skill: ".cursor/skills/git-lore/SKILL.md",
        answer: AnswerShape::Snake,
        abilities: Abilities {
            briefing: Partial,
            after_compaction: Fallback,
            before_edit: Fallback,
            stale_warning: Full,
            save_reminder: Fallback,
            shell_identity: Support::None,
        },
        next_step: "trust the workspace, and enable the `lore` server",
        source: "cursor.com/docs/hooks",
        source_date: "2026-08 to 2026-11",
    },
    Harness {
        name: "opencode",
        title: "OpenCode",
        project_signs: &[".opencode", "opencode.json", "opencode.jsonc"],
        home_signs: &[".config/opencode"],
        server: Server {
            files: &["opencode.jsonc", "opencode.json"],
            key: "mcp",
            entry: r#"{"type":"local","command":["git","lore","mcp"],"enabled":true}"#,
        },
        hooks: Hooks::Plugin(".opencode/plugins/git-lore.js"),
        skill: ".opencode/skills/git-lore/SKILL.md",
        answer: AnswerShape::Nested,
        abilities: Abilities {
            briefing: Full,
            after_compaction: Full,
            before_edit: Fallback,
            stale_warning: Partial,
            save_reminder: Partial,
            shell_identity: Partial,
        },
        next_step: "restart it, so that it loads the plugin",
        source: "anomalyco/opencode, plugins.mdx for 1.19",
        source_date: "2026-08 to 2026-11",
    },
    Harness {
        name: "vscode",
        title: "VS Code",
        project_signs: &[".vscode", ".github/copilot-instructions.md", ".github/hooks"],
        home_signs: &[".vscode", ".vscode-server"],
        server: Server {
            files: &[".vscode/mcp.json"],
            key: "servers",
            entry: r#"{"type":"stdio","command":"git","args":["-C","${workspaceFolder}","lore","mcp"]}"#,
        },
        hooks: Hooks::Settings(HookSettings {
            file: ".github/hooks/lore.json",
            is_versioned: true,
            is_grouped: false,
            handler: r#"{"type":"command","timeout":10}"#,
            events: &[
                ("SessionStart", None),
                ("PreToolUse", None),
                ("PostToolUse", None),
                ("PreCompact", None),
            ],
        }),
        skill: ".github/skills/git-lore/SKILL.md",
        answer: AnswerShape::NestedAndFlat,
        abilities: Abilities {
            briefing: Full,
            after_compaction: Fallback,
            before_edit: Partial,
            stale_warning: Partial,
            save_reminder: Fallback,
            shell_identity: Support::None,
        },
        next_step: "trust the workspace, and start the `lore` server",
        source: "microsoft/vscode-docs, docs/agent-customization/hooks.md",
        source_date: "2026-09-16",
    },
];

impl Harness {
    /// By its name or its title, in any case; `claude` is enough for Claude Code.
    pub fn named(name: &str) -> Option<&'static Self> {
        let plain = |text: &str| text.to_lowercase().replace([' ', '-', '_'], "");
        let name = plain(name);
        HARNESSES.iter().find(|harness| {
            [harness.name, harness.title, harness.name.trim_end_matches("-code")]
                .map(plain)
                .contains(&name)
        })
    }

    /// Harnesses tie their trust in a hook to this text, so it never changes.
    pub fn hook_command(&self) -> String {
        format!("git lore hook {}", self.name)
    }

    pub fn hook_file(&self) -> &'static str {
        match &self.hooks {
            Hooks::Settings(settings) => settings.file,
            Hooks::Plugin(file) => file,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn support_row(harness: &Harness) -> String {
        let abilities = serde_json::to_value(harness.abilities).unwrap();
        let cells: Vec<&str> =
            abilities.as_object().unwrap().values().map(|cell| cell.as_str().unwrap()).collect();
        format!(
            "| {} | {} | {} | {} |\n",
            harness.title,
            cells.join(" | "),
            harness.source,
            harness.source_date
        )
    }

    fn files_row(harness: &Harness) -> String {
        let server = harness.server.files.join("` or `");
        let (name, hooks, skill) = (harness.name, harness.hook_file(), harness.skill);
        format!("| `{name}` | `{server}` | `{hooks}` | `{skill}` | {} |\n", harness.next_step)
    }

    #[test]
    fn the_docs_show_this_table() {
        for row in [support_row, files_row] {
            let rows: String = HARNESSES.iter().map(row).collect();
            let is_there =
                include_str!("../../docs/harnesses.md").contains(&format!("---|\n{rows}\n"));
            assert!(is_there, "docs/harnesses.md needs these rows:\n{rows}");
        }
    }
}
