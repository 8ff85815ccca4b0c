//! What went wrong where no person was looking.
//!
//! A failure is kept until the same work succeeds, and a notice until a person has seen it.

use serde::{Deserialize, Serialize};

use super::{Memory, Notice, Remote, RemoteState};
use crate::error::Error;
use crate::git::{LockFile, StateFile};
use crate::secrets;
use crate::step::Step;
use crate::store::refs::MemoryRef;
use crate::support::text::excerpt;

/// Every command reads the file, so it stays small.
const MOST_NOTICES: usize = 20;
const LONGEST_MESSAGE: usize = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TroubleKind {
    /// A sync that was to push.
    Sync,
    /// A sync that was only to pull.
    Pull,
    Job,
    Sessions,
    Embeddings,
    /// The memory remote lacks memory that it had, or may do so.
    Remote,
    Notice,
}

impl TroubleKind {
    /// What failed, and the command that does the same work.
    fn work(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Sync => Some(("a sync", "sync")),
            Self::Pull => Some(("a sync", "sync --pull")),
            Self::Job => Some(("a job", "curate")),
            Self::Sessions => Some(("indexing a session", "sessions index")),
            Self::Embeddings => Some(("embedding notes", "doctor --fix")),
            Self::Remote | Self::Notice => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    pub kind: TroubleKind,
    pub message: String,
}

impl Trouble {
    /// A remote's or a model's words may hold a credential.
    fn new(kind: TroubleKind, message: &str) -> Self {
        let (message, _) = secrets::redact(message);
        Self { kind, message: excerpt(&message, LONGEST_MESSAGE) }
    }
}

impl Memory {
    /// All that waits to be mended or seen.
    pub fn troubles(&self, state: &RemoteState) -> Vec<Trouble> {
        let remote = Remote::for_memory(&self.git);
        let mut troubles = self.kept_troubles();
        // Work that is no longer wanted will never succeed.
        troubles.retain(|trouble| match trouble.kind {
            TroubleKind::Sync | TroubleKind::Pull => remote.is_some(),
            TroubleKind::Job => {
                self.git.settings().auto_curate == Some(true) && self.model_command().is_some()
            }
            TroubleKind::Sessions => self.git.settings().index_sessions,
            _ => true,
        });
        if let Some(remote) = remote {
            troubles.extend(self.trouble_of_remote(&remote, state));
        }
        troubles
    }

    fn trouble_of_remote(&self, remote: &Remote, state: &RemoteState) -> Option<Trouble> {
        let main = &MemoryRef::Main;
        let label = remote.label();
        let known_url = state.urls.get(&remote.name);
        let what = if state.lost(&remote.tracking_ref(main)).is_some() {
            format!("{label} went backwards: its {} has lost memory", remote.their_ref(main))
        } else if known_url.is_some_and(|known| *known != remote.url(&self.git)) {
            format!("{label} has a new URL, where there may be no memory")
        } else {
            return None;
        };
        let message = format!("{what}; `git lore sync` restores it");
        Some(Trouble { kind: TroubleKind::Remote, message })
    }

    pub fn has_failed(&self, kind: TroubleKind) -> bool {
        self.kept_troubles().iter().any(|trouble| trouble.kind == kind)
    }

    pub fn note_failure(&self, kind: TroubleKind, error: &Error) {
        let Some((work, command)) = kind.work() else { return };
        let mut failure = Trouble::new(kind, &format!("{work} failed in the background: {error}"));
        let retry = Step::Run(command.into()).as_command();
        failure.message += &format!("; run {retry} when that is mended");
        self.change_troubles(|troubles| {
            troubles.retain(|trouble| trouble.kind != kind);
            troubles.insert(0, failure.clone());
        });
    }

    pub fn note_success(&self, kind: TroubleKind) {
        self.change_troubles(|troubles| troubles.retain(|trouble| trouble.kind != kind));
    }

    /// Keeps for a person those of the notices that nothing would tell again.
    pub fn keep_notices(&self, notices: &[Notice]) {
        for notice in notices.iter().filter(|notice| is_worth_keeping(notice)) {
            let kept = Trouble::new(TroubleKind::Notice, &notice.worded(Step::as_command));
            self.change_troubles(|troubles| {
                if troubles.contains(&kept) {
                    return;
                }
                let is_notice = |trouble: &Trouble| trouble.kind == TroubleKind::Notice;
                if troubles.iter().filter(|trouble| is_notice(trouble)).count() >= MOST_NOTICES
                    && let Some(oldest) = troubles.iter().position(is_notice)
                {
                    troubles.remove(oldest);
                }
                troubles.push(kept.clone());
            });
        }
    }

    /// The same, unless the caller is a person and so gets them now.
    pub fn keep_notices_of_agent(&self, notices: &[Notice]) {
        if self.caller.agent().is_some() {
            self.keep_notices(notices);
        }
    }

    /// The notices that were kept, if the caller is a person. They must then be shown.
    pub fn take_kept_notices(&self) -> Vec<Notice> {
        if self.caller.agent().is_some() {
            return Vec::new();
        }
        let mut kept = self.kept_troubles();
        kept.retain(|trouble| trouble.kind == TroubleKind::Notice);
        self.note_seen(&kept);
        kept.into_iter().map(|trouble| Notice::Remark(trouble.message)).collect()
    }

    /// Lets go of the notices among these, if it is a person who was shown them.
    pub fn note_seen(&self, shown: &[Trouble]) {
        let is_seen =
            |trouble: &Trouble| trouble.kind == TroubleKind::Notice && shown.contains(trouble);
        if self.caller.agent().is_none() && shown.iter().any(is_seen) {
            self.change_troubles(|troubles| troubles.retain(|trouble| !is_seen(trouble)));
        }
    }

    /// For a purge: a notice may quote a note, and a model what it was given.
    pub fn forget_quoting_troubles(&self) {
        let had_failed_job = self.has_failed(TroubleKind::Job);
        self.change_troubles(|troubles| {
            troubles.retain(|trouble| trouble.kind != TroubleKind::Notice);
        });
        if had_failed_job {
            self.note_failure(TroubleKind::Job, &Error::input("a purge has erased the reason"));
        }
    }

    /// A file that is missing or torn says nothing.
    fn kept_troubles(&self) -> Vec<Trouble> {
        let json = std::fs::read(self.git.state_path(StateFile::Troubles)).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }

    fn change_troubles(&self, change: impl Fn(&mut Vec<Trouble>)) {
        let changed = || {
            let before = self.kept_troubles();
            let mut after = before.clone();
            change(&mut after);
            if after == before { None } else { serde_json::to_vec(&after).ok() }
        };
        // Most calls change nothing, and need no lock.
        if self.dry_run || changed().is_none() {
            return;
        }
        let _lock = self.git.lock(LockFile::State);
        if let Some(json) = changed() {
            // Where this cannot be written, there is no other place to tell of it.
            let _ = self.git.sharing().replace(&self.git.state_path(StateFile::Troubles), &json);
        }
    }
}

fn is_worth_keeping(notice: &Notice) -> bool {
    let is_progress = matches!(
        notice,
        Notice::Adopted(..)
            | Notice::ImportedFromBranch(_)
            | Notice::Ingested(_)
            | Notice::MergedFetch(..)
            | Notice::NoMemoryOn(_)
            | Notice::Pushed(..)
            | Notice::StartedFromFile(_)
    );
    // `status` counts these, or the next command meets the same fault.
    let is_told_again =
        matches!(notice, Notice::Contested(..) | Notice::StayBehind(..) | Notice::Failed(_));
    !is_progress && !is_told_again
}
