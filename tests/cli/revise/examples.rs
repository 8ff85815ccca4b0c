//! What a revision names, and what it must not settle.

use serde_json::json;

use super::{id_of, lower_the_limit, note_with, places, project_with_limiter};
use crate::mcp::Client;
use crate::team::Team;
use crate::world::Repo;

const NOTE: &str = "The limt is 100 hits for each client.";

#[test]
fn a_typo_leaves_a_note_stale_and_a_correction_follows_the_code() {
    let repo = project_with_limiter();
    let id = repo.learn(&["Rate limit", "gotcha", NOTE, "--file", "src/limiter.py:1-3"]);
    lower_the_limit(&repo);
    repo.lore(&["edit", &id, "--replace", "limt", "limit"]).success().notes("it is still stale");
    let mended = note_with(&repo, "100 hits");
    assert_eq!(mended["freshness"], "stale");

    repo.lore(&["edit", id_of(&mended), "--replace", "100", "7"]).success();
    assert_eq!(note_with(&repo, "7 hits")["freshness"], "stale");
    repo.typed("revert refs/lore/main").success();

    repo.lore(&["edit", id_of(&mended), "--replace", "100", "5"])
        .success()
        .notes("follows the change");
    assert_eq!(places(&note_with(&repo, "5 hits")), ["lines src/limiter.py 1 true"]);
}

#[test]
fn a_facts_new_value_cites_only_lines_that_give_it() {
    let repo = project_with_limiter();
    let id = repo.teach("limiter limit 100 --file src/limiter.py:1-3 --until 2099-01-01");
    repo.lore(&["supersede", &id, "200"]).success().notes("gave the old value");
    assert_eq!(repo.ask("list", "object freshness tier until"), ["200 unanchored 2 2099-01-01"]);
    repo.typed("revert refs/lore/main").success();

    lower_the_limit(&repo);
    repo.lore(&["supersede", &id, "5"]).success();
    assert_eq!(repo.ask("list", "object freshness tier until"), ["5 fresh 1 2099-01-01"]);
}

#[test]
fn a_note_stays_stale_until_the_name_that_is_gone_leaves_it() {
    let repo = project_with_limiter();
    let id = repo.learn(&["Files", "gotcha", "See `src/limiter.py` for the the details."]);
    repo.git(&["rm", "-q", "src/limiter.py"]);
    repo.commit_all("Drop the limiter");
    repo.lore(&["edit", &id, "--replace", "the the", "the"]).success();
    let mended = note_with(&repo, "details");
    assert_eq!(places(&mended), ["name src/limiter.py null false"]);

    repo.lore(&["edit", id_of(&mended), "--replace", "limiter.py", "server.js"]).success();
    assert_eq!(places(&note_with(&repo, "details")), ["name src/server.js null true"]);
}

#[test]
fn a_note_about_another_branch_stays_elsewhere_and_an_edit_belongs_to_its_own_branch() {
    let repo = Repo::project();
    repo.git(&["switch", "-qc", "topic"]);
    repo.write("src/limiter.py", super::LIMITER);
    repo.commit_all("Add a limiter");
    let id = repo.learn(&["Rate limit", "gotcha", NOTE, "--file", "src/limiter.py:1-3"]);
    repo.git(&["switch", "-q", "main"]);
    repo.lore(&["edit", &id, "--replace", "limt", "limit"]).success();
    let mended = note_with(&repo, "100 hits");
    assert_eq!(mended["freshness"], "elsewhere");
    assert_eq!(repo.json(&["blame", id_of(&mended)])["claims"][0]["events"][0]["branch"], "main");
    repo.git(&["branch", "-qD", "topic"]);
    assert_eq!(repo.json(&["review"])["items"][0]["abandoned_branch"], "topic");
}

#[test]
fn a_renewal_is_accepted_with_the_lines_that_the_agent_checked() {
    let text = "Each client has a limit of its own.";
    for (command, input) in [("review", "a\n"), ("verify --accept", "")] {
        let repo = project_with_limiter();
        repo.learn(&["Rate limit", "gotcha", text, "--file", "src/limiter.py:1-3"]);
        repo.git(&["rm", "-q", "src/limiter.py"]);
        repo.write("src/bucket.py", "class Bucket:\n    size = 100\n");
        repo.commit_all("Use a bucket");
        repo.as_agent("scout").learn(&[
            "Rate limit",
            "gotcha",
            text,
            "--file",
            "src/bucket.py:1-2",
        ]);
        let output = repo.run("git-lore", &Vec::from_iter(command.split(' ')), input).success();
        assert!(command != "review" || output.stdout.contains("| class Bucket:"), "{output}");
        assert_eq!(places(&note_with(&repo, text)), ["lines src/bucket.py 1 true"]);
    }
}

fn contested() -> (Repo, String) {
    let team = Team::new();
    let other = team.member("other");
    other.learn(&["Deploys", "gotcha", "Never on Fridays."]);
    other.sync();
    let id = team.dev.learn(&["Deploys", "gotcha", "Any dya is fine."]);
    team.dev.typed("sync");
    (team.dev, id)
}

