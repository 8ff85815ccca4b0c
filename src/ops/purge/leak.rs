//! The text that a purge is after, and the other claims that quote it.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::model::{Claim, ClaimId, Event, Key};
use crate::store::View;

/// A shorter value, such as a port, stands in too many places to mean anything.
const SHORTEST_VALUE: usize = 6;
const SHORTEST_WORD: usize = 8;

/// Nobody says which part of a claim is the secret, so this holds each part that may be.
#[derive(Debug, Clone)]
pub struct Leak {
    pub claim: Claim,
    /// The whole object, and words of any field that look random.
    /// They are safe to replace anywhere.
    pub secrets: BTreeSet<String>,
    /// Other unusual words of the object. They only point to claims for a person to read.
    clues: BTreeSet<String>,
}

impl Leak {
    pub fn new(claim: Claim, key: &Key) -> Self {
        let own_events =
            key.events().map(|(_, event)| event).filter(|event| event.claim == Some(claim.id()));
        let texts = [claim.subject.as_str(), &claim.object]
            .into_iter()
            .chain(own_events.flat_map(Event::texts));
        let random_words = texts.flat_map(words).filter(|word| looks_random(word));
        let mut secrets: BTreeSet<String> = random_words.map(str::to_owned).collect();
        if claim.object.len() >= SHORTEST_VALUE {
            secrets.insert(claim.object.clone());
        }
        let is_unusual =
            |word: &&str| !word.contains(['/', '.']) && !word.chars().all(char::is_alphabetic);
        let clues = words(&claim.object).filter(is_unusual).map(str::to_owned).collect();
        Self { claim, secrets, clues }
    }

    /// The other claims that share its subject, or hold its text in themselves, their cited lines
    /// or their reasons.
    pub fn copies(&self, view: &View<'_>) -> Result<Vec<ClaimId>> {
        let quotes =
            |text: &str| self.secrets.iter().chain(&self.clues).any(|part| text.contains(part));
        let mut quoting = BTreeSet::new();
        let mut related = Vec::new();
        for key in view.scan()? {
            let key = key?;
            for (id, claim) in key.log.claims.iter() {
                if quotes(&claim.subject) || quotes(&claim.object) {
                    quoting.insert(*id);
                } else if claim.subject == self.claim.subject {
                    related.push(*id);
                }
            }
            for (_, event) in key.events() {
                if !event.texts().into_iter().any(quotes) {
                    continue;
                }
                // A revert is about the claims of the events that it undoes.
                let undone =
                    event.overrides().iter().filter_map(|id| key.log.events.get(id)?.claim);
                quoting.extend(event.claim.or(undone.min()));
            }
        }
        related.retain(|id| !quoting.contains(id));
        Ok(quoting.into_iter().chain(related).filter(|id| *id != self.claim.id()).collect())
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"'`,;:=@()[]{}<>".contains(c))
        .map(|word| word.trim_matches(['.', '*']))
        .filter(|word| word.len() >= SHORTEST_WORD)
}

/// Digits in several places, as no name has them.
fn looks_random(word: &str) -> bool {
    let numbers =
        word.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).count();
    let letters = word.chars().filter(char::is_ascii_alphabetic).count();
    numbers >= 2 && letters >= 4 && !word.contains('.')
}
