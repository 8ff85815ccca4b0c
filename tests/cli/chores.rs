//! `status` names what needs a person, and the command beside each thing deals with it.

use crate::hints::follow_and_answer;
use crate::pair::Pair;
use crate::team::Team;
use crate::world::{Output, Repo};

const CITED: &str = "--file src/server.js:1-1";

/// With today's date, so that no draft is old.
fn project() -> Repo {
    Repo::project().days_ago(0)
}

/// Runs the command on the line of `thing`, after which nothing may be left to do.
#[track_caller]
fn deal_with(repo: &Repo, thing: &str, answers: &str) {
    take_step(repo, thing, answers);
    let status = repo.typed("status").success();
    assert!(!status.stdout.contains("git lore"), "{status}");
}

#[track_caller]
fn take_step(repo: &Repo, thing: &str, answers: &str) {
    let status = repo.typed("status").success();
    let line = status.stdout.lines().find(|line| line.starts_with("  ") && line.contains(thing));
    let line = line.unwrap_or_else(|| panic!("no `{thing}` in:\n{status}"));
    assert_eq!(line.matches('`').count(), 2, "{line}");
    let chore = Output { code: 0, stdout: line.to_owned(), stderr: String::new() };
    follow_and_answer(repo, &chore, "git lore", answers);
    let after = repo.typed("status").success();
    assert!(!after.stdout.contains(line), "{after}");
}

fn change_port(repo: &Repo) {
    repo.write("src/server.js", repo.read("src/server.js").replace("3000", "3001"));
    repo.commit_all("Move the port");
}

#[test]
fn an_agents_draft_and_its_retraction() {
    let repo = project();
    let id = repo.as_agent("scout").teach("Retries gotcha thrice");
    take_step(&repo, "1 change that only agent scout has", "");
    deal_with(&repo, "1 draft to approve", "a\n");
    assert_eq!(repo.live(), ["Retries gotcha thrice active"]);

    repo.as_agent("scout").lore(&["retract", &id]).success();
    take_step(&repo, "only agent scout", "");
    deal_with(&repo, "1 retraction", "a\n");
    assert_eq!(repo.live(), [""; 0]);
}

#[test]
fn stale_notes_of_the_team_and_of_the_person() {
    for (store, thing) in [("", "1 stale note"), (" --personal", "1 stale personal note")] {
        for (answers, left) in [("a\n", &["fresh"][..]), ("r\n\n", &[])] {
            let repo = project();
            repo.teach(&format!("Port gotcha fixed {CITED}{store}"));
            change_port(&repo);
            deal_with(&repo, thing, answers);
            assert_eq!(repo.ask("list", "freshness"), left);
        }
    }
}

#[test]
fn a_renewed_note_is_one_thing_to_do() {
    let repo = project();
    let id = repo.teach(&format!("Port gotcha fixed {CITED}"));
    change_port(&repo);
    repo.as_agent("scout").lore(&["verify", "--accept", &id]).success();
    assert!(!repo.typed("status").stdout.contains("to check"));
    deal_with(&repo, "1 renewal", "");
}

#[test]
fn an_old_draft() {
    let repo = project();
    repo.as_agent("scout").days_ago(40).teach("Retries gotcha thrice");
    deal_with(&repo, "1 old draft", "");
}

#[test]
fn unpushed_contested_and_unreviewed_notes() {
    let Pair { ann, bob, .. } = Pair::reviewing("after");
    ann.teach("api owner ann");
    deal_with(&ann, "unpushed", "");
    bob.teach("api owner bob");
    bob.typed("sync").exits(2);
    take_step(&bob, "2 contested notes", "1\n\n");
    bob.agent().note("Quota", "lim.py:2");
    take_step(&bob, "1 unreviewed note", "a\n");
    deal_with(&bob, "unpushed", "");
}

#[test]
fn a_proposal_and_a_clone_that_lives_on_the_file_need_nobody() {
    let team = Team::unshared();
    for (name, age) in [("today", 0), ("long-ago", 40)] {
        let clone = team.plain_clone(name).days_ago(age);
        let scout = clone.as_agent("scout");
        clone.plain("switch -qc feature");
        scout.teach(&format!("server port 3000 {CITED}"));
        scout.teach("Retries gotcha thrice");
        scout.teach("port is 4000");
        scout.typed("propose").success();
        clone.commit_all("Propose");
        clone.typed("status").says("3 drafts proposed");
        for reader in [&clone, &scout] {
            let status = reader.typed("status").success().to_string();
            assert!(!status.contains("git lore"), "{status}");
            let briefing = reader.typed("context").success().to_string();
            for advice in ["Awaiting", "lore init", "lore sync"] {
                assert!(!briefing.contains(advice), "{briefing}");
            }
        }
        clone.plain("config lore.autoPropose false");
        scout.teach("Later gotcha unproposed");
        clone.typed("status").says("1 change that only agent scout has");
    }
}

#[test]
fn a_clone_that_the_file_does_not_keep_current_is_told_what_does() {
    let Pair { team, ann, .. } = Pair::reviewing("after");
    let clone = team.plain_clone("carol");
    let status = clone.typed("status").success();
    ann.teach("api owner ann");
    ann.sync();
    follow_and_answer(&clone, &status, "sync", "");
    assert!(clone.live().contains(&"api owner ann active".to_owned()));
    follow_and_answer(&clone, &status, "init", "");
    assert!(!clone.typed("status").stdout.contains("git lore"));
}
