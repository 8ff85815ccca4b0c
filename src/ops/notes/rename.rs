//! Giving a note a new title, and pointing the links to it there.

use std::collections::BTreeSet;

use super::advice::Targets;
use super::audience::Audience;
use super::cue::CueChange;
use super::revise::{Reviser, Revision, Word, is_derived, require_rewordable};
use super::text::checked_claim;
use crate::error::{Error, ErrorKind, Result};
use crate::memory::lookup::Address;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::links::links_in;
use crate::model::{Cardinality, ClaimId, Field, Key, KeyId, Standing};
use crate::search::index::{Catalog, Tag};
use crate::store::{Message, Transaction};
use crate::support::text::excerpt;

/// One rename in progress.
struct Renaming<'a> {
    reviser: &'a Reviser<'a, 'a>,
    title: &'a str,
    told: bool,
    /// What a person has yet to approve.
    waiting: Vec<ClaimId>,
    notices: Vec<Notice>,
}

pub struct Request<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub audience: Audience,
}

/// From a note's text to its new one.
type TextChange<'a> = &'a dyn Fn(&str) -> Result<String>;

/// Moves a live claim to a new subject and rewrites the links to it, in one commit.
pub fn rename(memory: &Memory, request: Request<'_>) -> Result<Change> {
    rename_and_edit(memory, request, &|text| Ok(text.to_owned()), None)
}

pub(super) fn rename_and_edit(
    memory: &Memory,
    request: Request<'_>,
    text: TextChange<'_>,
    cue: Option<CueChange>,
) -> Result<Change> {
    let title = Field::SUBJECT.accept(request.title)?;
    let personal = request.audience.other_store(memory, request.id)?;
    let memory = personal.as_ref().unwrap_or(memory);
    request.audience.require_fit(memory, request.id)?;
    let address = memory.find_claim(&Scope::default(), request.id)?;
    let checker = memory.checker();
    let reviser = Reviser::new(memory, &checker)?;
    let (committed, notices) = memory.transact(&memory.own_ref(), &[], |transaction| {
        let mut renaming = Renaming {
            reviser: &reviser,
            title: &title,
            told: request.audience.told,
            waiting: Vec::new(),
            notices: Vec::new(),
        };
        let message = renaming.run(transaction, address, text, cue.clone())?;
        Ok((message, renaming.into_notices()))
    })?;
    memory.embed_in_background();
    Ok(Change::new(committed, &checker).with_notices(notices))
}

