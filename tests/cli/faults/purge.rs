//! Clones purge in any order, synced or not, while others write and supersede, all under faults.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::inject::{Fault, Injector};
use super::{CLOCKS, setting};
use crate::origin::{Origin, assert_sound, traces};
use crate::shorthand::words;
use crate::world::{Output, Repo};

/// Every value starts with this, and none is part of another.
const VALUE: &str = "leak";

/// What one ref knows. A purge takes a value away, and never gives one back.
#[derive(Default, Clone)]
struct Knowledge {
    /// Each value, with its subject.
    written: BTreeMap<String, String>,
    superseded: BTreeSet<String>,
    purged: BTreeSet<String>,
}

impl Knowledge {
    fn absorb(&mut self, other: &Self) {
        self.written.extend(other.written.clone());
        self.superseded.extend(other.superseded.clone());
        self.purged.extend(other.purged.clone());
    }

    fn stored(&self) -> BTreeSet<String> {
        self.written.keys().filter(|value| !self.purged.contains(*value)).cloned().collect()
    }

    fn live(&self) -> BTreeSet<String> {
        &self.stored() - &self.superseded
    }
}

struct Member {
    repo: Repo,
    agent: String,
    main: Knowledge,
    /// What its agent wrote.
    drafts: Knowledge,
}

impl Member {
    fn everything(&self) -> Knowledge {
        let mut all = self.main.clone();
        all.absorb(&self.drafts);
        all
    }
}

struct Run {
    origin: Origin,
    members: Vec<Member>,
    remote: Knowledge,
    ids: BTreeMap<String, String>,
    injector: Injector,
    chance: Rng,
    step: usize,
}

impl Run {
    fn new(seed: u64) -> Self {
        let (origin, first) = Origin::start();
        let join = |(at, repo): (usize, Repo)| {
            repo.git(&["config", "remote.origin.receivepack", "setsid -w git-receive-pack"]);
            Member {
                repo,
                agent: format!("agent{at}"),
                main: Knowledge::default(),
                drafts: Knowledge::default(),
            }
        };
        let members = [first, origin.join("second"), origin.join("third")]
            .into_iter()
            .enumerate()
            .map(join)
            .collect();
        let (injector, chance) = (Injector::new(seed, false), Rng::with_seed(seed));
        Self {
            origin,
            members,
            remote: Knowledge::default(),
            ids: BTreeMap::new(),
            injector,
            chance,
            step: 0,
        }
    }

    fn take_step(&mut self) {
        self.step += 1;
        let at = self.chance.usize(..self.members.len());
        let date = format!("{} +0000", self.chance.choice(CLOCKS).unwrap());
        let repo = self.members[at]
            .repo
            .with_env("GIT_AUTHOR_DATE", &date)
            .with_env("GIT_COMMITTER_DATE", &date);
        let (agent, has_drafts) =
            (self.members[at].agent.clone(), !self.members[at].drafts.written.is_empty());
        match self.chance.u8(..16) {
            0..=4 => {
                let subject = self.chance.choice(["door", "gate"]).unwrap();
                self.write(at, &repo, subject);
            }
            5 | 6 => self.write(at, &repo.as_agent(&agent), &agent),
            7 if has_drafts => {
                self.command(&repo, &format!("promote {agent}"));
                self.members[at].main = self.members[at].everything();
            }
            8 if has_drafts => self.sync(at, &repo, &format!("sync --agent {agent}")),
            9..=11 => {
                let mut known = self.members[at].everything();
                known.absorb(&self.remote);
                let Some(value) = self.chance.choice(known.stored()) else { return };
                self.members[at].main.purged.insert(value.clone());
                self.sync(at, &repo, &format!("purge --yes {}", self.ids[&value]));
            }
            12 => {
                let Some(value) = self.chance.choice(self.members[at].everything().stored()) else {
                    return;
                };
                self.origin.while_offline(|| {
                    drop(repo.lore(&["purge", "--yes", &self.ids[&value]]).exits(1))
                });
                self.members[at].main.purged.insert(value);
            }
            _ => self.sync(at, &repo, "sync"),
        }
        self.check(at);
    }

