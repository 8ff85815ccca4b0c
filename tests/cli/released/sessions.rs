//! A release's session store can be read as it is, and a writer keeps all that it holds.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use rusqlite::Connection;
use serde_json::json;

use super::changes::SESSION_FORMAT;
use super::release::{Question, Release, in_world};
use crate::transcript::{Transcript, append};
use crate::world::Repo;

const NOBODY: u32 = 65534;

fn restore(release: &Release) -> Repo {
    let project = release.restore("sessions");
    std::fs::create_dir_all(project.session_store()).unwrap();
    let sql = in_world(&project, &release.text("sessions/store.sql"));
    database(&project).execute_batch(&sql).unwrap();
    project
}

fn database(project: &Repo) -> Connection {
    Connection::open(project.session_store().join("sessions.db")).unwrap()
}

fn questions(release: &Release) -> Vec<Question> {
    release.records("sessions/answers.jsonl")
}

#[test]
fn a_store_gives_the_answers_of_its_release() {
    for release in Release::all() {
        let project = restore(&release);
        release.assert_answers(&project, &questions(&release));
        assert_eq!(project.hits("shed --all-projects", "text"), ["Paint the shed"]);
    }
}

#[test]
fn a_read_only_store_gives_them_too() {
    for release in Release::all() {
        let project = restore(&release);
        project.git(&["config", "--global", "safe.directory", "*"]);
        let top = in_world(&project, "$WORLD");
        let program = format!("{top}/git-lore");
        // By another process: a file that this one has open for writing cannot be run.
        project.run("cp", &[env!("CARGO_BIN_EXE_git-lore"), &program], "").success();
        project.run("chmod", &["-R", "a+rX,a-w", &top], "").success();
        let ask = |words: &[&str]| {
            let mut command = project.command(&program);
            // Root may write anywhere.
            if project.dir.metadata().unwrap().uid() == 0 {
                command.uid(NOBODY).gid(NOBODY);
            }
            command.arg("--json").args(words).output().unwrap()
        };
        let questions = questions(&release);
        let outputs: Vec<_> = questions.iter().map(|question| ask(&question.words())).collect();
        let search = ask(&["sessions", "search", "shed", "--all-projects"]);
        project.run("chmod", &["-R", "u+w", &top], "").success();

        for (question, output) in questions.iter().zip(outputs) {
            assert!(output.status.success(), "{}, {:?}: {output:?}", release.version, question.ask);
            let printed = String::from_utf8(output.stdout).unwrap().replace(&top, "$WORLD");
            release.assert_same_answer(question, serde_json::from_str(&printed).unwrap());
        }
        assert!(String::from_utf8_lossy(&search.stdout).contains("Paint the shed"), "{search:?}");
    }
}

#[test]
fn a_writer_keeps_every_message_and_its_id() {
    for release in Release::all() {
        let project = restore(&release);
        project.sessions("index");
        let format = database(&project).query_row("PRAGMA user_version", [], |row| row.get(0));
        assert_eq!(format, Ok(SESSION_FORMAT));

        let mut questions = questions(&release);
        if release.is_first() {
            // It stored a fork's copies, and injected text as the user's. A writer corrects both.
            let corrected = ["list", "timeline", "two", "injected"];
            questions
                .retain(|question| !question.words().iter().any(|word| corrected.contains(word)));
        }
        release.assert_answers(&project, &questions);
        assert_eq!(project.conversation("two"), ["user text: Raise the limit"]);
        assert_eq!(project.hits("queue", "role text"), ["user Is the queue slow?"]);
    }
}

#[test]
fn injected_text_is_told_apart_when_its_transcript_has_gone() {
    for release in Release::all() {
        let project = restore(&release);
        std::fs::remove_dir_all(project.home().dir.join(".claude")).unwrap();
        Transcript::new(&project, "new").user("Hello").save();
        project.sessions("index");
        assert_eq!(project.hits("queue", "role text"), ["user Is the queue slow?"]);
        assert_eq!(project.conversation("one").len(), 4);
    }
}

#[test]
fn a_session_goes_on_and_one_that_was_forgotten_or_expired_stays_out() {
    for release in Release::all() {
        let project = restore(&release);
        let said = json!({
            "type": "user", "uuid": "next", "sessionId": "elsewhere", "cwd": "/srv/other",
            "timestamp": "2026-01-02T00:00:00Z", "message": {"role": "user", "content": "In green"},
        });
        let transcript = project.home().dir.join(".claude/projects/p/elsewhere.jsonl");
        append(&transcript, &format!("{said}\n"));
        project.sessions("index");
        assert_eq!(
            project.conversation("elsewhere"),
            ["user text: Paint the shed", "user text: In green"]
        );
        for word in ["bucket", "flood"] {
            assert_eq!(project.hits(&format!("{word} --all-projects"), "text"), [""; 0]);
        }
    }
}

#[test]
fn a_session_from_another_tool_still_gives_way_to_its_transcript() {
    for release in Release::all().iter().filter(|release| !release.is_first()) {
        let project = restore(release);
        assert_eq!(project.conversation("copied"), ["user text: A copy"]);
        Transcript::new(&project, "copied").user("The original").save();
        project.sessions("index");
        assert_eq!(project.conversation("copied"), ["user text: The original"]);
    }
}
