//! The database of jordanhindo/lore, which keeps its own copy of other harnesses' sessions. They
//! are stored as those harnesses' sessions, and give way to their own transcripts.

use super::prelude::*;

pub static SOURCE: TranscriptSource = TranscriptSource {
    name: SECOND_HAND,
    places: |home| vec![root("LORE_DB", home, ".lore/lore.db")],
    containers: &[Container::Database],
    is_own: |_| false,
    record: |_, _| {},
    injected: &NOTHING,
    is_log_of_changes: false,
    companions: None,
    database: Some((&["source_files"], database)),
};

static NOTHING: Injected = Injected::new("", &[], &[]);
const UUID_LENGTH: usize = 36;

fn database(database: &Database, out: &mut Reading) -> rusqlite::Result<()> {
    let states = "SELECT session_id AS id, count(*), max(rowid), sum(octet_length(text)) \
        FROM messages GROUP BY 1";
    database.each_changed_session(states, out, |id, out| {
        let sql = "SELECT source FROM sessions WHERE session_id = ?1 \
            UNION ALL SELECT source FROM source_files WHERE session_id = ?1 LIMIT 1";
        database.each_row(sql, [id], |row| learn(&mut out.at.harness, &row["source"]))?;
        session(id, out);
        let sql = "SELECT messages.*, kind AS file_kind, agent_file FROM messages LEFT JOIN \
            source_files USING (source_file_id) WHERE messages.session_id = ? \
            ORDER BY kind = 'subagent', source_file_id, seq";
        let mut read = Ok(());
        database.each_record(sql, [id], out, |row, out| {
            if read.is_ok() {
                read = message(database, row, out);
            }
        })?;
        read
    })
}

fn session(id: &str, out: &mut Reading) {
    let known = super::source_named(&out.at.harness).ok();
    out.injected = known.map_or(&NOTHING, |source| source.injected);
    out.at.harness = match known {
        Some(source) => source.name.to_owned(),
        None if out.at.harness.is_empty() => SECOND_HAND.to_owned(),
        None => out.at.harness.to_lowercase(),
    };
    // It names a session of Codex after the file, whose name ends in the id.
    if id.starts_with("rollout-")
        && let Some(start) = id.len().checked_sub(UUID_LENGTH)
        && let Some(uuid) = id.get(start..)
    {
        uuid.clone_into(&mut out.at.session);
    }
    out.at.born = i64::MAX;
}

fn learn_setting(row: &Json, out: &mut Reading) {
    let at = &mut out.at;
    learn(&mut at.cwd, &row["project"]);
    learn(&mut at.branch, &row["branch"]);
    learn(&mut at.model, &row["model"]);
    for field in [&mut at.agent, &mut at.skill, &mut at.thread] {
        field.clear();
    }
    learn(&mut at.agent, &row["agent"]);
    learn(&mut at.skill, &row["skill"]);
    if row["file_kind"].text() == "subagent" {
        learn(&mut at.thread, row.first_of(&["agent", "agent_file", "source_file_id"]));
        at.thread = at.thread.trim_start_matches("agent-").to_owned();
    }
    out.learn_time(&row["timestamp"]);
}

fn message(database: &Database, row: &Json, out: &mut Reading) -> rusqlite::Result<()> {
    learn_setting(row, out);
    out.start_record(row["message_id"].text());
    out.may_be_copy_of(row["uuid"].text());

    let mut calls = Vec::new();
    let sql = "SELECT * FROM tool_calls WHERE message_id = ? ORDER BY rowid";
    database.each_row(sql, [row["message_id"].text()], |call| calls.push(call.owned()))?;
    // For some harnesses the text only repeats the call or its result.
    let text = row["text"].text();
    let is_repeat = calls.iter().any(|call| {
        let spelled = format!("{} {}", call["tool_name"].text(), call["input"].text());
        text == call["result"].text() || text == spelled.trim()
    });
    let role = match Role::named(row["role"].text()) {
        Role::User if row["author_kind"].text() == "harness" => Role::System,
        role => role,
    };
    out.say(role, if is_repeat { "" } else { text });
    for call in &calls {
        let id = call["tool_use_id"].text();
        let tool = call["tool_name"].text();
        if !call["input"].text().is_empty() || !call["result"].exists() {
            out.call(id, tool, &call["input"]);
        }
        out.result(id, tool, call["result"].text());
    }
    Ok(())
}
