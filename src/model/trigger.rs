//! The moments at which a note asks to be said.

use super::{Event, EventId, Field, Key, Standing};
use crate::error::{Error, Result};
use crate::support::text::excerpt;

const MOST_TRIGGERS: usize = 16;
/// Stands in for no trigger, so that a new version can take the earlier ones away.
pub const NEVER: &str = "never";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trigger<'a> {
    /// Before a command with these words runs, or a tool of this name.
    Command(&'a str),
    /// After a command whose output has this text.
    Error(&'a str),
    /// Before a turn that changed files is handed back.
    Finish,
}

impl<'a> Trigger<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (kind, rest) = text.split_once(':').unwrap_or((text, ""));
        match (kind.trim(), rest.trim()) {
            ("finish", "") => Some(Self::Finish),
            (_, "") => None,
            ("command", words) if !words.starts_with('-') => Some(Self::Command(words)),
            ("error", output) => Some(Self::Error(output)),
            _ => None,
        }
    }

    /// The stored form of the triggers, which has one on each line.
    pub fn stored(given: &[&str]) -> Result<Option<String>> {
        let mut lines: Vec<&str> = Vec::new();
        for text in given.iter().map(|text| text.trim()) {
            let is_valid = Trigger::parse(text).is_some() && !text.contains(['\n', '\r']);
            let is_lone_never = text == NEVER && given.len() == 1;
            if !is_valid && !is_lone_never {
                return Err(Error::input(format!("`{}` is no trigger", excerpt(text, 60))).with_hint(
                    "give `command:PROGRAM WORDS`, `error:TEXT` on one line, `finish`, or `never` alone",
                ));
            }
            if !lines.contains(&text) {
                lines.push(text);
            }
        }
        if lines.len() > MOST_TRIGGERS {
            return Err(Error::input(format!("a note has at most {MOST_TRIGGERS} triggers"))
                .with_hint("keep those that matter most"));
        }
        if lines.is_empty() {
            Ok(None)
        } else {
            Field::TRIGGERS.accept(&lines.join("\n")).map(Some)
        }
    }
}

impl Key {
    /// The note's triggers, one on each line.
    pub fn triggers<'a>(&'a self, standing: &'a Standing) -> Option<&'a str> {
        self.latest(standing, |observed| observed.on.as_deref()).filter(|on| *on != NEVER)
    }

    /// Whether its triggers may hold an agent up: they are personal, or a person has accepted them.
    /// An agent can add its own to a person's note, so the note's standing does not tell.
    pub fn may_hold(&self, standing: &Standing) -> bool {
        let has_triggers =
            |id: &&EventId| self.event(id).observed().is_some_and(|own| own.on.is_some());
        let is_from_file = |event: &Event| event.is_first_import() && event.activates();
        standing.basis.iter().rfind(has_triggers).is_some_and(|id| {
            let event = self.event(id);
            self.is_personal(standing)
                || event.is_by_person()
                || is_from_file(event)
                || self.approved_by(id).is_some()
        })
    }
}
