//! `memory_write` with `work`: the steps of a work item.

use serde_json::Value;

use super::budget::{Page, fit};
use super::reply::{as_json, say, with_notices};
use crate::error::{Error, Result};
use crate::ops::Memory;
use crate::ops::work::take::{self, Intent};
use crate::ops::work::templates::Role;
use crate::ops::work::{control as item, item_notes, plan, report};

pub fn act(memory: &Memory, name: &str, action: &str, text: &str) -> Result<Value> {
    let next = |intent| {
        take::next(memory, name, intent, say).and_then(|it| with_notices(&it, &it.notices))
    };
    let changed = |change: crate::ops::Change| with_notices(&change, &change.notices);
    let reply = match action.trim().to_lowercase().as_str() {
        "tasks" => as_json(&plan::plan(memory, name, plan::parse(text)?)?),
        "next" => next(Intent::Look),
        "take" => next(Intent::Take),
        "report" => {
            report::report(memory, name, report::TaskReport::parse(text)).and_then(|it| with_notices(&it, &it.change.notices))
        }
        "hold" => changed(item::hold(memory, name, text)?),
        "release" => changed(item::release(memory, name)?),
        "close" => changed(item::close(memory, name)?),
        "suggest" => {
            let (topic, text) = text.split_once(':').ok_or_else(|| {
                Error::input("the suggestion has no topic")
                    .with_hint("write it as `a-few-words: TEXT`")
            })?;
            changed(item::suggest(memory, name, Role::Worker, topic, text)?)
        }
        "start" => {
            let plan = Some(text).filter(|text| !text.trim().is_empty());
            changed(item_notes::start(memory, name, None, plan)?)
        }
        "plan" => changed(item_notes::replace_plan(memory, name, text)?),
        "status" => changed(item_notes::replace_status(memory, name, text)?),
        "log" => changed(item_notes::log(memory, name, text)?),
        _ => Err(Error::input("a work item has no such step")
            .with_hint("use start, plan, status, log, tasks, next, take, report, hold, release, close or suggest")),
    };
    Ok(fit(reply?, Page::CHANGE))
}
