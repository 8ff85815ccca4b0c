//! The fold and the ladder without git: clones are logs of one key, and a commit is a set of
//! events.

mod laws;
mod sequences;

use std::sync::Arc;

use super::authority::{self, Admission};
use super::*;

#[derive(Clone)]
struct Replica {
    name: &'static str,
    log: KeyLog,
    cardinality: Cardinality,
}

type Commit = Vec<EventId>;

const PERSON: Option<u8> = None;

fn claim(value: &str) -> Claim {
    Claim::new("server", "port", value).unwrap()
}

impl Replica {
    fn new(name: &'static str) -> Self {
        Self { name, log: KeyLog::default(), cardinality: Cardinality::One }
    }

    fn key(&self) -> Key {
        Key::fold(self.log.clone(), self.cardinality)
    }

    /// Each live value with its state, such as `A active`.
    fn live(&self) -> Vec<String> {
        let mut live: Vec<String> =
            self.key().live().map(|live| format!("{} {}", live.claim.object, live.state)).collect();
        live.sort();
        live
    }

    fn event<B>(&self, agent_tier: Option<u8>, body: B) -> Event<B> {
        let by = Some(if agent_tier.is_some() { Actor::Agent } else { Actor::Person });
        Event::new(Byline { by, author: Some(self.name.into()), ..Byline::default() }, body)
    }

    fn observation(&self, agent_tier: Option<u8>) -> Event<Observed> {
        let tier = Some(Tier(agent_tier.unwrap_or(2)));
        self.event(agent_tier, Observed { tier, ..Observed::default() })
    }

    fn record(&mut self, value: Option<&str>, event: Event<impl Into<Body>>) -> Commit {
        let mut event = event.into_any();
        let before = self.key();
        if let Some(claim) = value.map(claim) {
            event.claim = Some(claim.id());
            self.log.claims.insert(claim.id(), Arc::new(claim));
        }
        event.parents = self.log.heads();
        let blob = event.to_blob();
        let id = EventId::of(&blob);
        let event = Arc::new(Event::from_blob(&blob).unwrap());
        self.log.events.insert(id, event.clone());
        // Every history here also checks the short way to a fold against the long one.
        if let Some(after) =
            value.and_then(|value| before.followed_by(Arc::new(claim(value)), id, event))
        {
            assert_eq!(format!("{:?}", after.standings), format!("{:?}", self.key().standings));
        }
        vec![id]
    }

    fn observe(&mut self, value: &str, event: Event<Observed>) -> Commit {
        let key = self.key();
        let id = claim(value).id();
        let rivals = authority::rivals(&key, id, event.body.replaces);
        match authority::observe(&key, id, event, &rivals, &|_| false) {
            Admission::Record(event) => self.record(Some(value), *event),
            Admission::Known | Admission::Barred(_) => Vec::new(),
        }
    }

    fn write(&mut self, value: &str, agent_tier: Option<u8>) -> Commit {
        self.observe(value, self.observation(agent_tier))
    }

    fn on_live<B: Into<Body>>(
        &mut self,
        value: &str,
        make: impl Fn(&Key, &Standing) -> Option<Event<B>>,
    ) -> Commit {
        let key = self.key();
        let event = key
            .standing(claim(value).id())
            .filter(|standing| standing.state.is_live())
            .and_then(|live| make(&key, live));
        event.map(|event| self.record(Some(value), event)).unwrap_or_default()
    }

    fn retract(&mut self, value: &str, agent_tier: Option<u8>) -> Commit {
        let tier = Some(Tier(agent_tier.unwrap_or(2)));
        let event = self.event(agent_tier, Retracted { tier, ..Retracted::default() });
        self.on_live(value, |key, live| authority::retract(key, live, event.clone()))
    }

    fn approve(&mut self, value: &str) -> Commit {
        let stamp = self.event(PERSON, ());
        self.on_live(value, |key, live| Some(stamp.saying(authority::approve(key, live)?)))
    }

    fn resolve(&mut self, value: &str) -> Commit {
        let stamp = self.event(PERSON, ());
        self.on_live(value, |key, live| {
            Some(stamp.saying(authority::resolve(key, &[live], None).pop()?))
        })
    }

    fn revert(&mut self, commit: &Commit) -> Commit {
        let undone = Undone { overrides: commit.clone(), ..Undone::default() };
        self.record(None, self.event(PERSON, undone))
    }

    fn pull_judging(&mut self, other: &Self, stale: &str) -> Commit {
        let is_stale = |_: &Key, standing: &Standing| standing.claim.object == stale;
        let merged = ladder::merge(&self.log, &other.log, self.cardinality, &is_stale).key.log;
        let added =
            merged.events.keys().filter(|id| !self.log.events.contains_key(id)).copied().collect();
        self.log = merged;
        added
    }

    fn pull(&mut self, other: &Self) -> Commit {
        self.pull_judging(other, "")
    }

    fn event_ids(&self) -> Vec<EventId> {
        self.log.events.keys().copied().collect()
    }
}

#[test]
fn ids_do_not_depend_on_layout_or_unicode_form() {
    let id = |subject: &str, predicate: &str, object: &str| {
        Claim::new(subject, predicate, object).unwrap().id()
    };
    assert_eq!(id(" cafe\u{301}", "p", "a\r\nb\n"), id("café", "p", "a\nb"));
    assert_ne!(id("ab", "c", "d"), id("a", "bc", "d"));
    let fields = [
        &[0, 0, 0, 0, 0, 0, 0, 1][..],
        b"s",
        &[0, 0, 0, 0, 0, 0, 0, 1],
        b"p",
        &[0, 0, 0, 0, 0, 0, 0, 1],
        b"o",
    ]
    .concat();
    assert_eq!(id("s", "p", "o").to_string(), blake3::hash(&fields).to_string());
}

#[test]
fn trust_counts_each_witness_once_for_each_version() {
    let mut replica = Replica::new("one");
    replica.write("A", PERSON);
    let mut trust_after = |finding: fn(Witnessed) -> Body, witness: &str, version: Option<&str>| {
        let writer = Byline { session: Some(witness.into()), ..Byline::default() };
        let witnessed = Witnessed { reason: None, version: version.map(Into::into) };
        replica.record(Some("A"), Event::new(writer, finding(witnessed)));
        replica.key().standings[0].trust
    };
    assert_eq!(trust_after(Body::Held, "x", Some("v1")), 0.5);
    assert_eq!(trust_after(Body::Held, "x", Some("v1")), 0.5);
    assert_eq!(trust_after(Body::Held, "x", Some("v2")), 2.0 / 3.0);
    assert_eq!(trust_after(Body::Contradicted, "y", None), 0.5);
    assert_eq!(trust_after(Body::Contradicted, "z", Some("v2")), -0.5);
}
