//! The cache of vectors: one file of records, each keyed by the content that it stands for.
//!
//! A record holds the key, the sign of each value, the values as bytes, and a checksum. Only the
//! signs are kept in memory. They pick the few vectors that are worth reading whole.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::git::Git;
use crate::search::embedding::{DIMENSIONS, Vector};
use crate::support::files::OnPath;

const SIGN_WORDS: usize = DIMENSIONS / 64;
const VALUES_START: usize = 8 + 8 * SIGN_WORDS;
const CHECKSUM_START: usize = VALUES_START + DIMENSIONS;
const RECORD: usize = CHECKSUM_START + 4;
/// The model's values stay within a quarter, so this fills a byte.
const SCALE: f32 = 500.0;
/// A project's, its personal store's and the global store's.
const MOST_OPEN: usize = 3;
/// So few records of texts that are gone are not worth writing the file anew.
const SPARE_RECORDS: usize = 1000;
const READ_BUFFER: usize = 1 << 16;

pub type Signs = [u64; SIGN_WORDS];

pub fn signs(vector: &Vector) -> Signs {
    let word = |values: &[f32]| {
        values.iter().fold(0, |bits, component| bits << 1 | u64::from(*component > 0.0))
    };
    std::array::from_fn(|at| word(&vector[64 * at..][..64]))
}

/// In how many dimensions the signs differ.
pub fn distance(one: &Signs, other: &Signs) -> u16 {
    (0..SIGN_WORDS).map(|at| (one[at] ^ other[at]).count_ones() as u16).sum()
}

/// A vector as it is stored.
#[derive(Debug, Clone)]
pub struct Embedding(Box<[i8; DIMENSIONS]>);

impl Embedding {
    pub fn dot(&self, other: &Vector) -> f32 {
        self.0.iter().zip(other).map(|(own, other)| f32::from(*own) * other).sum::<f32>() / SCALE
    }

    pub fn cosine(&self, other: &Vector) -> f32 {
        let other_norm = other.iter().map(|component| component * component).sum::<f32>().sqrt();
        let own_norm = self.dot(&self.vector()).sqrt();
        self.dot(other) / (other_norm * own_norm).max(f32::MIN_POSITIVE)
    }

    pub fn vector(&self) -> Vector {
        self.0.map(|value| f32::from(value) / SCALE)
    }
}

#[derive(Default)]
pub struct Vectors {
    rows: FxHashMap<u64, u32>,
    signs: Vec<Signs>,
    file: Option<Mutex<File>>,
    stamp: Option<(u64, SystemTime)>,
}

/// The name says which model and which texts made them.
pub fn location(git: &Git) -> PathBuf {
    git.cache_dir().join("vectors-2")
}

impl Vectors {
    /// What cannot be read is missing, and is worked out again.
    #[tracing::instrument(name = "open_vectors", skip_all)]
    pub fn open(path: &Path) -> Arc<Self> {
        static OPENED: Mutex<Vec<(PathBuf, Arc<Vectors>)>> = Mutex::new(Vec::new());
        let stamp = path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
        let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
        opened.retain(|(known, vectors)| known != path || vectors.stamp == stamp);
        if let Some((_, vectors)) = opened.iter().find(|(known, _)| known == path) {
            return vectors.clone();
        }
        let vectors = Arc::new(Self { stamp, ..Self::read(path).unwrap_or_default() });
        opened.insert(0, (path.to_owned(), vectors.clone()));
        opened.truncate(MOST_OPEN);
        vectors
    }

    fn read(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let mut vectors = Self::default();
        let mut record = [0; RECORD];
        let mut reader = BufReader::with_capacity(READ_BUFFER, &file);
        while reader.read_exact(&mut record).is_ok() {
            let word = |at: usize| u64::from_le_bytes(record.as_chunks().0[at]);
            if record[CHECKSUM_START..] == checksum(&record) {
                vectors.rows.insert(word(0), vectors.signs.len() as u32);
            }
            vectors.signs.push(std::array::from_fn(|at| word(at + 1)));
        }
        Ok(Self { file: Some(Mutex::new(file)), ..vectors })
    }

    pub fn row(&self, content: u64) -> Option<u32> {
        self.rows.get(&content).copied()
    }

    /// For each row. One pass in order spares cache misses.
    pub fn distances(&self, other: &Signs) -> Vec<u16> {
        self.signs.iter().map(|own| distance(own, other)).collect()
    }

    pub fn get(&self, row: u32) -> Option<Embedding> {
        let record = self.record(row)?;
        Some(Embedding(Box::new(std::array::from_fn(|at| record[VALUES_START + at] as i8))))
    }

    /// `None` if the file was cut meanwhile, and the note is then found by its words.
    fn record(&self, row: u32) -> Option<[u8; RECORD]> {
        let mut file = self.file.as_ref()?.lock().ok()?;
        let mut record = [0; RECORD];
        file.seek(SeekFrom::Start(u64::from(row) * RECORD as u64)).ok()?;
        file.read_exact(&mut record).ok()?;
        Some(record)
    }

    /// Writes the file anew once most of it stands for texts that are gone.
    pub fn compact(&self, git: &Git, wanted: &FxHashSet<u64>) -> Result<()> {
        if self.signs.len() <= 2 * wanted.len() + SPARE_RECORDS {
            return Ok(());
        }
        let mut rows: Vec<u32> = wanted.iter().filter_map(|content| self.row(*content)).collect();
        rows.sort_unstable();
        let kept: Vec<u8> = rows.into_iter().filter_map(|row| self.record(row)).flatten().collect();
        let path = location(git);
        git.sharing().replace(&path, &kept).on("write", &path)
    }
}

fn checksum(record: &[u8; RECORD]) -> [u8; 4] {
    crc32fast::hash(&record[..CHECKSUM_START]).to_le_bytes()
}

/// Adds to the file that it opened. If a purge deletes that, what follows goes nowhere.
pub struct Appender {
    file: File,
    path: PathBuf,
}

impl Appender {
    /// The caller holds the lock of the backlog.
    pub fn open(git: &Git) -> Result<Self> {
        let path = location(git);
        let open = || {
            let file = git.sharing().open(&path, File::options().append(true))?;
            // A kill may have left part of a record.
            let length = file.metadata()?.len();
            let torn = length % RECORD as u64;
            if torn != 0 {
                file.set_len(length - torn)?;
            }
            Ok::<_, io::Error>(file)
        };
        let file = open().on("open", &path)?;
        Ok(Self { file, path })
    }

    pub fn is_deleted(&self) -> bool {
        !self.path.exists()
    }

    pub fn add(&mut self, content: u64, vector: &Vector) -> Result<()> {
        let words = [content].into_iter().chain(signs(vector)).flat_map(u64::to_le_bytes);
        let values = vector.map(|value| (value * SCALE).round() as i8 as u8);
        let mut record = [0; RECORD];
        for (slot, byte) in record.iter_mut().zip(words.chain(values)) {
            *slot = byte;
        }
        let sum = checksum(&record);
        record[CHECKSUM_START..].copy_from_slice(&sum);
        self.file.write_all(&record).on("write", &self.path)
    }
}
