//! Events: immutable records of what happened to a claim. `docs/format.md` gives every field.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::blob::{BlobWriter, Document};
use super::{ClaimId, EventId};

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

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $word,)+
                    Self::Unknown => "unknown",
                })
            }
        }
    };
}

word_enum!(Kind {
    Observed = "observed",
    Approved = "approved",
    /// Replaced by a claim of another key. Within a key, the new observation says it all.
    Superseded = "superseded",
    Retracted = "retracted",
    Held = "held",
    Contradicted = "contradicted",
    Commented = "commented",
    Decided = "decided",
    Undone = "undone",
});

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

/// A rung of the authority ladder. A lower number is stronger.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Tier(pub u8);

impl Tier {
    pub const TEST: Self = Self(0);
    pub const OBSERVED: Self = Self(1);
    pub const APPROVED: Self = Self(2);
    pub const TOLD: Self = Self(3);
    pub const INFERRED: Self = Self(4);

    pub fn starts_active(self) -> bool {
        self <= Self::APPROVED
    }

    pub fn is_at_least(self, other: Self) -> bool {
        self <= other
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = ["test", "observed", "approved", "told"]
            .get(usize::from(self.0))
            .unwrap_or(&"inferred");
        write!(f, "T{} {name}", self.0)
    }
}

/// The code that an observation rests on.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default, Deserialize)]
#[serde(default)]
pub struct Anchor {
    pub path: String,
    pub start: Option<u32>,
    pub end: Option<u32>,
    /// How often the snippet stood in the file, when more than once.
    pub copies: Option<u32>,
    /// The hash of the file, when all of it was cited.
    pub digest: Option<String>,
    /// The definition that the lines are, or that a note names.
    pub symbol: Option<String>,
    /// The note only names this path or symbol, so the anchor holds while it exists.
    pub named: bool,
    /// An extractor derived the claim, so the anchor holds while the file yields it.
    pub derived: bool,
    /// Set if release 0.1.0 lacks the extractor. Such an anchor is stored as `named` and not as
    /// `derived`, so that the release neither retracts the claim nor calls it stale.
    pub extractor: Option<u32>,
    /// The lines were on the default branch when they were cited.
    pub shared: bool,
    /// The lines' tokens and their neighbours, hashed: see `code::anchors::shape`.
    pub shape: Option<String>,
    pub snippet: Option<String>,
}

/// The files that a rule applies to.
#[derive(Debug, Clone, PartialEq, Eq, Default, Deserialize)]
#[serde(default)]
pub struct Area {
    /// A directory with a slash at its end, or a glob.
    pub pattern: String,
    /// A file that matched when the rule was written.
    pub example: String,
}

impl Anchor {
    /// Whether its writer picked lines or a definition, and not a whole file or a name.
    pub fn is_span(&self) -> bool {
        self.start.is_some() && self.digest.is_none() && !self.named && !self.derived
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Default, Deserialize)]
#[serde(default)]
pub struct Event {
    pub kind: Kind,
    pub claim: Option<ClaimId>,
    pub tier: Option<Tier>,
    /// It takes effect only once a person approves it.
    pub waits: bool,
    pub first_import: bool,
    pub rung: Option<Rung>,
    pub reason: Option<String>,

    pub by: Option<Actor>,
    pub author: Option<String>,
    pub agent: Option<String>,
    pub session: Option<String>,
    pub time: Option<String>,
    pub branch: Option<String>,
    pub commit: Option<String>,
    /// On another branch, the newest commit of the default branch that the writer had.
    pub base: Option<String>,

    pub test: Option<String>,
    pub scale: Option<Scale>,
    pub falsifier: Option<String>,
    /// The claim's cue, and who gave it if that is not this event's writer.
    pub when: Option<String>,
    pub when_by: Option<Actor>,
    pub valid_from: Option<String>,
    pub until: Option<String>,
    /// The UUID that names the claim's entry in `.lore.md`.
    pub marker: Option<String>,
    /// For held and contradicted: which version of the evidence the witness saw.
    pub version: Option<String>,
    /// The claim that an observation is meant to replace.
    pub replaces: Option<ClaimId>,
    /// The claim of another key that took this one's place.
    pub successor: Option<ClaimId>,
    /// The memory commit or the session that an undoing reverts.
    pub reverts: Option<String>,

    /// Names the run of `propose` that put this observation forward for a pull request.
    pub proposal: Option<String>,
    /// A person set or approved this policy by a command.
    pub sets_policy: bool,
    /// The claim came to main with no person's act.
    pub unreviewed: bool,
    /// An agent found that the claim holds for this event's evidence.
    pub renews: bool,
    pub pins: bool,
    pub unpins: bool,
    /// What a comment does to a task or a work item: see `model::task`.
    pub step: Option<String>,
    /// The conventions that a task's taker was given, or the findings of its report.
    pub about: Vec<ClaimId>,

    /// The observations on an agent's ref that a proposal stands for.
    pub proposes: Vec<EventId>,
    pub approves: Vec<EventId>,
    pub winners: Vec<EventId>,
    /// Other values that a resolve keeps.
    pub beside: Vec<ClaimId>,
    pub parents: Vec<EventId>,
    pub overrides: Vec<EventId>,
    pub evidence: Vec<Anchor>,
    pub scope: Vec<Area>,
}

impl Event {
    pub fn is_by_person(&self) -> bool {
        self.by == Some(Actor::Person)
    }

