//! What `setup` does for the project, besides connecting its agents: memory, and the file that it rides in.

use std::path::Path;

use super::{Direction, Report};
use crate::error::{Error, Result};
use crate::loremd::{self, FILE_NAME};
use crate::memory::{Memory, Notice, Scope, Store};
use crate::ops::init::{self, Hook};
use crate::ops::lorefile::export::Content;
use crate::ops::lorefile::{self, OnLoss};
use crate::step::Step;
use crate::support::files::{self, OnPath};

const ATTRIBUTES_FILE: &str = ".gitattributes";
/// Git has this driver built in, so it also serves a teammate without `git lore`.
const ATTRIBUTE: &str = "/.lore.md merge=union";

/// A removal that names harnesses leaves the project as it is.
pub fn apply(
    memory: &Memory,
    direction: Direction,
    is_for_all: bool,
    report: &mut Report,
) -> Result<()> {
    if memory.store != Store::Project {
        return Ok(());
    }
    let Some(top) = memory.git.work_tree() else { return Ok(()) };
    match direction {
        Direction::Install => start(memory, top, report),
        Direction::Remove if is_for_all => stop(memory, top, report),
        Direction::Remove => Ok(()),
    }
}

fn start(memory: &Memory, top: &Path, report: &mut Report) -> Result<()> {
    let hook = if memory.git.settings().hooks == Some(false) { Hook::Skip } else { Hook::Install };
    let is_first_time = !init::has_run(&memory.git);
    let mut started = init::init(memory, hook)?;
    started
        .change
        .notices
        .retain(|notice| is_first_time && !matches!(notice, Notice::ReviewsBefore));
    add(report, started);
    if !memory.git.settings().auto_propose {
        return Ok(());
    }
    let path = lorefile::lore_file(memory)?;
    if !path.exists() {
        let mut export =
            lorefile::export(memory, &Scope::default(), Some(&path), Content::Written)?;
        if export.entries == 0 {
            export.new = loremd::render_new();
        }
        lorefile::write_export(memory, &export, &path, OnLoss::Refuse)?;
        report.steps.push(format!("Started {FILE_NAME}, in which notes travel with the code"));
    }
    let path = top.join(ATTRIBUTES_FILE);
    let old = read(&path)?;
    if !old.lines().any(|line| line.contains(FILE_NAME) && line.contains("merge")) {
        let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        // In front, so that taking it out gives back the user's bytes.
        write(memory, &path, &format!("{ATTRIBUTE}{end}{old}"))?;
        report.steps.push(format!(
            "Added a line to {ATTRIBUTES_FILE}, so that git merges {FILE_NAME} in any clone"
        ));
    }
    Ok(())
}

fn stop(memory: &Memory, top: &Path, report: &mut Report) -> Result<()> {
    let removed = init::deinit(memory)?;
    if !removed.steps.is_empty() {
        add(report, removed);
    }
    let path = top.join(ATTRIBUTES_FILE);
    let old = read(&path)?;
    let kept: String =
        old.split_inclusive('\n').filter(|line| line.trim_end() != ATTRIBUTE).collect();
    if kept != old {
        write(memory, &path, &kept)?;
        report.steps.push(format!("Removed the line for {FILE_NAME} from {ATTRIBUTES_FILE}"));
    }
    let path = top.join(FILE_NAME);
    let Some(bytes) = files::read_if_present(&path).on("read", &path)? else { return Ok(()) };
    let is_empty = |file: loremd::Document| file.entries.is_empty() && file.strays.is_empty();
    if loremd::parse_bytes(&bytes).is_ok_and(is_empty) {
        write(memory, &path, "")?;
        report.steps.push(format!("Removed {FILE_NAME}, which had no notes"));
    } else if !memory.git.is_in_head(FILE_NAME)
        && lorefile::remembered_base(memory, &path).is_some_and(|base| base == bytes)
    {
        write(memory, &path, "")?;
        report.steps.push(format!(
            "Removed {FILE_NAME}, which was never committed; memory keeps its notes"
        ));
    } else {
        report.notices.push(format!("{FILE_NAME} stays, since it has notes"));
    }
    Ok(())
}

fn add(report: &mut Report, setup: init::Setup) {
    report.steps.extend(setup.steps);
    report
        .notices
        .extend(setup.change.notices.iter().map(|notice| notice.worded(Step::as_command)));
}

fn read(path: &Path) -> Result<String> {
    let bytes = files::read_if_present(path).on("read", path)?.unwrap_or_default();
    String::from_utf8(bytes).map_err(|_| {
        Error::input(format!("{} is not UTF-8, so git cannot read it either", path.display()))
            .with_hint("save it as UTF-8, and run this again")
    })
}

/// An empty text removes the file.
fn write(memory: &Memory, path: &Path, text: &str) -> Result<()> {
    if memory.dry_run {
        return Ok(());
    }
    if text.is_empty() {
        files::remove(path).on("remove", path)
    } else {
        files::save(path, text).on("write", path)
    }
}
