//! The code that a remote can read, as far as this clone knows.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};

use crate::code::anchors::{Checker, Code};
use crate::error::Result;
use crate::git::{Git, Oid, code_ref, code_remote, default_branch, is_hashed_branch};
use crate::loremd::{self, Dialect, is_same_text};
use crate::memory::{Memory, Remote, routed};
use crate::model::{Claim, ClaimId, Event, KeyId};
use crate::ops::{ingest, lorefile};
use crate::store::layout;

/// The branches that a running `git push` sends. Memory goes just ahead of them.
#[derive(Debug, Default)]
pub struct Underway {
    pub remote: String,
    /// Each with its name on the remote.
    pub branches: Vec<(String, Oid)>,
}

type Entries = HashMap<KeyId, Vec<(String, Dialect)>>;

pub struct Readable<'a> {
    memory: &'a Memory,
    branches: BTreeSet<String>,
    /// Those that are likely to have what is sought come first.
    tips: Vec<Oid>,
    /// The texts that each key has in the branches' `.lore.md`.
    entries: OnceCell<Entries>,
    in_work_tree: OnceCell<HashSet<ClaimId>>,
    entered: OnceCell<HashSet<ClaimId>>,
    default_code: OnceCell<Checker<'a>>,
    extractors: ingest::Extractors,
    /// By path and blob, the claims that a file yields.
    yields: RefCell<HashMap<(String, Oid), HashSet<ClaimId>>>,
}

impl<'a> Readable<'a> {
    /// A remote that holds memory alone is for the people who read the code's remote.
    pub fn of(memory: &'a Memory, remote: &Remote, underway: Option<&Underway>) -> Result<Self> {
        let git = &memory.git;
        let mut holder = remote.address.clone();
        let mut branches = code_branches(git, remote)?;
        let is_getting_code = underway.is_some_and(|underway| underway.remote == holder);
        if branches.is_empty()
            && !is_getting_code
            && let Some(name) = code_remote(git)
        {
            branches = code_branches(git, &Remote::choose(git, Some(&name))?)?;
            holder = name;
        }
        let default = default_branch(git);
        let default_name = default.map(|default| default.name);
        branches.sort_by_key(|(name, _)| Some(name) != default_name.as_ref());
        if let Some(underway) = underway.filter(|underway| underway.remote == holder) {
            branches.splice(..0, underway.branches.iter().cloned());
        }
        let (names, mut tips): (Vec<String>, Vec<Oid>) = branches.into_iter().unzip();
        if git.remotes().contains(&holder) {
            tips.extend(git.read_ref(&code_ref(&holder))?);
        }
        Ok(Self {
            memory,
            branches: names.into_iter().chain(default_name).collect(),
            tips,
            entries: OnceCell::new(),
            in_work_tree: OnceCell::new(),
            entered: OnceCell::new(),
            default_code: OnceCell::new(),
            extractors: ingest::Extractors::default(),
            yields: RefCell::default(),
        })
    }

    /// Whether a stored branch may leave as it is.
    pub fn knows_branch(&self, stored: &str) -> bool {
        is_hashed_branch(stored) || self.branches.contains(stored)
    }

    /// Whether the claim has an entry in the `.lore.md` of any branch.
    pub fn has_entry(&self, claim: &Claim) -> bool {
        let texts = self.entries.get_or_init(|| self.read_entries()).get(&claim.key());
        let is_same =
            |(text, dialect): &(String, Dialect)| is_same_text(&claim.object, text, *dialect);
        texts.is_some_and(|texts| texts.iter().any(is_same))
    }

    /// Whether the claim has an entry in this checkout, which the remote may have yet to get.
    pub fn is_in_work_tree(&self, claim: ClaimId) -> bool {
        self.in_work_tree.get_or_init(|| lorefile::claims_in_file(self.memory)).contains(&claim)
    }

    /// Whether a person's write gave the claim an entry that this checkout has no more.
    pub fn has_left_work_tree(&self, claim: ClaimId) -> bool {
        self.memory.git.settings().auto_propose
            && self.entered.get_or_init(|| routed::entered(self.memory)).contains(&claim)
            && !self.is_in_work_tree(claim)
    }

    /// A file that cannot be read shows nothing.
    fn read_entries(&self) -> Entries {
        let blob_at = |tip: &Oid| lorefile::file_at(self.memory, *tip).ok()?;
        let blobs: BTreeSet<Oid> = self.tips.iter().filter_map(blob_at).collect();
        let parse = |blob: Oid| loremd::parse_bytes(&self.memory.git.code_blob(blob).ok()?).ok();
        let mut entries = Entries::new();
        for file in blobs.into_iter().filter_map(parse) {
            for entry in file.entries {
                let texts = entries.entry(entry.claim.key()).or_default();
                let text = (entry.claim.object, file.dialect);
                if !texts.contains(&text) {
                    texts.push(text);
                }
            }
        }
        entries
    }

    /// Whether the remote's default branch has all that the event cites.
    pub fn default_branch_has(&self, event: &Event, claim: ClaimId) -> bool {
        let git = &self.memory.git;
        let open = || {
            let tip = default_branch(git).map(|default| default.tip);
            self.memory.checker_of(Code::at(git, tip.filter(|tip| self.tips.contains(tip))))
        };
        self.default_code.get_or_init(open).holds(event, claim)
    }

    /// Whether `ingest` derives the claim from the file as any branch has it. It reads the blob, so
    /// what a clean filter hides stays hidden.
    pub fn yields(&self, path: &str, claim: ClaimId) -> Result<bool> {
        let git = &self.memory.git;
        let mut yields = self.yields.borrow_mut();
        for tip in &self.tips {
            let Ok(commit) = git.commit(*tip) else { continue };
            let Some(file) = git.entry_at(commit.tree, path.as_bytes())? else { continue };
            let place = (path.to_owned(), file.id);
            if !yields.contains_key(&place) {
                yields.insert(place.clone(), self.extractors.claims(git, commit.tree, path)?);
            }
            if yields[&place].contains(&claim) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The remote's branches at the last fetch, without those that hold memory.
fn code_branches(git: &Git, remote: &Remote) -> Result<Vec<(String, Oid)>> {
    if !remote.is_configured {
        return Ok(Vec::new());
    }
    let mut branches = git.refs_under(&format!("refs/remotes/{}/", remote.name))?;
    if remote.branch_tracking_ref().is_some() {
        let is_memory = |tip: Oid| {
            git.commit(tip)
                .is_ok_and(|tip| matches!(layout::format_version(git, tip.tree), Ok(Some(_))))
        };
        branches.retain(|(_, tip)| !is_memory(*tip));
    }
    Ok(branches)
}
