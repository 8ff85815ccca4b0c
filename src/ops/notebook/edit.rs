//! Changing part of a note: one section, its cue, or both.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{sections, talk};
use crate::error::{Error, Result};
use crate::memory::{Change, Memory, Scope};
use crate::ops::claims::cue;
use crate::ops::claims::write::checked_cue;
use crate::step::Step;
use crate::store::Message;

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    /// Claim id or prefix
    pub id: String,
    /// Heading or its number
    pub section: Option<String>,
    /// Without the heading
    pub text: Option<String>,
    /// New cue
    pub when: Option<String>,
    /// The user said so
    #[serde(default)]
    pub told: bool,
}

pub fn edit(memory: &Memory, request: &Request) -> Result<Change> {
    let when = checked_cue(request.when.as_deref())?;
    let section = request.section.as_deref().filter(|name| !name.is_empty() || when.is_none());
    let change = match (section, request.text.as_deref(), when) {
        (Some(name), Some(text), when) => {
            let edit = sections::Edit { name, text, when, told: request.told };
            sections::replace(memory, &request.id, &edit)
        }
        (None, None | Some(""), Some(when)) => set_cue(memory, &request.id, &when),
        _ => Err(Error::input("an edit needs a section and its text, or a cue")
            .with_steps("give a section with its text, or some words as {}", [Step::Flag("when")])),
    }?;
    memory.embed_in_background();
    Ok(change)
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
