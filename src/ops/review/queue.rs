//! What waits for a person: conflicts, retractions, drafts and stale claims.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::error::Result;
use crate::evidence::{Checker, Code, Freshness, Located, drift};
use crate::index::{Catalog, Tag};
use crate::memory::{ClaimReport, Memory, Scope, describe_writer};
use crate::model::{Cardinality, ClaimId, Event, Key, KeyId, KeyLog, Standing, State, ladder};
use crate::store::layout;
use crate::store::refs::MemoryRef;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum QuestionKind {
    Conflict,
    Retraction,
    Draft,
    Stale,
}

#[derive(Debug, Serialize)]
pub struct Queue {
    pub items: Vec<Question>,
}

#[derive(Debug, Serialize)]
pub struct Question {
    pub kind: QuestionKind,
    /// The agent on whose ref it waits; null for main, and for a conflict.
    pub agent: Option<String>,
    /// The claim, or each live value of a key in conflict. Never empty.
    pub claims: Vec<Subject>,
    /// The live values that approving a draft would supersede.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<ClaimReport>,
    /// Who asks for a retraction.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<Attribution>,
    #[serde(skip)]
    pub key: KeyId,
}

/// A claim under review.
#[derive(Debug, Serialize)]
pub struct Subject {
    #[serde(flatten)]
    pub claim: ClaimReport,
    #[serde(flatten)]
    pub origin: Attribution,
}

/// Who said something, when and why.
#[derive(Debug, Default, Serialize)]
pub struct Attribution {
    pub written_by: String,
    pub time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// What changed lines have turned into.
pub struct Successor {
    pub place: drift::Likeness,
    pub text: String,
}

impl Successor {
    pub fn of(located: &Located, code: &Code<'_>) -> Option<Self> {
        // What may not be cited is not shown either.
        code.refuse_credential_file(&located.path, &located.path).ok()?;
        let file = code.read(&located.path)?;
        let redefined = || {
            let definition = code
                .file(&located.path)?
                .definitions()
                .iter()
                .find(|found| {
                    located.symbol.as_ref().is_some_and(|symbol| found.answers_to(symbol))
                })?
                .clone();
            Some(drift::Likeness { start: definition.start, end: definition.end, similarity: 1.0 })
        };
        let place = located.symbol.as_ref().and_then(|_| redefined()).or_else(|| {
            drift::closest(&file, located.snippet.as_ref()?, located.start.unwrap_or(1))
        })?;
        let lines: Vec<&str> =
            file.lines().take(place.end as usize).skip(place.start as usize - 1).collect();
        Some(Self { place, text: lines.join("\n") })
    }
}

/// What became of cited lines that no longer hold.
pub enum Drift {
    Alike(Successor),
    NothingAlike,
    /// The file is gone, or no lines were cited.
    Unknown,
}

impl Drift {
    pub fn of(memory: &Memory, located: &Located) -> Self {
        let code = Code::current(&memory.git);
        let had_lines = located.snippet.as_ref().is_some_and(|old| !old.is_empty());
        match Successor::of(located, &code) {
            Some(successor) => Self::Alike(successor),
            None if had_lines && code.read(&located.path).is_some() => Self::NothingAlike,
            None => Self::Unknown,
        }
    }
}

impl Attribution {
    fn of(event: &Event) -> Self {
        Self {
            written_by: describe_writer(event),
            time: event.time.clone(),
            reason: event.reason.clone(),
        }
    }
}

impl Subject {
    fn new(key: &Key, standing: &Standing, checker: &Checker<'_>) -> Self {
        let origin = key.basis(standing).next().map(Attribution::of).unwrap_or_default();
        Self { claim: ClaimReport::new(key, standing, checker), origin }
    }
}

impl Question {
    pub fn claim(&self) -> &ClaimReport {
        &self.claims[0].claim
    }

    /// What tells this question from every other.
    pub fn identity(&self) -> (QuestionKind, Option<String>, Vec<ClaimId>) {
        (
            self.kind,
            self.agent.clone(),
            self.claims.iter().map(|subject| subject.claim.id).collect(),
        )
    }

