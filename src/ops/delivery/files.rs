//! What a session has yet to hear about the files that it works on.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use super::{Call, Readers, Record};
use crate::code::anchors::{AnchorKind, Checker, Code, Freshness, holds_in_own_file, scope};
use crate::error::Result;
use crate::git::Oid;
use crate::harness::instructions;
use crate::harness::payload::{Moment, Tool};
use crate::memory::{ClaimReport, Memory};
use crate::model::{Anchor, ClaimId, Event, Key, KeyId, Standing};
use crate::ops::recall::loaded::{self, Loaded};
use crate::ops::recall::search::StoreReader;
use crate::ops::review::change;

/// Some file systems keep times no finer.
const CLOCK_SLACK_SECONDS: i64 = 2;
/// After a command that changed many, as a checkout does, the latest are looked at.
const MOST_FILES: usize = 50;
/// More would not fit into an answer.
const MOST_CHANGES: usize = 5;

pub struct FileNews {
    pub path: String,
    /// Those on the lines being edited come first. The caller records the ones that it shows.
    pub unseen: Vec<ClaimReport>,
    /// Those that only name the file, the first time that the session meets it.
    pub naming: Vec<ClaimReport>,
    /// The claims that an edit has just made stale.
    pub broken: Vec<ClaimReport>,
    /// What has become of the lines of unseen claims that are stale.
    pub changes: HashMap<ClaimId, Vec<String>>,
}

struct Look<'a, 'm> {
    memory: &'a Memory,
    /// The project's memory, and the user's personal notes if there are any.
    readers: Vec<&'a StoreReader<'m>>,
    call: &'a Call,
    record: &'a mut Record,
    /// Judges by the commit that the session began on.
    at_start: OnceCell<Checker<'a>>,
}

/// For the files that the tool names, or those that a shell command has shown or changed.
pub fn file_news(readers: &Readers<'_>, call: &Call, record: &mut Record) -> Result<Vec<FileNews>> {
    let memory = readers.project.memory;
    let readers = Vec::from_iter([&readers.project].into_iter().chain(&readers.personal));
    let mut look = Look { memory, readers, call, record, at_start: OnceCell::new() };
    let files = match call.payload.tool() {
        Tool::Shell => look.files_of_command()?,
        tool => {
            let is_changed = call.payload.moment() == Moment::AfterTool && tool != Tool::Read;
            let named = look.cited(call.files()?)?.into_iter();
            named.map(|(path, keys)| Touched { path, keys, is_seen: true, is_changed }).collect()
        }
    };
    files.into_iter().map(|file| look.news(file)).collect()
}

/// A file, and what the tool did with it.
struct Touched {
    path: String,
    keys: Keys,
    /// The agent has read it or edits it, and so needs all of its notes.
    is_seen: bool,
    is_changed: bool,
}

/// Keys, each with the position of the reader that has it.
type Keys = BTreeSet<(usize, KeyId)>;
type Cited = Vec<(String, Keys)>;

