//! The work loop: planning, taking, reporting and closing.

mod closed;
mod files;
mod owners;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::hook::{start, told, tool};
use crate::mcp::Client;
use crate::pair::Pair;
use crate::shorthand::{columns, words};
use crate::world::{Output, Repo};

pub fn task(id: &str, file: &str, after: &[&str]) -> Value {
    json!({"id": id, "deliverable": format!("Teach the walrus {id}."), "files": [file], "after": after, "class": "standard"})
}

impl Repo {
    pub fn plan(&self, slug: &str, tasks: &[Value]) -> Output {
        self.run("git-lore", &["work", "plan", slug, "--tasks", "-"], json!(tasks).to_string())
    }

    pub fn take(&self, slug: &str) -> Value {
        self.json(&["work", "next", slug, "--take"])
    }

    pub fn report(&self, task: &str, report: &Value) -> Output {
        self.run("git-lore", &["work", "report", task, "--json"], report.to_string())
    }
}

/// The named fields of each task of the item.
fn tasks_of(repo: &Repo, slug: &str, fields: &str) -> Vec<String> {
    let mut rows = columns(&repo.json(&["work", "show", slug])["items"][0]["tasks"], fields);
    rows.sort();
    rows
}

pub fn plain_report() -> Value {
    json!({"summary": "Done.", "no_findings": "It was routine."})
}

#[test]
fn a_plan_is_refused_for_a_cycle_a_task_without_files_or_a_shared_file() {
    let repo = Repo::project();
    let before = repo.all_refs();
    for (tasks, cause) in [
        (
            vec![task("a", "a", &["b"]), task("b", "b", &["a"]), task("c", "c", &[])],
            "cycle among the tasks a, b",
        ),
        (vec![task("a", "a", &["z"])], "no task"),
        (vec![json!({"id": "a", "deliverable": "x"})], "has no files"),
        (vec![task("a", "src", &[]), task("b", "./src/server.js", &[])], "share src/server.js"),
        (vec![task("a", "a", &[]), task("a", "b", &[])], "id of its own"),
        (
            vec![json!({"id": "a", "deliverable": "x", "files": ["a"], "class": "hard"})],
            "judgment-dense",
        ),
        (vec![task("a", "../a", &[])], "outside"),
    ] {
        repo.plan("x", &tasks).exits(1).notes(cause);
    }
    assert_eq!(repo.all_refs(), before);
    repo.plan("x", &[task("a", "a", &[]), task("b", "b", &["a"]), task("c", "a", &["b"])])
        .success();
    repo.take("x");
    repo.plan("x", &[task("b", "b", &[])]).exits(1).notes("task a is taken");
    repo.plan("x", &[task("a", "a", &[]), task("c", "c", &[])]).success();
    assert_eq!(
        columns(&repo.json(&["work", "list"])["items"][0]["tasks"], "id state"),
        ["a taken", "c ready"]
    );
}

#[test]
fn no_note_can_be_written_where_it_would_pass_for_a_task() {
    Repo::project().refuses(&words("write task:x#a work_task Hidden."), "those of a task");
}

#[test]
fn ids_may_be_numbers() {
    let repo = Repo::project();
    let numbered = |id: Value, after: Value| json!({"id": id, "deliverable": "Do it.", "files": [format!("{id}.js")], "after": after});
    let tasks = [
        numbered(json!(1), json!([])),
        numbered(json!(20.0), json!([1])),
        numbered(json!(2.5), json!(["1", 20])),
    ];
    repo.plan("x", &tasks).success();
    assert_eq!(tasks_of(&repo, "x", "id state"), ["1 ready", "2.5 blocked", "20 blocked"]);
    repo.take("x");
    assert_eq!(repo.report("x/1", &plain_report()).json()["unblocked"], json!(["20"]));
    repo.plan("y", &[numbered(json!(1), json!([])), task("1", "b", &[])]).notes("id of its own");
    repo.plan("y", &[numbered(json!(true), json!([]))]).exits(1).notes("a text or a number");
}

