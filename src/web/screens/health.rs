//! How memory stands, at a glance.

use super::prelude::*;
use crate::ops::recall;
use crate::ops::recall::browsing::health::{folders, weeks};

const MOST_FOLDERS: usize = 15;

pub fn figures(memory: &Memory) -> Result<Screen> {
    let status = recall::status(memory, &Scope::default())?;
    let live = status.active + status.draft + status.contested;
    let list = |status| url("/browse", &[("status", status), ("derived", "on")]);
    let figures = [
        (
            live.saturating_sub(status.stale),
            "good",
            "Fresh",
            "They cite no code that has changed",
            list("fresh"),
        ),
        (status.stale, "bad", "Stale", "Their code has changed", list("stale")),
        (status.draft, "wait", "Drafts", "Shared, and not approved", list("draft")),
        (status.unreviewed, "wait", "Unreviewed", "In use, but unchecked", list("unreviewed")),
        (status.contested, "bad", "Contested", "Two values disagree", list("contested")),
        (
            status.unpushed,
            "wait",
            "Unpushed",
            "Commits that only you have",
            "/history?unpushed=on".into(),
        ),
    ];
    let body = html! {
        @for trouble in &status.troubles { p.card { strong.bad { "Warning:" } " " (trouble.message) } }
        @if live == 0 && status.agents.is_empty() {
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
            @if !status.agents.is_empty() {
                @let changes = status.agents.iter().map(|agent| agent.unpromoted).sum();
                p.card.after {
                    a href="/review" { (count(changes, "change")) " by " (count(status.agents.len(), "agent")) }
                    " that the team has not got, and that these figures leave out."
                }
            }
            // They take longer than the figures, so they follow.
            div data-load="/trends" { a href="/trends" { "Past weeks and folders" } }
        }
    };
    Ok(Screen("Health".into(), body))
}

pub fn trends(memory: &Memory) -> Result<Screen> {
    let weeks = weeks(memory)?;
    let folders = folders(memory)?;
    let most = weeks.iter().map(|week| week.fresh + week.stale).max().unwrap_or_default();
    let most_notes = folders.iter().map(|folder| folder.notes).max().unwrap_or_default();
    let body = html! {
        div.columns #part {
            section {
                h2 { "Written notes, week by week" }
                table {
                    tr { th { "Day" } th { "Fresh" } th { "Stale" } th { "Unreviewed" } th { "Contested" } td.wide {} }
                    @for week in &weeks { tr {
                        th scope="row" { time { (week.day) } }
                        td { (week.fresh) } td { (week.stale) } td { (week.unreviewed) } td { (week.contested) }
                        td.wide { (bar(week.fresh, week.stale, most)) }
                    } }
                }
                @if weeks.iter().any(|week| week.is_estimate) { p.quiet { "These are estimated from a sample." } }
            }
            section {
                h2 { "Where notes cite code" }
                @if folders.is_empty() { p.quiet { "No note cites a file yet." } } @else {
                    table {
                        tr { th { "Folder or file" } th { "Notes" } th { "Stale" } td.wide {} }
                        @for folder in folders.iter().take(MOST_FOLDERS) { tr {
                            th scope="row" { a href=(url("/browse", &[("path", &folder.path)])) { (folder.path) } }
                            td { (folder.notes) }
                            td { @if folder.stale == 0 { "0" } @else {
                                a href=(url("/browse", &[("path", &folder.path), ("status", "stale")])) { (folder.stale) }
                            } }
                            td.wide { (bar(folder.notes - folder.stale, folder.stale, most_notes)) }
                        } }
                    }
                }
            }
        }
    };
    Ok(Screen("Past weeks and folders".into(), body))
}

fn bar(fresh: usize, stale: usize, most: usize) -> Markup {
    html! {
        svg aria-hidden="true" viewBox=(format!("0 0 {} 1", most.max(1))) preserveAspectRatio="none" {
            rect.good width=(fresh) height="1" {}
            rect.bad x=(fresh) width=(stale) height="1" {}
        }
    }
}
