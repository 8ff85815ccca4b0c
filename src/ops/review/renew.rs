//! Anchoring a stale claim to the lines that its evidence has turned into.

use crate::code::anchors::{
    AnchorKind, Checker, Citation, Code, Freshness, Located, drift, states_claim,
};
use crate::error::{Error, Result};
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::authority::{self, Admission};
use crate::model::policy::Review;
use crate::model::{Cardinality, Claim, ClaimId, Event, Key, Kind, Standing, Tier};
use crate::ops::notes::write::{Observation, has_lost_its_value, place};
use crate::step::Step;
use crate::store::layout::Item;
use crate::store::{Message, Transaction};
use crate::support::text::{one_line, shell_word};

/// Observes a stale claim again, citing the lines most like those that it cited. The claim is
/// looked for in the caller's view, or for a person in `agent`'s; the observation goes to the
/// caller's ref.
pub fn accept(memory: &Memory, id: &str, agent: Option<&str>) -> Result<Change> {
    let scope = Scope::of_agent(agent);
    let seen = memory.agent_refs(&scope)?;
    if memory.caller.agent().is_some() && seen != [memory.own_ref()] {
        memory.caller.require_person("--agent")?;
    }
    let address = memory.find_claim(&scope, id)?;
    let checker = memory.checker();
    let (committed, notice) = memory.transact(&memory.own_ref(), &seen, |transaction| {
        let key = transaction.key(address.key)?;
        let target = address.standing(&key)?;
        let (id, claim) = (target.id, target.claim.as_ref());
        let message = Message::about("Re-anchor", [claim].into_iter());
        let Some(citations) = renewed_citations(memory, &key, target, &checker)? else {
            return Ok((message, Some(Notice::NotStale(id))));
        };
        let mut event = observation_of(memory, claim, citations)?;
        if event.evidence.is_empty() {
            event.evidence = checker.prose_anchors(claim);
        }
        checker.relate_to_default(&mut event, target.id);
        if memory.caller.agent().is_some() {
            if has_lost_its_value(&key, target, &event) {
                return Ok((message, Some(Notice::RenewalWaits(id))));
            }
            // Lines that state it are an observation, and a draft of its own it may simply write again.
            if event.tier != Some(Tier::OBSERVED)
                && (target.state.is_accepted() || key.is_unreviewed(target))
            {
                if event.evidence.iter().all(|anchor| anchor.named) {
                    return Err(names_are_gone(id));
                }
                transaction.record(claim, event.into_renewal())?;
                let notice = (checker.review() == Review::Before).then_some(Notice::Renewed(id));
                return Ok((Message::about("Renew", [claim].into_iter()), notice));
            }
        }
        let is_news = if target.state.is_accepted() {
            reaffirm(transaction, &key, target, event)?
        } else {
            place(
                transaction,
                &Observation { claim: claim.clone().into(), event, line: None },
                &checker,
            )?
        };
        if is_news && memory.caller.agent().is_none() {
            bring_along(transaction, target)?;
        }

        Ok((message, (!is_news).then_some(Notice::RenewalWaits(id))))
    })?;
    Ok(Change::new(committed, &checker).with_notices(notice))
}

fn names_are_gone(id: ClaimId) -> Error {
    Error::input(format!("claim {} names something that is gone from the code", id.short()))
        .with_steps(
            "correct its text with {}, or write it again with {} for the lines that show it",
            [Step::Supersede, Step::Flag("file")],
        )
}

/// What a stale claim would cite now. `None` if it is not stale.
fn renewed_citations(
    memory: &Memory,
    key: &Key,
    target: &Standing,
    checker: &Checker<'_>,
) -> Result<Option<Vec<Citation>>> {
    let id = target.id.short();
    if !target.state.is_live() {
        return Err(Error::input(format!(
            "claim {id} is {}, so there is nothing to anchor",
            target.state
        ))
        .with_steps("to bring it back, write it again with {}", [Step::Write]));
    }
    let judgement = checker.judge(key, target);
    if judgement.is_expired {
        return Err(Error::input(format!("claim {id} is past its `--until` date")).with_steps(
            "if it still holds, write it again with a new date: {}",
            [Step::Run(format!(
                "write {} {} OBJECT --until DATE",
                shell_word(&target.claim.subject),
                shell_word(&target.claim.predicate)
            ))],
        ));
    }
    let cite = |located| cite_again(memory, located, checker.code());
    if judgement.freshness == Freshness::Stale
        && judgement.evidence.iter().any(|located| located.kind == AnchorKind::Derived)
    {
        return Err(Error::input(format!(
            "claim {id} is derived, and its file no longer yields it"
        ))
        .with_steps("run {}", [Step::Run("ingest".into())]));
    }
    if let Some(lost) =
        judgement.evidence.iter().find(|it| it.kind == AnchorKind::Scope && !it.holds)
    {
        return Err(Error::input(format!("no file matches {} any more", one_line(&lost.path)))
            .with_steps(
                "write the claim again with {} for its new scope, or retract it",
                [Step::Flag("file")],
            ));
    }
    let cited = judgement
        .evidence
        .iter()
        .filter(|it| !matches!(it.kind, AnchorKind::Name | AnchorKind::Scope));
    (judgement.freshness == Freshness::Stale).then(|| cited.map(cite).collect()).transpose()
}

