//! A line of first parents that can be entered anywhere, as a search by halving needs.
//!
//! Git can only step from child to parent, so a line that took a long walk is kept in the cache.

use rustc_hash::FxHashMap;

use super::{Git, Oid};
use crate::error::Result;

const CACHE: &str = "first-parents";
/// A walk of this many commits costs more than reading the cache.
const SHORT_WALK: usize = 8;
/// And one of this many more than writing it.
const LONG_WALK: usize = 64;

pub struct FirstParents {
    /// Newest first, as far as the line is known.
    ids: Vec<Oid>,
    is_complete: bool,
    cached: Option<(Vec<Oid>, FxHashMap<Oid, usize>)>,
}

impl FirstParents {
    pub fn new(tip: Oid) -> Self {
        Self { ids: vec![tip], is_complete: false, cached: None }
    }

    /// The commit so many steps back, if the line is as long.
    pub fn get(&mut self, git: &Git, steps: usize) -> Result<Option<Oid>> {
        // Whoever goes far will be back, so the line is then walked to its end and kept.
        while !self.is_complete && (self.ids.len() <= steps || steps > 4 * LONG_WALK) {
            self.step(git)?;
        }
        Ok(self.ids.get(steps).copied())
    }

    fn step(&mut self, git: &Git) -> Result<()> {
        let (walked, last) = (self.ids.len(), self.ids[self.ids.len() - 1]);
        if walked == SHORT_WALK {
            self.cached = load(git).map(|ids| {
                // A line most often joins the kept one near its tip, and a map of all of it is slow
                // to make.
                let near_tip = ids.iter().copied().zip(0..).take(16 * LONG_WALK).collect();
                (ids, near_tip)
            });
        }
        let joint = self.cached.as_ref().and_then(|(ids, places)| Some((ids, *places.get(&last)?)));
        match (joint, git.commit(last)?.parents.first().filter(|parent| git.has_object(**parent))) {
            (Some((ids, place)), _) => self.ids.extend(&ids[place + 1..]),
            (None, Some(parent)) => {
                self.ids.push(*parent);
                return Ok(());
            }
            (None, None) => {}
        }
        self.is_complete = true;
        let kept = self.cached.take().map_or(0, |(ids, _)| ids.len());
        if self.ids.len() > kept + LONG_WALK
            || walked > self.ids.len() / 2 && walked > 4 * LONG_WALK
        {
            save(git, &self.ids);
        }
        Ok(())
    }
}

/// A shallow clone's line may have grown at its far end since, so none is used there.
fn load(git: &Git) -> Option<Vec<Oid>> {
    let ids = git.cache_file(CACHE).read().filter(|_| git.shallow_commits().is_empty())?;
    ids.chunks(git.repo.object_hash().len_in_bytes()).map(|id| Oid::try_from(id).ok()).collect()
}

fn save(git: &Git, ids: &[Oid]) {
    if git.shallow_commits().is_empty() {
        git.cache_file(CACHE).write(ids.iter().flat_map(Oid::as_slice).copied().collect());
    }
}
