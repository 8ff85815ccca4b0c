//! The work on agents' refs that a promote would bring to main.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::git::{Commit, Git, Oid};
use crate::memory::board::{Board, slug_of};
use crate::memory::{Memory, Notice, routed};
use crate::model::{ClaimId, Event, EventId, Key, KeyId, Kind, ontology};
use crate::store::refs::{self, MemoryRef};
use crate::store::{View, layout, tree};

/// For so few agents, reading their work is as quick as a cache of it.
const FEW_AGENTS: usize = 4;
/// When main has gained more entries than this, finding them costs more than the cache saves.
const MOST_NEW_ENTRIES: usize = 2000;

#[derive(Debug, Serialize)]
pub struct AgentStatus {
    pub name: String,
    /// Keys that a promote would add to.
    pub unpromoted: usize,
}

/// The work of each agent's commit, against one tree of main.
#[derive(Default, Serialize, Deserialize)]
struct Known {
    main: String,
    by_commit: BTreeMap<String, Work>,
}

#[derive(Default, Serialize, Deserialize)]
struct Work {
    /// The keys that a promote would add to, and whether that changes what anyone is served.
    keys: BTreeMap<KeyId, bool>,
    /// The keys of main on which this rests.
    reads: BTreeSet<KeyId>,
}

/// Those for whom a promote would change what anyone is served.
pub fn agents(memory: &Memory) -> Result<Vec<AgentStatus>> {
    let git = &memory.git;
    let names = refs::agent_names(git)?;
    let main = View::of_main(git)?;
    let cache = if names.len() > FEW_AGENTS { Some(git.cache_file("unpromoted")) } else { None };
    let stored = cache.as_ref().and_then(|cache| cache.read());
    let known = stored.as_ref().and_then(|json| serde_json::from_slice::<Known>(json).ok());
    let mut still_true = known.and_then(|known| known.still_true(&main)).unwrap_or_default();

    let mut now = Known { main: main.base_tree().to_string(), ..Known::default() };
    let routed = routed::all(memory);
    let routed: HashSet<_> = routed.iter().map(|note| (note.agent.as_deref(), note.key)).collect();
    let mut agents = Vec::new();
    for name in names {
        let Some(tip) = MemoryRef::Agent(name.clone()).tip(git)? else { continue };
        let id = tip.id.to_string();
        let work = match still_true.remove(&id) {
            Some(work) => work,
            None => Work::of(git, &main, tip)?,
        };
        let is_routed = |key: &KeyId| routed.contains(&(Some(name.as_str()), *key));
        let left = work.keys.iter().filter(|(key, _)| !is_routed(key));
        if left.clone().any(|(_, matters)| *matters) {
            agents.push(AgentStatus { unpromoted: left.count(), name });
        }
        now.by_commit.insert(id, work);
    }
    if let Some(cache) = cache
        && let Ok(json) = serde_json::to_vec(&now)
        && stored.as_ref() != Some(&json)
    {
        cache.write(json);
    }
    Ok(agents)
}

impl Known {
    /// `None` if main has lost entries, as in a purge, or gained many.
    fn still_true(mut self, main: &View<'_>) -> Option<BTreeMap<String, Work>> {
        let then = Oid::from_hex(self.main.as_bytes()).ok()?;
        let now = main.base_tree();
        let has_lost_nothing = tree::holds_all(main.git, now, then).ok()?;
        if !has_lost_nothing {
            return None;
        }
        let mut changed = BTreeSet::new();
        let mut new_entries = 0;
        let has_gained_few = tree::gained(main.git, then, now, &mut |difference| {
            changed.extend(layout::parse_path(difference.path).map(|(key, _)| key));
            new_entries += 1;
            Ok(new_entries <= MOST_NEW_ENTRIES)
        });
        if !has_gained_few.ok()? {
            return None;
        }
        self.by_commit.retain(|_, work| work.reads.is_disjoint(&changed));
        Some(self.by_commit)
    }
}

impl Work {
    fn of(git: &Git, main: &View<'_>, tip: Commit) -> Result<Self> {
        let view = View::new(git, main.base.clone(), vec![tip]);
        let mut work = Self::default();
        for key in view.layer_keys()? {
            let on_main = main.key(key)?;
            let seen = view.key(key)?;
            if let Some(slug) = slug_of(&seen) {
                let board = Board::read(main, slug)?;
                work.reads.extend(board.keys);
                if board.closed {
                    continue;
                }
            }
            let changes = would_change(&on_main, &seen);
            let has_more = seen.log.events.len() > on_main.log.events.len();
            let was_proposed = on_main.events().any(|(_, event)| event.is_proposal());
            if changes || has_more && !was_proposed {
                work.keys.insert(key, changes);
            }
            work.reads.insert(key);
            if let Some(claim) = seen.log.any_claim() {
                work.reads.extend(ontology::key_for(&claim.predicate));
            }
        }
        Ok(work)
    }
}

/// What a push should say about the agents whose refs it does not carry.
pub fn left_behind(memory: &Memory, carried: &[String]) -> Option<Notice> {
    // The push is done, and `status` tells of a ref that cannot be read.
    let mut agents = agents(memory).ok()?;
    agents.retain(|agent| !carried.contains(&agent.name));
    let changes = agents.iter().map(|agent| agent.unpromoted).sum();
    if changes == 0 {
        return None;
    }
    let names = agents.into_iter().map(|agent| agent.name).collect();
    Some(Notice::StayBehind(changes, names))
}

/// The key's proposals, and the values that they are to replace.
fn left_to_pull_request(on_main: &Key) -> HashSet<ClaimId> {
    let mut ids = HashSet::new();
    for proposal in on_main.live().filter(|live| on_main.is_proposal(live)) {
        ids.insert(proposal.id);
        ids.extend(on_main.rivals(proposal).map(|rival| rival.id));
    }
    ids
}

fn would_change(on_main: &Key, seen: &Key) -> bool {
    let undecided = left_to_pull_request(on_main);
    let live = |key: &Key| {
        let decided = key.live().filter(|live| !undecided.contains(&live.id));
        Vec::from_iter(decided.map(|live| (live.id, live.state, live.tier)))
    };
    let proposed: HashSet<&EventId> = on_main
        .events()
        .filter_map(|(_, event)| event.observed())
        .flat_map(|observed| &observed.proposes)
        .collect();
    let is_news = |(id, event): (EventId, &Event)| {
        let Some(own) = event.claim.and_then(|claim| seen.standing(claim)) else { return false };
        if !own.state.is_live() || on_main.log.events.contains_key(&id) {
            return false;
        }
        let cue = |key: &Key| key.cue(key.standing(own.id)?).map(str::to_owned);
        match event.kind() {
            Kind::Observed => own.supports.contains(&id) && !proposed.contains(&id),
            // A renewal is approved, not promoted.
            Kind::Renewed | Kind::Shared => false,
            Kind::Cued => cue(on_main) != cue(seen),
            _ => seen.undone_by(&id).is_none(),
        }
    };
    live(on_main) != live(seen) || seen.events().any(is_news)
}
