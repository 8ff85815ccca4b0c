//! A team that reviews afterwards, and what can and cannot set that policy.

use crate::hook::{start, told};
use crate::pair::{NOTE, Pair};
use crate::review::{queue, review};
use crate::world::Repo;

fn policy(repo: &Repo) -> String {
    repo.typed("policy review").success().stdout.trim().to_owned()
}

#[test]
fn a_cited_note_reaches_a_teammates_agent_with_a_push_and_no_persons_act() {
    let Pair { ann, bob, .. } = Pair::reviewing("after");
    let id = ann.agent().note("Rejections", "lim.py:1-4");
    ann.agent().teach("limiter limit 100 --file lim.py#allow");
    ann.commit_all("Work");
    ann.try_plain("push -q").success().notes("pushed memory");
    bob.plain("pull -q");

    let codex = bob.as_agent("codex");
    assert_eq!(codex.ask("search quota", "subject state unreviewed"), ["Rejections draft true"]);
    assert_eq!(codex.ask("search limiter", "object tier unreviewed"), ["100 1 true"]);
    assert!(told(&bob, "codex", start("startup")).contains("(gotcha, draft, unreviewed)"));
    assert_eq!(queue(&bob, &[]), [format!("draft {NOTE}"), "unreviewed 100".into()]);
    assert_eq!(ann.json(&["status"])["agents"], serde_json::json!([]));
    bob.typed(&format!("blame {id}")).says("agent claude-code for Ann");
    bob.typed("digest").says("agent claude-code for Ann");

    bob.change("approve --all-drafts");
    assert_eq!(bob.ask("search quota", "state unreviewed"), ["active null"]);
    assert_eq!(bob.ask("search limiter", "tier unreviewed"), ["1 null"]);
}

#[test]
fn what_needs_a_person_stays_on_the_agents_ref() {
    let pair @ Pair { ann, bob, .. } = &Pair::reviewing("after");
    ann.plain("config lore.autoPropose false");
    let (agent, persons) =
        (ann.agent(), ann.learn(&["Quota", "gotcha", "Ask first.", "--file", "lim.py:1-1"]));
    ann.teach("limiter limit 50");
    ann.write("new.py", "size = 9\n");
    let before = ann.tip("refs/lore/main");

    agent.typed("write guess is wild").success().notes("cite lines or a symbol");
    agent.note("Whole file", "lim.py");
    agent.note("Rule", "src/");
    agent.note("Untracked", "new.py:1-1");
    agent.note("Quota", "lim.py:1-4");
    agent.teach("limiter limit 100 --file lim.py:3-3");
    agent.teach("predicate:gotcha cardinality many --file lim.py:1-1");
    agent.change(&format!("rename {persons} Quotas"));
    assert_eq!(ann.tip("refs/lore/main"), before);

    ann.commit_all("Track it");
    ann.plain("push -q --no-verify");
    bob.plain("pull -q");
    ann.sync().notes("of agent claude-code stay in this clone");
    pair.sync();
    assert_eq!(bob.agent().finds("quota"), ["Quota", "Untracked"]);
}

#[test]
fn an_unreviewed_value_never_beats_a_persons_in_a_sync() {
    let Pair { ann, bob, .. } = Pair::reviewing("after");
    ann.agent().teach("limiter limit 100 --file lim.py:3-3");
    bob.teach("limiter limit 50");
    ann.sync();
    bob.typed("sync").exits(2);
    assert_eq!(bob.ask("list --state contested", "object"), ["100", "50"]);
}

#[test]
fn rival_drafts_wait_and_an_agent_may_correct_or_retract_an_unreviewed_one() {
    let pair @ Pair { ann, bob, .. } = &Pair::reviewing("after");
    let first = ann.agent().note("Rejections", "lim.py:1-4");
    pair.sync();
    let second =
        bob.agent().learn(&["Rejections", "gotcha", "They use quota.", "--file", "lim.py:2-2"]);
    pair.sync();
    assert_eq!(ann.shown(&first, "state"), "superseded");
    ann.agent().change(&format!("retract {second}"));
    pair.sync();
    assert_eq!(bob.shown(&second, "state"), "retracted");

    ann.agent().learn(&["Window", "gotcha", "It slides.", "--file", "lim.py:1-1"]);
    bob.agent().learn(&["Window", "gotcha", "It is fixed.", "--file", "lim.py:1-1"]);
    ann.sync();
    bob.typed("sync").exits(2);
    assert!(bob.as_agent("codex").finds("window").is_empty());
}

#[test]
fn an_accepted_claim_that_fits_comes_before_a_draft_that_fits_better() {
    let Pair { ann, .. } = Pair::reviewing("after");
    let padding = "It also says much else about other things entirely. ".repeat(8);
    ann.learn(&["Billing", "gotcha", &format!("Refused calls use quota. {padding}")]);
    ann.agent().learn(&[
        "Refused quota",
        "gotcha",
        NOTE,
        "--file",
        "lim.py:1-4",
        "--when",
        "refused quota",
    ]);
    let subjects = |limit| {
        crate::shorthand::columns(
            &ann.json(&["search", "refused quota", "-n", limit])["claims"],
            "subject",
        )
    };
    assert_eq!(subjects("5"), ["Billing", "Refused quota"]);
    assert_eq!(subjects("1"), ["Billing"]);
}

