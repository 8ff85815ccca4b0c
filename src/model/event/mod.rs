//! Events: immutable records of what happened to a claim. `docs/reference/format.md` gives every field.
//!
//! All events share an envelope, and each kind has a body of its own. Purge, revert and the check
//! for credentials read only the envelope and a body's list of fields, so they cover every kind.

mod codec;
mod endings;
mod fields;
mod format1;
mod kinds;
mod marks;
mod observed;
mod redact;
mod remarks;
#[cfg(test)]
mod tests;
mod verdicts;

pub use self::endings::{Retracted, Superseded, Undone, Withheld};
pub use self::kinds::{Body, Kind};
pub use self::marks::{Cue, Cued, Pinned, Renewed, Shared, Unpinned};
pub use self::observed::Observed;
pub use self::remarks::{Commented, TaskStep, Witnessed};
pub use self::verdicts::{Approved, Decided};
use super::{Actor, Anchor, ClaimId, EventId, Rung, Tier};

/// An event. While one is being made, `B` is the type of its kind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event<B = Body> {
    pub claim: Option<ClaimId>,
    pub writer: Byline,
    pub code: CodeVersion,
    /// The key's latest events, as the writer saw them.
    pub parents: Vec<EventId>,
    pub body: B,
}

/// Who made an event, and when.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Byline {
    pub by: Option<Actor>,
    pub author: Option<String>,
    pub agent: Option<String>,
    pub session: Option<String>,
    pub time: Option<String>,
}

/// The code that an event speaks of.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CodeVersion {
    pub branch: Option<String>,
    pub commit: Option<String>,
    /// On another branch, the newest commit of the default branch that the writer had.
    pub base: Option<String>,
}

/// A writer and the code at hand, before anything is said.
pub type Stamp = Event<()>;

impl Byline {
    /// For what every clone must write alike, and so names nobody.
    pub fn of_tool() -> Self {
        Self { by: Some(Actor::Tool), ..Self::default() }
    }

    /// A session, or else a person: one who can vouch for a claim once.
    pub fn witness(&self) -> Option<&str> {
        self.session.as_deref().or(self.author.as_deref())
    }
}

impl<B> Event<B> {
    pub fn new(writer: Byline, body: B) -> Self {
        Self { claim: None, writer, code: CodeVersion::default(), parents: Vec::new(), body }
    }

    /// A new event by the same writer, about the same code.
    pub fn saying<C>(&self, body: C) -> Event<C> {
        Event { code: self.code.clone(), ..Event::new(self.writer.clone(), body) }
    }

    /// The event as a key holds it, among those of other kinds.
    pub fn into_any(self) -> Event
    where
        B: Into<Body>,
    {
        let Self { claim, writer, code, parents, body } = self;
        Event { claim, writer, code, parents, body: body.into() }
    }

    pub fn is_by_person(&self) -> bool {
        self.writer.by == Some(Actor::Person)
    }

    pub fn is_by_agent(&self) -> bool {
        self.writer.by == Some(Actor::Agent)
    }

    pub fn is_by_tool(&self) -> bool {
        self.writer.by == Some(Actor::Tool)
    }

    /// Whether the author has this address. Names change more often than addresses do.
    pub fn is_authored_by(&self, email: &str) -> bool {
        let Some(author) = &self.writer.author else { return false };
        let name_and_address = author.strip_suffix('>').and_then(|rest| rest.rsplit_once('<'));
        name_and_address.is_some_and(|(_, address)| address.eq_ignore_ascii_case(email))
    }
}

impl Event<Observed> {
    /// Carries a cue that somebody gave in another event.
    pub fn carry_cue(&mut self, cue: Option<Cue<'_>>) {
        self.body.when = None;
        self.body.when_by = None;
        let Some(Cue { text, by }) = cue else { return };
        self.body.when = text.map(str::to_owned);
        if text.is_none() || by != self.writer.by {
            self.body.when_by = by;
        }
    }
}

impl Event {
    pub fn kind(&self) -> Kind {
        self.body.kind()
    }

    pub fn observed(&self) -> Option<&Observed> {
        match &self.body {
            Body::Observed(observed) => Some(observed),
            _ => None,
        }
    }

    pub fn into_observed(self) -> Option<Event<Observed>> {
        let Self { claim, writer, code, parents, body: Body::Observed(body) } = self else {
            return None;
        };
        Some(Event { claim, writer, code, parents, body })
    }

    pub fn undone(&self) -> Option<&Undone> {
        match &self.body {
            Body::Undone(undone) => Some(undone),
            _ => None,
        }
    }

