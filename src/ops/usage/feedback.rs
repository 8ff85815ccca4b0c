//! What became of memory in a session, judged from its transcript and the log of reads.
//!
//! The figures are for people. Nothing here may reach a briefing, a tool's reply or an agent's
//! shell, or agents could work toward their own score.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::calls::Readers;
use super::misses::{self, Miss};
use super::uptake::{self, Uptake};
use crate::error::{Error, Result};
use crate::git::{self, Git};
use crate::memory::read_log::Read;
use crate::memory::{Memory, Scope};
use crate::model::ClaimId;
use crate::model::caller::Caller;
use crate::search::index::Catalog;
use crate::sessions::{SessionRow, Store};

/// What is stored with a session.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Assessment {
    claims: BTreeMap<ClaimId, Uptake>,
    empty_searches: usize,
    misses: Vec<Miss>,
}

/// The assessments of a project's sessions, summed. A claim counts once for each session.
#[derive(Debug, Default, Serialize)]
pub struct Feedback {
    /// Indexed sessions that were given a claim or searched in vain.
    pub assessed: usize,
    pub delivered: usize,
    pub used: usize,
    pub contradicted: usize,
    pub empty_searches: usize,
    /// Empty searches after which the agent read the code.
    pub missed: usize,
    /// The most delivered first.
    pub claims: Vec<ClaimFeedback>,
}

#[derive(Debug, Serialize)]
pub struct ClaimFeedback {
    pub id: ClaimId,
    pub delivered: usize,
    pub used: usize,
    pub contradicted: usize,
}

/// Assesses the sessions that have changed.
/// One whose repository has no memory, or is gone, has nothing to assess.
pub fn assess_changed(store: &Store, now: Timestamp) -> Result<()> {
    for (project, sessions) in store.unassessed()? {
        let assessed = match open_project(&project, now) {
            Ok(Some(memory)) => assess(&memory, store, &sessions),
            Ok(None) => Ok(Vec::new()),
            Err(error) => Err(error),
        };
        // Damaged memory must not stop transcripts from being kept: its own commands report it, and
        // a later run retries.
        if let Ok(assessed) = assessed {
            store.save_assessments(&sessions, &assessed)?;
        }
    }
    Ok(())
}

/// Takes what stored sessions searched for and were given out of their projects' logs.
pub fn forget_reads(store: &Store, rows: &[SessionRow], now: Timestamp) -> Result<()> {
    let mut by_project: BTreeMap<String, Readers> = BTreeMap::new();
    for &row in rows {
        let session = store.session(row)?;
        if let Some(project) = session.project {
            by_project.entry(project).or_default().add(session.session_id, store.lore_calls(row)?);
        }
    }
    for (project, readers) in by_project {
        if let Some(memory) = open_project(&project, now)? {
            memory.forget_reads_where(|read| readers.made(read))?;
        }
    }
    Ok(())
}

pub fn open_project(project: &str, now: Timestamp) -> Result<Option<Memory>> {
    let top = Path::new(project);
    let git =
        git::project_of(top).filter(|found| found == top).and_then(|top| Git::open_project(&top));
    if git.is_none() && top.is_absolute() && top.join(".git/lore").is_dir() {
        return Err(Error::repository(format!(
            "cannot open {project}, whose log of reads may quote the session"
        ))
        .with_hint("`git status` there says why; mend that repository, and run this again"));
    }
    Ok(git.map(|git| Memory::new(git.offline(), Caller::Person, now, top.to_owned())))
}

/// One that cannot be parsed is worked out anew.
fn stored_assessment(store: &Store, session: SessionRow) -> Result<Option<Assessment>> {
    Ok(store.assessment(session)?.and_then(|json| serde_json::from_str(&json).ok()))
}

