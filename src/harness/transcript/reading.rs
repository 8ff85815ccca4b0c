//! What an adapter tells about a transcript as it goes through it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use super::message::{
    Fate, Kind, LABEL_LIMIT, Message, MessageSetting, Role, UNIQUE_ID_LENGTH, Undo,
};
use super::{Bookmark, Injected, Json, milliseconds, with_document};
use crate::error::{Error, Result};
use crate::support::text::excerpt;

/// Past this many reasons, unknown records are counted together.
const MOST_REASONS: usize = 40;

/// Where the messages go.
pub trait Sink {
    /// `default_time` is for messages that state none.
    fn start_transcript(&mut self, source: &str, default_time: i64);
    /// The transcript is read from its bookmark on, so every message is new.
    fn resume(&mut self);
    /// Gives the id of the message, unless it is left out.
    fn add(&mut self, at: &MessageSetting, message: &Message) -> Result<Option<i64>>;
    fn set_title(&mut self, at: &MessageSetting, title: &str) -> Result<()>;
    fn take_back(&mut self, at: &MessageSetting, undo: Undo) -> Result<()>;
    /// Gives the transcript's messages the order in which they have just come.
    fn put_in_order(&mut self) -> Result<()>;
    /// Whether the session, or one that it was forked from, has the turn.
    fn has_turn(&self, session: &str, turn: &str) -> Result<bool>;
    /// What was left out, by reason.
    fn skipped(&mut self) -> &mut BTreeMap<String, usize>;
    fn bookmark(&self, path: &Path, source: &str) -> Result<Option<Bookmark>>;
    fn save_bookmark(&mut self, path: &Path, bookmark: &Bookmark) -> Result<()>;
    fn is_commit_due(&self) -> bool;
    fn commit_if_due(&mut self) -> Result<()>;

    fn skip(&mut self, reason: &str) {
        *self.skipped().entry(reason.to_owned()).or_default() += 1;
    }
}

pub struct Reading<'a> {
    pub path: &'a Path,
    pub at: MessageSetting,
    /// An adapter's own memory, kept from one run to the next.
    pub notes: BTreeMap<String, String>,
    pub injected: &'static Injected,
    /// What becomes of the record's messages.
    pub fate: Fate,
    /// The id of the first message that the record has given.
    pub first_message: Option<i64>,
    origin: String,
    pub(super) sink: &'a mut dyn Sink,
    record: String,
    /// How many messages of each kind the record has given.
    parts: [u32; Kind::ALL.len()],
    /// The store's first failure. Adapters need not look: nothing more is stored, and the read ends
    /// with it.
    failure: Option<Error>,
}

/// Sets a field of the setting, if the transcript gives a usable value for it.
pub fn learn(field: &mut String, value: &Json) {
    let text = value.text();
    if (1..=LABEL_LIMIT).contains(&text.len()) && field != text {
        text.clone_into(field);
    }
}

impl<'a> Reading<'a> {
    pub(super) fn new(path: &'a Path, injected: &'static Injected, sink: &'a mut dyn Sink) -> Self {
        let at = MessageSetting { session: stem(path), ..MessageSetting::default() };
        Self {
            path,
            at,
            notes: BTreeMap::new(),
            injected,
            fate: Fate::Kept,
            first_message: None,
            origin: String::new(),
            sink,
            record: String::new(),
            parts: Default::default(),
            failure: None,
        }
    }

    /// Messages from here on belong to the record with this id, which may be empty.
    pub fn start_record(&mut self, id: &str) {
        id.clone_into(&mut self.record);
        self.parts = Default::default();
        self.fate = Fate::Kept;
        self.first_message = None;
        self.origin.clear();
    }

    /// A fork's copy of the record has this id too, and the same text. Unless the id is unique, it
    /// has the same time as well.
    pub fn may_be_copy_of(&mut self, id: &str) {
        self.origin = match self.at.time {
            _ if id.len() >= UNIQUE_ID_LENGTH => id.to_owned(),
            Some(time) if !id.is_empty() => format!("{id} {time}"),
            _ => String::new(),
        };
    }

    /// In a database, ends one session and starts the next.
    pub fn start_session(&mut self, id: &str) {
        self.at = MessageSetting { session: id.to_owned(), ..MessageSetting::default() };
    }

