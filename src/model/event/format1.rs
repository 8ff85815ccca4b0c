//! The decoder of format 1. Nothing else knows its encodings.
//!
//! Events name each other by the hash of their bytes, so a stored one is never rewritten, and a
//! store of format 2 goes on holding them. Each is translated whenever it is read, and keeps its id.

use toml::de::DeValue;

use super::Kind;
use crate::model::blob::Document;

/// Gives the document the fields of format 2, and returns its kind in that format.
pub fn upgrade(kind: Kind, document: &mut Document<'_>) -> Kind {
    match kind {
        Kind::Observed => {
            upgrade_anchors(document);
            kind
        }
        Kind::Commented => kind_of_comment(document),
        _ => kind,
    }
}

/// Format 1 stored every mark and every step of a task as a comment with a further field.
fn kind_of_comment(document: &Document<'_>) -> Kind {
    let fields = document.fields();
    let is_set = |flag: &str| {
        fields.get(flag).is_some_and(|value| matches!(value.get_ref(), DeValue::Boolean(true)))
    };
    if fields.contains_key("step") {
        Kind::TaskStep
    } else if is_set("unreviewed") {
        Kind::Shared
    } else if is_set("renews") {
        Kind::Renewed
    } else if is_set("pins") {
        Kind::Pinned
    } else if is_set("unpins") {
        Kind::Unpinned
    } else if fields.contains_key("when") && !fields.contains_key("reason") {
        Kind::Cued
    } else {
        Kind::Commented
    }
}

/// Format 1 stored some derived anchors as named ones with the number of their `extractor`.
fn upgrade_anchors(document: &mut Document<'_>) {
    let Some(evidence) = document.fields_mut().get_mut("evidence") else { return };
    let DeValue::Array(anchors) = evidence.get_mut() else { return };
    for anchor in anchors.iter_mut() {
        let DeValue::Table(fields) = anchor.get_mut() else { continue };
        let Some((mut name, mut value)) = fields.remove_entry("extractor") else { continue };
        *name.get_mut() = "derived".into();
        *value.get_mut() = DeValue::Boolean(true);
        fields.insert(name, value);
        fields.remove("named");
    }
}
