//! The tools that the client's list came without. No hint may name one.

use std::sync::Mutex;

/// A server has one client, and the wording of a step takes no arguments.
static NAMES: Mutex<Vec<&str>> = Mutex::new(Vec::new());

pub fn remember(names: Vec<&'static str>) {
    if let Ok(mut known) = NAMES.lock() {
        *known = names;
    }
}

/// Whether the words start with such a tool.
pub fn is_withheld(call: &str) -> bool {
    NAMES.lock().is_ok_and(|names| names.iter().any(|name| call.starts_with(name)))
}
