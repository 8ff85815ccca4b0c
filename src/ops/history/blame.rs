//! Who taught a claim, from what, and what has happened to it since.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::event::{Cited, EventReport};
use super::turns::Turns;
use crate::code::anchors::{Code, scope};
use crate::error::{Error, Result};
use crate::git::branch_name;
use crate::memory::by_path::{former_paths, rules_for};
use crate::memory::lookup::{Address, SHORTEST_ID, by_prefix};
use crate::memory::session_id;
use crate::memory::{ClaimReport, Memory, Notice, Scope, Store, describe_with_person};
use crate::model::{
    Body, ClaimId, Cued, Event, EventId, Key, KeyId, Kind, Rung, Standing, canonical,
};
use crate::ops::notes::lineage::{Renames, first_version};
use crate::search::index::{Catalog, Tag};
use crate::step::Step;
use crate::store::origin::Origins;
use crate::store::{
    AGENT_TRAILER, BRANCH_TRAILER, CLIENT_TRAILER, CODE_TRAILER, SESSION_TRAILER, View,
};
use crate::support::dates;
use crate::support::text::{excerpt, shell_word};

#[derive(Debug, Serialize)]
pub struct Blame {
    pub claims: Vec<Blamed>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

#[derive(Debug, Serialize)]
pub struct Blamed {
    #[serde(flatten)]
    pub claim: ClaimReport,
    /// The observation that first taught the note, if this is a later version of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// Oldest first.
    pub events: Vec<EventReport>,
}

#[derive(Debug, Serialize)]
pub struct Origin {
    /// The first version.
    pub claim: ClaimId,
    #[serde(flatten)]
    pub event: EventReport,
}

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    /// A subject, a claim's id, or a path that claims cite
    pub target: String,
}

/// Blames the claims that have the target as their subject, their id, a cited path or a session.
#[tracing::instrument(skip_all)]
pub fn blame(memory: &Memory, scope: &Scope, Request { target }: &Request) -> Result<Blame> {
    let mut claims = blame_in(memory, scope, target)?;
    let mut notices = Vec::new();
    match memory.read_beside(Store::Personal, scope, |own, scope| blame_in(own, scope, target)) {
        Ok(personal) => claims.extend(personal.unwrap_or_default()),
        Err(notice) => notices.push(notice),
    }
    let is_path = !target.is_empty() && memory.current_dir.join(target).exists();
    if claims.is_empty() && notices.is_empty() && !is_path {
        return Err(nothing_to_blame(memory, scope, target)?);
    }
    claims.sort_by(|one, other| one.claim.order().cmp(&other.claim.order()));
    Ok(Blame { claims, notices })
}

fn blame_in(memory: &Memory, scope: &Scope, target: &str) -> Result<Vec<Blamed>> {
    let view = memory.view(scope)?;
    let checker = memory.checker_for(scope)?;
    let catalog = Catalog::open(&view)?;
    let selected = select(memory, &view, &catalog, target)?;
    let mut origins = Origins::new(&memory.git, view.commits().cloned().collect());
    let renames = Renames::load(&view, &catalog)?;
    let mut turns = Turns::new(memory);
    let mut claims = Vec::new();
    for (key_id, wanted) in selected {
        let key = view.key(key_id)?;
        for standing in key.standings.iter().filter(|standing| wanted.contains(&standing.id)) {
            let mut events = history_of(&view, &renames, &mut origins, key_id, &key, standing)?;
            for event in &mut events {
                event.message_id =
                    turns.of(event, standing.id, &standing.claim.subject, &standing.claim.object);
            }
            let first =
                first_version(&view, &renames, Address { key: key_id, claim: standing.id })?;
            let origin =
                if first.claim == standing.id { None } else { origin(&view, &mut origins, first)? };
            claims.push(Blamed {
                claim: ClaimReport::new(&key, standing, &checker),
                origin,
                events,
            });
        }
    }
    Ok(claims)
}

/// The events of the claim, and those that it had under its earlier titles.
fn history_of(
    view: &View<'_>,
    renames: &Renames,
    origins: &mut Origins<'_>,
    key_id: KeyId,
    key: &Key,
    standing: &Standing,
) -> Result<Vec<EventReport>> {
    let mut events = Vec::new();
    for earlier in renames.before(standing.id).into_iter().rev() {
        let old_key = view.key(earlier.key)?;
        let Some(old) = old_key.standing(earlier.claim) else { continue };
        for id in story(&old_key, old) {
            let event = report_event(origins, earlier.key, &old_key, old.id, id)?;
            events.push(EventReport { former_subject: Some(old.claim.subject.clone()), ..event });
        }
    }
    let was_renamed = !events.is_empty();
    for id in story(key, standing) {
        events.push(report_event(origins, key_id, key, standing.id, id)?);
    }
    // Events of different keys have no causal order.
    if was_renamed {
        events.sort_by(|one, other| one.time.cmp(&other.time));
    }
    Ok(events)
}

