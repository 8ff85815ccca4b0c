//! Purges and credentials in a team where the versions judge them differently.

use super::Version::{Current, Release};
use crate::credentials::random_value;
use crate::origin::Origin;
use crate::world::Repo;

/// A remote, a clone with this version, and one with the release.
fn team() -> (Origin, Repo, Repo) {
    let (origin, new) = Origin::start();
    let old = Release.at(&origin.plain_clone("old", &[]));
    old.typed("init").success();
    (origin, Current.at(&new), old)
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn a_sync_removes_purged_text_that_the_release_has_sent_back() {
    let (origin, new, old) = team();
    new.teach("door opens_with knocking");
    let (first, second) =
        (new.teach("door opens_with sesame-one"), new.teach("gate opens_with sesame-two"));
    new.sync();
    old.sync();
    new.lore(&["purge", "--yes", &first]).success();
    old.lore(&["purge", "--yes", &second]).success();

    new.sync();
    assert!(!origin.serves("sesame"));
    new.teach("server port 3000");
    new.sync();
    for clone in [Release.at(&origin.plain_clone("late", &[])), new] {
        clone.sync();
        assert_eq!(clone.ask("list --all", "object state"), ["knocking superseded", "3000 active"]);
    }
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn a_value_that_the_release_brought_back_before_its_purge_stays_live() {
    let (_origin, new, old) = team();
    new.teach("door opens_with knocking");
    let leaked = new.teach("door opens_with sesame");
    new.sync();
    old.sync();
    old.typed("revert main").success();
    old.lore(&["purge", "--yes", &leaked]).success();
    for clone in [new, old] {
        clone.sync();
        assert_eq!(clone.live(), ["door opens_with knocking active"]);
    }
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn what_only_todays_rules_call_a_credential_arrives_with_a_warning() {
    let (_origin, new, old) = team();
    old.learn(&["prod db", "password", &random_value()]);
    old.sync();
    new.sync().notes("git lore purge");
    assert_eq!(new.live(), old.live());
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn only_a_person_can_stop_the_sync_of_the_release_and_is_warned() {
    let (_origin, new, old) = team();
    let placeholder = format!("Put sk-ant-api03-{} in .env", "x".repeat(24));
    new.as_agent("scout").learn(&["env", "note", &placeholder]);
    new.typed("sync --agent scout").success();
    old.sync();

    new.typed("promote scout").success().notes("0.1.0");
    new.sync();
    old.typed("sync").explains("credential");
    Current.at(&old).sync();
    assert_eq!(old.live(), new.live());
}
