//! Jobs: how this tool uses a model, having none. It prepares a prompt and a schema, somebody
//! answers, and the answer is checked and applied in the same way whoever that was.

pub mod answer;
mod capture;
pub mod ledger;
pub mod model;

use std::fs::File;

use serde::Serialize;
use serde_json::Value;

use self::ledger::OPENING;
use crate::error::{Error, IoContext, Result};
use crate::git::LockFile;
use crate::memory::{Change, Memory};
use crate::model::caller::{Agent, Caller};
use crate::support::text::{excerpt, visible};

#[derive(Debug, Serialize)]
pub struct Job {
    /// It says what the job is about, so that nothing is stored until the answer comes.
    pub id: String,
    pub prompt: String,
    pub schema: Value,
}

impl Job {
    /// `item` gives the properties of each entry of the answer's one list.
    pub fn new(id: String, task: &str, list: &str, item: Value) -> Self {
        let names = item.as_object().into_iter().flatten().map(|(name, _)| name);
        let required: Vec<&String> = names.filter(|name| *name != "replaces").collect();
        let items = serde_json::json!({"type": "object", "properties": item, "required": required});
        let schema = serde_json::json!({
            "type": "object",
            "properties": {list: {"type": "array", "items": items}},
            "required": [list],
        });
        let closing = "Answer with one JSON object that fits this schema, and nothing else:";
        Self {
            id,
            prompt: format!("{OPENING}\n\n{}\n\n{closing}\n{schema}\n", visible(task.trim())),
            schema,
        }
    }
}

/// What answers have led to.
#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    /// The jobs that were answered.
    pub jobs: Vec<String>,
    /// What `revert --session` takes, if anything was written.
    pub session: Option<String>,
    #[serde(flatten)]
    pub change: Change,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub verdicts: Vec<String>,
    pub dropped: Vec<Dropped>,
}

#[derive(Debug, Serialize)]
pub struct Dropped {
    pub entry: String,
    pub reason: String,
}

impl Outcome {
    /// One entry's failure costs only that entry, unless it would befall every other too.
    pub fn take(&mut self, writer: &Memory, entry: String, result: Result<Change>) -> Result<bool> {
        use crate::error::ErrorKind::{Denied, Input, NotFound};
        match result {
            Ok(change) => {
                if change.commit.is_some()
                    && let Some(agent) = writer.caller.agent()
                {
                    self.session = Some(agent.session.clone());
                }
                self.change.absorb(Change { notices: Vec::new(), ..change });
                Ok(true)
            }
            Err(error) if matches!(error.kind(), Input | NotFound | Denied) => {
                self.dropped.push(Dropped { entry, reason: error.to_string() });
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }
}

/// Held from a job's start until its answer is applied.
pub fn take_turn(memory: &Memory) -> Result<File> {
    let lock = memory.git.open_lock(LockFile::Job)?;
    lock.try_lock().map_err(|_| {
        Error::repository("another job is running in this clone")
            .with_hint("try again when it has ended")
    })?;
    Ok(lock)
}

/// For a run in the background, which nobody could start again.
pub fn wait_for_turn(memory: &Memory) -> Result<()> {
    memory.git.open_lock(LockFile::Job)?.lock().doing(|| "wait for the job that is running".into())
}

/// The same memory for another agent, whose paths start at the top of the work tree.
pub fn as_agent(memory: &Memory, name: &str, session: &str) -> Result<Memory> {
    let mut other = memory.reopened()?;
    other.caller = Caller::Agent(Agent::new(name, Some(session), None));
    other.go_to_top();
    Ok(other)
}

pub fn unknown(id: &str) -> Error {
    Error::input(format!("there is no job `{}`", excerpt(id, 80)))
        .with_hint("give the id that came with the job")
}
