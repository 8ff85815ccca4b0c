use super::prelude::*;
use crate::ops::notes::edit::{Replacement, Request};
use crate::ops::notes::pin::{Pin, pin};
use crate::ops::{Scope, notes};

/// Replace a section of a note, some of its words or its cue, or pin it
///
/// The note keeps all that the edit does not name: its evidence, dates, cue, scope and pin.
/// A section's heading stays, and all that is under it is replaced.
/// If the note has changed since the id was read, nothing is written.
#[derive(clap::Args)]
pub struct Args {
    /// The note, as it was read; any unique prefix will do
    id: String,
    /// The heading's name or number
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    #[arg(requires = "text", required_unless_present_any = ["when", "no_when", "pin", "unpin", "replace"])]
    section: Option<Text>,
    /// The section's new text
    #[arg(allow_hyphen_values = true, requires = "section")]
    text: Option<Text>,
    /// Replace a passage that occurs once. If one of several does not fit, nothing is written
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["section", "pin", "unpin"])]
    replace: Vec<Text>,
    /// A new cue. Given alone, it leaves the note's id, state and tier as they are
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    when: Option<Text>,
    /// Remove the cue
    #[arg(long, conflicts_with_all = ["when", "pin", "unpin"])]
    no_when: bool,
    /// The user said so (T3, for agents)
    #[arg(long)]
    told: bool,
    /// Let the team have what the user said; `--told` needs it on a team's note
    #[arg(long)]
    shared: bool,
    /// Put the note into every briefing (people only)
    #[arg(long, conflicts_with_all = ["section", "when", "told", "unpin"])]
    pin: bool,
    /// Take the pin away (people only)
    #[arg(long, conflicts_with_all = ["section", "when", "told"])]
    unpin: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?.holding(&Scope::default(), &[&args.id])?;
    if args.pin || args.unpin {
        let change = pin(&memory, &args.id, if args.pin { Pin::Set } else { Pin::Remove })?;
        return Ok(render::learned(ui, &memory, change));
    }
    let replacement = |[old, new]: &[Text; 2]| {
        Ok(Replacement { old: old.get("old text")?.into(), new: new.get("new text")?.into() })
    };
    let (pairs, _) = args.replace.as_chunks();
    let request = Request {
        id: args.id,
        replacements: pairs.iter().map(replacement).collect::<Result<_>>()?,
        title: None,
        section: owned_text(args.section, "section")?,
        text: owned_text(args.text, "text")?,
        when: owned_text(args.when, "cue")?,
        no_when: args.no_when,
        told: args.told,
        shared: args.shared,
    };
    let change = notes::edit(&memory, &request)?;
    Ok(render::learned(ui, &memory, change))
}
