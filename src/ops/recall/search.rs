//! Ranked search.

use std::cell::Cell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::evidence::{Checker, Freshness};
use crate::index::{Catalog, Score, Summary};
use crate::memory::read_log::Delivered;
use crate::memory::{ClaimReport, Memory, Notice, Scope};
use crate::model::{Key, KeyId, Scale, Standing, State};
use crate::step::Step;
use crate::store::View;
use crate::store::refs::{self, MemoryRef};

pub const DEFAULT_LIMIT: usize = 10;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct Request {
    pub query: String,
    #[serde(default = "default_limit")]
    pub limit: usize,
    /// Prefer claims citing these
    #[serde(default)]
    pub files: Vec<String>,
    #[serde(default, rename = "scale")]
    pub scales: Vec<Scale>,
    /// Include others' drafts
    #[serde(default)]
    pub drafts: bool,
    /// Include outdated claims
    #[serde(default)]
    pub stale: bool,
}

fn default_limit() -> usize {
    DEFAULT_LIMIT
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
    pub notices: Vec<Notice>,
    /// Nothing matched, and agents have refs that this caller does not read.
    #[serde(skip)]
    pub has_unread_agents: bool,
    /// What else kept matches off the page, for the log.
    #[serde(skip)]
    withheld: Option<&'static str>,
}

/// A caller's search: of this store and the global one, and noted in the read log.
#[tracing::instrument(skip_all)]
pub fn search(memory: &Memory, scope: &Scope, request: &Request) -> Result<Hits> {
    if request.scales.is_empty() && memory.git.settings().require_scale {
        return Err(Error::input(
            "this repository wants every search to name a scale (`lore.requireScale`)",
        )
        .with_steps(
            "give {} one of implementation, subsystem, architecture or abstract",
            [Step::Flag("scale")],
        ));
    }
    let mut hits = search_quietly(memory, scope, request)?;
    hits.has_unread_agents = hits.claims.is_empty()
        && memory.caller.agent().is_none()
        && !refs::agent_names(&memory.git)?.is_empty();
    let why_none = match hits.withheld {
        _ if hits.stale_left_out > 0 => "only stale",
        Some(why) => why,
        None => "no match",
    };
    let delivered: Vec<Delivered> =
        hits.claims.iter().map(|hit| Delivered::in_full(&hit.claim)).collect();
    memory.log_read("search", Some(&request.query), &delivered, why_none);
    Ok(hits)
}

/// The same hits, for a search that no caller asked for.
pub fn search_quietly(memory: &Memory, scope: &Scope, request: &Request) -> Result<Hits> {
    let in_store = |memory: &Memory, scope: &Scope| {
        let view = memory.view(scope)?;
        search_in(
            memory,
            &view,
            &Catalog::open(&view)?,
            &memory.checker_for(scope)?,
            scope,
            request,
        )
    };
    let mut hits = in_store(memory, scope)?;
    let global = memory
        .global_beside(scope)
        .and_then(|it| it.map(|(memory, scope)| in_store(&memory, &scope)).transpose());
    hits.notices.extend(global.as_ref().err().cloned().map(Notice::GlobalLeftOut));
    if let Ok(Some(global)) = global {
        let own: Vec<_> = hits.claims.iter().map(|hit| hit.claim.id).collect();
        hits.claims.extend(global.claims.into_iter().filter(|hit| !own.contains(&hit.claim.id)));
        hits.claims.sort_by(|one, other| other.score.total_cmp(&one.score));
        hits.claims.truncate(request.limit);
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
    request: &Request,
) -> Result<Hits> {
    let files: Vec<String> = request
        .files
        .iter()
        .filter(|_| !memory.is_global)
        .map(|file| memory.stored_path(file))
        .collect::<Result<_>>()?;
    let draft_owners = memory.agent_refs(scope)?;
    let is_cut_off = memory.git.refs_under(refs::REMOTES)?.is_empty();
    let withheld = Cell::new(None);
    let admit = |summary: Summary| {
        let in_scale = is_in_scale(&request.scales, summary.scale, summary.is_preference);
        let is_served = summary.state != State::Draft
            || request.drafts
            || is_cut_off
            || !draft_owners.is_empty();
        if !in_scale || !is_served {
            withheld.set(Some(if in_scale { "only drafts" } else { "out of scale" }));
        }
        in_scale && is_served
    };

    let mut hits = Hits::default();
    let mut keys: HashMap<KeyId, Key> = HashMap::new();
    let mut candidates = catalog.rank(&request.query, &files, &admit)?;
    while hits.claims.len() < request.limit
        && let Some(candidate) = candidates.next()
    {
        let key = match keys.entry(candidate.key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(view.key(candidate.key)?),
        };
        let Some(standing) = candidate.standing(key) else { continue };
        // A clone that could only start from a branch's file has nothing else to go by.
        let is_from_file = || is_cut_off && key.basis(standing).any(|event| event.first_import);
        if !serves(key, standing, &draft_owners) && !request.drafts && !is_from_file() {
            withheld.set(Some("only drafts"));
            continue;
        }
        let claim =
            ClaimReport { global: memory.is_global, ..ClaimReport::new(key, standing, checker) };
        if !claim.state.is_live() && !claim.stands_in {
            continue;
        }
        if request.stale || matches!(claim.freshness, Freshness::Fresh | Freshness::Unanchored) {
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
