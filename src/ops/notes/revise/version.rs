//! The observation of a new version: what the revision names, and all else from the old one.

use std::sync::Arc;

use super::grounds::Grounds;
use super::{Reviser, Revision, Word};
use crate::loremd::marker;
use crate::memory::Notice;
use crate::model::{Cardinality, Claim, ClaimId, Event, Key, Observed, Standing, State, Tier};

pub struct Version {
    pub claim: Arc<Claim>,
    pub event: Event<Observed>,
    /// Its evidence is that of the old version.
    pub keeps_evidence: bool,
    pub notices: Vec<Notice>,
}

impl Reviser<'_, '_> {
    /// The new version, with no place in its key yet.
    pub fn next_version(&self, key: &Key, old: &Standing, revision: Revision) -> Version {
        let Revision { claim, grounds, details, dropped, absorbs, word, cue: _ } = revision;
        let claim = claim.map_or_else(|| old.claim.clone(), Arc::new);
        let says_the_same = grounds.is_none() && claim.object == old.claim.object;
        let mut notices = Vec::new();
        let grounds = grounds.unwrap_or_else(|| self.kept_grounds(key, old, &claim, &mut notices));
        let keeps_evidence = grounds.is_kept();
        let is_same_key = claim.key() == old.claim.key();
        let is_draft = old.state == State::Draft;
        let kept = |field: fn(&Observed) -> &Option<String>| {
            key.latest(old, |earlier| field(earlier).clone())
        };
        let kept_unless = |is_dropped: bool, field| if is_dropped { None } else { kept(field) };
        let scope = if details.scope.is_empty() {
            key.scope(old).unwrap_or_default().to_vec()
        } else {
            details.scope
        };
        let is_merge = !absorbs.is_empty();

        // Every field is named, so that a new one cannot be added without a word on what it keeps.
        let mut event = self.stamp.saying(Observed {
            tier: Some(self.tier(old, says_the_same, &grounds, word)),
            waits: is_merge || is_draft && matches!(word, Word::Moved { .. }),
            reason: key.latest(old, source_of),
            test: details.test.or_else(|| kept(|earlier| &earlier.test)),
            scale: details.scale.or_else(|| key.latest(old, |earlier| earlier.scale)),
            falsifier: details
                .falsifier
                .or_else(|| kept_unless(dropped.falsifier, |earlier| &earlier.falsifier)),
            on: details.on.or_else(|| kept(|earlier| &earlier.on)),
            valid_from: details
                .valid_from
                .or_else(|| kept_unless(dropped.valid_from, |earlier| &earlier.valid_from)),
            until: details.until.or_else(|| kept_unless(dropped.until, |earlier| &earlier.until)),
            scope,
            marker: if is_same_key {
                kept(|earlier| &earlier.marker)
            } else {
                marker::assign(key, &[old.id]).into_values().next()
            },
            package: kept(|earlier| &earlier.package),
            replaces: self.replaced(key, old, &claim),
            renames: if is_same_key { None } else { Some(old.id) },
            beside: if is_same_key { key.kept_beside(old) } else { Vec::new() },
            absorbs: if is_draft && !is_merge { key.absorbed(old).to_vec() } else { absorbs },
            // Within a key, a new text inherits the pin and the cue by itself.
            pins: !is_same_key && key.inherits_pin(old),
            // The store decides this, so a note that is shared loses it.
            personal: self.memory.is_personal(),
            when: None,
            when_by: None,
            // The grounds give these.
            evidence: Vec::new(),
            cited_branch: None,
            cited_commit: None,
            cited_base: None,
            cited_time: None,
            // These say how one event came to be, and belong to no note.
            first_import: false,
            proposal: None,
            proposes: Vec::new(),
            sets_policy: false,
            overrides: Vec::new(),
        });
        if !is_same_key {
            event.carry_cue(key.word_on_cue(old));
        }
        grounds.put_into(&mut event, claim.id(), self.checker);
        Version { claim, event, keeps_evidence, notices }
    }

    fn tier(&self, old: &Standing, says_the_same: bool, grounds: &Grounds, word: Word) -> Tier {
        let is_told = matches!(word, Word::Told | Word::Moved { told: true });
        let of_word = if self.stamp.is_by_person() {
            Tier::APPROVED
        } else if is_told {
            Tier::TOLD
        } else {
            Tier::INFERRED
        };
        let keeps_tier = self.stamp.is_by_person() && says_the_same;
        match word {
            Word::Tested => Tier::TEST,
            Word::Moved { .. } if keeps_tier => old.tier,
            Word::Moved { .. } => old.tier.max(of_word),
            _ if grounds.states_claim => Tier::OBSERVED,
            _ if keeps_tier => old.tier.min(Tier::APPROVED),
            _ => of_word,
        }
    }

    fn replaced(&self, key: &Key, old: &Standing, new: &Claim) -> Option<ClaimId> {
        if new.key() != old.claim.key() || new.id() == old.id {
            return None;
        }
        // Where values stand side by side, a draft's next version is to replace what it was to.
        let is_draft_among_many = old.state == State::Draft && key.cardinality == Cardinality::Many;
        if is_draft_among_many
            && self.stamp.is_by_agent()
            && let Some(target) = key.rivals(old).next()
        {
            return Some(target.id);
        }
        Some(old.id)
    }
}

/// Where the note comes from, as an import records it.
fn source_of(observed: &Observed) -> Option<String> {
    match observed.proposal {
        Some(_) => None,
        None => observed.reason.clone(),
    }
}
