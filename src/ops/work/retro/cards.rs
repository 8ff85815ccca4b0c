//! Scorecards. They lie in the user's data directory, outside any project, and only `retro` writes them.
//!
//! Each line starts with a keyed hash of itself and of all before it. The last one is kept in a
//! second file, so that a cut shows too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::git::LockFile;
use crate::memory::Memory;
use crate::ops::work::measures::Metric;
use crate::support::files::{self, OnPath};
use crate::support::text::short_hash;
use crate::support::{dates, user_data};

const LEAST_TASKS: usize = 10;
const CARDS: &str = "cards";
/// The key in its first line, and then the last card's hash.
const SEAL: &str = "seal";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Abstain,
    Pass,
    Weak,
    Fail,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Score {
    pub version: String,
    pub current: bool,
    pub tasks: usize,
    pub figures: BTreeMap<Metric, f64>,
    pub grade: Grade,
}

#[derive(Serialize, Deserialize)]
struct Card {
    time: String,
    scores: Vec<Score>,
}

impl Score {
    /// No good figure makes up for a bad one.
    pub(super) fn of(
        version: String,
        current: bool,
        tasks: usize,
        figures: BTreeMap<Metric, f64>,
    ) -> Self {
        let grades = figures.iter().map(|(metric, figure)| Grade::of(*metric, *figure));
        let grade = match grades.max() {
            Some(worst) if tasks >= LEAST_TASKS => worst,
            _ => Grade::Abstain,
        };
        Self { version, current, tasks, grade, figures }
    }
}

impl Grade {
    fn of(metric: Metric, figure: f64) -> Self {
        let (passing, still_weak) = match metric {
            Metric::Refused => (0.2, 0.4),
            Metric::Approved => (0.9, 0.7),
            Metric::Used => (0.3, 0.1),
            Metric::Missed => (0.3, 0.7),
        };
        if metric.meets(figure, passing) {
            Self::Pass
        } else if metric.meets(figure, still_weak) {
            Self::Weak
        } else {
            Self::Fail
        }
    }
}

/// A project's scorecards, checked against their seal.
struct Book {
    folder: PathBuf,
    cards: String,
    /// Empty before the first card.
    key: String,
    last_hash: String,
}

impl Book {
    fn open(memory: &Memory) -> Result<Self> {
        let name = short_hash(memory.git.state_dir().as_os_str().as_encoded_bytes(), 16);
        let folder = user_data::directory()?.join("scorecards").join(name);
        let cards = read_text(&folder.join(CARDS))?;
        let seal = read_text(&folder.join(SEAL))?;
        let (key, sealed_hash) = seal.split_once('\n').unwrap_or_default();
        let Some(last_hash) = end_of_chain(&cards, key, sealed_hash) else {
            let cause = format!("the scorecards in {} have been tampered with", folder.display());
            return Err(Error::input(cause)
                .with_hint("find out by whom; removing that folder starts them anew"));
        };
        Ok(Self { folder, cards, key: key.to_owned(), last_hash })
    }
}

fn read_text(path: &Path) -> Result<String> {
    let bytes = files::read_if_present(path).on("read", path)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The last card's hash. `None` if a card was changed, or the sealed one is gone.
fn end_of_chain(cards: &str, key: &str, sealed_hash: &str) -> Option<String> {
    let mut last_hash = String::new();
    let mut has_sealed_card = sealed_hash.is_empty();
    for line in cards.lines() {
        let (hash, card) = line.split_once(' ').unwrap_or_default();
        last_hash = link(key, &last_hash, card);
        if hash != last_hash {
            return None;
        }
        // A kill may come between the two files, so the seal may be one behind.
        has_sealed_card |= last_hash == sealed_hash;
    }
    if has_sealed_card { Some(last_hash) } else { None }
}

fn link(key: &str, previous: &str, card: &str) -> String {
    let key = blake3::derive_key("git lore scorecards", key.as_bytes());
    blake3::keyed_hash(&key, format!("{previous} {card}").as_bytes()).to_hex()[..32].to_owned()
}

pub(super) fn append(memory: &Memory, scores: &[Score]) -> Result<()> {
    let _turn = memory.git.lock(LockFile::Retro)?;
    let Book { folder, cards, key, last_hash } = Book::open(memory)?;
    user_data::create_private_directory(&folder).on("create", &folder)?;
    let write = |name: &str, text: String| {
        let path = folder.join(name);
        files::replace(&path, text.as_bytes(), None).on("write", &path)
    };
    let key = if key.is_empty() { format!("{:032x}", fastrand::u128(..)) } else { key };
    write(SEAL, format!("{key}\n{last_hash}"))?;
    let card = Card { time: dates::format(memory.now), scores: scores.to_vec() };
    // Texts and numbers always serialize.
    let card = serde_json::to_string(&card).unwrap_or_default();
    let hash = link(&key, &last_hash, &card);
    write(CARDS, format!("{cards}{hash} {card}\n"))?;
    write(SEAL, format!("{key}\n{hash}"))
}

/// Those of the last run of `retro`.
pub(super) fn latest(memory: &Memory) -> Result<Vec<Score>> {
    let book = Book::open(memory)?;
    let last_line = book.cards.lines().last().unwrap_or_default();
    let (_, json) = last_line.split_once(' ').unwrap_or_default();
    Ok(serde_json::from_str::<Card>(json).map(|card| card.scores).unwrap_or_default())
}
