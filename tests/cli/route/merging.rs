//! What the merge of a pull request does, in every kind of clone.

use super::{BURSTS, LIMITER, Project, back_to_main, id_of, is_clean, without};
use crate::shorthand::{columns, words};
use crate::world::Repo;

/// All that a reader gets of each accepted note.
fn served(clone: &Repo) -> Vec<String> {
    let shown = |id: String| {
        let page = clone.json(&["show", &id]);
        let note = columns(&page["claims"], "subject object freshness until");
        format!("{} {}", note[0], page["when"].as_str().unwrap_or("null"))
    };
    clone.ask("list --state active", "id").into_iter().map(shown).collect()
}

#[test]
fn the_file_alone_brings_a_note_whole_and_names_its_merge() {
    for (how, has_refs) in [("--squash", true), ("--no-ff", true), ("--squash", false)] {
        let project = Project::new();
        if !has_refs {
            project.origin.bare.git(&words("update-ref -d refs/lore/main"));
        }
        let cloud = project.throw_away("cloud");
        cloud.as_agent("bot").teach(&format!("{BURSTS} --until 2099-01-01"));
        cloud.as_agent("bot").teach("Python pattern Use-ruff. --file *.py");
        project.open(&cloud);
        assert_eq!(served(&project.clone("early")), [""; 0]);
        let merge = project.merge(how);

        let bob = project.clone("bob");
        assert_eq!(
            served(&bob),
            [
                "Bursts One-hundred-hits. fresh 2099-01-01 throttled",
                "Python Use-ruff. fresh null null"
            ]
        );
        let blame = bob.typed("blame Bursts").success();
        blame.says("agent bot").says(&format!("with the merge {}", &merge[..10]));
        bob.typed("export --check").success();
        assert!(is_clean(&bob));

        bob.write("lim.py", LIMITER.replace("100", "5"));
        bob.typed("verify --verbose").says("limit = 100").says("1 stale");
        bob.typed("revert --session bot").success();
        assert_eq!(served(&bob), [""; 0]);
    }
}

#[test]
fn the_writers_own_clone_has_one_accepted_note_and_nothing_to_do() {
    let project = Project::new();
    let ann = &project.ann;
    ann.git(&words("switch -qc work"));
    ann.as_agent("bot").teach(BURSTS);
    let merge = project.land(ann);
    assert_eq!(ann.as_agent("bot").ask("list", "subject state"), ["Bursts active"]);
    ann.typed("blame Bursts").says(&format!("with the merge {}", &merge[..10]));
    ann.typed("export --check").success();
    assert_eq!(ann.json(&["review"])["items"].as_array().unwrap().len(), 0);
}

#[test]
fn corrections_renewals_and_retractions_count_from_the_merge() {
    let changed = LIMITER.replace("100", "5");
    let steps = [
        (
            "supersede ID Five-hits. --file lim.py:3-4",
            vec!["Bursts Five-hits. fresh null throttled"],
        ),
        ("verify --accept ID", vec!["Bursts One-hundred-hits. fresh null throttled"]),
        ("retract ID", vec![]),
    ];
    for (step, expected) in steps {
        for is_throw_away in [true, false] {
            let project = Project::with_note();
            let bob = project.clone("bob");
            let author =
                if is_throw_away { project.throw_away("second") } else { project.ann.clone() };
            if !is_throw_away {
                back_to_main(&author);
                author.git(&words("switch -qc work"));
            }
            let id = id_of(&bob, "Bursts");
            author.write("lim.py", &changed);
            author.as_agent("fixer").typed(&step.replace("ID", &id)).success();
            project.open(&author);
            bob.typed("sync").success();
            assert_eq!(served(&bob), ["Bursts One-hundred-hits. fresh null throttled"]);
            project.check().success();

            project.merge("--squash");
            back_to_main(&bob);
            back_to_main(&project.ann);
            for clone in [&bob, &project.ann, &project.throw_away("late")] {
                assert_eq!(served(clone), expected, "{step} in {}", clone.dir.display());
            }
            bob.typed("export --check").success();
        }
    }
}

