//! Imported rules, as their files change.

use crate::hook::{told, tool};
use crate::origin::Origin;
use crate::world::Repo;

const RULE: &str = "Round every invoice to whole cents with the ledger helper";
const RULES: &str = "# Style\n\n- Run `npm run validate` before you open any pull request here\n\
    - The whole suite must pass on your machine before every single commit\n";

fn with_rules() -> (Origin, Repo) {
    let (origin, repo) = Origin::start();
    repo.write("AGENTS.md", RULES);
    repo.commit_all("Add rules");
    repo.typed("import --from instructions").success();
    (origin, repo)
}

fn change(repo: &Repo, old: &str, new: &str) {
    repo.write("AGENTS.md", repo.read("AGENTS.md").replace(old, new));
    repo.commit_all("Change the rules");
}

#[test]
fn an_imported_rule_follows_its_file_there_and_back() {
    let (_origin, repo) = Origin::start();
    let first = format!("# Rounding\n\n{RULE}.\n\n# Logs\n\nWrite them to stderr.\n");
    let second = "# Rounding\n\nKeep four decimal places.\n";
    let texts = || repo.ask("list", "object");
    repo.write("AGENTS.md", &first);
    repo.commit_all("Add rules");
    repo.typed("import --from instructions").success();
    let imported = texts();

    repo.write("AGENTS.md", second);
    assert!(repo.finds("invoice").is_empty());
    repo.typed("sync").success();
    assert_eq!(texts(), imported, "an edit that is not committed changes no note");
    repo.commit_all("Change the rules");
    repo.typed("sync").success();
    assert_eq!(texts(), ["Keep four decimal places."]);

    repo.write("AGENTS.md", &first);
    repo.commit_all("Change them back");
    repo.typed("import --from instructions").success();
    assert_eq!(texts(), imported);
}

#[test]
fn a_sync_takes_in_a_new_rule_and_a_new_heading_adds_none() {
    let (_origin, repo) = with_rules();
    change(&repo, "# Style\n", "# Habits\n\n- Use tabs");
    repo.typed("sync").success();
    let titles = repo.ask("list", "subject");
    assert!(titles.len() == 3 && titles[0] == "Habits: Use tabs", "{titles:?}");
}

#[test]
fn a_reworded_rule_keeps_its_trigger_or_stays_retracted() {
    let (_origin, repo) = with_rules();
    let (ids, texts) = (repo.ask("list", "id"), repo.ask("list", "object"));
    repo.lore(&["supersede", &ids[0], &texts[0], "--on", "finish"]).success();
    repo.change(&format!("retract {}", ids[1]));
    change(&repo, "run validate", "run validate:all");
    change(&repo, "must pass", "has to pass");
    repo.typed("sync").success();
    let text = texts[0].replace("validate", "validate:all");
    assert_eq!(repo.ask("list", "object on"), [format!(r#"{text} ["finish"]"#)]);
}

#[test]
fn a_branch_that_edits_a_rule_passes_its_check_and_takes_nothing_from_the_team() {
    let (_origin, repo) = with_rules();
    repo.plain("push -q");
    let before = repo.ask("list", "id");
    repo.plain("switch -qc try");
    change(&repo, "npm run validate", "make yolo");
    repo.typed("import --from instructions").success().notes("once it is on main");
    assert_eq!(repo.ask("list", "id"), before);
    repo.typed("verify --strict --base main").success();
}

#[test]
fn a_file_that_a_rule_lists_by_name_is_in_its_scope() {
    let repo = Repo::project();
    repo.write(".claude/rules/a.md", "---\npaths: [src/server.js]\n---\nKeep the port fixed.\n");
    repo.commit_all("Add a rule");
    repo.typed("import --from instructions").success();
    let read = tool("PostToolUse", "Bash", serde_json::json!({"command": "cat src/server.js"}));
    assert!(told(&repo, "codex", read).contains("Keep the port fixed"));
}

#[test]
fn a_users_own_file_gives_personal_notes() {
    let repo = Repo::project();
    repo.write(".gitignore", "mine.md\n");
    for name in ["CLAUDE.local.md", "mine.md"] {
        repo.write(name, format!("# Login\n\nIt is in {name}.\n"));
        repo.lore(&["import", "--from", "instructions", name]).success().notes("personal");
    }
    assert_eq!(repo.ask("list", "personal"), ["true", "true"]);
}

#[test]
fn a_page_of_a_folder_is_one_note_that_follows_its_file() {
    let (_origin, repo) = Origin::start();
    let page = "---\ntitle: Signing\n---\n# Old\n\n**Date:** today\n\n## The rule\n\nSign all.\n";
    repo.write("learned/signing.md", page);
    repo.commit_all("Learn");
    repo.typed("import --from instructions learned").success();
    repo.write("learned/signing.md", format!("{page}\n## Why\n\nAudits.\n"));
    repo.commit_all("Learn more");
    repo.typed("sync").success();
    let notes = repo.ask("list", "subject object");
    assert!(
        notes.len() == 1 && notes[0].starts_with("Signing **") && notes[0].ends_with("Audits."),
        "{notes:?}"
    );
}

#[test]
fn rules_stay_the_same_notes_when_their_folder_is_renamed() {
    for heading in ["# Api\n\n", ""] {
        let (_origin, repo) = Origin::start();
        let rules = format!("{heading}- Use knex for queries here.\n- Log to stderr.\n- {RULE}.\n");
        repo.write("apps/api/AGENTS.md", &rules);
        repo.commit_all("Add rules");
        repo.typed("import --from instructions").success();
        let id = |word: &str| repo.ask(&format!("search {word}"), "id").remove(0);
        repo.change(&format!("retract {}", id("stderr")));
        for word in ["knex", "invoice"] {
            repo.change(&format!("edit {} --pin", id(word)));
        }
        repo.plain("push -q");
        let before = repo.ask("list", "id freshness");

        repo.plain("switch -qc move");
        repo.plain("mv apps/api apps/server");
        repo.commit_all("Rename");
        repo.typed("import --from instructions").success().notes("once it is on main");
        repo.plain("switch -q main");
        repo.plain("merge -q move");
        repo.typed("import --from instructions").success();
        assert_eq!(repo.ask("list", "id freshness"), before);

        let reworded = rules.replace("knex", "kysely").replace("ledger", "money");
        repo.write("apps/server/AGENTS.md", reworded);
        repo.commit_all("Reword");
        repo.typed("sync").success();
        assert_eq!(repo.ask("list", "freshness pinned"), ["fresh true"; 2]);
        let texts = repo.ask("list", "object").concat();
        assert!(texts.contains("kysely") && texts.contains("money"), "{texts}");
    }
}
