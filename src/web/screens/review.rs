//! What waits for a person, each item beside its code.

use super::prelude::*;
use crate::ops::recall::browsing;
use crate::ops::recall::browsing::seen;
use crate::ops::review::queue::{Question, QuestionKind, Subject};
use crate::ops::{Freshness, review};
use crate::web::markdown;

const FEW_AGENTS: usize = 2;

pub fn queue(memory: &Memory, query: &Fields) -> Result<Screen> {
    if !can_act(memory) {
        let body = html! { p { "Reviewing is for people. Run " code { "git lore ui" } " in a terminal of your own." } };
        return Ok(Screen("Review".into(), body));
    }
    let items = review::review_queue(memory, None)?.items;
    let agents = browsing::agents(memory)?;
    let body = html! {
        @if items.is_empty() && agents.is_empty() { p.card { "Nothing waits for you." } }
        @if !agents.is_empty() {
            details.card #agents open[agents.len() <= FEW_AGENTS || items.is_empty()] {
                summary { "Work of " (count(agents.len(), "agent")) " that the team has not got" }
                p.quiet { "Taking it in shares all of an agent's notes at once. Its drafts still wait for your approval." }
                @for agent in agents.iter().take(PAGE) {
                    form.bar method="post" {
                        (hidden("agent", &agent.name)) (hidden("seen", seen::of_agent(memory, &agent.name)?))
                        span.grow { strong { (agent.name) } " has " a href=(url("/change", &[("agent", &agent.name)])) { (count(agent.unpromoted, "change")) } }
                        button name="action" value="promote" { "Take them in" }
                    }
                }
            }
        }
        @if !items.is_empty() {
            form.bar #many method="post" {
                label { input #all type="checkbox"; " Select this page" }
                button name="action" value="approve" { "Approve selected" }
                button name="action" value="reject" { "Reject selected" }
                span.quiet.grow { (count(items.len(), "item")) " in all" }
                span.quiet.wide {
                    "In the list: " kbd { "j" } " " kbd { "k" } " move, " kbd { "x" } " select, "
                    kbd { "a" } " approve, " kbd { "r" } " reject, " kbd { "e" } " edit, " kbd { "u" } " undo"
                }
            }
        }
        @for question in page_of(&items, query) { (item(memory, question)) }
        (pager(query, items.len() > query.offset() + PAGE))
    };
    Ok(Screen("Review".into(), body))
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
        QuestionKind::Draft if !question.replaces.is_empty() => {
            ["This would replace another note.", "Approve", "Reject"]
        }
        QuestionKind::Draft => ["A new note waits for approval.", "Approve", "Reject"],
        QuestionKind::Unreviewed => {
            ["Agents use this note, and nobody has checked it.", "Approve", "Reject"]
        }
        QuestionKind::Stale => {
            ["This note has gone stale. Is it still true?", "Still true", "Retract"]
        }
        QuestionKind::Personal => ["Only your own agents get this note.", "Share it", "Retract it"],
        QuestionKind::Abandoned => {
            ["This note is about a branch that was given up.", "Keep it", "Retract"]
        }
    }
}

/// What an approval accepts besides the text and the evidence.
fn details(Subject { claim, when, .. }: &Subject) -> Markup {
    let details = [
        ("Needed when", when),
        ("Holds from", &claim.valid_from),
        ("Holds until", &claim.until),
        ("It is wrong if", &claim.falsifier),
        ("Checked by", &claim.test),
    ];
    html! {
        @for (label, value) in details {
            @if let Some(value) = value { p { (label) ": " (value) } }
        }
        @for trigger in &claim.on { p { "Said on: " code { (trigger) } } }
    }
}

fn item(memory: &Memory, question: &Question) -> Markup {
    let claim = question.claim();
    let shown = seen::of_question(memory, question);
    let [ask, yes, no] = wording(question);
    let is_conflict = question.kind == QuestionKind::Conflict;
    html! {
        article.card tabindex="-1" aria-label=(claim.subject) { form method="post" {
            (hidden("question", &shown))
            h2 {
                @if !is_conflict {
                    input type="checkbox" form="many" name="question" value=(shown) aria-label={ "Select " (claim.subject) };
                }
                " " a href=(note_url(claim.id)) { (claim.subject) } " " (badges(claim))
            }
            p.quiet { (ask) }
            @for (at, value) in question.claims.iter().enumerate() {
                @let cited = evidence(memory, &value.claim);
                @let is_repeated = at > 0 && cited.0 == evidence(memory, &question.claims[at - 1].claim).0;
                div.columns {
                    div {
                        @if is_conflict {
                            label { input type="checkbox" name="keep" value=(value.claim.id); " Keep the value by " (value.origin.writer) }
                        }
                        div.prose { (markdown::render(&value.claim.object)) }
                        (details(value))
                        p.quiet { "By " (value.origin.writer) ", " (time(value.origin.time.as_deref().unwrap_or_default())) }
                        @for old in &question.replaces { p.quiet { "It replaces “" (old.subject) "”:" } div.prose.replaced { (markdown::render(&old.object)) } }
                        @for request in &question.requests {
                            p { strong { (request.writer) } " asks for its removal. " (request.reason.as_deref().unwrap_or_default()) }
                        }
                        @for renewal in &question.renewals {
                            p { strong { (renewal.origin.writer) } " checked it, and says that it holds for these lines:" }
                            (cited_code(memory, &renewal.evidence))
                        }
                    }
                    div { @if is_repeated { p.quiet { "Its evidence is the same." } } @else { (cited) } }
                }
            }
            div.bar {
                // Enter in the reason presses the first button, which must not be an answer.
                button disabled hidden {}
                @if is_conflict {
                    button.primary name="action" value="resolve" data-key="a" { "Keep the ticked values" }
                } @else {
                    button.primary name="action" value="approve" data-key="a" { (yes) }
                    button name="action" value="reject" data-key="r" { (no) }
                }
                input.grow name="reason" aria-label="Reason" placeholder=(if is_conflict { "Why (optional)" } else { "Why not (optional)" });
            }
            @if !is_conflict {
                details {
                    summary data-key="e" { "Edit" }
                    textarea name="text" rows="6" aria-label="Text of the note" { (claim.object) }
                    button name="action" value="reword" { "Save my version" }
                }
            }
        } }
    }
}
