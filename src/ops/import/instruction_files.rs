//! Finding a project's rules files, and those that they take in.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::disk::{
    PROSE_SIZE_LIMIT, commits, existing, read_below, read_files, read_text, relative,
};
use super::formats::{Credit, Files, Note, Reading, auto_memory, instructions, pages};
use crate::code::anchors::{Citation, Code, paths};
use crate::error::{Error, Result};
use crate::harness::instructions::{is_personal, is_rules, is_skill, mentioned_files};
use crate::memory::Memory;
use crate::step::Step;
use crate::support::dates;
use crate::support::text::{count, excerpt};

const PROSE_ENDINGS: [&str; 4] = [".md", ".mdc", ".markdown", ".txt"];
const INDEX_NAMES: [&str; 4] = ["index", "_index", "readme", "memory"];
/// How many characters of a notice may go to the list of files, and to one path.
const LONGEST_LIST: usize = 1000;
const LONGEST_PATH: usize = 80;

pub fn read(memory: &Memory, given: Option<&Path>) -> Result<Reading> {
    let top = memory.top();
    let start = match given {
        Some(given) => existing(&memory.current_dir.join(given))?,
        None => top.to_owned(),
    };
    if start.join(auto_memory::INDEX).is_file() && start != top {
        return read_auto_memory(&start);
    }
    let mut reading = Reading::default();
    let mut files = rules_files(memory, &start, &mut reading.notices)?;
    let are_pages = files.is_empty() && start != top;
    if are_pages {
        files = notes_in_folder(memory, &start, &mut reading.notices)?;
    }
    if files.is_empty() && reading.notices.iter().all(|notice| notice.starts_with("passed over")) {
        let cause = format!("there is no AGENTS.md or other rules file in {}", start.display());
        return Err(Error::not_found(cause).with_steps(
            "name the file: {}",
            [Step::Run("import --from instructions FILE".into())],
        ));
    }
    let is_in_project = start.starts_with(top);
    if is_in_project && !are_pages && memory.project_git().work_tree().is_some() {
        follow_imports(memory, &mut files, &mut reading.notices)?;
    }
    let names = files.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
    let summary = format!("read {}: {}", count(files.len(), "file"), excerpt(&names, LONGEST_LIST));
    reading.notices.insert(0, summary);

    // Of twins, the first is kept, and that should be the file that all harnesses share.
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|(name, _)| name.starts_with('.'));
    for (name, text) in &files {
        let first = reading.notes.len();
        read_file(name, text, are_pages, &mut reading);
        if is_in_project {
            tie_to_file(memory, name, first, &mut reading);
        }
    }
    drop_twins(&mut reading);
    Ok(reading)
}

/// One of the project's files that has been imported before, and may be gone.
pub fn read_again(memory: &Memory, name: &str, is_page: bool) -> Reading {
    let mut reading = Reading::default();
    let text = Code::current(memory.project_git()).read(name);
    read_file(name, text.as_deref().unwrap_or_default(), is_page, &mut reading);
    tie_to_file(memory, name, 0, &mut reading);
    reading
}

fn read_file(name: &str, text: &str, is_page: bool, reading: &mut Reading) {
    if is_page {
        reading.notes.extend(pages::read(name, text));
    } else {
        instructions::read(name, text, reading);
    }
}

/// The file's notes are those from `first` on.
fn tie_to_file(memory: &Memory, name: &str, first: usize, reading: &mut Reading) {
    credit_last_writers(memory, name, &mut reading.notes[first..]);
    cite_own_lines(memory, &Code::current(memory.project_git()), &mut reading.notes[first..]);
    reading.whole_files.push(name.to_owned());
}

/// Whether the file is one user's own, by its name or because git ignores it.
pub fn is_users_own(memory: &Memory, given: &Path) -> bool {
    let path = memory.current_dir.join(given);
    let Ok(name) = paths::to_stored(memory.top(), &memory.current_dir, &given.to_string_lossy())
    else {
        return false;
    };
    path.is_file()
        && (is_personal(&name) || memory.project_git().is_ignored(&name).unwrap_or(false))
}

/// The file at `start`, or the rules files below it.
fn rules_files(memory: &Memory, start: &Path, notices: &mut Vec<String>) -> Result<Files> {
    let top = memory.top();
    let name_in_project = relative(top, start);
    if !start.is_dir() {
        let own_name = || start.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let text = read_text(start, PROSE_SIZE_LIMIT)?;
        return Ok(Files::from([(name_in_project.unwrap_or_else(own_name), text)]));
    }
    if name_in_project.is_none() || memory.project_git().work_tree().is_none() {
        return read_below(start, &is_rules, notices);
    }
    let mut names = memory.project_git().project_files()?;
    names.retain(|name| top.join(name).starts_with(start));
    for name in names.iter().filter(|name| is_personal(name)) {
        notices.push(format!("passed over {name}: it is one user's own"));
    }
    let skills = names.iter().filter(|name| is_skill(name)).count();
    if skills > 0 {
        notices.push(format!("passed over {}; name one to import it", count(skills, "skill")));
    }
    names.retain(|name| is_rules(name));
    Ok(read_files(top, names, notices))
}

