//! Writing claims: one, a batch, or a replacement for another.

use schemars::JsonSchema;
use serde::Deserialize;

use std::collections::HashMap;
use std::sync::Arc;

use super::{advice, cue};
use crate::code::anchors::{Checker, Citation, check, is_unsaid, scope, states_claim};
use crate::error::{Error, Result};
use crate::memory::{Change, Memory, Notice, Scope, describe_writer};
use crate::model::authority::{self, Admission};
use crate::model::policy::{self, Review};
use crate::model::{
    Actor, Cardinality, Claim, Event, Field, Key, Kind, Scale, Standing, State, Tier, ontology,
};
use crate::secrets;
use crate::step::Step;
use crate::store::{Message, Transaction};
use crate::support::dates;
use crate::support::text::{excerpt, one_line, printable, shell_word};

const CITATION_LIMIT: usize = 32;

/// What a writer offers in support of a claim. The tier is worked out from it, never declared.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Support {
    /// The task or symptom that will call for this, in everyday words
    pub when: Option<String>,
    /// PATH:A-B, PATH#SYMBOL, PATH, or a rule's DIR/ or glob
    pub files: Vec<String>,
    /// A check command that a person has allowed
    pub test: Option<String>,
    /// The user said so
    pub told: bool,
    pub scale: Option<Scale>,
    /// What would show it to be wrong
    pub falsifier: Option<String>,
    /// YYYY-MM-DD
    pub valid_from: Option<String>,
    /// YYYY-MM-DD
    pub until: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct Request {
    pub subject: String,
    /// The relation, or gotcha, decision, pattern, preference, architecture
    pub predicate: String,
    pub object: String,
    #[serde(flatten)]
    pub support: Support,
    /// Its line in a batch.
    #[serde(skip)]
    pub line: Option<usize>,
}

/// A checked claim with the event that observes it.
pub struct Observation {
    pub claim: Arc<Claim>,
    pub event: Event,
    pub line: Option<usize>,
}

/// An observation that waits for its transaction.
/// An event is a third of the size as a blob, and a batch has many.
struct Packed {
    claim: Arc<Claim>,
    event: Box<[u8]>,
    line: Option<usize>,
}

impl Packed {
    fn of(Observation { claim, event, line }: Observation) -> Self {
        Self { claim, event: event.to_blob().as_slice().into(), line }
    }

    fn unpack(&self) -> Result<Observation> {
        let event = Event::from_blob(&self.event).map_err(Error::input)?;
        Ok(Observation { claim: self.claim.clone(), event, line: self.line })
    }
}

/// The check commands of one call, so that each runs once.
type Checks = HashMap<String, bool>;

/// Writes all the claims in one commit, or none of them.
#[tracing::instrument(skip_all)]
pub fn write(memory: &Memory, requests: Vec<Request>) -> Result<Change> {
    let checker = memory.checker();
    let mut checks = Checks::new();
    let mut observations = Vec::with_capacity(requests.len());
    for request in requests {
        let line = request.line;
        observations.push(Packed::of(
            prepare(memory, request, &checker, &mut checks)
                .map_err(|error| on_line(error, line))?,
        ));
    }
    store_observations(memory, observations, &checker, &checks)
}

/// Writes a new object in place of a live claim.
pub fn supersede(memory: &Memory, id: &str, object: &str, support: Support) -> Result<Change> {
    let address = memory.find_claim(&Scope::default(), id)?;
    let key = memory.view(&Scope::default())?.key(address.key)?;
    let old = address.standing(&key)?;
    if !old.state.is_live() {
        return Err(Error::input(format!("claim {} is {} already", old.id.short(), old.state))
            .with_steps(
                "{} shows what stands in its place",
                [Step::Blame(shell_word(&old.claim.subject))],
            ));
    }
    let (subject, predicate) = (old.claim.subject.clone(), old.claim.predicate.clone());
    let (checker, mut checks) = (memory.checker(), Checks::new());
    let request = Request { subject, predicate, object: object.to_owned(), support, line: None };
    let mut observation = prepare(memory, request, &checker, &mut checks)?;
    observation.event.replaces = Some(old.id).filter(|old| *old != observation.claim.id());
    observation.event.marker = key.latest(old, |event| event.marker.clone());
    store_observations(memory, vec![Packed::of(observation)], &checker, &checks)
}

