//! Settings for what belongs to the user and to no repository.

use std::process::Command;

use super::process;
use crate::error::{Error, Result};
use crate::support::text::excerpt;

const KEEP_SESSIONS: &str = "lore.keepSessions";

/// For how many days sessions are kept. `None` for ever.
pub fn days_to_keep_sessions() -> Result<Option<u32>> {
    let mut command = Command::new("git");
    // No repository has a say: its setting would erase the sessions of every other project.
    command.env("GIT_DIR", "/dev/null/none").env_remove("GIT_CONFIG");
    command.args(["config", "--default", "0", "--get", KEEP_SESSIONS]);
    let value = process::capture(command, None)?;
    let value = String::from_utf8_lossy(&value);
    let days: u32 = value.trim().parse().map_err(|_| {
        Error::input(format!(
            "bad setting: {KEEP_SESSIONS} is `{}`, and must be a whole number of days",
            excerpt(&value, 80)
        ))
        .with_hint(format!("set it like `git config --global --replace-all {KEEP_SESSIONS} 90`"))
    })?;
    if days == 0 {
        return Ok(None);
    }
    Ok(Some(days))
}

/// The `http.proxy` that git would use for the URL, if one is set.
#[cfg(feature = "embeddings")]
pub fn proxy_for(url: &str) -> Result<Option<String>> {
    const NOT_SET: i32 = 1;
    let mut command = Command::new("git");
    command.args(["config", "--get-urlmatch", "http.proxy", url]);
    let output = process::output(command, None)?;
    if output.status.code() == Some(NOT_SET) {
        return Ok(None);
    }
    Ok(Some(String::from_utf8_lossy(&process::succeeded(output)?).trim().to_owned()))
}
