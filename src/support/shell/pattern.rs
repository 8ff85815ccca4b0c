//! Whether a command is one that some words describe, such as `gh pr diff`.

use super::{SimpleCommand, name_of};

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

impl SimpleCommand {
    /// It has the pattern's program, starts with its other words, and has its options anywhere.
    pub fn is_like(&self, pattern: &Self) -> bool {
        let is_like = |program: &str, arguments: &[String]| {
            program == pattern.program && has_arguments(arguments, &pattern.arguments)
        };
        is_like(&self.program, &self.arguments)
            || self.behind_runner().is_some_and(|(program, rest)| is_like(name_of(program), rest))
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
            rest[rest.iter().position(|word| !is_option(word))?..].split_first()
        })
    }
}

fn is_option(word: &str) -> bool {
    word.starts_with('-')
}

fn has_arguments(arguments: &[String], wanted: &[String]) -> bool {
    let (options, words): (Vec<&String>, Vec<&String>) =
        wanted.iter().partition(|word| is_option(word));
    let has_option = |option: &&String| {
        arguments.iter().any(|own| own == *option || own.split('=').next() == Some(option))
    };
    if !options.iter().all(has_option) {
        return false;
    }
    for (at, word) in arguments.iter().enumerate().filter(|(_, word)| !is_option(word)) {
        let from_here = arguments[at..].iter().filter(|word| !is_option(word));
        if from_here.take(words.len()).eq(words.iter().copied()) {
            return true;
        }
        // Only an option's value may stand before them, as in `git -C folder push`.
        if at == 0 || !is_option(&arguments[at - 1]) || word.is_empty() {
            return false;
        }
    }
    words.is_empty()
}
