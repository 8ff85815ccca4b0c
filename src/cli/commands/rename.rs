use super::prelude::*;
use crate::ops::notes::audience::Audience;
use crate::ops::notes::rename::Request;
use crate::ops::{Scope, notes};

/// Give a note a new title, and point the links to it there
///
/// Its history, discussion and evidence go along.
/// An agent's rename of a note that outranks it waits for `approve`.
#[derive(clap::Args)]
pub struct Args {
    /// The note; any unique prefix will do
    id: String,
    /// Its new title
    #[arg(allow_hyphen_values = true)]
    title: Text,
    /// The user said so (T3, for agents)
    #[arg(long)]
    told: bool,
    /// Let the team have what the user said; `--told` needs it on a team's note
    #[arg(long)]
    shared: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?.holding(&Scope::default(), &[&args.id])?;
    let audience = Audience { told: args.told, shared: args.shared };
    let request = Request { id: &args.id, title: args.title.get("title")?, audience };
    Ok(render::learned(ui, &memory, notes::rename(&memory, request)?))
}
