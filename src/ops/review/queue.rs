//! What waits for a person: conflicts, retractions, drafts and stale claims.

use serde::Serialize;

use super::question::Renewal;
pub use super::question::{Attribution, Question, QuestionKind, Subject};
use super::{personal, renewals};
use crate::code::anchors::{Checker, Code, Freshness};
use crate::error::Result;
use crate::memory::abandoned::Abandoned;
use crate::memory::board::ClosedItems;
use crate::memory::stale_count::stale_keys;
use crate::memory::{ClaimReport, Memory, Notice, Scope, Store, absorbed};
use crate::model::authority::replaced_persons;
use crate::model::{Key, KeyId, KeyLog, Standing, State, ladder};
use crate::search::index::{Catalog, Tag};
use crate::store::refs::MemoryRef;
use crate::store::{View, layout};

#[derive(Debug, Default, Serialize)]
pub struct Queue {
    pub items: Vec<Question>,
    /// The personal notes that the person may share. They do not wait.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub personal: Vec<Question>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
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
    let abandoned = Abandoned::open(memory)?;
    let perishable = catalog.keys(Tag::Perishable)?;
    for branch in catalog.tally(Tag::Branch(""))?.keys().filter(|branch| abandoned.may_be(branch)) {
        keys.extend(catalog.keys(Tag::Branch(branch))?.intersection(&perishable));
    }
    Ok(Queue { items: questions(memory, keys, agent)?, ..Queue::default() })
}

/// The same with the offers of personal notes, unless one agent's work is asked for.
pub fn review_queue_with_offers(memory: &Memory, agent: Option<&str>) -> Result<Queue> {
    if memory.is_personal() {
        return personal_queue(memory);
    }
    let mut queue = review_queue(memory, agent)?;
    if agent.is_none() {
        match memory.read_beside(Store::Personal, &Scope::default(), |own, _| personal::offers(own))
        {
            Ok(offers) => queue.personal = offers.unwrap_or_default(),
            Err(notice) => queue.notices.push(notice),
        }
    }
    Ok(queue)
}

/// The personal notes that are stale or in dispute, and then the offers of the others.
pub fn personal_queue(own: &Memory) -> Result<Queue> {
    let mut queue = review_queue(own, None)?;
    queue.items.retain(|item| matches!(item.kind, QuestionKind::Stale | QuestionKind::Conflict));
    queue.personal = personal::offers(own)?;
    queue.personal.retain(|offer| queue.items.iter().all(|item| item.key != offer.key));
    Ok(queue)
}

/// What waits under these keys now.
pub fn questions(
    memory: &Memory,
    keys: impl IntoIterator<Item = KeyId>,
    agent: Option<&str>,
) -> Result<Vec<Question>> {
    let examiner = Examiner::new(memory, agent)?;
    let mut questions = Vec::new();
    for id in keys {
        questions.extend(examiner.questions_on(id)?);
    }
    questions.sort_by(|one, other| {
        (one.kind, one.claim().order()).cmp(&(other.kind, other.claim().order()))
    });
    Ok(questions)
}

/// The notes under these keys that a promote of the agent would serve, and that no question is about.
#[cfg(feature = "ui")]
pub fn learned(memory: &Memory, keys: &[KeyId], agent: &str) -> Result<Vec<Question>> {
    let examiner = Examiner::new(memory, Some(agent))?;
    let mut learned = Vec::new();
    for id in keys {
        let asked = examiner.questions_on(*id)?;
        let is_asked = |note: &Standing| {
            asked.iter().flat_map(|question| &question.claims).any(|own| own.claim.id == note.id)
        };
        let on_main = examiner.main.key(*id)?;
        let seen = examiner.everyone.key(*id)?;
        for note in seen.live().filter(|note| note.state.is_accepted() && seen.is_written(note)) {
            if is_asked(note) || on_main.is_accepted(note.id) {
                continue;
            }
            let subject = Subject::new(&seen, note, &examiner.checker);
            let mut question = Question::new(QuestionKind::Learned, *id, vec![subject]);
            question.agent = Some(agent.to_owned());
            let ended = on_main.live().filter(|old| !seen.is_live(old.id));
            question.replaces =
                ended.map(|old| ClaimReport::new(&on_main, old, &examiner.checker)).collect();
            learned.push(question);
        }
    }
    learned.sort_by(|one, other| one.claim().order().cmp(&other.claim().order()));
    Ok(learned)
}

