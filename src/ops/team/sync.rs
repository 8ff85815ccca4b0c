//! Fetch, merge by the ladder, push.

use std::time::Duration;

use serde::Serialize;

use super::take_in::Theirs;
use super::{Ledger, Remote, default_branch};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Commit, Connection, Depth, Oid, Pushed, code_ref};
use crate::ops::Lore;
use crate::ops::merge::Merge;
use crate::store::layout::{self, Item};
use crate::store::refs::{self, Line};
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
    /// Whether the caller wants to know which claims changed, which takes time after a first fetch.
    pub lists_claims: bool,
    /// A purge may replace the remote's history, and takes in what it is about to remove.
    pub purging: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { pull: true, push: true, agents: Vec::new(), attended: true, lists_claims: true, purging: false }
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

impl Lore {
    pub fn sync(&self, remote: &Remote, options: &Options) -> Result<Sync> {
        let mut sync = Sync { remote: remote.label(), ..Sync::default() };
        self.exchange(remote, &Line::Main, options, &mut sync)?;
        let pushed_on_main = sync.pushed;
        for name in &options.agents {
            let name = refs::find_agent(&self.git, name)?.unwrap_or_else(|| crate::caller::ref_segment(name));
            self.exchange(remote, &Line::Agent(name), options, &mut sync)?;
        }
        if !options.push || self.dry_run {
            return Ok(sync);
        }
        // A purge may have landed while the agents' refs were on their way.
        if options.pull && sync.pushed != pushed_on_main {
            self.exchange(remote, &Line::Main, options, &mut sync)?;
        }
        match self.purge_remote_agents(remote, options) {
            Ok(notice) => sync.merge.change.notices.extend(notice),
            Err(error) if options.purging => return Err(error),
            Err(error) => sync.merge.change.notices.push(format!("an agent's ref may still hold purged text: {error}")),
        }
        self.release_rewritten()?;
        Ok(sync)
    }

    /// Brings the remote's main and agents' refs under `refs/lore-remote/`, and merges nothing.
    pub fn fetch_memory(&self, remote: &Remote) -> Result<Option<Oid>> {
        let connection = remote.connect(&self.git, true);
        self.fetch_agents(remote, connection)?;
        self.fetch_line(remote, connection, &Line::Main)
    }

    pub(super) fn fetch_agents(&self, remote: &Remote, connection: Connection<'_>) -> Result<()> {
        let every_agent = Line::Agent("*".into());
        connection.fetch(&[(remote.their_ref(&every_agent), remote.tracking_ref(&every_agent))], Depth::New).map(drop)
    }

    /// Fetches, merges and pushes one ref, and starts again when another clone has pushed first.
    fn exchange(&self, remote: &Remote, line: &Line, options: &Options, sync: &mut Sync) -> Result<()> {
        let tracking = remote.tracking_ref(line);
        let mut race = Race::default();
        loop {
            let last_seen = Ledger::load(&self.git).merged(&tracking).or(self.git.read_ref(&tracking)?);
            let fetched = self.fetch_line(remote, remote.connect(&self.git, options.attended), line)?;
            race.check_that_remote_moved(fetched)?;
            if fetched.is_none() && last_seen.is_some() {
                self.report_rewind(remote, line, sync);
            }
            let theirs = match options.pull {
                true => self.pull(remote, line, fetched, last_seen, options, sync)?,
                false => fetched.map(|tip| self.unmerged(remote, tip, options)).transpose()?,
            };
            if !options.push {
                return self.check_known(line, fetched);
            }
            match self.push(remote, line, theirs, options, sync)? {
                Pushed::Done => return Ok(()),
                Pushed::Rejected(error) => race.back_off(fetched, error)?,
            }
        }
    }

    fn pull(
        &self,
        remote: &Remote,
        line: &Line,
        fetched: Option<Oid>,
        last_seen: Option<Oid>,
        options: &Options,
        sync: &mut Sync,
    ) -> Result<Option<Theirs>> {
        let theirs = fetched.map(|tip| self.take_in(remote, line, tip, last_seen, options, sync)).transpose()?;
        if fetched.or(last_seen).is_none() && options.attended && !self.dry_run && self.is_fresh_clone()? {
            sync.merge.change.notices.extend(self.start_from_file()?);
        }
        if *line == Line::Main {
            self.import_reviewed_file(&mut sync.merge);
        }
        Ok(theirs)
    }

    /// The remote's commit, for a push without a pull. A purge on either side needs the pull.
    fn unmerged(&self, remote: &Remote, tip: Oid, options: &Options) -> Result<Theirs> {
        let (tree, ours) = (self.git.commit(tip)?.tree, self.tombstones()?);
        let may_resend = !options.agents.is_empty() && !purged::tombstones(&self.git, tree)?.is_subset(&ours);
        if may_resend || purged::holds_any(&self.git, tree, &ours)? {
            return Err(needs_pull(remote));
        }
        Ok(Theirs { tip, clean: tip, purged_elsewhere: None })
    }

