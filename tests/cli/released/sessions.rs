//! One session store, which the release makes and this version extends.

use serde_json::json;

use super::Version::{self, Current, Release};
use super::json::{assert_same, lost_fields};
use super::project;
use crate::transcript::Transcript;
use crate::world::Repo;

fn first_turn(start: Transcript) -> Transcript {
    start.user("Why do uploads hang?").tool("Bash", json!({"command": "npm test"}), "Timeout")
}

#[track_caller]
fn reads_alike(repo: &Repo) {
    let id = &Release.at(repo).hits("uploads", "message_id")[0];
    for line in
        ["list", "timeline", "show one --full", &format!("get {id}"), &format!("context {id}")]
    {
        assert_same(&Release.at(repo).sessions(line), &Current.at(repo).sessions(line));
    }
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn the_store_passes_from_the_release_to_this_version_and_back() {
    let old = project(Release);
    let new = Current.at(&old);
    first_turn(Transcript::new(&old, "one")).save();
    Transcript::new(&old, "private").user("Uploads go to my own bucket").save();
    assert_eq!(old.sessions("index")["messages"], 4);
    old.sessions("forget private");
    reads_alike(&old);
    assert_eq!(new.sessions("index")["messages"], 0);

    // The harness has rewritten the file, so it is read from its start, and the old messages must keep their ids.
    let rewritten = Transcript::new(&old, "one").with(json!({"version": "2"}));
    let grown = first_turn(rewritten).say("The pool starves the uploads.");
    grown.save();
    Transcript::new(&old, "two").user("Retry the uploads").save();
    Transcript::new(&old, "private")
        .user("Uploads go to my own bucket")
        .say("Noted the uploads")
        .save();
    assert_eq!(new.sessions("index")["messages"], 2);
    reads_alike(&old);

    grown.user("Thanks").save();
    assert_eq!(old.sessions("index")["messages"], 1);
    for repo in [&new, &old] {
        let mut found = repo.hits("uploads", "text");
        found.sort();
        assert_eq!(
            found,
            ["Retry the uploads", "The pool starves the uploads.", "Why do uploads hang?"]
        );
        assert_eq!(repo.conversation("one").len(), 5);
    }
    new.sessions("forget two");
    assert_eq!(old.hits("retry", "text"), [""; 0]);
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn this_version_mends_what_the_release_stored_and_the_release_reads_on() {
    let old = project(Release);
    let new = Current.at(&old);
    let start = |session| {
        let prompt = "<ide_selection>x</ide_selection>\nWhy do uploads hang?";
        Transcript::new(&old, session).user(prompt).say("The pool.")
    };
    start("one").save();
    // Files are told apart by when they were made.
    std::thread::sleep(std::time::Duration::from_millis(20));
    let fork = start("two").at(jiff::Timestamp::now()).user("Raise it");
    fork.save();
    Transcript::new(&old, "old").at("2001-01-01T00:00:00Z".parse().unwrap()).user("Bye").save();
    old.sessions("index");
    let ids = old.hits("uploads --session one", "message_id");

    // This fills the tables of origins, forks, repositories and expired sessions.
    new.git(&["config", "--global", "lore.keepSessions", "7000"]);
    assert_eq!(new.sessions("index")["expired"], 1);
    for repo in [&new, &old] {
        assert_eq!(repo.hits("uploads", "message_id"), ids);
        assert_eq!(repo.hits("uploads", "text"), ["Why do uploads hang?"]);
        assert_eq!(repo.conversation("two"), ["user text: Raise it"]);
    }
    fork.user("[Request interrupted by user]").save();
    assert_eq!(old.sessions("index")["messages"], 1);
    old.sessions("forget one");
    assert_eq!(new.sessions("index")["messages"], 0);
    assert_eq!(new.hits("interrupted", "role"), ["system"]);
    assert_eq!(new.hits("uploads", "role"), [""; 0]);
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn every_json_field_of_the_release_is_printed_with_its_type() {
    let [released, current] = Version::BOTH.map(|version| {
        let repo = project(version);
        first_turn(Transcript::new(&repo, "one")).save();
        let session = json!({"source": "own", "session_id": "1", "messages": [{"role": "user", "text": "Hello"}]});
        json!({
            "index": repo.sessions("index"),
            "push": repo.run("git-lore", &["sessions", "push", "--json"], session.to_string()).success().json(),
            "search": repo.sessions("search timeout"),
            "sample": repo.sessions("sample ../home/.claude"),
            "forget": repo.sessions("forget one"),
        })
    });
    assert_eq!(lost_fields(&released, &current), [""; 0]);
}
