//! What we put into each settings file, and the text of a file with or without it.

use super::disk::SettingsFile;
use super::{Direction, SERVER_NAME, Skills, json, locate, skills, toml};
use crate::error::Result;
use crate::harness::allowance::Allowance;
use crate::harness::{Harness, HookSettings, Hooks, Server};
use crate::memory::Memory;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What we put into a file.
pub enum Part {
    Server(&'static Server),
    Hooks(&'static HookSettings, String),
    /// What stands before each allowed tool.
    Rules(&'static str),
    WholeFile(String),
}

/// The name of each of the harness's files, and what we put into it.
pub fn files_of(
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

pub fn is_whole_file(parts: &[Part]) -> bool {
    matches!(parts, [Part::WholeFile(_)])
}

pub fn overruled(file: &SettingsFile, parts: &[Part]) -> Option<String> {
    let Part::Rules(prefix) = parts.last()? else { return None };
    let rules = json::stricter_rules(file.text.as_deref()?, prefix).join(", ");
    let notice =
        format!("{} denies or asks about {rules}, and that wins over what is allowed", file.name);
    if rules.is_empty() { None } else { Some(notice) }
}

/// `None` where no file should be left.
pub fn new_text(
    file: &SettingsFile,
    parts: &[Part],
    direction: Direction,
) -> Result<Option<String>> {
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
