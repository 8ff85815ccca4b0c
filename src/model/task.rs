//! Tasks, and the work items that they belong to.
//!
//! A task is stored as a claim, so that it travels and can be purged like one. It is no note: the
//! fold gives it no standing, and what holds follows from the steps of the work.

use serde::{Deserialize, Serialize};

pub use super::claim::{TASK_PREDICATE as PREDICATE, TASK_PREFIX as PREFIX};
use super::{ClaimId, Event, EventId, Key, Kind, WorkStep};

impl WorkStep {
    pub fn is(self, event: &Event) -> bool {
        event.task_step().is_some_and(|taken| taken.step == self)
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

/// The key's steps that no revert has undone, in causal order.
pub fn steps(key: &Key) -> impl DoubleEndedIterator<Item = (EventId, &Event)> {
    key.events().filter(|(id, event)| event.kind() == Kind::TaskStep && key.undone_by(id).is_none())
}

/// The steps of one kind that no later step of another has ended. Steps in two clones end
/// neither each other nor the other's.
pub fn standing(key: &Key, kind: WorkStep, ends: impl Fn(&Event) -> bool) -> Vec<&Event> {
    let enders: Vec<EventId> = steps(key).filter(|(_, it)| ends(it)).map(|(id, _)| id).collect();
    let ended = key.log.ancestors(&enders);
    steps(key).filter(|(id, it)| kind.is(it) && !ended.contains(id)).map(|(_, it)| it).collect()
}

/// The latest plan with its step, unless that was cancelled.
pub fn planned(key: &Key) -> Option<(Planned, &Event)> {
    let plan = standing(key, WorkStep::Plan, |event| WorkStep::Cancel.is(event)).pop()?;
    let id = plan.claim?;
    if was_withdrawn(key, id) {
        return None;
    }
    let planned = serde_json::from_str(&key.log.claims.get(&id)?.object).ok()?;
    Some((planned, plan))
}

/// Format 1 stored a task as a draft too, and a person could withdraw it by ending that draft.
fn was_withdrawn(key: &Key, task: ClaimId) -> bool {
    let last_draft = key.events_about(Some(task)).rfind(|(_, event)| event.observed().is_some());
    let Some(end) = last_draft.and_then(|(id, _)| key.ended_by(&id)) else { return false };
    key.event(&end).is_by_person()
}
