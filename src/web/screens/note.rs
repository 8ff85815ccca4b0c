//! One note with all that is known about it, and the form for a new one.

use super::prelude::*;
use crate::error::ErrorKind;
use crate::ops::history::event::EventReport;
use crate::ops::notes::talk;
use crate::ops::recall::browsing::{note, seen};
use crate::ops::{ClaimReport, history};
use crate::web::markdown;

pub fn show(memory: Memory, query: &Fields) -> Result<Screen> {
    let memory = &memory.holding(&Scope::default(), &[query.get("id")])?;
    let request = talk::Request { id: query.get("id").into(), message: None };
    let read = |scope: Scope| talk::talk(memory, &scope, &request).map(|talk| (talk, scope));
    let (talk, scope) = match read(Scope::default()) {
        Err(error) if error.kind() == ErrorKind::NotFound => read(Scope::everyone())?,
        found => found?,
    };
    let claim = &talk.claims[0];
    let id = claim.id.to_string();
    let mut blamed =
        history::blame(memory, &scope, &history::blame::Request { target: id.clone() })?;
    blamed.claims.retain(|blamed| blamed.claim.personal == claim.personal);
    let backlinks = note::backlinks(memory, &scope, &id)?;
    let rivals = note::rivals(memory, &scope, &id)?;
    let origin = blamed.claims.iter().filter_map(|blamed| Some(&blamed.origin.as_ref()?.event));
    let events = origin.chain(blamed.claims.iter().flat_map(|blamed| &blamed.events));
    let body = html! {
        p { (badges(claim)) " " code.quiet { (claim.id.short()) } }
        div.columns {
            div {
                div.card.prose { (markdown::render(&claim.object)) }
                @if !rivals.is_empty() {
                    p { "Another note disagrees, and an edit does not settle that. " a href="/review" { "Choose between them" } " in Review." }
                    @for rival in &rivals { div.card.prose { (markdown::render(&rival.object)) } }
                }
                @if claim.personal && claim.state.is_live() {
                    p { "Only your own agents get this note. To give it to the team, run " code { "git lore approve " (claim.id.short()) } "." }
                }
                @if scope.all_agents {
                    p { "Only an agent has this note so far. " a href="/review" { "Take its work in" } " to change it." }
                } @else if can_act(memory) && claim.state.is_live() { (controls(memory, claim)) }
                h2 { "Discussion" }
                @for comment in &talk.comments {
                    div.card {
                        p.quiet { (comment.writer) ", " (time(comment.time.as_deref().unwrap_or_default())) }
                        div.prose { (markdown::render(&comment.text)) }
                    }
                }
                @if can_act(memory) {
                    form method="post" {
                        (hidden("id", &id))
                        textarea name="text" rows="2" required aria-label="Your comment" {}
                        button name="action" value="comment" { "Comment" }
                    }
                }
            }
            div {
                h2 { "Evidence" }
                (evidence(memory, claim))
                @for trigger in &claim.on { p { "Said on: " code { (trigger) } } }
                @if let Some(falsifier) = &claim.falsifier { p { "It is wrong if: " (falsifier) } }
                h2 { "Where it came from" }
                ul.rows { @for event in events { (step(event, claim)) } }
                @if !backlinks.is_empty() { h2 { "Notes that link here" } (rows(&backlinks)) }
            }
        }
    };
    Ok(Screen(claim.subject.clone(), body))
}

fn controls(memory: &Memory, claim: &ClaimReport) -> Markup {
    let target =
        html! { (hidden("id", claim.id)) (hidden("seen", seen::of_claims(memory, [claim]))) };
    html! {
        form method="post" {
            (target)
            @if claim.pinned {
                button name="action" value="unpin" { "Unpin" }
            } @else {
                button name="action" value="pin" { "Pin to every briefing" }
            }
        }
        details { summary { "Edit" } form method="post" {
            (target)
            textarea name="text" rows="10" required aria-label="Text of the note" { (claim.object) }
            button.primary name="action" value="edit" { "Save" }
        } }
        details { summary { "Retract" } form.bar method="post" {
            (target)
            input.grow name="reason" aria-label="Reason" placeholder="Why (agents are told this)";
            button name="action" value="retract" { "Retract the note" }
        } }
    }
}

fn step(event: &EventReport, claim: &ClaimReport) -> Markup {
    let deed = match word(event.kind).as_str() {
        "observed" => "Written".to_owned(),
        "superseded" => "Replaced".to_owned(),
        other => sentence(other).replace('.', ""),
    };
    html! {
        li {
            strong { (deed) } " by " (event.writer) " " span.quiet { (time(event.time.as_deref().unwrap_or_default())) }
            @if event.undone { " " span.badge { "Undone" } }
            @if let Some(reason) = &event.reason { p.quiet { (excerpt(reason, 400)) } }
            p.bar {
                // The pages of history are about the team's memory.
                @if !claim.personal {
                    @if let Some(commit) = &event.commit { a href=(url("/change", &[("commit", commit)])) { "The change" } }
                }
                @if let Some(turn) = &event.message_id {
                    a href={ (url("/session", &[("message", &turn.to_string())])) "#turn" } { "The turn that taught it" }
                }
            }
        }
    }
}

pub fn blank(memory: &Memory, query: &Fields) -> Screen {
    let body = html! {
        @if let Some(title) = query.given("to") { p { "No note is called “" (title) "” yet." } }
        @if can_act(memory) {
            form.stack method="post" {
                label { "Title" input name="title" required value=(query.get("to")); }
                label { "Category" input name="category" required value="gotcha" list="categories"; }
                datalist #categories { @for name in ["gotcha", "decision", "pattern", "architecture", "preference"] { option { (name) } } }
                label { "What the next agent should know" textarea name="text" rows="8" required {} }
                label { "The task or symptom that calls for it (optional)" input name="when"; }
                label { "Code that shows it, one place on a line (optional)" textarea name="files" rows="2" placeholder="src/server.js:10-14" {} }
                button.primary name="action" value="write" { "Save the note" }
            }
        }
    };
    Screen("Write a note".into(), body)
}
