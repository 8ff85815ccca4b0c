//! What people and agents looked for and memory does not hold.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::feedback;
use super::misses::Miss;
use super::recurring::{self, lessons::Lessons};
use crate::error::Result;
use crate::memory::{Memory, Scope, Store, purge};
use crate::model::ClaimId;
use crate::ops::notes::advice::Targets;
use crate::ops::recall::search::{DEFAULT_LIMIT, Request, StoreReader, has_answer};
use crate::search::index::{Catalog, Query, Tag};
use crate::sessions::{self, MessageId};
use crate::store::View;

/// Each is searched for again, so only the most frequent are.
const SEARCH_LIMIT: usize = 200;

#[derive(Debug, Serialize)]
pub struct Wanted {
    /// What comes back in several sessions and has no note. Each list has the most wanted first.
    pub recurring: Vec<Recurring>,
    pub links: Vec<WantedLink>,
    pub searches: Vec<WantedSearch>,
    /// Empty searches in indexed sessions after which the agent read the code, the latest first.
    pub misses: Vec<Miss>,
    /// Whether reads are being logged.
    pub logging: bool,
}

#[derive(Debug, Serialize)]
pub struct Recurring {
    pub kind: recurring::Kind,
    /// Its most typical sentence, or line of an error.
    pub text: String,
    /// What the agent did about that error.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub mend: String,
    pub count: usize,
    pub sessions: usize,
    pub message_id: MessageId,
}

#[derive(Debug, Serialize)]
pub struct WantedLink {
    pub target: String,
    /// The claims that link to it.
    pub from: Vec<ClaimId>,
}

#[derive(Debug, Serialize)]
pub struct WantedSearch {
    pub query: String,
    pub count: usize,
    pub last: String,
}

pub fn wanted(memory: &Memory, scope: &Scope) -> Result<Wanted> {
    let reader = StoreReader::open(memory, scope)?;
    // A search that a personal note answers is not wanted either. Others tell of its failures.
    let personal = memory.beside(Store::Personal, scope).ok().flatten();
    let own = personal.as_ref().and_then(|(own, scope)| StoreReader::open(own, scope).ok());
    let readers: Vec<&StoreReader<'_>> = std::iter::once(&reader).chain(&own).collect();
    let mut searches = Vec::new();
    for search in empty_searches(memory)?.into_iter().take(SEARCH_LIMIT) {
        if !finds_something(&readers, &search.query)? {
            searches.push(search);
        }
    }
    let mut misses = Vec::new();
    for miss in feedback::misses(memory)?.into_iter().take(SEARCH_LIMIT) {
        if !finds_something(&readers, &miss.query)? {
            misses.push(miss);
        }
    }
    Ok(Wanted {
        recurring: recurring_without_note(memory)?,
        links: dangling_links(&reader.view, &reader.catalog)?,
        searches,
        misses,
        logging: memory.logs_reads(),
    })
}

fn recurring_without_note(memory: &Memory) -> Result<Vec<Recurring>> {
    let Some(store) = sessions::Store::open()? else { return Ok(Vec::new()) };
    let lessons = Lessons::read(memory)?;
    let purged = purge::secrets::known(memory)?;
    let mut found = Vec::new();
    for cluster in recurring::clusters(&recurring::signs(memory, &store)?) {
        let lead = cluster.lead();
        // Two plain requests are alike by chance.
        let fewest = if lead.kind == recurring::Kind::Request { 3 } else { 2 };
        if cluster.sessions() < fewest || lessons.cover(&cluster) {
            continue;
        }
        let mend = if lead.kind == recurring::Kind::Failure { &lead.setting.after } else { "" };
        found.push(Recurring {
            kind: lead.kind,
            text: purged.clear(&lead.shown()).into_owned(),
            mend: purged.clear(mend).into_owned(),
            count: cluster.signs.len(),
            sessions: cluster.sessions(),
            message_id: lead.message,
        });
    }
    Ok(found)
}

fn empty_searches(memory: &Memory) -> Result<Vec<WantedSearch>> {
    let mut by_query: BTreeMap<String, WantedSearch> = BTreeMap::new();
    for read in memory.reads()? {
        if read.kind != "search" || !read.is_unanswered() {
            continue;
        }
        let Some(query) = read.query.filter(|query| !query.is_empty()) else { continue };
        let search = by_query.entry(query.to_lowercase()).or_insert(WantedSearch {
            query,
            count: 0,
            last: String::new(),
        });
        search.count += 1;
        search.last = read.time;
    }
    let mut searches: Vec<WantedSearch> = by_query.into_values().collect();
    searches.sort_by(|one, other| (other.count, &other.last).cmp(&(one.count, &one.last)));
    Ok(searches)
}

fn dangling_links(view: &View<'_>, catalog: &Catalog) -> Result<Vec<WantedLink>> {
    let mut targets = Targets::new(view, catalog);
    let mut by_target: BTreeMap<String, Vec<ClaimId>> = BTreeMap::new();
    for key in catalog.keys_by_prefix(Tag::Link(""))? {
        for note in view.key(key)?.live() {
            for target in targets.dangling(&note.claim)? {
                by_target.entry(target).or_default().push(note.id);
            }
        }
    }
    let mut links: Vec<WantedLink> =
        by_target.into_iter().map(|(target, from)| WantedLink { target, from }).collect();
    links.sort_by_key(|link| Reverse(link.from.len()));
    Ok(links)
}

/// Not through `search`, which would log this as one more read.
fn finds_something(readers: &[&StoreReader<'_>], text: &str) -> Result<bool> {
    let query = Query::typed(text).without_phrases();
    let request = Request { limit: DEFAULT_LIMIT, drafts: true, ..Request::default() };
    for reader in readers {
        if has_answer(&reader.search(&request, &query)?, &query) {
            return Ok(true);
        }
    }
    Ok(false)
}
