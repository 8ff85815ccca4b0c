//! Tasks, and the work items that they belong to.
//!
//! Each is a draft on main, and each step of the work is a comment on it. What holds follows from
//! the steps and not from the draft's state, so no retraction by an agent or by `gc` changes it.

use serde::{Deserialize, Serialize};

use super::{Claim, Event, EventId, Key, Kind, authority};

pub const PREFIX: &str = "task:";
pub const PREDICATE: &str = "work_task";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Plan,
    Cancel,
    Take,
    HandBack,
    Report,
    Hold,
    Release,
    Close,
    Suggest,
    Accept,
}

impl Step {
    pub fn word(self) -> &'static str {
        [
            "plan",
            "cancel",
            "take",
            "hand back",
            "report",
            "hold",
            "release",
            "close",
            "suggest",
            "accept",
        ][self as usize]
    }

    pub fn is(self, event: &Event) -> bool {
        event.step.as_deref() == Some(self.word())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    Mechanical,
    #[default]
    Standard,
    JudgmentDense,
}

impl Class {
    pub fn word(self) -> &'static str {
        ["mechanical", "standard", "judgment-dense"][self as usize]
    }
}

/// A task as it was planned. As JSON, it is its claim's object.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, Serialize)]
pub struct Planned {
    pub id: String,
    pub deliverable: String,
    #[serde(default)]
    pub files: Vec<String>,
    #[serde(default)]
    pub after: Vec<String>,
    #[serde(default)]
    pub class: Class,
}

pub fn is_task(claim: &Claim) -> bool {
    claim.predicate == PREDICATE && claim.subject.starts_with(PREFIX)
}

/// The key's steps that no revert has undone, in causal order.
pub fn steps(key: &Key) -> impl DoubleEndedIterator<Item = (EventId, &Event)> {
    let is_step = |(id, it): &(EventId, &Event)| {
        it.kind == Kind::Commented && it.step.is_some() && key.undone_by(id).is_none()
    };
    key.events().filter(is_step)
}

/// The steps of one kind that no later step of another has ended. Steps in two clones end
/// neither each other nor the other's.
pub fn standing(key: &Key, kind: Step, ends: impl Fn(&Event) -> bool) -> Vec<&Event> {
    let enders: Vec<EventId> = steps(key).filter(|(_, it)| ends(it)).map(|(id, _)| id).collect();
    let ended = key.log.ancestors(&enders);
    steps(key).filter(|(id, it)| kind.is(it) && !ended.contains(id)).map(|(_, it)| it).collect()
}

/// The latest plan with its step, unless that was cancelled or a person has retracted it.
pub fn planned(key: &Key) -> Option<(Planned, &Event)> {
    let plan = standing(key, Step::Plan, |it| Step::Cancel.is(it)).pop()?;
    let claim = key.standing(plan.claim?)?;
    let is_withdrawn = !claim.state.is_live() && authority::removal_by_person(key, claim).is_some();
    Some((serde_json::from_str(&claim.claim.object).ok().filter(|_| !is_withdrawn)?, plan))
}
