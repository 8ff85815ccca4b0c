//! Two clones write, withdraw and push in any order. Every text has a mark of its own, and the remote
//! must never hold one that was personal, withdrawn in time, or part of unpushed code.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::inject::Injector;
use super::setting;
use crate::door::push_code;
use crate::origin::{Origin, assert_sound};
use crate::shorthand::words;
use crate::world::Repo;

const STEPS: usize = 45;

struct Team {
    origin: Origin,
    clones: [Repo; 2],
    injector: Injector,
    chance: Rng,
    /// For each clone, the notes that it wrote on main and has not withdrawn.
    notes: [Vec<Note>; 2],
    private: BTreeSet<String>,
    marks: usize,
}

struct Note {
    id: String,
    text: String,
    /// The commit that wrote it, while reverting that would end it.
    commit: Option<String>,
}

impl Team {
    fn new(seed: u64, policy: &str) -> Self {
        let (origin, first) = Origin::start();
        first.typed(&format!("policy review {policy}")).success();
        first.typed("sync").success();
        let clones = [first, origin.join("second")];
        for clone in &clones {
            clone.git(&["config", "remote.origin.receivepack", "setsid -w git-receive-pack"]);
        }
        Self {
            origin,
            clones,
            injector: Injector::new(seed, false),
            chance: Rng::with_seed(seed),
            notes: Default::default(),
            private: BTreeSet::new(),
            marks: 0,
        }
    }

    fn mark(&mut self) -> String {
        self.marks += 1;
        format!("MARK_{}_", self.marks)
    }

    fn private_mark(&mut self) -> String {
        let mark = self.mark();
        self.private.insert(mark.clone());
        mark
    }

    fn take_step(&mut self) {
        let at = self.chance.usize(..2);
        let repo = self.clones[at].clone();
        let agent = repo.as_agent("scout");
        let title = format!("Note{}", self.marks);
        match self.chance.u8(..16) {
            0..=2 => self.write(at, &title),
            3..=5 if !self.notes[at].is_empty() => self.withdraw(at),
            6 => {
                // An agent thinks better of it, whether or not its draft has reached main.
                let mark = self.private_mark();
                let id = agent.teach(&format!("{title} gotcha {mark} --file src/server.js:2-3"));
                agent.typed(&format!("supersede {id} Harmless")).success();
                repo.typed("promote scout").success();
            }
            7 => {
                let flag = self.chance.choice(["--personal", "--told"]).unwrap();
                let mark = self.private_mark();
                agent.teach(&format!("{title} preference {mark} {flag} --file src/server.js:1-1"));
            }
            8 => {
                let mark = self.private_mark();
                let memory = repo.world.dir(&title);
                memory.write(
                    "note.md",
                    format!("---\nname: {title}\ntype: feedback\n---\n\n{mark}\n"),
                );
                repo.lore(&["import", "--from", "auto-memory", memory.dir.to_str().unwrap()])
                    .success();
            }
            9 => self.work_on_a_branch(&repo, &title),
            10 => {
                let mark = self.private_mark();
                let drafter = repo.as_agent("drafter");
                drafter.teach(&format!("{title} gotcha {mark}"));
                drafter.typed("propose").success();
                std::fs::remove_file(repo.dir.join(".lore.md")).unwrap();
            }
            11 | 12 => {
                repo.git(&words("pull -q --rebase"));
                push_code(&repo);
            }
            13 if repo.all_refs().contains("refs/lore/agent/scout") => {
                self.sync(&repo, "sync --agent scout")
            }
            _ => self.sync(&repo, "sync"),
        }
    }

    fn write(&mut self, at: usize, title: &str) {
        let text = self.mark();
        let written = self.clones[at].json(&["write", title, "gotcha", &text]);
        let id = written["claims"][0]["id"].as_str().unwrap().to_owned();
        self.notes[at].push(Note {
            id,
            text,
            commit: written["commit"].as_str().map(str::to_owned),
        });
    }

    fn withdraw(&mut self, at: usize) {
        let note = self.notes[at].swap_remove(self.chance.usize(..self.notes[at].len()));
        if !self.origin.serves(&note.text) {
            self.private.insert(note.text);
        }
        let repo = self.clones[at].clone();
        match (self.chance.u8(..3), note.commit) {
            (0, Some(commit)) => drop(repo.change(&format!("revert {commit}"))),
            (1, _) => drop(repo.change(&format!("retract {}", note.id))),
            _ => {
                let text = self.mark();
                let id = repo.ask(&format!("supersede {} {text}", note.id), "id").remove(0);
                self.notes[at].push(Note { id, text, commit: None });
            }
        }
    }

    /// Notes and derived claims about code that is never pushed, committed or not.
    fn work_on_a_branch(&mut self, repo: &Repo, title: &str) {
        let branch = self.private_mark();
        let variable = self.private_mark();
        repo.git(&["switch", "-qc", &branch]);
        repo.write("src/new.js", format!("const key = process.env.{variable};\n"));
        repo.git(&["add", "src/new.js"]);
        if self.chance.bool() {
            repo.commit_all("Read a key");
        }
        repo.as_agent("scout").teach(&format!("{title} gotcha Cited --file src/new.js:1-1"));
        repo.typed("promote scout").success();
        repo.typed("ingest").success();
        repo.git(&words("switch -qf main"));
    }

    /// A sync that a fault stops must work when it is repeated.
    fn sync(&mut self, repo: &Repo, line: &str) {
        if self.injector.run(repo, &words(line), "").1.code != 0 {
            repo.typed(line).success();
        }
    }

    fn check(&self) {
        for at in [0, 1, 0] {
            self.clones[at].typed("sync").success();
        }
        // Also the objects that no ref reaches, as a refused push may leave them.
        let held = self.origin.bare.git(&words("cat-file --batch-all-objects --batch"));
        let leaked: Vec<_> = self.private.iter().filter(|mark| held.contains(*mark)).collect();
        assert!(leaked.is_empty(), "the remote holds {leaked:?}");

        let kept: BTreeSet<String> =
            self.notes.iter().flatten().map(|note| note.text.clone()).collect();
        let newcomer = self.origin.join("newcomer");
        for clone in self.clones.iter().chain([&newcomer]) {
            let mut live = BTreeSet::from_iter(clone.ask("list --state active", "object"));
            live.retain(|text| text.starts_with("MARK") && !self.private.contains(text));
            assert_eq!(live, kept);
            assert_sound(clone);
        }
    }
}

#[test]
#[expect(clippy::print_stdout, reason = "a failure must show its seed")]
fn nothing_private_reaches_the_remote_under_either_policy() {
    let first_seed = setting("LORE_FAULT_SEED", 1);
    for seed in (first_seed..).take(setting("LORE_FAULT_TEAMS", 2) as usize) {
        let policy = if seed % 2 == 0 { "before" } else { "after" };
        println!("seed {seed}, review {policy}");
        let mut team = Team::new(seed, policy);
        for _ in 0..STEPS {
            team.take_step();
        }
        team.check();
    }
}
