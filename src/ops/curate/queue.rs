//! Which of the clusters wait for a job.

use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::ops::jobs::ledger::{self, Curated, Ledger};
use crate::ops::usage::recurring::lessons::Lessons;
use crate::ops::usage::recurring::{self, Cluster, Kind};
use crate::sessions::{SessionRow, Store};
use crate::support::text::excerpt;

/// A cluster that gave no note is worth another look once it has so many times the sessions.
const GROWTH: usize = 3;
/// An agent is asked to answer a job once an error or a correction is in so many sessions.
const PRESSING_SESSIONS: usize = 3;

/// What recurs in the project, the most costly first.
pub struct Queue {
    clusters: Vec<Cluster>,
    /// Only the clusters that this session has a part in are taken.
    named: Option<SessionRow>,
}

impl Queue {
    pub fn read(memory: &Memory, named: Option<&str>) -> Result<Self> {
        let store = Store::open_or_empty()?;
        let named = named.map(|name| own_session(memory, &store, name)).transpose()?;
        Ok(Self { clusters: recurring::clusters(&recurring::signs(memory, &store)?), named })
    }

    /// The cluster that a job's id names by one of its signs.
    pub fn find(&self, sign: &str) -> Option<&Cluster> {
        self.clusters.iter().find(|cluster| cluster.signs.iter().any(|own| own.id() == sign))
    }

    /// Those that no job has been about, each after the number of its jobs that failed.
    fn open(&self, memory: &Memory) -> Result<Vec<(usize, &Cluster)>> {
        let ledger = Ledger::read(memory)?;
        let lessons = Lessons::read(memory)?;
        let mut open = Vec::new();
        for cluster in &self.clusters {
            let is_named = |row| cluster.signs.iter().any(|sign| sign.session == row);
            let record = record_of(&ledger, cluster);
            if self.named.is_none_or(is_named)
                && is_due(&record, cluster)
                && !lessons.cover(cluster)
            {
                open.push((record.failures, cluster));
            }
        }
        Ok(open)
    }

    pub fn waiting(&self, memory: &Memory) -> Result<Vec<&Cluster>> {
        let open = self.open(memory)?.into_iter();
        Ok(open.filter(|(failures, _)| *failures == 0).map(|(_, cluster)| cluster).collect())
    }

    /// Half of those that have failed least, so that one which spoils its job is soon alone in it.
    pub fn set_aside(&self, memory: &Memory, tried: &[String]) -> Result<Vec<&Cluster>> {
        let mut open = self.open(memory)?;
        open.retain(|(_, cluster)| !tried.contains(&cluster.lead().id()));
        let fewest = open.iter().map(|(failures, _)| *failures).min();
        open.retain(|(failures, _)| Some(*failures) == fewest);
        open.truncate(open.len().div_ceil(2));
        Ok(open.into_iter().map(|(_, cluster)| cluster).collect())
    }

    /// Leaves word for the next briefing.
    pub fn note_waiting(mut self, memory: &Memory) -> Result<()> {
        self.named = None;
        let is_pressing = |cluster: &&Cluster| match cluster.lead().kind {
            Kind::Request => false,
            Kind::Rule | Kind::Refusal => cluster.sessions() > 1,
            Kind::Correction | Kind::Failure => cluster.sessions() >= PRESSING_SESSIONS,
        };
        ledger::note_waiting(memory, self.waiting(memory)?.iter().any(is_pressing))
    }
}

pub fn is_due(record: &Curated, cluster: &Cluster) -> bool {
    record.notes.is_empty() && cluster.sessions() >= GROWTH * record.sessions
}

/// A cluster grows and may take in another, so any of its signs may have the record.
pub fn record_of(ledger: &Ledger, cluster: &Cluster) -> Curated {
    let mut sum = Curated::default();
    for record in cluster.signs.iter().filter_map(|sign| ledger.clusters.get(&sign.id())) {
        sum.sessions = sum.sessions.max(record.sessions);
        sum.failures = sum.failures.max(record.failures);
        sum.notes.extend(&record.notes);
    }
    sum
}

fn own_session(memory: &Memory, store: &Store, name: &str) -> Result<SessionRow> {
    let row = store.find_session(name)?;
    if !ledger::sessions_of(memory, store)?.contains(&row) {
        return Err(Error::denied(format!("session {} is another project's", excerpt(name, 80)))
            .with_hint("curate it in that project"));
    }
    Ok(row)
}
