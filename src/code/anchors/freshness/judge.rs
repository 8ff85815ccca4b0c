//! Judging a claim by its evidence, its renewals, its scope and its end date.

use super::judgement::Judgement;
use super::{AnchorKind, Checker, Freshness, Located};
use crate::code::anchors::{locate, scope};
use crate::model::policy::Review;
use crate::model::{Anchor, Area, Event, EventId, Key, Standing, State};
use crate::support::dates;

/// Only so many of the latest are tried, since each that fails costs a search of the code.
pub const MOST_RENEWALS: usize = 4;

/// An observation or a renewal, with its evidence where that is now.
struct LocatedEvent {
    id: EventId,
    evidence: Vec<Located>,
}

impl LocatedEvent {
    fn holds(&self) -> bool {
        self.evidence.iter().all(|located| located.holds)
    }

    /// Whether all that fails is code which could not be read.
    fn may_hold(&self) -> bool {
        self.evidence
            .iter()
            .all(|located| located.holds || located.problem == Some(locate::UNREADABLE))
    }
}

/// A claim's events, by whether all of their evidence holds. Each list is oldest first.
#[derive(Default)]
struct Findings {
    holding: Vec<LocatedEvent>,
    broken: Vec<LocatedEvent>,
}

impl Checker<'_> {
    /// Whether the claim is proven stale, and may lose to another for that. Unreadable code proves
    /// nothing.
    pub fn is_stale(&self, key: &Key, standing: &Standing) -> bool {
        let judgement = self.judge(key, standing);
        judgement.freshness == Freshness::Stale && !judgement.is_in_doubt
    }

    /// A claim is fresh while all the evidence of any one of its observations holds.
    pub fn judge(&self, key: &Key, standing: &Standing) -> Judgement {
        let mut findings = self.check_observations(key, standing);
        let mut has_renewal = false;
        if findings.holding.is_empty() && !findings.broken.is_empty() {
            has_renewal = self.check_renewals(key, standing, &mut findings);
        }
        let (areas, of_scope) = self.judge_scope(key, standing);
        let until = key.latest(standing, |observed| observed.until.as_deref());
        let is_expired = until.is_some_and(|until| dates::has_passed(until, self.now));
        let freshness = if is_expired {
            Freshness::Stale
        } else {
            self.freshness_of(key, standing, &findings, of_scope)
        };
        Judgement {
            freshness,
            evidence: evidence_to_show(&findings, &areas, freshness),
            is_expired,
            is_renewed: has_renewal && freshness == Freshness::Fresh,
            is_in_doubt: !is_expired
                && (self.code.has_gaps() || findings.broken.iter().any(LocatedEvent::may_hold)),
        }
    }

    fn check_observations(&self, key: &Key, standing: &Standing) -> Findings {
        let anchored = standing.basis.iter().filter(|id| !key.event(id).evidence().is_empty());
        // That a name still exists says less than cited lines or a scope do.
        let has_only_names =
            |id: &EventId| key.event(id).evidence().iter().all(|anchor| anchor.named);
        let names_count = key.scope(standing).is_none() && anchored.clone().all(has_only_names);
        let mut findings = Findings::default();
        for id in anchored {
            if has_only_names(id) && !names_count {
                continue;
            }
            let observation = self.locate_event(key, standing, *id);
            if observation.holds() {
                findings.holding.push(observation);
            } else {
                findings.broken.push(observation);
            }
        }
        findings
    }

    /// Adds the renewals that count for the reader, from the latest back to one that holds.
    /// Returns whether one does.
    fn check_renewals(&self, key: &Key, standing: &Standing, findings: &mut Findings) -> bool {
        let counts = |event: &Event| self.is_readers_own(event) || self.review() == Review::After;
        let latest_first = key.renewals(standing).rev().filter(|(_, event)| counts(event));
        let after_observations = findings.broken.len();
        for (id, _) in latest_first.take(MOST_RENEWALS) {
            let renewal = self.locate_event(key, standing, id);
            if renewal.holds() {
                findings.holding.push(renewal);
                return true;
            }
            findings.broken.insert(after_observations, renewal);
        }
        false
    }

    fn locate_event(&self, key: &Key, standing: &Standing, id: EventId) -> LocatedEvent {
        LocatedEvent { id, evidence: self.locate_all(key.event(&id), standing.id) }
    }

    /// The freshness of a claim that has not expired.
    fn freshness_of(
        &self,
        key: &Key,
        standing: &Standing,
        findings: &Findings,
        of_scope: Option<Freshness>,
    ) -> Freshness {
        if let Some(of_scope) = of_scope
            && of_scope != Freshness::Fresh
        {
            return of_scope;
        }
        if !findings.holding.is_empty() {
            return Freshness::Fresh;
        }
        if findings.broken.is_empty() {
            return of_scope.unwrap_or(Freshness::Unanchored);
        }
        let was_here =
            |event: &LocatedEvent| self.has_arrived(key, standing, &event.id, &event.evidence);
        if findings.broken.iter().any(was_here) { Freshness::Stale } else { Freshness::Elsewhere }
    }

    /// A scope holds while any file is in it.
    fn judge_scope(&self, key: &Key, standing: &Standing) -> (Vec<Located>, Option<Freshness>) {
        let mut scopes =
            standing.basis.iter().filter_map(|id| Some((id, &key.event(id).observed()?.scope)));
        let Some((id, areas)) = scopes.rfind(|(_, areas)| !areas.is_empty()) else {
            return (Vec::new(), None);
        };
        let matching = Vec::from_iter(areas.iter().map(|area| scope::matching(&self.code, area)));
        let holds = matching.iter().any(Option::is_some);
        self.code.finder.reads.borrow_mut().listing = true;
        let was_here = |area: &Area| {
            let example = Anchor { path: area.example.clone(), named: true, ..Anchor::default() };
            let observed = self.observation(key, id);
            self.revisions.has_reached(&self.code, &example, standing.id, &observed)
        };
        let freshness = if holds {
            Freshness::Fresh
        } else if areas.iter().any(was_here) {
            Freshness::Stale
        } else {
            Freshness::Elsewhere
        };
        let locate = |(area, now): (&Area, Option<String>)| Located {
            path: now.unwrap_or_else(|| area.pattern.clone()),
            start: None,
            end: None,
            holds,
            kind: AnchorKind::Scope,
            symbol: None,
            problem: if holds { None } else { Some("no file matches") },
            snippet: None,
        };
        (areas.iter().zip(matching).map(locate).collect(), Some(freshness))
    }

    /// Whether the claim's first day is still to come.
    pub fn is_upcoming(&self, key: &Key, standing: &Standing) -> bool {
        key.starts_after(standing, self.now)
    }

    /// The live values that have started, and those that hold until the others do.
    pub fn in_effect<'k>(&self, key: &'k Key) -> Vec<&'k Standing> {
        let mut values: Vec<_> = key.live().filter(|live| !self.is_upcoming(key, live)).collect();
        values.extend(self.outgoing(key));
        values
    }

    /// Superseded values that still hold, because what replaced them starts later.
    pub fn outgoing<'k>(&self, key: &'k Key) -> Vec<&'k Standing> {
        if !key.traits.has_dates {
            return Vec::new();
        }
        Self::replaced_by_absent(key, |standing| self.is_upcoming(key, standing))
    }

    /// Superseded values that still hold here, because what replaced them is elsewhere or starts
    /// later.
    pub fn stand_ins<'k>(&self, key: &'k Key) -> Vec<&'k Standing> {
        Self::replaced_by_absent(key, |standing| {
            self.is_upcoming(key, standing)
                || self.judge(key, standing).freshness == Freshness::Elsewhere
        })
    }

    fn replaced_by_absent(key: &Key, is_absent: impl Fn(&Standing) -> bool) -> Vec<&Standing> {
        let mut stand_ins = Vec::new();
        if key.standings.iter().all(|standing| standing.state != State::Superseded) {
            return stand_ins;
        }
        let mut absent: Vec<&Standing> =
            key.live().filter(|live| live.state.is_accepted() && is_absent(live)).collect();
        let mut visited = Vec::new();
        while let Some(replacement) = absent.pop() {
            for old in &key.standings {
                if !was_replaced_by(key, old, replacement) || visited.contains(&old.id) {
                    continue;
                }
                visited.push(old.id);
                if is_absent(old) {
                    absent.push(old);
                } else {
                    stand_ins.push(old);
                }
            }
        }
        stand_ins
    }
}

