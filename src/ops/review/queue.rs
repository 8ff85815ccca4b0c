//! What waits for a person: conflicts, retractions, drafts and stale claims.

use serde::Serialize;

use super::abandoned::Abandoned;
use super::renewals;
use crate::code::anchors::{Checker, Code, Freshness, Located};
use crate::error::Result;
use crate::memory::board::ClosedItems;
use crate::memory::stale_count::stale_keys;
use crate::memory::{
    ClaimReport, Memory, Scope, describe_with_person, describe_writer, merged_notes,
};
use crate::model::authority::replaced_persons;
use crate::model::{Cardinality, ClaimId, Event, Key, KeyId, KeyLog, Standing, State, ladder};
use crate::search::index::{Catalog, Tag};
use crate::store::refs::MemoryRef;
use crate::store::{View, layout};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum QuestionKind {
    Conflict,
    Retraction,
    /// An agent's claim would take the place of a person's in a promote.
    Replacement,
    Draft,
    /// It is active, and came to main with no person's act.
    Unreviewed,
    Stale,
    /// Its code is on a branch that is gone, or has long been idle.
    Abandoned,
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
    /// The agents that have checked a stale claim, and found that it holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub renewals: Vec<Renewal>,
    /// The branch that it was learned on, if that was given up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub abandoned_branch: Option<String>,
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

/// An agent's word that a stale claim holds. Approving the claim accepts these lines.
#[derive(Debug, Serialize)]
pub struct Renewal {
    #[serde(flatten)]
    pub origin: Attribution,
    pub evidence: Vec<Located>,
}

/// Who said something, when and why.
#[derive(Debug, Default, Serialize)]
pub struct Attribution {
    pub written_by: String,
    /// For an agent, the person that it ran for.
    pub author: Option<String>,
    #[serde(skip)]
    pub writer: String,
    pub time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Attribution {
    fn of(event: &Event) -> Self {
        Self {
            written_by: describe_writer(event),
            author: event.writer.author.clone(),
            writer: describe_with_person(event),
            time: event.writer.time.clone(),
            reason: event.reason().map(str::to_owned),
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

    /// Approving a merged note ends all its parts, so the question shows them.
    fn add_absorbed(&mut self, main: &View<'_>, key: &Key, checker: &Checker<'_>) -> Result<()> {
        let Some(draft) = key.standing(self.claim().id) else { return Ok(()) };
        if self.kind != QuestionKind::Draft {
            return Ok(());
        }
        for address in merged_notes::parts(main, key, draft)? {
            let own_key = main.key(address.key)?;
            let part = address.standing(&own_key)?;
            if part.state.is_live() {
                self.replaces.push(ClaimReport::new(&own_key, part, checker));
            }
        }
        Ok(())
    }

    /// What tells this question from every other.
    pub fn identity(&self) -> (QuestionKind, Option<String>, Vec<ClaimId>) {
        (
            self.kind,
            self.agent.clone(),
            self.claims.iter().map(|subject| subject.claim.id).collect(),
        )
    }
}

/// What is needed to tell whether a claim waits for a person.
struct Examiner<'a> {
    checker: Checker<'a>,
    abandoned: Abandoned<'a>,
}

impl Examiner<'_> {
    /// `key` is as the agent sees it, or the same as `on_main`.
    fn question(
        &self,
        on_main: &Key,
        key: &Key,
        standing: &Standing,
        agent: Option<&str>,
    ) -> Option<Question> {
        let checker = &self.checker;
        let freshness = checker.judge(key, standing).freshness;
        let abandoned_branch = (freshness == Freshness::Elsewhere || key.is_proposal(standing))
            .then(|| self.abandoned.branch_of(key, standing))
            .flatten();
        let replaced: Vec<&Standing> = replaced_persons(on_main, key, standing.id).collect();
        let kind = match standing.state {
            _ if !standing.pending_removals.is_empty() => QuestionKind::Retraction,
            _ if !replaced.is_empty() => QuestionKind::Replacement,
            // A proposal is reviewed in its pull request.
            State::Draft if key.is_proposal(standing) && abandoned_branch.is_none() => return None,
            State::Draft => QuestionKind::Draft,
            // `ingest` looks after these.
            _ if !key.is_written(standing) => return None,
            _ if freshness == Freshness::Stale => QuestionKind::Stale,
            _ if abandoned_branch.is_some() => QuestionKind::Abandoned,
            _ if key.is_unreviewed(standing) => QuestionKind::Unreviewed,
            _ => return None,
        };
        let rivals = key.rivals(standing).filter(|_| kind == QuestionKind::Draft);
        let replaces =
            rivals.map(|rival| (key, rival)).chain(replaced.into_iter().map(|old| (on_main, old)));
        let known = on_main.standing(standing.id).filter(|_| kind == QuestionKind::Stale);
        let offers = known.into_iter().flat_map(|known| renewals::offers(key, on_main, known));
        Some(Question {
            kind,
            agent: agent.map(str::to_owned),
            claims: vec![Subject::new(key, standing, checker)],
            replaces: replaces.map(|(key, old)| ClaimReport::new(key, old, checker)).collect(),
            requests: standing
                .pending_removals
                .iter()
                .map(|id| Attribution::of(key.event(id)))
                .collect(),
            renewals: offers
                .filter(|(_, it)| checker.holds(it, standing.id))
                .take(1)
                .map(|(_, renewal)| Renewal {
                    origin: Attribution::of(renewal),
                    evidence: checker.locate_all(renewal, standing.id),
                })
                .collect(),
            abandoned_branch,
            key: standing.claim.key(),
        })
    }
}

/// Everything that waits on main and on `agent`'s ref, or on every agent's.
pub fn review_queue(memory: &Memory, agent: Option<&str>) -> Result<Queue> {
    memory.caller.require_person("review")?;
    let mut keys = memory.view(&Scope::of_agent_or_all(agent))?.layer_keys()?;
    let main = memory.view(&Scope::default())?;
    let catalog = Catalog::open(&main)?;
    for tag in [
        Tag::State(State::Contested),
        Tag::State(State::Draft),
        Tag::PendingRemoval,
        Tag::Unreviewed(State::Active),
        Tag::Proposed,
    ] {
        keys.extend(catalog.keys(tag)?);
    }
    keys.extend(stale_keys(memory, &main, &catalog, &memory.checker())?.into_keys());
    let (abandoned, perishable) = (Abandoned::open(memory)?, catalog.keys(Tag::Perishable)?);
    for branch in catalog.tally(Tag::Branch(""))?.keys().filter(|it| abandoned.may_be(it)) {
        keys.extend(catalog.keys(Tag::Branch(branch))?.intersection(&perishable));
    }
    Ok(Queue { items: questions(memory, keys, agent)? })
}

/// What waits under these keys now.
pub fn questions(
    memory: &Memory,
    keys: impl IntoIterator<Item = KeyId>,
    agent: Option<&str>,
) -> Result<Vec<Question>> {
    let examiner = Examiner { checker: memory.checker(), abandoned: Abandoned::open(memory)? };
    let (main, checker) = (memory.view(&Scope::default())?, &examiner.checker);
    let at_head = Checker::new(Code::committed(&memory.git), memory.now);
    let (mut names, mut tips) = (Vec::new(), Vec::new());
    for refname in memory.agent_refs(&Scope::of_agent_or_all(agent))? {
        if let (Some(tip), MemoryRef::Agent(name)) = (refname.tip(&memory.git)?, refname) {
            names.push(name);
            tips.push(tip);
        }
    }
    let everyone = View::new(&memory.git, main.base.clone(), tips);
    let closed = ClosedItems::of(&main);
    let mut questions = Vec::new();
    for id in keys {
        let on_main = main.key(id)?;
        let mut views = Vec::new();
        let mut logs = Vec::new();
        for at in everyone.layers_with(id)? {
            let log = layout::read(&memory.git, everyone.layers[at].tree, id)?;
            if log.events.keys().any(|event| !on_main.log.events.contains_key(event)) {
                let mut seen = on_main.log.clone();
                seen.absorb(&log);
                views.push((Some(names[at].as_str()), main.fold(seen)?));
                logs.push(log);
            }
        }
        let cardinality = views.first().map_or(on_main.cardinality, |(_, key)| key.cardinality);
        if is_in_conflict(&on_main, &logs, cardinality, &at_head) {
            let mut all = on_main.log.clone();
            logs.iter().for_each(|log| all.absorb(log));
            if let Some(conflict) = conflict(id, &main.fold(all)?, &on_main, checker) {
                questions.push(conflict);
                continue;
            }
        }
        // An agent sees main too, and what waits there is asked once.
        let ask = |key: &Key, agent| {
            Vec::from_iter(key.live().filter_map(|it| examiner.question(&on_main, key, it, agent)))
        };
        let (mut asked_on_main, mut on_refs) = (ask(&on_main, None), Vec::new());
        for question in views.iter().flat_map(|(agent, key)| ask(key, *agent)) {
            let matter = |it: &Question| (it.kind, it.claim().id);
            match asked_on_main.iter_mut().find(|known| matter(known) == matter(&question)) {
                Some(known) if known.renewals.is_empty() => known.renewals = question.renewals,
                Some(_) => {}
                None => on_refs.push(question),
            }
        }
        for mut question in asked_on_main.into_iter().chain(on_refs) {
            let seen = views.iter().find(|(agent, _)| *agent == question.agent.as_deref());
            let key = seen.map_or(&on_main, |(_, key)| key);
            if question.kind == QuestionKind::Draft && closed.has_note(key)? {
                continue;
            }
            question.add_absorbed(&main, key, checker)?;
            questions.push(question);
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
        renewals: Vec::new(),
        abandoned_branch: None,
        key: id,
    })
}
