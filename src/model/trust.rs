//! Trust: what witnesses have said about a claim.

use std::collections::BTreeMap;

use super::{Event, Kind};

/// `s / (1 + |s|)` over a claim's events, given in causal order.
pub fn of<'a>(events: impl Iterator<Item = &'a Event>) -> f64 {
    // A witness's later word on the same evidence replaces the earlier one.
    let mut verdicts = BTreeMap::new();
    for event in events {
        let weight = match event.kind {
            Kind::Held => 1.0,
            Kind::Contradicted => -2.0,
            _ => continue,
        };
        let witness = event.session.as_ref().or(event.author.as_ref());
        let has_anchor = event.version.is_some();
        verdicts.insert(
            (witness, event.version.as_ref()),
            if has_anchor { weight } else { weight / 2.0 },
        );
    }
    let sum = verdicts.values().fold(0.0_f64, |sum, weight| sum + weight);
    sum / (1.0 + sum.abs())
}
