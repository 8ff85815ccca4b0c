//! A note changes in memory while a pull request corrects its text.

use super::{Project, back_to_main, id_of};
use crate::shorthand::words;
use crate::world::Repo;

/// Bob's open pull request, and Ann's change to the same note, which the team has.
fn overtaken(is_throw_away: bool, bobs_flags: &str) -> Project {
    let project = Project::new();
    let ann = &project.ann;
    ann.git(&words("switch -qc first"));
    ann.teach("Bursts gotcha Old-text --file lim.py:1 --on command:one --when first");
    project.land(ann);
    let id = id_of(ann, "Bursts");
    let bob = project.clone("bob");
    if !is_throw_away {
        bob.typed("init").success();
    }
    bob.git(&words("switch -qc work"));
    bob.as_agent("bot").change(format!("supersede {id} New-text {bobs_flags}").trim());
    project.open(&bob);
    ann.change(&format!(
        "supersede {id} Old-text --file lim.py:3 --on command:two --when second --until 2099-01-01"
    ));
    ann.typed("sync").success();
    project
}

fn assert_has(clone: &Repo, parts: &[&str]) {
    assert_eq!(clone.live(), ["Bursts gotcha New-text active"]);
    let mut page = clone.typed(&format!("show {}", id_of(clone, "Bursts"))).success();
    for part in parts {
        page = page.says(part);
    }
}

#[test]
fn a_merged_correction_keeps_what_it_did_not_name() {
    let parts = ["command:two", "second", "lim.py:3", "2099-01-01"];
    for (how, is_throw_away) in [("--squash", false), ("--no-ff", false), ("--squash", true)] {
        let project = overtaken(is_throw_away, "");
        let ann = &project.ann;
        project.merge(how);
        back_to_main(ann);
        assert_has(ann, &parts);
        assert_has(&project.clone("early"), &parts);
        ann.typed("sync").success();
        assert_has(&project.clone("late"), &parts);

        ann.git(&words("switch -qc next"));
        ann.teach("Other gotcha Text");
        assert!(ann.read(".lore.md").contains("command:two"));
    }
}

#[test]
fn what_a_merged_correction_names_is_as_its_reviewer_saw_it() {
    let project = overtaken(false, "--on command:six");
    project.merge("--squash");
    back_to_main(&project.ann);
    assert_has(&project.ann, &["command:six", "second"]);
}
