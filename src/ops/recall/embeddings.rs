//! Installing the model of meaning, and giving notes their vectors.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::error::Result;
use crate::git::LockFile;
use crate::memory::{Memory, Scope, Store};
use crate::model::{Key, KeyId, Standing};
use crate::search::embedding::{self, Pending, Vector, files};
use crate::search::index::{self, Appender, Catalog, Vectors};
use crate::store::refs;
use crate::support::files::{OnPath, remove as remove_path};

pub const DOWNLOAD_BYTES: u64 = files::WEIGHTS.bytes + files::TOKENIZER.bytes;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Installed,
    Absent,
    Damaged,
}

#[derive(Serialize)]
pub struct Status {
    pub model: &'static str,
    pub state: State,
    pub path: PathBuf,
    /// The texts that should have a vector, and those that have one.
    /// Both are 0 outside a repository.
    pub notes: usize,
    pub embedded: usize,
}

/// Whether there is a model to install that the user has not got.
pub fn is_on_offer() -> bool {
    embedding::require_runtime().is_ok() && !embedding::is_available()
}

/// Keeps the files that are there and whole. `progress` hears of each piece that is downloaded.
pub fn install(from: Option<&Path>, progress: &mut dyn FnMut(u64)) -> Result<()> {
    embedding::require_runtime()?;
    for file in files::ALL.iter().filter(|file| file.checked().is_err()) {
        match from {
            Some(folder) => file.copy_from(folder)?,
            None => file.download(progress)?,
        }
    }
    Ok(())
}

pub fn remove(memory: Option<&Memory>) -> Result<()> {
    let model = files::directory()?;
    remove_path(&model).on("remove", &model)?;
    if let Some(memory) = memory {
        let vectors = index::vectors_location(&memory.git);
        remove_path(&vectors).on("remove", &vectors)?;
    }
    Ok(())
}

pub fn status(memory: Option<&Memory>) -> Result<Status> {
    let state = match files::stamp() {
        None => State::Absent,
        Some(_) if files::ALL.iter().all(|file| file.checked().is_ok()) => State::Installed,
        Some(_) => State::Damaged,
    };
    let survey = match memory {
        Some(memory) => Survey::of(memory)?,
        None => Survey::default(),
    };
    let notes = survey.wanted.len();
    let path = files::directory()?;
    Ok(Status {
        model: files::MODEL_NAME,
        state,
        path,
        notes,
        embedded: notes - survey.missing.len(),
    })
}

/// Works off the backlog. `progress` hears how many notes are done, and of how many.
pub fn update(memory: &Memory, progress: &mut dyn FnMut(usize, usize)) -> Result<()> {
    let lock = memory.git.open_lock(LockFile::Vectors)?;
    lock.lock().on("lock", &memory.git.lock_path(LockFile::Vectors))?;
    // Notes that are written meanwhile start no process of their own.
    while embed_missing(memory, progress)? > 0 {}
    Ok(())
}

/// The same for the personal store and the global one, if the user has them.
pub fn update_own_stores(memory: &Memory, progress: &mut dyn FnMut(usize, usize)) -> Result<()> {
    for store in Store::BESIDE {
        if let Some((own, _)) = memory.beside(store, &Scope::default())? {
            update(&own, progress)?;
        }
    }
    Ok(())
}

fn embed_missing(memory: &Memory, progress: &mut dyn FnMut(usize, usize)) -> Result<usize> {
    // Opened before any note is read, so that a purge from now on deletes what is made of them.
    let mut appender = Appender::open(&memory.git)?;
    let Survey { wanted, mut missing, keys } = Survey::of(memory)?;
    let total = missing.len();
    for (scope, keys) in keys {
        let view = memory.view(&scope)?;
        for key in keys {
            let key = view.key(key)?;
            for standing in &key.standings {
                let content = index::content_of(&key, standing);
                if appender.is_deleted() || !embedding::is_available() {
                    return Ok(0);
                }
                if missing.remove(&content) {
                    appender.add(content, &vector_of(&key, standing)?)?;
                    progress(total - missing.len(), total);
                }
            }
        }
    }
    if total == 0 {
        Vectors::open(&index::vectors_location(&memory.git)).compact(&memory.git, &wanted)?;
    }
    Ok(total - missing.len())
}

/// The mean of the note's and the cue's, so that one product with a query gives the mean cosine.
fn vector_of(key: &Key, standing: &Standing) -> Result<Vector> {
    let note = Pending::begin(&index::text_to_embed(&standing.claim)).wait()?;
    let Some(cue) = key.cue(standing) else { return Ok(note) };
    let cue = Pending::begin(cue).wait()?;
    Ok(std::array::from_fn(|at| (note[at] + cue[at]) / 2.0))
}

/// The contents that any reader of today's memory can meet.
#[derive(Default)]
struct Survey {
    wanted: FxHashSet<u64>,
    missing: FxHashSet<u64>,
    /// Where to read the missing ones.
    keys: Vec<(Scope, BTreeSet<KeyId>)>,
}

impl Survey {
    fn of(memory: &Memory) -> Result<Self> {
        let vectors = Vectors::open(&index::vectors_location(&memory.git));
        let agents = refs::agent_names(&memory.git)?;
        let mut scopes = vec![Scope::default()];
        scopes.extend(agents.iter().map(|name| Scope::of_agent(Some(name))));
        if agents.len() > 1 {
            scopes.push(Scope::everyone());
        }
        let mut survey = Self::default();
        for scope in scopes {
            let mut keys = BTreeSet::new();
            for (key, content) in Catalog::open(&memory.view(&scope)?)?.written_contents()? {
                if survey.wanted.insert(content) && vectors.row(content).is_none() {
                    survey.missing.insert(content);
                    keys.insert(key);
                }
            }
            survey.keys.push((scope, keys));
        }
        Ok(survey)
    }
}
