//! Several clones and agents take random steps under faults, and are held to a simple model.
//!
//! `LORE_FAULT_KILLS` sets the length of a run, and `LORE_FAULT_SEED` its steps and faults; only the moment of a kill
//! is left to chance. With `LORE_FAULT_FILL=1` the disk really is filled, so `TMPDIR` must be a small file system.
//! `LORE_FAULT_TEAMS` sets the length of the runs of purges and of leaks.

mod inject;
mod leaks;
mod model;
mod purge;
mod work;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::json;

use self::inject::{Fault, Injector};
use self::model::Model;
use crate::origin::Origin;
use crate::shorthand::words;
use crate::world::{Output, Repo};

const AGENTS: [&str; 2] = ["scout", "builder"];
/// 2001, 2026 and 2051.
const CLOCKS: [i64; 3] = [978_307_200, 1_767_225_600, 2_556_144_000];

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap())
}

struct Run {
    origin: Origin,
    clones: [Repo; 3],
    model: Model,
    injector: Injector,
    chance: Rng,
    /// For each clone, the commits that it could revert and their claims.
    revertible: [Vec<(String, Vec<String>)>; 3],
    /// For each clone, the values that it wrote to the key that all fight over.
    rivals: [BTreeSet<String>; 3],
    /// The work items whose one task is done.
    reported: BTreeSet<String>,
    step: usize,
}

impl Run {
    fn new(seed: u64) -> Self {
        let (origin, first) = Origin::start();
        let clones = [first, origin.join("second"), origin.join("third")];
        for clone in &clones {
            // A server does not die with its client.
            clone.git(&["config", "remote.origin.receivepack", "setsid -w git-receive-pack"]);
        }
        let injector = Injector::new(seed, setting("LORE_FAULT_FILL", 0) == 1);
        let (model, revertible, rivals, reported) = Default::default();
        Self {
            origin,
            clones,
            model,
            injector,
            chance: Rng::with_seed(seed),
            revertible,
            rivals,
            reported,
            step: 0,
        }
    }

    fn take_step(&mut self) {
        self.step += 1;
        let at = self.chance.usize(..self.clones.len());
        let date = format!("{} +0000", self.chance.choice(CLOCKS).unwrap());
        let repo = self.clones[at]
            .with_env("GIT_AUTHOR_DATE", &date)
            .with_env("GIT_COMMITTER_DATE", &date);
        let purges = self.model.purges(at);
        let (agent, name) = (self.chance.choice(AGENTS).unwrap(), format!("fact{}", self.step));
        match self.chance.u8(..19) {
            0..=2 => self.write(at, &repo, None, &name),
            3..=5 => self.write(at, &repo.as_agent(agent), Some(agent), &name),
            6 | 7 if self.model.has_agent(at, agent) => {
                self.command(at, &repo, &format!("promote {agent}"), "", |model| {
                    model.promote(at, agent)
                });
            }
            8 => {
                let entries =
                    std::fs::read_to_string(repo.dir.join("notes.md")).unwrap_or("### Is\n".into());
                repo.write("notes.md", format!("{entries}\n* **{name}**: 3000\n"));
                self.command(at, &repo, "import notes.md", "", |model| {
                    model.write(at, None, std::slice::from_ref(&name))
                });
            }
            9 | 10 if !self.revertible[at].is_empty() => {
                let (commit, names) =
                    self.revertible[at].swap_remove(self.chance.usize(..self.revertible[at].len()));
                self.command(at, &repo, &format!("revert {commit}"), "", |model| {
                    model.revert(at, &names)
                });
            }
            11 => {
                self.command(at, &repo, &format!("write disputed is {name}"), "", |_| {});
                self.rivals[at].insert(name);
            }
            12 => drop(self.command(at, &repo, "search 3000", "", |_| {})),
            13 => self.curate(at, &repo, &name),
            14 => self.do_task(at, &repo.as_agent(agent), agent, &name),
            15 => self.purge(at, &repo),
            _ => drop(self.command(at, &repo, "sync", "", |model| model.sync(at))),
        }
        // A purge gives commits other ids.
        if self.model.purges(at) > purges {
            self.revertible[at].clear();
        }
    }

    fn write(&mut self, at: usize, repo: &Repo, agent: Option<&'static str>, name: &str) {
        // Now and then, enough to make the index catch up.
        let count = self.chance.choice([1, 1, 1, 1, 1, 1, 1, 3, 3, 3, 3, 70]).unwrap();
        let names: Vec<String> = (0..count).map(|n| format!("{name}x{n}")).collect();
        let line = |name| {
            format!(
                "{}\n",
                json!({"subject": name, "predicate": "is", "object": "3000", "files": ["src/server.js:1-1"]})
            )
        };
        let input: String = names.iter().map(line).collect();
        let output = self.command(at, repo, "write --batch --json", &input, |model| {
            model.write(at, agent, &names)
        });
        self.revertible[at]
            .extend(output.json()["commit"].as_str().map(|commit| (commit.to_owned(), names)));
    }

