//! How a kind of event describes itself.

use crate::model::{Anchor, Area, ClaimId, EventId, Tier};

/// What the body of every kind of event can tell.
pub trait Contents {
    /// Each field under its stored name, in the order of `docs/reference/format.md`.
    fn fields(&self) -> Vec<(&'static str, Value<'_>)>;

    fn reason(&self) -> Option<&str> {
        None
    }

    fn overrides(&self) -> &[EventId] {
        &[]
    }

    fn evidence(&self) -> &[Anchor] {
        &[]
    }
}

pub enum Value<'a> {
    /// Free text, which may hold a secret.
    Text(Option<&'a str>),
    /// A word, a date or a hash that this program chose.
    Label(Option<&'a str>),
    Tier(Option<Tier>),
    Flag(bool),
    Claim(Option<ClaimId>),
    Claims(&'a [ClaimId]),
    Events(&'a [EventId]),
    Evidence(&'a [Anchor]),
    Scope(&'a [Area]),
}

impl<'a> Value<'a> {
    pub(super) fn add_texts(self, texts: &mut Vec<&'a str>) {
        match self {
            Self::Text(text) => texts.extend(text),
            Self::Evidence(anchors) => {
                texts.extend(anchors.iter().filter_map(|anchor| anchor.snippet.as_deref()));
            }
            _ => {}
        }
    }
}
