//! Stored text that looks like a credential, which a person should look at.

use std::collections::BTreeMap;

use crate::model::ClaimId;

const LISTED: usize = 5;

/// Claims, each with the kind of credential. `None` is an event about no claim.
#[derive(Debug, Default)]
pub struct Suspects(BTreeMap<Option<ClaimId>, &'static str>);

impl Suspects {
    pub fn add(&mut self, claim: Option<ClaimId>, kind: Option<&'static str>) {
        if let Some(kind) = kind {
            self.0.insert(claim, kind);
        }
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub fn purge_warning(&self) -> Option<String> {
        let id = match Vec::from_iter(self.0.keys())[..] {
            [] => return None,
            [Some(only)] => only.short(),
            _ => "ID".to_owned(),
        };
        Some(format!(
            "text in {} looks like a credential; \
             if it is one, rotate it and run `git lore purge {id}`",
            self.listed()
        ))
    }

    fn listed(&self) -> String {
        let mut names = Vec::new();
        for (claim, kind) in self.0.iter().take(LISTED) {
            names.push(match claim {
                Some(claim) => format!("claim {} ({kind})", claim.short()),
                None => format!("an event ({kind})"),
            });
        }
        if self.0.len() > LISTED {
            names.push(format!("and {} more", self.0.len() - LISTED));
        }
        names.join(", ")
    }
}
