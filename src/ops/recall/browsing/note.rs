//! A note's place among the others.

use crate::error::Result;
use crate::memory::{ClaimReport, Memory, Scope};
use crate::model::links::{Link, links_in};
use crate::model::{ClaimId, Standing, State};
use crate::ops::notes::advice::Targets;
use crate::ops::recall::search::StoreReader;
use crate::ops::review::queue::Subject;
use crate::search::index::Tag;

/// The live claim that `[[name]]` leads to.
pub fn linked(memory: &Memory, name: &str) -> Result<Option<ClaimId>> {
    let scope = Scope::default();
    let StoreReader { view, catalog, .. } = StoreReader::open(memory, &scope)?;
    let link = format!("[[{name}]]");
    for name in links_in(&link).iter().flat_map(Link::readings) {
        if let Some(id) = Targets::new(&view, &catalog).find(name)? {
            return Ok(Some(id));
        }
    }
    if let Ok(address) = memory.find_claim(&scope, name) {
        return Ok(Some(address.claim));
    }
    match memory.personal()? {
        Some(personal) => linked(&personal, name),
        None => Ok(None),
    }
}

pub fn subject(memory: &Memory, scope: &Scope, id: &str) -> Result<Subject> {
    let address = memory.find_claim(scope, id)?;
    let key = memory.view(scope)?.key(address.key)?;
    Ok(Subject::new(&key, address.standing(&key)?, &memory.checker()))
}

/// The note's other versions, the oldest first.
pub fn versions(memory: &Memory, scope: &Scope, id: &str) -> Result<Vec<Subject>> {
    let address = memory.find_claim(scope, id)?;
    let key = memory.view(scope)?.key(address.key)?;
    let earlier = key.lineage(address.claim);
    let is_version = |other: &&Standing| {
        other.id != address.claim
            && (earlier.contains(&other.id) || key.lineage(other.id).contains(&address.claim))
    };
    let checker = memory.checker();
    let mut others = Vec::from_iter(key.standings.iter().filter(is_version));
    others.sort_by_cached_key(|other| key.lineage(other.id).len());
    Ok(others.into_iter().map(|other| Subject::new(&key, other, &checker)).collect())
}

/// The values that contest this one.
pub fn rivals(memory: &Memory, scope: &Scope, id: &str) -> Result<Vec<ClaimReport>> {
    let address = memory.find_claim(scope, id)?;
    let key = memory.view(scope)?.key(address.key)?;
    let standing = address.standing(&key)?;
    if standing.state != State::Contested {
        return Ok(Vec::new());
    }
    let checker = memory.checker();
    let rivals = key.rivals(standing).filter(|rival| rival.state == State::Contested);
    Ok(rivals.map(|rival| ClaimReport::new(&key, rival, &checker)).collect())
}

/// The live claims that link to this one.
pub fn backlinks(memory: &Memory, scope: &Scope, id: &str) -> Result<Vec<ClaimReport>> {
    let reader = StoreReader::open(memory, scope)?;
    let address = memory.find_claim(scope, id)?;
    let key = reader.view.key(address.key)?;
    let standing = address.standing(&key)?;
    let names = [standing.claim.subject.clone(), standing.id.to_string(), standing.id.short()];
    let mut keys = std::collections::BTreeSet::new();
    for name in names.into_iter().chain(key.latest(standing, |event| event.marker.clone())) {
        keys.append(&mut reader.catalog.keys(Tag::Link(&name))?);
    }
    let mut claims = Vec::new();
    for id in keys.into_iter().filter(|id| *id != address.key) {
        let key = reader.view.key(id)?;
        if let Some(live) = key.live().next() {
            claims.push(reader.report(&key, live));
        }
    }
    Ok(claims)
}

/// Whether only its pull request is to decide on the note.
pub fn is_proposed(memory: &Memory, note: &ClaimReport) -> Result<bool> {
    let key = memory.view(&Scope::default())?.key(note.key())?;
    Ok(key.standing(note.id).is_some_and(|own| own.state.is_live() && key.is_only_proposed(own)))
}