fn origin(view: &View<'_>, origins: &mut Origins<'_>, first: Address) -> Result<Option<Origin>> {
    let key = view.key(first.key)?;
    let Some(taught) = key.supports_of(first.claim).first().copied() else { return Ok(None) };
    let event = report_event(origins, first.key, &key, first.claim, taught)?;
    Ok(Some(Origin { claim: first.claim, event }))
}

type ClaimsByKey = BTreeMap<KeyId, BTreeSet<ClaimId>>;

fn select(
    memory: &Memory,
    view: &View<'_>,
    catalog: &Catalog,
    target: &str,
) -> Result<ClaimsByKey> {
    let mut selected = ClaimsByKey::new();
    for key in catalog.keys(Tag::Subject(&canonical(target)))? {
        selected.insert(key, view.log(key)?.claims.keys().copied().collect());
    }
    if let Ok(path) = memory.stored_path(target)
        && !target.is_empty()
    {
        select_by_path(view, catalog, &Code::current(memory.project_git()), &path, &mut selected)?;
    }
    if selected.is_empty()
        && target.len() >= SHORTEST_ID
        && let Some(address) = by_prefix(view, catalog, target)?
    {
        selected.insert(address.key, [address.claim].into());
    }
    if selected.is_empty() {
        let session = session_meant(catalog, target)?;
        for key in catalog.keys(Tag::Session(&session))? {
            let log = view.log(key)?;
            let own =
                log.events.values().filter(|event| event.writer.session.as_ref() == Some(&session));
            selected.insert(key, own.filter_map(|event| event.claim).collect());
        }
    }
    Ok(selected)
}

/// A target may be anything, so a few letters are not taken for the start of a session's id.
fn session_meant(catalog: &Catalog, target: &str) -> Result<String> {
    if target.len() < SHORTEST_ID {
        return Ok(target.to_owned());
    }
    let known = catalog.tally(Tag::Session(""))?.into_keys().collect();
    session_id::choose(&known, target)
}

/// Adds the claims that cite the path or a file below it, and the rules that apply to it.
fn select_by_path(
    view: &View<'_>,
    catalog: &Catalog,
    code: &Code<'_>,
    path: &str,
    selected: &mut ClaimsByKey,
) -> Result<()> {
    let directory = if path.is_empty() { String::new() } else { format!("{path}/") };
    let mut names = BTreeSet::from_iter(former_paths(catalog, code, path)?);
    names.insert(path.to_owned());
    let cites = |event: &Event| {
        let mut anchors = event.evidence().iter();
        anchors.any(|anchor| names.contains(&anchor.path) || anchor.path.starts_with(&directory))
    };
    let mut keys = catalog.keys_by_prefix(Tag::Path(&directory))?;
    for name in &names {
        keys.append(&mut catalog.keys(Tag::Path(name))?);
    }
    for key in keys {
        let log = view.log(key)?;
        let citing = log.events.values().filter(|event| cites(event));
        selected.entry(key).or_default().extend(citing.filter_map(|event| event.claim));
    }
    for id in rules_for(catalog, code, path)? {
        let key = view.key(id)?;
        let rules = key.live().filter(|live| scope::applies(code, &key, live, path));
        selected.entry(id).or_default().extend(rules.map(|live| live.id));
    }
    Ok(())
}

fn nothing_to_blame(memory: &Memory, scope: &Scope, target: &str) -> Result<Error> {
    let shown = excerpt(target, 80);
    let is_today = scope.rev.is_none() && scope.as_of.is_none();
    let everyone = memory.view(&Scope::everyone())?;
    let error = Error::not_found(format!("no note has `{shown}` as its title, id or cited path"));
    if is_today && !select(memory, &everyone, &Catalog::open(&everyone)?, target)?.is_empty() {
        return Ok(error.with_steps(
            "an agent has one that is not promoted yet: add {}",
            [Step::Flag("all-agents")],
        ));
    }
    Ok(error.with_steps("look for it with {}", [Step::Search(shell_word(&shown))]))
}

