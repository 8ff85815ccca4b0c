//! `memory_status`: the counts, or one of the lists behind them.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::Arguments;
use super::budget::{Page, fit, fits, paged};
use super::reply::as_json;
use crate::error::Result;
use crate::model::State;
use crate::ops::curate::{self, TURNS_BUDGET};
use crate::ops::jobs::Job;
use crate::ops::work::listing as items;
use crate::ops::{Memory, Scope, history, judge, notes, recall, usage};

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    view: Option<View>,
    /// For claims
    #[schemars(extend("enum" = State::ALL))]
    state: Option<String>,
    /// A session, a work item, or a claim to judge
    name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum View {
    Claims,
    Log,
    Work,
    Wanted,
    Curate,
    Judge,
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
        Some(View::Work) if name.is_none() => {
            ("items", as_json(&items::work_items(memory, scope)?)?)
        }
        Some(View::Work) => ("items", as_json(&items::show_work(memory, scope, name.as_deref())?)?),
        Some(View::Curate) => {
            // Escapes make a job larger as JSON, so it is made again until it fits.
            let mut budget = TURNS_BUDGET;
            loop {
                budget = budget * 3 / 4;
                let reply = with_way_back(curate::next_job(memory, name.as_deref(), budget)?);
                if fits(&reply) || budget == 0 {
                    return Ok(reply);
                }
            }
        }
        Some(View::Judge) => return Ok(with_way_back(judge::next_job(memory, name.as_slice())?)),
        Some(View::Wanted) => ("searches", as_json(&usage::wanted(memory, scope)?)?),
    };
    paged(arguments, list, reply)
}

fn with_way_back(job: Option<Job>) -> Value {
    let Some(job) = job else { return json!({"job": null}) };
    let hint = "call memory_write with the job's id as subject, \"answer\" as predicate, and the JSON as object";
    json!({"job": job, "hint": hint})
}
