//! OpenCode. Its transcripts come in three generations: a tree of JSON files, and two sets of
//! tables.

use super::prelude::*;
use crate::support::user_data;

const SERVER: Server = Server {
    files: &["opencode.jsonc", "opencode.json"],
    key: "mcp",
    entry: r#"{"type":"local","command":["git","lore","mcp"],"enabled":true}"#,
    ..Server::USUAL
};

pub static HARNESS: Harness = Harness {
    name: "opencode",
    title: "OpenCode",
    project_signs: &[".opencode", "opencode.json", "opencode.jsonc"],
    home_signs: &[".config/opencode"],
    shell_variables: &[],
    session_variable: None,
    editor_variable: Some("OPENCODE"),
    client_names: &[],
    server: SERVER,
    hooks: Hooks::Plugin {
        file: ".opencode/plugins/git-lore.js",
        text: include_str!("opencode.js"),
    },
    skill: ".opencode/skills/git-lore/SKILL.md",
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
    measure: utf16_units,
    abilities: Abilities {
        subagent: Support::Fallback,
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

static SOURCE: Source = Source {
    name: "opencode",
    places: |home| {
        let data = user_data::data_home().unwrap_or_else(|| home.to_owned()).join("opencode");
        vec![data.join("storage/session"), data.join("opencode*.db")]
    },
    containers: &[Container::Document, Container::Database],
    is_own: |record| record["id"].exists() && record.first_of(&["projectID", "directory"]).exists(),
    record: session_file,
    companions: Some(companions),
    database: Some((&["part", "session_message"], database)),
};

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
    let with_parts =
        |message: PathBuf| files_of(storage, "part", &message).into_iter().chain([message]);
    files_of(storage, "message", session_file).into_iter().flat_map(with_parts).collect()
}

fn session_file(header: &Json, out: &mut Reading) {
    learn(&mut out.at.session, &header["id"]);
    session(header, out);
    let storage = storage(out.path);
    for file in files_of(storage, "message", out.path) {
        let mut speaker = Speaker::Role(Role::System);
        let mut read = out.document(&file, |data, out| speaker = message(data, out));
        for file in files_of(storage, "part", &file) {
            out.start_record(&stem(&file));
            read = read.and(out.document(&file, |data, out| part(speaker, data, out)));
        }
        if read.is_err() {
            out.skip("file that is not JSON");
        }
    }
}

fn database(database: &Database, out: &mut Reading) -> rusqlite::Result<()> {
    let states = |table: &str| {
        format!(
            "SELECT session_id AS id, count(*), total(time_updated), sum(octet_length(data)) \
             FROM {table} GROUP BY 1"
        )
    };
    let header = |table: &str, id: &str, out: &mut Reading| {
        if !database.has(table)? {
            return Ok(());
        }
        database
            .each_row(&format!("SELECT * FROM {table} WHERE id = ?"), [id], |row| session(row, out))
    };
    let mut second_generation = Vec::new();
    if database.has("session_message")? {
        let sql = "SELECT DISTINCT session_id AS id FROM session_message WHERE type IN ('user', \
            'assistant')";
        database.each_row(sql, [], |row| second_generation.push(row["id"].text().to_owned()))?;
        database.each_changed_session(&states("session_message"), out, |id, out| {
            header("session", id, out).and_then(|()| header("session_v2", id, out))?;
            let order = if database.columns("session_message")?.contains(&"seq".into()) {
                "seq"
            } else {
                "id"
            };
            let sql =
                format!("SELECT * FROM session_message WHERE session_id = ? ORDER BY {order}");
            database.each_record(&sql, [id], out, whole_message)
        })?;
    }
    if !database.has("part")? {
        return Ok(());
    }
    database.each_changed_session(&states("part"), out, |id, out| {
        // After an upgrade the old tables keep a stale copy.
        if second_generation.iter().any(|moved| moved == id) {
            return Ok(());
        }
        header("session", id, out)?;
        let sql = "SELECT part.id, part.data, part.time_created, message.data AS message FROM part \
            JOIN message ON message.id = message_id WHERE part.session_id = ? ORDER BY \
            message.time_created, message.id, part.id";
        database.each_record(sql, [id], out, |row, out| {
            let speaker = message(&row["message"].decoded(), out);
            out.start_record(row["id"].text());
            out.learn_time(&row["time_created"]);
            part(speaker, &row["data"].decoded(), out);
        })
    })
}

fn session(session: &Json, out: &mut Reading) {
    learn(&mut out.at.cwd, &session["directory"]);
    learn(&mut out.at.parent, session.first_of(&["parent_id", "parentID"]));
    out.title(session["title"].text());
}

#[derive(Clone, Copy)]
enum Speaker {
    Role(Role),
    Compaction,
}

fn message(message: &Json, out: &mut Reading) -> Speaker {
    learn(&mut out.at.model, message["model"].first_of(&["modelID", "id"]));
    learn(&mut out.at.model, &message["modelID"]);
    learn(&mut out.at.agent, message.first_of(&["agent", "mode"]));
    learn(&mut out.at.cwd, &message["path"]["cwd"]);
    out.learn_time(&message["time"]["created"]);
    if message["summary"].is_true() {
        Speaker::Compaction
    } else {
        Speaker::Role(Role::named(message["role"].text()))
    }
}

fn part(speaker: Speaker, part: &Json, out: &mut Reading) {
    let text = part["text"].text();
    match (part["type"].text(), speaker) {
        ("text", Speaker::Compaction) => out.summary(text),
        ("text", Speaker::Role(role)) => {
            out.say(if part["synthetic"].is_true() { Role::System } else { role }, text)
        }
        ("reasoning", _) => out.think(text),
        ("subtask", _) => out.call("", "task", &part["prompt"]),
        ("tool", _) => {
            let (id, tool) =
                (part.first_of(&["callID", "id"]).text(), part.first_of(&["tool", "name"]).text());
            out.call(id, tool, &part["state"]["input"]);
            out.output(id, tool, part["state"].first_of(&["output", "error", "content"]));
        }
        (kind, _) if BOOKKEEPING.contains(&kind) => out.bookkeeping(),
        (kind, _) => out.unknown("part", kind),
    }
}

/// A row of the second generation, which holds its parts.
fn whole_message(row: &Json, out: &mut Reading) {
    let data = row["data"].decoded();
    out.start_record(row["id"].text());
    out.learn_time(&row["time_created"]);
    message(&data, out);
    match row["type"].text() {
        kind @ ("user" | "assistant" | "system" | "synthetic") => {
            out.say(Role::named(kind), data.first_of(&["text", "content"]).text());
            data["content"]
                .items()
                .iter()
                .for_each(|one| part(Speaker::Role(Role::named(kind)), one, out));
        }
        "compaction" => out.summary(data.first_of(&["summary", "text"]).text()),
        "shell" => {
            out.call(row["id"].text(), "shell", &data["command"]);
            out.result(row["id"].text(), "shell", &data["output"].plain());
        }
        kind => out.unknown("record", kind),
    }
}
