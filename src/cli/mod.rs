//! The command line: arguments in, text and an exit code out.

mod args;
mod commands;
mod editor;
mod help;
mod input;
mod manual;
mod question;
mod render;
mod side_by_side;
mod terminal;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, FromArgMatches, Parser};

use self::commands::Command;
use self::help::Listing;
use self::terminal::{ColorChoice, Terminal};
use crate::app::{self, Opening, Startup};
use crate::error::{Error, Result};
use crate::harness;
use crate::ops::{Memory, sync};
use crate::support::files::OnPath;

const AFTER_HELP: &str = "\
A caller is an agent when LORE_SESSION is set or a harness's own variables show it, and otherwise \
a \
person. An agent reads main and its own ref, and writes only its own ref.

Exit codes: 0 done, 1 failed, 2 a conflict needs a person, 3 a gate failed, 129 bad usage.";

/// A memory for coding agents that people can trust, stored in git
#[derive(Parser)]
#[command(name = "git-lore", bin_name = "git lore", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    #[command(flatten)]
    general: General,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Args)]
#[command(next_help_heading = "General options")]
struct General {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directories: Vec<PathBuf>,
    /// Print one JSON object instead of text
    #[arg(long, global = true)]
    json: bool,
    /// Use your own store, for knowledge that belongs to no project
    #[arg(long, global = true)]
    global: bool,
    /// Use your personal notes on this project, which stay on this machine
    #[arg(long, global = true, conflicts_with = "global")]
    personal: bool,
    /// When to use colour; the default is git's `color.lore` or `color.ui`
    #[arg(long, value_name = "WHEN", global = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "always")]
    color: Option<ColorChoice>,
    /// Do not send output through git's pager
    #[arg(long, global = true)]
    no_pager: bool,
}

/// How a command ended. The numbers are part of the contract.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    Conflict = 2,
    GateFailed = 3,
    Usage = 129,
}

/// Runs `git lore` with this process's arguments, environment and standard streams.
pub fn run_command_line() -> ExitCode {
    crate::support::trace::init();
    crate::support::process::mark_as_own_program();
    let (mut directories, words) = without_leading_directories(std::env::args_os());
    let parsed = match parse_for_one_command(&words) {
        Some(cli) => Ok(cli),
        None => parse(&words),
    };
    let exit = match parsed {
        Ok(mut cli) => {
            directories.append(&mut cli.general.directories);
            run(cli, &directories)
        }
        Err(error) => {
            let _ = error.print();
            if error.use_stderr() { Exit::Usage } else { Exit::Done }
        }
    };
    ExitCode::from(exit as u8)
}

/// Takes out each `-C` that comes before the command, since clap would drop those for one that
/// follows it.
fn without_leading_directories(
    words: impl Iterator<Item = OsString>,
) -> (Vec<PathBuf>, Vec<OsString>) {
    let mut words = words.peekable();
    let mut directories = Vec::new();
    let mut kept = Vec::from_iter(words.next());
    let is_group =
        |word: &str| commands::definition(word).is_some_and(|command| command.has_subcommands());
    while let Some(word) = words.next() {
        match word.to_string_lossy().as_ref() {
            "-C" if words.peek().is_some() => directories.extend(words.next().map(PathBuf::from)),
            // The directory is attached. `text` differs from a word that is not UTF-8.
            text if text.starts_with("-C") && text != "-C" && word == text => {
                directories.push(text[2..].into())
            }
            text if text.starts_with('-') && text != "--" || is_group(text) => kept.push(word),
            _ => {
                kept.push(word);
                kept.extend(&mut words);
            }
        }
    }
    (directories, kept)
}

fn parse(words: &[OsString]) -> Result<Cli, clap::Error> {
    if help::asks_for_all(words) {
        return parse_with(Listing::All, &["git-lore".into(), "-h".into()]);
    }
    parse_with(Listing::Everyday, words)
}

fn parse_with(listing: Listing, words: &[OsString]) -> Result<Cli, clap::Error> {
    let mut matches = help::command_line(listing).try_get_matches_from(words)?;
    Cli::from_arg_matches_mut(&mut matches)
}

