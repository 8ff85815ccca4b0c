//! The two promises, checked against a release that `.ci/released` builds from history.

mod ids;
mod interface;
mod json;
#[cfg(feature = "more-languages")]
mod languages;
mod library;
mod safety;
mod scenario;
mod scripts;
mod sessions;
mod settings;
mod stores;
mod tasks;
mod team;

use std::path::{Path, PathBuf};

use crate::world::Repo;

/// Which `git-lore` is first on the path, for commands and for the hooks that git runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Version {
    Release,
    Current,
}

impl Version {
    const BOTH: [Self; 2] = [Self::Release, Self::Current];

    fn program(self) -> PathBuf {
        match self {
            Self::Release => given("GIT_LORE_RELEASE").join("bin/git-lore"),
            Self::Current => env!("CARGO_BIN_EXE_git-lore").into(),
        }
    }

    /// The same place, with this version installed.
    fn at(self, repo: &Repo) -> Repo {
        let program = self.program();
        assert!(program.is_file(), "there is no {}", program.display());
        let path =
            format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
        repo.with_env("PATH", &path)
    }
}

fn given(variable: &str) -> PathBuf {
    std::env::var_os(variable)
        .unwrap_or_else(|| panic!("{variable} is not set; run .ci/released"))
        .into()
}

/// A file as it stood in the release.
fn released_file(path: impl AsRef<Path>) -> String {
    given("GIT_LORE_RELEASE").join("source").join(path).to_str().unwrap().to_owned()
}

/// A repository with `src/server.js` committed, and its memory started by the version.
fn project(version: Version) -> Repo {
    let repo = version.at(&crate::world::World::new().repo("project"));
    repo.write("src/server.js", "const PORT = 3000;\n");
    repo.commit_all("Add a server");
    repo.typed("init").success();
    repo
}
