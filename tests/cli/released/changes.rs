//! Every intended difference from what the releases recorded. The checks allow these and no other.
//!
//! 1. The first write raises the format of memory.
//! 2. `blame` gives each mark a kind of its own, where it gave `commented`.
//! 3. A task is no claim, so only the `work` commands show one. A closed work item leaves the review
//!    queue, but no recorded queue holds one.
//! 4. Work and jobs have MCP tools of their own, and `memory_edit` takes no empty `text`.
//! 5. `policy` has no notice about clones that run 0.1.0.
//! 6. The first writer raises the format of the session store.
//! 7. `supersede` keeps the evidence and dates that it does not name. That only adds to its JSON, and
//!    fields, flags and tools may always be added.
//! 8. A value that is replaced before it was sent stays in its clone: see `needs_sync_before`.
//! 9. An agent's `write --told` is personal, so a draft for the team takes `--shared`.
//! 10. A write is proposed at once, so a `propose` after it commits nothing. It still lists `entries`.
//!     Nor does `status` count it among the work of `agents`.
//! 11. The MCP server lists its rarer tools and arguments only with `--all-tools`. It answers them
//!     without that flag too.
//! 12. `setup` makes each hook's command quiet where the program is missing, and allows tools.
//! 13. Gemini CLI gets its briefing with the first prompt, and nothing at the start.
//!
//! Release 0.2.0 had itself corrected some answers of 0.1.0: see `in_answer_of_first_release`.

use serde_json::{Value, json};

/// Change 1: the format that memory has after a write.
pub const MEMORY_FORMAT: i64 = 2;
/// Change 6: the format that the session store has after a write.
pub const SESSION_FORMAT: i64 = 2;

/// Change 11: the server that lists all that the releases did.
pub const FULL_SERVER: [&str; 2] = ["mcp", "--all-tools"];

/// Change 2: each new kind, and how `blame` words the reason of such an event.
const MARKS: [(&str, &str); 5] = [
    ("cued", "set the cue"),
    ("pinned", "pinned"),
    ("unpinned", "unpinned"),
    ("shared", "shared with the team, unreviewed"),
    ("renewed", "renewed: it holds for the changed code"),
];

/// Takes changes 2 and 3 out of an answer, be it a release's or this version's.
pub fn in_answer(command: &str, answer: &mut Value) {
    match command {
        "blame" => call_marks_comments(answer),
        "stats" => leave_tasks_out_of_stats(answer),
        "digest" => leave_tasks_out_of_digest(answer),
        _ => {}
    }
}

/// Since 0.2.0, a derived claim does not count as never read. And a claim that waits for its pull
/// request is in the review queue, and no longer among its agent's unpromoted claims.
pub fn in_answer_of_first_release(command: &str, answer: &mut Value) {
    match command {
        "stats" => {
            let is_derived =
                |claim: &Value| claim["subject"] == "AGENTS.md" || claim["subject"] == "Dockerfile";
            let dropped = drop_entries(&mut answer["never_read"], is_derived);
            subtract(&mut answer["unread"], dropped);
        }
        "status" => {
            drop_entries(&mut answer["agents"], |agent| agent["name"] == "scribe");
        }
        "sessions" => part_injected_text(answer),
        "review" => {
            drop_entries(&mut answer["items"], |item| item["claims"][0]["predicate"] == "scheme");
        }
        _ => {}
    }
}

/// Release 0.1.0 kept what a harness had put before a prompt as part of it. It is now a message of
/// its own, and no text is lost.
fn part_injected_text(answer: &mut Value) {
    const INJECTED: &str = "<ide_selection>x</ide_selection> ";
    let retitle = |session: &mut Value| {
        if let Some(title) = session["title"].as_str().and_then(|all| all.strip_prefix(INJECTED)) {
            session["title"] = json!(title);
            session["message_count"] = json!(2);
        }
    };
    if let Some(Value::Array(sessions)) = answer.get_mut("sessions") {
        sessions.iter_mut().for_each(retitle);
    } else if let Some(count) = answer.pointer_mut("/buckets/0/message_count") {
        if *count == 11 {
            *count = json!(12);
        }
    } else if answer["session"]["session_id"] == "injected" {
        retitle(&mut answer["session"]);
        let messages = answer["messages"].as_array().unwrap();
        let mut texts: Vec<&str> =
            messages.iter().map(|said| said["text"].as_str().unwrap()).collect();
        texts.sort_unstable();
        answer["messages"] = json!(texts.join("\n"));
    }
}

