//! The state of memory in a few counts.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::Serialize;

use super::proposals::{Proposals, is_carried_by_file};
use crate::code::anchors::Checker;
use crate::error::Result;
use crate::memory::board::ClosedItems;
use crate::memory::exchange::unpromoted::{self, AgentStatus};
use crate::memory::troubles::Trouble;
use crate::memory::{Memory, Notice, Remote, RemoteState, Scope, Store, routed, stale_count};
use crate::model::policy::Review;
use crate::model::{Standing, State};
use crate::ops::notes::gc;
use crate::ops::review::renewals;
use crate::ops::{ingest, init, lorefile, sync};
use crate::search::index::{Catalog, Tag};
use crate::store::View;
use crate::store::refs::MemoryRef;
use crate::support::dates;

#[derive(Debug, Serialize)]
pub struct Status {
    pub active: usize,
    pub draft: usize,
    pub contested: usize,
    /// Live claims whose evidence no longer holds, or whose date has passed.
    pub stale: usize,
    /// Commits on main that the memory remote lacks.
    pub unpushed: usize,
    /// The memory remote, if there is one.
    pub remote: Option<String>,
    /// Whether `init` has run in this clone.
    pub initialized: bool,
    pub last_fetch: Option<String>,
    /// How old the memory is and what to run, where neither `init` nor `.lore.md` keeps it current.
    pub advice: Option<String>,
    /// What has failed or been noticed in the background, and waits to be mended or seen.
    pub troubles: Vec<Trouble>,
    pub pending_retractions: usize,
    /// The agents that have something to promote.
    pub agents: Vec<AgentStatus>,
    pub review: Review,
    /// Live claims that came to main with no person's act, and that nobody has accepted since.
    pub unreviewed: usize,
    #[serde(skip)]
    pub unreviewed_drafts: usize,
    #[serde(skip)]
    pub proposals: Proposals,
    #[serde(skip)]
    pub expiring_proposals: usize,
    #[serde(skip)]
    pub is_carried_by_file: bool,
    /// Stale claims that an agent has renewed, and that wait for `approve --renewals`.
    pub renewals: usize,
    /// Those of them that their pull request will bring.
    #[serde(skip)]
    pub routed_renewals: usize,
    /// The notes that join `.lore.md` with this clone's next change.
    pub waiting_for_file: usize,
    /// The drafts that `gc` would retract.
    pub expiring: usize,
    /// Those of the stale claims that `ingest` looks after.
    pub stale_derived: usize,
    /// Whether `ingest` would change something on this default branch.
    pub ingest_due: bool,
    /// The user's live personal notes, which no other count includes and no gate judges.
    pub personal: usize,
    pub personal_stale: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
    /// The commit that was read; null where there is no memory yet.
    pub commit: Option<String>,
}

impl Status {
    pub fn passes_gate(&self) -> bool {
        self.stale == 0 && self.contested == 0
    }
}

