//! What a sync does to main between its pull and its push, with no person's act.

use super::run::{Direction, Run};
use crate::error::Result;
use crate::memory::exchange::share;
use crate::memory::{Change, Notice};
use crate::ops::ingest;

impl Run<'_> {
    /// A failure here holds up no sync.
    pub fn keep_up(&mut self) {
        let memory = self.memory;
        if memory.dry_run || self.is_purge() {
            return;
        }
        // A sync with nothing to pull must not pay for an index.
        let boards =
            if self.report.pulled.commits > 0 { memory.boards() } else { Ok(Default::default()) };
        let boards = boards.map(|boards| {
            Change::default()
                .with_notices(boards.iter().flat_map(|(slug, it)| it.taken_twice(slug)))
        });
        self.report_on("tasks were not checked", boards);
        if self.request.direction != Direction::Pull {
            let shared = share::catch_up(memory).map(|_| Change::default());
            self.report_on("agents' notes were not shared", shared);
        }
        if memory.git.settings().auto_ingest {
            let ingested = ingest::follow_default_branch(memory).map(|change| {
                let notice = Notice::Ingested(change.claims.len());
                Change::default().with_notices(change.commit.map(|_| notice))
            });
            self.report_on("`lore.autoIngest` failed", ingested);
        }
    }

    fn report_on(&mut self, failure: &str, outcome: Result<Change>) {
        match outcome {
            Ok(change) => self.tell(change.notices),
            Err(error) => self.tell([Notice::Skipped(failure.to_owned(), error)]),
        }
    }
}
