//! Ranked search.

mod sieve;

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::sieve::Sieve;
use crate::code::anchors::{Checker, scope};
use crate::error::{Error, Result};
use crate::memory::by_path::{former_paths, rules_for};
use crate::memory::read_log::{Delivered, ONLY_WEAK};
use crate::memory::{ClaimReport, Memory, Notice, Scope, Store};
use crate::model::policy::Review;
use crate::model::{Cardinality, Claim, ClaimId, Event, Key, KeyId, Scale, Standing, State};
use crate::ops::notes::sections;
use crate::search::index::{Catalog, Fingerprint, Query, Score, Tag};
use crate::step::Step;
use crate::store::View;
use crate::store::refs::{self, MemoryRef};

pub const DEFAULT_LIMIT: usize = 10;
/// A hit with less fit is weak, unless it has most of the query's words.
const STRONG_FIT: f32 = 0.8;
/// Bounds the work that near-duplicates can cause: the hits compared, and the claims folded.
const MOST_ALIKE: usize = 50;
/// Among so many of the best hits, unreviewed drafts and churned claims are moved down.
const REORDERED: usize = 20;
/// The factor for a claim whose files have changed much.
const CHURNED: f32 = 0.75;
/// The share of an accepted claim's score that puts a draft just below it.
const JUST_BELOW: f32 = 0.99;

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
    /// Hits to skip
    #[serde(default)]
    pub offset: usize,
}

impl Request {
    /// How many hits there are up to the end of the page.
    fn page_end(&self) -> usize {
        self.offset.saturating_add(self.limit)
    }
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
    /// The part of a long note that matches best.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    /// The claims that say nearly the same, and take no place of their own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alike: Vec<Alike>,
    #[serde(skip)]
    pub cue: String,
}

#[derive(Debug, Serialize)]
pub struct Alike {
    pub id: ClaimId,
    pub subject: String,
}

impl Hit {
    fn new(claim: ClaimReport, mut score_parts: Score, cue: &str) -> Self {
        if claim.churned {
            score_parts.churned = Some(CHURNED);
        }
        Self {
            claim,
            score: score_parts.total(),
            score_parts,
            section: None,
            alike: Vec::new(),
            cue: cue.to_owned(),
        }
    }

