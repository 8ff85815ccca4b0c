//! Which tools a client is told of. Every session pays for the list, so the work loop's tool is in
//! it only where the skills that use it are installed.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::ops::setup;

pub const WORK_TOOL: &str = "memory_work";

/// A server has one client, and the wording of a step takes no arguments.
static LACKS_WORK_TOOL: AtomicBool = AtomicBool::new(false);

/// The tool to leave out of the list for a client that works in this directory.
pub fn withhold(directory: &Path) -> Option<&'static str> {
    let has_work_loop = setup::has_work_loop(directory);
    LACKS_WORK_TOOL.store(!has_work_loop, Ordering::Relaxed);
    if has_work_loop { None } else { Some(WORK_TOOL) }
}

/// Whether the client's list came without that tool, so that no hint may name it.
pub fn lacks_work_tool() -> bool {
    LACKS_WORK_TOOL.load(Ordering::Relaxed)
}