fn store_observations(
    memory: &Memory,
    observations: Vec<Packed>,
    checker: &Checker<'_>,
    checks: &Checks,
) -> Result<Change> {
    let (committed, mut notices) = memory.transact(&memory.own_ref(), &[], |transaction| {
        let mut written = Vec::new();
        let mut notices = Vec::new();
        for packed in &observations {
            let observation = packed.unpack()?;
            let is_news = place_checked(transaction, &observation, checker)
                .map_err(|error| on_line(error, packed.line))?;
            // A claim that memory already holds may still lack its cue.
            let cue = observation
                .event
                .when
                .as_ref()
                .map(|text| cue::set(memory, transaction, &packed.claim, text))
                .transpose()?;
            notices
                .extend(cue.as_ref().and_then(cue::Outcome::notice).filter(|_| notices.is_empty()));
            written.extend(
                (is_news || cue == Some(cue::Outcome::Set)).then_some(packed.claim.as_ref()),
            );
        }
        match &observations[..] {
            [only] => {
                let (key, only) = (transaction.key(only.claim.key())?, only.unpack()?);
                let own = key.standing(only.claim.id());
                notices.extend(match written.is_empty() {
                    true => own.map(|own| why_no_news(&key, own, &only.event, checker)),
                    false => own.and_then(|own| why_draft(&key, own, &only.event)),
                });
            }
            _ if written.len() < observations.len() => {
                notices.push(Notice::AlreadyHeld(observations.len() - written.len(), "claim"));
            }
            _ => {}
        }
        Ok((Message::about("Write", written.into_iter()), notices))
    })?;
    let skipped = if memory.dry_run { Notice::CheckRehearsed } else { Notice::CheckNotAllowed };
    notices.extend(
        checks.iter().filter(|(_, ran)| !**ran).map(|(command, _)| skipped(command.clone())),
    );
    if observations.iter().any(|it| policy::is_setting(&it.claim)) {
        notices.push(Notice::PolicyNeedsCommand);
    }
    let is_long =
        |key: &Key| key.cardinality == Cardinality::One && key.standings.len() > Key::LONG_HISTORY;
    if let Some((key, _)) = committed.changed.iter().find(|(key, _)| is_long(key)) {
        notices.extend(
            key.live().next().map(|live| Notice::LongHistory(live.id, key.standings.len())),
        );
    }
    let only = <[Packed; 1]>::try_from(observations).ok();
    let change = Change::new(committed, checker);
    let is_draft_advice = |notice: &Notice| matches!(notice, Notice::Uncited | Notice::Unstated);
    if notices.iter().any(is_draft_advice) && checker.review() == Review::After {
        notices.retain(|notice| !is_draft_advice(notice));
        let is_shared = change.claims.first().is_some_and(|claim| claim.unreviewed);
        notices.extend((!is_shared && !memory.dry_run).then_some(Notice::NotShared));
    }
    let change = change.with_notices(notices);
    memory.embed_in_background();
    Ok(match only {
        Some([only]) => advice::advise(memory, change, &only.claim),
        None => change,
    })
}

fn prepare(
    memory: &Memory,
    request: Request,
    checker: &Checker<'_>,
    checks: &mut Checks,
) -> Result<Observation> {
    let Request { subject, predicate, object, support, line } = request;
    let claim = new_claim(&subject, &predicate, &object)?;
    if support.files.len() > CITATION_LIMIT {
        return Err(Error::input(format!("a claim cites at most {CITATION_LIMIT} places"))
            .with_hint("cite the ones that show it best"));
    }
    let (mut citations, mut areas) = (Vec::new(), Vec::new());
    for given in &support.files {
        match scope::parse(checker.code(), &memory.current_dir, given)? {
            Some(area) => areas.push(area),
            None => citations.push(Citation::parse(
                &memory.git,
                checker.code(),
                &memory.current_dir,
                given,
            )?),
        }
    }
    let mut event = Event {
        scale: support.scale,
        scope: areas,
        when: checked_cue(support.when.as_deref())?,
        falsifier: checked_text(Field::FALSIFIER, support.falsifier.as_deref())?,
        valid_from: support.valid_from.as_deref().map(dates::to_stored).transpose()?,
        until: support.until.as_deref().map(dates::to_stored).transpose()?,
        test: checked_text(Field::COMMAND, support.test.as_deref())?,
        ..memory.event(Kind::Observed)?
    };
    if let (Some(from), Some(until)) = (&event.valid_from, &event.until)
        && dates::day(from) > dates::day(until)
    {
        return Err(Error::input(format!(
            "the claim would end on {until}, before it starts on {from}"
        ))
        .with_hint("check both dates"));
    }

    let passed =
        event.test.as_deref().map_or(Ok(false), |command| run_check(memory, command, checks))?;
    event.tier = Some(if passed {
        Tier::TEST
    } else if states_claim(&citations, &claim) {
        Tier::OBSERVED
    } else {
        memory.tier_of_word(support.told.then_some(Tier::TOLD))
    });
    event.evidence = citations.into_iter().map(|citation| citation.anchor).collect();
    checker.relate_to_default(&mut event, claim.id());
    Ok(Observation { claim: Arc::new(claim), event, line })
}

