use super::prelude::*;
use crate::ops::usage;
use crate::ops::usage::recurring::Kind;
use crate::ops::usage::wanted::Recurring;
use crate::support::text::{count, excerpt, one_line};

pub(super) const LOG_IS_OFF: &str =
    "reads are not being logged; `git config lore.logReads true` turns that on";

/// List what recurs and has no note, links that lead nowhere, and searches that find nothing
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
        for recurring in &wanted.recurring {
            print_recurring(ui, recurring);
        }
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
        if wanted.recurring.is_empty()
            && wanted.links.is_empty()
            && wanted.searches.is_empty()
            && wanted.misses.is_empty()
        {
            ui.line("Nothing is wanted.");
        }
    });
    if !wanted.logging {
        ui.notice(LOG_IS_OFF);
    }
    Ok(Exit::Done)
}

fn print_recurring(ui: &mut Terminal, recurring: &Recurring) {
    let Recurring { kind, text, mend, sessions, message_id, .. } = recurring;
    let label = match kind {
        Kind::Failure => "error",
        Kind::Refusal => "refused",
        Kind::Request | Kind::Correction | Kind::Rule => "said",
    };
    let id = ui.paint(terminal::ID, message_id.to_string());
    ui.line(format_args!(
        "{label:7} {} ({}, {id})",
        excerpt(text, 160),
        count(*sessions, "session")
    ));
    if !mend.is_empty() {
        ui.line(format_args!("        then it {}", excerpt(mend, 160)));
    }
}
