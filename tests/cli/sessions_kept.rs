//! Which project has a session, for how long, and reading it where nothing can be written.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::shorthand::{columns, words};
use crate::transcript::Transcript;
use crate::transcript_formats::lines;
use crate::world::Repo;

#[track_caller]
fn listed(repo: &Repo, filter: &str) -> String {
    let line = format!("list {filter}");
    let mut ids = columns(&repo.sessions(line.trim())["sessions"], "session_id");
    ids.sort();
    ids.join(" ")
}

fn session(repo: &Repo, name: &str, days_ago: i64) -> Transcript {
    let time = Timestamp::now() - SignedDuration::from_hours(24 * days_ago);
    Transcript::new(repo, name).at(time).user(&format!("about {name}"))
}

fn beside(repo: &Repo, name: &str) -> Repo {
    let mut other = repo.clone();
    other.dir = repo.dir.with_file_name(name);
    other
}

#[test]
fn sessions_follow_a_move_and_stay_away_from_what_takes_its_place() {
    let old = Repo::project();
    session(&old, "before", 0).save();
    old.sessions("index");
    session(&old.in_dir("src"), "unread", 0).save();
    let moved = beside(&old, "moved");
    fs::rename(&old.dir, &moved.dir).unwrap();
    assert_eq!(listed(&moved, ""), "before");
    moved.sessions("index");
    assert_eq!(listed(&moved, ""), "before unread");
    assert_eq!(moved.sessions("show before")["session"]["project"], "$WORLD/moved");

    moved.git(&["init", "-q", "../project"]);
    old.git(&["commit", "-q", "--allow-empty", "-m", "Unrelated"]);
    session(&old, "stranger", 0).save();
    old.sessions("index");
    assert_eq!([listed(&old, ""), listed(&moved, "")], ["stranger", "before unread"]);
}

#[test]
fn clones_share_sessions_and_projects_from_one_template_do_not() {
    let repo = Repo::project();
    let [local, again, sibling] = ["local", "again", "sibling"].map(|name| {
        repo.git(&["clone", "-q", ".", &format!("../{name}")]);
        beside(&repo, name)
    });
    repo.git(&["remote", "add", "origin", "git@example.com:team/app.git"]);
    again.git(&["remote", "set-url", "origin", "https://example.com/team/app"]);
    sibling.git(&["remote", "set-url", "origin", "https://example.com/team/other"]);
    session(&repo, "first", 0).save();
    session(&sibling, "apart", 0).save();
    repo.sessions("index");
    assert_eq!([&local, &again, &sibling].map(|it| listed(it, "")), ["first", "first", "apart"]);
    fs::remove_dir_all(&repo.dir).unwrap();
    assert_eq!([&again, &sibling].map(|it| listed(it, "")), ["first", "apart"]);
}

#[test]
fn a_copy_takes_over_only_if_it_was_not_known_beside_the_original() {
    let repo = Repo::project();
    let [twin, heir] = ["twin", "heir"].map(|name| {
        repo.run("cp", &["-a", ".", &format!("../{name}")], "").success();
        beside(&repo, name)
    });
    session(&repo, "first", 0).save();
    twin.sessions("index");
    assert_eq!([listed(&twin, ""), listed(&heir, "")], ["", ""]);
    fs::remove_dir_all(&repo.dir).unwrap();
    twin.sessions("index");
    assert_eq!([listed(&twin, ""), listed(&heir, "")], ["", "first"]);
}

#[test]
fn a_removed_worktree_leaves_its_sessions_to_the_project() {
    let repo = Repo::project();
    let in_worktree = |name: &str, options: &str, branch: &str| {
        repo.git(&words(&format!("worktree add -q {options} ../{name}")));
        Transcript::new(&beside(&repo, name), name).with(json!({"gitBranch": branch})).user(name)
    };
    let seen = in_worktree("seen", "--detach", "HEAD");
    repo.sessions("index");
    session(&repo, "own", 0).save();
    repo.sessions("index");
    seen.save();
    in_worktree("branch", "-b fix", "fix").save();
    in_worktree("deleted", "--detach", "HEAD").save();
    for name in ["seen", "branch"] {
        repo.git(&["worktree", "remove", &format!("../{name}")]);
    }
    fs::remove_dir_all(beside(&repo, "deleted").dir).unwrap();
    session(&beside(&repo, "unrelated"), "unrelated", 0).save();
    repo.git(&["remote", "add", "origin", "git@example.com:team/app.git"]);
    let told = json!({"id": "told", "cwd": "/gone",
        "git": {"repository_url": "https://example.com/team/app"}});
    let said = json!({"type": "message", "role": "user", "content": [{"text": "hello"}]});
    let records = [("session_meta", told), ("response_item", said)];
    let records = records.map(|(kind, payload)| json!({"type": kind, "payload": payload}));
    repo.home().write(".codex/sessions/told.jsonl", lines(&records));
    repo.sessions("index");
    assert_eq!(listed(&repo, ""), "branch deleted own seen told");
}