pub fn status(memory: &Memory, scope: &Scope) -> Result<Status> {
    let view = memory.view(scope)?;
    let checker = memory.checker_for(scope)?;
    let catalog = Catalog::open(&view)?;
    let stale = stale_count::count_stale(memory, &view, &catalog, &checker)?;
    let mut pending_retractions = 0;
    for key in catalog.keys(Tag::PendingRemoval)? {
        pending_retractions +=
            view.key(key)?.live().filter(|standing| !standing.pending_removals.is_empty()).count();
    }
    let mut unreviewed = 0;
    for state in State::LIVE {
        unreviewed += catalog.count_tagged(Tag::Unreviewed(state))?;
    }
    let remote = Remote::for_memory(&memory.git);
    let remote_state = RemoteState::load(&memory.git);
    let review = view.review()?;
    let early = ahead_of_time(&view, &catalog, &checker)?;
    let early = early.iter().filter(|claim| claim.state == State::Active).count();
    let mut notices = Vec::new();
    let personal = memory.read_beside(Store::Personal, scope, count_personal);
    let personal = personal.unwrap_or_else(|notice| {
        notices.push(notice);
        None
    });
    let personal = personal.unwrap_or_default();
    notices.extend(lorefile::retracted::notices(memory));
    let proposals = Proposals::count(memory, &view, &catalog, &checker)?;
    let expiring = gc::count_expiring(memory, &view, &catalog, &checker)?;
    let renewals = if review == Review::Before && stale.written > 0 {
        renewals::waiting(memory, &memory.view(&Scope::everyone())?, &catalog)?
    } else {
        Vec::new()
    };
    let routed = routed::all(memory);
    let is_routed = |claim| routed.iter().any(|note| note.claim == claim);
    let waiting: HashSet<_> =
        routed.iter().filter(|note| note.waits()).map(|note| note.key).collect();
    Ok(Status {
        active: catalog.count(State::Active)?.saturating_sub(early),
        draft: ClosedItems::of(&view).count_other_drafts(&view, &catalog)?,
        contested: catalog.count(State::Contested)?,
        stale: (stale.written + stale.derived).saturating_sub(proposals.stale_elsewhere),
        unpushed: remote.as_ref().map_or(Ok(0), |remote| sync::unpushed(memory, remote))?,
        remote: remote.as_ref().map(Remote::label),
        initialized: init::has_run(&memory.git),
        last_fetch: remote_state
            .last_contact
            .and_then(|seconds| Timestamp::from_second(seconds).ok())
            .map(dates::format),
        advice: staleness_advice(memory, review),
        troubles: memory.troubles(&remote_state),
        pending_retractions,
        agents: unpromoted::agents(memory)?,
        review,
        unreviewed,
        unreviewed_drafts: catalog.count_tagged(Tag::Unreviewed(State::Draft))?,
        renewals: renewals.len(),
        routed_renewals: renewals.iter().filter(|renewal| is_routed(renewal.claim)).count(),
        waiting_for_file: waiting.len(),
        proposals,
        expiring: expiring.drafts,
        expiring_proposals: expiring.proposals,
        is_carried_by_file: is_carried_by_file(memory, review),
        stale_derived: stale.derived,
        ingest_due: scope.rev.is_none()
            && scope.as_of.is_none()
            && !memory.is_personal()
            && ingest::is_due(memory, &view, &catalog)?,
        personal: personal.live,
        personal_stale: personal.stale,
        notices,
        commit: view.base.as_ref().map(|commit| commit.id.to_string()),
    })
}

#[derive(Default)]
struct PersonalCounts {
    live: usize,
    stale: usize,
}

fn count_personal(personal: &Memory, scope: &Scope) -> Result<PersonalCounts> {
    let view = personal.view(scope)?;
    let checker = personal.checker_for(scope)?;
    let catalog = Catalog::open(&view)?;
    let early = ahead_of_time(&view, &catalog, &checker)?.len();
    let live = catalog.count(State::Active)? + catalog.count(State::Contested)?;
    let stale = stale_count::count_stale(personal, &view, &catalog, &checker)?.written;
    Ok(PersonalCounts { live: live.saturating_sub(early), stale })
}

/// The accepted claims that start later, and for which no earlier value is served meanwhile.
pub(super) fn ahead_of_time(
    view: &View<'_>,
    catalog: &Catalog,
    checker: &Checker<'_>,
) -> Result<Vec<Standing>> {
    let mut early = Vec::new();
    for id in catalog.keys(Tag::Starts)? {
        let key = view.key(id)?;
        let upcoming =
            key.live().filter(|live| live.state.is_accepted() && checker.is_upcoming(&key, live));
        early.extend(upcoming.skip(checker.outgoing(&key).len()).cloned());
    }
    Ok(early)
}

/// Without `init`, only `.lore.md` keeps a clone's memory current. Its reader should know if nothing does.
pub fn staleness_advice(memory: &Memory, review: Review) -> Option<String> {
    let remote = Remote::for_memory(&memory.git)?;
    if init::has_run(&memory.git) || is_carried_by_file(memory, review) {
        return None;
    }
    let ago = |second: i64| dates::ago(memory.now.as_second() - second);
    let tracked = remote.last_seen(&memory.git, &MemoryRef::Main);
    let label = remote.label();
    let age = if let Ok(Some(_)) = tracked
        && let Some(then) = RemoteState::load(&memory.git).last_contact
    {
        format!("was last fetched from {label} {}", ago(then))
    } else {
        let changed = MemoryRef::Main.tip(&memory.git).ok()??.committer.time.as_second();
        format!("was last changed {}, and has never been fetched from {label}", ago(changed))
    };
    Some(format!(
        "This memory {age}. Run `git lore sync` to refresh it, or `git lore init` to have pull \
            and push carry it."
    ))
}
