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
    /// Default all; held and contradicted need them
    pub ids: Vec<String>,
    /// accept: renew a stale claim that still holds
    pub action: Option<Action>,
    /// For held and contradicted
    pub reason: Option<String>,
    /// Only changes since this commit
    pub base: Option<String>,
    /// Run the claims' allowed tests again
    pub run: bool,
    /// Without ids, every live claim is meant, and not only those that can go stale or have a check.
    #[serde(skip)]
    pub all: bool,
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
    let keys = if request.all {
        view.all_keys()?
    } else {
        let catalog = Catalog::open(&view)?;
        catalog.keys(Tag::Perishable)?.into_iter().chain(catalog.keys(Tag::Tested)?).collect()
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
