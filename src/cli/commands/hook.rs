use std::ffi::OsString;

use super::prelude::*;
use crate::app::Store;
use crate::ops::delivery::Registration;
use crate::{harness, hook};

/// Answer a harness's hook: its payload on stdin, one JSON object on stdout
///
/// It briefs the agent at the start of a session and after compaction, shows the notes on a file
/// that is read or edited, and says when an edit makes one stale. At compaction and at the end of a
/// session it has the transcript indexed in the background. It always exits 0, and never waits on
/// the network. `git lore setup` registers it.
#[derive(clap::Args)]
pub struct Args {
    /// The harness that is calling; by default, the one that the payload looks like
    #[arg(allow_hyphen_values = true)]
    harness: Option<OsString>,
    // Bad usage would exit 129.
    #[arg(hide = true, allow_hyphen_values = true)]
    more_words: Vec<OsString>,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let mut words: Vec<_> =
        args.harness.iter().chain(&args.more_words).map(|word| word.to_string_lossy()).collect();
    let is_global = ui.store == Store::Global || words.iter().any(|word| word == "--global");
    words.retain(|word| word != "--global");
    let named = words.iter().find_map(|word| harness::named(word));
    if named.is_none() && !words.is_empty() {
        ui.notice(format!("`{}` names no harness, so the payload decides", words.join(" ")));
    }
    let answer = hook::answer(Registration { harness: named, is_global }, |error| ui.error(error));
    ui.json = true;
    ui.report(&answer, |_, _| {});
    // A harness that has stopped listening must still see the hook succeed.
    let _ = ui.flush();
    Ok(Exit::Done)
}