#[test]
fn no_list_count_or_review_of_notes_changes_with_tasks() {
    let Pair { ann, bob, .. } = &Pair::reviewing("before");
    let agent = ann.agent();
    agent.note("Limits", "lim.py:1");
    ann.typed("search limits").success();
    let answers = |repo: &Repo| {
        let counts = ["active", "draft", "contested", "stale", "unreviewed", "expiring", "agents"];
        let status = repo.json(&["status"]);
        let stats = repo.json(&["stats"]);
        let lists =
            ["list --all", "search walrus --drafts", "digest --since 2020-01-01", "export -"];
        json!({
            "status": counts.map(|name| &status[name]),
            "stats": [&stats["live"], &stats["unread"], &stats["never_read"]],
            "lists": lists.map(|command| repo.typed(command).success().stdout),
        })
    };
    let queue = || ann.json(&["review"]);
    ann.sync();
    bob.sync();
    let start = ann.git(&["rev-parse", "refs/lore/main"]);
    let before = [answers(ann), answers(&agent), queue()];

    agent.plan("x", &[task("a", "a", &[]), task("b", "b", &[])]).success();
    agent.take("x");
    agent.report("x/a", &plain_report()).success();
    assert_eq!([answers(ann), answers(&agent), queue()], before);
    assert_eq!(ann.json(&["diff", &format!("{start}..main")])["claims"], json!([]));
    assert_eq!(ann.json(&["sync"])["pushed"]["claims"], 0);
    assert_eq!(bob.json(&["sync"])["pulled"]["claims"], 0);
    for command in [
        "context walrus",
        "wanted",
        "approve --all-drafts",
        "gc --ttl-days 0",
        "promote --all --approve",
    ] {
        let said = ann.typed(command).success().to_string();
        assert!(!said.contains("Teach") && !said.contains("task:"), "{command}: {said}");
    }
    assert_eq!(bob.agent().take("x")["task"]["author"], "agent claude-code for Ann");
}

#[test]
fn every_command_that_changes_the_work_can_be_rehearsed() {
    let repo = Repo::project();
    let rehearse = |command: &str, input: Value| {
        let run = |options: &str| {
            let line = format!("work {command}{options}");
            repo.run("git-lore", &words(&line), input.to_string()).success()
        };
        let before = repo.all_refs();
        let said = run(" --dry-run").to_string().to_lowercase();
        assert!(said.contains("dry run") || said.contains("would"), "{command}: {said}");
        assert_eq!(repo.all_refs(), before, "{command}");
        run("");
        assert_ne!(repo.all_refs(), before, "{command}");
    };
    rehearse("start x", Value::Null);
    rehearse("plan x --tasks -", json!([task("a", "a", &[])]));
    for command in ["hold x", "release x", "next x --take", "release x/a", "next x --take"] {
        rehearse(command, Value::Null);
    }
    repo.refuses(&words("work close x --dry-run"), "open tasks");
    rehearse("report x/a", plain_report());
    for command in ["suggest x Unclear. --topic words", "close x", "start x"] {
        rehearse(command, Value::Null);
    }
}

#[test]
fn ten_agents_that_take_at_once_get_different_tasks() {
    let repo = Repo::project();
    repo.plan("x", &Vec::from_iter((0..8).map(|n| task(&format!("t{n}"), &format!("f{n}"), &[]))))
        .success();
    let taken: Vec<String> = std::thread::scope(|scope| {
        let agents = (0..10).map(|n| repo.as_agent(&format!("w{n}")));
        let runs: Vec<_> = agents
            .map(|agent| scope.spawn(move || agent.take("x")["task"]["id"].to_string()))
            .collect();
        runs.into_iter().map(|run| run.join().unwrap()).filter(|id| id != "null").collect()
    });
    assert_eq!((taken.len(), BTreeSet::from_iter(&taken).len()), (8, 8));
    repo.as_agent("lead").typed("work release x/t3").success();
    assert_eq!(repo.as_agent("late").take("x")["task"]["id"], "t3");
}

