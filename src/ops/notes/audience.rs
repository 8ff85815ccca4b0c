//! Deciding whom each claim of a write is for, and taking it to that store.

use super::list::peek;
use super::place::{check_removal_from_team, is_note};
use super::support::Checks;
use super::text::new_claim;
use super::write::{Prepared, Request, on_line, write};
use crate::error::{Error, Result};
use crate::memory::{Change, ClaimReport, Memory, Notice, Scope, Store, purge};
use crate::model::Claim;
use crate::model::ontology::PREFERENCE;
use crate::search::index::is_prose;
use crate::secrets::Fingerprints;
use crate::step::Step;
use crate::store::View;

/// A caller's write. What is personal goes to the personal store, and the rest to `memory`.
/// Every claim is checked before any is stored.
pub fn record(memory: &Memory, requests: Vec<Request>) -> Result<Change> {
    let mut stores = Vec::with_capacity(requests.len());
    for request in &requests {
        stores.push(store_for(memory, request).map_err(|error| on_line(error, request.line))?);
    }
    if !stores.contains(&Store::Personal) {
        let is_rule = match &requests[..] {
            [only] if only.shared && only.support.told => is_prose(&claim_of(only)?),
            _ => false,
        };
        let mut change = write(memory, requests)?;
        let is_unheard = |note: &&ClaimReport| {
            note.state.is_live()
                && note.is_standing()
                && !note.pinned
                && note.predicate != PREFERENCE
        };
        if is_rule && let Some(note) = change.claims.iter().find(is_unheard) {
            change.notices.push(Notice::HasNoMoment(note.id));
        }
        return Ok(change);
    }

    let team = memory.team();
    let checker = team.checker();
    let mut gate = Gate::new(&team)?;
    let mut checks = Checks::default();
    let mut shared = Prepared::new(Store::Project);
    let mut own = Prepared::new(Store::Personal);
    let mut is_by_default = false;
    for (request, store) in requests.into_iter().zip(stores) {
        if store == Store::Project {
            shared.add(&team, &request, &checker, &mut checks)?;
        } else if gate.admits(&request).map_err(|error| on_line(error, request.line))? {
            own.add(&team, &request, &checker, &mut checks)?;
            is_by_default |= !request.personal && !memory.is_personal();
        }
    }

    let mut change = commit_both(&team, shared, own)?;
    change.notices.extend(checks.into_notices(memory));
    change.notices.append(&mut gate.removed);
    change.notices.extend(gate.into_notice());
    if is_by_default && change.claims.iter().any(|claim| claim.personal) {
        change.notices.push(Notice::KeptPersonal);
    }
    Ok(change)
}

pub fn store_for(memory: &Memory, request: &Request) -> Result<Store> {
    let is_personal = request.personal || memory.is_personal();
    if is_personal && request.shared {
        return Err(both_personal_and_shared());
    }
    if memory.is_global() {
        if request.personal || request.shared {
            return Err(Error::input(
                "a global note is about no project, so it is neither personal nor shared",
            )
            .with_steps("drop {}, or the other", [Step::Flag("global")]));
        }
        return Ok(Store::Global);
    }
    let is_told = request.support.told && memory.caller.agent().is_some();
    if !is_personal && (request.shared || !is_told) {
        return Ok(Store::Project);
    }
    if is_note(&claim_of(request)?) {
        return Ok(Store::Personal);
    }
    if is_personal {
        return Err(Error::input("a setting or a work item is the team's, and cannot be personal")
            .with_steps("write it without {}", [Step::Flag("personal")]));
    }
    Ok(Store::Project)
}

/// Whose words a change of a note brings, and whom they are for.
#[derive(Clone, Copy, Default)]
pub struct Audience {
    pub told: bool,
    pub shared: bool,
}

