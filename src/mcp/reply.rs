//! Outcomes, notices and errors in the words of the tools.

use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::Value;

use super::budget::{Page, fit};
use super::withheld::is_withheld;
use crate::error::{Error, Result};
use crate::ops::{Change, Notice};
use crate::step::Step;
use crate::support::text::{excerpt, for_agent, json_for_agent};

pub const MESSAGE_LIMIT: usize = 3000;

/// A step as the tool that takes it. What none of the client's tools does stays a command.
pub fn say(step: &Step) -> String {
    let call = as_call(step);
    if is_withheld(&call) { step.as_command() } else { call }
}

fn as_call(step: &Step) -> String {
    match step {
        Step::Search(query) => with_word("memory_search", "query", query),
        Step::Show(id) => with_word("memory_show", "id", id),
        Step::Blame(target) => with_word("memory_blame", "target", target),
        Step::Write | Step::Supersede => "memory_write".into(),
        Step::Retract => "memory_retract".into(),
        Step::Renew => call_of("memory_verify", &[("action", "accept")]),
        Step::Confirm => call_of("memory_verify", &[("action", "held")]),
        Step::HandBack(task) => work_call("release", task),
        Step::Flag(name) => argument_for(name)
            .unwrap_or_else(|| format!("{} on the command line", step.as_command())),
        Step::Run(command) => call_for(command).unwrap_or_else(|| step.as_command()),
    }
}

/// `word` is quoted for a shell already, or stands for what the reader is to choose.
fn with_word(tool: &str, argument: &str, word: &str) -> String {
    match word {
        "" | "ID" | "WORDS" => tool.to_owned(),
        _ => format!("{tool} (\"{argument}\": {word})"),
    }
}

fn call_of(tool: &str, arguments: &[(&str, &str)]) -> String {
    let arguments: Vec<String> =
        arguments.iter().map(|(name, text)| format!("\"{name}\": \"{text}\"")).collect();
    format!("{tool} ({})", arguments.join(", "))
}

fn work_call(action: &str, name: &str) -> String {
    call_of("memory_work", &[("action", action), ("name", name.trim_matches('\''))])
}

fn argument_for(flag: &str) -> Option<String> {
    let name = match flag {
        "global" | "personal" | "shared" => return Some(format!("\"{flag}\": true")),
        "no-when" => return Some("\"no_when\": true".into()),
        "file" => "files",
        "replace" => "replacements",
        "base" | "branch" | "scale" | "test" | "until" | "when" => flag,
        _ => return None,
    };
    Some(format!("\"{name}\""))
}

fn call_for(command: &str) -> Option<String> {
    let words: Vec<&str> = command.split_whitespace().collect();
    Some(match words[..] {
        ["curate"] => "memory_job".into(),
        ["status"] => "memory_status".into(),
        ["wanted"] => call_of("memory_status", &[("view", "wanted")]),
        ["list"] => call_of("memory_status", &[("view", "claims")]),
        ["list", "--state", state] => {
            call_of("memory_status", &[("view", "claims"), ("state", state)])
        }
        ["rename", id, title] => call_of("memory_edit", &[("id", id), ("title", title)]),
        ["verify", "--accept", id] => {
            call_of("memory_verify", &[("action", "accept"), ("ids", id)])
        }
        ["work", "list"] => call_of("memory_status", &[("view", "work")]),
        ["work", "show", slug] => call_of("memory_status", &[("view", "work"), ("name", slug)]),
        ["work", "start", slug] => work_call("start", slug),
        ["work", "next", slug, "--take"] => work_call("take", slug),
        ["work", "plan", slug, "--tasks", _] => work_call("plan", slug) + " with \"tasks\"",
        _ => return None,
    })
}

/// By way of text, as `--json` goes: `to_value` would widen each score and change its digits.
pub fn as_json(outcome: &impl Serialize) -> Result<Value> {
    let mut json = serde_json::to_string(outcome)
        .and_then(|json| serde_json::from_str(&json))
        .map_err(|cause| Error::repository(format!("cannot give the result as JSON: {cause}")))?;
    // Spelling out makes a text longer, so it comes before the budget.
    json_for_agent(&mut json);
    Ok(json)
}

pub fn with_notices(outcome: &impl Serialize, notices: &[Notice]) -> Result<Value> {
    let mut json = as_json(outcome)?;
    if let Some(worded) = json.get_mut("notices") {
        *worded = notices.iter().map(|notice| notice.worded(say)).collect();
    }
    Ok(json)
}

pub fn changed(change: &Change) -> Result<Value> {
    Ok(fit(with_notices(change, &change.notices)?, Page::CHANGE))
}

/// A reply as a tool result, with what opening the memory had to say.
pub fn success(mut reply: Value, notices: &[String]) -> CallToolResult {
    json_for_agent(&mut reply);
    if notices.is_empty() {
        return CallToolResult::structured(reply);
    }
    let note = for_agent(&excerpt(&notices.join("; "), MESSAGE_LIMIT)).into_owned();
    // Some clients give the model only the structured content, and others only the text.
    let earlier = reply["notices"].as_array().into_iter().flatten().cloned();
    reply["notices"] = earlier.chain([note.clone().into()]).collect();
    let mut result = CallToolResult::structured(reply);
    result.content.push(ContentBlock::text(format!("note: {note}")));
    result
}

/// A failure as a tool result, which reaches the model where a protocol error may not.
pub fn refusal(error: &Error) -> CallToolResult {
    let hint = error.hint_for(say).map(|hint| format!("\nhint: {}", excerpt(&hint, MESSAGE_LIMIT)));
    let cause = excerpt(&error.to_string(), MESSAGE_LIMIT);
    let text = format!("error: {cause}{}", hint.unwrap_or_default());
    CallToolResult::error(vec![ContentBlock::text(for_agent(&text).into_owned())])
}
