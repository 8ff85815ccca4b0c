use std::io::Write;

use super::prelude::*;
use crate::child;
use crate::ops::Lore;
use crate::text::printable;

/// What the pre-push hook runs: carry memory along, and never fail the push
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// The remote that git is pushing to, and its URL
    #[arg(allow_hyphen_values = true)]
    remote: Vec<String>,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let is_push = |words: &Vec<String>| {
        words.first().is_some_and(|program| program.ends_with("git")) && words.iter().any(|word| word == "push")
    };
    let push_args: Vec<String> =
        child::ancestor_command_lines().find(is_push).into_iter().flatten().skip_while(|word| word != "push").collect();
    let notices = match crate::cli::open_as_is(ui) {
        Ok(mut lore) => {
            // The code's push waits no longer for a lock than for the remote.
            let limit = lore.git.settings().network_timeout;
            lore.git = lore.git.waiting_at_most(limit);
            lore.push_with_code(args.remote.first().map_or("", String::as_str), &push_args)
        }
        Err(error) => vec![Lore::why_not_pushed(&error)],
    };
    for notice in notices {
        let _ = writeln!(std::io::stderr(), "git lore: {}", printable(&notice));
    }
    Ok(Exit::Done)
}
