//! Changing part of a note: a section, exact passages, its cue or its title.

use schemars::JsonSchema;
use serde::Deserialize;

use super::write::checked_cue;
use super::{cue, rename, sections, talk};
use crate::error::{Error, Result};
use crate::memory::{Change, Memory, Scope};
use crate::model::canonical;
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
    #[schemars(length(min = 0))]
    pub text: Option<String>,
    /// All or none; each old occurs once
    #[serde(default)]
    pub replacements: Vec<Replacement>,
    /// Rename it, and the links to it
    pub title: Option<String>,
    /// New cue
    pub when: Option<String>,
    /// The user said so
    #[serde(default)]
    pub told: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Replacement {
    pub old: String,
    pub new: String,
}

pub fn edit(memory: &Memory, request: &Request) -> Result<Change> {
    let Request { id, section, text, replacements, title, told, .. } = request;
    let when = checked_cue(request.when.as_deref())?;
    let section = section.as_deref().filter(|name| !name.is_empty() || when.is_none());
    let text = text.as_deref().filter(|text| !text.is_empty() || section.is_some());
    let reword = |change: &dyn Fn(&str) -> Result<String>| {
        sections::reword(memory, id, &sections::Edit { change, when: when.clone(), told: *told })
    };
    let change = match (section, text, &replacements[..], title, &when) {
        (Some(name), Some(text), [], None, _) => {
            reword(&|note| sections::with_section(note, name, text))
        }
        (None, None, [_, ..], None, _) => reword(&|note| with_replacements(note, replacements)),
        (None, None, [], None, Some(when)) => set_cue(memory, id, when),
        (None, None, [], Some(title), None) => {
            rename(memory, rename::Request { id, title, told: *told })
        }
        _ => Err(Error::input("an edit needs a section and its text, or a cue").with_steps(
            "give one of these: a section with its text, replacements, a title alone, or {}",
            [Step::Flag("when")],
        )),
    }?;
    memory.embed_in_background();
    Ok(change)
}

/// Each applies to the text that the one before it left.
fn with_replacements(note: &str, replacements: &[Replacement]) -> Result<String> {
    let mut note = note.to_owned();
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

fn set_cue(memory: &Memory, id: &str, text: &str) -> Result<Change> {
    // A person may be reading an agent's unpromoted work.
    let scope = Scope { all_agents: memory.caller.agent().is_none(), ..Scope::default() };
    let (address, seen) = (memory.find_claim(&scope, id)?, memory.agent_refs(&scope)?);
    let refname = talk::ref_for_comment(memory, &seen, address)?;
    let (committed, outcome) = memory.transact(&refname, &seen, |transaction| {
        let key = transaction.key(address.key)?;
        let standing = address.standing(&key)?;
        super::carry::require_rewordable(&key, standing)?;
        let outcome = cue::set(memory, transaction, &standing.claim, text)?;
        Ok((Message::about("Set the cue of", [standing.claim.as_ref()].into_iter()), outcome))
    })?;
    Ok(Change::new(committed, &memory.checker()).with_notices(outcome.notice()))
}
