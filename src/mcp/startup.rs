//! Bringing in the team's memory when the server starts, since no read-only tool may.

use std::sync::{Mutex, OnceLock};

use super::reply::say;
use crate::app::Opening;
use crate::error::Result;
use crate::model::caller::Caller;
use crate::ops::delivery::identity::{Origin, Run};

/// What that had to say, until a reply has carried it.
#[derive(Default)]
pub struct Arrival(OnceLock<Mutex<Vec<String>>>);

impl Arrival {
    /// The first caller does the work, and the others wait for it.
    pub fn finish(&self, run: &Run) {
        // Each tool says what is wrong with a repository that cannot be opened.
        self.0.get_or_init(|| Mutex::new(bring_in(run).unwrap_or_default()));
    }

    pub fn take_notices(&self) -> Vec<String> {
        let waiting = self.0.get().and_then(|notices| notices.lock().ok());
        waiting.map(|mut notices| std::mem::take(&mut *notices)).unwrap_or_default()
    }
}

fn bring_in(run: &Run) -> Result<Vec<String>> {
    if run.is_adrift {
        return Ok(Vec::new());
    }
    let origin = Origin { client: None, thread: None, root: None };
    let (_, notices) =
        Opening::default().open(|project| Caller::Agent(run.agent(&origin, project)))?;
    Ok(notices.iter().map(|notice| notice.worded(say)).collect())
}
