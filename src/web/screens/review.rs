//! What waits for a person, each item beside its code.

use super::card::{card, name_of, whole};
use super::prelude::*;
use crate::model::State;
use crate::ops::recall::browsing::waiting::{AgentsWork, Waiting, waiting};
use crate::ops::review::queue::{Question, QuestionKind};
use crate::ops::{Freshness, lorefile};
use crate::web::code;
use crate::web::wording::worded;

pub fn queue(memory: &Memory, query: &Fields) -> Result<Screen> {
    if !can_act(memory) {
        let body = html! { p { "Reviewing is for people, and an agent has started these pages." } };
        return Ok(Screen("Review".into(), body));
    }
    let all = waiting(memory)?;
    let chosen = Vec::from_iter(
        all.questions.iter().chain(&all.offers).filter(|question| is_chosen(question, query)),
    );
    // An agent's work is taken in as a whole, so it is shown as one.
    let is_paged = query.given("agent").is_none();
    let shown = if is_paged { page_of(&chosen, query) } else { &chosen };
    let personal = memory.personal().ok().flatten();
    let own_store = personal.as_ref().unwrap_or(memory);
    let in_file = lorefile::claims_in_file(memory);
    let names = Vec::from_iter(chosen.iter().map(|question| name_of(question)));
    let body = html! {
        @for notice in &all.notices { p.card { (worded(notice)) } }
        form.bar #many method="post" autocomplete="off" hidden[chosen.is_empty()] {
            label { input #all type="checkbox"; " Select this page" }
            button name="action" value="approve" { "Approve selected" }
            button name="action" value="reject" { "Reject selected" }
            span.quiet.grow.wide {
                "In the list: " kbd { "j" } " " kbd { "k" } " move, " kbd { "x" } " select, "
                kbd { "a" } " approve, " kbd { "r" } " reject, " kbd { "e" } " edit, " kbd { "u" } " undo"
            }
        }
        div #queue data-waiting=(names.join(" ")) {
            @for question in shown {
                @let store = if question.claim().personal { own_store } else { memory };
                (card(store, question, in_file.contains(&question.claim().id))?)
            }
        }
        div #after {
            @if chosen.is_empty() && all.agents.is_empty() && all.proposals.is_empty() { p.card { "Nothing waits for you." } }
            @if is_paged { (pager(query, Total::Exactly(chosen.len()))) }
            @if chosen.len() < all.questions.len() + all.offers.len() { p { a href="/review" { "All that waits" } } }
            @if let Some(kind) = query.given("kind") {
                p { a href=(url("/browse", &[("status", kind), ("whose", "team"), ("derived", "on")])) { "Browse the team's notes in this state" } }
            }
            (proposals(&all))
        }
        div #agents {
            @for agent in &all.agents {
                @if is_paged || agent.name == query.get("agent") { (work_of(memory, agent, &all, shown)) }
            }
        }
    };
    Ok(Screen("Review".into(), body))
}

fn is_chosen(question: &Question, query: &Fields) -> bool {
    if let Some(agent) = query.given("agent") {
        return question.agent.as_deref() == Some(agent) || question.kind == QuestionKind::Conflict;
    }
    let claim = question.claim();
    match query.get("kind") {
        "stale" => claim.freshness == Freshness::Stale,
        "draft" => claim.state == State::Draft,
        "unreviewed" => claim.unreviewed,
        "contested" => question.kind == QuestionKind::Conflict,
        _ => true,
    }
}

fn proposals(all: &Waiting) -> Markup {
    html! {
        @if !all.proposals.is_empty() {
            h2 { "Proposed in pull requests: " (all.proposals.len()) }
            p.quiet { "The merge of its pull request accepts each of these." }
            (folded(&all.proposals, |claims| rows(claims)))
        }
    }
}

/// Its button is offered only below all that it would serve.
fn work_of(memory: &Memory, agent: &AgentsWork, all: &Waiting, shown: &[&Question]) -> Markup {
    let is_own = |question: &&Question| question.agent.as_ref() == Some(&agent.name);
    let is_all_shown =
        all.questions.iter().filter(is_own).count() == shown.iter().copied().filter(is_own).count();
    html! {
        section.card data-agent=(agent.name) {
            @for note in &agent.revised {
                h2 { a href=(note_url(note.claim.id)) { (note.claim.subject) } " " (badges(&note.claim)) }
                p.quiet { "It would have these details and this evidence." }
                div.columns { div { (whole(note)) } div { (code::evidence(memory, &note.claim)) } }
            }
            @if !agent.ended.is_empty() { h2 { "These notes would end" } (rows(&agent.ended)) }
            @if agent.derived > 0 { p { "It has read " (count(agent.derived, "fact")) " from the code." } }
            form.bar method="post" {
                (hidden("agent", &agent.name)) (hidden("seen", &agent.seen))
                span.grow {
                    strong { (agent.name) } " has "
                    a href=(url("/change", &[("agent", &agent.name)])) { (count(agent.unpromoted, "change")) }
                    " that the team has not got. Its drafts would still wait for your approval."
                }
                @if let Some(title) = agent.conflicts.first() {
                    span.bad { "Settle the conflict about “" (excerpt(title, 60)) "” first." }
                } @else if is_all_shown {
                    button name="action" value="promote" { "Take them in" }
                } @else {
                    a.button href=(url("/review", &[("agent", &agent.name)])) { "See them all" }
                }
            }
        }
    }
}
