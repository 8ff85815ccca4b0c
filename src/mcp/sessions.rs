//! The tools over session history.

use std::path::Path;

use serde_json::Value;

use super::arguments::Arguments;
use super::budget::{Page, fits};
use super::tools::{as_json, page, reply};
use crate::error::{Error, Result};
use crate::sessions::Store;
use crate::sessions::browse::DEFAULT_PAGE;
use crate::sessions::filter::{Label, Wishes};
use crate::sessions::search::{DEFAULT_LIMIT, Query};

pub fn search(current_dir: &Path, arguments: &Arguments) -> Result<Value> {
    let (mut store, now) = (Store::open_or_empty()?, jiff::Timestamp::now());
    let given = |label: Label| Some((label, arguments.optional_text(label.name())?.to_owned()));
    let wishes = Wishes {
        project: arguments.optional_text("project"),
        all_projects: arguments.flag("all_projects"),
        source: arguments.optional_text("source"),
        session: arguments.optional_text("session"),
        labels: Label::ALL.into_iter().filter_map(given).collect(),
        since: arguments.optional_text("since"),
        until: arguments.optional_text("until"),
    };
    let skipped = arguments.count("offset").unwrap_or(0);
    let query = Query {
        text: arguments.text("query"),
        limit: arguments.count("limit").unwrap_or(DEFAULT_LIMIT).saturating_add(skipped),
        relevant: arguments.flag("relevant"),
        filter: store.filter(wishes, current_dir, now)?,
        now,
    };
    let mut hits = store.search(&query)?;
    hits.count = hits.count.saturating_sub(skipped);
    reply(&hits, page("hits", arguments))
}

pub fn read(_: &Path, arguments: &Arguments) -> Result<Value> {
    let store = Store::open_or_empty()?;
    let [before, after, limit, offset] =
        ["before", "after", "limit", "offset"].map(|name| arguments.count(name));
    let mut limit = limit.unwrap_or(DEFAULT_PAGE);
    match (arguments.optional_text("message_id"), arguments.optional_text("session_id")) {
        (Some(id), _) if before.or(after).is_some() => reply(
            &store.context(id, before.unwrap_or(0), after.unwrap_or(0), false)?,
            page("messages", arguments),
        ),
        (Some(id), _) => reply(
            &store.get(id, offset.unwrap_or(0), false)?,
            Page { list: "messages", ..Page::CHANGE },
        ),
        // A page that is too many bytes is made again with fewer messages, so that `next_offset` stays right.
        (None, Some(session)) => loop {
            let excerpt = store.show(session, offset.unwrap_or(0), limit, false)?;
            let json = as_json(&excerpt)?;
            if fits(&json) || excerpt.messages.len() <= 1 {
                return Ok(json);
            }
            limit = excerpt.messages.len() * 3 / 4;
        },
        (None, None) => Err(Error::input("there is nothing to read").with_hint(
            "give the \"message_id\" or the \"session_id\" of a hit from session_search",
        )),
    }
}
