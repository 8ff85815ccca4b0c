//! Each package of a monorepo has its own note under a title.

use serde_json::json;

use crate::origin::Origin;
use crate::shorthand::{columns, words};
use crate::world::Repo;

fn monorepo() -> (Origin, Repo) {
    let (origin, repo) = Origin::start();
    repo.write("web/package.json", "{}\n");
    repo.write("web/src/a.js", "start();\n");
    repo.write("packages/api/Makefile", "test: ; pytest\n");
    repo.commit_all("Add packages");
    repo.git(&words("push -q"));
    (origin, repo)
}

fn about_web(repo: &Repo, text: &str) -> String {
    repo.teach(&format!("Tests gotcha {text} --file web/src/a.js:1"))
}

fn about_api(repo: &Repo, text: &str) -> String {
    repo.teach(&format!("Tests gotcha {text} --file packages/api/Makefile:1"))
}

fn notes(repo: &Repo) -> Vec<String> {
    let mut notes = repo.ask("list", "object state");
    notes.sort();
    notes
}

#[test]
fn a_new_text_replaces_only_its_own_packages() {
    let (_origin, repo) = monorepo();
    let line = |text: &str, file: &str| json!({"subject": "Tests", "predicate": "gotcha", "object": text, "files": [file]});
    repo.write_batch([line("web1", "web/package.json"), line("api1", "packages/api/")]).success();
    assert_eq!(notes(&repo), ["api1 active", "web1 active"]);
    let second = repo.change("write Tests gotcha web2 --file web/src/a.js");
    repo.in_dir("packages/api").teach("Tests gotcha api2");
    assert_eq!(notes(&repo), ["api2 active", "web2 active"]);
    repo.change(&format!("revert {second}"));
    assert_eq!(notes(&repo), ["api2 active", "web1 active"]);

    repo.teach("Tests gotcha all1");
    repo.teach("Tests gotcha all2");
    let web = about_web(&repo, "web3");
    repo.change(&format!("supersede {web} web4"));
    assert_eq!(notes(&repo), ["all2 active", "api2 active", "web4 active"]);
}

#[test]
fn a_text_for_two_packages_ends_for_one_at_a_time() {
    let (_origin, repo) = monorepo();
    about_web(&repo, "both");
    about_api(&repo, "both");
    about_web(&repo, "web1");
    assert_eq!(notes(&repo), ["both active", "web1 active"]);
    about_api(&repo, "api1");
    assert_eq!(notes(&repo), ["api1 active", "web1 active"]);
}

#[test]
fn agents_notes_reach_main_side_by_side() {
    let (_origin, repo) = monorepo();
    about_web(&repo, "web1");
    let draft = about_api(&repo.as_agent("scout"), "api1");
    repo.change("promote scout");
    repo.change(&format!("approve {draft}"));
    assert_eq!(notes(&repo), ["api1 active", "web1 active"]);

    let (_origin, repo) = monorepo();
    repo.typed("policy review after").success();
    let scout = repo.as_agent("scout");
    about_web(&scout, "web1");
    about_api(&scout, "api1");
    about_web(&scout, "web2");
    let mut served = repo.ask("search Tests", "object");
    served.sort();
    assert_eq!(served, ["api1", "web2"]);
}

#[test]
fn clones_disagree_only_within_a_package() {
    let (origin, first) = monorepo();
    let second = origin.join("second");
    let sync = || {
        for clone in [&first, &second, &first] {
            clone.typed("sync");
        }
    };
    about_web(&first, "web1");
    about_api(&second, "api1");
    sync();
    assert_eq!(notes(&first), ["api1 active", "web1 active"]);

    let chosen = about_web(&first, "web2");
    about_web(&second, "web3");
    sync();
    assert_eq!(notes(&first), ["api1 active", "web2 contested", "web3 contested"]);
    first.change(&format!("resolve Tests gotcha --take {chosen} --reason right"));
    sync();

    first.change(&format!("retract {chosen}"));
    about_api(&second, "api2");
    sync();
    assert_eq!(notes(&first), ["api2 active"]);
}

#[test]
fn a_proposal_leaves_the_other_packages_entry_in_the_file() {
    let (_origin, repo) = monorepo();
    about_web(&repo, "web1");
    repo.typed("export").success();
    repo.commit_all("Export");
    repo.git(&words("switch -qc work"));
    let scout = repo.as_agent("scout");
    about_api(&scout, "api1");
    for command in ["propose", "export"] {
        scout.typed(command).success();
        let file = repo.read(".lore.md");
        assert!(file.contains("web1") && file.contains("api1"), "{file}");
    }
}

#[test]
fn drafts_about_different_packages_are_approved_together() {
    for by_id in [false, true] {
        let (_origin, repo) = monorepo();
        let agent = repo.as_agent("scout");
        let ids = [about_web(&agent, "web1"), about_api(&agent, "api1")];
        repo.typed("promote scout").success();
        assert_eq!(notes(&repo), ["api1 draft", "web1 draft"]);
        let chosen = if by_id { ids.join(" ") } else { "--all-drafts".into() };
        repo.typed(&format!("approve {chosen}")).success();
        assert_eq!(notes(&repo), ["api1 active", "web1 active"]);
    }
}

#[test]
fn the_same_text_for_another_package_adds_to_the_scope() {
    for (replaced, kept) in [("web/", "packages/api/"), ("packages/api/", "web/")] {
        let (_origin, repo) = monorepo();
        let scope = |id: &str| columns(&repo.json(&["show", id])["claims"][0]["evidence"], "path");
        let id = repo.teach("Tests gotcha both --file web/src/");
        repo.teach("Tests gotcha both --file packages/api/");
        assert_eq!(scope(&id), ["web/src/", "packages/api/"]);
        repo.teach("Tests gotcha both --file web/");
        assert_eq!(scope(&id), ["packages/api/", "web/"]);
        repo.teach(&format!("Tests gotcha own --file {replaced}"));
        assert_eq!(notes(&repo), ["both active", "own active"]);
        assert_eq!(scope(&id), [kept]);
    }
}
