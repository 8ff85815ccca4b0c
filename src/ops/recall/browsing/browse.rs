//! One page of the claims that pass some filters.

use std::collections::BTreeSet;

use crate::code::anchors::Freshness;
use crate::error::Result;
use crate::memory::by_path::former_paths;
use crate::memory::stale_count::stale_keys;
use crate::memory::{ClaimReport, Memory, Scope, describe_with_person};
use crate::model::{Key, KeyId, Standing, State};
use crate::ops::recall::search::{self, StoreReader};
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
    let reader = StoreReader::open(memory, &scope)?;
    let end = request.offset.saturating_add(PAGE + 1);
    let mut claims = Vec::new();
    let mut categories = BTreeSet::new();
    // Personal notes come first. `status` tells of a store that cannot be read.
    let personal = memory.personal().ok().flatten();
    let own = personal.as_ref().and_then(|own| StoreReader::open(own, &scope).ok());
    for reader in own.iter().chain([&reader]) {
        if request.query.trim().is_empty() || request.is_past() {
            claims.extend(listed(reader, request, end)?);
        } else {
            claims.extend(searched(reader, request, end)?);
        }
        categories.extend(reader.catalog.tally(Tag::Category(""))?.into_keys());
    }
    let has_more = claims.len() >= end;
    claims.truncate(end - 1);
    claims.drain(..request.offset.min(claims.len()));
    Ok(Listing { claims, has_more, categories: categories.into_iter().collect() })
}

fn searched(
    reader: &StoreReader<'_>,
    request: &Request<'_>,
    end: usize,
) -> Result<Vec<ClaimReport>> {
    let is_plain = request.status == Status::Live
        && request.category.is_empty()
        && request.author.is_empty()
        && request.path.is_empty();
    let limit = if is_plain { end.min(MOST_HITS) } else { MOST_HITS };
    let wanted = search::Request { limit, drafts: true, stale: true, ..Default::default() };
    let mut claims = Vec::new();
    for hit in reader.search(&wanted, &Query::typed(request.query))?.claims {
        let key = reader.view.key(KeyId::of(&hit.claim.subject, &hit.claim.predicate))?;
        if let Some(standing) = key.standing(hit.claim.id) {
            claims.extend(request.admit(reader, &key, standing));
        }
    }
    Ok(claims)
}

fn listed(reader: &StoreReader<'_>, request: &Request<'_>, end: usize) -> Result<Vec<ClaimReport>> {
    let keys = candidates(reader, request)?;
    let is_sorted = keys.len() <= MOST_SORTED;
    let mut claims = Vec::new();
    // The index holds the words of live claims only.
    let words = request.query.to_lowercase();
    for id in keys {
        let key = reader.view.key(id)?;
        for standing in &key.standings {
            if let Some(claim) = request.admit(reader, &key, standing)
                && has_all_words(&claim, &words)
            {
                claims.push(claim);
            }
        }
        if !is_sorted && claims.len() >= end {
            break;
        }
    }
    if is_sorted {
        claims.sort_by_cached_key(|claim| (claim.subject.to_lowercase(), claim.id));
    }
    Ok(claims)
}

/// The words are in lower case.
fn has_all_words(claim: &ClaimReport, words: &str) -> bool {
    let text = format!("{} {}", claim.subject, claim.object).to_lowercase();
    words.split_whitespace().all(|word| text.contains(word))
}

/// The keys that may hold a claim for the request, as far as the index can tell.
fn candidates(reader: &StoreReader<'_>, request: &Request<'_>) -> Result<BTreeSet<KeyId>> {
    let StoreReader { memory, view, catalog, checker, .. } = reader;
    let mut keys = BTreeSet::new();
    match request.status {
        Status::Unreviewed => {
            for state in State::LIVE {
                keys.append(&mut catalog.keys(Tag::Unreviewed(state))?);
            }
        }
        Status::Live | Status::Fresh if request.with_derived => {
            for state in State::LIVE {
                keys.append(&mut catalog.keys(Tag::State(state))?);
            }
        }
        Status::Live | Status::Fresh => {
            keys = catalog.keys(Tag::State(State::Draft))?;
            keys.append(&mut catalog.keys_by_prefix(Tag::Category(""))?);
        }
        Status::In(state) => keys = catalog.keys(Tag::State(state))?,
        Status::Stale => keys = stale_keys(memory, view, catalog, checker)?.into_keys().collect(),
    }
    if !request.category.is_empty() {
        keys = &keys & &catalog.keys(Tag::Predicate(request.category))?;
    }
    if !request.path.is_empty() {
        let path = request.path.trim_end_matches('/');
        let mut citing = catalog.keys_by_prefix(Tag::Path(path))?;
        for former in former_paths(catalog, checker.code(), path)? {
            citing.append(&mut catalog.keys(Tag::Path(&former))?);
        }
        keys = &keys & &citing;
    }
    Ok(keys)
}

impl Request<'_> {
    fn is_past(&self) -> bool {
        matches!(self.status, Status::In(state) if !state.is_live())
    }

    fn admit(
        &self,
        reader: &StoreReader<'_>,
        key: &Key,
        standing: &Standing,
    ) -> Option<ClaimReport> {
        let author = self.author.trim().to_lowercase();
        let is_by = |event| describe_with_person(event).to_lowercase().contains(&author);
        let is_possible = (standing.state.is_live() || self.is_past())
            && (self.with_derived || self.is_past() || key.is_written(standing))
            && (self.category.is_empty() || standing.claim.predicate == self.category)
            && (author.is_empty() || key.basis(standing).any(is_by));
        if !is_possible {
            return None;
        }
        let claim = reader.report(key, standing);
        let has_status = match self.status {
            Status::Live => true,
            Status::Fresh => claim.freshness != Freshness::Stale,
            Status::Stale => claim.freshness == Freshness::Stale,
            Status::Unreviewed => claim.unreviewed,
            Status::In(state) => claim.state == state,
        };
        let is_under_path = self.path.is_empty()
            || claim.evidence.iter().any(|cited| format!("{}/", cited.path).starts_with(self.path));
        if has_status && is_under_path { Some(claim) } else { None }
    }
}
