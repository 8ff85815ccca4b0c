//! Testing a judge on the repository's own claims, as they are and with one thing changed.

use std::collections::BTreeMap;

use serde::Serialize;

use super::case::{self, CASES_PER_JOB, Case, Verdict, judge_id};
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
    let (batches, mut result) =
        (batches(memory)?, Calibration { cases: CASES, ..Calibration::default() });
    model::require_runs(memory, JOBS)?;
    for (batch, number) in batches.into_iter().zip(1..) {
        progress(&format!("part {number} of {JOBS}"));
        let (cases, truths): (Vec<Case>, Vec<Verdict>) = batch.into_iter().unzip();
        let answer = model::ask(memory, command, &case::job(String::new(), &cases).prompt)?;
        let entries = answer::entries(&answer, "verdicts")?;
        for ((case, truth), number) in cases.iter().zip(truths).zip(1..) {
            let verdict =
                case.ruling(number, &entries).map_or(Verdict::CannotTell, |it| it.verdict);
            result.right += usize::from(verdict == truth);
            result.false_confirmed += usize::from((verdict, truth) == (Verdict::Yes, Verdict::No));
            result.undecided += usize::from(verdict == Verdict::CannotTell);
        }
    }
    result.passed = result.right >= LEAST_RIGHT && result.false_confirmed == 0;
    let judge =
        Judge { is_calibrated: result.passed, verdicts: CASES, undecided: result.undecided };
    // A judge that has passed starts with a clean record.
    let judge = if result.passed { Judge { verdicts: 0, undecided: 0, ..judge } } else { judge };
    Ledger::update(memory, |ledger| ledger.judges.extend([(judge_id(command), judge)]))?;
    Ok(result)
}

/// A claim and its mutation are never in one batch, where one would give the other away.
fn batches(memory: &Memory) -> Result<Vec<Vec<(Case, Verdict)>>> {
    let known = true_claims(memory)?;
    let mut pairs = Vec::new();
    for (claim, code) in &known {
        let others = known.iter().filter(|(other, _)| other.predicate == claim.predicate);
        pairs.extend(mutated(claim, code, others).map(|wrong| (claim, wrong, code)));
        if pairs.len() == CASES / 2 {
            let mut batches: Vec<Vec<_>> = (0..JOBS).map(|_| Vec::new()).collect();
            for (at, (claim, wrong, code)) in pairs.into_iter().enumerate() {
                batches[at % JOBS].push((Case::Holds(claim.clone(), code.clone()), Verdict::Yes));
                batches[(at + 1) % JOBS].push((Case::Holds(wrong, code.clone()), Verdict::No));
            }
            batches.iter_mut().for_each(|batch| fastrand::shuffle(batch));
            return Ok(batches);
        }
    }
    Err(Error::input(format!(
        "calibration needs {} fresh claims that their code bears out, and there are {}",
        CASES / 2,
        pairs.len()
    ))
    .with_steps("add some with {}", [Step::Run("ingest".into())]))
}

/// Fresh, accepted claims with their code. The predicates take turns, so that no one kind fills the test.
fn true_claims(memory: &Memory) -> Result<Vec<(Claim, String)>> {
    let (view, checker) = (View::of_main(&memory.git)?, memory.checker());
    let catalog = Catalog::open(&view)?;
    let mut keys = Vec::from_iter(catalog.keys(Tag::Perishable)?);
    fastrand::shuffle(&mut keys);
    let (mut found, mut turns) = (Vec::new(), BTreeMap::<String, usize>::new());
    for id in keys.into_iter().take(SAMPLE) {
        let key = view.key(id)?;
        for standing in key.live().filter(|it| it.state.is_accepted() && !key.is_unreviewed(it)) {
            let report = ClaimReport::new(&key, standing, &checker);
            let case = (report.freshness == Freshness::Fresh)
                .then(|| Case::holds(&report, checker.code()));
            if let Some(Case::Holds(claim, code)) = case.flatten()
                && (is_prose(&claim) && key.is_written(standing) || is_shown(&claim, &code))
            {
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
    let (text, code) = (format!("{name} {}", claim.object).to_lowercase(), code.to_lowercase());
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
    let (in_code, in_heading) = (tokens(lines), tokens(heading));
    let is_name = |word: &str| {
        word.len() > 2
            && word.starts_with(char::is_alphabetic)
            && (!is_prose(claim)
                || word.contains('_')
                || word.chars().skip(1).any(char::is_uppercase))
    };
    let names = others.flat_map(|(other, code)| {
        tokens(&other.object)
            .into_iter()
            .chain(tokens(&other.subject))
            .filter(|it| code.contains(it))
    });
    let mut names: Vec<&str> = names
        .filter(|it| is_name(it) && !code.to_lowercase().contains(&it.to_lowercase()))
        .collect();
    fastrand::shuffle(&mut names);
    let substitute = |word: &str| match word.starts_with(|c: char| c.is_ascii_digit()) {
        true => (2..10).map(|digit| format!("{digit}{word}")).find(|it| !code.contains(it)),
        false => names.first().filter(|_| is_name(word)).map(|name| (*name).to_owned()),
    };
    let changed = |text: &str| {
        let mut shared = tokens(text)
            .into_iter()
            .rev()
            .filter(|it| in_code.contains(it) && !in_heading.contains(it));
        shared.find_map(|word| Some(text.replace(word, &substitute(word)?)))
    };
    let in_subject = || Some(Claim { subject: changed(&claim.subject)?, ..claim.clone() });
    changed(&claim.object).map(|object| Claim { object, ..claim.clone() }).or_else(in_subject)
}
