//! Which of the sentences that a user typed say the same.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Sign, sessions_among};
use crate::search::fulltext::Analyzer;
use crate::search::index::is_common;
use crate::sessions::{MessageId, SessionRow};
use crate::support::text::is_among;

const COMMON_WEIGHT: f32 = 0.35;
/// Stems of the words that keep a conversation going.
const SMALL_TALK: &str =
    "ahead continu cool follow great idea implement next proceed sound suggest yeah yep";
/// The cosine of two sentences that say the same.
const ALIKE: f32 = 0.55;
/// Saying a thing so often in one session is as telling as saying it in two.
const REPEATS_IN_A_SESSION: usize = 3;

/// A sentence's terms, each with its weight.
pub struct Terms(BTreeMap<String, f32>);

impl Terms {
    /// `None` for a sentence that says too little to be compared, such as "go ahead".
    pub fn of(analyzer: &mut Analyzer, sentence: &str) -> Option<Self> {
        // A name or an address is one thing, however many parts it has.
        let words =
            sentence.split(' ').map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()));
        let (names, words): (Vec<&str>, Vec<&str>) = words.partition(|word| is_compound(word));
        let mut weights = BTreeMap::from_iter(names.iter().map(|name| (name.to_lowercase(), 1.0)));
        analyzer.document_terms(&words.join(" "), &mut |term| {
            let term = term.to_owned();
            if !term.starts_with(char::is_numeric) {
                let weight = if is_common(&term) || is_among(SMALL_TALK, &term) {
                    COMMON_WEIGHT
                } else {
                    1.0
                };
                weights.insert(term, weight);
            }
        });
        let terms = Self(weights);
        if terms.0.len() < 2 || terms.telling().next().is_none() {
            return None;
        }
        Some(terms)
    }

    pub fn telling(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|(_, weight)| **weight > COMMON_WEIGHT).map(|(term, _)| term)
    }

    /// Whether a text in lower case has the starts of half of the telling words.
    pub fn may_be_in(&self, lowered: &str) -> bool {
        let has_start = |stem: &&String| lowered.contains(&stem[..stem.floor_char_boundary(4)]);
        self.telling().filter(has_start).count() * 2 > self.telling().count()
    }

    /// The cosine, if the two say the same. One telling word in common is enough only if that is
    /// about all that they say.
    fn likeness(&self, other: &Self) -> Option<f32> {
        let shared = self.telling().filter(|term| other.0.contains_key(*term)).count();
        let all = self.telling().count() + other.telling().count() - shared;
        let cosine = self.cosine(other);
        if (shared >= 2 || all <= 2) && cosine >= ALIKE { Some(cosine) } else { None }
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let length = |terms: &Self| terms.0.values().map(|weight| weight * weight).sum::<f32>();
        let products = self.0.iter().filter_map(|(term, own)| Some(own * other.0.get(term)?));
        products.sum::<f32>() / (length(self) * length(other)).sqrt()
    }
}

pub fn is_compound(word: &str) -> bool {
    word.is_ascii() && word.contains(['-', '/', '.', '_'])
}

/// Each group starts with the sentence that the others are like.
pub fn groups<'a>(signs: &[&'a Sign]) -> Vec<Vec<&'a Sign>> {
    let neighbours = neighbours(signs);
    // A sentence of one telling word is a little like many, and must not gather them all.
    let pull = |at: &usize| {
        let mut by_session: HashMap<SessionRow, u32> = HashMap::new();
        for (other, cosine) in &neighbours[*at] {
            let best = by_session.entry(signs[*other].session).or_default();
            *best = (*best).max((cosine * cosine * 100.0) as u32);
        }
        by_session.into_values().sum::<u32>()
    };
    let mut centres = Vec::from_iter(0..signs.len());
    centres.sort_by_cached_key(|at| (Reverse(pull(at)), Reverse(signs[*at].kind.cost())));
    let mut is_taken = vec![false; signs.len()];
    let mut groups = Vec::new();
    for centre in centres {
        if is_taken[centre] {
            continue;
        }
        let others = neighbours[centre]
            .iter()
            .map(|(at, _)| *at)
            .filter(|at| *at != centre && !is_taken[*at]);
        let members = Vec::from_iter(std::iter::once(centre).chain(others));
        let group = Vec::from_iter(members.iter().map(|at| signs[*at]));
        let prompts: HashSet<MessageId> = group.iter().map(|sign| sign.message).collect();
        let recurs =
            sessions_among(group.iter().copied()) > 1 || prompts.len() >= REPEATS_IN_A_SESSION;
        if recurs || group[0].kind.is_lasting() {
            for at in members {
                is_taken[at] = true;
            }
            groups.push(group);
        }
    }
    groups
}

/// For each sign, those that say the same, in their order and with their cosines.
fn neighbours(signs: &[&Sign]) -> Vec<Vec<(usize, f32)>> {
    let mut analyzer = Analyzer::new();
    let terms = Vec::from_iter(signs.iter().map(|sign| Terms::of(&mut analyzer, &sign.text)));
    let mut holders: HashMap<&String, Vec<usize>> = HashMap::new();
    let mut neighbours = vec![Vec::new(); signs.len()];
    for (at, own) in terms.iter().enumerate() {
        let Some(own) = own else { continue };
        let mut earlier: Vec<usize> = Vec::new();
        for term in own.telling() {
            let holders = holders.entry(term).or_default();
            earlier.extend(holders.iter());
            holders.push(at);
        }
        earlier.sort_unstable();
        earlier.dedup();
        for other in earlier {
            if let Some(cosine) = terms[other].as_ref().and_then(|theirs| own.likeness(theirs)) {
                neighbours[at].push((other, cosine));
                neighbours[other].push((at, cosine));
            }
        }
        neighbours[at].push((at, 1.0));
    }
    neighbours
}
