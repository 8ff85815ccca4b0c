//! Tasks, and the work items that they belong to.
//!
//! A task is stored as a claim, so that it travels and can be purged like one. It is no note: the
//! fold gives it no standing, and what holds follows from the steps of the work.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use super::claim::{TASK_PREDICATE as PREDICATE, TASK_PREFIX as PREFIX};
use super::{ClaimId, Event, EventId, Key, Kind, WorkStep};

impl WorkStep {
    pub fn is(self, event: &Event) -> bool {
        event.task_step().is_some_and(|taken| taken.step == self)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    Mechanical,
    #[default]
    Standard,
    JudgmentDense,
}

impl Class {
    pub fn word(self) -> &'static str {
        match self {
            Self::Mechanical => "mechanical",
            Self::Standard => "standard",
            Self::JudgmentDense => "judgment-dense",
        }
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

/// The steps that no revert has undone, in causal order.
pub struct Steps<'a> {
    key: &'a Key,
    steps: Vec<(EventId, &'a Event)>,
}

/// A task that is part of the work.
pub struct Plan<'a> {
    pub planned: Planned,
    pub step: &'a Event,
    /// A later list left it out, but its writer had not seen that the task was begun.
    pub is_dropped: bool,
}

impl<'a> Steps<'a> {
    pub fn of_key(key: &'a Key) -> Self {
        let steps = key
            .events()
            .filter(|(id, event)| event.kind() == Kind::TaskStep && key.undone_by(id).is_none());
        Self { key, steps: steps.collect() }
    }

    /// A key holds every task that ever had its id, and a step counts only for the one it names.
    pub fn about(&self, task: ClaimId) -> Self {
        let steps = self.steps.iter().filter(|(_, event)| event.claim == Some(task));
        Self { key: self.key, steps: steps.copied().collect() }
    }

    pub fn events(&self) -> impl DoubleEndedIterator<Item = &'a Event> {
        self.steps.iter().map(|(_, event)| *event)
    }

    pub fn of_kind(&self, kind: WorkStep) -> impl DoubleEndedIterator<Item = &'a Event> {
        self.events().filter(move |event| kind.is(event))
    }

    /// The steps of one kind that no later step has ended. Steps in two clones end neither each
    /// other nor the other's.
    pub fn standing(&self, kind: WorkStep, ends: impl Fn(&Event) -> bool) -> Vec<&'a Event> {
        let enders: Vec<EventId> =
            self.steps.iter().filter(|(_, event)| ends(event)).map(|(id, _)| *id).collect();
        let ended = self.key.log.ancestors(&enders);
        let standing =
            self.steps.iter().filter(|(id, event)| kind.is(event) && !ended.contains(id));
        standing.map(|(_, event)| *event).collect()
    }

    /// For the steps about one task: its plan, unless that was cancelled.
    pub fn plan(&self) -> Option<Plan<'a>> {
        let is_cancel = |event: &Event| WorkStep::Cancel.is(event);
        let standing = self.standing(WorkStep::Plan, is_cancel).pop();
        if standing.is_none() && !self.was_begun_beside_cancel() {
            return None;
        }
        let step = standing.or_else(|| self.of_kind(WorkStep::Plan).next_back())?;
        let task = step.claim?;
        if self.was_withdrawn(task) {
            return None;
        }
        let planned = serde_json::from_str(&self.key.log.claims.get(&task)?.object).ok()?;
        Some(Plan { planned, step, is_dropped: standing.is_none() })
    }

    fn was_begun_beside_cancel(&self) -> bool {
        let is_cancel = |event: &Event| WorkStep::Cancel.is(event);
        let ends_take = |event: &Event| is_cancel(event) || WorkStep::HandBack.is(event);
        !self.standing(WorkStep::Take, ends_take).is_empty()
            || !self.standing(WorkStep::Report, is_cancel).is_empty()
    }

    /// Format 1 stored a task as a draft too, and a person could withdraw it by ending that draft.
    fn was_withdrawn(&self, task: ClaimId) -> bool {
        let key = self.key;
        let last_draft =
            key.events_about(Some(task)).rfind(|(_, event)| event.observed().is_some());
        let Some(end) = last_draft.and_then(|(id, _)| key.ended_by(&id)) else { return false };
        let is_planned_since = self
            .steps
            .iter()
            .any(|(id, event)| WorkStep::Plan.is(event) && key.log.saw(&[*id], &[end]));
        key.event(&end).is_by_person() && !is_planned_since
    }
}
