//! A note's place among the others.

use crate::error::Result;
use crate::memory::{ClaimReport, Memory, Scope};
use crate::model::links::{Link, links_in};
use crate::model::{ClaimId, State};
use crate::ops::notes::advice::Targets;
use crate::ops::recall::search::StoreReader;
use crate::search::index::Tag;

const MOST_BACKLINKS: usize = 40;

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
    for id in keys.into_iter().filter(|id| *id != address.key).take(MOST_BACKLINKS) {
        let key = reader.view.key(id)?;
        if let Some(live) = key.live().next() {
            claims.push(reader.report(&key, live));
        }
    }
    Ok(claims)
}
