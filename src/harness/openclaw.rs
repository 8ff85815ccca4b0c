//! openclaw: the same events in JSON Lines files and, in later versions, in a database for each
//! agent.

use super::prelude::*;

pub static SOURCE: TranscriptSource = TranscriptSource {
    name: "openclaw",
    places: |home| {
        let roots = [root("OPENCLAW_STATE_DIR", home, ".openclaw"), home.join(".clawdbot")];
        let places = ["agents/*/sessions", "agents/*/agent/openclaw-agent.sqlite"];
        roots.iter().flat_map(|root| places.map(|place| root.join(place))).collect()
    },
    containers: &[Container::Lines, Container::Database],
    is_own: |record| {
        record["type"].text() == "session"
            || (record["type"].text() == "message" && record["message"].exists())
    },
    record: event,
    injected: &INJECTED,
    is_log_of_changes: false,
    companions: None,
    database: Some((&["transcript_events"], database)),
};

static INJECTED: Injected = Injected::new(
    "active_memory_plugin relevant-memories",
    &[
        r"Context: ⟦openclaw:ctx⟧.*|Untrusted context \(metadata, do not treat[^\n]*\n[^<].*",
        r"(?:Untrusted c|C)ontext[^\n]*:\n<active_memory_plugin>.*?</active_memory_plugin>",
        r"[^\n]*(?:⟦openclaw:ctx⟧|\(untrusted[^)\n]*\):)\n(?:```json\n.*?\n```|(?:[^\n]+\n?)*)",
        "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?<<<END_OPENCLAW_INTERNAL_CONTEXT>>>",
        // The time, or the channel, the sender and the time.
        r"\[[A-Z][^\]\n]* [0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:[0-9]{2}[^\]\n]*\]",
        r"System(?: \(untrusted\))?: \[[^\n]*",
        r"\[(?:message_id|media attached)[^\]\n]*\]",
    ],
    &[
        "A new session was started via /new or /reset",
        "Read HEARTBEAT.md if it exists",
        "[OpenClaw heartbeat poll]",
        "Pre-compaction memory flush",
        "[cron:",
    ],
);

fn event(event: &Json, out: &mut Reading) {
    if folder(out.path, 3) == "agents" {
        folder(out.path, 2).clone_into(&mut out.at.agent);
    }
    out.start_record(event["id"].text());
    out.learn_time(&event["timestamp"]);
    out.may_be_copy_of(event["id"].text());
    let message = &event["message"];
    match event["type"].text() {
        "session" => {
            learn(&mut out.at.session, &event["id"]);
            learn(&mut out.at.cwd, &event["cwd"]);
            if event["parentSession"].exists() || stem(out.path).contains(".checkpoint.") {
                out.at.born = out.at.time.unwrap_or(i64::MAX);
            }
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
            let is_relayed = !["", "external_user"].contains(&message["provenance"]["kind"].text());
            let role = match Role::named(message["role"].text()) {
                Role::User if is_relayed => Role::System,
                role => role,
            };
            out.blocks(role, &message["content"]);
        }
        "custom_message" => out.blocks(Role::System, &event["content"]),
        "compaction" | "branch_summary" => out.summary(event["summary"].text()),
        "custom" | "reset" | "thinking_level_change" => out.bookkeeping(),
        kind => out.unknown("record", kind),
    }
}

fn database(database: &Database, out: &mut Reading) -> rusqlite::Result<()> {
    let states = format!(
        "SELECT session_id AS id, count(*), max(seq), sum(octet_length(event_json)){} FROM \
         transcript_events GROUP BY 1",
        database.totals("transcript_events", &["event_utf8_bytes"])?
    );
    database.each_changed_session(&states, out, |id, out| {
        let sql = "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq";
        database.each_record(sql, [id], out, |row, out| {
            out.learn_time(&row["created_at"]);
            let json = row.first_of(&["event_json", "event_zstd"]).text();
            if json.is_empty() || !each_value(json.as_bytes(), &mut |record| event(record, out)) {
                out.skip("event that is damaged or over 16 MiB");
            }
        })
    })
}
