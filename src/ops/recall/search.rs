//! Ranked search.

use std::cell::Cell;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::code::anchors::{Checker, Freshness};
use crate::error::{Error, Result};
use crate::memory::lookup::rules_for;
use crate::memory::read_log::{Delivered, ONLY_WEAK};
use crate::memory::{ClaimReport, Memory, Notice, Scope};
use crate::model::policy::Review;
use crate::model::{Cardinality, ClaimId, Key, KeyId, Scale, Standing, State};
use crate::ops::notes::sections;
use crate::search::index::{Catalog, Fingerprint, Query, Score, Summary};
use crate::step::Step;
use crate::store::View;
use crate::store::refs::{self, MemoryRef};

pub const DEFAULT_LIMIT: usize = 10;
/// A hit with less fit is weak, unless it has most of the query's words.
const STRONG_FIT: f32 = 0.8;
/// Bounds the work that near-duplicates can cause: the hits compared, and the claims folded.
const MOST_ALIKE: usize = 50;
/// Among so many of the best hits, accepted claims come before unreviewed drafts.
const REORDERED: usize = 20;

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
    cue: String,
}

#[derive(Debug, Serialize)]
pub struct Alike {
    pub id: ClaimId,
    pub subject: String,
}

impl Hit {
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

/// One store, opened for reading.
pub struct Source<'a> {
    pub memory: &'a Memory,
    scope: &'a Scope,
    pub view: View<'a>,
    pub catalog: Catalog,
    pub checker: Checker<'a>,
    /// The agents whose drafts this reader is served.
    pub draft_owners: Vec<MemoryRef>,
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
    let mut query = Query::typed(&request.query);
    let mut hits = search_quietly(memory, scope, request, &query)?;
    if hits.claims.is_empty() && hits.stale_left_out == 0 && !query.phrases.is_empty() {
        query = query.without_phrases();
        hits = search_quietly(memory, scope, request, &query)?;
        hits.notices.extend((!hits.claims.is_empty()).then_some(Notice::NoSuchPhrase));
    }
    let failure = query.failure().cloned();
    hits.notices.extend(failure.map(Notice::WordsAlone));
    hits.weak = !hits.claims.is_empty() && !has_answer(&hits, &query);
    hits.notices.extend(hits.weak.then_some(Notice::OnlyWeakHits));
    hits.has_unread_agents = hits.claims.is_empty()
        && memory.caller.agent().is_none()
        && !refs::agent_names(&memory.git)?.is_empty();
    hits.claims.drain(..request.offset.min(hits.claims.len()));
    for hit in &mut hits.claims {
        hit.section = sections::best_of_long(&hit.claim.object, |text| query.overlap(text));
    }
    let why_none = match hits.withheld {
        _ if hits.weak => ONLY_WEAK,
        _ if hits.stale_left_out > 0 => "only stale",
        Some(why) => why,
        None => "no match",
    };
    let delivered: Vec<Delivered> =
        hits.claims.iter().map(|hit| Delivered::in_full(&hit.claim)).collect();
    // Running out of pages is no unanswered search.
    if request.offset == 0 || !delivered.is_empty() {
        memory.log_read("search", Some(&request.query), &delivered, why_none);
    }
    Ok(hits)
}

pub fn has_answer(hits: &Hits, query: &Query) -> bool {
    hits.claims.iter().take(DEFAULT_LIMIT).any(|hit| hit.is_strong(query))
}

/// The hits of both stores up to the end of the page, for a search that no log should show.
pub fn search_quietly(
    memory: &Memory,
    scope: &Scope,
    request: &Request,
    query: &Query,
) -> Result<Hits> {
    let in_store =
        |memory: &Memory, scope: &Scope| Source::open(memory, scope)?.search(request, query);
    let mut hits = in_store(memory, scope)?;
    let global = memory
        .global_beside(scope)
        .and_then(|it| it.map(|(memory, scope)| in_store(&memory, &scope)).transpose());
    hits.notices.extend(global.as_ref().err().cloned().map(Notice::GlobalLeftOut));
    if let Ok(Some(global)) = global {
        let own: Vec<_> = hits.claims.iter().map(|hit| hit.claim.id).collect();
        hits.claims.extend(global.claims.into_iter().filter(|hit| !own.contains(&hit.claim.id)));
        hits.claims.sort_by(|one, other| other.score.total_cmp(&one.score));
        let end = request.offset.saturating_add(request.limit);
        let overflow = (hits.claims.len() > end).then_some(end);
        hits.next_offset = hits.next_offset.or(global.next_offset).or(overflow);
        hits.claims.truncate(end);
    }
    Ok(hits)
}

