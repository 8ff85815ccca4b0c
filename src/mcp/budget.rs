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
    let Offset { offset } = arguments.read()?;
    let TextOffset { text_offset } = arguments.read()?;
    let page =
        Page { list, offset: Some(offset.unwrap_or(0)), text_offset: text_offset.unwrap_or(0) };
    Ok(fit(reply, page))
}

fn list_in<'a>(reply: &'a mut Value, name: &str) -> Option<&'a mut Vec<Value>> {
    reply.get_mut(name)?.as_array_mut()
}

/// The reply as it is if it fits; otherwise the entries that fit, and a `cut` field.
pub fn fit(mut reply: Value, page: Page) -> Value {
    if let Some(entries) = list_in(&mut reply, page.list) {
        entries.drain(..page.offset.unwrap_or(0).min(entries.len()));
    }
    fit_from_offset(reply, page)
}

/// The same, for a reply whose entries already start at the offset.
pub fn fit_from_offset(mut reply: Value, page: Page) -> Value {
    if page.text_offset > 0
        && let Some(entries) = list_in(&mut reply, page.list)
    {
        skip_start_of_objects(entries, page.text_offset);
    }
    if fits(&reply) {
        return reply;
    }
    let entries = list_in(&mut reply, page.list).map(std::mem::take).unwrap_or_default();
    // Claims still here only accompany what was asked for: comments, contents or a section.
    for claim in list_in(&mut reply, "claims").into_iter().flatten() {
        *claim = shortened(claim.take(), SHARE / 3, 0);
    }
    let total = entries.len();
    let frame_room = if total == 0 { BUDGET - 2 * ANNOUNCEMENT } else { SHARE };
    let mut reply = shortened(reply, frame_room, 0);
    let room = BUDGET.saturating_sub(size(&reply) + ANNOUNCEMENT);
    let kept = entries_within(room, entries, page.text_offset);
    if kept.len() < total {
        reply["cut"] = announce_cut(page, kept.len(), total - kept.len());
    }
    if total > 0 {
        reply[page.list] = kept.into();
    }
    reply
}

fn skip_start_of_objects(entries: &mut [Value], characters: usize) {
    for object in entries.iter_mut().filter_map(|entry| entry.get_mut("object")) {
        let rest: String = object.as_str().unwrap_or_default().chars().skip(characters).collect();
        *object = rest.into();
    }
}

fn entries_within(mut room: usize, entries: Vec<Value>, text_offset: usize) -> Vec<Value> {
    let share = if entries.len() == 1 { room } else { SHARE };
    let mut kept = Vec::new();
    for entry in entries {
        let entry = shortened(entry, share.saturating_sub(ANNOUNCEMENT), text_offset);
        let Some(left) = room.checked_sub(size(&entry) + 1) else { break };
        room = left;
        kept.push(entry);
    }
    kept
}

fn announce_cut(page: Page, kept: usize, left_out: usize) -> Value {
    let Some(skipped) = page.offset else {
        let hint = "the whole change was made; `git lore diff COMMIT~1..COMMIT` lists it";
        return json!({"left_out": left_out, "hint": hint});
    };
    let next = skipped + kept;
    let hint = format!("for the rest, read again with \"offset\": {next}");
    json!({"left_out": left_out, "next_offset": next, "hint": hint})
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
            let way = if super::withheld::is_withheld("memory_blame") {
                "run `git lore blame --json` on this id".to_owned()
            } else {
                format!("call memory_blame on this id with \"text_offset\": {next}")
            };
            json!({"next_text_offset": next, "hint": format!("for the rest of the object, {way}")})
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
        Value::Array(entries) => {
            let most = (limit / SHORTEST_TEXT).max(1);
            entries.drain(..entries.len().saturating_sub(most));
            for entry in entries {
                clip(entry, limit);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                clip(field, limit);
            }
        }
        _ => {}
    }
}

pub fn fits(reply: &Value) -> bool {
    size(reply) <= BUDGET
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}
