//! The check commands that this clone lets agents run.

use super::Lore;
use crate::error::Result;
use crate::evidence::check::{self, ALLOW_KEY};
use crate::model::Field;

impl Lore {
    /// Puts the command on the list or takes it off. Returns whether that changed the list.
    pub fn set_allowed(&self, command: &str, allowed: bool) -> Result<bool> {
        self.caller.require_person("allow")?;
        let command = Field::COMMAND.accept(command)?;
        let changes = check::is_allowed(&self.git, &command) != allowed;
        match allowed {
            _ if !changes || self.dry_run => {}
            true => self.git.add_config(ALLOW_KEY, &command)?,
            false => self.git.remove_config(ALLOW_KEY, &command)?,
        }
        Ok(changes)
    }
}
