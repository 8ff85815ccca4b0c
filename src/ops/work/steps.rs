//! Recording a step of the work on main, whoever takes it.

use crate::error::Result;
use crate::git::Oid;
use crate::memory::Memory;
use crate::memory::board::Board;
use crate::model::{Event, TaskStep, WorkStep};
use crate::store::refs::MemoryRef;
use crate::store::{Message, Transaction};
use crate::support::text::excerpt;

/// Runs under the writers' lock, which is what makes taking a task exclusive.
pub fn on_board<T>(
    memory: &Memory,
    slug: &str,
    title: &str,
    mut change: impl FnMut(&mut Transaction<'_>, Board) -> Result<T>,
) -> Result<(Option<Oid>, T)> {
    let (committed, outcome) = memory.transact(&MemoryRef::Main, &[], |transaction| {
        let board = Board::read(&transaction.view, slug)?;
        Ok((Message::new(excerpt(title, 100)), change(transaction, board)?))
    })?;
    Ok((committed.commit, outcome))
}

pub fn event(memory: &Memory, step: WorkStep, text: Option<String>) -> Result<Event<TaskStep>> {
    memory.event(TaskStep { step, reason: text, ..TaskStep::default() })
}
