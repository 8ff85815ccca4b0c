//! A person's choice between the values of a key.

use crate::error::{Error, Result};
use crate::git::{Commit, Oid};
use crate::memory::exchange::rulings::{MergeState, command_for};
use crate::memory::{Change, Memory, Notice};
use crate::model::{ClaimId, Field, Key, KeyId, Standing, State, authority};
use crate::ops::notes::text::checked_text;
use crate::step::Step;
use crate::store::layout::{self, Item};
use crate::store::refs::{self, MemoryRef};
use crate::store::{Message, View};
use crate::support::text::excerpt;

/// The values in dispute, and where they are.
struct Dispute {
    key: Key,
    /// Unmerged commits that hold some of them.
    sources: Vec<Commit>,
    ours: Vec<ClaimId>,
    theirs: Vec<ClaimId>,
}

/// Settles a key: `take` is `ours`, `theirs`, `both` or the id of one of its claims.
pub fn resolve(
    memory: &Memory,
    subject: &str,
    predicate: &str,
    take: &str,
    reason: &str,
) -> Result<Change> {
    memory.caller.require_person("resolve")?;
    let subject = Field::SUBJECT.accept(subject)?;
    let predicate = Field::PREDICATE.accept(predicate)?;
    let key_id = KeyId::of(&subject, &predicate);
    let reason = checked_text(Field::REASON, Some(reason))?;
    let name = format!("{} ({})", excerpt(&subject, 60), excerpt(&predicate, 24));

    let (committed, is_merge_pending) = memory.transact(&MemoryRef::Main, &[], |transaction| {
        let dispute = dispute(memory, key_id, take)?;
        let kept = dispute.choose(take, &name)?;
        // The other side's events come along, so that main shows what was chosen and what was not.
        transaction.see(dispute.sources.clone());
        let log = &dispute.key.log;
        let claims = log.claims.keys().map(|id| Item::Claim(*id));
        let events = log.events.keys().map(|id| Item::Event(*id));
        transaction.copy(key_id, claims.chain(events))?;
        let decisions = authority::resolve(&dispute.key, &kept, reason.as_deref());
        for (decision, winner) in decisions.into_iter().zip(&kept) {
            transaction.record(&winner.claim, memory.event(decision)?)?;
        }
        let message = Message::new(format!("Resolve {name}"))
            .line(format!("reason: {}", reason.as_deref().unwrap_or_default()));
        Ok((message, !dispute.sources.is_empty()))
    })?;
    let mut change = Change::new(committed, &memory.checker());
    if is_merge_pending {
        change.notices.push(Notice::MergeAgain);
    }
    Ok(change)
}

/// Looks for the dispute in the last stopped merge, then on main, then on every agent's ref.
fn dispute(memory: &Memory, key_id: KeyId, take: &str) -> Result<Dispute> {
    let main = MemoryRef::Main.tip(&memory.git)?;
    let on_main = View::new(&memory.git, main.clone(), Vec::new()).key(key_id)?;
    // The key as main and the commits hold it, and those of them that add to it.
    let joined_with = |commits: Vec<Commit>| -> Result<(Key, Vec<Commit>)> {
        let mut sources = Vec::new();
        for commit in commits {
            let log = layout::read(&memory.git, commit.tree, key_id)?;
            if log.events.keys().any(|id| !on_main.log.events.contains_key(id)) {
                sources.push(commit);
            }
        }
        Ok((View::new(&memory.git, main.clone(), sources.clone()).key(key_id)?, sources))
    };
    let names_a_side = matches!(take, "ours" | "theirs" | "both");
    let knows = |key: &Key| names_a_side || !by_prefix(key, take).is_empty();

    let stop = match MergeState::load(&memory.git) {
        Ok(stop) => stop,
        Err(error) if names_a_side => return Err(error),
        // An id means the same value without the record.
        Err(_) => MergeState::default(),
    };
    let readable = |hex: &String| memory.git.commit(Oid::from_hex(hex.as_bytes()).ok()?).ok();
    let (key, sources) = joined_with(stop.sources.iter().filter_map(readable).collect())?;
    let mut ours = Vec::new();
    let mut theirs = Vec::new();
    for (id, our_value, their_value) in stop.sides {
        if id == key_id && key.is_live(our_value) && key.is_live(their_value) {
            ours.push(our_value);
            theirs.push(their_value);
        }
    }
    if !ours.is_empty() && knows(&key) {
        return Ok(Dispute { key, sources, ours, theirs });
    }

    let contested: Vec<&Standing> =
        on_main.live().filter(|live| live.state == State::Contested).collect();
    if !contested.is_empty() && knows(&on_main) {
        let me = &memory.stamp()?.writer.author;
        let (ours, theirs): (Vec<&Standing>, Vec<&Standing>) = contested
            .iter()
            .partition(|value| on_main.basis(value).any(|event| event.writer.author == *me));
        let ids = |values: Vec<&Standing>| values.iter().map(|value| value.id).collect();
        return Ok(Dispute {
            ours: ids(ours),
            theirs: ids(theirs),
            key: on_main.clone(),
            sources: Vec::new(),
        });
    }

    let mut agents = Vec::new();
    for refname in refs::all_refs(&memory.git)? {
        agents.extend(refname.tip(&memory.git)?);
    }
    let (key, sources) = joined_with(agents)?;
    let (ours, theirs) = key.live().map(|live| live.id).partition(|id| on_main.is_live(*id));
    Ok(Dispute { key, sources, ours, theirs })
}

impl Dispute {
    fn choose(&self, take: &str, name: &str) -> Result<Vec<&Standing>> {
        let Some(any) = self.key.standings.first() else {
            return Err(Error::not_found(format!("memory has no key {name}"))
                .with_hint("copy the command that the merge printed"));
        };
        let among = |ids: &[ClaimId]| -> Vec<&Standing> {
            self.key.live().filter(|live| ids.contains(&live.id)).collect()
        };
        let chosen = match take {
            "ours" | "theirs" | "both" if self.key.live().count() < 2 => {
                return Err(Error::input(format!("{name} has no conflict to resolve"))
                    .with_steps("to change its value, use {}", [Step::Write]));
            }
            "both" => return Ok(among(&[&self.ours[..], &self.theirs[..]].concat())),
            "ours" => among(&self.ours),
            "theirs" => among(&self.theirs),
            id => by_prefix(&self.key, id),
        };
        if chosen.len() == 1 {
            return Ok(chosen);
        }
        let values: String = self
            .key
            .live()
            .map(|live| format!("\n  {} {}", live.id.short(), excerpt(&live.claim.object, 70)))
            .collect();
        Err(Error::input(format!(
            "`--take {}` does not name one value of {name}, which has:{values}",
            excerpt(take, 70)
        ))
        .with_hint(format!("name it by its id: `{}`", command_for(&any.claim, "ID"))))
    }
}

fn by_prefix<'a>(key: &'a Key, prefix: &str) -> Vec<&'a Standing> {
    let prefix = prefix.to_ascii_lowercase();
    key.standings
        .iter()
        .filter(|standing| !prefix.is_empty() && standing.id.to_string().starts_with(&prefix))
        .collect()
}
