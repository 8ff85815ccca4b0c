use super::prelude::*;
use crate::ops::merge;

/// Choose between the values of a key (people only)
///
/// The choice is recorded on main, approves the chosen value, and holds on every clone.
#[derive(clap::Args)]
pub struct Args {
    /// The key's subject
    #[arg(allow_hyphen_values = true)]
    subject: Text,
    /// The key's predicate
    #[arg(allow_hyphen_values = true)]
    predicate: Text,
    /// Which value to keep
    #[arg(long, value_name = "ours|theirs|both|ID")]
    take: String,
    /// Why; blame shows it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Text,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    let change = merge::resolve(
        &memory,
        args.subject.get("subject")?,
        args.predicate.get("predicate")?,
        &args.take,
        args.reason.get("reason")?,
    )?;
    Ok(render::decided(ui, &memory, change))
}
