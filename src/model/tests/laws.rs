//! Laws that hold after any history of three replicas.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const VALUES: [&str; 4] = ["A", "B", "C", "D"];

#[derive(Debug, Clone)]
enum Action {
    Write(&'static str, Option<u8>),
    /// From which replica, and which value is stale on the way.
    Pull(usize, &'static str),
    Approve(&'static str),
    Resolve(&'static str),
    Retract(&'static str, Option<u8>),
    Revert(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum AllowedActions {
    All,
    NoRemovals,
}

fn action(allowed: AllowedActions) -> impl Strategy<Value = (usize, Action)> {
    let value = || prop::sample::select(&VALUES[..]);
    let writer = || prop::sample::select(&[PERSON, PERSON, Some(0), Some(1), Some(3), Some(4)][..]);
    let action = prop_oneof![
        5 => (value(), writer()).prop_map(|(value, writer)| Action::Write(value, writer)),
        5 => (0..3_usize, prop_oneof![Just(""), value()])
            .prop_map(|(other, stale)| Action::Pull(other, stale)),
        1 => value().prop_map(Action::Approve),
        1 => value().prop_map(Action::Resolve),
        2 => (value(), writer()).prop_map(|(value, writer)| Action::Retract(value, writer)),
        1 => (0..30_usize).prop_map(Action::Revert),
    ];
    (
        0..3_usize,
        action.prop_filter("no removals", move |action| {
            allowed == AllowedActions::All
                || !matches!(action, Action::Retract(..) | Action::Revert(_))
        }),
    )
}

fn history(allowed: AllowedActions) -> impl Strategy<Value = Vec<(usize, Action)>> {
    prop::collection::vec(action(allowed), 1..24)
}

struct Team {
    replicas: [Replica; 3],
    commits: [Vec<Commit>; 3],
}

impl Team {
    fn after(history: &[(usize, Action)]) -> Self {
        let mut team = Self {
            replicas: ["one", "two", "three"].map(Replica::new),
            commits: Default::default(),
        };
        for (at, action) in history {
            team.apply(*at, action);
        }
        team
    }

    fn apply(&mut self, at: usize, action: &Action) -> Commit {
        let others = self.replicas.clone();
        let replica = &mut self.replicas[at];
        let commit = match *action {
            Action::Write(value, writer) => replica.write(value, writer),
            Action::Pull(other, stale) => replica.pull_judging(&others[other], stale),
            Action::Approve(value) => replica.approve(value),
            Action::Resolve(value) => replica.resolve(value),
            Action::Retract(value, writer) => replica.retract(value, writer),
            Action::Revert(_) if self.commits[at].is_empty() => Vec::new(),
            Action::Revert(pick) => {
                replica.revert(&self.commits[at][pick % self.commits[at].len()])
            }
        };
        if !commit.is_empty() {
            self.commits[at].push(commit.clone());
        }
        commit
    }

    fn exchange_everything(&mut self) {
        for (at, other) in [(0, 1), (0, 2), (1, 0), (2, 0)] {
            self.apply(at, &Action::Pull(other, ""));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn merge_is_commutative_and_idempotent(
        history in history(AllowedActions::All),
        stale in prop::sample::select(&VALUES[..]),
    ) {
        let [one, two, _] = Team::after(&history).replicas;
        let mut forth = one.clone();
        let mut back = two.clone();
        forth.pull_judging(&two, stale);
        back.pull_judging(&one, stale);
        prop_assert_eq!(forth.event_ids(), back.event_ids());
        prop_assert!([two, one, back].iter().all(|other| forth.pull(other).is_empty()));
    }

    #[test]
    fn replicas_converge(history in history(AllowedActions::All)) {
        let mut team = Team::after(&history);
        team.exchange_everything();
        let [one, two, three] = &team.replicas;
        prop_assert_eq!(one.event_ids(), two.event_ids());
        prop_assert_eq!(one.event_ids(), three.event_ids());
    }

    #[test]
    fn a_retraction_holds(
        history in history(AllowedActions::All),
        later in history(AllowedActions::NoRemovals),
    ) {
        let mut team = Team::after(&history);
        team.apply(0, &Action::Write("A", PERSON));
        team.apply(0, &Action::Retract("A", PERSON));
        let writes_again = |action: &Action| matches!(action, Action::Write("A", PERSON));
        for (at, action) in later.iter().filter(|(_, action)| !writes_again(action)) {
            team.apply(*at, action);
        }
        team.exchange_everything();
        prop_assert!(team.replicas.iter().all(|replica| !replica.key().is_live(claim("A").id())));
    }

    #[test]
    fn no_decision_empties_a_key(history in history(AllowedActions::NoRemovals)) {
        let mut team = Team::after(&history);
        team.exchange_everything();
        let key = team.replicas[0].key();
        let was_ever_active =
            key.events().any(|(_, event)| key.is_support(event) && event.activates());
        prop_assert_eq!(key.live().count() > 0, key.events().count() > 0);
        prop_assert_eq!(key.live().any(|live| live.state.is_accepted()), was_ever_active);
    }

    #[test]
    fn revert_restores_the_live_set(
        history in history(AllowedActions::All),
        (at, action) in action(AllowedActions::All),
    ) {
        let mut team = Team::after(&history);
        let before = team.replicas[at].live();
        let commit = team.apply(at, &action);
        let replica = &mut team.replicas[at];
        let after = replica.live();
        let revert = replica.revert(&commit);
        prop_assert_eq!(replica.live(), before);
        replica.revert(&revert);
        prop_assert_eq!(replica.live(), after);
    }

    #[test]
    fn any_text_survives_a_blob(text in r#"(?s)(.|["\\\n\t\r\u{7f}]){0,40}"#) {
        let event = Event::new(Byline::default(), Commented { reason: Some(text) }).into_any();
        prop_assert_eq!(Event::from_blob(&event.to_blob()), Ok(event));
    }
}
