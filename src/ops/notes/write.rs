//! Writing claims: one, or a batch.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::advice;
use super::cue::{self, CueChange};
use super::place::{Observation, place_checked, why_draft, why_no_news};
use super::revise::{Reviser, Revision, Word};
use super::support::{Checked, Checks, Details, Support};
use super::text::new_claim;
use crate::code::anchors::{Checker, states_claim};
use crate::error::{Error, Result};
use crate::memory::{Change, Memory, Notice, Store};
use crate::model::ontology::PREFERENCE;
use crate::model::policy::{self, Review};
use crate::model::{Cardinality, Claim, Event, Key, Observed, Tier};
use crate::store::{Committed, Message, Transaction};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct Request {
    pub subject: String,
    /// The relation, or gotcha, decision, pattern, preference, architecture
    pub predicate: String,
    pub object: String,
    #[serde(flatten)]
    pub support: Support,
    /// Only for this user; default if told
    #[serde(default)]
    pub personal: bool,
    /// For the team
    #[serde(default)]
    pub shared: bool,
    /// Its line in a batch.
    #[serde(skip)]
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
    fn new(observation: Observation, line: Option<usize>) -> Self {
        let event = observation.event.into_any().to_blob().as_slice().into();
        Self { claim: observation.claim, event, line }
    }

    fn unpack(&self) -> Result<Observation> {
        let event = Event::from_blob(&self.event).map_err(Error::input)?;
        let event = event.into_observed().ok_or_else(|| Error::input("it is no observation"))?;
        Ok(Observation { claim: self.claim.clone(), event })
    }
}

/// Writes all the claims to this store in one commit, or none of them.
#[tracing::instrument(skip_all)]
pub fn write(memory: &Memory, requests: Vec<Request>) -> Result<Change> {
    let checker = memory.checker();
    let mut checks = Checks::default();
    let mut prepared = Prepared::new(memory.store);
    for request in requests {
        prepared.add(memory, &request, &checker, &mut checks)?;
    }
    prepared.commit(memory, checks.into_notices(memory), &checker)
}

/// Checked claims on their way to one store.
pub(super) struct Prepared {
    store: Store,
    observations: Vec<Packed>,
}

