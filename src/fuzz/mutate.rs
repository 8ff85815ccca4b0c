//! Making nearly valid input from valid input.

use fastrand::Rng;
use serde_json::{Value, json};

/// What means something to one of the parsers, separated by `§`.
const PIECES: &str = "\n§\n\n§\r§\r\n§ §  §\t§\0§\"§\"\"\"§'§\\§\\u§\\ud83d§\\u00e9§ = §\
    [§]§[[§]]§{§}§,§:§#§### §## §* §- §**§**: §`§```§\
    <!--§-->§<!-- git-lore:begin -->§<!-- git-lore:end -->§<<<<<<< §=======§\
    >>>>>>> §&#10;§|§é§語§😀§İ§\u{301}§\u{a0}§\u{feff}§\
    \u{2028}§\u{7f}§0§-1§4294967296§true§null§\n[[evidence]]\n§/§..§*";

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap())
}

fn piece(chance: &mut Rng) -> &'static str {
    chance.choice(PIECES.split('§').collect::<Vec<_>>()).unwrap()
}

fn mutate(bytes: &mut Vec<u8>, chance: &mut Rng) {
    let at = chance.usize(..=bytes.len());
    let end = bytes.len().min(at + chance.usize(..30));
    let (replaced, with) = match chance.u8(..12) {
        0 => (at..bytes.len(), Vec::new()),
        1 => (at..at, vec![chance.u8(..)]),
        2 | 3 => (at..end, Vec::new()),
        4 | 5 => {
            let earlier = chance.usize(..=at);
            (earlier..earlier, bytes[at..end].to_vec())
        }
        6 => (at..end, piece(chance).into()),
        _ => (at..at, piece(chance).repeat(chance.usize(1..3)).into()),
    };
    bytes.splice(replaced, with);
}

/// Checks mutants of the seeds, and names the input that fails.
pub fn for_mutants(seeds: &[&str], check: impl Fn(&[u8], &mut Rng)) {
    let mut chance = Rng::with_seed(setting("LORE_FUZZ_SEED", 1));
    for case in 0..setting("LORE_FUZZ_CASES", 1500) {
        let mut bytes = chance.choice(seeds).unwrap().as_bytes().to_vec();
        for _ in 0..chance.u8(1..7) {
            mutate(&mut bytes, &mut chance);
        }
        let outcome =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(&bytes, &mut chance)));
        assert!(outcome.is_ok(), "case {case}: b\"{}\"", bytes.escape_ascii());
    }
}

/// The value with some of its parts changed, dropped, or of another type.
pub fn mutated_json(value: &Value, chance: &mut Rng) -> Value {
    match value {
        _ if chance.u8(..16) == 0 => {
            let odd = [
                json!(null),
                json!(-1e300),
                json!(u64::MAX),
                json!(true),
                json!([value]),
                json!({"text": value}),
            ];
            chance.choice(odd).unwrap()
        }
        Value::String(text) if chance.u8(..6) == 0 => {
            let mut bytes = text.clone().into_bytes();
            mutate(&mut bytes, chance);
            String::from_utf8_lossy(&bytes).into()
        }
        Value::Array(items) => items.iter().map(|item| mutated_json(item, chance)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (name.clone(), mutated_json(field, chance))).collect()
        }
        _ => value.clone(),
    }
}