#[test]
fn a_bad_session_is_undone_for_everyone() {
    let pair @ Pair { ann, bob, .. } = &Pair::reviewing("after");
    ann.in_session("good").note("Rejections", "lim.py:1-4");
    pair.sync();
    ann.in_session("bad").learn(&[
        "Rejections",
        "gotcha",
        "Quota is free.",
        "--file",
        "lim.py:1-4",
    ]);
    ann.in_session("bad").note("Noise", "lim.py:1-1");
    pair.sync();
    bob.change("revert --session bad");
    pair.sync();
    assert_eq!(ann.agent().ask("search quota", "object unreviewed"), [format!("{NOTE} true")]);
}

#[test]
fn unreviewed_drafts_expire_only_when_stale_or_contradicted() {
    let Pair { ann, .. } = Pair::reviewing("after");
    let old = ann.days_ago(40).agent();
    let ids = [("Kept", 1), ("Doubted", 2), ("Changed", 3)]
        .map(|(title, line)| old.note(title, &format!("lim.py:{line}-{line}")));
    old.teach("guess is wild");
    ann.change(&format!("verify {} --contradicted", ids[1]));
    ann.change_limiter("100", "200");
    assert_eq!(ann.json(&["status"])["expiring"], 3);
    ann.typed("status").says("3 old drafts to clear away (`git lore gc`)");
    assert_eq!(ann.ask("gc", "subject").len(), 3);
    assert_eq!(
        ids.each_ref().map(|id| ann.shown(id, "state")),
        ["draft", "retracted", "retracted"]
    );
}

#[test]
fn the_policy_counts_only_from_a_persons_command_or_approval() {
    let Pair { ann, .. } = Pair::reviewing("before");
    ann.write(".lore.md", ann.read(".lore.md").replace("before", "after"));
    ann.typed("import").success().notes("is a policy, which the file cannot change");
    ann.plain("checkout .lore.md");
    ann.write("when.txt", "review policy: after\n");
    let id = ann.agent().teach("policy:review policy after --file when.txt:1-1");
    ann.typed("promote claude-code --approve").success().notes("would set a policy");
    assert_eq!(policy(&ann), "before");

    let approval = ann.change(&format!("approve {id}"));
    assert_eq!(policy(&ann), "after");
    ann.change(&format!("revert {approval}"));
    assert_eq!(policy(&ann), "before");

    let other = Repo::project();
    other.typed("write policy:review policy after").success().notes("counts only once");
    assert_eq!(policy(&other), "before");
    other.typed("policy review after").success();
    assert_eq!(policy(&other), "after");
}

#[test]
fn a_contested_policy_is_before_and_then_no_draft_is_served() {
    let pair @ Pair { ann, bob, .. } = &Pair::reviewing("after");
    ann.agent().note("Rejections", "lim.py:1-4");
    pair.sync();
    ann.change("policy review before");
    bob.change("policy review before");
    bob.change("policy review after");
    ann.sync();
    bob.typed("sync").exits(2);
    assert_eq!(policy(bob), "before");
    assert!(bob.agent().finds("quota").is_empty());
    bob.typed("policy").success().notes("contested");
    bob.change("policy review after");
    assert_eq!(policy(bob), "after");
}

#[test]
fn a_promoted_draft_is_served_only_to_its_own_persons_agent() {
    let pair @ Pair { ann, bob, .. } = &Pair::reviewing("before");
    ann.agent().note("Rejections", "lim.py:1-4");
    ann.change("promote claude-code");
    bob.agent().teach("guess is wild");
    pair.sync();
    assert_eq!(ann.agent().finds("quota"), ["Rejections"]);
    assert!(bob.agent().finds("quota").is_empty());

    bob.change("promote claude-code --approve");
    assert_eq!(bob.ask("list --state draft", "subject"), ["Rejections"]);
}

#[test]
fn one_session_is_promoted_and_approved_alone() {
    let Pair { ann, .. } = Pair::reviewing("before");
    ann.in_session("one").teach("cache size 1");
    ann.in_session("two").teach("queue size 2");
    ann.in_session("two").teach("limiter limit 100 --file lim.py:3-3");
    let before = ann.all_refs();
    assert_eq!(ann.ask("promote --session two --approve --dry-run", "subject").len(), 2);
    assert_eq!(ann.all_refs(), before);
    ann.change("promote --session two --approve");
    let sizes =
        |repo: &Repo| Vec::from_iter(repo.live().into_iter().filter(|it| it.contains("size")));
    assert_eq!(sizes(&ann), ["queue size 2 active"]);
    ann.refuses(&["promote", "--session", "three"], "there is no session");

    ann.in_session("four").teach("server port 3000 --file src/server.js:1-1");
    ann.write("src/admin.js", "const PORT = 8080;\n");
    ann.commit_all("Add an admin");
    ann.teach("server port 8080 --file src/admin.js:1-1");
    ann.typed("promote --session four").exits(2).says("CONFLICT");
    review(&ann, "q\n").says("Conflict");
}
