//! Reading many objects on several threads.

use std::num::NonZero;

use super::Git;
use crate::error::Result;

/// A thread is not worth starting for fewer items.
const FEWEST_PER_THREAD: usize = 200;
const MOST_THREADS: usize = 8;

impl Git {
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
        let (shared, is_offline) = (self.repo.clone().into_sync(), self.is_offline);
        let work_apart =
            |run| work(&Self { is_offline, ..Self::from_gix(shared.to_thread_local())? }, run);
        std::thread::scope(|scope| {
            let runs = items.chunks(items.len().div_ceil(threads).max(FEWEST_PER_THREAD));
            let workers: Vec<_> = runs
                .map(|run| {
                    (run, std::thread::Builder::new().spawn_scoped(scope, move || work_apart(run)))
                })
                .collect();
            let result_of =
                |(run, worker): (_, std::io::Result<std::thread::ScopedJoinHandle<'_, _>>)| {
                    match worker {
                        Ok(worker) => {
                            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                        }
                        Err(_) => work(self, run),
                    }
                };
            workers.into_iter().map(result_of).collect()
        })
    }
}