    fn push(
        &self,
        remote: &Remote,
        line: &Line,
        theirs: Option<Theirs>,
        options: &Options,
        sync: &mut Sync,
    ) -> Result<Pushed> {
        if !self.dry_run && *line == Line::Main {
            self.put_name_to_start()?;
        }
        sync.merge.change.notices.extend(self.scrub_if_needed()?);
        let known = theirs.map(|theirs| theirs.clean);
        let Some(ours) = line.tip(&self.git)? else { return self.check_known(line, known).map(|()| Pushed::Done) };
        // The one forced push: over a history that differs from what was just merged only by purged text.
        let replaced = theirs.filter(|theirs| theirs.tip != theirs.clean).map(|theirs| theirs.tip);
        if replaced.is_none() && known.map_or(Ok(false), |known| self.git.is_ancestor(ours.id, known))? {
            return Ok(Pushed::Done);
        }
        if let Some(tombstone) = theirs.and_then(|theirs| theirs.purged_elsewhere).filter(|_| !options.purging) {
            let message =
                format!("{} still holds text that was purged elsewhere, so nothing was pushed", remote.label());
            let id = tombstone.claim.short();
            return Err(Error::new(ErrorKind::Remote, message)
                .with_hint(format!("a person confirms the purge with `git lore purge {id}`; then sync again")));
        }
        if !options.pull && !known.map_or(Ok(true), |known| self.git.is_ancestor(known, ours.id))? {
            return Err(needs_pull(remote));
        }
        if let Some(reason) = self.reason_to_hold_back(line, &ours)? {
            sync.merge.change.notices.push(reason);
            return Ok(Pushed::Done);
        }
        if self.dry_run {
            sync.pushed.add(self.rehearse_push(&ours, known)?);
            return Ok(Pushed::Done);
        }
        let outgoing = self.traffic(&ours, known)?;
        let pushed = remote.connect(&self.git, options.attended).push(ours.id, &remote.their_ref(line), replaced);
        let may_refuse_the_ref = |error: &Error| theirs.is_none() && error.to_string().contains("hook declined");
        let pushed =
            pushed.map_err(|error| if may_refuse_the_ref(&error) { error.with_hint(NO_CUSTOM_REFS) } else { error })?;
        if matches!(pushed, Pushed::Done) {
            sync.pushed.add(outgoing);
            sync.merge.change.notices.extend(
                replaced
                    .filter(|_| !options.purging)
                    .map(|_| format!("finished a purge: {} held purged text, and was rewritten", remote.label())),
            );
            let tracking = remote.tracking_ref(line);
            self.set_tracking(&tracking, Some(ours.id))?;
            self.note_merged(&tracking, Some(ours.id));
        }
        Ok(pushed)
    }

    /// What would go out after the merge that a dry run has not made.
    fn rehearse_push(&self, ours: &Commit, theirs: Option<Oid>) -> Result<Traffic> {
        let needs_merge = !theirs.map_or(Ok(true), |theirs| self.git.is_ancestor(theirs, ours.id))?;
        if needs_merge && self.is_disposable(ours)? {
            return Ok(Traffic::default());
        }
        let outgoing = self.traffic(ours, theirs)?;
        Ok(Traffic { commits: outgoing.commits + usize::from(needs_merge), ..outgoing })
    }

    fn check_known(&self, line: &Line, theirs: Option<Oid>) -> Result<()> {
        match line {
            Line::Agent(name) if theirs.is_none() => refs::require_agent(&self.git, name).map(drop),
            _ => Ok(()),
        }
    }

    /// Fetches the line with all its history and blobs, whatever kind of clone this is.
    pub(super) fn fetch_line(&self, remote: &Remote, connection: Connection<'_>, line: &Line) -> Result<Option<Oid>> {
        let (their_ref, tracking) = (remote.their_ref(line), remote.tracking_ref(line));
        // A dry run moves no ref, or the next command would merge what it brought.
        let wanted = [(their_ref.clone(), if self.dry_run { String::new() } else { tracking.clone() })];
        let peeked = if self.dry_run { connection.peek(&their_ref)? } else { None };
        let depth = if self.has_cut_history() { Depth::Uncut } else { Depth::New };
        let with_code = wanted
            .iter()
            .cloned()
            .chain(self.default_branch_refspec(remote).filter(|_| *line == Line::Main && depth == Depth::New));
        let is_missing = connection.fetch(&with_code.collect::<Vec<_>>(), depth)?.contains(&their_ref);
        if is_missing {
            self.set_tracking(&tracking, None)?;
        }
        if !self.dry_run && Remote::for_memory(&self.git).as_ref() == Some(remote) {
            Ledger::update(&self.git, |ledger| ledger.last_contact = Some(self.now.as_second()));
        }
        let theirs = if self.dry_run || is_missing { peeked } else { self.git.read_ref(&tracking)? };
        if let Some(theirs) = theirs
            && self.lacks_blobs(theirs)?
        {
            connection.fetch(&wanted, Depth::Again)?;
            // Without its tree, a commit at the cut could not be told from code.
            if self.has_cut_history() {
                connection.fetch(&wanted, Depth::Uncut)?;
            }
        }
        Ok(theirs)
    }

