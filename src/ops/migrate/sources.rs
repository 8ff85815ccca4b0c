//! Finding and reading the files of other stores.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::formats::{Credit, Files, Reading, Remark, agent_lore, instructions, lore_store};
use super::notes;
use crate::error::{Error, IoContext, Result};
use crate::git::{Commit, Git, Oid};
use crate::memory::{Change, Memory};
use crate::step::Step;
use crate::store::{CLIENT_TRAILER, SESSION_TRAILER};
use crate::support::dates;
use crate::support::text::decode;

const FILE_SIZE_LIMIT: u64 = 64 << 20;
const PROJECT_TRAILER: &str = "Lore-Project";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Instructions,
    AgentLore,
    LoreStore,
}

/// Imports another store's notes. Without a path, looks where that tool keeps them.
pub fn import_from(
    memory: &Memory,
    source: Source,
    path: Option<&Path>,
    variable: &dyn Fn(&str) -> Option<PathBuf>,
) -> Result<Change> {
    let home = variable("HOME").unwrap_or_default();
    let given_or = |default: PathBuf| existing(&memory.current_dir.join(path.unwrap_or(&default)));
    match source {
        Source::Instructions => {
            notes::import_notes(memory, "instructions", read_instructions(memory, path)?)
        }
        Source::AgentLore => {
            let default =
                variable("AGENT_LORE_KB").unwrap_or(home.join(".local/share/agent-lore/kb"));
            notes::import_notes(memory, "agent-lore", read_agent_lore(memory, &given_or(default)?)?)
        }
        Source::LoreStore => {
            let repos = variable("LORE_DATA_DIR").unwrap_or(home.join(".lore")).join("repos");
            let default = match path.map(Path::to_owned).or_else(|| variable("LORE_KNOWLEDGE_DIR"))
            {
                Some(named) => named,
                None => repos.join(lore_store_name(memory)?),
            };
            notes::import_notes(memory, "lore-store", read_lore_store(&given_or(default)?)?)
        }
    }
}

fn top(memory: &Memory) -> &Path {
    memory.git.work_tree().unwrap_or(&memory.current_dir)
}

fn read_instructions(memory: &Memory, given: Option<&Path>) -> Result<Reading> {
    let (top, mut reading) = (top(memory), Reading::default());
    let start =
        given.map_or(Ok(top.to_owned()), |given| existing(&memory.current_dir.join(given)))?;
    let files = match relative(top, &start) {
        Some(name) if !start.is_dir() => Files::from([(name, read_text(&start, FILE_SIZE_LIMIT)?)]),
        None if !start.is_dir() => {
            let name = start.file_name().unwrap_or_default().to_string_lossy().into_owned();
            Files::from([(name, read_text(&start, FILE_SIZE_LIMIT)?)])
        }
        Some(_) if memory.git.work_tree().is_some() => {
            let mut names = memory.git.project_files()?;
            names.retain(|name| {
                instructions::is_instructions(name) && top.join(name).starts_with(&start)
            });
            read_files(top, names, &mut reading.notices)
        }
        _ => read_below(&start, &instructions::is_instructions, &mut reading.notices)?,
    };
    if files.is_empty() && reading.notices.is_empty() {
        return Err(Error::not_found(format!(
            "there is no AGENTS.md, CLAUDE.md or .mdc file in {}",
            start.display()
        ))
        .with_steps("name the file: {}", [Step::Run("import --from instructions FILE".into())]));
    }
    for (name, text) in &files {
        let first = reading.notes.len();
        instructions::read(name, text, &mut reading);
        let origins =
            if start.starts_with(top) { memory.git.line_origins(name) } else { Vec::new() };
        for note in &mut reading.notes[first..] {
            let lines = note
                .lines
                .and_then(|(first, last)| origins.get(first - 1..last))
                .unwrap_or_default();
            if let Some(commit) =
                commits(&memory.git, lines).pop().filter(|_| !lines.contains(&None))
            {
                note.credit = Credit {
                    author: Some(commit.author.to_string()),
                    time: Some(dates::format(commit.author.time)),
                    ..Credit::default()
                };
            }
            note.remarks.iter_mut().for_each(|remark| remark.credit = note.credit.clone());
        }
    }
    Ok(reading)
}

/// The whole base gives this project's pages.
/// A page or a folder of it is taken whatever its project.
fn read_agent_lore(memory: &Memory, start: &Path) -> Result<Reading> {
    let directory = if start.is_dir() { start } else { start.parent().unwrap_or(start) };
    // Whatever keeps it from opening, it is refused below.
    let base = Git::discover(directory).ok();
    let base = base.as_ref().and_then(|git| Some((git, git.work_tree()?)));
    let Some((git, root)) =
        base.filter(|(_, root)| start.starts_with(root) && *root != top(memory))
    else {
        return Err(Error::input(format!(
            "{} is not in an agent-lore knowledge base",
            start.display()
        ))
        .with_hint("name the git repository that agent-lore keeps, or a page in it"));
    };
    let mut notices = Vec::new();
    let is_page = |name: &str| name.ends_with(".md") && !name.starts_with(agent_lore::SESSIONS);
    let files = read_below(root, &is_page, &mut notices)?;
    let mut reading = agent_lore::read(&files, |name| root.join(name).starts_with(start));
    let is_here = |project: &str| {
        Path::new(project).starts_with(top(memory))
            || Path::new(project).file_name() == top(memory).file_name()
    };
    reading.notes.retain_mut(|note| {
        let commits = commits(git, &git.line_origins(&note.file));
        let projects: Vec<&str> =
            commits.iter().filter_map(|commit| commit.trailer(PROJECT_TRAILER)).collect();
        if start == root && !projects.is_empty() && !projects.into_iter().any(is_here) {
            notices.push(format!(
                "skipped {}: it was written in another project; name it to import it",
                note.file
            ));
            return false;
        }
        let mut credits = commits.iter().map(session_credit);
        note.credit = credits.next().unwrap_or_default();
        note.remarks
            .splice(..0, credits.map(|credit| Remark::comment("edited the page".into(), credit)));
        true
    });
    if start == root && root.join(agent_lore::SESSIONS).exists() {
        notices.push("left out sessions/, whose pages hold host names and command lines".into());
    }
    reading.notices.extend(notices);
    Ok(reading)
}

