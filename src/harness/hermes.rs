//! Hermes: OpenAI-style messages in a database, or in older versions one document for each session.

mod rows;

use self::rows::{MessageRow, RowState};
use super::prelude::*;

pub static SOURCE: TranscriptSource = TranscriptSource {
    name: "hermes",
    places: |home| {
        let roots = [
            root("HERMES_HOME", home, ".hermes"),
            root("LOCALAPPDATA", home, "AppData/Local").join("hermes"),
        ];
        let places = ["state.db", "profiles/*/state.db", "sessions/session_*.json"];
        roots.iter().flat_map(|root| places.map(|place| root.join(place))).collect()
    },
    containers: &[Container::Document, Container::Database],
    is_own: |record| record["session_id"].exists() && record["messages"].exists(),
    record: document,
    injected: &INJECTED,
    is_log_of_changes: false,
    companions: None,
    database: Some((&["messages"], database)),
};

static INJECTED: Injected = Injected::new(
    "memory-context hermes-runtime-context",
    &[
        r"\[PRIOR CONTEXT [^\]\n]*\]",
        concat!(
            r"\[(?:END OF PRIOR CONTEXT|CONTEXT COMPACTION|CONTEXT SUMMARY)",
            r".*?(?:--- END OF CONTEXT SUMMARY[^\n]*|\z)"
        ),
        concat!(
            r#"\[(?:SYSTEM|IMPORTANT): The user has invoked the ".*?"#,
            r"(?:The user has provided the following instruction[^:\n]*:|\z)"
        ),
        r"\[Your active task list was preserved across context compression\].*",
        r"\[(?:System note|Runtime note|System): [^\]]*\]",
    ],
    &[
        "[SYSTEM: ",
        "[IMPORTANT: Background process ",
        "[ASYNC DELEGATION",
        "You just executed tool calls but returned an empty response.",
        "You've reached the maximum number of tool-calling iterations",
    ],
);

fn has_summary(text: &str) -> bool {
    ["[CONTEXT COMPACTION", "[CONTEXT SUMMARY]", "[PRIOR CONTEXT "]
        .iter()
        .any(|opening| text.starts_with(opening))
}

fn document(document: &Json, out: &mut Reading) {
    learn(&mut out.at.session, &document["session_id"]);
    if is_in_database(out) {
        return out.skip("copy of a session in the harness's database");
    }
    session(document, out);
    for record in document["messages"].items() {
        message(record, out);
    }
}

/// Some versions write each session both ways.
fn is_in_database(out: &Reading) -> bool {
    let Some(folder) = out.path.parent().filter(|folder| folder.ends_with("sessions")) else {
        return false;
    };
    let sql = "SELECT 1 FROM messages WHERE session_id = ? LIMIT 1";
    let mut is_there = false;
    // Without a database that can be read, the document is all there is.
    let _ = Database::open(&folder.with_file_name("state.db"), None)
        .and_then(|database| database.each_row(sql, [&out.at.session], |_| is_there = true));
    is_there
}

fn database(database: &Database, out: &mut Reading) -> rusqlite::Result<()> {
    let states = format!(
        "SELECT * FROM (SELECT session_id AS id, count(*), max(messages.id), \
         sum(octet_length(content)){} FROM messages GROUP BY 1) LEFT JOIN sessions USING (id)",
        database.totals("messages", &["active", "compacted"])?
    );
    database.each_changed_session(&states, out, |id, out| {
        database.each_row("SELECT * FROM sessions WHERE id = ?", [id], |row| session(row, out))?;
        let sql = "SELECT * FROM messages WHERE session_id = ? ORDER BY id";
        let mut rows = Vec::new();
        // A child session starts with copies of its parent's rows, as after a compaction.
        if out.at.parent != id {
            database.each_row(sql, [&out.at.parent], |row| rows.push(MessageRow::of(row)))?;
        }
        rows.retain(|row| row.state != RowState::Undone);
        for row in &mut rows {
            row.state = RowState::Compacted;
        }
        let inherited = rows.len();
        database.each_row(sql, [id], |row| rows.push(MessageRow::of(row)))?;
        let mut fates = rows::fates(&rows).into_iter().skip(inherited);
        // Compression rewrites rows in place, so a row's id does not name one message.
        database.each_record(sql, [id], out, |row, out| {
            out.fate = fates.next().unwrap_or(Fate::Kept);
            message(row, out);
        })
    })
}

fn session(session: &Json, out: &mut Reading) {
    learn(&mut out.at.model, &session["model"]);
    learn(&mut out.at.parent, &session["parent_session_id"]);
    learn(&mut out.at.cwd, &session["model_config"].decoded()["cwd"]);
    learn(&mut out.at.cwd, &session["cwd"]);
    if let Some(rest) = out.at.cwd.strip_prefix("~/")
        && let Some(home) = std::env::home_dir()
    {
        out.at.cwd = home.join(rest).display().to_string();
    }
    out.learn_time(session.first_of(&["started_at", "session_start"]));
    out.title(session["title"].text());
}

fn message(message: &Json, out: &mut Reading) {
    out.learn_time(&message["timestamp"]);
    // Content that is no plain text is kept as JSON behind this mark.
    let encoded =
        message["content"].text().strip_prefix("\0json:").map(|parts| Json::Text(parts.into()));
    let parts = encoded.as_ref().map(Json::decoded);
    let text = out.text_of(parts.as_deref().unwrap_or(&message["content"]));
    match message["role"].text() {
        "session_meta" => out.bookkeeping(),
        "tool" => out.result(message["tool_call_id"].text(), message["tool_name"].text(), &text),
        role => {
            out.think(message["reasoning"].text());
            match Role::named(role) {
                role if has_summary(&text) => out.say_mixed(role, role, &text),
                role => out.say(role, &text),
            }
            for call in message["tool_calls"].decoded().items() {
                let function = if call["function"].exists() { &call["function"] } else { call };
                out.call(call["id"].text(), function["name"].text(), &function["arguments"]);
            }
        }
    }
}
