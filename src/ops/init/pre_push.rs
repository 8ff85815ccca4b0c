//! The pre-push hook: putting it beside the user's own, taking it out, and what it does.

use std::fs;
use std::path::Path;

use super::pushed_branches;
use crate::error::Result;
pub use crate::git::push_hook::{Place, is_live, place};
use crate::git::{Git, Mode};
use crate::memory::exchange::{share, unpromoted};
use crate::memory::troubles::TroubleKind;
use crate::memory::{Memory, Notice, Remote};
use crate::ops::door::{Door, Underway};
use crate::ops::sync::{Direction, Holding, Request, Sync};
use crate::ops::{lorefile, sync};
use crate::store::refs::MemoryRef;
use crate::support::files::{self, OnPath};

/// Reads no input, never fails, and is silent where the binary is missing.
pub const LINE: &str =
    r#"if command -v git-lore >/dev/null 2>&1; then git-lore pre-push "$1" </dev/null || true; fi"#;
const SIGNATURE: &str = "# Installed by `git lore init`; `git lore deinit` takes it out.";
const USERS_HOOK: &str = "pre-push.before-lore";
/// Words by which the hooks that these tools generate are known.
const HOOK_MANAGERS: [&str; 4] = ["lefthook", "husky", "pre-commit.com", "overcommit"];

/// Writes our hook. One that was there is moved aside unchanged, and runs first.
/// Returns whether another tool generated that one, and so may write over ours.
pub fn install(git: &Git, path: &Path) -> Result<bool> {
    let users_hook = path.with_file_name(USERS_HOOK);
    let displaces = path.symlink_metadata().is_ok() && !is_ours(path)?;
    let users_script = read_script(if displaces { path } else { &users_hook })?;
    let write = || {
        if displaces {
            move_aside(path, &users_hook)?;
        }
        git.sharing().replace_synced(path, script(&users_script).as_bytes(), Mode::Executable)
    };
    write().on("write", path)?;
    Ok(HOOK_MANAGERS.iter().any(|tool| users_script.contains(tool)))
}

fn move_aside(path: &Path, users_hook: &Path) -> std::io::Result<()> {
    // An earlier hook that was moved aside has been replaced since. It is kept all the same.
    if users_hook.symlink_metadata().is_ok() {
        let spare = (1..)
            .map(|number| path.with_file_name(format!("{USERS_HOOK}.{number}")))
            .find(|spare| spare.symlink_metadata().is_err());
        fs::rename(users_hook, spare.unwrap_or_default())?;
    }
    fs::rename(path, users_hook)
}

