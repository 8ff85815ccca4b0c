//! A merge of notes is no fresher than its parts, and reaches the team whole or not at all.

use super::{
    answer_merge, id_of, lower_the_limit, merge_job, note_with, places, project_with_limiter,
};
use crate::team::Team;
use crate::world::Repo;

const ONE: &str = "The limiter allows 100 hits for each client and then refuses requests.";
const OTHER: &str = "The limiter allows 100 hits for each client and then refuses them, with 429.";
const MERGED: &str = "The limiter allows 100 hits for each client, and then answers 429.";

fn write_twins(repo: &Repo, first: &[&str], second: &[&str]) {
    repo.learn(&[&["Rate limit", "gotcha", ONE], first].concat());
    repo.learn(&[&["Rate limiter", "gotcha", OTHER], second].concat());
}

#[test]
fn notes_that_have_ended_or_apply_apart_are_not_offered() {
    let ended = ["--until", "2020-01-05"];
    for (first, second) in
        [(&ended[..], &ended[..]), (&["--until", "2099-01-01"], &[]), (&["--file", "src/"], &[])]
    {
        let repo = project_with_limiter();
        write_twins(&repo, first, second);
        assert_eq!(merge_job(&repo), None, "{first:?} {second:?}");
    }
}

#[test]
fn an_answer_is_dropped_if_a_part_has_gone_stale_meanwhile() {
    let repo = project_with_limiter();
    write_twins(&repo, &[], &["--file", "src/limiter.py:1-3"]);
    let job = merge_job(&repo).unwrap();
    lower_the_limit(&repo);
    assert_eq!(merge_job(&repo), None);
    assert!(answer_merge(&repo, &job, MERGED)["dropped"].to_string().contains("stale"));
    assert_eq!(repo.ask("list --all-agents", "object"), [ONE, OTHER]);
}

#[test]
fn a_merged_note_goes_stale_with_any_of_its_parts() {
    let repo = project_with_limiter();
    write_twins(&repo, &["--file", "src/server.js:1-1"], &["--file", "src/limiter.py#allow"]);
    answer_merge(&repo, &merge_job(&repo).unwrap(), MERGED);
    repo.typed("promote scout --approve").success();
    let mut cited = places(&note_with(&repo, "100 hits"));
    cited.sort();
    assert_eq!(cited, ["lines src/server.js 1 true", "symbol src/limiter.py 1 true"]);
    lower_the_limit(&repo);
    assert_eq!(note_with(&repo, "100 hits")["freshness"], "stale");
}

#[test]
fn the_team_has_all_the_parts_until_it_has_the_merged_note() {
    for policy in ["before", "after"] {
        let team = Team::new();
        let dev = &team.dev;
        dev.write("limiter.py", super::LIMITER);
        dev.commit_all("Add a limiter");
        dev.git(&["push", "-q", "origin", "main"]);
        dev.lore(&["policy", "review", policy]).success();
        dev.learn(&["Rate limit", "gotcha", ONE, "--file", "limiter.py:1-3"]);
        dev.as_agent("scout").learn(&["Rate limiter", "gotcha", OTHER, "--file", "limiter.py:1-3"]);
        dev.typed("promote scout").success();
        let other = team.member("other");
        let teammate_has = || {
            dev.sync();
            other.sync();
            let mut texts = other.ask("list", "object");
            texts.retain(|text| text.contains("100 hits"));
            texts
        };
        let outcome = answer_merge(dev, &merge_job(dev).unwrap(), MERGED);
        let merged = id_of(&outcome["claims"][0]);
        assert_eq!(teammate_has(), [ONE, OTHER], "{policy}");

        let approval = dev.change(&format!("approve {merged} --agent scout"));
        assert_eq!(teammate_has(), [MERGED], "{policy}");

        dev.lore(&["revert", &approval]).success();
        dev.lore(&["retract", merged]).success();
        assert_eq!(teammate_has(), [ONE, OTHER], "{policy}");
    }
}

#[test]
fn a_persons_wording_of_a_merged_note_ends_its_parts_too() {
    let repo = project_with_limiter();
    write_twins(&repo, &[], &[]);
    answer_merge(&repo, &merge_job(&repo).unwrap(), MERGED);
    let editing = repo.with_env("GIT_EDITOR", "sed -i s/answers/gives/");
    editing.run("git-lore", &["review"], "e\n").success().says(OTHER);
    assert_eq!(repo.ask("list", "object"), [MERGED.replace("answers", "gives")]);
}

#[test]
fn a_merged_note_is_found_by_the_cues_of_all_its_parts() {
    let repo = project_with_limiter();
    write_twins(&repo, &["--when", "calls bounce"], &["--when", "throttled"]);
    answer_merge(&repo, &merge_job(&repo).unwrap(), MERGED);
    repo.typed("promote scout --approve").success();
    let shown = repo.json(&["show", id_of(&note_with(&repo, "100 hits"))]);
    let mut cues: Vec<&str> = shown["when"].as_str().unwrap().split("; ").collect();
    cues.sort();
    assert_eq!(cues, ["calls bounce", "throttled"]);
}
