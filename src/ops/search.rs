//! Ranked search.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde::Serialize;

use super::{ClaimReport, Lore, Scope};
use crate::error::Result;
use crate::evidence::Freshness;
use crate::index::{Catalog, Score, Summary};
use crate::model::{Key, KeyId, Scale, State};
use crate::store::refs::{self, Line};

pub const DEFAULT_LIMIT: usize = 10;

#[derive(Debug, Clone)]
pub struct Query {
    pub text: String,
    pub limit: usize,
    /// Claims anchored in these files or directories rank higher.
    pub files: Vec<String>,
    pub scales: Vec<Scale>,
    /// Everyone's drafts, not only the caller's.
    pub drafts: bool,
    pub stale: bool,
}

impl Query {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            limit: DEFAULT_LIMIT,
            files: Vec::new(),
            scales: Vec::new(),
            drafts: false,
            stale: false,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub claim: ClaimReport,
    pub score: f32,
    pub score_parts: Score,
}

#[derive(Debug, Default, Serialize)]
pub struct Hits {
    pub claims: Vec<Hit>,
    /// Matches that would have made the page had they been fresh.
    pub stale_left_out: usize,
}

impl Lore {
    pub fn search(&self, scope: &Scope, query: &Query) -> Result<Hits> {
        let view = self.view(scope)?;
        let catalog = Catalog::open(&view)?;
        let checker = self.checker_for(scope)?;
        let files: Vec<String> = query.files.iter().map(|file| self.stored_path(file)).collect::<Result<_>>()?;
        let draft_owners = self.agent_lines(scope)?;
        let is_cut_off = self.git.refs_under(refs::REMOTES)?.is_empty();
        let admit = |summary: Summary| {
            let in_scale = query.scales.is_empty() || summary.scale.is_some_and(|scale| query.scales.contains(&scale));
            in_scale && (summary.state != State::Draft || query.drafts || is_cut_off || !draft_owners.is_empty())
        };

        let mut hits = Hits::default();
        let mut keys: HashMap<KeyId, Key> = HashMap::new();
        let mut candidates = catalog.rank(&query.text, &files, &admit)?;
        while hits.claims.len() < query.limit
            && let Some(candidate) = candidates.next()
        {
            let key = match keys.entry(candidate.key) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => slot.insert(view.key(candidate.key)?),
            };
            let Some(standing) = candidate.standing(key) else { continue };
            let is_own = || {
                key.basis(standing)
                    .filter(|event| event.proposal.is_none())
                    .filter_map(|event| event.agent.clone())
                    .any(|agent| draft_owners.contains(&Line::Agent(agent)))
            };
            // A clone that could only start from a branch's file has nothing else to go by.
            let is_from_file = || is_cut_off && key.basis(standing).any(|event| event.first_import);
            if standing.state == State::Draft && !query.drafts && !is_own() && !is_from_file() {
                continue;
            }
            let claim = ClaimReport::new(key, standing, &checker);
            if !claim.state.is_live() && !claim.stands_in {
                continue;
            }
            if query.stale || matches!(claim.freshness, Freshness::Fresh | Freshness::Unanchored) {
                hits.claims.push(Hit { claim, score: candidate.score.total(), score_parts: candidate.score });
            } else if claim.freshness == Freshness::Stale {
                hits.stale_left_out += 1;
            }
        }
        Ok(hits)
    }
}
