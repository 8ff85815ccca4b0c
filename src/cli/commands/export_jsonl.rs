//! The half of `export` that writes an archive.

use std::path::Path;

use super::prelude::*;
use crate::ops::lorefile::OnLoss;
use crate::ops::{Memory, Scope, import};
use crate::support::text::count;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Current notes, as in .lore.md
    Markdown,
    /// Everything, with its history; to stdout unless `--out` names a file
    Jsonl,
}

pub fn run(
    ui: &mut Terminal,
    memory: &Memory,
    scope: &Scope,
    out: Option<&Path>,
    on_loss: OnLoss,
) -> Result<Exit> {
    let archive = import::export_archive(memory, scope)?;
    let Some(path) = out.filter(|out| out.as_os_str() != "-") else {
        if ui.json {
            let whole = serde_json::json!({ "commits": archive.commits, "text": archive.text });
            ui.report(&whole, |_, _| {});
        } else {
            ui.raw(&archive.text);
        }
        return Ok(Exit::Done);
    };
    import::write_archive(memory, &archive, path, on_loss)?;
    ui.report(&archive, |ui, archive| {
        let verb = if memory.dry_run { "Would write" } else { "Wrote" };
        let commits = count(archive.commits, "commit");
        let refs = count(archive.refs.len(), "ref");
        ui.line(format_args!("{verb} {commits} of {refs} to {}", memory.shown(path)));
    });
    Ok(Exit::Done)
}
