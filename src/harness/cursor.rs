//! Cursor. Its transcripts are the agent's JSON Lines, which have no ids, times or directory, and
//! the editor's database.

use super::prelude::*;

/// It may start the server anywhere, and with few variables. These do no harm if they are not set.
const SERVER: Server = Server {
    files: &[".cursor/mcp.json"],
    entry: r#"{"type":"stdio","command":"git","args":["-C","${workspaceFolder}","lore","mcp"],
        "env":{"SSH_AUTH_SOCK":"${env:SSH_AUTH_SOCK}","XDG_DATA_HOME":"${env:XDG_DATA_HOME}"}}"#,
    ..Server::USUAL
};

/// `${workspaceFolder}` is defined only in a project's file, so the server asks for the roots.
const USER_SERVER: Server = Server {
    files: &["mcp.json"],
    entry: r#"{"type":"stdio","command":"git","args":["lore","mcp"],
        "env":{"SSH_AUTH_SOCK":"${env:SSH_AUTH_SOCK}","XDG_DATA_HOME":"${env:XDG_DATA_HOME}"}}"#,
    ..SERVER
};

pub static HARNESS: Harness = Harness {
    name: "cursor",
    title: "Cursor",
    alias: None,
    project_signs: &[".cursor", ".cursorrules"],
    home_signs: &[".cursor"],
    shell_variables: &["CURSOR_AGENT"],
    session_variables: &[],
    editor_variable: None,
    client_names: &["cursor-vscode"],
    server: SERVER,
    hooks: Hooks::Settings(HookSettings {
        file: ".cursor/hooks.json",
        is_versioned: true,
        is_grouped: false,
        longest_timeouts: &[],
        is_found_from_below: true,
        handler: r#"{"timeout":10}"#,
        events: &[
            ("sessionStart", None),
            ("postToolUse", Some("Read|Write")),
            ("postToolUse", Some("Shell")),
            ("preCompact", None),
            ("sessionEnd", None),
        ],
    }),
    skill: ".cursor/skills/git-lore/SKILL.md",
    rules: Rules { folder: Some(".cursor/rules"), ..Rules::AGENTS },
    user: UserFiles {
        folder: ".cursor",
        moved_by: None,
        server: USER_SERVER,
        hooks: "hooks.json",
        skill: "skills/git-lore/SKILL.md",
    },
    sender: Sender::Borrower(4, |payload| {
        payload.has("cursor_version") || payload.has("conversation_id")
    }),
    transcripts: Some(&SOURCE),
    answer: AnswerShape::Snake,
    retention: Retention::UntilExit,
    measure: utf16_units,
    quirks: Quirks::NONE,
    abilities: Abilities {
        briefing: Support::Partial,
        after_compaction: Support::Fallback,
        subagent: Support::None,
        prompt: Support::None,
        failure: Support::Partial,
        before_edit: Support::Fallback,
        shell_identity: Support::Partial,
        ..Abilities::USUAL
    },
    next_step: "trust the workspace, and enable the `lore` server",
    source: "cursor.com/docs/hooks",
    source_date: "2026-08 to 2026-11",
};

static SOURCE: TranscriptSource = TranscriptSource {
    name: "cursor",
    places,
    containers: &[Container::Lines, Container::Database],
    is_own: |record| record["role"].exists() && record["message"]["content"].exists(),
    record,
    injected: &INJECTED,
    is_log_of_changes: false,
    companions: None,
    database: Some((&["cursorDiskKV"], database)),
};

static INJECTED: Injected = Injected::new(
    "user_query user_info rules git_status project_layout agent_transcripts agent_skills \
     attached_files additional_data open_and_recently_viewed_files system_reminder timestamp \
     system_notification cursor_commands manually_attached_skills image_files code_selection \
     external_links hooks_context mcp_instructions",
    &[],
    &["[Previous conversation summary]"],
)
.unwrapping(|wrapped| inside(wrapped, "user_query").map(str::to_owned));
const IS_PLACED: &str = "placed";
/// The `type` of a bubble that the user sent.
const USER_BUBBLE: usize = 1;

fn places(home: &Path) -> Vec<PathBuf> {
    let mut places = vec![home.join(".cursor/projects/*/agent-transcripts")];
    for folder in settings_folders(home) {
        places.push(folder.join("Cursor/User/globalStorage/state.vscdb"));
        places.push(folder.join("Cursor/User/workspaceStorage/*/state.vscdb"));
    }
    places
}

fn record(record: &Json, out: &mut Reading) {
    if out.note(IS_PLACED) {
        place(out);
    }
    let role = Role::named(record["role"].text());
    let content = &record["message"]["content"];
    if !content.exists() {
        return out.unknown("record", record["type"].text());
    }
    out.say(role, spoken(content.text()));
    for block in content.items() {
        match block["type"].text() {
            "text" => out.say(role, spoken(block["text"].text())),
            _ => out.block(role, block),
        }
    }
}

