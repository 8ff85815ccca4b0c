//! One page of the claims that pass some filters.

use std::collections::BTreeSet;

use crate::code::anchors::Freshness;
use crate::error::Result;
use crate::memory::stale_count::stale_keys;
use crate::memory::{ClaimReport, Memory, Scope, describe_with_person};
use crate::model::{Key, KeyId, Standing, State};
use crate::ops::recall::search::{self, Source};
use crate::search::index::{Query, Tag};

pub const PAGE: usize = 40;
/// Sorting takes reading every key, so a longer list keeps the order of the store.
const MOST_SORTED: usize = 2000;
/// How many hits of a search the filters choose from.
const MOST_HITS: usize = 1000;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Live,
    Fresh,
    Stale,
    Unreviewed,
    In(State),
}

#[derive(Default)]
pub struct Request<'a> {
    pub query: &'a str,
    pub status: Status,
    pub category: &'a str,
    /// A part of a person's or an agent's name.
    pub author: &'a str,
    /// The start of a cited path.
    pub path: &'a str,
    pub with_derived: bool,
    pub offset: usize,
}

pub struct Listing {
    pub claims: Vec<ClaimReport>,
    pub has_more: bool,
    pub categories: Vec<String>,
}

pub fn browse(memory: &Memory, request: &Request<'_>) -> Result<Listing> {
    let scope = Scope { without_derived: !request.with_derived, ..Scope::default() };
    let source = Source::open(memory, &scope)?;
    let end = request.offset.saturating_add(PAGE + 1);
    let mut claims = if request.query.trim().is_empty() || request.is_past() {
        listed(&source, request, end)?
    } else {
        searched(&source, request, end)?
    };
    let has_more = claims.len() >= end;
    claims.truncate(end - 1);
    claims.drain(..request.offset.min(claims.len()));
    let categories = source.catalog.tally(Tag::Category(""))?.into_keys().collect();
    Ok(Listing { claims, has_more, categories })
}

fn searched(source: &Source<'_>, request: &Request<'_>, end: usize) -> Result<Vec<ClaimReport>> {
    let is_plain = request.status == Status::Live
        && [request.category, request.author, request.path] == [""; 3];
    let limit = if is_plain { end.min(MOST_HITS) } else { MOST_HITS };
    let wanted = search::Request { limit, drafts: true, stale: true, ..Default::default() };
    let mut claims = Vec::new();
    for hit in source.search(&wanted, &Query::typed(request.query))?.claims {
        let key = source.view.key(KeyId::of(&hit.claim.subject, &hit.claim.predicate))?;
        claims.extend(key.standing(hit.claim.id).and_then(|it| request.admit(source, &key, it)));
    }
    Ok(claims)
}

fn listed(source: &Source<'_>, request: &Request<'_>, end: usize) -> Result<Vec<ClaimReport>> {
    let keys = candidates(source, request)?;
    let (is_sorted, mut claims) = (keys.len() <= MOST_SORTED, Vec::new());
    // The index holds the words of live claims only.
    let words = request.query.to_lowercase();
    for id in keys {
        let key = source.view.key(id)?;
        let own = key.standings.iter().filter_map(|it| request.admit(source, &key, it));
        claims.extend(own.filter(|it| {
            let text = format!("{} {}", it.subject, it.object).to_lowercase();
            words.split_whitespace().all(|word| text.contains(word))
        }));
        if !is_sorted && claims.len() >= end {
            break;
        }
    }
    if is_sorted {
        claims.sort_by_cached_key(|claim| (claim.subject.to_lowercase(), claim.id));
    }
    Ok(claims)
}

fn candidates(source: &Source<'_>, request: &Request<'_>) -> Result<BTreeSet<KeyId>> {
    let Source { memory, view, catalog, checker, .. } = source;
    let mut keys = BTreeSet::new();
    for state in State::LIVE {
        keys.append(&mut match request.status {
            Status::Unreviewed => catalog.keys(Tag::Unreviewed(state))?,
            Status::Live | Status::Fresh if request.with_derived || state == State::Draft => {
                catalog.keys(Tag::State(state))?
            }
            _ => BTreeSet::new(),
        });
    }
    keys.append(&mut match request.status {
        Status::In(state) => catalog.keys(Tag::State(state))?,
        Status::Stale => stale_keys(memory, view, catalog, checker)?.into_keys().collect(),
        Status::Live | Status::Fresh if !request.with_derived => {
            catalog.keys_by_prefix(Tag::Category(""))?
        }
        _ => BTreeSet::new(),
    });
    if !request.category.is_empty() {
        keys = &keys & &catalog.keys(Tag::Predicate(request.category))?;
    }
    if !request.path.is_empty() {
        keys = &keys & &catalog.keys_by_prefix(Tag::Path(request.path.trim_end_matches('/')))?;
    }
    Ok(keys)
}

impl Request<'_> {
    fn is_past(&self) -> bool {
        matches!(self.status, Status::In(state) if !state.is_live())
    }

    fn admit(&self, source: &Source<'_>, key: &Key, standing: &Standing) -> Option<ClaimReport> {
        let author = self.author.trim().to_lowercase();
        let is_by = |event| describe_with_person(event).to_lowercase().contains(&author);
        let is_possible = (standing.state.is_live() || self.is_past())
            && (self.with_derived || self.is_past() || key.is_written(standing))
            && (self.category.is_empty() || standing.claim.predicate == self.category)
            && (author.is_empty() || key.basis(standing).any(is_by));
        let claim = is_possible.then(|| source.report(key, standing))?;
        let has_status = match self.status {
            Status::Live => true,
            Status::Fresh => claim.freshness != Freshness::Stale,
            Status::Stale => claim.freshness == Freshness::Stale,
            Status::Unreviewed => claim.unreviewed,
            Status::In(state) => claim.state == state,
        };
        let cites = claim.evidence.iter().any(|it| format!("{}/", it.path).starts_with(self.path));
        (has_status && (cites || self.path.is_empty())).then_some(claim)
    }
}
