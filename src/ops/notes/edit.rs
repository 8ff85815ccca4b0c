//! Changing part of a note: a section, exact passages, its cue or its title.

use schemars::JsonSchema;
use serde::Deserialize;

use super::audience::Audience;
use super::cue::CueChange;
use super::revise::{Reviser, Revision, Word, require_rewordable};
use super::text::{checked_claim, checked_cue};
use super::write::report;
use super::{rename, sections, talk};
use crate::error::{Error, Result};
use crate::memory::lookup::Address;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::{Cardinality, Claim, Key, Standing, State, canonical};
use crate::step::Step;
use crate::store::Message;
use crate::support::text::excerpt;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Request {
    /// Claim id or prefix
    pub id: String,
    /// Heading or its number
    pub section: Option<String>,
    /// Without the heading
    pub text: Option<String>,
    /// All or none; each old occurs once
    #[serde(default)]
    pub replacements: Vec<Replacement>,
    /// Rename it, and the links to it
    pub title: Option<String>,
    /// New cue
    pub when: Option<String>,
    /// Remove the cue
    #[serde(default)]
    pub no_when: bool,
    /// The user said so
    #[serde(default)]
    pub told: bool,
    #[serde(default)]
    pub shared: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Replacement {
    pub old: String,
    pub new: String,
}

impl Request {
    fn section_with_text(&self) -> Option<(&str, &str)> {
        given(&self.section).zip(given(&self.text))
    }

    fn replacements(&self) -> impl Iterator<Item = &Replacement> {
        self.replacements
            .iter()
            .filter(|passage| !passage.old.is_empty() || !passage.new.is_empty())
    }

    fn changes_text(&self) -> bool {
        self.section_with_text().is_some() || self.replacements().next().is_some()
    }

    fn cue(&self) -> Result<Option<CueChange>> {
        match (checked_cue(self.when.as_deref())?, self.no_when) {
            (Some(_), true) => Err(Error::input("an edit cannot both set the cue and remove it")
                .with_steps("give {} or {}", [Step::Flag("when"), Step::Flag("no-when")])),
            (Some(text), false) => Ok(Some(CueChange::Set(text))),
            (None, true) => Ok(Some(CueChange::Remove)),
            (None, false) => Ok(None),
        }
    }

    fn edited_text(&self, note: &str) -> Result<String> {
        let note = match self.section_with_text() {
            Some((name, text)) => sections::with_section(note, name, text)?,
            None => note.to_owned(),
        };
        with_replacements(note, self.replacements())
    }

    fn refuse_as_incomplete(&self) -> Error {
        if given(&self.section).is_some() {
            return Error::input("the section's new text is blank, and a blank deletes nothing")
                .with_steps(
                    "to take a passage out, replace it by nothing with {}",
                    [Step::Flag("replace")],
                );
        }
        Error::input("an edit needs a section and its text, or a cue").with_steps(
            "give a section with its text, replacements, a title, or {}",
            [Step::Flag("when")],
        )
    }
}

/// A blank argument counts as left out, since some models send one for each that they do not use.
fn given(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().filter(|text| !text.trim().is_empty())
}

/// Changes the note, if the claim is still its live text.
pub fn edit(memory: &Memory, request: &Request) -> Result<Change> {
    let cue = request.cue()?;
    let title = given(&request.title);
    let has_text_without_place =
        given(&request.text).is_some() && given(&request.section).is_none();
    if has_text_without_place || !request.changes_text() && title.is_none() && cue.is_none() {
        return Err(request.refuse_as_incomplete());
    }
    let audience = Audience { told: request.told, shared: request.shared };
    if let Some(title) = title {
        let text = &|note: &str| request.edited_text(note);
        let renaming = rename::Request { id: &request.id, title, audience };
        return rename::rename_and_edit(memory, renaming, text, cue);
    }
    let personal = audience.other_store(memory, &request.id)?;
    let memory = personal.as_ref().unwrap_or(memory);
    audience.require_fit(memory, &request.id)?;
    // A person may give a cue to an agent's unpromoted work.
    let all_agents = memory.caller.agent().is_none() && !request.changes_text();
    let scope = Scope { all_agents, ..Scope::default() };
    let address = memory.find_claim(&scope, &request.id)?;
    let seen = memory.agent_refs(&scope)?;
    let refname = talk::ref_for_comment(memory, &seen, address)?;
    let checker = memory.checker();
    let reviser = Reviser::new(memory, &checker)?;
    let (committed, revised) = memory.transact(&refname, &seen, |transaction| {
        // Checked under the lock, so that of two edits of one text only the first goes through.
        let key = transaction.key(address.key)?;
        let old = address.standing(&key)?;
        let revision = Revision {
            claim: Some(edited_claim(memory, &key, address, request)?),
            cue: cue.clone(),
            word: Word::of(request.told),
            ..Revision::default()
        };
        let mut revised = reviser.revise(transaction, &key, old, revision)?;
        if request.changes_text() && revised.claim == old.claim {
            revised.notices.push(Notice::SectionUnchanged);
        }
        let verb = if request.changes_text() { "Edit" } else { "Set the cue of" };
        Ok((Message::about(verb, [revised.claim.as_ref()].into_iter()), revised))
    })?;
    let advised = if request.changes_text() { Some(revised.claim.as_ref()) } else { None };
    Ok(report(memory, committed, revised.notices, advised, &checker))
}

fn edited_claim(memory: &Memory, key: &Key, address: Address, request: &Request) -> Result<Claim> {
    let old = address.standing(key)?;
    require_rewordable(key, old)?;
    if request.changes_text() {
        require_no_waiting_edit(memory, key, old)?;
    }
    let text = request.edited_text(&old.claim.object)?;
    checked_claim(&old.claim.subject, &old.claim.predicate, &text)
}

/// An agent's second edit of an active text would drop the draft that holds its first.
fn require_no_waiting_edit(memory: &Memory, key: &Key, old: &Standing) -> Result<()> {
    let is_later = |draft: &&Standing| {
        let follows =
            key.cardinality == Cardinality::One && key.log.saw(&draft.supports, &old.supports);
        draft.state == State::Draft
            && draft.id != old.id
            && (follows || key.latest(draft, |event| event.replaces) == Some(old.id))
    };
    if memory.caller.agent().is_none() {
        return Ok(());
    }
    match key.live().find(is_later) {
        None => Ok(()),
        Some(draft) => Err(Error::input(format!(
            "note {} has a newer draft, so nothing was changed",
            old.id.short()
        ))
        .with_steps("read it with {}, and edit that", [Step::Show(draft.id.short())])),
    }
}

/// Each applies to the text that the one before it left.
fn with_replacements<'a>(
    mut note: String,
    replacements: impl Iterator<Item = &'a Replacement>,
) -> Result<String> {
    for Replacement { old, new } in replacements {
        let old = composed(old);
        let places = note.char_indices().filter(|(at, _)| note[*at..].starts_with(&old));
        let (problem, hint) = match places.take(2).count() {
            1 if !old.is_empty() => {
                note = note.replacen(&old, &composed(new), 1);
                continue;
            }
            0 => ("is not in the note", "copy the passage exactly"),
            _ => ("is in the note more than once", "give more of the words around it"),
        };
        return Err(Error::input(format!("\"{}\" {problem}", excerpt(&old, 60)))
            .with_hint(format!("{hint}; nothing was changed")));
    }
    Ok(note)
}

/// In the form that notes are stored in, but with the white space at its ends.
fn composed(passage: &str) -> String {
    let framed = canonical(&format!("|{passage}|"));
    framed[1..framed.len() - 1].to_owned()
}
