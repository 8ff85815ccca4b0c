//! What the index knows about one claim.

use crate::model::links::{Link, links_in};
use crate::model::ontology::PREFERENCE;
use crate::model::{Claim, ClaimId, Event, Key, KeyId, Scale, Standing, State, Tier};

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
    /// The predicate of a claim that is active or contested, if somebody wrote it and if not.
    Category(&'a str),
    DerivedCategory(&'a str),
    /// What a derived claim is about, in any case.
    Name(&'a str),
    /// A draft that a user told an agent.
    Told,
    /// Live, and has evidence or an end date.
    Perishable,
    Dated,
    Tested,
    PendingRemoval,
    /// A directory or a glob that a live claim is a rule for.
    Scope(&'a str),
    Task,
    Pinned,
    Proposed,
    Renewed,
    /// Live and unreviewed, and the state that it is in.
    Unreviewed(State),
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
            Self::DerivedCategory(predicate) => format!("x{predicate}"),
            Self::Name(name) => format!("a{}", name.to_lowercase()),
            Self::Told => "u".to_owned(),
            Self::PendingRemoval => "r".to_owned(),
            Self::Scope(pattern) => format!("o{pattern}"),
            Self::Task => "zt".to_owned(),
            Self::Pinned => "zp".to_owned(),
            Self::Proposed => "zq".to_owned(),
            Self::Renewed => "zr".to_owned(),
            Self::Unreviewed(state) => format!("w{state}"),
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
    /// Only `ingest` speaks for it.
    pub is_derived: bool,
}

impl Summary {
    fn of(key: &Key, standing: &Standing) -> Self {
        let scale =
            key.latest(standing, |event| event.scale).filter(|scale| *scale != Scale::Unknown);
        Self {
            state: standing.state,
            tier: standing.tier,
            scale,
            trust: standing.trust as f32,
            is_preference: standing.claim.predicate == PREFERENCE,
            is_derived: is_derived(key, standing),
        }
    }

    pub(super) fn pack(self) -> u64 {
        let scale = self.scale.map_or(7, |scale| scale as u64);
        u64::from(self.trust.to_bits()) << 11
            | u64::from(self.is_derived) << 10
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
            trust: f32::from_bits((packed >> 11) as u32),
            is_derived: packed >> 10 & 1 == 1,
            is_preference: packed >> 9 & 1 == 1,
        }
    }
}

/// One claim, as the index and the overlay store it.
pub(super) struct Entry<'a> {
    pub id_stub: u64,
    pub cue_stub: u64,
    pub summary: Summary,
    pub texts: Vec<&'a str>,
    pub tags: Vec<String>,
}

pub(super) fn entries(key_id: KeyId, key: &Key) -> impl Iterator<Item = Entry<'_>> {
    let notes = key.standings.iter().map(move |standing| Entry {
        id_stub: id_stub(standing.id),
        cue_stub: cue_stub(key, standing),
        summary: Summary::of(key, standing),
        texts: texts(key, standing).collect(),
        tags: tags(key_id, key, standing),
    });
    let tasks = key.log.claims.iter().filter(|(_, claim)| claim.is_task());
    notes.chain(tasks.map(move |(id, _)| entry_of_task(key_id, key, *id)))
}

/// A task can be looked up by `work`, `purge` and `revert`, and no search or count finds it.
fn entry_of_task(key_id: KeyId, key: &Key, id: ClaimId) -> Entry<'_> {
    let digits = id.to_string();
    let mut tags = vec![Tag::Key(key_stub(key_id)), Tag::Id(&digits), Tag::Task];
    tags.extend(
        key.events().filter_map(|(_, event)| event.writer.session.as_deref()).map(Tag::Session),
    );
    let summary = Summary {
        state: State::Retracted,
        tier: Tier::INFERRED,
        scale: None,
        trust: 0.0,
        is_preference: false,
        is_derived: false,
    };
    let tags = tags.into_iter().map(Tag::term).collect();
    Entry { id_stub: id_stub(id), cue_stub: 0, summary, texts: Vec::new(), tags }
}

/// Enough of a key's id to tell it from any other.
pub(super) fn key_stub(key: KeyId) -> u64 {
    (u128::from_be_bytes(key.0) >> 64) as u64
}

/// Enough of a claim's id to tell it from the others of its key.
pub(super) fn id_stub(id: ClaimId) -> u64 {
    u64::from_be_bytes(std::array::from_fn(|at| id.0[at]))
}

/// Zero for a claim without a cue, so that the column of a store without cues takes no room.
fn cue_stub(key: &Key, standing: &Standing) -> u64 {
    is_searchable(key, standing)
        .then(|| key.cue(standing))
        .flatten()
        .map_or(0, |cue| id_stub(ClaimId(*blake3::hash(cue.as_bytes()).as_bytes())))
}

