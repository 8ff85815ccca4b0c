//! Finding transcripts, and taking in what is new in them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use super::{Options, Retention};
use crate::error::Result;
use crate::harness;
use crate::harness::transcript::{
    Container, ReadOutcome, Transcript, TranscriptSource, entries, recognize,
};
use crate::sessions::Store;
use crate::sessions::intake::Totals;
use crate::support::files::{OnPath, RealPath};

/// How long a harness may take to write what came before its hook.
const TRANSCRIPT_LAG: Duration = Duration::from_secs(2);

#[derive(Default, clap::Args)]
pub struct Request {
    /// A transcript, or a folder of them; by default, the places where each harness keeps them
    pub path: Option<PathBuf>,
    #[arg(long, value_name = "S", help = source_help())]
    pub source: Option<String>,
    /// Read only the files and database rows that bear this session's id
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// Make the search index again from the stored text
    #[arg(long)]
    pub rebuild: bool,
    /// The harness is still writing: look once more after a moment
    #[arg(long, hide = true)]
    pub live: bool,
    #[command(flatten)]
    pub options: Options,
}

fn source_help() -> String {
    let mut names: Vec<_> = harness::sources().map(|source| source.name).collect();
    let last = names.pop().unwrap_or_default();
    format!("{} or {last}; by default, each file's content decides", names.join(", "))
}

#[derive(Default)]
pub struct Found {
    transcripts: Vec<Transcript>,
    only: Option<String>,
    unrecognized: usize,
    unreadable: Vec<Unreadable>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Unreadable {
    pub path: String,
    pub cause: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Files {
    pub new: usize,
    pub grown: usize,
    pub rewritten: usize,
    pub unchanged: usize,
    /// Files in no format that an adapter knows.
    pub unrecognized: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub totals: Totals,
    pub files: Files,
    /// The number of transcripts of each source.
    pub sources: BTreeMap<&'static str, usize>,
    pub unreadable: Vec<Unreadable>,
}

/// Hears how many bytes are done, and of how many.
type Progress<'a> = &'a mut dyn FnMut(u64, u64);

pub fn index(request: &Request, progress: Progress<'_>) -> Result<Report> {
    let found = find(request)?;
    if !request.live {
        return found.index(request, progress);
    }
    let stamp = found.stamp();
    let report = found.index(request, progress)?;
    std::thread::sleep(TRANSCRIPT_LAG);
    // A transcript that has gone meanwhile has nothing more to give.
    if let Ok(later) = find(request)
        && later.count() > 0
        && later.stamp() != stamp
    {
        later.index(request, progress)?;
    }
    Ok(report)
}

pub fn find(request: &Request) -> Result<Found> {
    let only = request.source.as_deref().map(harness::source_named).transpose()?;
    let mut found = Found { only: request.session.clone(), ..Found::default() };
    if let Some(path) = &request.path {
        let path = path.real_path().on("read", path)?;
        found.walk_with_subagents(&path, only);
    } else if let Some(home) = std::env::home_dir() {
        for source in harness::sources() {
            if only.is_none_or(|only| only.name == source.name) {
                found.walk_usual_places(&home, source);
            }
        }
    }
    Ok(found)
}

fn is_absence(error: &std::io::Error) -> bool {
    matches!(error.kind(), std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory)
}

/// The paths that may exist and fit a pattern. One that cannot be looked into stays, for the caller
/// to report.
fn matching(pattern: &Path) -> Vec<PathBuf> {
    if pattern.exists() {
        return vec![pattern.to_owned()];
    }
    let Some((parent, name)) = pattern.parent().zip(pattern.file_name()) else {
        return vec![pattern.to_owned()];
    };
    let wildcard = name.to_str().and_then(|name| name.split_once('*'));
    let mut paths = Vec::new();
    for parent in matching(parent) {
        if let Some((start, end)) = wildcard {
            paths.extend(entries_named(parent, start, end));
            continue;
        }
        let path = parent.join(name);
        let is_absent = path.metadata().is_err_and(|cause| is_absence(&cause));
        if !is_absent {
            paths.push(path);
        }
    }
    paths
}

/// The entries whose names start and end so, or the directory itself if it cannot be listed.
fn entries_named(directory: PathBuf, start: &str, end: &str) -> Vec<PathBuf> {
    if directory.read_dir().is_err_and(|cause| !is_absence(&cause)) {
        return vec![directory];
    }
    let mut paths = entries(&directory);
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(start) && name.ends_with(end)
    });
    paths
}

impl Found {
    /// Subagents' transcripts lie beside their session's.
    fn walk_with_subagents(&mut self, path: &Path, source: Option<&'static TranscriptSource>) {
        self.walk(path, source);
        let parent = path.with_file_name("");
        let own_folder =
            if parent.file_name() == path.file_stem() { parent } else { path.with_extension("") };
        let subagents = own_folder.join("subagents");
        if subagents.is_dir() && path.is_file() {
            self.walk(&subagents, source);
        }
    }

