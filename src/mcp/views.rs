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
pub struct Request {
    view: Option<View>,
    /// For claims
    #[schemars(extend("enum" = State::ALL))]
    state: Option<String>,
    /// A session or a work item
    name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum View {
    Claims,
    Log,
    Work,
    Wanted,
}

pub fn status(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let (Request { view, state, name }, scope) = (arguments.read()?, &Scope::default());
    let (list, reply) = match view {
        None => return Ok(fit(as_json(&recall::status(memory, scope)?)?, Page::CHANGE)),
        Some(View::Claims) => {
            let is_wanted =
                |it: &State| state.as_ref().map_or(it.is_live(), |name| it.to_string() == *name);
            let states: Vec<State> = State::ALL.into_iter().filter(is_wanted).collect();
            ("claims", as_json(&notes::list(memory, scope, &states)?)?)
        }
        Some(View::Log) => {
            ("commits", as_json(&history::log(memory, scope, name.as_deref(), None)?)?)
        }
        Some(View::Work) => {
            let items = match &name {
                Some(slug) => listing::show_work(memory, scope, Some(slug))?,
                None => listing::work_items(memory, scope)?,
            };
            ("items", with_notices(&items, &items.notices)?)
        }
        Some(View::Wanted) => ("searches", as_json(&usage::wanted(memory, scope)?)?),
    };
    paged(arguments, list, reply)
}
