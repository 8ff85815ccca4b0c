//! How what is on main leaves this clone, so that no message promises a push that will not carry it.

use crate::git::{Git, memory_remote, push_hook};
use crate::step::{Step, Wording};

#[derive(Debug, Clone, Copy)]
pub enum Departure {
    WithPush,
    BySync,
    NoRemote,
}

impl Departure {
    pub fn of(git: &Git) -> Self {
        if memory_remote(git).is_none() {
            return Self::NoRemote;
        }
        if push_hook::is_live(git) { Self::WithPush } else { Self::BySync }
    }

    /// The end of a sentence about a note.
    pub fn worded(self, say: Wording) -> String {
        match self {
            Self::WithPush => "goes out with the next push".to_owned(),
            Self::BySync => format!(
                "goes out with {}; `git push` does not send it from this clone",
                say(&Step::Run("sync".into()))
            ),
            Self::NoRemote => "stays in this clone until it has a remote".to_owned(),
        }
    }
}