    fn walk_usual_places(&mut self, home: &Path, source: &'static TranscriptSource) {
        for pattern in (source.places)(home) {
            for place in matching(&pattern) {
                match place.real_path() {
                    Ok(place) => self.walk(&place, Some(source)),
                    Err(cause) if is_absence(&cause) => {}
                    Err(cause) => self.unreadable.push(Unreadable::new(&place, &cause)),
                }
            }
        }
    }

    fn walk(&mut self, top: &Path, source: Option<&'static TranscriptSource>) {
        // A session's own file comes before its subagents' folder, and a parent before its forks.
        let walk = WalkDir::new(top)
            .follow_links(true)
            .sort_by_key(|entry| (entry.file_type().is_dir(), entry.file_name().to_owned()));
        for entry in walk {
            match entry {
                Ok(entry) if entry.file_type().is_file() => self.consider(&entry, source),
                Ok(_) => {}
                Err(cause) => {
                    self.unreadable.push(Unreadable::new(cause.path().unwrap_or(top), &cause))
                }
            }
        }
    }

    fn consider(&mut self, file: &DirEntry, source: Option<&'static TranscriptSource>) {
        let path = file.path();
        // It was asked for by its own name, and not met in a folder.
        let is_named = file.depth() == 0;
        let container = match Container::of(path) {
            Some(container) => container,
            None if is_named => Container::Lines,
            None => return,
        };
        let is_other_session =
            self.only.as_ref().is_some_and(|id| !path.to_string_lossy().contains(id));
        if container != Container::Database && is_other_session && !is_named {
            return;
        }
        let source = match source {
            Some(source) if !source.containers.contains(&container) => {
                if is_named {
                    self.unrecognized += 1;
                }
                return;
            }
            Some(source) if container == Container::Lines => Some(source),
            // Harnesses keep other documents and databases beside their transcripts.
            _ => match recognize(path, container) {
                Ok(writer) => {
                    writer.filter(|writer| source.is_none_or(|source| source.name == writer.name))
                }
                Err(cause) => {
                    self.unreadable.push(Unreadable::new(path, &cause));
                    return;
                }
            },
        };
        match source {
            Some(source) => {
                self.transcripts.push(Transcript { path: path.to_owned(), container, source })
            }
            None => self.unrecognized += 1,
        }
    }

    pub fn count(&self) -> usize {
        self.transcripts.len()
    }

    pub fn bytes(&self) -> u64 {
        self.transcripts.iter().map(size).sum()
    }

    /// Changes when any of the transcripts does.
    fn stamp(&self) -> String {
        self.transcripts.iter().map(Transcript::stamp).collect()
    }

    /// With nothing to do, no store is made.
    fn index(&self, request: &Request, progress: Progress<'_>) -> Result<Report> {
        let options = request.options;
        let retention = Retention::read()?;
        let store = if options.dry_run || self.count() == 0 {
            Store::open_to_change()?
        } else {
            Store::open_to_write()?
        };
        let is_real = !options.dry_run && !store.is_stand_in();
        if request.rebuild && is_real {
            store.remove_index()?;
        }
        let mut report = Report { unreadable: self.unreadable.clone(), ..Report::default() };
        report.files.unrecognized = self.unrecognized;
        let mut intake = options.intake(&store)?;
        let total = self.bytes();
        let mut done = 0;
        for transcript in &self.transcripts {
            let end = done + size(transcript);
            let mut advance = |bytes: u64| {
                done = end.min(done + bytes);
                progress(done, total);
            };
            match transcript.read(&mut intake, self.only.as_deref(), &mut advance)? {
                ReadOutcome::Unchanged => report.files.unchanged += 1,
                ReadOutcome::New => report.files.new += 1,
                ReadOutcome::Grown => report.files.grown += 1,
                ReadOutcome::Rewritten => report.files.rewritten += 1,
                ReadOutcome::Unreadable(cause) => {
                    report.unreadable.push(Unreadable::new(&transcript.path, &cause))
                }
            }
            *report.sources.entry(transcript.source.name).or_default() += 1;
            advance(end);
        }
        report.totals = options.finish(intake, &store, retention)?;
        Ok(report)
    }
}

/// For the bar alone. Reading the file reports any failure.
fn size(transcript: &Transcript) -> u64 {
    transcript.path.metadata().map_or(0, |file| file.len())
}

impl Unreadable {
    fn new(path: &Path, cause: &dyn std::fmt::Display) -> Self {
        Self { path: path.display().to_string(), cause: cause.to_string() }
    }
}
