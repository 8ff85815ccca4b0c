//! Which notes a person wants to see.

use std::collections::BTreeSet;

use crate::code::anchors::{AnchorKind, Freshness, Located, scope};
use crate::error::Result;
use crate::memory::by_path::former_paths;
use crate::memory::describe_with_person;
use crate::memory::stale_count::stale_keys;
use crate::model::{Key, KeyId, Standing, State};
use crate::ops::recall::search::StoreReader;
use crate::search::index::Tag;
use crate::store::origin::Origins;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Live,
    Of(Freshness),
    Unreviewed,
    Proposed,
    In(State),
}

#[derive(Default)]
pub struct Filter<'a> {
    pub status: Status,
    pub category: &'a str,
    /// A part of a person's or an agent's name.
    pub author: &'a str,
    /// The start of a path that is cited, or a path that a rule's scope covers.
    pub path: &'a str,
    pub with_derived: bool,
}

impl Filter<'_> {
    pub(super) fn is_past(&self) -> bool {
        matches!(self.status, Status::In(state) if !state.is_live())
    }

    fn path(&self) -> &str {
        self.path.trim().trim_start_matches("./")
    }

    /// The keys that may hold such a note, as far as the index can tell.
    pub(super) fn candidates(&self, reader: &StoreReader<'_>) -> Result<BTreeSet<KeyId>> {
        let StoreReader { memory, view, catalog, checker, .. } = reader;
        let of_live = |tag: fn(State) -> Tag<'static>| -> Result<BTreeSet<KeyId>> {
            let mut keys = BTreeSet::new();
            for state in State::LIVE {
                keys.append(&mut catalog.keys(tag(state))?);
            }
            Ok(keys)
        };
        let mut keys = match self.status {
            Status::Unreviewed => of_live(Tag::Unreviewed)?,
            Status::Proposed => catalog.keys(Tag::Proposed)?,
            Status::In(state) => catalog.keys(Tag::State(state))?,
            Status::Of(Freshness::Stale) => {
                stale_keys(memory, view, catalog, checker)?.into_keys().collect()
            }
            Status::Live | Status::Of(_) if self.with_derived => of_live(Tag::State)?,
            Status::Live | Status::Of(_) => {
                &catalog.keys(Tag::State(State::Draft))?
                    | &catalog.keys_by_prefix(Tag::Category(""))?
            }
        };
        if !self.category.is_empty() {
            keys = &keys & &catalog.keys(Tag::Predicate(self.category))?;
        }
        // The index holds the paths of live claims only.
        if !self.path().is_empty() && !self.is_past() {
            let path = self.path().trim_end_matches('/');
            let mut about = catalog.keys_by_prefix(Tag::Path(path))?;
            about.append(&mut catalog.keys_by_prefix(Tag::Scope(""))?);
            for former in former_paths(catalog, checker.code(), path)? {
                about.append(&mut catalog.keys(Tag::Path(&former))?);
            }
            keys = &keys & &about;
        }
        Ok(keys)
    }

    pub(super) fn admits(
        &self,
        reader: &StoreReader<'_>,
        origins: &mut Origins<'_>,
        key: &Key,
        note: &Standing,
    ) -> Result<bool> {
        let has_status = match self.status {
            Status::In(state) => note.state == state,
            Status::Unreviewed => note.state.is_live() && key.is_unreviewed(note),
            Status::Proposed => note.state.is_live() && key.is_proposal(note),
            Status::Live | Status::Of(_) => note.state.is_live(),
        };
        let is_possible = has_status
            && (self.with_derived || self.is_past() || key.is_written(note))
            && (self.category.is_empty() || note.claim.predicate == self.category);
        if !is_possible {
            return Ok(false);
        }
        if matches!(self.status, Status::Of(_)) || !self.path().is_empty() {
            let judgement = reader.checker.judge(key, note);
            let is_as_fresh =
                !matches!(self.status, Status::Of(wanted) if wanted != judgement.freshness);
            let is_at_path = |place| self.is_at_path(reader, place);
            if !is_as_fresh || !self.path().is_empty() && !judgement.evidence.iter().any(is_at_path)
            {
                return Ok(false);
            }
        }
        self.has_author(origins, key, note)
    }

    fn is_at_path(&self, reader: &StoreReader<'_>, place: &Located) -> bool {
        let path = self.path();
        if format!("{}/", place.path).starts_with(path) {
            return true;
        }
        let files = reader.checker.code().listing().iter().map(|file| file.path.as_str());
        let mut paths = files.filter(|file| file.starts_with(path)).chain([path]);
        place.kind == AnchorKind::Scope && paths.any(|file| scope::covers(&place.path, file))
    }

    /// Whoever wrote one of its versions counts.
    fn has_author(&self, origins: &mut Origins<'_>, key: &Key, note: &Standing) -> Result<bool> {
        let author = self.author.trim().to_lowercase();
        if author.is_empty() {
            return Ok(true);
        }
        for id in key.lineage(note.id).into_iter().flat_map(|version| key.supports_of(version)) {
            let event = key.event(&id);
            let mut writer = describe_with_person(event);
            // An event that must be the same on every clone leaves its writer to its commit.
            if event.writer.author.is_none()
                && let Some(commit) = origins.of_session(note.claim.key(), id, None)?
            {
                writer += &commit.author.name;
            }
            if writer.to_lowercase().contains(&author) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
