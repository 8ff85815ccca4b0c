//! Finding the claims for each part of a briefing.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;

use super::Request;
use super::selection::{MOST_PREFERENCES, MOST_WARNINGS};
use super::topic::Topic;
use crate::error::Result;
use crate::memory::ClaimReport;
use crate::memory::board::{ClosedItems, ItemNotes};
use crate::model::ontology::PREFERENCE;
use crate::model::{ClaimId, Event, Key, KeyId, Scale, Standing, State};
use crate::ops::notes::talk::comments_of;
use crate::ops::recall::search::{Hit, StoreReader, is_in_scale};
use crate::search::index::{Query, Tag};
use crate::support::text::excerpt;

const LOG_ENTRIES: usize = 3;
const LOG_ENTRY_LENGTH: usize = 200;
/// How many keys are read for each claim that is wanted, before the search gives up.
const KEYS_PER_CLAIM: usize = 20;
const MOST_TOLD_KEYS: usize = 500;
/// A large package has many, and each comes with its file anyway.
const MOST_OF_PACKAGE: usize = 8;

/// The memories that a briefing draws on.
pub struct Stores<'a> {
    pub project: StoreReader<'a>,
    /// The user's personal store and their global one, as far as they have them.
    pub own: Vec<StoreReader<'a>>,
}

/// What the search for a topic has found, the best first.
#[derive(Default)]
pub struct Matches {
    pub claims: Vec<ClaimReport>,
    /// Those that say the same as one of the claims.
    pub twins: HashSet<ClaimId>,
}

impl<'a> Stores<'a> {
    pub fn all(&self) -> impl Iterator<Item = &StoreReader<'a>> {
        std::iter::once(&self.project).chain(&self.own)
    }

    /// What the user has said, the latest first.
    pub fn told(&self) -> Result<Vec<ClaimReport>> {
        let mut told = Vec::new();
        for store in self.all() {
            told.extend(store.told()?);
        }
        told.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
        Ok(told.into_iter().map(|(_, claim)| claim).collect())
    }

    pub fn gather(
        &self,
        claims_of: impl Fn(&StoreReader<'a>) -> Result<Vec<ClaimReport>>,
    ) -> Result<Vec<ClaimReport>> {
        let mut claims = Vec::new();
        for store in self.all() {
            claims.extend(claims_of(store)?);
        }
        Ok(claims)
    }

    /// The user's own, and the team's only for a task.
    pub fn preferences(&self, has_task: bool) -> Result<Vec<ClaimReport>> {
        let mut preferences = Vec::new();
        for store in self.all().skip(usize::from(!has_task)) {
            let keys = store.catalog.keys(Tag::Category(PREFERENCE))?;
            preferences.extend(store.written(keys, MOST_PREFERENCES, &[])?);
        }
        Ok(preferences)
    }

    /// The search's hits, and then the notes on the topic's files. Without a task, the notes of the
    /// scales that were asked for, or of the package that the reader is in.
    pub fn matches(&self, topic: &Topic, request: &Request) -> Result<Matches> {
        let mut matches = match &topic.words {
            Some(words) => self.search(topic, words, request)?,
            None => Matches::default(),
        };
        let claims = &mut matches.claims;
        let limit = topic.search.limit;
        for file in &topic.search.files {
            // Each file gets a few beyond the limit, until there are twice as many.
            let room = limit.saturating_sub(claims.len()).max(MOST_WARNINGS);
            let room = room.min((2 * limit).saturating_sub(claims.len()));
            let path = self.project.memory.stored_path(file)?;
            claims.extend(
                self.gather(|store| store.written(store.citing(&path)?, room, &request.scales))?,
            );
        }
        if topic.has_task() {
            return Ok(matches);
        }
        if !request.scales.is_empty() {
            claims.extend(self.gather(|store| store.any_notes(limit, &request.scales))?);
        } else if let Some(package) = self.package_at_hand() {
            claims.extend(self.gather(|store| store.of_package(&package))?);
        }
        Ok(matches)
    }

    fn package_at_hand(&self) -> Option<String> {
        let folder = self.project.memory.stored_path(".").ok()? + "/";
        self.project.checker.package_of([folder.as_str()])
    }

    fn search(&self, topic: &Topic, words: &Query, request: &Request) -> Result<Matches> {
        // Derived claims only repeat the code, so they come only when the task names them.
        let is_wanted = |hit: &Hit| {
            hit.score_parts.derived.is_none() || hit.score_parts.is_named() && !request.notes_only
        };
        let mut hits = Vec::new();
        for store in self.all() {
            hits.extend(store.search(&topic.search, words)?.claims.into_iter().filter(is_wanted));
        }
        hits.sort_by(|one, other| other.score.total_cmp(&one.score));
        let twins = hits.iter().flat_map(|hit| &hit.alike).map(|alike| alike.id).collect();
        Ok(Matches { claims: hits.into_iter().map(|hit| hit.claim).collect(), twins })
    }
}

