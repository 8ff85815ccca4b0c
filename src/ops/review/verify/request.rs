//! What `verify` is asked to do, and which claims that means.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::memory::{Memory, Scope};
use crate::model::{Key, Standing};
use crate::search::index::{Catalog, Tag};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    /// Default all; an action needs them
    pub ids: Vec<String>,
    /// accept: renew a stale claim that still holds
    pub action: Option<Action>,
    /// For held and contradicted
    pub reason: Option<String>,
    /// Only changes since this commit
    pub base: Option<String>,
    /// Run the claims' allowed tests again
    pub run: bool,
    /// What is meant without ids. An action never assumes it.
    #[serde(skip)]
    pub otherwise: Option<Selection>,
    /// The percentage of claims that may be stale. The default is `lore.maxStale`, or else none.
    #[serde(skip)]
    pub max_stale: Option<f64>,
    /// A check that this clone does not allow counts as failed.
    #[serde(skip)]
    pub require_checks: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Held,
    Contradicted,
    Accept,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    /// Every live claim that has evidence, an end date or a check.
    Checkable,
    All,
}

impl Request {
    /// Refuses arguments that do not go together.
    pub fn check_usage(&self) -> Result<()> {
        if self.reason.is_some() && matches!(self.action, None | Some(Action::Accept)) {
            return Err(Error::input("a reason goes only with the action held or contradicted")
                .with_hint("give one of those, or drop the reason"));
        }
        if self.action.is_some() && (self.run || self.base.is_some()) {
            return Err(Error::input("`run` and `base` do not go with an action")
                .with_hint("check in one call, and record in another"));
        }
        Ok(())
    }
}

pub fn each_selected(
    memory: &Memory,
    scope: &Scope,
    request: &Request,
    visit: &mut dyn FnMut(&Key, &Standing) -> Result<()>,
) -> Result<()> {
    let view = memory.view(scope)?;
    if !request.ids.is_empty() {
        let ids: Vec<&str> = request.ids.iter().map(String::as_str).collect();
        for address in BTreeSet::from_iter(memory.find_claims(scope, &ids)?) {
            let key = view.key(address.key)?;
            visit(&key, address.standing(&key)?)?;
        }
        return Ok(());
    }
    let keys = match request.otherwise {
        Some(Selection::All) => view.all_keys()?,
        _ => {
            let catalog = Catalog::open(&view)?;
            catalog.keys(Tag::Perishable)?.into_iter().chain(catalog.keys(Tag::Tested)?).collect()
        }
    };
    let checker = memory.checker_for(scope)?;
    for id in keys {
        let key = view.key(id)?;
        for standing in key.live().chain(checker.stand_ins(&key)) {
            visit(&key, standing)?;
        }
    }
    Ok(())
}
