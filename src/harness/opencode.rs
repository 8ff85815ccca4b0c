//! OpenCode. Its transcripts come in three generations: a tree of JSON files, and two sets of
//! tables.

use super::prelude::*;
use crate::support::user_data;

const SERVER: Server = Server {
    files: &["opencode.jsonc", "opencode.json"],
    key: "mcp",
    entry: r#"{"type":"local","command":["git","lore","mcp"],"enabled":true}"#,
    schema: Some("https://opencode.ai/config.json"),
    ..Server::USUAL
};

pub static HARNESS: Harness = Harness {
    name: "opencode",
    title: "OpenCode",
    alias: None,
    project_signs: &[".opencode", "opencode.json", "opencode.jsonc"],
    home_signs: &[".config/opencode"],
    shell_variables: &[],
    // The plugin sets it.
    session_variables: &["LORE_OPENCODE_SESSION"],
    editor_variable: Some("OPENCODE"),
    client_names: &[],
    server: SERVER,
    hooks: Hooks::Plugin {
        file: ".opencode/plugins/git-lore.js",
        text: include_str!("opencode.js"),
    },
    skill: ".opencode/skills/git-lore/SKILL.md",
    rules: Rules { files: &[&["AGENTS.md", "CLAUDE.md"]], follows_reading: true, ..Rules::AGENTS },
    user: UserFiles {
        folder: ".config/opencode",
        moved_by: Some(("XDG_CONFIG_HOME", "opencode")),
        server: SERVER,
        hooks: "plugins/git-lore.js",
        skill: "skills/git-lore/SKILL.md",
    },
    sender: Sender::Named,
    transcripts: Some(&SOURCE),
    answer: AnswerShape::Nested,
    retention: Retention::UntilExit,
    measure: utf16_units,
    quirks: Quirks::NONE,
    abilities: Abilities {
        subagent: Support::Partial,
        prompt: Support::Partial,
        failure: Support::Partial,
        before_edit: Support::Fallback,
        stale_warning: Support::Partial,
        save_reminder: Support::Partial,
        shell_identity: Support::Partial,
        ..Abilities::USUAL
    },
    next_step: "restart it, so that it loads the plugin",
    source: "anomalyco/opencode, plugins.mdx for 1.19",
    source_date: "2026-08 to 2026-11",
};

static SOURCE: TranscriptSource = TranscriptSource {
    name: "opencode",
    places: |home| {
        let data = user_data::data_home().unwrap_or_else(|| home.to_owned()).join("opencode");
        vec![data.join("storage/session"), data.join("opencode*.db")]
    },
    containers: &[Container::Document, Container::Database],
    is_own: |record| record["id"].exists() && record.first_of(&["projectID", "directory"]).exists(),
    record: session_file,
    injected: &INJECTED,
    is_log_of_changes: false,
    companions: Some(companions),
    database: Some((&["part", "session_message"], database)),
};

static INJECTED: Injected = Injected::new(
    "system-reminder",
    &[],
    &["The following tool was executed by the user", "Continue if you have next steps"],
);
const BOOKKEEPING: [&str; 8] =
    ["step-start", "step-finish", "patch", "snapshot", "compaction", "agent", "retry", "file"];

/// The files below `storage/KIND` that belong to the session or the message in this file.
fn files_of(storage: &Path, kind: &str, owner: &Path) -> Vec<PathBuf> {
    entries(&storage.join(kind).join(stem(owner)))
}

fn storage(session_file: &Path) -> &Path {
    session_file.ancestors().nth(3).unwrap_or(session_file)
}

fn companions(session_file: &Path) -> Vec<PathBuf> {
    let storage = storage(session_file);
    let mut files = Vec::new();
    for message in files_of(storage, "message", session_file) {
        files.extend(files_of(storage, "part", &message));
        files.push(message);
    }
    files
}

fn session_file(header: &Json, out: &mut Reading) {
    learn(&mut out.at.session, &header["id"]);
    let mut session = SessionHeader::of(header, out);
    let storage = storage(out.path);
    let mut is_whole = true;
    for message_file in files_of(storage, "message", out.path) {
        let mut data = Json::Null;
        let mut read = out.document(&message_file, |found, _| data = found.owned());
        for file in files_of(storage, "part", &message_file) {
            out.start_record(&stem(&file));
            let speaker = session.message(&stem(&message_file), &stem(&file), &data, out);
            read = read.and(out.document(&file, |data, out| part(speaker, data, out)));
        }
        if read.is_err() {
            is_whole = false;
            out.skip("file that is not JSON");
        }
    }
    // After an upgrade these files stay as they were, and the session goes on in the database.
    let updated = milliseconds(&header["time"]["updated"]).max(out.at.time);
    if is_whole
        && out.at.time.is_some()
        && let Some(until) = updated
    {
        out.take_back(Undo::Unseen { until });
    }
}