/// What is needed to tell whether a claim waits for a person.
struct Examiner<'a> {
    main: View<'a>,
    /// Main, with a layer for each of `agents`.
    everyone: View<'a>,
    agents: Vec<String>,
    checker: Checker<'a>,
    /// A promote would judge by the committed code.
    at_head: Checker<'a>,
    abandoned: Abandoned<'a>,
    closed: ClosedItems<'a>,
}

/// A key of which an agent has events that main lacks.
struct AgentsKey<'a> {
    agent: &'a str,
    own: KeyLog,
    /// Together with main's events.
    seen: Key,
}

impl<'a> Examiner<'a> {
    fn new(memory: &'a Memory, agent: Option<&str>) -> Result<Self> {
        let main = memory.view(&Scope::default())?;
        let mut agents = Vec::new();
        let mut tips = Vec::new();
        for refname in memory.agent_refs(&Scope::of_agent_or_all(agent))? {
            if let Some(tip) = refname.tip(&memory.git)?
                && let MemoryRef::Agent(name) = refname
            {
                agents.push(name);
                tips.push(tip);
            }
        }
        Ok(Self {
            everyone: View::new(&memory.git, main.base.clone(), tips),
            agents,
            checker: memory.checker(),
            at_head: Checker::new(Code::committed(&memory.git), memory.now),
            abandoned: Abandoned::open(memory)?,
            closed: ClosedItems::of(&main),
            main,
        })
    }

    fn questions_on(&self, id: KeyId) -> Result<Vec<Question>> {
        let on_main = self.main.key(id)?;
        let on_refs = self.agents_keys(id, &on_main)?;
        if let Some(conflict) = self.conflict(id, &on_main, &on_refs)? {
            return Ok(vec![conflict]);
        }
        let mut asked_on_main = self.questions_in(&on_main, &on_main, None)?;
        let mut asked_on_refs = Vec::new();
        for AgentsKey { agent, seen, .. } in &on_refs {
            for question in self.questions_in(&on_main, seen, Some(agent))? {
                // An agent sees main too, and what waits there is asked once.
                let is_same = |known: &&mut Question| {
                    known.kind == question.kind && known.claim().id == question.claim().id
                };
                match asked_on_main.iter_mut().find(is_same) {
                    Some(known) if known.renewals.is_empty() => known.renewals = question.renewals,
                    Some(_) => {}
                    None => asked_on_refs.push(question),
                }
            }
        }
        asked_on_main.append(&mut asked_on_refs);
        Ok(asked_on_main)
    }

