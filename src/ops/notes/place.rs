//! Adding an observation to its key, by the authority ladder.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::code::anchors::{AnchorKind, Checker, is_unsaid};
use crate::error::{Error, Result};
use crate::memory::{Memory, Notice, Scope, describe_writer};
use crate::model::authority::{self, Admission};
use crate::model::{
    Anchor, Area, Body, Cardinality, Claim, ClaimId, Event, Key, Kind, Observed, Renewed, Standing,
    State, Tier, ontology, package, policy,
};
use crate::secrets;
use crate::store::Transaction;
use crate::support::dates;
use crate::support::text::{excerpt, one_line};

/// A checked claim with the event that observes it.
pub struct Observation {
    pub claim: Arc<Claim>,
    pub event: Event<Observed>,
}

/// Adds the observation. Returns whether it was news.
pub fn place(
    transaction: &mut Transaction<'_>,
    observation: &Observation,
    checker: &Checker<'_>,
) -> Result<bool> {
    refuse_new_credential(transaction, &observation.claim)?;
    place_checked(transaction, observation, checker)
}

pub(super) fn refuse_new_credential(transaction: &Transaction<'_>, claim: &Claim) -> Result<()> {
    match secrets::refuse_claim(claim) {
        Err(refusal) if !transaction.has_claim(claim.key(), claim.id())? => {
            Err(refusal.into_denial())
        }
        _ => Ok(()),
    }
}

/// The same, for a claim that the caller has checked for credentials.
pub fn place_checked(
    transaction: &mut Transaction<'_>,
    observation: &Observation,
    checker: &Checker<'_>,
) -> Result<bool> {
    let claim = &observation.claim;
    let id = claim.id();
    let mut event = observation.event.clone();
    // Without a rival, the key's other values need not be folded.
    let key = if event.body.replaces.is_none() && transaction.is_unopposed(claim)? {
        Arc::new(Key::fold(Default::default(), transaction.cardinality(&claim.predicate)?))
    } else {
        transaction.key(claim.key())?
    };
    let mut rivals = authority::rivals(&key, id, event.body.replaces);
    note_package(&key, claim, &mut event, checker);
    if event.body.package.is_none() && event.body.cited_paths().next().is_none() {
        event.body.package = package_of_title(&key);
    }
    rivals.retain(|rival| competes(&key, rival, &event.body, checker));
    // Only the first time: writing a stale note again must not drop the names that have gone.
    if event.body.evidence.is_empty() && event.body.scope.is_empty() && !key.is_live(id) {
        // A rule that is written anew still applies where it did.
        if let Some(scope) = rivals.iter().find_map(|old| key.scope(old)) {
            event.body.scope = scope.to_vec();
        } else {
            event.body.evidence = checker.prose_anchors(claim);
            if !event.is_by_tool() {
                checker.relate_to_default(&mut event, id);
            }
        }
    }
    let Some(mut admitted) = admit(transaction, &key, (claim, id), event, &rivals, checker)? else {
        return Ok(false);
    };
    if let Body::Observed(observed) = &mut admitted.body
        && let Some(own) = key.standing(id).filter(|own| own.state.is_live())
    {
        keep_other_packages(key.scope(own).unwrap_or_default(), &mut observed.scope, checker);
    }
    // The transaction can carry the fold on only while nobody else holds it.
    drop(key);
    transaction.record_shared(claim, (claim.key(), id), admitted)?;
    Ok(true)
}

/// Whether the claim is a note, and no setting or part of a work item.
pub(super) fn is_note(claim: &Claim) -> bool {
    !policy::is_setting(claim)
        && claim.predicate != ontology::PREDICATE
        && !claim.subject.starts_with(ontology::WORK_PREFIX)
}

/// What an observation cites says which package it is about.
fn note_package(key: &Key, claim: &Claim, event: &mut Event<Observed>, checker: &Checker<'_>) {
    // A derived claim has its path in its subject.
    if key.cardinality == Cardinality::Many || event.is_by_tool() || !is_note(claim) {
        event.body.package = None;
    } else if event.body.cited_paths().next().is_some() {
        event.body.package = checker.package_of(event.body.cited_paths());
    }
}

