//! Registering the server, the hooks and the skill in the harness settings of a project or a user,
//! and undoing that.

mod disk;
mod json;
mod parts;
pub mod project;
mod proof;
mod skills;
mod toml;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use self::disk::SettingsFile;
use self::parts::{Part, files_of, is_whole_file, new_text, overruled};
pub use self::skills::Skills;
use crate::error::{Error, Result};
use crate::git::checkout_of;
use crate::harness::allowance::Allowance;
use crate::harness::{self, Harness, Server};
use crate::memory::Memory;
use crate::step::Step;

const SERVER_NAME: &str = "lore";

/// Git takes this alias, which does nothing, only where `git-lore` is not installed. So the hook is
/// silent there in every shell, where a failure would make some harnesses deny their agent's tools.
const QUIET_GIT: &str = "git -c alias.lore=!#";

/// Stands in each file that is wholly ours.
const OWN_FILE_MARK: &str = "Written by `git lore setup`";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Install,
    Remove,
}

#[derive(Default, Serialize)]
pub struct Report {
    pub harnesses: Vec<&'static Harness>,
    pub files: Vec<FileChange>,
    /// What was done to the clone, and to the file that notes travel in.
    pub steps: Vec<String>,
    pub proofs: Vec<proof::Proof>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

impl Report {
    pub fn require_proofs(&self) -> Result<()> {
        let Some(failed) = self.proofs.iter().find(|proof| !proof.ok) else { return Ok(()) };
        let command = &failed.command;
        Err(Error::repository(format!("the settings are written, but `{command}` does not work"))
            .with_steps(
                "put this version of git-lore on PATH, run {}, and run this again",
                [Step::Run("doctor".into())],
            ))
    }
}

impl Serialize for Harness {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { name, abilities, source, source_date, .. } = self;
        json!({"name": name, "support": abilities, "source": source, "source_date": source_date})
            .serialize(serializer)
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Edit,
    Delete,
}

#[derive(Debug, Serialize)]
pub struct FileChange {
    pub path: String,
    pub action: Action,
    pub diff: String,
    #[serde(skip)]
    pub is_wholly_ours: bool,
}

struct PlannedFile {
    file: SettingsFile,
    /// `None` deletes the file.
    text: Option<String>,
}

/// The named harnesses. Without names, a removal is for all, and an installation for those that
/// have left files in the project or the home directory, or that run this command.
fn choose(
    memory: &Memory,
    names: &[String],
    direction: Direction,
) -> Result<Vec<&'static Harness>> {
    let has_any = |base: Option<&Path>, signs: &[&str]| {
        base.is_some_and(|base| signs.iter().any(|sign| base.join(sign).exists()))
    };
    let client = memory.caller.agent().and_then(|agent| agent.client.as_deref());
    let is_chosen = |harness: &&Harness| {
        if !names.is_empty() {
            return names
                .iter()
                .filter_map(|name| harness::named(name))
                .any(|named| named.name == harness.name);
        }
        direction == Direction::Remove
            || client == Some(harness.name)
            || has_any(memory.git.work_tree(), harness.project_signs)
            || has_any(std::env::home_dir().as_deref(), harness.home_signs)
    };
    let chosen: Vec<_> = harness::all().filter(is_chosen).collect();
    if chosen.is_empty() {
        let names: Vec<_> = harness::all().map(|harness| harness.name).collect();
        return Err(Error::not_found(
            "found no sign of a harness in this project or your home directory",
        )
        .with_steps(
            format!("run {{}} with one of: {}", names.join(", ")),
            [Step::Run("setup HARNESS".into())],
        ));
    }
    Ok(chosen)
}

/// Works every change out before it writes any, so that one unreadable file leaves all as they
/// were.
pub fn apply(
    memory: &Memory,
    names: &[String],
    direction: Direction,
    asked: Skills,
) -> Result<Report> {
    let harnesses = choose(memory, names, direction)?;
    let checkout = checkout_of(&memory.current_dir);
    let mut report = Report::default();
    let skills = skills_for(memory, direction, asked);
    let planned = plan(memory, &harnesses, direction, skills, &mut report)?;
    if direction == Direction::Install && !report.files.is_empty() {
        report.steps.extend(harnesses.iter().filter_map(|harness| allowed_in(harness)));
    }
    if !memory.dry_run {
        carry_out(planned, direction)?;
        if direction == Direction::Install {
            report.proofs = prove(memory, &harnesses, checkout.as_deref());
        }
    }
    Ok(Report { harnesses, ..report })
}

fn allowed_in(harness: &Harness) -> Option<String> {
    let tools = harness.server.allowance.words()?;
    Some(format!("Allowed `{}` to use without asking: {tools}", harness.name))
}

/// Whether a harness that is to stay has its server in this file too.
fn is_needed_by_another(top: &Path, name: &str, leaving: &[&Harness]) -> bool {
    harness::all().any(|other| {
        leaving.iter().all(|harness| harness.name != other.name)
            && other.servers().any(|server| server.files.contains(&name))
            && other.is_hooked_in(&top.join(other.hook_file()))
    })
}

/// The work loop comes on request, is kept up to date where it is, and goes with the rest.
fn skills_for(memory: &Memory, direction: Direction, asked: Skills) -> Skills {
    let is_there = if memory.is_global() {
        skills::user_has_work_loop()
    } else {
        memory.git.work_tree().is_some_and(skills::project_has_work_loop)
    };
    if is_there || direction == Direction::Remove { Skills::WithWorkLoop } else { asked }
}

/// Whether an agent that works in this directory has the skills of the work loop.
pub fn has_work_loop(directory: &Path) -> bool {
    let top = checkout_of(directory).unwrap_or_else(|| directory.to_owned());
    skills::project_has_work_loop(&top) || skills::user_has_work_loop()
}

