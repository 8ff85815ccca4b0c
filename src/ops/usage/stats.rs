//! Which claims are read on this machine, and which never are.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::feedback::{self, Feedback};
use super::recurring;
use super::recurring::lessons::{Lessons, Recurrence};
use crate::error::Result;
use crate::memory::{Memory, Scope};
use crate::model::{Cardinality, ClaimId};
use crate::sessions::Store;

#[derive(Debug, Default, Serialize)]
pub struct Stats {
    /// Whether reads are being logged.
    pub logging: bool,
    /// The time of the oldest read in the log.
    pub since: Option<String>,
    /// The number of reads by each command.
    pub reads: BTreeMap<String, usize>,
    pub live: usize,
    /// How many written claims were never read. The lists below stop at the limit.
    pub unread: usize,
    pub most_read: Vec<Usage>,
    pub never_read: Vec<Usage>,
    /// How many claims were delivered in each form, and how many reads gave none for each reason.
    pub forms: BTreeMap<String, usize>,
    pub empty: BTreeMap<String, usize>,
    /// What became of the claims in indexed sessions. An agent is not told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sessions: Option<Feedback>,
    /// Whether each lesson has recurred since it was written. Nor is an agent told this.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lessons: Vec<Recurrence>,
}

#[derive(Debug, Serialize)]
pub struct Usage {
    pub id: ClaimId,
    pub subject: String,
    pub predicate: String,
    pub reads: usize,
    #[serde(skip)]
    pub is_written: bool,
}

pub fn stats(memory: &Memory, scope: &Scope, limit: usize) -> Result<Stats> {
    let mut stats = Stats {
        logging: memory.logs_reads(),
        sessions: feedback::feedback(memory, limit)?,
        lessons: recurrences(memory)?,
        ..Stats::default()
    };
    let mut served: HashMap<ClaimId, usize> = HashMap::new();
    for read in memory.reads()? {
        stats.since.get_or_insert(read.time);
        *stats.reads.entry(read.kind).or_default() += 1;
        for form in read.forms {
            *stats.forms.entry(form).or_default() += 1;
        }
        if let Some(why) = read.why_none {
            *stats.empty.entry(why).or_default() += 1;
        }
        for claim in read.claims {
            *served.entry(claim).or_default() += 1;
        }
    }
    let reads_of = |claim: &ClaimId| served.get(claim).copied().unwrap_or(0);
    let mut usages = Vec::new();
    for key in memory.view(scope)?.scan()? {
        let key = key?;
        // An edit does not make a note unread.
        let of_key = if key.cardinality == Cardinality::One {
            Some(key.log.claims.keys().map(reads_of).sum())
        } else {
            None
        };
        usages.extend(key.live().map(|live| Usage {
            id: live.id,
            is_written: key.is_written(live),
            subject: live.claim.subject.clone(),
            predicate: live.claim.predicate.clone(),
            reads: of_key.unwrap_or_else(|| reads_of(&live.id)),
        }));
    }
    usages.sort_by(|one, other| {
        (Reverse(one.reads), &one.subject).cmp(&(Reverse(other.reads), &other.subject))
    });
    stats.live = usages.len();
    for usage in usages {
        if usage.reads > 0 {
            stats.most_read.push(usage);
        } else if usage.is_written {
            // Nobody chose to write a derived claim, so nobody need weed it.
            stats.never_read.push(usage);
        }
    }
    stats.unread = stats.never_read.len();
    stats.most_read.truncate(limit);
    stats.never_read.truncate(limit);
    Ok(stats)
}

fn recurrences(memory: &Memory) -> Result<Vec<Recurrence>> {
    if memory.caller.agent().is_some() || memory.is_global() {
        return Ok(Vec::new());
    }
    let Some(store) = Store::open()? else { return Ok(Vec::new()) };
    let signs = recurring::signs(memory, &store)?;
    Ok(Lessons::read(memory)?.recurrences(&signs, &recurring::clusters(&signs)))
}
