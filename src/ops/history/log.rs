//! The history of memory.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::error::Result;
use crate::git::{Commit, Oid};
use crate::memory::exchange::reverts;
use crate::memory::session_id::{choose, named_in};
use crate::memory::{Memory, Scope, describe_writer};
use crate::model::{Body, Byline, Event};
use crate::store::origin::Origins;
use crate::store::{
    AGENT_TRAILER, CLIENT_TRAILER, COPY_TRAILER, SESSION_TRAILER, View, purged, refs, tracking,
};
use crate::support::dates;

#[derive(Debug, Serialize)]
pub struct Log {
    /// Newest first.
    pub commits: Vec<LogEntry>,
    #[serde(skip)]
    pub tips: Vec<Oid>,
}

#[derive(Debug, Serialize)]
pub struct LogEntry {
    pub commit: String,
    pub parents: Vec<String>,
    pub author: String,
    pub time: String,
    pub title: String,
    pub agent: Option<String>,
    pub session: Option<String>,
    pub client: Option<String>,
    /// The memory refs that point here.
    pub refs: Vec<String>,
    #[serde(skip)]
    pub writer: String,
}

/// The commits of the scope. A session is looked for on every agent's ref.
pub fn log(
    memory: &Memory,
    scope: &Scope,
    session: Option<&str>,
    limit: Option<usize>,
) -> Result<Log> {
    let all_agents =
        scope.all_agents || session.is_some() && scope.agent.is_none() && scope.rev.is_none();
    let view = memory.view(&Scope { all_agents, ..scope.clone() })?;
    let tips: Vec<Oid> = view.commits().map(|commit| commit.id).collect();
    let mut names: HashMap<Oid, Vec<String>> = HashMap::new();
    let own_refs = memory.git.refs_under(refs::OWN)?;
    for (name, id) in own_refs.into_iter().chain(tracking::tips(&memory.git)?) {
        names.entry(id).or_default().push(name);
    }
    let history = memory.git.history(&tips)?;
    let session = session.map(|given| choose(&named_in(&history), given)).transpose()?;
    let session = session.as_deref();
    let mut repeats = Repeats::among(&view, &history)?;
    let commits = history
        .into_iter()
        .filter(|commit| !repeats.is_one(commit))
        .filter(|commit| session.is_none() || commit.trailer(SESSION_TRAILER) == session)
        .take(limit.unwrap_or(usize::MAX))
        .map(|commit| entry(&commit, names.remove(&commit.id).unwrap_or_default()))
        .collect();
    Ok(Log { commits, tips })
}

/// The copies that this clone sent in place of commits which it has too.
struct Repeats<'a> {
    listed: HashSet<Oid>,
    /// A purge gives the originals other ids, so they are then found by what they added.
    origins: Option<Origins<'a>>,
}

impl<'a> Repeats<'a> {
    fn among(view: &View<'a>, history: &[Commit]) -> Result<Self> {
        let mut origins = None;
        if !purged::tombstones(view.git, view.base_tree())?.is_empty() {
            origins = Some(Origins::new(view.git, view.commits().cloned().collect()));
        }
        Ok(Self { listed: history.iter().map(|commit| commit.id).collect(), origins })
    }

    /// In doubt a commit is listed.
    fn is_one(&mut self, commit: &Commit) -> bool {
        let Some(original) = commit.trailer(COPY_TRAILER) else { return false };
        if original.parse::<Oid>().is_ok_and(|original| self.listed.contains(&original)) {
            return true;
        }
        let Some(origins) = &mut self.origins else { return false };
        let added = reverts::added_by(origins.git, commit).unwrap_or_default();
        let Some((key, events)) = added.first_key_value() else { return false };
        let origin = events.first().and_then(|event| origins.of(*key, *event).ok()?);
        origin.is_some_and(|origin| origin.id != commit.id)
    }
}

fn entry(commit: &Commit, refs: Vec<String>) -> LogEntry {
    let trailer = |name: &str| commit.trailer(name).map(str::to_owned);
    let writer = Byline {
        author: Some(commit.author.to_string()),
        agent: trailer(AGENT_TRAILER),
        session: trailer(SESSION_TRAILER),
        ..Byline::default()
    };
    let signed = Event::new(writer, Body::Unknown);
    LogEntry {
        writer: describe_writer(&signed),
        commit: commit.id.to_string(),
        parents: commit.parents.iter().map(Oid::to_string).collect(),
        author: commit.author.to_string(),
        time: dates::format(commit.author.time),
        title: commit.title().to_owned(),
        agent: trailer(AGENT_TRAILER),
        session: trailer(SESSION_TRAILER),
        client: trailer(CLIENT_TRAILER),
        refs,
    }
}

impl Log {
    /// The lines that `git log --graph` draws, each with a NUL before its commit's id.
    pub fn graph(&self, memory: &Memory, limit: Option<usize>) -> Result<String> {
        memory.git.draw_graph(&self.tips, limit)
    }
}

/// `None` if the commit is gone, as after a purge.
pub fn title_of(memory: &Memory, id: &str) -> Option<String> {
    let title_in = |store: &Memory| {
        let commit = store.git.commit(store.git.known_commit(Some(id))?).ok()?;
        Some(commit.title().to_owned())
    };
    if let Some(title) = title_in(memory) {
        return Some(title);
    }
    // One command may change both the team's memory and the personal notes.
    let team = memory.team();
    title_in(&team).or_else(|| title_in(&team.personal().ok()??))
}