    fn agents_keys(&self, id: KeyId, on_main: &Key) -> Result<Vec<AgentsKey<'_>>> {
        let mut keys = Vec::new();
        for at in self.everyone.layers_with(id)? {
            let own = layout::read(self.main.git, self.everyone.layers[at].tree, id)?;
            if own.events.keys().any(|event| !on_main.log.events.contains_key(event)) {
                let mut both = on_main.log.clone();
                both.absorb(&own);
                keys.push(AgentsKey { agent: &self.agents[at], own, seen: self.main.fold(both)? });
            }
        }
        Ok(keys)
    }

    /// The choice between the key's values, main's first, if it is contested or a promote would
    /// stop at it.
    fn conflict(
        &self,
        id: KeyId,
        on_main: &Key,
        on_refs: &[AgentsKey<'_>],
    ) -> Result<Option<Question>> {
        let is_contested = on_main.live().any(|live| live.state == State::Contested);
        if !is_contested && !self.would_stop_promote(on_main, on_refs) {
            return Ok(None);
        }
        let mut all = on_main.log.clone();
        for theirs in on_refs {
            all.absorb(&theirs.own);
        }
        let key = self.main.fold(all)?;
        let mut values: Vec<&Standing> = key.live().collect();
        // The agents' work may leave only one.
        if values.len() < 2 {
            return Ok(None);
        }
        values.sort_by_key(|value| (!on_main.is_live(value.id), value.state, &value.claim.object));
        let claims = values.iter().map(|value| Subject::new(&key, value, &self.checker)).collect();
        Ok(Some(Question::new(QuestionKind::Conflict, id, claims)))
    }

    fn would_stop_promote(&self, on_main: &Key, on_refs: &[AgentsKey<'_>]) -> bool {
        let Some(first) = on_refs.first() else { return false };
        let is_stale = |key: &Key, claim: &Standing| self.at_head.is_stale(key, claim);
        let mut ours = on_main.log.clone();
        for theirs in on_refs {
            let merged = ladder::merge(&ours, &theirs.own, first.seen.cardinality, &is_stale);
            if !merged.conflicts.is_empty() {
                return true;
            }
            ours = merged.key.log;
        }
        false
    }

    /// `key` is as the agent sees it, or the same as `on_main`.
    fn questions_in(&self, on_main: &Key, key: &Key, agent: Option<&str>) -> Result<Vec<Question>> {
        let mut questions = Vec::new();
        for standing in key.live() {
            if let Some(question) = self.question(on_main, key, standing)? {
                questions.push(Question { agent: agent.map(str::to_owned), ..question });
            }
        }
        Ok(questions)
    }

    fn question(&self, on_main: &Key, key: &Key, standing: &Standing) -> Result<Option<Question>> {
        let checker = &self.checker;
        let freshness = checker.judge(key, standing).freshness;
        let abandoned_branch = if freshness == Freshness::Elsewhere || key.is_proposal(standing) {
            self.abandoned.branch_of(key, standing)
        } else {
            None
        };
        let replaced: Vec<&Standing> = replaced_persons(on_main, key, standing.id).collect();
        let is_only_proposed =
            on_main.standing(standing.id).is_some_and(|own| on_main.is_only_proposed(own));
        let kind = match standing.state {
            _ if !standing.pending_removals.is_empty() => QuestionKind::Retraction,
            _ if !replaced.is_empty() => QuestionKind::Replacement,
            // A proposal is reviewed in its pull request.
            State::Draft if is_only_proposed && abandoned_branch.is_none() => return Ok(None),
            State::Draft if self.closed.has_note(key)? => return Ok(None),
            State::Draft => QuestionKind::Draft,
            // `ingest` looks after these.
            _ if !key.is_written(standing) => return Ok(None),
            _ if freshness == Freshness::Stale => QuestionKind::Stale,
            _ if abandoned_branch.is_some() => QuestionKind::Abandoned,
            _ if key.is_unreviewed(standing) => QuestionKind::Unreviewed,
            _ => return Ok(None),
        };
        let subject = Subject::new(key, standing, checker);
        let mut question = Question::new(kind, standing.claim.key(), vec![subject]);
        question.abandoned_branch = abandoned_branch;
        question.requests =
            standing.pending_removals.iter().map(|id| Attribution::of(key.event(id))).collect();
        question.replaces = if kind == QuestionKind::Draft {
            self.ended_by_approval(key, standing)?
        } else {
            replaced.iter().map(|old| ClaimReport::new(on_main, old, checker)).collect()
        };
        if kind == QuestionKind::Stale {
            question.renewals.extend(self.renewal_that_holds(on_main, key, standing));
        }
        Ok(Some(question))
    }

    /// The draft's rivals, and the notes that it absorbs.
    fn ended_by_approval(&self, key: &Key, draft: &Standing) -> Result<Vec<ClaimReport>> {
        let mut ended: Vec<ClaimReport> =
            key.rivals(draft).map(|rival| ClaimReport::new(key, rival, &self.checker)).collect();
        for address in absorbed::parts(&self.everyone, key, draft)? {
            let own_key = self.everyone.key(address.key)?;
            if let Some(part) = own_key.standing(address.claim)
                && part.state.is_live()
            {
                ended.push(ClaimReport::new(&own_key, part, &self.checker));
            }
        }
        Ok(ended)
    }

    fn renewal_that_holds(&self, on_main: &Key, key: &Key, stale: &Standing) -> Option<Renewal> {
        let mut offers = renewals::offers(key, on_main, on_main.standing(stale.id)?);
        let (event, offer) = offers.find(|(_, offer)| self.checker.holds(offer, stale.id))?;
        let evidence = self.checker.locate_all(offer, stale.id);
        Some(Renewal { origin: Attribution::of(offer), evidence, event })
    }
}
