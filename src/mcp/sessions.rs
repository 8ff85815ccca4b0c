//! The tools over session history.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::arguments::Arguments;
use super::budget::{Page, fit, fits, paged};
use super::reply::as_json;
use crate::error::{Error, Result};
use crate::ops::sessions::{self, ReadRequest, SearchRequest};

const LISTED_SESSIONS: usize = 50;
const SECONDS_PER_HOUR: i64 = 3600;
const SECONDS_PER_DAY: i64 = 24 * SECONDS_PER_HOUR;

#[derive(Deserialize, JsonSchema)]
pub struct Overview {
    view: Option<SessionsView>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum SessionsView {
    Sessions,
    Days,
    Hours,
}

pub fn search(arguments: &Arguments) -> Result<Value> {
    let request: SearchRequest = arguments.read()?;
    let end = request.limit.unwrap_or(LISTED_SESSIONS).saturating_add(request.offset);
    // A model that fills in every argument must still get its search.
    let (list, reply) = match arguments.read::<Overview>()?.view {
        _ if !request.query.is_empty() => ("hits", as_json(&sessions::search(request)?)?),
        Some(SessionsView::Sessions) => {
            ("sessions", as_json(&sessions::list(request.filter, end)?)?)
        }
        Some(SessionsView::Days) => {
            ("buckets", as_json(&sessions::timeline(request.filter, SECONDS_PER_DAY)?)?)
        }
        Some(SessionsView::Hours) => {
            ("buckets", as_json(&sessions::timeline(request.filter, SECONDS_PER_HOUR)?)?)
        }
        None => {
            return Err(Error::input("\"query\" is missing")
                .with_hint("give words to search for, or a \"view\""));
        }
    };
    paged(arguments, list, reply)
}

pub fn read(mut request: ReadRequest) -> Result<Value> {
    if request.message_id.is_some() {
        // For a message alone, the offset counts characters and not entries.
        let has_neighbours = request.before.is_some() || request.after.is_some();
        let offset = if has_neighbours { Some(request.offset) } else { None };
        let page = Page { list: "messages", offset, text_offset: 0 };
        return Ok(fit(as_json(&sessions::read(&request)?)?, page));
    }
    // A page that is too many bytes is made again with fewer messages, so that `next_offset` stays
    // right.
    loop {
        let excerpt = sessions::read(&request)?;
        let json = as_json(&excerpt)?;
        if fits(&json) || excerpt.messages.len() <= 1 {
            return Ok(json);
        }
        request.limit = Some(excerpt.messages.len() * 3 / 4);
    }
}
