//! The parts of a note besides its text: shown, and in a form that edits them.

use maud::{Markup, html};

use super::code::place;
use super::fields::Fields;
use crate::ops::review::Edit;
use crate::ops::review::queue::Subject;
use crate::ops::{ClaimReport, Freshness};

pub fn shown(Subject { claim, when, .. }: &Subject) -> Markup {
    let scale = claim.scale.map(|scale| scale.to_string());
    let details = [
        ("Needed when", when),
        ("Holds from", &claim.valid_from),
        ("Holds until", &claim.until),
        ("It is wrong if", &claim.falsifier),
        ("Checked by", &claim.test),
        ("Scale", &scale),
    ];
    html! {
        @for (label, value) in details {
            @if let Some(value) = value { p.verbatim { span.quiet { (label) ": " } (value) } }
        }
        @for trigger in &claim.on { p.verbatim { span.quiet { "Said on: " } code { (trigger) } } }
    }
}

pub fn why_stale(claim: &ClaimReport) -> Markup {
    html! {
        @if claim.freshness == Freshness::Stale && claim.state.is_live() {
            @if claim.expired { p.bad { "It is stale, since its last day has passed." } }
            @for located in &claim.evidence {
                @if let Some(problem) = located.problem { p.bad { "It is stale at " code { (place(located)) } ": " (problem) "." } }
            }
        }
    }
}

/// The page sends only the fields that were changed.
pub fn editor(Subject { claim, when, .. }: &Subject) -> Markup {
    let lines = [
        ("when", "Needed when", when),
        ("falsifier", "It is wrong if", &claim.falsifier),
        ("valid_from", "Holds from (YYYY-MM-DD)", &claim.valid_from),
        ("until", "Holds until (YYYY-MM-DD)", &claim.until),
    ];
    html! {
        div.stack.editor {
            textarea name="text" rows="6" aria-label="Text of the note" { (claim.object) }
            @for (name, label, value) in lines { label { (label) input name=(name) value=[value]; } }
            label {
                "Triggers, one on a line"
                textarea name="on" rows="2" placeholder="command:WORDS, error:TEXT or finish" { (claim.on.join("\n")) }
            }
            label {
                "Cite this code instead, one place on a line"
                textarea name="files" rows="1" placeholder="src/server.js:10-14" {}
            }
        }
    }
}

pub fn edit_in(form: &Fields) -> Edit {
    let part = |name| form.all(name).next().map(str::to_owned);
    Edit {
        text: part("text"),
        when: part("when"),
        on: part("on"),
        falsifier: part("falsifier"),
        valid_from: part("valid_from"),
        until: part("until"),
        files: part("files"),
    }
}