#[test]
fn a_revision_names_the_rival_and_settles_nothing() {
    for command in [&["edit", "--replace", "dya", "day"][..], &["supersede", "Any day is fine."]] {
        let (repo, id) = contested();
        repo.refuses(&["rename", &id, "Shipping"], "Never on Fridays.");
        repo.lore(&[&[command[0], &id], &command[1..]].concat())
            .success()
            .notes("Never on Fridays.");
        assert_eq!(note_with(&repo, "Any day")["state"], "contested");
        assert_eq!(note_with(&repo, "Fridays")["state"], "contested");
    }
}

#[cfg(feature = "ui")]
#[test]
fn a_contested_notes_page_shows_its_rival() {
    let (repo, id) = contested();
    let page = crate::browser::Browser::open(&repo).page(&format!("/note?id={id}"));
    assert!(page.contains("Never on Fridays."), "{page}");
}

#[test]
fn values_that_a_person_kept_together_stay_together() {
    let (repo, id) = contested();
    repo.typed("resolve Deploys gotcha --take both --reason teams").success();
    repo.lore(&["edit", &id, "--replace", "dya", "day"]).success();
    let rival = note_with(&repo, "Fridays");
    let draft = repo.as_agent("scout").json(&["edit", id_of(&rival), "--replace", "Never", "Not"]);
    repo.lore(&["approve", id_of(&draft["claims"][0]), "--agent", "scout"]).success();
    assert_eq!(note_with(&repo, "Any day")["state"], "active");
    assert_eq!(note_with(&repo, "Not on Fridays")["state"], "active");
}

#[test]
fn a_persons_edit_leaves_an_agents_correction_waiting() {
    let repo = Repo::project();
    let id = repo.learn(&["Rate limit", "gotcha", NOTE]);
    repo.as_agent("scout").learn(&["Rate limit", "gotcha", "There is no limit."]);
    repo.typed("promote scout").success();
    repo.lore(&["edit", &id, "--replace", "limt", "limit"]).success();
    assert_eq!(note_with(&repo, "no limit")["state"], "draft");
}

#[test]
fn an_approved_version_has_the_cue_that_its_agent_gave() {
    let repo = Repo::project();
    let id = repo.learn(&["Rate limit", "gotcha", NOTE]);
    let edit = ["edit", &id, "--replace", "limt", "limit", "--when", "throttled"];
    let draft = repo.as_agent("scout").json(&edit)["claims"][0].clone();
    repo.lore(&["approve", id_of(&draft), "--agent", "scout"]).success();
    assert_eq!(repo.json(&["show", id_of(&draft)])["when"], "throttled");
}

#[test]
fn a_persons_rename_keeps_the_tier_of_a_note_without_evidence() {
    let repo = Repo::project();
    let id = repo.teach("build passes always --test true");
    repo.lore(&["rename", &id, "CI"]).success();
    assert_eq!(repo.ask("list", "subject tier"), ["CI 0"]);
}

#[test]
fn a_blank_argument_deletes_nothing() {
    let repo = Repo::project();
    let text = "## Steps\n\nRun make.\n\n## Rollback\n\nRevert the tag.";
    let id = repo.learn(&["Deploy", "pattern", text, "--when", "shipping"]);
    for blank in ["", " \n"] {
        repo.refuses(&["edit", &id, "--section", "Rollback", blank], "a blank deletes nothing");
        repo.refuses(&["edit", &id, "--when", blank], "an edit needs");
        repo.refuses(&["supersede", &id, blank], "empty");
    }
    let own = repo.as_agent("scout").learn(&["Release", "pattern", text]);
    let mut client = Client::new(&repo);
    let with_blanks = json!({
        "id": own, "section": "Rollback", "text": "", "title": "", "when": "a bad release",
        "replacements": [{"old": "", "new": ""}],
    });
    assert_eq!(client.call("memory_edit", with_blanks)["claims"][0]["object"], text);
    client.refused("memory_edit", json!({"id": own, "section": "Rollback", "text": ""}));
    assert_eq!(repo.json(&["show", &own, "--agent", "scout"])["when"], "a bad release");
    assert_eq!(repo.json(&["show", &id])["when"], "shipping");
}

#[test]
fn a_cue_that_a_person_removed_stays_away() {
    let repo = Repo::project();
    let id = repo.learn(&["Rate limit", "gotcha", NOTE, "--when", "throttled"]);
    let finds = |repo: &Repo| repo.ask("search throttled", "subject").len();
    let agent = repo.as_agent("scout");
    agent.lore(&["edit", &id, "--no-when"]).success().notes("a person has had the last word");
    assert_eq!(finds(&agent), 1);

    let removal = repo.change(&format!("edit {id} --no-when"));
    assert_eq!(finds(&repo), 0);
    agent
        .lore(&["edit", &id, "--when", "throttled"])
        .success()
        .notes("a person has had the last word");
    repo.lore(&["edit", &id, "--replace", "limt", "limit"]).success();
    assert_eq!((finds(&repo), finds(&agent)), (0, 0));

    repo.lore(&["revert", &removal]).success();
    assert_eq!(finds(&repo), 1);
}
