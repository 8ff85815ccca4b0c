//! Which notes are about what recurs, and whether it has recurred since.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;

use super::typed::{Terms, is_compound};
use super::{Cluster, Kind, Sign, sessions_among};
use crate::error::Result;
use crate::harness::reports;
use crate::memory::{Memory, Scope};
use crate::model::trigger::Trigger;
use crate::model::{Claim, ClaimId, Key, KeyId, Standing};
use crate::ops::jobs::ledger::Ledger;
use crate::ops::recall::search::StoreReader;
use crate::search::fulltext::Analyzer;
use crate::search::fulltext::errors::Distinctive;
use crate::search::index::{Tag, terms_of};
use crate::sessions::browse::shown_time;
use crate::support::text::one_line;

/// A sentence with fewer telling words would be found in many a note.
const FEWEST_WORDS: usize = 2;

/// A note that is personal, was told by a user or has a trigger.
pub struct Lesson {
    id: ClaimId,
    claim: Claim,
    /// When its first version was written, in milliseconds.
    written: i64,
    /// Its title, its text and its cue.
    text: String,
    terms: BTreeSet<String>,
    errors: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Recurrence {
    pub id: ClaimId,
    pub subject: String,
    pub predicate: String,
    pub written: String,
    /// The stored sessions that show it before it was written, and those that do after.
    pub before: usize,
    pub after: usize,
    /// The latest message that shows it.
    pub last: Option<String>,
}

pub struct Lessons {
    lessons: Vec<Lesson>,
    ledger: Ledger,
}

impl Lessons {
    pub fn read(memory: &Memory) -> Result<Self> {
        let scope = Scope::everyone();
        let mut lessons = Vec::new();
        for store in std::iter::once(memory).chain(&memory.personal()?) {
            let StoreReader { view, catalog, .. } = StoreReader::open(store, &scope)?;
            let mut keys = &catalog.keys(Tag::Told)? | &catalog.keys_by_prefix(Tag::Trigger(""))?;
            if store.is_personal() {
                keys.extend(catalog.keys_by_prefix(Tag::Category(""))?);
            }
            for id in keys {
                let key = view.key(id)?;
                lessons.extend(key.live().map(|note| Lesson::new(&key, note)));
            }
        }
        Ok(Self { lessons, ledger: Ledger::read(memory)? })
    }

    /// Whether one of them is about the cluster.
    pub fn cover(&self, cluster: &Cluster) -> bool {
        let lead = Probe::new(&mut Analyzer::new(), cluster.lead());
        let curated = self.curated_from(cluster);
        let is_about = |own: &Lesson| curated.contains(&own.claim.key()) || own.is_about(&lead);
        self.lessons.iter().any(is_about)
    }

    fn curated_from(&self, cluster: &Cluster) -> Vec<KeyId> {
        let records = cluster.signs.iter().filter_map(|sign| self.ledger.clusters.get(&sign.id()));
        records.flat_map(|record| record.notes.iter().copied()).collect()
    }

    /// Those that have recurred most come first.
    pub fn recurrences(&self, signs: &[Sign], clusters: &[Cluster]) -> Vec<Recurrence> {
        let mut analyzer = Analyzer::new();
        let probes = Vec::from_iter(signs.iter().map(|sign| Probe::new(&mut analyzer, sign)));
        let mut curated: HashMap<KeyId, Vec<&Sign>> = HashMap::new();
        for cluster in clusters {
            for key in self.curated_from(cluster) {
                curated.entry(key).or_default().extend(&cluster.signs);
            }
        }
        let mut recurrences = Vec::new();
        for lesson in &self.lessons {
            let mut own = curated.remove(&lesson.claim.key()).unwrap_or_default();
            own.extend(
                probes.iter().filter(|probe| lesson.is_about(probe)).map(|probe| probe.sign),
            );
            recurrences.push(lesson.recurrence(&own));
        }
        recurrences.sort_by_key(|one| std::cmp::Reverse((one.after, one.before)));
        recurrences
    }
}

/// A sign, ready to be compared with notes.
struct Probe<'a> {
    sign: &'a Sign,
    lowered: String,
    telling: Vec<String>,
    error: Option<Distinctive>,
}

impl<'a> Probe<'a> {
    fn new(analyzer: &mut Analyzer, sign: &'a Sign) -> Self {
        let mut probe = Self {
            sign,
            lowered: one_line(&sign.text).to_lowercase(),
            telling: Vec::new(),
            error: None,
        };
        if sign.kind == Kind::Failure {
            let rule = reports::rule_in(&sign.text).into_iter();
            probe.error = Some(Distinctive::of(std::slice::from_ref(&sign.text), rule));
        } else if let Some(terms) = Terms::of(analyzer, &sign.text) {
            probe.telling = terms.telling().cloned().collect();
        }
        probe
    }
}

impl Lesson {
    fn new(key: &Key, note: &Standing) -> Self {
        let Claim { subject, object, .. } = note.claim.as_ref();
        let times = key.events().filter_map(|(_, event)| event.writer.time.as_deref());
        let written = times.filter_map(crate::support::dates::instant).min();
        let triggers = key.triggers(note).unwrap_or_default().lines().filter_map(Trigger::parse);
        let error_of = |trigger| match trigger {
            Trigger::Error(text) => Some(one_line(text).to_lowercase()),
            _ => None,
        };
        Self {
            id: note.id,
            claim: note.claim.as_ref().clone(),
            written: written.map_or(0, jiff::Timestamp::as_millisecond),
            text: [subject, object, key.cue(note).unwrap_or_default()].join("\n"),
            terms: terms_of(&mut Analyzer::new(), &note.claim),
            errors: triggers.filter_map(error_of).collect(),
        }
    }

    fn is_about(&self, probe: &Probe<'_>) -> bool {
        if let Some(error) = &probe.error {
            return self.errors.iter().any(|text| probe.lowered.contains(text))
                || error.is_in(&self.text);
        }
        let has = |term: &&String| {
            self.terms.contains(*term)
                || is_compound(term) && self.text.to_lowercase().contains(*term)
        };
        let shared = probe.telling.iter().filter(has).count();
        shared >= FEWEST_WORDS && shared * 4 >= probe.telling.len() * 3
    }

    fn recurrence(&self, signs: &[&Sign]) -> Recurrence {
        let (before, after): (Vec<&Sign>, Vec<&Sign>) =
            signs.iter().partition(|sign| sign.time <= self.written);
        // The session that taught it may go on about it.
        let taught: HashSet<_> = before.iter().map(|sign| sign.session).collect();
        Recurrence {
            id: self.id,
            subject: self.claim.subject.clone(),
            predicate: self.claim.predicate.clone(),
            written: shown_time(self.written),
            before: taught.len(),
            after: sessions_among(after.into_iter().filter(|sign| !taught.contains(&sign.session))),
            last: signs.iter().max_by_key(|sign| sign.time).map(|sign| sign.message.to_string()),
        }
    }
}
