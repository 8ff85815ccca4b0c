use std::path::{Path, PathBuf};

use super::export_jsonl::{self, Format};
use super::prelude::*;
use crate::ops::lorefile::OnLoss;
use crate::ops::lorefile::export::Content;
use crate::ops::{Scope, import, lorefile};
use crate::support::text::{count, printable, shell_word};

/// Write the team's memory to .lore.md
///
/// The same memory and the same code give the same bytes. Drafts are left out. Edits that have not
/// been imported are never overwritten, and text that is no entry is kept. In AGENTS.md, or any
/// file with text of your own, only a marked section is written.
#[derive(clap::Args)]
pub struct Args {
    /// Write this file instead, or `-` for stdout
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[arg(hide = true, value_parser = ["-"], conflicts_with = "out")]
    stdout: Option<String>,
    /// Write nothing; exit 3 and show the difference if the file is out of date
    #[arg(long)]
    check: bool,
    /// Write one page for each subject into this folder, with working links
    #[arg(long, value_name = "DIR", conflicts_with_all = ["out", "stdout", "check", "format"])]
    pages: Option<PathBuf>,
    /// Include derived notes
    #[arg(long)]
    all: bool,
    /// Overwrite edits that have not been imported
    #[arg(long)]
    force: bool,
    /// What to write
    #[arg(long, value_name = "FORMAT", conflicts_with = "check")]
    format: Option<Format>,
    #[command(flatten)]
    dry_run: DryRun,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    if args.check {
        require_teams_memory(ui, &memory)?;
    }
    if args.format != Some(Format::Jsonl) {
        lorefile::export::refuse_personal(&memory)?;
    }
    let scope: Scope = args.scope.into();
    let on_loss = if args.force { OnLoss::Force } else { OnLoss::Refuse };
    let content = if args.all { Content::All } else { Content::Written };
    if let Some(folder) = &args.pages {
        let scope = Scope { without_derived: !args.all, ..scope };
        ui.report(&import::export_pages(&memory, &scope, folder, on_loss)?, |ui, pages| {
            let verb = if memory.dry_run { "Would write" } else { "Wrote" };
            let all = count(pages.pages, "page");
            let place = memory.shown(folder);
            ui.line(format_args!("{verb} {} of {all} to {place}", pages.written));
        });
        return Ok(Exit::Done);
    }
    if args.format == Some(Format::Jsonl) {
        return export_jsonl::run(ui, &memory, &scope, args.out.as_deref(), on_loss);
    }
    if args.stdout.is_some() || args.out.as_ref().is_some_and(|out| out.as_os_str() == "-") {
        let export = lorefile::export(&memory, &scope, None, content)?;
        ui.report(
            &serde_json::json!({ "entries": export.entries, "text": export.new }),
            |ui, _| ui.raw(&export.new),
        );
        return Ok(Exit::Done);
    }
    let again = command_to_update(ui, args.out.as_deref(), args.all, &scope);
    let path = match args.out {
        Some(path) => path,
        None => lorefile::lore_file(&memory)?,
    };
    let name = memory.shown(&path);
    let export = lorefile::export(&memory, &scope, Some(&path), content)?;
    if !args.check {
        lorefile::write_export(&memory, &export, &path, on_loss)?;
    }
    ui.report(&export, |ui, export| {
        let differs = if args.check { export.out_of_date } else { export.changed };
        if !differs {
            ui.line(format_args!("{name} is up to date"));
        } else if args.check {
            let diff = similar::TextDiff::from_lines(&export.old, &export.new);
            ui.raw(&printable(&diff.unified_diff().header(&name, "memory").to_string()));
            ui.notice(format!("{name} is out of date; run {again}"));
        } else {
            let verb = if memory.dry_run { "Would write" } else { "Wrote" };
            ui.line(format_args!("{verb} {} to {name}", count(export.entries, "entry")));
        }
    });
    Ok(if args.check && export.out_of_date { Exit::GateFailed } else { Exit::Done })
}

/// The command that writes the file which `--check` has compared.
fn command_to_update(ui: &Terminal, out: Option<&Path>, all: bool, scope: &Scope) -> String {
    let mut words = "export".to_owned();
    if let Some(out) = out {
        words += &format!(" --out {}", shell_word(&out.to_string_lossy()));
    }
    if all {
        words += " --all";
    }
    super::advice::command(ui, &words, scope)
}
