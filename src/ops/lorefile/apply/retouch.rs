//! What a change to an entry's details means: another cue, other dates, or lines that were checked again.

use std::rc::Rc;

use super::Applier;
use crate::code::anchors::AnchorKind;
use crate::error::Result;
use crate::loremd::history::Current;
use crate::loremd::{Cite, Details, Origin, PartMerge, Section, is_same_text};
use crate::model::{Cardinality, Claim, Cue, Cued, Event, Key, Observed, Standing, Tier};
use crate::ops::lorefile::details::{cited_lines_hold, cites_of, details_of, has_held};
use crate::ops::lorefile::lookup::stored;
use crate::ops::lorefile::put;
use crate::ops::lorefile::versions::Editor;
use crate::ops::notes::revise::{Reviser, Revision, cite_again};

/// An entry's details, beside those that it had and those that memory has.
pub(super) struct Retouch<'a> {
    pub key: &'a Key,
    pub own: &'a Details,
    /// `None` if the file does not tell.
    pub before: Option<&'a Details>,
    pub after: &'a Details,
}

impl Retouch<'_> {
    /// What memory should have. An export that lags memory takes nothing back.
    pub fn merged(&self) -> Details {
        let mut merged = Details {
            when: self.text(|details| &details.when),
            valid_from: self.text(|details| &details.valid_from),
            until: self.text(|details| &details.until),
            falsifier: self.text(|details| &details.falsifier),
            on: self.text(|details| &details.on),
            test: self.text(|details| &details.test),
            ..self.own.clone()
        };
        let Self { own, before, after, .. } = self;
        if before.map_or(!after.scope.is_empty(), |before| before.scope != after.scope) {
            merged.scope.clone_from(&after.scope);
        }
        let cites = self.cites();
        let is_changed = before.map_or(!cites.is_empty(), |before| before.cites != after.cites);
        let was_accepted = |event: &Event| {
            event.observed().is_some() && event.activates() && cites_of(event) == cites
        };
        if is_changed
            && (cites.is_empty() || !self.key.events().any(|(_, event)| was_accepted(event)))
        {
            merged.cites = cites;
        }
        if *own == &Details::default() {
            merged.origin = after.origin.clone();
        }
        merged
    }

    fn text(&self, field: fn(&Details) -> &Option<String>) -> Option<String> {
        let own = field(self.own);
        let after = field(self.after);
        let is_new = after.as_deref().is_some_and(|text| !has_held(self.key, text));
        let is_taken = match self.before.map(field) {
            Some(before) => !are_alike(before, after) && (are_alike(before, own) || is_new),
            None => after.is_some() && (own.is_none() || is_new),
        };
        if is_taken && !are_alike(own, after) { after.clone() } else { own.clone() }
    }

    /// A place that has lost its hashes is still the one that memory has.
    fn cites(&self) -> Vec<Cite> {
        let complete = |cite: &Cite| {
            let known =
                self.own.cites.iter().find(|own| cite.hashes.is_none() && own.place == cite.place);
            known.unwrap_or(cite).clone()
        };
        self.after.cites.iter().map(complete).collect()
    }
}

fn are_alike(one: &Option<String>, other: &Option<String>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => is_same_text(one, other, Default::default()),
        _ => one == other,
    }
}

