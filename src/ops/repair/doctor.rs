//! Finding and mending what keeps memory from travelling or being read.

use serde::Serialize;

use super::damage::damaged_refs;

use super::strays::Reflogs;
use super::{fsck, lost};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Depth, Oid};
use crate::memory::purge::scrub;
use crate::memory::troubles::{Trouble, TroubleKind};
use crate::memory::{Memory, Notice, Remote, RemoteState};
use crate::ops::init::pre_push::{self, Place};
use crate::ops::init::{self, Setup};
use crate::ops::recall::embeddings;
use crate::ops::sync;
use crate::search::index;
use crate::store::refs::{self, MemoryRef, REMOTES, SYNCED};
use crate::support::text::count;

#[derive(Debug, Default, Serialize)]
pub struct Diagnosis {
    pub problems: Vec<Problem>,
    /// What else the mending came to, such as keys that it left contested.
    pub notices: Vec<Notice>,
    /// Those of the problems and notices that were kept from the background.
    #[serde(skip)]
    pub troubles: Vec<Trouble>,
}

#[derive(Debug, Serialize)]
pub struct Problem {
    /// `refspec`, `hook`, `damage`, `objects`, `history`, `commits`, `lost`, `refs`, `cache`,
    /// `remote` or `background`.
    pub check: &'static str,
    pub problem: String,
    pub fixed: bool,
    /// Why `--fix` did not mend it.
    pub failure: Option<String>,
}

struct Visit<'a> {
    memory: &'a Memory,
    fix: bool,
    problems: Vec<Problem>,
    notices: Vec<Notice>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Report,
    Fix,
}

pub fn doctor(memory: &Memory, mode: Mode) -> Result<Diagnosis> {
    let fix = mode == Mode::Fix && !memory.dry_run;
    let mut visit = Visit { memory, fix, problems: Vec::new(), notices: Vec::new() };
    visit.refspecs();
    visit.hook();
    visit.memory()?;
    if index::is_damaged(&memory.git) {
        visit.found("cache", "the search cache is damaged".into(), || index::discard(&memory.git));
    }
    visit.ask_remote();
    let troubles = memory.troubles(&RemoteState::load(&memory.git));
    for trouble in &troubles {
        visit.trouble(trouble);
    }
    Ok(Diagnosis { problems: visit.problems, notices: visit.notices, troubles })
}

