//! The judge's gates. The judges here are scripts, so nothing tests a prompt or a model.

use serde_json::json;

use crate::curate::script;
use crate::review::review;
use crate::shorthand::columns;
use crate::world::Repo;

/// For claims of one number each: it confirms one whose number the code has, or with `yes` any.
const COMPARER: &str = r#"awk -v always="$1" '
    function end() { if (n) out = out (n > 1 ? "," : "") "{\"case\":" n ",\"verdict\":\"" (always ? always : found ? "yes" : "no") "\",\"quote\":\"" line "\"}" }
    /^## Case/ { end(); n = $3; found = 0 }
    /^Note:/ { value = $NF }
    /^limit/ { line = $0; if ($NF == value) found = 1 }
    END { end(); print "{\"verdicts\":[" out "]}" }'
"#;

fn with_limits() -> Repo {
    let repo = Repo::project();
    repo.write(
        "limits.txt",
        (0..25).map(|n| format!("limit{n} = {}\n", 500 + n)).collect::<String>(),
    );
    repo.commit_all("Add limits");
    let claim = |n: usize| json!({"subject": format!("limit{n}"), "predicate": "is", "object": (500 + n).to_string(), "files": [format!("limits.txt:{}", n + 1)]});
    repo.write_batch((0..25).map(claim)).success();
    repo.write("../judge", COMPARER);
    repo
}

fn set_limit(repo: &Repo, old: &str, new: &str) {
    repo.write("limits.txt", repo.read("limits.txt").replace(old, new));
}

#[test]
fn verdicts_are_comments_until_the_judge_has_passed_its_calibration() {
    let repo = with_limits();
    let trust = || repo.ask("list --agent judge", "subject trust").remove(0);
    repo.git(&["config", "lore.modelCommand", "sh ../judge"]);
    set_limit(&repo, "= 500", "= 7");
    repo.typed("judge").success().says("it does not hold (not calibrated)");
    let untouched = trust();
    review(&repo, "q\n").says("judge: it does not hold");
    assert_eq!(repo.json(&["judge"])["jobs"], json!([]));

    set_limit(&repo, "= 7", "= 500");
    repo.typed("judge calibrate").success().says("50 of 50 right");
    set_limit(&repo, "= 500", "= 8");
    repo.typed("judge").success().says("it does not hold: ");
    assert_ne!(trust(), untouched);
    assert!(repo.ask("list --agent judge", "state").iter().all(|state| state == "active"));

    // Another command is another judge.
    repo.git(&["config", "lore.modelCommand", "sh ../judge yes"]);
    set_limit(&repo, "= 8", "= 9");
    repo.typed("judge").success().says("not calibrated");
    set_limit(&repo, "= 9", "= 500");
    repo.typed("judge calibrate").exits(3).says("25 false confirmed");
}

#[test]
fn a_judge_that_mostly_cannot_tell_is_suspended() {
    let repo = with_limits();
    repo.git(&["config", "lore.modelCommand", "sh ../judge 'cannot tell'"]);
    set_limit(&repo, "= 5", "= 6");
    repo.typed("judge").success().says("Did 1 job").notes("suspended");
    repo.refuses(&["judge"], "suspended");
}

#[test]
fn a_verdict_needs_its_quote_and_one_on_a_draft_stays_with_the_draft() {
    let repo = Repo::project();
    let scout = repo.as_agent("scout");
    let draft = scout.learn(&["Port", "gotcha", "It is fixed.", "--file", "src/server.js:1-1"]);
    let text = "Always run the whole suite of tests before you merge a branch.";
    let pair = [
        repo.learn(&["Always", "pattern", text]),
        repo.learn(&["Never", "pattern", &text.replace("Always", "Never")]),
    ];
    let verdict = |case, quote| json!({"case": case, "verdict": "yes", "quote": quote});
    script(
        &repo,
        &json!({"verdicts": [verdict(1, "PORT = 9999"), verdict(2, "Never run the whole suite")]}),
    );
    let outcome = repo.json(&["judge"]);
    assert_eq!(columns(&outcome["dropped"], "reason"), ["its quote is not in the code"]);
    for id in pair {
        repo.typed(&format!("talk {id} --agent judge")).says("contradict each other");
    }

    let job = scout.json(&["judge", "--print", &draft])["job"]["id"].take();
    let answer = json!({"verdicts": [verdict(1, "PORT = 3000")]}).to_string();
    scout.run("git-lore", &["judge", "--answer", job.as_str().unwrap()], answer).success();
    review(&repo, "q\n").says("judge: it holds (not calibrated)");
    repo.change("promote judge");
    assert_eq!(repo.ask("list --all", "subject"), ["Always", "Never"]);
}