/// Help and every kind of bad usage are left to the parser of all commands.
fn parse_for_one_command(words: &[OsString]) -> Option<Cli> {
    let named = words.iter().skip(1).find_map(|word| commands::definition(word.to_str()?))?;
    let parser = General::augment_args(clap::Command::new("git-lore")).subcommand(named);
    let mut matches = parser.try_get_matches_from(words).ok()?;
    Cli::from_arg_matches_mut(&mut matches).ok()
}

fn run(Cli { general, command }: Cli, directories: &[PathBuf]) -> Exit {
    let mut ui = Terminal::new(&general);
    app::on_long_wait(Terminal::announce_wait);
    // A harness takes any other status of its hook as a reason to stop the agent.
    let on_failure =
        if matches!(command, commands::Command::Hook(_)) { Exit::Done } else { Exit::Failed };
    let tool = command.tool();
    let allowed = if command.is_open_to_jobs() { Ok(()) } else { harness::job::require_outside() };
    let outcome = allowed
        .and_then(|()| require_store(&general, &command))
        .and_then(|()| change_directories(directories))
        .and_then(|()| command.run(&mut ui))
        .map_err(|error| in_sandbox(error, tool));
    let flushed = ui.flush();
    match (outcome, flushed) {
        (Ok(exit), Ok(())) => exit,
        (Err(error), _) | (_, Err(error)) => {
            ui.error(&error);
            on_failure
        }
    }
}

fn require_store(general: &General, command: &Command) -> Result<()> {
    if !general.personal {
        return Ok(());
    }
    // The parser misses this when the two stand on different sides of the command.
    if general.global {
        return Err(Error::input("`--personal` and `--global` name different stores")
            .with_hint("give one of them"));
    }
    if command.takes_personal() {
        return Ok(());
    }
    Err(Error::input(
        "this command is for the team's memory, and personal notes have no part in it",
    )
    .with_hint("drop `--personal`; to give the team a personal note, run `git lore approve ID`"))
}

/// As with git, each is relative to the one before it, and an empty one changes nothing.
fn change_directories(directories: &[PathBuf]) -> Result<()> {
    for directory in directories.iter().filter(|directory| !directory.as_os_str().is_empty()) {
        std::env::set_current_dir(directory).on("change to", directory)?;
    }
    Ok(())
}

/// A harness may keep its agent's shell from writing `.git`, and still let its server do so.
fn in_sandbox(error: Error, tool: Option<&str>) -> Error {
    if !error.is_refused_access() || harness::caller_from_environment().agent().is_none() {
        return error;
    }
    let way_out = match tool {
        Some(tool) => format!("use the tool {tool}, or without it ask the user to run this"),
        None => "ask the user to run it".to_owned(),
    };
    error.with_hint(format!("if a sandbox keeps this shell from writing there, {way_out}"))
}

fn open(ui: &mut Terminal) -> Result<Memory> {
    open_with(ui, Opening::default())
}

/// For a check, which must not pass because the team's notes are missing.
fn require_teams_memory(ui: &mut Terminal, memory: &Memory) -> Result<()> {
    ui.announce(&sync::require_teams_memory(memory)?);
    Ok(())
}

/// Opens the memory, and tells a person what was noticed while none was looking.
fn open_with(ui: &mut Terminal, opening: Opening<'_>) -> Result<Memory> {
    let has_reader = opening.startup != Startup::Skip && !ui.json;
    let memory = open_for_caller(ui, opening)?;
    if has_reader {
        ui.announce(&memory.take_kept_notices());
    }
    Ok(memory)
}

/// Opens the current directory's memory for whoever the environment says is calling.
fn open_for_caller(ui: &mut Terminal, opening: Opening<'_>) -> Result<Memory> {
    let opening = Opening { store: ui.store, ..opening };
    let (memory, notices) = opening.open(crate::ops::delivery::identity::caller_in_shell)?;
    ui.follow_config(memory.color());
    ui.announce(&notices);
    Ok(memory)
}
