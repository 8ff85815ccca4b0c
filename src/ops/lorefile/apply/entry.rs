//! What an entry in the file means: a new text, an approval, or nothing new.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::{Applier, Replaced, name};
use crate::error::{ErrorKind, Result};
use crate::loremd;
use crate::loremd::history::Current;
use crate::memory::Notice;
use crate::model::{Claim, Key, Standing, State, authority, policy};
use crate::ops::lorefile::lookup::stored;
use crate::ops::lorefile::rejections::drop_proposal;
use crate::ops::lorefile::versions::Editor;
use crate::secrets::{self, Suspects};

impl Applier<'_, '_, '_> {
    /// `is_reviewed` says that the entry stands in the default branch's file.
    pub fn entry(&mut self, current: &Current<'_, Editor>, is_reviewed: bool) -> Result<()> {
        let edited_before = self.result.edited.len();
        let approved_before = self.result.approved.len();
        let applied = self.details_kept_up(current).and_then(|kept_up| {
            self.apply_entry(current, is_reviewed)?;
            self.follow_details(current, kept_up, self.result.approved.len() > approved_before)
        });
        match applied {
            Err(error) if error.kind() == ErrorKind::Denied => {
                self.result.edited.truncate(edited_before);
                self.result.approved.truncate(approved_before);
                let left_out = format!("left out {}", name(&current.entry.claim));
                self.result.notices.push(Notice::Skipped(left_out, error));
                Ok(())
            }
            applied => applied,
        }
    }

    fn apply_entry(&mut self, current: &Current<'_, Editor>, is_reviewed: bool) -> Result<()> {
        let Current { entry, by, earlier, .. } = current;
        let editor = by.clone().unwrap_or(Editor::WorkTree);
        let is_uncommitted = matches!(by, Some(Editor::WorkTree));
        let key = self.key_of(&entry.claim)?;
        if policy::is_setting(&entry.claim) {
            if is_uncommitted && !key.is_accepted(entry.claim.id()) {
                self.result.notices.push(Notice::PolicyInFile(name(&entry.claim)));
            }
            return Ok(());
        }
        let mut replaced = self.resolve_all(earlier)?;
        let Some(known) = stored(&key, &entry.claim, self.dialect) else {
            self.check_for_credentials(entry, is_uncommitted)?;
            if replaced.is_empty()
                && let Some(marker) = &entry.marker
                && self.transaction.view.base.is_some()
            {
                let holder = self.markers.holder(&self.transaction.view, marker)?;
                replaced = self.resolve_all(holder.as_slice())?;
            }
            return self.write(&entry.claim, current, &replaced, &editor, is_reviewed);
        };

        // Only a person approves a text that memory knows, or brings it back.
        if self.by_agent {
            return Ok(());
        }
        if is_reviewed && !is_uncommitted {
            for (key, id) in &replaced {
                if let Some(old) = key.standing(*id) {
                    drop_proposal(self.transaction, &old.claim, "its entry was changed again")?;
                }
            }
        }
        let key = self.key_of(&entry.claim)?;
        let Some(known) = key.standing(known.id) else { return Ok(()) };
        replaced.retain(|(key, id)| key.is_accepted(*id));
        // A text that was accepted once is proposed anew when the code goes back.
        let is_back = is_reviewed && known.state == State::Draft && !replaced.is_empty();
        if is_back || awaits_approval(&key, known, is_reviewed) {
            self.approve(&key, known, &replaced, &editor)?;
            return self.end_in_other_keys(&known.claim, &replaced, &editor);
        }
        if known.state == State::Superseded
            && by.is_some()
            && self.has_news(&key, known, &replaced, &editor)?
        {
            return self.write(&known.claim, current, &replaced, &editor, is_reviewed);
        }
        if known.state == State::Retracted && is_uncommitted {
            self.result.notices.push(Notice::StaysRetracted(name(&entry.claim)));
        } else if known.state == State::Retracted && is_reviewed && by.is_some() {
            self.bring_back(current, &key, known, &editor)?;
        }
        Ok(())
    }

    /// A committed entry may come from a version that had other rules, so it draws only a warning.
    fn check_for_credentials(&mut self, entry: &loremd::Entry, is_uncommitted: bool) -> Result<()> {
        if is_uncommitted {
            return secrets::refuse_claim(&entry.claim)
                .map_err(|error| error.at(format_args!("line {}", entry.line)));
        }
        if !self.transaction.is_purged(&entry.claim)? {
            let mut suspects = Suspects::default();
            suspects.add(Some(entry.claim.id()), secrets::find_in_claim(&entry.claim));
            self.result.notices.extend(suspects.purge_warning().map(Notice::Remark));
        }
        Ok(())
    }

    /// Whether going back to a superseded text is an edit. Memory may have gone this way before and
    /// come back; then the file is behind, not ahead.
    fn has_news(
        &self,
        key: &Key,
        known: &Standing,
        replaced: &[Replaced],
        editor: &Editor,
    ) -> Result<bool> {
        for (old_key, old) in replaced {
            if self.had_not_started(old_key, *old, editor) {
                continue;
            }
            if matches!(editor, Editor::WorkTree) {
                return Ok(true);
            }
            let went_this_way = key.log.saw(&known.basis, &old_key.supports_of(*old));
            if !went_this_way && !self.was_reaffirmed(old_key, *old, editor)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The file's other new values have no bearing on a new value of a `many` key.
    fn key_of(&mut self, claim: &Claim) -> Result<Arc<Key>> {
        let id = claim.key();
        if !self.transaction.is_unopposed(claim)? {
            return self.transaction.key(id);
        }
        Ok(match self.keys_before.entry(id) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(slot) => slot.insert(self.transaction.key(id)?).clone(),
        })
    }

    /// The stored claims that earlier texts stood for, unless the file still has them.
    fn resolve_all(&mut self, texts: &[Claim]) -> Result<Vec<Replaced>> {
        let mut found = Vec::new();
        for text in texts {
            let key = self.transaction.key(text.key())?;
            let Some(standing) = stored(&key, text, self.dialect) else { continue };
            let id = standing.id;
            if !self.present.contains(&id) && !policy::is_setting(text) {
                found.push((key, id));
            }
        }
        Ok(found)
    }
}

/// A proposal waits for the default branch. Any other draft is approved by standing in the file.
fn awaits_approval(key: &Key, known: &Standing, is_reviewed: bool) -> bool {
    if !key.is_proposal(known) {
        return known.state == State::Draft;
    }
    let was_accepted = key.supports_of(known.id).iter().any(|id| key.event(id).activates());
    is_reviewed
        && !was_accepted
        && (known.state == State::Superseded || authority::removal_by_person(key, known).is_none())
}
