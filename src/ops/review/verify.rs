//! Checking claims against the code, and recording what witnesses found.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::Successor;
use super::renew;
use crate::code::anchors::{Checker, Code, Freshness, Located, check, is_unsaid};
use crate::error::{Error, Result};
use crate::memory::lookup::Address;
use crate::memory::{Change, ClaimReport, Memory, Notice, Scope};
use crate::model::{Body, Claim, Event, Field, Key, Kind, Standing, Witnessed};
use crate::ops::lorefile;
use crate::ops::notes::text::checked_text;
use crate::search::index::{Catalog, Tag};
use crate::step::Step;
use crate::store::Message;
use crate::support::text::one_line;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    /// Default all; an action needs them
    pub ids: Vec<String>,
    /// accept: renew a stale claim that still holds
    pub action: Option<Action>,
    /// For held and contradicted
    pub reason: Option<String>,
    /// Only changes since this commit
    pub base: Option<String>,
    /// Run the claims' allowed tests again
    pub run: bool,
    /// What is meant without ids. An action never assumes it.
    #[serde(skip)]
    pub otherwise: Option<Selection>,
    /// The percentage of claims that may be stale. The default is `lore.maxStale`, or else none.
    #[serde(skip)]
    pub max_stale: Option<f64>,
    /// A check that this clone does not allow counts as failed.
    #[serde(skip)]
    pub require_checks: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Held,
    Contradicted,
    Accept,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    /// Every live claim that has evidence, an end date or a check.
    Checkable,
    All,
}

impl Request {
    /// Refuses arguments that do not go together.
    pub fn check_usage(&self) -> Result<()> {
        if self.reason.is_some() && matches!(self.action, None | Some(Action::Accept)) {
            return Err(Error::input("a reason goes only with the action held or contradicted")
                .with_hint("give one of those, or drop the reason"));
        }
        if self.action.is_some() && (self.run || self.base.is_some()) {
            return Err(Error::input("`run` and `base` do not go with an action")
                .with_hint("check in one call, and record in another"));
        }
        Ok(())
    }
}

pub enum Outcome {
    Checked(Verification),
    Recorded(Change),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Passed,
    Failed,
    #[serde(rename = "not allowed")]
    NotAllowed,
}

