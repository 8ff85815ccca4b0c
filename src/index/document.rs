//! What the index knows about one claim.

use std::collections::BTreeSet;

use super::analyzer::Analyzer;
use crate::links::{Link, links_in};
use crate::model::ontology::PREFERENCE;
use crate::model::{Claim, ClaimId, Key, KeyId, Scale, Standing, State, Tier};

/// An exact label by which claims are looked up.
#[derive(Debug, Clone, Copy)]
pub enum Tag<'a> {
    Key(KeyId),
    /// The start of a key's id, for a lookup by prefix.
    KeyStart(&'a str),
    /// A claim id, or for a lookup by prefix the start of one.
    Id(&'a str),
    Subject(&'a str),
    Predicate(&'a str),
    Path(&'a str),
    Session(&'a str),
    /// The code branch that it was learned on.
    Branch(&'a str),
    Marker(&'a str),
    /// What a link in a live claim may name.
    Link(&'a str),
    /// A claim of another key took its place, or is to.
    Renamed,
    State(State),
    /// The predicate of a claim that is active or contested.
    Category(&'a str),
    /// Live, and has evidence or an end date.
    Perishable,
    Dated,
    Tested,
    PendingRemoval,
}

impl Tag<'_> {
    pub(super) fn term(self) -> String {
        match self {
            Self::Key(key) => format!("k{key}"),
            Self::KeyStart(digits) => format!("k{digits}"),
            Self::Branch(branch) => format!("b{branch}"),
            Self::Marker(marker) => format!("m{marker}"),
            Self::Id(id) => format!("i{id}"),
            Self::Subject(subject) => format!("s{subject}"),
            Self::Predicate(predicate) => format!("p{predicate}"),
            Self::Path(path) => format!("f{path}"),
            Self::Session(session) => format!("n{session}"),
            Self::State(state) => format!("t{state}"),
            Self::Perishable => "e".to_owned(),
            Self::Link(target) => format!("l{target}"),
            Self::Renamed => "v".to_owned(),
            Self::Dated => "d".to_owned(),
            Self::Tested => "c".to_owned(),
            Self::Category(predicate) => format!("g{predicate}"),
            Self::PendingRemoval => "r".to_owned(),
        }
    }
}

/// What ranking and filtering need, in one number that the index stores per claim.
#[derive(Debug, Clone, Copy)]
pub struct Summary {
    pub state: State,
    pub tier: Tier,
    pub scale: Option<Scale>,
    pub trust: f32,
    pub is_preference: bool,
}

impl Summary {
    pub(super) fn of(key: &Key, standing: &Standing) -> Self {
        let scale = key.latest(standing, |event| event.scale).filter(|scale| *scale != Scale::Unknown);
        Self {
            state: standing.state,
            tier: standing.tier,
            scale,
            trust: standing.trust as f32,
            is_preference: standing.claim.predicate == PREFERENCE,
        }
    }

    pub(super) fn pack(self) -> u64 {
        let scale = self.scale.map_or(7, |scale| scale as u64);
        u64::from(self.trust.to_bits()) << 10
            | u64::from(self.is_preference) << 9
            | scale << 6
            | u64::from(self.tier.0.min(7)) << 3
            | self.state as u64
    }

    pub(super) fn unpack(packed: u64) -> Self {
        let field = |shift: u32| (packed >> shift & 7) as usize;
        Self {
            state: State::ALL.get(field(0)).copied().unwrap_or(State::Retracted),
            tier: Tier(field(3) as u8),
            scale: Scale::ALL.get(field(6)).copied(),
            trust: f32::from_bits((packed >> 10) as u32),
            is_preference: packed >> 9 & 1 == 1,
        }
    }
}

/// Enough of a claim's id to tell it from the others of its key.
pub(super) fn id_stub(id: ClaimId) -> u64 {
    u64::from_be_bytes(std::array::from_fn(|at| id.0[at]))
}

pub(super) fn tags(key_id: KeyId, key: &Key, standing: &Standing) -> BTreeSet<String> {
    let Claim { subject, predicate, object } = standing.claim.as_ref();
    let id = standing.id.to_string();
    let mut tags = vec![
        Tag::Key(key_id),
        Tag::Id(&id),
        Tag::Subject(subject),
        Tag::Predicate(predicate),
        Tag::State(standing.state),
    ];
    for (_, event) in key.events().filter(|(_, event)| event.claim.is_none_or(|claim| claim == standing.id)) {
        tags.extend(event.session.as_deref().map(Tag::Session));
        tags.extend(event.branch.as_deref().map(Tag::Branch));
        tags.extend(event.marker.as_deref().map(Tag::Marker));
        tags.extend(event.evidence.iter().map(|anchor| Tag::Path(&anchor.path)));
        tags.extend(event.successor.map(|_| Tag::Renamed));
    }
    if standing.state.is_live() {
        tags.extend(links_in(object).iter().flat_map(Link::readings).map(Tag::Link));
    }
    if standing.state.is_live() && key.basis(standing).any(|event| !event.evidence.is_empty() || event.until.is_some())
    {
        tags.push(Tag::Perishable);
    }
    tags.extend(
        key.latest(standing, |event| event.until.as_ref()).filter(|_| standing.state.is_live()).map(|_| Tag::Dated),
    );
    tags.extend(
        key.latest(standing, |event| event.test.as_ref()).filter(|_| standing.state.is_live()).map(|_| Tag::Tested),
    );
    tags.extend(standing.state.is_accepted().then_some(Tag::Category(predicate)));
    if !standing.pending_removals.is_empty() {
        tags.push(Tag::PendingRemoval);
    }
    tags.into_iter().map(Tag::term).collect()
}

/// Live claims, and superseded ones that may have to stand in for a value on another branch.
pub(super) fn is_searchable(key: &Key, standing: &Standing) -> bool {
    let may_be_elsewhere =
        |live: &Standing| live.state.is_accepted() && key.basis(live).any(|event| !event.evidence.is_empty());
    standing.state.is_live() || standing.state == State::Superseded && key.live().any(may_be_elsewhere)
}

/// The claim's terms. The subject counts twice.
pub(super) fn terms(analyzer: &mut Analyzer, key: &Key, standing: &Standing, emit: &mut dyn FnMut(&str)) {
    let Claim { subject, predicate, object } = standing.claim.as_ref();
    if is_searchable(key, standing) {
        for text in [subject, subject, predicate, object] {
            analyzer.document_terms(text, emit);
        }
    }
}