fn database(database: &Database, out: &mut Reading) -> rusqlite::Result<()> {
    let has_new_tables = database.has("session_message")?;
    // The sessions whose conversation is in the new tables.
    let mut moved = Vec::new();
    if has_new_tables {
        let sql = "SELECT DISTINCT session_id AS id FROM session_message WHERE type IN ('user', \
            'assistant')";
        database.each_row(sql, [], |row| moved.push(row["id"].text().to_owned()))?;
        new_tables(database, &moved, out)?;
    }
    if database.has("part")? {
        old_tables(database, has_new_tables, &moved, out)?;
    }
    Ok(())
}

fn new_tables(database: &Database, moved: &[String], out: &mut Reading) -> rusqlite::Result<()> {
    let headers = ["session", "session_v2"];
    let states = states(database, "session_message", &headers)?;
    database.each_changed_session(&states, out, |id, out| {
        let mut session = header(database, &headers, id, out)?;
        let has_seq = database.columns("session_message")?.contains(&"seq".into());
        let order = if has_seq { "seq" } else { "id" };
        let sql = format!("SELECT * FROM session_message WHERE session_id = ? ORDER BY {order}");
        database.each_record(&sql, [id], out, |row, out| whole_message(row, &mut session, out))?;
        if moved.iter().any(|moved| moved == id) {
            out.take_back(REVERTED);
        }
        Ok(())
    })
}

fn old_tables(
    database: &Database,
    has_new_tables: bool,
    moved: &[String],
    out: &mut Reading,
) -> rusqlite::Result<()> {
    let states = states(database, "part", &["session"])?;
    database.each_changed_session(&states, out, |id, out| {
        // After an upgrade the old tables keep a stale copy.
        if moved.iter().any(|moved| moved == id) {
            return Ok(());
        }
        let mut session = header(database, &["session"], id, out)?;
        let sql = "SELECT part.id, part.data, part.time_created, message_id, message.data AS \
            message FROM part JOIN message ON message.id = message_id WHERE part.session_id = ? \
            ORDER BY message.time_created, message.id, part.id";
        database.each_record(sql, [id], out, |row, out| {
            let part_id = row["id"].text();
            let message = row["message"].decoded();
            out.start_record(part_id);
            let speaker = session.message(row["message_id"].text(), part_id, &message, out);
            out.learn_time(&row["time_created"]);
            part(speaker, &row["data"].decoded(), out);
        })?;
        if !has_new_tables || !has_other_rows(database, id)? {
            out.take_back(REVERTED);
        }
        Ok(())
    })
}

/// The next prompt deletes the rows that were reverted, and nothing else deletes any.
const REVERTED: Undo = Undo::Unseen { until: i64::MAX };

/// Whether the new tables add messages to a session that is still in the old ones.
fn has_other_rows(database: &Database, id: &str) -> rusqlite::Result<bool> {
    let sql = "SELECT 1 FROM session_message WHERE session_id = ? \
        AND type IN ('system', 'synthetic', 'compaction', 'shell') LIMIT 1";
    let mut found = false;
    database.each_row(sql, [id], |_| found = true)?;
    Ok(found)
}

/// A revert or a new title changes only the session's own row.
fn states(database: &Database, table: &str, headers: &[&str]) -> rusqlite::Result<String> {
    let mut sql = format!(
        "SELECT * FROM (SELECT session_id AS id, count(*), total(time_updated), \
         sum(octet_length(data)) FROM {table} GROUP BY 1)"
    );
    for header in headers {
        if database.has(header)? {
            sql.push_str(&format!(" LEFT JOIN {header} USING (id)"));
        }
    }
    Ok(sql)
}

/// From the last of the tables that has the session.
fn header(
    database: &Database,
    tables: &[&str],
    id: &str,
    out: &mut Reading,
) -> rusqlite::Result<SessionHeader> {
    let mut session = SessionHeader::default();
    for table in tables {
        if database.has(table)? {
            let sql = format!("SELECT * FROM {table} WHERE id = ?");
            database.each_row(&sql, [id], |row| session = SessionHeader::of(row, out))?;
        }
    }
    Ok(session)
}

