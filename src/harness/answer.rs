//! Putting text into the one JSON object that a harness expects.

use serde_json::{Value, json};

use super::description::{AnswerShape, Harness, Support};
use super::payload::{Moment, Payload, Tool};

/// How every answer starts that stands in for the real one.
pub const FAILURE: &str = "git lore could not answer";

/// How an answer starts that refuses an edit.
pub const DENIAL: &str = "git lore guards this file";

/// How an answer starts that holds a tool or the end of a turn.
pub const HOLD: &str = "git lore holds this once";

/// The answer that lets a tool run without asking.
pub const CONSENT: &str = "git lore allows its own tool";

impl Payload {
    /// Whether the prompt is the reason for a held finish, which some harnesses send as the user's.
    pub fn follows_hold(&self) -> bool {
        self.prompt().is_some_and(|prompt| prompt.trim_start().starts_with(HOLD))
    }
}

/// Whether the harness passes on to the model what a hook says at this moment.
pub fn reaches_model(harness: &Harness, moment: Moment) -> bool {
    let works = |support| matches!(support, Support::Full | Support::Partial);
    match moment {
        Moment::Start => works(harness.abilities.briefing),
        Moment::AfterTool => true,
        Moment::Prompt => harness.answer != AnswerShape::Snake,
        Moment::SubagentStart => works(harness.abilities.subagent),
        Moment::BeforeTool => works(harness.abilities.before_edit),
        Moment::BeforeCompaction => works(harness.abilities.save_reminder),
        Moment::Finish | Moment::End | Moment::PermissionRequest | Moment::Other => false,
    }
}

/// Whether the harness would cut off what the hook adds to this tool's result.
pub fn is_cut_off(harness: &Harness, payload: &Payload) -> bool {
    let text = payload.0["tool_response"]["llmContent"].as_str().unwrap_or_default();
    payload.tool() == Tool::Read
        && harness.quirks.longest_read.is_some_and(|most| text.len() > most)
}

/// Text that cannot reach the model goes to the user.
pub fn shaped(harness: &Harness, payload: &Payload, text: &str) -> Value {
    if text.is_empty() {
        return json!({});
    }
    let moment = payload.moment();
    if text.starts_with(DENIAL) || text.starts_with(HOLD) {
        // Gemini CLI stops a tool in the way that all stop a finish.
        if moment == Moment::Finish || payload.event() == "BeforeTool" {
            return json!({"decision": "block", "reason": text});
        }
        return denial(harness.answer, payload, text);
    }
    if moment == Moment::PermissionRequest && text == CONSENT {
        return json!({"behavior": "allow"});
    }
    if !reaches_model(harness, moment) && !payload.is_probe() {
        return match harness.answer {
            AnswerShape::Snake => json!({"user_message": text}),
            AnswerShape::Nested | AnswerShape::NestedAndFlat => json!({"systemMessage": text}),
        };
    }
    let nested = json!({"hookEventName": payload.event(), "additionalContext": text});
    match harness.answer {
        AnswerShape::Snake => json!({"additional_context": text}),
        AnswerShape::Nested => json!({"hookSpecificOutput": nested}),
        AnswerShape::NestedAndFlat => {
            json!({"hookSpecificOutput": nested, "additionalContext": text})
        }
    }
}

fn denial(shape: AnswerShape, payload: &Payload, reason: &str) -> Value {
    let mut decision = json!({"permissionDecision": "deny", "permissionDecisionReason": reason});
    let mut answer = if shape == AnswerShape::NestedAndFlat { decision.clone() } else { json!({}) };
    decision["hookEventName"] = payload.event().into();
    answer["hookSpecificOutput"] = decision;
    answer
}

/// The text that the harness would take from an answer.
pub fn context_in<'a>(harness: &Harness, answer: &'a Value) -> Option<&'a str> {
    match harness.answer {
        AnswerShape::Snake => answer["additional_context"].as_str(),
        _ => answer["hookSpecificOutput"]["additionalContext"].as_str(),
    }
}
