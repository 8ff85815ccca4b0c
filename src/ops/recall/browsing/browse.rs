//! One page of the claims that pass some filters.

use std::collections::{BTreeSet, HashSet};

use super::filter::Filter;
use crate::error::Result;
use crate::memory::lookup::{Address, SHORTEST_ID};
use crate::memory::{ClaimReport, Memory, Scope};
use crate::model::KeyId;
use crate::ops::recall::search::{self, StoreReader};
use crate::search::index::{Query, Tag};
use crate::store::origin::Origins;

pub const PAGE: usize = 40;
/// Counting and sorting take reading every key, so a longer list keeps the order of the store.
const MOST_READ: usize = 5000;
/// How many hits of a search the filters choose from.
const MOST_HITS: usize = 1000;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Whose {
    #[default]
    Any,
    Team,
    Personal,
}

pub struct Request<'a> {
    pub query: &'a str,
    pub filter: Filter<'a>,
    pub whose: Whose,
    pub offset: usize,
}

/// How long a list is.
#[derive(Clone, Copy)]
pub enum Total {
    Exactly(usize),
    About(usize),
    Over(usize),
}

pub struct Listing {
    pub claims: Vec<ClaimReport>,
    pub total: Total,
    pub categories: Vec<String>,
}

/// What one store has for the request, in its order.
#[derive(Default)]
struct Found {
    notes: Vec<Address>,
    /// How many more there may be in the keys that were not read.
    unread: usize,
}

pub fn browse(memory: &Memory, request: &Request<'_>) -> Result<Listing> {
    let scope = Scope { without_derived: !request.filter.with_derived, ..Scope::default() };
    // Personal notes come first. `status` tells of a store that cannot be read.
    let personal = memory.personal().ok().flatten();
    let mut readers = Vec::new();
    if request.whose != Whose::Team {
        readers.extend(personal.iter().flat_map(|own| StoreReader::open(own, &scope)));
    }
    if request.whose != Whose::Personal {
        readers.push(StoreReader::open(memory, &scope)?);
    }
    let mut notes = Vec::new();
    let mut unread = 0;
    let mut categories = BTreeSet::new();
    for reader in &readers {
        let found = find(reader, request)?;
        notes.extend(found.notes.into_iter().map(|address| (reader, address)));
        unread += found.unread;
        categories.extend(reader.catalog.tally(Tag::Category(""))?.into_keys());
    }
    let mut claims = Vec::new();
    for (reader, address) in notes.iter().skip(request.offset).take(PAGE) {
        let key = reader.view.key(address.key)?;
        claims.push(ClaimReport::new(&key, address.standing(&key)?, &reader.checker));
    }
    let total =
        if unread == 0 { Total::Exactly(notes.len()) } else { Total::About(notes.len() + unread) };
    Ok(Listing { claims, total, categories: categories.into_iter().collect() })
}

/// The note with that id, the search's hits, and then those that have a word which is half typed.
fn find(reader: &StoreReader<'_>, request: &Request<'_>) -> Result<Found> {
    let query = request.query.trim();
    let keys = request.filter.candidates(reader)?;
    if query.is_empty() {
        return listed(reader, request, &keys);
    }
    let mut best = Vec::new();
    if query.len() >= SHORTEST_ID && query.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        best.extend(reader.memory.find_claim(&Scope::default(), query));
    }
    // The index holds the words of live claims only.
    if !request.filter.is_past() {
        let wanted =
            search::Request { limit: MOST_HITS, drafts: true, stale: true, ..Default::default() };
        for hit in reader.search(&wanted, &Query::typed(query))?.claims {
            best.push(Address { key: hit.claim.key(), claim: hit.claim.id });
        }
    }
    let mut found = Found::default();
    let mut origins = origins_in(reader);
    for address in best.into_iter().filter(|address| keys.contains(&address.key)) {
        let key = reader.view.key(address.key)?;
        if request.filter.admits(reader, &mut origins, &key, address.standing(&key)?)? {
            found.notes.push(address);
        }
    }
    if keys.len() <= MOST_READ || request.filter.is_past() {
        let by_letters = listed(reader, request, &keys)?;
        found.notes.extend(by_letters.notes);
        found.unread = by_letters.unread;
    }
    let mut seen = HashSet::new();
    found.notes.retain(|address| seen.insert(address.claim));
    Ok(found)
}

fn listed(
    reader: &StoreReader<'_>,
    request: &Request<'_>,
    keys: &BTreeSet<KeyId>,
) -> Result<Found> {
    let is_long = keys.len() > MOST_READ;
    let words = request.query.to_lowercase();
    let mut origins = origins_in(reader);
    let mut titled = Vec::new();
    let mut read = 0;
    for id in keys {
        if is_long && titled.len() > request.offset + PAGE {
            break;
        }
        read += 1;
        let key = reader.view.key(*id)?;
        for note in &key.standings {
            let title = note.claim.subject.to_lowercase();
            let has = |word: &str| {
                title.contains(word) || note.claim.object.to_lowercase().contains(word)
            };
            if words.split_whitespace().all(has)
                && request.filter.admits(reader, &mut origins, &key, note)?
            {
                titled.push((title, Address { key: *id, claim: note.id }));
            }
        }
    }
    if !is_long {
        titled.sort();
    }
    // Keys are hashes, so the first ones are a fair sample.
    let unread = ((keys.len() - read) * titled.len()).div_ceil(read.max(1));
    Ok(Found { notes: titled.into_iter().map(|(_, address)| address).collect(), unread })
}

fn origins_in<'a>(reader: &StoreReader<'a>) -> Origins<'a> {
    Origins::new(&reader.memory.git, reader.view.commits().cloned().collect())
}
