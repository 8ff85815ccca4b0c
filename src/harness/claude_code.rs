//! Claude Code. Its transcripts are a JSON Lines file for each session, and one for each of its
//! subagents.

use super::prelude::*;

const EDITS: Option<&str> = Some("Edit|MultiEdit|Write|NotebookEdit");
const SHELLS: Option<&str> = Some("Bash|PowerShell");

const SERVER: Server = Server {
    files: &[".mcp.json"],
    entry: r#"{"type":"stdio","command":"git","args":["lore","mcp"]}"#,
    stays_behind: true,
    ..Server::USUAL
};

pub static HARNESS: Harness = Harness {
    name: "claude-code",
    title: "Claude Code",
    project_signs: &[".claude", "CLAUDE.md"],
    home_signs: &[".claude", ".claude.json"],
    shell_variables: &["CLAUDE_CODE_CHILD_SESSION"],
    editor_variable: Some("CLAUDECODE"),
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    client_names: &[],
    server: SERVER,
    hooks: Hooks::Settings(HookSettings {
        file: ".claude/settings.json",
        events: &[
            ("SessionStart", None),
            ("PreToolUse", EDITS),
            ("PostToolUse", EDITS),
            ("PostToolUse", SHELLS),
            ("PostToolUseFailure", SHELLS),
            ("UserPromptSubmit", None),
            ("SubagentStart", None),
            ("PreCompact", None),
            ("SessionEnd", None),
        ],
        ..HookSettings::GROUPED
    }),
    skill: ".claude/skills/git-lore/SKILL.md",
    user: UserFiles {
        folder: ".claude",
        moved_by: Some(("CLAUDE_CONFIG_DIR", "")),
        server: Server { files: &["../.claude.json"], ..SERVER },
        hooks: "settings.json",
        skill: "skills/git-lore/SKILL.md",
    },
    sender: Sender::Usual,
    transcripts: Some(&SOURCE),
    answer: AnswerShape::Nested,
    measure: utf16_units,
    abilities: Abilities::USUAL,
    next_step: "trust the folder, and approve the `lore` server when asked",
    source: "code.claude.com/docs/en/hooks",
    source_date: "2026-08-22",
};

static SOURCE: Source = Source {
    name: "claude-code",
    places: |home| vec![root("CLAUDE_CONFIG_DIR", home, ".claude").join("projects")],
    containers: &[Container::Lines],
    is_own: |record| {
        record["type"].exists() && record.first_of(&["sessionId", "leafUuid"]).exists()
    },
    record,
    companions: None,
    database: None,
};

const BOOKKEEPING: &str = "agent-name attachment file-history-snapshot last-prompt mode \
    permission-mode pr-link progress queue-operation relocated system worktree-state";
/// What the harness writes in the user's name.
const INJECTED: [&str; 3] = ["<system-reminder>", "<local-command-", "<task-notification>"];

fn record(record: &Json, out: &mut Reading) {
    let at = &mut out.at;
    learn(&mut at.session, &record["sessionId"]);
    learn(&mut at.cwd, &record["cwd"]);
    learn(&mut at.branch, &record["gitBranch"]);
    if !record["message"]["model"].text().starts_with('<') {
        learn(&mut at.model, &record["message"]["model"]);
    }
    at.agent.clear();
    if record["isSidechain"].is_true() {
        at.agent = stem(out.path).strip_prefix("agent-").unwrap_or_default().to_owned();
        learn(&mut at.agent, &record["agentId"]);
    }
    at.thread.clone_from(&at.agent);
    at.skill.clear();
    learn(&mut at.skill, &record["attributionSkill"]);
    out.learn_time(&record["timestamp"]);
    out.start_record(record["uuid"].text());

    let content = &record["message"]["content"];
    match record["type"].text() {
        "user" if record["isCompactSummary"].is_true() => {
            let text = out.text_of(content);
            out.summary(&text);
        }
        "user" => {
            let role = |text: &str| {
                let is_injected = INJECTED.iter().any(|tag| text.starts_with(tag));
                if is_injected || record["isMeta"].is_true() { Role::System } else { Role::User }
            };
            out.say(role(content.text()), content.text());
            for block in content.items() {
                match saved_output(out.path, &out.at.session, block["content"].text()) {
                    Some(whole) => out.result(block["tool_use_id"].text(), "", &whole),
                    None => out.block(role(block["text"].text()), block),
                }
            }
        }
        "assistant" => {
            for block in content.items().iter().filter(|block| block["name"].text() == "Skill") {
                learn(&mut out.at.skill, block["input"].first_of(&["skill", "command"]));
            }
            out.blocks(Role::Assistant, content);
        }
        "summary" => {
            // It may come before any record that names the session, and has no time of its own.
            out.start_record(record["leafUuid"].text());
            out.summary(record["summary"].text());
        }
        "custom-title" | "ai-title" => {
            if record["customTitle"].exists() {
                out.note("titled by the user");
                out.title(record["customTitle"].text());
            } else if out.notes.is_empty() {
                out.title(record["aiTitle"].text());
            }
        }
        "attachment" if record["attachment"]["type"].text() == "queued_command" => {
            out.blocks(Role::User, &record["attachment"]["prompt"]);
        }
        kind if BOOKKEEPING.split(' ').any(|known| known == kind) => out.bookkeeping(),
        kind => out.unknown("record", kind),
    }
}

/// A large output lies in the session's folder, and the transcript has only its start.
fn saved_output(transcript: &Path, session: &str, preview: &str) -> Option<String> {
    let saved_as = preview
        .strip_prefix("<persisted-output>")?
        .lines()
        .find(|line| line.contains("tool-results"))?;
    let name = saved_as.trim_end().rsplit(['/', '\\']).next()?;
    let folder = transcript.ancestors().find(|folder| folder.ends_with(session));
    let folder = folder.map_or_else(|| transcript.with_extension(""), Path::to_owned);
    head_of(&folder.join("tool-results").join(name), TEXT_LIMIT + 1)
}
