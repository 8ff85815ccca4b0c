//! Offering personal notes to their owner, and sharing one with the team.

use super::question::{Question, QuestionKind, Subject};
use crate::code::anchors::Checker;
use crate::error::{Error, Result};
use crate::memory::lookup::Address;
use crate::memory::{Change, ClaimReport, Departure, Memory, Notice, Scope};
use crate::model::ontology::PREFERENCE;
use crate::model::{
    Actor, Byline, Key, SHARED_FROM_PERSONAL, SHARED_WITH_TEAM, Standing, Superseded, authority,
};
use crate::ops::jobs::ledger::CURATOR_SESSION;
use crate::ops::notes::cue::{self, CueChange};
use crate::ops::notes::place::{Observation, place};
use crate::ops::notes::retract::{self, retract};
use crate::ops::notes::revise::{Reviser, Revision, require_live};
use crate::step::Step;
use crate::store::refs::MemoryRef;
use crate::store::{Message, View};

/// The notes that agents wrote, and on which the person has had no word yet.
pub fn offers(personal: &Memory) -> Result<Vec<Question>> {
    let team = personal.team();
    let main = View::of_main(&team.git)?;
    let checker = personal.checker();
    let mut offers = Vec::new();
    for key in personal.view(&Scope::default())?.scan()? {
        let key = key?;
        for note in key.live().filter(|note| !key.is_persons(note) && suits_team(&key, note)) {
            let teams = main.key(note.claim.key())?;
            if !teams.is_accepted(note.id) {
                offers.push(offer(&key, note, &teams, &checker));
            }
        }
    }
    offers.sort_by(|one, other| one.claim().order().cmp(&other.claim().order()));
    Ok(offers)
}

/// The curator files as a preference what is only this person's way of working.
fn suits_team(key: &Key, note: &Standing) -> bool {
    let mut sessions = key.basis(note).filter_map(|event| event.writer.session.as_deref());
    note.claim.predicate != PREFERENCE || !sessions.any(|name| name.starts_with(CURATOR_SESSION))
}

fn offer(key: &Key, note: &Standing, teams: &Key, checker: &Checker<'_>) -> Question {
    let subject = Subject::new(key, note, checker);
    let mut offer = Question::new(QuestionKind::Personal, note.claim.key(), vec![subject]);
    let observed = key.basis(note).rev().find_map(|event| event.observed());
    for rival in authority::rivals(teams, note.id, None) {
        if observed.is_none_or(|observed| !teams.is_apart(rival, observed)) {
            offer.replaces.push(ClaimReport::new(teams, rival, checker));
        }
    }
    offer
}

fn address_of(offer: &Question) -> Address {
    Address { key: offer.key, claim: offer.claim().id }
}

/// Shares the note, if it and what it would replace still stand as the person was shown them.
pub fn answer_share(personal: &Memory, shown: &Question) -> Result<Change> {
    let key = personal.view(&Scope::default())?.key(shown.key)?;
    let note = address_of(shown).standing(&key)?;
    let teams = View::of_main(personal.project_git())?.key(shown.key)?;
    let now = offer(&key, note, &teams, &personal.checker());
    if serde_json::to_value(&now).ok() != serde_json::to_value(shown).ok() {
        return Err(Error::input(
            "the note has changed since this was shown, so it was not shared",
        )
        .with_steps("skip it, and run {} again", [Step::Run("review".into())]));
    }
    share_note(personal, &key, note)
}

/// The note stays personal, on the person's word, and is not offered again.
pub fn answer_keep(personal: &Memory, offer: &Question) -> Result<Change> {
    personal.caller.require_person("review")?;
    let (committed, ()) = personal.transact(&MemoryRef::Main, &[], |transaction| {
        let key = transaction.key(offer.key)?;
        let note = address_of(offer).standing(&key)?;
        require_live(&key, note)?;
        transaction.record(&note.claim, personal.event(authority::approve_draft(&key, note))?)?;
        Ok((Message::about("Keep", [note.claim.as_ref()].into_iter()), ()))
    })?;
    Ok(Change::new(committed, &personal.checker()))
}

