//! A rewind leaves no record of its own. The next prompt names the same parent as the prompt that
//! was taken back.

use crate::harness::prelude::*;

const NOTE: &str = "prompts";
const MOST_PROMPTS: usize = 200;

/// The checksums of a prompt's parent and of its id, and its first message.
type Prompt = (u32, u32, i64);

/// Calls `read` for a record of the user's, after undoing what it takes the place of.
pub fn reading(record: &Json, read: impl FnOnce(&mut Reading), out: &mut Reading) {
    let (parent, content) = (record["parentUuid"].text(), &record["message"]["content"]);
    let is_typed = |text: &str| {
        !text.is_empty() && out.injected.split(text).is_none_or(|split| !split.typed.is_empty())
    };
    let mut texts =
        content.items().iter().map(|block| block["text"].text()).chain([content.text()]);
    // The results of calls that ran together share a parent too.
    let has_result = content.items().iter().any(|block| block["tool_use_id"].exists());
    if parent.is_empty()
        || has_result
        || super::speaker(record) != Role::User
        || !texts.any(is_typed)
    {
        return read(out);
    }
    let saved = out.notes.get(NOTE).and_then(|json| serde_json::from_str(json).ok());
    let mut prompts: Vec<Prompt> = saved.unwrap_or_default();
    let (parent, id) = (checksum(parent), checksum(record["uuid"].text()));
    if let Some(at) = prompts.iter().position(|prompt| prompt.0 == parent && prompt.1 != id) {
        out.take_back(Undo::FromMessage(prompts[at].2));
        prompts.truncate(at);
    }
    read(out);
    prompts.extend(out.first_message.map(|message| (parent, id, message)));
    let latest = &prompts[prompts.len().saturating_sub(MOST_PROMPTS)..];
    // Numbers always serialize.
    out.notes.insert(NOTE.into(), serde_json::to_string(latest).unwrap_or_default());
}
