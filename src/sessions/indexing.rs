//! Finding transcripts, and taking in what is new in them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use walkdir::WalkDir;

use super::intake::{Intake, Totals};
use super::read::{Container, Outcome, Transcript};
use super::sources::{self, SOURCES, Source, entries};
use super::store::Store;
use crate::error::{IoContext, Result};

#[derive(Default)]
pub struct Request<'a> {
    /// Without one, the places where each harness keeps its transcripts.
    pub path: Option<&'a Path>,
    /// Without one, each file's content decides.
    pub source: Option<&'static Source>,
    pub session: Option<&'a str>,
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

#[derive(Clone, Copy)]
pub struct Options {
    pub redacts: bool,
    pub dry_run: bool,
    /// Make the search index again from the stored text.
    pub rebuild: bool,
}

pub fn find(request: &Request<'_>) -> Result<Found> {
    let mut found = Found { only: request.session.map(str::to_owned), ..Found::default() };
    if let Some(path) = request.path {
        let path = path.canonicalize().doing(|| format!("read {}", path.display()))?;
        found.walk(&path, request.source);
        // Subagents' transcripts lie beside their session's.
        let own_folder = if path.with_file_name("").file_name() == path.file_stem() {
            path.with_file_name("")
        } else {
            path.with_extension("")
        };
        if own_folder.join("subagents").is_dir() && path.is_file() {
            found.walk(&own_folder.join("subagents"), request.source);
        }
    } else if let Some(home) = std::env::home_dir() {
        for source in SOURCES
            .into_iter()
            .filter(|source| request.source.is_none_or(|only| only.name == source.name))
        {
            for place in (source.places)(&home).into_iter().flat_map(|pattern| matching(&pattern)) {
                match place.canonicalize() {
                    Ok(place) => found.walk(&place, Some(source)),
                    Err(cause) if is_absence(&cause) => {}
                    Err(cause) => found.unreadable.push(Unreadable::new(&place, &cause)),
                }
            }
        }
    }
    Ok(found)
}

fn is_absence(error: &std::io::Error) -> bool {
    matches!(error.kind(), std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory)
}

/// The paths that may exist and fit a pattern. One that cannot be looked into stays, for the caller to report.
fn matching(pattern: &Path) -> Vec<PathBuf> {
    let Some((parent, name)) =
        pattern.parent().zip(pattern.file_name()).filter(|_| !pattern.exists())
    else {
        return vec![pattern.to_owned()];
    };
    let parents = matching(parent).into_iter();
    let Some((start, end)) = name.to_str().and_then(|name| name.split_once('*')) else {
        return parents
            .map(|parent| parent.join(name))
            .filter(|path| !path.metadata().is_err_and(|cause| is_absence(&cause)))
            .collect();
    };
    let fits = |path: &PathBuf| {
        path.file_name()
            .map(|name| name.to_string_lossy())
            .is_some_and(|name| name.starts_with(start) && name.ends_with(end))
    };
    let below = |parent: PathBuf| match parent.read_dir() {
        Err(cause) if !is_absence(&cause) => vec![parent],
        _ => entries(&parent).into_iter().filter(fits).collect(),
    };
    parents.flat_map(below).collect()
}

impl Found {
    fn walk(&mut self, top: &Path, source: Option<&'static Source>) {
        // A session's own file comes before its subagents' folder, and a parent before its forks.
        let walk = WalkDir::new(top)
            .follow_links(true)
            .sort_by_key(|entry| (entry.file_type().is_dir(), entry.file_name().to_owned()));
        for entry in walk {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    self.consider(entry.path(), source, entry.depth() == 0)
                }
                Ok(_) => {}
                Err(cause) => {
                    self.unreadable.push(Unreadable::new(cause.path().unwrap_or(top), &cause))
                }
            }
        }
    }

    fn consider(&mut self, path: &Path, source: Option<&'static Source>, is_named: bool) {
        let Some(container) = Container::of(path).or(is_named.then_some(Container::Lines)) else {
            return;
        };
        let is_other_session =
            self.only.as_ref().is_some_and(|id| !path.to_string_lossy().contains(id));
        if container != Container::Database && is_other_session && !is_named {
            return;
        }
        let source = match source {
            Some(source) if !source.containers.contains(&container) => {
                return self.unrecognized += usize::from(is_named);
            }
            Some(source) if container == Container::Lines => Some(source),
            // Harnesses keep other documents and databases beside their transcripts.
            _ => match sources::recognize(path, container) {
                Ok(writer) => {
                    writer.filter(|writer| source.is_none_or(|source| source.name == writer.name))
                }
                Err(cause) => return self.unreadable.push(Unreadable::new(path, &cause)),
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
    pub fn stamp(&self) -> String {
        self.transcripts.iter().map(Transcript::stamp).collect()
    }

    /// `progress` hears how many of [`Self::bytes`] are done. With nothing to do, no store is made.
    pub fn index(
        &self,
        options: Options,
        current_dir: &Path,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(Store, Report)> {
        let dry_run = options.dry_run || self.transcripts.is_empty() && Store::open()?.is_none();
        let store = Store::open_to_write(dry_run)?;
        if options.rebuild && !dry_run {
            store.remove_index()?;
        }
        let mut report = Report { unreadable: self.unreadable.clone(), ..Report::default() };
        report.files.unrecognized = self.unrecognized;
        let mut intake = Intake::begin(&store, dry_run, options.redacts)?;
        let mut done = 0;
        for transcript in &self.transcripts {
            let end = done + size(transcript);
            let mut advance = |bytes: u64| {
                done = end.min(done + bytes);
                progress(done);
            };
            match transcript.read(&mut intake, self.only.as_deref(), &mut advance)? {
                Outcome::Unchanged => report.files.unchanged += 1,
                Outcome::New => report.files.new += 1,
                Outcome::Grown => report.files.grown += 1,
                Outcome::Rewritten => report.files.rewritten += 1,
                Outcome::Unreadable(cause) => {
                    report.unreadable.push(Unreadable::new(&transcript.path, &cause))
                }
            }
            *report.sources.entry(transcript.source.name).or_default() += 1;
            advance(end);
        }
        intake.name_hashed_projects(current_dir)?;
        report.totals = intake.finish()?;
        Ok((store, report))
    }
}

fn size(transcript: &Transcript) -> u64 {
    transcript.path.metadata().map_or(0, |file| file.len())
}

impl Unreadable {
    fn new(path: &Path, cause: &dyn std::fmt::Display) -> Self {
        Self { path: path.display().to_string(), cause: cause.to_string() }
    }
}