#[test]
fn what_a_reviewer_leaves_in_the_entry_is_what_is_accepted() {
    for is_throw_away in [true, false] {
        let project = Project::new();
        let author = if is_throw_away { project.throw_away("cloud") } else { project.ann.clone() };
        author.git(&words("switch -qc work"));
        author.as_agent("bot").teach(&format!("{BURSTS} --until 2099-01-01"));
        author.as_agent("bot").teach("Typo gotcha Teh-text. --file lim.py:1");
        project.open(&author);
        project.review(|text| {
            let text = text.replace("throttled", "refused").replace("Teh", "The");
            text.replace("  * _Until:_ 2099-01-01\n", "")
        });
        project.merge("--squash");
        back_to_main(&project.ann);
        for clone in [&project.ann, &project.clone("bob")] {
            let expected =
                ["Bursts One-hundred-hits. fresh null refused", "Typo The-text. fresh null null"];
            assert_eq!(served(clone), expected);
            clone.typed("revert --session bot").success();
            assert_eq!(served(clone), [""; 0]);
        }
    }
}

#[test]
fn deleting_an_entry_rejects_it_for_its_own_agent_too() {
    for (how, keeps_another) in [("--squash", true), ("--squash", false), ("--no-ff", false)] {
        let project = Project::new();
        let ann = &project.ann;
        ann.git(&words("switch -qc pr"));
        let bot = ann.as_agent("bot");
        if keeps_another {
            bot.teach("Kept gotcha Text");
        } else {
            ann.write("new.py", "pass\n");
        }
        bot.teach(BURSTS);
        project.open(ann);
        project.review(|text| without(&text, "Bursts"));
        project.merge(how);
        back_to_main(ann);
        let expected = if keeps_another { vec!["Kept"] } else { vec![] };
        assert_eq!(bot.ask("list", "subject"), expected, "{how}");
    }
}

#[test]
fn a_deleted_entry_is_rejected_after_a_squash_though_its_branch_is_gone() {
    for is_agent in [true, false] {
        let project = Project::new();
        let ann = &project.ann;
        let writer = if is_agent { ann.as_agent("bot") } else { ann.clone() };
        ann.write("lim.py", format!("{LIMITER}# More.\n"));
        writer.teach(BURSTS);
        ann.git(&words("switch -qc pr"));
        project.open(ann);
        project.review(|text| without(&text, "Bursts"));
        project.merge("--squash");
        for line in ["switch -q main", "pull -qp", "branch -qD pr"] {
            ann.git(&words(line));
        }
        assert!(writer.ask("list", "subject").is_empty(), "agent: {is_agent}");
        ann.typed("sync").success();
        assert!(project.clone("bob").ask("list", "subject").is_empty(), "agent: {is_agent}");
    }
}

#[test]
fn a_branch_keeps_its_notes_when_the_one_below_it_is_squashed() {
    let project = Project::new();
    let ann = &project.ann;
    ann.git(&words("switch -qc pr"));
    ann.teach("Lower gotcha Text");
    project.open(ann);
    ann.git(&words("switch -qc upper"));
    ann.write("new.py", "pass\n");
    ann.teach("Upper gotcha Text");
    ann.as_agent("bot").teach(BURSTS);
    ann.commit_all("More work");
    ann.git(&words("push -q origin upper"));
    project.merge("--squash");
    back_to_main(ann);
    assert_eq!(ann.as_agent("bot").ask("list", "subject"), ["Bursts", "Lower", "Upper"]);
}