#[test]
fn two_clones_that_take_one_task_are_both_told() {
    let pair @ Pair { ann, bob, .. } = &Pair::reviewing("before");
    ann.agent().plan("x", &[task("a", "lim.py", &[])]).success();
    pair.sync();
    for clone in [ann, bob] {
        assert_eq!(clone.agent().take("x")["task"]["id"], "a");
    }
    ann.sync();
    for clone in [bob, ann] {
        clone.typed("sync").success().notes("task x/a was taken by both");
    }
}

#[test]
fn a_worker_is_briefed_with_notes_and_not_with_imports_or_the_state_of_memory() {
    let repo = Repo::project();
    repo.write("src/app.js", "import express from 'express';\n");
    repo.commit_all("Add the app");
    repo.typed("ingest").success();
    repo.typed("policy review after").success();
    repo.teach("Startup gotcha Slow. --file src/app.js");
    repo.plan(
        "x",
        &[json!({"id": "a", "deliverable": "Tidy src/app.js.", "files": ["src/app.js"]})],
    )
    .success();
    let general = repo.lore(&["context", "Tidy src/app.js."]).success().stdout;
    assert!(general.contains("express") && general.contains("Categories: gotcha 1."), "{general}");
    let briefing = repo.as_agent("worker").take("x")["briefing"].to_string();
    assert!(
        briefing.contains("Slow.")
            && !briefing.contains("express")
            && !briefing.contains("Categories"),
        "{briefing}"
    );
}

#[test]
fn a_report_needs_a_finding_and_a_word_on_each_convention_and_then_unblocks() {
    let repo = Repo::project();
    let rule = repo.learn(&["No logging", "pattern", "Return errors.", "--file", "src/"]);
    repo.git(&["config", "lore.standard.model", "mid"]);
    repo.plan("x", &[task("a", "src/server.js", &[]), task("b", "b", &["a"])]).success();
    let worker = repo.as_agent("worker");
    worker.report("x/a", &plain_report()).exits(1).notes("has not been taken");
    let next = worker.take("x");
    assert!(
        next["model"] == "mid" && next["template"].as_str().unwrap().contains("work report x/a"),
        "{next}"
    );
    assert_eq!(worker.take("x")["task"], json!(null));

    let finding = |file| json!([{"subject": "Port", "predicate": "gotcha", "object": "Fixed.", "files": [file], "falsifier": "A setting."}]);
    let report = |findings| json!({"summary": "Done.", "findings": findings, "conventions": {&rule[..10]: "Followed."}});
    worker.report("x/a", &plain_report()).exits(1).notes(&rule[..10]);
    worker.report("x/a", &report(json!([]))).exits(1).notes("needs a finding");
    worker.report("x/a", &report(finding("src/server.js"))).exits(1).notes("needs a finding");
    worker.report("x/a", &report(finding("src/server.js:90"))).exits(1).notes("not a span");
    repo.as_agent("other").report("x/a", &plain_report()).exits(1).notes("taken by agent worker");
    assert!(worker.finds("Fixed").is_empty());

    repo.write("stray.txt", "x");
    repo.write("src/server.js", repo.read("src/server.js") + "// more\n");
    let reported = worker.report("x/a", &report(finding("src/server.js:1"))).success().json();
    assert_eq!(
        (&reported["outside"], &reported["unblocked"]),
        (&json!(["stray.txt"]), &json!(["b"]))
    );
    assert_eq!((worker.finds("Fixed").len(), repo.finds("Fixed").len()), (1, 0));
}

