//! The command that a shell tool ran, and the files that it showed to the agent.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::payload::Payload;
use crate::git::checkout_of;
use crate::support::shell::{self, SimpleCommand};
use crate::support::text::is_among;

const COMMAND_FIELDS: [&str; 2] = ["command", "cmd"];
const DIRECTORY_FIELDS: [&str; 5] =
    ["workdir", "dir_path", "directory", "working_directory", "cwd"];
/// Each prints the files among its arguments.
const PRINTERS: [&str; 9] = ["cat", "tac", "head", "tail", "nl", "bat", "batcat", "less", "more"];
/// Each takes a pattern or a script, and then files.
const FILTERS: [&str; 6] = ["sed", "awk", "grep", "egrep", "fgrep", "rg"];
/// Besides those, these print what they find or are given, and no report of their own.
const OTHER_VIEWERS: &str = "cd pushd ls find fd tree echo printf true pwd wc sort uniq cut tr tee jq diff sleep read test [ [[";
const GIT_MOVES: &str = "pull switch checkout merge rebase reset";
const GIT_VIEWERS: [&str; 7] = ["show", "diff", "log", "grep", "blame", "status", "lore"];
/// The options of a filter that give its pattern or script.
const SCRIPT_OPTIONS: [&str; 5] = ["-e", "-f", "--regexp", "--expression", "--file"];
/// The other options of a search that take the next word.
const SEARCH_OPTIONS: &str = "-A -B -C -m -g -t -T --glob --type --include --exclude --context \
    --after-context --before-context --max-count";
/// With one of these, a search prints none of a file's lines.
const SILENT_SEARCHES: &str = "--files --files-with-matches --files-without-match --count --quiet";
const MOST_FILES: usize = 50;

impl Payload {
    /// Empty if the payload does not have the command line.
    pub fn commands(&self) -> Vec<SimpleCommand> {
        for input in self.tool_inputs() {
            let mut commands = match COMMAND_FIELDS.iter().find_map(|field| input.get(field)) {
                Some(Value::String(line)) => shell::simple_commands(line),
                Some(Value::Array(words)) => {
                    let words = words.iter().filter_map(Value::as_str).map(str::to_owned);
                    shell::simple_commands_of_words(&words.collect::<Vec<_>>())
                }
                _ => continue,
            };
            if let Some(start) = DIRECTORY_FIELDS.iter().find_map(|field| input[field].as_str()) {
                for command in &mut commands {
                    command.directory = Path::new(start).join(&command.directory);
                }
            }
            return commands;
        }
        Vec::new()
    }

    /// Whether the command only shows what there is.
    pub fn only_views(&self) -> bool {
        self.commands().iter().all(is_viewer)
    }

    /// Whether the command brings in commits that are not the agent's work of this turn.
    pub fn moves_checkout(&self) -> bool {
        let moves = |command: &SimpleCommand| {
            let (_, words) = git_command(&command.arguments);
            command.program == "git" && words.first().is_some_and(|name| is_among(GIT_MOVES, name))
        };
        self.commands().iter().any(moves)
    }

    /// The files whose text the command has printed, for a shell that started in `start`.
    pub fn files_shown(&self, start: &Path) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for command in self.commands().iter().filter(|command| !command.is_captured) {
            let mut shown = shown_by(command, &start.join(&command.directory));
            // Some harnesses give the directory that the line's `cd` has already led to.
            if shown.is_empty() && start.ends_with(&command.directory) {
                shown = shown_by(command, start);
            }
            files.extend(shown);
        }
        files.truncate(MOST_FILES);
        files
    }
}

/// Whether an error in the command's output is only text that it passes on.
pub fn is_viewer(command: &SimpleCommand) -> bool {
    let program = command.program.as_str();
    if program == "git" {
        let (_, words) = git_command(&command.arguments);
        return words.first().is_some_and(|name| GIT_VIEWERS.contains(&name.as_str()));
    }
    PRINTERS.contains(&program) || FILTERS.contains(&program) || is_among(OTHER_VIEWERS, program)
}

fn shown_by(command: &SimpleCommand, directory: &Path) -> Vec<PathBuf> {
    let program = command.program.as_str();
    let named = if program == "git" {
        return shown_by_git(&command.arguments, directory);
    } else if PRINTERS.contains(&program) {
        Some(command.arguments.iter().filter(|word| !word.starts_with('-')).collect())
    } else if FILTERS.contains(&program) {
        filtered_files(program, &command.arguments)
    } else {
        None
    };
    let Some(named) = named else { return Vec::new() };
    let paths = named.into_iter().chain(&command.input).take(MOST_FILES);
    paths.map(|path| directory.join(path)).filter(|path| path.is_file()).collect()
}

/// `None` if the filter prints no lines.
fn filtered_files<'a>(program: &str, arguments: &'a [String]) -> Option<Vec<&'a String>> {
    let is_search = !matches!(program, "sed" | "awk");
    let mut operands = Vec::new();
    let mut has_script = false;
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        if word == "--" {
            operands.extend(words.by_ref());
        } else if !word.starts_with('-') {
            operands.push(word);
        } else if SCRIPT_OPTIONS.contains(&word.as_str()) {
            has_script = true;
            words.next();
        } else if is_search && is_among(SEARCH_OPTIONS, word) {
            words.next();
        } else if prints_nothing(program, word) {
            return None;
        } else if let Some((option, _)) = word.split_once('=') {
            has_script |= SCRIPT_OPTIONS.contains(&option);
        }
    }
    Some(operands.into_iter().skip(usize::from(!has_script)).collect())
}

fn prints_nothing(program: &str, option: &str) -> bool {
    let letters = if option.starts_with("--") { "" } else { option };
    match program {
        "sed" => option.starts_with("--in-place") || letters.contains('i'),
        "awk" => false,
        _ => is_among(SILENT_SEARCHES, option) || letters.contains(['l', 'c', 'q']),
    }
}

/// The folder that `-C` names, and the words from the subcommand on.
fn git_command(mut arguments: &[String]) -> (PathBuf, &[String]) {
    let mut folder = PathBuf::new();
    loop {
        arguments = match arguments {
            [option, value, rest @ ..] if option == "-C" => {
                folder.push(value);
                rest
            }
            [option, _, rest @ ..] if option == "-c" => rest,
            [option, rest @ ..] if option.starts_with('-') => rest,
            _ => return (folder, arguments),
        };
    }
}

/// For `git show REV:PATH`, whose path starts at the top unless it starts with a dot.
fn shown_by_git(arguments: &[String], directory: &Path) -> Vec<PathBuf> {
    let (folder, [name, objects @ ..]) = git_command(arguments) else { return Vec::new() };
    if name != "show" {
        return Vec::new();
    }
    let directory = directory.join(folder);
    let file = |object: &String| {
        let (_, path) = object.split_once(':')?;
        let is_relative = path.starts_with("./") || path.starts_with("../");
        Some(if is_relative { directory.join(path) } else { checkout_of(&directory)?.join(path) })
    };
    let objects = objects.iter().filter(|word| !word.starts_with('-')).take(MOST_FILES);
    objects.filter_map(file).filter(|path| path.is_file()).collect()
}
