//! Which of the clusters wait for a job.

use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::ops::jobs::ledger::{self, Curated, Ledger};
use crate::ops::usage::recurring::lessons::Lessons;
use crate::ops::usage::recurring::{self, Cluster, Kind, Sign};
use crate::sessions::{SessionRow, Store};
use crate::support::text::excerpt;

/// A cluster that gave no note is worth another look once it has so many times the sessions.
const GROWTH: usize = 2;
/// An agent is asked to answer a job once an error or a correction is in so many sessions.
const PRESSING_SESSIONS: usize = 3;

/// What recurs in the project, the most costly first.
pub struct Queue {
    clusters: Vec<Cluster>,
    /// What has not recurred. It is taken only from a session that is named.
    singles: Vec<Cluster>,
    /// Only the clusters that this session has a part in are taken.
    named: Option<SessionRow>,
}

impl Queue {
    pub fn read(memory: &Memory, named: Option<&str>) -> Result<Self> {
        let store = Store::open_or_empty()?;
        let named = named.map(|name| own_session(memory, &store, name)).transpose()?;
        let signs = recurring::signs(memory, &store)?;
        let clusters = with_new_rules_apart(recurring::clusters(&signs), &Ledger::read(memory)?);
        Ok(Self { singles: recurring::singles(&signs, &clusters), clusters, named })
    }

    /// The cluster that a job's id names by one of its signs.
    pub fn find(&self, sign: &str) -> Option<&Cluster> {
        self.clusters
            .iter()
            .chain(&self.singles)
            .find(|cluster| cluster.signs.iter().any(|own| own.id() == sign))
    }

    /// Those that no job has been about, each after the number of its jobs that failed.
    fn open(&self, memory: &Memory) -> Result<Vec<(usize, &Cluster)>> {
        let ledger = Ledger::read(memory)?;
        let lessons = Lessons::read(memory)?;
        let mut open = Vec::new();
        let singles = if self.named.is_some() { &self.singles[..] } else { &[] };
        for cluster in self.clusters.iter().chain(singles) {
            let is_named = |row| cluster.signs.iter().any(|sign| sign.session == row);
            if !self.named.is_none_or(is_named) {
                continue;
            }
            let record = record_of(&ledger, cluster);
            if is_due(&record, cluster) && !lessons.cover(cluster) {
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

/// A rule that is worded like one which has been curated may yet be another.
fn with_new_rules_apart(clusters: Vec<Cluster>, ledger: &Ledger) -> Vec<Cluster> {
    let mut all = Vec::new();
    for mut cluster in clusters {
        let mut new = Vec::new();
        if record_of(ledger, &cluster).sessions > 0 {
            let is_new = |sign: &mut Sign| {
                sign.kind.is_lasting() && !ledger.clusters.contains_key(&sign.id())
            };
            new.extend(cluster.signs.extract_if(.., is_new));
        }
        all.push(cluster);
        if !new.is_empty() {
            all.push(Cluster { signs: new });
        }
    }
    all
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