/// Whether the check ran. One that runs and fails refuses the claim.
fn run_check(memory: &Memory, command: &str, checks: &mut Checks) -> Result<bool> {
    if let Some(ran) = checks.get(command) {
        return Ok(*ran);
    }
    let runs = !memory.dry_run
        && (memory.caller.agent().is_none() || check::is_allowed(&memory.git, command));
    if runs && let Some(failure) = check::run(&memory.git, &memory.current_dir, command)? {
        let output: String =
            printable(&failure.output).lines().map(|line| format!("\n  | {line}")).collect();
        return Err(Error::input(format!(
            "the check `{}` {}, so the claim was not written{output}",
            excerpt(command, 80),
            failure.how
        ))
        .with_steps(
            "mend the claim or the check, or write the claim without {}",
            [Step::Flag("test")],
        ));
    }
    checks.insert(command.to_owned(), runs);
    Ok(runs)
}

/// A claim that may be written today.
pub fn new_claim(subject: &str, predicate: &str, object: &str) -> Result<Claim> {
    let claim = Claim::new(subject, predicate, object)?;
    secrets::refuse_claim(&claim)?;
    ontology::check(&claim)?;
    Ok(claim)
}

/// A claim that some version may have stored. If it is new, [`place`] judges it by today's rules.
pub fn checked_claim(subject: &str, predicate: &str, object: &str) -> Result<Claim> {
    let claim = Claim::new(subject, predicate, object)?;
    secrets::fields(&claim)
        .into_iter()
        .try_for_each(|(place, text)| secrets::refuse_arriving(place, text))?;
    ontology::check(&claim)?;
    Ok(claim)
}

/// Further text that may enter memory.
pub fn checked_text(field: Field, text: Option<&str>) -> Result<Option<String>> {
    let Some(text) = text else { return Ok(None) };
    let text = field.accept(text)?;
    secrets::refuse(&format!("the {}", field.name), &text)?;
    Ok(Some(text))
}

/// Some models send a blank text for an argument that they do not use.
pub fn checked_cue(cue: Option<&str>) -> Result<Option<String>> {
    checked_text(Field::CUE, cue.filter(|text| !text.trim().is_empty()))
}

/// Adds the observation by the authority ladder. Returns whether it was news.
pub fn place(
    transaction: &mut Transaction<'_>,
    observation: &Observation,
    checker: &Checker<'_>,
) -> Result<bool> {
    let claim = &observation.claim;
    if let Err(refusal) = secrets::refuse_claim(claim)
        && !transaction.has_claim(claim.key(), claim.id())?
    {
        return Err(
            Error::denied(refusal.to_string()).with_hint(refusal.hint().unwrap_or_default())
        );
    }
    place_checked(transaction, observation, checker)
}

