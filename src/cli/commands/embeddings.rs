use std::path::{Path, PathBuf};

use super::prelude::*;
use crate::app::{Opening, Startup};
use crate::error::ErrorKind;
use crate::model::caller::Caller;
use crate::ops::recall::embeddings::{self, DOWNLOAD_BYTES, State};
use crate::ops::{Memory, TroubleKind};
use crate::support::text::count;

/// Install the model that lets search find notes by their meaning
///
/// The model is all-MiniLM-L6-v2. It takes 24 MB in your data directory, serves all your
/// repositories, and runs on this machine. Without it, search goes by words.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download the model from huggingface.co, and embed this repository's notes
    Install {
        /// Take model_quantized.onnx and tokenizer.json from this folder, and use no network
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
    /// Show whether the model is installed, and how many notes are embedded
    Status,
    /// Delete the model, and this repository's vectors
    Remove,
    /// Embed the notes that have no vector yet
    #[command(hide = true)]
    Update,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let is_installing = matches!(args.action, Action::Install { .. });
    let is_removing = matches!(args.action, Action::Remove);
    let startup = if is_installing { Startup::default() } else { Startup::Skip };
    let memory = match crate::cli::open_with(ui, Opening { startup, ..Opening::default() }) {
        // The model is the user's, so these work outside a repository.
        Err(error) if error.kind() == ErrorKind::Repository => None,
        Err(error) => return Err(error),
        Ok(mut memory) => {
            // The vectors are for every reader, whoever asks for them.
            memory.caller = Caller::Person;
            Some(memory)
        }
    };
    let memory = memory.as_ref();
    match args.action {
        Action::Install { from } => install(memory, from.as_deref())?,
        Action::Remove => embeddings::remove(memory)?,
        Action::Update => {
            if let Some(memory) = memory {
                embeddings::update(memory, &mut |_, _| {})
                    .inspect_err(|error| memory.note_failure(TroubleKind::Embeddings, error))?;
                memory.note_success(TroubleKind::Embeddings);
            }
            return Ok(Exit::Done);
        }
        Action::Status => {}
    }
    ui.report(&embeddings::status(memory)?, |ui, status| {
        let model = status.model;
        let path = status.path.display();
        ui.line(match status.state {
            State::Installed => format!("{model} is installed in {path}"),
            State::Absent if is_removing => {
                format!("{model} is removed, and search goes by words.")
            }
            State::Absent => "No model is installed, so search goes by words.".into(),
            State::Damaged => format!("{model} in {path} is damaged, so search goes by words."),
        });
        if status.state != State::Installed && !is_removing {
            ui.notice("`git lore embeddings install` lets search find notes by their meaning");
        } else if status.state == State::Installed && memory.is_some() {
            ui.line(format_args!(
                "{} of {} embedded",
                status.embedded,
                count(status.notes, "note")
            ));
        }
    });
    Ok(Exit::Done)
}

pub(super) fn install(memory: Option<&Memory>, from: Option<&Path>) -> Result<()> {
    let download = terminal::progress_bar(
        "Fetching the model {wide_bar} {bytes} of {total_bytes}, {eta} left",
    );
    download.set_length(DOWNLOAD_BYTES);
    let installed = embeddings::install(from, &mut |bytes| download.inc(bytes));
    download.finish_and_clear();
    installed?;
    let Some(memory) = memory else { return Ok(()) };
    terminal::counting("Embedding notes {wide_bar} {pos} of {len}, {eta} left", |mut progress| {
        embeddings::update(memory, &mut progress)?;
        embeddings::update_own_stores(memory, &mut progress)
    })
}
