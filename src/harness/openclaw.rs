//! openclaw: the same events in JSON Lines files and, in later versions, in a database for each
//! agent.

use super::prelude::*;

pub static SOURCE: Source = Source {
    name: "openclaw",
    places: |home| {
        let roots = [root("OPENCLAW_STATE_DIR", home, ".openclaw"), home.join(".clawdbot")];
        let places = ["agents/*/sessions", "agents/*/agent/openclaw-agent.sqlite"];
        roots.iter().flat_map(|root| places.map(|place| root.join(place))).collect()
    },
    containers: &[Container::Lines, Container::Database],
    is_own: |record| {
        record["type"].text() == "session"
            || record["type"].text() == "message" && record["message"].exists()
    },
    record: event,
    companions: None,
    database: Some((&["transcript_events"], database)),
};

fn event(event: &Json, out: &mut Reading) {
    if folder(out.path, 3) == "agents" {
        folder(out.path, 2).clone_into(&mut out.at.agent);
    }
    out.start_record(event["id"].text());
    out.learn_time(&event["timestamp"]);
    let message = &event["message"];
    match event["type"].text() {
        "session" => {
            learn(&mut out.at.session, &event["id"]);
            learn(&mut out.at.cwd, &event["cwd"]);
        }
        "model_change" => learn(&mut out.at.model, &event["modelId"]),
        "message" if message["role"].text() == "toolResult" => {
            out.output(
                message["toolCallId"].text(),
                message["toolName"].text(),
                &message["content"],
            );
        }
        "message" => {
            learn(&mut out.at.model, &message["model"]);
            out.blocks(Role::named(message["role"].text()), &message["content"]);
        }
        "custom_message" => out.blocks(Role::System, &event["content"]),
        "compaction" | "branch_summary" => out.summary(event["summary"].text()),
        "custom" | "reset" | "thinking_level_change" => out.bookkeeping(),
        kind => out.unknown("record", kind),
    }
}

fn database(database: &Database, out: &mut Reading) -> rusqlite::Result<()> {
    let states = "SELECT session_id AS id, count(*), max(seq), sum(octet_length(event_json)) FROM \
        transcript_events GROUP BY 1";
    database.each_changed_session(states, out, |id, out| {
        database.each_record(
            "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq",
            [id],
            out,
            |row, out| {
                out.learn_time(&row["created_at"]);
                event(&row["event_json"].decoded(), out);
            },
        )
    })
}
