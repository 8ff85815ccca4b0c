//! A person's word against an agent's, undoing a decision, and reading by date.

use crate::review::{queue, review};
use crate::world::Repo;

const OBSERVED: &str = "server port 3000 --file src/server.js:1-1";

#[test]
fn review_and_promote_show_a_claim_that_replaces_a_persons() {
    let repo = Repo::project();
    let persons = repo.teach("server port 4000");
    let scout = repo.as_agent("scout");
    scout.teach(OBSERVED);
    assert_eq!(queue(&repo, &[]), ["replacement 3000"]);
    for command in ["promote scout --dry-run", "promote --session scout --dry-run"] {
        repo.typed(command).success().notes(&format!("replaces {persons:.10} by Dev: \"4000\""));
    }

    review(&repo, "r\n\n").says("would replace");
    repo.change("promote scout");
    assert_eq!(scout.live(), ["server port 4000 active"]);
    scout.refuses(&crate::shorthand::words(&format!("write {OBSERVED}")), "reverted this note");

    repo.teach("admin port 1");
    scout.teach("admin port 8080 --file src/server.js:2-2");
    review(&repo, "a\n");
    assert_eq!(repo.live(), ["admin port 8080 active", "server port 4000 active"]);
}

#[test]
fn an_older_observation_never_brings_back_a_corrected_value() {
    for (setting, correction) in
        [("one", "supersede ID 4000"), ("many", "supersede ID 4000"), ("one", "rename ID web")]
    {
        for promote in ["promote scout", "promote --session scout"] {
            let repo = Repo::project();
            repo.change(&format!("ontology set port {setting}"));
            let (id, scout) = (repo.teach("server port 3000"), repo.as_agent("scout"));
            scout.teach(OBSERVED);
            let corrected = repo.change(&correction.replace("ID", &id));
            repo.typed(promote).success().says("since a person had corrected it");
            assert_eq!(repo.shown(&id, "state"), "superseded");
            scout.refuses(
                &crate::shorthand::words(&format!("write {OBSERVED}")),
                "superseded this note",
            );

            repo.change(&format!("revert {corrected}"));
            assert_eq!(repo.shown(&id, "state"), "active");
        }
    }
}

#[test]
fn reverting_an_approval_gives_back_what_waited() {
    let repo = Repo::project();
    let (scout, old) = (repo.as_agent("scout"), repo.teach("db host alpha"));
    let draft = scout.teach("db host beta");
    let approval = repo.change(&format!("approve {draft} --agent scout"));
    repo.change(&format!("revert {approval}"));
    assert_eq!(scout.live(), ["db host alpha active", "db host beta draft"]);

    scout.change(&format!("retract {old}"));
    let approval = repo.change(&format!("approve {old} --agent scout"));
    repo.change(&format!("revert {approval}"));
    assert_eq!(repo.shown(&old, "state pending_retraction"), "active true");
}

#[test]
fn reverting_a_resolve_reopens_the_conflict() {
    let repo = Repo::project();
    repo.as_agent("scout").teach("server port 8080 --file src/server.js:2-2");
    repo.teach(OBSERVED);
    repo.typed("promote scout").exits(2);
    let resolve = repo.change("resolve server port --take ours --reason admin");
    repo.change(&format!("revert {resolve}"));
    assert_eq!(repo.live(), ["server port 3000 contested", "server port 8080 contested"]);
}

#[test]
fn a_date_reads_what_was_true_then() {
    let repo = Repo::project();
    repo.teach("rate is 9 --valid-from 2020-01-01");
    repo.teach("rate is 10 --valid-from 2020-01-01");
    repo.teach("rate is 20 --valid-from 2021-01-01 --until 2021-12-31");
    repo.teach("rate is 30 --valid-from 2023-01-01");
    repo.teach("name is demo");
    for (date, rate) in [
        ("2019-06-01", None),
        ("2020-12-31", Some("10")),
        ("2021-01-01", Some("20")),
        ("2021-12-31", Some("20")),
        ("2022-06-01", None),
        ("2024-01-01", Some("30")),
    ] {
        let listed = repo.ask(&format!("list --valid-at {date}"), "object");
        assert_eq!(listed, Vec::from_iter(["demo"].into_iter().chain(rate)), "{date}");
        assert_eq!(
            repo.ask(&format!("search rate --valid-at {date}"), "object"),
            Vec::from_iter(rate)
        );
    }
    repo.typed("context rate --valid-at 2021-06-01")
        .says("rate (is, holds until its replacement starts): 20");
    repo.refuses(&["list", "--valid-at", "someday"], "is not a date");
}

#[test]
fn verify_can_be_told_to_fail_when_a_check_is_skipped() {
    let repo = Repo::project();
    repo.teach("build is green --test true");
    repo.typed("verify --run --strict").success().says("Skipped the checks of 1 note");
    repo.typed("verify --require-checks").exits(3).says("its check is not allowed");
    repo.typed("allow true").success();
    repo.typed("verify --require-checks").success();
}

#[test]
fn promote_names_a_guess_that_would_replace_a_persons_claim() {
    let repo = Repo::project();
    let persons = repo.teach("scheme default https");
    repo.as_agent("scout").teach("scheme default ftp");
    repo.typed("promote scout --dry-run").success().notes(&format!("would replace {persons:.10}"));
    repo.typed("promote scout --approve").success().notes(&format!("replaces {persons:.10}"));
}
