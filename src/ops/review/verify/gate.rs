//! Judging claims by the code and by their checks, and whether enough of them hold.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;

use super::dealt_with::FileChange;
use super::request::{Request, each_selected};
use crate::code::anchors::{Checker, Code, Freshness, Located, check};
use crate::error::{Error, Result};
use crate::memory::{ClaimReport, Memory, Notice, Scope, Store};
use crate::model::{ClaimId, Key, Standing};
use crate::ops::import::rules;
use crate::ops::lorefile;
use crate::ops::review::change::Successor;
use crate::step::Step;
use crate::support::text::one_line;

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
    /// It counts, and an edit of its entry in `.lore.md` would deal with it.
    #[serde(skip)]
    pub has_entry: bool,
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

/// One pass over the selected claims.
struct Gate<'a> {
    memory: &'a Memory,
    checker: Checker<'a>,
    /// With a base, only what has gone stale since then counts.
    at_base: Option<Checker<'a>>,
    /// With a base, what the change has done to `.lore.md`.
    file: Option<FileChange>,
    /// The claims in `.lore.md`, which is read only if a proposal is stale.
    in_file: OnceCell<HashSet<ClaimId>>,
    /// Claims may share a check, which runs once.
    ran: HashMap<String, Option<check::Failure>>,
    not_allowed: BTreeSet<String>,
}

pub fn judge(memory: &Memory, scope: &Scope, request: &Request) -> Result<Verification> {
    let at_base = request.base.as_ref().map(|base| checker_at_base(memory, base)).transpose()?;
    let base_commit = at_base.as_ref().and_then(|at_base| at_base.code().commit);
    let mut gate = Gate {
        memory,
        checker: memory.checker_for(scope)?.reading_lines_at(base_commit),
        file: at_base.as_ref().map(|_| FileChange::since(memory, base_commit)),
        at_base,
        in_file: OnceCell::new(),
        ran: HashMap::new(),
        not_allowed: BTreeSet::new(),
    };
    let mut claims = Vec::new();
    if let Some(file) = &gate.file
        && request.ids.is_empty()
    {
        for key in file.only_in_file(&memory.view(scope)?)? {
            claims.extend(key.standings.iter().map(|standing| gate.judge_evidence(&key, standing)));
        }
    }
    each_selected(memory, scope, request, &mut |key, standing| {
        let completed = gate.file.as_ref().and_then(|file| file.completed(key, standing));
        let key = completed.as_ref().unwrap_or(key);
        let mut verified = gate.judge_evidence(key, key.standing(standing.id).unwrap_or(standing));
        if request.run {
            gate.run_check(&mut verified)?;
        }
        claims.push(verified);
        Ok(())
    })?;
    claims.sort_by(|one, other| one.claim.order().cmp(&other.claim.order()));

    let number_of =
        |test: fn(&Verified) -> bool| claims.iter().filter(|verified| test(verified)).count();
    let stale = number_of(|verified| verified.counts);
    let judged = number_of(|verified| {
        matches!(verified.claim.freshness, Freshness::Fresh | Freshness::Stale)
    });
    let failed_checks = number_of(|verified| verified.check_failure.is_some());
    let skipped_checks = number_of(|verified| verified.check == Some(Check::NotAllowed));
    let checks_pass = failed_checks == 0 && (skipped_checks == 0 || !request.require_checks);
    let max_percent = request.max_stale.unwrap_or(memory.project_git().settings().max_stale);
    let passes = checks_pass && stale as f64 * 100.0 <= max_percent * judged as f64;
    let notices = gate.not_allowed.into_iter().map(Notice::CheckNotRun).collect();
    Ok(Verification { claims, stale, failed_checks, skipped_checks, passes, notices })
}

