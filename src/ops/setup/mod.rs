//! Registering the server, the hooks and the skill in the harness settings of a project or a user,
//! and undoing that.

mod disk;
mod json;
pub mod project;
mod proof;
mod skills;
mod toml;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use self::disk::SettingsFile;
pub use self::skills::Skills;
use crate::error::{Error, Result};
use crate::git::checkout_of;
use crate::harness::allowance::Allowance;
use crate::harness::{self, Harness, HookSettings, Hooks, Server};
use crate::memory::Memory;
use crate::step::Step;

const SERVER_NAME: &str = "lore";

/// Git takes this alias, which does nothing, only where `git-lore` is not installed. So the hook is
/// silent there in every shell, where a failure would make some harnesses deny their agent's tools.
const QUIET_GIT: &str = "git -c alias.lore=!#";

/// Stands in each file that is wholly ours.
const OWN_FILE_MARK: &str = "Written by `git lore setup`";
const BYTE_ORDER_MARK: &str = "\u{feff}";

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

/// What we put into a file.
enum Part {
    Server(&'static Server),
    Hooks(&'static HookSettings, String),
    /// What stands before each allowed tool.
    Rules(&'static str),
    WholeFile(String),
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

fn overruled(file: &SettingsFile, parts: &[Part]) -> Option<String> {
    let Part::Rules(prefix) = parts.last()? else { return None };
    let rules = json::stricter_rules(file.text.as_deref()?, prefix).join(", ");
    let notice =
        format!("{} denies or asks about {rules}, and that wins over what is allowed", file.name);
    if rules.is_empty() { None } else { Some(notice) }
}

fn is_whole_file(parts: &[Part]) -> bool {
    matches!(parts, [Part::WholeFile(_)])
}

/// `None` where no file should be left.
fn new_text(file: &SettingsFile, parts: &[Part], direction: Direction) -> Result<Option<String>> {
    let text = match direction {
        Direction::Install => installed(file, parts).map(Some),
        Direction::Remove if is_whole_file(parts) => Ok(None),
        Direction::Remove => removed(file, parts),
    };
    text.map_err(|error| {
        if error.hint().is_some() {
            return error.at(&file.name);
        }
        error.at(&file.name).with_hint("correct the file and run this again; nothing was changed")
    })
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

/// The name of each of the harness's files, and what we put into it.
fn files_of(
    memory: &Memory,
    harness: &'static Harness,
    direction: Direction,
    skills: Skills,
) -> Vec<(String, Vec<Part>)> {
    let server = if memory.is_global() { &harness.user.server } else { &harness.server };
    let hook_file = if memory.is_global() { harness.user.hooks } else { harness.hook_file() };
    let skill = if memory.is_global() { harness.user.skill } else { harness.skill };
    let mut files = Vec::new();
    for server in std::iter::once(server).chain(server.second) {
        for name in server_files(memory, harness, server, direction) {
            files.push(((*name).to_owned(), vec![Part::Server(server)]));
        }
    }
    let mut hooks = vec![hooks_of(harness, memory.is_global())];
    if let Allowance::Rules(prefix) = server.allowance {
        hooks.push(Part::Rules(prefix));
    }
    match files.iter_mut().find(|(name, _)| *name == hook_file) {
        Some((_, parts)) => parts.extend(hooks),
        None => files.push((hook_file.to_owned(), hooks)),
    }
    for (name, text) in skills::for_harness(harness, skill, skills) {
        files.push((name, vec![Part::WholeFile(text)]));
    }
    files
}

/// A removal looks into every file that may name the server. An installation takes the first that
/// exists, or else the last.
fn server_files(
    memory: &Memory,
    harness: &Harness,
    server: &Server,
    direction: Direction,
) -> &'static [&'static str] {
    let names = server.files;
    if direction == Direction::Remove {
        return names;
    }
    let is_there = |name: &&str| {
        locate(memory, harness, name)
            .is_ok_and(|(top, name)| top.join(name).symlink_metadata().is_ok())
    };
    let chosen = names.iter().position(is_there).unwrap_or(names.len() - 1);
    &names[chosen..=chosen]
}

fn hooks_of(harness: &'static Harness, is_global: bool) -> Part {
    match &harness.hooks {
        Hooks::Settings(settings) if is_global => {
            Part::Hooks(settings, harness.hook_command() + " --global")
        }
        Hooks::Settings(settings) => Part::Hooks(settings, harness.hook_command()),
        Hooks::Plugin { text, .. } if is_global => {
            let words = format!(r#""hook", "{}""#, harness.name);
            Part::WholeFile(text.replace(&words, &format!(r#"{words}, "--global""#)))
        }
        Hooks::Plugin { text, .. } => Part::WholeFile((*text).into()),
    }
}

fn installed(file: &SettingsFile, parts: &[Part]) -> Result<String> {
    edit(file.text.as_deref().unwrap_or_default(), parts, |text, part| match part {
        Part::Server(server) if file.name.ends_with(".toml") => toml::add_server(text, server),
        Part::Server(server) => json::add_server(text, server),
        Part::Hooks(settings, command) => json::add_hooks(text, settings, command),
        Part::Rules(prefix) => json::add_rules(text, prefix),
        Part::WholeFile(ours) if text.contains("\r\n") => Ok(ours.replace('\n', "\r\n")),
        Part::WholeFile(ours) => Ok(ours.clone()),
    })
}

/// The text without our entries, or `None` where no file should be left.
fn removed(file: &SettingsFile, parts: &[Part]) -> Result<Option<String>> {
    let receipt = file.receipt()?;
    let was_there = receipt.as_ref().is_some_and(|receipt| receipt.before.is_some());
    let before = receipt.as_ref().and_then(|receipt| receipt.before.clone());
    // With our hook in it, the earlier text is that of another clone's set-up.
    let users = before.filter(|text| !text.contains("lore hook")).unwrap_or_default();
    // If nobody has changed the file since, the receipt has its exact earlier text.
    let start = match receipt {
        Some(receipt) if Some(&receipt.after) == file.text.as_ref() => receipt.before,
        _ => file.text.clone(),
    };
    let Some(old) = start.as_deref().filter(|text| text.contains(SERVER_NAME)) else {
        return Ok(start);
    };
    let new = edit(old, parts, |text, part| match part {
        Part::Server(server) if file.name.ends_with(".toml") => toml::remove_server(text, server),
        Part::Server(server) => json::remove_server(text, server),
        Part::Hooks(..) => json::remove_hooks(text),
        Part::Rules(prefix) => json::remove_rules(text, prefix, &users),
        Part::WholeFile(_) => Ok(String::new()),
    })?;
    if !was_there && json::is_bare(&new) {
        return Ok(None);
    }
    Ok(Some(new))
}

fn edit(
    text: &str,
    parts: &[Part],
    change: impl Fn(&str, &Part) -> Result<String>,
) -> Result<String> {
    let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
    let mut body = text[mark.len()..].to_owned();
    for part in parts {
        body = change(&body, part)?;
    }
    Ok(format!("{mark}{body}"))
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
