//! Which tools and arguments a client is told of. Every request to the model pays for the list, so
//! it holds what an agent needs every day. A call of the rest is answered all the same.

use std::path::Path;
use std::sync::Mutex;

use super::tools::{TOOLS, Tool};
use crate::app::{Opening, Startup};
use crate::model::caller::Caller;
use crate::ops::delivery::identity::{Origin, Run};
use crate::ops::jobs::ledger;
use crate::ops::setup;

/// Where a tool is in the short list.
#[derive(Clone, Copy)]
pub enum Listed {
    /// With these arguments.
    Always(&'static [&'static str]),
    /// Where the skills that use it are installed.
    WithWorkLoop,
    /// While the briefing asks for it.
    WhileJobWaits,
    Never,
}

/// A server has one client, and the wording of a step takes no arguments.
static WITHHELD: Mutex<Vec<&str>> = Mutex::new(Vec::new());

pub fn full_list() -> Vec<rmcp::model::Tool> {
    TOOLS.iter().map(|tool| tool.describe(None)).collect()
}

pub fn short_list(run: &Run, origin: &Origin) -> Vec<rmcp::model::Tool> {
    // Without a directory, the user's own skills still count.
    let directory = run.directory(origin, Vec::new()).unwrap_or_default();
    let has_work_loop = setup::has_work_loop(&directory);
    let offer = |tool: &Tool| match tool.listed {
        Listed::Always(arguments) => Some(tool.describe(Some(arguments))),
        Listed::WithWorkLoop if has_work_loop => Some(tool.describe(None)),
        Listed::WhileJobWaits if job_waits(run, origin, &directory) => Some(tool.describe(None)),
        _ => None,
    };
    let mut offered = Vec::new();
    let mut withheld = Vec::new();
    for tool in &TOOLS {
        match offer(tool) {
            Some(description) => offered.push(description),
            None => withheld.push(tool.name),
        }
    }
    if let Ok(mut known) = WITHHELD.lock() {
        *known = withheld;
    }
    offered
}

fn job_waits(run: &Run, origin: &Origin, directory: &Path) -> bool {
    let opening =
        Opening { startup: Startup::Skip, directory: Some(directory), ..Opening::default() };
    let opened = opening.open(|project| Caller::Agent(run.agent(origin, project)));
    opened.is_ok_and(|(memory, _)| ledger::is_waiting_for_agent(&memory))
}

/// Whether the words start with a tool that the client's list came without. No hint may name one.
pub fn is_withheld(call: &str) -> bool {
    WITHHELD.lock().is_ok_and(|names| names.iter().any(|name| call.starts_with(name)))
}
