//! What a session has been told, so that it hears each thing once. The record stays in this clone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Call, Delivered, session_link};
use crate::error::Result;
use crate::git::{Git, StateFile, checkout_of, lock_within};
use crate::harness::payload::Moment;
use crate::harness::{Retention, Support, answer};
use crate::memory::Memory;
use crate::model::ClaimId;
use crate::model::trigger::Trigger;
use crate::support::files::OnPath;
use crate::support::text::short_hash;

/// Within the time that a hook has for its answer.
const LOCK_TIMEOUT: Duration = Duration::from_secs(6);

/// Harnesses do not say how full the context is, so growth of the transcript stands in for that.
const TRANSCRIPT_BYTES_PER_REMINDER: u64 = 500_000;

pub enum Reminder {
    /// A compaction has taken the briefing.
    BriefAgain,
    /// The harness took no briefing at the start. These lines go with it.
    Brief(Vec<String>),
    /// The harness took no briefing when a subagent started.
    BriefSubagent,
    Save,
}

/// When the user last spoke, and on which commit.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Turn {
    pub millisecond: i64,
    pub head: Option<String>,
    /// What it had changed before git moved the checkout to that commit.
    pub changed: BTreeSet<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Each claim that was shown, and whether it was stale when last seen.
    claims: BTreeMap<String, bool>,
    /// The notes that have come for a command or a finish, and those that have for an error.
    held: BTreeSet<ClaimId>,
    explained: BTreeSet<ClaimId>,
    /// Those of `held` that have left the context since. They come again, and hold nothing.
    pub(super) lost: BTreeSet<ClaimId>,
    pub(super) turn: Option<Turn>,
    /// How much of the transcript has been searched for a refusal.
    pub(super) heard: u64,
    pub(super) prompts_until_ask: usize,
    is_owed_briefing: bool,
    /// The lines that go with a first briefing that is yet to come.
    first_briefing: Option<Vec<String>>,
    is_briefed: bool,
    /// How much of the transcript has been traced, and which of its messages holds the briefing.
    traced: u64,
    holder: Option<String>,
    /// Set aside while a subagent runs whose calls cannot be told from its parent's.
    parents_claims: Option<BTreeMap<String, bool>>,
    subagents: usize,
    is_subagent_owed_briefing: bool,
    /// The second at which the session began, and the commit that it began on.
    pub(super) start: Option<(i64, Option<String>)>,
    /// The second of the last look for changed files, and the cited files that were missing then.
    pub(super) looked_at: Option<i64>,
    pub(super) gone: BTreeSet<String>,
    /// The files that had more claims than fitted before the edit that is now under way.
    pub crowded: BTreeSet<String>,
    /// The files for which the notes that name them have been listed.
    pub(super) listed: BTreeSet<String>,
    /// The size of the transcript at the last reminder to save.
    reminded_at: u64,
    /// Where the server was last told that the agent is.
    checkout: Option<String>,
}

pub fn directory(git: &Git) -> PathBuf {
    git.state_path(StateFile::Deliveries)
}

/// Each session, and each of its subagents, has a record of its own.
fn path_for(git: &Git, call: &Call) -> PathBuf {
    let listener = [Some(call.harness.name), call.payload.session(), call.payload.subagent()];
    directory(git).join(short_hash(format!("{listener:?}"), 32))
}

fn overwrite(file: &mut File, bytes: &[u8]) -> std::io::Result<()> {
    file.set_len(0)?;
    file.rewind()?;
    file.write_all(bytes)
}

impl Record {
    /// Holds a lock meanwhile, since a harness runs the hooks of parallel tools at once.
    pub fn update<T>(
        memory: &Memory,
        call: &Call,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let git = &memory.git;
        let path = path_for(git, call);
        let opened = git.sharing().open(&path, File::options().read(true).write(true));
        let opened = opened.on("open", &path)?;
        let mut file = lock_within(LOCK_TIMEOUT, opened, &path)?;
        let mut stored = Vec::new();
        file.read_to_end(&mut stored).on("read", &path)?;
        // A torn record costs only a repetition.
        let mut record: Self = serde_json::from_slice(&stored).unwrap_or_default();
        record.follow(git, call);
        record.change_listener(call);
        let value = change(&mut record)?;
        // Names, numbers and flags always serialize.
        let changed = serde_json::to_vec(&record).unwrap_or_default();
        if changed != stored {
            overwrite(&mut file, &changed).on("write", &path)?;
        }
        Ok(value)
    }

    /// A subagent in a worktree of its own shares the server, and must not take it along.
    fn follow(&mut self, git: &Git, call: &Call) {
        if !call.harness.server.stays_behind || call.payload.subagent().is_some() {
            return;
        }
        let top = call.agents_directory().ok().and_then(|here| checkout_of(&here));
        let top = top.map(|top| top.to_string_lossy().into_owned());
        if let Some(top) = &top
            && (self.checkout.as_ref() != Some(top) || call.payload.moment() == Moment::Start)
        {
            session_link::note_checkout(git, call.harness.name, top);
        }
        self.checkout = top;
    }

    fn change_listener(&mut self, call: &Call) {
        match (call.payload.moment(), call.payload.is_delegation()) {
            (Moment::SubagentStart, true) => {
                let claims = std::mem::take(&mut self.claims);
                self.parents_claims.get_or_insert(claims);
                self.subagents += 1;
                self.is_subagent_owed_briefing = true;
            }
            (Moment::AfterTool, true) if self.subagents > 1 => self.subagents -= 1,
            (Moment::AfterTool, true) | (Moment::Start | Moment::Prompt, _) => {
                self.subagents = 0;
                if let Some(claims) = self.parents_claims.take() {
                    self.claims = claims;
                }
            }
            // Any of them may be the caller, and a note is better said twice than to the wrong one.
            _ if self.subagents > 1 => self.claims.clear(),
            _ => {}
        }
    }