    /// Whether the author has this address. Names change more often than addresses do.
    pub fn is_authored_by(&self, email: &str) -> bool {
        let own = self.author.as_deref().and_then(|it| it.strip_suffix('>')?.rsplit_once('<'));
        own.is_some_and(|(_, own)| own.eq_ignore_ascii_case(email))
    }

    /// A new event with this one's writer and time, so that every clone makes the same one.
    pub fn by_same_writer(&self, kind: Kind) -> Self {
        let Self { by, author, agent, session, time, .. } = self.clone();
        Self { kind, by, author, agent, session, time, ..Self::default() }
    }

    pub fn is_resolve(&self) -> bool {
        self.kind == Kind::Decided && self.rung == Some(Rung::Resolve)
    }

    pub fn is_automatic_decision(&self) -> bool {
        self.kind == Kind::Decided && !self.is_resolve()
    }

    /// Whether this support makes its claim active rather than a draft.
    pub fn activates(&self) -> bool {
        self.kind != Kind::Observed || !self.waits && self.tier.is_some_and(Tier::starts_active)
    }

    /// The events that an approval or a decision lends its force to.
    pub fn backed(&self) -> &[EventId] {
        match self.kind {
            Kind::Approved => &self.approves,
            Kind::Decided => &self.winners,
            _ => &[],
        }
    }

    /// Every event that this one's writer is known to have seen.
    pub fn named_events(&self) -> impl Iterator<Item = &EventId> {
        self.parents.iter().chain(&self.overrides).chain(self.backed())
    }

    pub fn to_blob(&self) -> Vec<u8> {
        let mut blob = BlobWriter::default();
        blob.optional("kind", Some(self.kind));
        blob.optional("claim", self.claim);
        blob.number("tier", self.tier.map(|tier| u32::from(tier.0)));
        blob.flag("waits", self.waits);
        blob.flag("first_import", self.first_import);
        blob.optional("rung", self.rung);
        blob.optional("reason", self.reason.as_ref());
        blob.optional("by", self.by);
        blob.optional("author", self.author.as_ref());
        blob.optional("agent", self.agent.as_ref());
        blob.optional("session", self.session.as_ref());
        blob.optional("time", self.time.as_ref());
        blob.optional("branch", self.branch.as_ref());
        blob.optional("commit", self.commit.as_ref());
        blob.optional("base", self.base.as_ref());
        blob.optional("test", self.test.as_ref());
        blob.optional("scale", self.scale);
        blob.optional("falsifier", self.falsifier.as_ref());
        blob.optional("when", self.when.as_ref());
        blob.optional("when_by", self.when_by);
        blob.optional("valid_from", self.valid_from.as_ref());
        blob.optional("until", self.until.as_ref());
        blob.optional("marker", self.marker.as_ref());
        blob.optional("version", self.version.as_ref());
        blob.optional("replaces", self.replaces);
        blob.optional("successor", self.successor);
        blob.optional("reverts", self.reverts.as_ref());
        blob.optional("proposal", self.proposal.as_ref());
        blob.flag("sets_policy", self.sets_policy);
        blob.flag("unreviewed", self.unreviewed);
        blob.flag("renews", self.renews);
        blob.flag("pins", self.pins);
        blob.flag("unpins", self.unpins);
        blob.optional("step", self.step.as_ref());
        blob.ids("about", &self.about);
        blob.ids("proposes", &self.proposes);
        blob.ids("approves", &self.approves);
        blob.ids("winners", &self.winners);
        blob.ids("beside", &self.beside);
        blob.ids("parents", &self.parents);
        blob.ids("overrides", &self.overrides);
        for anchor in &self.evidence {
            blob.table("evidence");
            blob.text("path", &anchor.path);
            blob.number("start", anchor.start);
            blob.number("end", anchor.end);
            blob.number("copies", anchor.copies);
            blob.optional("digest", anchor.digest.as_ref());
            blob.optional("symbol", anchor.symbol.as_ref());
            blob.flag("named", anchor.named || anchor.extractor.is_some());
            blob.flag("derived", anchor.derived && anchor.extractor.is_none());
            blob.number("extractor", anchor.extractor);
            blob.flag("shared", anchor.shared);
            blob.optional("shape", anchor.shape.as_ref());
            blob.optional("snippet", anchor.snippet.as_ref());
        }
        for area in &self.scope {
            blob.table("scope");
            blob.text("pattern", &area.pattern);
            blob.text("example", &area.example);
        }
        blob.finish()
    }

    pub fn from_blob(bytes: &[u8]) -> Result<Self, String> {
        Self::from_document(Document::parse(bytes)?)
    }

    pub fn from_document(document: Document<'_>) -> Result<Self, String> {
        /// All that is read of a kind from a later version, whose other fields may have any type.
        #[derive(Deserialize)]
        struct Envelope {
            kind: Kind,
            #[serde(default)]
            parents: Vec<EventId>,
        }

        let bytes = document.bytes;
        match document.read::<Self>() {
            Ok(mut event) if event.kind != Kind::Unknown => {
                for anchor in event.evidence.iter_mut().filter(|it| it.extractor.is_some()) {
                    (anchor.derived, anchor.named) = (true, false);
                }
                Ok(event)
            }
            full => match Document::parse(bytes)?.read()? {
                Envelope { kind: Kind::Unknown, parents } => {
                    Ok(Self { parents, ..Self::default() })
                }
                Envelope { .. } => full,
            },
        }
    }
}
