//! One release's fixtures, and putting what it stored back into a world.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{changes, json};
use crate::world::{Repo, World};

/// Where `fixtures/freeze` makes its worlds.
const FROZEN_ROOT: &str = "/tmp/git-lore-freeze";
/// The day after the fixtures were stored, on which their questions were asked.
const NEXT_DAY: &str = "1767312000 +0000";

pub struct Release {
    pub version: String,
    folder: PathBuf,
}

/// A command line, and all that the release printed for it with `--json`.
#[derive(Deserialize)]
pub struct Question {
    pub ask: Vec<String>,
    pub answer: Value,
}

/// One text, and each path of the world that held it.
#[derive(Deserialize)]
struct SavedFile {
    paths: Vec<String>,
    executable: bool,
    text: String,
}

impl Release {
    pub fn all() -> Vec<Self> {
        let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/releases");
        let mut releases = Vec::new();
        for entry in top.read_dir().unwrap() {
            let entry = entry.unwrap();
            let version = entry.file_name().into_string().unwrap();
            releases.push(Self { version, folder: entry.path() });
        }
        releases.sort_by(|one, other| one.version.cmp(&other.version));
        releases
    }

    pub fn is_first(&self) -> bool {
        self.version == "0.1.0"
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.join(name).to_str().unwrap().to_owned()
    }

    pub fn text(&self, name: &str) -> String {
        let path = self.path(name);
        std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// The records of a file of JSON lines, which has at least one.
    pub fn records<T: DeserializeOwned>(&self, name: &str) -> Vec<T> {
        let text = self.text(name);
        assert!(!text.is_empty(), "{} is empty", self.path(name));
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The project of one part of the fixtures, as the release left it, in a new world.
    pub fn restore(&self, part: &str) -> Repo {
        let project = on_the_next_day(&World::new().repo("project"));
        let bundle = self.path(&format!("{part}/project.bundle"));
        project.git(&["fetch", "-q", "--update-head-ok", &bundle, "refs/*:refs/*"]);
        project.git(&["reset", "-q", "--hard"]);

        let top = project.world.dir("");
        let files: Vec<SavedFile> = self.records(&format!("{part}/files.jsonl"));
        let renames = hashed_names(&top, &files);
        for file in &files {
            for path in &file.paths {
                let path =
                    renames.iter().fold(path.clone(), |path, (old, new)| path.replace(old, new));
                top.write(&path, in_world(&top, &file.text));
                if file.executable {
                    let mode = std::fs::Permissions::from_mode(0o755);
                    std::fs::set_permissions(top.dir.join(&path), mode).unwrap();
                }
            }
        }
        project
    }

    /// This version's answer must have the release's value in every field that the release printed.
    #[track_caller]
    pub fn assert_same_answer(&self, question: &Question, mut current: Value) {
        let mut released = question.answer.clone();
        for answer in [&mut released, &mut current] {
            changes::in_answer(&question.ask[0], answer);
            if self.is_first() {
                changes::in_answer_of_first_release(&question.ask[0], answer);
            }
        }
        let differences = json::differences(&released, &current);
        let asked = question.ask.join(" ");
        assert!(differences.is_empty(), "{}, `{asked}`: {differences:#?}", self.version);
    }

    #[track_caller]
    pub fn assert_answers(&self, repo: &Repo, questions: &[Question]) {
        for question in questions {
            self.assert_same_answer(question, repo.json(&question.words()));
        }
    }
}

impl Question {
    pub fn words(&self) -> Vec<&str> {
        self.ask.iter().map(String::as_str).collect()
    }
}

pub fn on_the_next_day(repo: &Repo) -> Repo {
    repo.with_env("GIT_AUTHOR_DATE", NEXT_DAY).with_env("GIT_COMMITTER_DATE", NEXT_DAY)
}

/// The text with the top of the place's world for `$WORLD`.
pub fn in_world(place: &Repo, text: &str) -> String {
    text.replace("$WORLD", place.home().dir.parent().unwrap().to_str().unwrap())
}

/// Receipts, scorecards and the base of `.lore.md` are named by the hash of an absolute path. This
/// gives each such name as it was, and as it is in the new world.
fn hashed_names(top: &Repo, files: &[SavedFile]) -> Vec<(String, String)> {
    let mut hashed = vec![("project/.git/lore", 16), ("project/.lore.md", 32)];
    for file in files {
        hashed.extend(file.paths.iter().map(|path| (path.as_str(), 32)));
    }
    let mut names = Vec::new();
    for (path, digits) in hashed {
        let name =
            |absolute: String| blake3::hash(absolute.as_bytes()).to_hex()[..digits].to_owned();
        let old = name(format!("{FROZEN_ROOT}/{path}"));
        let new = name(in_world(top, &format!("$WORLD/{path}")));
        names.push((old, new));
    }
    names
}

#[test]
fn no_release_has_lost_its_fixtures() {
    let versions: Vec<String> = Release::all().into_iter().map(|release| release.version).collect();
    for version in ["0.1.0", "0.2.0"] {
        assert!(
            versions.iter().any(|frozen| frozen == version),
            "{version} is not in {versions:?}"
        );
    }
}
