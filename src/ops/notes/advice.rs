//! What a writer should know about a note: links that lead nowhere, and notes that say the same.

use std::collections::{BTreeSet, HashMap};

use crate::error::Result;
use crate::loremd::marker;
use crate::memory::lookup::keys_marked;
use crate::memory::report::{Advice, NearDuplicate};
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::links::{Link, links_in};
use crate::model::{Cardinality, Claim, ClaimId};
use crate::search::index::{Catalog, Fingerprint, Query, Summary, Tag, is_prose, text_to_embed};
use crate::store::View;
use crate::support::text::excerpt;

const QUERY_WORDS: usize = 24;
const QUERY_LENGTH: usize = 400;
const CANDIDATES: usize = 8;
const LISTED: usize = 5;

/// Follows links, and looks each name up once.
pub struct Targets<'a> {
    view: &'a View<'a>,
    catalog: &'a Catalog,
    known: HashMap<String, bool>,
}

impl<'a> Targets<'a> {
    pub fn new(view: &'a View<'a>, catalog: &'a Catalog) -> Self {
        Self { view, catalog, known: HashMap::new() }
    }

    /// The first reading of the link that names a live claim.
    pub fn follow<'t>(&mut self, link: &Link<'t>) -> Result<Option<&'t str>> {
        for name in link.readings() {
            if !self.known.contains_key(name) {
                self.known.insert(name.to_owned(), self.find(name)?.is_some());
            }
            if self.known[name] {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    /// The distinct targets in the claim's text that name nothing.
    pub fn dangling(&mut self, claim: &Claim) -> Result<BTreeSet<String>> {
        let mut dangling = BTreeSet::new();
        for link in links_in(&claim.object) {
            if !link.readings().contains(&claim.subject.as_str()) && self.follow(&link)?.is_none() {
                dangling.insert(link.target().to_owned());
            }
        }
        Ok(dangling)
    }

    /// A live claim with the name as its subject or its marker.
    pub fn find(&self, name: &str) -> Result<Option<ClaimId>> {
        let mut keys = self.catalog.keys(Tag::Subject(name))?;
        if let Some(marker) = marker::parse(name) {
            keys.extend(keys_marked(self.catalog, &marker)?);
        }
        for key in keys {
            if let Some(live) = self.view.key(key)?.live().next() {
                return Ok(Some(live.id));
            }
        }
        Ok(None)
    }
}

/// Adds advice about a claim that was just written. The write stands even if none can be had.
pub fn advise(memory: &Memory, mut change: Change, claim: &Claim) -> Change {
    let advice = match advice(memory, claim) {
        Ok(advice) => advice,
        Err(error) => {
            return change.with_notices([Notice::Skipped(
                "links and duplicates were not checked".into(),
                error,
            )]);
        }
    };
    for target in advice.dangling_links.iter().take(LISTED) {
        change.notices.push(Notice::DanglingLink(target.clone()));
    }
    if advice.dangling_links.len() > LISTED {
        change.notices.push(Notice::MoreDanglingLinks);
    }
    for NearDuplicate { id, subject, .. } in &advice.near_duplicates {
        change.notices.push(Notice::NearDuplicate(*id, subject.clone()));
    }
    Change { advice, ..change }
}

fn advice(memory: &Memory, claim: &Claim) -> Result<Advice> {
    let mut advice = Advice::default();
    if !is_prose(claim) && !claim.object.contains("[[") {
        return Ok(advice);
    }
    let view = memory.view(&Scope::default())?;
    let catalog = Catalog::open(&view)?;
    let mut dangling = Targets::new(&view, &catalog).dangling(claim)?;
    // The team could not follow a link the other way.
    if memory.is_personal() && !dangling.is_empty() {
        let team = memory.team();
        let view = team.view(&Scope::default())?;
        dangling = &dangling & &Targets::new(&view, &Catalog::open(&view)?).dangling(claim)?;
    }
    advice.dangling_links.extend(dangling);
    if is_prose(claim) {
        advice.near_duplicates = near_duplicates(&view, &catalog, claim)?;
    }
    Ok(advice)
}

/// The live notes that say nearly the same.
pub fn near_duplicates(
    view: &View<'_>,
    catalog: &Catalog,
    claim: &Claim,
) -> Result<Vec<NearDuplicate>> {
    let own = Fingerprint::new(claim, None);
    let query = query_for(claim);
    let is_live = |summary: Summary| summary.state.is_live();
    let mut found = Vec::new();
    for candidate in catalog.rank(&query, &[], &is_live)?.take(CANDIDATES) {
        let key = view.key(candidate.key)?;
        let Some(other) = candidate.standing(&key) else { continue };
        let is_rival = candidate.key == claim.key() && key.cardinality == Cardinality::One;
        if other.id == claim.id() || is_rival || !is_prose(&other.claim) {
            continue;
        }
        let vectors = candidate.embedding.as_ref().zip(query.vector());
        let cosine = vectors.map(|(theirs, own)| theirs.cosine(own));
        if let Some(similarity) = own.similarity(&Fingerprint::new(&other.claim, None), cosine) {
            found.push(NearDuplicate {
                id: other.id,
                subject: other.claim.subject.clone(),
                predicate: other.claim.predicate.clone(),
                similarity: (similarity * 100.0).round() / 100.0,
            });
        }
    }
    found.truncate(LISTED);
    Ok(found)
}

/// Asks for the claim's first words, and for its meaning.
fn query_for(claim: &Claim) -> Query {
    let words = claim.subject.split_whitespace().chain(claim.object.split_whitespace());
    let opening = words.take(QUERY_WORDS).collect::<Vec<_>>().join(" ");
    Query::of_words(&excerpt(&opening, QUERY_LENGTH)).meaning(&text_to_embed(claim))
}
