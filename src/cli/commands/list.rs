use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::prelude::*;
use crate::model::State;
use crate::ops::notes;

/// List the notes, stale ones included
#[derive(clap::Args)]
pub struct Args {
    /// Add superseded and retracted notes
    #[arg(long)]
    all: bool,
    /// Only notes in this state
    #[arg(long = "state", value_name = "S", value_parser = state_parser())]
    states: Vec<State>,
    #[command(flatten)]
    scope: FilterArgs,
}

fn state_parser() -> impl TypedValueParser<Value = State> {
    let parse = |word: String| {
        State::ALL.into_iter().find(|state| state.to_string() == word).ok_or("not a state")
    };
    PossibleValuesParser::new(State::ALL.map(|state| state.to_string())).try_map(parse)
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = open(ui)?;
    let states: &[State] = match args.states.as_slice() {
        [] if args.all => &State::ALL,
        [] => &State::LIVE,
        chosen => chosen,
    };
    let listed = notes::list_with_personal(&memory, &args.scope.into(), states)?;
    ui.notices(&listed.notices);
    ui.page(&memory);
    ui.report(&listed, |ui, listed| {
        for claim in &listed.claims {
            ui.line(render::row(ui, claim));
        }
    });
    Ok(Exit::Done)
}
