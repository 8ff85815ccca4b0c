//! One way to revise: a new version of a note keeps all that the change did not name.

mod examples;
mod law;
mod merging;
mod renaming;

use serde_json::{Value, json};

use crate::shorthand::columns;
use crate::world::Repo;

const LIMITER: &str = "def allow(hits):\n    limit = 100\n    return len(hits) <= limit\n";

fn project_with_limiter() -> Repo {
    let repo = Repo::project();
    repo.write("src/limiter.py", LIMITER);
    repo.commit_all("Add a limiter");
    repo
}

fn lower_the_limit(repo: &Repo) {
    repo.write("src/limiter.py", LIMITER.replace("100", "5"));
    repo.commit_all("Lower the limit");
}

/// The live claim whose text has these words, as `show` gives it.
#[track_caller]
fn note_with(repo: &Repo, words: &str) -> Value {
    let listed = repo.json(&["list"]);
    let has_words = |claim: &&Value| claim["object"].as_str().unwrap().contains(words);
    let found: Vec<&Value> =
        listed["claims"].as_array().unwrap().iter().filter(has_words).collect();
    assert_eq!(found.len(), 1, "{listed:#}");
    found[0].clone()
}

fn id_of(claim: &Value) -> &str {
    claim["id"].as_str().unwrap()
}

/// The id of the job that merges notes, if the curator has one.
fn merge_job(repo: &Repo) -> Option<String> {
    let offered = repo.as_agent("scout").json(&["curate"]).to_string();
    let job = &offered[offered.find("job:merge:")?..];
    Some(job.split(['"', ' ']).next().unwrap().to_owned())
}

#[track_caller]
fn answer_merge(repo: &Repo, job: &str, text: &str) -> Value {
    let answer = json!({"merged": [{"object": text}]}).to_string();
    let args = ["--json", "curate", "--answer", job];
    repo.as_agent("scout").run("git-lore", &args, answer).success().json()
}

fn places(claim: &Value) -> Vec<String> {
    columns(&claim["evidence"], "kind path start holds")
}
