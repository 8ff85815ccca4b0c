//! Running the extractors over many files, on every core and through a cache.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};

use crate::code::anchors::Code;
use crate::code::extract::{self, Patterns, skipped};
use crate::error::Result;
use crate::git::{Git, ListedFile, Oid};
use crate::model::frozen::file_text;
use crate::model::{Claim, ClaimId};
use crate::secrets;
use crate::support::files::RealPath;
use crate::support::text::{HOLDS_NUL, decode};

/// Told how many files are done, and of how many.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

const CACHE: &str = "ingest";
/// Parsers recurse as deep as a file nests.
const STACK_SIZE: usize = 64 << 20;
/// How many hex digits of a hash name a yield in the cache.
const NAME_DIGITS: usize = 32;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Yield {
    /// The fields of each claim, and its first and last line.
    facts: Vec<([String; 3], (u32, u32))>,
    /// The first line that the parser cannot read, and the text of all such lines.
    pub unread: Option<(u32, String)>,
    /// The lines of facts that were left out because they look like credentials.
    pub secret_lines: Vec<u32>,
    /// Those facts. An earlier version may have stored one, and the code has not dropped it.
    withheld: Vec<ClaimId>,
    /// Why nothing is known about the file.
    pub fault: Option<String>,
}

impl Yield {
    fn of(path: &str, bytes: &[u8], patterns: &Patterns) -> Self {
        let mut result = Self::default();
        if bytes.len() as u64 > skipped::SIZE_LIMIT {
            return result;
        }
        let text = file_text(bytes);
        if text.contains('\0') {
            // A team's patterns may well match binary files.
            if extract::reads(path, &Patterns::default()) {
                result.fault = Some(format!("it {HOLDS_NUL}"));
            }
            return result;
        }
        if skipped::is_generated(&text) {
            return result;
        }
        let facts = match extract::facts(path, &text, patterns) {
            Ok(facts) => facts,
            Err(fault) => return Self::failed(fault),
        };
        result.unread = facts.unread;
        for fact in facts.all {
            if secrets::find_in_claim(&fact.claim).is_some() {
                result.secret_lines.push(fact.start);
                result.withheld.push(fact.claim.id());
            } else {
                let Claim { subject, predicate, object } = fact.claim;
                result.facts.push(([subject, predicate, object], (fact.start, fact.end)));
            }
        }
        result
    }

    fn failed(fault: String) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }

    pub fn places(&self) -> impl Iterator<Item = (ClaimId, (u32, u32))> {
        self.facts.iter().map(|([subject, predicate, object], lines)| {
            (ClaimId::of(subject, predicate, object), *lines)
        })
    }

    pub fn claims(&self) -> impl Iterator<Item = Claim> {
        self.facts.iter().cloned().map(|([subject, predicate, object], _)| Claim {
            subject,
            predicate,
            object,
        })
    }

    /// Whether the file is known not to yield the claim.
    pub fn lacks(&self, claim: &Claim) -> bool {
        self.fault.is_none()
            && !self.may_be_on_unread_line(claim)
            && !self.has(claim)
            && !self.withheld.contains(&claim.id())
    }

    fn may_be_on_unread_line(&self, claim: &Claim) -> bool {
        let Some((_, unread_text)) = &self.unread else { return false };
        let name = if claim.predicate == "imports" { &claim.object } else { &claim.subject };
        let last_word = name.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
        last_word.is_some_and(|word| unread_text.contains(word))
    }

    pub fn has(&self, claim: &Claim) -> bool {
        let wanted = [&claim.subject, &claim.predicate, &claim.object];
        self.facts.iter().any(|(fields, _)| fields.each_ref() == wanted)
    }
}

/// What a file of a commit yields. One that is not there yields nothing.
pub fn committed(git: &Git, tree: Oid, path: &str, patterns: &Patterns) -> Result<Yield> {
    Ok(blob(git, tree, path)?.map(|bytes| Yield::of(path, &bytes, patterns)).unwrap_or_default())
}

/// Derives from committed files, with the patterns of the work tree.
#[derive(Default)]
pub struct Extractors {
    patterns: OnceCell<Patterns>,
}

impl Extractors {
    pub fn claims(&self, git: &Git, tree: Oid, path: &str) -> Result<HashSet<ClaimId>> {
        // `ingest` reports patterns that cannot be read.
        let read = || Patterns::parse(&settings(git).unwrap_or_default()).unwrap_or_default();
        let result = committed(git, tree, path, self.patterns.get_or_init(read))?;
        Ok(result.places().map(|(claim, _)| claim).collect())
    }
}

fn blob(git: &Git, tree: Oid, path: &str) -> Result<Option<Vec<u8>>> {
    match git.entry_at(tree, path.as_bytes())? {
        Some(entry) if entry.mode.is_blob() => Ok(Some(git.code_blob(entry.id)?)),
        _ => Ok(None),
    }
}

/// The patterns file of the work tree, or that of `HEAD` if it is missing or cannot be read.
pub fn settings(git: &Git) -> Result<String> {
    match Code::current(git).bytes(Patterns::FILE) {
        Ok(Some(bytes)) => decode(&bytes).map_err(|error| error.at(Patterns::FILE)),
        _ => committed_settings(git),
    }
}