/// The files that have to change, which it also describes in the report.
fn plan(
    memory: &Memory,
    harnesses: &[&'static Harness],
    direction: Direction,
    skills: Skills,
    report: &mut Report,
) -> Result<Vec<PlannedFile>> {
    let mut planned = Vec::new();
    let mut seen = BTreeSet::new();
    for harness in harnesses {
        for (name, parts) in files_of(memory, harness, direction, skills) {
            let (top, name) = locate(memory, harness, &name)?;
            if direction == Direction::Remove && is_needed_by_another(&top, name, harnesses) {
                continue;
            }
            let file = match SettingsFile::read(memory, &top, name) {
                Ok(file) => file,
                // We cannot have written it, and it must not hold up the removal of the rest.
                Err(error) if direction == Direction::Remove => {
                    report.notices.push(format!("skipped {error}"));
                    continue;
                }
                Err(error) => return Err(error),
            };
            // Harnesses may share a folder of skills through a link.
            if !seen.insert(file.identity()) {
                continue;
            }
            let lacks_our_mark = |text: &String| !text.contains(OWN_FILE_MARK);
            if is_whole_file(&parts) && file.text.as_ref().is_some_and(lacks_our_mark) {
                report.notices.push(format!("{} is your own, and stays as it is", file.name));
                continue;
            }
            let is_doubled = is_skill(&file.name) && has_others_skills(memory, harness, harnesses);
            let text =
                new_text(&file, &parts, if is_doubled { Direction::Remove } else { direction })?;
            if direction == Direction::Install {
                report.notices.extend(overruled(&file, &parts));
            }
            if text != file.text {
                report.files.push(describe(&file, &parts, text.as_deref()));
                planned.push(PlannedFile { file, text });
            }
        }
    }
    Ok(planned)
}

fn is_skill(name: &str) -> bool {
    name.ends_with("/SKILL.md")
}

/// Whether the harness finds the skills in the folder of another, which has them or is to.
fn has_others_skills(memory: &Memory, harness: &Harness, chosen: &[&Harness]) -> bool {
    let Some(other) = harness.quirks.reads_skills_of.and_then(harness::named) else { return false };
    let skill = if memory.is_global() { other.user.skill } else { other.skill };
    chosen.iter().any(|harness| harness.name == other.name)
        || locate(memory, other, skill).is_ok_and(|(top, name)| top.join(name).is_file())
}

fn carry_out(mut planned: Vec<PlannedFile>, direction: Direction) -> Result<()> {
    // A file that a later `setup` added found its folder there. The one that made the folder goes
    // last.
    if direction == Direction::Remove {
        planned.sort_by_cached_key(|planned| std::cmp::Reverse(planned.file.kept_depth().ok()));
    }
    for PlannedFile { file, text } in &planned {
        match (direction, text) {
            (Direction::Install, Some(text)) => file.install(text)?,
            (_, text) => file.uninstall(text.as_deref())?,
        }
    }
    Ok(())
}

fn prove(memory: &Memory, harnesses: &[&Harness], checkout: Option<&Path>) -> Vec<proof::Proof> {
    let mut proofs = vec![proof::server(checkout.unwrap_or(&memory.current_dir))];
    // Outside a project, a hook has nothing to say.
    if let Some(top) = memory.git.work_tree().or(checkout) {
        for harness in harnesses {
            proofs.push(proof::hook(top, harness));
        }
    }
    proofs
}

/// The directory that a file's name starts from, and the rest of the name.
fn locate<'a>(memory: &Memory, harness: &Harness, name: &'a str) -> Result<(PathBuf, &'a str)> {
    if memory.is_global() {
        let homeless = || Error::input("there is no home directory").with_hint("set HOME");
        return harness.user.locate(name).ok_or_else(homeless);
    }
    let top = memory.git.work_tree().ok_or_else(|| {
        Error::repository("a bare repository has no project to set up")
            .with_hint("run this in a checkout")
    })?;
    Ok((top.to_owned(), name))
}

fn describe(file: &SettingsFile, parts: &[Part], new: Option<&str>) -> FileChange {
    let action = match (&file.text, new) {
        (None, _) => Action::Create,
        (_, None) => Action::Delete,
        _ => Action::Edit,
    };
    let diff = similar::TextDiff::from_lines(
        file.text.as_deref().unwrap_or_default(),
        new.unwrap_or_default(),
    );
    // No context lines: the user's other settings can hold tokens.
    let diff = diff.unified_diff().context_radius(0).missing_newline_hint(false).to_string();
    FileChange { path: file.name.clone(), action, diff, is_wholly_ours: is_whole_file(parts) }
}

/// What an entry that is there gains where it lacks it: the variables, and what is allowed.
fn additions(server: &Server) -> serde_json::Map<String, serde_json::Value> {
    let fields_of = |text| json::from_table(text).as_object().cloned().unwrap_or_default();
    let mut fields = fields_of(server.entry);
    fields.retain(|name, _| name.starts_with("env"));
    if let Allowance::Entry { fields: allowed, .. } = server.allowance {
        fields.extend(fields_of(allowed));
    }
    fields
}

/// Whether a server's command and arguments, in any notation, run `git lore mcp`.
fn runs_our_server(command: &str) -> bool {
    let words: Vec<&str> = command.split(|c: char| !c.is_alphanumeric()).collect();
    ["git", "lore", "mcp"].iter().all(|word| words.contains(word))
}

fn foreign_server() -> Error {
    Error::input(format!("another program is registered as the server `{SERVER_NAME}`"))
        .with_hint("rename that entry and run this again; nothing was changed")
}