    /// Brings the default branch along when its `.lore.md` may hold reviewers' edits. A partial clone
    /// leaves that to its own fetches, since ours take no filter.
    fn default_branch_refspec(&self, remote: &Remote) -> Option<(String, String)> {
        let branch = default_branch(&self.git).filter(|branch| branch.remote.as_ref() == Some(&remote.address))?;
        (!self.dry_run && !self.git.is_partial_clone() && self.tracks_lore_file())
            .then(|| (format!("refs/heads/{}", branch.name), code_ref(&remote.address)))
    }

    pub(super) fn has_cut_history(&self) -> bool {
        let is_memory = |id: &Oid| {
            self.git.commit(*id).is_ok_and(|commit| {
                !commit.parents.is_empty() && matches!(layout::format_version(&self.git, commit.tree), Ok(Some(_)))
            })
        };
        self.git.shallow_commits().iter().any(is_memory)
    }

    /// Whether a plain fetch in a partial clone has left out some of the commit's new objects.
    pub(super) fn lacks_blobs(&self, theirs: Oid) -> Result<bool> {
        if !self.git.is_partial_clone() {
            return Ok(false);
        }
        let ours = Line::Main.tip(&self.git)?.map_or(self.git.empty_tree(), |ours| ours.tree);
        let all_there = tree::gained(&self.git, ours, self.git.commit(theirs)?.tree, &mut |new| {
            Ok(self.git.has_object(new.leaf.id))
        });
        Ok(!all_there.unwrap_or(false))
    }

    pub(super) fn report_rewind(&self, remote: &Remote, line: &Line, sync: &mut Sync) {
        let notice = format!(
            "{} went backwards: its {} has lost memory that it had before. Nothing was removed here, and a push restores it",
            remote.label(),
            remote.their_ref(line)
        );
        if !sync.merge.change.notices.contains(&notice) {
            sync.merge.change.notices.push(notice);
        }
    }

    /// What `newer` would bring to a side that has `older`.
    pub(super) fn traffic(&self, newer: &Commit, older: Option<Oid>) -> Result<Traffic> {
        let old_tree =
            older.map(|older| self.git.commit(older)).transpose()?.map_or(self.git.empty_tree(), |older| older.tree);
        let items = tree::gained_items(&self.git, old_tree, newer.tree)?;
        let claims = items.iter().filter(|(_, item)| matches!(item, Item::Claim(_))).count();
        Ok(Traffic { commits: self.git.commits_beyond(newer.id, older.as_slice())?.len(), claims })
    }

    fn set_tracking(&self, tracking: &str, commit: Option<Oid>) -> Result<()> {
        let old = self.git.read_ref(tracking)?;
        match (old, commit) {
            _ if self.dry_run || old == commit => Ok(()),
            (_, Some(commit)) => self.git.writer()?.swap_ref(tracking, old, commit, "lore: push").map(drop),
            (old, None) => old.map_or(Ok(()), |old| self.git.writer()?.delete_ref(tracking, old).map(drop)),
        }
    }

    pub(super) fn note_merged(&self, tracking: &str, commit: Option<Oid>) {
        if !self.dry_run && Ledger::load(&self.git).merged(tracking) != commit {
            Ledger::update(&self.git, |ledger| ledger.set_merged(tracking, commit));
        }
    }

    /// Commits on main that the memory remote lacked when it was last seen.
    pub(in crate::ops) fn unpushed(&self, remote: &Remote) -> Result<usize> {
        let Some(main) = self.git.read_ref(refs::MAIN)? else { return Ok(0) };
        match self.git.read_ref(&remote.tracking_ref(&Line::Main))? {
            Some(theirs) if theirs == main => Ok(0),
            theirs => Ok(self.git.commits_beyond(main, theirs.as_slice())?.len()),
        }
    }
}

fn needs_pull(remote: &Remote) -> Error {
    Error::new(ErrorKind::Remote, format!("{} has memory that this clone has not merged", remote.label()))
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
        let Some((_, error)) = self.lost.take().filter(|(before, _)| *before == fetched) else { return Ok(()) };
        self.stalls += 1;
        if self.stalls <= 8 && BUSY.iter().any(|words| error.to_string().contains(words)) {
            return Ok(());
        }
        Err(if fetched.is_none() { error.with_hint(NO_CUSTOM_REFS) } else { error })
    }
}

const NO_CUSTOM_REFS: &str =
    "if the host takes only branches, keep memory on one with `git config lore.remoteRef refs/heads/lore`";

impl Traffic {
    pub(super) fn add(&mut self, more: Self) {
        self.commits += more.commits;
        self.claims += more.claims;
    }
}