    /// What was taken for the session is a subagent's thread in this one.
    pub fn become_subagent_of(&mut self, session: &str) {
        self.at.agent = std::mem::replace(&mut self.at.session, session.to_owned());
        self.at.thread.clone_from(&self.at.agent);
    }

    /// Remembers a fact, and says whether it is new.
    pub fn note(&mut self, fact: &str) -> bool {
        self.notes.insert(fact.into(), String::new()).is_none()
    }

    pub fn learn_time(&mut self, time: &Json) {
        self.at.time = milliseconds(time).or(self.at.time);
    }

    pub fn say(&mut self, role: Role, text: &str) {
        match role {
            Role::User => self.say_mixed(role, role, text),
            _ => self.add(Message::new(role, Kind::Text, text)),
        }
    }

    /// A text of which the harness may have written any part. `recorded` is the role in its id.
    pub fn say_mixed(&mut self, recorded: Role, speaker: Role, text: &str) {
        // No person types to a subagent: its task is another agent's words.
        let is_task = speaker == Role::User && (self.at.is_delegated || !self.at.thread.is_empty());
        let speaker = if is_task { Role::System } else { speaker };
        let split = self.injected.split(text);
        let message = match &split {
            None => Message::new(speaker, Kind::Text, text),
            Some(split) if split.typed.is_empty() => Message::new(Role::System, Kind::Text, text),
            Some(split) => Message {
                injected: &split.injected,
                ..Message::new(speaker, Kind::Text, &split.typed)
            },
        };
        self.add(Message { recorded: (recorded, text), ..message });
    }

    pub fn think(&mut self, text: &str) {
        self.add(Message::new(Role::Assistant, Kind::Thinking, text));
    }

    pub fn summary(&mut self, text: &str) {
        self.add(Message::new(Role::System, Kind::Summary, text));
    }

    pub fn call(&mut self, id: &str, tool: &str, input: &Json) {
        let input = input.decoded();
        let text = input.plain();
        let text = if text.trim().is_empty() { tool } else { &text };
        self.add(Message { tool, call: id, ..Message::new(Role::Assistant, Kind::Call, text) });
    }

    /// An empty `tool` is taken from the call.
    pub fn result(&mut self, id: &str, tool: &str, text: &str) {
        self.add(Message { tool, call: id, ..Message::new(Role::Tool, Kind::Result, text) });
    }

    /// A result whose text is still in its blocks.
    pub fn output(&mut self, id: &str, tool: &str, content: &Json) {
        let text = self.text_of(content);
        self.result(id, tool, &text);
    }

    /// Content as most harnesses write it: a string, or a list of typed blocks.
    pub fn blocks(&mut self, role: Role, content: &Json) {
        self.say(role, content.text());
        for block in content.items() {
            self.block(role, block);
        }
    }

    pub fn block(&mut self, role: Role, block: &Json) {
        match block["type"].text() {
            "tool_use" | "server_tool_use" | "toolCall" => {
                self.call(
                    block["id"].text(),
                    block["name"].text(),
                    block.first_of(&["input", "arguments"]),
                );
            }
            "tool_result" => self.output(block["tool_use_id"].text(), "", &block["content"]),
            "thinking" | "reasoning" => self.think(block.first_of(&["thinking", "text"]).text()),
            _ if block["text"].exists() => self.say(role, block["text"].text()),
            _ if matches!(block, Json::Text(_)) => self.say(role, block.text()),
            kind => self.unknown("block", kind),
        }
    }

    /// The text in a string, a block or a list of blocks.
    pub fn text_of<'j>(&mut self, content: &'j Json<'_>) -> Cow<'j, str> {
        match content {
            Json::List(blocks) => {
                let texts: Vec<_> = blocks
                    .iter()
                    .map(|block| self.text_of(block))
                    .filter(|text| !text.is_empty())
                    .collect();
                texts.join("\n").into()
            }
            _ if content["text"].exists() => content["text"].plain(),
            _ if is_media(content["type"].text()) || content["inlineData"].exists() => {
                self.skip("image or other media");
                "".into()
            }
            _ => content.plain(),
        }
    }

