//! What a remote gets of a clone's memory.

mod code;
mod withdrawn;

use crate::origin::{Origin, assert_sound};
use crate::shorthand::{columns, words};
use crate::world::Repo;

/// Commits something, so that the push has code to send.
pub fn push_code(repo: &Repo) {
    repo.git(&words("commit -q --allow-empty -m More"));
    repo.git(&words("push -q origin HEAD"));
}

/// All that agents are served of each note.
fn notes(repo: &Repo) -> Vec<String> {
    let shown = |id: String| {
        let page = repo.json(&["show", &id]);
        let claim = columns(&page["claims"], "subject object tier falsifier pinned");
        format!("{} {}", claim[0], page["when"].as_str().unwrap_or("null"))
    };
    repo.ask("list", "id").into_iter().map(shown).collect()
}

/// A new clone, which must be served what the writer is, from sound memory.
#[track_caller]
fn teammate_of(origin: &Origin, writer: &Repo, name: &str) -> Repo {
    let teammate = origin.join(name);
    assert_eq!(notes(&teammate), notes(writer));
    for repo in [writer, &teammate] {
        assert_sound(repo);
    }
    teammate
}
