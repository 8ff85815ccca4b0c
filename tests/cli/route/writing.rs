//! What a write does to the work tree.

use serde_json::json;

use super::{BURSTS, LIMITER, Project, back_to_main, id_of, is_clean};
use crate::hook::{told, tool};
use crate::mcp::Client;
use crate::origin::Origin;
use crate::review::queue;
use crate::shorthand::words;
use crate::world::World;

#[test]
fn an_entry_shows_the_reviewer_all_that_agents_will_get() {
    let Project { ann, .. } = Project::new();
    ann.git(&words("switch -qc work"));
    ann.as_agent("bot")
        .teach(&format!("{BURSTS} --file lim.py#allow --until 2099-01-01 --falsifier no-429"));
    insta::assert_snapshot!(ann.git(&words("diff -U0")).lines().skip(5).collect::<Vec<_>>().join("\n"), @r#"
    +<!-- lore:f065a33a-ec81-8213-a9fb-5eab17c64b1b -->
    +* **Bursts**: One-hundred-hits.
    +  * _When:_ throttled
    +  * _Cites:_ `lim.py:3-4`
    +  * _Cites:_ `lim.py#allow`
    +  * _Until:_ 2099-01-01
    +  * _Wrong if:_ no-429
    +<!-- git-lore: {"id":"d914adf3","agent":"bot","session":"bot","hashes":{"lim.py#allow":"symbol=1-4 lines=4:9b296db5d7cd27fe77d04010ef9fcdfc shape=1:24:394c8076712b2bf:fcdda76a:0:d","lim.py:3-4":"lines=2:87e312a9405c75f38bbe413e3ddaaec7 shape=1:11:c7dde4ea828a5b13:afb85197:0:d"}} -->
    +
    "#);
}

#[test]
fn a_clean_default_branch_stays_clean_and_the_note_joins_the_next_change() {
    let Project { ann, .. } = Project::new();
    let bot = ann.as_agent("bot");
    bot.typed(&format!("write {BURSTS}")).success().notes("joins it with your next change");
    ann.teach("Deploys decision On-Tuesdays.");
    ann.write("scratch.txt", "untracked\n");
    let edit = tool("PostToolUse", "Edit", json!({"file_path": ann.dir.join("lim.py")}));
    told(&ann, "claude-code", edit.clone());
    assert_eq!(ann.git(&words("status --porcelain")), "?? scratch.txt");

    ann.write("lim.py", format!("# Limits\n{LIMITER}"));
    assert!(told(&ann, "claude-code", edit).contains("now in .lore.md"));
    let file = ann.read(".lore.md");
    assert!(file.contains("**Bursts**") && file.contains("**Deploys**"), "{file}");
}

#[test]
fn a_discarded_or_stashed_entry_loses_no_note_and_stays_away() {
    let Project { ann, origin, .. } = Project::new();
    ann.git(&words("switch -qc work"));
    let bot = ann.as_agent("bot");
    bot.teach("Discarded gotcha MARK");
    ann.git(&words("checkout -q .lore.md"));
    bot.teach("Kept gotcha Text");
    ann.commit_all("Work");
    ann.git(&words("push -q origin work"));
    assert!(!origin.serves("MARK"));
    assert_eq!(bot.ask("search Discarded", "object"), ["MARK"]);
    ann.typed("propose --again").success().says("Added 1 entry");
    assert!(ann.read(".lore.md").contains("MARK"));
}

#[test]
fn a_diff_holds_only_what_this_clone_learned() {
    let project = Project::with_note();
    let bob = project.clone("bob");
    project.ann.teach("Unexported decision Text");
    project.ann.typed("sync").success();
    bob.git(&words("switch -qc work"));
    bob.write("lim.py", format!("# Moved\n\n{LIMITER}"));
    bob.commit_all("Move");
    Client::new(&bob)
        .call("memory_write", json!({"subject": "New", "predicate": "pattern", "object": "Text"}));
    let diff = bob.git(&words("diff -U0"));
    assert!(
        diff.contains("**New**") && !diff.contains("Unexported") && !diff.contains("Bursts"),
        "{diff}"
    );
}

#[test]
fn personal_notes_background_work_and_the_setting_leave_the_file_alone() {
    let Project { ann, .. } = Project::new();
    ann.git(&words("switch -qc work"));
    let bot = ann.as_agent("bot");
    bot.teach("Fridays preference Text --told");
    for line in ["ingest", "work start item --plan Text", "sync", "write Dry gotcha Text --dry-run"]
    {
        bot.typed(line).success();
    }
    ann.git(&words("config lore.autoPropose false"));
    bot.teach(BURSTS);
    assert!(is_clean(&ann));
}

#[test]
fn taking_a_correction_back_restores_the_file() {
    let project = Project::with_note();
    let bob = project.clone("bob");
    bob.git(&words("switch -qc work"));
    let bot = bob.as_agent("fixer");
    let draft = bot.ask(&format!("supersede {} Wrong", id_of(&bob, "Bursts")), "id").remove(0);
    assert!(!bob.read(".lore.md").contains("One-hundred"));
    bot.typed(&format!("retract {draft}")).success();
    assert_eq!(bob.git(&["diff"]), "");
    bot.teach("Other pattern Text");
    bob.typed("revert --session fixer").success();
    assert_eq!(bob.git(&["diff"]), "");
}

#[test]
fn agents_that_write_at_once_each_get_their_entry() {
    let Project { ann, .. } = Project::new();
    ann.git(&words("switch -qc work"));
    std::thread::scope(|scope| {
        for number in 0..6 {
            let agent = ann.as_agent(&format!("bot{number}"));
            scope.spawn(move || agent.teach(&format!("Note{number} gotcha Text")));
        }
    });
    assert_eq!(ann.read(".lore.md").matches("**Note").count(), 6);
}

#[test]
fn a_file_with_a_conflict_is_left_alone_until_it_is_mended() {
    let Project { ann, .. } = Project::new();
    ann.git(&words("switch -qc work"));
    let sound = ann.read(".lore.md");
    ann.write(".lore.md", format!("<<<<<<< ours\n{sound}"));
    ann.as_agent("bot").typed(&format!("write {BURSTS}")).success().notes("conflict markers");
    ann.write(".lore.md", sound);
    ann.teach("Next gotcha Text");
    assert!(ann.read(".lore.md").contains("**Bursts**"));
}

#[test]
fn removing_the_set_up_gives_back_the_project_and_keeps_the_notes() {
    let origin = Origin::without_memory(World::new());
    let ann = origin.plain_clone("ann", &[]);
    ann.write(".gitattributes", "*.png binary");
    ann.commit_all("Start");
    let config = ann.read(".git/config");
    ann.typed("setup claude-code").success();
    ann.typed("setup claude-code").success().says("in place already");
    ann.typed("setup --remove").success();
    assert!(is_clean(&ann) && !ann.has(".git/hooks/pre-push"));
    assert_eq!(ann.read(".git/config"), config);

    let project = Project::with_note();
    back_to_main(&project.ann);
    project.ann.typed("setup --remove").success().notes(".lore.md stays");
    assert_eq!(project.ann.ask("list", "subject"), ["Bursts"]);
}

#[test]
fn promoting_still_takes_a_note_to_the_team_ahead_of_its_branch() {
    let project = Project::new();
    let ann = &project.ann;
    ann.git(&words("switch -qc work"));
    let bot = ann.as_agent("bot");
    bot.teach("Dropped gotcha MARK");
    ann.git(&words("checkout -q .lore.md"));
    bot.teach(BURSTS);
    assert_eq!(queue(ann, &[]), [""; 0]);
    ann.typed("promote bot").success();
    ann.typed("sync").success();
    assert!(!project.origin.serves("MARK"));

    let bob = project.clone("bob");
    assert_eq!(queue(&bob, &[]), ["draft One-hundred-hits."]);
    bob.change("approve --all-drafts");
    assert_eq!(bob.ask("list", "subject state"), ["Bursts active"]);
}

#[test]
fn a_change_that_no_entry_would_show_waits_for_nothing() {
    let Project { ann, .. } = Project::new();
    let id = ann.teach("Typo gotcha Text");
    assert_eq!(ann.typed(&format!("retract {id}")).success().stderr, "");
}

#[test]
fn nobody_is_asked_to_promote_what_rides_in_the_file_until_its_branch_is_given_up() {
    let project = Project::with_note();
    let ann = &project.ann.days_ago(0);
    back_to_main(ann);
    let bot = ann.as_agent("fixer");
    let asks = || ann.typed("status").success().stdout.contains("For you to do");
    bot.teach("Gone gotcha Text");
    ann.typed("status").says("1 note will join .lore.md");
    assert!(!asks());

    ann.git(&words("switch -qc work"));
    ann.write("lim.py", LIMITER.replace("100", "5"));
    let id = ann.ask("list", "id").remove(0);
    for step in ["verify --accept", "retract"] {
        bot.change(&format!("{step} {id}"));
        ann.commit_all("Work");
        let push = ann.run("git", &words("push -q origin work"), "").success();
        assert!(!push.stderr.contains("in this clone"), "{push}");
        assert_eq!(ann.json(&["status"])["agents"], json!([]));
        assert!(!asks());
    }
    ann.git(&words("switch -q main"));
    assert!(!asks());
    ann.git(&words("branch -qD work"));
    ann.typed("status").says("git lore promote fixer");
}

#[test]
fn a_note_that_a_person_keeps_gets_its_entry_back() {
    let project = Project::with_note();
    let ann = &project.ann;
    back_to_main(ann);
    ann.git(&words("switch -qc work"));
    let before = ann.read(".lore.md");
    let id = ann.ask("list", "id").remove(0);
    ann.as_agent("fixer").change(&format!("retract {id}"));
    assert!(!ann.read(".lore.md").contains("Bursts"));
    crate::review::review(ann, "r\n").success();
    assert_eq!(ann.read(".lore.md"), before);
}

#[test]
fn a_waiting_note_that_a_person_edits_joins_the_file_as_edited() {
    let Project { ann, .. } = Project::new();
    ann.as_agent("scout").teach("Tabs gotcha Guess");
    crate::review::review(&crate::review::writing(&ann, "Better"), "e\n").success();
    ann.git(&words("switch -qc work"));
    ann.as_agent("scout").teach("Other gotcha Text");
    let file = ann.read(".lore.md");
    assert!(file.contains("**Tabs**: Better") && !file.contains("Guess"), "{file}");
}

#[test]
fn waiting_notes_that_disagree_are_left_to_a_person() {
    let Project { ann, .. } = Project::new();
    ann.as_agent("one").teach("Runner gotcha Jest");
    ann.as_agent("two").teach("Runner gotcha Vitest");
    ann.git(&words("switch -qc work"));
    ann.as_agent("three").teach("Other gotcha Text");
    assert!(!ann.read(".lore.md").contains("Runner"));
    assert_eq!(ann.json(&["review"])["items"][0]["kind"], "conflict");
    ann.typed("status").says("For you to do");
}