impl Applier<'_, '_, '_> {
    /// The entry's details, with what the note that it replaces has gained in memory while the
    /// pull request was open. `None` if that changes nothing.
    pub(super) fn details_kept_up(
        &mut self,
        current: &Current<'_, Editor>,
    ) -> Result<Option<Details>> {
        let Some(after) = &current.entry.details else { return Ok(None) };
        for (text, details) in current.earlier.iter().zip(&current.details_of_earlier) {
            let Some((oldest, before)) = details else { continue };
            let key = self.transaction.key(text.key())?;
            let Some(old) = stored(&key, text, self.dialect).filter(|old| old.state.is_accepted())
            else {
                continue;
            };
            let mut own = details_of(&key, old, None);
            // The merge must not lend a person's word to triggers that only an agent has seen.
            if own.on.is_some() && !key.may_hold(old) {
                own.on.clone_from(&oldest.on);
            }
            // Memory has yet to get what the file did to the old text.
            let own = PartMerge::default().details([oldest, before, &own]);
            let kept_up = PartMerge::default().details([before, after, &own]);
            return Ok(if kept_up == *after { None } else { Some(kept_up) });
        }
        Ok(None)
    }

    /// `is_accepted_now` says that this import has approved the entry's text.
    pub(super) fn follow_details(
        &mut self,
        current: &Current<'_, Editor>,
        kept_up: Option<Details>,
        is_accepted_now: bool,
    ) -> Result<()> {
        let entry = current.entry;
        let Some(after) = &entry.details else { return Ok(()) };
        let Some(editor) = current.retouched_by.as_ref().or(current.by.as_ref()) else {
            return Ok(());
        };
        let is_bare = *after == Details::default() && current.earlier_details.is_none();
        // An export puts there what rests on an agent's word alone.
        if self.by_agent || is_bare || entry.section == Section::Unreviewed {
            return Ok(());
        }
        let key = self.transaction.key(entry.claim.key())?;
        let Some(standing) =
            stored(&key, &entry.claim, self.dialect).filter(|own| own.state.is_accepted())
        else {
            return Ok(());
        };
        let own = details_of(&key, standing, None);
        let before = if is_accepted_now { Some(&own) } else { current.earlier_details.as_ref() };
        let mut wanted = Retouch { key: &key, own: &own, before, after }.merged();
        if is_accepted_now && let Some(kept_up) = kept_up {
            wanted = Details { origin: own.origin.clone(), ..kept_up };
            wanted.origin.scale = kept_up.origin.scale;
        }
        let is_agents_word =
            is_accepted_now || wanted.cites != own.cites && after.cites == wanted.cites;
        if wanted.cites == own.cites
            && let Some(renewed) = self.renewed_by_hand(current, &key, standing, editor)?
        {
            wanted.cites = renewed;
        }
        if wanted.when != own.when {
            let cued = self.stamp(editor).saying(Cued { when: wanted.when.clone() });
            self.transaction.record(&standing.claim, cued)?;
        }
        if (Details { when: own.when.clone(), ..wanted.clone() }) != own {
            if is_agents_word {
                wanted.origin =
                    Origin { scale: wanted.origin.scale.take(), ..after.origin.clone() };
            } else {
                wanted.origin.agent = None;
            }
            self.restate(&key, standing, &own, &wanted, editor)?;
        }
        if wanted != own && !is_accepted_now {
            self.result.edited.push(standing.claim.as_ref().clone());
        }
        Ok(())
    }

    /// The cited lines as they are now, if a person has dealt with a stale note by editing its entry:
    /// by taking out its hashes, or by rewording it in the very change that made it stale.
    fn renewed_by_hand(
        &mut self,
        current: &Current<'_, Editor>,
        key: &Key,
        standing: &Standing,
        editor: &Editor,
    ) -> Result<Option<Vec<Cite>>> {
        let has_hashes = |details: &Option<Details>| {
            details.iter().flat_map(|details| &details.cites).any(|cite| cite.hashes.is_some())
        };
        let is_vouched_for =
            has_hashes(&current.earlier_details) && !has_hashes(&current.entry.details);
        let is_reworded = current.earlier.iter().any(|old| old.object != standing.claim.object);
        if !is_vouched_for && !is_reworded {
            return Ok(None);
        }
        let merge = self.merge_of(editor)?;
        if cited_lines_hold(key, standing, self.checker_for(&merge)) {
            return Ok(None);
        }
        if !is_vouched_for {
            let Editor::Committed(commit) = &merge else { return Ok(None) };
            let Some(before) = self.merges.before(commit)? else { return Ok(None) };
            let before = Editor::Committed(Rc::new(self.memory.git.commit(before)?));
            if !cited_lines_hold(key, standing, self.checker_for(&before)) {
                return Ok(None);
            }
        }
        let memory = self.memory;
        let checker = self.checker_for(&merge);
        let mut cites = Vec::new();
        for located in checker.judge(key, standing).evidence {
            if !matches!(located.kind, AnchorKind::Name | AnchorKind::Scope) {
                match cite_again(memory, &located, checker.code()) {
                    Ok(citation) => cites.push(Cite::of(&citation.anchor)),
                    // Nothing like the lines is left, so the places count as the entry has them.
                    Err(_) if is_vouched_for => {
                        return Ok(current.entry.details.as_ref().map(|own| own.cites.clone()));
                    }
                    Err(_) => return Ok(None),
                }
            }
        }
        Ok(if cites.is_empty() { None } else { Some(cites) })
    }

    /// Records the same text with other details.
    fn restate(
        &mut self,
        key: &Key,
        old: &Standing,
        own: &Details,
        wanted: &Details,
        editor: &Editor,
    ) -> Result<()> {
        let memory = self.memory;
        let stamp = self.stamp_of_merge(editor)?;
        let merge = self.merge_of(editor)?;
        let checker = self.checker_for(&merge);
        let mut event =
            Reviser { memory, checker, stamp }.next_version(key, old, Revision::default()).event;
        put::details(memory, checker.code(), &mut event.body, own, wanted);
        put::writer(&mut event.writer, &wanted.origin);
        let has_other_lines = wanted.cites != own.cites;
        if has_other_lines {
            event.body.tier = Some(Tier::APPROVED);
        }
        // What was taken out must not count on through an earlier observation, nor must its tier.
        let loses_a_place = event.body.evidence.len() < own.cites.len();
        if loses_something(own, wanted)
            || has_other_lines && (loses_a_place || old.tier < Tier::APPROVED)
        {
            event.body.overrides = key.supports_of(old.id);
        }
        let claim = Claim::clone(&old.claim);
        self.record_as_seen(&claim, event.into_any(), key.supports_of(old.id))
    }

    /// Gives a new text the details of its entry. `own` are those that it has from the text before.
    pub(super) fn put_details(
        &mut self,
        event: &mut Event<Observed>,
        current: &Current<'_, Editor>,
        earlier: Option<(&Key, &Standing)>,
        editor: &Editor,
    ) -> Result<()> {
        let Some(after) = &current.entry.details else { return Ok(()) };
        if *after == Details::default() {
            return Ok(());
        }

        let key = match earlier {
            Some((key, _)) => Key::clone(key),
            None => Key::fold(Default::default(), Cardinality::One),
        };
        let own = earlier.map(|(key, old)| details_of(key, old, None)).unwrap_or_default();
        let before = earlier.and(current.earlier_details.as_ref());
        let wanted = Retouch { key: &key, own: &own, before, after }.merged();
        // A hand's edit leaves the comment of the text before.
        let is_agents_text = before
            .map_or(after.origin.id != own.origin.id, |before| before.origin.id != after.origin.id);
        if is_agents_text && after.origin.agent.is_some() && !self.by_agent {
            event.code = self.stamp_of_merge(editor)?.code;
            put::writer(&mut event.writer, &after.origin);
        }
        let memory = self.memory;
        let merge = self.merge_of(editor)?;
        let checker = self.checker_for(&merge);
        put::details(memory, checker.code(), &mut event.body, &own, &wanted);
        if wanted.cites != own.cites && event.is_by_person() {
            event.body.tier = Some(Tier::APPROVED);
        }
        if event.body.cited_paths().next().is_some() {
            event.body.package = checker.package_of(event.body.cited_paths());
        }
        if wanted.when != own.when {
            event.carry_cue(Some(Cue { text: wanted.when.as_deref(), by: event.writer.by }));
        }
        Ok(())
    }
}

fn loses_something(own: &Details, wanted: &Details) -> bool {
    let texts = [
        (&own.valid_from, &wanted.valid_from),
        (&own.until, &wanted.until),
        (&own.falsifier, &wanted.falsifier),
        (&own.on, &wanted.on),
        (&own.test, &wanted.test),
    ];
    texts.iter().any(|(own, wanted)| own.is_some() && wanted.is_none())
        || !own.scope.is_empty() && wanted.scope.is_empty()
        || wanted.cites.len() < own.cites.len()
}
