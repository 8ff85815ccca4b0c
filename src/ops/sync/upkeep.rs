//! What a sync does to main between its pull and its push, with no person's act.

use super::run::{Direction, Run};
use crate::error::Result;
use crate::memory::exchange::share;
use crate::memory::{Memory, Notice};
use crate::ops::ingest;

impl Run<'_> {
    /// A failure here holds up no sync.
    pub fn keep_up(&mut self) {
        let memory = self.memory;
        if memory.dry_run || self.is_purge() {
            return;
        }
        // A sync with nothing to pull must not pay for an index.
        if self.report.pulled.commits > 0 {
            self.report_on("tasks were not checked", clashes_of_tasks(memory));
        }
        if self.request.direction != Direction::Pull {
            let shared = share::catch_up(memory).map(|_| Vec::new());
            self.report_on("agents' notes were not shared", shared);
        }
        if memory.git.settings().auto_ingest {
            self.report_on("`lore.autoIngest` failed", ingest_default_branch(memory));
        }
    }

    fn report_on(&mut self, failure: &str, outcome: Result<Vec<Notice>>) {
        match outcome {
            Ok(notices) => self.tell(notices),
            Err(error) => self.tell([Notice::Skipped(failure.to_owned(), error)]),
        }
    }
}

fn clashes_of_tasks(memory: &Memory) -> Result<Vec<Notice>> {
    let boards = memory.boards()?;
    Ok(boards.iter().flat_map(|(slug, board)| board.clashes(slug)).collect())
}

fn ingest_default_branch(memory: &Memory) -> Result<Vec<Notice>> {
    let change = ingest::follow_default_branch(memory)?;
    if change.commit.is_none() {
        return Ok(Vec::new());
    }
    Ok(vec![Notice::Ingested(change.claims.len())])
}
