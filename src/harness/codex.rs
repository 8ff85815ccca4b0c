//! Codex. Its transcripts are a rollout file for each session. Messages have no ids, and most come
//! twice.

use super::prelude::*;

/// A server gets only a few variables besides those that are named here.
const SERVER: Server = Server {
    files: &[".codex/config.toml"],
    key: "mcp_servers",
    entry: r#"{"command":"git","args":["lore","mcp"],"env_vars":[
        "LORE_SESSION","LORE_DATA_DIR","XDG_DATA_HOME","XDG_CONFIG_HOME","XDG_RUNTIME_DIR",
        "SSH_AUTH_SOCK","GNUPGHOME","GPG_TTY","GIT_CONFIG_GLOBAL",
        "GIT_AUTHOR_NAME","GIT_AUTHOR_EMAIL","GIT_COMMITTER_NAME","GIT_COMMITTER_EMAIL","LORE_OFF"]}"#,
    // It does not ask about a tool that only reads.
    allowance: Allowance::Entry {
        fields: r#"{"tools":{"memory_write":{"approval_mode":"approve"},
            "memory_edit":{"approval_mode":"approve"}}}"#,
        words: "memory_write, memory_edit",
    },
    ..Server::USUAL
};

pub static HARNESS: Harness = Harness {
    name: "codex",
    title: "Codex",
    alias: None,
    project_signs: &[".codex"],
    home_signs: &[".codex"],
    shell_variables: &[],
    // A subagent has a thread of its own.
    session_variables: &["CODEX_SESSION_ID", "CODEX_THREAD_ID"],
    editor_variable: None,
    client_names: &["codex-mcp-client"],
    server: SERVER,
    hooks: Hooks::Settings(HookSettings {
        file: ".codex/hooks.json",
        events: &[
            ("SessionStart", None),
            ("PreToolUse", Some("apply_patch")),
            ("PreToolUse", Some("Bash|mcp__.*")),
            ("PostToolUse", Some("apply_patch")),
            ("PostToolUse", Some("Bash")),
            ("UserPromptSubmit", None),
            ("SubagentStart", None),
            ("Stop", None),
            ("PreCompact", None),
            ("SessionEnd", None),
        ],
        longest_timeouts: &[("SessionEnd", 3)],
        ..HookSettings::GROUPED
    }),
    skill: ".agents/skills/git-lore/SKILL.md",
    rules: Rules { files: &[&["AGENTS.override.md", "AGENTS.md"]], ..Rules::AGENTS },
    user: UserFiles {
        folder: ".codex",
        moved_by: Some(("CODEX_HOME", "")),
        server: Server { files: &["config.toml"], ..SERVER },
        hooks: "hooks.json",
        skill: "~/.agents/skills/git-lore/SKILL.md",
    },
    sender: Sender::Alone(1, |payload| {
        let names_rollout = payload.transcript().is_some_and(|path| path.contains("rollout-"));
        let has_null_transcript =
            payload.0.get("transcript_path").is_some_and(|path| path.is_null());
        payload.has("turn_id") || names_rollout || (payload.has("model") && has_null_transcript)
    }),
    transcripts: Some(&SOURCE),
    answer: AnswerShape::Nested,
    retention: Retention::UntilCompaction,
    // Its limit is in tokens, which it takes to be four bytes each.
    measure: str::len,
    quirks: Quirks::NONE,
    abilities: Abilities { failure: Support::Partial, ..Abilities::USUAL },
    next_step: "trust the project, then each hook in `/hooks`",
    source: "developers.openai.com/codex/hooks",
    source_date: "2026-08 to 2026-11",
};

static SOURCE: TranscriptSource = TranscriptSource {
    name: "codex",
    places: |home| {
        ["sessions", "archived_sessions"]
            .map(|name| root("CODEX_HOME", home, ".codex").join(name))
            .into()
    },
    containers: &[Container::Lines],
    is_own: |record| {
        (record["payload"].exists() && record["type"].exists()) || record["record_type"].exists()
    },
    record,
    injected: &INJECTED,
    is_log_of_changes: false,
    companions: None,
    database: None,
};

static INJECTED: Injected = Injected::new(
    "environment_context user_instructions turn_aborted skill user_shell_command hook_prompt \
     subagent_notification recommended_plugins codex_internal_context goal_context user_action \
     in-app-browser-context INSTRUCTIONS",
    &[
        r"# AGENTS\.md instructions.*?</INSTRUCTIONS>",
        r"# (?:Context from my IDE setup|Files mentioned by the user):.*?## My request[^\n:]*:",
        r"<image(?: name=[^>\n]*)?>$|</image>$",
    ],
    &[
        "# AGENTS.md instructions",
        "Another language model started to solve this problem",
        "Warning: apply_patch was requested via",
        "Warning: The maximum number of unified exec processes",
    ],
);
/// The id of a text that starts so is made with the role `system`, whatever follows.
const SYSTEM_IN_ID: [&str; 4] =
    ["<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<turn_aborted>"];
/// The first message of each of the user's turns, with `-` for one that has none stored.
const PROMPTS: &str = "prompts";
const HAS_HEADER: &str = "has header";
const IS_INHERITED: &str = "inherited turn";
const RUNS_SCRIPTS: &str = "runs scripts";

