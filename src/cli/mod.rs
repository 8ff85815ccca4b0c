//! The command line: arguments in, text and an exit code out.

mod args;
mod commands;
mod editor;
mod manual;
mod question;
mod render;
mod ui;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, FromArgMatches, Parser};

use self::commands::Command;
use self::ui::{ColorChoice, Ui};
use crate::error::{IoContext, Result};
use crate::git::Git;
use crate::memory::Memory;
use crate::model::caller::Caller;
use crate::ops::sync::{self, Startup};

const AFTER_HELP: &str = "\
A caller is an agent when LORE_SESSION is set or a harness's own variables show it, and otherwise a \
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
struct General {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, help_heading = "General options")]
    directories: Vec<PathBuf>,
    /// Print one JSON object instead of text
    #[arg(long, global = true, help_heading = "General options")]
    json: bool,
    /// Use your own store, for knowledge that belongs to no project
    #[arg(long, global = true, help_heading = "General options")]
    global: bool,
    /// When to use colour; the default is git's `color.lore` or `color.ui`
    #[arg(long, value_name = "WHEN", global = true, help_heading = "General options")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "always")]
    color: Option<ColorChoice>,
    /// Do not send output through git's pager
    #[arg(long, global = true, help_heading = "General options")]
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
    let (mut directories, words) = without_leading_directories(std::env::args_os());
    let exit = match parse_for_one_command(&words).map_or_else(|| Cli::try_parse_from(&words), Ok) {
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

/// Takes out each `-C` that comes before the command, since clap would drop those for one that follows it.
fn without_leading_directories(
    words: impl Iterator<Item = OsString>,
) -> (Vec<PathBuf>, Vec<OsString>) {
    let mut words = words.peekable();
    let (mut directories, mut kept) = (Vec::new(), Vec::from_iter(words.next()));
    let is_group =
        |word: &str| commands::definition(word).is_some_and(|command| command.has_subcommands());
    while let Some(word) = words.next() {
        match word.to_string_lossy().as_ref() {
            "-C" if words.peek().is_some() => directories.extend(words.next().map(PathBuf::from)),
            text if text.starts_with("-C") && text != "-C" && word == text => {
                directories.push(text[2..].into())
            }
            text if text.starts_with('-') && text != "--" || is_group(text) => kept.push(word),
            _ => kept.extend([word].into_iter().chain(&mut words)),
        }
    }
    (directories, kept)
}

/// Help and every kind of bad usage are left to the parser of all commands.
fn parse_for_one_command(words: &[OsString]) -> Option<Cli> {
    let named = words.iter().skip(1).find_map(|word| commands::definition(word.to_str()?))?;
    let parser = General::augment_args(clap::Command::new("git-lore")).subcommand(named);
    Cli::from_arg_matches_mut(&mut parser.try_get_matches_from(words).ok()?).ok()
}

fn run(Cli { general: cli, command }: Cli, directories: &[PathBuf]) -> Exit {
    let mut ui = Ui::new(cli.json, cli.color, !cli.no_pager);
    ui.global = cli.global;
    crate::git::on_long_wait(Ui::announce_wait);
    // A harness takes any other status of its hook as a reason to stop the agent.
    let on_failure =
        if matches!(command, commands::Command::Hook(_)) { Exit::Done } else { Exit::Failed };
    let change_directory = |directory: &PathBuf| {
        std::env::set_current_dir(directory).doing(|| format!("change to {}", directory.display()))
    };
    let outcome = directories
        .iter()
        .filter(|directory| !directory.as_os_str().is_empty())
        .try_for_each(change_directory)
        .and_then(|()| command.run(&mut ui));
    let flushed = ui.flush();
    match outcome.and_then(|exit| flushed.map(|()| exit)) {
        Ok(exit) => exit,
        Err(error) => {
            ui.error(&error);
            on_failure
        }
    }
}

/// Opens the repository, and brings in the memory that a clone or a fetch has left waiting.
fn open(ui: &mut Ui) -> Result<Memory> {
    let memory = open_as_is(ui)?;
    ui.notices(sync::start_up(&memory, Startup::Full));
    Ok(memory)
}

/// Opens the current directory's repository for whoever the environment says is calling.
fn open_as_is(ui: &mut Ui) -> Result<Memory> {
    let current_dir = std::env::current_dir()
        .and_then(std::fs::canonicalize)
        .doing(|| "find the current directory".into())?;
    let caller = Caller::from_environment(|name| {
        std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
    });
    let (project, now) = (Git::discover(&current_dir), jiff::Timestamp::now());
    let memory = if ui.global {
        Memory::open_global(project.as_ref().ok(), caller, now, current_dir)?
    } else {
        Memory::new(project?, caller, now, current_dir)
    };
    ui.follow_config(&memory.git);
    Ok(memory)
}
