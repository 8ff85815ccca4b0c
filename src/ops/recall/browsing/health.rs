//! How the written notes stand by folder, and how they stood in past weeks.

use std::collections::{BTreeMap, BTreeSet};

use jiff::SignedDuration;

use crate::code::anchors::{Checker, Code, Freshness};
use crate::error::Result;
use crate::memory::stale_count::stale_keys;
use crate::memory::{Memory, Scope};
use crate::model::{KeyId, State};
use crate::ops::recall::search::StoreReader;
use crate::search::index::Tag;
use crate::store::View;
use crate::support::dates;

const WEEKS: i64 = 8;
const FOLDER_DEPTH: usize = 2;
/// Keys are hashes, so the first ones are a fair sample of a larger store.
const SAMPLE: usize = 500;
const MOST_JUDGED: usize = 2000;

/// The team's live notes that are not stale.
#[derive(Default)]
pub struct Sound {
    pub fresh: usize,
    pub unanchored: usize,
    pub is_estimate: bool,
}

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
    pub unanchored: usize,
    pub unreviewed: usize,
    pub contested: usize,
    pub is_estimate: bool,
}

pub fn sound(memory: &Memory) -> Result<Sound> {
    let scope = Scope::default();
    let StoreReader { view, catalog, checker, .. } = StoreReader::open(memory, &scope)?;
    let mut keys = BTreeSet::new();
    for state in State::LIVE {
        keys.append(&mut catalog.keys(Tag::State(state))?);
    }
    let is_estimate = keys.len() > MOST_JUDGED;
    let judged = if is_estimate { SAMPLE } else { keys.len() };
    let mut sound = Sound { is_estimate, ..Sound::default() };
    for id in keys.iter().take(judged) {
        let key = view.key(*id)?;
        for note in key.live() {
            match checker.judge(&key, note).freshness {
                Freshness::Fresh => sound.fresh += 1,
                Freshness::Unanchored => sound.unanchored += 1,
                Freshness::Stale | Freshness::Elsewhere => {}
            }
        }
    }
    for count in [&mut sound.fresh, &mut sound.unanchored] {
        *count = *count * keys.len() / judged.max(1);
    }
    Ok(sound)
}

/// Those with the most stale notes first.
pub fn folders(memory: &Memory) -> Result<Vec<Folder>> {
    let scope = Scope::default();
    let StoreReader { view, catalog, checker, .. } = StoreReader::open(memory, &scope)?;
    let stale = stale_keys(memory, &view, &catalog, &checker)?;
    let written =
        &catalog.keys_by_prefix(Tag::Category(""))? | &catalog.keys(Tag::State(State::Draft))?;
    let mut by_folder: BTreeMap<String, BTreeSet<KeyId>> = BTreeMap::new();
    for (stored, keys) in catalog.cited_paths("")? {
        let mut path = checker.code().moved_path(&stored).unwrap_or(stored);
        if memory.git.work_tree().is_some_and(|root| root.join(&path).is_dir()) {
            path.push('/');
        }
        for folder in folders_of(&path) {
            by_folder.entry(folder.into()).or_default().extend(keys.intersection(&written));
        }
    }
    let has_stale_note = |id: &&KeyId| stale.get(id).is_some_and(|count| count.written > 0);
    let folder = |(path, keys): (String, BTreeSet<KeyId>)| Folder {
        path,
        notes: keys.len(),
        stale: keys.iter().filter(has_stale_note).count(),
    };
    let mut folders: Vec<Folder> = by_folder.into_iter().map(folder).collect();
    folders.retain(|folder| folder.notes > 0);
    folders.sort_by_key(|folder| std::cmp::Reverse((folder.stale, folder.notes)));
    Ok(folders)
}

/// The outer folders that a path counts for. A file at the top stands for itself.
fn folders_of(path: &str) -> Vec<&str> {
    if !path.contains('/') {
        return vec![path];
    }
    path.match_indices('/').take(FOLDER_DEPTH).map(|(at, _)| &path[..=at]).collect()
}

/// Today first, and back to the start of memory. Each week is judged against the code of its day.
pub fn weeks(memory: &Memory) -> Result<Vec<Week>> {
    let today = Scope::default();
    let catalog = StoreReader::open(memory, &today)?.catalog;
    let mut keys = catalog.keys_by_prefix(Tag::Category(""))?;
    for state in [State::Draft, State::Superseded, State::Retracted] {
        keys.append(&mut catalog.keys(Tag::State(state))?);
    }

    let mut code = memory.git.head().map(|id| memory.git.commit(id)).transpose()?;
    let mut weeks = Vec::new();
    for weeks_ago in 0..WEEKS {
        let is_past = weeks_ago > 0;
        let time = memory.now - SignedDuration::from_hours(weeks_ago * 7 * 24);
        let moment = dates::format(time);
        let as_of = if is_past { Some(moment.clone()) } else { None };
        let scope = Scope { as_of, ..Scope::default() };
        let view = memory.view(&scope)?;
        if is_past && view.base.is_none() {
            break;
        }
        while let Some(later) = code.take_if(|commit| commit.committer.time > time) {
            code = memory.git.parents(&later)?.into_iter().next();
        }
        let checker = if is_past {
            Checker::new(Code::at(&memory.git, code.as_ref().map(|commit| commit.id)), time)
        } else {
            memory.checker()
        };
        weeks.push(count_week(dates::day(&moment), &keys, &view, &checker)?);
    }
    Ok(weeks)
}

fn count_week(
    day: &str,
    keys: &BTreeSet<KeyId>,
    view: &View<'_>,
    checker: &Checker<'_>,
) -> Result<Week> {
    let mut week = Week { day: day.into(), is_estimate: keys.len() > SAMPLE, ..Week::default() };
    for id in keys.iter().take(SAMPLE) {
        let key = view.key(*id)?;
        for note in key.live().filter(|live| key.is_written(live)) {
            match checker.judge(&key, note).freshness {
                Freshness::Fresh => week.fresh += 1,
                Freshness::Stale => week.stale += 1,
                Freshness::Unanchored => week.unanchored += 1,
                Freshness::Elsewhere => {}
            }
            week.unreviewed += usize::from(key.is_unreviewed(note));
            week.contested += usize::from(note.state == State::Contested);
        }
    }
    if week.is_estimate {
        for count in [
            &mut week.fresh,
            &mut week.stale,
            &mut week.unanchored,
            &mut week.unreviewed,
            &mut week.contested,
        ] {
            *count = *count * keys.len() / SAMPLE;
        }
    }
    Ok(week)
}
