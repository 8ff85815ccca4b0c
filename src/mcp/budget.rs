//! Keeping a reply small enough for a model's context, and saying how to get what was left out.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::Arguments;
use crate::error::Result;

/// The most bytes of JSON in a reply. Claude Code warns from 10,000 tokens.
const BUDGET: usize = 24_000;
/// Kept free for the words that announce a cut.
const ANNOUNCEMENT: usize = 400;
/// Among several entries, one long note may not crowd out the others.
const SHARE: usize = BUDGET / 4;
/// Ids, hashes and paths are of no use in part.
const SHORTEST_TEXT: usize = 200;

/// Which part of a reply the caller wants.
#[derive(Clone, Copy)]
pub struct Page {
    /// The field that holds the reply's entries.
    pub list: &'static str,
    /// How many entries to skip. `None` for a change, which must not be repeated to see more.
    pub offset: Option<usize>,
    /// How many characters of each claim's object to skip.
    pub text_offset: usize,
}

impl Page {
    pub const CHANGE: Self = Self { list: "claims", offset: None, text_offset: 0 };
}

#[derive(Deserialize, JsonSchema)]
pub struct Offset {
    /// Entries to skip
    offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
pub struct TextOffset {
    /// Characters to skip
    text_offset: Option<usize>,
}

/// The part of the reply that the call's offsets ask for.
pub fn paged(arguments: &Arguments, list: &'static str, reply: Value) -> Result<Value> {
    let (Offset { offset }, TextOffset { text_offset }) = (arguments.read()?, arguments.read()?);
    let (offset, text_offset) = (offset.or(Some(0)), text_offset.unwrap_or(0));
    Ok(fit(reply, Page { list, offset, text_offset }))
}

/// The reply as it is if it fits; otherwise the entries that fit, and a `cut` field.
pub fn fit(mut reply: Value, page: Page) -> Value {
    if let Some(entries) = reply.get_mut(page.list).and_then(Value::as_array_mut) {
        entries.drain(..page.offset.unwrap_or(0).min(entries.len()));
    }
    fit_from_offset(reply, page)
}

/// The same, for a reply whose entries already start at the offset.
pub fn fit_from_offset(mut reply: Value, page: Page) -> Value {
    let skipped = page.offset.unwrap_or(0);
    if let Some(entries) = reply.get_mut(page.list).and_then(Value::as_array_mut) {
        for object in entries
            .iter_mut()
            .filter_map(|entry| entry.get_mut("object"))
            .filter(|_| page.text_offset > 0)
        {
            *object = object
                .as_str()
                .unwrap_or_default()
                .chars()
                .skip(page.text_offset)
                .collect::<String>()
                .into();
        }
    }
    if fits(&reply) {
        return reply;
    }
    let entries = reply
        .get_mut(page.list)
        .and_then(Value::as_array_mut)
        .map(std::mem::take)
        .unwrap_or_default();
    // Claims still here only accompany what was asked for: comments, contents or a section.
    for claim in reply.get_mut("claims").and_then(Value::as_array_mut).into_iter().flatten() {
        *claim = shortened(claim.take(), SHARE / 3, 0);
    }
    let frame_room = if entries.is_empty() { BUDGET - 2 * ANNOUNCEMENT } else { SHARE };
    let mut reply = shortened(reply, frame_room, 0);
    let mut room = BUDGET.saturating_sub(size(&reply) + ANNOUNCEMENT);
    let (total, share) = (entries.len(), if entries.len() == 1 { room } else { SHARE });
    let mut kept = Vec::new();
    for entry in entries {
        let entry = shortened(entry, share.saturating_sub(ANNOUNCEMENT), page.text_offset);
        let Some(left) = room.checked_sub(size(&entry) + 1) else { break };
        room = left;
        kept.push(entry);
    }
    if kept.len() < total {
        let (left_out, next) = (total - kept.len(), skipped + kept.len());
        reply["cut"] = match page.offset {
            Some(_) => json!({
                "left_out": left_out,
                "next_offset": next,
                "hint": format!("for the rest, read again with \"offset\": {next}"),
            }),
            None => json!({
                "left_out": left_out,
                "hint": "the whole change was made; `git lore diff COMMIT~1..COMMIT` lists it",
            }),
        };
    }
    if total > 0 {
        reply[page.list] = kept.into();
    }
    reply
}

/// The object within `room` bytes, with a `shortened` field if that took anything away.
fn shortened(mut whole: Value, room: usize, text_offset: usize) -> Value {
    if size(&whole) <= room || !whole.is_object() {
        return whole;
    }
    let object_length =
        |claim: &Value| claim["object"].as_str().map(|object| object.chars().count());
    let length_before = object_length(&whole);
    let mut limit = room;
    while size(&whole) > room && limit > 0 {
        clip(&mut whole, limit);
        limit = limit * 7 / 8;
    }
    whole["shortened"] = match object_length(&whole) {
        Some(length) if Some(length) != length_before => {
            let next = text_offset + length;
            json!({
                "next_text_offset": next,
                "hint": format!("for the rest of the object, call memory_blame on this id \
                    with \"text_offset\": {next}"),
            })
        }
        _ => {
            json!({"hint": "long texts and lists were cut; this tool's `git lore` command with \
                `--json` gives all"})
        }
    };
    whole
}

/// Cuts each text to about `limit` bytes, and each list in proportion.
/// A list keeps its end: the latest events.
fn clip(value: &mut Value, limit: usize) {
    match value {
        Value::String(text) => text.truncate(text.floor_char_boundary(limit.max(SHORTEST_TEXT))),
        Value::Array(items) => {
            items.drain(..items.len().saturating_sub((limit / SHORTEST_TEXT).max(1)));
            items.iter_mut().for_each(|item| clip(item, limit));
        }
        Value::Object(fields) => fields.values_mut().for_each(|field| clip(field, limit)),
        _ => {}
    }
}

pub fn fits(reply: &Value) -> bool {
    size(reply) <= BUDGET
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}