/// The claim's own events, and those that ended, decided or undid any of them.
fn story(key: &Key, standing: &Standing) -> Vec<EventId> {
    let mut own = BTreeSet::new();
    let mut told = Vec::new();
    for id in key.log.order_by(|event| &event.writer.time) {
        let event = key.event(&id);
        if event.claim == Some(standing.id) {
            own.insert(id);
            told.push(id);
            continue;
        }
        // Later values override an old one again and again; only the first to do so is its story.
        let ended = |other: &EventId| {
            own.contains(other) && (key.ended_by(other) == Some(id) || key.undone_by(&id).is_some())
        };
        let belongs = match event.kind() {
            Kind::Decided => {
                event.backed().iter().chain(event.overrides()).any(|other| own.contains(other))
            }
            Kind::Undone => event.overrides().iter().any(|other| told.contains(other)),
            _ => event.overrides().iter().any(ended),
        };
        if belongs {
            told.push(id);
        }
    }
    told
}

/// What a mark does, for an event that has no words of its own.
fn meaning_of_mark(event: &Event) -> Option<&'static str> {
    match &event.body {
        Body::Shared(_) => Some("shared with the team, unreviewed"),
        Body::Renewed(_) => Some("renewed: it holds for the changed code"),
        Body::Pinned(_) => Some("pinned"),
        Body::Unpinned(_) => Some("unpinned"),
        Body::Cued(Cued { when: Some(_) }) => Some("set the cue"),
        Body::Cued(Cued { when: None }) => Some("removed the cue"),
        _ => None,
    }
}

/// The version in a client's "name version". A name may hold spaces too.
fn version_of(client: &str) -> Option<String> {
    let (_, last) = client.rsplit_once(' ')?;
    let is_version = last.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    if is_version { Some(last.to_owned()) } else { None }
}

fn report_event(
    origins: &mut Origins<'_>,
    key_id: KeyId,
    key: &Key,
    claim: ClaimId,
    id: EventId,
) -> Result<EventReport> {
    let event = key.event(&id);
    let origin = origins.of_session(key_id, id, event.writer.session.as_deref())?;
    let trailer = |name: &str| origin.as_ref()?.trailer(name).map(str::to_owned);
    let claims_of = |ids: &[EventId]| -> BTreeSet<ClaimId> {
        ids.iter().filter_map(|id| key.log.events.get(id)?.claim).collect()
    };
    let is_own = event.claim == Some(claim);
    let kind = if is_own || event.kind() == Kind::Decided || !key.is_support(event) {
        event.kind()
    } else {
        Kind::Superseded
    };

    // An event that must be the same on every clone leaves its writer and time to its commit.
    let mut signed = event.clone();
    if event.writer.author.is_none() {
        signed.writer.author = origin.as_ref().map(|commit| commit.author.to_string());
        signed.writer.time = origin.as_ref().map(|commit| dates::format(commit.author.time));
        signed.writer.agent = trailer(AGENT_TRAILER);
        signed.writer.session = trailer(SESSION_TRAILER);
        signed.code.branch = signed.code.branch.or_else(|| trailer(BRANCH_TRAILER));
        signed.code.commit = signed.code.commit.or_else(|| trailer(CODE_TRAILER));
    }
    let winner = match kind {
        Kind::Decided if event.rung() == Some(Rung::Retraction) => None,
        Kind::Decided => claims_of(event.backed()).first().copied(),
        Kind::Superseded => event.successor().or(event.claim),
        _ => None,
    };
    let losers = match kind {
        Kind::Decided => claims_of(event.overrides()).into_iter().collect(),
        _ => Vec::new(),
    };
    // Another value's grounds say nothing about this claim.
    let anchors = if is_own { event.evidence() } else { &[] };
    let evidence = anchors
        .iter()
        .map(|cited| Cited { path: cited.path.clone(), start: cited.start, end: cited.end })
        .collect();
    let test = match event.observed() {
        Some(observed) if is_own => observed.test.clone(),
        _ => None,
    };
    Ok(EventReport {
        kind,
        id,
        commit: origin.as_ref().map(|commit| commit.id.to_string()),
        writer: describe_with_person(&signed),
        client: trailer(CLIENT_TRAILER),
        client_version: trailer(CLIENT_TRAILER).as_deref().and_then(version_of),
        former_subject: None,
        message_id: None,
        tier: event.tier(),
        by: event.writer.by,
        rung: event.rung(),
        winner,
        losers,
        evidence,
        waits: event.waits() && key.approved_by(&id).is_none(),
        undone: key.undone_by(&id).is_some(),
        in_force: key.is_in_force(&id),
        signature: origins.signature(origin.as_ref())?,
        test,
        reason: event.reason().or(meaning_of_mark(event)).map(str::to_owned),
        author: signed.writer.author,
        agent: signed.writer.agent,
        session: signed.writer.session,
        time: signed.writer.time,
        merge: if is_own && key.is_acceptance_by_merge(event) {
            event.code.commit.clone()
        } else {
            None
        },
        branch: signed.code.branch.and_then(|stored| branch_name(origins.git, &stored)),
        code_commit: signed.code.commit,
    })
}
