//! A task belongs to the session that took it, and to the plan that it came from.

use serde_json::{Value, json};

use super::{plain_report, task, tasks_of};
use crate::mcp::Client;
use crate::pair::Pair;
use crate::world::Repo;

fn job(deliverable: &str) -> Value {
    json!({"id": "t", "deliverable": deliverable, "files": ["a.py"]})
}

fn take_by_tool(client: &mut Client) {
    assert!(client.call("memory_work", json!({"action": "take", "name": "x"}))["task"].is_object());
}

#[test]
fn two_runs_of_the_server_without_session_ids_are_two_workers() {
    let repo = Repo::project();
    repo.plan("x", &[task("a", "a", &[])]).success();
    let mut owner = Client::new(&repo);
    take_by_tool(&mut owner);
    let report =
        json!({"action": "report", "name": "x/a", "summary": "Done.", "no_findings": "None."});
    let refusal = Client::new(&repo).refused("memory_work", report.clone());
    assert!(refusal.contains(r#"memory_work ("action": "release", "name": "x/a")"#), "{refusal}");
    owner.call("memory_work", report);
}

#[test]
fn a_released_worker_can_neither_finish_nor_hand_back_its_successors_task() {
    let repo = Repo::project();
    let [first, second] = ["first", "second"].map(|session| repo.in_session(session));
    repo.plan("x", &[task("a", "a", &[]), task("b", "b", &[])]).success();
    first.take("x");
    repo.typed("work release x/a").success();
    second.take("x");
    first.report("x/a", &plain_report()).exits(1).notes("session second");
    first.refuses(&["work", "release", "x/a"], "now taken by");
    // A subagent may have a name of its own.
    second.as_agent("helper").report("x/a", &plain_report()).success();

    first.take("x");
    repo.report("x/b", &plain_report()).success();
}

#[test]
fn one_session_may_take_by_a_tool_and_report_in_its_shell() {
    let repo = Repo::project();
    let tasks = ["a", "b", "c"].map(|id| task(id, id, &[]));
    repo.plan("x", &tasks).success();

    take_by_tool(&mut Client::named(&repo.in_session("one"), "claude-code"));
    repo.in_session("two").report("x/a", &plain_report()).exits(1).notes("session one");
    repo.in_session("one").report("x/a", &plain_report()).success();

    // Only the server knows the session, or neither does.
    take_by_tool(&mut Client::named(&repo.in_session("one"), "claude-code"));
    repo.agent().report("x/b", &plain_report()).success();
    take_by_tool(&mut Client::new(&repo));
    repo.as_agent("other").report("x/c", &plain_report()).exits(1).notes("agent scout");
    repo.as_agent("scout").report("x/c", &plain_report()).success();
}

#[test]
fn without_session_ids_a_teammates_agent_of_the_same_name_is_another_worker() {
    let pair @ Pair { ann, bob, .. } = &Pair::reviewing("before");
    ann.plan("x", &[job("One.")]).success();
    ann.agent().take("x");
    pair.sync();
    bob.agent().report("x/t", &plain_report()).exits(1).notes("for Ann");
    ann.agent().report("x/t", &plain_report()).success();
}

#[test]
fn two_clones_that_plan_one_id_keep_both_tasks_and_are_told() {
    let Pair { ann, bob, .. } = &Pair::reviewing("before");
    for (clone, deliverable) in [(ann, "Ann's."), (bob, "Bob's.")] {
        clone.plan("x", &[job(deliverable), task("last", "b.py", &["t"])]).success();
        clone.agent().take("x");
    }
    ann.sync();
    for clone in [bob, ann] {
        clone.typed("sync").success().notes("planned in different ways");
        clone.typed("work show x").success().notes("planned in different ways").says("Task t@");
    }
    ann.report("x/t", &plain_report()).exits(1).notes("several tasks have the id t");
    assert_eq!(ann.agent().report("x/t", &plain_report()).json()["unblocked"], json!([]));
    let states = ["Ann's. done", "Bob's. taken", "Teach the walrus last. blocked"];
    assert_eq!(tasks_of(ann, "x", "deliverable state"), states);
    let variants = tasks_of(ann, "x", "deliverable variant");
    let bobs = variants[1].replace("Bob's. ", "x/t@");
    ann.agent().report(&bobs, &plain_report()).exits(1).notes("for Bob");

    ann.typed("work release x/t").success();
    ann.plan("x", &[job("Ann's.")]).success();
    assert_eq!(tasks_of(ann, "x", "deliverable state"), ["Ann's. done"]);
    assert!(ann.json(&["work", "show", "x"])["notices"].is_null());
}

#[test]
fn a_task_that_was_begun_outlives_a_new_plan_whose_writer_had_not_seen_that() {
    let pair @ Pair { ann, bob, .. } = &Pair::reviewing("before");
    ann.plan("x", &[job("Old.")]).success();
    pair.sync();
    ann.agent().take("x");
    bob.plan("x", &[job("New.")]).success();
    pair.sync();
    assert_eq!(tasks_of(bob, "x", "deliverable state"), ["New. ready", "Old. taken"]);
    ann.agent().report("x/t", &plain_report()).success();
    assert_eq!(tasks_of(ann, "x", "deliverable state"), ["New. ready", "Old. done"]);
}

#[test]
fn the_worker_of_an_earlier_plan_cannot_finish_the_new_task_even_in_the_same_session() {
    let repo = Repo::project();
    let session = repo.in_session("lead");
    session.plan("x", &[job("Old.")]).success();
    assert_eq!(session.take("x")["name"], "x/t");
    session.typed("work release x/t").success();
    session.plan("x", &[job("New.")]).success();
    let brief = session.take("x");
    let name = brief["name"].as_str().unwrap();
    assert!(brief["template"].as_str().unwrap().contains(&format!("work report {name}")));
    session.report("x/t", &plain_report()).exits(1).notes("New.").notes(name);
    session.report(name, &plain_report()).success();
}

#[test]
fn a_report_on_a_reverted_plan_does_not_finish_the_next_task_with_that_id() {
    let repo = Repo::project();
    repo.plan("x", &[job("Old.")]).success();
    let planning = repo.git(&["rev-parse", "refs/lore/main"]);
    repo.agent().take("x");
    repo.agent().report("x/t", &plain_report()).success();
    repo.lore(&["revert", &planning]).success();
    repo.plan("x", &[job("New.")]).success();
    assert_eq!(tasks_of(&repo, "x", "deliverable state"), ["New. ready"]);
}

#[test]
fn tasks_of_two_plans_that_share_a_file_are_not_handed_out_together() {
    let Pair { ann, bob, .. } = &Pair::reviewing("before");
    ann.plan("x", &[task("anns", "a.py", &[])]).success();
    bob.plan("x", &[task("bobs", "a.py", &[])]).success();
    for clone in [ann, bob, ann] {
        clone.sync();
    }
    assert_eq!(tasks_of(ann, "x", "state"), ["ready", "ready"]);
    let first = ann.agent().take("x");
    assert_eq!(ann.agent().take("x")["task"], Value::Null);
    ann.agent().report(first["name"].as_str().unwrap(), &plain_report()).success();
    assert_eq!(ann.agent().take("x")["task"]["state"], "taken");
}
