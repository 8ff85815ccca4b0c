//! Memory that a release stored opens whole, and stays whole when this version writes to it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::changes::MEMORY_FORMAT;
use super::release::{Question, Release, on_the_next_day};
use crate::world::{Repo, World};

/// The subject of every claim that these tests add.
const NEW_SUBJECT: &str = "upgraded";
/// These count claims, commits or reads, so any write changes their answers.
const COUNTING_COMMANDS: [&str; 4] = ["stats", "status", "log", "digest"];

/// The release's clone, with its remote and its user's global store.
fn restore(release: &Release) -> Repo {
    let project = release.restore("memory");
    let bare = |folder: &str, bundle: &str, refspecs: &[&str]| {
        let repo = project.world.dir(folder);
        repo.git(&["init", "-q", "--bare"]);
        repo.git(&[&["fetch", "-q", &release.path(bundle)], refspecs].concat());
    };
    let as_last_seen =
        ["refs/remotes/origin/*:refs/heads/*", "refs/lore-remote/origin/*:refs/lore/*"];
    bare("remote.git", "memory/project.bundle", &as_last_seen);
    bare("home/.local/share/git-lore/global.git", "memory/global.bundle", &["refs/*:refs/*"]);
    project
}

fn questions(release: &Release) -> Vec<Question> {
    release.records("memory/answers.jsonl")
}

fn list_of_all(release: &Release) -> Question {
    questions(release).into_iter().find(|question| question.ask == ["list", "--all"]).unwrap()
}

/// The path and the blob of each claim, event and tombstone on a ref.
fn entries(repo: &Repo, name: &str) -> BTreeSet<String> {
    let listing = repo.git(&["ls-tree", "-r", name]);
    listing.lines().filter(|line| !line.ends_with("\tformat")).map(str::to_owned).collect()
}

fn format_of_main(repo: &Repo) -> i64 {
    let file = repo.git(&["cat-file", "blob", "refs/lore/main:format"]);
    toml::from_str::<Value>(&file).unwrap()["version"].as_i64().unwrap()
}

#[track_caller]
fn assert_sound(repo: &Repo) {
    assert_eq!(repo.json(&["fsck"])["problems"], serde_json::json!([]));
    repo.git(&["fsck", "--strict", "--no-dangling"]);
}

/// The answer without the new claims, and without the entries of a review that hold them.
fn without_new_claims(mut answer: Value) -> Value {
    for list in ["claims", "items"] {
        if let Some(Value::Array(entries)) = answer.get_mut(list) {
            entries.retain(|entry| {
                entry["subject"] != NEW_SUBJECT && entry["claims"][0]["subject"] != NEW_SUBJECT
            });
        }
    }
    answer
}

#[test]
#[cfg_attr(not(feature = "more-languages"), ignore = "the fixtures cite Java")]
fn a_store_gives_the_answers_of_its_release_and_reading_changes_nothing() {
    for release in Release::all() {
        let project = restore(&release);
        let refs = project.all_refs();
        release.assert_answers(&project, &questions(&release));
        assert_sound(&project);
        assert_eq!(project.all_refs(), refs, "{}", release.version);
    }
}

#[test]
#[cfg_attr(not(feature = "more-languages"), ignore = "the fixtures cite Java")]
fn a_write_keeps_every_stored_blob_and_every_answer() {
    for release in Release::all() {
        let project = restore(&release);
        let tips =
            project.git(&["for-each-ref", "--format=%(refname) %(objectname)", "refs/lore/"]);
        project.learn(&[NEW_SUBJECT, "by", "a person"]);
        project.learn(&["--global", NEW_SUBJECT, "for", "every project"]);
        project.as_agent("scout").learn(&[NEW_SUBJECT, "checked", "yes", "--test", "true"]);
        assert_eq!(format_of_main(&project), MEMORY_FORMAT);
        assert_sound(&project);
        for line in tips.lines() {
            let (name, old_tip) = line.split_once(' ').unwrap();
            project.git(&["merge-base", "--is-ancestor", old_tip, name]);
            let is_kept = entries(&project, old_tip).is_subset(&entries(&project, name));
            assert!(is_kept, "{}: {name} lost or changed an entry", release.version);
        }
        for question in questions(&release) {
            if !COUNTING_COMMANDS.contains(&question.words()[0]) {
                let answer = without_new_claims(project.json(&question.words()));
                release.assert_same_answer(&question, answer);
            }
        }
    }
}

