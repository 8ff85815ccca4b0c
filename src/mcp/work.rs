//! `memory_work`: the steps of a work item. `memory_status` reads them.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::arguments::Arguments;
use super::budget::{Page, fit};
use super::reply::{changed, say, with_notices};
use crate::error::{Error, Result};
use crate::ops::Memory;
use crate::ops::lorefile;
use crate::ops::notes::support::Support;
use crate::ops::notes::write;
use crate::ops::work::plan::{self, NewTask};
use crate::ops::work::report::{self, TaskReport};
use crate::ops::work::take::{self, Intent};
use crate::ops::work::templates::Role;
use crate::ops::work::{control, item_notes};

/// A model that fills in every argument has no way to leave `role` empty.
const ALWAYS_TAKEN: [&str; 3] = ["action", "name", "role"];

#[derive(Deserialize, JsonSchema)]
pub struct WorkRequest {
    action: WorkAction,
    /// SLUG, or a task's SLUG/ID to report or release
    name: String,
    /// The plan, status, log entry, reason or suggestion
    text: Option<String>,
    branch: Option<String>,
    /// For plan: the whole list
    #[serde(default)]
    tasks: Vec<NewTask>,
    /// For report, with findings that cite lines, or why there are none
    summary: Option<String>,
    #[serde(default)]
    findings: Vec<Finding>,
    no_findings: Option<String>,
    #[serde(default)]
    conventions: Vec<WordOnConvention>,
    /// For suggest: a-few-words
    topic: Option<String>,
    role: Option<Role>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum WorkAction {
    Start,
    Plan,
    Status,
    Log,
    Next,
    Take,
    Report,
    Hold,
    Release,
    Close,
    Suggest,
}

/// It has no `test`, so that this tool never runs a command.
#[derive(Deserialize, JsonSchema)]
struct Finding {
    subject: String,
    predicate: String,
    object: String,
    #[serde(default)]
    files: Vec<String>,
    when: Option<String>,
    falsifier: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct WordOnConvention {
    id: String,
    word: String,
}

impl WorkAction {
    fn own_arguments(self) -> &'static [&'static str] {
        match self {
            Self::Start => &["text", "branch"],
            Self::Plan => &["text", "tasks"],
            Self::Status | Self::Log | Self::Hold => &["text"],
            Self::Next | Self::Take | Self::Release | Self::Close => &[],
            Self::Report => &["summary", "findings", "no_findings", "conventions"],
            Self::Suggest => &["text", "topic"],
        }
    }

    /// Passing over an argument would lose what the caller meant to store.
    fn refuse_other_arguments(self, arguments: &Arguments) -> Result<()> {
        let own = self.own_arguments();
        let is_taken = |name: &str| ALWAYS_TAKEN.contains(&name) || own.contains(&name);
        let Some(other) = arguments.names().find(|name| !is_taken(name)) else { return Ok(()) };
        let taken: Vec<&str> = ["name"].iter().chain(own).copied().collect();
        Err(Error::input(format!("\"{other}\" does not go with this action"))
            .with_hint(format!("it takes {}", taken.join(", "))))
    }
}

impl From<Finding> for write::Request {
    fn from(Finding { subject, predicate, object, files, when, falsifier }: Finding) -> Self {
        let support = Support { files, when, falsifier, ..Support::default() };
        Self { subject, predicate, object, support, ..Self::default() }
    }
}

pub fn act(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let request: WorkRequest = arguments.read()?;
    request.action.refuse_other_arguments(arguments)?;
    let name = &request.name;
    let text = || required("text", request.text.as_deref());
    let change = match request.action {
        WorkAction::Next => return next(memory, name, Intent::Look),
        WorkAction::Take => return next(memory, name, Intent::Take),
        WorkAction::Report => return finish(memory, request),
        WorkAction::Plan if !request.tasks.is_empty() => return plan_tasks(memory, request),
        WorkAction::Plan => item_notes::replace_plan(memory, name, text()?)?,
        WorkAction::Start => {
            item_notes::start(memory, name, request.branch.as_deref(), request.text.as_deref())?
        }
        WorkAction::Status => item_notes::replace_status(memory, name, text()?)?,
        WorkAction::Log => item_notes::log(memory, name, text()?)?,
        WorkAction::Hold => {
            control::hold(memory, name, request.text.as_deref().unwrap_or(control::NO_REASON))?
        }
        WorkAction::Release => control::release(memory, name)?,
        WorkAction::Close => control::close(memory, name)?,
        WorkAction::Suggest => {
            let topic = required("topic", request.topic.as_deref())?;
            control::suggest(memory, name, request.role.unwrap_or(Role::Worker), topic, text()?)?
        }
    };
    changed(&change)
}

fn required<T>(name: &str, argument: Option<T>) -> Result<T> {
    argument.ok_or_else(|| {
        Error::input(format!("\"{name}\" is missing")).with_hint("this action needs it")
    })
}

fn next(memory: &Memory, slug: &str, intent: Intent) -> Result<Value> {
    let next = take::next(memory, slug, intent, say)?;
    Ok(fit(with_notices(&next, &next.notices)?, Page::CHANGE))
}

fn plan_tasks(memory: &Memory, request: WorkRequest) -> Result<Value> {
    if request.text.is_some() {
        return Err(Error::input("a plan's text and its tasks are replaced one at a time")
            .with_hint("give \"text\" in one call, and \"tasks\" in another"));
    }
    let planned = plan::plan(memory, &request.name, request.tasks)?;
    Ok(fit(with_notices(&planned, &planned.notices)?, Page::CHANGE))
}

fn finish(memory: &Memory, request: WorkRequest) -> Result<Value> {
    let WorkRequest { name, summary, findings, no_findings, conventions, .. } = request;
    let given = required("summary", summary).map(|summary| TaskReport {
        summary,
        findings: findings.into_iter().map(Finding::into).collect(),
        no_findings,
        conventions: conventions.into_iter().map(|given| (given.id, given.word)).collect(),
    });
    let mut reported = report::report(memory, &name, given)?;
    reported.change = lorefile::follow(memory, reported.change);
    Ok(fit(with_notices(&reported, &reported.change.notices)?, Page::CHANGE))
}
