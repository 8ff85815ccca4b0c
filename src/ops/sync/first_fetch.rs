//! A clone's first word with its remote: when it is due, and what a check does without it.

use super::exchange::sync_with;
use super::run::{Direction, Request};
use super::{from_file, on_branch};
use crate::error::{Error, ErrorKind, Result};
use crate::git::LockFile;
use crate::memory::{Memory, Notice, Remote, RemoteState, Store};
use crate::ops::lorefile;
use crate::store::refs::{self, MemoryRef};
use crate::support::text::one_line;

/// A remote that is out of reach may hold a command up for all of `lore.networkTimeout`.
const SECONDS_BETWEEN_TRIES: u64 = 600;

/// Whether the clone has no memory, and the next command will look for some.
pub fn is_fresh_clone(memory: &Memory) -> Result<bool> {
    let git = &memory.git;
    if git.read_ref(refs::MAIN)?.is_some() {
        return Ok(false);
    }
    if lorefile::is_tracked(memory) {
        return Ok(true);
    }
    let state = RemoteState::load(git);
    let has_asked = state.has_synced || state.first_fetch_failed.is_some();
    Ok(Remote::for_memory(git).is_some() && (!has_asked || is_retry_due(memory, &state)))
}

fn is_retry_due(memory: &Memory, state: &RemoteState) -> bool {
    let is_long_ago =
        |failed: i64| memory.now.as_second().abs_diff(failed) >= SECONDS_BETWEEN_TRIES;
    state.first_fetch_failed.is_some_and(is_long_ago)
}

/// Whether anything in the repository says that it uses `git lore`. No remote is asked.
pub fn shows_use(memory: &Memory) -> bool {
    let git = &memory.git;
    let has_usual_branch = |remote: Remote| {
        let branch = format!("refs/remotes/{}/{}", remote.name, on_branch::USUAL_BRANCH);
        matches!(git.read_ref(&branch), Ok(Some(tip)) if on_branch::looks_like_memory(git, tip))
    };
    git.refs_under("refs/lore/").is_ok_and(|refs| !refs.is_empty())
        || git.remote_ref().is_some()
        || git.settings().remote.is_some()
        || lorefile::is_tracked(memory)
        || Remote::for_memory(git).is_some_and(has_usual_branch)
}

/// For the start of any command.
pub fn run_if_due(memory: &Memory, may_use_file: bool, notices: &mut Vec<Notice>) -> Result<()> {
    let git = &memory.git;
    let is_due = || -> Result<bool> {
        Ok(is_fresh_clone(memory)? || is_retry_due(memory, &RemoteState::load(git)))
    };
    if git.is_offline() || !is_due()? {
        return Ok(());
    }
    let _lock = git.lock(LockFile::Start)?;
    // Another command may have done it meanwhile.
    if !is_due()? {
        return Ok(());
    }
    let has_file = from_file::has_only_file(memory)?;
    let was_told = RemoteState::load(git).first_fetch_failed.is_some();
    if let Some(remote) = Remote::for_memory(git) {
        match pull(memory, &remote, notices) {
            // Most repositories have no memory, and that is no news there.
            Ok(Found::Nothing) if has_file => notices.push(Notice::NoMemoryOn(remote.label())),
            Err(error) if has_file || !was_told => notices.push(remark(&error)),
            Ok(_) | Err(_) => {}
        }
    }
    if may_use_file {
        start_from_file(memory, notices)?;
    }
    Ok(())
}

/// For `init`: adopts the remote's memory if it can be had without a prompt, and else starts from
/// the file. It asks a remote that had none before too.
pub fn adopt(memory: &Memory, notices: &mut Vec<Notice>) -> Result<()> {
    let git = &memory.git;
    let _lock = git.lock(LockFile::Start)?;
    if git.read_ref(refs::MAIN)?.is_some() && RemoteState::load(git).first_fetch_failed.is_none() {
        return Ok(());
    }
    if let Some(remote) = Remote::for_memory(git) {
        match pull(memory, &remote, notices) {
            Ok(Found::Memory) => return Ok(()),
            Ok(Found::Nothing) => notices.push(Notice::NoMemoryOn(remote.label())),
            Err(error) => notices.push(remark(&error)),
        }
    }
    start_from_file(memory, notices)
}

/// For a check, which must not pass for want of notes. It fetches the team's memory unless that has
/// succeeded before, and fails if it cannot.
pub fn require_teams_memory(memory: &Memory) -> Result<Vec<Notice>> {
    let mut notices = Vec::new();
    let Some(remote) = Remote::for_memory(&memory.git) else { return Ok(notices) };
    if memory.store != Store::Project || has_fetched(memory, &remote)? {
        return Ok(notices);
    }
    // A dry run needs memory to rehearse on.
    let mut fetcher = memory.reopened()?;
    fetcher.dry_run = false;
    pull(&fetcher, &remote, &mut notices).map_err(|error| {
        let error =
            error.at("nothing was checked, since this clone could not get the team's memory");
        if error.kind() != ErrorKind::Remote {
            return error;
        }
        error.with_hint(
            "run it again where `git fetch` works without a prompt; in CI, keep the credentials \
             of the checkout",
        )
    })?;
    Ok(notices)
}

/// Whether the remote's memory was ever merged here, or the remote has said that it has none.
fn has_fetched(memory: &Memory, remote: &Remote) -> Result<bool> {
    let main = &MemoryRef::Main;
    let state = RemoteState::load(&memory.git);
    if state.merged(&remote.tracking_ref(main)).is_some() {
        return Ok(true);
    }
    Ok(state.has_synced && remote.last_seen(&memory.git, main)?.is_none())
}

enum Found {
    Memory,
    Nothing,
}

fn pull(memory: &Memory, remote: &Remote, notices: &mut Vec<Notice>) -> Result<Found> {
    let git = &memory.git;
    let outcome = sync_with(memory, remote, &Request::in_background(Direction::Pull));
    if outcome.is_err() && !memory.dry_run {
        RemoteState::update(git, |state| state.first_fetch_failed = Some(memory.now.as_second()));
    }
    let sync = outcome?;
    let is_news = sync.pulled.commits > 0;
    if is_news {
        notices.push(Notice::Adopted(sync.remote, sync.pulled.claims, sync.pulled.commits));
    }
    notices.extend(sync.merge.notices_with_conflicts());
    if is_news || remote.last_seen(git, &MemoryRef::Main)?.is_some() {
        return Ok(Found::Memory);
    }
    Ok(Found::Nothing)
}

fn start_from_file(memory: &Memory, notices: &mut Vec<Notice>) -> Result<()> {
    if from_file::has_only_file(memory)? {
        notices.extend(lorefile::start_from_file(memory)?);
    }
    Ok(())
}

fn remark(error: &Error) -> Notice {
    // The hint of a remote's failure is to run the command again, and that would not ask again.
    if error.kind() == ErrorKind::Remote {
        return Notice::Remark(one_line(&error.to_string()));
    }
    Notice::Failed(error.clone())
}
