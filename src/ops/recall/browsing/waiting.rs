//! All that a person can decide on: the questions of `review`, and what a promote would add to them.

use std::collections::HashSet;

use super::seen;
use crate::error::Result;
use crate::memory::exchange::unpromoted;
use crate::memory::{ClaimReport, Memory, Notice, Scope, Store, routed};
use crate::model::{ClaimId, KeyId, Standing};
use crate::ops::review::queue::{self, Question, QuestionKind, Subject};
use crate::search::index::{Catalog, Tag};

pub struct Waiting {
    /// The team's first, and then the personal notes that are stale or in dispute.
    pub questions: Vec<Question>,
    /// The personal notes that could be shared.
    pub offers: Vec<Question>,
    pub agents: Vec<AgentsWork>,
    /// The notes that their pull requests will decide.
    pub proposals: Vec<ClaimReport>,
    pub notices: Vec<Notice>,
}

/// What a promote of one agent would bring, besides the notes that have a question.
pub struct AgentsWork {
    pub name: String,
    pub unpromoted: usize,
    /// See [`seen::of_agent`].
    pub seen: String,
    /// The team's notes that would get other evidence or details, as they would then be.
    pub revised: Vec<Subject>,
    pub ended: Vec<ClaimReport>,
    /// How many facts it has read from the code.
    pub derived: usize,
    /// The titles at which the promote would stop.
    pub conflicts: Vec<String>,
}

pub fn waiting(memory: &Memory) -> Result<Waiting> {
    // Read first, so that what an agent writes meanwhile makes the promote fail, and is not missed.
    let mut agents = Vec::new();
    for agent in unpromoted::agents(memory)? {
        agents.push((seen::of_agent(memory, &agent.name)?, agent));
    }
    let queue::Queue { items: mut questions, notices, .. } = queue::review_queue(memory, None)?;
    let mut work = Vec::new();
    for (seen, agent) in agents {
        let keys = Vec::from_iter(memory.view(&Scope::of_agent(Some(&agent.name)))?.layer_keys()?);
        let is_in_conflict = |key: &KeyId| {
            questions.iter().any(|asked| asked.kind == QuestionKind::Conflict && asked.key == *key)
        };
        let open = Vec::from_iter(keys.iter().copied().filter(|key| !is_in_conflict(key)));
        questions.extend(queue::learned(memory, &open, &agent.name)?);
        let mut own = AgentsWork::new(agent, seen);
        own.examine(memory, &keys, &questions)?;
        work.push(own);
    }
    // No pull request has these yet.
    for note in routed::waiting(memory) {
        let is_asked = questions.iter().any(|asked| asked.key == note.key);
        if let Some(agent) = &note.agent
            && !is_asked
        {
            questions.extend(queue::learned(memory, &[note.key], agent)?);
        }
    }
    questions.sort_by_key(|question| question.kind);
    let mut waiting =
        Waiting { questions, offers: Vec::new(), agents: work, proposals: Vec::new(), notices };
    waiting.add_proposals(memory)?;
    let personal =
        memory.read_beside(Store::Personal, &Scope::default(), |own, _| queue::personal_queue(own));
    match personal {
        Ok(own) => {
            let own = own.unwrap_or_default();
            waiting.questions.extend(own.items);
            waiting.offers = own.personal;
        }
        Err(notice) => waiting.notices.push(notice),
    }
    Ok(waiting)
}

impl Waiting {
    fn add_proposals(&mut self, memory: &Memory) -> Result<()> {
        let view = memory.view(&Scope::default())?;
        let checker = memory.checker();
        let asked: HashSet<ClaimId> =
            self.questions.iter().map(|question| question.claim().id).collect();
        for id in Catalog::open(&view)?.keys(Tag::Proposed)? {
            let key = view.key(id)?;
            for note in key.live().filter(|note| key.is_proposal(note) && !asked.contains(&note.id))
            {
                self.proposals.push(ClaimReport::new(&key, note, &checker));
            }
        }
        self.proposals.sort_by(|one, other| one.order().cmp(&other.order()));
        Ok(())
    }
}

impl AgentsWork {
    fn new(agent: unpromoted::AgentStatus, seen: String) -> Self {
        Self {
            name: agent.name,
            unpromoted: agent.unpromoted,
            seen,
            revised: Vec::new(),
            ended: Vec::new(),
            derived: 0,
            conflicts: Vec::new(),
        }
    }

    fn examine(&mut self, memory: &Memory, keys: &[KeyId], questions: &[Question]) -> Result<()> {
        let main = memory.view(&Scope::default())?;
        let view = memory.view(&Scope::of_agent(Some(&self.name)))?;
        let checker = memory.checker();
        let replaced = questions.iter().filter(|asked| asked.agent.as_ref() == Some(&self.name));
        let replaced: HashSet<ClaimId> =
            replaced.flat_map(|asked| &asked.replaces).map(|old| old.id).collect();
        for id in keys {
            let before = main.key(*id)?;
            let after = view.key(*id)?;
            let is_conflict =
                |asked: &&Question| asked.kind == QuestionKind::Conflict && asked.key == *id;
            if let Some(conflict) = questions.iter().find(is_conflict) {
                if after.log.events.len() > before.log.events.len() {
                    self.conflicts.push(conflict.claim().subject.clone());
                }
                continue;
            }
            let is_derived = |note: &&Standing| !after.is_written(note) && !before.is_live(note.id);
            self.derived += after.live().filter(is_derived).count();
            for old in before.live().filter(|old| before.is_written(old)) {
                let was = Subject::new(&before, old, &checker);
                match after.standing(old.id).filter(|now| now.state.is_live()) {
                    Some(now) => {
                        let now = Subject::new(&after, now, &checker);
                        let parts = |own: &Subject| {
                            (own.claim.terms(), own.claim.evidence.clone(), own.when.clone())
                        };
                        if parts(&now) != parts(&was) {
                            self.revised.push(now);
                        }
                    }
                    None if replaced.contains(&old.id) => {}
                    None => self.ended.push(was.claim),
                }
            }
        }
        Ok(())
    }
}
