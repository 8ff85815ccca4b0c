//! A note's details, between memory and an entry.

use std::sync::Arc;

use crate::code::anchors::{Checker, Freshness};
use crate::error::Result;
use crate::loremd::{Cite, Details, Entry, Item, Origin, Section};
use crate::memory::ClaimReport;
use crate::model::{
    Anchor, Byline, Event, EventId, Field, Key, KeyLog, Observed, Standing, State, Tier,
};
use crate::ops::notes::support::{checked_triggers, require_dates_in_order, require_few_citations};
use crate::ops::notes::text::{checked_cue, checked_text};
use crate::secrets;
use crate::support::dates;

const ID_DIGITS: usize = 8;

/// A draft's entry is what it will be once it is accepted, so that the merge changes no line.
pub fn item(key: &Key, standing: &Standing, checker: &Checker<'_>, marker: String) -> Item {
    let report = ClaimReport::new(key, standing, checker);
    let renewal = if report.renewed { holding_renewal(key, standing, checker) } else { None };
    let mut details = details_of(key, standing, renewal);
    // A draft is here only as a proposal, which its pull request reviews.
    let marks = [
        ("contested", report.state == State::Contested),
        ("unreviewed", report.unreviewed && report.state.is_accepted()),
        ("renewed by an agent", report.renewed && report.state != State::Draft),
    ];
    let marks = marks.into_iter().filter(|(_, applies)| *applies);
    details.origin.marks = marks.map(|(mark, _)| mark.to_owned()).collect();
    let section = if report.freshness == Freshness::Stale {
        Section::Stale
    } else if report.state == State::Contested {
        Section::Contested
    } else if details.origin.marks.is_empty() {
        Section::Current
    } else {
        Section::Unreviewed
    };
    Item { section, marker, claim: standing.claim.as_ref().clone(), details }
}

/// An agent's latest check of other lines, if the note is fresh by that alone.
pub fn holding_renewal<'k>(
    key: &'k Key,
    standing: &'k Standing,
    checker: &Checker<'_>,
) -> Option<&'k Event> {
    if cited_lines_hold(key, standing, checker) {
        return None;
    }
    key.renewals(standing).map(|(_, event)| event).rfind(|event| checker.holds(event, standing.id))
}

pub fn cited_lines_hold(key: &Key, standing: &Standing, checker: &Checker<'_>) -> bool {
    key.basis(standing).any(|event| cites_code(event) && checker.holds(event, standing.id))
}

fn cites_code(event: &Event) -> bool {
    event.evidence().iter().any(is_cited)
}

fn is_cited(anchor: &Anchor) -> bool {
    !anchor.named && !anchor.derived
}

pub fn cites_of(event: &Event) -> Vec<Cite> {
    event.evidence().iter().filter(|anchor| is_cited(anchor)).map(Cite::of).collect()
}

/// They follow from what is stored, and not from where the code stands now.
pub fn details_of(key: &Key, standing: &Standing, renewal: Option<&Event>) -> Details {
    let cited = renewal.or_else(|| key.basis(standing).rfind(|event| cites_code(event)));
    let written = cited.or_else(|| key.basis(standing).next_back());
    let writer = written.map(|event| &event.writer);
    let latest =
        |field: fn(&Observed) -> &Option<String>| key.latest(standing, |own| field(own).clone());
    let scope = key.scope(standing).unwrap_or_default();
    // What a note cites tells its package.
    let has_place = cited.is_some() || !scope.is_empty();
    Details {
        when: key.cue(standing).map(str::to_owned),
        on: key.triggers(standing).map(str::to_owned),
        cites: cited.map(cites_of).unwrap_or_default(),
        scope: scope.iter().map(|area| area.pattern.clone()).collect(),
        valid_from: latest(|own| &own.valid_from),
        until: latest(|own| &own.until),
        falsifier: latest(|own| &own.falsifier),
        test: latest(|own| &own.test),
        origin: Origin {
            id: standing.id.to_string()[..ID_DIGITS].to_owned(),
            agent: writer.and_then(|writer| writer.agent.clone()),
            session: writer.and_then(|writer| writer.session.clone()),
            scale: key.latest(standing, |own| own.scale).map(|scale| scale.to_string()),
            package: if has_place { None } else { latest(|own| &own.package) },
            marks: Vec::new(),
        },
    }
}

/// Holds what an entry says to the limits of a write.
pub fn check(details: &Details) -> Result<()> {
    checked_cue(details.when.as_deref())?;
    checked_text(Field::FALSIFIER, details.falsifier.as_deref())?;
    checked_triggers(details.on.iter().flat_map(|on| on.lines()))?;
    checked_text(Field::COMMAND, details.test.as_deref())?;
    let from = details.valid_from.as_deref().map(dates::to_stored).transpose()?;
    let until = details.until.as_deref().map(dates::to_stored).transpose()?;
    require_dates_in_order(from.as_deref(), until.as_deref())?;
    require_few_citations(details.cites.len())?;
    let places = details.cites.iter().map(|cite| &cite.place).chain(&details.scope);
    for text in places.chain(&details.origin.agent).chain(&details.origin.session) {
        secrets::refuse("the entry", text)?;
    }
    Ok(())
}

/// The key as it will be once memory has what the entry cites. Memory may lag the file, as where
/// its notes come from clones that push nothing but their branch. `known` is what the entry stands for.
/// `None` if that changes nothing.
pub fn key_with_entry(key: &Key, entry: &Entry, known: Option<&Standing>) -> Option<Key> {
    let details = entry.details.as_ref()?;
    let evidence = Vec::from_iter(details.cites.iter().filter_map(Cite::anchor));
    let has_it = |own: &Standing| key.basis(own).any(|event| cites_of(event) == details.cites);
    if evidence.is_empty() || known.is_some_and(|own| !own.state.is_live() || has_it(own)) {
        return None;
    }
    let mut log = if known.is_some() { key.log.clone() } else { KeyLog::default() };
    let waits = known.is_some_and(|own| own.state == State::Draft);
    let until = details.until.as_deref().and_then(|until| dates::to_stored(until).ok());
    let observed =
        Observed { tier: Some(Tier::APPROVED), waits, evidence, until, ..Observed::default() };
    let mut event = Event::new(Byline::default(), observed).into_any();
    let claim = known.map_or_else(|| Arc::new(entry.claim.clone()), |own| own.claim.clone());
    event.claim = Some(claim.id());
    event.parents = log.heads();
    log.claims.insert(claim.id(), claim);
    log.add_event(EventId::of(&event.to_blob()), Arc::new(event));
    Some(Key::fold(log, key.cardinality))
}

/// Whether any event of the key has had this text as a cue, triggers, a date, a falsifier or a check.
pub fn has_held(key: &Key, text: &str) -> bool {
    key.events().any(|(_, event)| {
        let dates =
            event.observed().into_iter().flat_map(|own| own.valid_from.iter().chain(&own.until));
        event.texts().into_iter().chain(dates.map(String::as_str)).any(|held| held == text)
    })
}
