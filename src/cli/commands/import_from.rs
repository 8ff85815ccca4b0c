//! The half of `import` that reads anything but a `.lore.md`.

use std::path::{Path, PathBuf};

use super::prelude::*;
use crate::error::Error;
use crate::ops::Memory;
use crate::ops::import::{self, ForeignStore};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// AGENTS.md and the other rules files of harnesses
    Instructions,
    /// A knowledge base of osteele/agent-lore
    AgentLore,
    /// A knowledge store of anticorrelator/lore
    LoreStore,
    /// The notes that Claude Code has kept for this project
    AutoMemory,
    /// The database of 529-studio/lore
    ClaimsDb,
    /// An archive from `export --format jsonl`
    Jsonl,
}

impl Format {
    pub fn of_file(path: Option<&Path>) -> Option<Self> {
        let extension = path?.extension()?;
        if extension.eq_ignore_ascii_case("jsonl") { Some(Self::Jsonl) } else { None }
    }
}

pub fn run(
    ui: &mut Terminal,
    memory: &Memory,
    format: Format,
    path: Option<&Path>,
) -> Result<Exit> {
    let source = match format {
        Format::Instructions => ForeignStore::Instructions,
        Format::AgentLore => ForeignStore::AgentLore,
        Format::LoreStore => ForeignStore::LoreStore,
        Format::AutoMemory => ForeignStore::AutoMemory,
        Format::ClaimsDb => ForeignStore::ClaimDatabase,
        Format::Jsonl => return archive(ui, memory, path),
    };
    let variable =
        |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    Ok(render::change(ui, memory, &import::import_from(memory, source, path, &variable)?))
}

fn archive(ui: &mut Terminal, memory: &Memory, path: Option<&Path>) -> Result<Exit> {
    let path = path.ok_or_else(|| {
        Error::input("no archive is named").with_hint("run `git lore import FILE.jsonl`")
    })?;
    // A backup is restored where there is no personal store yet.
    let personal = if memory.is_personal() { Some(memory.personal_for_writing()?) } else { None };
    let memory = personal.as_ref().unwrap_or(memory);
    Ok(render::merge_keeping_conflicts(ui, memory, &import::import_archive(memory, path)?))
}
