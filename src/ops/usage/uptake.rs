//! Whether an agent used or contradicted the claims that it was given.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::calls;
use crate::error::Result;
use crate::memory::read_log::Read;
use crate::model::{Cardinality, ClaimId, Event, Key, Kind as EventKind};
use crate::search::fulltext::Analyzer;
use crate::search::index::{Catalog, Tag};
use crate::sessions::{Kind, Role, Stored};
use crate::store::View;

const DOUBTS: [&str; 7] =
    ["wrong", "incorrect", "outdated", "out of date", "no longer", "not true", "false"];
/// Half of a claim's words must come back, but of a long note this many, or a quarter.
const ENOUGH_WORDS: usize = 5;
/// A shorter term, such as `e.g`, is not taken for a name in the code.
const SHORTEST_NAME: usize = 6;

/// What an agent made of a claim. Where a session shows several, the greatest holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Uptake {
    Unused,
    Used,
    Contradicted,
}

struct Delivery {
    id: ClaimId,
    short_id: String,
    time: i64,
    has_arrived: bool,
    /// The terms of its text and its files that the conversation had not used before it came.
    terms: HashSet<String>,
    subject_terms: HashSet<String>,
    verdict: Uptake,
}

pub struct Watch {
    deliveries: Vec<Delivery>,
    analyzer: Analyzer,
}

impl Watch {
    pub fn new(view: &View<'_>, catalog: &Catalog, reads: &[&Read]) -> Result<Self> {
        let mut analyzer = Analyzer::new();
        let mut deliveries: BTreeMap<ClaimId, Delivery> = BTreeMap::new();
        for read in reads {
            for (position, &id) in read.claims.iter().enumerate() {
                let delivery = deliveries.entry(id).or_insert_with(|| Delivery::new(id, read));
                // A claim of the global store, or a purged one, can be known by its id alone.
                let Some(key) = catalog.keys(Tag::Id(&id.to_string()))?.pop_first() else {
                    continue;
                };
                let key = view.key(key)?;
                let Some(standing) = key.standing(id) else { continue };
                delivery.subject_terms.extend(analyzer.query_terms(&standing.claim.subject));
                let form = read.forms.get(position);
                let came_with_text = form.is_none_or(|form| form != "title" && form != "warning");
                if came_with_text {
                    let paths = key
                        .basis(standing)
                        .flat_map(Event::evidence)
                        .map(|anchor| anchor.path.to_lowercase());
                    delivery.terms.extend(
                        analyzer.query_terms(&standing.claim.object).into_iter().chain(paths),
                    );
                }
                let is_disputed_in_session = key.events().any(|(_, event)| {
                    event.writer.session == read.session && disputes(&key, id, event)
                });
                if is_disputed_in_session {
                    delivery.verdict = Uptake::Contradicted;
                }
            }
        }
        Ok(Self { deliveries: deliveries.into_values().collect(), analyzer })
    }

    pub fn see(&mut self, message: &Stored) {
        let is_agents = message.role == Role::Assistant;
        if self.deliveries.is_empty()
            || !is_agents && self.deliveries.iter().all(|one| one.has_arrived)
        {
            return;
        }
        let said = self.terms_said(message);
        let is_lookup = calls::runs_any(message, &["search", "context", "show", "blame"]);
        for delivery in &mut self.deliveries {
            let is_named = message.text.contains(&delivery.short_id);
            // The call that fetches a claim bears the same second as its delivery.
            delivery.has_arrived |= is_named
                || message.time >= delivery.time && !is_lookup && message.role != Role::User;
            if !delivery.has_arrived {
                delivery.terms.retain(|term| !said.contains(term));
            } else if is_agents {
                delivery.verdict = delivery.verdict.max(delivery.judge(message, is_named, &said));
            }
        }
    }

