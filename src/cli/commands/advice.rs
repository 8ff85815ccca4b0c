//! Spelling out a command that a notice advises, so that it acts on the same memory as the one that
//! ran.

use super::prelude::*;
use crate::ops::Scope;
use crate::step::Step;
use crate::support::text::shell_word;

/// The command line, in backticks.
pub fn command(ui: &Terminal, words: &str, scope: &Scope) -> String {
    let values = [("--agent", &scope.agent), ("--rev", &scope.rev), ("--as-of", &scope.as_of)];
    let options: String = values
        .into_iter()
        .filter_map(|(option, value)| Some(format!(" {option} {}", shell_word(value.as_ref()?))))
        .chain(scope.all_agents.then(|| " --all-agents".to_owned()))
        .collect();
    ui.wording()(&Step::Run(format!("{words}{options}")))
}