impl Gate<'_> {
    fn judge_evidence(&self, key: &Key, standing: &Standing) -> Verified {
        let mut claim = ClaimReport::new(key, standing, &self.checker);
        let mut before = None;
        if let Some(at_base) = &self.at_base
            && matches!(claim.freshness, Freshness::Stale | Freshness::Elsewhere)
        {
            let then = at_base.judge(key, standing);
            before = Some(then.freshness);
            for (now, then) in claim.evidence.iter_mut().zip(then.evidence) {
                // A shallow history does not show a rename, but the base has the lines at their new path.
                let code = self.checker.code();
                if then.holds && !code.has_path(&now.path) && code.has_path(&then.path) {
                    *now = Located { holds: false, problem: Some("the lines changed"), ..then };
                }
            }
        }
        // What held at the base has been here, even where history is too shallow to show it.
        if before == Some(Freshness::Fresh) {
            claim.freshness = Freshness::Stale;
        }
        let is_stale = claim.freshness == Freshness::Stale;
        let mut changes = Vec::new();
        if is_stale {
            let broken = claim.evidence.iter().filter(|located| !located.holds);
            changes.extend(broken.filter_map(|located| line_change(located, self.checker.code())));
        }
        let counts = is_stale
            && !self.is_excused(key, standing)
            && (standing.state.is_live() || claim.stands_in)
            && (before != Some(Freshness::Stale) || self.is_new_entry(key, standing));
        let has_entry =
            counts && self.file.as_ref().is_some_and(|file| file.has_entry(key, standing));
        Verified { claim, counts, has_entry, changes, check: None, check_failure: None }
    }

    /// Whether the claim will follow its file, or the change has dealt with its entry.
    fn is_excused(&self, key: &Key, standing: &Standing) -> bool {
        let follows_by_itself =
            || !key.is_written(standing) || rules::has_drifted(key, standing, &self.checker);
        if self.at_base.is_some() && follows_by_itself() {
            return true;
        }
        if self.file.as_ref().is_some_and(|file| file.deals_with(key, standing)) {
            return true;
        }
        if !key.is_proposal(standing) {
            return false;
        }
        let in_file = self.in_file.get_or_init(|| lorefile::claims_in_file(self.memory));
        !in_file.contains(&standing.id)
    }

    /// The lines of a note that the change itself brings were never at the base, or not as cited.
    fn is_new_entry(&self, key: &Key, standing: &Standing) -> bool {
        self.file.as_ref().is_some_and(|file| file.adds(key, standing))
    }

    fn run_check(&mut self, verified: &mut Verified) -> Result<()> {
        let memory = self.memory;
        let Some(command) = &verified.claim.test else { return Ok(()) };
        if verified.claim.freshness == Freshness::Elsewhere {
            return Ok(());
        }
        if !check::is_allowed(memory.project_git(), command) {
            verified.check = Some(Check::NotAllowed);
            self.not_allowed.insert(command.clone());
            return Ok(());
        }
        if memory.dry_run {
            return Ok(());
        }
        if !self.ran.contains_key(command) {
            let failure = check::run(memory.project_git(), &memory.current_dir, command)?;
            self.ran.insert(command.clone(), failure);
        }
        match &self.ran[command] {
            None => verified.check = Some(Check::Passed),
            Some(failure) => {
                let report = format!("{}\n{}", failure.how, failure.output);
                verified.check = Some(Check::Failed);
                verified.check_failure = Some(report.trim().to_owned());
            }
        }
        Ok(())
    }
}

/// Judges where this change branched off, so that later work on the base is not taken for it.
pub fn checker_at_base<'a>(memory: &'a Memory, base: &str) -> Result<Checker<'a>> {
    // What is said about a change goes into a pull request.
    if memory.store != Store::Project {
        return Err(Error::denied("a report on a change holds only the team's notes")
            .with_steps("to see your own, drop {}", [Step::Flag("base")]));
    }
    let commit = memory.project_git().resolve_commit(base).ok_or_else(|| {
        Error::not_found(format!("`{}` is no commit of the code", one_line(base)))
            .with_hint("in a shallow clone, fetch it first: `git fetch --depth=1 origin BRANCH`")
    })?;
    let fork =
        memory.project_git().head().and_then(|head| memory.project_git().merge_base(head, commit));
    Ok(memory.checker_of(Code::checked_out_at(memory.project_git(), fork.or(Some(commit)))))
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