    pub fn is_strong(&self, query: &Query) -> bool {
        let ClaimReport { subject, predicate, object, .. } = &self.claim;
        self.score_parts.fit() >= STRONG_FIT
            || self.score_parts.is_named()
            || !query.phrases.is_empty()
            || query.is_covered_by(
                &[subject, predicate, object, &self.cue].map(String::as_str).join("\n"),
            )
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Hits {
    pub claims: Vec<Hit>,
    /// Matches that would have made the page had they been fresh.
    pub stale_left_out: usize,
    /// There are hits, but none fits well.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub weak: bool,
    /// Where the next page starts, if there may be one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
    /// Nothing matched, and agents have refs that this caller does not read.
    #[serde(skip)]
    pub has_unread_agents: bool,
    /// What else kept matches off the page, for the log.
    #[serde(skip)]
    withheld: Option<&'static str>,
}

impl Hits {
    /// Ranks another store's hits among these, and keeps the first `end`.
    fn add(&mut self, more: Hits, end: usize) {
        let own: Vec<_> = self.claims.iter().map(|hit| hit.claim.id).collect();
        self.claims.extend(more.claims.into_iter().filter(|hit| !own.contains(&hit.claim.id)));
        self.claims.sort_by(|one, other| other.score.total_cmp(&one.score));
        self.stale_left_out += more.stale_left_out;
        self.next_offset = self.next_offset.or(more.next_offset);
        if self.next_offset.is_none() && self.claims.len() > end {
            self.next_offset = Some(end);
        }
        self.claims.truncate(end);
    }
}

/// One store, opened for reading.
pub struct StoreReader<'a> {
    pub memory: &'a Memory,
    scope: &'a Scope,
    pub view: View<'a>,
    pub catalog: Catalog,
    pub checker: Checker<'a>,
    /// The agents whose drafts this reader is served.
    pub draft_owners: Vec<MemoryRef>,
}

/// A caller's search: of this store and the user's own, and noted in the read log.
#[tracing::instrument(skip_all)]
pub fn search(memory: &Memory, scope: &Scope, request: &Request) -> Result<Hits> {
    if request.scales.is_empty() && memory.project_git().settings().require_scale {
        return Err(Error::input(
            "this repository wants every search to name a scale (`lore.requireScale`)",
        )
        .with_steps(
            "give {} one of implementation, subsystem, architecture or abstract",
            [Step::Flag("scale")],
        ));
    }
    let mut query = Query::typed(&request.query);
    let mut hits = search_quietly(memory, scope, request, &query)?;
    if hits.claims.is_empty() && hits.stale_left_out == 0 && !query.phrases.is_empty() {
        query = query.without_phrases();
        hits = search_quietly(memory, scope, request, &query)?;
        if !hits.claims.is_empty() {
            hits.notices.push(Notice::NoSuchPhrase);
        }
    }
    if let Some(failure) = query.failure() {
        hits.notices.push(Notice::WordsAlone(failure.clone()));
    }
    hits.weak = !hits.claims.is_empty() && !has_answer(&hits, &query);
    if hits.weak {
        hits.notices.push(Notice::OnlyWeakHits);
    }
    hits.has_unread_agents = hits.claims.is_empty()
        && memory.caller.agent().is_none()
        && !refs::agent_names(&memory.git)?.is_empty();
    hits.claims.drain(..request.offset.min(hits.claims.len()));
    for hit in &mut hits.claims {
        hit.section = sections::best_of_long(&hit.claim.object, |text| query.overlap(text));
    }
    if hits.claims.iter().any(|hit| hit.claim.churned) {
        hits.notices.push(Notice::Churned);
    }
    log_search(memory, request, &hits);
    Ok(hits)
}

fn log_search(memory: &Memory, request: &Request, hits: &Hits) {
    let why_none = if hits.weak {
        ONLY_WEAK
    } else if hits.stale_left_out > 0 {
        "only stale"
    } else {
        hits.withheld.unwrap_or("no match")
    };
    let delivered: Vec<Delivered> =
        hits.claims.iter().map(|hit| Delivered::in_full(&hit.claim)).collect();
    // Running out of pages is no unanswered search.
    if request.offset == 0 || !delivered.is_empty() {
        memory.log_read("search", Some(&request.query), &delivered, why_none);
    }
}

pub fn has_answer(hits: &Hits, query: &Query) -> bool {
    hits.claims.iter().take(DEFAULT_LIMIT).any(|hit| hit.is_strong(query))
}

/// The hits of all stores up to the end of the page, for a search that no log should show.
pub fn search_quietly(
    memory: &Memory,
    scope: &Scope,
    request: &Request,
    query: &Query,
) -> Result<Hits> {
    let mut hits = StoreReader::open(memory, scope)?.search(request, query)?;
    for store in Store::BESIDE {
        let search =
            |other: &Memory, scope: &Scope| StoreReader::open(other, scope)?.search(request, query);
        match memory.read_beside(store, scope, search) {
            Ok(Some(more)) => hits.add(more, request.page_end()),
            Ok(None) => {}
            Err(notice) => hits.notices.push(notice),
        }
    }
    Ok(hits)
}

impl<'a> StoreReader<'a> {
    pub fn open(memory: &'a Memory, scope: &'a Scope) -> Result<Self> {
        let view = memory.view(scope)?;
        let checker = memory.checker_for(scope)?;
        Ok(Self {
            memory,
            scope,
            catalog: Catalog::open(&view)?,
            view,
            checker,
            draft_owners: memory.agent_refs(scope)?,
        })
    }

    pub fn report(&self, key: &Key, standing: &Standing) -> ClaimReport {
        ClaimReport {
            global: self.memory.is_global(),
            ..ClaimReport::to_serve(key, standing, &self.checker)
        }
    }

    /// The keys of the claims that somebody wrote about this very file, or whose scope covers it.
    pub fn citing(&self, path: &str) -> Result<BTreeSet<KeyId>> {
        let code = self.checker.code();
        let mut names = former_paths(&self.catalog, code, path)?;
        names.push(path.to_owned());
        let mut cited = BTreeSet::new();
        for name in &names {
            cited.extend(self.catalog.cited_paths(name)?.remove(name).unwrap_or_default());
        }
        // A value that holds until its replacement starts is not among the live ones.
        for id in self.catalog.keys(Tag::Starts)? {
            let key = self.view.key(id)?;
            let cites_file = |old: &Standing| {
                key.basis(old).flat_map(Event::evidence).any(|anchor| names.contains(&anchor.path))
                    || scope::applies(code, &key, old, path)
            };
            if self.checker.outgoing(&key).into_iter().any(cites_file) {
                cited.insert(id);
            }
        }
        Ok(&cited | &rules_for(&self.catalog, code, path)?)
    }

