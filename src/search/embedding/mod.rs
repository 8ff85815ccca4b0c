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

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};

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

type EmbeddingJob = (String, Sender<Result<Vector>>);

/// A vector that is being worked out beside the caller's own work.
pub struct Pending(Receiver<Result<Vector>>);

impl Pending {
    pub fn begin(text: &str) -> Self {
        // A server should load the model only once.
        static WORKER: Mutex<Option<Sender<EmbeddingJob>>> = Mutex::new(None);
        let (reply, pending) = mpsc::channel();
        let job = (text.to_owned(), reply);
        let mut worker = WORKER.lock().unwrap_or_else(PoisonError::into_inner);
        let is_queued = worker.as_ref().is_some_and(|worker| worker.send(job.clone()).is_ok());
        if !is_queued {
            let (jobs, queue) = mpsc::channel();
            // A thread that cannot start drops the job, which `wait` reports.
            let _ = jobs.send(job);
            let _ = std::thread::Builder::new().spawn(move || work(queue));
            *worker = Some(jobs);
        }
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
    let mut loaded = None;
    for (text, reply) in queue {
        let stamp = files::stamp();
        // The model is loaded again once its files have changed.
        loaded.take_if(|(then, _)| *then != stamp);
        let (_, model) = loaded.get_or_insert_with(|| (stamp, Model::load()));
        let vector = match model {
            Ok(model) => model.embed(&text),
            Err(error) => Err(error.clone()),
        };
        // The caller may have found that it needs no vector.
        let _ = reply.send(vector);
    }
}
