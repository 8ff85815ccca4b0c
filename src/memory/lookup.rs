//! From an id that a user typed, or from a marker, to a claim.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Memory, Scope, Store};
use crate::error::{Error, Result};
use crate::model::{Claim, ClaimId, Key, KeyId, Standing};
use crate::search::index::{Catalog, Tag};
use crate::step::Step;
use crate::store::refs::{self, MemoryRef};
use crate::store::{View, layout};
use crate::support::text::{excerpt, shell_word};

const LISTED_CANDIDATES: usize = 8;
/// A shorter run of hexadecimal digits is more likely a word than an id.
pub const SHORTEST_ID: usize = 4;
/// A marker of our own starts with the digits of an id: twelve, and a dash.
const MARKER_ID_LENGTH: usize = 13;

/// Where a claim is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub key: KeyId,
    pub claim: ClaimId,
}

impl Address {
    pub fn standing<'a>(&self, key: &'a Key) -> Result<&'a Standing> {
        if let Some(standing) = key.standing(self.claim) {
            return Ok(standing);
        }
        let id = self.claim.short();
        if key.log.any_claim().is_some_and(Claim::is_task) {
            return Err(Error::denied(format!("{id} is a task, and no note"))
                .with_steps("read it with {}", [Step::Run("work list".into())]));
        }
        Err(Error::not_found(format!("note {id} is no longer in memory"))
            .with_steps("run {}", [Step::Run("list --all".into())]))
    }
}

impl Memory {
    /// The one claim in the scope whose id starts with each prefix.
    pub fn find_claims(&self, scope: &Scope, prefixes: &[&str]) -> Result<Vec<Address>> {
        let view = self.view(scope)?;
        let catalog = Catalog::open(&view)?;
        let mut addresses = Vec::new();
        for prefix in prefixes {
            let Some(address) = by_prefix(&view, &catalog, prefix)? else {
                return Err(self.unknown_claim(prefix));
            };
            addresses.push(address);
        }
        Ok(addresses)
    }

    pub fn find_claim(&self, scope: &Scope, prefix: &str) -> Result<Address> {
        Ok(self.find_claims(scope, &[prefix])?[0])
    }

    pub fn unknown_claim(&self, prefix: &str) -> Error {
        let shown = excerpt(prefix, 70);
        // These looks only make the error more helpful, so their own failures do not count.
        if let Ok(Some((global, scope))) = self.beside(Store::Global, &Scope::default())
            && global.find_claim(&scope, prefix).is_ok()
        {
            return Error::not_found(format!("note {shown} is in your global store"))
                .with_steps("add {}", [Step::Flag("global")]);
        }
        if let Ok(Some((personal, scope))) = self.beside(Store::Personal, &Scope::default())
            && personal.find_claim(&scope, prefix).is_ok()
        {
            return Error::not_found(format!("{shown} is a personal note, and not in this view"))
                .with_steps("read it with {}", [Step::Show(shown)]);
        }
        if let Ok(Some(agent)) = self.agent_holding(prefix) {
            return self.held_by_agent(&shown, &agent);
        }
        let words = if is_id_prefix(prefix) { "WORDS".to_owned() } else { shell_word(&shown) };
        let steps = [Step::Search(words), Step::Run("list --all".into())];
        Error::not_found(format!("no note has an id that starts with `{shown}`"))
            .with_steps("find its id with {} or {}", steps)
    }

    fn held_by_agent(&self, shown: &str, agent: &str) -> Error {
        let (take, command) = match self.caller.agent() {
            Some(_) => ("take it in", "merge"),
            None => ("give the team all of that agent's work", "promote"),
        };
        let message = format!("only agent {agent} has note {shown}, so it is not in this view");
        let steps = [
            Step::Run(format!("show {shown} --agent {agent}")),
            Step::Run(format!("{command} {agent}")),
        ];
        Error::not_found(message)
            .with_steps(format!("read it with {{}}, or {take} with {{}}"), steps)
    }

    fn agent_holding(&self, prefix: &str) -> Result<Option<String>> {
        let view = self.view(&Scope::everyone())?;
        let Some(address) = by_prefix(&view, &Catalog::open(&view)?, prefix)? else {
            return Ok(None);
        };
        if holds_claim(self, &MemoryRef::Main, address)? {
            return Ok(None);
        }
        for name in refs::agent_names(&self.git)? {
            if holds_claim(self, &MemoryRef::Agent(name.clone()), address)? {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }
}

pub fn holds_claim(memory: &Memory, refname: &MemoryRef, address: Address) -> Result<bool> {
    let path = layout::path(address.key, layout::Item::Claim(address.claim));
    let Some(tip) = refname.tip(&memory.git)? else { return Ok(false) };
    Ok(memory.git.entry_at(tip.tree, &path)?.is_some())
}

fn is_id_prefix(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// None, the one claim, or an error that lists several.
pub fn by_prefix(view: &View<'_>, catalog: &Catalog, prefix: &str) -> Result<Option<Address>> {
    let prefix = prefix.trim().to_ascii_lowercase();
    if !is_id_prefix(&prefix) {
        return Ok(None);
    }
    let mut found = Vec::new();
    for key in catalog.keys_by_prefix(Tag::Id(&prefix))?.into_iter().take(LISTED_CANDIDATES) {
        for (id, claim) in view.log(key)?.claims.iter() {
            if id.to_string().starts_with(&prefix) {
                found.push((Address { key, claim: *id }, claim.clone()));
            }
        }
    }
    if found.len() < 2 {
        return Ok(found.pop().map(|(address, _)| address));
    }
    let describe = |(address, claim): &(Address, Arc<Claim>)| {
        let subject = excerpt(&claim.subject, 60);
        format!("\n  {:.16} {subject} ({})", address.claim, excerpt(&claim.predicate, 24))
    };
    let candidates: String = found.iter().take(LISTED_CANDIDATES).map(describe).collect();
    Err(Error::input(format!("the id `{prefix}` is ambiguous; candidates include:{candidates}"))
        .with_hint("give more of the id"))
}

/// An imported marker is recorded. One of our own is worked out from a key's or a claim's id.
pub fn keys_marked(catalog: &Catalog, marker: &str) -> Result<BTreeSet<KeyId>> {
    let digits = marker[..MARKER_ID_LENGTH].replace('-', "");
    let mut keys = catalog.keys(Tag::Marker(marker))?;
    keys.extend(catalog.keys_by_prefix(Tag::KeyStart(&digits))?);
    keys.extend(catalog.keys_by_prefix(Tag::Id(&digits))?);
    Ok(keys)
}
