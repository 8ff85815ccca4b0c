//! Two clones of different versions work through the scenario, and must end with the same claims.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;

use super::Version::{self, Current, Release};
use super::json::{assert_same, lost_fields};
use super::scenario::STEPS;
use crate::shorthand::{columns, words};
use crate::world::{Repo, World};

pub struct Team {
    /// The clone that starts the project.
    pub ann: Member,
    pub bob: Member,
    pub remote: Repo,
    log: Rc<RefCell<Log>>,
}

/// A clone, and who is typing there.
#[derive(Clone)]
pub struct Member {
    /// For files. Commands go through the member, which picks the version.
    pub files: Repo,
    name: String,
    /// Each command takes the next of these, in a circle.
    versions: &'static [Version],
    turn: Rc<Cell<usize>>,
    log: Rc<RefCell<Log>>,
}

#[derive(Default)]
struct Log {
    step: &'static str,
    /// What each command printed, by step, typist and command name.
    answers: BTreeMap<String, Vec<Value>>,
}

impl Member {
    /// The clone with the version whose turn it is.
    pub fn next(&self) -> Repo {
        self.versions[self.turn.replace(self.turn.get() + 1) % self.versions.len()].at(&self.files)
    }

    pub fn agent(&self, name: &str) -> Self {
        Self {
            files: self.files.as_agent(name),
            name: format!("{}'s {name}", self.name),
            ..self.clone()
        }
    }

    /// Runs a command with `--json`, which must end with the code.
    #[track_caller]
    pub fn exits(&self, code: i32, args: &[&str]) -> Value {
        let output = self.next().lore(&[&["--json"], args].concat()).exits(code);
        let answer = if output.stdout.is_empty() { Value::Null } else { output.json() };
        let mut log = self.log.borrow_mut();
        let call = format!("{}: {} runs {}", log.step, self.name, args[0]);
        log.answers.entry(call).or_default().push(answer.clone());
        answer
    }

    /// Runs a command whose arguments hold no spaces. It must succeed.
    #[track_caller]
    pub fn lore(&self, line: &str) -> Value {
        self.exits(0, &words(line))
    }

    /// Runs `write`, and returns the id of the claim.
    #[track_caller]
    pub fn write(&self, line: &str) -> String {
        self.lore(&format!("write {line}"))["claims"][0]["id"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        self.next().plain(line)
    }

    /// Commits every file and pushes the branch, and memory with it.
    #[track_caller]
    pub fn push_all(&self) {
        self.files.commit_all("Change the project");
        self.git("push -q -u origin HEAD");
    }
}

impl Team {
    fn work(ann: &'static [Version], bob: &'static [Version]) -> Self {
        let (root, log) = (World::new().dir("team"), Rc::<RefCell<Log>>::default());
        root.plain("init -q --bare remote.git");
        let member = |name: &str, versions| {
            root.plain(&format!("clone -q {} {name}", root.in_dir("remote.git").url()));
            Member {
                files: root.in_dir(name),
                name: name.into(),
                versions,
                turn: Rc::default(),
                log: log.clone(),
            }
        };
        let team = Self {
            ann: member("ann", ann),
            bob: member("bob", bob),
            remote: root.in_dir("remote.git"),
            log,
        };
        for (name, step) in STEPS {
            team.log.borrow_mut().step = name;
            step(&team);
        }
        team
    }

    pub fn members(&self) -> [&Member; 2] {
        [&self.ann, &self.bob]
    }

    /// Those who have this version, each with only that one, for a step that the release cannot take.
    pub fn upgraded(&self) -> impl Iterator<Item = Member> {
        let members =
            self.members().into_iter().filter(|member| member.versions.contains(&Current));
        members.map(|member| Member {
            versions: &[Current],
            name: format!("{}, upgraded,", member.name),
            ..member.clone()
        })
    }

    #[track_caller]
    pub fn sync(&self) {
        for member in [&self.ann, &self.bob, &self.ann] {
            member.lore("sync");
        }
    }

    /// Both clones must hold the same claims, and for the subject just these, as `predicate object state tier`.
    #[track_caller]
    pub fn knows(&self, subject: &str, expected: &[&str]) {
        let [ann, bob] = self.members().map(|member| member.lore("list --all")["claims"].take());
        let everything = "id subject predicate object state tier trust";
        assert_eq!(columns(&ann, everything), columns(&bob, everything));
        let about = ann
            .as_array()
            .unwrap()
            .iter()
            .filter(|claim| claim["subject"] == subject)
            .cloned()
            .collect();
        assert_eq!(columns(&about, "predicate object state tier"), expected);
    }

    /// Either version must read the same from either clone, and from a new one, and find nothing wrong.
    fn ends_alike(&self) {
        let expected = Release.at(&self.ann.files).json(&["list", "--all"]);
        for version in Version::BOTH {
            self.remote.plain(&format!("clone -q {} ../{version:?}", self.remote.url()));
            for clone in
                [&self.ann.files, &self.bob.files, &self.remote.in_dir(format!("../{version:?}"))]
            {
                let clone = version.at(clone);
                assert_same(&expected, &clone.json(&["list", "--all"]));
                clone.typed("fsck").success();
                clone.plain("fsck --strict --no-dangling");
            }
        }
    }
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn the_release_leads_and_this_version_follows() {
    Team::work(&[Release], &[Current]).ends_alike();
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn this_version_leads_and_the_release_follows() {
    Team::work(&[Current], &[Release]).ends_alike();
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn both_versions_take_turns_in_one_clone() {
    Team::work(&[Release, Current], &[Current, Release]).ends_alike();
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn every_json_field_of_the_release_is_printed_with_its_type() {
    let released = Team::work(&[Release], &[Release]).log.take().answers;
    let current = Team::work(&[Current], &[Current]).log.take().answers;
    let mut lost = Vec::new();
    for (call, answers) in &released {
        assert_eq!(answers.len(), current[call].len(), "{call}");
        let fields =
            answers.iter().zip(&current[call]).flat_map(|(old, new)| lost_fields(old, new));
        lost.extend(fields.map(|field| format!("{call}: {field}")));
    }
    assert!(lost.is_empty(), "fields are gone, or have another type: {lost:#?}");
}
