//! A claim: subject, predicate and object in canonical form.

use serde::Deserialize;

use super::blob::{BlobWriter, Document};
use super::{ClaimId, KeyId, canonical};
use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Claim {
    pub subject: String,
    pub predicate: String,
    pub object: String,
}

/// A piece of text that memory stores, with its limit in bytes.
#[derive(Debug, Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    limit: usize,
}

impl Field {
    pub const SUBJECT: Self = Self { name: "subject", limit: 1024 };
    pub const PREDICATE: Self = Self { name: "category", limit: 128 };
    pub const OBJECT: Self = Self { name: "object", limit: 256 * 1024 };
    pub const REASON: Self = Self { name: "reason", limit: 16 * 1024 };
    pub const COMMENT: Self = Self { name: "comment", limit: 16 * 1024 };
    pub const FALSIFIER: Self = Self { name: "falsifier", limit: 16 * 1024 };
    pub const TRIGGERS: Self = Self { name: "list of triggers", limit: 4 * 1024 };
    pub const CUE: Self = Self { name: "cue", limit: 1024 };
    pub const COMMAND: Self = Self { name: "check command", limit: 16 * 1024 };

    /// The canonical form of the text, if it may be stored in this field.
    pub fn accept(self, text: &str) -> Result<String> {
        let Self { name, limit } = self;
        let text = canonical(text);
        if text.is_empty() {
            return Err(Error::input(format!("the {name} is empty"))
                .with_hint(format!("give the {name} some text")));
        }
        if text.len() > limit {
            let message = format!("the {name} has {} bytes, over the limit of {limit}", text.len());
            return Err(Error::input(message).with_hint(format!("shorten the {name}")));
        }
        if text.contains('\0') {
            return Err(Error::input(format!("the {name} holds a NUL character"))
                .with_hint("memory stores text; remove it"));
        }
        Ok(text)
    }
}

pub const TASK_PREFIX: &str = "task:";
pub const TASK_PREDICATE: &str = "work_task";

impl Claim {
    /// A task is stored as a claim, and is no note.
    pub fn is_task(&self) -> bool {
        self.predicate == TASK_PREDICATE && self.subject.starts_with(TASK_PREFIX)
    }

    pub fn new(subject: &str, predicate: &str, object: &str) -> Result<Self> {
        Ok(Self {
            subject: Field::SUBJECT.accept(subject)?,
            predicate: Field::PREDICATE.accept(predicate)?,
            object: Field::OBJECT.accept(object)?,
        })
    }

    pub fn id(&self) -> ClaimId {
        ClaimId::of(&self.subject, &self.predicate, &self.object)
    }

    pub fn key(&self) -> KeyId {
        KeyId::of(&self.subject, &self.predicate)
    }

    pub fn to_blob(&self) -> Vec<u8> {
        let mut blob = BlobWriter::default();
        blob.text("subject", &self.subject);
        blob.text("predicate", &self.predicate);
        blob.text("object", &self.object);
        blob.finish()
    }

    pub fn from_blob(bytes: &[u8]) -> Result<Self, String> {
        Document::parse(bytes)?.read()
    }
}
