//! What operations return. The serialized form of these types is the `--json` contract.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;

use super::{Departure, Notice};
use crate::code::anchors::{AnchorKind, Checker, Freshness, Located};
use crate::git::Oid;
use crate::model::{Claim, ClaimId, Event, Key, KeyId, Scale, Standing, State, Tier};
use crate::store::Committed;
use crate::support::text::{excerpt, one_line, short_session};

#[derive(Debug, Clone, Serialize)]
pub struct ClaimReport {
    pub id: ClaimId,
    pub subject: String,
    pub predicate: String,
    pub object: String,
    pub state: State,
    pub freshness: Freshness,
    pub tier: Tier,
    pub trust: f64,
    pub evidence: Vec<Located>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<Scale>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub falsifier: Option<String>,
    /// Its triggers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub on: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub expired: bool,
    /// Its `valid_from` is still to come, so it is not served.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub upcoming: bool,
    /// It is superseded, and served until its replacement starts.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outgoing: bool,
    /// It comes from the user's global store.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub global: bool,
    /// It is this user's own note on the project, which the team has not got.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub personal: bool,
    /// It is superseded, but by a claim that starts later or is about a branch that is not here.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stands_in: bool,
    /// An agent has asked for its removal, and that waits for a person.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pending_retraction: bool,
    /// It came to main with no person's act, and no person has accepted it since.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unreviewed: bool,
    /// Its code has changed, and it is fresh on an agent's word.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub renewed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// Its evidence holds, in files that have changed much. Only a claim that is served is checked.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub churned: bool,
    /// In a monorepo, the packages that it is about. Only a claim that is served has them.
    #[serde(skip)]
    pub packages: Vec<String>,
}

impl ClaimReport {
    pub fn new(key: &Key, standing: &Standing, checker: &Checker<'_>) -> Self {
        let judgement = checker.judge(key, standing);
        let outgoing = checker.outgoing(key).iter().any(|old| old.id == standing.id);
        Self {
            id: standing.id,
            subject: standing.claim.subject.clone(),
            predicate: standing.claim.predicate.clone(),
            object: standing.claim.object.clone(),
            state: standing.state,
            freshness: judgement.freshness,
            tier: standing.tier,
            trust: standing.trust,
            evidence: judgement.evidence,
            scale: key.latest(standing, |event| event.scale),
            falsifier: key.latest(standing, |event| event.falsifier.clone()),
            on: key.triggers(standing).unwrap_or_default().lines().map(String::from).collect(),
            test: key.latest(standing, |event| event.test.clone()),
            valid_from: key.latest(standing, |event| event.valid_from.clone()),
            until: key.latest(standing, |event| event.until.clone()),
            expired: judgement.is_expired,
            upcoming: standing.state.is_live() && checker.is_upcoming(key, standing),
            outgoing,
            global: false,
            personal: key.is_personal(standing),
            stands_in: standing.state == State::Superseded
                && checker.stand_ins(key).iter().any(|stand_in| stand_in.id == standing.id),
            pending_retraction: !standing.pending_removals.is_empty(),
            unreviewed: key.is_unreviewed(standing),
            renewed: judgement.is_renewed,
            pinned: key.is_pinned(standing) || outgoing && key.was_pinned(standing),
            churned: false,
            packages: Vec::new(),
        }
    }

    /// For a claim that a reader is to go by.
    pub fn to_serve(key: &Key, standing: &Standing, checker: &Checker<'_>) -> Self {
        let report = Self::new(key, standing, checker);
        let churned = report.freshness == Freshness::Fresh && checker.has_churned(key, standing);
        Self { churned, packages: checker.packages_of(key, standing), ..report }
    }

    /// All that a person accepts with the note, besides its text and its cue.
    pub fn terms(&self) -> serde_json::Value {
        let places = Vec::from_iter(self.evidence.iter().map(|place| (&place.path, &place.symbol)));
        let Self { on, falsifier, test, valid_from, until, scale, .. } = self;
        serde_json::json!([places, on, falsifier, test, valid_from, until, scale])
    }

    /// Whether it has no moment of its own, at which it would come.
    pub fn is_standing(&self) -> bool {
        self.on.is_empty() && self.evidence.iter().all(|place| place.kind == AnchorKind::Name)
    }

    /// What a reader should know besides the state, in the same words everywhere.
    pub fn marks(&self) -> impl Iterator<Item = &'static str> {
        let marks = [
            ("personal", self.personal),
            ("unreviewed", self.unreviewed),
            ("renewed by an agent", self.renewed),
            ("pinned", self.pinned),
            ("its files have changed much", self.churned),
            ("starts later", self.upcoming),
            ("holds until its replacement starts", self.outgoing),
        ];
        marks.into_iter().filter(|(_, applies)| *applies).map(|(mark, _)| mark)
    }

    /// Tells the note from another package's under the same title.
    pub fn package_mark(&self) -> Option<String> {
        if self.packages.is_empty() {
            return None;
        }
        Some(format!("for {}", excerpt(&self.packages.join(" and "), 120)))
    }

    /// Puts first the note that says most narrowly where in these files it applies: cited lines,
    /// then a whole file or its name, and then the longest scope.
    pub fn breadth(&self, is_at_hand: impl Fn(&str) -> bool) -> (u8, Reverse<usize>) {
        let of_place = |place: &Located| match place.kind {
            AnchorKind::Scope => (2, Reverse(place.path.replace('*', "").len())),
            _ if !is_at_hand(&place.path) => (3, Reverse(0)),
            AnchorKind::Lines | AnchorKind::Symbol => (0, Reverse(0)),
            _ => (1, Reverse(0)),
        };
        self.evidence.iter().map(of_place).min().unwrap_or((3, Reverse(0)))
    }

    pub fn key(&self) -> KeyId {
        KeyId::of(&self.subject, &self.predicate)
    }

    /// The order of every listing.
    pub fn order(&self) -> (&str, &str, State, &str) {
        (&self.subject, &self.predicate, self.state, &self.object)
    }
}

