use super::prelude::*;

use crate::ops::sync;
use crate::ops::sync::{Direction, Request, Traffic};
use crate::support::text::count;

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
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open_as_is(ui)?;
    let direction = match (args.pull, args.push) {
        (true, false) => Direction::Pull,
        (false, true) => Direction::Push,
        _ => Direction::Both,
    };
    let request = Request { direction, agents: args.agents, ..Request::default() };
    let sync = sync::sync(&memory, args.remote.as_deref(), &request)?;
    ui.report(&sync, |ui, sync| {
        let describe = |traffic: Traffic| {
            format!("{}, {}", count(traffic.commits, "commit"), count(traffic.claims, "new claim"))
        };
        let (came, went) =
            if memory.dry_run { ("Would pull", "Would push") } else { ("Pulled", "Pushed") };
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
    Ok(render::kept_conflicts(ui, &sync.merge))
}
