//! Every file and folder in `.git/lore`, where a clone keeps what does not travel.

use std::path::PathBuf;

use super::Git;

/// A file or a folder with something in it.
#[derive(Debug, Clone, Copy)]
pub enum StateFile {
    /// All that may be deleted at any moment.
    Cache,
    /// What is known of the small packs that wait to be joined.
    Packs,
    /// The mark by which this clone knows a ref's lock for its own.
    LockMark,
    /// What was last seen of each remote.
    Remotes,
    /// What has failed or been noticed where no person was looking.
    Troubles,
    /// What `ours` and `theirs` meant in the last merge with conflicts.
    LastConflicts,
    /// What an unfinished purge has yet to erase.
    Erasure,
    /// The fingerprints of the purged secrets that this clone has seen.
    PurgedSecrets,
    /// Where memory has been exported to.
    Exports,
    /// The versions of `.lore.md` that hand edits start from.
    Bases,
    /// The commits that archives have brought, which a dry run or a refusal leaves without a ref.
    ArchivedTips,
    /// Lines and names of branches that memory has only as hashes.
    Withheld,
    /// The changes that wait to join `.lore.md`, or ride in it.
    RoutedNotes,
    /// A person's notes that a write put into `.lore.md`.
    EnteredNotes,
    /// The log of reads.
    Reads,
    /// The log of reads before it last grew too long.
    EarlierReads,
    /// What each session has been told.
    Deliveries,
    /// How often agents have been asked to save a correction.
    Asks,
    /// Which session each harness is in.
    SessionLinks,
    /// The sessions that got nothing from the hook.
    Holdout,
    /// Which jobs have been answered.
    Jobs,
    /// It exists while something recurs that no job has been about.
    JobWaits,
    /// The tasks whose report was refused.
    RefusedReports,
    /// What `setup --remove` has to give back.
    SetupReceipts,
}

impl StateFile {
    fn name(self) -> &'static str {
        match self {
            Self::Cache => "cache",
            Self::Packs => "packs",
            Self::LockMark => "lock-mark",
            Self::Remotes => "remotes.json",
            Self::Troubles => "troubles.json",
            Self::LastConflicts => "last-conflicts.json",
            Self::Erasure => "erasure.json",
            Self::PurgedSecrets => "purged-secrets",
            Self::Exports => "exports",
            Self::Bases => "bases",
            Self::ArchivedTips => "archived-tips",
            Self::Withheld => "withheld",
            Self::RoutedNotes => "routed-notes.json",
            Self::EnteredNotes => "entered-notes",
            Self::Reads => "reads.jsonl",
            Self::EarlierReads => "reads.1.jsonl",
            Self::Deliveries => "deliveries",
            Self::Asks => "asks.json",
            Self::SessionLinks => "session-links",
            Self::Holdout => "holdout.jsonl",
            Self::Jobs => "jobs.json",
            Self::JobWaits => "job-waits",
            Self::RefusedReports => "refused-reports",
            Self::SetupReceipts => "setup",
        }
    }
}

/// A file that exists to be locked.
#[derive(Debug, Clone, Copy)]
pub enum LockFile {
    /// Whoever moves a ref holds it.
    Write,
    /// Every running fetch shares it.
    Fetch,
    /// For changing a small file of state, which takes a moment.
    State,
    /// For the first fetch of a fresh clone.
    Start,
    /// Whoever changes the search index holds it.
    Index,
    /// Whoever holds it may add to the vectors.
    Vectors,
    /// For reading and then changing `.lore.md`.
    LoreFile,
    /// For the one job that may run.
    Job,
    /// For adding to the scorecards.
    Retro,
    /// For the automatic sync that runs.
    AutoSync,
    /// For the one automatic sync that may wait its turn.
    AutoSyncQueue,
}

impl LockFile {
    fn name(self) -> &'static str {
        match self {
            Self::Write => "write.lock",
            Self::Fetch => "fetch.lock",
            Self::State => "state.lock",
            Self::Start => "start.lock",
            Self::Index => "index.lock",
            Self::Vectors => "vectors.lock",
            Self::LoreFile => "lore-file.lock",
            Self::Job => "job.lock",
            Self::Retro => "retro.lock",
            Self::AutoSync => "auto-sync.lock",
            Self::AutoSyncQueue => "auto-sync-queue.lock",
        }
    }
}

impl Git {
    pub fn state_path(&self, file: StateFile) -> PathBuf {
        self.state_dir().join(file.name())
    }

    pub fn lock_path(&self, lock: LockFile) -> PathBuf {
        self.state_dir().join(lock.name())
    }
}