    /// An agent writes under its own name, so that no promotion stops at a conflict.
    fn write(&mut self, at: usize, repo: &Repo, subject: &str) {
        let value = format!("{VALUE}{}z", self.step);
        self.command(repo, &format!("write {subject} is {value}"));
        let is_written = |row: &String| Some(row.strip_prefix(&format!("{value} "))?.to_owned());
        self.ids.insert(
            value.clone(),
            repo.ask("list", "object id").iter().find_map(is_written).unwrap(),
        );
        let member = &mut self.members[at];
        let seen = if subject == member.agent { &mut member.drafts } else { &mut member.main };
        seen.superseded.extend(
            seen.written.iter().filter(|(_, of)| *of == subject).map(|(old, _)| old.clone()),
        );
        seen.written.insert(value, subject.to_owned());
    }

    fn sync(&mut self, at: usize, repo: &Repo, line: &str) {
        self.command(repo, line);
        self.members[at].main.absorb(&self.remote);
        let mut sent = self.members[at].main.clone();
        // What was superseded before it left stays in its clone.
        let has_left = |value: &String| self.remote.written.contains_key(value);
        sent.written.retain(|value, _| has_left(value) || !sent.superseded.contains(value));
        self.remote = sent;
        let served = self.origin.served();
        let leaked: Vec<_> =
            self.remote.purged.iter().filter(|value| served.contains(*value)).collect();
        assert!(leaked.is_empty(), "step {}, `{line}`: the remote serves {leaked:?}", self.step);
    }

    /// Runs the command under a fault. If that stops it, it must work when repeated.
    fn command(&mut self, repo: &Repo, line: &str) {
        let (fault, output) = self.injector.run(repo, &words(line), "");
        let is_done =
            |output: &Output| output.code == 0 || output.code == 2 && line.starts_with("sync");
        if !is_done(&output) {
            let place =
                format!("step {}, `{line}` in {} under {fault:?}", self.step, repo.dir.display());
            assert!(matches!(fault, Fault::Kill | Fault::FullDisk), "{place}: {output}");
            let again = repo.typed(line);
            assert!(is_done(&again), "{place}, then again: {again}");
        }
    }

    fn check(&self, at: usize) {
        let member = &self.members[at];
        let listed = |line: &str| BTreeSet::from_iter(member.repo.ask(line, "object"));
        assert_eq!(listed("list"), member.main.live(), "step {}, main of clone {at}", self.step);
        assert_eq!(
            listed("list --all-agents"),
            member.everything().live(),
            "step {}, clone {at}",
            self.step
        );
        assert_eq!(
            listed("list --all-agents --all"),
            member.everything().stored(),
            "step {}, clone {at}",
            self.step
        );
    }

    fn check_convergence(mut self) -> (usize, BTreeMap<Fault, u64>) {
        for at in [0, 1, 2, 0, 1] {
            let repo = self.members[at].repo.clone();
            self.sync(at, &repo, "sync");
            self.check(at);
        }
        let newcomer = self.origin.join("newcomer");
        assert_eq!(BTreeSet::from_iter(newcomer.ask("list", "object")), self.remote.live());
        for repo in self.members.iter().map(|member| &member.repo).chain([&newcomer]) {
            assert_sound(repo);
            // What a killed command fetched and never merged is git's to collect. No ref or reflog may keep it.
            repo.git(&words("gc --quiet --prune=now"));
            for value in &self.remote.purged {
                assert_eq!(traces(repo, value), [""; 0], "{value} in {}", repo.dir.display());
            }
        }
        (self.remote.purged.len(), self.injector.struck)
    }
}

#[test]
#[expect(clippy::print_stdout, reason = "a failure must show its seed")]
fn purges_are_final_in_any_order() {
    const STEPS: usize = 60;
    let first_seed = setting("LORE_FAULT_SEED", 1);
    for seed in first_seed..first_seed + setting("LORE_FAULT_TEAMS", 1) {
        println!("seed {seed}");
        let mut run = Run::new(seed);
        while run.step < STEPS {
            run.take_step();
        }
        let (purges, faults) = run.check_convergence();
        println!("{purges} purges, {faults:?}");
        assert!(purges > 1);
    }
}