/// Stands for all that the claim's vector is made of.
pub fn content_of(key: &Key, standing: &Standing) -> u64 {
    id_stub(standing.id) ^ cue_stub(key, standing)
}

/// A note's category says nothing of its meaning, and a fact's predicate does.
pub fn text_to_embed(claim: &Claim) -> String {
    let Claim { subject, predicate, object } = claim;
    if object.contains(' ') && subject.contains(' ') {
        format!("{subject}\n{object}")
    } else {
        format!("{subject} {predicate} {object}")
    }
}

fn is_derived(key: &Key, standing: &Standing) -> bool {
    !standing.basis.is_empty() && !key.is_written(standing)
}

fn tags(key_id: KeyId, key: &Key, standing: &Standing) -> Vec<String> {
    let Claim { subject, predicate, object } = standing.claim.as_ref();
    let id = standing.id.to_string();
    let mut tags = vec![
        Tag::Key(key_stub(key_id)),
        Tag::Id(&id),
        Tag::Subject(subject),
        Tag::Predicate(predicate),
    ];
    tags.push(Tag::State(standing.state));
    for (_, event) in key.events_about(Some(standing.id)).chain(key.events_about(None)) {
        tags.extend(event.writer.session.as_deref().map(Tag::Session));
        tags.extend(event.code.branch.as_deref().map(Tag::Branch));
        tags.extend(
            event
                .cited_at()
                .branch
                .filter(|cited| Some(*cited) != event.code.branch.as_deref())
                .map(Tag::Branch),
        );
        tags.extend(event.observed().and_then(|own| own.marker.as_deref()).map(Tag::Marker));
        tags.extend(event.evidence().iter().map(|anchor| Tag::Path(&anchor.path)));
        tags.extend(event.successor().map(|_| Tag::Renamed));
    }
    if standing.state.is_live() {
        tags.extend(links_in(object).iter().flat_map(Link::readings).map(Tag::Link));
    }
    if standing.state.is_live()
        && key.basis(standing).filter_map(Event::observed).any(|event| {
            !event.evidence.is_empty() || !event.scope.is_empty() || event.until.is_some()
        })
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
    let is_derived = is_derived(key, standing);
    if standing.state.is_accepted() {
        tags.push(if is_derived {
            Tag::DerivedCategory(predicate)
        } else {
            Tag::Category(predicate)
        });
    }
    if is_derived {
        let without_kind = subject.split_once(':').map(|(_, name)| name);
        let value = Some(object.as_str()).filter(|object| !object.contains(' '));
        tags.extend([subject.as_str()].into_iter().chain(without_kind).chain(value).map(Tag::Name));
    }
    tags.extend(
        (standing.state == State::Draft && standing.tier == Tier::TOLD).then_some(Tag::Told),
    );
    let is_live = standing.state.is_live();
    let scope = key.scope(standing).filter(|_| is_live).unwrap_or_default();
    tags.extend(scope.iter().map(|area| Tag::Scope(&area.pattern)));
    let marks = [
        (Tag::PendingRemoval, !standing.pending_removals.is_empty()),
        (Tag::Pinned, key.is_pinned(standing)),
        (Tag::Proposed, is_live && key.is_proposal(standing)),
        (Tag::Renewed, is_live && key.renewals(standing).next().is_some()),
        (Tag::Unreviewed(standing.state), key.is_unreviewed(standing)),
    ];
    tags.extend(marks.into_iter().filter_map(|(tag, applies)| applies.then_some(tag)));
    tags.into_iter().map(Tag::term).collect()
}

/// Live claims, and superseded ones that may have to stand in for a value on another branch or
/// at another date.
fn is_searchable(key: &Key, standing: &Standing) -> bool {
    let may_be_elsewhere = |live: &Standing| {
        live.state.is_accepted() && key.basis(live).any(|event| !event.evidence().is_empty())
    };

    let stands_in = || {
        standing.state == State::Superseded
            && (key.traits.has_dates || key.live().any(may_be_elsewhere))
    };
    standing.state.is_live() || stands_in()
}

/// The texts that the claim is found by. The subject counts twice, and the cue three times.
fn texts<'a>(key: &'a Key, standing: &'a Standing) -> impl Iterator<Item = &'a str> {
    let Claim { subject, predicate, object } = standing.claim.as_ref();
    let texts = || {
        let cue = key.cue(standing).map(|cue| [cue; 3]).into_iter().flatten();
        [subject, subject, predicate, object].map(String::as_str).into_iter().chain(cue)
    };
    is_searchable(key, standing).then(texts).into_iter().flatten()
}
