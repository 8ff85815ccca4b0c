//! A note is retracted away from the branch that has its entry.

use super::{BURSTS, Project, back_to_main, id_of};
use crate::shorthand::words;
use crate::world::Repo;

/// The entry is committed on `work`, which is checked out again.
fn retract_from_main(project: &Project, writer: &Repo, retractor: &Repo) {
    let ann = &project.ann;
    ann.git(&words("switch -qc work"));
    let id = writer.teach("Withdrawn gotcha MARK");
    ann.commit_all("Work");
    ann.git(&words("switch -q main"));
    retractor.change(&format!("retract {id}"));
    ann.git(&words("switch -q work"));
}

#[test]
fn the_next_write_on_its_branch_takes_the_entry_out() {
    for (is_agents, is_by_agent) in [(true, false), (true, true), (false, false)] {
        let project = Project::new();
        let ann = &project.ann;
        let bot = ann.as_agent("bot");
        let retractor = if is_by_agent { &bot } else { ann };
        retract_from_main(&project, if is_agents { &bot } else { ann }, retractor);
        bot.typed("status").success().notes("has been retracted");
        bot.typed("import --check").exits(3).notes("Withdrawn");
        bot.typed(&format!("write {BURSTS}")).success().notes("leaves .lore.md");
        ann.typed("import --check").success();
        project.land(ann);
        ann.typed("sync").success();
        assert!(!project.origin.serves("MARK"));
        assert_eq!(project.clone("bob").ask("list", "subject"), ["Bursts"]);
    }
}

#[test]
fn an_entry_that_is_pushed_all_the_same_fails_its_check_and_is_not_accepted() {
    let project = Project::new();
    let ann = &project.ann;
    retract_from_main(&project, &ann.as_agent("bot"), ann);
    ann.run("git", &words("push origin HEAD:pr"), "").success().notes("has been retracted");
    project.check().exits(3).notes("Withdrawn");
    project.merge("--squash");
    let bob = project.clone("bob");
    bob.typed("list").success().notes("stays so");
    assert_eq!(bob.live(), [""; 0]);
    bob.typed("import --check").success();
}

#[test]
fn a_retracted_correction_gives_the_entry_its_old_text() {
    let project = Project::with_note();
    let ann = &project.ann;
    back_to_main(ann);
    let before = ann.read(".lore.md");
    ann.git(&words("switch -qc work"));
    let bot = ann.as_agent("bot");
    bot.change(&format!("supersede {} Wrong", id_of(ann, "Bursts")));
    ann.commit_all("Work");
    ann.git(&words("switch -q main"));
    ann.change(&format!("retract {}", ann.ask("list --state draft", "id")[0]));
    ann.git(&words("switch -q work"));
    ann.typed("propose").success();
    assert_eq!(ann.read(".lore.md"), before);
}

#[test]
fn a_pull_request_may_still_revert_a_merged_retraction() {
    let project = Project::with_note();
    let ann = &project.ann;
    back_to_main(ann);
    ann.git(&words("switch -qc work"));
    ann.change(&format!("retract {}", id_of(ann, "Bursts")));
    project.land(ann);
    ann.git(&words("switch -qc again"));
    ann.git(&words("revert --no-edit HEAD"));
    ann.teach("Other gotcha Text");
    assert!(ann.read(".lore.md").contains("Bursts"));
    project.open(ann);
    project.check().success();
}

#[test]
fn a_waiting_note_that_holds_a_purged_secret_gets_no_entry() {
    let project = Project::new();
    let ann = &project.ann;
    let id = ann.learn(&["Door", "gotcha", "The PIN is 49217733."]);
    ann.learn(&["Shed", "gotcha", "It takes 49217733 too."]);
    ann.lore(&["purge", &id, "--yes"]).success();
    ann.plain("switch -qc work");
    ann.teach("Lift gotcha Slow");
    let file = ann.read(".lore.md");
    assert!(file.contains("Slow") && !file.contains("49217733"), "{file}");
    ann.typed("export").success();
    assert!(!ann.read(".lore.md").contains("49217733"));
}