    /// Whether the claim is one to serve: accepted, the reader's own draft, or the team's.
    pub fn serves(&self, key: &Key, standing: &Standing) -> bool {
        standing.state != State::Draft
            || self.is_own_draft(key, standing)
            || self.is_teams_draft(key, standing)
    }

    /// A teammate's agent may have the same name. Whoever names agents asks for all of that name.
    pub fn is_own_draft(&self, key: &Key, draft: &Standing) -> bool {
        let is_named = self.scope.all_agents
            || self.scope.agent.is_some() && self.memory.caller.agent().is_none();
        key.basis(draft).filter(|event| !event.is_proposal()).any(|event| {
            let agent = event.writer.agent.clone().map(MemoryRef::Agent);
            agent.is_some_and(|agent| self.draft_owners.contains(&agent))
                && (is_named || self.checker.is_readers_own(event))
        })
    }

    /// A conflict waits for a person, and a draft stands in only for what is stale.
    pub fn is_teams_draft(&self, key: &Key, draft: &Standing) -> bool {
        let is_in_the_way = |rival: &Standing| match rival.state {
            State::Draft => key.is_unreviewed(rival) && !self.checker.is_stale(key, rival),
            _ => key.is_persons(rival) || !self.checker.is_stale(key, rival),
        };
        key.is_unreviewed(draft)
            && self.checker.review() == Review::After
            && !key.rivals(draft).any(is_in_the_way)
    }

    /// The hits up to the end of the request's page. The query stands in for the request's text.
    pub fn search(&self, request: &Request, query: &Query) -> Result<Hits> {
        let files = self.stored_paths(&request.files)?;
        let sieve = Sieve::new(self, request)?;
        let may_admit = |summary| sieve.may_admit(summary);
        let mut candidates = self.catalog.rank(query, &files, &may_admit)?;

        let end = request.page_end();
        let mut page = Page::default();
        let mut keys: HashMap<KeyId, Key> = HashMap::new();
        while page.hits.len() < end.max(page.needed)
            && let Some(candidate) = candidates.next()
        {
            let key = match keys.entry(candidate.key) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => slot.insert(self.view.key(candidate.key)?),
            };
            let Some(standing) = candidate.standing(key) else { continue };
            let cue = key.cue(standing).unwrap_or_default();
            if !has_phrases(query, &standing.claim, cue) {
                continue;
            }
            let Some(claim) = sieve.admit(key, standing, &candidate.score)? else { continue };
            let print = if may_fold(key, &candidate.score) {
                Fingerprint::of(&standing.claim, candidate.embedding)
            } else {
                None
            };
            page.add(Hit::new(claim, candidate.score, cue), print);
        }

        let mut hits = Hits { claims: page.hits, ..Hits::default() };
        let window = hits.claims.len().min(REORDERED);
        hits.claims[..window].sort_by(|one, other| other.score.total_cmp(&one.score));
        put_accepted_first(&mut hits.claims, query);
        let is_full = request.limit > 0 && hits.claims.len() >= end;
        if is_full && (hits.claims.len() > end || candidates.next().is_some()) {
            hits.next_offset = Some(end);
        }
        hits.claims.truncate(end);
        hits.stale_left_out = sieve.stale_left_out.get();
        hits.withheld = sieve.withheld.get();
        if hits.claims.is_empty() && self.has_no_accepted_claims()? {
            hits.withheld.get_or_insert("empty memory");
        }
        if self.catalog.has_backlog() && self.scope.rev.is_none() && self.scope.as_of.is_none() {
            self.memory.embed_in_background();
        }
        Ok(hits)
    }

    /// The global store cites no project's files.
    fn stored_paths(&self, files: &[String]) -> Result<Vec<String>> {
        if self.memory.is_global() {
            return Ok(Vec::new());
        }
        let mut paths = Vec::new();
        for file in files {
            let path = self.memory.stored_path(file)?;
            paths.extend(former_paths(&self.catalog, self.checker.code(), &path)?);
            paths.push(path);
        }
        Ok(paths)
    }

