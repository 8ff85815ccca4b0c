//! A note's place among the others, and a person's new text for it.

use crate::error::{Error, Result};
use crate::index::Tag;
use crate::memory::{Change, ClaimReport, Memory, Scope};
use crate::model::ClaimId;
use crate::model::links::{Link, links_in};
use crate::ops::recall::search::Source;
use crate::ops::review::answer_with;
use crate::ops::review::queue::{Attribution, Question, QuestionKind, Subject};

const MOST_BACKLINKS: usize = 40;

/// The live claim that `[[name]]` leads to.
pub fn linked(memory: &Memory, name: &str) -> Result<Option<ClaimId>> {
    let scope = Scope::default();
    let Source { view, catalog, .. } = Source::open(memory, &scope)?;
    let link = format!("[[{name}]]");
    for name in links_in(&link).iter().flat_map(Link::readings) {
        for id in &catalog.keys(Tag::Subject(name))? | &catalog.keys(Tag::Marker(name))? {
            if let Some(live) = view.key(id)?.live().next() {
                return Ok(Some(live.id));
            }
        }
    }
    Ok(memory.find_claim(&scope, name).ok().map(|address| address.claim))
}

/// The live claims that link to this one.
pub fn backlinks(memory: &Memory, scope: &Scope, id: &str) -> Result<Vec<ClaimReport>> {
    let (source, address) = (Source::open(memory, scope)?, memory.find_claim(scope, id)?);
    let key = source.view.key(address.key)?;
    let standing = address.standing(&key)?;
    let names = [standing.claim.subject.clone(), standing.id.to_string(), standing.id.short()];
    let mut keys = std::collections::BTreeSet::new();
    for name in names.into_iter().chain(key.latest(standing, |event| event.marker.clone())) {
        keys.append(&mut source.catalog.keys(Tag::Link(&name))?);
    }
    let mut claims = Vec::new();
    for id in keys.into_iter().filter(|id| *id != address.key).take(MOST_BACKLINKS) {
        let key = source.view.key(id)?;
        claims.extend(key.live().take(1).map(|live| source.report(&key, live)));
    }
    Ok(claims)
}

/// Supersedes a claim on main, and cites its code again.
pub fn rewrite(memory: &Memory, id: &str, text: &str) -> Result<Change> {
    let address = memory.find_claim(&Scope::default(), id)?;
    let key = memory.view(&Scope::default())?.key(address.key)?;
    let standing = address.standing(&key)?;
    if !standing.state.is_live() {
        return Err(Error::input(format!("the note is {} already", standing.state)));
    }
    let claim = ClaimReport::new(&key, standing, &memory.checker());
    let question = Question {
        kind: QuestionKind::Unreviewed,
        agent: None,
        claims: vec![Subject { claim, origin: Attribution::default() }],
        replaces: Vec::new(),
        requests: standing.pending_removals.iter().map(|_| Attribution::default()).collect(),
        renewals: Vec::new(),
        abandoned_branch: None,
        key: address.key,
    };
    answer_with(memory, &question, text)
}
