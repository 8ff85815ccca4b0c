//! A work item's three notes, under the subject `work:<slug>`.

use crate::error::Result;
use crate::model::ontology::WORK_PREFIX;
use crate::model::{Key, KeyId, Standing};
use crate::search::index::{Catalog, Tag};
use crate::store::View;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemPart {
    Branch,
    Plan,
    Status,
}

impl ItemPart {
    const ALL: [Self; 3] = [Self::Branch, Self::Plan, Self::Status];

    pub fn predicate(self) -> &'static str {
        match self {
            Self::Branch => "branch",
            Self::Plan => "plan",
            Self::Status => "status",
        }
    }

    pub fn key(self, slug: &str) -> KeyId {
        KeyId::of(&format!("{WORK_PREFIX}{slug}"), self.predicate())
    }
}

pub struct ItemNotes {
    pub slug: String,
    /// The note that names the item's branch. Its discussion is the item's log.
    pub binding: Key,
    pub plan: Key,
    pub status: Key,
}

impl ItemNotes {
    /// `None` if the view has no such item.
    pub fn read(view: &View<'_>, slug: &str) -> Result<Option<Self>> {
        Self::around(view, view.key(ItemPart::Branch.key(slug))?)
    }

    pub fn all(view: &View<'_>, catalog: &Catalog) -> Result<Vec<Self>> {
        Self::bound(view, catalog, |_| Ok(true))
    }

    pub fn open_on_branch(
        view: &View<'_>,
        catalog: &Catalog,
        branch: &str,
        is_closed: impl Fn(&Key) -> Result<bool>,
    ) -> Result<Vec<Self>> {
        Self::bound(view, catalog, |binding| {
            let is_bound = binding.live().any(|note| note.claim.object == branch);
            Ok(is_bound && !is_closed(binding)?)
        })
    }

    fn bound(
        view: &View<'_>,
        catalog: &Catalog,
        is_wanted: impl Fn(&Key) -> Result<bool>,
    ) -> Result<Vec<Self>> {
        let mut items = Vec::new();
        let work = catalog.keys_by_prefix(Tag::Subject(WORK_PREFIX))?;
        if work.is_empty() {
            return Ok(items);
        }
        for id in &work & &catalog.keys(Tag::Predicate(ItemPart::Branch.predicate()))? {
            let binding = view.key(id)?;
            if is_wanted(&binding)? {
                items.extend(Self::around(view, binding)?);
            }
        }
        Ok(items)
    }

    fn around(view: &View<'_>, binding: Key) -> Result<Option<Self>> {
        if binding.live().next().is_none() {
            return Ok(None);
        }
        let Some(slug) = slug_of(&binding).map(str::to_owned) else { return Ok(None) };
        let plan = view.key(ItemPart::Plan.key(&slug))?;
        let status = view.key(ItemPart::Status.key(&slug))?;
        Ok(Some(Self { slug, binding, plan, status }))
    }
}

/// The item that the key is one of the three notes of.
pub fn slug_of(key: &Key) -> Option<&str> {
    let claim = key.log.any_claim()?;
    let slug = claim.subject.strip_prefix(WORK_PREFIX)?;
    let is_part = ItemPart::ALL.iter().any(|part| part.predicate() == claim.predicate);
    if is_part { Some(slug) } else { None }
}

/// The live value written last, so that an agent's update shows even while it waits beside a
/// person's.
pub fn newest(key: &Key) -> Option<&Standing> {
    let order = key.log.order_by(|event| &event.writer.time);
    order.iter().rev().find_map(|id| key.live().find(|live| live.supports.contains(id)))
}
