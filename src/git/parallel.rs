//! Reading many objects: on several threads, and without keeping all of the packs mapped.

use std::num::NonZero;
use std::panic::resume_unwind;

use super::Git;
use crate::error::{IoContext, Result};

/// A thread is not worth starting for fewer items.
const FEWEST_PER_THREAD: usize = 200;
const MOST_THREADS: usize = 8;

impl Git {
    /// The same repository with its packs opened anew. What is read through it leaves memory with it.
    pub fn apart(&self) -> Result<Self> {
        let mut shared = self.repo.clone().into_sync();
        let store = gix::odb::Store::try_from(&*shared.objects);
        shared.objects = store.doing(|| "open git's objects".into())?.into();
        Ok(Self { is_offline: self.is_offline, ..Self::from_gix(shared.to_thread_local())? })
    }

    /// Calls `work` for runs of the items, on several threads if there are many, and gives the
    /// results in order.
    pub fn in_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&Self, &[T]) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        if items.len() < 2 * FEWEST_PER_THREAD {
            return Ok(vec![work(self, items)?]);
        }
        let threads =
            std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
        let run_length = items.len().div_ceil(threads).max(FEWEST_PER_THREAD);
        let shared = self.repo.clone().into_sync();
        let is_offline = self.is_offline;
        let work_apart = |run| {
            let git = Self { is_offline, ..Self::from_gix(shared.to_thread_local())? };
            work(&git, run)
        };
        std::thread::scope(|scope| {
            let mut workers = Vec::new();
            for run in items.chunks(run_length) {
                let worker =
                    std::thread::Builder::new().spawn_scoped(scope, move || work_apart(run));
                workers.push((run, worker));
            }
            let mut results = Vec::new();
            for (run, worker) in workers {
                let result = match worker {
                    Ok(worker) => worker.join().unwrap_or_else(|panic| resume_unwind(panic)),
                    // No thread could be started, so this one does the work.
                    Err(_) => work(self, run),
                };
                results.push(result?);
            }
            Ok(results)
        })
    }
}