impl Visit<'_> {
    fn found(&mut self, check: &'static str, problem: String, mend: impl FnOnce() -> Result<()>) {
        let mut problem = Problem { check, problem, fixed: false, failure: None };
        if self.fix {
            match mend() {
                Ok(()) => problem.fixed = true,
                Err(error) => problem.failure = Some(error.to_string()),
            }
        }
        self.problems.push(problem);
    }

    /// The answer is recorded, so a loss is among the troubles from then on.
    fn ask_remote(&mut self) {
        let memory = self.memory;
        let Some(remote) = Remote::for_memory(&memory.git) else { return };
        // A ref that cannot be read has been reported as damage.
        if let Err(error) = sync::survey(memory, &remote)
            && error.kind() == ErrorKind::Remote
        {
            self.notices.push(Notice::Skipped("the remote's memory was not checked".into(), error));
        }
    }

    fn trouble(&mut self, Trouble { kind, message }: &Trouble) {
        let memory = self.memory;
        let check = if *kind == TroubleKind::Remote { "remote" } else { "background" };
        match kind {
            TroubleKind::Notice => self.notices.push(Notice::Remark(message.clone())),
            TroubleKind::Embeddings => self.found(check, message.clone(), || {
                embeddings::update(memory, &mut |_, _| {})?;
                memory.note_success(*kind);
                Ok(())
            }),
            // A repair neither publishes memory nor spends a model's tokens.
            _ => self.found(check, message.clone(), || {
                Err(Error::input("that command is yours to run"))
            }),
        }
    }

    fn refspecs(&mut self) {
        for remote in self.memory.git.remotes() {
            self.harmful_refspecs(&remote, "push");
            self.harmful_refspecs(&remote, "fetch");
        }
        self.missing_refspec();
    }

    fn harmful_refspecs(&mut self, remote: &str, direction: &str) {
        let git = &self.memory.git;
        let key = format!("remote.{remote}.{direction}");
        let refspecs = git.local_config_values(&key);
        for refspec in &refspecs {
            if let Some(harm) = harm(direction, refspec, remote) {
                let problem = format!("the refspec {refspec} in {key} {harm}");
                self.found("refspec", problem, || git.remove_config(&key, refspec));
            }
        }
        let has = |wanted: &str| refspecs.iter().any(|refspec| refspec == wanted);
        let fetches_everything = direction == "fetch" && has("+refs/*:refs/*");
        if fetches_everything && init::has_run(git) && !has(SPARE_MEMORY) {
            let problem = format!("the refspec +refs/*:refs/* in {key} overwrites unpushed memory");
            self.found("refspec", problem, || git.add_config(&key, SPARE_MEMORY));
        }
    }

    fn missing_refspec(&mut self) {
        let memory = self.memory;
        let Some(remote) = Remote::for_memory(&memory.git) else { return };
        if !remote.is_configured || !init::has_run(&memory.git) {
            return;
        }
        let refspecs = memory.git.local_config_values(&format!("remote.{}.fetch", remote.name));
        if refspecs.contains(&remote.refspec()) {
            return;
        }
        let problem = format!(
            "remote {} has no refspec for memory, so `git fetch` does not bring it",
            remote.name
        );
        self.found("refspec", problem, || {
            init::ensure_refspec(&memory.reopened()?, &remote)?;
            Ok(())
        });
    }

    fn hook(&mut self) {
        let memory = self.memory;
        if memory.git.settings().hooks != Some(true) || pre_push::is_live(&memory.git) {
            return;
        }
        match pre_push::place(&memory.git) {
            Place::Private(file) => {
                let problem = format!(
                    "the hook {} is missing, replaced or not executable, so `git push` does not \
                        carry memory",
                    memory.shown(&file)
                );
                self.found("hook", problem, || init::ensure_hook(memory, &mut Setup::default()));
            }
            Place::Managed(file) => {
                let advice = format!(
                    "add this line to {}, and let your hook manager install its hooks \
                        here:\n    {}",
                    memory.shown(&file),
                    pre_push::LINE
                );
                self.found(
                    "hook",
                    format!("core.hooksPath is set, and no hook there carries memory; {advice}"),
                    || Err(Error::input("that file is yours to change")),
                );
            }
        }
    }

    /// Each of these checks needs what the one before it mends.
    fn memory(&mut self) -> Result<()> {
        let git = &self.memory.git;
        // In a reftable, a damaged ref takes its log along when it is removed.
        let logs = git.reflogs(refs::OWN)?;
        let had_damage = self.damage()?;
        if !damaged_refs(git)?.is_empty() {
            return Ok(());
        }
        let before = self.problems.len();
        self.objects()?;
        if self.problems[before..].iter().all(|problem| problem.fixed) && self.commits()? {
            self.lost(&logs)?;
            if had_damage {
                self.pull();
            }
        }
        self.leftover_refs(REMOTES)?;
        self.leftover_refs(SYNCED)
    }

    /// Returns whether any ref was damaged.
    fn damage(&mut self) -> Result<bool> {
        let git = &self.memory.git;
        let damaged = damaged_refs(git)?;
        for (record, problem) in &damaged {
            self.found("damage", problem.clone(), || {
                git.writer()?.remove_record(record)?;
                // Removing a loose ref can uncover a packed one.
                for (uncovered, _) in damaged_refs(git)? {
                    if uncovered.name == record.name {
                        git.writer()?.remove_record(&uncovered)?;
                    }
                }
                Ok(())
            });
        }
        Ok(!damaged.is_empty())
    }

    /// Returns whether every ref's history keeps the format's rules.
    fn commits(&mut self) -> Result<bool> {
        let breaches = fsck::breaches(self.memory)?;
        for breach in &breaches {
            let problem =
                format!("the history of {} is damaged: {}", breach.refname, breach.problem);
            self.found("commits", problem, || Err(Error::input(breach.way_back())));
        }
        Ok(breaches.is_empty())
    }

    fn lost(&mut self, logs: &Reflogs) -> Result<()> {
        let memory = self.memory;
        let mut notices = Vec::new();
        let mut losses = lost::losses(memory, logs)?;
        if self.fix && !losses.is_empty() {
            let mut commits: Vec<_> = losses.iter_mut().map(|loss| &mut loss.commit).collect();
            notices = scrub::obey_tombstones(memory, &mut commits)?;
        }
        for loss in losses {
            let problem = format!(
                "{} has lost {}, which commit {} still holds",
                loss.refname.ref_name(),
                count(loss.entries, "entry"),
                loss.commit.id.to_hex_with_len(10)
            );
            self.found("lost", problem, || {
                notices.extend(lost::restore(memory, &loss)?);
                Ok(())
            });
        }
        self.notices.extend(notices);
        Ok(())
    }

    /// What a damaged ref held may be left only on the remote.
    fn pull(&mut self) {
        let Some(remote) = Remote::for_memory(&self.memory.git) else { return };
        let request = sync::Request::in_background(sync::Direction::Pull);
        match sync::sync_with(self.memory, &remote, &request) {
            Ok(sync) => self.notices.extend(sync.merge.notices_with_conflicts()),
            Err(error) => self.notices.push(Notice::NotPulled(error)),
        }
    }

    fn objects(&mut self) -> Result<()> {
        let memory = self.memory;
        let git = &memory.git;
        let remote = Remote::for_memory(git);
        let mut names: Vec<String> = refs::all_refs(git)?.iter().map(MemoryRef::ref_name).collect();
        if let Some(remote) = remote {
            names.push(remote.tracking_ref(&MemoryRef::Main));
            names.push(remote.synced_ref(&MemoryRef::Main));
        }
        let mut tips: Vec<Oid> = Vec::new();
        for name in &names {
            tips.extend(git.read_ref(name)?);
        }
        if sync::has_cut_history(memory) {
            self.found("history", "a shallow fetch has cut the history of memory".into(), || {
                mend_by_fetch(memory, Depth::Uncut, || !sync::has_cut_history(memory))
            });
        }
        let missing = || if tips.is_empty() { Ok(0) } else { git.count_missing(&tips) };
        let problem = match missing() {
            Ok(0) => return Ok(()),
            Ok(number) => format!("this clone is missing {} of memory", count(number, "blob")),
            Err(_) => "this clone is missing commits or trees of memory".to_owned(),
        };
        self.found("objects", problem, || {
            match mend_by_fetch(memory, Depth::Again, || matches!(missing(), Ok(0))) {
                // A remote that did not answer may yet have them, so nothing is given up.
                Err(error) if error.kind() != ErrorKind::Remote => {
                    let ways: String = fsck::breaches(memory)?
                        .iter()
                        .map(|breach| format!("\n{}", breach.way_back()))
                        .collect();
                    Err(Error::input(format!("{error}{ways}")))
                }
                outcome => outcome,
            }
        });
        Ok(())
    }

    /// `git remote rename` and `remove` leave our tracking refs behind.
    fn leftover_refs(&mut self, prefix: &str) -> Result<()> {
        let git = &self.memory.git;
        let mut owners = git.remotes();
        owners.extend(Remote::for_memory(git).map(|remote| remote.name));
        for (name, id) in git.refs_under(prefix)? {
            // One that main has not merged, or cannot be shown to have, may be the only copy.
            let is_merged = git
                .read_ref(refs::MAIN)?
                .is_some_and(|main| git.is_ancestor(id, main).unwrap_or(false));
            if is_merged && !owners.iter().any(|owner| name.starts_with(&format!("{owner}/"))) {
                let name = format!("{prefix}{name}");
                self.found("refs", format!("{name} belongs to no remote"), || {
                    git.writer()?.delete_ref(&name, id)?;
                    Ok(())
                });
            }
        }
        Ok(())
    }
}

