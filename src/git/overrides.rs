//! The settings of `git -c` and `--config-env`, which git passes on in a variable that gix does not
//! read.

use std::process::Command;

use gix::bstr::{BString, ByteSlice};

use super::process;
use crate::error::Result;

/// The settings as `KEY=VALUE`, or `KEY` alone. `locate` points a git command at the repository.
///
/// Git lists them, so its quoting, its order and its includes hold.
/// Without the variable, nothing is run.
pub(super) fn from_command_line(
    locate: impl FnOnce(&mut Command) -> &mut Command,
) -> Result<Vec<BString>> {
    if std::env::var_os("GIT_CONFIG_PARAMETERS").is_none_or(|given| given.is_empty()) {
        return Ok(Vec::new());
    }
    let mut command = Command::new("git");
    locate(&mut command)
        .args(["config", "--list", "--null", "--show-scope"])
        .env_remove("GIT_CONFIG");
    let listing = process::capture(command, None)?;
    let fields: Vec<&[u8]> = listing.split_str("\0").collect();
    let mut given = Vec::new();
    for &[scope, setting] in fields.as_chunks().0 {
        // A line feed parts the key from the value.
        let key = setting.split_once_str("\n").map_or(setting, |(key, _)| key);
        // gix would cut a key with `=` short. Only a subsection can hold the sign.
        if scope == b"command" && !key.contains(&b'=') {
            given.push(setting.replacen("\n", "=", 1).into());
        }
    }
    Ok(given)
}

/// Whether the caller has passed settings in the environment, in either of git's two ways.
pub(super) fn are_given() -> bool {
    ["GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT"]
        .iter()
        .any(|name| std::env::var_os(name).is_some())
}
