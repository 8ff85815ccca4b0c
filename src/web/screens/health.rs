//! How memory stands, at a glance.

use super::prelude::*;
use crate::ops::recall;
use crate::ops::recall::browsing::health::{Folder, folders, sound, weeks};
use crate::web::wording::sentence;

pub fn figures(memory: &Memory) -> Result<Screen> {
    let status = recall::status(memory, &Scope::default())?;
    let live = status.active + status.draft + status.contested;
    let sound = sound(memory)?;
    let list = |status| url("/browse", &[("status", status), ("whose", "team"), ("derived", "on")]);
    let to_act =
        |kind| if can_act(memory) { url("/review", &[("kind", kind)]) } else { list(kind) };
    let unpromoted: usize = status.agents.iter().map(|agent| agent.unpromoted).sum();
    let with_agents = unpromoted + status.waiting_for_file;
    let figures = [
        (sound.fresh, "good", "Fresh", "The code that they cite still holds", list("fresh")),
        (sound.unanchored, "", "Cite nothing", "No code can show them wrong", list("unanchored")),
        (status.stale, "bad", "Stale", "Their code has changed", to_act("stale")),
        (with_agents, "wait", "With agents", "Changes that the team has not got", "/review".into()),
        (status.draft, "wait", "Drafts", "Proposed or shared, and not approved", to_act("draft")),
        (status.unreviewed, "wait", "Unreviewed", "In use, but unchecked", to_act("unreviewed")),
        (status.contested, "bad", "Contested", "Two values disagree", to_act("contested")),
        (
            status.personal,
            "",
            "Personal",
            "Only your agents get them",
            "/browse?whose=personal".into(),
        ),
        (
            status.unpushed,
            "wait",
            "Unpushed",
            "Commits that only you have",
            "/history?unpushed=on".into(),
        ),
    ];
    let body = html! {
        @for trouble in &status.troubles { p.card { strong.bad { "Warning:" } " " (sentence(&trouble.message)) } }
        @if live + status.personal + with_agents == 0 {
            section.card {
                h2 { "There are no notes yet" }
                ol {
                    li { "Run " code { "git lore init" } " and " code { "git lore setup" } ", so that agents save what they learn." }
                    li { "Bring in the rules that you have with " code { "git lore import --from instructions" } "." }
                    li { "Or " a href="/write" { "write the first note" } " yourself." }
                }
            }
        } @else {
            ul.figures { @for (number, tone, name, meaning, href) in figures {
                li { a.card href=(href) {
                    b.(if number > 0 { tone } else { "" }) { (number) } " " strong { (name) } " " span.quiet { (meaning) }
                } }
            } }
            @if sound.is_estimate { p.quiet { "The first two figures are estimated from a sample." } }
            // They take longer than the figures, so they follow.
            div data-load="/trends" { a href="/trends" { "Past weeks and folders" } }
        }
    };
    Ok(Screen("Health".into(), body))
}

pub fn trends(memory: &Memory) -> Result<Screen> {
    let weeks = weeks(memory)?;
    let folders = folders(memory)?;
    let most_notes = folders.iter().map(|folder| folder.notes).max().unwrap_or_default();
    let body = html! {
        div.columns #part {
            section {
                h2 { "Written notes, week by week" }
                table {
                    tr { th { "Day" } th { "Fresh" } th { "Cite nothing" } th { "Stale" } th { "Unreviewed" } th { "Contested" } }
                    @for week in &weeks { tr {
                        th scope="row" { time { (week.day) } }
                        td { (week.fresh) } td { (week.unanchored) } td { (week.stale) } td { (week.unreviewed) } td { (week.contested) }
                    } }
                }
                @if weeks.iter().any(|week| week.is_estimate) { p.quiet { "These are estimated from a sample." } }
            }
            section {
                h2 { "Where notes cite code" }
                @if folders.is_empty() { p.quiet { "No note cites a file yet." } } @else {
                    (folded(&folders, |some| folder_table(some, most_notes)))
                }
            }
        }
    };
    Ok(Screen("Past weeks and folders".into(), body))
}

fn folder_table(folders: &[Folder], most_notes: usize) -> Markup {
    let list = |folder: &Folder, status| {
        url("/browse", &[("path", &folder.path), ("status", status), ("whose", "team")])
    };
    html! {
        table {
            tr { th { "Folder or file" } th { "Notes" } th { "Stale" } td.wide {} }
            @for folder in folders { tr {
                th scope="row" { a href=(list(folder, "")) { (folder.path) } }
                td { (folder.notes) }
                td { @if folder.stale == 0 { "0" } @else { a href=(list(folder, "stale")) { (folder.stale) } } }
                td.wide { (bar(folder.notes - folder.stale, folder.stale, most_notes)) }
            } }
        }
    }
}

fn bar(fresh: usize, stale: usize, most: usize) -> Markup {
    html! {
        svg aria-hidden="true" viewBox=(format!("0 0 {} 1", most.max(1))) preserveAspectRatio="none" {
            rect.good width=(fresh) height="1" {}
            rect.bad x=(fresh) width=(stale) height="1" {}
        }
    }
}