impl Audience {
    /// What the user told an agent is for the personal note with that id, even if the team has one
    /// too. `None` if the change belongs in `memory`.
    pub(super) fn other_store(self, memory: &Memory, id: &str) -> Result<Option<Memory>> {
        if self.shared && memory.store != Store::Project {
            return Err(Error::input("the note is not the team's, and a change cannot share it")
                .with_steps("drop {}", [Step::Flag("shared")]));
        }
        if !self.is_private(memory) {
            return Ok(None);
        }
        let Some(personal) = memory.personal()? else { return Ok(None) };
        let claim = peek(memory, id)?;
        let is_there = personal.view(&Scope::default())?.key(claim.key())?.is_live(claim.id());
        Ok(if is_there { Some(personal) } else { None })
    }

    /// Keeps the user's words out of a team's note, unless they are shared.
    pub(super) fn require_fit(self, memory: &Memory, id: &str) -> Result<()> {
        if !self.is_private(memory) || !is_note(&peek(memory, id)?) {
            return Ok(());
        }
        Err(Error::input("the note is the team's, and what the user told you is personal")
            .with_steps(
                "add {} if the whole team may read it, or else save a personal note with {}",
                [Step::Flag("shared"), Step::Write],
            ))
    }

    fn is_private(self, memory: &Memory) -> bool {
        self.told
            && !self.shared
            && memory.store == Store::Project
            && memory.caller.agent().is_some()
    }
}

pub fn both_personal_and_shared() -> Error {
    Error::input("a note is personal or shared, and cannot be both")
        .with_steps("give {} or {}", [Step::Flag("personal"), Step::Flag("shared")])
}

fn claim_of(request: &Request) -> Result<Claim> {
    new_claim(&request.subject, &request.predicate, &request.object)
}

/// No commit spans two repositories, so the later one is rehearsed before the earlier is made.
fn commit_both(team: &Memory, shared: Prepared, own: Prepared) -> Result<Change> {
    let checker = team.checker();
    if own.is_empty() && shared.is_empty() {
        return Ok(Change::default());
    }
    if own.is_empty() {
        return shared.commit(team, Vec::new(), &checker);
    }
    if shared.is_empty() {
        return own.commit(&team.personal_for_writing()?, Vec::new(), &checker);
    }
    shared.rehearse(team, &checker)?;
    let personal = own.commit(&team.personal_for_writing()?, Vec::new(), &checker)?;
    let mut change = shared
        .commit(team, Vec::new(), &checker)
        .map_err(|error| error.at("the personal lines are stored, and the others are not"))?;
    change.join(personal);
    Ok(change)
}

/// What the team's memory has to say about new personal notes.
pub struct Gate<'a> {
    team: &'a Memory,
    main: View<'a>,
    purged: Fingerprints,
    known: Vec<Notice>,
    removed: Vec<Notice>,
}

impl<'a> Gate<'a> {
    pub fn new(team: &'a Memory) -> Result<Self> {
        let purged = purge::secrets::known(team)?;
        Ok(Self {
            team,
            main: View::of_main(&team.git)?,
            purged,
            known: Vec::new(),
            removed: Vec::new(),
        })
    }

    fn admits(&mut self, request: &Request) -> Result<bool> {
        let support = &request.support;
        for text in support.when.iter().chain(&support.falsifier).chain(&support.on) {
            self.purged.refuse("the note", text)?;
        }
        self.admits_word(&claim_of(request)?, support.told)
    }

    /// Whether the claim is news. What the team has accepted reaches every agent already.
    pub fn admits_claim(&mut self, claim: &Claim) -> Result<bool> {
        self.admits_word(claim, false)
    }

    fn admits_word(&mut self, claim: &Claim, told: bool) -> Result<bool> {
        for text in [&claim.subject, &claim.predicate, &claim.object] {
            self.purged.refuse("the note", text)?;
        }
        let key = self.main.key(claim.key())?;
        match key.standing(claim.id()) {
            Some(teams) if teams.state.is_accepted() => {
                self.known.push(Notice::Known(teams.id, teams.state));
                Ok(false)
            }
            _ => {
                self.removed.extend(check_removal_from_team(self.team, claim, told)?);
                Ok(true)
            }
        }
    }

    /// Tells of the claims that were no news.
    pub fn into_notice(mut self) -> Option<Notice> {
        match self.known.len() {
            0 | 1 => self.known.pop(),
            number => Some(Notice::AlreadyHeld(number, "note")),
        }
    }
}
