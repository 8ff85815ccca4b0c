//! Commits and sessions, what each changed, and the preview of a revert.

use super::prelude::*;
use crate::ops::recall::browsing;
use crate::ops::recall::browsing::seen;
use crate::ops::{Differing, Movement, history, sync};
use crate::web::actions::preview_revert;

pub fn log(memory: &Memory, query: &Fields) -> Result<Screen> {
    let session = query.given("session");
    let remote = sync::remote_label(memory, None).ok();
    if let Some(remote) = &remote
        && query.given("unpushed").is_some()
    {
        let top = html! { @if can_act(memory) { (sync_form(remote)) } };
        return Ok(differences(query, "Not pushed yet", &browsing::unpushed(memory)?, top));
    }
    let commits = history::log(memory, &Scope::everyone(), session, None)?.commits;
    let body = html! {
        @if can_act(memory) {
            @if let Some(session) = session {
                p { a.button href=(url("/revert", &[("session", session)])) { "Preview a revert of this session" } }
            } @else if let Some(remote) = &remote { (sync_form(remote)) }
        }
        @if commits.is_empty() { p.card { "Nothing has happened yet." } } @else {
            ul.rows { @for commit in page_of(&commits, query) {
                li {
                    a.title href=(url("/change", &[("commit", &commit.commit)])) { (commit.title) }
                    p.quiet {
                        (commit.writer) ", " (time(&commit.time))
                        @if session.is_none() {
                            @if let Some(own) = &commit.session {
                                " · " a href=(url("/history", &[("session", own)])) { "All of this session" }
                            }
                        }
                    }
                }
            } }
        }
        (pager(query, Total::Exactly(commits.len())))
    };
    Ok(Screen(session.map_or("History".into(), |id| format!("Session {id}")), body))
}

fn sync_form(remote: &str) -> Markup {
    html! { form.bar method="post" { button name="action" value="sync" { "Sync with " (remote) } } }
}

pub fn change(memory: &Memory, query: &Fields) -> Result<Screen> {
    if let Some(agent) = query.given("agent") {
        let claims = history::diff(memory, agent)?.claims;
        return Ok(differences(query, &format!("New from {agent}"), &claims, html! {}));
    }
    let commit = query.get("commit");
    let title = history::log::title_of(memory, commit).unwrap_or_else(|| "A change".into());
    let claims = history::diff(memory, &browsing::own_range(memory, commit))?.claims;
    let preview = url("/revert", &[("commit", commit)]);
    let top =
        html! { @if can_act(memory) { p { a.button href=(preview) { "Preview a revert" } } } };
    Ok(differences(query, &title, &claims, top))
}

fn differences(query: &Fields, title: &str, claims: &[Differing], top: Markup) -> Screen {
    let body = html! {
        (top)
        @if claims.is_empty() { p.card { "No note's text or state differs." } }
        @for (movement, name) in [(Movement::Added, "Added"), (Movement::Changed, "Changed"), (Movement::Removed, "Removed")] {
            @let own = Vec::from_iter(page_of(claims, query).iter().filter(|differing| differing.change == movement));
            @if !own.is_empty() { h2 { (name) } (rows(own.iter().map(|differing| &differing.claim))) }
        }
        (pager(query, Total::Exactly(claims.len())))
    };
    Screen(title.into(), body)
}

pub fn revert(memory: &mut Memory, query: &Fields) -> Result<Screen> {
    memory.caller.require_person("ui")?;
    let claims = preview_revert(memory, query)?.claims;
    let target = match query.given("session") {
        Some(session) => format!("session {session}"),
        None => history::log::title_of(memory, query.get("commit"))
            .unwrap_or_else(|| "this commit".into()),
    };
    let body = html! {
        p { "Nothing has changed yet. A revert of " strong { (target) } " would change " (count(claims.len(), "note")) ", and can itself be undone." }
        form.bar method="post" autocomplete="off" {
            @for name in ["commit", "session"] { (hidden(name, query.get(name))) }
            (hidden("seen", seen::of_claims(memory, &claims)))
            input.grow name="reason" aria-label="Reason" placeholder="Why (optional)";
            button.primary name="action" value="revert" { "Revert" }
        }
        @if !claims.is_empty() { h2 { "How they would stand" } (rows(page_of(&claims, query))) }
        (pager(query, Total::Exactly(claims.len())))
    };
    Ok(Screen("Preview of a revert".into(), body))
}
