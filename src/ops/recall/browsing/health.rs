//! How the written notes stand by folder, and how they stood in past weeks.

use std::collections::{BTreeMap, BTreeSet};

use jiff::SignedDuration;

use crate::code::anchors::{Checker, Code, Freshness};
use crate::error::Result;
use crate::memory::stale_count::stale_keys;
use crate::memory::{Memory, Scope};
use crate::model::{KeyId, State};
use crate::ops::recall::search::Source;
use crate::search::index::Tag;
use crate::support::dates;

const WEEKS: i64 = 8;
const FOLDER_DEPTH: usize = 2;
/// Keys are hashes, so the first ones are a fair sample of a larger store.
const SAMPLE: usize = 500;

pub struct Folder {
    /// With a closing slash, or a file at the top.
    pub path: String,
    pub notes: usize,
    pub stale: usize,
}

#[derive(Default)]
pub struct Week {
    pub day: String,
    pub fresh: usize,
    pub stale: usize,
    pub unreviewed: usize,
    pub contested: usize,
    pub is_estimate: bool,
}

/// Those with the most stale notes first.
pub fn folders(memory: &Memory) -> Result<Vec<Folder>> {
    let scope = Scope::default();
    let Source { view, catalog, checker, .. } = Source::open(memory, &scope)?;
    let stale = stale_keys(memory, &view, &catalog, &checker)?;
    let written =
        &catalog.keys_by_prefix(Tag::Category(""))? | &catalog.keys(Tag::State(State::Draft))?;
    let mut by_folder: BTreeMap<String, BTreeSet<KeyId>> = BTreeMap::new();
    for (mut path, keys) in catalog.cited_paths("")? {
        if memory.git.work_tree().is_some_and(|root| root.join(&path).is_dir()) {
            path.push('/');
        }
        let ends = path.match_indices('/').take(FOLDER_DEPTH).map(|(at, _)| at + 1);
        for end in ends.chain((!path.contains('/')).then_some(path.len())) {
            by_folder.entry(path[..end].into()).or_default().extend(keys.intersection(&written));
        }
    }
    let folder = |(path, keys): (String, BTreeSet<KeyId>)| Folder {
        path,
        notes: keys.len(),
        stale: keys.iter().filter(|id| stale.get(id).is_some_and(|it| it.written > 0)).count(),
    };
    let mut folders: Vec<Folder> = by_folder.into_iter().map(folder).collect();
    folders.retain(|folder| folder.notes > 0);
    folders.sort_by_key(|folder| std::cmp::Reverse((folder.stale, folder.notes)));
    Ok(folders)
}

/// Today first, and back to the start of memory. Each week is judged against the code of its day.
pub fn weeks(memory: &Memory) -> Result<Vec<Week>> {
    let today = Scope::default();
    let catalog = Source::open(memory, &today)?.catalog;
    let mut keys = catalog.keys_by_prefix(Tag::Category(""))?;
    for state in [State::Draft, State::Superseded, State::Retracted] {
        keys.append(&mut catalog.keys(Tag::State(state))?);
    }

    let mut code = memory.git.head().map(|id| memory.git.commit(id)).transpose()?;
    let mut weeks = Vec::new();
    for back in 0..WEEKS {
        let time = memory.now - SignedDuration::from_hours(back * 7 * 24);

        let moment = dates::format(time);
        let scope = Scope { as_of: (back > 0).then(|| moment.clone()), ..Scope::default() };
        let view = memory.view(&scope)?;
        if back > 0 && view.base.is_none() {
            break;
        }
        while let Some(later) = code.take_if(|commit| commit.committer.time > time) {
            code = memory.git.parents(&later)?.into_iter().next();
        }
        let then = || Checker::new(Code::at(&memory.git, code.as_ref().map(|it| it.id)), time);
        let checker = if back > 0 { then() } else { memory.checker() };
        let mut counts = [0; 4];
        for id in keys.iter().take(SAMPLE) {
            let key = view.key(*id)?;
            for note in key.live().filter(|it| key.is_written(it)) {
                counts[usize::from(checker.judge(&key, note).freshness == Freshness::Stale)] += 1;
                counts[2] += usize::from(key.is_unreviewed(note));
                counts[3] += usize::from(note.state == State::Contested);
            }
        }
        let [fresh, stale, unreviewed, contested] =
            counts.map(|count| count * keys.len().max(SAMPLE) / SAMPLE);
        let (day, is_estimate) = (dates::day(&moment).into(), keys.len() > SAMPLE);
        weeks.push(Week { day, fresh, stale, unreviewed, contested, is_estimate });
    }
    Ok(weeks)
}