/// To write a note's text for one package says nothing of the others that have it.
fn keep_other_packages(old: &[Area], new: &mut Vec<Area>, checker: &Checker<'_>) {
    let package_of = |area: &Area| checker.package_of([area.pattern.as_str()]);
    let named: Option<Vec<String>> = new.iter().map(package_of).collect();
    let Some(named) = named.filter(|named| !named.is_empty()) else { return };
    let is_elsewhere = |area: &&Area| package_of(area).is_some_and(|own| !named.contains(&own));
    new.splice(..0, old.iter().filter(is_elsewhere).cloned());
}

/// A new text that names no place is about the package of the one that it replaces. If several
/// packages have that title, it is about none of them.
fn package_of_title(key: &Key) -> Option<String> {
    if !key.traits.has_packages {
        return None;
    }
    let mut packages = BTreeSet::new();
    for live in key.live() {
        let whereabouts = key.whereabouts(live);
        match whereabouts.packages() {
            [] => packages.extend([None]),
            own => packages.extend(own.iter().copied().map(Some)),
        }
    }
    let package = if packages.len() > 1 { Some(package::TOP) } else { packages.pop_first()? };
    package.map(str::to_owned)
}

/// A note about another package is no rival, unless its code has since moved to this one.
fn competes(key: &Key, rival: &Standing, new: &Observed, checker: &Checker<'_>) -> bool {
    if new.replaces == Some(rival.id) || !key.is_apart(rival, new) {
        return true;
    }
    let is_renamed_to_new = |package: &&str| {
        let now = checker.code().renamed_folder(package);
        now.is_some() && now == new.package
    };
    if key.whereabouts(rival).packages().iter().any(is_renamed_to_new) {
        return true;
    }
    let evidence = checker.judge(key, rival).evidence;
    let cited = evidence.iter().filter(|located| located.kind != AnchorKind::Name);
    let package_now = checker.package_of(cited.map(|located| located.path.as_str()));
    package_now.is_some() && package_now == new.package
}

/// The event to record for an observation that competes with `rivals`, unless it is no news.
pub(super) fn admit(
    transaction: &Transaction<'_>,
    key: &Key,
    (claim, id): (&Claim, ClaimId),
    mut event: Event<Observed>,
    rivals: &[&Standing],
    checker: &Checker<'_>,
) -> Result<Option<Event>> {
    if transaction.is_purged(claim)? {
        return Err(Error::denied("this note holds text that was purged as a secret")
            .with_hint("write it again without the secret"));
    }
    note_package(key, claim, &mut event, checker);
    event.body.waits |= policy::is_setting(claim) && !event.is_by_person();
    let renewal = key.standing(id).and_then(|own| renewal_by(key, own, &event, checker));
    let differs = |own: &Standing| key.latest(own, |old| old.on.as_ref()) != event.body.on.as_ref();
    let names_other_triggers = event.body.on.is_some() && key.standing(id).is_some_and(differs);
    match authority::observe(key, id, event, rivals, &|rival| checker.is_stale(key, rival)) {
        Admission::Record(event) => Ok(Some(event.into_any())),
        Admission::Known if names_other_triggers => Err(Error::denied(
            "an agent's word does not change the triggers of an accepted note",
        )
        .with_hint(
            "change the `On` lines of its entry in .lore.md for a pull request, or ask a person",
        )),
        Admission::Known => Ok(renewal.map(Event::into_any)),
        Admission::Barred(removal) => Err(barred(key, key.event(&removal))),
    }
}