/// The recorded teammate expects to hear of the value that this command replaces.
pub fn needs_sync_before(command: &[&str]) -> bool {
    command.ends_with(&["write", "staging", "door", "open-sesame"])
}

/// Returns how many it dropped.
fn drop_entries(list: &mut Value, is_unwanted: impl Fn(&Value) -> bool) -> u64 {
    let entries = list.as_array_mut().unwrap();
    let before = entries.len();
    entries.retain(|entry| !is_unwanted(entry));
    (before - entries.len()) as u64
}

fn subtract(count: &mut Value, amount: u64) {
    *count = json!(count.as_u64().unwrap() - amount);
}

fn call_marks_comments(blame: &mut Value) {
    for claim in blame["claims"].as_array_mut().unwrap() {
        for event in claim["events"].as_array_mut().unwrap() {
            if MARKS
                .iter()
                .any(|(kind, reason)| event["kind"] == *kind && event["reason"] == *reason)
            {
                event["kind"] = json!("commented");
            }
        }
    }
}

fn leave_tasks_out_of_stats(stats: &mut Value) {
    let tasks = drop_entries(&mut stats["never_read"], |claim| claim["predicate"] == "work_task");
    subtract(&mut stats["live"], tasks);
    subtract(&mut stats["unread"], tasks);
}

/// The agent `lead` only planned tasks, and all the comments of `runner`, its last act among them,
/// are steps of tasks.
fn leave_tasks_out_of_digest(digest: &mut Value) {
    let sessions = digest["sessions"].as_array_mut().unwrap();
    sessions.retain(|session| session["agent"] != "lead");
    for session in sessions {
        if session["agent"] == "runner" {
            session["comments"] = json!(0);
            session["time"] = Value::Null;
        }
    }
}

/// Makes change 4 in a release's schema of a tool's arguments.
pub fn in_schema(tool: &str, schema: &mut Value) {
    let arguments = &mut schema["properties"];
    match tool {
        "memory_write" => {
            arguments.as_object_mut().unwrap().remove("work");
        }
        "memory_status" => {
            if let Some(Value::Array(views)) = arguments.pointer_mut("/view/enum") {
                views.retain(|view| view != "curate" && view != "judge");
            }
        }
        "memory_edit" => arguments["text"]["minLength"] = json!(1),
        _ => {}
    }
}

/// Makes change 9 in a release's command line.
pub fn in_command_line(line: &mut Vec<String>) {
    if ["write", "--told"].iter().all(|wanted| line.iter().any(|word| word == wanted)) {
        line.push("--shared".to_owned());
    }
}

/// Makes change 10 in the shape of a status or a sync, for a project that has a `.lore.md`.
pub fn in_shape_with_file(shape: &mut Value) {
    if shape.get("pending_retractions").is_some() {
        shape["agents"] = json!([]);
    }
    // The recorded notice of a sync said that such work stays behind.
    if shape.get("pulled").is_some() {
        shape.as_object_mut().unwrap().remove("notices");
    }
}

/// Makes changes 5 and 10 in the shape of what a release printed for a command line.
pub fn in_shape(words: &[&str], shape: &mut Value) {
    if words.starts_with(&["git-lore", "--json", "policy"]) {
        shape.as_object_mut().unwrap().remove("notices");
    }
    if words.starts_with(&["git-lore", "--json", "propose"]) {
        shape["commit"] = Value::Null;
        shape["claims"] = json!([]);
    }
}

/// Change 12: the fields of a server's entry that allow its tools.
pub const ALLOWANCES: [&str; 3] = ["tools", "trust", "excludeTools"];

/// Makes change 12 in a release's command.
pub fn hook_command(command: &str) -> String {
    command.replace("git lore hook", "git -c alias.lore=!# lore hook")
}

/// Change 13: the payload that now gets the answer which a release gave to this one.
pub fn later_payload(words: &[&str], stdin: &str) -> Option<String> {
    let is_deferred = words.contains(&"git lore hook gemini") && stdin.contains("SessionStart");
    is_deferred.then(|| stdin.replace("SessionStart", "BeforeAgent"))
}
