//! Laws that hold after any history of three replicas.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const VALUES: [&str; 4] = ["A", "B", "C", "D"];

#[derive(Debug, Clone)]
enum Step {
    Write(&'static str, Option<u8>),
    /// From which replica, and which value is stale on the way.
    Pull(usize, &'static str),
    Approve(&'static str),
    Resolve(&'static str),
    Retract(&'static str, Option<u8>),
    Revert(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Steps {
    All,
    NoRemovals,
}

fn step(steps: Steps) -> impl Strategy<Value = (usize, Step)> {
    let value = || prop::sample::select(&VALUES[..]);
    let writer = || prop::sample::select(&[PERSON, PERSON, Some(0), Some(1), Some(3), Some(4)][..]);
    let step = prop_oneof![
        5 => (value(), writer()).prop_map(|(value, writer)| Step::Write(value, writer)),
        5 => (0..3_usize, prop_oneof![Just(""), value()])
            .prop_map(|(other, stale)| Step::Pull(other, stale)),
        1 => value().prop_map(Step::Approve),
        1 => value().prop_map(Step::Resolve),
        2 => (value(), writer()).prop_map(|(value, writer)| Step::Retract(value, writer)),
        1 => (0..30_usize).prop_map(Step::Revert),
    ];
    (
        0..3_usize,
        step.prop_filter("no removals", move |step| {
            steps == Steps::All || !matches!(step, Step::Retract(..) | Step::Revert(_))
        }),
    )
}

fn history(steps: Steps) -> impl Strategy<Value = Vec<(usize, Step)>> {
    prop::collection::vec(step(steps), 1..24)
}

struct Team {
    replicas: [Replica; 3],
    commits: [Vec<Commit>; 3],
}

impl Team {
    fn after(history: &[(usize, Step)]) -> Self {
        let mut team = Self {
            replicas: ["one", "two", "three"].map(Replica::new),
            commits: Default::default(),
        };
        for (at, step) in history {
            team.apply(*at, step);
        }
        team
    }

    fn apply(&mut self, at: usize, step: &Step) -> Commit {
        let others = self.replicas.clone();
        let replica = &mut self.replicas[at];
        let commit = match *step {
            Step::Write(value, writer) => replica.write(value, writer),
            Step::Pull(other, stale) => replica.pull_judging(&others[other], stale),
            Step::Approve(value) => replica.approve(value),
            Step::Resolve(value) => replica.resolve(value),
            Step::Retract(value, writer) => replica.retract(value, writer),
            Step::Revert(_) if self.commits[at].is_empty() => Vec::new(),
            Step::Revert(pick) => replica.revert(&self.commits[at][pick % self.commits[at].len()]),
        };
        self.commits[at].extend((!commit.is_empty()).then(|| commit.clone()));
        commit
    }

    fn exchange_everything(&mut self) {
        for (at, other) in [(0, 1), (0, 2), (1, 0), (2, 0)] {
            self.apply(at, &Step::Pull(other, ""));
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
        history in history(Steps::All),
        stale in prop::sample::select(&VALUES[..]),
    ) {
        let [one, two, _] = Team::after(&history).replicas;
        let (mut forth, mut back) = (one.clone(), two.clone());
        forth.pull_judging(&two, stale);
        back.pull_judging(&one, stale);
        prop_assert_eq!(forth.event_ids(), back.event_ids());
        prop_assert!([two, one, back].iter().all(|other| forth.pull(other).is_empty()));
    }

    #[test]
    fn replicas_converge(history in history(Steps::All)) {
        let mut team = Team::after(&history);
        team.exchange_everything();
        let [one, two, three] = &team.replicas;
        prop_assert_eq!(one.event_ids(), two.event_ids());
        prop_assert_eq!(one.event_ids(), three.event_ids());
    }

    #[test]
    fn a_retraction_holds(history in history(Steps::All), later in history(Steps::NoRemovals)) {
        let mut team = Team::after(&history);
        team.apply(0, &Step::Write("A", PERSON));
        team.apply(0, &Step::Retract("A", PERSON));
        let writes_again = |step: &Step| matches!(step, Step::Write("A", PERSON));
        for (at, step) in later.iter().filter(|(_, step)| !writes_again(step)) {
            team.apply(*at, step);
        }
        team.exchange_everything();
        prop_assert!(team.replicas.iter().all(|replica| !replica.key().is_live(claim("A").id())));
    }

    #[test]
    fn no_decision_empties_a_key(history in history(Steps::NoRemovals)) {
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
        history in history(Steps::All),
        (at, step) in step(Steps::All),
    ) {
        let mut team = Team::after(&history);
        let before = team.replicas[at].live();
        let commit = team.apply(at, &step);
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
