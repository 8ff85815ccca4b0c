//! Before any command: a fresh clone gets its memory, and what a plain fetch brought is merged.

use super::run::{Direction, Request, Run};
use super::survey::{Holding, survey};
use super::{fetch, first_fetch, from_file};
use crate::error::{Error, ErrorKind, Result};
use crate::git::Oid;
use crate::memory::exchange::rulings::Merge;
use crate::memory::{Memory, Notice, Remote, RemoteState};
use crate::step::Step;
use crate::store::refs::{self, MemoryRef};
use crate::store::tracking::Copies;

/// How far a caller lets the start of a command go.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Startup {
    #[default]
    Full,
    /// For `import`, which reads the file itself.
    WithoutFile,
    /// For commands that deal with the remote themselves.
    Skip,
}

/// A failure here never stops the command itself.
#[tracing::instrument(skip_all)]
pub fn start_up(memory: &Memory, startup: Startup) -> Vec<Notice> {
    let mut notices = Vec::new();
    if let Err(error) = bring_in(memory, startup, &mut notices) {
        notices.push(Notice::Failed(error));
    }
    if startup == Startup::Full {
        notices.extend(import_file(memory));
    }
    // Whoever has no name can only read, and a command that needs main says what is wrong with it.
    let _ = from_file::name_author(memory);
    memory.keep_notices_of_agent(&notices);
    notices
}

/// Takes in what a plain pull has brought, on memory's ref or in `.lore.md`.
pub fn after_pull(memory: &Memory) -> Vec<Notice> {
    let mut notices = Vec::new();
    let _ = merge_fetched(memory, &mut notices);
    notices.extend(import_file(memory));
    notices
}

fn import_file(memory: &Memory) -> Vec<Notice> {
    let mut merge = Merge::default();
    from_file::import_reviewed_file(memory, &mut merge);
    merge.notices_with_conflicts()
}

fn bring_in(memory: &Memory, startup: Startup, notices: &mut Vec<Notice>) -> Result<()> {
    merge_fetched(memory, notices)?;
    first_fetch::run_if_due(memory, startup == Startup::Full, notices)
}

/// Merges what a plain `git fetch` or `git pull` has brought from the memory remote.
fn merge_fetched(memory: &Memory, notices: &mut Vec<Notice>) -> Result<()> {
    let git = &memory.git;
    let main = &MemoryRef::Main;
    let Some(remote) = Remote::for_memory(git) else { return Ok(()) };
    let tracking = remote.tracking_ref(main);
    let mut state = RemoteState::load(git);
    let copies = Copies::read(git, &state, &tracking)?;
    let mut latest = copies.latest();
    if copies.has_news() {
        notices.extend(weigh_news(memory, &remote, &copies));
        state = RemoteState::load(git);
        latest = Copies::read(git, &state, &tracking)?.latest();
    }
    let Some(theirs) = follow_branch(memory, &remote, &state, latest)? else { return Ok(()) };
    if let Some(reason) = state.refusal(&tracking, theirs) {
        notices.push(Notice::Failed(Error::input(reason)));
        return Ok(());
    }
    let last_seen = state.merged(&tracking);
    if last_seen == Some(theirs) && git.read_ref(refs::MAIN)?.is_some() {
        if state.lost(&tracking) == Some(theirs) {
            RemoteState::update(git, |state| state.set_restored(&tracking));
        }
        return Ok(());
    }
    let request = Request::in_background(Direction::Pull);
    let mut run = Run::new(memory, &remote, &request);
    if fetch::has_cut_history(memory) || fetch::lacks_blobs(memory, theirs)? {
        fetch::fetch_ref(memory, &remote, run.connection(), main)?;
    }
    if let Err(error) = run.merge_tip(main, theirs, last_seen) {
        if error.kind() == ErrorKind::Damaged {
            let reason = error.with_next_step(Step::as_command);
            RemoteState::update(git, |state| state.set_refused(&tracking, theirs, reason));
        }
        notices.extend(run.report.merge.change.notices);
        return Err(error);
    }
    if run.report.pulled.commits > 0 {
        RemoteState::update(git, |state| state.last_contact = Some(memory.now.as_second()));
        notices.push(Notice::MergedFetch(remote.label(), run.report.pulled.claims));
    }
    notices.extend(run.report.merge.notices_with_conflicts());
    Ok(())
}

/// Decides whether what plain git has fetched is the latest word on the remote.
fn weigh_news(memory: &Memory, remote: &Remote, copies: &Copies<'_>) -> Option<Notice> {
    let git = &memory.git;
    let main = &MemoryRef::Main;
    if copies.is_in_doubt() {
        // A hook leaves the question to the next command.
        if git.is_offline() {
            return None;
        }
        match survey(memory, remote) {
            Ok(Holding::Less) if matches!(remote.last_seen(git, main), Ok(None)) => {
                return Some(Notice::Rewound(remote.label(), remote.their_ref(main)));
            }
            // Merging an earlier commit tells of the rewind.
            Ok(_) => return None,
            // Git's word stands, since there is no other.
            Err(_) => {}
        }
    }
    RemoteState::update(git, |state| state.set_fetched(&remote.tracking_ref(main), copies.fetched));
    None
}

/// The newest of the remote's memory that is here.
/// On an ordinary branch, git's own refspec may have more than `latest`.
fn follow_branch(
    memory: &Memory,
    remote: &Remote,
    state: &RemoteState,
    latest: Option<Oid>,
) -> Result<Option<Oid>> {
    let git = &memory.git;
    let Some(branch_ref) = remote.branch_tracking_ref() else { return Ok(latest) };
    let Some(branch) = git.read_ref(&branch_ref)? else { return Ok(latest) };
    let is_branch_ahead = match latest {
        Some(latest) => latest != branch && git.is_ancestor(latest, branch)?,
        None => true,
    };
    if !is_branch_ahead {
        return Ok(latest);
    }
    let tracking = remote.tracking_ref(&MemoryRef::Main);
    // Git keeps its copy of a branch that the remote has lost.
    if state.lost(&tracking).is_some_and(|lost| git.is_ancestor(branch, lost).unwrap_or(false)) {
        return Ok(latest);
    }
    fetch::CopiesBefore::read(memory, &tracking)?.replace_with(memory, &tracking, Some(branch))?;
    Ok(Some(branch))
}