fn assess(
    memory: &Memory,
    store: &Store,
    sessions: &[SessionRow],
) -> Result<Vec<(SessionRow, String)>> {
    let view = memory.view(&Scope::everyone())?;
    if !memory.logs_reads() || view.commits().next().is_none() {
        return Ok(Vec::new());
    }
    let catalog = Catalog::open(&view)?;
    let reads = memory.reads()?;
    let mut assessed = Vec::new();
    for &row in sessions {
        let session = store.session(row)?;
        let calls = store.lore_calls(row)?;
        let mut reader = Readers::default();
        reader.add(session.session_id.clone(), calls.clone());
        let own: Vec<&Read> = reads.iter().filter(|read| reader.made(read)).collect();
        if own.is_empty() && calls.is_empty() {
            continue;
        }
        let mut uptake = uptake::Watch::new(&view, &catalog, &own)?;
        let mut misses = misses::Watch::new(memory, &session, &own, &calls);
        store.each_in_session(row, |message| {
            uptake.see(&message);
            misses.see(&message);
            Ok(())
        })?;
        // The log of reads keeps only so much, and a long session can outlast it.
        let mut claims = stored_assessment(store, row)?.unwrap_or_default().claims;
        for (id, verdict) in uptake.verdicts() {
            claims.entry(id).and_modify(|known| *known = verdict.max(*known)).or_insert(verdict);
        }
        let (empty_searches, misses) = misses.finish();
        if !claims.is_empty() || empty_searches > 0 {
            let assessment = Assessment { claims, empty_searches, misses };
            assessed.push((row, serde_json::to_string(&assessment).unwrap_or_default()));
        }
    }
    Ok(assessed)
}

pub fn project(memory: &Memory) -> Option<PathBuf> {
    if memory.is_global() {
        return None;
    }
    git::project_of(memory.git.work_tree()?)
}

fn assessments(memory: &Memory) -> Result<Vec<Assessment>> {
    let Some(store) = Store::open()? else { return Ok(Vec::new()) };
    let Some(project) = project(memory) else { return Ok(Vec::new()) };
    let mut assessments = Vec::new();
    for session in store.sessions_of(&project)? {
        assessments.extend(stored_assessment(&store, session)?);
    }
    Ok(assessments)
}

/// `None` for an agent.
pub fn feedback(memory: &Memory, limit: usize) -> Result<Option<Feedback>> {
    if memory.caller.agent().is_some() {
        return Ok(None);
    }
    let mut sum = Feedback::default();
    let mut claims: BTreeMap<ClaimId, ClaimFeedback> = BTreeMap::new();
    for assessment in assessments(memory)? {
        sum.assessed += 1;
        sum.empty_searches += assessment.empty_searches;
        sum.missed += assessment.misses.len();
        for (id, verdict) in assessment.claims {
            let claim = claims.entry(id).or_insert(ClaimFeedback {
                id,
                delivered: 0,
                used: 0,
                contradicted: 0,
            });
            claim.delivered += 1;
            claim.used += usize::from(verdict == Uptake::Used);
            claim.contradicted += usize::from(verdict == Uptake::Contradicted);
        }
    }
    sum.claims = claims.into_values().collect();
    for claim in &sum.claims {
        sum.delivered += claim.delivered;
        sum.used += claim.used;
        sum.contradicted += claim.contradicted;
    }
    sum.claims
        .sort_by_key(|claim| std::cmp::Reverse((claim.delivered, claim.used + claim.contradicted)));
    sum.claims.truncate(limit);
    Ok(Some(sum))
}

/// The sums for the stored sessions with these ids.
pub fn of_sessions(ids: BTreeSet<&str>) -> Result<Feedback> {
    let store = Store::open_or_empty()?;
    let mut sum = Feedback::default();
    for id in ids {
        for session in store.sessions_named(id)? {
            let Some(Assessment { claims, misses, .. }) = stored_assessment(&store, session)?
            else {
                continue;
            };
            sum.assessed += 1;
            sum.delivered += claims.len();
            sum.used += claims.values().filter(|verdict| **verdict == Uptake::Used).count();
            sum.missed += misses.len();
        }
    }
    Ok(sum)
}

/// The latest first, and each query once.
pub fn misses(memory: &Memory) -> Result<Vec<Miss>> {
    let mut misses: Vec<Miss> =
        assessments(memory)?.into_iter().flat_map(|assessment| assessment.misses).collect();
    misses.sort_by(|one, other| other.time.cmp(&one.time));
    let mut seen = BTreeSet::new();
    misses.retain(|miss| seen.insert(miss.query.to_lowercase()));
    Ok(misses)
}
