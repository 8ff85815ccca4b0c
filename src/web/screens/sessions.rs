//! Searching and reading the transcripts of this project.

use super::prelude::*;
use crate::ops::sessions::{self, FilterRequest, ReadRequest, SearchRequest};

/// How many messages come before and after the one that a link names.
const NEIGHBOURS: usize = 10;

pub fn search(query: &Fields) -> Result<Screen> {
    let offset = query.offset();
    let end = query.offset() + PAGE;
    let (entries, total): (Vec<Markup>, usize) = if let Some(words) = query.given("q") {
        let request = SearchRequest {
            query: words.into(),
            limit: Some(end + 1),
            relevant: true,
            ..Default::default()
        };
        let hits = sessions::search(request)?.hits;
        let entries = hits.iter().skip(offset).take(PAGE).map(|hit| &hit.message).map(|message| html! {
            a.title href={ (url("/session", &[("message", &message.message_id.to_string())])) "#turn" } {
                (word(message.role)) " in " (message.source) ", " (time(&message.timestamp))
            }
            p.quiet { (excerpt(&message.text, 300)) }
        });
        (entries.collect(), hits.len())
    } else {
        let listing = sessions::list(FilterRequest::default(), end)?;
        let entries = page_of(&listing.sessions, query).iter().map(|session| html! {
            a.title href=(url("/session", &[("id", &session.session_id)])) {
                (excerpt(session.title.as_ref().unwrap_or(&session.session_id), 140))
            }
            p.quiet { (session.source) ", " (count(session.message_count, "message")) ", " (time(&session.ended)) }
        });
        (entries.collect(), listing.total)
    };
    let body = html! {
        form.bar role="search" {
            input.grow type="search" name="q" value=(query.get("q")) aria-label="Search transcripts" placeholder="Search transcripts";
        }
        div #part {
            @if entries.is_empty() {
                p.card { "Nothing was found. " code { "git lore sessions index" } " reads the transcripts on this machine." }
            } @else {
                ul.rows { @for entry in entries { li { (entry) } } }
            }
            (pager(query, total > end))
        }
    };
    Ok(Screen("Sessions".into(), body))
}

pub fn read(query: &Fields) -> Result<Screen> {
    let request = match query.given("message") {
        Some(id) => ReadRequest {
            message_id: Some(id.into()),
            before: Some(NEIGHBOURS),
            after: Some(NEIGHBOURS),
            ..Default::default()
        },
        None => {
            let session_id = Some(query.get("id").into());
            let offset = query.offset();
            ReadRequest { session_id, offset, limit: Some(PAGE), ..Default::default() }
        }
    };
    let part = sessions::read(&request)?;
    let id = &part.session.session_id;
    let body = html! {
        p.bar {
            a href=(url("/session", &[("id", id)])) { "From the start" }
            a href=(url("/history", &[("session", id)])) { "What it changed in memory" }
        }
        @for message in &part.messages {
            @let id = if part.anchor == Some(message.message_id) { Some("turn") } else { None };
            section.card id=[id] {
                p.quiet { strong { (word(message.role)) } " " (message.tool) " " (time(&message.timestamp)) }
                @if message.tool.is_empty() { p.verbatim { (message.text) } } @else { pre { (message.text) } }
            }
        }
        @if request.message_id.is_none() { (pager(query, part.next_offset.is_some())) }
    };
    Ok(Screen(excerpt(part.session.title.as_ref().unwrap_or(id), 140), body))
}
