//! Prompts that were typed in mid-turn. Some are recorded only as entries of the queue, so each
//! entry is stored, and gives way if its prompt is recorded again.

use serde::{Deserialize, Serialize};

use crate::harness::prelude::*;

const NOTE: &str = "queue";
const MOST_ENTRIES: usize = 100;

#[derive(Serialize, Deserialize)]
struct QueueEntry {
    message: Option<i64>,
    length: usize,
    checksum: u32,
    state: QueueState,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum QueueState {
    Waiting,
    Taken,
    /// The same words from the user are now a new prompt.
    Answered,
}

impl QueueEntry {
    /// Entries that are sent together are joined by line feeds.
    fn is_in(&self, text: &str) -> bool {
        let later_lines = text.match_indices('\n').map(|(at, _)| at + 1);
        std::iter::once(0).chain(later_lines).any(|start| self.is_start_of(&text[start..]))
    }

    fn is_start_of(&self, text: &str) -> bool {
        let Some((own, rest)) = text.split_at_checked(self.length) else { return false };
        let ends_with_line = rest.is_empty() || rest.starts_with('\n');
        ends_with_line && checksum(own) == self.checksum
    }
}

/// The entries, until [`save`] puts them back into the notes.
fn take_entries(out: &mut Reading) -> Vec<QueueEntry> {
    let Some(json) = out.notes.remove(NOTE) else { return Vec::new() };
    serde_json::from_str(&json).unwrap_or_default()
}

fn save(entries: &[QueueEntry], out: &mut Reading) {
    let latest = &entries[entries.len().saturating_sub(MOST_ENTRIES)..];
    if !latest.is_empty() {
        // Numbers always serialize.
        out.notes.insert(NOTE.into(), serde_json::to_string(latest).unwrap_or_default());
    }
}

/// The texts of a string or of a list of blocks.
fn texts(content: &Json) -> String {
    let blocks = content.items().iter().map(|block| block["text"].text());
    let texts: Vec<_> = blocks.chain([content.text()]).filter(|text| !text.is_empty()).collect();
    texts.join("\n").trim().to_owned()
}

pub fn operation(record: &Json, out: &mut Reading) {
    let operation = record["operation"].text();
    let text = texts(&record["content"]);
    let mut entries = take_entries(out);
    if operation == "enqueue" {
        entries.push(enqueue(&text, out));
    } else {
        dequeue(operation, &text, &mut entries, out);
    }
    save(&entries, out);
}

/// Without a text, the operation means the first entry that waits.
fn dequeue(operation: &str, text: &str, entries: &mut [QueueEntry], out: &mut Reading) {
    for entry in entries {
        let is_meant = entry.state == QueueState::Waiting && (text.is_empty() || entry.is_in(text));
        if !is_meant {
            continue;
        }
        entry.state = QueueState::Taken;
        // It went back to the editor.
        if operation.starts_with("pop")
            && let Some(message) = entry.message
        {
            out.take_back(Undo::Message(message));
        }
        if operation != "popAll" {
            break;
        }
    }
    out.bookkeeping();
}

fn enqueue(text: &str, out: &mut Reading) -> QueueEntry {
    let name = format!("queued {} {}", out.at.time.unwrap_or_default(), checksum(text));
    out.start_record(&name);
    out.may_be_copy_of("queued");
    let is_bare_command = text.starts_with('/') && !text.contains(char::is_whitespace);
    if is_bare_command || text.is_empty() {
        out.bookkeeping();
    } else {
        out.say(Role::User, text);
    }
    QueueEntry {
        message: out.first_message,
        length: text.len(),
        checksum: checksum(text),
        state: QueueState::Waiting,
    }
}

/// `was_queued` if the record itself says that it came from the queue.
pub fn delivered(content: &Json, was_queued: bool, out: &mut Reading) {
    if !out.notes.contains_key(NOTE) || !out.at.thread.is_empty() {
        return;
    }
    let text = texts(content);
    let typed = out.injected.split(&text).map(|split| split.typed).unwrap_or_default();
    let mut entries = take_entries(out);
    // The same words may be queued twice, and one delivery stands for only one of them.
    let mut delivered_checksums = Vec::new();
    let mut remove_delivered = |is_answered: bool| {
        entries.retain(|entry| {
            let is_delivered = (entry.state == QueueState::Answered) == is_answered
                && entry.length > 0
                && !delivered_checksums.contains(&entry.checksum)
                && (entry.is_in(&text) || entry.is_in(&typed));
            if is_delivered {
                delivered_checksums.push(entry.checksum);
                if let Some(message) = entry.message {
                    out.take_back(Undo::CopiedMessage(message));
                }
            }
            !is_delivered
        });
    };
    // An entry that is still open is a likelier match than an answered one.
    remove_delivered(false);
    if was_queued {
        remove_delivered(true);
    }
    save(&entries, out);
}

pub fn answered(out: &mut Reading) {
    // This runs for every reply, so the note is parsed only if it has such an entry.
    if !out.notes.get(NOTE).is_some_and(|json| json.contains("Taken")) {
        return;
    }
    let mut entries = take_entries(out);
    for entry in &mut entries {
        if entry.state == QueueState::Taken {
            entry.state = QueueState::Answered;
        }
    }
    save(&entries, out);
}
