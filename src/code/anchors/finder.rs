//! Finding the files to which cited code may have moved, without a pass over all of them for each
//! claim, and noting what such a search depends on.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::git::Oid;

/// For so few searches, reading the files each time is cheaper than a table of their words.
const SEARCHES_BEFORE_TABLE: usize = 8;
/// Past this many sets of files, listing a further one costs more than taking in all the code.
const MOST_SETS: usize = 64;
const WORDS_TO_NOTE: usize = 8;

/// What a judgement rests on, besides the files that its claim cites.
#[derive(Default, Serialize, Deserialize)]
pub struct Reads {
    /// Some evidence was not in its place, so the history of the code counts.
    pub history: bool,
    /// Which files there are.
    pub listing: bool,
    /// For each search of other files, some of the words that it sought.
    sought: Vec<Vec<u32>>,
    /// The files that had them.
    found: Vec<String>,
}

impl Reads {
    pub fn is_empty(&self) -> bool {
        !self.history && !self.listing
    }

    /// Whether one of these files had what was sought, or may have it now.
    pub fn may_see(&self, is_changed: impl Fn(&str) -> bool, new_words: &FxHashSet<u32>) -> bool {
        self.found.iter().any(|path| is_changed(path))
            || self.sought.iter().any(|words| words.iter().all(|word| new_words.contains(word)))
    }
}

/// Names some files of the code, so that they are listed once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum FileSet {
    Source,
    /// Those of a language that have changed since a commit.
    Changed(Option<Oid>, Option<&'static str>),
    /// Those that this code has, and a later one does not.
    Deleted,
    All,
}

#[derive(Default)]
pub struct Finder {
    searches: Cell<usize>,
    table: RefCell<WordTable>,
    pub reads: RefCell<Reads>,
}

#[derive(Default)]
struct WordTable {
    sets: FxHashSet<FileSet>,
    paths: Vec<String>,
    known: FxHashSet<String>,
    /// Places in `paths`, in rising order.
    holders: FxHashMap<u32, Vec<u32>>,
}

type ReadFile<'a> = &'a dyn Fn(&str) -> Option<Rc<str>>;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn longest_first(text: &str) -> Vec<&str> {
    let mut words = Vec::from_iter(words(text));
    words.sort_by_key(|word| (std::cmp::Reverse(word.len()), *word));
    words.dedup();
    words
}

fn hash(word: &str) -> u32 {
    FxBuildHasher.hash_one(word) as u32
}

pub fn hashed_words(text: &str) -> impl Iterator<Item = u32> {
    words(text).map(hash)
}

impl WordTable {
    fn add(&mut self, read: ReadFile<'_>, path: String) {
        if !self.known.insert(path.clone()) {
            return;
        }
        let place = self.paths.len() as u32;
        for word in hashed_words(&read(&path).unwrap_or_default()) {
            let holders = self.holders.entry(word).or_default();
            if holders.last() != Some(&place) {
                holders.push(place);
            }
        }
        self.paths.push(path);
    }

    fn holding(&self, words: &[&str]) -> Vec<String> {
        let holders = |word: &&str| self.holders.get(&hash(word)).map_or(&[][..], Vec::as_slice);
        let lists = Vec::from_iter(words.iter().map(holders));
        let Some(rarest) = lists.iter().min_by_key(|list| list.len()) else {
            return self.paths.clone();
        };
        let has_all = |place: &&u32| lists.iter().all(|list| list.binary_search(place).is_ok());
        rarest.iter().filter(has_all).map(|place| self.paths[*place as usize].clone()).collect()
    }
}

impl Finder {
    /// The files of the set that may have every word of the text, sorted. Other files may be among them.
    pub fn files_with(
        &self,
        text: &str,
        set: FileSet,
        list: impl FnOnce(FileSet) -> Vec<String>,
        read: ReadFile<'_>,
    ) -> Vec<String> {
        let sought = longest_first(text);
        let earlier_searches = self.searches.get();
        self.searches.set(earlier_searches + 1);
        let mut found = if earlier_searches < SEARCHES_BEFORE_TABLE {
            let has_all = |path: &String| {
                read(path).is_some_and(|text| sought.iter().all(|word| text.contains(word)))
            };
            list(set).into_iter().filter(has_all).collect()
        } else {
            let mut table = self.table.borrow_mut();
            let set = if table.sets.len() < MOST_SETS { set } else { FileSet::All };
            if table.sets.insert(set) {
                for path in list(set) {
                    table.add(read, path);
                }
            }
            table.holding(&sought)
        };
        found.sort();
        self.note_sought(text);
        found
    }

    /// Notes a search of other files for the words of the text.
    pub fn note_sought(&self, text: &str) {
        let noted = longest_first(text).into_iter().take(WORDS_TO_NOTE).map(hash);
        self.reads.borrow_mut().sought.push(noted.collect());
    }

    /// Notes a file, other than its own, in which a claim's evidence stands.
    pub fn note_found(&self, path: &str) {
        let mut reads = self.reads.borrow_mut();
        reads.listing = true;
        reads.found.push(path.to_owned());
    }
}
