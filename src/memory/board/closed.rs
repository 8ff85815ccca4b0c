//! Which notes belong to a closed work item. Those wait for nobody, and are kept as a record.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use super::{Board, slug_of};
use crate::error::Result;
use crate::model::ontology::WORK_PREFIX;
use crate::model::{Key, KeyId, State};
use crate::search::index::{Catalog, Tag};
use crate::store::View;

pub struct ClosedItems<'a> {
    main: View<'a>,
    known: RefCell<HashMap<String, bool>>,
}

impl<'a> ClosedItems<'a> {
    /// Nothing is read until a work item is asked about.
    pub fn of(view: &View<'a>) -> Self {
        let main = View::new(view.git, view.base.clone(), Vec::new());
        Self { main, known: RefCell::default() }
    }

    fn contains(&self, slug: &str) -> Result<bool> {
        if let Some(is_closed) = self.known.borrow().get(slug) {
            return Ok(*is_closed);
        }
        let is_closed = Board::is_closed(&self.main, slug)?;
        self.known.borrow_mut().insert(slug.to_owned(), is_closed);
        Ok(is_closed)
    }

    pub fn has_note(&self, key: &Key) -> Result<bool> {
        slug_of(key).map_or(Ok(false), |slug| self.contains(slug))
    }

    /// How many drafts the view has under each key of a closed item.
    pub fn drafts(&self, view: &View<'_>, catalog: &Catalog) -> Result<BTreeMap<KeyId, usize>> {
        let mut drafts = BTreeMap::new();
        let work = catalog.keys_by_prefix(Tag::Subject(WORK_PREFIX))?;
        if work.is_empty() {
            return Ok(drafts);
        }
        for id in &work & &catalog.keys(Tag::State(State::Draft))? {
            let key = view.key(id)?;
            if self.has_note(&key)? {
                drafts.insert(id, key.live().filter(|note| note.state == State::Draft).count());
            }
        }
        Ok(drafts)
    }

    /// How many of the view's drafts belong to no closed item.
    pub fn count_other_drafts(&self, view: &View<'_>, catalog: &Catalog) -> Result<usize> {
        let closed: usize = self.drafts(view, catalog)?.values().sum();
        Ok(catalog.count(State::Draft)?.saturating_sub(closed))
    }
}
