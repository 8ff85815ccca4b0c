//! `memory_status`: the counts, or one of the lists behind them.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::arguments::Arguments;
use super::budget::{Page, fit, paged};
use super::reply::{as_json, with_notices};
use crate::error::Result;
use crate::model::State;
use crate::ops::work::listing;
use crate::ops::{Memory, Scope, history, notes, recall, usage};

#[derive(Deserialize, JsonSchema)]
pub struct StatusRequest {
    view: Option<StatusView>,
    /// For claims
    #[schemars(extend("enum" = State::ALL))]
    state: Option<String>,
    /// A session or a work item
    name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum StatusView {
    Claims,
    Log,
    Work,
    Wanted,
}

/// Only the searches come in pages, so the rest must leave room for them.
const MOST_RECURRING: usize = 10;

pub fn status(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let StatusRequest { view, state, name } = arguments.read()?;
    let scope = &Scope::default();
    let (list, reply) = match view {
        None => {
            let status = recall::status(memory, scope)?;
            return Ok(fit(with_notices(&status, &status.notices)?, Page::CHANGE));
        }
        Some(StatusView::Claims) => {
            let states = states_named(state.as_deref());
            let listed = notes::list_with_personal(memory, scope, &states)?;
            ("claims", with_notices(&listed, &listed.notices)?)
        }
        Some(StatusView::Log) => {
            ("commits", as_json(&history::log(memory, scope, name.as_deref(), None)?)?)
        }
        Some(StatusView::Work) => {
            let items = match &name {
                Some(slug) => listing::show_work(memory, scope, Some(slug))?,
                None => listing::work_items(memory, scope)?,
            };
            ("items", with_notices(&items, &items.notices)?)
        }
        Some(StatusView::Wanted) => {
            let mut wanted = usage::wanted(memory, scope)?;
            wanted.recurring.truncate(MOST_RECURRING);
            ("searches", as_json(&wanted)?)
        }
    };
    paged(arguments, list, reply)
}

/// Without a name, the live ones.
fn states_named(name: Option<&str>) -> Vec<State> {
    let is_wanted = |state: &State| match name {
        Some(name) => state.to_string() == name,
        None => state.is_live(),
    };
    State::ALL.into_iter().filter(is_wanted).collect()
}
