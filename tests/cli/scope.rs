//! Rules for a directory or a glob, and pinned notes.

use serde_json::json;

use crate::hook::{told, tool};
use crate::pair::{NOTE, Pair};
use crate::world::Repo;

fn project() -> Repo {
    let repo = Repo::project();
    for path in ["src/core/a.py", "db/one.sql", "app/[id]/page.tsx", "app/[id].tsx"] {
        repo.write(path, "x = 1\n");
    }
    repo.commit_all("Add files");
    repo
}

/// The titles that come before an edit, in a session of its own.
fn before_editing(repo: &Repo, path: &str) -> Vec<String> {
    let mut payload = tool("PreToolUse", "Write", json!({"file_path": repo.dir.join(path)}));
    payload["session_id"] = path.into();
    let title = |line: &str| Some(line.split_once("] ")?.1.split(' ').next()?.to_owned());
    told(repo, "claude-code", payload).lines().skip(1).filter_map(title).collect()
}

#[test]
fn a_rule_comes_before_any_edit_in_its_scope_even_of_a_new_file() {
    let repo = project();
    repo.in_dir("src").note("Core", "core");
    repo.note("Sql", "**/*.sql");
    repo.in_dir("app/[id]").note("Pages", "*.tsx");
    repo.note("File", "app/[id].tsx:1-1");
    for (path, titles) in [
        ("src/core/deep/new.py", &["Core"][..]),
        ("src/core/new.sql", &["Core", "Sql"]),
        ("top.sql", &["Sql"]),
        ("src/coreless.py", &[]),
        ("app/[id]/sub/x.tsx", &["Pages"]),
        ("app/i/x.tsx", &[]),
        ("app/[id].tsx", &["File"]),
    ] {
        assert_eq!(before_editing(&repo, path), titles, "{path}");
    }
    assert_eq!(repo.ask("blame db/one.sql", "subject"), ["Sql"]);
    repo.refuses(&["write", "a", "b", "c", "--file", "*.nothing"], "matches no file");
    repo.refuses(&["write", "a", "b", "c", "--file", "../*.sql"], "outside the repository");
}

#[test]
fn a_rule_is_stale_only_when_nothing_matches_and_keeps_its_scope_through_changes() {
    let repo = project();
    let id = repo.learn(&["Sql", "pattern", "Like `db/one.sql`.", "--file", "*.sql"]);
    repo.plain("mv db/one.sql two.sql");
    repo.commit_all("Move");
    assert_eq!(repo.shown(&id, "freshness"), "fresh");

    repo.change(&format!("rename {id} Queries"));
    repo.typed("export").success();
    repo.write(".lore.md", repo.read(".lore.md").replace("Like", "As in"));
    let id = repo.ask("import", "id").remove(0);
    repo.typed(&format!("show {id}")).says("applies to: **/*.sql");
    repo.plain("rm -q two.sql");
    repo.typed("verify --strict").exits(3).says("**/*.sql: no file matches");
}

#[test]
fn a_rule_for_a_branchs_directory_is_elsewhere_on_main() {
    let repo = project();
    repo.plain("switch -q -c topic");
    repo.write("new/a.py", "x = 1\n");
    repo.commit_all("Add");
    let id = repo.note("New", "new/");
    repo.plain("switch -q main");
    assert_eq!(repo.shown(&id, "freshness"), "elsewhere");
}

#[test]
fn a_pinned_note_is_in_every_briefing_and_an_agents_text_never_inherits_the_pin() {
    let pair @ Pair { ann, bob, .. } = &Pair::reviewing("before");
    let id = ann.note("Rejections", "lim.py:1-4");
    ann.agent().refuses(&["edit", &id, "--pin"], "is for people");
    ann.change(&format!("edit {id} --pin"));
    let id = ann.ask(&format!("rename {id} Refusals"), "id").remove(0);
    pair.sync();
    let briefing = |repo: &Repo| repo.typed("context unrelated --budget 600").success().stdout;
    assert!(
        briefing(&bob.agent())
            .contains(&format!("## Pinned by the team\n- [{id:.10}] Refusals (gotcha): {NOTE}"))
    );
    bob.typed("policy").says("Refusals");

    bob.agent().teach("Refusals gotcha 100 --file lim.py:3-3");
    assert!(!briefing(&bob.agent()).contains("Pinned"));
    let unpinning = ann.change(&format!("edit {id} --unpin"));
    assert!(!briefing(ann).contains("Pinned"));
    ann.change(&format!("revert {unpinning}"));
    assert!(briefing(ann).contains("Pinned"));
}

#[test]
fn a_rule_that_is_reworded_keeps_its_scope() {
    let repo = project();
    let id = repo.learn(&["Sql", "pattern", "Quote names.", "--file", "*.sql"]);
    for command in [format!("supersede {id} Always"), "write Sql pattern Never".into()] {
        repo.change(&command);
        let id = repo.ask("search Sql", "id").remove(0);
        repo.typed(&format!("show {id}")).says("applies to: **/*.sql");
    }
}

#[test]
fn an_imported_rule_keeps_a_glob_that_matches_nothing_yet() {
    let repo = project();
    repo.write(
        ".cursor/rules/data.mdc",
        "---\nglobs: *.proto, *.sql\n---\n# Data\n\nUse lower case.\n",
    );
    repo.commit_all("Add a rule");
    repo.typed("import --from instructions").success();
    for path in ["api/new.proto", "db/one.sql"] {
        assert_eq!(before_editing(&repo, path), ["Data"], "{path}");
    }
}
