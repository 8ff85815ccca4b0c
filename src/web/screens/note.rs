//! One note with all that is known about it, and the form for a new one.

use super::prelude::*;
use crate::error::ErrorKind;
use crate::model::State;
use crate::ops::history::event::EventReport;
use crate::ops::notes::talk;
use crate::ops::recall::browsing::{note, seen};
use crate::ops::review::queue::Subject;
use crate::ops::{ClaimReport, Freshness, history};
use crate::web::wording::sentence;
use crate::web::{code, details};

pub fn show(memory: Memory, query: &Fields) -> Result<Screen> {
    let memory = &memory.holding(&Scope::default(), &[query.get("id")])?;
    let request = talk::Request { id: query.get("id").into(), message: None };
    let read = |scope: Scope| talk::talk(memory, &scope, &request).map(|talk| (talk, scope));
    let (talk, scope) = match read(Scope::default()) {
        Err(error) if error.kind() == ErrorKind::NotFound => read(Scope::everyone())?,
        found => found?,
    };
    let id = talk.claims[0].id.to_string();
    let note = note::subject(memory, &scope, &id)?;
    let claim = &note.claim;
    let versions = note::versions(memory, &scope, &id)?;
    let mut blamed =
        history::blame(memory, &scope, &history::blame::Request { target: id.clone() })?;
    blamed.claims.retain(|blamed| blamed.claim.personal == claim.personal);
    let backlinks = note::backlinks(memory, &scope, &id)?;
    let rivals = note::rivals(memory, &scope, &id)?;
    let origin = blamed.claims.iter().filter_map(|blamed| Some(&blamed.origin.as_ref()?.event));
    let mut first_versions =
        blamed.claims.iter().filter_map(|blamed| Some(blamed.origin.as_ref()?.claim));
    let under_other_title =
        first_versions.find(|first| versions.iter().all(|other| other.claim.id != *first));
    let events = origin.chain(blamed.claims.iter().flat_map(|blamed| &blamed.events));
    let body = html! {
        p { (badges(claim)) " " code.quiet { (claim.id.short()) } }
        div.columns {
            div {
                div.card { (verbatim(&claim.object)) (details::shown(&note)) }
                (details::why_stale(claim))
                @if !rivals.is_empty() {
                    p { "Another note disagrees, and an edit does not settle that. " a href="/review?kind=contested" { "Choose between them" } " in Review." }
                    @for rival in &rivals { div.card { (verbatim(&rival.object)) } }
                } @else if note::is_proposed(memory, claim)? {
                    p { "It is proposed in " code { ".lore.md" } ", and the merge of its pull request accepts it." }
                } @else if scope.all_agents {
                    p { "Only an agent has this note so far. " a href="/review" { "Approve or edit it" } " in Review." }
                } @else if claim.state == State::Draft || claim.unreviewed || claim.state.is_live() && claim.freshness == Freshness::Stale {
                    p { a href="/review" { "Decide on it" } " in Review." }
                }
                @if !scope.all_agents && can_act(memory) && claim.state.is_live() { (controls(memory, &note)) }
                h2 { "Discussion" }
                @for comment in &talk.comments {
                    div.card {
                        p.quiet { (comment.writer) ", " (time(comment.time.as_deref().unwrap_or_default())) }
                        (verbatim(&comment.text))
                    }
                }
                @if can_act(memory) {
                    form method="post" autocomplete="off" {
                        (hidden("id", &id))
                        textarea name="text" rows="2" required aria-label="Your comment" {}
                        button name="action" value="comment" { "Comment" }
                    }
                }
            }
            div {
                h2 { "Evidence" }
                (code::evidence(memory, claim))
                h2 { "Where it came from" }
                ul.rows { @for event in events { (step(event, claim)) } }
                @if let Some(first) = under_other_title { p { a href=(note_url(first)) { "Its first version" } " had another title." } }
                @if !versions.is_empty() { h2 { "Other versions" } (folded(&versions, version_rows)) }
                @if !backlinks.is_empty() { h2 { "Notes that link here" } (folded(&backlinks, |claims| rows(claims))) }
            }
        }
    };
    Ok(Screen(claim.subject.clone(), body))
}

fn version_rows(versions: &[Subject]) -> Markup {
    html! {
        ul.rows { @for Subject { claim, origin, .. } in versions { li {
            a href=(note_url(claim.id)) { @if claim.state.is_live() { "The current text" } @else { "Another text" } }
            " by " (origin.writer) " " (badges(claim))
            p.quiet { (excerpt(&claim.object, 220)) }
        } } }
    }
}

fn controls(memory: &Memory, note: &Subject) -> Markup {
    let claim = &note.claim;
    let target = html! { (hidden("id", claim.id)) (hidden("seen", seen::of_note(memory, note))) };
    html! {
        @if claim.personal && claim.state != State::Contested {
            form.bar method="post" {
                (target)
                span { "Only your own agents get this note." }
                button name="action" value="publish" { "Share it with the team" }
            }
        }
        form method="post" autocomplete="off" {
            (target)
            @if claim.pinned {
                button name="action" value="unpin" { "Unpin" }
            } @else if claim.state.is_accepted() {
                button name="action" value="pin" { "Pin to every briefing" }
            }
        }
        details { summary { "Edit" } form method="post" autocomplete="off" {
            (target)
            (details::editor(note))
            button.primary name="action" value="edit" { "Save" }
        } }
        details { summary { "Retract" } form.bar method="post" autocomplete="off" {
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
                    a href=(url("/session", &[("message", &turn.to_string())])) { "The turn that taught it" }
                }
            }
        }
    }
}

pub fn blank(memory: &Memory, query: &Fields) -> Screen {
    let body = html! {
        @if let Some(title) = query.given("to") { p { "No note is called “" (title) "” yet." } }
        @if can_act(memory) {
            form.stack method="post" autocomplete="off" {
                label { "Title" input name="title" required value=(query.get("to")); }
                label { "Category" input name="category" required value="gotcha" list="categories"; }
                datalist #categories { @for name in ["gotcha", "decision", "pattern", "architecture", "preference"] { option { (name) } } }
                label { "What the next agent should know" textarea name="text" rows="8" required {} }
                label { "The task or symptom that calls for it (optional)" input name="when" value=(query.get("when")); }
                label { "Triggers, one on a line (optional)" textarea name="on" rows="2" placeholder="command:WORDS, error:TEXT or finish" {} }
                label { "Code that shows it, one place on a line (optional)" textarea name="files" rows="2" placeholder="src/server.js:10-14" {} }
                p { label.plain { input type="checkbox" name="personal"; " Only for my own agents" } }
                button.primary name="action" value="write" { "Save the note" }
            }
        }
    };
    Screen("Write a note".into(), body)
}