#[test]
fn a_proposal_needs_a_person_only_once_its_pull_request_is_closed() {
    let project = Project::new();
    let ann = &project.ann;
    let bot = ann.as_agent("bot");
    ann.git(&words("switch -qc pr"));
    bot.teach(BURSTS);
    assert!(!bot.typed("context").success().stdout.contains("Awaiting"));
    project.open(ann);
    assert!(!ann.typed("status").success().stdout.contains("to do"));
    for line in ["switch -q main", "branch -qD pr", "push -q origin :pr"] {
        ann.git(&words(line));
    }
    ann.typed("status").success().says("1 draft to approve or reject");
}

#[test]
fn a_rule_that_is_shared_without_a_moment_says_who_will_hear_it() {
    let project = Project::new();
    let bot = project.ann.as_agent("bot");
    let rule = "Always add a line to the changelog when a change is visible to users.";
    let write = ["write", "Changelog", "convention", rule, "--told", "--shared"];
    bot.lore(&write).success().notes("only when a prompt");
    let timed = bot.lore(&[&write[..], &["--on", "finish"]].concat()).success();
    assert!(!timed.stderr.contains("only when a prompt"));
}

#[test]
fn an_open_pull_request_keeps_its_proposal_while_another_is_merged() {
    let project = Project::new();
    let ann = &project.ann;
    ann.git(&words("switch -qc slow"));
    ann.write("new.py", "pass\n");
    ann.as_agent("bot").teach(BURSTS);
    ann.commit_all("Slow work");
    ann.git(&words("push -q origin slow"));
    ann.git(&words("switch -qc quick main"));
    ann.as_agent("bot").teach("Quick pattern Text");
    project.land(ann);
    assert_eq!(ann.as_agent("bot").ask("list", "subject state"), ["Bursts draft", "Quick active"]);
}

#[test]
fn two_entries_for_one_place_merge_in_a_clone_without_the_program() {
    for command in ["merge", "rebase"] {
        let project = Project::new();
        let [first, second] = ["first", "second"].map(|name| {
            let clone = project.clone(name);
            clone.git(&["switch", "-qc", name]);
            clone.as_agent("bot").teach(&format!("{name} gotcha Text --file lim.py:3 --when same"));
            clone
        });
        project.land(&first);
        second.commit_all("Work");
        second.git(&words("fetch -q"));
        second.git(&[command, "-q", "origin/main"]);
        second.git(&words("push -q origin HEAD:main"));
        let expected = ["first Text fresh null same", "second Text fresh null same"];
        assert_eq!(served(&project.clone("bob")), expected);
    }
}

#[test]
fn a_formatter_changes_no_note() {
    let project = Project::with_note();
    let bob = project.clone("bob");
    let before = served(&bob);
    let text = bob
        .read(".lore.md")
        .replace("\n* **", "\n\n- **")
        .replace("  * _When:_ ", "    - *When:*\n      ");
    bob.write(
        ".lore.md",
        text.replace("  * _Cites:_", "    - *Cites:*")
            .replace("\n<!-- git", "\n\n<!-- git")
            .replace('\n', "\r\n"),
    );
    assert_eq!(bob.json(&["import"])["commit"], serde_json::Value::Null);
    bob.typed("export --check").success();
    assert_eq!(served(&bob), before);
}

#[test]
fn an_entry_that_a_squash_left_behind_is_barred_to_agents_but_not_to_a_merge() {
    let project = Project::new();
    let ann = &project.ann;
    let bot = ann.as_agent("bot");
    ann.git(&words("switch -qc pr"));
    bot.teach(BURSTS);
    bot.teach("Kept gotcha Text");
    let with_both = ann.read(".lore.md");
    project.open(ann);
    project.review(|text| without(&text, "Bursts"));
    project.merge("--squash");
    back_to_main(ann);
    ann.git(&words("switch -qc again"));
    for agent in [&bot, &ann.as_agent("other")] {
        agent.typed(&format!("write {BURSTS}")).exits(1).notes("merged without it");
    }
    assert!(is_clean(ann));

    ann.write(".lore.md", with_both);
    project.land(ann);
    assert_eq!(bot.ask("list", "subject state"), ["Bursts active", "Kept active"]);
}
