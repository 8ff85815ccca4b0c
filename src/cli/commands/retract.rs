use super::prelude::*;
use crate::ops::notes::retract::Request;
use crate::ops::{Scope, notes};

/// Take a note out of memory, keeping its history
///
/// What a person retracts comes back only through a person. An agent's retraction of a note that
/// outranks it waits for `approve`.
#[derive(clap::Args)]
pub struct Args {
    /// The note; any unique prefix will do
    id: String,
    /// Why; an agent that writes the note again is told this
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<Text>,
    /// The user said so (T3, for agents)
    #[arg(long)]
    told: bool,
    /// Let the team have the reason that the user gave
    #[arg(long)]
    shared: bool,
    /// Look for the note in this agent's view
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let scope = Scope::of_agent(args.agent.as_deref());
    let memory = args.dry_run.open(ui)?.holding(&scope, &[&args.id])?;
    let reason = owned_text(args.reason, "reason")?;
    let request =
        Request { id: args.id, reason, told: args.told, shared: args.shared, agent: args.agent };
    let change = notes::retract(&memory, &request)?;
    Ok(render::learned(ui, &memory, change))
}
