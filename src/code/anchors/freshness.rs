//! Whether a claim still holds for the code at hand.

use std::cell::{OnceCell, RefCell};
use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use super::prose::Resolver;
use super::reach::{Observation, Revisions};
use super::{Code, locate, scope};
use crate::model::policy::Review;
use crate::model::{
    Anchor, Area, Claim, ClaimId, Event, EventId, Key, Kind, Observed, Standing, State,
};
use crate::store::layout::{self, Item};
use crate::store::origin::Origins;
use crate::store::{BRANCH_TRAILER, CODE_TRAILER, View, refs};
use crate::support::dates;

/// Only so many of the latest are tried, since each that fails costs a search of the code.
pub const MOST_RENEWALS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Freshness {
    Fresh,
    Stale,
    /// It describes code on a branch that this checkout has not got.
    Elsewhere,
    Unanchored,
}

impl fmt::Display for Freshness {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["fresh", "stale", "elsewhere", "unanchored"][*self as usize])
    }
}

/// A piece of evidence, where it is now. One that no longer holds keeps its old place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Located {
    pub path: String,
    pub start: Option<u32>,
    pub end: Option<u32>,
    pub holds: bool,
    pub kind: AnchorKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// Why it does not hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<&'static str>,
    /// The lines as they were cited.
    #[serde(skip)]
    pub snippet: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AnchorKind {
    Lines,
    File,
    Symbol,
    /// The note only names it.
    Name,
    Derived,
    /// A directory or a glob that the note is a rule for.
    Scope,
}

pub struct Judgement {
    pub freshness: Freshness,
    pub evidence: Vec<Located>,
    pub is_expired: bool,
    /// It is fresh only on an agent's word.
    pub is_renewed: bool,
    /// Some of the code could not be read, so the claim may hold after all.
    is_in_doubt: bool,
}

pub struct Checker<'a> {
    code: Code<'a>,
    now: Timestamp,
    revisions: Revisions<'a>,
    names: Resolver,
    origins: RefCell<Option<Origins<'a>>>,
    /// Without one, no renewal counts.
    reader: Option<Reader>,
}

/// Who is served, which decides whose renewals count.
struct Reader {
    agent: Option<String>,
    email: OnceCell<Option<String>>,
    review: OnceCell<Review>,
}

impl<'a> Checker<'a> {
    pub fn new(code: Code<'a>, now: Timestamp) -> Self {
        Self {
            code,
            now,
            revisions: Revisions::default(),
            names: Resolver::default(),
            origins: RefCell::default(),
            reader: None,
        }
    }

    /// Judges as a person is served, or else as the named agent of this clone's user is.
    pub fn for_reader(self, agent: Option<String>) -> Self {
        let reader = Reader { agent, email: OnceCell::new(), review: OnceCell::new() };
        Self { reader: Some(reader), ..self }
    }

    /// The team's policy. Memory that cannot be read has the strict one.
    pub fn review(&self) -> Review {
        let read =
            || View::of_main(self.code.git).and_then(|main| main.review()).unwrap_or_default();
        self.reader.as_ref().map_or(Review::Before, |reader| *reader.review.get_or_init(read))
    }

    /// Whether the reader is the agent that made the event, and runs for the same person.
    pub fn is_readers_own(&self, event: &Event) -> bool {
        let Some(reader) = self.reader.as_ref().filter(|it| it.agent == event.writer.agent) else {
            return false;
        };
        let email = || self.code.git.identity().ok().map(|(author, _)| author.email);
        reader.agent.is_some()
            && reader.email.get_or_init(email).as_ref().is_some_and(|it| event.is_authored_by(it))
    }

    /// Whether all of the event's evidence holds.
    pub fn holds(&self, event: &Event, claim: ClaimId) -> bool {
        event.evidence().iter().all(|anchor| self.locate(anchor, event, claim).holds)
    }

    /// Where each piece of the event's evidence is now.
    pub fn locate_all(&self, event: &Event, claim: ClaimId) -> Vec<Located> {
        event.evidence().iter().map(|anchor| self.locate(anchor, event, claim)).collect()
    }

