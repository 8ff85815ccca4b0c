//! Tiers, and who may override whom.

use crate::shorthand::words;
use crate::world::Repo;

#[test]
fn the_tier_follows_from_the_writer_and_the_evidence() {
    let person = Repo::project();
    let agent = person.as_agent("alice");
    for (writer, claim, expected) in [
        (&person, "a is 3000 --test true", "0 active"),
        (&person, "b is 3000 --file src/server.js:1", "1 active"),
        (&agent, "c is 3000 --file src/server.js:1", "1 active"),
        (&person, "d is 3000", "2 active"),
        (&agent, "e is 3000 --told --shared", "3 draft"),
        (&agent, "f is 3000", "4 draft"),
        (&agent, "g is 300 --file src/server.js:1", "4 draft"),
        (&agent, "h is 3000 --file src/server.js:2", "4 draft"),
    ] {
        assert_eq!(writer.ask(&format!("write {claim}"), "tier state"), [expected], "{claim}");
    }
    assert_eq!(person.ask("list", "subject"), ["a", "b", "d"]);
    assert_eq!(agent.live().len(), 8);
}

#[test]
fn an_agents_check_runs_only_when_that_exact_command_is_allowed() {
    let person = Repo::project();
    let write =
        || person.as_agent("alice").json(&["write", "build", "is", "green", "--test", "touch ran"]);
    person.typed("allow touch").success();
    let skipped = write();
    assert_eq!(skipped["claims"][0]["tier"], 4);
    assert!(skipped["notices"].to_string().contains("git lore allow 'touch ran'"), "{skipped}");
    assert!(!person.dir.join("ran").exists());

    person.lore(&["allow", "touch ran"]).success();
    assert_eq!(write()["claims"][0]["tier"], 0);
    assert!(person.dir.join("ran").exists());
}

#[test]
fn a_failing_check_refuses_the_claim() {
    let person = Repo::project();
    person.typed("allow false").success();
    for writer in [&person, &person.as_agent("alice")] {
        writer.refuses(&words("write build is green --test false"), "the note was not written");
    }
}

