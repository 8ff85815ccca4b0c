//! From a session's id as someone typed it, which may be only its start, to the whole id.

use std::collections::BTreeSet;

use super::{Memory, Scope};
use crate::error::{Error, Result};
use crate::git::Commit;
use crate::model::frozen::one_line;
use crate::search::index::{Catalog, Tag};
use crate::store::SESSION_TRAILER;
use crate::support::text::excerpt;

const LISTED_CANDIDATES: usize = 10;

/// The session that is meant among those that have changed these stores.
pub fn whole_id(stores: &[&Memory], given: &str) -> Result<String> {
    let mut known = BTreeSet::new();
    for store in stores {
        let view = store.view(&Scope::everyone())?;
        known.extend(Catalog::open(&view)?.tally(Tag::Session(""))?.into_keys());
        // A session that only derived notes is named by its commits alone.
        let tips: Vec<_> = view.commits().map(|commit| commit.id).collect();
        known.extend(named_in(&store.git.history(&tips)?));
    }
    choose(&known, given)
}

pub fn named_in(history: &[Commit]) -> BTreeSet<String> {
    let ids = history.iter().filter_map(|commit| commit.trailer(SESSION_TRAILER));
    ids.map(str::to_owned).collect()
}

/// An exact id wins. One that fits no session comes back as it is, for the caller to report.
pub fn choose(known: &BTreeSet<String>, given: &str) -> Result<String> {
    let given = one_line(given);
    if given.is_empty() || known.contains(&given) {
        return Ok(given);
    }
    let found: Vec<&String> = known.iter().filter(|id| id.starts_with(&given)).collect();
    match found[..] {
        [] => Ok(given),
        [only] => Ok(only.clone()),
        _ => Err(ambiguous(&given, &found)),
    }
}

fn ambiguous(given: &str, found: &[&String]) -> Error {
    let mut message =
        format!("`{}` starts the ids of {} sessions, such as:", excerpt(given, 80), found.len());
    for id in found.iter().take(LISTED_CANDIDATES) {
        message += &format!("\n  {}", excerpt(id, 200));
    }
    Error::input(message).with_hint("give more of the id")
}
