//! The few notes that a prompt or an error calls for, which are usually none.

use super::topic::Topic;
use super::{Call, Record};
use crate::code::anchors::{Code, Freshness};
use crate::error::Result;
use crate::harness::reports;
use crate::memory::{ClaimReport, Memory, Scope};
use crate::ops::recall::loaded::Loaded;
use crate::ops::recall::search::{DEFAULT_LIMIT, Hit, Request, StoreReader, search_quietly};
use crate::ops::review::change;
use crate::search::embedding;
use crate::search::fulltext::errors::Distinctive;
use crate::search::index::{Query, Tag};

const MOST_NOTES: usize = 3;
/// See [`crate::search::index::Score::fit`].
const LEAST_FIT: f32 = 1.0;
/// A note that fits much worse than the best is seldom wanted too.
const SHARE_OF_BEST: f32 = 0.7;
/// Of a pasted log or file, the words around it say what is wanted.
const BYTES_AT_EACH_END: usize = 700;

/// A note, after what has become of its lines if it is stale.
pub type Relevant = (Vec<String>, ClaimReport);

/// Loading the model takes longer than all else at a prompt, so it starts first.
pub fn expect_prompt(call: &Call) {
    if call.payload.prompt().is_some() && embedding::is_available() {
        embedding::start_loading();
    }
}

pub fn for_prompt(memory: &Memory, prompt: &str, record: &mut Record) -> Result<Vec<Relevant>> {
    let text = ends_of(prompt);
    let query = Query::of_words(&text).meaning(&text);
    let mut hits = candidates(memory, &query)?;
    let best = hits.iter().map(|hit| hit.score_parts.fit()).fold(0.0, f32::max);
    let topic = Topic::of(&text);
    hits.retain(|hit| {
        hit.score_parts.fit() >= (LEAST_FIT + topic.doubt_of(hit)).max(SHARE_OF_BEST * best)
    });
    Ok(news_among(memory, hits, record))
}

/// The standing notes that the user has given another agent since this session began.
pub fn newly_told(memory: &Memory, call: &Call, record: &mut Record) -> Result<Vec<Relevant>> {
    let Some((began, _)) = record.start else { return Ok(Vec::new()) };
    // The briefing has told of a personal store that cannot be read.
    let Ok(Some(personal)) = memory.personal() else { return Ok(Vec::new()) };
    let scope = Scope::default();
    let reader = StoreReader::open(&personal, &scope)?;
    let mut told = Vec::new();
    for id in reader.catalog.keys(Tag::Told)? {
        let key = reader.view.key(id)?;
        for note in key.live().filter(|note| key.is_told(note)) {
            let is_recent = key.last_observed(note).is_some_and(|time| time.as_second() >= began);
            let is_own = key.basis(note).any(|event| {
                event.is_by_agent() && event.writer.session.as_deref() == call.payload.session()
            });
            if !is_recent || is_own || record.was_stale(note.id).is_some() {
                continue;
            }
            let report = reader.report(&key, note);
            if report.is_standing()
                && report.freshness != Freshness::Stale
                && told.len() < MOST_NOTES
                && !Loaded::at_start(memory).has(&report)
            {
                record.note(note.id, false);
                told.push((Vec::new(), report));
            }
        }
    }
    Ok(told)
}

/// The notes that quote the error. One that is only about the same things would be noise.
pub fn for_error(memory: &Memory, lines: &[String], record: &mut Record) -> Result<Vec<Relevant>> {
    let error = Distinctive::of(lines, lines.iter().filter_map(|line| reports::rule_in(line)));
    if error.is_empty() {
        return Ok(Vec::new());
    }
    let mut hits = candidates(memory, &Query::of_words(&ends_of(&lines.join("\n"))))?;
    hits.retain(|hit| {
        [&hit.claim.subject, &hit.claim.object, &hit.cue].iter().any(|text| error.is_in(text))
    });
    Ok(news_among(memory, hits, record))
}

fn candidates(memory: &Memory, query: &Query) -> Result<Vec<Hit>> {
    let request = Request { limit: DEFAULT_LIMIT, stale: true, ..Request::default() };
    let mut hits = search_quietly(memory, &Scope::default(), &request, query)?.claims;
    // An agent can do nothing about a date that has passed, or about another branch's code.
    hits.retain(|Hit { score_parts, claim, .. }| {
        score_parts.derived.is_none() && claim.freshness != Freshness::Elsewhere && !claim.expired
    });
    Ok(hits)
}

fn news_among(memory: &Memory, mut hits: Vec<Hit>, record: &mut Record) -> Vec<Relevant> {
    // Notes that the session has had still count, or each repetition would bring worse ones.
    hits.truncate(MOST_NOTES);
    let loaded = Loaded::at_start(memory);
    hits.retain(|hit| record.was_stale(hit.claim.id).is_none() && !loaded.has(&hit.claim));
    for hit in &hits {
        record.note(hit.claim.id, hit.claim.freshness == Freshness::Stale);
    }
    let code = Code::current(&memory.git);
    hits.into_iter().map(|hit| (change::in_brief(&hit.claim, &code), hit.claim)).collect()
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
