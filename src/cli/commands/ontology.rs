use super::prelude::*;
use crate::error::Error;
use crate::model::Cardinality;
use crate::ops::notes;
use crate::support::text::one_line;

/// Show or set how many values a predicate holds
///
/// A predicate holds one value unless it is listed as `many`.
/// A setting is a note like any other, so it travels, merges, blames and reverts.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    scope: ScopeArgs,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Set a predicate's cardinality
    Set {
        /// The predicate
        predicate: Text,
        /// Whether a new value replaces the old one or joins it
        #[arg(value_parser = ["one", "many"])]
        cardinality: String,
        #[command(flatten)]
        dry_run: DryRun,
    },
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    if let Some(Action::Set { predicate, cardinality, dry_run }) = args.action {
        if args.scope != ScopeArgs::default() {
            return Err(Error::input("`set` takes no option that chooses which memory to read")
                .with_hint("leave it out"));
        }
        let memory = dry_run.open(ui)?;
        let cardinality = if cardinality == "one" { Cardinality::One } else { Cardinality::Many };
        let change = notes::set_cardinality(&memory, predicate.get("predicate")?, cardinality)?;
        return Ok(render::change(ui, &memory, &change));
    }
    let ontology = notes::ontology(&open(ui)?, &args.scope.into())?;
    ui.report(&ontology, |ui, ontology| {
        for entry in &ontology.predicates {
            let source = entry
                .claim
                .map_or("built in".to_owned(), |claim| format!("claim {}", claim.short()));
            ui.line(format_args!(
                "{:20} {:4} {}",
                one_line(&entry.predicate),
                entry.cardinality,
                ui.paint(terminal::FAINT, source)
            ));
        }
        ui.notice("every other predicate holds one value");
    });
    Ok(Exit::Done)
}
