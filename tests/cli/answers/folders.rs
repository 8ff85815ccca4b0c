//! A renamed folder takes its notes and scopes along.

use serde_json::json;

use crate::hook::{start, told, tool};
use crate::team::{MAIN, Team};
use crate::world::Repo;

const TITLES: [&str; 5] = ["Folder", "Glob", "Lines", "Named", "Whole"];

fn team() -> Team {
    let team = Team::new();
    let dev = &team.dev;
    dev.write("old[1]/package.json", "{}\n");
    dev.write("src/old/lim.py", "def allow(hits):\n    limit = 100\n    return hits <= limit\n");
    dev.write("src/old/deep/two.py", "two = 2\n");
    dev.write("src/old/package.json", "{\"name\": \"old\"}\n");
    dev.write(".gitignore", "*.pyc\n");
    dev.commit_all("Add folders");
    dev.plain("push -q");
    dev.teach("Folder pattern Quiet --file src/old/");
    dev.teach("Glob pattern Typed --file src/old/**/*.py");
    dev.teach("Lines gotcha Inclusive --file src/old/lim.py:1-3");
    dev.learn(&["Named", "gotcha", "See `src/old/lim.py` first."]);
    dev.teach("Whole gotcha Short --file src/old/lim.py");
    dev.sync();
    team
}

fn sorted(mut titles: Vec<String>) -> Vec<String> {
    titles.sort();
    titles
}

#[track_caller]
fn assert_follows(repo: &Repo, folder: &str) {
    let file = format!("{folder}/lim.py");
    repo.typed("verify --strict").success();
    assert_eq!(sorted(repo.ask(&format!("blame {file}"), "subject")), TITLES);
    assert_eq!(
        sorted(repo.ask(&format!("blame {folder}"), "subject")),
        ["Folder", "Lines", "Named", "Whole"]
    );
    let mut payload = tool("PreToolUse", "Write", json!({"file_path": repo.dir.join(&file)}));
    payload["session_id"] = format!("{folder}{}", repo.tip("HEAD")).into();
    let news = told(repo, "claude-code", payload);
    assert!(TITLES.iter().all(|title| news.contains(title)), "{news}");
    let listed = repo.json(&["list"]);
    let claims = listed["claims"].as_array().unwrap().iter();
    for claim in claims.filter(|claim| claim["subject"] != "port") {
        assert_eq!(claim["freshness"], "fresh", "{claim}");
        assert!(claim["evidence"][0]["path"].as_str().unwrap().starts_with(folder), "{claim}");
    }
}

#[test]
fn notes_follow_a_rename_that_is_staged_committed_repeated_or_pulled() {
    let team = team();
    let ann = team.member("ann");
    let dev = &team.dev;
    let memory = dev.tip(MAIN);
    dev.plain("mv src/old src/new");
    assert_follows(dev, "src/new");
    dev.commit_all("Rename");
    assert_follows(dev, "src/new");
    dev.plain("mv src lib");
    dev.commit_all("Rename its parent");
    assert_follows(dev, "lib/new");
    assert_eq!(dev.tip(MAIN), memory);

    dev.plain("push -q");
    ann.write("src/old/left.pyc", "");
    ann.plain("pull -q");
    assert_follows(&ann, "lib/new");
    ann.plain("switch -q --detach HEAD~");
    assert_follows(&ann, "src/new");
    ann.plain("switch -q --detach HEAD~");
    assert_follows(&ann, "src/old");
}

#[test]
fn a_review_and_a_search_find_notes_by_the_new_path() {
    let dev = &team().dev;
    let score = |file: &str| dev.ask(&format!("search Inclusive --files {file}"), "score");
    let before = score("src/old/lim.py");
    assert_ne!(before, score("src/server.js"));
    dev.plain("mv src/old src/new");
    dev.commit_all("Rename");
    assert_eq!(score("src/new/lim.py"), before);
    dev.write("src/new/lim.py", dev.read("src/new/lim.py").replace("100", "5"));
    let review = dev.json(&["context", "--base", "HEAD"]);
    let titles = |list: &str| crate::shorthand::columns(&review[list], "subject");
    assert_eq!(titles("stale"), ["Lines", "Whole"]);
    assert_eq!(titles("claims"), ["Named", "Glob", "Folder"]);
}

