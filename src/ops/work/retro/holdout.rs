//! Whether memory helps: sessions that got nothing from the hook, against those that did.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::error::Result;
use crate::memory::Memory;
use crate::ops::usage::calls;
use crate::ops::usage::holdout;
use crate::sessions::{Kind, SessionRow, Store};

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

/// What one session took.
#[derive(Default)]
struct SessionCost {
    tool_calls: f64,
    tokens: f64,
    failed_commands: f64,
    files_read_first: f64,
}

/// `None` if no session has started under `lore.holdout`.
pub(super) fn compare(memory: &Memory) -> Result<Option<Comparison>> {
    let assigned = holdout::assignments(memory)?;
    let store = Store::open_or_empty()?;
    if assigned.is_empty() {
        return Ok(None);
    }
    let mut served = Vec::new();
    let mut held_out = Vec::new();
    for (session, is_held_out) in &assigned {
        let group = if *is_held_out { &mut held_out } else { &mut served };
        for row in store.sessions_named(session)? {
            group.push(cost_of(&store, row)?);
        }
    }
    let effect_on = |measure, figure: fn(&SessionCost) -> f64| {
        let figures = |group: &[SessionCost]| group.iter().map(figure).collect::<Vec<_>>();
        effect(measure, &figures(&served), &figures(&held_out))
    };
    let measures = vec![
        effect_on("tool calls", |cost| cost.tool_calls),
        effect_on("tokens", |cost| cost.tokens),
        effect_on("failed commands", |cost| cost.failed_commands),
        effect_on("files read before the first edit", |cost| cost.files_read_first),
    ];
    Ok(Some(Comparison { served: served.len(), held_out: held_out.len(), measures }))
}

fn cost_of(store: &Store, session: SessionRow) -> Result<SessionCost> {
    let mut cost = SessionCost::default();
    let mut read_first = BTreeSet::new();
    let mut has_edited = false;
    store.each_in_session(session, |message| {
        cost.tokens += message.text.len() as f64 / BYTES_PER_TOKEN;
        if message.kind == Kind::Call {
            cost.tool_calls += 1.0;
            has_edited |= calls::is_edit(&message);
            if !has_edited {
                read_first.extend(calls::paths_read(&message));
            }
        }
        if message.kind == Kind::Result && has_failed(&message.text) {
            cost.failed_commands += 1.0;
        }
        Ok(())
    })?;
    cost.files_read_first = read_first.len() as f64;
    Ok(cost)
}

/// Harnesses give a command's exit code at the start of its output, or at the end.
fn has_failed(output: &str) -> bool {
    let mut ends = output.lines().take(6).chain(output.lines().rev().take(4));
    ends.any(|line| gives_failing_code(&line.to_lowercase()))
}

fn gives_failing_code(line: &str) -> bool {
    let marked = ["exit code", "exited with code"].iter().find_map(|mark| line.split_once(mark));
    let Some((_, rest)) = marked else { return false };
    rest.trim_start_matches([' ', ':']).starts_with(|c: char| c.is_ascii_digit() && c != '0')
}

fn effect(measure: &'static str, served: &[f64], held_out: &[f64]) -> Effect {
    let ratio = ratio_with_interval(served, held_out);
    let verdict = match ratio {
        Some([_, _, most]) if most < 0.999 => "fewer",
        Some([_, least, _]) if least > 1.001 => "more",
        _ => "undecided",
    };
    Effect { measure, ratio, verdict }
}

/// Welch's interval on logarithms, since a few long sessions would rule a plain mean.
fn ratio_with_interval(served: &[f64], held_out: &[f64]) -> Option<[f64; 3]> {
    let smaller = served.len().min(held_out.len());
    if smaller < LEAST_SESSIONS {
        return None;
    }
    let with = LogMean::of(served);
    let without = LogMean::of(held_out);
    let difference = with.mean - without.mean;
    let margin = students_quantile(smaller - 1) * (with.variance + without.variance).sqrt();
    Some([difference, difference - margin, difference + margin].map(f64::exp))
}

/// The mean of some figures' logarithms, and the variance of that mean.
struct LogMean {
    mean: f64,
    variance: f64,
}

impl LogMean {
    fn of(figures: &[f64]) -> Self {
        let number = figures.len() as f64;
        let logs = figures.iter().map(|figure| figure.ln_1p());
        let mean = logs.clone().sum::<f64>() / number;
        let squares: f64 = logs.map(|log| (log - mean).powi(2)).sum();
        Self { mean, variance: squares / (number - 1.0) / number }
    }
}

/// By the first terms of its series.
fn students_quantile(degrees_of_freedom: usize) -> f64 {
    let freedom = degrees_of_freedom as f64;
    let z = NORMAL_QUANTILE;
    z + (z.powi(3) + z) / (4.0 * freedom)
        + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * freedom.powi(2))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 1,000 experiments decide, with 80 sessions served and 20 held out.
    fn decided(factor: f64) -> usize {
        let mut chance = fastrand::Rng::with_seed(1);
        let mut sessions = |number, factor: f64| -> Vec<f64> {
            let normal = |_| (0..12).map(|_| chance.f64()).sum::<f64>() - 6.0;
            let calls = |deviation: f64| (40.0 * factor * (0.6 * deviation).exp()).round();
            (0..number).map(normal).map(calls).collect()
        };
        let verdicts =
            (0..1000).map(|_| effect("", &sessions(80, factor), &sessions(20, 1.0)).verdict);
        verdicts.filter(|verdict| *verdict != "undecided").count()
    }

    #[test]
    fn a_planted_effect_is_found_and_an_absent_one_is_not() {
        assert!(decided(0.5) >= 900, "{}", decided(0.5));
        assert!(decided(1.0) <= 20, "{}", decided(1.0));
        assert_eq!(effect("", &[1.0; 9], &[99.0; 50]).verdict, "undecided");
    }
}
