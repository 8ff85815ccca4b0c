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
/// Whoever goes this far will be back, so the line is then walked to its end and kept.
const FAR: usize = 4 * LONG_WALK;
/// A line most often joins the kept one near its tip, and a map of all of it is slow to make.
const NEAR_TIP: usize = 16 * LONG_WALK;

pub struct FirstParents {
    /// Newest first, as far as the line is known.
    ids: Vec<Oid>,
    is_complete: bool,
    cached: Option<KeptLine>,
}

/// The line that the cache holds.
struct KeptLine {
    ids: Vec<Oid>,
    /// The places of those near the tip.
    places: FxHashMap<Oid, usize>,
}

impl KeptLine {
    fn new(ids: Vec<Oid>) -> Self {
        let places = ids.iter().copied().zip(0..).take(NEAR_TIP).collect();
        Self { ids, places }
    }

    /// The rest of the line, if it passes through the commit.
    fn behind(&self, id: Oid) -> Option<&[Oid]> {
        let place = self.places.get(&id)?;
        Some(&self.ids[place + 1..])
    }
}

impl FirstParents {
    pub fn new(tip: Oid) -> Self {
        Self { ids: vec![tip], is_complete: false, cached: None }
    }

    /// The commit so many steps back, if the line is as long.
    pub fn get(&mut self, git: &Git, steps: usize) -> Result<Option<Oid>> {
        while !self.is_complete && (self.ids.len() <= steps || steps > FAR) {
            self.step(git)?;
        }
        Ok(self.ids.get(steps).copied())
    }

    fn step(&mut self, git: &Git) -> Result<()> {
        let walked = self.ids.len();
        let last = self.ids[walked - 1];
        if walked == SHORT_WALK {
            self.cached = load(git).map(KeptLine::new);
        }
        let parent = git.commit(last)?.parents.first().copied().filter(|id| git.has_object(*id));
        if let Some(rest) = self.cached.as_ref().and_then(|line| line.behind(last)) {
            self.ids.extend(rest);
        } else if let Some(parent) = parent {
            self.ids.push(parent);
            return Ok(());
        }
        self.is_complete = true;
        let kept = self.cached.take().map_or(0, |line| line.ids.len());
        let has_grown = self.ids.len() > kept + LONG_WALK;
        let was_mostly_walked = walked > self.ids.len() / 2 && walked > FAR;
        if has_grown || was_mostly_walked {
            save(git, &self.ids);
        }
        Ok(())
    }
}

/// A shallow clone's line may have grown at its far end since, so none is used there.
fn load(git: &Git) -> Option<Vec<Oid>> {
    let ids = git.cache_file(CACHE).read()?;
    if !git.shallow_commits().is_empty() {
        return None;
    }
    ids.chunks(git.repo.object_hash().len_in_bytes()).map(|id| Oid::try_from(id).ok()).collect()
}

fn save(git: &Git, ids: &[Oid]) {
    if git.shallow_commits().is_empty() {
        git.cache_file(CACHE).write(ids.iter().flat_map(Oid::as_slice).copied().collect());
    }
}
