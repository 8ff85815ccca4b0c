//! One question of Review: the note as agents would get it, its code, and the answers that can work.

use super::prelude::*;
use crate::ops::Freshness;
use crate::ops::recall::browsing::seen;
use crate::ops::review::queue::{Question, QuestionKind, Subject};
use crate::ops::review::renew::{Prospect, prospect};
use crate::web::wording::sentence;
use crate::web::{code, details};

/// What tells a card from the others, for as long as it is about the same text.
pub fn name_of(question: &Question) -> String {
    let claim = question.claim();
    let holder = if claim.personal { "~" } else { "" };
    format!("{}{holder}", claim.id.short())
}

/// What is asked, and the words for yes and no.
fn wording(question: &Question) -> [&'static str; 3] {
    match question.kind {
        QuestionKind::Conflict => ["These values disagree. Which should stay?", "", ""],
        QuestionKind::Retraction => ["An agent asks to remove this note.", "Remove it", "Keep it"],
        QuestionKind::Replacement => ["This would replace a person's note.", "Approve", "Reject"],
        QuestionKind::Draft | QuestionKind::Unreviewed
            if question.claim().freshness == Freshness::Stale =>
        {
            ["Its code has changed since this was written. Is it true?", "Approve", "Reject"]
        }
        QuestionKind::Draft | QuestionKind::Learned if !question.replaces.is_empty() => {
            ["This would replace another note.", "Approve", "Reject"]
        }
        QuestionKind::Draft => ["A new note waits for approval.", "Approve", "Reject"],
        QuestionKind::Learned => {
            ["An agent uses this note, and the team has not got it.", "Approve", "Reject"]
        }
        QuestionKind::Unreviewed => {
            ["Agents use this note, and nobody has checked it.", "Approve", "Reject"]
        }
        QuestionKind::Stale => {
            ["This note has gone stale. Is it still true?", "Still true", "Retract"]
        }
        QuestionKind::Personal => ["Only your own agents get this note.", "Share it", "Retract"],
        QuestionKind::Abandoned => {
            ["This note is about a branch that was given up.", "Keep it", "Retract"]
        }
    }
}

/// `memory` is the store that has the note.
pub fn card(memory: &Memory, question: &Question, is_proposed: bool) -> Result<Markup> {
    let claim = question.claim();
    let shown = seen::of_question(memory, question);
    let [ask, ..] = wording(question);
    let is_stale = claim.freshness == Freshness::Stale;
    let is_for_batch = !matches!(question.kind, QuestionKind::Conflict | QuestionKind::Personal);
    let renews = is_stale
        && is_for_batch
        && !matches!(question.kind, QuestionKind::Retraction | QuestionKind::Abandoned);
    let prospect = if renews { prospect(memory, question)? } else { Prospect::Renews };
    let can_say_yes =
        question.kind != QuestionKind::Stale || !matches!(prospect, Prospect::Fails(_));
    Ok(html! {
        article.card tabindex="-1" aria-label=(claim.subject) data-note=(name_of(question)) {
            form method="post" autocomplete="off" {
                (hidden("question", &shown))
                h2 {
                    @if is_for_batch {
                        input type="checkbox" form="many" name="question" value=(shown) aria-label={ "Select " (claim.subject) };
                    }
                    " " a.title href=(note_url(claim.id)) { (claim.subject) } " " (badges(claim))
                    @if is_proposed { " " span.badge { "In .lore.md" } }
                }
                p.quiet { (ask) }
                (details::why_stale(claim))
                @match &prospect {
                    Prospect::Renews => {}
                    Prospect::LosesValue => p.bad { "The code no longer states this value. Edit the note, unless it is true all the same." },
                    Prospect::Fails(error) => p.bad { (sentence(&error.to_string().replace("`--until` date", "last day"))) " Edit it, or take it away." },
                }
                @for at in 0..question.claims.len() { (value(memory, question, at)) }
                (answers(question, can_say_yes))
                @if is_for_batch {
                    details {
                        summary data-key="e" { "Edit" }
                        (details::editor(&question.claims[0]))
                        button name="action" value="reword" { "Save my version" }
                    }
                }
            }
        }
    })
}

/// All that agents would get of a note, and who wrote it.
pub fn whole(note: &Subject) -> Markup {
    html! {
        (verbatim(&note.claim.object))
        (details::shown(note))
        p.quiet { "By " (note.origin.writer) ", " (time(note.origin.time.as_deref().unwrap_or_default())) }
    }
}

fn value(memory: &Memory, question: &Question, at: usize) -> Markup {
    let value = &question.claims[at];
    let is_repeated = at > 0
        && !value.claim.evidence.is_empty()
        && value.claim.evidence == question.claims[at - 1].claim.evidence;
    html! {
        div.columns {
            div {
                @if question.kind == QuestionKind::Conflict {
                    label { input type="checkbox" name="keep" value=(value.claim.id); " Keep the value by " (value.origin.writer) }
                }
                (whole(value))
                @for old in &question.replaces {
                    p.quiet { "It replaces “" (old.subject) "”:" }
                    div.replaced { (verbatim(&old.object)) }
                }
                @for request in &question.requests {
                    p { strong { (request.writer) } " asks for its removal. " (request.reason.as_deref().unwrap_or_default()) }
                }
                @for renewal in &question.renewals {
                    p { strong { (renewal.origin.writer) } " checked it, and says that it holds for these lines:" }
                    (code::cited(memory, &renewal.evidence))
                }
            }
            div { @if is_repeated { p.quiet { "Its evidence is the same." } } @else { (code::evidence(memory, &value.claim)) } }
        }
    }
}

fn answers(question: &Question, can_say_yes: bool) -> Markup {
    let [_, yes, no] = wording(question);
    let hint = match question.kind {
        QuestionKind::Retraction => None,
        QuestionKind::Conflict | QuestionKind::Personal => Some("Why (optional)"),
        _ => Some("Why not (optional)"),
    };
    html! {
        div.bar {
            // Enter in the reason presses the first button, which must not be an answer.
            button disabled hidden {}
            @match question.kind {
                QuestionKind::Conflict => button.primary name="action" value="resolve" data-key="a" { "Keep the ticked values" },
                // It has no key, so that the habit of pressing `a` publishes nothing personal.
                QuestionKind::Personal => {
                    button name="action" value="share" { (yes) }
                    button name="action" value="keep" { "Keep it to myself" }
                    button name="action" value="reject" data-key="r" { (no) }
                }
                _ => {
                    @if can_say_yes { button.primary name="action" value="approve" data-key="a" { (yes) } }
                    button name="action" value="reject" data-key="r" { (no) }
                }
            }
            @if let Some(hint) = hint { input.grow name="reason" aria-label="Reason" placeholder=(hint); }
        }
    }
}
