//! What the index knows about one claim.

use crate::model::links::{Link, links_in};
use crate::model::ontology::PREFERENCE;
use crate::model::{Claim, ClaimId, Key, KeyId, Scale, Standing, State, Tier};

/// Of an id or a hash. A long term that no other claim shares is the costliest thing to index.
const DIGITS: usize = 16;
/// The only subjects that can be looked up by prefix.
const LISTED_SUBJECTS: &str = "work:";

/// An exact label by which claims are looked up.
#[derive(Debug, Clone, Copy)]
pub enum Tag<'a> {
    /// By [`key_stub`].
    Key(u64),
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
            Self::Key(stub) => format!("k{stub:016x}"),
            Self::KeyStart(digits) => format!("k{digits:.DIGITS$}"),
            Self::Branch(branch) => format!("b{branch}"),
            Self::Marker(marker) => format!("m{marker}"),
            Self::Id(id) => format!("i{id:.DIGITS$}"),
            Self::Subject(subject) if subject.starts_with(LISTED_SUBJECTS) => format!("s{subject}"),
            Self::Subject(subject) => {
                format!("h{:.DIGITS$}", blake3::hash(subject.as_bytes()).to_hex().as_str())
            }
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
        let scale =
            key.latest(standing, |event| event.scale).filter(|scale| *scale != Scale::Unknown);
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

/// Enough of a key's id to tell it from any other.
pub(super) fn key_stub(key: KeyId) -> u64 {
    (u128::from_be_bytes(key.0) >> 64) as u64
}

/// Enough of a claim's id to tell it from the others of its key.
pub(super) fn id_stub(id: ClaimId) -> u64 {
    u64::from_be_bytes(std::array::from_fn(|at| id.0[at]))
}

pub(super) fn tags(key_id: KeyId, key: &Key, standing: &Standing) -> Vec<String> {
    let Claim { subject, predicate, object } = standing.claim.as_ref();
    let id = standing.id.to_string();
    let mut tags = vec![
        Tag::Key(key_stub(key_id)),
        Tag::Id(&id),
        Tag::Subject(subject),
        Tag::Predicate(predicate),
        Tag::State(standing.state),
    ];
    for (_, event) in
        key.events().filter(|(_, event)| event.claim.is_none_or(|claim| claim == standing.id))
    {
        tags.extend(event.session.as_deref().map(Tag::Session));
        tags.extend(event.branch.as_deref().map(Tag::Branch));
        tags.extend(event.marker.as_deref().map(Tag::Marker));
        tags.extend(event.evidence.iter().map(|anchor| Tag::Path(&anchor.path)));
        tags.extend(event.successor.map(|_| Tag::Renamed));
    }
    if standing.state.is_live() {
        tags.extend(links_in(object).iter().flat_map(Link::readings).map(Tag::Link));
    }
    if standing.state.is_live()
        && key.basis(standing).any(|event| !event.evidence.is_empty() || event.until.is_some())
    {
        tags.push(Tag::Perishable);
    }
    tags.extend(
        key.latest(standing, |event| event.until.as_ref())
            .filter(|_| standing.state.is_live())
            .map(|_| Tag::Dated),
    );
    tags.extend(
        key.latest(standing, |event| event.test.as_ref())
            .filter(|_| standing.state.is_live())
            .map(|_| Tag::Tested),
    );
    tags.extend(standing.state.is_accepted().then_some(Tag::Category(predicate)));
    if !standing.pending_removals.is_empty() {
        tags.push(Tag::PendingRemoval);
    }
    tags.into_iter().map(Tag::term).collect()
}

/// Live claims, and superseded ones that may have to stand in for a value on another branch.
fn is_searchable(key: &Key, standing: &Standing) -> bool {
    let may_be_elsewhere = |live: &Standing| {
        live.state.is_accepted() && key.basis(live).any(|event| !event.evidence.is_empty())
    };
    standing.state.is_live()
        || standing.state == State::Superseded && key.live().any(may_be_elsewhere)
}

/// The texts that the claim is found by. The subject counts twice.
pub(super) fn texts<'a>(
    key: &Key,
    standing: &'a Standing,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let Claim { subject, predicate, object } = standing.claim.as_ref();
    is_searchable(key, standing)
        .then_some([subject, subject, predicate, object].map(String::as_str))
        .into_iter()
        .flatten()
}