/// The patterns file of `HEAD`. Failing to read it must not look as if the patterns' claims were
/// gone.
pub fn committed_settings(git: &Git) -> Result<String> {
    let Some(head) = git.head() else { return Ok(String::new()) };
    Ok(file_text(&blob(git, git.commit(head)?.tree, Patterns::FILE)?.unwrap_or_default()))
}

/// The yields of the last run, by a hash of all that they depend on.
pub struct Cache {
    seed: blake3::Hasher,
    yields: HashMap<String, Yield>,
}

impl Cache {
    pub fn open(git: &Git, settings: &str) -> Self {
        // A damaged cache only costs a parse.
        let yields =
            git.cache_file(CACHE).read().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut seed = blake3::Hasher::new();
        seed.update(format!("{settings:?}").as_bytes());
        Self { seed, yields: yields.unwrap_or_default() }
    }

    fn name(&self, path: &str, content: &[u8]) -> String {
        let mut hasher = self.seed.clone();
        hasher.update(path.as_bytes()).update(&[0]).update(content);
        hasher.finalize().to_hex()[..NAME_DIGITS].to_owned()
    }

    fn save(git: &Git, outcomes: &[Outcome]) {
        let yields: HashMap<&String, &Yield> = outcomes
            .iter()
            .filter_map(|outcome| Some((outcome.name.as_ref()?, &outcome.result)))
            .collect();
        // Strings and numbers always serialize.
        git.cache_file(CACHE).write(serde_json::to_vec(&yields).unwrap_or_default());
    }
}

pub struct Outcome {
    pub path: String,
    pub result: Yield,
    pub was_parsed: bool,
    /// Its name in the cache.
    name: Option<String>,
}

/// What each file yields, sorted by path.
pub fn all(
    git: &Git,
    files: &[ListedFile],
    patterns: &Patterns,
    cache: &Cache,
    progress: Progress,
) -> Result<Vec<Outcome>> {
    let top = git.work_tree();
    // The repository stays on this thread, so files that are not on disk are read here.
    let mut stored = HashMap::new();
    for file in files.iter().filter(|file| file.is_sparse || top.is_none()) {
        if let Some(blob) = file.blob
            && !cache.yields.contains_key(&cache.name(&file.path, blob.as_bytes()))
        {
            stored.insert(&file.path, git.code_blob(blob)?);
        }
    }
    let read = |file: &ListedFile| match (stored.get(&file.path), top) {
        (None, Some(top)) => read_plain_file(&top.join(&file.path)),
        (bytes, _) => Ok(bytes.cloned().unwrap_or_default()),
    };
    let next = AtomicUsize::new(0);
    let work = || {
        let mut outcomes = Vec::new();
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(file) = files.get(position) else { return outcomes };
            progress(position, files.len());
            outcomes.push(outcome_of(file, &read, patterns, cache).unwrap_or_else(|error| {
                Outcome {
                    path: file.path.clone(),
                    result: Yield::failed(error.to_string()),
                    was_parsed: false,
                    name: None,
                }
            }));
        }
    };
    let mut outcomes = on_every_core(&work);
    progress(files.len(), files.len());
    outcomes.sort_by(|one, other| one.path.cmp(&other.path));
    if outcomes.iter().any(|outcome| outcome.was_parsed) {
        Cache::save(git, &outcomes);
    }
    Ok(outcomes)
}

/// Runs the work on each core at once, and gathers what it gives.
fn on_every_core(work: &(impl Fn() -> Vec<Outcome> + Sync)) -> Vec<Outcome> {
    std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let spawn = || std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        // The threads that did start, or else this one, do all the work.
        let workers: Vec<_> = (0..cores).filter_map(|_| spawn().ok()).collect();
        if workers.is_empty() {
            return work();
        }
        let mut outcomes = Vec::new();
        for worker in workers {
            outcomes.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        outcomes
    })
}

fn outcome_of(
    file: &ListedFile,
    read: &dyn Fn(&ListedFile) -> std::io::Result<Vec<u8>>,
    patterns: &Patterns,
    cache: &Cache,
) -> std::io::Result<Outcome> {
    // A file that git has as it is goes by its blob's id, so a known one is never read.
    let (name, already_read) = match file.blob {
        Some(blob) => (cache.name(&file.path, blob.as_bytes()), None),
        None => {
            let bytes = read(file)?;
            (cache.name(&file.path, &bytes), Some(bytes))
        }
    };
    let known = cache.yields.get(&name);
    let result = match (known, already_read) {
        (Some(known), _) => known.clone(),
        (None, Some(bytes)) => Yield::of(&file.path, &bytes, patterns),
        (None, None) => Yield::of(&file.path, &read(file)?, patterns),
    };
    Ok(Outcome { path: file.path.clone(), result, was_parsed: known.is_none(), name: Some(name) })
}

/// Nothing is read through a symbolic link, which may lead out of the work tree.
fn read_plain_file(path: &Path) -> std::io::Result<Vec<u8>> {
    let meta = path.symlink_metadata()?;
    let is_plain = meta.is_file() && meta.len() <= skipped::SIZE_LIMIT && path.real_path()? == path;
    if is_plain { std::fs::read(path) } else { Ok(Vec::new()) }
}
