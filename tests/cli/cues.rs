//! Cues: what finds a note, who may set one, and what it survives.

use serde_json::json;

use crate::mcp::Client;
use crate::world::Repo;

const CUE: &str = "the suite freezes on my laptop";
const NOTE: [&str; 3] = ["Database first", "gotcha", "Run make db before anything else."];

fn found(repo: &Repo, query: &str) -> Vec<String> {
    let hits = repo.json(&["search", query]);
    let subject = |hit: &serde_json::Value| hit["subject"].as_str().unwrap().to_owned();
    hits["claims"].as_array().unwrap().iter().map(subject).collect()
}

fn only_id(repo: &Repo) -> String {
    repo.json(&["list"])["claims"][0]["id"].as_str().unwrap().to_owned()
}

fn with_cue(repo: &Repo, cue: &str) -> String {
    repo.learn(&[&NOTE[..], &["--when", cue]].concat())
}

#[test]
fn a_cue_finds_its_note_and_is_never_given_to_an_agent() {
    let repo = Repo::project();
    let id = with_cue(&repo, CUE);
    assert_eq!(found(&repo, "freezing"), ["Database first"]);
    assert_eq!(repo.json(&["show", &id])["when"], CUE);
    repo.lore(&["export"]).success();
    assert!(repo.read(".lore.md").contains(&format!("_When:_ {CUE}")));

    let agent = repo.as_agent("alice");
    for read in [["search", "freezes"], ["context", "freezes"], ["show", &id], ["blame", &id]] {
        let shown = agent.json(&read).to_string() + &agent.lore(&read).stdout;
        assert!(shown.contains("make db") && !shown.contains("laptop"), "{shown}");
    }
}

#[test]
fn a_cue_is_added_by_each_front_end_and_changes_nothing_else() {
    let repo = Repo::project().as_agent("alice");
    let id = repo.learn(&NOTE);
    let before = repo.json(&["list"]);
    let mut client = Client::new(&repo);
    let note =
        |cue| json!({"subject": NOTE[0], "predicate": NOTE[1], "object": NOTE[2], "when": cue});
    let mut last = "nothing";
    for cue in ["walrus", "penguin", "otter", "heron", "badger"] {
        match cue {
            "walrus" => drop(with_cue(&repo, cue)),
            "penguin" => drop(repo.json(&["edit", &id, "--when", cue])),
            "otter" => {
                drop(repo.run("git-lore", &["write", "--batch"], note(cue).to_string()).success())
            }
            "heron" => drop(client.call("memory_write", note(cue))),
            _ => drop(client.call("memory_edit", json!({"id": id, "when": cue}))),
        }
        assert_eq!((found(&repo, cue).len(), found(&repo, last).len()), (1, 0), "{cue}");
        assert_eq!(repo.json(&["list"]), before);
        last = cue;
    }
    assert!(client.call("memory_write", note(" "))["commit"].is_null());
    assert!(client.call("memory_write", note("badger"))["commit"].is_null());
    assert_eq!(repo.json(&["talk", &id])["comments"], json!([]));
}

#[test]
fn a_cue_survives_edits_renames_the_file_and_the_archive() {
    let repo = Repo::project();
    let id =
        repo.learn(&[NOTE[0], NOTE[1], "# Why\nIt waits.\n# Fix\nRun make db.", "--when", CUE]);
    repo.json(&["edit", &id, "--section", "Fix", "Run make database."]);
    repo.json(&["supersede", &only_id(&repo), "Start the container before the tests."]);
    repo.json(&["rename", &only_id(&repo), "Container first"]);
    assert_eq!(found(&repo, "laptop"), ["Container first"]);

    for (old, new) in
        [("the container before", "Postgres ahead of"), ("Container first", "Postgres")]
    {
        repo.lore(&["export"]).success();
        repo.write(".lore.md", repo.read(".lore.md").replace(old, new));
        repo.json(&["import"]);
    }
    assert_eq!(repo.live(), ["Postgres gotcha Start Postgres ahead of the tests. active"]);
    assert_eq!(found(&repo, "laptop"), ["Postgres"]);

    let copy = Repo::project();
    copy.write("all.jsonl", repo.lore(&["export", "--format", "jsonl"]).success().stdout);
    copy.json(&["import", "all.jsonl"]);
    assert_eq!(found(&copy, "laptop"), ["Postgres"]);
}

#[test]
fn an_agents_cue_waits_on_its_ref_and_never_replaces_a_persons() {
    let repo = Repo::project();
    let (id, agent) = (repo.learn(&NOTE), repo.as_agent("alice"));
    agent.json(&["edit", &id, "--when", "walrus"]);
    assert_eq!((found(&agent, "walrus").len(), found(&repo, "walrus").len()), (1, 0));
    repo.json(&["promote", "alice"]);
    assert_eq!(repo.json(&["show", &id])["when"], "walrus");

    let set = repo.json(&["edit", &id, "--when", CUE]);
    let refused = agent.json(&["edit", &id, "--when", "penguin"]);
    assert_eq!(
        refused["notices"],
        json!(["a person has had the last word on the cue, so it stays as it is"])
    );
    let renamed = agent.json(&["rename", &id, "Renamed"]);
    let drafts = renamed["claims"].as_array().unwrap();
    let draft =
        drafts.iter().find(|it| it["subject"] == "Renamed").unwrap()["id"].as_str().unwrap();
    agent.json(&["edit", draft, "--when", "penguin"]);
    repo.json(&["promote", "alice"]);
    assert_eq!(repo.json(&["show", draft])["when"], CUE);

    repo.json(&["revert", set["commit"].as_str().unwrap()]);
    assert_eq!(repo.json(&["show", &id])["when"], "walrus");
}

#[test]
fn a_proposal_takes_its_cue_along() {
    let repo = Repo::project();
    repo.git(&["switch", "-c", "feature"]);
    let agent = repo.as_agent("alice");
    let id = agent.learn(&NOTE);
    agent.json(&["edit", &id, "--when", CUE]);
    repo.json(&["propose"]);
    assert_eq!(repo.json(&["show", &id, "--rev", "main"])["when"], CUE);
}

#[test]
fn a_cue_with_a_credential_or_over_the_limit_is_refused() {
    let repo = Repo::project();
    let id = repo.learn(&NOTE);
    let token = format!("ghp_{}", "aB3dE5gH7jK9mN1pQ2sT4vW6xY8zC0fI2lO4");
    for (cue, cause) in [(token, "the cue"), ("word ".repeat(300), "over the limit of 1024")] {
        let refusal = repo.lore(&["edit", &id, "--when", &cue]).exits(1);
        assert!(refusal.stderr.contains(cause), "{refusal}");
    }
    repo.lore(&["edit", &id]).exits(129);
}

#[test]
fn a_text_that_wins_a_merge_takes_the_cue_of_the_one_that_loses() {
    let repo = Repo::project();
    with_cue(&repo.as_agent("alice"), CUE);
    let id = repo.learn(&[NOTE[0], NOTE[1], "Start the database first."]);
    repo.json(&["promote", "alice"]);
    assert_eq!(repo.json(&["show", &id])["when"], CUE);
}
