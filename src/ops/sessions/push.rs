//! Sessions that another harness hands over as JSON.

use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;

use super::{Options, Retention};
use crate::error::{Error, Result};
use crate::harness::transcript::{Kind, LABEL_LIMIT, Message, Role, Setting, Sink, milliseconds};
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
struct Session {
    source: String,
    session_id: String,
    #[serde(alias = "project")]
    cwd: Option<String>,
    title: Option<String>,
    parent: Option<String>,
    branch: Option<String>,
    model: Option<String>,
    messages: Vec<Pushed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with role and text")]
struct Pushed {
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
    let wrong = || {
        serde::de::Error::custom(
            "the timestamp is not like 2026-03-31T12:00:00Z or a number of seconds",
        )
    };
    Option::deserialize(deserializer)?
        .map(|given| milliseconds(&given).ok_or_else(wrong))
        .transpose()
}

/// Stores every session in the text, or none if any is not valid. Pushing one again adds only what
/// is new.
pub fn push(json: &str, options: Options) -> Result<Totals> {
    let refuse = |cause: String| {
        Error::input(cause).with_hint(format!("nothing was stored; send objects like {EXAMPLE}"))
    };
    let sessions: Vec<Session> = serde_json::Deserializer::from_str(json)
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
    let (mut intake, now) = (options.intake(&store)?, Timestamp::now());
    for session in &sessions {
        intake.start_transcript(&session.source, now.as_millisecond());
        session.store(&mut intake)?;
    }
    options.finish(intake, &store, retention)
}

impl Session {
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
        if let Some(id) = self
            .messages
            .iter()
            .filter_map(|message| message.id.as_ref())
            .find(|id| !ids.insert(*id))
        {
            return Err(format!("two messages have the id `{}`", excerpt(id, 80)));
        }
        let own = [&self.cwd, &self.parent, &self.branch, &self.model];
        let theirs = self.messages.iter().flat_map(|one| {
            [&one.tool, &one.call_id, &one.agent, &one.skill, &one.branch, &one.model]
        });
        let mut labels =
            own.into_iter().chain(theirs).flatten().chain([&self.source, &self.session_id]);
        if labels.any(|label| label.len() > LABEL_LIMIT) {
            return Err(format!(
                "a field other than `text` and `title` is over {LABEL_LIMIT} bytes"
            ));
        }
        Ok(())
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
        let mut at = Setting {
            session: self.session_id.clone(),
            parent: text(&self.parent),
            cwd: self.directory(),
            ..Setting::default()
        };
        if let Some(title) = &self.title {
            intake.set_title(&at, title)?;
        }
        for message in &self.messages {
            at.time = message.timestamp.or(at.time);
            (at.agent, at.skill) = (text(&message.agent), text(&message.skill));
            at.branch = message.branch.clone().unwrap_or_else(|| text(&self.branch));
            at.model = message.model.clone().unwrap_or_else(|| text(&self.model));
            let kind = message.kind.unwrap_or(match (message.role, &message.tool) {
                (Role::Tool, _) => Kind::Result,
                (Role::Assistant, Some(_)) => Kind::Call,
                _ => Kind::Text,
            });
            let (key, tool, call) =
                (message.id.as_deref(), &text(&message.tool), &text(&message.call_id));
            intake.add(
                &at,
                &Message { key, tool, call, ..Message::new(message.role, kind, &message.text) },
            )?;
        }
        Ok(())
    }
}
