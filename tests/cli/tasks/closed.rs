//! A closed work item waits for nobody, until it is taken up again.

use serde_json::json;

use super::{plain_report, task};
use crate::world::Repo;

/// Whether the item is in the queue, in the counts and in the briefing. All must agree.
#[track_caller]
fn is_current(repo: &Repo) -> bool {
    let agent = repo.as_agent("scout");
    let own_status = agent.json(&["status"]);
    let briefing = agent.typed("context").success().stdout;
    let signs = [
        repo.json(&["review"]).to_string().contains("work:up"),
        repo.typed("approve --all-drafts --agent scout --dry-run")
            .success()
            .stdout
            .contains("work:up"),
        own_status["draft"] != 0,
        briefing.contains("Awaiting a person's review"),
        briefing.contains("Back off."),
        briefing.contains("Tried it."),
    ];
    assert!(signs.iter().all(|sign| *sign == signs[0]), "{signs:?}");
    signs[0]
}

fn with_item() -> Repo {
    let repo = Repo::project();
    let agent = repo.as_agent("scout");
    agent.lore(&["work", "start", "up", "--plan", "Back off."]).success();
    agent.lore(&["work", "log", "up", "Tried it."]).success();
    repo
}

#[test]
fn a_closed_item_leaves_the_queue_and_the_briefing_and_comes_back_when_taken_up() {
    for is_promoted in [false, true] {
        let repo = with_item();
        let agent = repo.as_agent("scout");
        agent.plan("up", &[task("a", "a", &[])]).success();
        agent.take("up");
        agent.report("up/a", &plain_report()).success();
        if is_promoted {
            repo.typed("promote --all").success();
        }
        let ways_back: [&dyn Fn(); 3] = [
            &|| drop(agent.typed("work start up").success()),
            &|| drop(agent.lore(&["work", "plan", "up", "Back off. Then jitter."]).success()),
            &|| drop(agent.plan("up", &[task("a", "a", &[])]).success()),
        ];
        for take_up in ways_back {
            assert!(is_current(&repo));
            agent.typed("work close up").success();
            assert!(!is_current(&repo));
            assert_eq!(repo.json(&["status"])["agents"], json!([]));
            repo.typed("approve --all-drafts").success().notes("there are no drafts");
            take_up();
        }
        assert!(is_current(&repo));
    }
}

#[test]
fn the_notes_of_a_closed_item_stay_readable() {
    let repo = Repo::project();
    let agent = repo.as_agent("scout");
    agent.lore(&["work", "start", "up", "--plan", "Back off."]).success();
    agent.typed("work close up").success();
    let lesson = agent.learn(&["work:up", "gotcha", "The mock ignores it."]);
    let expired = repo.json(&["gc", "--ttl-days", "0"]);
    assert_eq!(crate::shorthand::columns(&expired["claims"], "id"), [lesson]);
    agent.typed("work show up").says("[closed]").says("Back off.");
}

#[test]
fn the_count_of_work_to_promote_follows_a_close_among_many_agents() {
    let repo = with_item();
    for number in 0..5 {
        repo.as_agent(&format!("other{number}")).teach(&format!("note{number} gotcha Slow."));
    }
    let has_work = || repo.json(&["status"])["agents"].to_string().contains("scout");
    assert!(has_work());
    let closing = repo.as_agent("scout").json(&["work", "close", "up"])["commit"].take();
    assert!(!has_work());
    repo.lore(&["revert", closing.as_str().unwrap()]).success();
    assert!(has_work());
}
