//! What an agent is not told.

use serde_json::{Value, json};

use crate::hook::{start, told, tool};
use crate::world::Repo;

const RULE: &str = "Round every invoice to whole cents with the ledger helper";
const ASKED: &str = "round the invoice to cents with the ledger helper";

fn prompt(session: &str, text: &str) -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": text})
}

fn read(repo: &Repo, path: &str) -> String {
    let input = json!({"file_path": repo.dir.join(path)});
    told(repo, "claude-code", tool("PostToolUse", "Read", input))
}

#[test]
fn a_briefing_without_a_task_has_only_what_bears_on_any_task() {
    let repo = Repo::project();
    repo.write("web/package.json", r#"{"name": "web"}"#);
    repo.write("web/app.js", "const THEME = 1;\n");
    repo.commit_all("Add a package");
    let note = |n| json!({"subject": format!("Service {n}"), "predicate": format!("kind{n}"), "object": "It ships."});
    repo.write_batch((0..300).map(note)).success();
    repo.teach("Teams preference Tabs");
    repo.teach("Theme value 1 --file web/app.js:1");
    repo.teach("Timed preference Later --personal --on finish");
    repo.teach("Scoped preference There --personal --file src/");
    let bare = told(&repo, "claude-code", start("startup"));
    assert!(bare.chars().count() < 1000 && !bare.contains("- ["), "{bare}");
    assert!(bare.contains("304"), "{bare}");

    repo.teach("Mine preference Spaces --personal");
    repo.change(&format!("edit {} --pin", repo.teach("Freeze rule Fridays")));
    let titles = |repo: &Repo| {
        let text = repo.typed("context").success().stdout;
        let all = ["Mine", "Freeze", "Theme", "Teams", "Timed", "Scoped", "Service"];
        Vec::from_iter(all.into_iter().filter(|title| text.contains(title)))
    };
    assert_eq!(titles(&repo), ["Mine", "Freeze"]);
    assert_eq!(titles(&repo.in_dir("web")), ["Mine", "Freeze", "Theme"]);
}

#[test]
fn a_rule_is_not_repeated_to_the_harness_that_has_loaded_it() {
    let repo = Repo::project();
    repo.write("CLAUDE.md", "See @docs/money.md\n");
    repo.write("docs/money.md", format!("# Invoice rounding\n\n{RULE}.\n"));
    repo.commit_all("Add rules");
    repo.typed("import --from instructions").success();
    assert_eq!(told(&repo, "claude-code", prompt("s1", ASKED)), "");
    assert!(!read(&repo, "docs/money.md").contains("Invoice rounding"));
    assert!(told(&repo, "codex", prompt("s2", ASKED)).contains(RULE));
    assert_eq!(repo.as_agent("claude-code").finds("invoice").len(), 1);
}

#[test]
fn an_error_brings_a_note_that_quotes_it_and_none_on_its_topic() {
    let repo = Repo::project();
    repo.learn(&["Ledger schema", "architecture", "Each migrator reads the schema of the ledger."]);
    repo.learn(&["Waiting", "gotcha", "On `held by another migrator`, wait a minute."]);
    let mut failure = tool("PostToolUseFailure", "Bash", json!({"command": "make migrate"}));
    failure["error"] = "Exit code 1\nError: ledger schema is held by another migrator".into();
    let text = told(&repo, "claude-code", failure);
    assert!(text.contains("Waiting") && !text.contains("Each migrator"), "{text}");
}

#[test]
fn text_that_nobody_typed_is_no_prompt() {
    let repo = Repo::project();
    repo.learn(&["Invoice rounding", "gotcha", RULE]);
    let relayed = format!("<task-notification>\n{ASKED}\n</task-notification>");
    assert_eq!(told(&repo, "claude-code", prompt("s1", &relayed)), "");
    assert!(told(&repo, "claude-code", prompt("s1", ASKED)).contains(RULE));
}

#[test]
fn notes_that_only_name_a_file_come_as_three_titles_and_once() {
    let repo = Repo::project();
    let entry =
        |n| format!("* **Topic {n}**: In src/server.js {}\n", format!("step {n} ").repeat(60));
    let entries: String = (0..5).map(entry).collect();
    repo.write(".lore.md", format!("## Long-term Knowledge\n\n### Architecture\n\n{entries}"));
    repo.commit_all("Add notes");
    repo.typed("import").success();
    let text = read(&repo, "src/server.js");
    assert!(
        text.matches("- [").count() == 3 && text.contains("2 more") && text.len() < 700,
        "{text}"
    );
    assert_eq!(read(&repo, "src/server.js"), "");
}

#[test]
fn a_note_whose_file_was_rewritten_says_so_and_ranks_lower_until_it_is_confirmed() {
    let repo = Repo::project();
    let body =
        |word: &str| -> String { (0..20).map(|n| format!("let {word}{n} = {n};\n")).collect() };
    repo.write("src/quota.js", format!("const LIMIT = 5;\n{}", body("old")));
    repo.commit_all("Add a quota");
    let id = repo.learn(&["Quota", "gotcha", "The quota is five.", "--file", "src/quota.js:1"]);
    repo.learn(&["Quota errors", "gotcha", "They are rare.", "--file", "src/server.js:1"]);
    assert_eq!(repo.finds("quota"), ["Quota", "Quota errors"]);

    repo.write("src/quota.js", format!("const LIMIT = 5;\n{}", body("new")));
    repo.commit_all("Rewrite it");
    assert_eq!(repo.finds("quota"), ["Quota errors", "Quota"]);
    let text = read(&repo, "src/quota.js");
    assert!(text.contains("changed much") && text.contains("supersede ID"), "{text}");
    let listed = repo.json(&["search", "five"])["claims"][0].clone();
    assert_eq!(listed["churned"], true);
    repo.run("git-lore", &["write", "--batch", "--dry-run"], listed.to_string()).success();
    repo.change(&format!("verify {id} --held"));
    assert_eq!(repo.finds("quota"), ["Quota", "Quota errors"]);
}
