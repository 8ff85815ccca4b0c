//! Whether memory helps: sessions that got nothing from the hook, against those that did.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::error::Result;
use crate::memory::Memory;
use crate::ops::usage::calls;
use crate::ops::usage::holdout;
use crate::sessions::{Kind, SessionRow, Store};

const MEASURES: [&str; 4] =
    ["tool calls", "tokens", "failed commands", "files read before the first edit"];
const LEAST_SESSIONS: usize = 10;
/// For 98.75% on each of four measures, so that all four hold together 95% of the time.
const NORMAL_QUANTILE: f64 = 2.498;
const BYTES_PER_TOKEN: f64 = 4.0;

#[derive(Serialize)]
pub struct Comparison {
    pub served: usize,
    pub held_out: usize,
    pub measures: Vec<Effect>,
}

#[derive(Serialize)]
pub struct Effect {
    pub measure: &'static str,
    /// With memory against without: the estimate, and the ends of its interval.
    pub ratio: Option<[f64; 3]>,
    /// `fewer`, `more` or `undecided`.
    pub verdict: &'static str,
}

/// `None` if no session has started under `lore.holdout`.
pub(super) fn compare(memory: &Memory) -> Result<Option<Comparison>> {
    let (assigned, store) = (holdout::assignments(memory)?, Store::open_or_empty()?);
    let mut groups: [Vec<[f64; 4]>; 2] = Default::default();
    for (session, is_held_out) in &assigned {
        for row in store.sessions_named(session)? {
            groups[usize::from(*is_held_out)].push(measure(&store, row)?);
        }
    }
    let column =
        |group: usize, at: usize| groups[group].iter().map(|it| it[at]).collect::<Vec<_>>();
    let measures = MEASURES
        .iter()
        .enumerate()
        .map(|(at, name)| effect(name, &column(0, at), &column(1, at)))
        .collect();
    Ok((!assigned.is_empty()).then_some(Comparison {
        served: groups[0].len(),
        held_out: groups[1].len(),
        measures,
    }))
}

fn measure(store: &Store, session: SessionRow) -> Result<[f64; 4]> {
    let (mut counts, mut read, mut has_edited) = ([0.0; 4], BTreeSet::new(), false);
    store.each_in_session(session, |message| {
        counts[1] += message.text.len() as f64 / BYTES_PER_TOKEN;
        if message.kind == Kind::Call {
            counts[0] += 1.0;
            has_edited |= calls::is_edit(&message);
            read.extend(calls::paths_read(&message).into_iter().filter(|_| !has_edited));
        }
        counts[2] += f64::from(u8::from(message.kind == Kind::Result && has_failed(&message.text)));
        Ok(())
    })?;
    counts[3] = read.len() as f64;
    Ok(counts)
}

/// Harnesses give a command's exit code at the start of its output, or at the end.
fn has_failed(output: &str) -> bool {
    let ends = output.lines().take(6).chain(output.lines().rev().take(4)).map(str::to_lowercase);
    ends.into_iter().any(|line| {
        let code = ["exit code", "exited with code"].iter().find_map(|mark| line.split_once(mark));
        code.is_some_and(|(_, code)| {
            code.trim_start_matches([' ', ':'])
                .starts_with(|c: char| c.is_ascii_digit() && c != '0')
        })
    })
}

/// Welch's interval on logarithms, since a few long sessions would rule a plain mean.
fn effect(measure: &'static str, served: &[f64], held_out: &[f64]) -> Effect {
    let summary = |values: &[f64]| {
        let (logs, number) = (values.iter().map(|it| it.ln_1p()), values.len() as f64);
        let mean = logs.clone().sum::<f64>() / number;
        (mean, logs.map(|it| (it - mean).powi(2)).sum::<f64>() / (number - 1.0) / number)
    };
    let smaller = served.len().min(held_out.len());
    let ratio = (smaller >= LEAST_SESSIONS).then(|| {
        let ((with, one), (without, other), z) =
            (summary(served), summary(held_out), NORMAL_QUANTILE);
        // Student's quantile, by the first terms of its series.
        let freedom = (smaller - 1) as f64;
        let t = z
            + (z.powi(3) + z) / (4.0 * freedom)
            + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * freedom.powi(2));
        let margin = t * (one + other).sqrt();
        [0.0, -margin, margin].map(|shift| (with - without + shift).exp())
    });
    let verdict = match ratio {
        Some([_, _, most]) if most < 0.999 => "fewer",
        Some([_, least, _]) if least > 1.001 => "more",
        _ => "undecided",
    };
    Effect { measure, ratio, verdict }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 1,000 experiments decide, with 80 sessions served and 20 held out.
    fn decided(factor: f64) -> usize {
        let mut chance = fastrand::Rng::with_seed(1);
        let mut sessions = |number, factor: f64| -> Vec<f64> {
            let normal = |_| (0..12).map(|_| chance.f64()).sum::<f64>() - 6.0;
            (0..number).map(normal).map(|it| (40.0 * factor * (0.6 * it).exp()).round()).collect()
        };
        (0..1000)
            .filter(|_| {
                effect("", &sessions(80, factor), &sessions(20, 1.0)).verdict != "undecided"
            })
            .count()
    }

    #[test]
    fn a_planted_effect_is_found_and_an_absent_one_is_not() {
        assert!(decided(0.5) >= 900, "{}", decided(0.5));
        assert!(decided(1.0) <= 20, "{}", decided(1.0));
        assert_eq!(effect("", &[1.0; 9], &[99.0; 50]).verdict, "undecided");
    }
}