#[derive(Debug, Serialize)]
pub struct Verification {
    pub claims: Vec<Verified>,
    /// The stale claims that count against the gate.
    pub stale: usize,
    pub failed_checks: usize,
    /// The claims whose checks were not run, for want of `allow`.
    pub skipped_checks: usize,
    pub passes: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

#[derive(Debug, Serialize)]
pub struct Verified {
    #[serde(flatten)]
    pub claim: ClaimReport,
    /// It is stale and, if there is a base, this change made it so.
    pub counts: bool,
    pub changes: Vec<LineChange>,
    /// If checks were to be run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check_failure: Option<String>,
}

/// Cited lines that no longer hold, and the lines most like them now.
#[derive(Debug, Serialize)]
pub struct LineChange {
    pub path: String,
    pub old_start: Option<u32>,
    pub old: String,
    pub new_start: Option<u32>,
    pub new: Option<String>,
}

#[tracing::instrument(skip_all)]
pub fn verify(memory: &Memory, scope: &Scope, request: &Request) -> Result<Outcome> {
    request.check_usage()?;
    match request.action {
        None => judge(memory, scope, request).map(Outcome::Checked),
        Some(_) if request.ids.is_empty() && request.otherwise.is_none() => {
            Err(Error::input("a witness must say which claims were checked")
                .with_steps("name their ids, or pass {}", [Step::Flag("all")]))
        }
        Some(Action::Accept) => accept_stale(memory, request).map(Outcome::Recorded),
        Some(Action::Held) => witness(memory, request, Kind::Held).map(Outcome::Recorded),
        Some(Action::Contradicted) => {
            witness(memory, request, Kind::Contradicted).map(Outcome::Recorded)
        }
    }
}

fn judge(memory: &Memory, scope: &Scope, request: &Request) -> Result<Verification> {
    let checker = memory.checker_for(scope)?;
    let at_base = request.base.as_ref().map(|base| checker_at_base(memory, base)).transpose()?;
    let (mut claims, mut not_run) = (Vec::new(), BTreeSet::new());
    let in_file = OnceCell::new();
    let mut ran: HashMap<String, Option<check::Failure>> = HashMap::new();
    each_selected(memory, scope, request, &mut |key, standing| {
        let mut claim = ClaimReport::new(key, standing, &checker);
        let before = at_base
            .as_ref()
            .filter(|_| matches!(claim.freshness, Freshness::Stale | Freshness::Elsewhere));
        let before = before.map(|at_base| at_base.judge(key, standing).freshness);
        // What held at the base has been here, even where history is too shallow to show it.
        if before == Some(Freshness::Fresh) {
            claim.freshness = Freshness::Stale;
        }
        let is_stale = claim.freshness == Freshness::Stale;
        let changes = claim
            .evidence
            .iter()
            .filter(|located| is_stale && !located.holds)
            .filter_map(|located| line_change(located, checker.code()))
            .collect();
        // `ingest` derives it again, or a reviewer has taken the proposal out.
        let is_excused = || {
            at_base.is_some() && !key.is_written(standing)
                || key.is_proposal(standing)
                    && !in_file
                        .get_or_init(|| lorefile::claims_in_file(memory))
                        .contains(&standing.id)
        };
        let mut verified = Verified {
            counts: is_stale
                && !is_excused()
                && (standing.state.is_live() || claim.stands_in)
                && before != Some(Freshness::Stale),
            claim,
            changes,
            check: None,
            check_failure: None,
        };
        if let Some(command) = verified
            .claim
            .test
            .clone()
            .filter(|_| request.run && verified.claim.freshness != Freshness::Elsewhere)
        {
            if !check::is_allowed(&memory.git, &command) {
                verified.check = Some(Check::NotAllowed);
                not_run.insert(command);
            } else if !memory.dry_run {
                if !ran.contains_key(&command) {
                    ran.insert(
                        command.clone(),
                        check::run(&memory.git, &memory.current_dir, &command)?,
                    );
                }
                verified.check_failure = ran[&command].as_ref().map(|failure| {
                    format!("{}\n{}", failure.how, failure.output).trim().to_owned()
                });
                verified.check = Some(if verified.check_failure.is_some() {
                    Check::Failed
                } else {
                    Check::Passed
                });
            }
        }
        claims.push(verified);
        Ok(())
    })?;
    claims.sort_by(|one, other| one.claim.order().cmp(&other.claim.order()));
    let stale = claims.iter().filter(|verified| verified.counts).count();
    let judged = claims
        .iter()
        .filter(|verified| matches!(verified.claim.freshness, Freshness::Fresh | Freshness::Stale))
        .count();
    let failed_checks = claims.iter().filter(|verified| verified.check_failure.is_some()).count();
    let skipped_checks = claims.iter().filter(|it| it.check == Some(Check::NotAllowed)).count();
    let passes = failed_checks == 0
        && (skipped_checks == 0 || !request.require_checks)
        && stale as f64 * 100.0
            <= request.max_stale.unwrap_or(memory.git.settings().max_stale) * judged as f64;
    Ok(Verification {
        claims,
        stale,
        failed_checks,
        skipped_checks,
        passes,
        notices: not_run.into_iter().map(Notice::CheckNotRun).collect(),
    })
}

/// Judges where this change branched off, so that later work on the base is not taken for it.
pub fn checker_at_base<'a>(memory: &'a Memory, base: &str) -> Result<Checker<'a>> {
    let commit = memory.git.resolve_commit(base).ok_or_else(|| {
        Error::not_found(format!("`{}` is no commit of the code", one_line(base)))
            .with_hint("in a shallow clone, fetch it first: `git fetch --depth=1 origin BRANCH`")
    })?;
    let fork = memory.git.head().and_then(|head| memory.git.merge_base(head, commit));
    Ok(memory.checker_of(Code::at(&memory.git, fork.or(Some(commit)))))
}

fn each_selected(
    memory: &Memory,
    scope: &Scope,
    request: &Request,
    visit: &mut dyn FnMut(&Key, &Standing) -> Result<()>,
) -> Result<()> {
    let view = memory.view(scope)?;
    if !request.ids.is_empty() {
        let ids: Vec<&str> = request.ids.iter().map(String::as_str).collect();
        for address in BTreeSet::from_iter(memory.find_claims(scope, &ids)?) {
            let key = view.key(address.key)?;
            visit(&key, address.standing(&key)?)?;
        }
        return Ok(());
    }
    let keys = match request.otherwise {
        Some(Selection::All) => view.all_keys()?,
        _ => {
            let catalog = Catalog::open(&view)?;
            catalog.keys(Tag::Perishable)?.into_iter().chain(catalog.keys(Tag::Tested)?).collect()
        }
    };
    let checker = memory.checker_for(scope)?;
    keys.into_iter().try_for_each(|id| {
        view.key(id).and_then(|key| {
            key.live().chain(checker.stand_ins(&key)).try_for_each(|standing| visit(&key, standing))
        })
    })
}