/// An agent that observes a stale claim again, and cites other lines, renews it.
fn renewal_by(
    key: &Key,
    own: &Standing,
    event: &Event<Observed>,
    checker: &Checker<'_>,
) -> Option<Event<Renewed>> {
    let cites_anew = event.body.cites_code()
        && key
            .basis(own)
            .all(|earlier| !Anchor::are_same(earlier.evidence(), &event.body.evidence));
    if event.is_by_agent()
        && cites_anew
        && checker.is_stale(key, own)
        && !has_lost_its_value(key, own, &event.body, checker)
    {
        return Some(event.saying(Renewed { evidence: event.body.evidence.clone() }));
    }
    None
}

/// Whether the claim's lines once stated it, and those of the new observation do not.
pub fn has_lost_its_value(
    key: &Key,
    old: &Standing,
    new: &Observed,
    checker: &Checker<'_>,
) -> bool {
    let before: Vec<String> =
        key.basis(old).flat_map(|event| checker.cited_lines(event, old.id)).collect();
    let before: Vec<&str> = before.iter().map(String::as_str).collect();
    let now: Vec<&str> = new.evidence.iter().filter_map(Anchor::quoted_lines).collect();
    new.tier != Some(Tier::OBSERVED)
        && (old.tier == Tier::OBSERVED || is_unsaid(&old.claim, &before, &now))
}

/// Keeps an agent from bringing back as personal what it may not write for the team. The team has
/// no say in what a user tells their own agents, so a note that is `told` draws only a notice.
pub(super) fn check_removal_from_team(
    team: &Memory,
    claim: &Claim,
    told: bool,
) -> Result<Option<Notice>> {
    if team.caller.agent().is_none() {
        return Ok(None);
    }
    let key = team.view(&Scope::default())?.key(claim.key())?;
    let Some(removal) = authority::bar(&key, claim.id()) else { return Ok(None) };
    let refusal = barred(&key, key.event(&removal));
    if told { Ok(Some(Notice::RemovedFromTeam(refusal))) } else { Err(refusal) }
}

pub(super) fn why_no_news(
    key: &Key,
    own: &Standing,
    observed: &Observed,
    checker: &Checker<'_>,
) -> Notice {
    if !observed.evidence.is_empty()
        && checker.is_stale(key, own)
        && has_lost_its_value(key, own, observed, checker)
    {
        Notice::RenewalWaits(own.id)
    } else {
        Notice::Known(own.id, own.state)
    }
}

pub(super) fn why_draft(key: &Key, own: &Standing, observed: &Observed) -> Option<Notice> {
    if own.state != State::Draft {
        return None;
    }
    let competes = |other: &&Standing| {
        key.cardinality == Cardinality::One && !key.are_apart(own, other)
            || observed.replaces == Some(other.id)
    };
    Some(match key.live().filter(competes).find(|other| other.state.is_accepted()) {
        Some(active) => Notice::Outranked(active.id),
        None if observed.evidence.is_empty() => Notice::Uncited,
        None => Notice::Unstated,
    })
}

/// Tells an agent who removed the claim, and why.
fn barred(key: &Key, removal: &Event) -> Error {
    let mut message = format!("{} {}", describe_writer(removal), deed_of(key, removal));
    if let Some(time) = &removal.writer.time {
        message += &format!(" on {}", one_line(dates::day(time)));
    }
    let approved_reason = removal.backed().iter().find_map(|id| key.log.events.get(id)?.reason());
    if let Some(reason) = removal.reason().or(approved_reason) {
        message += &format!(": {}", excerpt(reason, 300));
    }
    Error::denied(message)
        .with_hint("only a person can bring it back; if it is true, tell the user why")
}

fn deed_of(key: &Key, removal: &Event) -> String {
    if key.is_support(removal)
        && let Some(replacement) = removal.claim.and_then(|id| key.log.claims.get(&id))
    {
        return format!("superseded this note with \"{}\"", excerpt(&replacement.object, 80));
    }
    match removal.kind() {
        Kind::Undone => "reverted this note".to_owned(),
        Kind::Superseded => "superseded this note".to_owned(),
        _ => "retracted this note".to_owned(),
    }
}