    fn about(
        id: KeyId,
        key: &Key,
        standing: &Standing,
        agent: Option<&str>,
        checker: &Checker<'_>,
    ) -> Option<Self> {
        let kind = match standing.state {
            _ if !standing.pending_removals.is_empty() => QuestionKind::Retraction,
            // A proposal is reviewed in its pull request.
            State::Draft if key.basis(standing).any(|event| event.proposal.is_some()) => {
                return None;
            }
            State::Draft => QuestionKind::Draft,
            _ if checker.judge(key, standing).freshness == Freshness::Stale => QuestionKind::Stale,
            _ => return None,
        };
        let replaced = key.latest(standing, |event| event.replaces);
        let is_rival = |other: &&Standing| {
            let competes = key.cardinality == Cardinality::One || Some(other.id) == replaced;
            kind == QuestionKind::Draft && other.id != standing.id && competes
        };
        Some(Self {
            kind,
            agent: agent.map(str::to_owned),
            claims: vec![Subject::new(key, standing, checker)],
            replaces: key
                .live()
                .filter(is_rival)
                .map(|other| ClaimReport::new(key, other, checker))
                .collect(),
            requests: standing
                .pending_removals
                .iter()
                .map(|id| Attribution::of(key.event(id)))
                .collect(),
            key: id,
        })
    }
}

/// Main with one agent's ref, or with every agent's.
pub fn scope_of(agent: Option<&str>) -> Scope {
    if agent.is_some() { Scope::of_agent(agent) } else { Scope::everyone() }
}

/// Everything that waits on main and on `agent`'s ref, or on every agent's.
pub fn review_queue(memory: &Memory, agent: Option<&str>) -> Result<Queue> {
    memory.caller.require_person("review")?;
    let mut keys = memory.view(&scope_of(agent))?.layer_keys()?;
    let catalog = Catalog::open(&memory.view(&Scope::default())?)?;
    for tag in [
        Tag::State(State::Contested),
        Tag::State(State::Draft),
        Tag::PendingRemoval,
        Tag::Perishable,
    ] {
        keys.extend(catalog.keys(tag)?);
    }
    Ok(Queue { items: questions(memory, keys, agent)? })
}

/// What waits under these keys now.
pub fn questions(
    memory: &Memory,
    keys: impl IntoIterator<Item = KeyId>,
    agent: Option<&str>,
) -> Result<Vec<Question>> {
    let (main, checker) = (memory.view(&Scope::default())?, memory.checker());
    let at_head = Checker::new(Code::committed(&memory.git), memory.now);
    let mut tips = Vec::new();
    for refname in memory.agent_refs(&scope_of(agent))? {
        if let (Some(tip), MemoryRef::Agent(name)) = (refname.tip(&memory.git)?, refname) {
            tips.push((name, tip.tree));
        }
    }
    let mut questions = Vec::new();
    for id in keys {
        let on_main = main.key(id)?;
        let mut views = Vec::new();
        let mut logs = Vec::new();
        for (name, tree) in &tips {
            let log = layout::read(&memory.git, *tree, id)?;
            if log.events.keys().any(|event| !on_main.log.events.contains_key(event)) {
                let mut seen = on_main.log.clone();
                seen.absorb(&log);
                views.push((Some(name.as_str()), main.fold(seen)?));
                logs.push(log);
            }
        }
        let cardinality = views.first().map_or(on_main.cardinality, |(_, key)| key.cardinality);
        if is_in_conflict(&on_main, &logs, cardinality, &at_head) {
            let mut all = on_main.log.clone();
            logs.iter().for_each(|log| all.absorb(log));
            if let Some(conflict) = conflict(id, &main.fold(all)?, &on_main, &checker) {
                questions.push(conflict);
                continue;
            }
        }
        // An agent sees main too, and what waits there is asked once.
        let mut asked_on_main = BTreeSet::new();
        for (agent, key) in [(None, on_main)].into_iter().chain(views) {
            for question in
                key.live().filter_map(|live| Question::about(id, &key, live, agent, &checker))
            {
                let matter = (question.kind, question.claim().id);
                if !asked_on_main.contains(&matter) {
                    asked_on_main.extend(agent.is_none().then_some(matter));
                    questions.push(question);
                }
            }
        }
    }
    questions.sort_by(|one, other| {
        (one.kind, one.claim().order()).cmp(&(other.kind, other.claim().order()))
    });
    Ok(questions)
}

/// Whether the key is contested on main, or promoting these agents would stop at it.
fn is_in_conflict(
    on_main: &Key,
    agents: &[KeyLog],
    cardinality: Cardinality,
    at_head: &Checker<'_>,
) -> bool {
    let mut ours = on_main.log.clone();
    on_main.live().any(|live| live.state == State::Contested)
        || agents.iter().any(|theirs| {
            let merged = ladder::merge(&ours, theirs, cardinality, &|key, claim| {
                at_head.is_stale(key, claim)
            });
            ours = merged.key.log;
            !merged.conflicts.is_empty()
        })
}

/// The choice between the key's values, main's first. `None` if the agents' work leaves only one.
fn conflict(id: KeyId, key: &Key, on_main: &Key, checker: &Checker<'_>) -> Option<Question> {
    let mut values: Vec<&Standing> = key.live().collect();
    values.sort_by_key(|value| (!on_main.is_live(value.id), value.state, &value.claim.object));
    (values.len() > 1).then(|| Question {
        kind: QuestionKind::Conflict,
        agent: None,
        claims: values.iter().map(|value| Subject::new(key, value, checker)).collect(),
        replaces: Vec::new(),
        requests: Vec::new(),
        key: id,
    })
}