    /// Only what the user and the agent say counts.
    fn terms_said(&mut self, message: &Stored) -> HashSet<String> {
        let mut said = HashSet::new();
        if matches!(message.role, Role::User | Role::Assistant) {
            self.analyzer.document_terms(&message.text, &mut |term| {
                // An absolute path ends in the path that a claim cites.
                let tails = term.match_indices('/').map(|(at, _)| &term[at + 1..]);
                said.extend(tails.chain([term]).map(str::to_owned));
            });
        }
        said
    }

    pub fn verdicts(self) -> impl Iterator<Item = (ClaimId, Uptake)> {
        self.deliveries.into_iter().map(|delivery| (delivery.id, delivery.verdict))
    }
}

impl Delivery {
    fn new(id: ClaimId, read: &Read) -> Self {
        Self {
            id,
            short_id: id.short(),
            time: calls::time_of(read),
            has_arrived: false,
            terms: HashSet::new(),
            subject_terms: HashSet::new(),
            verdict: Uptake::Unused,
        }
    }

    fn judge(&self, message: &Stored, is_named: bool, said: &HashSet<String>) -> Uptake {
        if is_named {
            let is_disputed = match message.kind {
                Kind::Call => {
                    calls::runs_any(message, &["retract", "supersede"])
                        || message.text.contains("contradicted")
                }
                _ => message
                    .text
                    .to_lowercase()
                    .split(['\n', '.', ';'])
                    .any(|sentence| calls_wrong(sentence, &self.short_id)),
            };
            return if is_disputed { Uptake::Contradicted } else { Uptake::Used };
        }
        let repeated: Vec<&String> = self.terms.intersection(said).collect();
        let is_name_in_code =
            |term: &&String| term.len() >= SHORTEST_NAME && term.contains(['_', '/', '.']);
        let half = self.terms.len().div_ceil(2);
        let enough_of_long_note = ENOUGH_WORDS.max(self.terms.len() / 4);
        let needed = half.min(enough_of_long_note).max(1);
        // A word or two, such as `3000`, says little unless it comes with its subject.
        let is_on_topic = repeated.len() > 2 || !self.subject_terms.is_disjoint(said);
        if repeated.iter().any(is_name_in_code) || repeated.len() >= needed && is_on_topic {
            Uptake::Used
        } else {
            Uptake::Unused
        }
    }
}

/// Whether the sentence states, and does not merely ask, that the claim with this id is wrong.
fn calls_wrong(sentence: &str, id: &str) -> bool {
    let Some((before, after)) = sentence.split_once(id) else { return false };
    let mut verdict = after
        .trim_start_matches(|c: char| c.is_ascii_hexdigit())
        .trim_start_matches(|c: char| !c.is_alphabetic());
    for filler in ["is ", "was ", "seems ", "looks ", "now ", "actually "] {
        verdict = verdict.strip_prefix(filler).unwrap_or(verdict);
    }
    DOUBTS.iter().any(|doubt| verdict.starts_with(doubt))
        && !before.split(' ').any(|word| matches!(word, "whether" | "if"))
}

fn disputes(key: &Key, claim: ClaimId, event: &Event) -> bool {
    match event.kind() {
        EventKind::Contradicted | EventKind::Retracted => event.claim == Some(claim),
        EventKind::Observed if event.claim != Some(claim) => {
            let is_ours = |parent| {
                key.log.events.get(parent).is_some_and(|parent| parent.claim == Some(claim))
            };
            event.observed().and_then(|observed| observed.replaces) == Some(claim)
                || key.cardinality == Cardinality::One
                    && event.parents.iter().chain(event.overrides()).any(is_ours)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::calls_wrong;

    #[test]
    fn only_a_statement_about_the_claim_itself_contradicts_it() {
        for (sentence, is_against) in [
            ("claim `ab12cd` is now outdated", true),
            ("[ab12] no longer holds", true),
            ("ab12 is not wrong", false),
            ("per ab12, the test is wrong", false),
            ("let me check whether ab12 is outdated", false),
        ] {
            assert_eq!(calls_wrong(sentence, "ab12"), is_against, "{sentence}");
        }
    }
}
