//! What recurs, what is wanted, what is used, the work board and the templates' scores.

use std::collections::BTreeMap;

use super::prelude::*;
use crate::ops::usage;
use crate::ops::usage::recurring::Kind;
use crate::ops::usage::recurring::lessons::Recurrence;
use crate::ops::usage::stats::{Stats, Usage};
use crate::ops::usage::wanted::{Recurring, Wanted};
use crate::ops::work::listing::WorkItem;
use crate::ops::work::measures::Metric;
use crate::ops::work::{listing, retro};

pub fn all(memory: &Memory, query: &Fields) -> Result<Screen> {
    let scope = Scope::default();
    let wanted = usage::wanted(memory, &scope)?;
    let stats = usage::stats(memory, &scope, usize::MAX)?;
    let mut work = listing::work_items(memory, &scope)?.items;
    work.sort_by_key(|item| item.board.closed);
    let is_whole = query.given("list").is_none();
    let body = html! {
        div.columns {
            (section(query, "recurring", "What keeps recurring, and has no note", &wanted.recurring, |one| recurring(memory, one)))
            (wanted_sections(memory, query, &wanted))
            (section(query, "lessons", "Lessons, and whether they have recurred", &stats.lessons, lesson))
            (section(query, "work", "Work board", &work, work_item))
            @if is_whole { (reads(&stats)) }
            (section(query, "read", "Given to agents most", &stats.most_read, |note| usage_of(note, &stats)))
            (section(query, "unread", "Never given to anyone", &stats.never_read, |note| usage_of(note, &stats)))
            @if is_whole && can_act(memory) { (scores(memory)?) }
        }
    };
    Ok(Screen("Insight".into(), body))
}

/// The first few of a list. With `list=NAME`, only that one is shown, page by page.
fn section<T>(
    query: &Fields,
    name: &str,
    title: &str,
    items: &[T],
    row: impl Fn(&T) -> Markup,
) -> Markup {
    let shown = match query.given("list") {
        None => &items[..items.len().min(FEW)],
        Some(chosen) if chosen == name => page_of(items, query),
        Some(_) => return html! {},
    };
    html! {
        section id=(name) {
            h2 { (title) ": " (items.len()) }
            @if !shown.is_empty() { ul.rows { @for item in shown { li { (row(item)) } } } }
            @if query.given("list").is_some() {
                (pager(query, Total::Exactly(items.len())))
            } @else if items.len() > FEW {
                p { a href=(url("/insight", &[("list", name)])) { "All " (items.len()) } }
            }
        }
    }
}

fn recurring(memory: &Memory, one: &Recurring) -> Markup {
    html! {
        a href=(url("/session", &[("message", &one.message_id.to_string())])) { (one.text) }
        " " span.badge { @if one.kind == Kind::Failure { "An error" } @else { "Your words" } }
        p.quiet {
            "In " (count(one.sessions, "session")) ". "
            @if !one.mend.is_empty() { "Then the agent " (excerpt(&one.mend, 160)) " " }
            @if can_act(memory) { a href=(url("/write", &[("when", &excerpt(&one.text, 160))])) { "Write a note" } }
        }
    }
}

fn wanted_sections(memory: &Memory, query: &Fields, wanted: &Wanted) -> Markup {
    let missing = |name: &str, why: String| {
        html! {
            // An id of another tool's note is no title to write under.
            @if can_act(memory) && name.parse::<uuid::Uuid>().is_err() {
                a href=(url("/write", &[("to", name)])) { (name) }
            } @else { (name) }
            " " span.quiet { (why) }
        }
    };
    html! {
        (section(query, "links", "Links that lead nowhere", &wanted.links, |link| missing(&link.target, count(link.from.len(), "link") + " to it")))
        (section(query, "searches", "Searches that found nothing", &wanted.searches, |search| missing(&search.query, format!("searched {}", count(search.count, "time")))))
        (section(query, "misses", "Searches after which the agent read the code", &wanted.misses, |miss| missing(&miss.query, format!("it read {}", miss.files.join(", ")))))
    }
}

fn lesson(Recurrence { id, subject, before, after, .. }: &Recurrence) -> Markup {
    html! {
        a href=(note_url(id)) { (subject) }
        p.quiet { "In " (count(*before, "session")) " before it was written, and " (after) " since" }
    }
}

fn reads(stats: &Stats) -> Markup {
    let listed = |counts: &BTreeMap<String, usize>| {
        Vec::from_iter(counts.iter().map(|(name, number)| format!("{name} {number}"))).join(", ")
    };
    html! {
        section #reads {
            h2 { "Reads" }
            @if !stats.logging { p.quiet { "Reads are not being logged, since " code { "lore.logReads" } " is off." } }
            @if let Some(since) = &stats.since { p { "Since " (time(since)) ": " (listed(&stats.reads)) } }
            @if !stats.forms.is_empty() { p { "Notes delivered: " (listed(&stats.forms)) } }
            @if !stats.empty.is_empty() { p { "Reads that gave none: " (listed(&stats.empty)) } }
            p { (stats.unread) " of " (count(stats.live, "note")) " of the team's were never read." }
            @if let Some(sessions) = &stats.sessions {
                p {
                    "In " (count(sessions.assessed, "indexed session")) ": " (count(sessions.delivered, "note")) " delivered, "
                    (sessions.used) " used, " (sessions.contradicted) " contradicted."
                }
            }
        }
    }
}

fn usage_of(note: &Usage, stats: &Stats) -> Markup {
    let feedback = stats
        .sessions
        .iter()
        .flat_map(|sessions| &sessions.claims)
        .find(|claim| claim.id == note.id);
    html! {
        a href=(note_url(note.id)) { (note.subject) } " " span.badge { (note.predicate) }
        @if note.reads > 0 { " " span.quiet { (count(note.reads, "time")) } }
        @if let Some(feedback) = feedback {
            span.quiet { ", used in " (count(feedback.used, "session")) ", contradicted in " (feedback.contradicted) }
        }
    }
}

fn work_item(item: &WorkItem) -> Markup {
    html! {
        strong { (item.slug) } " " span.quiet { (item.branch) }
        @if item.draft { " " span.badge.wait { "Draft" } }
        @if item.board.closed { " " span.badge { "Closed" } }
        @if let Some(status) = &item.status { (verbatim(status)) }
        @for hold in &item.board.holds { p { span.badge.bad { "On hold" } " " (hold) } }
        @if !item.board.tasks.is_empty() {
            details open[!item.board.closed] {
                summary { (count(item.board.tasks.len(), "task")) }
                @for task in &item.board.tasks {
                    p { strong { (task.planned.id) } " " span.badge { (word(task.state)) } " " (task.owners.join(", ")) }
                    p.quiet { (task.planned.deliverable) }
                }
            }
        }
    }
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
