//! Outcomes, notices and errors in the words of the tools.

use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::ops::Notice;
use crate::step::Step;
use crate::support::text::excerpt;

pub const MESSAGE_LIMIT: usize = 3000;

/// A step as the tool that takes it. What no tool does stays a command.
pub fn say(step: &Step) -> String {
    let with = |tool: &str, argument: &str, value: &str| match value {
        "" | "ID" | "WORDS" => tool.to_owned(),
        _ => format!("{tool} (\"{argument}\": {value})"),
    };
    match step {
        Step::Search(query) => with("memory_search", "query", query),
        Step::Show(id) => with("memory_show", "id", id),
        Step::Blame(target) => with("memory_blame", "target", target),
        Step::Write | Step::Supersede => "memory_write".into(),
        Step::Retract => "memory_retract".into(),
        Step::Renew => with("memory_verify", "action", "\"accept\""),
        Step::HandBack(_) => step.as_command(),
        Step::Flag("global") => "\"global\": true".into(),
        Step::Flag("file") => "\"files\"".into(),
        Step::Flag(name @ ("scale" | "test" | "until" | "when")) => format!("\"{name}\""),
        Step::Flag(_) => format!("{} on the command line", step.as_command()),
        Step::Run(words) => match words.split_whitespace().collect::<Vec<_>>()[..] {
            ["curate"] => with("memory_status", "view", "\"curate\""),
            ["list"] => with("memory_status", "view", "\"claims\""),
            ["list", "--state", state] => {
                format!("memory_status (\"view\": \"claims\", \"state\": \"{state}\")")
            }
            ["work", "start", ..] => {
                "memory_write (\"work\": true, \"predicate\": \"start\")".into()
            }
            _ => step.as_command(),
        },
    }
}

/// By way of text, as `--json` goes: `to_value` would widen each score and change its digits.
pub fn as_json(outcome: &impl Serialize) -> Result<Value> {
    serde_json::to_string(outcome)
        .and_then(|json| serde_json::from_str(&json))
        .map_err(|cause| Error::repository(format!("cannot give the result as JSON: {cause}")))
}

pub fn with_notices(outcome: &impl Serialize, notices: &[Notice]) -> Result<Value> {
    let mut json = as_json(outcome)?;
    if let Some(worded) = json.get_mut("notices") {
        *worded = notices.iter().map(|notice| notice.worded(say)).collect();
    }
    Ok(json)
}

/// A failure as a tool result, which reaches the model where a protocol error may not.
pub fn refusal(error: &Error) -> CallToolResult {
    let hint = error.hint_for(say).map(|hint| format!("\nhint: {}", excerpt(&hint, MESSAGE_LIMIT)));
    let cause = excerpt(&error.to_string(), MESSAGE_LIMIT);
    let text = format!("error: {cause}{}", hint.unwrap_or_default());
    CallToolResult::error(vec![ContentBlock::text(text)])
}