/// The text without the context that Cursor puts around a prompt.
fn spoken(mut text: &str) -> &str {
    if let Some((_, rest)) = text.split_once("<user_query>")
        && let Some((query, _)) = rest.rsplit_once("</user_query>")
    {
        text = query;
    }
    text.trim().trim_end_matches("[REDACTED]").trim_end()
}

/// Takes the session and the directory from the file's path.
fn place(out: &mut Reading) {
    if folder(out.path, 1) == "subagents" {
        out.become_subagent_of(folder(out.path, 2));
    }
    let transcripts = out.path.ancestors().find(|folder| folder.ends_with("agent-transcripts"));
    let Some(transcripts) = transcripts else { return };
    let encoded = folder(transcripts, 1);
    let disk_root = transcripts.ancestors().last();
    out.at.cwd = match disk_root.and_then(|root| directory_named(root, &dashed(encoded))) {
        Some(directory) => directory.display().to_string(),
        None => encoded.to_owned(),
    };
}

fn dashed(name: &str) -> String {
    name.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}

/// A dash in the name may stand for a slash or for any other mark, so only the disk can tell which.
fn directory_named(parent: &Path, encoded: &str) -> Option<PathBuf> {
    for child in entries(parent) {
        let name = dashed(folder(&child, 0));
        if name.is_empty() {
            continue;
        }
        let Some(rest) = encoded.strip_prefix(&name) else { continue };
        if rest.is_empty() && child.is_dir() {
            return Some(child);
        }
        if let Some(below) = rest.strip_prefix('-')
            && let Some(found) = directory_named(&child, below)
        {
            return Some(found);
        }
    }
    None
}

fn database(database: &Database, out: &mut Reading) -> rusqlite::Result<()> {
    let states = "SELECT substr(key, 10, instr(substr(key, 10), ':') - 1) AS id, count(*), \
        max(rowid), sum(octet_length(value)) FROM cursorDiskKV WHERE key > 'bubbleId:' AND key < \
        'bubbleId;' GROUP BY id";
    database.each_changed_session(states, out, |id, out| {
        let order = composer(database, id, out)?;
        for key in bubble_keys(database, id, &order)? {
            let sql = "SELECT value FROM cursorDiskKV WHERE key = ?";
            database.each_record(sql, [&key], out, |row, out| {
                out.start_record(&key);
                bubble(&row["value"].decoded(), out);
            })?;
        }
        Ok(())
    })
}

/// Reads the chat's own row, and gives the keys of the bubbles that it lists.
fn composer(database: &Database, id: &str, out: &mut Reading) -> rusqlite::Result<Vec<String>> {
    let mut order = Vec::new();
    let sql = "SELECT value FROM cursorDiskKV WHERE key = 'composerData:' || ?";
    database.each_row(sql, [id], |row| {
        let composer = row["value"].decoded();
        out.learn_time(&composer["createdAt"]);
        out.at.born = out.at.time.unwrap_or_default();
        out.title(composer["name"].text());
        let headers = composer["fullConversationHeadersOnly"].items();
        order = headers
            .iter()
            .map(|header| format!("bubbleId:{id}:{}", header["bubbleId"].text()))
            .collect();
    })?;
    Ok(order)
}

/// The keys of the chat's bubbles. Those that `order` lacks come last.
fn bubble_keys(database: &Database, id: &str, order: &[String]) -> rusqlite::Result<Vec<String>> {
    let mut keys = Vec::new();
    let sql = "SELECT key FROM cursorDiskKV WHERE key > 'bubbleId:' || ?1 || ':' AND key < \
        'bubbleId:' || ?1 || ';' ORDER BY rowid";
    database.each_row(sql, [id], |row| keys.push(row["key"].text().to_owned()))?;
    keys.sort_by_cached_key(|key| {
        order.iter().position(|listed| listed == key).unwrap_or(usize::MAX)
    });
    Ok(keys)
}

fn bubble(bubble: &Json, out: &mut Reading) {
    if bubble.fields().is_empty() {
        return out.skip("row that is not JSON");
    }
    learn(&mut out.at.cwd, &bubble["workspaceProjectDir"]);
    learn(&mut out.at.model, &bubble["modelInfo"]["modelName"]);
    out.learn_time(bubble.first_of(&["createdAt", "timestamp"]));
    // A duplicate of a chat keeps the ids of its bubbles.
    out.may_be_copy_of(bubble["bubbleId"].text());
    out.think(bubble["thinking"]["text"].text());
    let role = match bubble["type"].count() {
        Some(USER_BUBBLE) if bubble["isSimulatedMsg"].is_true() => Role::System,
        Some(USER_BUBBLE) => Role::User,
        _ => Role::Assistant,
    };
    out.say(role, bubble.first_of(&["text", "rawText"]).text());
    let tool = &bubble["toolFormerData"];
    out.call(tool["toolCallId"].text(), tool["name"].text(), tool.first_of(&["rawArgs", "params"]));
    out.result(tool["toolCallId"].text(), tool["name"].text(), &tool["result"].decoded().plain());
}
