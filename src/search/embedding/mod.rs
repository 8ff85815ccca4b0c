//! Turning text into a vector of its meaning, with a model that the user has chosen to install.

#[cfg(feature = "embeddings")]
mod download;
pub mod files;
#[cfg(feature = "embeddings")]
mod model;
#[cfg(not(feature = "embeddings"))]
#[path = "no_model.rs"]
mod model;
#[cfg(feature = "embeddings")]
mod tokenizer;

use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver, Sender};

#[cfg(feature = "embeddings")]
pub use self::download::download;
use self::model::Model;
#[cfg(not(feature = "embeddings"))]
pub use self::model::download;
pub use self::model::require_runtime;
use crate::error::{Error, Result};

pub const DIMENSIONS: usize = 384;

/// Of length 1.
pub type Vector = [f32; DIMENSIONS];

/// How many texts the model is loaded for. Loading it for many takes longer, and each is quicker.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Few,
    Many,
}

const MANY_TEXTS: usize = 20;

type EmbeddingJob = (String, Sender<Result<Vector>>);

/// The thread that holds the model, so that a server loads it only once.
static WORKER: LazyLock<Sender<EmbeddingJob>> = LazyLock::new(|| {
    let (jobs, queue) = mpsc::channel();
    let _ = std::thread::Builder::new().spawn(move || work(queue));
    jobs
});

pub fn start_loading() {
    LazyLock::force(&WORKER);
}

/// A vector that is being worked out beside the caller's own work.
pub struct Pending(Receiver<Result<Vector>>);

impl Pending {
    pub fn begin(text: &str) -> Self {
        let (reply, pending) = mpsc::channel();
        // A thread that could not start has dropped its end, which `wait` reports.
        let _ = WORKER.send((text.to_owned(), reply));
        Self(pending)
    }

    pub fn wait(self) -> Result<Vector> {
        self.0.recv().unwrap_or_else(|_| Err(Error::repository("the model stopped")))
    }
}

/// Whether searches should try the model. A damaged one shows only when it is loaded.
pub fn is_available() -> bool {
    cfg!(feature = "embeddings") && files::stamp().is_some()
}

fn work(queue: Receiver<EmbeddingJob>) {
    let mut stamp = files::stamp();
    let mut model = Model::load(Usage::Few);
    for (done, (text, reply)) in queue.into_iter().enumerate() {
        if stamp != files::stamp() || done == MANY_TEXTS {
            stamp = files::stamp();
            drop(model);
            model = Model::load(if done < MANY_TEXTS { Usage::Few } else { Usage::Many });
        }
        let vector = match &model {
            Ok(model) => model.embed(&text),
            Err(error) => Err(error.clone()),
        };
        // The caller may have found that it needs no vector.
        let _ = reply.send(vector);
    }
}
