//! Searching and filtering notes.

use super::prelude::*;
use crate::model::State;
use crate::ops::recall::browsing::browse::{Request, Status, browse};

const STATUSES: [(&str, &str, Status); 8] = [
    ("", "Any in use", Status::Live),
    ("fresh", "Fresh", Status::Fresh),
    ("stale", "Stale", Status::Stale),
    ("draft", "Draft", Status::In(State::Draft)),
    ("unreviewed", "Unreviewed", Status::Unreviewed),
    ("contested", "Contested", Status::In(State::Contested)),
    ("superseded", "Replaced", Status::In(State::Superseded)),
    ("retracted", "Retracted", Status::In(State::Retracted)),
];

pub fn list(memory: &Memory, query: &Fields) -> Result<Screen> {
    let chosen = STATUSES.iter().find(|(word, ..)| *word == query.get("status"));
    let request = Request {
        query: query.get("q"),
        status: chosen.map(|(_, _, status)| *status).unwrap_or_default(),
        category: query.get("category"),
        author: query.get("author"),
        path: query.get("path"),
        with_derived: query.given("derived").is_some(),
        offset: query.offset(),
    };
    let listing = browse(memory, &request)?;
    let body = html! {
        form role="search" {
            div.bar {
                input.grow type="search" name="q" value=(request.query) aria-label="Search notes" placeholder="Search notes";
                @if can_act(memory) { a.button.primary href="/write" { "Write a note" } }
            }
            div.bar.filters {
                label { "State" select name="status" { @for (value, name, status) in STATUSES {
                    option value=(value) selected[status == request.status] { (name) }
                } } }
                label { "Category" select name="category" {
                    option value="" { "Any" }
                    @for name in &listing.categories { option selected[name == request.category] { (name) } }
                } }
                label { "Author" input name="author" value=(request.author); }
                label { "Path" input name="path" value=(request.path); }
                label { input type="checkbox" name="derived" checked[request.with_derived]; " With facts read from the code" }
            }
        }
        div #part {
            @if listing.claims.is_empty() { p.card { "No note matches." } } @else { (rows(&listing.claims)) }
            (pager(query, listing.has_more))
        }
    };
    Ok(Screen("Browse".into(), body))
}
