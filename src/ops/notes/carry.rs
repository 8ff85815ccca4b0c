//! What a reworded claim keeps from the claim that it replaces.

use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::model::{Event, Key, Kind, Standing, Tier};
use crate::step::Step;
use crate::support::text::shell_word;

/// The caller's observation, with the old claim's evidence, dates and marker.
pub fn carried(memory: &Memory, key: &Key, old: &Standing, tier: Tier) -> Result<Event> {
    let mut event = Event {
        tier: Some(tier),
        scale: key.latest(old, |event| event.scale),
        test: key.latest(old, |event| event.test.clone()),
        falsifier: key.latest(old, |event| event.falsifier.clone()),
        valid_from: key.latest(old, |event| event.valid_from.clone()),
        until: key.latest(old, |event| event.until.clone()),
        marker: key.latest(old, |event| event.marker.clone()),
        scope: key.scope(old).unwrap_or_default().to_vec(),
        pins: key.is_pinned(old),
        ..memory.event(Kind::Observed)?
    };
    let cited = key.basis(old).rfind(|event| event.evidence.iter().any(|anchor| !anchor.named));
    if let Some(source) = cited.or_else(|| key.basis(old).rfind(|event| !event.evidence.is_empty()))
    {
        // Anchors are followed from the code that they were made on.
        event.evidence.clone_from(&source.evidence);
        event.branch.clone_from(&source.branch);
        event.commit.clone_from(&source.commit);
        event.base.clone_from(&source.base);
    }
    Ok(event)
}

pub fn is_derived(key: &Key, standing: &Standing) -> bool {
    key.basis(standing).flat_map(|event| &event.evidence).any(|anchor| anchor.derived)
}

/// Refuses to reword a claim that is no longer live, or that the code itself yields.
pub fn require_rewordable(key: &Key, old: &Standing) -> Result<()> {
    let id = old.id.short();
    if !old.state.is_live() {
        let error = Error::input(format!("claim {id} is {}, so nothing was changed", old.state));
        return Err(match key.live().next() {
            Some(now) => error
                .with_steps("read the text that stands now with {}", [Step::Show(now.id.short())]),
            None => error.with_steps(
                "{} shows what became of it",
                [Step::Blame(shell_word(&old.claim.subject))],
            ),
        });
    }
    if is_derived(key, old) {
        return Err(Error::input(format!("claim {id} is derived from the code"))
            .with_steps("change the code, and run {}", [Step::Run("ingest".into())]));
    }
    Ok(())
}
