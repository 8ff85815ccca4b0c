//! Sessions that another harness hands over as JSON.

use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;

use super::{Options, Retention};
use crate::error::{Error, Result};
use crate::harness::transcript::{
    Kind, LABEL_LIMIT, Message, MessageSetting, Role, Sink, milliseconds,
};
use crate::sessions::Store;
use crate::sessions::intake::{Intake, Totals};
use crate::support::files::RealPath;
use crate::support::text::excerpt;

pub const SIZE_LIMIT: usize = 64 << 20;
const EXAMPLE: &str = concat!(
    r#"{"source": "my-harness", "session_id": "1", "#,
    r#""messages": [{"role": "user", "text": "Hello"}]}"#
);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with source, session_id and messages")]
struct PushedSession {
    source: String,
    session_id: String,
    #[serde(alias = "project")]
    cwd: Option<String>,
    title: Option<String>,
    parent: Option<String>,
    branch: Option<String>,
    model: Option<String>,
    messages: Vec<PushedMessage>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with role and text")]
struct PushedMessage {
    id: Option<String>,
    role: Role,
    #[serde(alias = "content")]
    text: String,
    kind: Option<Kind>,
    #[serde(default, deserialize_with = "time")]
    timestamp: Option<i64>,
    tool: Option<String>,
    call_id: Option<String>,
    agent: Option<String>,
    skill: Option<String>,
    branch: Option<String>,
    model: Option<String>,
}

fn time<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<i64>, D::Error> {
    let Some(given) = Option::deserialize(deserializer)? else { return Ok(None) };
    match milliseconds(&given) {
        Some(time) => Ok(Some(time)),
        None => Err(serde::de::Error::custom(
            "the timestamp is not like 2026-03-31T12:00:00Z or a number of seconds",
        )),
    }
}

/// Stores every session in the text, or none if any is not valid. Pushing one again adds only what
/// is new.
pub fn push(json: &str, options: Options) -> Result<Totals> {
    let refuse = |cause: String| {
        Error::input(cause).with_hint(format!("nothing was stored; send objects like {EXAMPLE}"))
    };
    let sessions: Vec<PushedSession> = serde_json::Deserializer::from_str(json)
        .into_iter()
        .collect::<Result<_, _>>()
        .map_err(|cause| {
            refuse(format!("the input is not a session: {}", excerpt(&cause.to_string(), 300)))
        })?;
    if sessions.is_empty() {
        return Err(refuse("the input is empty".into()));
    }
    for (number, session) in (1..).zip(&sessions) {
        session.check().map_err(|cause| refuse(format!("session {number}: {cause}")))?;
    }
    let retention = Retention::read()?;
    let store = if options.dry_run { Store::open_to_change()? } else { Store::open_to_write()? };
    let mut intake = options.intake(&store)?;
    let now = Timestamp::now();
    for session in &sessions {
        intake.start_transcript(&session.source, now.as_millisecond());
        session.store(&mut intake)?;
    }
    options.finish(intake, &store, retention)
}

impl PushedSession {
    fn check(&self) -> Result<(), String> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_.".contains(c);
        if self.source.is_empty() || !self.source.chars().all(is_plain) {
            return Err(
                "`source` must be a name of lower-case letters, digits, `-`, `_` and `.`".into()
            );
        }
        if self.session_id.trim().is_empty() {
            return Err("`session_id` is empty".into());
        }
        let mut ids = std::collections::HashSet::new();
        for id in self.messages.iter().filter_map(|message| message.id.as_ref()) {
            if !ids.insert(id) {
                return Err(format!("two messages have the id `{}`", excerpt(id, 80)));
            }
        }
        if self.labels().any(|label| label.len() > LABEL_LIMIT) {
            return Err(format!(
                "a field other than `text` and `title` is over {LABEL_LIMIT} bytes"
            ));
        }
        Ok(())
    }

    fn labels(&self) -> impl Iterator<Item = &String> {
        let of_session = [&self.cwd, &self.parent, &self.branch, &self.model];
        let of_messages = self.messages.iter().flat_map(PushedMessage::labels);
        let optional = of_session.into_iter().chain(of_messages).flatten();
        optional.chain([&self.source, &self.session_id])
    }

    fn directory(&self) -> String {
        let given = self.cwd.clone().unwrap_or_default();
        match Path::new(&given).real_path() {
            Ok(path) if given.starts_with('.') => path.display().to_string(),
            // It may be another machine's.
            _ => given,
        }
    }

    fn store(&self, intake: &mut Intake<'_>) -> Result<()> {
        let text = |given: &Option<String>| given.clone().unwrap_or_default();
        let mut at = MessageSetting {
            session: self.session_id.clone(),
            parent: text(&self.parent),
            cwd: self.directory(),
            ..MessageSetting::default()
        };
        if let Some(title) = &self.title {
            intake.set_title(&at, title)?;
        }
        for message in &self.messages {
            at.time = message.timestamp.or(at.time);
            at.agent = text(&message.agent);
            at.skill = text(&message.skill);
            at.branch = message.branch.clone().unwrap_or_else(|| text(&self.branch));
            at.model = message.model.clone().unwrap_or_else(|| text(&self.model));
            let to_store = Message {
                key: message.id.as_deref(),
                tool: message.tool.as_deref().unwrap_or_default(),
                call: message.call_id.as_deref().unwrap_or_default(),
                ..Message::new(message.role, message.kind(), &message.text)
            };
            intake.add(&at, &to_store)?;
        }
        Ok(())
    }
}

impl PushedMessage {
    fn labels(&self) -> [&Option<String>; 6] {
        [&self.tool, &self.call_id, &self.agent, &self.skill, &self.branch, &self.model]
    }

    fn kind(&self) -> Kind {
        if let Some(kind) = self.kind {
            return kind;
        }
        match self.role {
            Role::Tool => Kind::Result,
            Role::Assistant if self.tool.is_some() => Kind::Call,
            _ => Kind::Text,
        }
    }
}
