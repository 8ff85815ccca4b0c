//! The list of the kinds of event. A new kind needs its type, and a line here.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::fields::{Contents, Value};
use super::{
    Approved, Commented, Cued, Decided, Observed, Pinned, Renewed, Retracted, Shared, Superseded,
    TaskStep, Undone, Unpinned, Withheld, Witnessed,
};
use crate::model::blob::Document;

macro_rules! kinds {
    ($($kind:ident($body:ident) = $word:literal,)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
        #[derive(Deserialize, Serialize)]
        pub enum Kind {
            $(#[serde(rename = $word)] $kind,)+
            #[default]
            #[serde(other, rename = "unknown")]
            Unknown,
        }

        #[derive(Debug, Clone, PartialEq, Eq)]
        // Most events are observations, the largest kind, so a box would only add an allocation.
        #[expect(clippy::large_enum_variant)]
        pub enum Body {
            $($kind($body),)+
            /// A kind from a later version. It is kept and has no effect.
            Unknown,
        }

        impl Kind {
            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$kind => $word,)+
                    Self::Unknown => "unknown",
                }
            }
        }

        impl Body {
            pub fn kind(&self) -> Kind {
                match self {
                    $(Self::$kind(_) => Kind::$kind,)+
                    Self::Unknown => Kind::Unknown,
                }
            }

            pub(super) fn contents(&self) -> &dyn Contents {
                match self {
                    $(Self::$kind(body) => body,)+
                    Self::Unknown => &(),
                }
            }

            pub(super) fn read(kind: Kind, document: Document<'_>) -> Result<Self, String> {
                match kind {
                    $(Kind::$kind => document.read().map(Self::$kind),)+
                    Kind::Unknown => Ok(Self::Unknown),
                }
            }
        }
    };
}

kinds! {
    Observed(Observed) = "observed",
    Approved(Approved) = "approved",
    Superseded(Superseded) = "superseded",
    Retracted(Retracted) = "retracted",
    Held(Witnessed) = "held",
    Contradicted(Witnessed) = "contradicted",
    Commented(Commented) = "commented",
    Decided(Decided) = "decided",
    Undone(Undone) = "undone",
    Withheld(Withheld) = "withheld",
    Cued(Cued) = "cued",
    Pinned(Pinned) = "pinned",
    Unpinned(Unpinned) = "unpinned",
    Shared(Shared) = "shared",
    Renewed(Renewed) = "renewed",
    TaskStep(TaskStep) = "task_step",
}

/// For the types that belong to just one kind.
macro_rules! into_body {
    ($($body:ident),+) => {
        $(impl From<$body> for Body {
            fn from(body: $body) -> Self {
                Self::$body(body)
            }
        })+
    };
}

into_body!(
    Observed, Approved, Superseded, Retracted, Commented, Decided, Undone, Cued, Pinned, Unpinned,
    Shared, Renewed, TaskStep, Withheld
);

impl Contents for () {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        Vec::new()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}
