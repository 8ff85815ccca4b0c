//! What is wanted, what is used, the work board and the templates' scores.

use super::prelude::*;
use crate::ops::usage;
use crate::ops::work::measures::Metric;
use crate::ops::work::{items, retro};

const MOST: usize = 12;

pub fn all(memory: &Memory) -> Result<Screen> {
    let scope = Scope::default();
    let (wanted, stats) = (usage::wanted(memory, &scope)?, usage::stats(memory, &scope, MOST)?);
    // An id of another tool's note is no title to write under.
    let links = wanted.links.iter().filter(|it| it.target.parse::<uuid::Uuid>().is_err());
    let links = links.map(|it| (&it.target, count(it.from.len(), "link") + " to it"));
    let searches = wanted
        .searches
        .iter()
        .map(|it| (&it.query, format!("searched {}", count(it.count, "time"))));
    let misses = wanted
        .misses
        .iter()
        .map(|it| (&it.query, format!("the agent then read {}", it.files.join(", "))));
    let wanted =
        Vec::from_iter(links.take(MOST).chain(searches.take(MOST)).chain(misses.take(MOST)));
    let body = html! {
        div.columns {
            section {
                h2 { "Wanted, and not there" }
                @if wanted.is_empty() { p.quiet { "Nothing is wanted." } } @else {
                    ul.rows { @for (name, why) in wanted {
                        li { a href=(url("/write", &[("to", name)])) { (name) } " " span.quiet { (why) } }
                    } }
                }
            }
            (board(memory)?)
            @for (title, list) in [("Given to agents most", &stats.most_read), ("Never given to anyone", &stats.never_read)] {
                section {
                    h2 { (title) }
                    @if !stats.logging { p.quiet { "Reads are not being logged. " code { "git config lore.logReads true" } " turns that on." } }
                    @if list.is_empty() { p.quiet { "None." } } @else {
                        ul.rows { @for it in list { li {
                            a href=(note_url(it.id)) { (it.subject) } " " span.badge { (it.predicate) }
                            @if it.reads > 0 { " " span.quiet { (count(it.reads, "time")) } }
                            @if let Some(seen) = stats.sessions.iter().flat_map(|it| &it.claims).find(|seen| seen.id == it.id) {
                                span.quiet { ", used in " (count(seen.used, "session")) }
                            }
                        } } }
                    }
                }
            }
            @if can_act(memory) { (scores(memory)?) }
        }
    };
    Ok(Screen("Insight".into(), body))
}

fn board(memory: &Memory) -> Result<Markup> {
    let mut items = items::work_items(memory, &Scope::default())?.items;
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
