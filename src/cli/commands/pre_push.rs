use std::io::Write;

use super::prelude::*;
use crate::app::Opening;
use crate::error::Error;
use crate::ops::Notice;
use crate::ops::init::{self};
use crate::step::Step;
use crate::support::process::{self, Process};
use crate::support::text::printable;

/// What the pre-push hook runs: carry memory along, and never fail the push
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// The remote that git is pushing to, and its URL
    #[arg(allow_hyphen_values = true)]
    remote: Vec<String>,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let pushed_to = args.remote.first().map_or("", String::as_str);
    let notices = push(ui, pushed_to).unwrap_or_else(|error| vec![Notice::NotPushed(error)]);
    for notice in notices {
        let _ =
            writeln!(std::io::stderr(), "git lore: {}", printable(&notice.worded(ui.wording())));
    }
    Ok(Exit::Done)
}

fn push(ui: &mut Terminal, remote: &str) -> Result<Vec<Notice>> {
    let push_args = arguments_of_push()?;
    let memory = crate::cli::open_with(ui, Opening::as_is())?;
    Ok(init::push_with_code(memory, remote, &push_args))
}

/// Git does not tell a hook of `--dry-run`, so only its command line can.
fn arguments_of_push() -> Result<Vec<String>> {
    let mut ancestors = process::ancestors().peekable();
    // The shell of Git for Windows may cut the line of parents short.
    let may_be_hidden = ancestors.peek().is_none() || cfg!(windows);
    let is_push = |ancestor: &Process| {
        ancestor.name == "git" && ancestor.arguments.iter().any(|word| word == "push")
    };
    match ancestors.find(is_push) {
        Some(git) => Ok(git.arguments.into_iter().skip_while(|word| word != "push").collect()),
        None if may_be_hidden => {
            Err(Error::input("the system does not show whether this push is a dry run")
                .with_steps("send memory with {}", [Step::Run("sync".into())]))
        }
        // Another program than git runs the hook.
        None => Ok(Vec::new()),
    }
}
