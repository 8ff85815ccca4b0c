use std::time::Duration;

use super::prelude::*;

use crate::app::Opening;
use crate::cli::open_with;
use crate::error::Error;
use crate::ops::sync::{Direction, Request, Sync, Traffic, Trigger, Watch};
use crate::ops::{Memory, sync};
use crate::support::process::StartingFolder;
use crate::support::text::count;

const PAUSE_BEFORE_REOPENING: Duration = Duration::from_secs(1);

/// Fetch the team's memory, merge it, and push yours
///
/// It forces a push only to finish a purge. Where two values conflict, both are kept as contested,
/// the rest goes through and the exit code is 2.
#[derive(clap::Args)]
pub struct Args {
    /// A remote or a URL; the default is `lore.remote`, or else origin
    remote: Option<String>,
    /// Only fetch and merge
    #[arg(long)]
    pull: bool,
    /// Only push
    #[arg(long)]
    push: bool,
    /// Exchange this agent's ref too; otherwise agents' refs stay local
    #[arg(long = "agent", value_name = "NAME")]
    agents: Vec<String>,
    /// Go on until stopped: push what changes here at once, and ask the remote at least every 20
    /// seconds. With --json, each exchange is one line
    #[arg(long, conflicts_with = "dry_run")]
    watch: bool,
    /// What a hook starts for `lore.autoSync`
    #[arg(long, hide = true, exclusive = true)]
    in_turn: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open_as_is(ui)?;
    let direction = match (args.pull, args.push) {
        (true, false) => Direction::Pull,
        (false, true) => Direction::Push,
        _ => Direction::Both,
    };
    let request = Request { direction, agents: args.agents, ..Request::default() };
    if args.in_turn {
        sync::sync_in_turn(&memory, &Request::in_background(direction))?;
        return Ok(Exit::Done);
    }
    if args.watch {
        return watch(
            ui,
            memory,
            args.remote.as_deref(),
            Request { trigger: Trigger::Background, ..request },
        );
    }
    let sync = sync::sync(&memory, args.remote.as_deref(), &request)?;
    Ok(report(ui, &memory, &sync, direction))
}

/// Says only what is news, so that it can run for days.
fn watch(
    ui: &mut Terminal,
    mut memory: Memory,
    remote: Option<&str>,
    request: Request,
) -> Result<Exit> {
    ui.notice(format!(
        "keeping memory in step with {}; stop with Ctrl-C",
        sync::remote_label(&memory, remote)?
    ));
    let folder = StartingFolder::here();
    let mut watch = Watch::default();
    let mut last_trouble = String::new();
    loop {
        let (outcome, pause) = watch.round(&memory, remote, &request);
        let trouble = match &outcome {
            Ok(sync) => {
                sync.merge.change.notices.iter().map(|notice| notice.worded(ui.wording())).collect()
            }
            Err(error) => error.to_string(),
        };
        let is_news = trouble != last_trouble;
        match outcome {
            Ok(sync) if is_news || sync.pulled.commits + sync.pushed.commits > 0 => {
                report(ui, &memory, &sync, request.direction);
            }
            Err(error) if is_news => ui.notice(format!("{error}; trying again")),
            _ => {}
        }
        last_trouble = trouble;
        // A log that cannot be written is no reason to stop.
        let _ = ui.flush();
        pause.wait(&memory);
        memory = reopen(ui, &folder, |error| {
            sync::note_failed_sync(&memory, remote, &request, error);
        });
    }
}

/// Waits for as long as a setting is wrong, or the work tree is gone.
fn reopen(ui: &mut Terminal, folder: &StartingFolder, on_failure: impl Fn(&Error)) -> Memory {
    let mut last_trouble = String::new();
    loop {
        folder.enter_again();
        let error = match open_with(ui, Opening::as_is()) {
            Ok(memory) => return memory,
            Err(error) => error,
        };
        if error.to_string() != last_trouble {
            last_trouble = error.to_string();
            on_failure(&error);
            ui.notice(format!("{error}; trying again"));
            let _ = ui.flush();
        }
        std::thread::sleep(PAUSE_BEFORE_REOPENING);
    }
}

fn report(ui: &mut Terminal, memory: &Memory, sync: &Sync, direction: Direction) -> Exit {
    ui.report(sync, |ui, sync| {
        let describe = |traffic: Traffic| {
            format!("{}, {}", count(traffic.commits, "commit"), count(traffic.claims, "new note"))
        };
        let came = if memory.dry_run { "Would pull" } else { "Pulled" };
        let went = if memory.dry_run { "Would push" } else { "Pushed" };
        if sync.pulled.commits > 0 {
            ui.line(format_args!("{came} from {}: {}", sync.remote, describe(sync.pulled)));
        }
        render::changed_claims(ui, &sync.merge.change);
        if sync.pushed.commits > 0 {
            ui.line(format_args!("{went} to {}: {}", sync.remote, describe(sync.pushed)));
        } else if sync.pulled.commits == 0 {
            let idle = match direction {
                Direction::Pull => "Nothing to pull from",
                Direction::Push => "Nothing to push to",
                Direction::Both => "Already up to date with",
            };
            ui.line(format_args!("{idle} {}.", sync.remote));
        }
        render::rulings(ui, &sync.merge.rulings);
    });
    render::kept_conflicts(ui, &sync.merge)
}
