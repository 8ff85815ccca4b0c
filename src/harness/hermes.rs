//! Hermes: OpenAI-style messages in a database, or in older versions one document for each session.

use super::prelude::*;

pub static SOURCE: Source = Source {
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
    companions: None,
    database: Some((&["messages"], database)),
};

fn document(document: &Json, out: &mut Reading) {
    learn(&mut out.at.session, &document["session_id"]);
    session(document, out);
    document["messages"].items().iter().for_each(|one| message(one, out));
}

fn database(database: &Database, out: &mut Reading) -> rusqlite::Result<()> {
    let states = "SELECT * FROM (SELECT session_id AS id, count(*), max(messages.id), \
        sum(octet_length(content)) FROM messages GROUP BY 1) LEFT JOIN sessions USING (id)";
    database.each_changed_session(states, out, |id, out| {
        database.each_row("SELECT * FROM sessions WHERE id = ?", [id], |row| session(row, out))?;
        // Compression rewrites rows in place, so a row's id does not name one message.
        database.each_record(
            "SELECT * FROM messages WHERE session_id = ? ORDER BY id",
            [id],
            out,
            message,
        )
    })
}

fn session(session: &Json, out: &mut Reading) {
    learn(&mut out.at.model, &session["model"]);
    learn(&mut out.at.parent, &session["parent_session_id"]);
    learn(&mut out.at.cwd, &session["model_config"].decoded()["cwd"]);
    learn(&mut out.at.cwd, &session["cwd"]);
    if let Some((rest, home)) = out.at.cwd.strip_prefix("~/").zip(std::env::home_dir()) {
        out.at.cwd = home.join(rest).display().to_string();
    }
    out.learn_time(session.first_of(&["started_at", "session_start"]));
    out.title(session["title"].text());
}

fn message(message: &Json, out: &mut Reading) {
    out.learn_time(&message["timestamp"]);
    let encoded =
        message["content"].text().strip_prefix("\0json:").map(|parts| Json::Text(parts.into()));
    let parts = encoded.as_ref().map(Json::decoded);
    let text = out.text_of(parts.as_deref().unwrap_or(&message["content"]));
    match message["role"].text() {
        "session_meta" => out.bookkeeping(),
        "tool" => out.result(message["tool_call_id"].text(), message["tool_name"].text(), &text),
        role => {
            out.think(message["reasoning"].text());
            out.say(Role::named(role), &text);
            for call in message["tool_calls"].decoded().items() {
                let function = if call["function"].exists() { &call["function"] } else { call };
                out.call(call["id"].text(), function["name"].text(), &function["arguments"]);
            }
        }
    }
}
