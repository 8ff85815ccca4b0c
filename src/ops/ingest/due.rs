//! Whether `ingest` has anything to do, at the cost of the files that have changed since it ran.

use std::collections::BTreeSet;

use super::checkout::{Checkout, current_default};
use super::derive::{self, Yield};
use super::{Input, files_to_ingest};
use crate::code::extract::Patterns;
use crate::error::Result;
use crate::git::{Git, Oid};
use crate::memory::Memory;
use crate::model::{Cardinality, Claim, EventId, Standing, authority, policy};
use crate::search::index::{Catalog, Tag};
use crate::store::{CODE_TRAILER, View, tree};

/// Holds the last commit of the code at which nothing was due, and then the policies of that time.
const CACHE: &str = "ingested";
/// How many commits of memory are searched for the last run.
const MOST_COMMITS: usize = 500;

/// Only on the default branch, and only for a team that has derived claims.
pub fn is_due(memory: &Memory, view: &View<'_>, catalog: &Catalog) -> Result<bool> {
    let git = &memory.git;
    let kinds = catalog.tally(Tag::DerivedCategory(""))?;
    let Some(head) = git.try_head()? else { return Ok(false) };
    if kinds.is_empty() || current_default(git)?.is_none() {
        return Ok(false);
    }
    for kind in kinds.keys() {
        if !view.derives(kind)? {
            return Ok(true);
        }
    }
    // What a policy allows has a part in the answer.
    let policies = format!("{:?}", policy_events(view, catalog)?);
    let noted = git.cache_file(CACHE).read().and_then(|bytes| String::from_utf8(bytes).ok());
    let since = match &noted {
        // Under other policies, no commit is known to be done.
        Some(noted) => git.known_commit(noted.strip_suffix(&policies)),
        None => last_run(view)?,
    };
    if since != Some(head) && has_news(memory, view, catalog, since, head)? {
        return Ok(true);
    }
    let current = format!("{head}{policies}");
    if noted.as_ref() != Some(&current) {
        git.cache_file(CACHE).write(current.into_bytes());
    }
    Ok(false)
}

fn policy_events(view: &View<'_>, catalog: &Catalog) -> Result<Vec<EventId>> {
    let mut heads = Vec::new();
    for key in catalog.keys(Tag::Predicate(policy::PREDICATE))? {
        heads.extend(view.log(key)?.heads());
    }
    Ok(heads)
}

fn last_run(view: &View<'_>) -> Result<Option<Oid>> {
    let mut commit = view.base.clone();
    for _ in 0..MOST_COMMITS {
        let Some(current) = commit else { break };
        if let Some(hex) = current.trailer(CODE_TRAILER) {
            return Ok(view.git.known_commit(Some(hex)));
        }
        commit = view.git.parents(&current)?.into_iter().next();
    }
    Ok(None)
}

fn has_news(
    memory: &Memory,
    view: &View<'_>,
    catalog: &Catalog,
    since: Option<Oid>,
    head: Oid,
) -> Result<bool> {
    let git = &memory.git;
    let now = git.commit(head)?.tree;
    let then = match since {
        Some(since) => git.commit(since)?.tree,
        None => git.empty_tree(),
    };
    let mut changed = changed_paths(git, then, now)?;
    // `ingest` itself reports patterns that will not parse.
    let Ok(patterns) = Patterns::parse(&derive::committed_settings(git)?) else { return Ok(false) };
    let files = files_to_ingest(memory, &patterns, Input::Head)?;
    let covered: BTreeSet<String> = files.into_iter().map(|file| file.path).collect();
    if changed.contains(Patterns::FILE) {
        changed.extend(covered.iter().cloned());
    }
    let mut checkout = Checkout::new(view)?;
    for path in &changed {
        let yielded = if covered.contains(path) {
            derive::committed(git, now, path, &patterns)?
        } else {
            Yield::default()
        };
        for claim in yielded.claims() {
            if would_be_added(view, &mut checkout, &yielded, &claim)? {
                return Ok(true);
            }
        }
        for id in catalog.keys(Tag::Path(path))? {
            let key = view.key(id)?;
            let is_derived =
                |standing: &&Standing| !key.is_written(standing) && !key.is_persons(standing);
            for derived in key.live().filter(is_derived) {
                if yielded.lacks(&derived.claim) && checkout.has_dropped(&key, derived)? {
                    return Ok(true);
                }
            }
        }
    }
    Ok(false)
}

/// The paths that differ between two trees.
fn changed_paths(git: &Git, then: Oid, now: Oid) -> Result<BTreeSet<String>> {
    let mut changed = BTreeSet::new();
    for (from, to) in [(then, now), (now, then)] {
        tree::gained(git, from, to, &mut |difference| {
            changed.insert(String::from_utf8_lossy(difference.path).into_owned());
            Ok(true)
        })?;
    }
    Ok(changed)
}

fn would_be_added(
    view: &View<'_>,
    checkout: &mut Checkout<'_>,
    yielded: &Yield,
    claim: &Claim,
) -> Result<bool> {
    let key = view.key(claim.key())?;
    if let Some(own) = key.standing(claim.id())
        && (own.state.is_live() || authority::bar(&key, own.id).is_some())
    {
        return Ok(false);
    }
    let is_one_of_several = view.cardinality(&claim.predicate)? == Cardinality::One
        && yielded.claims().any(|other| other.key() == claim.key() && other != *claim);
    Ok(!is_one_of_several && view.derives(&claim.predicate)? && !checkout.is_behind(&key, claim)?)
}
