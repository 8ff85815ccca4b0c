//! What happens before any command: a fresh clone gets its memory, and what a plain fetch brought is merged.

use super::sync::{Options, Sync};
use super::{Ledger, Remote, default_branch};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Commit, NewCommit, Oid, Pack};
use crate::loremd::FILE_NAME;
use crate::ops::Lore;
use crate::ops::merge::Merge;
use crate::store::refs::{self, Line};
use crate::text::{count, one_line};

/// How far a caller lets the start of a command go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Startup {
    Full,
    /// For `import`, which reads the file itself.
    WithoutFile,
}

impl Lore {
    /// Returns what the user should be told. A failure here never stops the command itself.
    pub fn start_up(&self, startup: Startup) -> Vec<String> {
        let mut notices = Vec::new();
        let outcome = self.merge_fetched(&mut notices).and_then(|()| match self.is_fresh_clone()? {
            true => self.first_fetch(startup, &mut notices),
            false => Ok(()),
        });
        notices
            .extend(outcome.err().map(|error| describe(&if self.is_global { error.in_global_store() } else { error })));
        if startup == Startup::Full {
            let mut sync = Sync::default();
            self.import_reviewed_file(&mut sync.merge);
            notices.extend(sync.notices_with_conflicts());
        }
        // Whoever has no name can only read, and a command that needs main says what is wrong with it.
        let _ = self.put_name_to_start();
        notices
    }

    /// Imports the default branch's file. A file that cannot be read holds nothing else up.
    pub(super) fn import_reviewed_file(&self, merge: &mut Merge) {
        match self.import_default_branch() {
            Ok(None) => {}
            Ok(Some(imported)) => {
                let changed = imported.change.claims.len();
                merge.change.notices.extend((changed > 0).then(|| {
                    format!("imported {FILE_NAME} from the default branch: {} changed", count(changed, "claim"))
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
    pub(super) fn put_name_to_start(&self) -> Result<()> {
        let is_nameless = |start: &Commit| start.parents.is_empty() && start.author.is_placeholder();
        let Some(start) = Line::Main.tip(&self.git)?.filter(is_nameless) else { return Ok(()) };
        let (author, committer) = &self.git.identity()?;
        let (mut writer, mut pack) = (self.git.writer()?, Pack::new(&self.git));
        let named = NewCommit { tree: start.tree, parents: &[], author, committer, message: &start.message };
        let named = writer.add_commit(&mut pack, &named)?;
        writer.store(pack)?;
        writer.swap_ref(refs::MAIN, Some(start.id), named, "lore: name the author").map(drop)
    }

    pub fn is_fresh_clone(&self) -> Result<bool> {
        Ok(self.git.read_ref(refs::MAIN)?.is_none() && self.tracks_lore_file())
    }

    pub(super) fn tracks_lore_file(&self) -> bool {
        let has_file = |commit: Oid| matches!(self.file_at(commit), Ok(Some(_)));
        self.git.head().is_some_and(has_file) || default_branch(&self.git).is_some_and(|branch| has_file(branch.tip))
    }

    /// The blob of `.lore.md` in a commit of the code.
    pub(in crate::ops) fn file_at(&self, commit: Oid) -> Result<Option<Oid>> {
        self.blob_at(commit, FILE_NAME)
    }

    /// Adopts the remote's memory if it can be had without a prompt, and else starts from the file.
    pub(super) fn first_fetch(&self, startup: Startup, notices: &mut Vec<String>) -> Result<()> {
        let _lock = self.git.lock("start.lock")?;
        if self.git.read_ref(refs::MAIN)?.is_some() {
            return Ok(());
        }
        if let Some(remote) = Remote::for_memory(&self.git) {
            match self
                .sync(&remote, &Options { push: false, attended: false, lists_claims: false, ..Options::default() })
            {
                Ok(sync) if sync.pulled.commits > 0 => {
                    let (claims, commits) = (count(sync.pulled.claims, "claim"), count(sync.pulled.commits, "commit"));
                    notices.push(format!("fetched the team's memory from {}: {claims} in {commits}", sync.remote));
                    notices.extend(sync.merge.change.notices);
                    return Ok(());
                }
                Ok(sync) => notices.push(format!("{} has no memory yet", sync.remote)),
                Err(error) => notices.push(one_line(&error.to_string())),
            }
        }
        if startup == Startup::Full && self.tracks_lore_file() {
            notices.extend(self.start_from_file()?);
        }
        Ok(())
    }

    /// Merges what a plain `git fetch` or `git pull` has brought from the memory remote.
    fn merge_fetched(&self, notices: &mut Vec<String>) -> Result<()> {
        let Some(remote) = Remote::for_memory(&self.git) else { return Ok(()) };
        let tracking = remote.tracking_ref(&Line::Main);
        let ledger = Ledger::load(&self.git);
        let last_seen = ledger.merged(&tracking);
        let Some(theirs) = self.fetched_tip(&remote)? else { return Ok(()) };
        if let Some(reason) = ledger.refusal(&tracking, theirs) {
            notices.push(reason.to_owned());
        } else if last_seen != Some(theirs) || self.git.read_ref(refs::MAIN)?.is_none() {
            if self.has_cut_history() || self.lacks_blobs(theirs)? {
                self.fetch_line(&remote, remote.connect(&self.git, false), &Line::Main)?;
            }
            let mut sync = Sync::default();
            let options = Options { lists_claims: false, ..Options::default() };
            if let Err(error) = self.take_in(&remote, &Line::Main, theirs, last_seen, &options, &mut sync) {
                if matches!(error.kind(), ErrorKind::Damaged) {
                    Ledger::update(&self.git, |ledger| ledger.set_refused(&tracking, theirs, describe(&error)));
                }
                return Err(error);
            }
            if sync.pulled.commits > 0 {
                Ledger::update(&self.git, |ledger| ledger.last_contact = Some(self.now.as_second()));
                notices.push(format!(
                    "merged what git fetched from {}: {}",
                    remote.label(),
                    count(sync.pulled.claims, "new claim")
                ));
            }
            notices.extend(sync.notices_with_conflicts());
        }
        Ok(())
    }

    /// The newest of the remote's memory that is here. On an ordinary branch, git's own refspec may have it.
    fn fetched_tip(&self, remote: &Remote) -> Result<Option<Oid>> {
        let tracked = self.git.read_ref(&remote.tracking_ref(&Line::Main))?;
        let Some(branch) = remote.branch_tracking_ref().map(|name| self.git.read_ref(&name)).transpose()?.flatten()
        else {
            return Ok(tracked);
        };
        if tracked == Some(branch)
            || tracked.map_or(Ok(false), |tracked| self.git.is_ancestor(tracked, branch).map(|ahead| !ahead))?
        {
            return Ok(tracked);
        }
        self.git.writer()?.swap_ref(&remote.tracking_ref(&Line::Main), tracked, branch, "lore: follow the branch")?;
        Ok(Some(branch))
    }
}

impl Sync {
    /// The notices, and a line for conflicts, for callers that show no full report.
    pub(super) fn notices_with_conflicts(self) -> Vec<String> {
        let conflicts = self.merge.rulings.conflicts.len();
        let contested =
            format!("this left {} contested; see `git lore list --state contested`", count(conflicts, "key"));
        self.merge.change.notices.into_iter().chain((conflicts > 0).then_some(contested)).collect()
    }
}

pub(super) fn describe(error: &Error) -> String {
    format!("{error}{}", error.hint().map(|hint| format!("\n  {hint}")).unwrap_or_default())
}
