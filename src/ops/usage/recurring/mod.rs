//! Finding what recurs across a project's sessions, with no model.

mod failures;
pub mod lessons;
pub mod sentences;
mod signs;
mod steps;
pub mod typed;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

pub use self::sentences::Kind;
pub use self::signs::Sign;
use crate::error::Result;
use crate::memory::Memory;
use crate::ops::jobs::ledger;
use crate::sessions::{MessageId, SessionRow, Store};

/// The latest sessions that are read.
const MOST_SESSIONS: usize = 400;
/// One long struggle says less than several sessions do.
const MOST_FROM_A_SESSION: usize = 3;
/// A cluster with this share of its messages in a costlier one only repeats that.
const REPEATED_SHARE: f64 = 0.7;
const SHORTEST_TASK: usize = 100;
const RESTART_MILLISECONDS: i64 = 12 * 3600 * 1000;

/// Signs that are about the same thing.
pub struct Cluster {
    /// The most typical first, and then the oldest.
    pub signs: Vec<Sign>,
}

/// What the project's sessions show, the oldest first.
pub fn signs(memory: &Memory, store: &Store) -> Result<Vec<Sign>> {
    let sessions = store.reports_of(&ledger::sessions_of(memory, store)?)?;
    let mut signs = Vec::new();
    for (row, session, is_led_by_user) in sessions.iter().take(MOST_SESSIONS) {
        let mut own = signs::of_session(store, *row, session)?;
        // Nobody typed a subagent's prompt.
        own.retain(|sign| *is_led_by_user || sign.kind == Kind::Failure);
        signs.extend(own);
    }
    signs.sort_by_key(|sign| sign.time);
    drop_restarts(&mut signs);
    Ok(signs)
}

/// Who gives a long task to a new session again, word for word, has not had to repeat a lesson.
fn drop_restarts(signs: &mut Vec<Sign>) {
    let mut first: HashMap<String, (MessageId, i64)> = HashMap::new();
    signs.retain(|sign| {
        let prompt = &sign.setting.prompt;
        if sign.kind == Kind::Refusal || prompt.len() < SHORTEST_TASK {
            return true;
        }
        let (message, time) = *first.entry(prompt.clone()).or_insert((sign.message, sign.time));
        message == sign.message || sign.time - time > RESTART_MILLISECONDS
    });
}

/// The most costly first. A standing rule or a reason for a refusal needs no second sign.
pub fn clusters(signs: &[Sign]) -> Vec<Cluster> {
    let (failed, said): (Vec<&Sign>, Vec<&Sign>) =
        signs.iter().partition(|sign| sign.kind == Kind::Failure);
    let mut clusters = Vec::new();
    for groups in [typed::groups(&said), failures::groups(&failed)] {
        let of_group = |group: Vec<&Sign>| Cluster { signs: group.into_iter().cloned().collect() };
        clusters.extend(without_repeats(groups.into_iter().map(of_group).collect()));
    }
    clusters.sort_by_cached_key(|cluster| Reverse(cluster.cost()));
    clusters
}

/// A cluster of its own for each message that is in none, unless it is an error that nothing mended.
pub fn singles(signs: &[Sign], clusters: &[Cluster]) -> Vec<Cluster> {
    let clustered = clusters.iter().flat_map(|cluster| &cluster.signs);
    let mut seen: HashSet<MessageId> = clustered.map(|sign| sign.message).collect();
    let tells = |sign: &&Sign| sign.kind != Kind::Failure || !sign.setting.after.is_empty();
    let alone = signs.iter().filter(tells).filter(|sign| seen.insert(sign.message));
    alone.map(|sign| Cluster { signs: vec![sign.clone()] }).collect()
}

/// An error of several lines, or a prompt of several sentences, gives a cluster for each.
fn without_repeats(clusters: Vec<Cluster>) -> Vec<Cluster> {
    let mut leads = HashSet::new();
    let mut kept: Vec<(HashSet<MessageId>, Cluster)> = Vec::new();
    for cluster in clusters {
        let own: HashSet<MessageId> = cluster.signs.iter().map(|sign| sign.message).collect();
        let repeats = |(other, _): &(HashSet<MessageId>, Cluster)| {
            own.intersection(other).count() as f64
                >= REPEATED_SHARE * own.len().max(other.len()) as f64
        };
        // One run of a linter breaks several rules, and one prompt may state several.
        if leads.insert(cluster.lead().id())
            && (cluster.lead().stands_alone() || !kept.iter().any(repeats))
        {
            kept.push((own, cluster));
        }
    }
    kept.into_iter().map(|(_, cluster)| cluster).collect()
}

impl Cluster {
    pub fn lead(&self) -> &Sign {
        &self.signs[0]
    }

    pub fn sessions(&self) -> usize {
        sessions_among(&self.signs)
    }

    /// Roughly in tool calls.
    pub fn cost(&self) -> usize {
        let mut by_session: BTreeMap<SessionRow, Vec<usize>> = BTreeMap::new();
        for sign in &self.signs {
            by_session.entry(sign.session).or_default().push(sign.kind.cost());
        }
        let of_session = |mut costs: Vec<usize>| {
            costs.sort_unstable();
            let dearest = costs.pop().unwrap_or(0);
            dearest + costs.iter().take(MOST_FROM_A_SESSION - 1).sum::<usize>() / 2
        };
        by_session.into_values().map(of_session).sum()
    }
}

pub fn sessions_among<'a>(signs: impl IntoIterator<Item = &'a Sign>) -> usize {
    HashSet::<SessionRow>::from_iter(signs.into_iter().map(|sign| sign.session)).len()
}
