//! Spelling out a command that a notice advises, so that it acts on the same memory as the one that
//! ran.

use super::prelude::*;
use crate::ops::Scope;
use crate::step::Step;
use crate::support::text::shell_word;

/// The command line, in backticks.
pub fn command(ui: &Terminal, words: &str, scope: &Scope) -> String {
    let values = [("--agent", &scope.agent), ("--rev", &scope.rev), ("--as-of", &scope.as_of)];
    let mut line = words.to_owned();
    for (option, value) in values {
        if let Some(value) = value {
            line += &format!(" {option} {}", shell_word(value));
        }
    }
    if scope.all_agents {
        line += " --all-agents";
    }
    let say = ui.wording();
    say(&Step::Run(line))
}
