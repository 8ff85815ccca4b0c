//! Starting a clone's memory from the committed `.lore.md`.

use super::details;
use super::import::file_in;
use super::merges::Merges;
use super::put;
use super::versions::{Editor, Versions};
use crate::code::anchors::{Checker, Code};
use crate::error::{Error, Result};
use crate::git::default_branch;
use crate::loremd::history::{Current, History};
use crate::loremd::{self, Details, FILE_NAME};
use crate::memory::{Memory, Notice};
use crate::model::{Actor, Byline, Claim, Event, Observed, Tier, policy};
use crate::ops::notes::text::checked_claim;
use crate::store::Message;
use crate::support::dates;
use crate::support::text::count;

/// Only the default branch's version speaks for the team. In a clone that has not got that branch,
/// the entries are drafts.
pub fn start_from_file(memory: &Memory) -> Result<Option<Notice>> {
    let default_tip = default_branch(&memory.git).map(|branch| branch.tip);
    let reviewed = file_in(memory, default_tip)?;
    let head = memory.git.try_head()?;
    let at_head = file_in(memory, head)?;
    let Some(blob) = reviewed.or(at_head) else { return Ok(None) };
    let document =
        loremd::parse_bytes(&memory.git.code_blob(blob)?).map_err(|error| error.at(FILE_NAME))?;
    let is_reviewed = reviewed.is_some();
    let source = if is_reviewed { default_tip } else { head };
    let at_source = Checker::new(Code::at(&memory.git, source), memory.now);
    let has_agents = document
        .entries
        .iter()
        .flat_map(|entry| &entry.details)
        .any(|details| details.origin.agent.is_some());
    let history = match default_tip {
        Some(tip) if is_reviewed && has_agents => {
            Versions::new(memory, FILE_NAME).history(tip, None)?
        }
        _ => History::new(),
    };
    let entries = history.outcome(&document).current;
    let mut merges = Merges::new(&memory.git, default_tip);
    let (committed, ()) = memory.mirror(|transaction| {
        transaction.ensure_started()?;
        for current in entries.iter().filter(|current| !policy::is_setting(&current.entry.claim)) {
            let entry = current.entry;
            let Claim { subject, predicate, object } = &entry.claim;
            let placed = |error: Error| error.at(format_args!("{FILE_NAME}: line {}", entry.line));
            let claim = checked_claim(subject, predicate, object).map_err(placed)?;
            let mut event = Event::new(
                Byline::default(),
                Observed {
                    tier: Some(if is_reviewed { Tier::APPROVED } else { Tier::INFERRED }),
                    waits: !is_reviewed,
                    first_import: true,
                    marker: entry.marker.clone(),
                    evidence: at_source.prose_anchors(&claim),
                    ..Observed::default()
                },
            );
            // Details that are past their limits are no reason to lose the note.
            if let Some(details) =
                entry.details.as_ref().filter(|details| details::check(details).is_ok())
            {
                put::details(
                    memory,
                    at_source.code(),
                    &mut event.body,
                    &Details::default(),
                    details,
                );
                event.body.when.clone_from(&details.when);
                if event.body.cited_paths().next().is_some() {
                    event.body.package = at_source.package_of(event.body.cited_paths());
                }
                put::writer(&mut event.writer, &details.origin);
                name_merge(&mut event, current, &mut merges)?;
            }
            transaction.record(&claim, event)?;
        }
        Ok((Message::new("Start the memory from .lore.md"), ()))
    })?;
    let entries = count(committed.changed.len(), if is_reviewed { "note" } else { "draft" });
    Ok(Some(Notice::StartedFromFile(entries)))
}

/// A commit at the cut of a shallow history only seems to add the entries.
fn name_merge(
    event: &mut Event<Observed>,
    current: &Current<'_, Editor>,
    merges: &mut Merges<'_>,
) -> Result<()> {
    let Some(Editor::Committed(commit)) = &current.by else { return Ok(()) };
    if event.writer.agent.is_none() || merges.before(commit)?.is_none() {
        return Ok(());
    }
    event.writer.by = Some(Actor::Person);
    event.writer.author = Some(commit.author.to_string());
    event.writer.time = Some(dates::format(commit.author.time));
    event.code.commit = Some(merges.of(commit)?.id.to_string());
    Ok(())
}
