//! An event as a blob, and back.

use super::fields::Value;
use super::{Body, Byline, CodeVersion, Event, Kind, format1};
use crate::model::blob::{BlobWriter, Document};
use crate::model::{Actor, Anchor};

/// A body's fields stand between the code and the parents, but for these two groups.
/// An event's id is the hash of its bytes, so the order never changes.
const BEFORE_WRITER: [&str; 5] = ["tier", "waits", "first_import", "rung", "reason"];
const AFTER_PARENTS: [&str; 3] = ["overrides", "evidence", "scope"];

impl Event {
    pub fn to_blob(&self) -> Vec<u8> {
        let mut fields = self.body.contents().fields().into_iter().peekable();
        let mut blob = BlobWriter::default();
        blob.text("kind", self.kind().word());
        blob.optional("claim", self.claim);
        while let Some((name, value)) = fields.next_if(|(name, _)| BEFORE_WRITER.contains(name)) {
            write_field(&mut blob, name, value);
        }
        write_stamp(&mut blob, &self.writer, &self.code);
        while let Some((name, value)) = fields.next_if(|(name, _)| !AFTER_PARENTS.contains(name)) {
            write_field(&mut blob, name, value);
        }
        blob.ids("parents", &self.parents);
        for (name, value) in fields {
            write_field(&mut blob, name, value);
        }
        blob.finish()
    }

    pub fn from_blob(bytes: &[u8]) -> Result<Self, String> {
        Self::from_document(Document::parse(bytes)?)
    }

    pub fn from_document(mut document: Document<'_>) -> Result<Self, String> {
        let stored_kind = document.take("kind")?.ok_or("missing field `kind`")?;
        let kind = format1::upgrade(stored_kind, &mut document);
        let parents = document.take("parents")?.unwrap_or_default();
        let envelope = match read_envelope(&mut document) {
            Ok(envelope) => envelope,
            // Format 1 let an unknown kind give any type to any field but its parents.
            Err(_) if kind == Kind::Unknown => Self::new(Byline::default(), Body::Unknown),
            Err(cause) => return Err(cause),
        };
        Ok(Self { parents, body: Body::read(kind, document)?, ..envelope })
    }
}

fn read_envelope(document: &mut Document<'_>) -> Result<Event, String> {
    Ok(Event {
        claim: document.take("claim")?,
        writer: Byline {
            by: document.take("by")?,
            author: document.take("author")?,
            agent: document.take("agent")?,
            session: document.take("session")?,
            time: document.take("time")?,
        },
        code: CodeVersion {
            branch: document.take("branch")?,
            commit: document.take("commit")?,
            base: document.take("base")?,
        },
        parents: Vec::new(),
        body: Body::Unknown,
    })
}

fn write_stamp(blob: &mut BlobWriter, writer: &Byline, code: &CodeVersion) {
    let fields = [
        ("by", writer.by.map(Actor::word)),
        ("author", writer.author.as_deref()),
        ("agent", writer.agent.as_deref()),
        ("session", writer.session.as_deref()),
        ("time", writer.time.as_deref()),
        ("branch", code.branch.as_deref()),
        ("commit", code.commit.as_deref()),
        ("base", code.base.as_deref()),
    ];
    for (name, label) in fields {
        write_field(blob, name, Value::Label(label));
    }
}

fn write_field(blob: &mut BlobWriter, name: &str, value: Value<'_>) {
    match value {
        Value::Text(Some(text)) | Value::Label(Some(text)) => blob.text(name, text),
        Value::Text(None) | Value::Label(None) => {}
        Value::Tier(tier) => blob.number(name, tier.map(|tier| u32::from(tier.0))),
        Value::Flag(is_set) => blob.flag(name, is_set),
        Value::Claim(id) => blob.optional(name, id),
        Value::Claims(ids) => blob.ids(name, ids),
        Value::Events(ids) => blob.ids(name, ids),
        Value::Evidence(anchors) => {
            for anchor in anchors {
                blob.table(name);
                write_anchor(blob, anchor);
            }
        }
        Value::Scope(areas) => {
            for area in areas {
                blob.table(name);
                blob.text("pattern", &area.pattern);
                blob.text("example", &area.example);
            }
        }
    }
}

fn write_anchor(blob: &mut BlobWriter, anchor: &Anchor) {
    blob.text("path", &anchor.path);
    blob.number("start", anchor.start);
    blob.number("end", anchor.end);
    blob.number("copies", anchor.copies);
    blob.optional("digest", anchor.digest.as_ref());
    blob.optional("symbol", anchor.symbol.as_ref());
    blob.flag("named", anchor.named);
    blob.flag("derived", anchor.derived);
    blob.flag("shared", anchor.shared);
    blob.optional("shape", anchor.shape.as_ref());
    blob.optional("lines_hash", anchor.lines_hash.as_ref());
    blob.number("blank_before", anchor.blank_before);
    blob.number("blank_after", anchor.blank_after);
    blob.optional("snippet", anchor.snippet.as_ref());
}