impl<'m> Look<'_, 'm> {
    fn files_of_command(&mut self) -> Result<Vec<Touched>> {
        let mut files = Vec::new();
        for (path, keys) in self.changed_files()? {
            files.push(Touched { path, keys, is_seen: false, is_changed: true });
        }
        let shown = self.call.payload.files_shown(&self.call.agents_directory()?);
        for (path, keys) in self.cited(shown)? {
            match files.iter_mut().find(|file| file.path == path) {
                Some(file) => {
                    file.is_seen = true;
                    file.keys.extend(keys);
                }
                None => files.push(Touched { path, keys, is_seen: true, is_changed: false }),
            }
        }
        Ok(files)
    }

    fn cited(&self, files: Vec<PathBuf>) -> Result<Cited> {
        // Memory has nothing on a file outside the work tree.
        let stored = |file: PathBuf| self.memory.stored_path(file.to_str()?).ok();
        let mut cited = Vec::new();
        for path in files.into_iter().filter_map(stored) {
            if path.is_empty() {
                continue;
            }
            let mut keys = Keys::new();
            for (position, reader) in self.readers.iter().enumerate() {
                keys.extend(reader.citing(&path)?.into_iter().map(|key| (position, key)));
            }
            cited.push((path, keys));
        }
        Ok(cited)
    }

    /// The files that notes cite, by their present paths. One that is gone has no time of change.
    fn cited_files(&self, top: &Path) -> Result<BTreeMap<String, (Option<i64>, Keys)>> {
        let time_of = |path: &str| Some(changed_at(&top.join(path).symlink_metadata().ok()?));
        let mut cited: BTreeMap<String, (Option<i64>, Keys)> = BTreeMap::new();
        for (position, reader) in self.readers.iter().enumerate() {
            for (mut path, keys) in reader.catalog.cited_paths("")? {
                let mut time = time_of(&path);
                if time.is_none()
                    && let Some(moved) = self.code().moved_path(&path)
                {
                    time = time_of(&moved);
                    path = moved;
                }
                let (_, known) = cited.entry(path).or_insert((time, Keys::new()));
                known.extend(keys.into_iter().map(|key| (position, key)));
            }
        }
        Ok(cited)
    }

    fn changed_files(&mut self) -> Result<Cited> {
        let memory = self.memory;
        let Some(top) = memory.git.work_tree() else { return Ok(Vec::new()) };
        let since = self.record.looked_at.replace(memory.now.as_second()).unwrap_or(0);
        let mut changed = Vec::new();
        let mut gone = BTreeSet::new();
        for (path, (time, keys)) in self.cited_files(top)? {
            let time = time.unwrap_or_else(|| {
                gone.insert(path.clone());
                // It is news only if it was there at the last look.
                if self.record.gone.contains(&path) { i64::MIN } else { since }
            });
            if time >= since - CLOCK_SLACK_SECONDS {
                changed.push((Reverse(time), path, keys));
            }
        }
        self.record.gone = gone;
        changed.sort();
        Ok(changed.into_iter().take(MOST_FILES).map(|(_, path, keys)| (path, keys)).collect())
    }

    fn news(&mut self, file: Touched) -> Result<FileNews> {
        let Touched { path, keys, is_seen, is_changed } = file;
        let mut unseen = Vec::new();
        let mut broken = Vec::new();
        let mut met = BTreeSet::new();
        for (position, key) in keys {
            let reader = self.readers[position];
            let key = reader.view.key(key)?;
            for standing in reader.checker.in_effect(&key) {
                if !bears_on(reader.checker.code(), &key, standing, &path)
                    || !reader.serves(&key, standing)
                    || self.is_known_to_hold(reader, &key, standing, &path)
                {
                    continue;
                }
                let claim = reader.report(&key, standing);
                if claim.freshness == Freshness::Elsewhere || !met.insert(claim.id) {
                    continue;
                }
                let is_stale = claim.freshness == Freshness::Stale;
                let fails_here =
                    claim.evidence.iter().any(|cited| cited.path == path && !cited.holds);
                let was_stale = self.record.was_stale(claim.id);
                let is_broken = is_changed
                    && is_stale
                    && fails_here
                    && !was_stale.unwrap_or_else(|| self.was_stale_at_start(&key, standing));
                if is_broken {
                    self.record.note(claim.id, true);
                    broken.push(claim);
                    continue;
                }
                match was_stale {
                    // The edit of its other file reports it.
                    Some(false) if is_stale && !fails_here => {}
                    Some(_) => self.record.note(claim.id, is_stale),
                    None if is_seen => unseen.push(claim),
                    None => {}
                }
            }
        }
        self.drop_known(&mut unseen, &path);
        self.put_most_needed_first(&mut unseen, &path);
        let mut naming = Vec::from_iter(unseen.extract_if(.., |claim| only_names(claim, &path)));
        naming.retain(|claim| claim.freshness != Freshness::Stale);
        if !naming.is_empty() && !self.record.listed.insert(path.clone()) {
            naming.clear();
        }
        // A note that names few other things is most about this one.
        naming.sort_by_key(|claim| (claim.churned, claim.evidence.len()));
        let code = self.code();
        let stale = unseen.iter().filter(|claim| claim.freshness == Freshness::Stale);
        let changes = stale
            .take(MOST_CHANGES)
            .map(|claim| (claim.id, change::in_brief(claim, code)))
            .collect();
        Ok(FileNews { path, unseen, naming, broken, changes })
    }

    /// Whether the session has had the note, and this file gives no cause to judge it again.
    fn is_known_to_hold(
        &self,
        reader: &StoreReader<'_>,
        key: &Key,
        standing: &Standing,
        path: &str,
    ) -> bool {
        let renewals = key.renewals(standing).map(|(_, event)| event);
        let anchors = Vec::from_iter(key.basis(standing).chain(renewals).flat_map(Event::evidence));
        let is_known = match self.record.was_stale(standing.id) {
            Some(was_stale) => !was_stale,
            // Its title was given, if it was to come at all.
            None => {
                self.record.listed.contains(path)
                    && !reader.memory.is_personal()
                    && !key.is_pinned(standing)
                    && key.scope(standing).is_none()
                    && anchors.iter().all(|anchor| anchor.named)
            }
        };
        if !is_known {
            return false;
        }
        let here = Vec::from_iter(anchors.into_iter().filter(|anchor| anchor.path == path));
        let holds = |anchor: &&Anchor| holds_in_own_file(self.code(), anchor, standing.id);
        !here.is_empty() && here.iter().all(holds)
    }

    /// Leaves out the rules that the harness has loaded, and those that the agent has just read.
    fn drop_known(&mut self, claims: &mut Vec<ClaimReport>, path: &str) {
        let loaded = match self.call.payload.tool() {
            Tool::Read => Loaded::after_reading(self.memory, path),
            _ => Loaded::at_start(self.memory),
        };
        let is_prose = instructions::is_rules(path) || path.ends_with(".md");
        let text = if is_prose && !claims.is_empty() { self.code().read(path) } else { None };
        let is_known = |claim: &mut ClaimReport| {
            let is_in_file = text.as_ref().is_some_and(|text| loaded::stands_in(text, claim));
            is_in_file || loaded.has(claim)
        };
        for claim in claims.extract_if(.., is_known) {
            self.record.note(claim.id, claim.freshness == Freshness::Stale);
        }
    }

    fn code(&self) -> &Code<'m> {
        self.readers[0].checker.code()
    }

    /// Unreviewed drafts and churned claims go last, and the claims on the lines being edited first.
    fn put_most_needed_first(&self, claims: &mut [ClaimReport], path: &str) {
        let edited = match self.code().read(path) {
            Some(text) if claims.len() > 1 => self.call.payload.edited_lines(&text),
            _ => Vec::new(),
        };
        claims.sort_by_cached_key(|claim| {
            let is_unreviewed_draft = claim.unreviewed && !claim.state.is_accepted();
            let breadth = claim.breadth(|cited| cited == path);
            let here = claim.evidence.iter().filter(|cited| cited.path == path);
            let line = here.filter_map(|cited| cited.start).min();
            (
                is_unreviewed_draft,
                claim.churned,
                // It will come again at its own moment.
                !claim.on.is_empty(),
                span_edited(claim, path, &edited),
                breadth,
                claim.tier,
                line,
                claim.id,
            )
        });
    }

    /// A claim that this session has not seen may have been stale all along.
    fn was_stale_at_start(&self, key: &Key, standing: &Standing) -> bool {
        let memory = self.memory;
        let start = self.record.start.as_ref();
        let written = key.last_observed(standing);
        if let Some((began, _)) = start
            && written.is_some_and(|time| time.as_second() > *began)
        {
            return false;
        }
        let checker = || {
            let commit = start.and_then(|(_, head)| Oid::from_hex(head.as_ref()?.as_bytes()).ok());
            memory.checker_of(Code::at(&memory.git, commit.or_else(|| memory.git.head())))
        };
        self.at_start.get_or_init(checker).is_stale(key, standing)
    }
}

