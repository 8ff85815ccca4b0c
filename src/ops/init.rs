//! Starting a repository's memory.

use super::{Change, Lore};
use crate::error::Result;
use crate::store::Message;
use crate::store::refs::Line;

impl Lore {
    /// Creates main if it is not there.
    pub fn start_main(&self) -> Result<Change> {
        let (committed, ()) = self.transact(&Line::Main, &[], |transaction| {
            transaction.ensure_started()?;
            Ok((Message::new("Start the memory"), ()))
        })?;
        Ok(Change::new(committed, &self.checker()))
    }
}
