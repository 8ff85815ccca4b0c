//! Scorecards. They lie in the user's data directory, outside any project, and only `retro` writes them.
//!
//! Each line starts with a keyed hash of itself and of all before it. The last one is kept in a
//! second file, so that a cut shows too.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::ops::work::measures::Metric;
use crate::support::files::{self, OnPath};
use crate::support::{dates, user_data};

const LEAST_TASKS: usize = 10;
/// For each metric, the figure that passes and the one that is still weak.
const MARKS: [(f64, f64); 4] = [(0.2, 0.4), (0.9, 0.7), (0.3, 0.1), (0.3, 0.7)];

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
        let grade = |(metric, figure): (&Metric, &f64)| match MARKS[*metric as usize] {
            (pass, _) if metric.meets(*figure, pass) => Grade::Pass,
            (_, weak) if metric.meets(*figure, weak) => Grade::Weak,
            _ => Grade::Fail,
        };
        let worst = figures.iter().map(grade).max().filter(|_| tasks >= LEAST_TASKS);
        Self { version, current, tasks, grade: worst.unwrap_or(Grade::Abstain), figures }
    }
}

struct Book {
    folder: PathBuf,
    text: String,
    /// The key in its first line, and then the last line's hash.
    seal: (String, String),
}

impl Book {
    fn open(memory: &Memory) -> Result<Self> {
        let name = blake3::hash(memory.git.state_dir().as_os_str().as_encoded_bytes()).to_hex();
        let folder = user_data::directory()?.join("scorecards").join(&name[..16]);
        let read = |name: &str| -> Result<String> {
            let path = folder.join(name);
            Ok(String::from_utf8_lossy(
                &files::read_if_present(&path).on("read", &path)?.unwrap_or_default(),
            )
            .into())
        };
        let (text, seal) = (read("cards")?, read("seal")?);
        let (key, sealed) = seal.split_once('\n').unwrap_or_default();
        let (mut last, mut has_sealed) = (String::new(), sealed.is_empty());
        let is_whole = text.lines().all(|line| {
            let (hash, card) = line.split_once(' ').unwrap_or_default();
            last = link(key, &last, card);
            // A kill may come between the two files, so the seal may be one behind.
            has_sealed |= last == sealed;
            hash == last
        });
        if !is_whole || !has_sealed {
            return Err(Error::input(format!(
                "the scorecards in {} have been tampered with",
                folder.display()
            ))
            .with_hint("find out by whom; removing that folder starts them anew"));
        }
        Ok(Self { seal: (key.to_owned(), last), folder, text })
    }
}

fn link(key: &str, previous: &str, card: &str) -> String {
    let key = blake3::derive_key("git lore scorecards", key.as_bytes());
    blake3::keyed_hash(&key, format!("{previous} {card}").as_bytes()).to_hex()[..32].to_owned()
}

pub(super) fn append(memory: &Memory, scores: &[Score]) -> Result<()> {
    let _turn = memory.git.lock("retro.lock")?;
    let Book { folder, text, seal: (key, last) } = Book::open(memory)?;
    user_data::create_private_directory(&folder).on("create", &folder)?;
    let write = |name: &str, text: String| {
        files::replace(&folder.join(name), text.as_bytes(), None).on("write", &folder.join(name))
    };
    let key = if key.is_empty() { format!("{:032x}", fastrand::u128(..)) } else { key };
    write("seal", format!("{key}\n{last}"))?;
    // Texts and numbers always serialize.
    let card =
        serde_json::to_string(&Card { time: dates::format(memory.now), scores: scores.to_vec() })
            .unwrap_or_default();
    let hash = link(&key, &last, &card);
    write("cards", format!("{text}{hash} {card}\n"))?;
    write("seal", format!("{key}\n{hash}"))
}

/// Those of the last run of `retro`.
pub(super) fn latest(memory: &Memory) -> Result<Vec<Score>> {
    let book = Book::open(memory)?;
    let card = book
        .text
        .lines()
        .last()
        .and_then(|line| serde_json::from_str::<Card>(line.split_once(' ')?.1).ok());
    Ok(card.map(|card| card.scores).unwrap_or_default())
}
