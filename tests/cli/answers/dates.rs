//! A value is served from its first day, and the earlier one until then.

use serde_json::json;

use crate::origin::Origin;
use crate::shorthand::words;
use crate::world::Repo;

fn with_planned_rates() -> Repo {
    let repo = Repo::project();
    repo.teach("vat rate nineteen --file src/server.js:1");
    repo.teach("vat rate twenty --valid-from 2090-01-01");
    repo.teach("vat rate thirty --valid-from 2095-01-01");
    repo.teach("toll rate five --valid-from 2090-01-01");
    repo
}

#[test]
fn every_reader_gets_todays_value() {
    let repo = with_planned_rates();
    assert_eq!(repo.ask("search rate", "object outgoing"), ["nineteen true"]);
    assert_eq!(repo.json(&["status"])["active"], 1);
    let listed = repo.ask("list", "object upcoming");
    assert_eq!(listed, ["five true", "thirty true", "nineteen null"]);

    repo.typed("export").success();
    let read = json!({
        "hook_event_name": "PreToolUse",
        "session_id": "s1",
        "cwd": repo.dir,
        "tool_name": "Edit",
        "tool_input": {"file_path": repo.dir.join("src/server.js")},
    });
    let texts = [
        repo.typed("context").success().stdout,
        repo.typed("context rate").success().stdout,
        repo.run("git-lore", &["hook", "claude-code"], read.to_string()).success().stdout,
        repo.read(".lore.md"),
    ];
    for text in texts {
        assert!(text.contains("nineteen"), "{text}");
        for word in ["twenty", "thirty", "five", "superseded"] {
            assert!(!text.contains(word), "{text}");
        }
    }
}

#[test]
fn each_value_takes_over_on_its_day() {
    let repo = with_planned_rates();
    for (day, rate) in
        [("2089-12-31", "nineteen"), ("2090-01-01", "twenty"), ("2095-01-01", "thirty")]
    {
        assert_eq!(repo.ask(&format!("search vat --valid-at {day}"), "object"), [rate]);
    }
    repo.teach("fee rate one");
    repo.teach("fee rate two --valid-from 2001-01-01");
    assert_eq!(repo.ask("search fee", "object"), ["two"]);
}

#[test]
fn an_export_that_holds_a_value_back_is_no_edit() {
    let (_origin, repo) = Origin::start();
    let publish = || {
        repo.typed("export").success();
        repo.commit_all("Export");
        repo.git(&words("push -q"));
        repo.typed("sync").success();
    };
    repo.teach("vat rate nineteen");
    repo.teach("vat rate twenty");
    repo.teach("toll rate five");
    publish();
    repo.teach("vat rate twenty --valid-from 2090-01-01");
    repo.teach("toll rate five --valid-from 2090-01-01");
    publish();
    repo.typed("import").success();
    assert_eq!(repo.ask("search rate", "object"), ["nineteen"]);
    assert_eq!(repo.ask("list --valid-at 2091-01-01", "object"), ["five", "twenty"]);
}
