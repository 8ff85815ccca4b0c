//! The event that says a claim holds.

use serde::Deserialize;

use super::Event;
use super::fields::{Contents, Value};
use crate::model::{Actor, Anchor, Area, ClaimId, EventId, Scale, Tier};

/// Someone says that the claim holds, and on what grounds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Observed {
    pub tier: Option<Tier>,
    /// It takes effect only once a person approves it.
    pub waits: bool,
    /// The claim came from `.lore.md`, so its own history may be elsewhere.
    pub first_import: bool,
    /// Where the claim comes from, if not from the writer.
    pub reason: Option<String>,
    /// The check command that passed.
    pub test: Option<String>,
    pub scale: Option<Scale>,
    pub falsifier: Option<String>,
    /// The claim's triggers, one on each line.
    pub on: Option<String>,
    /// The claim's cue.
    pub when: Option<String>,
    /// Who gave the cue, if that is another kind of writer than this event's.
    pub when_by: Option<Actor>,
    pub valid_from: Option<String>,
    pub until: Option<String>,
    /// The UUID that names the claim's entry in `.lore.md`.
    pub marker: Option<String>,
    /// The folder of the package that the claim is about, in a repository that has several.
    pub package: Option<String>,
    /// The claim of the same key that this one is meant to replace.
    pub replaces: Option<ClaimId>,
    /// The claim of another key that this one is a new title for. The event then says all there is
    /// to say of the cue and the pin, whatever its own key once held.
    pub renames: Option<ClaimId>,
    /// Names the run of `propose` that put the claim forward for a pull request.
    pub proposal: Option<String>,
    /// A person set this policy by a command.
    pub sets_policy: bool,
    /// The claim is a new version of a pinned one.
    pub pins: bool,
    /// It is in a personal store, where it needs no approval whatever its tier.
    pub personal: bool,
    /// Where and when the evidence was cited, if it is carried over from an earlier version.
    pub cited_branch: Option<String>,
    pub cited_commit: Option<String>,
    pub cited_base: Option<String>,
    pub cited_time: Option<String>,
    /// The observations on an agent's ref that a proposal stands for.
    pub proposes: Vec<EventId>,
    /// The values that a resolve kept together with the claim that this one replaces.
    pub beside: Vec<ClaimId>,
    /// The notes of other keys that end when a person accepts this one.
    pub absorbs: Vec<ClaimId>,
    /// The supports of the values that it replaces, and the removals of its claim that it lifts.
    pub overrides: Vec<EventId>,
    pub evidence: Vec<Anchor>,
    pub scope: Vec<Area>,
}

/// Where and when evidence was cited. Its anchors are followed from that code.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct CitedAt<'a> {
    pub branch: Option<&'a str>,
    pub commit: Option<&'a str>,
    pub base: Option<&'a str>,
    pub time: Option<&'a str>,
}

impl Event {
    pub fn cited_at(&self) -> CitedAt<'_> {
        let carried = self.observed().map(Observed::carried_from).unwrap_or_default();
        if carried != CitedAt::default() {
            return carried;
        }
        CitedAt {
            branch: self.code.branch.as_deref(),
            commit: self.code.commit.as_deref(),
            base: self.code.base.as_deref(),
            time: self.writer.time.as_deref(),
        }
    }
}

impl Observed {
    /// Notes that the evidence comes from an earlier observation.
    pub fn carry_from(&mut self, cited: CitedAt<'_>) {
        self.cited_branch = cited.branch.map(str::to_owned);
        self.cited_commit = cited.commit.map(str::to_owned);
        self.cited_base = cited.base.map(str::to_owned);
        self.cited_time = cited.time.map(str::to_owned);
    }

    fn carried_from(&self) -> CitedAt<'_> {
        CitedAt {
            branch: self.cited_branch.as_deref(),
            commit: self.cited_commit.as_deref(),
            base: self.cited_base.as_deref(),
            time: self.cited_time.as_deref(),
        }
    }

    /// Whether it makes its claim active rather than a draft.
    pub fn activates(&self) -> bool {
        !self.waits && (self.personal || self.tier.is_some_and(Tier::starts_active))
    }

    /// The files that it cites, and the folders and globs that it is a rule for.
    pub fn cited_paths(&self) -> impl Iterator<Item = &str> {
        let cited = self.evidence.iter().filter(|anchor| !anchor.named);
        let areas = self.scope.iter().map(|area| area.pattern.as_str());
        cited.map(|anchor| anchor.path.as_str()).chain(areas)
    }

    /// Whether it has evidence beyond the names that its claim mentions.
    pub fn cites_code(&self) -> bool {
        self.evidence.iter().any(|anchor| !anchor.named)
    }
}

impl Contents for Observed {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        vec![
            ("tier", Value::Tier(self.tier)),
            ("waits", Value::Flag(self.waits)),
            ("first_import", Value::Flag(self.first_import)),
            ("reason", Value::Text(self.reason.as_deref())),
            ("test", Value::Text(self.test.as_deref())),
            ("scale", Value::Label(self.scale.map(Scale::word))),
            ("falsifier", Value::Text(self.falsifier.as_deref())),
            ("on", Value::Text(self.on.as_deref())),
            ("when", Value::Text(self.when.as_deref())),
            ("when_by", Value::Label(self.when_by.map(Actor::word))),
            ("valid_from", Value::Label(self.valid_from.as_deref())),
            ("until", Value::Label(self.until.as_deref())),
            ("marker", Value::Label(self.marker.as_deref())),
            ("package", Value::Text(self.package.as_deref())),
            ("replaces", Value::Claim(self.replaces)),
            ("renames", Value::Claim(self.renames)),
            ("proposal", Value::Label(self.proposal.as_deref())),
            ("sets_policy", Value::Flag(self.sets_policy)),
            ("pins", Value::Flag(self.pins)),
            ("personal", Value::Flag(self.personal)),
            ("cited_branch", Value::Label(self.cited_branch.as_deref())),
            ("cited_commit", Value::Label(self.cited_commit.as_deref())),
            ("cited_base", Value::Label(self.cited_base.as_deref())),
            ("cited_time", Value::Label(self.cited_time.as_deref())),
            ("proposes", Value::Events(&self.proposes)),
            ("beside", Value::Claims(&self.beside)),
            ("absorbs", Value::Claims(&self.absorbs)),
            ("overrides", Value::Events(&self.overrides)),
            ("evidence", Value::Evidence(&self.evidence)),
            ("scope", Value::Scope(&self.scope)),
        ]
    }

    fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    fn overrides(&self) -> &[EventId] {
        &self.overrides
    }

    fn evidence(&self) -> &[Anchor] {
        &self.evidence
    }
}