impl Renaming<'_> {
    fn run(
        &mut self,
        transaction: &mut Transaction<'_>,
        address: Address,
        text: TextChange<'_>,
        cue: Option<CueChange>,
    ) -> Result<Message> {
        let key = transaction.key(address.key)?;
        let old = address.standing(&key)?;
        require_rewordable(&key, old)?;
        let from = old.claim.subject.as_str();
        self.require_free_title(transaction, &key, old)?;
        let catalog = Catalog::open(&transaction.view)?;
        let mut linking = catalog.keys(Tag::Link(from))?;
        if !linking.is_empty() && !self.may_relink(transaction, &catalog, old)? {
            linking.clear();
        }
        let mut object = text(&old.claim.object)?;
        if linking.remove(&address.key) {
            object = self.relinked(transaction, &catalog, &object, from)?;
        }
        let new = checked_claim(self.title, &old.claim.predicate, &object)?;
        let new_id = new.id();
        let revision = Revision { claim: Some(new), cue, ..Revision::default() };
        self.revise(transaction, &key, old, revision)?;
        self.relink_notes(transaction, &catalog, linking, from)?;
        let title = format!("Rename {} to {}", excerpt(from, 50), excerpt(self.title, 50));
        Ok(Message::new(title).line(format!("{} becomes {}", old.id.short(), new_id.short())))
    }

    fn require_free_title(
        &self,
        transaction: &mut Transaction<'_>,
        key: &Key,
        old: &Standing,
    ) -> Result<()> {
        if old.claim.subject == self.title {
            return Err(Error::input(format!("note {} has that title already", old.id.short()))
                .with_hint("give another title"));
        }
        let there = transaction.key(KeyId::of(self.title, &old.claim.predicate))?;
        if key.cardinality == Cardinality::One
            && let Some(holder) = there.live().next()
        {
            let cause = format!("note {} has that title and category", holder.id.short());
            return Err(
                Error::input(cause).with_hint("choose another title, or retract that note first")
            );
        }
        Ok(())
    }

    /// Links stay while the old title still names something, or if none could spell the new one.
    fn may_relink(
        &mut self,
        transaction: &Transaction<'_>,
        catalog: &Catalog,
        old: &Standing,
    ) -> Result<bool> {
        for key in catalog.keys(Tag::Subject(&old.claim.subject))? {
            let key = transaction.view.key(key)?;
            if let Some(other) = key.live().find(|other| other.id != old.id) {
                self.notices.push(Notice::TitleStillUsed(other.id));
                return Ok(false);
            }
        }
        let link = format!("[[{}]]", self.title);
        let is_linkable =
            links_in(&link).first().is_some_and(|link| link.readings().contains(&self.title));
        if !is_linkable {
            return Err(Error::input("notes link to this one, and no link can hold the new title")
                .with_hint("choose a title on one line, without double brackets"));
        }
        Ok(true)
    }

    fn relink_notes(
        &mut self,
        transaction: &mut Transaction<'_>,
        catalog: &Catalog,
        linking: BTreeSet<KeyId>,
        from: &str,
    ) -> Result<()> {
        for id in linking {
            let key = transaction.key(id)?;
            // A new value would displace its rivals, and a rename must not settle a dispute.
            let has_rivals = key.cardinality == Cardinality::One && key.live().nth(1).is_some();
            for note in key.live().filter(|note| !is_derived(&key, note)) {
                let object = self.relinked(transaction, catalog, &note.claim.object, from)?;
                if object == note.claim.object {
                    continue;
                }
                if has_rivals {
                    self.notices.push(Notice::LinkAmongRivals(note.id));
                    continue;
                }
                let new = checked_claim(&note.claim.subject, &note.claim.predicate, &object)?;
                let revision = Revision { claim: Some(new), ..Revision::default() };
                match self.revise(transaction, &key, note, revision) {
                    Err(error) if error.kind() == ErrorKind::Denied => {
                        let left = format!("the link in note {} was left alone", note.id.short());
                        self.notices.push(Notice::Skipped(left, error));
                    }
                    placed => placed?,
                }
            }
        }
        Ok(())
    }

    fn relinked(
        &self,
        transaction: &Transaction<'_>,
        catalog: &Catalog,
        text: &str,
        from: &str,
    ) -> Result<String> {
        let mut targets = Targets::new(&transaction.view, catalog);
        let mut relinked = text.to_owned();
        for link in links_in(text).iter().rev().filter(|link| link.readings().contains(&from)) {
            if targets.follow(link)? == Some(from) {
                relinked.replace_range(link.start..link.start + from.len(), self.title);
            }
        }
        Ok(relinked)
    }

    fn revise(
        &mut self,
        transaction: &mut Transaction<'_>,
        key: &Key,
        old: &Standing,
        revision: Revision,
    ) -> Result<()> {
        let revision = Revision { word: Word::Moved { told: self.told }, ..revision };
        let revised = self.reviser.revise(transaction, key, old, revision)?;
        let is_old_still_there = transaction.key(old.claim.key())?.is_live(old.id);
        let may_wait = self.reviser.stamp.is_by_agent() && !self.reviser.memory.is_personal();
        if may_wait && (old.state.is_accepted() || is_old_still_there) {
            self.waiting.push(revised.claim.id());
        }
        // One notice tells of all the drafts, and a rename is not expected to renew anything.
        let of_cue =
            revised.notices.into_iter().filter(|notice| matches!(notice, Notice::CueOutranked));
        self.notices.extend(of_cue);
        Ok(())
    }

    fn into_notices(mut self) -> Vec<Notice> {
        if let Some(agent) = self.reviser.memory.caller.agent()
            && !self.waiting.is_empty()
        {
            self.notices.push(Notice::RenameWaits(agent.name.clone(), self.waiting));
        }
        self.notices
    }
}
