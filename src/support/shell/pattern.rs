//! Whether a command is one that some words describe, such as `gh pr diff`.

use super::SimpleCommand;
use crate::support::text::file_name;

/// Each runs the program that follows it.
const RUNNERS: [&str; 9] = [
    "npx",
    "bunx",
    "uvx",
    "uv run",
    "poetry run",
    "pnpm exec",
    "bundle exec",
    "python -m",
    "python3 -m",
];

/// Their options that take a value.
const RUNNER_OPTIONS: [&str; 11] = [
    "--with",
    "--group",
    "--extra",
    "--python",
    "-p",
    "--package",
    "--from",
    "--project",
    "--directory",
    "--env-file",
    "--filter",
];

impl SimpleCommand {
    /// It has the pattern's program, starts with its other words, and has its options anywhere.
    pub fn is_like(&self, pattern: &Self) -> bool {
        let is_like = |program: &str, arguments: &[String]| {
            program == pattern.program && has_arguments(arguments, &pattern.arguments)
        };
        is_like(&self.program, &self.arguments)
            || self.behind_runner().is_some_and(|(program, rest)| is_like(file_name(program), rest))
    }

    fn behind_runner(&self) -> Option<(&String, &[String])> {
        RUNNERS.iter().find_map(|runner| {
            let (program, word) = runner.split_once(' ').unwrap_or((runner, ""));
            if program != self.program {
                return None;
            }
            let rest = match self.arguments.split_first() {
                _ if word.is_empty() => &self.arguments[..],
                Some((first, rest)) if first == word => rest,
                _ => return None,
            };
            let is_value = |at: usize| at > 0 && RUNNER_OPTIONS.contains(&rest[at - 1].as_str());
            let start = (0..rest.len()).find(|at| !is_option(&rest[*at]) && !is_value(*at))?;
            rest[start..].split_first()
        })
    }
}

fn is_option(word: &str) -> bool {
    word.starts_with('-')
}

/// Of short options that are written together, as in `-rf`.
fn letters_of(word: &str) -> Option<&str> {
    let letters = word.strip_prefix('-')?;
    let is_cluster = (1..=3).contains(&letters.len()) && letters.chars().all(char::is_alphabetic);
    if is_cluster { Some(letters) } else { None }
}

fn has_arguments(arguments: &[String], wanted: &[String]) -> bool {
    let (options, words): (Vec<&String>, Vec<&String>) =
        wanted.iter().partition(|word| is_option(word));
    let has_letter = |letter: char| {
        arguments.iter().filter_map(|own| letters_of(own)).any(|own| own.contains(letter))
    };
    let has_option = |option: &&String| {
        arguments.iter().any(|own| own == *option || own.split('=').next() == Some(option))
            || letters_of(option).is_some_and(|letters| letters.chars().all(has_letter))
    };
    if !options.iter().all(has_option) {
        return false;
    }
    for (at, _) in arguments.iter().enumerate().filter(|(_, word)| !is_option(word)) {
        let from_here = arguments[at..].iter().filter(|word| !is_option(word));
        if from_here.take(words.len()).eq(words.iter().copied()) {
            return true;
        }
        // Only an option's value may stand before them, as in `git -C folder push`.
        if at == 0 || !is_option(&arguments[at - 1]) {
            return false;
        }
    }
    words.is_empty()
}