    /// `None` for a claim that the session has not been shown.
    pub(super) fn was_stale(&self, claim: ClaimId) -> Option<bool> {
        self.claims.get(&claim.to_string()).copied()
    }

    /// Records that the session knows the claim, and in which state.
    pub fn note(&mut self, claim: ClaimId, is_stale: bool) {
        self.claims.insert(claim.to_string(), is_stale);
    }

    /// Returns whether the note has yet to come for such a trigger.
    pub(super) fn note_trigger(
        &mut self,
        claim: ClaimId,
        trigger: Trigger<'_>,
        is_hold: bool,
    ) -> bool {
        match trigger {
            Trigger::Error(_) => self.explained.insert(claim),
            Trigger::Command(_) | Trigger::Finish => {
                self.held.insert(claim) || !is_hold && self.lost.remove(&claim)
            }
        }
    }

    pub fn has_lost_notes(&self) -> bool {
        !self.lost.is_empty()
    }

    fn lose_context(&mut self) {
        self.claims.clear();
        self.listed.clear();
        self.explained.clear();
        self.lost.clone_from(&self.held);
    }

    pub fn note_turn(&mut self, memory: &Memory) {
        let head = memory.git.head().map(|head| head.to_string());
        self.turn =
            Some(Turn { millisecond: memory.now.as_millisecond(), head, changed: BTreeSet::new() });
    }

    /// A bare title does not count as having come.
    pub fn note_briefing(&mut self, delivered: &[Delivered]) {
        self.is_briefed = true;
        for claim in delivered.iter().filter(|claim| claim.form != "title") {
            self.note(claim.id, claim.form == "warning");
        }
    }

    pub fn note_start(&mut self, memory: &Memory, call: &Call) {
        let now = memory.now.as_second();
        if call.payload.follows_compaction() || call.payload.follows_clear() {
            self.lose_context();
        }
        self.start = Some((now, memory.git.head().map(|head| head.to_string())));
        self.looked_at = Some(now);
        self.heard = call.payload.transcript_size();
        if self.turn.is_none() {
            self.note_turn(memory);
        }
    }

    /// Whether a session that starts has the briefing of an earlier start in its context.
    pub fn has_kept_briefing(&self, call: &Call) -> bool {
        let is_kept = !matches!(call.harness.retention, Retention::UntilExit);
        is_kept && self.is_briefed && call.payload.follows_resume()
    }

    /// Keeps the lines for later if the harness takes no briefing now, and says whether it did.
    pub fn defers_briefing(&mut self, call: &Call, lines: &[String]) -> bool {
        let payload = &call.payload;
        let is_deferred =
            !answer::reaches_model(call.harness, payload.moment()) && !payload.is_probe();
        self.is_owed_briefing = false;
        self.first_briefing = if is_deferred { Some(lines.to_vec()) } else { None };
        is_deferred
    }

    pub fn owe_first_briefing(&mut self, lines: Vec<String>) {
        self.first_briefing = Some(lines);
    }

    pub fn owes_first_briefing(&self) -> bool {
        self.first_briefing.is_some()
    }

    pub fn note_compaction(&mut self, call: &Call) {
        self.lose_context();
        self.reminded_at = call.payload.transcript_size();
        // A briefing that is traced may be among what the compaction keeps.
        if self.holder.is_none() {
            self.is_briefed = false;
            self.is_owed_briefing = call.harness.abilities.after_compaction == Support::Fallback;
        }
    }

    /// Reads what the transcript has gained, and says whether the briefing has left the history.
    fn has_lost_briefing(&mut self, call: &Call) -> std::io::Result<bool> {
        let Retention::Traced(trace) = call.harness.retention else { return Ok(false) };
        let Some(path) = call.payload.transcript() else { return Ok(false) };
        if call.payload.transcript_size() < self.traced {
            self.traced = 0;
        }
        let mut transcript = BufReader::new(File::open(path)?);
        transcript.seek(SeekFrom::Start(self.traced))?;
        let mut was_held = self.holder.is_some();
        let mut line = Vec::new();
        while transcript.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            trace(&String::from_utf8_lossy(&line), &mut self.holder);
            was_held |= self.holder.is_some();
            self.traced += line.len() as u64;
            line.clear();
        }
        Ok(was_held && self.holder.is_none())
    }

    pub fn take_reminder(&mut self, call: &Call) -> Option<Reminder> {
        if self.parents_claims.is_some() {
            let is_owed = std::mem::take(&mut self.is_subagent_owed_briefing);
            return if is_owed { Some(Reminder::BriefSubagent) } else { None };
        }
        // A transcript that cannot be read shows no compaction.
        if self.has_lost_briefing(call).unwrap_or(false) {
            self.note_compaction(call);
        }
        let is_owed_again = std::mem::take(&mut self.is_owed_briefing);
        if let Some(lines) = self.first_briefing.take() {
            return Some(Reminder::Brief(lines));
        }
        if is_owed_again {
            return Some(Reminder::BriefAgain);
        }
        let size = call.payload.transcript_size();
        if size.saturating_sub(self.reminded_at) < TRANSCRIPT_BYTES_PER_REMINDER {
            return None;
        }
        self.reminded_at = size;
        Some(Reminder::Save)
    }
}