#[test]
fn a_pull_request_that_renames_passes_in_a_shallow_checkout() {
    let team = team();
    team.dev.plain("switch -q -c topic");
    team.dev.plain("mv src/old src/new");
    team.dev.commit_all("Rename");
    team.dev.plain("switch -q main");
    team.dev.plain("merge -q --no-ff --no-edit topic");
    team.dev.plain("push -q");
    let job = team.clone_with("--depth=2", "job");
    job.typed("verify --strict --base HEAD^").success();
    assert_follows(&job, "src/new");
}

#[test]
fn a_package_keeps_its_note_and_a_glob_its_escapes() {
    let dev = &team().dev;
    dev.in_dir("src/old").teach("Tests gotcha Slow");
    dev.in_dir("old[1]").teach("Json pattern Sorted --file *.json");
    dev.plain("mv src/old src/new");
    dev.git(&["--literal-pathspecs", "mv", "old[1]", "new[2]"]);
    dev.in_dir("src/new").teach("Tests gotcha Fast");
    assert_eq!(dev.ask("search Tests", "object"), ["Fast"]);
    assert_eq!(dev.ask("blame new[2]/package.json", "subject"), ["Json"]);
}

#[test]
fn a_rule_does_not_spread_to_a_folder_that_took_its_files_in() {
    let dev = &team().dev;
    dev.plain("mv src/old/lim.py src/old/deep src/old/package.json src");
    dev.commit_all("Flatten");
    assert_eq!(sorted(dev.ask("blame src/lim.py", "subject")), ["Lines", "Named", "Whole"]);
    dev.typed("verify --strict").exits(3).says("src/old/: no file matches");
}

#[test]
fn history_is_searched_only_for_a_folder_that_is_gone_and_only_once() {
    let dev = &team().dev;
    let searches = || {
        dev.write("../trace", "");
        let payload = tool("PreToolUse", "Write", json!({"file_path": dev.dir.join("lib/lim.py")}));
        told(&dev.traced(), "claude-code", payload);
        let trace = dev.read("../trace");
        trace.matches("rev-list --max-count=1").count() + trace.matches("--diff-filter=R").count()
    };
    assert_eq!(searches(), 0);
    dev.plain("mv src/old lib");
    dev.commit_all("Rename");
    assert!(searches() > 0);
    assert_eq!(searches(), 0);
    dev.commit_all("Go on");
    assert_eq!(searches(), 0);
}

#[test]
fn one_search_serves_every_folder_below_a_renamed_one() {
    let dev = &Team::new().dev;
    for number in 0..5 {
        dev.write(&format!("src/part{number}/mod.py"), format!("part = {number}\n"));
        dev.teach(&format!("Part{number} pattern Small --file src/part{number}/"));
    }
    dev.commit_all("Add parts");
    dev.plain("mv src lib");
    dev.commit_all("Rename");
    assert_eq!(dev.traced().ask("blame lib/part3/mod.py", "subject"), ["Part3"]);
    assert_eq!(dev.read("../trace").matches("rev-list --max-count=1").count(), 1);
}

#[test]
fn a_shell_command_that_breaks_a_moved_file_is_reported() {
    let dev = &team().dev;
    dev.plain("mv src/old src/new");
    dev.commit_all("Rename");
    told(dev, "claude-code", start("startup"));
    dev.write("src/new/lim.py", dev.read("src/new/lim.py").replace("100", "5"));
    let news = told(dev, "claude-code", tool("PostToolUse", "Bash", json!({"command": "sed"})));
    assert!(news.contains("Lines") && news.contains("src/new/lim.py"), "{news}");
}
