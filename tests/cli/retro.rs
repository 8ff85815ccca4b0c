//! Scores, holdouts and changes to a template.

use serde_json::json;

use crate::hook::told;
use crate::mcp::Client;
use crate::shorthand::{columns, words};
use crate::tasks::{plain_report, task};
use crate::transcript::Transcript;
use crate::world::Repo;

const ADDITION: &str = "Check the JSON before you send it.";

/// Gives the template of each task. `is_refused` says from that whether the first report is bad.
fn work_through(
    repo: &Repo,
    slug: &str,
    tasks: usize,
    is_refused: impl Fn(&str) -> bool,
) -> Vec<String> {
    let worker = repo.as_agent("worker");
    worker
        .plan(
            slug,
            &Vec::from_iter((0..tasks).map(|n| task(&format!("t{n}"), &format!("f{n}"), &[]))),
        )
        .success();
    let one = |_| {
        let next = worker.take(slug);
        let (name, template) = (next["name"].as_str().unwrap(), next["template"].as_str().unwrap());
        if is_refused(template) {
            worker.report(name, &json!({"summary": "Done."})).exits(1);
        }
        worker.report(name, &plain_report()).success();
        template.to_owned()
    };
    (0..tasks).map(one).collect()
}

fn grades(repo: &Repo) -> Vec<String> {
    columns(&repo.json(&["retro"])["templates"], "grade tasks")
}

fn add(more: &str) -> Vec<&str> {
    [
        &["evolve", "--add", ADDITION],
        &words("--metric refused --threshold 0.2 --horizon 3")[..],
        &Vec::from_iter(more.split_whitespace()),
    ]
    .concat()
}

#[test]
fn a_failing_template_may_gain_an_addition_which_stays_only_if_it_meets_its_threshold() {
    for helps in [true, false] {
        let repo = Repo::project();
        work_through(&repo, "a", 9, |_| true);
        assert_eq!(grades(&repo), ["abstain 9"]);
        repo.refuses(&add(""), "nothing calls for");
        work_through(&repo, "b", 1, |_| false);
        assert_eq!(grades(&repo), ["fail 10"]);
        repo.as_agent("worker").refuses(&add(""), "for people");
        repo.lore(&add("")).success();
        assert!(!work_through(&repo, "c", 2, |_| false).concat().contains(ADDITION));

        repo.commit_all("Try an addition");
        repo.refuses(&add(""), "on trial already");
        let served =
            work_through(&repo, "d", 12, |template| !(helps && template.contains(ADDITION)));
        let has: Vec<bool> = served.iter().map(|template| template.contains(ADDITION)).collect();
        let horizon = (0..12).filter(|at| has[*at]).nth(2).unwrap();
        assert!(has[..horizon].contains(&false) && horizon < 10, "{has:?}");
        assert!(
            has[horizon + 1..].iter().all(|it| *it == helps) && !served.concat().contains("trial"),
            "{has:?}"
        );
        assert_eq!(repo.json(&["retro"])["trial"], if helps { "kept" } else { "dropped" });
    }
}

#[test]
fn a_complaint_counts_from_three_items_once_it_is_accepted_and_a_removal_needs_nothing() {
    let repo = Repo::project();
    for slug in ["a", "b", "c"] {
        repo.refuses(&words("evolve --accept json-shape"), "counts once 3");
        repo.plan(slug, &[task("t", "f", &[])]).success();
        for _ in 0..2 {
            repo.as_agent("worker")
                .typed(&format!("work suggest {slug} Unclear --topic json-shape"))
                .success();
        }
    }
    repo.refuses(&add("--for json-shape"), "nothing calls for");
    repo.lore(&add("--accept json-shape")).exits(129);
    repo.typed("evolve --accept json-shape").success();
    repo.lore(&add("--for json-shape")).success();
    repo.lore(&["evolve", "--remove", ADDITION]).success();
    assert!(!repo.read(".lore/templates/worker.md").contains("trial"));
    repo.lore(&["evolve", "researcher", "--remove", " Do not guess."]).success();
    repo.commit_all("Trim");
    assert!(!repo.typed("work role researcher").success().stdout.contains("guess"));
}

#[test]
fn no_agent_gets_a_score_and_a_changed_scorecard_shows() {
    let repo = Repo::project();
    let agent = repo.as_agent("scout");
    work_through(&repo, "a", 10, |_| true);
    repo.plan("b", &[task("t", "f", &[])]).success();
    let heard = || {
        let mut client = Client::new(&repo);
        let views = ["default", "claims", "log", "work", "wanted"];
        let viewed = views.map(|view| client.call("memory_status", json!({ "view": view })));
        let jobs =
            ["curate", "judge"].map(|kind| client.call("memory_job", json!({ "kind": kind })));
        let served = json!([viewed, jobs]);
        let commands = [
            "context",
            "status",
            "stats",
            "digest",
            "work list",
            "work next b",
            "work role worker",
            "retro",
            "evolve",
        ];
        let typed = commands.map(|command| agent.typed(&format!("{command} --json")));
        let typed: String = typed
            .iter()
            .filter(|it| !it.stdout.contains("\"reads\"") && !it.stdout.contains("\"since\""))
            .map(ToString::to_string)
            .collect();
        format!("{served}{typed}{}", told(&repo, "claude-code", crate::hook::start("startup")))
    };
    let before = heard();
    assert_eq!([grades(&repo), grades(&repo)], [["fail 10"]; 2]);
    assert_eq!(heard(), before);
    assert!(
        !before.contains("grade")
            && !before.contains("figures")
            && before.matches("is for people").count() >= 2
    );

    let folder =
        std::fs::read_dir(repo.home().dir.join(".local/share/git-lore/scorecards")).unwrap();
    let path = folder.last().unwrap().unwrap().path().join("cards");
    let cards = std::fs::read_to_string(&path).unwrap();
    for changed in
        [cards.replacen("fail", "pass", 1), cards.lines().next().unwrap().to_owned(), String::new()]
    {
        std::fs::write(&path, changed).unwrap();
        repo.refuses(&["retro"], "tampered");
    }
}

#[test]
fn held_out_sessions_hear_nothing_and_only_the_planted_effect_is_found() {
    let repo = Repo::project();
    repo.teach("server port 3000");
    repo.git(&["config", "lore.holdout", "50"]);
    let mut chance = fastrand::Rng::with_seed(1);
    for session in (0..40).map(|n| format!("s{n}")) {
        let is_served = !told(
            &repo,
            "claude-code",
            json!({"hook_event_name": "SessionStart", "session_id": session}),
        )
        .is_empty();
        let (reads, failures) =
            (chance.usize(2..5) * if is_served { 1 } else { 4 }, chance.usize(0..4));
        let mut transcript = Transcript::new(&repo, &session).user(&format!("Task {session}"));
        for n in 0..reads {
            transcript = transcript.tool("Read", json!({"file_path": format!("f{n}")}), "text");
        }
        for _ in 0..failures {
            transcript =
                transcript.tool("Bash", json!({"command": "make"}), "Exit code 2\nno rule");
        }
        transcript = transcript.tool("Edit", json!({"file_path": "f0"}), "ok");
        // Records that share an id would be taken for copies in a fork.
        for line in &mut transcript.lines {
            *line = line.replace(r#""uuid":""#, &format!(r#""uuid":"{session}"#));
        }
        transcript.save();
    }
    repo.typed("sessions index").success();
    let holdout = repo.json(&["retro"])["holdout"].take();
    assert_eq!(
        columns(&holdout["measures"], "verdict"),
        ["fewer", "fewer", "undecided", "fewer"],
        "{holdout}"
    );
}