#[test]
fn a_hold_stands_until_a_person_releases_it() {
    let repo = Repo::project();
    let (agent, mut client) = (repo.as_agent("scout"), Client::new(&repo));
    let mut work = |action: &str, name: &str, mut arguments: Value| {
        arguments["action"] = action.into();
        arguments["name"] = name.into();
        client.call("memory_work", arguments)
    };
    work("plan", "x", json!({"tasks": [task("a", "a", &[])]}));
    agent.refuses(&["work", "close", "x"], "open tasks: a");
    let commit = work("hold", "x", json!({"text": "The plan is wrong."}))["commit"].take();
    agent.refuses(&["work", "release", "x"], "for people");
    agent.refuses(&["revert", commit.as_str().unwrap()], "only its own");
    let claim_file = repo.stored_path("refs/lore/main", ".claim");
    let id = claim_file.rsplit('.').nth(1).unwrap();
    agent.refuses(&["retract", id], "is a task");
    repo.typed("promote --all").success();
    assert!(
        work("take", "x", json!({}))["reason"].as_str().unwrap().contains("The plan is wrong.")
    );
    agent.refuses(&["work", "close", "x"], "on hold");

    repo.typed("work release x").success();
    assert_eq!(work("take", "x", json!({}))["task"]["id"], "a");
    work("report", "x/a", plain_report());
    work("close", "x", json!({}));
    repo.typed("work list").says("[closed]").says("a: done by agent scout");
}

#[test]
fn a_review_gets_the_notes_on_a_diff_and_those_that_it_makes_stale() {
    let repo = Repo::project();
    repo.teach("server port 3000 --file src/server.js:1-1");
    repo.learn(&["Rule", "pattern", "Ask @team <b>first</b>, with `Vec<u8>`.", "--file", "src/"]);
    repo.learn(&["Elsewhere", "gotcha", "Not about it."]);
    repo.plain("switch -q -c topic");
    repo.write("src/server.js", repo.read("src/server.js").replace("3000", "4000"));
    repo.commit_all("Move");
    let review = repo.json(&["context", "--base", "main"]);
    assert_eq!(
        [columns(&review["stale"], "subject"), columns(&review["claims"], "subject")],
        [["server"], ["Rule"]]
    );
    let text = review["text"].as_str().unwrap();
    assert!(
        text.contains("`@team` &lt;b>first&lt;/b>, with `Vec<u8>`") && text.contains("Security"),
        "{text}"
    );
}

#[test]
fn the_guard_denies_edits_of_state_and_templates_only_when_it_is_on() {
    let repo = Repo::project();
    let decision = |path: &str| {
        let payload = tool("PreToolUse", "Write", json!({"file_path": path})).to_string();
        repo.run("git-lore", &["hook", "claude-code"], payload).json()["hookSpecificOutput"]["permissionDecision"].take()
    };
    told(&repo, "claude-code", start("startup"));
    assert_eq!(decision(".lore/templates/worker.md"), json!(null));
    repo.git(&["config", "lore.guard", "true"]);
    for path in [".lore/templates/worker.md", "src/../.git/lore/jobs.json"] {
        assert_eq!(decision(path), "deny", "{path}");
    }
    assert_eq!(decision("src/server.js"), json!(null));
}

#[test]
fn what_setup_installs_is_short_and_names_only_commands_that_exist() {
    let repo = Repo::project();
    repo.typed("setup --work claude-code gemini").success();
    let names = ["lore-spec", "lore-implement", "lore-remember", "lore-review", "lore-retro"];
    let skills = names.map(|name| repo.read(&format!(".claude/skills/{name}/SKILL.md")));
    assert!(skills.iter().all(|skill| skill.split_whitespace().count() < 300));
    let roles = ["researcher", "worker", "reviewer"]
        .map(|role| repo.typed(&format!("work role {role}")).stdout);
    let all = skills.concat() + &roles.concat() + &repo.read(".claude/skills/git-lore/SKILL.md");
    assert!(all.split_whitespace().count() < 2500);
    for found in
        regex::Regex::new("(?:`|\n)git lore ((?:work )?[a-z]+)").unwrap().captures_iter(&all)
    {
        repo.typed(&format!("{} -h", &found[1])).success();
    }
    assert!(
        skills[1].contains("subagent")
            && !repo.read(".gemini/skills/lore-implement/SKILL.md").contains("subagent")
    );
    repo.commit_all("Connect");
    repo.typed("audit --strict").success().says("Checked 12 files");
}
