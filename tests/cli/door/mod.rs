//! What a remote gets of a clone's memory.

mod code;
mod withdrawn;

use crate::origin::{Origin, assert_sound};
use crate::shorthand::words;
use crate::world::Repo;

/// Commits something, so that the push has code to send.
pub fn push_code(repo: &Repo) {
    repo.git(&words("commit -q --allow-empty -m More"));
    repo.git(&words("push -q origin HEAD"));
}

/// A new clone, which must be served what the writer is, from sound memory.
#[track_caller]
fn teammate_of(origin: &Origin, writer: &Repo, name: &str) -> Repo {
    let teammate = origin.join(name);
    let fields = "id state tier when falsifier pinned";
    assert_eq!(teammate.ask("list", fields), writer.ask("list", fields));
    for repo in [writer, &teammate] {
        assert_sound(repo);
    }
    teammate
}
