//! What is wanted, what is used, the work board and the templates' scores.

use super::prelude::*;
use crate::ops::usage;
use crate::ops::usage::stats::{Stats, Usage};
use crate::ops::usage::wanted::Wanted;
use crate::ops::work::measures::Metric;
use crate::ops::work::{listing, retro};

const MOST: usize = 12;

pub fn all(memory: &Memory) -> Result<Screen> {
    let scope = Scope::default();
    let wanted = usage::wanted(memory, &scope)?;
    let stats = usage::stats(memory, &scope, MOST)?;
    let body = html! {
        div.columns {
            (wanted_section(&wanted))
            (board(memory)?)
            (usage_section("Given to agents most", &stats.most_read, &stats))
            (usage_section("Never given to anyone", &stats.never_read, &stats))
            @if can_act(memory) { (scores(memory)?) }
        }
    };
    Ok(Screen("Insight".into(), body))
}

fn wanted_section(wanted: &Wanted) -> Markup {
    let mut titles = Vec::new();
    // An id of another tool's note is no title to write under.
    let links = wanted.links.iter().filter(|link| link.target.parse::<uuid::Uuid>().is_err());
    for link in links.take(MOST) {
        titles.push((&link.target, count(link.from.len(), "link") + " to it"));
    }
    for search in wanted.searches.iter().take(MOST) {
        titles.push((&search.query, format!("searched {}", count(search.count, "time"))));
    }
    for miss in wanted.misses.iter().take(MOST) {
        titles.push((&miss.query, format!("the agent then read {}", miss.files.join(", "))));
    }
    html! {
        section {
            h2 { "Wanted, and not there" }
            @if titles.is_empty() { p.quiet { "Nothing is wanted." } } @else {
                ul.rows { @for (name, why) in titles {
                    li { a href=(url("/write", &[("to", name)])) { (name) } " " span.quiet { (why) } }
                } }
            }
        }
    }
}

fn usage_section(title: &str, notes: &[Usage], stats: &Stats) -> Markup {
    let feedback_on =
        |note: &Usage| stats.sessions.as_ref()?.claims.iter().find(|claim| claim.id == note.id);
    html! {
        section {
            h2 { (title) }
            @if !stats.logging { p.quiet { "Reads are not being logged. " code { "git config lore.logReads true" } " turns that on." } }
            @if notes.is_empty() { p.quiet { "None." } } @else {
                ul.rows { @for note in notes { li {
                    a href=(note_url(note.id)) { (note.subject) } " " span.badge { (note.predicate) }
                    @if note.reads > 0 { " " span.quiet { (count(note.reads, "time")) } }
                    @if let Some(feedback) = feedback_on(note) {
                        span.quiet { ", used in " (count(feedback.used, "session")) }
                    }
                } } }
            }
        }
    }
}

fn board(memory: &Memory) -> Result<Markup> {
    let mut items = listing::work_items(memory, &Scope::default())?.items;
    items.sort_by_key(|item| item.board.closed);
    Ok(html! {
        section {
            h2 { "Work board" }
            @if items.is_empty() { p.quiet { "No work is planned." } }
            @for item in items.iter().take(PAGE) {
                h3 { (item.slug) @if item.board.closed { " " span.badge { "Closed" } } }
                @for hold in &item.board.holds { p { span.badge.bad { "On hold" } " " (hold) } }
                @if !item.board.closed && !item.board.tasks.is_empty() {
                    ul.rows { @for task in &item.board.tasks { li {
                        strong { (task.planned.id) } " " span.badge { (word(task.state)) } " " (task.owners.join(", "))
                        p.quiet { (excerpt(&task.planned.deliverable, 160)) }
                    } } }
                }
            }
        }
    })
}

fn scores(memory: &Memory) -> Result<Markup> {
    Ok(html! {
        section {
            h2 { "Scores of the worker's template" }
            ul.rows { @for score in retro::scores(memory)? { li {
                code { (score.version) } " " span.badge {
                    @match word(score.grade).as_str() { "abstain" => "Too few tasks to say", grade => (grade) }
                }
                @if score.current { " " span.badge.good { "Current" } }
                p.quiet {
                    (count(score.tasks, "task"))
                    @for (metric, figure) in &score.figures { ". " (worded(*metric, *figure)) }
                }
            } } }
        }
    })
}

fn worded(metric: Metric, figure: f64) -> String {
    let share = format!("{:.0}%", figure * 100.0);
    match metric {
        Metric::Refused => format!("{share} had a report refused"),
        Metric::Approved => format!("{share} of findings were approved"),
        Metric::Used => format!("{share} of the notes given were used"),
        Metric::Missed => format!("{figure:.1} searches a task found nothing"),
    }
}
