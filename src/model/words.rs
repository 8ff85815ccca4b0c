//! The small sets of words that events are stored with.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An enum stored as a word. Words from a later version read as `Unknown`.
macro_rules! word_enum {
    (
        $(#[$doc:meta])*
        $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal),+ $(,)? }
    ) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
        #[derive(Deserialize, Serialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)+
            #[default]
            #[serde(other, rename = "unknown")]
            Unknown,
        }

        impl $name {
            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                    Self::Unknown => "unknown",
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.word())
            }
        }
    };
}

word_enum!(
    /// Whose authority an event carries.
    Actor {
        Person = "person",
        Agent = "agent",
        /// `gc` or an extractor.
        Tool = "tool",
    }
);

word_enum!(
    /// The rung of the merge ladder that gave a decision.
    Rung {
        Resolve = "resolve",
        Correction = "correction",
        Retraction = "retraction",
        Freshness = "freshness",
        Tier = "tier",
    }
);

word_enum!(
    /// A step of the work on a task or on a work item.
    WorkStep {
        Plan = "plan",
        Cancel = "cancel",
        Take = "take",
        HandBack = "hand back",
        Report = "report",
        Hold = "hold",
        Release = "release",
        Close = "close",
        Reopen = "reopen",
        Suggest = "suggest",
        Accept = "accept",
    }
);

word_enum!(Scale {
    Implementation = "implementation",
    Subsystem = "subsystem",
    Architecture = "architecture",
    Abstract = "abstract",
});

impl Scale {
    pub const ALL: [Self; 4] =
        [Self::Implementation, Self::Subsystem, Self::Architecture, Self::Abstract];
}

impl schemars::JsonSchema for Scale {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Scale".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "enum": Self::ALL})
    }
}