/// Re-anchors stale claims. Unless it is named, one whose lines stated it and no longer do is left.
fn accept_stale(memory: &Memory, request: &Request) -> Result<Change> {
    let is_named = !request.ids.is_empty();
    let mut change = Change::default();
    for Verified { claim, changes, .. } in judge(memory, &Scope::default(), request)?.claims {
        let id = claim.id.short();
        let old: Vec<&str> = changes.iter().map(|change| change.old.as_str()).collect();
        let new: Vec<&str> = changes.iter().filter_map(|change| change.new.as_deref()).collect();
        let is_unsaid =
            is_unsaid(&Claim::new(&claim.subject, &claim.predicate, &claim.object)?, &old, &new);
        if is_unsaid && memory.caller.agent().is_none() {
            let outcome = if is_named { Notice::RenewedOnWord } else { Notice::NotRenewed };
            change.notices.push(outcome(claim.id));
        }
        if is_named || claim.freshness == Freshness::Stale && !is_unsaid {
            match renew::accept(memory, &claim.id.to_string(), None) {
                Err(error) if !is_named => {
                    change.notices.push(Notice::Skipped(format!("claim {id}"), error))
                }
                accepted => change.absorb(accepted?),
            }
        }
    }
    Ok(change)
}

/// Records that the caller found the claims to hold, or not to.
fn witness(memory: &Memory, request: &Request, kind: Kind) -> Result<Change> {
    let reason = checked_text(Field::REASON, request.reason.as_deref())?;
    let finding = if kind == Kind::Held { Body::Held } else { Body::Contradicted };
    let mut addresses = Vec::new();
    each_selected(memory, &Scope::default(), request, &mut |_, standing| {
        addresses.push(Address { key: standing.claim.key(), claim: standing.id });
        Ok(())
    })?;
    let (committed, repeats) = memory.transact(&memory.own_ref(), &[], |transaction| {
        let mut witnessed: Vec<Claim> = Vec::new();
        for address in &addresses {
            let key = transaction.key(address.key)?;
            let target = address.standing(&key)?;
            let version = evidence_version(&key, target);
            let event = memory.event(finding(Witnessed { reason: reason.clone(), version }))?;
            if !is_repeat(&key, target, &event) {
                transaction.record(&target.claim, event)?;
                witnessed.push(target.claim.as_ref().clone());
            }
        }
        let verb = if kind == Kind::Held { "Confirm" } else { "Contradict" };
        Ok((Message::about(verb, witnessed.iter()), addresses.len() - witnessed.len()))
    })?;
    let notice = Notice::AlreadyWitnessed(repeats);
    Ok(Change::new(committed, &memory.checker()).with_notices((repeats > 0).then_some(notice)))
}

/// Whether the witness's last word on the same evidence was the same.
fn is_repeat(key: &Key, target: &Standing, report: &Event) -> bool {
    fn matter(event: &Event) -> Option<(Option<&str>, &Option<String>)> {
        match &event.body {
            Body::Held(seen) | Body::Contradicted(seen) => {
                Some((event.writer.witness(), &seen.version))
            }
            _ => None,
        }
    }
    let mut earlier = key.events_about(Some(target.id)).filter(|(id, _)| key.is_in_force(id));
    let last = earlier.rfind(|(_, other)| matter(other) == matter(report));
    last.is_some_and(|(_, last)| last.kind() == report.kind())
}

/// A hash of the claim's newest anchors, or `None` if it has none.
pub fn evidence_version(key: &Key, standing: &Standing) -> Option<String> {
    let anchors = key
        .latest(standing, |event| Some(&event.evidence).filter(|evidence| !evidence.is_empty()))?;
    let described: Vec<_> = anchors
        .iter()
        .map(|anchor| {
            [
                Some(&anchor.path),
                anchor.symbol.as_ref(),
                anchor.snippet.as_ref(),
                anchor.digest.as_ref(),
            ]
        })
        .collect();
    Some(blake3::hash(&serde_json::to_vec(&described).ok()?).to_hex()[..16].to_owned())
}

fn line_change(located: &Located, code: &Code<'_>) -> Option<LineChange> {
    let drift = Successor::of(located, code);
    let (new_start, new) = drift.map(|drift| (drift.start, drift.text)).unzip();
    Some(LineChange {
        path: located.path.clone(),
        old_start: located.start,
        old: located.snippet.clone()?,
        new_start,
        new,
    })
}
