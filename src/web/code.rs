//! Cited lines, and what has become of them.

use maud::{Markup, html};
use similar::{ChangeTag, TextDiff};

use crate::ops::review::change::{self, Drift};
use crate::ops::{AnchorKind, ClaimReport, Located, Memory};

/// Of a longer text, only the lines around a change are shown.
const SHOWN_WHOLE: usize = 30;
const CONTEXT: usize = 3;

pub fn evidence(memory: &Memory, claim: &ClaimReport) -> Markup {
    html! {
        (cited(memory, &claim.evidence))
        @if claim.evidence.is_empty() { p.quiet { "It cites no code." } }
    }
}

pub fn cited(memory: &Memory, evidence: &[Located]) -> Markup {
    html! {
        @for located in evidence {
            figure.code {
                figcaption {
                    @if located.kind == AnchorKind::Scope { "A rule for " }
                    @if located.kind == AnchorKind::Name { "It names " }
                    code { (place(located)) }
                    @if let Some(problem) = located.problem { " " span.badge.bad { (problem) } }
                }
                (lines(memory, located))
            }
        }
    }
}

pub fn place(located: &Located) -> String {
    match (&located.symbol, located.start.zip(located.end)) {
        (Some(symbol), _) => format!("{}#{symbol}", located.path),
        (None, Some((start, end))) => format!("{}:{start}-{end}", located.path),
        (None, None) => located.path.clone(),
    }
}

fn lines(memory: &Memory, located: &Located) -> Markup {
    if matches!(located.kind, AnchorKind::Scope | AnchorKind::Name) {
        return html! {};
    }
    let old = located.snippet.as_deref().unwrap_or_default();
    let start = located.start.unwrap_or(1) as usize;
    if located.holds {
        return diff(old, old, start, &[]);
    }
    match Drift::of(memory, located) {
        Drift::Alike(now, _) => {
            let following = change::lines_after(memory, &located.path, now.end, CONTEXT);
            let old = if located.snippet.is_some() { old } else { &now.text };
            html! {
                @if located.snippet.is_none() { p.quiet { "This clone lacks the earlier lines. These stand there now." } }
                (diff(old, &now.text, now.start as usize, &following))
            }
        }
        Drift::NothingAlike => {
            let standing =
                change::lines_after(memory, &located.path, start as u32 - 1, old.lines().count());
            diff(old, &standing.join("\n"), start, &[])
        }
        Drift::Unknown if located.snippet.is_none() => {
            html! { p.quiet { "This clone lacks the earlier lines." } }
        }
        Drift::Unknown => diff(old, "", start, &[]),
    }
}

/// The new text starts at line `start` of its file.
fn diff(old: &str, new: &str, start: usize, following: &[String]) -> Markup {
    let old = Vec::from_iter(old.lines());
    let new = Vec::from_iter(new.lines());
    if old.is_empty() && new.is_empty() {
        return html! {};
    }
    let diff = TextDiff::from_slices(&old, &new);
    let is_folded = old != new && old.len().max(new.len()) > SHOWN_WHOLE;
    let hunks = if is_folded { diff.grouped_ops(CONTEXT) } else { vec![diff.ops().to_vec()] };
    html! {
        pre tabindex="0" {
            @for (at, hunk) in hunks.iter().enumerate() {
                @if at > 0 { span.quiet { "  ⋯" } }
                @for line in hunk.iter().flat_map(|op| diff.iter_changes(op)) {
                    @let number = line.new_index().map(|index| start + index);
                    @match line.tag() {
                        ChangeTag::Equal => span data-line=[number] { "  " (line.value()) },
                        ChangeTag::Delete => del { "- " (line.value()) },
                        ChangeTag::Insert => ins data-line=[number] { "+ " (line.value()) },
                    }
                }
            }
            @if !is_folded {
                @for (number, line) in (start + new.len()..).zip(following) {
                    span.quiet data-line=(number) { "  " (line) }
                }
            }
        }
    }
}
