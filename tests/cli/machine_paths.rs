//! No path of the machine enters memory with the steps of work, or in a commit's message.

use serde_json::json;

use crate::origin::{MAIN, Origin};
use crate::world::Repo;

/// Every commit and entry of memory.
fn stored(repo: &Repo) -> String {
    repo.git(&["log", "-p", "--glob=refs/lore/*"])
}

fn assert_names_no_folder(repo: &Repo) {
    let world = repo.dir.parent().unwrap().file_name().unwrap().to_str().unwrap();
    let name = world.trim_start_matches('.').to_lowercase();
    assert!(!stored(repo).to_lowercase().contains(&name), "{}", stored(repo));
}

#[test]
fn plans_reports_holds_and_suggestions_lose_them() {
    let repo = Repo::project();
    let agent = repo.as_agent("scout");
    let text = format!(
        "Ran {}/src/server.js on {}/clients/dump.csv for GET /api/users.",
        repo.dir.display(),
        repo.home().dir.display()
    );
    let tasks = json!([{"id": "a", "deliverable": text, "files": ["src/server.js"]}]).to_string();
    let plan = || agent.run("git-lore", &["work", "plan", "up", "--tasks", "-"], tasks.clone());
    plan().success();
    agent.typed("work next up --take").success();
    // The same list is no change to the task that was taken.
    plan().success();
    let finding = json!({"subject": "Port", "predicate": "gotcha", "object": text, "files": ["src/server.js:1-1"]});
    let report = json!({"summary": text, "findings": [finding]});
    agent.run("git-lore", &["work", "report", "up/a"], report.to_string()).success();
    agent.lore(&["work", "hold", "up", &text]).success();
    agent.lore(&["work", "suggest", "up", &text, "--topic", "paths"]).success();

    assert_names_no_folder(&repo);
    let hidden = "Ran src/server.js on ~/clients/dump.csv for GET /api/users.";
    assert_eq!(repo.git(&["log", "-p", MAIN]).matches(hidden).count(), 4);
}

#[test]
fn a_merge_does_not_say_where_its_source_lies() {
    let (origin, repo) = Origin::start();
    let other = origin.join("other");
    let path = origin.bare.dir.to_str().unwrap();
    for (round, address) in [path.to_owned(), format!("file://{path}")].iter().enumerate() {
        other.teach(&format!("theirs{round} is new"));
        other.typed("sync").success();
        repo.teach(&format!("ours{round} is new"));
        repo.lore(&["sync", address]).success();
    }
    other.teach("last is new");
    other.typed("sync").success();
    repo.teach("final is new");
    let fetched = repo.json(&["fetch", path]);
    repo.lore(&["merge", fetched["rev"].as_str().unwrap()]).success();
    assert!(stored(&repo).contains("Merge fetched memory"));
    assert_names_no_folder(&repo);
}
