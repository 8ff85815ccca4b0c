//! A renamed note stays one note, whatever else happens to it meanwhile.

use super::{id_of, note_with};
use crate::team::Team;
use crate::world::Repo;

const TEXT: &str = "The limit is 100 hits.";
const EDITED: &str = "The limit is 100 requests.";

fn teach_note(repo: &Repo) -> String {
    repo.learn(&["Old", "gotcha", TEXT, "--when", "too many calls"])
}

fn id_now(repo: &Repo) -> String {
    id_of(&note_with(repo, "The limit")).to_owned()
}

/// The title, state and text of each note about the limit.
fn notes(repo: &Repo) -> Vec<String> {
    let mut notes = repo.ask("list", "subject state object");
    notes.retain(|note| note.contains("The limit"));
    notes.sort();
    notes
}

fn cue_and_pin(repo: &Repo) -> (Option<String>, bool) {
    let note = note_with(repo, "The limit");
    let shown = repo.json(&["show", id_of(&note)]);
    (shown["when"].as_str().map(str::to_owned), note["pinned"] == true)
}

/// Two clones change the note at the same time. `check` sees both, whichever syncs first.
fn concurrently(ours: &[&str], theirs: &[&str], check: impl Fn(&Repo)) {
    for we_sync_first in [true, false] {
        let team = Team::new();
        let id = teach_note(&team.dev);
        team.dev.sync();
        let other = team.member("other");
        for (repo, lines) in [(&team.dev, ours), (&other, theirs)] {
            assert_eq!(id_now(repo), id);
            for line in lines {
                repo.typed(&line.replace("ID", &id_now(repo))).success();
            }
        }
        let (first, second) = if we_sync_first { (&team.dev, &other) } else { (&other, &team.dev) };
        for repo in [first, second, first, second] {
            repo.lore(&["sync"]);
        }
        assert_eq!(first.json(&["list"]), second.json(&["list"]));
        check(first);
        first.typed("fsck").success();
    }
}

#[test]
fn a_retraction_in_another_clone_reaches_the_renamed_note() {
    concurrently(&["rename ID New"], &["retract ID"], |repo| assert_eq!(notes(repo), [""; 0]));
}

#[test]
fn an_edit_in_another_clone_follows_every_rename() {
    let renames = ["rename ID Newer", "rename ID New"];
    concurrently(&renames, &["edit ID --replace hits requests"], |repo| {
        assert_eq!(notes(repo), [format!("New active {EDITED}")]);
        assert_eq!(cue_and_pin(repo), (Some("too many calls".into()), false));
    });
}

#[test]
fn a_cue_and_a_pin_from_another_clone_follow_it_too() {
    for ours in [&["rename ID New"][..], &["edit ID --replace 100 200", "rename ID New"]] {
        concurrently(ours, &["edit ID --pin", "edit ID --when throttled"], |repo| {
            assert_eq!(cue_and_pin(repo), (Some("throttled".into()), true));
        });
    }
}

#[test]
fn edits_under_both_titles_contest_the_new_one() {
    let ours = ["rename ID New", "edit ID --replace 100 200"];
    concurrently(&ours, &["edit ID --replace hits requests"], |repo| {
        let expected =
            [EDITED, "The limit is 200 hits."].map(|text| format!("New contested {text}"));
        assert_eq!(notes(repo), expected);
    });
}

#[test]
fn an_agents_rename_is_one_question_and_is_accepted_whole() {
    for accept in ["promote bot --approve", "approve --all-drafts --agent bot"] {
        let repo = Repo::project();
        let id = teach_note(&repo);
        let bot = repo.as_agent("bot");
        bot.lore(&["rename", &id, "New"]).success();
        bot.refuses(&["rename", &id, "Other"], "already waits");
        let queue = repo.json(&["review"]);
        assert_eq!(queue["items"].as_array().unwrap().len(), 1, "{queue:#}");
        assert_eq!(queue["items"][0]["replaces"][0]["subject"], "Old");
        assert_eq!(queue["items"][0]["claims"][0]["when"], "too many calls");
        repo.typed(accept).success();
        assert_eq!(notes(&repo), [format!("New active {TEXT}")]);
    }
}

#[test]
fn what_a_person_changes_while_a_rename_waits_is_kept() {
    let repo = Repo::project();
    let id = teach_note(&repo);
    repo.lore(&["edit", &id, "--pin"]).success();
    repo.as_agent("bot").lore(&["rename", &id, "New"]).success();
    for change in ["--no-when", "--unpin", "--replace hits requests"] {
        repo.typed(&format!("edit {id} {change}")).success();
    }
    repo.typed("promote bot --approve").success();
    assert_eq!(notes(&repo), [format!("New active {EDITED}")]);
    assert_eq!(cue_and_pin(&repo), (None, false));
}

#[test]
fn a_draft_that_is_approved_after_a_rename_takes_the_new_title() {
    let repo = Repo::project();
    let id = teach_note(&repo);
    repo.as_agent("bot").lore(&["supersede", &id, EDITED]).success();
    repo.lore(&["rename", &id, "New"]).success();
    repo.typed("promote bot --approve").success();
    assert_eq!(notes(&repo), [format!("New active {EDITED}")]);
}

#[test]
fn renaming_back_brings_back_no_pin_and_no_cue() {
    let repo = Repo::project();
    teach_note(&repo);
    for line in
        ["edit ID --pin", "rename ID New", "edit ID --unpin", "edit ID --no-when", "rename ID Old"]
    {
        repo.typed(&line.replace("ID", &id_now(&repo))).success();
    }
    assert_eq!(cue_and_pin(&repo), (None, false));
}

#[test]
fn a_rename_is_reverted_only_after_what_was_built_on_it() {
    let repo = Repo::project();
    let rename = repo.change(&format!("rename {} New", teach_note(&repo)));
    let edit = repo.change(&format!("edit {} --replace hits requests", id_now(&repo)));
    repo.refuses(&["revert", &rename], "has been changed since");
    repo.lore(&["revert", &edit]).success();
    repo.lore(&["revert", &rename]).success();
    assert_eq!(notes(&repo), [format!("Old active {TEXT}")]);
}

#[test]
fn a_proposed_rename_retitles_the_entry() {
    let repo = Repo::project();
    let id = teach_note(&repo);
    repo.typed("export").success();
    repo.commit_all("Export");
    repo.git(&["switch", "-qc", "topic"]);
    repo.as_agent("bot").lore(&["rename", &id, "New"]).success();
    repo.typed("propose bot").success();
    assert_eq!(repo.read(".lore.md").matches(TEXT).count(), 1);
    repo.typed("import --check").success();
    repo.commit_all("Propose");
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "topic"]);
    repo.typed("import").success();
    assert_eq!(notes(&repo), [format!("New active {TEXT}")]);
}

#[test]
fn a_purge_of_an_earlier_version_leaves_the_cue_and_the_pin() {
    let repo = Repo::project();
    let id = teach_note(&repo);
    repo.lore(&["edit", &id, "--pin"]).success();
    repo.lore(&["edit", &id, "--replace", "hits", "requests"]).success();
    repo.lore(&["purge", &id, "--yes"]).success();
    assert_eq!(cue_and_pin(&repo), (Some("too many calls".into()), true));
}