fn record(record: &Json, out: &mut Reading) {
    let payload = &record["payload"];
    out.learn_time(&record["timestamp"]);
    // A fork gives its copies new times, and keeps the ids of their turns.
    if out.at.turn.len() >= UNIQUE_ID_LENGTH {
        out.may_be_copy_of(&out.at.turn.clone());
    }
    match (record["type"].text(), payload["type"].text()) {
        ("session_meta", _) => header(payload, out),
        ("turn_context", _) | ("event_msg", "task_started") => turn(payload, out),
        _ if out.notes.contains_key(IS_INHERITED) => out.skip("copy of a parent session's record"),
        ("response_item", _) => response_item(payload, out),
        ("event_msg", "thread_rolled_back") => roll_back(&payload["num_turns"], out),
        ("event_msg", "thread_name_updated") => out.title(payload["thread_name"].text()),
        ("event_msg", "item_completed") if out.notes.contains_key(RUNS_SCRIPTS) => {
            completed(&payload["item"], out)
        }
        ("compacted", _) if !payload["message"].text().is_empty() => {
            out.summary(payload["message"].text())
        }
        ("event_msg" | "compacted" | "world_state", _) => out.bookkeeping(),
        ("token_usage_record" | "inter_agent_communication_metadata", _) => out.bookkeeping(),
        (kind, _) if payload.exists() => out.unknown("record", kind),
        // Files from before October 2025 have no envelope.
        ("", _) if record["id"].exists() => header(record, out),
        ("", _) if record["record_type"].exists() => out.bookkeeping(),
        _ => response_item(record, out),
    }
}

/// A second header is the parent's, at the start of a copy of it.
fn header(header: &Json, out: &mut Reading) {
    if !out.note(HAS_HEADER) {
        if out.at.parent.is_empty() && header["id"].text() != out.at.session {
            learn(&mut out.at.parent, &header["id"]);
        }
        return out.bookkeeping();
    }
    learn(&mut out.at.session, &header["id"]);
    learn(&mut out.at.parent, header.first_of(&["forked_from_id", "parent_thread_id"]));
    learn(&mut out.at.cwd, &header["cwd"]);
    learn(&mut out.at.branch, &header["git"]["branch"]);
    learn(&mut out.at.remote, &header["git"]["repository_url"]);
    learn(&mut out.at.commit, &header["git"]["commit_hash"]);
    learn(&mut out.at.agent, &header["agent_nickname"]);
    if !out.at.parent.is_empty() {
        out.at.born = out.at.time.unwrap_or(i64::MAX);
    }
}

fn turn(turn: &Json, out: &mut Reading) {
    learn(&mut out.at.turn, &turn["turn_id"]);
    learn(&mut out.at.cwd, &turn["cwd"]);
    learn(&mut out.at.model, &turn["model"]);
    if turn["turn_id"].exists() && out.parent_has_turn() {
        out.note(IS_INHERITED);
    } else {
        out.notes.remove(IS_INHERITED);
    }
}

fn roll_back(turns: &Json, out: &mut Reading) {
    let prompts = out.notes.remove(PROMPTS).unwrap_or_default();
    let prompts: Vec<&str> = prompts.split_inclusive(' ').collect();
    let undone_count = turns.count().unwrap_or(0);
    let (kept, undone) = prompts.split_at(prompts.len().saturating_sub(undone_count));
    if let Some(first) = undone.iter().find_map(|id| id.trim().parse().ok()) {
        out.take_back(Undo::FromMessage(first));
    }
    out.notes.insert(PROMPTS.into(), kept.concat());
}

fn message(message: &Json, out: &mut Reading) {
    let role = Role::named(message["role"].text());
    let mut is_prompt = false;
    for block in message["content"].items() {
        let text = block["text"].text();
        let is_marked = SYSTEM_IN_ID.iter().any(|tag| text.trim_start().starts_with(tag));
        let recorded = if is_marked { Role::System } else { role };
        if block["type"].text() == "encrypted_content" {
            out.skip("encrypted text");
        } else if role == Role::User && !text.is_empty() {
            out.say_mixed(recorded, role, text);
        } else {
            out.block(recorded, block);
        }
        if role == Role::User
            && out.injected.split(text).is_none_or(|split| !split.typed.is_empty())
        {
            is_prompt = true;
        }
    }
    if is_prompt {
        let id = out.first_message.map_or("- ".to_owned(), |id| format!("{id} "));
        out.notes.entry(PROMPTS.into()).or_default().push_str(&id);
    }
}

fn response_item(item: &Json, out: &mut Reading) {
    let call = item["call_id"].text();
    match item["type"].text() {
        "message" | "agent_message" => message(item, out),
        "reasoning" => {
            for part in item["summary"].items() {
                out.think(part["text"].text());
            }
        }
        "ghost_snapshot" | "additional_tools" => out.bookkeeping(),
        kind if kind.ends_with("_call") => {
            let tool = if item["name"].exists() {
                item["name"].text()
            } else {
                kind.trim_end_matches("_call")
            };
            if tool == "exec" {
                out.note(RUNS_SCRIPTS);
            }
            let input = item.first_of(&["arguments", "input", "action", "revised_prompt"]);
            out.call(call, tool, input);
        }
        kind if kind.ends_with("_output") => {
            let output = item.first_of(&["output", "tools"]);
            // Older versions wrap a command's output in JSON of their own.
            let decoded = output.decoded();
            let is_wrapped = decoded["metadata"].exists();
            out.output(call, "", if is_wrapped { &decoded["output"] } else { output });
        }
        kind => out.unknown("record", kind),
    }
}

/// Where tools are called from a script, only these events say what it ran.
fn completed(item: &Json, out: &mut Reading) {
    let (tool, input, output) = match item["type"].text() {
        "CommandExecution" => {
            ("shell", &item["command"], item.first_of(&["aggregated_output", "stdout"]))
        }
        "McpToolCall" => (item["tool"].text(), &item["arguments"], &item["result"]["content"]),
        _ => return out.bookkeeping(),
    };
    out.call(item["id"].text(), tool, input);
    out.output(item["id"].text(), tool, output);
}
