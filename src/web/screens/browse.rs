//! Searching and filtering notes.

use super::prelude::*;
use crate::model::State;
use crate::ops::Freshness;
use crate::ops::recall::browsing::browse::{Request, Whose, browse};
use crate::ops::recall::browsing::filter::{Filter, Status};

const STATUSES: [(&str, &str, Status); 12] = [
    ("", "Any in use", Status::Live),
    ("active", "Active", Status::In(State::Active)),
    ("fresh", "Fresh", Status::Of(Freshness::Fresh)),
    ("unanchored", "Cites nothing", Status::Of(Freshness::Unanchored)),
    ("stale", "Stale", Status::Of(Freshness::Stale)),
    ("elsewhere", "On another branch", Status::Of(Freshness::Elsewhere)),
    ("proposed", "Proposed", Status::Proposed),
    ("draft", "Draft", Status::In(State::Draft)),
    ("unreviewed", "Unreviewed", Status::Unreviewed),
    ("contested", "Contested", Status::In(State::Contested)),
    ("superseded", "Replaced", Status::In(State::Superseded)),
    ("retracted", "Retracted", Status::In(State::Retracted)),
];
const HOLDERS: [(&str, &str, Whose); 3] = [
    ("", "Any", Whose::Any),
    ("team", "The team's", Whose::Team),
    ("personal", "Personal", Whose::Personal),
];

pub fn list(memory: &Memory, query: &Fields) -> Result<Screen> {
    let chosen = STATUSES.iter().find(|(word, ..)| *word == query.get("status"));
    let holder = HOLDERS.iter().find(|(word, ..)| *word == query.get("whose"));
    let filter = Filter {
        status: chosen.map(|(_, _, status)| *status).unwrap_or_default(),
        category: query.get("category"),
        author: query.get("author"),
        path: query.get("path"),
        with_derived: query.given("derived").is_some(),
    };
    let whose = holder.map(|(_, _, whose)| *whose).unwrap_or_default();
    let request = Request { query: query.get("q"), filter, whose, offset: query.offset() };
    let filter = &request.filter;
    let listing = browse(memory, &request)?;
    let body = html! {
        form role="search" {
            div.bar {
                input.grow type="search" name="q" value=(request.query) aria-label="Search notes" placeholder="Search notes";
                @if can_act(memory) { a.button.primary href="/write" { "Write a note" } }
            }
            div.bar.filters {
                label { "State" select name="status" { @for (value, name, status) in STATUSES {
                    option value=(value) selected[status == filter.status] { (name) }
                } } }
                label { "Category" select name="category" {
                    option value="" { "Any" }
                    @for name in &listing.categories { option selected[name == filter.category] { (name) } }
                } }
                label { "Whose" select name="whose" { @for (value, name, own) in HOLDERS {
                    option value=(value) selected[own == whose] { (name) }
                } } }
                label { "Author" input name="author" value=(filter.author); }
                label { "Path" input name="path" value=(filter.path); }
                label { input type="checkbox" name="derived" checked[filter.with_derived]; " With facts read from the code" }
            }
        }
        div #part {
            @if listing.claims.is_empty() { p.card { "No note matches." } } @else { (rows(&listing.claims)) }
            (pager(query, listing.total))
        }
    };
    Ok(Screen("Browse".into(), body))
}