    fn has_no_accepted_claims(&self) -> Result<bool> {
        Ok(self.catalog.count(State::Active)? + self.catalog.count(State::Contested)? == 0)
    }
}

/// Whether the claim or its cue has the query's quoted phrases, if there are any.
fn has_phrases(query: &Query, claim: &Claim, cue: &str) -> bool {
    if query.phrases.is_empty() {
        return true;
    }
    let text = [&claim.subject, &claim.predicate, &claim.object].map(String::as_str).join("\n");
    query.phrases.are_in(&[&text, cue])
}

/// Whether a hit may share its place with a near-duplicate.
fn may_fold(key: &Key, score: &Score) -> bool {
    // Rival values of one key differ in just what a reader must see.
    let has_rivals = key.cardinality == Cardinality::One && key.live().nth(1).is_some();
    !has_rivals && score.derived.is_none()
}

fn is_unreviewed_draft(hit: &Hit) -> bool {
    hit.claim.unreviewed && hit.claim.state == State::Draft
}

/// Lowers unreviewed drafts to just below the accepted claims that fit well. One that only shares a
/// word with the query is no reason to keep a good draft from its reader.
fn put_accepted_first(hits: &mut [Hit], query: &Query) {
    let window = hits.len().min(REORDERED);
    let hits = &mut hits[..window];
    if !hits.iter().any(is_unreviewed_draft) {
        return;
    }
    let outranks_drafts = |hit: &&Hit| {
        hit.claim.state.is_accepted()
            && (hit.score_parts.derived.is_none() || hit.score_parts.is_named())
            && hit.is_strong(query)
    };
    let ceiling = hits
        .iter()
        .filter(outranks_drafts)
        .map(|hit| hit.score * JUST_BELOW)
        .fold(f32::INFINITY, f32::min);
    for draft in hits.iter_mut().filter(|hit| is_unreviewed_draft(hit) && hit.score > ceiling) {
        draft.score_parts.unreviewed = Some(ceiling / draft.score);
        draft.score = ceiling;
    }
    hits.sort_by(|one, other| other.score.total_cmp(&one.score));
}

/// Hits, among which near-duplicates take one place.
#[derive(Default)]
struct Page {
    hits: Vec<Hit>,
    prints: Vec<Option<Fingerprint>>,
    folded: usize,
    /// How many hits it takes to put them in order, if that is more than were asked for.
    needed: usize,
}

impl Page {
    fn add(&mut self, mut hit: Hit, print: Option<Fingerprint>) {
        if is_unreviewed_draft(&hit) || hit.claim.churned {
            self.needed = REORDERED;
        }
        let Some(position) = self.position_of_twin(&hit.claim, print.as_ref()) else {
            self.hits.push(hit);
            self.prints.push(print);
            return;
        };
        let twin = &mut self.hits[position];
        // An accepted claim is never folded into a draft.
        if is_unreviewed_draft(twin) && hit.claim.state.is_accepted() {
            std::mem::swap(&mut twin.claim, &mut hit.claim);
            std::mem::swap(&mut twin.cue, &mut hit.cue);
        }
        twin.alike.push(Alike { id: hit.claim.id, subject: hit.claim.subject });
        self.folded += 1;
    }

    /// The earlier hit that this claim is to be folded into.
    fn position_of_twin(&self, claim: &ClaimReport, print: Option<&Fingerprint>) -> Option<usize> {
        let print = print?;
        if self.folded >= MOST_ALIKE {
            return None;
        }
        let mut compared = self.hits.iter().zip(&self.prints).take(MOST_ALIKE);
        compared.position(|(earlier, earlier_print)| {
            earlier_print.as_ref().is_some_and(|other| print.is_like(other))
                && has_same_basis(&earlier.claim, claim)
        })
    }
}

/// Like texts about different files are different notes.
fn has_same_basis(one: &ClaimReport, other: &ClaimReport) -> bool {
    let paths = one.evidence.iter().map(|located| &located.path);
    let other_paths = other.evidence.iter().map(|located| &located.path);
    one.freshness == other.freshness && paths.eq(other_paths)
}

/// Abstract claims and preferences hold at every scale.
pub fn is_in_scale(wanted: &[Scale], scale: Option<Scale>, is_preference: bool) -> bool {
    wanted.is_empty()
        || is_preference
        || scale.is_some_and(|scale| scale == Scale::Abstract || wanted.contains(&scale))
}
