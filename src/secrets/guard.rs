//! Keeping main open to 0.1.0 clones, which refuse some text that today's rules accept.

use std::collections::BTreeMap;

use super::scan::Scan;
use crate::error::{Error, Result};
use crate::model::ClaimId;
use crate::model::blob::Document;

const LISTED: usize = 5;

/// On whose word a change reaches main.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Initiative {
    /// Text that 0.1.0 refuses goes in, with a warning.
    Person,
    /// An agent's, or the tool's own. Such text is held back.
    Automatic,
}

/// Claims that a rule has flagged, each with the kind of credential.
/// `None` is an event about no claim.
#[derive(Debug, Default)]
pub struct Flagged(BTreeMap<Option<ClaimId>, &'static str>);

impl Flagged {
    pub fn add(&mut self, claim: Option<ClaimId>, kind: Option<&'static str>) {
        self.0.extend(kind.map(|kind| (claim, kind)));
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    /// For text that only 0.1.0 refuses.
    pub fn old_clone_warning(&self) -> Option<String> {
        self.as_seen_by_old_clones().map(|cause| {
            format!("{cause}; a clone that runs 0.1.0 cannot sync past it until it upgrades")
        })
    }

    pub fn as_seen_by_old_clones(&self) -> Option<String> {
        self.list().map(|claims| format!("git lore 0.1.0 takes text in {claims} for a credential"))
    }

    /// For stored text that only today's rules refuse.
    pub fn purge_warning(&self) -> Option<String> {
        let id = match Vec::from_iter(self.0.keys())[..] {
            [Some(only)] => only.short(),
            _ => "ID".to_owned(),
        };
        self.list().map(|claims| {
            format!(
                "text in {claims} looks like a credential; \
                 if it is one, rotate it and run `git lore purge {id}`"
            )
        })
    }

    fn list(&self) -> Option<String> {
        let name = |(claim, kind): (&Option<ClaimId>, _)| match claim {
            Some(claim) => format!("claim {} ({kind})", claim.short()),
            None => format!("an event ({kind})"),
        };
        let mut names: Vec<String> = self.0.iter().take(LISTED).map(name).collect();
        names
            .extend((self.0.len() > LISTED).then(|| format!("and {} more", self.0.len() - LISTED)));
        (!names.is_empty()).then(|| names.join(", "))
    }
}

/// Sees each blob that a transaction adds to main.
pub struct Guard {
    pub initiative: Initiative,
    pub flagged: Flagged,
}

impl Guard {
    /// Fails as `Denied` if the blob must be held back.
    pub fn check(&mut self, claim: Option<ClaimId>, blob: &[u8]) -> Result<()> {
        // A blob escapes no trigger, so most need not be parsed.
        if str::from_utf8(blob).is_ok_and(|text| !Scan::of(text).triggers_frozen()) {
            return Ok(());
        }
        let texts = Document::parse(blob).map_err(Error::damaged)?.texts();
        let found = texts.iter().find_map(|text| Scan::of(text).frozen().next());
        match (found, self.initiative) {
            (None, _) => {}
            (Some((kind, _)), Initiative::Person) => self.flagged.add(claim, Some(kind)),
            (Some((kind, _)), Initiative::Automatic) => {
                return Err(Error::denied(format!(
                    "git lore 0.1.0 takes text in it for a credential ({kind}), \
                     so only a person can put it on main"
                ))
                .with_hint("reword it, or ask a person to write, approve or import it"));
            }
        }
        Ok(())
    }
}