    pub fn code(&self) -> &Code<'a> {
        &self.code
    }

    /// Whether the claim is proven stale, and may lose to another for that. Unreadable code proves
    /// nothing.
    pub fn is_stale(&self, key: &Key, standing: &Standing) -> bool {
        let judgement = self.judge(key, standing);
        judgement.freshness == Freshness::Stale && !judgement.is_in_doubt
    }

    /// Anchors for the paths and symbols that the claim names and the code has.
    pub fn prose_anchors(&self, claim: &Claim) -> Vec<Anchor> {
        self.names.anchors(&self.code, claim)
    }

    /// Notes where the default branch is, and which anchors it has too. Once the event's own branch
    /// is gone, or in a shallow clone, nothing else can show that.
    pub fn relate_to_default(&self, event: &mut Event<Observed>, claim: ClaimId) {
        let git = self.code.git;
        let is_anchored = !event.body.evidence.is_empty() || !event.body.scope.is_empty();
        let default = is_anchored.then(|| self.revisions.default_branch(&self.code)).flatten();
        let Some(default) = default.filter(|it| self.code.branch.as_ref() != Some(&it.name)) else {
            return;
        };
        let there = self.revisions.at(&self.code, Some(default.tip));
        for anchor in &mut event.body.evidence {
            anchor.shared = locate::in_own_file(&there, anchor, claim).is_ok();
        }
        let local = git.read_ref(&format!("refs/heads/{}", default.name)).ok().flatten();
        let ahead = local.filter(|local| self.revisions.is_ancestor(git, default.tip, *local));
        event.code.base = Some(ahead.unwrap_or(default.tip).to_string());
    }

    /// A claim is fresh while all the evidence of any one of its observations holds.
    pub fn judge(&self, key: &Key, standing: &Standing) -> Judgement {
        let mut observations: Vec<&EventId> =
            standing.basis.iter().filter(|id| !key.event(id).evidence().is_empty()).collect();
        // That a name still exists says less than cited lines do.
        let is_prose = |id: &&EventId| key.event(id).evidence().iter().all(|anchor| anchor.named);
        if key.scope(standing).is_some() || !observations.iter().all(is_prose) {
            observations.retain(|id| !is_prose(id));
        }
        let look = |id: EventId| {
            let event = key.event(&id);
            let locate = |anchor| self.locate(anchor, event, standing.id);
            (id, event.evidence().iter().map(locate).collect::<Vec<_>>())
        };
        let holds = |(_, evidence): &(EventId, Vec<Located>)| evidence.iter().all(|it| it.holds);
        let (mut holding, mut broken): (Vec<_>, Vec<_>) =
            observations.into_iter().copied().map(look).partition(holds);
        let mut is_renewed = false;
        if holding.is_empty() && !broken.is_empty() {
            let counts =
                |event: &Event| self.is_readers_own(event) || self.review() == Review::After;
            let (first, renewals) = (broken.len(), key.renewals(standing).rev());
            for renewal in
                renewals.filter(|(_, it)| counts(it)).take(MOST_RENEWALS).map(|(id, _)| look(id))
            {
                is_renewed = holds(&renewal);
                if is_renewed {
                    holding.push(renewal);
                    break;
                }
                broken.insert(first, renewal);
            }
        }
        let (areas, of_scope) = self.judge_scope(key, standing);
        let is_expired = key
            .latest(standing, |event| event.until.as_deref())
            .is_some_and(|until| dates::has_passed(until, self.now));
        let freshness = if is_expired {
            Freshness::Stale
        } else if let Some(lost) = of_scope.filter(|it| *it != Freshness::Fresh) {
            lost
        } else if !holding.is_empty() {
            Freshness::Fresh
        } else if broken.is_empty() {
            of_scope.unwrap_or(Freshness::Unanchored)
        } else if broken.iter().any(|(id, evidence)| self.has_arrived(key, standing, id, evidence))
        {
            Freshness::Stale
        } else {
            Freshness::Elsewhere
        };
        let mut evidence: Vec<Located> = Vec::new();
        let shown =
            if holding.is_empty() { &broken[broken.len().saturating_sub(1)..] } else { &holding };
        for located in shown.iter().flat_map(|(_, evidence)| evidence).chain(&areas) {
            if !evidence.iter().any(|seen| {
                (&seen.path, seen.start, seen.end) == (&located.path, located.start, located.end)
            }) {
                let elsewhere =
                    (freshness == Freshness::Elsewhere).then_some("not in this checkout");
                let problem = located.problem.map(|problem| elsewhere.unwrap_or(problem));
                evidence.push(Located { problem, ..located.clone() });
            }
        }
        let may_hold =
            |located: &Located| located.holds || located.problem == Some(locate::UNREADABLE);
        let is_in_doubt = !is_expired
            && (self.code.has_gaps()
                || broken.iter().any(|(_, evidence)| evidence.iter().all(may_hold)));
        let is_renewed = is_renewed && freshness == Freshness::Fresh;
        Judgement { freshness, evidence, is_expired, is_renewed, is_in_doubt }
    }

    /// A scope holds while any file is in it.
    fn judge_scope(&self, key: &Key, standing: &Standing) -> (Vec<Located>, Option<Freshness>) {
        let mut scopes =
            standing.basis.iter().filter_map(|id| Some((id, &key.event(id).observed()?.scope)));
        let Some((id, areas)) = scopes.rfind(|(_, areas)| !areas.is_empty()) else {
            return (Vec::new(), None);
        };
        let holds = areas.iter().any(|area| scope::has_match(&self.code, area));
        {
            let mut reads = self.code.finder.reads.borrow_mut();
            reads.listing = true;
            reads.history |= !holds;
        }
        let was_here = |area: &Area| {
            let example = Anchor { path: area.example.clone(), named: true, ..Anchor::default() };
            self.revisions.has_reached(
                &self.code,
                &example,
                standing.id,
                &self.observation(key, id),
            )
        };
        let freshness = match holds {
            true => Freshness::Fresh,
            false if areas.iter().any(was_here) => Freshness::Stale,
            false => Freshness::Elsewhere,
        };
        let locate = |area: &Area| Located {
            path: area.pattern.clone(),
            start: None,
            end: None,
            holds,
            kind: AnchorKind::Scope,
            symbol: None,
            problem: (!holds).then_some("no file matches"),
            snippet: None,
        };
        (areas.iter().map(locate).collect(), Some(freshness))
    }

    fn observation(&self, key: &Key, id: &EventId) -> Observation {
        let cited = key.event(id).cited_at();
        let merge = key.merge_of_proposal(id);
        Observation {
            branch: cited.branch.map(str::to_owned),
            commit: cited.commit.map(str::to_owned),
            base: cited.base.map(str::to_owned),
            time: cited.time.and_then(dates::instant),
            was_merged: key.event(id).is_proposal() && key.approved_by(id).is_some(),
            merged_by: merge.and_then(|merge| self.code.git.known_commit(merge.cited_at().commit)),
        }
    }

    /// Superseded values that still hold here, because what replaced them is elsewhere.
    pub fn stand_ins<'k>(&self, key: &'k Key) -> Vec<&'k Standing> {
        let is_elsewhere =
            |standing: &Standing| self.judge(key, standing).freshness == Freshness::Elsewhere;
        let mut stand_ins = Vec::new();
        if key.standings.iter().all(|standing| standing.state != State::Superseded) {
            return stand_ins;
        }
        let mut absent: Vec<&Standing> =
            key.live().filter(|live| live.state.is_accepted() && is_elsewhere(live)).collect();
        let mut visited = Vec::new();
        while let Some(replacement) = absent.pop() {
            let is_own = |id: &EventId| {
                key.log.events.get(id).is_some_and(|event| event.claim == Some(replacement.id))
            };
            let was_replaced = |old: &&Standing| {
                old.state == State::Superseded
                    && old.tier.starts_active()
                    && old.ended_by.is_some_and(|end| {
                        is_own(&end) || key.event(&end).backed().iter().any(is_own)
                    })
            };
            for old in key.standings.iter().filter(was_replaced) {
                if !visited.contains(&old.id) {
                    visited.push(old.id);
                    if is_elsewhere(old) { absent.push(old) } else { stand_ins.push(old) }
                }
            }
        }
        stand_ins
    }

    fn locate(&self, anchor: &Anchor, event: &Event, claim: ClaimId) -> Located {
        let found = locate::in_own_file(&self.code, anchor, claim).or_else(|problem| {
            self.code.finder.reads.borrow_mut().history = true;
            let then =
                self.revisions.at(&self.code, self.code.git.known_commit(event.cited_at().commit));
            locate::in_other_files(&self.code, &then, anchor, claim).ok_or(problem)
        });
        let (path, (start, end)) = match &found {
            Ok(location) => (&location.path, location.lines.unzip()),
            Err(_) => (&anchor.path, (anchor.start, anchor.end)),
        };
        let kind = match anchor {
            Anchor { derived: true, .. } => AnchorKind::Derived,
            Anchor { named: true, .. } => AnchorKind::Name,
            Anchor { symbol: Some(_), .. } => AnchorKind::Symbol,
            Anchor { digest: Some(_), .. } => AnchorKind::File,
            _ => AnchorKind::Lines,
        };
        let snippet = anchor.snippet.clone().filter(|_| !anchor.named);
        Located {
            path: path.clone(),
            start,
            end,
            holds: found.is_ok(),
            kind,
            symbol: anchor.symbol.clone(),
            problem: found.err(),
            snippet,
        }
    }

    /// Whether this checkout once had every piece of the observation's evidence that it lacks now.
    fn has_arrived(
        &self,
        key: &Key,
        standing: &Standing,
        id: &EventId,
        evidence: &[Located],
    ) -> bool {
        let event = key.event(id);
        let mut observed = self.observation(key, id);
        if event.kind() == Kind::Observed && event.evidence().iter().any(|anchor| anchor.derived) {
            (observed.branch, observed.commit) = self
                .code_of_commit(&layout::path(standing.claim.key(), Item::Event(*id)))
                .unwrap_or_default();
        }
        let mut missing =
            event.evidence().iter().zip(evidence).filter(|(_, located)| !located.holds);
        missing.all(|(anchor, _)| {
            self.revisions.has_reached(&self.code, anchor, standing.id, &observed)
        })
    }

    /// The code branch and commit that the memory commit of an entry records. Damaged memory
    /// records none.
    fn code_of_commit(&self, path: &[u8]) -> Option<(Option<String>, Option<String>)> {
        let git = self.code.git;
        let tips = || {
            refs::all_refs(git)
                .unwrap_or_default()
                .iter()
                .filter_map(|memory_ref| memory_ref.tip(git).ok()?)
                .collect()
        };
        let origin = self
            .origins
            .borrow_mut()
            .get_or_insert_with(|| Origins::new(git, tips()))
            .of(path)
            .ok()??;
        Some((
            origin.trailer(BRANCH_TRAILER).map(str::to_owned),
            origin.trailer(CODE_TRAILER).map(str::to_owned),
        ))
    }
}
