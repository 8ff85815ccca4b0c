use std::io::Write;

use super::prelude::*;
use crate::app::{Opening, Startup};
use crate::ops::Notice;
use crate::ops::init::{self};
use crate::support::process;
use crate::support::text::printable;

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
        words.first().is_some_and(|program| program.ends_with("git"))
            && words.iter().any(|word| word == "push")
    };
    let push_args: Vec<String> = process::ancestor_command_lines()
        .find(is_push)
        .into_iter()
        .flatten()
        .skip_while(|word| word != "push")
        .collect();
    let pushed_to = args.remote.first().map_or("", String::as_str);
    let notices =
        match crate::cli::open_with(ui, Opening { startup: Startup::Skip, ..Opening::default() }) {
            Ok(memory) => init::push_with_code(memory, pushed_to, &push_args),
            Err(error) => vec![Notice::NotPushed(error)],
        };
    for notice in notices {
        let _ =
            writeln!(std::io::stderr(), "git lore: {}", printable(&notice.worded(ui.wording())));
    }
    Ok(Exit::Done)
}
