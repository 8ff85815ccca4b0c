use super::prelude::*;
use crate::ops::usage;
use crate::support::text::{count, one_line};

pub(super) const LOG_IS_OFF: &str =
    "reads are not being logged; `git config lore.logReads true` turns that on";

/// List links that lead nowhere, searches that still find nothing, and what agents read instead
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = open(ui)?;
    let wanted = usage::wanted(&memory, &args.scope.into())?;
    ui.page(&memory);
    ui.report(&wanted, |ui, wanted| {
        for link in &wanted.links {
            let from: Vec<String> =
                link.from.iter().map(|claim| ui.paint(terminal::ID, claim.short())).collect();
            ui.line(format_args!(
                "link    [[{}]], from {}",
                one_line(&link.target),
                from.join(", ")
            ));
        }
        for search in &wanted.searches {
            ui.line(format_args!(
                "search  {} ({})",
                one_line(&search.query),
                count(search.count, "time")
            ));
        }
        for miss in &wanted.misses {
            ui.line(format_args!(
                "missed  {}, then read {}",
                one_line(&miss.query),
                one_line(&miss.files.join(", "))
            ));
            ui.line(format_args!(
                "        `git lore sessions context {}`",
                ui.paint(terminal::ID, one_line(&miss.message_id))
            ));
        }
        if wanted.links.is_empty() && wanted.searches.is_empty() && wanted.misses.is_empty() {
            ui.line("Nothing is wanted.");
        }
    });
    if !wanted.logging {
        ui.notice(LOG_IS_OFF);
    }
    Ok(Exit::Done)
}