impl<'a> Source<'a> {
    pub fn open(memory: &'a Memory, scope: &'a Scope) -> Result<Self> {
        let (view, checker) = (memory.view(scope)?, memory.checker_for(scope)?);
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
            global: self.memory.is_global,
            ..ClaimReport::new(key, standing, &self.checker)
        }
    }

    /// The keys of the claims that somebody wrote about this very file, or whose scope covers it.
    pub fn citing(&self, path: &str) -> Result<BTreeSet<KeyId>> {
        let cited = self.catalog.cited_paths(path)?.remove(path).unwrap_or_default();
        Ok(&cited | &rules_for(&self.catalog, path)?)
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
        let Self { memory, scope, view, catalog, .. } = self;
        let files: Vec<String> = request
            .files
            .iter()
            .filter(|_| !memory.is_global)
            .map(|file| memory.stored_path(file))
            .collect::<Result<_>>()?;
        let valid_at = memory.valid_at(scope)?;
        let has_drafts = !self.draft_owners.is_empty() || self.checker.review() == Review::After;
        let is_cut_off = memory.git.refs_under(refs::REMOTES)?.is_empty();
        let withheld = Cell::new(None);
        let admit = |summary: Summary| {
            let in_scale = is_in_scale(&request.scales, summary.scale, summary.is_preference);
            let is_served =
                summary.state != State::Draft || request.drafts || is_cut_off || has_drafts;
            if !in_scale || !is_served {
                withheld.set(Some(if in_scale { "only drafts" } else { "out of scale" }));
            }
            in_scale && is_served && !(summary.is_derived && scope.without_derived)
        };

        let (mut hits, mut page) = (Hits::default(), Page::default());
        let end = request.offset.saturating_add(request.limit);
        let mut keys: HashMap<KeyId, Key> = HashMap::new();
        let mut candidates = catalog.rank(query, &files, &admit)?;
        while page.hits.len() < end.max(page.needed)
            && let Some(mut candidate) = candidates.next()
        {
            let key = match keys.entry(candidate.key) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => slot.insert(view.key(candidate.key)?),
            };
            let Some(standing) = candidate.standing(key) else { continue };
            let (text, cue) = (&standing.claim, key.cue(standing).unwrap_or_default());
            let whole =
                || [&text.subject, &text.predicate, &text.object].map(String::as_str).join("\n");
            if !query.phrases.is_empty() && !query.phrases.are_in(&[&whole(), cue]) {
                continue;
            }
            // A clone that could only start from a branch's file has nothing else to go by.
            let is_from_file =
                || is_cut_off && key.basis(standing).any(|event| event.is_first_import());
            if !self.serves(key, standing) && !request.drafts && !is_from_file() {
                withheld.set(Some("only drafts"));
                continue;
            }
            let was_true =
                valid_at.map(|moment| key.true_at(moment).iter().any(|it| it.id == standing.id));
            let claim = self.report(key, standing);
            let is_switched_off =
                candidate.score.derived.is_some() && !view.derives(&claim.predicate)?;
            if is_switched_off || !was_true.unwrap_or(claim.state.is_live() || claim.stands_in) {
                continue;
            }
            // Today's code says nothing of a value that has had its time.
            let is_past = was_true.is_some() && !claim.state.is_live();
            if is_past
                || request.stale
                || matches!(claim.freshness, Freshness::Fresh | Freshness::Unanchored)
            {
                // Rival values of one key differ in just what a reader must see.
                let has_rivals = key.cardinality == Cardinality::One && key.live().nth(1).is_some();
                let may_fold = !has_rivals && candidate.score.derived.is_none();
                let print = may_fold.then(|| Fingerprint::of(text, candidate.embedding.take()));
                let (score_parts, score) = (candidate.score, candidate.score.total());
                let (section, alike, cue) = (None, Vec::new(), cue.to_owned());
                page.add(Hit { claim, score, score_parts, section, alike, cue }, print.flatten());
            } else if claim.freshness == Freshness::Stale {
                hits.stale_left_out += 1;
            } else {
                withheld.set(Some("on another branch"));
            }
        }
        hits.claims = page.hits;
        put_accepted_first(&mut hits.claims, query);
        let is_full = request.limit > 0 && hits.claims.len() >= end;
        let has_more = is_full && (hits.claims.len() > end || candidates.next().is_some());
        hits.next_offset = has_more.then_some(end);
        hits.claims.truncate(end);
        let is_empty = || {
            Ok::<_, Error>(catalog.count(State::Active)? + catalog.count(State::Contested)? == 0)
        };
        hits.withheld =
            withheld.get().or((hits.claims.is_empty() && is_empty()?).then_some("empty memory"));
        if catalog.has_backlog() && scope.rev.is_none() && scope.as_of.is_none() {
            memory.embed_in_background();
        }
        Ok(hits)
    }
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
    let counts = |hit: &&Hit| {
        hit.claim.state.is_accepted()
            && (hit.score_parts.derived.is_none() || hit.score_parts.is_named())
            && hit.is_strong(query)
    };
    let ceiling =
        hits.iter().filter(counts).map(|hit| hit.score * 0.99).fold(f32::INFINITY, f32::min);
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
    fn add(&mut self, hit: Hit, print: Option<Fingerprint>) {
        if is_unreviewed_draft(&hit) {
            self.needed = REORDERED;
        }
        // Like texts about different files are different notes.
        let basis = |claim: &ClaimReport| {
            (claim.freshness, Vec::from_iter(claim.evidence.iter().map(|it| it.path.clone())))
        };
        let is_twin = |(earlier, other): &(&mut Hit, &Option<Fingerprint>)| {
            print.as_ref().zip(other.as_ref()).is_some_and(|(own, other)| own.is_like(other))
                && basis(&earlier.claim) == basis(&hit.claim)
        };
        let twin = self.hits.iter_mut().zip(&self.prints).take(MOST_ALIKE).find(is_twin);
        match twin.filter(|_| self.folded < MOST_ALIKE) {
            Some((twin, _)) => {
                let mut hit = hit;
                // An accepted claim is never folded into a draft.
                if is_unreviewed_draft(twin) && hit.claim.state.is_accepted() {
                    std::mem::swap(&mut twin.claim, &mut hit.claim);
                    std::mem::swap(&mut twin.cue, &mut hit.cue);
                }
                twin.alike.push(Alike { id: hit.claim.id, subject: hit.claim.subject });
                self.folded += 1;
            }
            None => {
                self.hits.push(hit);
                self.prints.push(print);
            }
        }
    }
}

/// Abstract claims and preferences hold at every scale.
pub fn is_in_scale(wanted: &[Scale], scale: Option<Scale>, is_preference: bool) -> bool {
    wanted.is_empty()
        || is_preference
        || scale.is_some_and(|scale| scale == Scale::Abstract || wanted.contains(&scale))
}
