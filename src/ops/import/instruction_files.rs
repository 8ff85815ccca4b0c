//! Finding a project's rules files, and those that they take in.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::disk::{
    PROSE_SIZE_LIMIT, commits, existing, read_below, read_files, read_text, relative, top,
};
use super::formats::{Credit, Files, Reading, auto_memory, instructions};
use crate::code::anchors::paths;
use crate::error::{Error, Result};
use crate::harness::instructions::{is_personal, is_rules, is_skill};
use crate::memory::Memory;
use crate::step::Step;
use crate::support::dates;
use crate::support::text::{count, excerpt};

pub fn read(memory: &Memory, given: Option<&Path>) -> Result<Reading> {
    let (top, mut reading) = (top(memory), Reading::default());
    let start =
        given.map_or(Ok(top.to_owned()), |given| existing(&memory.current_dir.join(given)))?;
    if start.join(auto_memory::INDEX).is_file() && start != top {
        return read_auto_memory(&start);
    }
    let mut files = match relative(top, &start) {
        name if !start.is_dir() => {
            let own_name = || start.file_name().unwrap_or_default().to_string_lossy().into_owned();
            Files::from([(name.unwrap_or_else(own_name), read_text(&start, PROSE_SIZE_LIMIT)?)])
        }
        Some(_) if memory.git.work_tree().is_some() => {
            let mut names = memory.git.project_files()?;
            names.retain(|name| top.join(name).starts_with(&start));
            let skills = names.iter().filter(|name| is_skill(name)).count();
            let personal = names.iter().filter(|name| is_personal(name));
            reading
                .notices
                .extend(personal.map(|name| format!("passed over {name}: it is one user's own")));
            reading.notices.extend(
                (skills > 0).then(|| {
                    format!("passed over {}; name one to import it", count(skills, "skill"))
                }),
            );
            names.retain(|name| is_rules(name));
            read_files(top, names, &mut reading.notices)
        }
        _ => read_below(&start, &is_rules, &mut reading.notices)?,
    };
    if files.is_empty() && reading.notices.iter().all(|it| it.starts_with("passed over")) {
        return Err(Error::not_found(format!(
            "there is no AGENTS.md or other rules file in {}",
            start.display()
        ))
        .with_steps("name the file: {}", [Step::Run("import --from instructions FILE".into())]));
    }
    if start.starts_with(top) && memory.git.work_tree().is_some() {
        follow_imports(memory, &mut files, &mut reading.notices)?;
    }
    let names = files.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
    reading
        .notices
        .insert(0, format!("read {}: {}", count(files.len(), "file"), excerpt(&names, 1000)));
    // Of twins, the first is kept, and that should be the file that all harnesses share.
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|(name, _)| name.starts_with('.'));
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
    drop_twins(&mut reading);
    Ok(reading)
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
    let (top, known) = (top(memory), BTreeSet::from_iter(memory.git.project_files()?));
    let mut pending: Vec<String> = files.keys().cloned().collect();
    while let Some(file) = pending.pop() {
        let folder = top.join(&file).parent().map_or(top.to_owned(), Path::to_owned);
        for given in instructions::mentioned_files(&files[&file]) {
            let is_prose =
                [".md", ".mdc", ".markdown", ".txt"].iter().any(|it| given.ends_with(it));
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
                    excerpt(&given, 80)
                )),
                None => {}
            }
        }
    }
    Ok(())
}

/// Teams keep one text under several names, one for each harness.
fn drop_twins(reading: &mut Reading) {
    let (mut first_files, before) = (HashMap::new(), reading.notes.len());
    reading.notes.retain(|note| {
        let heading = note.title.replacen(&note.file, "", 1);
        *first_files.entry((heading, note.body.clone())).or_insert(note.file.clone()) == note.file
    });
    let twins = before - reading.notes.len();
    reading.notices.extend(
        (twins > 0)
            .then(|| format!("passed over {} that another file has too", count(twins, "note"))),
    );
}