    pub fn task_step(&self) -> Option<&TaskStep> {
        match &self.body {
            Body::TaskStep(step) => Some(step),
            _ => None,
        }
    }

    /// Why the writer did this, or the text of a comment.
    pub fn reason(&self) -> Option<&str> {
        self.body.contents().reason()
    }

    /// The events that this one cancels.
    pub fn overrides(&self) -> &[EventId] {
        self.body.contents().overrides()
    }

    pub fn evidence(&self) -> &[Anchor] {
        self.body.contents().evidence()
    }

    /// Every text that a person, a model or the code put into the event.
    pub fn texts(&self) -> Vec<&str> {
        let mut texts = Vec::new();
        for (_, value) in self.body.contents().fields() {
            value.add_texts(&mut texts);
        }
        texts
    }

    /// Whether it takes effect only once a person approves it.
    pub fn waits(&self) -> bool {
        match &self.body {
            Body::Observed(observed) => observed.waits,
            Body::Retracted(retracted) => retracted.waits,
            Body::Superseded(superseded) => superseded.waits,
            _ => false,
        }
    }

    pub fn tier(&self) -> Option<Tier> {
        match &self.body {
            Body::Observed(observed) => observed.tier,
            Body::Retracted(retracted) => retracted.tier,
            Body::Superseded(superseded) => superseded.tier,
            _ => None,
        }
    }

    /// The rule of the merge ladder that gave this event.
    pub fn rung(&self) -> Option<Rung> {
        match &self.body {
            Body::Decided(decided) => decided.rung,
            Body::Superseded(superseded) => superseded.rung,
            _ => None,
        }
    }

    /// The claim of another key that took this one's place.
    pub fn successor(&self) -> Option<ClaimId> {
        match &self.body {
            Body::Superseded(superseded) => superseded.successor,
            _ => None,
        }
    }

    /// The events that an approval or a decision lends its force to.
    pub fn backed(&self) -> &[EventId] {
        match &self.body {
            Body::Approved(approved) => &approved.approves,
            Body::Decided(decided) => &decided.winners,
            _ => &[],
        }
    }

    /// Other values of the key that may stand together with this event's claim.
    pub fn beside(&self) -> &[ClaimId] {
        match &self.body {
            Body::Observed(observed) => &observed.beside,
            Body::Decided(decided) => &decided.beside,
            _ => &[],
        }
    }

    /// Every event that this one's writer is known to have seen.
    pub fn named_events(&self) -> impl Iterator<Item = &EventId> {
        self.parents.iter().chain(self.overrides()).chain(self.backed())
    }

    pub fn is_removal(&self) -> bool {
        matches!(self.body, Body::Retracted(_) | Body::Superseded(_))
    }

    pub fn is_resolve(&self) -> bool {
        self.kind() == Kind::Decided && self.rung() == Some(Rung::Resolve)
    }

    pub fn is_automatic_decision(&self) -> bool {
        self.kind() == Kind::Decided && !self.is_resolve()
    }

    pub fn is_first_import(&self) -> bool {
        self.observed().is_some_and(|observed| observed.first_import)
    }

    pub fn is_proposal(&self) -> bool {
        self.observed().is_some_and(|observed| observed.proposal.is_some())
    }

    /// Whether a person set or approved this policy by a command.
    pub fn sets_policy(&self) -> bool {
        match &self.body {
            Body::Observed(observed) => observed.sets_policy,
            Body::Approved(approved) => approved.sets_policy,
            _ => false,
        }
    }

    pub fn renames(&self) -> Option<ClaimId> {
        self.observed()?.renames
    }

    pub fn word_on_cue(&self) -> Option<Cue<'_>> {
        match &self.body {
            Body::Cued(cued) => Some(Cue { text: cued.when.as_deref(), by: self.writer.by }),
            Body::Observed(Observed { when, when_by, .. })
                if when.is_some() || when_by.is_some() =>
            {
                Some(Cue { text: when.as_deref(), by: when_by.or(self.writer.by) })
            }
            _ => None,
        }
    }

    /// Whether the event pins its claim or unpins it, if it does either.
    pub fn word_on_pin(&self) -> Option<bool> {
        match &self.body {
            Body::Pinned(_) => Some(true),
            Body::Observed(observed) if observed.pins || observed.renames.is_some() => {
                Some(observed.pins)
            }
            Body::Unpinned(_) => Some(false),
            _ => None,
        }
    }

    /// Whether this support makes its claim active rather than a draft.
    pub fn activates(&self) -> bool {
        self.observed().is_none_or(Observed::activates)
    }
}