#[derive(Default)]
struct SessionHeader {
    created: Option<i64>,
    is_subagent: bool,
    is_named_fork: bool,
    revert: Option<Revert>,
    is_past_revert: bool,
}

/// The message from which on the user has reverted a session.
struct Revert {
    message: String,
    /// Empty if all of that message is reverted.
    part: String,
}

impl SessionHeader {
    fn of(session: &Json, out: &mut Reading) -> Self {
        learn(&mut out.at.cwd, &session["directory"]);
        let parent = session.first_of(&["parent_id", "parentID"]);
        learn(&mut out.at.parent, parent);
        let title = session["title"].text();
        if !["New session - ", "Child session - "].iter().any(|unset| title.starts_with(unset)) {
            out.title(title);
        }
        let revert = session["revert"].decoded();
        let revert = match revert["messageID"].text() {
            "" => None,
            message => Some(Revert {
                message: message.to_owned(),
                part: revert["partID"].text().to_owned(),
            }),
        };
        Self {
            created: milliseconds(&session["time_created"])
                .or_else(|| milliseconds(&session["time"]["created"])),
            is_subagent: !parent.text().is_empty(),
            is_named_fork: title.contains("(fork #"),
            revert,
            is_past_revert: false,
        }
    }

    fn message(&mut self, id: &str, part: &str, message: &Json, out: &mut Reading) -> Speaker {
        learn(&mut out.at.model, message["model"].first_of(&["modelID", "id"]));
        learn(&mut out.at.model, &message["modelID"]);
        learn(&mut out.at.agent, message.first_of(&["agent", "mode"]));
        learn(&mut out.at.cwd, &message["path"]["cwd"]);
        out.learn_time(&message["time"]["created"]);
        // A fork gives its copies new ids, and keeps their times.
        let is_older = out.at.time.zip(self.created).is_some_and(|(time, created)| time < created);
        let is_forked = is_older || self.is_named_fork;
        out.at.born = if is_forked { self.created.unwrap_or(i64::MAX) } else { 0 };
        if message["time"]["created"].exists() {
            out.may_be_copy_of("message");
        }
        if let Some(revert) = &self.revert
            && revert.message == id
            && (revert.part.is_empty() || revert.part == part)
        {
            self.is_past_revert = true;
        }
        if self.is_past_revert {
            out.fate = Fate::Undone;
        }
        out.at.is_delegated = self.is_subagent;
        if message["summary"].is_true() {
            Speaker::Compaction
        } else {
            Speaker::Role(Role::named(message["role"].text()))
        }
    }
}

#[derive(Clone, Copy)]
enum Speaker {
    Role(Role),
    Compaction,
}

fn part(speaker: Speaker, part: &Json, out: &mut Reading) {
    let text = part["text"].text();
    match (part["type"].text(), speaker) {
        ("text", Speaker::Compaction) => out.summary(text),
        ("text", Speaker::Role(role)) => {
            let is_injected = part["synthetic"].is_true() || part["ignored"].is_true();
            out.say(if is_injected { Role::System } else { role }, text)
        }
        ("reasoning", _) => out.think(text),
        ("subtask", _) => out.call("", "task", &part["prompt"]),
        ("tool", _) => {
            let id = part.first_of(&["callID", "id"]).text();
            let tool = part.first_of(&["tool", "name"]).text();
            out.call(id, tool, &part["state"]["input"]);
            out.output(id, tool, part["state"].first_of(&["output", "error", "content"]));
        }
        (kind, _) if BOOKKEEPING.contains(&kind) => out.bookkeeping(),
        (kind, _) => out.unknown("part", kind),
    }
}

/// A row of the second generation, which holds its parts.
fn whole_message(row: &Json, session: &mut SessionHeader, out: &mut Reading) {
    let data = row["data"].decoded();
    out.start_record(row["id"].text());
    out.learn_time(&row["time_created"]);
    session.message(row["id"].text(), "", &data, out);
    match row["type"].text() {
        kind @ ("user" | "assistant" | "system" | "synthetic") => {
            let role = Role::named(kind);
            out.say(role, data.first_of(&["text", "content"]).text());
            for block in data["content"].items() {
                part(Speaker::Role(role), block, out);
            }
        }
        "compaction" => out.summary(data.first_of(&["summary", "text"]).text()),
        "shell" => {
            out.call(row["id"].text(), "shell", &data["command"]);
            out.result(row["id"].text(), "shell", &data["output"].plain());
        }
        kind => out.unknown("record", kind),
    }
}
