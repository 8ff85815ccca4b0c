//! Changes that a later pull request takes back, or builds on.

use super::{BURSTS, LIMITER, Project, back_to_main, id_of, without};
use crate::review::review;
use crate::shorthand::words;
use crate::world::Repo;

impl Project {
    /// What a host's revert button does to the last merge.
    fn revert_last_merge(&self) {
        self.host.git(&words("revert --no-edit HEAD"));
        self.host.git(&words("push -q origin HEAD:main"));
    }

    /// Ann's clone, with the note, on a new branch.
    fn at_work(&self) -> &Repo {
        back_to_main(&self.ann);
        self.ann.git(&words("switch -qC work"));
        &self.ann
    }
}

fn active(clone: &Repo) -> Vec<String> {
    back_to_main(clone);
    clone.ask("list --state active", "object freshness")
}

const NOTE: &str = "One-hundred-hits. fresh";

#[test]
fn a_pull_request_that_lands_again_brings_its_note_again() {
    let project = Project::new();
    let bob = project.clone("bob");
    project.at_work().as_agent("bot").teach(BURSTS);
    project.land(&project.ann);
    for expected in [&[][..], &[NOTE]] {
        project.revert_last_merge();
        for clone in [&project.ann, &bob] {
            assert_eq!(active(clone), expected);
        }
        project.ann.typed("sync").success();
    }
    assert_eq!(active(&project.clone("late")), [NOTE]);
    bob.change("revert --session bot");
    assert_eq!(bob.live(), [""; 0]);
}

#[test]
fn a_merged_retraction_is_undone_by_git_or_with_its_session() {
    for (is_by_agent, is_by_git) in [(true, true), (false, true), (true, false)] {
        let project = Project::with_note();
        let ann = project.at_work();
        let retractor = if is_by_agent { ann.as_agent("hasty") } else { ann.clone() };
        retractor.change(&format!("retract {}", id_of(ann, "Bursts")));
        project.land(ann);
        assert_eq!(active(ann), [""; 0]);
        if is_by_git {
            project.revert_last_merge();
        } else {
            project.at_work().change("revert --session hasty");
            project.land(ann);
        }
        for clone in [ann, &project.clone("late")] {
            assert_eq!(active(clone), [NOTE], "{is_by_agent} {is_by_git}");
        }
    }
}

#[test]
fn an_entry_that_came_back_does_not_outlast_a_later_retraction() {
    let project = Project::with_note();
    project.revert_last_merge();
    project.revert_last_merge();
    let ann = project.at_work();
    ann.change(&format!("retract {}", id_of(ann, "Bursts")));
    ann.typed("sync").success();
    assert_eq!(active(&project.clone("late")), [""; 0]);
}

#[test]
fn an_agent_follows_the_code_there_and_back() {
    let project = Project::with_note();
    for (limit, text) in [("5", "Five-hits."), ("100", "One-hundred-hits.")] {
        let ann = project.at_work();
        let id = id_of(ann, "Bursts");
        ann.write("lim.py", LIMITER.replace("100", limit));
        ann.as_agent("fixer").change(&format!("supersede {id} {text} --file lim.py:3-4"));
        project.land(ann);
        for clone in [ann, &project.clone(limit)] {
            assert_eq!(active(clone), [format!("{text} fresh")]);
        }
    }
}

#[test]
fn a_stacked_pull_request_corrects_the_note_of_the_one_below() {
    let project = Project::new();
    let ann = project.at_work();
    let bot = ann.as_agent("bot");
    bot.teach("Cache gotcha alpha");
    project.open(ann);
    bot.teach("Cache gotcha beta");
    ann.commit_all("Correct it");
    project.merge("--squash");
    ann.git(&words("fetch -q"));
    bot.typed("list").success();
    ann.git(&words("rebase -q origin/main"));
    project.land(ann);
    assert_eq!(bot.live(), ["Cache gotcha beta active"]);
}

#[test]
fn a_correction_that_was_merged_and_taken_back_meanwhile_is_no_draft() {
    let project = Project::with_note();
    let bot = project.at_work().as_agent("fixer");
    bot.change(&format!("supersede {} Wrong", id_of(&bot, "Bursts")));
    project.open(&project.ann);
    project.merge("--squash");
    project.revert_last_merge();
    back_to_main(&project.ann);
    assert_eq!(bot.live(), ["Bursts gotcha One-hundred-hits. active"]);
}

#[test]
fn two_texts_for_one_title_fail_the_check_after_a_merge_by_lines() {
    let project = Project::new();
    let [first, second] = ["first", "second"].map(|name| {
        let clone = project.throw_away(name);
        clone.as_agent(name).teach(&format!("Cache gotcha {name}"));
        clone
    });
    project.open(&first);
    project.merge("--squash");
    second.commit_all("Work");
    second.git(&words("pull -q --rebase origin main"));
    project.open(&second);
    project.check().exits(3).notes("two texts");
}

#[test]
fn a_verdict_in_review_and_a_shared_note_change_the_file() {
    let project = Project::with_note();
    let bob = project.clone("bob");
    bob.git(&words("switch -qc work"));
    let id = bob.as_agent("bot").teach("Changelog preference Always --told");
    bob.change(&format!("approve {id}"));
    bob.write("lim.py", LIMITER.replace("100", "5"));
    review(&bob, "r\nwhy\n").success();
    project.land(&bob);
    assert_eq!(active(&project.ann), ["Always unanchored"]);
}

#[test]
fn a_note_of_a_branch_that_was_given_up_can_be_written_on_another() {
    let project = Project::new();
    let ann = project.at_work();
    let bot = ann.as_agent("bot");
    bot.teach(BURSTS);
    ann.git(&words("switch -qf main"));
    ann.git(&words("switch -qc other"));
    bot.typed(&format!("write {BURSTS}")).success();
    project.land(ann);
    assert_eq!(active(ann), [NOTE]);
}

#[test]
fn a_persons_note_that_was_taken_out_of_the_file_stays_in_the_clone() {
    let project = Project::new();
    let ann = project.at_work();
    ann.teach("Private gotcha MARK");
    ann.teach(BURSTS);
    ann.write(".lore.md", without(&ann.read(".lore.md"), "Private"));
    project.land(ann);
    ann.typed("sync").success();
    assert!(!project.origin.serves("MARK"));
    assert_eq!(active(&project.clone("bob")), [NOTE]);
}

#[test]
fn a_fork_takes_the_notes_that_it_pulls_from_upstream() {
    let project = Project::new();
    let world = &project.host;
    world.git(&["clone", "-q", "--bare", project.origin.bare.dir.to_str().unwrap(), "../fork.git"]);
    world.git(&words("clone -q ../fork.git ../fork"));
    let fork = world.in_dir("../fork");
    fork.git(&["remote", "add", "upstream", project.origin.bare.dir.to_str().unwrap()]);
    project.at_work().as_agent("bot").teach(BURSTS);
    project.land(&project.ann);
    fork.git(&words("pull -q upstream main"));
    assert_eq!(fork.ask("list", "object freshness"), [NOTE]);
}

#[test]
fn a_change_of_spacing_does_not_deal_with_a_stale_note() {
    let project = Project::new();
    let ann = project.at_work();
    ann.learn(&["Bursts", "gotcha", "It is 100.", "--file", "lim.py:3"]);
    project.land(ann);
    project.at_work().write(".lore.md", ann.read(".lore.md").replace("It is", "It  is"));
    ann.write("lim.py", LIMITER.replace("100", "5"));
    project.open(ann);
    project.check().exits(3).says("Bursts");
}