pub fn answer_retract(
    personal: &Memory,
    offer: &Question,
    reason: Option<String>,
) -> Result<Change> {
    let id = offer.claim().id.to_string();
    retract(personal, &retract::Request { id, reason, ..retract::Request::default() })
}

/// Makes personal notes the team's. None is shared unless all can be found.
pub(super) fn share(personal: &Memory, ids: &[&str]) -> Result<Change> {
    let view = personal.view(&Scope::default())?;
    let mut addresses = personal.find_claims(&Scope::default(), ids)?;
    addresses.sort();
    addresses.dedup();
    let mut notes = Vec::new();
    for address in addresses {
        let key = view.key(address.key)?;
        require_live(&key, address.standing(&key)?)?;
        notes.push((address, key));
    }
    let mut change = Change::default();
    for (address, key) in &notes {
        change.join(share_note(personal, key, address.standing(key)?)?);
    }
    Ok(change)
}

/// The team's copy comes first, so that a kill between the two commits loses nothing.
fn share_note(personal: &Memory, key: &Key, note: &Standing) -> Result<Change> {
    personal.caller.require_person("approve")?;
    require_live(key, note)?;
    let team = personal.team();
    let checker = team.checker();
    let observation = version_for_team(&Reviser::new(&team, &checker)?, key, note);
    let (committed, ()) = team.transact(&MemoryRef::Main, &[], |transaction| {
        place(transaction, &observation, &checker)?;
        // The team may have the claim already, and lack its cue.
        if let Some(text) = key.cue(note) {
            cue::change(team.stamp()?, transaction, &note.claim, &CueChange::Set(text.into()))?;
        }
        Ok((Message::about("Share", [note.claim.as_ref()].into_iter()), ()))
    })?;
    team.embed_in_background();
    let mut change = Change::new(committed, &checker);
    if change.claims.iter().any(|shared| shared.id == note.id && shared.is_standing()) {
        change.notices.push(Notice::HasNoMoment(note.id));
    }
    match end_personal_copy(personal, Address { key: note.claim.key(), claim: note.id }) {
        Ok(()) => change.notices.push(Notice::NoLongerPersonal(note.id, Departure::of(&team.git))),
        Err(error) => {
            let what = "it is shared, but its personal copy is still there".into();
            change.notices.push(Notice::Skipped(what, error));
        }
    }
    Ok(change)
}

/// The note as it stands. Its earlier texts, its discussion and its pin stay personal.
fn version_for_team(reviser: &Reviser<'_, '_>, key: &Key, note: &Standing) -> Observation {
    let version = reviser.next_version(key, note, Revision::default());
    let mut event = version.event;
    // As in an import, the person speaks in the first writer's name.
    if let Some(taught) = key.basis(note).next() {
        let Byline { agent, session, time, .. } = taught.writer.clone();
        event.writer = Byline { agent, session, time, ..event.writer };
    }
    event.body.when = key.cue(note).map(str::to_owned);
    event.body.reason.get_or_insert_with(|| SHARED_FROM_PERSONAL.into());
    // These name other personal notes.
    event.body.beside.clear();
    Observation { claim: version.claim, event }
}

/// The ending is the tool's, since a person's would bar agents from these words for good.
fn end_personal_copy(personal: &Memory, address: Address) -> Result<()> {
    let reason = Some(SHARED_WITH_TEAM.to_owned());
    let mut ending = personal.event(Superseded { reason, ..Superseded::default() })?;
    ending.writer.by = Some(Actor::Tool);
    personal.transact(&MemoryRef::Main, &[], |transaction| {
        let key = transaction.key(address.key)?;
        let note = address.standing(&key)?;
        if note.state.is_live()
            && let Some(ending) = authority::supersede(&key, note, ending.clone())
        {
            transaction.record(&note.claim, ending)?;
        }
        Ok((Message::about("Share", [note.claim.as_ref()].into_iter()), ()))
    })?;
    Ok(())
}
