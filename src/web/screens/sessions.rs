//! Searching and reading the transcripts of this project.

use super::prelude::*;
use crate::ops::sessions::{
    self, FilterRequest, MessageReport, ReadRequest, SearchRequest, SessionReport,
};

/// How many messages come before and after the one that a link names.
const NEIGHBOURS: usize = 10;
/// How many hits beyond the page are counted.
const MOST_COUNTED: usize = 400;

pub fn search(query: &Fields) -> Result<Screen> {
    let (entries, total) = match query.given("q") {
        Some(words) => hits(query, words)?,
        None => latest(query)?,
    };
    let body = html! {
        form.bar role="search" {
            input.grow type="search" name="q" value=(query.get("q")) aria-label="Search transcripts" placeholder="Search transcripts";
        }
        div #part {
            @if sessions::is_unused() {
                p.card { "No transcript is stored yet. Each session is stored when it ends, once its harness is set up." }
            } @else if entries.is_empty() {
                p.card { "Nothing was found." }
            } @else {
                ul.rows { @for entry in entries { li { (entry) } } }
            }
            (pager(query, total))
        }
    };
    Ok(Screen("Sessions".into(), body))
}

fn hits(query: &Fields, words: &str) -> Result<(Vec<Markup>, Total)> {
    let most = query.offset() + MOST_COUNTED;
    let request = SearchRequest {
        query: words.into(),
        limit: Some(most + 1),
        relevant: true,
        ..Default::default()
    };
    let hits = sessions::search(request)?.hits;
    let mut entries = Vec::new();
    for message in page_of(&hits, query).iter().map(|hit| &hit.message) {
        let session = sessions::session_of(message)?;
        entries.push(html! {
            a.title href=(turn_url(message, words)) { (title_of(&session)) }
            " " span.quiet { (word(message.role)) " in " (message.source) ", " (time(&message.timestamp)) }
            p.quiet { (marked(&message.text, words)) }
        });
    }
    let total = if hits.len() > most { Total::Over(most) } else { Total::Exactly(hits.len()) };
    Ok((entries, total))
}

fn latest(query: &Fields) -> Result<(Vec<Markup>, Total)> {
    let listing = sessions::list(FilterRequest::default(), query.offset() + PAGE)?;
    let entries = page_of(&listing.sessions, query).iter().map(|session| html! {
        a.title href=(url("/session", &[("id", &session.session_id)])) { (title_of(session)) }
        p.quiet { (session.source) ", " (count(session.message_count, "message")) ", " (time(&session.ended)) }
    });
    Ok((entries.collect(), Total::Exactly(listing.total)))
}

fn title_of(session: &SessionReport) -> String {
    excerpt(session.title.as_ref().unwrap_or(&session.session_id), 140)
}

fn turn_url(message: &MessageReport, words: &str) -> String {
    url("/session", &[("message", &message.message_id.to_string()), ("q", words)])
}

fn marked(text: &str, words: &str) -> Markup {
    let mut pieces = Vec::new();
    let mut done = 0;
    for found in sessions::matching_words(text, words) {
        pieces.push(html! { (&text[done..found.start]) mark { (&text[found.clone()]) } });
        done = found.end;
    }
    html! { @for piece in pieces { (piece) } (&text[done..]) }
}

pub fn read(query: &Fields) -> Result<Screen> {
    let message_id = query.given("message").map(str::to_owned);
    // One more on each side shows whether there are more.
    let side = message_id.as_ref().map(|_| NEIGHBOURS + 1);
    let request = ReadRequest {
        session_id: query.given("id").map(str::to_owned),
        message_id: message_id.clone(),
        before: side,
        after: side,
        offset: query.offset(),
        limit: Some(PAGE),
        ..Default::default()
    };
    let mut part = sessions::read(&request)?;
    let mut earlier = None;
    let mut later = None;
    if let Some(at) =
        part.messages.iter().position(|message| Some(message.message_id) == part.anchor)
    {
        let whole = sessions::read(&ReadRequest { message_id, full: true, ..Default::default() })?;
        part.messages.splice(at..=at, whole.messages);
        if part.messages.len() > at + NEIGHBOURS + 1 {
            later = part.messages.pop();
        }
        if at > NEIGHBOURS {
            earlier = Some(part.messages.remove(0));
        }
    }
    let words = query.get("q");
    let id = &part.session.session_id;
    let body = html! {
        p.bar {
            @if let Some(message) = &earlier { a.button href=(turn_url(message, words)) { "Earlier turns" } }
            a href=(url("/session", &[("id", id)])) { "From the start" }
            a href=(url("/history", &[("session", id)])) { "What it changed in memory" }
        }
        @for message in &part.messages {
            @let id = if part.anchor == Some(message.message_id) { Some("turn") } else { None };
            @let text = marked(&message.text, words);
            section.card id=[id] {
                p.quiet { strong { (word(message.role)) } " " (message.tool) " " (time(&message.timestamp)) }
                @if message.tool.is_empty() { p.verbatim { (text) } } @else { pre { (text) } }
                @if let Some(cut) = &message.cut { p { a href=(turn_url(message, words)) { "All of its " (cut.length) " characters" } } }
            }
        }
        @if let Some(message) = &later { p { a.button href=(turn_url(message, words)) { "Later turns" } } }
        @if part.anchor.is_none() { (pager(query, Total::Exactly(part.session.message_count))) }
    };
    Ok(Screen(title_of(&part.session), body))
}
