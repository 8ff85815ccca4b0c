//! Which tools and arguments a client is told of. Every request to the model pays for the list, so
//! it holds what an agent needs every day. A call of the rest is answered all the same.

use std::path::Path;

use super::tools::{Listed, TOOLS, Tool};
use super::withheld;
use crate::app::Opening;
use crate::model::caller::Caller;
use crate::ops::delivery::identity::{Origin, Run};
use crate::ops::jobs::ledger;
use crate::ops::setup;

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
    let mut left_out = Vec::new();
    for tool in &TOOLS {
        match offer(tool) {
            Some(description) => offered.push(description),
            None => left_out.push(tool.name),
        }
    }
    withheld::remember(left_out);
    offered
}

fn job_waits(run: &Run, origin: &Origin, directory: &Path) -> bool {
    let opening = Opening { directory: Some(directory), ..Opening::as_is() };
    let opened = opening.open(|project| Caller::Agent(run.agent(origin, project)));
    opened.is_ok_and(|(memory, _)| ledger::is_waiting_for_agent(&memory))
}
