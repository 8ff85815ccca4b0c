//! Sequences that each break a simpler fold.

use super::*;

fn two() -> (Replica, Replica) {
    (Replica::new("one"), Replica::new("two"))
}

#[test]
fn a_retraction_covers_observations_that_it_never_saw() {
    let (mut one, mut two) = two();
    one.write("A", PERSON);
    two.write("A", PERSON);
    let retraction = one.retract("A", PERSON);
    two.pull(&one);
    assert!(two.live().is_empty());
    one.pull(&two);
    one.revert(&retraction);
    assert_eq!(one.live(), ["A active"]);
    two.write("A", PERSON);
    assert_eq!(two.live(), ["A active"]);
}

#[test]
fn deriving_a_claim_again_is_a_new_event() {
    let tool = Event::new(Byline::of_tool(), ());
    let derived = || tool.saying(Observed { tier: Some(Tier::OBSERVED), ..Observed::default() });
    let mut one = Replica::new("one");
    let first = one.observe("A", derived());
    one.on_live("A", |key, live| authority::retract(key, live, tool.saying(Retracted::default())));
    assert!(one.live().is_empty());
    let second = one.observe("A", derived());
    assert_eq!(one.live(), ["A active"]);
    one.record(None, one.event(Some(4), Undone { overrides: second.clone(), ..Undone::default() }));
    assert!(one.live().is_empty());
    let third = one.observe("A", derived());
    assert_eq!(one.live(), ["A active"]);
    assert!(first != second && second != third);
}

#[test]
fn reverting_the_middle_value_leaves_the_last_alone() {
    let mut one = Replica::new("one");
    one.write("A", PERSON);
    let middle = one.write("B", PERSON);
    one.write("C", PERSON);
    one.revert(&middle);
    assert_eq!(one.live(), ["C active"]);
}

#[test]
fn a_long_session_takes_little_room_and_its_revert_leaves_the_last_value_alone() {
    let mut one = Replica::new("one");
    one.write("A", PERSON);
    let mut event = one.observation(Some(1));
    event.writer.session = Some("long".into());
    let session: Commit =
        (0..60).flat_map(|at| one.observe(&format!("B{at}"), event.clone())).collect();
    assert_eq!(one.live(), ["B59 active"]);
    one.write("C", PERSON);
    assert_eq!(one.log.events.values().map(|event| event.overrides().len()).max(), Some(10));
    one.revert(&session);
    assert_eq!(one.live(), ["C active"]);
}

#[test]
fn a_decision_lapses_while_its_winners_are_undone() {
    let (mut one, mut two) = two();
    one.write("A", PERSON);
    let session = two.write("B", Some(1));
    one.pull(&two);
    assert_eq!(one.live(), ["B active"]);
    one.revert(&session);
    assert_eq!(one.live(), ["A active"]);
}

/// Three replicas that have decided A over B, B over C, and C over A.
fn decided_in_a_circle() -> [Replica; 3] {
    let mut writers = [Replica::new("one"), Replica::new("two"), Replica::new("three")];
    for (writer, value) in writers.iter_mut().zip(["A", "B", "C"]) {
        writer.write(value, PERSON);
    }
    [(0, 1, "B"), (1, 2, "C"), (2, 0, "A")].map(|(own, other, stale)| {
        let mut replica = writers[own].clone();
        replica.pull_judging(&writers[other], stale);
        replica
    })
}

#[test]
fn decisions_in_a_circle_leave_the_key_contested_until_a_resolve() {
    let [mut one, two, three] = decided_in_a_circle();
    one.pull(&two);
    one.pull(&three);
    assert_eq!(one.live(), ["A contested", "B contested", "C contested"]);
    one.resolve("B");
    assert_eq!(one.live(), ["B active"]);
}

#[test]
fn a_supersession_closes_a_circle_too() {
    let (mut one, mut two) = two();
    one.write("A", PERSON);
    two.write("B", PERSON);
    let mut three = Replica { name: "three", ..one.clone() };
    three.write("C", PERSON);
    one.pull_judging(&two, "B");
    two.pull_judging(&three, "C");
    one.pull(&two);
    assert_eq!(one.live(), ["B contested", "C contested"]);
}

#[test]
fn a_resolve_voids_automatic_decisions_against_its_winner() {
    let (mut one, mut two) = two();
    one.write("A", Some(0));
    two.write("B", Some(0));
    let before = one.clone();
    one.pull(&two);
    one.resolve("A");
    two.pull_judging(&before, "A");
    assert_eq!(two.live(), ["B active"]);
    two.pull(&one);
    assert_eq!(two.live(), ["A active"]);
    assert_eq!(two.key().live().next().unwrap().tier, Tier::TEST);
}

#[test]
fn opposite_resolves_are_a_conflict_that_a_third_settles() {
    let (mut one, mut two) = two();
    one.write("A", PERSON);
    two.write("B", PERSON);
    one.pull(&two);
    two.pull(&one);
    one.resolve("A");
    two.resolve("B");
    one.pull(&two);
    assert_eq!(one.live(), ["A contested", "B contested"]);
    one.resolve("B");
    two.pull(&one);
    assert_eq!(two.live(), ["B active"]);
}

fn started_from_file(value: &str) -> Replica {
    let mut offline = Replica::new("offline");
    offline.record(
        Some(value),
        offline.event(PERSON, Observed { first_import: true, ..offline.observation(PERSON).body }),
    );
    offline
}

#[test]
fn a_first_import_yields_to_the_claim_s_own_history() {
    let mut one = Replica::new("one");
    one.write("A", PERSON);
    one.write("B", PERSON);
    let mut offline = started_from_file("A");
    assert_eq!(offline.live(), ["A active"]);
    offline.pull(&one);
    assert_eq!(offline.live(), ["B active"]);
}

#[test]
fn replacing_an_imported_value_replaces_the_original() {
    let mut one = Replica::new("one");
    one.write("A", PERSON);
    let mut offline = started_from_file("A");
    offline.write("C", PERSON);
    one.pull(&offline);
    assert_eq!(one.live(), ["C active"]);
}

#[test]
fn decisions_count_only_under_one_and_supersessions_always() {
    let (mut one, mut two) = two();
    one.write("old", PERSON);
    one.write("A", PERSON);
    two.write("B", Some(1));
    one.pull(&two);
    assert_eq!(one.live(), ["B active"]);
    one.cardinality = Cardinality::Many;
    assert_eq!(one.live(), ["A active", "B active"]);
}

#[test]
fn an_approval_outlives_a_draft_that_replaced_its_draft_elsewhere() {
    let (mut one, mut two) = two();
    one.write("A", Some(4));
    two.pull(&one);
    one.approve("A");
    two.write("B", Some(4));
    one.pull(&two);
    assert_eq!(one.live(), ["A active"]);
}

#[test]
fn a_first_import_does_not_yield_to_a_draft_until_that_is_approved() {
    let mut agent = Replica::new("agent");
    agent.write("A", Some(4));
    let mut offline = started_from_file("A");
    offline.pull(&agent);
    assert_eq!(offline.live(), ["A active"]);
    agent.approve("A");
    agent.write("B", PERSON);
    offline.pull(&agent);
    assert_eq!(offline.live(), ["B active"]);
}