fn script(users_script: &str) -> String {
    let interpreter = users_script.lines().next().and_then(|line| line.strip_prefix("#!"));
    let is_shell = |command: &str| {
        command.split([' ', '/']).any(|word| ["sh", "bash", "dash", "zsh"].contains(&word))
    };
    // A script that tells by its own name which hook it is must keep that name.
    let mentions = |words: &[&str]| words.iter().any(|word| users_script.contains(word));
    // One that looks for its own file, or asks whether it is sourced, must run as that file.
    let needs_name =
        mentions(&["$0", "${0"]) && !mentions(&["BASH_SOURCE", "readlink", "realpath"]);
    let run = match interpreter {
        Some(shell) if needs_name && is_shell(shell) => {
            format!(r#"{shell} -c '. "$0.before-lore"' "$0" "$@""#)
        }
        _ => r#""$0.before-lore" "$@""#.to_owned(),
    };
    format!(
        "#!/bin/sh\n{SIGNATURE}\nif [ -x \"$0.before-lore\" ]; then {run} || exit; fi\n{LINE}\n"
    )
}

/// Takes our hook out and puts the user's back. Returns whether ours was there.
pub fn remove(path: &Path) -> Result<bool> {
    if !is_ours(path)? {
        return Ok(false);
    }
    let users_hook = path.with_file_name(USERS_HOOK);
    let removed = if users_hook.symlink_metadata().is_ok() {
        fs::rename(users_hook, path)
    } else {
        fs::remove_file(path)
    };
    removed.map(|()| true).on("remove", path)
}

pub fn is_ours(path: &Path) -> Result<bool> {
    Ok(read_script(path)?.contains(SIGNATURE))
}

/// Empty if there is no such file.
fn read_script(path: &Path) -> Result<String> {
    let bytes = files::read_if_present(path).on("read", path);
    let bytes = bytes.map_err(|error| {
        error.with_hint("make it readable or move it away, and run the command again")
    })?;
    Ok(String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned())
}

/// Carries main to the memory remote beside a push of code. It only ever reports.
///
/// `push_args` are the arguments of that `git push`, which git does not pass to a hook.
pub fn push_with_code(mut memory: Memory, pushed_to: &str, push_args: &[String]) -> Vec<Notice> {
    // The code's push waits no longer for a lock than for the remote.
    let limit = memory.git.settings().network_timeout;
    memory.git = memory.git.waiting_at_most(limit);
    let Some(remote) = Remote::for_memory(&memory.git) else { return Vec::new() };

    // A push that carries memory itself would find the ref moved, and fail.
    let carries_memory = push_args
        .iter()
        .any(|arg| arg == "--mirror" || arg.contains("refs/lore/") || arg.contains("refs/*"))
        || memory.git.settings().mirrors.iter().any(|mirror| mirror == pushed_to);
    let is_for_team = pushed_to == remote.address || memory.git.settings().remote.is_some();
    if !is_for_team
        || carries_memory && pushed_to == remote.address
        || push_args.iter().any(|arg| is_dry_run_flag(arg))
    {
        return Vec::new();
    }
    let mut notices = Vec::new();
    if let Err(error) = share::catch_up(&memory) {
        notices.push(Notice::Skipped("agents' notes were not shared".into(), error));
    }
    let underway = pushed_branches::underway(&memory.git, pushed_to, push_args);
    if needs_sync(&memory, &remote, &underway) {
        notices.extend(push_main(&memory, underway));
    }
    notices.extend(lorefile::retracted::notices(&memory));
    notices.extend(unpromoted::left_behind(&memory, &[]));
    notices
}

/// `--dry-run`, which git lets one shorten, or `-n` among other short flags.
fn is_dry_run_flag(arg: &str) -> bool {
    // What follows `-o` is its value.
    let is_short_flags = arg.starts_with('-') && !arg.starts_with("--") && !arg.starts_with("-o");
    arg.starts_with("--dr") || is_short_flags && arg.contains('n')
}

fn needs_sync(memory: &Memory, remote: &Remote, underway: &Underway) -> bool {
    if !matches!(sync::unpushed(memory, remote), Ok(0)) || memory.has_failed(TroubleKind::Sync) {
        return true;
    }
    // This push may bring the code that a claim has waited for.
    let refname = &MemoryRef::Main;
    let Ok(theirs) = remote.last_seen(&memory.git, refname) else { return true };
    let door = Door { memory, remote, refname, theirs, underway: Some(underway) };
    if !matches!(door.has_news(), Ok(false)) {
        return true;
    }
    // A plain fetch does not show that the remote has lost its memory, so it is asked.
    // If it is out of reach, nothing is known to be missing there.
    sync::survey(memory, remote).is_ok_and(|holding| holding != Holding::Same)
}

fn push_main(memory: &Memory, underway: Underway) -> Vec<Notice> {
    let request = Request { underway: Some(underway), ..Request::in_background(Direction::Both) };
    match sync::sync_unattended(memory, None, &request) {
        Ok(Sync { merge, remote, pushed, .. }) => {
            let mut notices = Vec::new();
            if pushed.commits > 0 {
                notices.push(Notice::Pushed(remote, pushed.commits));
            }
            notices.extend(merge.notices_with_conflicts());
            notices
        }
        Err(error) => vec![Notice::NotPushed(error)],
    }
}
