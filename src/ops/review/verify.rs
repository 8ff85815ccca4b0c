//! Checking claims against the code, and recording what witnesses found.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::queue::Successor;
use super::renew;
use crate::error::{Error, Result};
use crate::evidence::{Checker, Code, Freshness, Located, check, states};
use crate::index::{Catalog, Tag};
use crate::memory::lookup::Address;
use crate::memory::{Change, ClaimReport, Memory, Scope};
use crate::model::{Claim, Event, Field, Key, Kind, Standing};
use crate::ops::claims::write::checked_text;
use crate::store::Message;
use crate::support::text::{count, one_line, shell_word};

#[derive(Debug, Clone, Copy)]
pub enum Selection<'a> {
    Named(&'a [&'a str]),
    /// Every live claim that has evidence, an end date or a check.
    Checkable,
    All,
}

#[derive(Debug, Default)]
pub struct Options<'a> {
    /// Count only what has gone stale since this commit of the code.
    pub base: Option<&'a str>,
    pub run: bool,
    /// The percentage of claims that may be stale. The default is `lore.maxStale`, or else none.
    pub max_stale: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct Verification {
    pub claims: Vec<Verified>,
    /// The stale claims that count against the gate.
    pub stale: usize,
    pub failed_checks: usize,
    pub passes: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Verified {
    #[serde(flatten)]
    pub claim: ClaimReport,
    /// It is stale and, if there is a base, this change made it so.
    pub counts: bool,
    pub changes: Vec<LineChange>,
    /// With `--run`: `passed`, `failed` or `not allowed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<&'static str>,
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

pub fn verify(
    memory: &Memory,
    scope: &Scope,
    selection: Selection<'_>,
    options: &Options<'_>,
) -> Result<Verification> {
    let checker = memory.checker_for(scope)?;
    let at_base = options.base.map(|base| checker_at_base(memory, base)).transpose()?;
    let (mut claims, mut notices) = (Vec::new(), BTreeSet::new());
    let mut ran: HashMap<String, Option<check::Failure>> = HashMap::new();
    each_selected(memory, scope, selection, &mut |key, standing| {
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
        let mut verified = Verified {
            counts: is_stale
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
            .filter(|_| options.run && verified.claim.freshness != Freshness::Elsewhere)
        {
            if !check::is_allowed(&memory.git, &command) {
                verified.check = Some("not allowed");
                notices.insert(format!(
                    "a check was not run; if you trust it, run `git lore allow {}`",
                    shell_word(&command)
                ));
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
                verified.check =
                    Some(if verified.check_failure.is_some() { "failed" } else { "passed" });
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
    let passes = failed_checks == 0
        && stale as f64 * 100.0
            <= options.max_stale.unwrap_or(memory.git.settings().max_stale) * judged as f64;
    Ok(Verification {
        claims,
        stale,
        failed_checks,
        passes,
        notices: notices.into_iter().collect(),
    })
}

/// Judges where this change branched off, so that later work on the base is not taken for it.
fn checker_at_base<'a>(memory: &'a Memory, base: &str) -> Result<Checker<'a>> {
    let commit = memory.git.resolve_commit(base).ok_or_else(|| {
        Error::not_found(format!("`{}` is no commit of the code", one_line(base)))
            .with_hint("in a shallow clone, fetch it first: `git fetch --depth=1 origin BRANCH`")
    })?;
    Ok(Checker::new(
        Code::at(&memory.git, memory.git.merge_base_with_head(commit).or(Some(commit))),
        memory.now,
    ))
}

fn each_selected(
    memory: &Memory,
    scope: &Scope,
    selection: Selection<'_>,
    visit: &mut dyn FnMut(&Key, &Standing) -> Result<()>,
) -> Result<()> {
    let view = memory.view(scope)?;
    let keys = match selection {
        Selection::Named(ids) => {
            let addresses: BTreeSet<Address> =
                memory.find_claims(scope, ids)?.into_iter().collect();
            return addresses.iter().try_for_each(|address| {
                view.key(address.key).and_then(|key| visit(&key, address.standing(&key)?))
            });
        }
        Selection::All => view.all_keys()?,
        Selection::Checkable => {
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
pub fn accept_stale(memory: &Memory, selection: Selection<'_>) -> Result<Change> {
    let is_named = matches!(selection, Selection::Named(_));
    let mut change = Change::default();
    for Verified { claim, changes, .. } in
        verify(memory, &Scope::default(), selection, &Options::default())?.claims
    {
        let id = claim.id.short();
        let says = |lines: Option<&String>| lines.is_some_and(|lines| states(lines, &claim.object));
        let is_unsaid = changes.iter().any(|change| says(Some(&change.old)))
            && !changes.iter().any(|change| says(change.new.as_ref()));
        if is_unsaid {
            let outcome = if is_named {
                "it now rests on your word"
            } else {
                "supersede it, or name its id to accept it all the same"
            };
            change.notices.extend(
                memory
                    .caller
                    .agent()
                    .is_none()
                    .then(|| format!("the lines no longer state claim {id}; {outcome}")),
            );
        }
        if is_named || claim.freshness == Freshness::Stale && !is_unsaid {
            match renew::accept(memory, &claim.id.to_string(), None) {
                Err(error) if !is_named => change.notices.push(format!("claim {id}: {error}")),
                accepted => change.absorb(accepted?),
            }
        }
    }
    Ok(change)
}

/// Records that the caller found the claims to hold, or not to.
pub fn witness(
    memory: &Memory,
    selection: Selection<'_>,
    kind: Kind,
    reason: Option<&str>,
) -> Result<Change> {
    let event = Event { reason: checked_text(Field::REASON, reason)?, ..memory.event(kind)? };
    let mut addresses = Vec::new();
    each_selected(memory, &Scope::default(), selection, &mut |_, standing| {
        addresses.push(Address { key: standing.claim.key(), claim: standing.id });
        Ok(())
    })?;
    let (committed, repeats) = memory.transact(&memory.own_ref(), &[], |transaction| {
        let mut witnessed: Vec<Claim> = Vec::new();
        for address in &addresses {
            let key = transaction.key(address.key)?;
            let target = address.standing(&key)?;
            let event = Event { version: evidence_version(&key, target), ..event.clone() };
            let witness = |event: &Event| {
                (event.session.clone().or(event.author.clone()), event.version.clone())
            };
            let mut earlier = key.events().filter(|(id, other)| {
                other.claim == Some(target.id)
                    && matches!(other.kind, Kind::Held | Kind::Contradicted)
                    && key.is_in_force(id)
            });
            if earlier
                .rfind(|(_, other)| witness(other) == witness(&event))
                .is_none_or(|(_, last)| last.kind != kind)
            {
                transaction.record(&target.claim, event)?;
                witnessed.push(target.claim.as_ref().clone());
            }
        }
        let verb = if kind == Kind::Held { "Confirm" } else { "Contradict" };
        Ok((Message::about(verb, witnessed.iter()), addresses.len() - witnessed.len()))
    })?;
    let notice = format!(
        "you have said so of {} already, and the evidence is the same",
        count(repeats, "claim")
    );
    Ok(Change::new(committed, &memory.checker()).with_notices((repeats > 0).then_some(notice)))
}

/// A hash of the claim's newest anchors, or `None` if it has none.
fn evidence_version(key: &Key, standing: &Standing) -> Option<String> {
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
    let (new_start, new) = drift.map(|drift| (drift.place.start, drift.text)).unzip();
    Some(LineChange {
        path: located.path.clone(),
        old_start: located.start,
        old: located.snippet.clone()?,
        new_start,
        new,
    })
}
