//! Writing a work item's branch, plan, status and log.

use super::control;
use super::names::{checked_slug, unknown_item};
use crate::error::{Error, Result};
use crate::memory::board::{ItemPart, newest};
use crate::memory::lookup::Address;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::Field;
use crate::model::ontology::WORK_PREFIX;
use crate::ops::notes::text::checked_text;
use crate::ops::notes::write::Request;
use crate::ops::notes::{self, talk};
use crate::step::Step;
use crate::store::machine_paths;

const FIRST_STATUS: &str = "started";

/// Binds an item to a branch, the current one by default.
/// An item that exists keeps its status and log, and is open again if it was closed.
pub fn start(
    memory: &Memory,
    slug: &str,
    branch: Option<&str>,
    plan: Option<&str>,
) -> Result<Change> {
    let slug = checked_slug(slug)?;
    let Some(branch) = branch.map(str::to_owned).or_else(|| memory.git.current_branch()) else {
        return Err(Error::input("a work item belongs to a branch, and none is checked out")
            .with_steps("name one with {}", [Step::Flag("branch")]));
    };
    let mut requests = vec![request(&slug, ItemPart::Branch, &branch)];
    if let Some(plan) = plan {
        requests.push(request(&slug, ItemPart::Plan, &machine_paths::hide(&memory.git, plan)));
    }
    let status = memory.view(&Scope::default())?.key(ItemPart::Status.key(&slug))?;
    if newest(&status).is_none() {
        requests.push(request(&slug, ItemPart::Status, FIRST_STATUS));
    }
    let mut change = notes::write(memory, requests)?;
    change.absorb(control::reopen(memory, &slug)?);
    Ok(change)
}

/// A closed item is open again.
pub fn replace_plan(memory: &Memory, slug: &str, text: &str) -> Result<Change> {
    let slug = checked_slug(slug)?;
    let mut change = replace(memory, &slug, ItemPart::Plan, text)?;
    change.absorb(control::reopen(memory, &slug)?);
    Ok(change)
}

pub fn replace_status(memory: &Memory, slug: &str, text: &str) -> Result<Change> {
    replace(memory, &checked_slug(slug)?, ItemPart::Status, text)
}

pub fn log(memory: &Memory, slug: &str, text: &str) -> Result<Change> {
    let text = machine_paths::hide(&memory.git, text);
    let text = checked_text(Field::COMMENT, Some(&text))?.unwrap_or_default();
    let binding = find_binding(memory, &checked_slug(slug)?)?;
    talk::comment(memory, &Scope::default(), binding, text)
}

fn replace(memory: &Memory, slug: &str, part: ItemPart, text: &str) -> Result<Change> {
    find_binding(memory, slug)?;
    let text = machine_paths::hide(&memory.git, text);
    let mut change = notes::write(memory, vec![request(slug, part, &text)])?;
    // A draft is what an agent's work item is meant to be.
    change.notices.retain(|notice| !matches!(notice, Notice::Uncited | Notice::NotShared));
    Ok(change)
}

fn find_binding(memory: &Memory, slug: &str) -> Result<Address> {
    let key = ItemPart::Branch.key(slug);
    let binding = memory.view(&Scope::default())?.key(key)?;
    let note = newest(&binding).ok_or_else(|| unknown_item(slug))?;
    Ok(Address { key, claim: note.id })
}

fn request(slug: &str, part: ItemPart, text: &str) -> Request {
    Request {
        subject: format!("{WORK_PREFIX}{slug}"),
        predicate: part.predicate().to_owned(),
        object: text.to_owned(),
        ..Request::default()
    }
}
