//! Memory that the release made, opened by this version.

use super::Version::{Current, Release};
use super::json::assert_same;
use super::{project, released_file};
use crate::shorthand::words;
use crate::world::World;

#[test]
#[ignore = "needs a release; run .ci/released"]
fn a_store_with_every_kind_of_event_opens_whole() {
    let place = World::new().dir("made");
    let (script, program) = (released_file("fixtures/make-format-1.sh"), Release.program());
    place.run("bash", &[&script, program.to_str().unwrap(), "."], "").success();
    place.plain("clone -q -b main format-1.bundle clone");
    let clone = place.in_dir("clone");
    clone.plain("fetch -q origin refs/lore/*:refs/lore/*");
    clone.plain("remote remove origin");
    let refs = clone.all_refs();
    for line in [
        "list --all",
        "list --all --all-agents",
        "blame server",
        "blame database",
        "log",
        "status",
        "fsck",
    ] {
        assert_same(&Release.at(&clone).json(&words(line)), &Current.at(&clone).json(&words(line)));
    }
    assert!(clone.live().contains(&"server port 3000 active".to_owned()));
    assert_eq!(clone.all_refs(), refs);
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn the_global_store_and_what_a_clone_keeps_to_itself_carry_over() {
    let old = project(Release);
    let new = Current.at(&old);
    old.teach("--global commits are small");
    old.teach("server port 3000");
    old.typed("allow true").success();
    old.typed("search kubernetes").success();

    assert_eq!(new.json(&["wanted"])["searches"][0]["query"], "kubernetes");
    new.as_agent("scout").teach("server starts yes --test true");
    new.teach("--global subjects are imperative");
    for repo in [&old, &new] {
        assert_eq!(
            repo.ask("list --global", "subject object"),
            ["commits small", "subjects imperative"]
        );
        assert_eq!(repo.ask("list --agent scout", "object tier"), ["3000 2", "yes 0"]);
    }
}