/// The directory below `repos` that the other tool uses for this project.
fn lore_store_name(memory: &Memory) -> Result<String> {
    let config = read_text_if_present(&top(memory).join(".lore.config"))?;
    let configured = config.lines().find_map(|line| {
        let name = line.trim().strip_prefix("repo")?.trim_start().strip_prefix(['=', ':'])?;
        Some(name.trim().trim_matches('"').to_owned())
            .filter(|name| crate::evidence::paths::is_contained(name))
    });
    let from_origin = || {
        let url = memory.git.config("remote.origin.url")?.to_lowercase();
        let place = url.rsplit("://").next()?.rsplit('@').next()?;
        Some(place.trim_matches('/').trim_end_matches(".git").replace(':', "/"))
    };
    let local =
        || format!("local/{}", top(memory).file_name().unwrap_or_default().to_string_lossy());
    Ok(configured.or_else(from_origin).unwrap_or_else(local))
}

fn read_lore_store(root: &Path) -> Result<Reading> {
    let manifest = read_text_if_present(&root.join(lore_store::MANIFEST))?;
    // A manifest that is no JSON names no version, and is refused below.
    let version =
        serde_json::from_str::<serde_json::Value>(&manifest).unwrap_or_default()["format_version"]
            .as_u64();
    if version != Some(lore_store::FORMAT_VERSION) {
        let wanted =
            format!("{} with format_version {}", lore_store::MANIFEST, lore_store::FORMAT_VERSION);
        return Err(Error::input(format!("{} has no {wanted}", root.display())).with_hint(
            "name the store's directory, the one that holds conventions/ and gotchas/",
        ));
    }
    let mut notices = Vec::new();
    let mut reading = lore_store::read(&read_below(root, &lore_store::is_read, &mut notices)?);
    reading.notices.extend(notices);
    Ok(reading)
}

/// The author's address is left out, since git makes one up from the host's name.
fn session_credit(commit: &Commit) -> Credit {
    Credit {
        author: Some(commit.author.name.clone()),
        agent: commit.trailer(CLIENT_TRAILER).map(str::to_owned),
        session: commit.trailer(SESSION_TRAILER).map(str::to_owned),
        time: Some(dates::format(commit.author.time)),
        ..Credit::default()
    }
}

/// The commits behind some lines, oldest first. One that cannot be read costs only its credit.
fn commits(git: &Git, lines: &[Option<Oid>]) -> Vec<Commit> {
    let ids: HashSet<&Oid> = lines.iter().flatten().collect();
    let mut commits: Vec<Commit> = ids.into_iter().filter_map(|id| git.commit(*id).ok()).collect();
    commits.sort_by_key(|commit| (commit.author.time, commit.id));
    commits
}

fn existing(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(|cause| {
        Error::not_found(format!("cannot open {}: {cause}", path.display()))
            .with_hint("give the path to import from")
    })
}

fn relative(root: &Path, path: &Path) -> Option<String> {
    Some(
        path.strip_prefix(root)
            .ok()?
            .iter()
            .map(|name| name.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/"),
    )
}

fn read_below(
    root: &Path,
    is_wanted: &dyn Fn(&str) -> bool,
    notices: &mut Vec<String>,
) -> Result<Files> {
    let (mut names, mut directories) = (Vec::new(), vec![root.to_owned()]);
    while let Some(directory) = directories.pop() {
        let listing = || fs::read_dir(&directory)?.collect::<std::io::Result<Vec<_>>>();
        for entry in listing().doing(|| format!("read {}", directory.display()))? {
            match entry.file_type().doing(|| format!("read {}", entry.path().display()))?.is_dir() {
                true => directories.extend((entry.file_name() != ".git").then(|| entry.path())),
                false => names.extend(relative(root, &entry.path()).filter(|name| is_wanted(name))),
            }
        }
    }
    names.sort();
    Ok(read_files(root, names, notices))
}

/// Links are not followed: one could bring any file on this machine into shared memory.
fn read_files(root: &Path, names: Vec<String>, notices: &mut Vec<String>) -> Files {
    let mut files = Files::new();
    for name in names {
        let path = root.join(&name);
        let text = match path.is_symlink() {
            true => Err(Error::input("it is a symbolic link")),
            false => read_text(&path, FILE_SIZE_LIMIT),
        };
        match text {
            Ok(text) => drop(files.insert(name, text)),
            Err(error) => notices.push(format!("skipped {name}: {error}")),
        }
    }
    files
}

fn read_text_if_present(path: &Path) -> Result<String> {
    match path.symlink_metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        _ => read_text(path, FILE_SIZE_LIMIT),
    }
}

pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let reading = || format!("read {}", path.display());
    let metadata = path.metadata().doing(reading)?;
    if !metadata.is_file() || metadata.len() > limit {
        return Err(Error::input(format!(
            "{} is not a file of at most {} MiB",
            path.display(),
            limit >> 20
        ))
        .with_hint("name a regular file within that size"));
    }
    decode(&fs::read(path).doing(reading)?).map_err(|error| error.at(path.display()))
}
