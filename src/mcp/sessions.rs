//! The tools over session history.

use serde_json::Value;

use super::budget::{Page, fit, fits};
use super::reply::as_json;
use crate::error::Result;
use crate::ops::sessions::{self, ReadRequest, SearchRequest};

pub fn search(request: SearchRequest) -> Result<Value> {
    let page = Page { list: "hits", offset: Some(request.offset), text_offset: 0 };
    Ok(fit(as_json(&sessions::search(request)?)?, page))
}

pub fn read(mut request: ReadRequest) -> Result<Value> {
    if request.message_id.is_some() {
        let offset = request.before.or(request.after).map(|_| request.offset);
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
