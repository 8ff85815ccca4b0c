use std::io::{IsTerminal, stderr, stdin};

use clap::builder::{PossibleValue, PossibleValuesParser};

use super::prelude::*;
use super::sessions::index;
use crate::harness::{self, Harness};
use crate::model::caller::Caller;
use crate::ops::recall::embeddings;
use crate::ops::sessions;
use crate::ops::sessions::index::{Request, find};
use crate::ops::setup::{self, Action, Direction, Report, Skills};
use crate::support::text::{count, printable};

/// Give this project a memory, and connect its coding agents to it
///
/// It does `init`, starts .lore.md, and registers the MCP server, the hooks and a skill. Commit the
/// files that it makes. With `--global` it edits your own settings for all projects instead. It
/// keeps your settings and comments, and shows each change. It lets agents search memory and write
/// notes without asking.
/// It ends by calling the server and the hook as a harness will. Running it again is safe.
#[derive(clap::Args)]
pub struct Args {
    /// The harnesses to set up; by default, those with files in the project or your home directory
    #[arg(value_name = "HARNESS", value_parser = harness_parser(), ignore_case = true)]
    harnesses: Vec<String>,
    /// Take the entries and files out again; by default, for every harness
    #[arg(long)]
    remove: bool,
    /// Also install the work loop: the skills spec, implement, review and retro, and their tool
    ///
    /// Where they are already, they are kept without this.
    #[arg(long, conflicts_with = "remove")]
    work: bool,
    /// Also index the transcripts on this machine, without asking
    #[arg(long, conflicts_with = "remove")]
    index: bool,
    /// Also download the model that finds notes by their meaning, without asking
    #[arg(long, conflicts_with = "remove")]
    embeddings: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

fn harness_parser() -> PossibleValuesParser {
    let value = |harness: &Harness| PossibleValue::new(harness.name).aliases(harness.alias);
    PossibleValuesParser::new(harness::all().map(value))
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open_as_is(ui)?;
    let direction = if args.remove { Direction::Remove } else { Direction::Install };
    let skills = if args.work { Skills::WithWorkLoop } else { Skills::Everyday };
    let mut report = setup::apply(&memory, &args.harnesses, direction, skills)?;
    setup::project::apply(&memory, direction, args.harnesses.is_empty(), &mut report)?;
    ui.report(&report, |ui, report| {
        if memory.dry_run {
            ui.line("Dry run: none of this was done.");
        }
        if report.files.is_empty() && report.steps.is_empty() {
            ui.line(if args.remove {
                "There is nothing to remove."
            } else {
                "The settings are in place already."
            });
        }
        show(ui, report);
    });
    for notice in &report.notices {
        ui.notice(notice);
    }
    report.require_proofs()?;
    if report.proofs.is_empty() {
        return Ok(Exit::Done);
    }
    if !report.files.is_empty() {
        for harness in &report.harnesses {
            ui.notice(format!("in {}, {}", harness.title, harness.next_step));
        }
    }
    if !memory.is_global() && !memory.dry_run && !report.files.is_empty() {
        ui.notice(
            "commit these files; teammates who use these harnesses then need only the program",
        );
    }
    if args.index || sessions::is_unused() && agrees_to_index(ui, &memory.caller)? {
        let request = Request::default();
        let report = index::with_progress(&request)?;
        if !ui.json {
            index::print(ui, &report, request.options);
        }
    }
    if args.embeddings || embeddings::is_on_offer() && agrees_to_model(ui, &memory.caller)? {
        let mut memory = memory;
        memory.caller = Caller::Person;
        super::embeddings::install(Some(&memory), None)?;
    }
    Ok(Exit::Done)
}

fn agrees(ui: &mut Terminal, caller: &Caller, question: &str) -> Result<bool> {
    let can_ask =
        *caller == Caller::Person && !ui.json && stdin().is_terminal() && stderr().is_terminal();
    Ok(can_ask && ui.ask(question)?.is_some_and(|answer| answer.starts_with(['y', 'Y'])))
}

fn agrees_to_model(ui: &mut Terminal, caller: &Caller) -> Result<bool> {
    let question = "Download a 24 MB model from huggingface.co, to find notes by meaning? [y/N] ";
    let is_agreed = agrees(ui, caller, question)?;
    if !is_agreed {
        ui.notice("`git lore embeddings install` lets search find notes by their meaning");
    }
    Ok(is_agreed)
}

fn agrees_to_index(ui: &mut Terminal, caller: &Caller) -> Result<bool> {
    let found = find(&Request::default())?;
    if found.count() == 0 {
        return Ok(false);
    }
    let size = indicatif::DecimalBytes(found.bytes());
    let transcripts = format!("{} ({size})", count(found.count(), "transcript"));
    let question =
        format!("Copy the {transcripts} of your agents into a private, searchable store? [y/N] ");
    if agrees(ui, caller, &question)? {
        return Ok(true);
    }
    ui.notice(format!(
        "`git lore sessions index` makes the {transcripts} on this machine searchable"
    ));
    Ok(false)
}

fn show(ui: &mut Terminal, report: &Report) {
    for file in &report.files {
        let (verb, shows_diff) = match file.action {
            Action::Create => ("create", !file.is_wholly_ours),
            Action::Edit => ("edit", true),
            Action::Delete => ("delete", false),
        };
        ui.line(ui.paint(terminal::STRONG, format_args!("{verb} {}", file.path)));
        if shows_diff {
            for line in file.diff.lines().filter(|line| !line.starts_with("@@")) {
                let style = if line.starts_with('-') { terminal::BAD } else { terminal::GOOD };
                ui.line(format_args!("  {}", ui.paint(style, printable(line))));
            }
        }
    }
    for step in &report.steps {
        ui.line(printable(step));
    }
    for proof in &report.proofs {
        let verdict = if proof.ok {
            ui.paint(terminal::GOOD, "ok")
        } else {
            ui.paint(terminal::BAD, "failed")
        };
        ui.line(format_args!("{verdict} `{}`: {}", proof.command, proof.detail));
    }
}