/// Fetches main from the remote, and fails if that has not mended it.
fn mend_by_fetch(memory: &Memory, depth: Depth, is_mended: impl FnOnce() -> bool) -> Result<()> {
    let remote = Remote::choose(&memory.git, None)?;
    let refspec = (remote.their_ref(&MemoryRef::Main), remote.synced_ref(&MemoryRef::Main));
    remote.connect(&memory.git).fetch(&[refspec], depth)?;
    if !is_mended() {
        return Err(Error::input("the remote has not got all of it either"));
    }
    Ok(())
}

const SPARE_MEMORY: &str = "^refs/lore/*";

fn harm(direction: &str, refspec: &str, remote: &str) -> Option<&'static str> {
    let refspec_body = refspec.trim_start_matches('+');
    let (theirs, ours) = refspec_body.split_once(':').unwrap_or((refspec_body, ""));
    let is_our_fetch = direction == "fetch" && init::is_our_refspec(refspec);
    if is_our_fetch && !ours.starts_with(&format!("{REMOTES}{remote}/")) {
        return Some("is left over from the remote's earlier name");
    }
    if !theirs.starts_with(refs::OWN) && !ours.starts_with(refs::OWN) {
        return None;
    }
    if direction == "push" {
        Some("makes a plain `git push` leave your code unpushed")
    } else if ours.starts_with(refs::OWN) {
        Some("lets a fetch overwrite unpushed memory")
    } else if ours.starts_with("refs/remotes/") {
        Some("shows memory as branches, which a prune deletes")
    } else if !theirs.contains('*') {
        Some("fails every fetch while the remote lacks that ref")
    } else {
        None
    }
}