/// Most such notes describe the code, which the agent has before it.
fn only_names(claim: &ClaimReport, path: &str) -> bool {
    !claim.personal
        && !claim.pinned
        && claim.evidence.iter().all(|place| match place.kind {
            AnchorKind::Name => true,
            AnchorKind::Scope => false,
            // As the file that it was imported from.
            _ => place.path != path && place.path.ends_with(".md"),
        })
}

/// Whether somebody cited the file for the claim, or its scope covers the file.
fn bears_on(code: &Code<'_>, key: &Key, standing: &Standing, path: &str) -> bool {
    let renewals = key.renewals(standing).map(|(_, event)| event);
    let mut anchors = key.basis(standing).chain(renewals).flat_map(|event| event.evidence());
    let is_this_file =
        |stored: &str| stored == path || code.moved_path(stored).as_deref() == Some(path);
    anchors.any(|anchor| !anchor.derived && is_this_file(&anchor.path))
        || scope::applies(code, key, standing, path)
}

/// The length of the shortest cited span that the edit touches, and else the greatest number.
fn span_edited(claim: &ClaimReport, path: &str, edited: &[(u32, u32)]) -> u32 {
    let spans = claim.evidence.iter().filter(|located| located.path == path);
    spans
        .filter_map(|located| located.start.zip(located.end))
        .filter(|(start, end)| edited.iter().any(|(first, last)| first <= end && start <= last))
        .map(|(start, end)| end.saturating_sub(start))
        .min()
        .unwrap_or(u32::MAX)
}

/// In seconds. A file that was moved into place keeps its older time of modification.
fn changed_at(file: &Metadata) -> i64 {
    let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let modified = modified.map_or(i64::MAX, |time| time.as_secs() as i64);
    #[cfg(unix)]
    let modified = modified.max(std::os::unix::fs::MetadataExt::ctime(file));
    modified
}
