//! What the index knows about one claim.

use crate::model::links::{Link, links_in};
use crate::model::ontology::PREFERENCE;
use crate::model::{Claim, ClaimId, Event, Key, KeyId, Observed, Scale, Standing, State, Tier};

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
    /// It takes the place of claims of other keys, or is to.
    Absorbing,
    State(State),
    /// The predicate of a claim that is active or contested, if somebody wrote it and if not.
    Category(&'a str),
    DerivedCategory(&'a str),
    /// What a derived claim is about, in any case.
    Name(&'a str),
    /// A draft or a personal note that holds what a user said.
    Told,
    /// Live, and has evidence or an end date.
    Perishable,
    Dated,
    /// Live, and has a first day.
    Starts,
    Tested,
    PendingRemoval,
    /// A directory or a glob that a live claim is a rule for.
    Scope(&'a str),
    /// The package that a live claim was written in.
    Package(&'a str),
    Task,
    Pinned,
    /// A trigger of a claim that may be served.
    Trigger(&'a str),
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
            Self::Absorbing => "y".to_owned(),
            Self::Dated => "d".to_owned(),
            Self::Tested => "c".to_owned(),
            Self::Category(predicate) => format!("g{predicate}"),
            Self::DerivedCategory(predicate) => format!("x{predicate}"),
            Self::Name(name) => format!("a{}", name.to_lowercase()),
            Self::Told => "u".to_owned(),
            Self::PendingRemoval => "r".to_owned(),
            Self::Scope(pattern) => format!("o{pattern}"),
            Self::Package(folder) => format!("zk{folder}"),
            Self::Starts => "zs".to_owned(),
            Self::Task => "zt".to_owned(),
            Self::Pinned => "zp".to_owned(),
            Self::Trigger(trigger) => format!("zg{trigger}"),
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
    // Where each field starts in the packed number. The state takes the lowest bits.
    const TIER_SHIFT: u32 = 3;
    const SCALE_SHIFT: u32 = 6;
    const PREFERENCE_SHIFT: u32 = 9;
    const DERIVED_SHIFT: u32 = 10;
    const TRUST_SHIFT: u32 = 11;
    /// The mask of the state, the tier and the scale. As a scale, it stands for none.
    const THREE_BITS: u8 = 0b111;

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
        let scale = self.scale.map_or(u64::from(Self::THREE_BITS), |scale| scale as u64);
        u64::from(self.trust.to_bits()) << Self::TRUST_SHIFT
            | u64::from(self.is_derived) << Self::DERIVED_SHIFT
            | u64::from(self.is_preference) << Self::PREFERENCE_SHIFT
            | scale << Self::SCALE_SHIFT
            | u64::from(self.tier.0.min(Self::THREE_BITS)) << Self::TIER_SHIFT
            | self.state as u64
    }

    pub(super) fn unpack(packed: u64) -> Self {
        let field = |shift: u32| (packed >> shift & u64::from(Self::THREE_BITS)) as usize;
        let flag = |shift: u32| packed >> shift & 1 == 1;
        Self {
            state: State::ALL.get(field(0)).copied().unwrap_or(State::Retracted),
            tier: Tier(field(Self::TIER_SHIFT) as u8),
            scale: Scale::ALL.get(field(Self::SCALE_SHIFT)).copied(),
            trust: f32::from_bits((packed >> Self::TRUST_SHIFT) as u32),
            is_derived: flag(Self::DERIVED_SHIFT),
            is_preference: flag(Self::PREFERENCE_SHIFT),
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
        texts: texts(key, standing),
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
    if !is_searchable(key, standing) {
        return 0;
    }
    let Some(cue) = key.cue(standing) else { return 0 };
    id_stub(ClaimId(*blake3::hash(cue.as_bytes()).as_bytes()))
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
    let Claim { subject, predicate, .. } = standing.claim.as_ref();
    let id = standing.id.to_string();
    let mut tags = vec![
        Tag::Key(key_stub(key_id)),
        Tag::Id(&id),
        Tag::Subject(subject),
        Tag::Predicate(predicate),
        Tag::State(standing.state),
    ];
    for (_, event) in key.events_about(Some(standing.id)).chain(key.events_about(None)) {
        add_event_tags(&mut tags, event);
    }
    if standing.state.is_live() {
        add_content_tags(&mut tags, key, standing);
    }
    let is_derived = is_derived(key, standing);
    if standing.state.is_accepted() {
        tags.push(if is_derived {
            Tag::DerivedCategory(predicate)
        } else {
            Tag::Category(predicate)
        });
    }
    if is_derived {
        add_name_tags(&mut tags, &standing.claim);
    }
    add_status_tags(&mut tags, key, standing);
    tags.into_iter().map(Tag::term).collect()
}

fn add_event_tags<'a>(tags: &mut Vec<Tag<'a>>, event: &'a Event) {
    tags.extend(event.writer.session.as_deref().map(Tag::Session));
    let branch = event.code.branch.as_deref();
    tags.extend(branch.map(Tag::Branch));
    let cited_branch = event.cited_at().branch;
    if cited_branch != branch {
        tags.extend(cited_branch.map(Tag::Branch));
    }
    tags.extend(event.observed().and_then(|own| own.marker.as_deref()).map(Tag::Marker));
    tags.extend(event.evidence().iter().map(|anchor| Tag::Path(&anchor.path)));
    if event.successor().is_some() {
        tags.push(Tag::Renamed);
    }
    if event.observed().is_some_and(|own| !own.absorbs.is_empty()) {
        tags.push(Tag::Absorbing);
    }
}

/// What a live claim links to, and what it can be checked by.
fn add_content_tags<'a>(tags: &mut Vec<Tag<'a>>, key: &'a Key, standing: &'a Standing) {
    tags.extend(key.latest(standing, |observed| observed.package.as_deref()).map(Tag::Package));
    tags.extend(links_in(&standing.claim.object).iter().flat_map(Link::readings).map(Tag::Link));
    let can_go_stale = |observed: &Observed| {
        !observed.evidence.is_empty() || !observed.scope.is_empty() || observed.until.is_some()
    };
    if key.basis(standing).filter_map(Event::observed).any(can_go_stale) {
        tags.push(Tag::Perishable);
    }
    if key.latest(standing, |observed| observed.until.as_ref()).is_some() {
        tags.push(Tag::Dated);
    }
    if key.latest(standing, |observed| observed.valid_from.as_ref()).is_some() {
        tags.push(Tag::Starts);
    }
    if key.latest(standing, |observed| observed.test.as_ref()).is_some() {
        tags.push(Tag::Tested);
    }
}

/// The subject, the same without its kind as in `env:NAME`, and an object of one word.
fn add_name_tags<'a>(tags: &mut Vec<Tag<'a>>, claim: &'a Claim) {
    tags.push(Tag::Name(&claim.subject));
    if let Some((_, name)) = claim.subject.split_once(':') {
        tags.push(Tag::Name(name));
    }
    if !claim.object.contains(' ') {
        tags.push(Tag::Name(&claim.object));
    }
}

/// Where the claim is served, and what a person has yet to say about it.
fn add_status_tags<'a>(tags: &mut Vec<Tag<'a>>, key: &'a Key, standing: &'a Standing) {
    let is_live = standing.state.is_live();
    if key.is_told(standing) || key.telling_of_shared(standing).is_some() {
        tags.push(Tag::Told);
    }
    if is_live && let Some(scope) = key.scope(standing) {
        tags.extend(scope.iter().map(|area| Tag::Scope(&area.pattern)));
    }
    if !standing.pending_removals.is_empty() {
        tags.push(Tag::PendingRemoval);
    }
    if key.is_pinned(standing) {
        tags.push(Tag::Pinned);
    }
    if let Some(triggers) = key.triggers(standing)
        && is_searchable(key, standing)
    {
        tags.extend(triggers.lines().map(Tag::Trigger));
    }
    if is_live && key.is_proposal(standing) {
        tags.push(Tag::Proposed);
    }
    if is_live && key.renewals(standing).next().is_some() {
        tags.push(Tag::Renewed);
    }
    if key.is_unreviewed(standing) {
        tags.push(Tag::Unreviewed(standing.state));
    }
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
fn texts<'a>(key: &'a Key, standing: &'a Standing) -> Vec<&'a str> {
    if !is_searchable(key, standing) {
        return Vec::new();
    }
    let Claim { subject, predicate, object } = standing.claim.as_ref();
    match key.cue(standing) {
        Some(cue) => vec![subject, subject, predicate, object, cue, cue, cue],
        None => vec![subject, subject, predicate, object],
    }
}