#[test]
fn a_weaker_value_waits_until_it_is_approved() {
    let person = Repo::project();
    person.teach("port is 3000");
    let agent = person.as_agent("alice");
    insta::assert_snapshot!(agent.typed("write port is 4000 --told --shared"), @r"
    [923952c031] Write port (is)
      9726b99cc5 draft      unanchored port (is): 4000
    --- stderr
    note: it waits as a draft beside 57e807d977, which has more behind it, until a person approves it
    ");
    assert_eq!(agent.live(), ["port is 3000 active", "port is 4000 draft"]);

    let draft = &agent.ask("list --state draft", "id")[0];
    person.refuses(&["approve", draft], "--agent alice");
    person.change(&format!("approve {draft} --agent alice"));
    assert_eq!(
        person.ask("list --all", "object state tier"),
        ["4000 active 2", "3000 superseded 2"]
    );
}

#[test]
fn a_value_is_replaced_by_an_equal_tier_or_by_a_person() {
    let person = Repo::project();
    let agent = person.as_agent("alice");
    agent.teach("port is 3000 --file src/server.js:1");
    agent.teach("port is 8080 --file src/server.js:2");
    assert_eq!(agent.live(), ["port is 8080 active"]);
    person.change("promote alice");
    person.teach("port is 1");
    assert_eq!(agent.live(), ["port is 1 active"]);
}

#[test]
fn a_stale_value_yields_to_a_weaker_active_one_but_not_to_a_draft() {
    let person = Repo::project();
    let agent = person.as_agent("alice");
    person.teach("port is 3000 --file src/server.js:1 --test true");
    let waiting =
        person.as_agent("bob").ask("write port is 8080 --file src/server.js:2", "tier state");
    assert_eq!(waiting, ["1 draft"]);
    person.write("src/server.js", "const PORT = 4000;\n");
    agent.teach("port is 5000");
    assert_eq!(agent.live(), ["port is 3000 active", "port is 5000 draft"]);
    agent.teach("port is 4000 --file src/server.js:1");
    assert_eq!(agent.live(), ["port is 4000 active"]);
}

#[test]
fn an_agents_retraction_of_a_stronger_claim_waits() {
    let person = Repo::project();
    let agent = person.as_agent("alice");
    let id = person.teach("port is 3000");
    agent.change(&format!("retract {id} --reason moved"));
    assert_eq!(agent.ask("list", "state pending_retraction"), ["active true"]);
    person.change(&format!("approve {id} --agent alice"));
    assert_eq!(person.ask("list --all", "state"), ["retracted"]);
    agent.refuses(&words("write port is 3000"), "moved");
}

#[test]
fn what_a_person_removed_comes_back_only_through_a_person() {
    for (removal, told) in [
        ("retract ID --reason wrong", "Dev retracted this note on 2026-01-01: wrong"),
        ("supersede ID 4000", "Dev superseded this note with \"4000\""),
        ("revert main --reason wrong", "Dev reverted this note on 2026-01-01: wrong"),
    ] {
        let person = Repo::project();
        let id = person.teach("port is 3000");
        person.change(&removal.replace("ID", &id));
        person.as_agent("alice").refuses(&words("write port is 3000 --file src/server.js:1"), told);
        person.teach("port is 3000");
        assert_eq!(person.live(), ["port is 3000 active"], "{removal}");
    }
}

#[test]
fn some_commands_are_for_people() {
    let person = Repo::project();
    let id = person.as_agent("bob").teach("port is 3000");
    for command in [
        "approve ID --agent bob",
        "approve --all-drafts",
        "promote bob",
        "promote --all",
        "resolve port is --take ID --reason why",
        "allow true",
        "retract ID --agent bob",
    ] {
        person.as_agent("alice").refuses(&words(&command.replace("ID", &id)), "is for people");
    }
}

#[test]
fn retracting_an_unpromoted_claim_does_not_publish_it() {
    let person = Repo::project();
    let id = person.as_agent("alice").teach("port is 3000");
    person.change(&format!("retract {id} --agent alice"));
    assert_eq!(person.ask("list --all --agent alice", "state"), ["retracted"]);
    assert!(person.ask("list --all", "id").is_empty());
}

#[test]
fn gc_retracts_only_old_drafts_and_they_may_be_written_again() {
    let person = Repo::project();
    let agent = person.as_agent("alice");
    let long_ago = agent.with_env("GIT_AUTHOR_DATE", "2001-01-01T00:00:00Z");
    long_ago.teach("old is guessed");
    long_ago.teach("port is 3000 --file src/server.js:1");
    agent
        .with_env("GIT_AUTHOR_DATE", &format!("{} +0000", jiff::Timestamp::now().as_second()))
        .teach("new is guessed");
    assert!(person.ask("gc --ttl-days 99999", "id").is_empty());
    assert_eq!(person.ask("gc", "subject state"), ["old retracted"]);
    assert_eq!(agent.ask("write old is guessed", "state"), ["draft"]);
}

#[test]
fn the_ontology_is_a_claim_that_reverts() {
    let repo = Repo::project();
    let setting = repo.change("ontology set owner many");
    assert!(
        repo.typed("ontology")
            .stdout
            .lines()
            .any(|line| line.starts_with("owner") && line.contains("many"))
    );
    repo.teach("api owner ops");
    repo.teach("api owner web");
    assert_eq!(repo.ask("search api", "state"), ["active", "active"]);
    repo.change(&format!("revert {setting}"));
    assert_eq!(repo.live(), ["api owner ops contested", "api owner web contested"]);
}

#[test]
fn superseding_one_of_many_values_leaves_the_others() {
    let repo = Repo::project();
    let id = repo.teach("env read_by a.js");
    repo.teach("env read_by b.js");
    repo.change(&format!("supersede {id} c.js"));
    assert_eq!(repo.live(), ["env read_by b.js active", "env read_by c.js active"]);
}

#[test]
fn feeding_search_results_back_grows_nothing() {
    let person = Repo::project();
    let agent = person.as_agent("alice");
    person.teach("port is 3000 --file src/server.js:1 --scale subsystem --falsifier grep");
    person.teach("port owner ops --until 2999-01-01");
    agent.teach("port gotcha shared");
    let before = person.all_refs();
    for (reader, count) in [(&person, 2), (&agent, 3)] {
        let hits = reader.json(&["search", "port"])["claims"].as_array().unwrap().clone();
        assert_eq!(hits.len(), count);
        reader.write_batch(hits).success();
        assert_eq!(person.all_refs(), before);
    }
}
