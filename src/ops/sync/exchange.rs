//! Fetch, merge by the ladder, push.

use std::time::Duration;

use serde::Serialize;

use super::pull::{self, Theirs};
use super::{agents, fetch, startup};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Commit, Oid, Pushed};
use crate::memory::incoming::{self, Listing};
use crate::memory::rulings::Merge;
use crate::memory::{Memory, Remote, RemoteState, admit, scrub};
use crate::ops::lorefile;
use crate::store::layout::Item;
use crate::store::refs::{self, MemoryRef};
use crate::store::{purged, tree};

/// Each round of a race has a winner, so this is about the number of clones that may push at once.
const PUSH_ATTEMPTS: u64 = 200;
/// How servers say that another push held the ref.
const BUSY: [&str; 4] = ["cannot lock", "failed to lock", ".lock'", "failed to update ref"];

#[derive(Debug, Clone)]
pub struct Options {
    pub pull: bool,
    pub push: bool,
    /// Agents whose refs travel too.
    pub agents: Vec<String>,
    /// Somebody can answer a prompt and will wait.
    pub attended: bool,
    pub listing: Listing,
    /// A purge may replace the remote's history, and takes in what it is about to remove.
    pub purging: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            pull: true,
            push: true,
            agents: Vec::new(),
            attended: true,
            listing: Listing::ChangedClaims,
            purging: false,
        }
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Sync {
    #[serde(flatten)]
    pub merge: Merge,
    pub remote: String,
    pub pulled: Traffic,
    pub pushed: Traffic,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Traffic {
    pub commits: usize,
    /// Claims that the receiving side had never held.
    pub claims: usize,
}

pub fn sync(memory: &Memory, remote: &Remote, options: &Options) -> Result<Sync> {
    let mut sync = Sync { remote: remote.label(), ..Sync::default() };
    exchange(memory, remote, &MemoryRef::Main, options, &mut sync)?;
    let pushed_on_main = sync.pushed;
    for name in &options.agents {
        let name = refs::find_agent(&memory.git, name)?
            .unwrap_or_else(|| crate::model::caller::ref_segment(name));
        exchange(memory, remote, &MemoryRef::Agent(name), options, &mut sync)?;
    }
    if !options.push || memory.dry_run {
        return Ok(sync);
    }
    // A purge may have landed while the agents' refs were on their way.
    if options.pull && sync.pushed != pushed_on_main {
        exchange(memory, remote, &MemoryRef::Main, options, &mut sync)?;
    }
    match agents::purge_remote_agents(memory, remote, options) {
        Ok(notice) => sync.merge.change.notices.extend(notice),
        Err(error) if options.purging => return Err(error),
        Err(error) => sync
            .merge
            .change
            .notices
            .push(format!("an agent's ref may still hold purged text: {error}")),
    }
    scrub::release_rewritten(memory)?;
    Ok(sync)
}

/// Fetches, merges and pushes one ref, and starts again when another clone has pushed first.
fn exchange(
    memory: &Memory,
    remote: &Remote,
    refname: &MemoryRef,
    options: &Options,
    sync: &mut Sync,
) -> Result<()> {
    let tracking = remote.tracking_ref(refname);
    let mut race = Race::default();
    loop {
        let last_seen =
            RemoteState::load(&memory.git).merged(&tracking).or(memory.git.read_ref(&tracking)?);
        let fetched = fetch::fetch_ref(
            memory,
            remote,
            remote.connect(&memory.git, options.attended),
            refname,
        )?;
        race.check_that_remote_moved(fetched)?;
        if fetched.is_none() && last_seen.is_some() {
            report_rewind(remote, refname, sync);
        }
        let theirs = match options.pull {
            true => pull(memory, remote, refname, fetched, last_seen, options, sync)?,
            false => fetched.map(|tip| unmerged(memory, remote, tip, options)).transpose()?,
        };
        if !options.push {
            return check_known(memory, refname, fetched);
        }
        match push(memory, remote, refname, theirs, options, sync)? {
            Pushed::Done => return Ok(()),
            Pushed::Rejected(error) => race.back_off(fetched, error)?,
        }
    }
}

fn pull(
    memory: &Memory,
    remote: &Remote,
    refname: &MemoryRef,
    fetched: Option<Oid>,
    last_seen: Option<Oid>,
    options: &Options,
    sync: &mut Sync,
) -> Result<Option<Theirs>> {
    let theirs = fetched
        .map(|tip| pull::merge_tip(memory, remote, refname, tip, last_seen, options, sync))
        .transpose()?;
    if fetched.or(last_seen).is_none()
        && options.attended
        && !memory.dry_run
        && startup::is_fresh_clone(memory)?
    {
        sync.merge.change.notices.extend(lorefile::start_from_file(memory)?);
    }
    if *refname == MemoryRef::Main {
        startup::import_reviewed_file(memory, &mut sync.merge);
    }
    Ok(theirs)
}

/// The remote's commit, for a push without a pull. A purge on either side needs the pull.
fn unmerged(memory: &Memory, remote: &Remote, tip: Oid, options: &Options) -> Result<Theirs> {
    let (tree, ours) = (memory.git.commit(tip)?.tree, scrub::tombstones(memory)?);
    let may_resend =
        !options.agents.is_empty() && !purged::tombstones(&memory.git, tree)?.is_subset(&ours);
    if may_resend || purged::holds_any(&memory.git, tree, &ours)? {
        return Err(needs_pull(remote));
    }
    Ok(Theirs { tip, clean: tip, purged_elsewhere: None })
}

fn push(
    memory: &Memory,
    remote: &Remote,
    refname: &MemoryRef,
    theirs: Option<Theirs>,
    options: &Options,
    sync: &mut Sync,
) -> Result<Pushed> {
    if !memory.dry_run && *refname == MemoryRef::Main {
        startup::put_name_to_start(memory)?;
    }
    sync.merge.change.notices.extend(scrub::scrub_if_needed(memory)?);
    let known = theirs.map(|theirs| theirs.clean);
    let Some(ours) = refname.tip(&memory.git)? else {
        return check_known(memory, refname, known).map(|()| Pushed::Done);
    };
    // The one forced push: over a history that differs from what was just merged only by purged text.
    let replaced = theirs.filter(|theirs| theirs.tip != theirs.clean).map(|theirs| theirs.tip);
    if replaced.is_none()
        && known.map_or(Ok(false), |known| memory.git.is_ancestor(ours.id, known))?
    {
        return Ok(Pushed::Done);
    }
    if let Some(tombstone) =
        theirs.and_then(|theirs| theirs.purged_elsewhere).filter(|_| !options.purging)
    {
        let message = format!(
            "{} still holds text that was purged elsewhere, so nothing was pushed",
            remote.label()
        );
        let id = tombstone.claim.short();
        return Err(Error::new(ErrorKind::Remote, message).with_hint(format!(
            "a person confirms the purge with `git lore purge {id}`; then sync again"
        )));
    }
    if !options.pull && !known.map_or(Ok(true), |known| memory.git.is_ancestor(known, ours.id))? {
        return Err(needs_pull(remote));
    }
    if let Some(reason) = admit::reason_to_hold_back(memory, refname, &ours)? {
        sync.merge.change.notices.push(reason);
        return Ok(Pushed::Done);
    }
    if memory.dry_run {
        sync.pushed.add(rehearse_push(memory, &ours, known)?);
        return Ok(Pushed::Done);
    }
    let outgoing = traffic(memory, &ours, known)?;
    let pushed = remote.connect(&memory.git, options.attended).push(
        ours.id,
        &remote.their_ref(refname),
        replaced,
    );
    let may_refuse_the_ref =
        |error: &Error| theirs.is_none() && error.to_string().contains("hook declined");
    let pushed = pushed.map_err(|error| {
        if may_refuse_the_ref(&error) { error.with_hint(NO_CUSTOM_REFS) } else { error }
    })?;
    if matches!(pushed, Pushed::Done) {
        sync.pushed.add(outgoing);
        sync.merge.change.notices.extend(replaced.filter(|_| !options.purging).map(|_| {
            format!("finished a purge: {} held purged text, and was rewritten", remote.label())
        }));
        let tracking = remote.tracking_ref(refname);
        fetch::set_tracking(memory, &tracking, Some(ours.id))?;
        note_merged(memory, &tracking, Some(ours.id));
    }
    Ok(pushed)
}

/// What would go out after the merge that a dry run has not made.
fn rehearse_push(memory: &Memory, ours: &Commit, theirs: Option<Oid>) -> Result<Traffic> {
    let needs_merge = !theirs.map_or(Ok(true), |theirs| memory.git.is_ancestor(theirs, ours.id))?;
    if needs_merge && incoming::is_disposable(memory, ours)? {
        return Ok(Traffic::default());
    }
    let outgoing = traffic(memory, ours, theirs)?;
    Ok(Traffic { commits: outgoing.commits + usize::from(needs_merge), ..outgoing })
}

fn check_known(memory: &Memory, refname: &MemoryRef, theirs: Option<Oid>) -> Result<()> {
    match refname {
        MemoryRef::Agent(name) if theirs.is_none() => {
            refs::require_agent(&memory.git, name).map(drop)
        }
        _ => Ok(()),
    }
}

pub fn report_rewind(remote: &Remote, refname: &MemoryRef, sync: &mut Sync) {
    let notice = format!(
        "{} went backwards: its {} has lost memory that it had before. Nothing was removed here, and a push restores it",
        remote.label(),
        remote.their_ref(refname)
    );
    if !sync.merge.change.notices.contains(&notice) {
        sync.merge.change.notices.push(notice);
    }
}

/// What `newer` would bring to a side that has `older`.
pub fn traffic(memory: &Memory, newer: &Commit, older: Option<Oid>) -> Result<Traffic> {
    let old_tree = older
        .map(|older| memory.git.commit(older))
        .transpose()?
        .map_or(memory.git.empty_tree(), |older| older.tree);
    let items = tree::gained_items(&memory.git, old_tree, newer.tree)?;
    let claims = items.iter().filter(|(_, item)| matches!(item, Item::Claim(_))).count();
    Ok(Traffic { commits: memory.git.commits_beyond(newer.id, older.as_slice())?.len(), claims })
}

pub fn note_merged(memory: &Memory, tracking: &str, commit: Option<Oid>) {
    if !memory.dry_run && RemoteState::load(&memory.git).merged(tracking) != commit {
        RemoteState::update(&memory.git, |state| state.set_merged(tracking, commit));
    }
}

/// Commits on main that the memory remote lacked when it was last seen.
pub fn unpushed(memory: &Memory, remote: &Remote) -> Result<usize> {
    let Some(main) = memory.git.read_ref(refs::MAIN)? else { return Ok(0) };
    match memory.git.read_ref(&remote.tracking_ref(&MemoryRef::Main))? {
        Some(theirs) if theirs == main => Ok(0),
        theirs => Ok(memory.git.commits_beyond(main, theirs.as_slice())?.len()),
    }
}

fn needs_pull(remote: &Remote) -> Error {
    Error::new(
        ErrorKind::Remote,
        format!("{} has memory that this clone has not merged", remote.label()),
    )
    .with_hint("run `git lore sync` without `--push`")
}

/// Tells a push that lost a race, and is worth another try, from one that the remote refuses.
#[derive(Default)]
struct Race {
    attempts: u64,
    /// Rejections after which the remote had not moved.
    stalls: u64,
    /// What the remote had before the last push, and why it rejected that.
    lost: Option<(Option<Oid>, Error)>,
}

impl Race {
    fn back_off(&mut self, fetched: Option<Oid>, rejection: Error) -> Result<()> {
        self.attempts += 1;
        if self.attempts == PUSH_ATTEMPTS {
            return Err(rejection);
        }
        self.lost = Some((fetched, rejection));
        std::thread::sleep(Duration::from_millis(fastrand::u64(0..=40 * self.attempts.min(15))));
        Ok(())
    }

    /// A rejection was a lost race only if the remote has moved, or was busy about to.
    fn check_that_remote_moved(&mut self, fetched: Option<Oid>) -> Result<()> {
        let Some((_, error)) = self.lost.take().filter(|(before, _)| *before == fetched) else {
            return Ok(());
        };
        self.stalls += 1;
        if self.stalls <= 8 && BUSY.iter().any(|words| error.to_string().contains(words)) {
            return Ok(());
        }
        Err(if fetched.is_none() { error.with_hint(NO_CUSTOM_REFS) } else { error })
    }
}

const NO_CUSTOM_REFS: &str = "if the host takes only branches, keep memory on one with `git config lore.remoteRef refs/heads/lore`";

impl Traffic {
    pub fn add(&mut self, more: Self) {
        self.commits += more.commits;
        self.claims += more.claims;
    }
}