/// The Markdown files of a folder such as `memory-bank`, without those that only list the others.
fn notes_in_folder(memory: &Memory, folder: &Path, notices: &mut Vec<String>) -> Result<Files> {
    let is_note = |name: &str| name.ends_with(".md") && !is_personal(name) && !is_skill(name);
    let mut files = match relative(memory.top(), folder) {
        // What git ignores is not the team's.
        Some(_) if memory.project_git().work_tree().is_some() => {
            let mut names = memory.project_git().project_files()?;
            names.retain(|name| is_note(name) && memory.top().join(name).starts_with(folder));
            read_files(memory.top(), names, notices)
        }
        _ => read_below(folder, &is_note, notices)?,
    };
    for (name, _) in files.extract_if(.., |name, text| is_index(name, text)) {
        notices.push(format!("passed over {name}: it is an index"));
    }
    Ok(files)
}

fn is_index(name: &str, text: &str) -> bool {
    let stem = Path::new(name).file_stem().unwrap_or_default();
    let mut lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let is_link = |line: &str| {
        line.trim_start_matches([' ', '-', '*']).starts_with('[')
            && (line.contains(".md)") || line.contains("]]"))
    };
    INDEX_NAMES.iter().any(|index| stem.eq_ignore_ascii_case(index)) || lines.all(is_link)
}

/// So that a rule is stale once its file says something else. One that cannot be cited, as in a
/// file that git ignores, is still worth having.
fn cite_own_lines(memory: &Memory, code: &Code<'_>, notes: &mut [Note]) {
    for note in notes {
        let Some((first, last)) = note.lines else { continue };
        let place = format!("{}:{first}-{last}", note.file);
        let cited = Citation::parse(memory.project_git(), code, memory.top(), &place);
        note.evidence.extend(cited.map(|citation| citation.anchor));
    }
}

/// Credits each note to the latest commit of its lines, if all of them are committed.
fn credit_last_writers(memory: &Memory, file: &str, notes: &mut [Note]) {
    let origins = memory.project_git().line_origins(file);
    for note in notes {
        let own =
            note.lines.and_then(|(first, last)| origins.get(first - 1..last)).unwrap_or_default();
        if own.contains(&None) {
            continue;
        }
        let Some(latest) = commits(memory.project_git(), own).pop() else { continue };
        note.credit = Credit {
            author: Some(latest.author.to_string()),
            time: Some(dates::format(latest.author.time)),
            ..Credit::default()
        };
        for remark in &mut note.remarks {
            remark.credit = note.credit.clone();
        }
    }
}

pub fn read_auto_memory(folder: &Path) -> Result<Reading> {
    let mut notices = Vec::new();
    let mut reading =
        auto_memory::read(&read_below(folder, &|name| name.ends_with(".md"), &mut notices)?);
    reading.notices.extend(notices);
    Ok(reading)
}

/// Adds the files that `@path` names. One outside the project's files could be anything.
fn follow_imports(memory: &Memory, files: &mut Files, notices: &mut Vec<String>) -> Result<()> {
    let top = memory.top();
    let known = BTreeSet::from_iter(memory.project_git().project_files()?);
    let mut pending: Vec<String> = files.keys().cloned().collect();
    while let Some(file) = pending.pop() {
        let folder = top.join(&file).parent().map_or(top.to_owned(), Path::to_owned);
        for given in mentioned_files(&files[&file]) {
            let is_prose = PROSE_ENDINGS.iter().any(|ending| given.ends_with(ending));
            match paths::to_stored(top, &folder, &given).ok().filter(|path| known.contains(path)) {
                Some(path) if files.contains_key(&path) => {}
                Some(path) if is_prose => {
                    let read = read_files(top, vec![path], notices);
                    pending.extend(read.keys().cloned());
                    files.extend(read);
                }
                Some(path) => {
                    notices.push(format!("passed over {path}, which {file} names: it is no prose"))
                }
                None if is_prose => notices.push(format!(
                    "passed over {}, which {file} names: it is not among the project's files",
                    excerpt(&given, LONGEST_PATH)
                )),
                None => {}
            }
        }
    }
    Ok(())
}

/// Teams keep one text under several names, one for each harness.
fn drop_twins(reading: &mut Reading) {
    let before = reading.notes.len();
    let mut first_files = HashMap::new();
    reading.notes.retain(|note| {
        // Text above any heading has its file's name for a title.
        let heading = note.title.replacen(&note.file, "", 1);
        let first_file =
            first_files.entry((heading, note.body.clone())).or_insert(note.file.clone());
        *first_file == note.file
    });
    let twins = before - reading.notes.len();
    if twins > 0 {
        reading
            .notices
            .push(format!("passed over {} that another file has too", count(twins, "note")));
    }
}
