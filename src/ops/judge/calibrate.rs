//! Testing a judge on the repository's own claims, as they are and with one thing changed.

use std::collections::BTreeMap;

use serde::Serialize;

use super::case::{self, CASES_PER_JOB, Case, JudgeVerdict, judge_id};
use crate::code::anchors::Freshness;
use crate::code::anchors::drift::tokens;
use crate::error::{Error, Result};
use crate::memory::{ClaimReport, Memory};
use crate::model::Claim;
use crate::ops::jobs::ledger::{Judge, Ledger};
use crate::ops::jobs::{self, answer, model};
use crate::search::index::{Catalog, Tag, is_prose};
use crate::step::Step;
use crate::store::View;

const JOBS: usize = 5;
const CASES: usize = JOBS * CASES_PER_JOB;
/// Each true claim gives two cases: itself, and its mutation.
const PAIRS: usize = CASES / 2;
const LEAST_RIGHT: usize = CASES * 9 / 10;
/// How many claims are looked at, to draw the cases from.
const SAMPLE: usize = 600;

#[derive(Default, Serialize)]
pub struct Calibration {
    pub cases: usize,
    pub right: usize,
    pub false_confirmed: usize,
    pub undecided: usize,
    pub passed: bool,
}

pub fn calibrate(memory: &Memory, command: &str, progress: &dyn Fn(&str)) -> Result<Calibration> {
    let _turn = jobs::take_turn(memory)?;
    let batches = batches(memory)?;
    let mut result = Calibration { cases: CASES, ..Calibration::default() };
    model::require_runs(memory, JOBS)?;
    for (batch, number) in batches.into_iter().zip(1..) {
        progress(&format!("part {number} of {JOBS}"));
        let (cases, truths): (Vec<Case>, Vec<JudgeVerdict>) = batch.into_iter().unzip();
        let answer = model::ask(memory, command, &case::job(String::new(), &cases).prompt)?;
        let entries = answer::entries(&answer, "verdicts")?;
        for ((case, truth), number) in cases.iter().zip(truths).zip(1..) {
            let verdict = case
                .ruling(number, &entries)
                .map_or(JudgeVerdict::CannotTell, |ruling| ruling.verdict);
            result.right += usize::from(verdict == truth);
            result.false_confirmed +=
                usize::from(verdict == JudgeVerdict::Yes && truth == JudgeVerdict::No);
            result.undecided += usize::from(verdict == JudgeVerdict::CannotTell);
        }
    }
    result.passed = result.right >= LEAST_RIGHT && result.false_confirmed == 0;
    let judge = if result.passed {
        // A judge that has passed starts with a clean record.
        Judge { is_calibrated: true, verdicts: 0, undecided: 0 }
    } else {
        Judge { is_calibrated: false, verdicts: CASES, undecided: result.undecided }
    };
    Ledger::update(memory, |ledger| {
        ledger.judges.insert(judge_id(command), judge);
    })?;
    Ok(result)
}

/// A claim and its mutation are never in one batch, where one would give the other away.
fn batches(memory: &Memory) -> Result<Vec<Vec<(Case, JudgeVerdict)>>> {
    let known = true_claims(memory)?;
    let mut pairs = Vec::new();
    for (claim, code) in &known {
        let others = known.iter().filter(|(other, _)| other.predicate == claim.predicate);
        if let Some(wrong) = mutated(claim, code, others) {
            pairs.push((claim, wrong, code));
        }
        if pairs.len() == PAIRS {
            break;
        }
    }
    if pairs.len() < PAIRS {
        let cause = format!(
            "calibration needs {PAIRS} fresh claims that their code bears out, and there are {}",
            pairs.len()
        );
        return Err(
            Error::input(cause).with_steps("add some with {}", [Step::Run("ingest".into())])
        );
    }
    let mut batches: Vec<Vec<_>> = (0..JOBS).map(|_| Vec::new()).collect();
    for (at, (claim, wrong, code)) in pairs.into_iter().enumerate() {
        batches[at % JOBS].push((Case::Holds(claim.clone(), code.clone()), JudgeVerdict::Yes));
        batches[(at + 1) % JOBS].push((Case::Holds(wrong, code.clone()), JudgeVerdict::No));
    }
    for batch in &mut batches {
        fastrand::shuffle(batch);
    }
    Ok(batches)
}