    fn purge(&mut self, at: usize, repo: &Repo) {
        let Some(name) = self.chance.choice(self.model.live(at)) else { return };
        let is_it = |row: &String| Some(row.strip_prefix(&format!("{name} "))?.to_owned());
        let id = repo.ask("list --all-agents", "subject id").iter().find_map(is_it).unwrap();
        self.command(at, repo, &format!("purge --yes {id}"), "", |model| model.purge(at, name));
    }

    /// Runs the command under a fault. If that stops it, it must have done all or nothing, and must work when repeated.
    fn command(
        &mut self,
        at: usize,
        repo: &Repo,
        line: &str,
        stdin: &str,
        effect: impl FnOnce(&mut Model),
    ) -> Output {
        let before = self.model.live(at);
        effect(&mut self.model);
        let (fault, mut output) = self.injector.run(repo, &words(line), stdin);
        let place = format!("step {}, `{line}` in clone {at} under {fault:?}", self.step);
        let is_done = |output: &Output| {
            output.code == 0
                || output.code == 2 && line == "sync"
                || output.stderr.contains("is done")
        };
        if !is_done(&output) {
            assert!(matches!(fault, Fault::Kill | Fault::FullDisk), "{place}: {output}");
            let live = self.listed(at);
            let after = self.model.live(at);
            // A purge is a pull, a removal and a push, and may be stopped between them.
            let is_between = line.starts_with("purge")
                && live.is_superset(&(&before & &after))
                && live.is_subset(&self.model.written());
            assert!(
                live == before || live == after || is_between,
                "{place}: half of it was done\n{output}"
            );
            output = repo.run("git-lore", &words(line), stdin);
            assert!(is_done(&output), "{place}, then again: {output}");
        }
        // This goes through the index, and the listing does not.
        assert_eq!(
            self.facts(at, "search 3000 --all-agents -n 1000000"),
            self.model.live(at),
            "{place}"
        );
        output
    }

    fn listed(&self, at: usize) -> BTreeSet<String> {
        self.facts(at, "list --all-agents")
    }

    fn facts(&self, at: usize, line: &str) -> BTreeSet<String> {
        self.clones[at]
            .ask(line, "subject")
            .into_iter()
            .filter(|subject| subject.starts_with("fact"))
            .collect()
    }

    fn check_convergence(mut self) -> BTreeMap<Fault, u64> {
        for at in [0, 1, 2, 0, 1] {
            self.clones[at].typed("promote --all").success();
            AGENTS.iter().for_each(|agent| self.model.promote(at, agent));
            assert!([0, 2].contains(&self.clones[at].typed("sync").code));
            self.model.sync(at);
        }
        // A clone has all that the remote has, and besides only what it withdrew before that left.
        let entries = |repo: &Repo| -> BTreeSet<String> {
            repo.git(&words("ls-tree -r refs/lore/main")).lines().map(str::to_owned).collect()
        };
        let live = |repo: &Repo| repo.ask("list", "id state tier");
        for (at, clone) in self.clones.iter().enumerate() {
            assert!(entries(clone).is_superset(&entries(&self.origin.bare)));
            assert_eq!(live(clone), live(&self.origin.bare));
            assert_eq!(self.listed(at), self.model.live(at));
            assert!(
                self.rivals[at].is_subset(&clone.ask("list --all", "object").into_iter().collect())
            );
        }
        self.check_tasks();
        for repo in self.clones.iter().chain([&self.origin.bare]) {
            repo.git(&["fsck", "--strict"]);
            repo.typed("fsck").success();
        }
        self.injector.struck
    }
}

#[test]
#[expect(clippy::print_stdout, reason = "a failure must show its seed")]
fn no_acknowledged_change_is_lost_and_the_clones_converge() {
    /// A new team starts after so many, to keep the checks of a long run quick.
    const KILLS_PER_TEAM: u64 = 50;
    let (mut left, mut seed) = (setting("LORE_FAULT_KILLS", 25), setting("LORE_FAULT_SEED", 1));
    while left > 0 {
        println!("seed {seed}");
        let (mut run, kills) = (Run::new(seed), left.min(KILLS_PER_TEAM));
        while run.injector.struck.get(&Fault::Kill).is_none_or(|struck| *struck < kills) {
            run.take_step();
        }
        let steps = run.step;
        println!("{steps} steps, {:?}", run.check_convergence());
        (left, seed) = (left - kills, seed + 1);
    }
}
