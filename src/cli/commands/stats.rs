use std::collections::BTreeMap;

use super::prelude::*;
use crate::ops::usage;
use crate::ops::usage::feedback::{ClaimFeedback, Feedback};
use crate::ops::usage::recurring::lessons::Recurrence;
use crate::ops::usage::stats::{Stats, Usage};
use crate::support::dates;
use crate::support::text::{count, one_line};

/// Show which notes are read on this machine, and which never are
///
/// A person is also shown which notes agents used and contradicted in the indexed sessions,
/// and whether each lesson has recurred there since it was written.
#[derive(clap::Args)]
pub struct Args {
    /// List at most this many of each
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = open(ui)?;
    let stats = usage::stats(&memory, &args.scope.into(), args.limit)?;
    ui.page(&memory);
    ui.report(&stats, print);
    if !stats.logging {
        ui.notice(super::wanted::LOG_IS_OFF);
    }
    Ok(Exit::Done)
}

fn print(ui: &mut Terminal, stats: &Stats) {
    let listed = |counts: &BTreeMap<String, usize>| {
        counts
            .iter()
            .map(|(name, number)| format!("{} {number}", one_line(name)))
            .collect::<Vec<_>>()
            .join(", ")
    };
    match &stats.since {
        Some(since) => ui.line(format_args!(
            "Reads since {}: {}",
            one_line(dates::day(since)),
            listed(&stats.reads)
        )),
        None => ui.line("No reads are logged yet."),
    }
    for (heading, counts) in
        [("Claims delivered", &stats.forms), ("Reads that gave none", &stats.empty)]
    {
        if !counts.is_empty() {
            ui.line(format_args!("{heading}: {}", listed(counts)));
        }
    }
    ui.line(format_args!("{} of {} never read", stats.unread, count(stats.live, "live claim")));
    for (heading, usages) in [("Most read:", &stats.most_read), ("Never read:", &stats.never_read)]
    {
        if !usages.is_empty() {
            ui.line(heading);
        }
        for Usage { id, subject, predicate, reads, .. } in usages {
            ui.line(format_args!(
                "{reads:6} {} {}",
                ui.paint(terminal::ID, id.short()),
                render::key_name(subject, predicate)
            ));
        }
    }
    if stats.unread > stats.never_read.len() {
        ui.line(format_args!(
            "  and {} more; raise `--limit` to see them",
            stats.unread - stats.never_read.len()
        ));
    }
    if !stats.lessons.is_empty() {
        ui.line("Lessons, and the sessions in which each recurred:");
    }
    for Recurrence { id, subject, predicate, before, after, .. } in &stats.lessons {
        let since = if *after == 0 { "none".into() } else { after.to_string() };
        ui.line(format_args!(
            "  {} {}: {before} before it was written, {since} since",
            ui.paint(terminal::ID, id.short()),
            render::key_name(subject, predicate)
        ));
    }
    if let Some(feedback) = &stats.sessions
        && feedback.assessed > 0
    {
        print_feedback(ui, feedback);
    }
}

fn print_feedback(ui: &mut Terminal, feedback: &Feedback) {
    let Feedback { assessed, delivered, used, contradicted, empty_searches, missed, claims } =
        feedback;
    ui.line(format_args!("In {}:", count(*assessed, "indexed session")));
    ui.line(format_args!(
        "  {} delivered, {used} used, {contradicted} contradicted",
        count(*delivered, "note")
    ));
    ui.line(format_args!(
        "  empty searches: {empty_searches}, answered from the code: {missed} (`git lore wanted`)"
    ));
    for ClaimFeedback { id, delivered, used, contradicted } in claims {
        let id = ui.paint(terminal::ID, id.short());
        ui.line(format_args!(
            "  {id} delivered {delivered}, used {used}, contradicted {contradicted}"
        ));
    }
}
