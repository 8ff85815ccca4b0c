//! The check commands that this clone lets agents run.

use crate::code::anchors::check::{self, ALLOW_KEY};
use crate::error::Result;
use crate::memory::Memory;
use crate::model::Field;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    Allow,
    Withdraw,
}

/// Returns whether that changed the list.
pub fn set_allowed(memory: &Memory, command: &str, permission: Permission) -> Result<bool> {
    memory.caller.require_person("allow")?;
    let command = Field::COMMAND.accept(command)?;
    let is_allowed = check::is_allowed(&memory.git, &command);
    let changes = match permission {
        Permission::Allow => !is_allowed,
        Permission::Withdraw => is_allowed,
    };
    if changes && !memory.dry_run {
        match permission {
            Permission::Allow => memory.git.add_config(ALLOW_KEY, &command)?,
            Permission::Withdraw => memory.git.remove_config(ALLOW_KEY, &command)?,
        }
    }
    Ok(changes)
}

/// The list as it is on disk now.
pub fn allowed(memory: &Memory) -> Result<Vec<String>> {
    Ok(check::allowed(&memory.git.reopen()?))
}
