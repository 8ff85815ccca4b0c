//! The pieces that several screens show, and the plain words for a claim's standing.

use axum::http::StatusCode;
use maud::{Markup, html};
use serde::Serialize;

use super::fields::url;
use crate::error::{Error, ErrorKind};
use crate::model::State;
use crate::ops::{ClaimReport, Freshness, Memory};
use crate::support::text::excerpt;

pub fn status_of(error: &Error) -> StatusCode {
    match error.kind() {
        ErrorKind::Input => StatusCode::CONFLICT,
        ErrorKind::NotFound => StatusCode::NOT_FOUND,
        ErrorKind::Denied => StatusCode::FORBIDDEN,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// A variant's name, as `--json` gives it.
pub fn word(variant: impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().replace('_', " ")
}

pub fn can_act(memory: &Memory) -> bool {
    memory.caller.agent().is_none()
}

pub fn note_url(id: impl ToString) -> String {
    url("/note", &[("id", &id.to_string())])
}

pub fn hidden(name: &str, value: impl ToString) -> Markup {
    html! { input type="hidden" name=(name) value=(value.to_string()); }
}

/// `2026-01-31 14:05`, in UTC.
pub fn time(stored: &str) -> Markup {
    html! { time title=(stored) { (stored.get(..16).unwrap_or(stored).replace('T', " ")) } }
}

pub fn badges(claim: &ClaimReport) -> Markup {
    let is_live = claim.state.is_live();
    let badges = [
        (claim.state == State::Draft, "wait", "Draft"),
        (claim.state == State::Contested, "bad", "Contested"),
        (claim.state == State::Superseded, "", "Replaced"),
        (claim.state == State::Retracted, "", "Retracted"),
        (is_live && claim.freshness == Freshness::Fresh, "good", "Fresh"),
        (is_live && claim.freshness == Freshness::Stale, "bad", "Stale"),
        (is_live && claim.freshness == Freshness::Elsewhere, "", "On another branch"),
        (is_live && claim.freshness == Freshness::Unanchored, "", "Cites nothing"),
        (claim.personal, "", "Personal"),
        (claim.unreviewed, "wait", "Unreviewed"),
        (claim.renewed, "wait", "Renewed by an agent"),
        (claim.pending_retraction, "wait", "Removal requested"),
        (claim.pinned, "good", "Pinned"),
    ];
    html! {
        span.badge { (claim.predicate) }
        @for (applies, tone, text) in badges {
            @if applies { " " span.badge.(tone) { (text) } }
        }
    }
}

pub fn rows<'a>(claims: impl IntoIterator<Item = &'a ClaimReport>) -> Markup {
    html! {
        ul.rows { @for claim in claims {
            li {
                a.title href=(note_url(claim.id)) { (excerpt(&claim.subject, 160)) } " " (badges(claim))
                p.quiet { (excerpt(&claim.object, 220)) }
            }
        } }
    }
}
