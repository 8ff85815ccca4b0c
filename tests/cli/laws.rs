//! Laws that hold for any sequence of commands by three clones of one remote.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::origin::{Origin, assert_sound};
use crate::shorthand::{columns, words};
use crate::world::Repo;

/// The first two stand in the cited lines, so an agent's claim of them is active.
const VALUES: [&str; 4] = ["3000", "8080", "red", "blue"];

#[derive(Debug, Clone)]
enum Step {
    Write { key: usize, value: usize },
    AgentWritesAndIsPromoted { key: usize, value: usize },
    Retract(usize),
    Resolve(usize),
    Revert(usize),
    Sync,
}

fn steps() -> impl Strategy<Value = Vec<(usize, Step)>> {
    let claim = || (0..3usize, 0..VALUES.len());
    let step = prop_oneof![
        5 => claim().prop_map(|(key, value)| Step::Write { key, value }),
        3 => claim().prop_map(|(key, value)| Step::AgentWritesAndIsPromoted { key, value }),
        1 => (0..9usize).prop_map(Step::Retract),
        2 => (0..9usize).prop_map(Step::Resolve),
        1 => (0..9usize).prop_map(Step::Revert),
        4 => Just(Step::Sync),
    ];
    prop::collection::vec((0..3usize, step), 18..28)
}

fn key_name(key: usize) -> &'static str {
    ["server port", "admin port", "server depends_on"][key]
}

fn pick(mut items: Vec<String>, choice: usize) -> Option<String> {
    (!items.is_empty()).then(|| items.swap_remove(choice % items.len()))
}

/// A conflict is a proper outcome; a failure is not.
#[track_caller]
fn merges(repo: &Repo, line: &str) {
    let output = repo.typed(line);
    assert!([0, 2].contains(&output.code), "{line}: {output}");
}

fn take(repo: &Repo, step: &Step) {
    match *step {
        Step::Write { key, value } => {
            drop(repo.typed(&format!("write {} {}", key_name(key), VALUES[value])).success())
        }
        Step::AgentWritesAndIsPromoted { key, value } => {
            let line =
                format!("write {} {} --file src/server.js:1-2", key_name(key), VALUES[value]);
            let output = repo.as_agent("scout").typed(&line);
            assert!(output.code == 0 || output.stderr.contains("person"), "{output}");
            merges(repo, "promote --all");
        }
        Step::Retract(choice) => {
            if let Some(id) = pick(repo.ask("list", "id"), choice) {
                repo.lore(&["retract", &id]).success();
            }
        }
        Step::Resolve(choice) => {
            if let Some(row) =
                pick(repo.ask("list --state contested", "subject predicate id"), choice)
            {
                let (key, id) = row.rsplit_once(' ').unwrap();
                repo.typed(&format!("resolve {key} --take {id} --reason chosen")).success();
            }
        }
        Step::Revert(choice) => {
            let commits = repo.git(&words("rev-list --min-parents=1 refs/lore/main"));
            if let Some(commit) = pick(commits.lines().map(str::to_owned).collect(), choice) {
                repo.lore(&["revert", &commit]).success();
            }
        }
        Step::Sync => merges(repo, "sync"),
    }
}

fn play(steps: &[(usize, Step)]) -> (Origin, [Repo; 3]) {
    let (origin, first) = Origin::start();
    let clones = [first, origin.join("second"), origin.join("third")];
    steps.iter().for_each(|(clone, step)| take(&clones[*clone], step));
    (origin, clones)
}

fn exchange_everything(clones: &[Repo; 3]) {
    [0, 1, 2, 0, 1].into_iter().for_each(|clone| merges(&clones[clone], "sync"));
}

fn assert_index_agrees_with_a_scan(repo: &Repo) {
    let read = || -> Vec<Value> {
        let search = |query| repo.json(&["search", query, "--drafts", "--stale", "--limit", "100"]);
        vec![search("server port"), search("red 8080 filler"), repo.json(&["status"])]
    };
    let indexed = read();
    let cache = repo.dir.join(".git/lore/cache");
    let lock = std::fs::File::create(repo.dir.join(".git/lore/index.lock")).unwrap();
    lock.lock().unwrap();
    let aside = cache.with_extension("aside");
    std::fs::rename(&cache, &aside).unwrap();
    assert_eq!(read(), indexed);
    assert!(!cache.join("index12").exists(), "the lock must force a full scan");
    let _ = std::fs::remove_dir_all(&cache);
    std::fs::rename(aside, cache).unwrap();
    lock.unlock().unwrap();

    let states = columns(&repo.json(&["list"])["claims"], "state");
    for state in ["active", "draft", "contested"] {
        assert_eq!(
            indexed[2][state],
            states.iter().filter(|listed| *listed == state).count(),
            "{state}"
        );
    }
}

fn config() -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(2, |cases| cases.parse().unwrap());
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 16,
        failure_persistence: None,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn clones_converge_and_another_sync_changes_nothing(steps in steps()) {
        let (origin, clones) = play(&steps);
        exchange_everything(&clones);
        let tree = |repo: &Repo| repo.git(&words("rev-parse refs/lore/main^{tree}"));
        let export = |repo: &Repo| repo.typed("export --all --out -").success().stdout;
        for clone in &clones {
            prop_assert_eq!(tree(clone), tree(&origin.bare));
            prop_assert_eq!(export(clone), export(&clones[0]));
            let before = (clone.all_refs(), origin.bare.all_refs());
            merges(clone, "sync");
            prop_assert_eq!((clone.all_refs(), origin.bare.all_refs()), before);
        }
        assert_sound(&clones[0]);
    }

    #[test]
    fn a_retraction_holds_and_a_revert_restores(steps in steps(), key in 0..3usize) {
        let (_origin, clones) = play(&steps);
        for (clone, line) in clones.iter().zip(["write KEY green", "write KEY amber --until 2099-01-01", "write new is here"]) {
            let before = clone.live();
            let commit = clone.change(&line.replace("KEY", key_name(key)));
            prop_assert_ne!(clone.live(), before.clone());
            clone.lore(&["revert", &commit]).success();
            prop_assert_eq!(clone.live(), before);
        }

        // Every clone learns it apart, so the retraction meets observations that it never saw.
        let ids = clones.each_ref().map(|clone| clone.teach(&format!("{} doomed", key_name(key))));
        clones[key].lore(&["retract", &ids[key]]).success();
        exchange_everything(&clones);
        for clone in &clones {
            prop_assert!(!clone.ask("list", "id").contains(&ids[0]));
        }
    }

    #[test]
    fn the_index_agrees_with_a_full_scan(steps in steps()) {
        let (early, late) = steps.split_at(steps.len() / 2);
        let (_origin, clones) = play(early);
        assert_index_agrees_with_a_scan(&clones[0]);
        late.iter().for_each(|(clone, step)| take(&clones[*clone], step));
        exchange_everything(&clones);
        assert_index_agrees_with_a_scan(&clones[0]);

        // Enough keys that the index is updated, where a few would be read beside it.
        let filler = |n: usize| json!({"subject": format!("filler {n}"), "predicate": "port", "object": VALUES[n % 4]});
        clones[1].write_batch((0..140).map(filler)).success();
        take(&clones[1], &Step::Write { key: 0, value: 2 });
        [1, 0].into_iter().for_each(|clone| merges(&clones[clone], "sync"));
        assert_index_agrees_with_a_scan(&clones[0]);
    }
}
