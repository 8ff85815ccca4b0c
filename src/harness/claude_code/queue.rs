//! Prompts that were typed in mid-turn. Some are recorded only as entries of the queue, so each
//! entry is stored, and gives way if its prompt is recorded again.

use serde::{Deserialize, Serialize};

use crate::harness::prelude::*;

const NOTE: &str = "queue";
const MOST_ENTRIES: usize = 100;

#[derive(Serialize, Deserialize)]
struct Entry {
    message: Option<i64>,
    length: usize,
    checksum: u32,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum State {
    Waiting,
    Taken,
    /// The same words from the user are now a new prompt.
    Answered,
}

impl Entry {
    /// Entries that are sent together are joined by line feeds.
    fn is_in(&self, text: &str) -> bool {
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
        starts.filter_map(|start| text[start..].split_at_checked(self.length)).any(|(own, rest)| {
            (rest.is_empty() || rest.starts_with('\n')) && checksum(own) == self.checksum
        })
    }
}

fn change(out: &mut Reading, change: impl FnOnce(&mut Vec<Entry>, &mut Reading)) {
    let saved = out.notes.remove(NOTE).and_then(|json| serde_json::from_str(&json).ok());
    let mut entries: Vec<Entry> = saved.unwrap_or_default();
    change(&mut entries, out);
    entries.drain(..entries.len().saturating_sub(MOST_ENTRIES));
    if !entries.is_empty() {
        // Numbers always serialize.
        out.notes.insert(NOTE.into(), serde_json::to_string(&entries).unwrap_or_default());
    }
}

/// The texts of a string or of a list of blocks.
fn texts(content: &Json) -> String {
    let blocks = content.items().iter().map(|block| block["text"].text());
    let texts: Vec<_> = blocks.chain([content.text()]).filter(|text| !text.is_empty()).collect();
    texts.join("\n").trim().to_owned()
}

pub fn operation(record: &Json, out: &mut Reading) {
    let (operation, text) = (record["operation"].text(), texts(&record["content"]));
    change(out, |entries, out| {
        if operation == "enqueue" {
            return entries.push(enqueue(&text, out));
        }
        let is_meant = |entry: &&mut Entry| {
            entry.state == State::Waiting && (text.is_empty() || entry.is_in(&text))
        };
        let most = if operation == "popAll" { usize::MAX } else { 1 };
        for entry in entries.iter_mut().filter(is_meant).take(most) {
            entry.state = State::Taken;
            // It went back to the editor.
            if let Some(message) = entry.message.filter(|_| operation.starts_with("pop")) {
                out.take_back(Undo::Message(message));
            }
        }
        out.bookkeeping();
    });
}

fn enqueue(text: &str, out: &mut Reading) -> Entry {
    let name = format!("queued {} {}", out.at.time.unwrap_or_default(), checksum(text));
    out.start_record(&name);
    out.may_be_copy_of("queued");
    let is_bare_command = text.starts_with('/') && !text.contains(char::is_whitespace);
    if is_bare_command || text.is_empty() {
        out.bookkeeping();
    } else {
        out.say(Role::User, text);
    }
    let (message, length) = (out.first_message, text.len());
    Entry { message, length, checksum: checksum(text), state: State::Waiting }
}

/// `was_queued` if the record itself says that it came from the queue.
pub fn delivered(content: &Json, was_queued: bool, out: &mut Reading) {
    if !out.notes.contains_key(NOTE) || !out.at.thread.is_empty() {
        return;
    }
    let text = texts(content);
    let typed = out.injected.split(&text).map(|split| split.typed).unwrap_or_default();
    change(out, |entries, out| {
        let mut found = Vec::new();
        // An entry that is still open is a likelier match than an answered one.
        for is_answered in [false, true].into_iter().filter(|is_it| was_queued || !is_it) {
            entries.retain(|entry| {
                let is_it = (entry.state == State::Answered) == is_answered
                    && entry.length > 0
                    && !found.contains(&entry.checksum)
                    && (entry.is_in(&text) || entry.is_in(&typed));
                found.extend(is_it.then_some(entry.checksum));
                if let Some(message) = entry.message.filter(|_| is_it) {
                    out.take_back(Undo::CopiedMessage(message));
                }
                !is_it
            });
        }
    });
}

pub fn answered(out: &mut Reading) {
    if out.notes.get(NOTE).is_some_and(|entries| entries.contains("Taken")) {
        change(out, |entries, _| {
            let taken = entries.iter_mut().filter(|entry| entry.state == State::Taken);
            taken.for_each(|entry| entry.state = State::Answered);
        });
    }
}