impl Prepared {
    pub fn new(store: Store) -> Self {
        Self { store, observations: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.observations.is_empty()
    }

    /// `memory` gives the writer and the code, and need not be the store.
    pub fn add(
        &mut self,
        memory: &Memory,
        request: &Request,
        checker: &Checker<'_>,
        checks: &mut Checks,
    ) -> Result<()> {
        let mut observation = prepare(memory, request, checker, checks)
            .map_err(|error| on_line(error, request.line))?;
        observation.event.body.personal = self.store == Store::Personal;
        self.observations.push(Packed::new(observation, request.line));
        Ok(())
    }

    /// Fails as a commit would, and stores nothing.
    pub fn rehearse(&self, memory: &Memory, checker: &Checker<'_>) -> Result<()> {
        let mut transaction = Transaction::begin(&memory.git, &memory.own_ref(), &[])?;
        store(memory, &mut transaction, &self.observations, checker)?;
        Ok(())
    }

    pub fn commit(
        self,
        memory: &Memory,
        of_checks: Vec<Notice>,
        checker: &Checker<'_>,
    ) -> Result<Change> {
        let observations = self.observations;
        let (committed, mut notices) = memory.transact(&memory.own_ref(), &[], |transaction| {
            store(memory, transaction, &observations, checker)
        })?;
        notices.extend(of_checks);
        if observations.iter().any(|packed| policy::is_setting(&packed.claim)) {
            notices.push(Notice::PolicyNeedsCommand);
        }
        let only = match &observations[..] {
            [only] => Some(only.claim.clone()),
            _ => None,
        };
        // A batch's reports take as much room as its observations.
        drop(observations);
        let mut change = report(memory, committed, notices, only.as_deref(), checker);
        if change.claims.is_empty() && memory.store == Store::Project {
            change.restated = only;
        }
        Ok(change)
    }
}

fn prepare(
    memory: &Memory,
    request: &Request,
    checker: &Checker<'_>,
    checks: &mut Checks,
) -> Result<Observation> {
    let claim = new_claim(&request.subject, &request.predicate, &request.object)?;
    let Checked { citations, details, when, has_passed_check } =
        request.support.check(memory, checker.code(), checks)?;
    let tier = if has_passed_check {
        Tier::TEST
    } else if states_claim(&citations, &claim) {
        Tier::OBSERVED
    } else {
        memory.tier_of_word(request.support.told)
    };
    let mut event = memory.event(Observed {
        package: package_at_hand(memory, &claim, checker),
        tier: Some(tier),
        evidence: citations.into_iter().map(|citation| citation.anchor).collect(),
        when,
        scope: details.scope,
        test: details.test,
        scale: details.scale,
        falsifier: details.falsifier,
        on: details.on,
        valid_from: details.valid_from,
        until: details.until,
        ..Observed::default()
    })?;
    checker.relate_to_default(&mut event, claim.id());
    Ok(Observation { claim: Arc::new(claim), event })
}

/// The package that the writer works in. What the note cites comes before it.
fn package_at_hand(memory: &Memory, claim: &Claim, checker: &Checker<'_>) -> Option<String> {
    let top = memory.project_git().work_tree()?;
    // A preference is the person's, wherever they happen to stand.
    if memory.current_dir == top || memory.is_global() || claim.predicate == PREFERENCE {
        return None;
    }
    let folder = memory.stored_path(".").ok()? + "/";
    checker.package_of([folder.as_str()])
}

fn store(
    memory: &Memory,
    transaction: &mut Transaction<'_>,
    observations: &[Packed],
    checker: &Checker<'_>,
) -> Result<(Message, Vec<Notice>)> {
    let mut written = Vec::new();
    let mut notices = Vec::new();
    for packed in observations {
        let observation = packed.unpack()?;
        let mut is_news = place_checked(transaction, &observation, checker)
            .map_err(|error| on_line(error, packed.line))?;
        if is_news {
            take_package_from_others(memory, transaction, &observation, checker)?;
        }
        // A claim that memory already holds may still lack its cue.
        if let Some(text) = observation.event.body.when {
            let change = CueChange::Set(text);
            let outcome = cue::change(memory.stamp()?, transaction, &packed.claim, &change)?;
            is_news |= outcome == cue::Outcome::Changed;
            if notices.is_empty() {
                notices.extend(outcome.notice());
            }
        }
        if is_news {
            written.push(packed.claim.as_ref());
        }
    }
    if let [only] = observations {
        let key = transaction.key(only.claim.key())?;
        let observed = only.unpack()?.event.body;
        match key.standing(only.claim.id()) {
            Some(own) if written.is_empty() => {
                notices.push(why_no_news(&key, own, &observed, checker))
            }
            Some(own) => notices.extend(why_draft(&key, own, &observed)),
            None => {}
        }
    } else if written.len() < observations.len() {
        notices.push(Notice::AlreadyHeld(observations.len() - written.len(), "note"));
    }
    Ok((Message::about("Write", written.into_iter()), notices))
}

/// A text for several packages stays with the rest when one of them gets its own.
fn take_package_from_others(
    memory: &Memory,
    transaction: &mut Transaction<'_>,
    Observation { claim, event }: &Observation,
    checker: &Checker<'_>,
) -> Result<()> {
    let package = checker.package_of(event.body.cited_paths()).or(event.body.package.clone());
    if package.is_none() || transaction.cardinality(&claim.predicate)? == Cardinality::Many {
        return Ok(());
    }
    let key = transaction.key(claim.key())?;
    let Some(own) = key.standing(claim.id()) else { return Ok(()) };
    for other in key.live().filter(|other| key.are_apart(own, other)) {
        let before = key.scope(other).unwrap_or_default();
        let mut scope = before.to_vec();
        scope.retain(|area| checker.package_of([area.pattern.as_str()]) != package);
        if !scope.is_empty() && scope.len() < before.len() {
            let details = Details { scope, ..Details::default() };
            let word = Word::Moved { told: false };
            let revision = Revision { details, word, ..Revision::default() };
            Reviser::new(memory, checker)?.revise(transaction, &key, other, revision)?;
        }
    }
    Ok(())
}

/// What a write or a revision comes to. `only` is its claim, if it had just one.
pub(super) fn report(
    memory: &Memory,
    committed: Committed,
    mut notices: Vec<Notice>,
    only: Option<&Claim>,
    checker: &Checker<'_>,
) -> Change {
    notices.extend(committed.changed.iter().find_map(|(key, _)| long_history(key)));
    let change = Change::new(committed, checker);
    let is_draft_advice = |notice: &Notice| matches!(notice, Notice::Uncited | Notice::Unstated);
    if notices.iter().any(is_draft_advice) && checker.review() == Review::After {
        notices.retain(|notice| !is_draft_advice(notice));
        let is_shared = change.claims.first().is_some_and(|claim| claim.unreviewed);
        if !is_shared && !memory.dry_run {
            notices.push(Notice::NotShared);
        }
    }
    let change = change.with_notices(notices);
    memory.embed_in_background();
    match only {
        Some(claim) => advice::advise(memory, change, claim),
        None => change,
    }
}

fn long_history(key: &Key) -> Option<Notice> {
    if key.cardinality == Cardinality::Many || key.standings.len() <= Key::LONG_HISTORY {
        return None;
    }
    Some(Notice::LongHistory(key.live().next()?.id, key.standings.len()))
}

pub(super) fn on_line(error: Error, line: Option<usize>) -> Error {
    match line {
        Some(line) => error.at(format_args!("line {line}")),
        None => error,
    }
}