impl StoreReader<'_> {
    pub fn pinned(&self) -> Result<Vec<ClaimReport>> {
        let mut pinned = self.written(self.catalog.keys(Tag::Pinned)?, usize::MAX, &[])?;
        pinned.retain(|claim| claim.pinned);
        pinned.sort_by(|one, other| one.order().cmp(&other.order()));
        Ok(pinned)
    }

    /// Those about the package as a whole come first, then its rules, and then those on its files.
    fn of_package(&self, package: &str) -> Result<Vec<ClaimReport>> {
        let below = format!("{package}/");
        let cited: BTreeSet<KeyId> =
            self.catalog.cited_paths(&below)?.into_values().flatten().collect();
        let rules = self.catalog.keys_by_prefix(Tag::Scope(&below))?;
        let own = self.catalog.keys(Tag::Package(package))?;
        let mut seen = BTreeSet::new();
        let keys = own.difference(&cited).chain(&rules).chain(&cited);
        self.written(keys.copied().filter(|key| seen.insert(*key)), MOST_OF_PACKAGE, &[])
    }

    pub fn any_notes(&self, most: usize, scales: &[Scale]) -> Result<Vec<ClaimReport>> {
        let accepted = self.catalog.keys_by_prefix(Tag::Category(""))?;
        let shared_drafts = self.catalog.keys(Tag::Unreviewed(State::Draft))?;
        self.written(accepted.into_iter().chain(shared_drafts), most, scales)
    }

    /// Up to `most` of the team's claims of the keys that somebody wrote, the accepted ones first.
    /// Derived ones only repeat the code.
    fn written(
        &self,
        keys: impl IntoIterator<Item = KeyId>,
        most: usize,
        scales: &[Scale],
    ) -> Result<Vec<ClaimReport>> {
        let mut accepted = Vec::new();
        let mut drafts = Vec::new();
        for id in keys.into_iter().take(most.saturating_mul(KEYS_PER_CLAIM)) {
            let key = self.view.key(id)?;
            let is_teams =
                |note: &Standing| note.state != State::Draft || self.is_teams_draft(&key, note);
            let notes = self.checker.in_effect(&key).into_iter();
            for note in notes.filter(|note| key.is_written(note) && is_teams(note)) {
                if accepted.len() == most {
                    return Ok(accepted);
                }
                let list = if note.state == State::Draft { &mut drafts } else { &mut accepted };
                let scale = key.latest(note, |event| event.scale);
                let is_preference = note.claim.predicate == PREFERENCE;
                if list.len() < most && is_in_scale(scales, scale, is_preference) {
                    list.push(self.report(&key, note));
                }
            }
        }
        Ok(accepted.into_iter().chain(drafts).take(most).collect())
    }

    /// What this user has said, each with its time. A draft counts only for the agent that has it.
    fn told(&self) -> Result<Vec<(Option<Timestamp>, ClaimReport)>> {
        let is_personal = self.memory.is_personal();
        let email = LazyCell::new(|| self.memory.git.identity().ok().map(|(own, _)| own.email));
        let is_users = |event: &Event| email.as_ref().is_some_and(|own| event.is_authored_by(own));
        let mut told = Vec::new();
        for id in self.catalog.keys(Tag::Told)?.into_iter().take(MOST_TOLD_KEYS) {
            let key = self.view.key(id)?;
            for note in key.live() {
                let is_own = key.is_told(note) && (is_personal || self.is_own_draft(&key, note));
                if is_own || key.telling_of_shared(note).is_some_and(is_users) {
                    told.push((key.last_observed(note), self.report(&key, note)));
                }
            }
        }
        Ok(told)
    }

    /// The status and plan of the open work that is bound to this branch, and the end of its log.
    pub fn work_item(&self, closed: &ClosedItems<'_>) -> Result<(Vec<ClaimReport>, Vec<String>)> {
        let mut claims = Vec::new();
        let mut log = Vec::new();
        let Some(branch) = self.memory.git.current_branch() else { return Ok((claims, log)) };
        let is_closed = |binding: &Key| closed.has_note(binding);
        for item in ItemNotes::open_on_branch(&self.view, &self.catalog, &branch, is_closed)? {
            let before = claims.len();
            for key in [&item.status, &item.plan] {
                claims.extend(key.live().map(|note| ClaimReport::new(key, note, &self.checker)));
            }
            if claims.len() == before
                && let Some(bound) = item.binding.live().find(|note| note.claim.object == branch)
            {
                claims.push(ClaimReport::new(&item.binding, bound, &self.checker));
            }
            log.extend(
                comments_of(&item.binding)
                    .iter()
                    .map(|entry| excerpt(&entry.text, LOG_ENTRY_LENGTH)),
            );
        }
        Ok((claims, log.split_off(log.len().saturating_sub(LOG_ENTRIES))))
    }
}
