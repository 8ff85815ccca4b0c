//! Which screen an address shows, and the frame around it.

mod browse;
mod card;
mod health;
mod history;
mod insight;
mod note;
mod review;
mod sessions;

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use maud::{DOCTYPE, Markup, html};

use super::fields::Fields;
use super::parts::{can_act, note_url, status_of};
use super::wording::explained;
use crate::error::{Error, Result};
use crate::ops::Memory;
use crate::ops::recall::browsing::note::linked;
use crate::support::invisible::{has_hidden, is_hidden};

mod prelude {
    pub use maud::{Markup, html};

    pub(super) use super::Screen;
    pub use crate::error::Result;
    pub use crate::ops::{Memory, Scope};
    pub use crate::support::text::{count, excerpt};
    pub use crate::web::fields::{Fields, url};
    pub use crate::web::paging::*;
    pub use crate::web::parts::*;
    pub use crate::web::text::verbatim;
}

const SECTIONS: [(&str, &str); 6] = [
    ("/", "Health"),
    ("/review", "Review"),
    ("/browse", "Browse"),
    ("/history", "History"),
    ("/sessions", "Sessions"),
    ("/insight", "Insight"),
];

/// A title, and what stands under it.
struct Screen(String, Markup);

pub fn page(memory: Result<Memory>, path: &str, query: &Fields) -> Response {
    let is_read_only = memory.as_ref().is_ok_and(|memory| !can_act(memory));
    if path == "/link"
        && let Ok(memory) = &memory
        && let Ok(Some(id)) = linked(memory, query.get("to"))
    {
        return Redirect::to(&note_url(id)).into_response();
    }
    let (status, screen) = match memory.and_then(|memory| screen(memory, path, query)) {
        Ok(screen) => (StatusCode::OK, screen),
        Err(error) => {
            let body = html! { p { (with_code_spans(&explained(&error))) } };
            (status_of(&error), Screen("This cannot be shown".into(), body))
        }
    };
    (status, Html(with_nothing_hidden(frame(path, screen, is_read_only)))).into_response()
}

/// Spells out hidden characters. In a tag they become entities, so that a form sends back its value.
fn with_nothing_hidden(page: Markup) -> String {
    let page = page.into_string();
    if !has_hidden(&page) {
        return page;
    }
    let mut shown = String::with_capacity(page.len());
    let mut is_in_tag = false;
    for (at, c) in page.char_indices() {
        // Every other bracket has been escaped.
        if matches!(c, '<' | '>') {
            is_in_tag = c == '<';
        }
        if !is_hidden(&page, at, c) {
            shown.push(c);
        } else if is_in_tag {
            shown += &format!("&#{};", u32::from(c));
        } else {
            shown.extend(c.escape_unicode());
        }
    }
    shown
}

/// What stands between backticks is shown as code.
fn with_code_spans(text: &str) -> Markup {
    html! {
        @for (at, part) in text.split('`').enumerate() {
            @if at % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

fn screen(mut memory: Memory, path: &str, query: &Fields) -> Result<Screen> {
    match path {
        "/" => health::figures(&memory),
        "/trends" => health::trends(&memory),
        "/review" => review::queue(&memory, query),
        "/browse" => browse::list(&memory, query),
        "/note" => note::show(memory, query),
        "/write" | "/link" => Ok(note::blank(&memory, query)),
        "/history" => history::log(&memory, query),
        "/change" => history::change(&memory, query),
        "/revert" => history::revert(&mut memory, query),
        "/sessions" => sessions::search(query),
        "/session" => sessions::read(query),
        "/insight" => insight::all(&memory, query),
        _ => Err(Error::not_found("there is no page at this address")),
    }
}

fn frame(path: &str, Screen(title, body): Screen, is_read_only: bool) -> Markup {
    let section = match path {
        "/trends" => "/",
        "/note" | "/write" | "/link" => "/browse",
        "/change" | "/revert" => "/history",
        "/session" => "/sessions",
        _ => path,
    };
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · git lore" }
                link rel="stylesheet" href="/style.css";
                script type="module" src="/page.js" {}
            }
            body {
                a.skip href="#main" { "Skip to the content" }
                header {
                    strong { "git lore" }
                    nav aria-label="Screens" { @for (href, name) in SECTIONS {
                        @let current = if href == section { Some("page") } else { None };
                        a href=(href) aria-current=[current] { (name) }
                    } }
                    @if is_read_only { span.badge.wait { "Read-only: an agent started this" } }
                }
                main #main tabindex="-1" { h1 { (title) } (body) }
                div #news aria-live="polite" {}
                div #said role="status" {}
            }
        }
    }
}
