use super::prelude::*;
use crate::dates;
use crate::ops::notebook::stats::{Stats, Usage};
use crate::text::{count, one_line};

/// Show which claims are read on this machine, and which never are
#[derive(clap::Args)]
pub struct Args {
    /// List at most this many of each
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let lore = open(ui)?;
    let stats = lore.stats(&args.scope.into(), args.limit)?;
    ui.page(&lore.git);
    ui.report(&stats, print);
    if !stats.logging {
        ui.notice(super::wanted::LOG_IS_OFF);
    }
    Ok(Exit::Done)
}

fn print(ui: &mut Ui, stats: &Stats) {
    let reads: Vec<String> = stats.reads.iter().map(|(kind, number)| format!("{} {number}", one_line(kind))).collect();
    match &stats.since {
        Some(since) => ui.line(format_args!("Reads since {}: {}", one_line(dates::day(since)), reads.join(", "))),
        None => ui.line("No reads are logged yet."),
    }
    ui.line(format_args!("{} of {} never read", stats.unread, count(stats.live, "live claim")));
    for (heading, usages) in [("Most read:", &stats.most_read), ("Never read:", &stats.never_read)] {
        if !usages.is_empty() {
            ui.line(heading);
        }
        for Usage { id, subject, predicate, reads } in usages {
            ui.line(format_args!(
                "{reads:6} {} {}",
                ui.paint(ui::ID, id.short()),
                render::key_name(subject, predicate)
            ));
        }
    }
    if stats.unread > stats.never_read.len() {
        ui.line(format_args!("  and {} more; raise `--limit` to see them", stats.unread - stats.never_read.len()));
    }
}