/// The same, for a claim that the caller has checked for credentials.
pub fn place_checked(
    transaction: &mut Transaction<'_>,
    observation: &Observation,
    checker: &Checker<'_>,
) -> Result<bool> {
    let Observation { claim, event, .. } = observation;
    let (key_id, id) = (claim.key(), claim.id());
    if transaction.is_purged(claim)? {
        return Err(Error::denied("this claim was purged as a leaked secret")
            .with_hint("write it again without the secret"));
    }
    let cardinality = transaction.cardinality(&claim.predicate)?;
    // Without a rival, the key's other values need not be folded.
    let is_unopposed = event.replaces.is_none() && transaction.is_unopposed(claim)?;
    let key = if is_unopposed {
        Arc::new(Key::fold(Default::default(), cardinality))
    } else {
        transaction.key(key_id)?
    };
    let mut event = event.clone();
    // A rule that is reworded still applies where it did.
    if event.evidence.is_empty() && event.scope.is_empty() && !key.is_live(id) {
        let scope =
            authority::rivals(&key, id, event.replaces).into_iter().find_map(|old| key.scope(old));
        event.scope = scope.unwrap_or_default().to_vec();
    }
    // Only the first time: writing a stale note again must not drop the names that have gone.
    if event.evidence.is_empty() && event.scope.is_empty() && !key.is_live(id) {
        event.evidence = checker.prose_anchors(claim);
        if event.by != Some(Actor::Tool) {
            checker.relate_to_default(&mut event, id);
        }
    }
    event.waits |= policy::is_setting(claim) && !event.is_by_person();
    let event = match authority::observe(&key, id, event, &|rival| checker.is_stale(&key, rival)) {
        Admission::Record(event) => *event,
        Admission::Known if is_renewal(&key, observation, checker) => {
            observation.event.clone().into_renewal()
        }
        Admission::Known => return Ok(false),
        Admission::Barred(removal) => return Err(barred(&key, key.event(&removal))),
    };
    // The transaction can carry the fold on only while nobody else holds it.
    drop(key);
    transaction.record_shared(claim, (key_id, id), event).map(|_| true)
}

/// An agent that writes a stale claim again, and cites other lines, renews it.
fn is_renewal(
    key: &Key,
    Observation { claim, event, .. }: &Observation,
    checker: &Checker<'_>,
) -> bool {
    key.standing(claim.id()).is_some_and(|own| {
        event.by == Some(Actor::Agent)
            && event.evidence.iter().any(|anchor| !anchor.named)
            && checker.is_stale(key, own)
            && !has_lost_its_value(key, own, event)
    })
}

/// Whether the claim's lines once stated it, and those of the new observation do not.
pub fn has_lost_its_value(key: &Key, old: &Standing, new: &Event) -> bool {
    fn snippets(event: &Event) -> impl Iterator<Item = &str> {
        event.evidence.iter().filter(|it| !it.named).filter_map(|it| it.snippet.as_deref())
    }
    let (before, now) =
        (Vec::from_iter(key.basis(old).flat_map(snippets)), Vec::from_iter(snippets(new)));
    new.tier != Some(Tier::OBSERVED)
        && (old.tier == Tier::OBSERVED || is_unsaid(&old.claim, &before, &now))
}

fn barred(key: &Key, removal: &Event) -> Error {
    let approved_reason =
        removal.approves.iter().find_map(|id| key.log.events.get(id)?.reason.as_ref());
    let replacement = removal
        .claim
        .filter(|_| key.is_support(removal))
        .and_then(|claim| key.log.claims.get(&claim));
    let deed = match (removal.kind, replacement) {
        (_, Some(claim)) => {
            format!("superseded this claim with \"{}\"", excerpt(&claim.object, 80))
        }
        (Kind::Undone, _) => "reverted this claim".to_owned(),
        (Kind::Superseded, _) => "superseded this claim".to_owned(),
        _ => "retracted this claim".to_owned(),
    };
    let when = removal
        .time
        .as_deref()
        .map(|time| format!(" on {}", one_line(dates::day(time))))
        .unwrap_or_default();
    let why = removal
        .reason
        .as_ref()
        .or(approved_reason)
        .map(|reason| format!(": {}", excerpt(reason, 300)))
        .unwrap_or_default();
    Error::denied(format!("{} {deed}{when}{why}", describe_writer(removal)))
        .with_hint("only a person can bring it back; if it is true, tell the user why")
}

fn why_no_news(key: &Key, own: &Standing, event: &Event, checker: &Checker<'_>) -> Notice {
    if !event.evidence.is_empty()
        && checker.is_stale(key, own)
        && has_lost_its_value(key, own, event)
    {
        Notice::RenewalWaits(own.id)
    } else {
        Notice::Known(own.id, own.state, own.tier)
    }
}

fn why_draft(key: &Key, own: &Standing, event: &Event) -> Option<Notice> {
    let competes =
        |other: &&Standing| key.cardinality == Cardinality::One || event.replaces == Some(other.id);
    (own.state == State::Draft).then(|| {
        match key.live().filter(competes).find(|other| other.state.is_accepted()) {
            Some(active) => Notice::Outranked(active.id, active.tier),
            None if event.evidence.is_empty() => Notice::Uncited,
            None => Notice::Unstated,
        }
    })
}

fn on_line(error: Error, line: Option<usize>) -> Error {
    match line {
        Some(line) => error.at(format_args!("line {line}")),
        None => error,
    }
}
