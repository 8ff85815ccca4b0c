//! The check commands that this clone lets agents run.

use crate::error::Result;
use crate::evidence::check::{self, ALLOW_KEY};
use crate::memory::Memory;
use crate::model::Field;

/// Puts the command on the list or takes it off. Returns whether that changed the list.
pub fn set_allowed(memory: &Memory, command: &str, allowed: bool) -> Result<bool> {
    memory.caller.require_person("allow")?;
    let command = Field::COMMAND.accept(command)?;
    let changes = check::is_allowed(&memory.git, &command) != allowed;
    match allowed {
        _ if !changes || memory.dry_run => {}
        true => memory.git.add_config(ALLOW_KEY, &command)?,
        false => memory.git.remove_config(ALLOW_KEY, &command)?,
    }
    Ok(changes)
}