/// Cites a piece of evidence as it is now, changed or not.
pub fn cite_again(memory: &Memory, located: &Located, code: &Code<'_>) -> Result<Citation> {
    let lost = |cause: String| {
        Error::input(cause).with_steps(
            "write the claim again with {} for the right lines, or retract it",
            [Step::Flag("file")],
        )
    };
    let path = &located.path;
    let text = code
        .read(path)
        .ok_or_else(|| lost(format!("the cited file {} is gone", one_line(path))))?;
    let given = match (&located.snippet, located.start.zip(located.end)) {
        _ if let Some(symbol) = &located.symbol => format!("{path}#{symbol}"),
        _ if located.kind == AnchorKind::File => path.clone(),
        (None, _) => path.clone(),
        (Some(_), Some((start, end))) if located.holds => {
            format!("{path}:{start}-{}", text.lines().count().min(end as usize))
        }
        (Some(snippet), _) => {
            let found =
                drift::closest(&text, snippet, located.start.unwrap_or(1)).ok_or_else(|| {
                    lost(format!("nothing in {} is like the cited lines", one_line(path)))
                })?;
            format!("{path}:{}-{}", found.start, found.end)
        }
    };
    Citation::parse(
        &memory.git,
        code,
        memory.git.work_tree().unwrap_or(&memory.current_dir),
        &given,
    )
}

/// The caller's observation of the claim, with the tier that the citations earn.
pub fn observation_of(memory: &Memory, claim: &Claim, citations: Vec<Citation>) -> Result<Event> {
    let tier = match memory.caller.agent() {
        _ if states_claim(&citations, claim) => Tier::OBSERVED,
        None => Tier::APPROVED,
        Some(_) => Tier::INFERRED,
    };
    let evidence = citations.into_iter().map(|citation| citation.anchor).collect();
    Ok(Event { tier: Some(tier), evidence, ..memory.event(Kind::Observed)? })
}

/// Records an observation of a live claim and leaves the key's other values alone.
/// Returns whether it was news.
pub fn reaffirm(
    transaction: &mut Transaction<'_>,
    key: &Key,
    target: &Standing,
    event: Event,
) -> Result<bool> {
    // Under `many`, no value is another's rival.
    let mut without_rivals = key.clone();
    without_rivals.cardinality = Cardinality::Many;
    let mut event = match authority::observe(&without_rivals, target.id, event.clone(), &|_| false)
    {
        Admission::Record(event) => *event,
        // A person may vouch for a note whose names are all gone.
        Admission::Known if event.is_by_person() && event.evidence.is_empty() => event,
        Admission::Known | Admission::Barred(_) => return Ok(false),
    };
    // The old lines must not go on lending the claim their tier, or keeping it stale.
    let is_weaker =
        event.tier.is_some_and(|tier| target.tier == Tier::OBSERVED && tier != target.tier);
    if event.is_by_person() && (is_weaker || event.evidence.is_empty()) {
        let text = |field: fn(&Event) -> &Option<String>| {
            key.latest(target, |earlier| field(earlier).clone())
        };
        (event.falsifier, event.marker, event.test) =
            (text(|old| &old.falsifier), text(|old| &old.marker), text(|old| &old.test));
        (event.valid_from, event.until, event.scale) = (
            text(|old| &old.valid_from),
            text(|old| &old.until),
            key.latest(target, |old| old.scale),
        );
        event.scope = key.scope(target).unwrap_or_default().to_vec();
        event.overrides.extend(&target.supports);
    }
    transaction.record(&target.claim, event).map(|_| true)
}

/// Copies a claim and its observations from an agent's ref, so that blame on main names who taught
/// it.
pub fn bring_along(transaction: &mut Transaction<'_>, target: &Standing) -> Result<()> {
    let events = target.basis.iter().chain(&target.pending_removals).map(|id| Item::Event(*id));
    transaction.copy(target.claim.key(), events.chain([Item::Claim(target.id)]))
}
