//! The text that a purge is after, and the other claims that quote it.

use std::collections::BTreeSet;

use crate::error::{Error, Result};
use crate::git::Git;
use crate::memory::purge::{copies, secrets};
use crate::model::{Claim, ClaimId, Key};
use crate::secrets::{Fingerprints, guess};
use crate::store::View;

/// A claim that is still stored, and what may be its secret.
#[derive(Debug, Clone)]
pub struct Leak {
    pub claim: Claim,
    /// The texts of its events.
    remarks: Vec<String>,
    pub(super) guessed: BTreeSet<String>,
    /// Unusual words of the object. They only point to claims for a person to read.
    clues: BTreeSet<String>,
}

impl Leak {
    pub fn new(git: &Git, claim: Claim, key: &Key) -> Self {
        let remarks = secrets::remarks_on(&claim, &key.log);
        let guessed = secrets::guessed(git, &claim, &remarks);
        let is_unusual =
            |word: &&str| !word.contains(['/', '.']) && !word.chars().all(char::is_alphabetic);
        let clues = guess::words(&claim.object).filter(is_unusual).map(str::to_owned).collect();
        Self { claim, remarks: remarks.into_iter().map(str::to_owned).collect(), guessed, clues }
    }

    /// A mistyped secret would leave the real one everywhere.
    pub(super) fn require_holds(&self, secret: &String) -> Result<()> {
        let Claim { subject, predicate, object } = &self.claim;
        let named = Fingerprints::of(self.claim.id(), [secret]);
        let mut texts = [subject, predicate, object].into_iter().chain(&self.remarks);
        if texts.any(|text| text.contains(secret) || named.are_in(text)) {
            return Ok(());
        }
        let id = self.claim.id().short();
        Err(Error::input(format!("claim {id} does not hold a secret that was named")).with_hint(
            "nothing was purged; give each secret on a line, exactly as the claim has it",
        ))
    }

    /// The claims that hold its text, and then those that share its subject. It may be among them.
    pub fn copies(&self, view: &View<'_>, secrets: &Fingerprints) -> Result<Vec<ClaimId>> {
        let quotes =
            |text: &str| secrets.are_in(text) || self.clues.iter().any(|clue| text.contains(clue));
        let mut quoting = BTreeSet::new();
        let mut related = Vec::new();
        for key in view.scan()? {
            let key = key?;
            quoting.extend(copies::quoting(&key, quotes));
            for (id, claim) in key.log.claims.iter() {
                if claim.subject == self.claim.subject && !quoting.contains(id) {
                    related.push(*id);
                }
            }
        }
        Ok(quoting.into_iter().chain(related).collect())
    }
}
