use std::collections::HashMap;

use super::prelude::*;
use crate::ops::history;
use crate::ops::history::log::LogEntry;
use crate::support::dates;
use crate::support::text::one_line;

/// Show the history of memory
///
/// For the blobs themselves, `git log -p refs/lore/main` works too.
#[derive(clap::Args)]
pub struct Args {
    /// Draw how the commits branch and merge
    #[arg(long, conflicts_with = "session")]
    graph: bool,
    /// Only the commits of this session, on any ref. Any unique prefix of its id will do
    #[arg(long, value_name = "S")]
    session: Option<String>,
    /// The most commits to show
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = open(ui)?;
    // Git picks the commits of a graph, in an order of its own.
    let draws = args.graph && !ui.json;
    let limit = if draws { None } else { args.limit };
    let log = history::log(&memory, &args.scope.into(), args.session.as_deref(), limit)?;
    ui.page(&memory);
    if !draws || log.tips.is_empty() {
        ui.report(&log, |ui, log| {
            for entry in &log.commits {
                ui.line(describe(ui, entry));
            }
        });
        return Ok(Exit::Done);
    }
    let entries: HashMap<&str, &LogEntry> =
        log.commits.iter().map(|entry| (entry.commit.as_str(), entry)).collect();
    for line in log.graph(&memory, args.limit)?.lines() {
        let (edges, id) = line.split_once('\0').unwrap_or((line.trim_end(), ""));
        ui.line(format_args!(
            "{edges}{}",
            entries.get(id).map(|entry| describe(ui, entry)).unwrap_or_default()
        ));
    }
    Ok(Exit::Done)
}

fn describe(ui: &Terminal, entry: &LogEntry) -> String {
    let refs = if entry.refs.is_empty() {
        String::new()
    } else {
        format!(" ({})", one_line(&entry.refs.join(", ")))
    };
    format!(
        "{}{} {} {}: {}",
        ui.paint(terminal::ID, render::short_commit(&entry.commit)),
        ui.paint(terminal::GOOD, refs),
        dates::day(&entry.time),
        entry.writer,
        one_line(&entry.title)
    )
}