/// Fresh, accepted claims with their code. The predicates take turns, so that no one kind fills the test.
fn true_claims(memory: &Memory) -> Result<Vec<(Claim, String)>> {
    let view = View::of_main(&memory.git)?;
    let checker = memory.checker();
    let catalog = Catalog::open(&view)?;
    let mut keys = Vec::from_iter(catalog.keys(Tag::Perishable)?);
    fastrand::shuffle(&mut keys);
    let mut found = Vec::new();
    let mut turns = BTreeMap::<String, usize>::new();
    for id in keys.into_iter().take(SAMPLE) {
        let key = view.key(id)?;
        for standing in key.live() {
            if !standing.state.is_accepted() || key.is_unreviewed(standing) {
                continue;
            }
            let report = ClaimReport::new(&key, standing, &checker);
            if report.freshness != Freshness::Fresh {
                continue;
            }
            let Some(Case::Holds(claim, code)) = Case::holds(&report, checker.code()) else {
                continue;
            };
            let is_note = is_prose(&claim) && key.is_written(standing);
            if is_note || is_shown(&claim, &code) {
                let turn = turns.entry(claim.predicate.clone()).or_default();
                *turn += 1;
                found.push((*turn, (claim, code)));
            }
        }
    }
    found.sort_by_key(|(turn, _)| *turn);
    Ok(found.into_iter().map(|(_, claim)| claim).collect())
}

/// A route's prefix or a job's name may stand far from its line, and then no judge could tell.
fn is_shown(claim: &Claim, code: &str) -> bool {
    let name = claim.subject.split_once(':').map_or(claim.subject.as_str(), |(_, name)| name);
    let text = format!("{name} {}", claim.object).to_lowercase();
    let code = code.to_lowercase();
    text.split(|c: char| !c.is_alphanumeric()).all(|word| code.contains(word))
}

/// The claim with one number or name changed, which its code has, to one that the code lacks.
fn mutated<'a>(
    claim: &Claim,
    code: &str,
    others: impl Iterator<Item = &'a (Claim, String)>,
) -> Option<Claim> {
    // The first line names the file, which many claims repeat.
    let (heading, lines) = code.split_once('\n')?;
    let in_code = tokens(lines);
    let in_heading = tokens(heading);
    let mut names = foreign_names(claim, code, others);
    fastrand::shuffle(&mut names);
    let substitute = |word: &str| {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            (2..10).map(|digit| format!("{digit}{word}")).find(|number| !code.contains(number))
        } else if is_name(word, claim) {
            names.first().map(|name| (*name).to_owned())
        } else {
            None
        }
    };
    let changed = |text: &str| {
        let last_first = tokens(text).into_iter().rev();
        let mut shared =
            last_first.filter(|word| in_code.contains(word) && !in_heading.contains(word));
        shared.find_map(|word| Some(text.replace(word, &substitute(word)?)))
    };
    if let Some(object) = changed(&claim.object) {
        return Some(Claim { object, ..claim.clone() });
    }
    let subject = changed(&claim.subject)?;
    Some(Claim { subject, ..claim.clone() })
}

/// The names that other claims share with their own code, and that this claim's code lacks.
fn foreign_names<'a>(
    claim: &Claim,
    code: &str,
    others: impl Iterator<Item = &'a (Claim, String)>,
) -> Vec<&'a str> {
    let code = code.to_lowercase();
    let mut names = Vec::new();
    for (other, other_code) in others {
        for word in tokens(&other.object).into_iter().chain(tokens(&other.subject)) {
            if other_code.contains(word)
                && is_name(word, claim)
                && !code.contains(&word.to_lowercase())
            {
                names.push(word);
            }
        }
    }
    names
}

/// In prose, only its spelling tells a name from a plain word.
fn is_name(word: &str, claim: &Claim) -> bool {
    word.len() > 2
        && word.starts_with(char::is_alphabetic)
        && (!is_prose(claim) || word.contains('_') || word.chars().skip(1).any(char::is_uppercase))
}
