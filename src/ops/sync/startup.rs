//! What happens before any command: a fresh clone gets its memory, and what a plain fetch brought is merged.

use super::exchange::{self, Options, Sync};
use super::{fetch, pull};
use crate::error::{ErrorKind, Result};
use crate::git::{Commit, NewCommit, Oid, Pack};
use crate::loremd::FILE_NAME;
use crate::memory::incoming::Listing;
use crate::memory::report::describe;
use crate::memory::rulings::Merge;
use crate::memory::{Memory, Remote, RemoteState};
use crate::ops::lorefile;
use crate::store::refs::{self, MemoryRef};
use crate::support::text::{count, one_line};

/// How far a caller lets the start of a command go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Startup {
    Full,
    /// For `import`, which reads the file itself.
    WithoutFile,
}

/// Returns what the user should be told. A failure here never stops the command itself.
pub fn start_up(memory: &Memory, startup: Startup) -> Vec<String> {
    let mut notices = Vec::new();
    let outcome =
        merge_fetched(memory, &mut notices).and_then(|()| match is_fresh_clone(memory)? {
            true => first_fetch(memory, startup, &mut notices),
            false => Ok(()),
        });
    notices.extend(
        outcome
            .err()
            .map(|error| describe(&if memory.is_global { error.in_global_store() } else { error })),
    );
    if startup == Startup::Full {
        let mut sync = Sync::default();
        import_reviewed_file(memory, &mut sync.merge);
        notices.extend(sync.merge.notices_with_conflicts());
    }
    // Whoever has no name can only read, and a command that needs main says what is wrong with it.
    let _ = put_name_to_start(memory);
    notices
}

/// Imports the default branch's file. A file that cannot be read holds nothing else up.
pub fn import_reviewed_file(memory: &Memory, merge: &mut Merge) {
    match lorefile::import_default_branch(memory) {
        Ok(None) => {}
        Ok(Some(imported)) => {
            let changed = imported.change.claims.len();
            merge.change.notices.extend((changed > 0).then(|| {
                format!(
                    "imported {FILE_NAME} from the default branch: {} changed",
                    count(changed, "claim")
                )
            }));
            merge.change.absorb(imported.change);
            merge.rulings.decisions.extend(imported.rulings.decisions);
            merge.rulings.conflicts.extend(imported.rulings.conflicts);
        }
        Err(error) => merge.change.notices.push(describe(&error)),
    }
}

/// Gives an author to a start that was made while git knew no user, before anything builds on it
/// or it is pushed: servers refuse a placeholder anywhere in a history.
pub fn put_name_to_start(memory: &Memory) -> Result<()> {
    let is_nameless = |start: &Commit| start.parents.is_empty() && start.author.is_placeholder();
    let Some(start) = MemoryRef::Main.tip(&memory.git)?.filter(is_nameless) else { return Ok(()) };
    let (author, committer) = &memory.git.identity()?;
    let (mut writer, mut pack) = (memory.git.writer()?, Pack::new(&memory.git));
    let named =
        NewCommit { tree: start.tree, parents: &[], author, committer, message: &start.message };
    let named = writer.add_commit(&mut pack, &named)?;
    writer.store(pack)?;
    writer.swap_ref(refs::MAIN, Some(start.id), named, "lore: name the author").map(drop)
}

pub fn is_fresh_clone(memory: &Memory) -> Result<bool> {
    Ok(memory.git.read_ref(refs::MAIN)?.is_none() && fetch::tracks_lore_file(memory))
}

/// Adopts the remote's memory if it can be had without a prompt, and else starts from the file.
pub fn first_fetch(memory: &Memory, startup: Startup, notices: &mut Vec<String>) -> Result<()> {
    let _lock = memory.git.lock("start.lock")?;
    if memory.git.read_ref(refs::MAIN)?.is_some() {
        return Ok(());
    }
    if let Some(remote) = Remote::for_memory(&memory.git) {
        match exchange::sync(
            memory,
            &remote,
            &Options {
                push: false,
                attended: false,
                listing: Listing::Nothing,
                ..Options::default()
            },
        ) {
            Ok(sync) if sync.pulled.commits > 0 => {
                let (claims, commits) =
                    (count(sync.pulled.claims, "claim"), count(sync.pulled.commits, "commit"));
                notices.push(format!(
                    "fetched the team's memory from {}: {claims} in {commits}",
                    sync.remote
                ));
                notices.extend(sync.merge.change.notices);
                return Ok(());
            }
            Ok(sync) => notices.push(format!("{} has no memory yet", sync.remote)),
            Err(error) => notices.push(one_line(&error.to_string())),
        }
    }
    if startup == Startup::Full && fetch::tracks_lore_file(memory) {
        notices.extend(lorefile::start_from_file(memory)?);
    }
    Ok(())
}

/// Merges what a plain `git fetch` or `git pull` has brought from the memory remote.
fn merge_fetched(memory: &Memory, notices: &mut Vec<String>) -> Result<()> {
    let Some(remote) = Remote::for_memory(&memory.git) else { return Ok(()) };
    let tracking = remote.tracking_ref(&MemoryRef::Main);
    let state = RemoteState::load(&memory.git);
    let last_seen = state.merged(&tracking);
    let Some(theirs) = fetched_tip(memory, &remote)? else { return Ok(()) };
    if let Some(reason) = state.refusal(&tracking, theirs) {
        notices.push(reason.to_owned());
    } else if last_seen != Some(theirs) || memory.git.read_ref(refs::MAIN)?.is_none() {
        if fetch::has_cut_history(memory) || fetch::lacks_blobs(memory, theirs)? {
            fetch::fetch_ref(
                memory,
                &remote,
                remote.connect(&memory.git, false),
                &MemoryRef::Main,
            )?;
        }
        let mut sync = Sync::default();
        let options = Options { listing: Listing::Nothing, ..Options::default() };
        if let Err(error) = pull::merge_tip(
            memory,
            &remote,
            &MemoryRef::Main,
            theirs,
            last_seen,
            &options,
            &mut sync,
        ) {
            if matches!(error.kind(), ErrorKind::Damaged) {
                RemoteState::update(&memory.git, |state| {
                    state.set_refused(&tracking, theirs, describe(&error))
                });
            }
            return Err(error);
        }
        if sync.pulled.commits > 0 {
            RemoteState::update(&memory.git, |state| {
                state.last_contact = Some(memory.now.as_second())
            });
            notices.push(format!(
                "merged what git fetched from {}: {}",
                remote.label(),
                count(sync.pulled.claims, "new claim")
            ));
        }
        notices.extend(sync.merge.notices_with_conflicts());
    }
    Ok(())
}

/// The newest of the remote's memory that is here. On an ordinary branch, git's own refspec may have it.
fn fetched_tip(memory: &Memory, remote: &Remote) -> Result<Option<Oid>> {
    let tracked = memory.git.read_ref(&remote.tracking_ref(&MemoryRef::Main))?;
    let Some(branch) =
        remote.branch_tracking_ref().map(|name| memory.git.read_ref(&name)).transpose()?.flatten()
    else {
        return Ok(tracked);
    };
    if tracked == Some(branch)
        || tracked.map_or(Ok(false), |tracked| {
            memory.git.is_ancestor(tracked, branch).map(|ahead| !ahead)
        })?
    {
        return Ok(tracked);
    }
    memory.git.writer()?.swap_ref(
        &remote.tracking_ref(&MemoryRef::Main),
        tracked,
        branch,
        "lore: follow the branch",
    )?;
    Ok(Some(branch))
}
