//! The events that record what someone said or did, and change the state of no claim.

use serde::Deserialize;

use super::fields::{Contents, Value};
use crate::model::{ClaimId, WorkStep};

/// A part of the discussion beside a claim.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Commented {
    /// The comment.
    pub reason: Option<String>,
}

impl Contents for Commented {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        vec![("reason", Value::Text(self.reason.as_deref()))]
    }

    fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }
}

/// Someone tried the claim out, and found that it held or that it did not.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Witnessed {
    pub reason: Option<String>,
    /// Which version of the evidence the witness saw.
    pub version: Option<String>,
}

impl Contents for Witnessed {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        vec![
            ("reason", Value::Text(self.reason.as_deref())),
            ("version", Value::Label(self.version.as_deref())),
        ]
    }

    fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }
}

/// A step of the work on a task or on a work item: see `model::task`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct TaskStep {
    /// A report's summary, the grounds for a hold, or the ids of a plan's tasks.
    pub reason: Option<String>,
    /// The version of the template that the worker had.
    pub version: Option<String>,
    pub step: WorkStep,
    /// The conventions that a task's taker was given, or the findings of its report.
    pub about: Vec<ClaimId>,
}

impl Contents for TaskStep {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        vec![
            ("reason", Value::Text(self.reason.as_deref())),
            ("version", Value::Label(self.version.as_deref())),
            ("step", Value::Label(Some(self.step.word()))),
            ("about", Value::Claims(&self.about)),
        ]
    }

    fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }
}