    pub fn title(&mut self, title: &str) {
        // Some harnesses take the start of the first prompt.
        let split = self.injected.split(title);
        let title = split.as_ref().map_or(title, |split| &split.typed);
        if !title.trim().is_empty() {
            self.attempt(|sink, at| sink.set_title(at, title));
        }
    }

    pub fn take_back(&mut self, undo: Undo) {
        self.attempt(|sink, at| sink.take_back(at, undo));
    }

    pub(super) fn put_in_order(&mut self) {
        self.attempt(|sink, _| sink.put_in_order());
    }

    pub fn parent_has_turn(&mut self) -> bool {
        !self.at.parent.is_empty() && self.attempt(|sink, at| sink.has_turn(&at.parent, &at.turn))
    }

    /// Calls `read` with the JSON value that the file holds.
    pub fn document(
        &mut self,
        path: &Path,
        mut read: impl FnMut(&Json, &mut Self),
    ) -> std::io::Result<()> {
        if with_document(path, |document| read(document, self))? {
            self.skip_long_string();
        }
        Ok(())
    }

    pub(super) fn skip_long_string(&mut self) {
        self.skip("end of a long string in a record over 4 MiB");
    }

    pub fn skip(&mut self, reason: &str) {
        self.sink.skip(reason);
    }

    /// A record that is known to hold no conversation, or to repeat another.
    pub fn bookkeeping(&mut self) {
        self.skip("bookkeeping record");
    }

    pub fn unknown(&mut self, thing: &str, kind: &str) {
        if is_media(kind) {
            self.skip("image or other media");
        } else if kind.is_empty() || self.sink.skipped().len() >= MOST_REASONS {
            self.skip(&format!("unknown {thing}"));
        } else {
            self.skip(&format!("unknown {thing} `{}`", excerpt(kind, 40)));
        }
    }

    fn add(&mut self, message: Message) {
        let kind = message.kind;
        // An empty part counts too, so that the others keep their ids once it is filled.
        let part = &mut self.parts[kind as usize];
        *part += 1;
        if message.text.trim().is_empty() {
            return;
        }
        let key = if self.record.is_empty() {
            None
        } else {
            Some(format!("{} {} {part}", self.record, kind.name()))
        };
        // The message borrows the origin while `attempt` needs all of `self`.
        let origin = std::mem::take(&mut self.origin);
        let message = Message {
            key: key.as_deref(),
            tool: as_label(message.tool),
            call: as_label(message.call),
            origin: &origin,
            fate: self.fate,
            ..message
        };
        let id = self.attempt(|sink, at| sink.add(at, &message));
        self.first_message = self.first_message.or(id);
        self.origin = origin;
    }

    /// Where a transcript can be read again from its start, a commit may come at any point.
    pub(super) fn commit_if_due(&mut self) {
        self.attempt(|sink, _| sink.commit_if_due());
    }

    pub(super) fn save(&mut self, mark: Bookmark) {
        let path = self.path;
        let mark = Bookmark { setting: self.at.clone(), notes: self.notes.clone(), ..mark };
        self.attempt(|sink, _| sink.save_bookmark(path, &mark));
    }

    /// Keeps the sink's failure for [`Self::finish`], and calls it no more after one.
    fn attempt<T: Default>(
        &mut self,
        action: impl FnOnce(&mut dyn Sink, &MessageSetting) -> Result<T>,
    ) -> T {
        if self.has_failed() {
            return T::default();
        }
        match action(self.sink, &self.at) {
            Ok(answer) => answer,
            Err(error) => {
                self.failure = Some(error);
                T::default()
            }
        }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub(super) fn finish(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
    }
}

/// Lets an adapter know a text again without keeping it in its notes.
pub fn checksum(text: &str) -> u32 {
    crc32fast::hash(text.as_bytes())
}

fn as_label(text: &str) -> &str {
    &text[..text.floor_char_boundary(LABEL_LIMIT)]
}

fn is_media(kind: &str) -> bool {
    ["image", "audio", "document"].iter().any(|medium| kind.contains(medium))
}

/// A file's name without any of its endings.
pub fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name[..name.find(".json").unwrap_or(name.len())].to_owned()
}
