//! Ranked search.

use std::cell::Cell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::evidence::{Checker, Freshness};
use crate::index::{Catalog, Score, Summary};
use crate::memory::read_log::Delivered;
use crate::memory::{ClaimReport, Memory, Scope};
use crate::model::{Key, KeyId, Scale, Standing, State};
use crate::store::View;
use crate::store::refs::{self, MemoryRef};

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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// What else kept matches off the page, for the log.
    #[serde(skip)]
    withheld: Option<&'static str>,
}

/// A caller's search: of this store and the global one, and noted in the read log.
pub fn search(memory: &Memory, scope: &Scope, query: &Query) -> Result<Hits> {
    if query.scales.is_empty() && memory.git.settings().require_scale {
        return Err(Error::input(
            "this repository wants every search to name a scale (`lore.requireScale`)",
        )
        .with_hint("give `--scale` one of implementation, subsystem, architecture or abstract"));
    }
    let hits = search_quietly(memory, scope, query)?;
    let why_none = match hits.withheld {
        _ if hits.stale_left_out > 0 => "only stale",
        Some(why) => why,
        None => "no match",
    };
    let delivered: Vec<Delivered> =
        hits.claims.iter().map(|hit| Delivered::in_full(&hit.claim)).collect();
    memory.log_read("search", Some(&query.text), &delivered, why_none);
    Ok(hits)
}

/// The same hits, for a search that no caller asked for.
pub fn search_quietly(memory: &Memory, scope: &Scope, query: &Query) -> Result<Hits> {
    let in_store = |memory: &Memory, scope: &Scope| {
        let view = memory.view(scope)?;
        search_in(memory, &view, &Catalog::open(&view)?, &memory.checker_for(scope)?, scope, query)
    };
    let mut hits = in_store(memory, scope)?;
    let global = memory
        .global_beside(scope)
        .and_then(|it| it.map(|(memory, scope)| in_store(&memory, &scope)).transpose());
    hits.notices.extend(global.as_ref().err().map(crate::memory::global::left_out));
    if let Ok(Some(global)) = global {
        let own: Vec<_> = hits.claims.iter().map(|hit| hit.claim.id).collect();
        hits.claims.extend(global.claims.into_iter().filter(|hit| !own.contains(&hit.claim.id)));
        hits.claims.sort_by(|one, other| other.score.total_cmp(&one.score));
        hits.claims.truncate(query.limit);
    }
    Ok(hits)
}

/// Whether the claim is one to serve: accepted, or a draft of one of these agents.
pub fn serves(key: &Key, standing: &Standing, draft_owners: &[MemoryRef]) -> bool {
    let mut writers = key
        .basis(standing)
        .filter(|event| event.proposal.is_none())
        .filter_map(|event| event.agent.clone());
    standing.state != State::Draft
        || writers.any(|agent| draft_owners.contains(&MemoryRef::Agent(agent)))
}

pub fn search_in(
    memory: &Memory,
    view: &View<'_>,
    catalog: &Catalog,
    checker: &Checker<'_>,
    scope: &Scope,
    query: &Query,
) -> Result<Hits> {
    let files: Vec<String> = query
        .files
        .iter()
        .filter(|_| !memory.is_global)
        .map(|file| memory.stored_path(file))
        .collect::<Result<_>>()?;
    let draft_owners = memory.agent_refs(scope)?;
    let is_cut_off = memory.git.refs_under(refs::REMOTES)?.is_empty();
    let withheld = Cell::new(None);
    let admit = |summary: Summary| {
        let in_scale = is_in_scale(&query.scales, summary.scale, summary.is_preference);
        let is_served =
            summary.state != State::Draft || query.drafts || is_cut_off || !draft_owners.is_empty();
        if !in_scale || !is_served {
            withheld.set(Some(if in_scale { "only drafts" } else { "out of scale" }));
        }
        in_scale && is_served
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
        // A clone that could only start from a branch's file has nothing else to go by.
        let is_from_file = || is_cut_off && key.basis(standing).any(|event| event.first_import);
        if !serves(key, standing, &draft_owners) && !query.drafts && !is_from_file() {
            withheld.set(Some("only drafts"));
            continue;
        }
        let claim =
            ClaimReport { global: memory.is_global, ..ClaimReport::new(key, standing, checker) };
        if !claim.state.is_live() && !claim.stands_in {
            continue;
        }
        if query.stale || matches!(claim.freshness, Freshness::Fresh | Freshness::Unanchored) {
            hits.claims.push(Hit {
                claim,
                score: candidate.score.total(),
                score_parts: candidate.score,
            });
        } else if claim.freshness == Freshness::Stale {
            hits.stale_left_out += 1;
        } else {
            withheld.set(Some("on another branch"));
        }
    }
    let is_empty =
        || Ok::<_, Error>(catalog.count(State::Active)? + catalog.count(State::Contested)? == 0);
    hits.withheld =
        withheld.get().or((hits.claims.is_empty() && is_empty()?).then_some("empty memory"));
    Ok(hits)
}

/// Abstract claims and preferences hold at every scale.
pub fn is_in_scale(wanted: &[Scale], scale: Option<Scale>, is_preference: bool) -> bool {
    wanted.is_empty()
        || is_preference
        || scale.is_some_and(|scale| scale == Scale::Abstract || wanted.contains(&scale))
}
