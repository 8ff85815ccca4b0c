//! Where anchors were found in one version of a file, so that the next read need not lex or parse
//! it.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use rustc_hash::FxHashMap;

use crate::git::{CacheFile, Git};

/// A shorter file is lexed sooner than a second one is opened.
const SHORTEST_TEXT: usize = 2 << 10;
const MOST_PLACES: usize = 4096;

type Lines = (u32, u32);

pub struct AnchorCache {
    file: CacheFile,
    version: [u8; 32],
    places: RefCell<FxHashMap<u64, Lines>>,
    is_dirty: Cell<bool>,
}

impl AnchorCache {
    pub fn load(git: &Git, path: &str, text: &str) -> Option<Self> {
        if text.len() < SHORTEST_TEXT {
            return None;
        }
        let path_hash = blake3::hash(path.as_bytes()).to_hex();
        let file = git.cache_file(&format!("sightings/{:.32}", path_hash.as_str()));
        let version = *blake3::hash(text.as_bytes()).as_bytes();
        // A cache that is missing or of another version is empty.
        let stored = file.read().unwrap_or_default();
        let entries = stored.strip_prefix(&version).unwrap_or_default().as_chunks().0;
        Some(Self {
            file,
            version,
            places: RefCell::new(entries.iter().map(unpack).collect()),
            is_dirty: Cell::new(false),
        })
    }

    /// `sought` is all that the answer depends on besides the text. Only a find is remembered.
    pub fn get_or<E>(
        &self,
        sought: impl Hash,
        find: impl FnOnce() -> Result<Lines, E>,
    ) -> Result<Lines, E> {
        let key = BuildHasherDefault::<DefaultHasher>::default().hash_one(sought);
        if let Some(lines) = self.places.borrow().get(&key) {
            return Ok(*lines);
        }
        let lines = find()?;
        if self.places.borrow().len() < MOST_PLACES {
            self.places.borrow_mut().insert(key, lines);
            self.is_dirty.set(true);
        }
        Ok(lines)
    }
}

impl Drop for AnchorCache {
    fn drop(&mut self) {
        if !self.is_dirty.get() {
            return;
        }
        let mut bytes = self.version.to_vec();
        for (key, lines) in self.places.get_mut() {
            bytes.extend(pack(*key, *lines));
        }
        self.file.write(bytes);
    }
}

/// Eight bytes for the key, then four for each line number.
fn pack(key: u64, (start, end): Lines) -> [u8; 16] {
    (u128::from(key) | u128::from(start) << 64 | u128::from(end) << 96).to_le_bytes()
}

fn unpack(entry: &[u8; 16]) -> (u64, Lines) {
    let packed = u128::from_le_bytes(*entry);
    let key = packed as u64;
    let start = (packed >> 64) as u32;
    let end = (packed >> 96) as u32;
    (key, (start, end))
}
