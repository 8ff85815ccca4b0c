use std::io::{IsTerminal, stderr, stdin};

use clap::builder::{PossibleValue, PossibleValuesParser};

use super::prelude::*;
use super::sessions::index;
use crate::error::Error;
use crate::harness::{HARNESSES, Harness};
use crate::ops::setup::{self, Direction, Report};
use crate::sessions::Store;
use crate::sessions::indexing::{self, Options, Request};
use crate::store::refs;
use crate::support::text::{count, printable};

/// Register the MCP server, the hooks and a skill with this project's coding agents
///
/// It edits only files in the work tree, keeps your settings and comments, and shows each change. It ends by
/// calling the server and the hook as a harness will. Running it again is safe.
#[derive(clap::Args)]
pub struct Args {
    /// The harnesses to set up; by default, those with files in the project or your home directory
    #[arg(value_name = "HARNESS", value_parser = harness_parser(), ignore_case = true)]
    harnesses: Vec<String>,
    /// Take the entries and files out again; by default, for every harness
    #[arg(long)]
    remove: bool,
    /// Also index the transcripts on this machine, without asking
    #[arg(long, conflicts_with = "remove")]
    index: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

fn harness_parser() -> PossibleValuesParser {
    let value = |harness: &Harness| {
        PossibleValue::new(harness.name).aliases(harness.name.strip_suffix("-code"))
    };
    PossibleValuesParser::new(HARNESSES.iter().map(value))
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open_as_is(ui)?;
    let named: Vec<&str> =
        args.harnesses.iter().filter_map(|name| Some(Harness::named(name)?.name)).collect();
    let harnesses = match (named.is_empty(), args.remove) {
        (true, false) => setup::in_use(&memory, std::env::home_dir().as_deref()),
        (is_all, _) => {
            HARNESSES.iter().filter(|harness| is_all || named.contains(&harness.name)).collect()
        }
    };
    if harnesses.is_empty() {
        let names: Vec<&str> = HARNESSES.iter().map(|harness| harness.name).collect();
        return Err(Error::not_found(
            "found no sign of a harness in this project or your home directory",
        )
        .with_hint(format!("run `git lore setup HARNESS` with one of: {}", names.join(", "))));
    }
    let direction = if args.remove { Direction::Remove } else { Direction::Install };
    let report = setup::apply(&memory, &harnesses, direction)?;
    ui.report(&report, |ui, report| {
        if memory.dry_run {
            ui.line("Dry run: none of this was done.");
        }
        if report.files.is_empty() {
            ui.line(if args.remove {
                "There is nothing to remove."
            } else {
                "The settings are in place already."
            });
        }
        show(ui, report, &harnesses);
    });
    report.notices.iter().for_each(|notice| ui.notice(notice));
    if let Some(failed) = report.proofs.iter().find(|proof| !proof.ok) {
        return Err(Error::repository(format!(
            "the settings are written, but `{}` does not work",
            failed.command
        ))
        .with_hint(
            "put this version of git-lore on PATH, run `git lore doctor`, and run this again",
        ));
    }
    if !report.proofs.is_empty() {
        if !report.files.is_empty() {
            harnesses.iter().for_each(|harness| {
                ui.notice(format!("in {}, {}", harness.title, harness.next_step))
            });
        }
        if memory.git.read_ref(refs::MAIN)?.is_none() {
            ui.notice("this clone has no memory yet; `git lore init` starts it");
        }
        offer_first_index(ui, args.index, memory.caller.agent().is_none())?;
    }
    Ok(Exit::Done)
}

fn offer_first_index(ui: &mut Ui, is_wanted: bool, is_person: bool) -> Result<()> {
    if !is_wanted && !matches!(Store::open(), Ok(None)) {
        return Ok(());
    }
    let found = indexing::find(&Request::default())?;
    let transcripts = format!(
        "{} ({})",
        count(found.count(), "transcript"),
        indicatif::DecimalBytes(found.bytes())
    );
    let can_ask = is_person
        && !ui.json
        && found.count() > 0
        && stdin().is_terminal()
        && stderr().is_terminal();
    let question =
        format!("Copy the {transcripts} of your agents into a private, searchable store? [y/N] ");
    if is_wanted
        || can_ask
            && ui.ask(&question)?.is_some_and(|answer| answer.to_lowercase().starts_with('y'))
    {
        let report = index::with_progress(
            &found,
            Options { redacts: true, dry_run: false, rebuild: false },
        )?;
        if !ui.json {
            index::print(ui, &report, false);
        }
    } else if found.count() > 0 {
        ui.notice(format!(
            "`git lore sessions index` makes the {transcripts} on this machine searchable"
        ));
    }
    Ok(())
}

fn show(ui: &mut Ui, report: &Report, harnesses: &[&Harness]) {
    let is_wholly_ours =
        |path: &str| path.ends_with(".js") || harnesses.iter().any(|harness| harness.skill == path);
    for file in &report.files {
        ui.line(ui.paint(ui::STRONG, format_args!("{} {}", file.action, file.path)));
        if file.action == "edit" || file.action == "create" && !is_wholly_ours(file.path) {
            for line in file.diff.lines().filter(|line| !line.starts_with("@@")) {
                let style = if line.starts_with('-') { ui::BAD } else { ui::GOOD };
                ui.line(format_args!("  {}", ui.paint(style, printable(line))));
            }
        }
    }
    for proof in &report.proofs {
        let verdict = if proof.ok { ui.paint(ui::GOOD, "ok") } else { ui.paint(ui::BAD, "failed") };
        ui.line(format_args!("{verdict} `{}`: {}", proof.command, proof.detail));
    }
}