#[test]
fn forget_takes_a_project_or_an_age() {
    let repo = Repo::project();
    let other = repo.world.repo("other");
    for (repo, name, days) in
        [(&repo, "a", 50), (&repo, "b", 1), (&other, "c", 50), (&other, "d", 1)]
    {
        session(repo, name, days).save();
    }
    repo.sessions("index");
    let forget = |line: &str| {
        columns(&repo.sessions(&format!("forget {line}"))["sessions"], "session_id").join(" ")
    };
    assert_eq!(forget("--older-than 30d --dry-run"), "a c");
    assert_eq!(forget("--project other --older-than 30d"), "c");
    assert_eq!(forget("--project ."), "a b");
    assert_eq!(forget("--older-than 30d"), "");
    repo.typed("sessions forget --project src").explains("not a project");
    repo.typed("sessions forget --older-than soon").explains("not a date");
    for line in ["sessions forget", "sessions forget d --older-than 1d"] {
        repo.typed(line).exits(129);
    }
    session(&repo, "b", 0).say("more").save();
    repo.sessions("index");
    assert_eq!(repo.hits("about --all-projects", "session_id"), ["d"]);
}

#[test]
fn old_sessions_expire_and_do_not_come_back() {
    let repo = Repo::project();
    let old = session(&repo, "old", 50);
    old.save();
    session(&repo, "long", 50).at(Timestamp::now()).say("still going").save();
    repo.git(&["config", "lore.keepSessions", "1"]);
    assert_eq!(repo.sessions("index")["expired"], 0, "a repository has no say");
    repo.git(&["config", "--global", "lore.keepSessions", "a month"]);
    repo.typed("sessions index").explains("whole number of days");
    repo.git(&["config", "--global", "lore.keepSessions", "30"]);
    repo.sessions("index --dry-run");
    assert_eq!(listed(&repo, ""), "long old");
    assert_eq!(repo.sessions("index")["expired"], 1);
    assert_eq!(repo.hits("about", "session_id"), ["long"]);

    repo.git(&["config", "--global", "--unset", "lore.keepSessions"]);
    fs::write(old.save(), format!("\n{}", old.lines.concat())).unwrap();
    assert_eq!(repo.sessions("index")["skipped"], json!({"message of an expired session": 1}));
    repo.typed("sessions show old").explains("no stored session");
    old.at(Timestamp::now()).user("taken up again").save();
    repo.sessions("index");
    assert_eq!(repo.conversation("old"), ["user text: taken up again"]);
}

/// An answer without its scores, which depend on how the index came about.
pub fn essence(repo: &Repo, mut answer: Value) -> String {
    if let Some(Value::Array(hits)) = answer.get_mut("hits") {
        for hit in hits {
            hit["score"] = json!(0);
        }
    }
    answer.to_string().replace(repo.dir.parent().unwrap().to_str().unwrap(), "$WORLD")
}

/// The essence of each command's answer, when nothing in the world can be written.
pub fn read_without_writing(repo: &Repo, lines: &[&str]) -> Vec<String> {
    const NOBODY: u32 = 65534;
    repo.git(&["config", "--global", "safe.directory", "*"]);
    let top = repo.dir.parent().unwrap().to_str().unwrap();
    let program = repo.home().dir.join("git-lore");
    repo.run("cp", &[env!("CARGO_BIN_EXE_git-lore"), program.to_str().unwrap()], "").success();
    repo.run("chmod", &["-R", "a+rX,a-w", top], "").success();
    let mut answers = Vec::new();
    for line in lines {
        let mut command = repo.command(program.to_str().unwrap());
        // Root may write anywhere.
        if program.metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        let output = command.args(words(&format!("sessions {line} --json"))).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        answers.push(essence(repo, serde_json::from_slice(&output.stdout).unwrap()));
    }
    repo.run("chmod", &["-R", "u+w", top], "").success();
    answers
}

#[test]
fn every_read_works_with_a_read_only_home() {
    for state in ["current", "behind", "missing", "log left"] {
        let repo = Repo::project();
        let (store, saved) = (repo.session_store(), repo.home().dir.join("saved"));
        let path = |path: &std::path::Path| path.to_str().unwrap().to_owned();
        let copy = |from: &str, to: &str| drop(repo.run("cp", &["-a", from, to], "").success());
        Transcript::new(&repo, "s").user("pool").say("old pool").save();
        repo.sessions("index");
        copy(&path(&store.join("index")), &path(&saved));
        // While another connection is open, what a writer commits stays in the log.
        let holder = rusqlite::Connection::open(store.join("sessions.db")).unwrap();
        holder.execute_batch("UPDATE counters SET value = value").unwrap();
        Transcript::new(&repo, "s").user("pool").say("new heap").user("pool again").save();
        repo.sessions("index");
        if state == "log left" {
            copy(&path(&store), &path(&store.with_file_name("killed")));
        }
        drop(holder);
        let id = &repo.hits("heap", "message_id")[0];
        let reads = ["search pool", "list", "show s", "timeline", &format!("get {id}")];
        let expected = reads.map(|line| essence(&repo, repo.sessions(line)));
        match state {
            "current" => {}
            "log left" => {
                fs::remove_dir_all(&store).unwrap();
                fs::rename(store.with_file_name("killed"), &store).unwrap();
                fs::remove_file(store.join("sessions.db-shm")).unwrap();
            }
            _ => fs::remove_dir_all(store.join("index")).unwrap(),
        }
        if state == "behind" {
            copy(&path(&saved), &path(&store.join("index")));
        }
        let answers = read_without_writing(&repo, &reads);
        assert_eq!(answers, expected, "{state}");
    }
}
