//! What a page says of an error or a notice. It sends nobody to a terminal.

use crate::error::Error;
use crate::ops::Notice;
use crate::step::Step;

pub fn sentence(text: &str) -> String {
    let text = text.trim_end_matches('.');
    // A path or a name keeps its case.
    if text.split(' ').next().is_some_and(|word| word.contains(['/', '.', '_'])) {
        return format!("{text}.");
    }
    let mut letters = text.chars();
    let Some(first) = letters.next() else { return String::new() };
    format!("{}{}.", first.to_uppercase(), letters.as_str())
}

pub fn explained(error: &Error) -> String {
    let hint = without_commands(error.hint().unwrap_or_default());
    format!("{} {}", sentence(&error.to_string()), sentence(&hint)).trim_end().to_owned()
}

/// Empty if all that it has to say is a command.
pub fn worded(notice: &Notice) -> String {
    sentence(&without_commands(&notice.worded(Step::as_command)))
}

fn without_commands(text: &str) -> String {
    let is_plain = |clause: &&str| !["`git ", "`--"].iter().any(|start| clause.contains(start));
    Vec::from_iter(text.split("; ").take_while(is_plain)).join("; ")
}
