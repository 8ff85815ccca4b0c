//! The pieces that several screens show, and the plain words for a claim's standing.

use axum::http::StatusCode;
use maud::{Markup, html};
use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use super::fields::{Fields, url};
use crate::error::{Error, ErrorKind};
use crate::model::State;
pub use crate::ops::recall::browsing::browse::PAGE;
use crate::ops::review::change::Drift;
use crate::ops::{ClaimReport, Freshness, Located, Memory};
use crate::support::text::excerpt;

pub fn sentence(text: &str) -> String {
    let text = text.trim_end_matches('.');
    // A path or a name keeps its case.
    if text.split(' ').next().is_some_and(|word| word.contains(['/', '.', '_'])) {
        return format!("{text}.");
    }
    let mut letters = text.chars();
    let Some(first) = letters.next() else { return ".".to_owned() };
    format!("{}{}.", first.to_uppercase(), letters.as_str())
}

pub fn explained(error: &Error) -> String {
    let hint = error.hint().map(|hint| format!(" {}", sentence(hint)));
    sentence(&error.to_string()) + &hint.unwrap_or_default()
}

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
                p.quiet { (excerpt(&claim.object, 220).replace('`', "").replace("**", "")) }
            }
        } }
    }
}

/// The page of a list that the query asks for.
pub fn page_of<'a, T>(items: &'a [T], query: &Fields) -> &'a [T] {
    let rest = items.get(query.offset()..).unwrap_or_default();
    &rest[..rest.len().min(PAGE)]
}

pub fn pager(query: &Fields, has_more: bool) -> Markup {
    let offset = query.offset();
    html! {
        @if offset > 0 || has_more {
            nav.bar aria-label="Pages" {
                @if offset > 0 { a.button href=(query.at(offset.saturating_sub(PAGE))) { "Previous" } }
                @if has_more { a.button href=(query.at(offset + PAGE)) { "Next" } }
            }
        }
    }
}

/// The cited lines, and what has become of them.
pub fn evidence(memory: &Memory, claim: &ClaimReport) -> Markup {
    html! {
        (cited_code(memory, &claim.evidence))
        @if claim.evidence.is_empty() { p.quiet { "It cites no code." } }
    }
}

pub fn cited_code(memory: &Memory, evidence: &[Located]) -> Markup {
    html! {
        @for located in evidence {
            figure.code {
                figcaption {
                    code { (place(located)) }
                    @if let Some(problem) = located.problem { " " span.badge.bad { (problem) } }
                }
                (lines(memory, located))
            }
        }
    }
}

fn place(located: &Located) -> String {
    match (&located.symbol, located.start.zip(located.end)) {
        (Some(symbol), _) => format!("{}#{symbol}", located.path),
        (None, Some((start, end))) => format!("{}:{start}-{end}", located.path),
        (None, None) => located.path.clone(),
    }
}

/// Ends the last line too, so that a diff does not find it changed.
fn with_line_ends(text: &str) -> String {
    text.lines().map(|line| format!("{line}\n")).collect()
}

fn lines(memory: &Memory, located: &Located) -> Markup {
    let old = located.snippet.as_deref().unwrap_or_default();
    let old = with_line_ends(old);
    let new = if located.holds {
        old.clone()
    } else {
        match Drift::of(memory, located) {
            Drift::Alike(now, _) => with_line_ends(&now.text),
            Drift::NothingAlike => String::new(),
            Drift::Unknown => old.clone(),
        }
    };
    html! {
        @if !old.is_empty() || !new.is_empty() {
            pre tabindex="0" { @for line in TextDiff::from_lines(&old, &new).iter_all_changes() {
                @match line.tag() {
                    ChangeTag::Equal => span { "  " (line.value()) },
                    ChangeTag::Delete => del { "- " (line.value()) },
                    ChangeTag::Insert => ins { "+ " (line.value()) },
                }
            } }
        }
    }
}
