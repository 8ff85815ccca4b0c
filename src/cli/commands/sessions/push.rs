use std::io::Read;

use super::index::{look_for_jobs, print_totals};
use super::*;
use crate::error::{Error, IoContext};
use crate::ops::sessions::push::{SIZE_LIMIT, push};

/// Store sessions of any other harness, given as JSON on stdin
///
/// Each is an object: {"source", "session_id", "cwd", "messages": [{"role", "text", "timestamp",
/// "id", "tool"}]}. Only source, session_id, messages, role and text are needed. If anything is not
/// valid, nothing is stored.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: sessions::Options,
}

pub fn run(ui: &mut Terminal, Args { options }: Args) -> Result<Exit> {
    let mut bytes = Vec::new();
    std::io::stdin()
        .take(SIZE_LIMIT as u64 + 1)
        .read_to_end(&mut bytes)
        .doing(|| "read stdin".into())?;
    if bytes.len() > SIZE_LIMIT {
        return Err(Error::input("the input is over 64 MiB")
            .with_hint("push it in parts, with an id for each message"));
    }
    let json = crate::support::text::decode(&bytes)?;
    drop(bytes);

    ui.report(&push(&json, options)?, |ui, totals| print_totals(ui, totals, options));
    if !options.dry_run {
        look_for_jobs();
    }
    Ok(Exit::Done)
}
