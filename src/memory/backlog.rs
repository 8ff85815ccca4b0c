//! Starting the process that gives new notes their vectors, so that no read or write waits for it.

use std::process::Command;

use super::{Memory, Store};
use crate::git::LockFile;
use crate::search::embedding;
use crate::support::process;

impl Memory {
    /// Nothing is lost if it cannot start: notes are found by words, and the next search tries
    /// again.
    pub fn embed_in_background(&self) {
        if self.dry_run || !embedding::is_available() {
            return;
        }
        let Some(program) = process::own_program() else { return };
        // A process that is at work goes on until nothing is left.
        if !self.git.open_lock(LockFile::Vectors).is_ok_and(|lock| lock.try_lock().is_ok()) {
            return;
        }
        let mut command = Command::new(program);
        command.args(["embeddings", "update"]);
        command.args(match self.store {
            Store::Project => None,
            Store::Personal => Some("--personal"),
            Store::Global => Some("--global"),
        });
        command.current_dir(&self.current_dir);

        if let Ok(mut child) = process::spawn_detached(&mut command) {
            // A server lives on, and must collect it.
            let _ = std::thread::Builder::new().spawn(move || child.wait());
        }
    }
}
