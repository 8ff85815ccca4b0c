//! The few notes that a prompt or an error calls for, which are usually none.

use super::Record;
use crate::code::anchors::{Code, Freshness};
use crate::error::Result;
use crate::memory::{ClaimReport, Memory, Scope};
use crate::ops::recall::search::{DEFAULT_LIMIT, Hit, Request, search_quietly};
use crate::ops::review::change;
use crate::search::index::Query;

const MOST_NOTES: usize = 3;
/// See [`crate::search::index::Score::fit`].
const LEAST_FIT: f32 = 1.0;
/// A note that fits much worse than the best is seldom wanted too.
const SHARE_OF_BEST: f32 = 0.7;
/// Of a pasted log or file, the words around it say what is wanted.
const BYTES_AT_EACH_END: usize = 700;

/// Each comes after what has become of its lines, if it is stale.
pub fn relevant_to(
    memory: &Memory,
    text: &str,
    record: &mut Record,
) -> Result<Vec<(Vec<String>, ClaimReport)>> {
    let text = ends_of(text);
    let query = Query::of_words(&text).meaning(&text);
    let request = Request { limit: DEFAULT_LIMIT, stale: true, ..Request::default() };
    let mut hits = search_quietly(memory, &Scope::default(), &request, &query)?.claims;
    // An agent can do nothing about a date that has passed, or about another branch's code.
    hits.retain(|Hit { score_parts, claim, .. }| {
        score_parts.derived.is_none() && claim.freshness != Freshness::Elsewhere && !claim.expired
    });
    let best = hits.iter().map(|hit| hit.score_parts.fit()).fold(0.0, f32::max);
    hits.retain(|hit| hit.score_parts.fit() >= LEAST_FIT.max(SHARE_OF_BEST * best));
    // Notes that the session has had still count, or each repetition would bring worse ones.
    hits.truncate(MOST_NOTES);
    hits.retain(|hit| record.was_stale(hit.claim.id).is_none());
    for hit in &hits {
        record.note(hit.claim.id, hit.claim.freshness == Freshness::Stale);
    }
    let code = Code::current(&memory.git);
    Ok(hits.into_iter().map(|hit| (change::in_brief(&hit.claim, &code), hit.claim)).collect())
}

/// All of a short text, and a long one without its middle.
fn ends_of(text: &str) -> String {
    let head = text.floor_char_boundary(BYTES_AT_EACH_END);
    let tail = text.ceil_char_boundary(text.len().saturating_sub(BYTES_AT_EACH_END));
    if tail <= head {
        return text.to_owned();
    }
    [&text[..head], &text[tail..]].join("\n")
}
