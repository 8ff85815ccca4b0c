//! A rewind leaves no record of its own. The next prompt names the same parent as the prompt that
//! was taken back.

use crate::harness::prelude::*;

const NOTE: &str = "prompts";
const MOST_PROMPTS: usize = 200;

/// The checksums of a prompt's parent and of its id, and its first message.
type Prompt = (u32, u32, i64);

/// Calls `read` for a record of the user's, after undoing what it takes the place of.
pub fn reading(record: &Json, read: impl FnOnce(&mut Reading), out: &mut Reading) {
    let parent = record["parentUuid"].text();
    if parent.is_empty() || !is_prompt(record, out) {
        return read(out);
    }
    let saved = out.notes.get(NOTE).and_then(|json| serde_json::from_str(json).ok());
    let mut prompts: Vec<Prompt> = saved.unwrap_or_default();
    let parent = checksum(parent);
    let id = checksum(record["uuid"].text());
    let is_sibling =
        |&(other_parent, other_id, _): &Prompt| other_parent == parent && other_id != id;
    if let Some(at) = prompts.iter().position(is_sibling) {
        let (_, _, first_message) = prompts[at];
        out.take_back(Undo::FromMessage(first_message));
        prompts.truncate(at);
    }
    read(out);
    if let Some(message) = out.first_message {
        prompts.push((parent, id, message));
    }
    let latest = &prompts[prompts.len().saturating_sub(MOST_PROMPTS)..];
    // Numbers always serialize.
    out.notes.insert(NOTE.into(), serde_json::to_string(latest).unwrap_or_default());
}

fn is_prompt(record: &Json, out: &Reading) -> bool {
    let content = &record["message"]["content"];
    // The results of calls that ran together share a parent too.
    let has_result = content.items().iter().any(|block| block["tool_use_id"].exists());
    if has_result || super::speaker(record) != Role::User {
        return false;
    }
    let is_typed = |text: &str| {
        !text.is_empty() && out.injected.split(text).is_none_or(|split| !split.typed.is_empty())
    };
    content.items().iter().any(|block| is_typed(block["text"].text())) || is_typed(content.text())
}