/// The evidence that holds, or else that of the latest event, and then the scope. Each place is
/// listed once.
fn evidence_to_show(findings: &Findings, areas: &[Located], freshness: Freshness) -> Vec<Located> {
    let events = match findings.broken.last() {
        Some(latest) if findings.holding.is_empty() => std::slice::from_ref(latest),
        _ => &findings.holding[..],
    };
    let mut shown: Vec<Located> = Vec::new();
    for located in events.iter().flat_map(|event| &event.evidence).chain(areas) {
        let is_same_place = |seen: &Located| {
            seen.path == located.path && seen.start == located.start && seen.end == located.end
        };
        if shown.iter().any(is_same_place) {
            continue;
        }
        let mut located = located.clone();
        if freshness == Freshness::Elsewhere && located.problem.is_some() {
            located.problem = Some("not in this checkout");
        }
        shown.push(located);
    }
    shown
}

/// Whether `old` was more than a draft, and ended by the replacement or by a decision for it.
fn was_replaced_by(key: &Key, old: &Standing, replacement: &Standing) -> bool {
    if old.state != State::Superseded || !key.was_accepted(old) {
        return false;
    }
    let Some(end) = old.ended_by else { return false };
    let is_about_replacement = |id: &EventId| {
        let Some(claim) = key.log.events.get(id).and_then(|event| event.claim) else {
            return false;
        };
        // A version in between may never have left its writer's clone.
        claim == replacement.id
            || !key.log.claims.contains_key(&claim) && key.lineage(replacement.id).contains(&claim)
    };
    is_about_replacement(&end) || key.event(&end).backed().iter().any(is_about_replacement)
}
