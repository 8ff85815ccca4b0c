//! Trust: what witnesses have said about a claim.

use std::collections::BTreeMap;

use super::{Body, Event};

const WEIGHT_OF_HELD: f64 = 1.0;
const WEIGHT_OF_CONTRADICTED: f64 = -2.0;

/// `s / (1 + |s|)` over a claim's events, given in causal order.
pub fn of<'a>(events: impl Iterator<Item = &'a Event>) -> f64 {
    // A witness's later word on the same evidence replaces the earlier one.
    let mut verdicts = BTreeMap::new();
    for event in events {
        let (witnessed, mut weight) = match &event.body {
            Body::Held(witnessed) => (witnessed, WEIGHT_OF_HELD),
            Body::Contradicted(witnessed) => (witnessed, WEIGHT_OF_CONTRADICTED),
            _ => continue,
        };
        if witnessed.version.is_none() {
            weight /= 2.0;
        }
        verdicts.insert((event.writer.witness(), &witnessed.version), weight);
    }
    let sum = verdicts.values().fold(0.0_f64, |sum, weight| sum + weight);
    sum / (1.0 + sum.abs())
}