#[derive(Debug, Serialize)]
pub struct Claims<T = ClaimReport> {
    pub claims: Vec<T>,
}

/// The result of a command that changes memory.
#[derive(Debug, Default, Serialize)]
pub struct Change {
    pub commit: Option<String>,
    pub claims: Vec<ClaimReport>,
    /// Every commit made, when there were several.
    #[serde(skip_serializing_if = "has_at_most_one")]
    pub commits: Vec<String>,
    /// What the caller should know besides.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
    #[serde(flatten)]
    pub advice: Advice,
    /// The team's note that was written again, if memory had all of it already.
    #[serde(skip)]
    pub restated: Option<Arc<Claim>>,
}

fn has_at_most_one(commits: &[String]) -> bool {
    commits.len() <= 1
}

impl Change {
    pub fn new(committed: Committed, checker: &Checker<'_>) -> Self {
        let mut change = Self::default();
        change.add(committed, checker);
        change
    }

    /// Adds a further commit of the same command. A claim's later report replaces an earlier one.
    pub fn add(&mut self, committed: Committed, checker: &Checker<'_>) {
        self.add_commit(committed.commit);
        match committed.shared {
            Some(Ok(0)) | None => {}
            Some(Ok(_)) => self.notices.push(Notice::Shared(Departure::of(checker.code().git))),
            Some(Err(error)) => {
                self.notices.push(Notice::Skipped("it is saved, but not shared yet".into(), error));
            }
        }
        if !self.claims.is_empty() {
            let again: HashSet<ClaimId> =
                committed.changed.iter().map(|(_, claim)| *claim).collect();
            self.claims.retain(|claim| !again.contains(&claim.id));
        }
        let reports = committed
            .changed
            .into_iter()
            .filter_map(|(key, claim)| Some(ClaimReport::new(&key, key.standing(claim)?, checker)));
        self.claims.extend(reports);
    }

    /// Takes in what another step of the same command changed.
    pub fn absorb(&mut self, later: Self) {
        let again: HashSet<ClaimId> = later.claims.iter().map(|claim| claim.id).collect();
        self.claims.retain(|claim| !again.contains(&claim.id));
        self.claims.extend(later.claims);
        self.commit = later.commit.or(self.commit.take());
        self.commits.extend(later.commits);
        self.notices.extend(later.notices);
    }

    /// Takes in what the same command changed in another store, where a claim may have the same id.
    pub fn join(&mut self, other: Self) {
        self.claims.extend(other.claims);
        self.commit = self.commit.take().or(other.commit);
        self.commits.extend(other.commits);
        self.notices.extend(other.notices);
        self.advice.dangling_links.extend(other.advice.dangling_links);
        self.advice.near_duplicates.extend(other.advice.near_duplicates);
    }

    pub fn add_commit(&mut self, commit: Option<Oid>) {
        if let Some(commit) = commit {
            self.commit = Some(commit.to_string());
            self.commits.push(commit.to_string());
        }
    }

    pub fn with_notices(mut self, notices: impl IntoIterator<Item = Notice>) -> Self {
        self.notices.extend(notices);
        self
    }
}

/// "Ada Lovelace", "agent alice" or "agent alice (session 7f3a)".
pub fn describe_writer(event: &Event) -> String {
    one_line(&match (&event.writer.agent, &event.writer.session, &event.writer.author) {
        (Some(agent), Some(session), _) if !session.eq_ignore_ascii_case(agent) => {
            format!("agent {agent} (session {session})")
        }
        (Some(agent), ..) => format!("agent {agent}"),
        (None, _, Some(author)) => name_of(author).to_owned(),
        (None, _, None) if event.is_first_import() => "an import of .lore.md".to_owned(),
        (None, _, None) => "git lore".to_owned(),
    })
}

/// The same, and for an agent the person that it ran for.
pub fn describe_with_person(event: &Event) -> String {
    let writer = describe_writer(event);
    match (&event.writer.agent, &event.writer.author) {
        (Some(_), Some(author)) => format!("{writer} for {}", one_line(name_of(author))),
        _ => writer,
    }
}

/// The same for everyday output, where a long session id is cut short.
pub fn describe_briefly(event: &Event) -> String {
    let writer = describe_with_person(event);
    match &event.writer.session {
        Some(id) => writer.replacen(
            &format!("(session {id})"),
            &format!("(session {})", short_session(id)),
            1,
        ),
        None => writer,
    }
}

/// An author without the address.
fn name_of(author: &str) -> &str {
    author.split_once(" <").map_or(author, |(name, _)| name)
}

#[derive(Debug, Default, Serialize)]
pub struct Advice {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dangling_links: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub near_duplicates: Vec<NearDuplicate>,
}

#[derive(Debug, Serialize)]
pub struct NearDuplicate {
    pub id: ClaimId,
    pub subject: String,
    pub predicate: String,
    /// From 0 to 1.
    pub similarity: f64,
}