#[test]
#[cfg_attr(not(feature = "more-languages"), ignore = "the fixtures cite Java")]
fn an_upgraded_clone_syncs_with_the_remote_of_its_release() {
    for release in Release::all() {
        let project = restore(&release);
        let stored = entries(&project, "refs/lore/main");
        project.learn(&[NEW_SUBJECT, "by", "a person"]);
        // The hook that the release installed sends memory along.
        project.commit_all("Go on");
        project.plain("push -q");
        let remote = project.in_dir("../remote.git");
        assert_eq!(entries(&remote, "refs/lore/main"), entries(&project, "refs/lore/main"));
        project.typed("sync").success();

        project.plain("clone -q ../remote.git ../newcomer");
        let newcomer = project.in_dir("../newcomer");
        newcomer.typed("init").success();
        assert!(stored.is_subset(&entries(&newcomer, "refs/lore/main")), "{}", release.version);
        let listed = newcomer.json(&["list", "--all"]);
        assert!(listed.to_string().contains(NEW_SUBJECT));
        release.assert_same_answer(&list_of_all(&release), without_new_claims(listed));
        assert_sound(&newcomer);
    }
}

#[test]
fn what_a_person_purged_or_retracted_stays_out() {
    for release in Release::all() {
        let project = restore(&release);
        project.refuses(&["write", "staging", "door", "open-sesame"], "purged");
        project.as_agent("scout").refuses(&["write", "tests", "need", "docker"], "retracted");
    }
}

#[test]
fn stored_tasks_go_on_and_scorecards_are_added_to() {
    for release in Release::all().iter().filter(|release| !release.is_first()) {
        let project = restore(release);
        let runner = project.as_agent("runner");
        project.typed("work close settings").exits(1);
        project.typed("work release settings").success();
        project.typed("work release settings/docs").success();
        assert_eq!(runner.take("settings")["task"]["id"], "docs");
        assert_eq!(runner.take("links")["task"], Value::Null, "a person retracted it");

        let cards = || {
            let script = "cat ~/.local/share/git-lore/scorecards/*/cards";
            project.run("sh", &["-c", script], "").success().stdout
        };
        let stored = cards();
        project.typed("retro").success();
        assert!(cards().starts_with(&stored) && cards() != stored);
        let books = project.home().dir.join(".local/share/git-lore/scorecards").read_dir().unwrap();
        assert_eq!(books.count(), 1);
    }
}

#[test]
#[cfg_attr(not(feature = "more-languages"), ignore = "the fixtures cite Java")]
fn an_archive_restores_every_entry() {
    for release in Release::all() {
        let original = restore(&release);
        let restored = on_the_next_day(&World::new().repo("restored"));
        restored.git(&["pull", "-q", &release.path("memory/project.bundle"), "main"]);
        // Otherwise memory would start from this file.
        restored.plain("rm -q .lore.md");
        restored.commit_all("Drop the notes");
        restored.json(&["import", "--from", "jsonl", &release.path("memory/archive.jsonl")]);
        assert_eq!(entries(&restored, "refs/lore/main"), entries(&original, "refs/lore/main"));
        release.assert_answers(&restored, &[list_of_all(&release)]);
        assert_sound(&restored);
    }
}

#[test]
fn a_lore_file_gives_its_notes_to_a_new_store_and_nothing_new_to_its_own() {
    for release in Release::all() {
        let fresh = on_the_next_day(&World::new().repo("from-file"));
        fresh.write(".lore.md", release.text("memory/lore.md"));
        fresh.commit_all("Add notes");
        fresh.typed("init").success();
        release.assert_answers(&fresh, &release.records("memory/lore-md-answers.jsonl"));

        let project = restore(&release);
        assert_eq!(project.read(".lore.md"), release.text("memory/lore.md"));
        assert_eq!(project.json(&["import"])["commit"], Value::Null);
        project.write(".lore.md", project.read(".lore.md").replace("nats", "kafka"));
        assert_eq!(project.ask("import", "object state"), ["kafka active", "nats superseded"]);
    }
}
