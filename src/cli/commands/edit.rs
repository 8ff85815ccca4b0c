use super::prelude::*;
use crate::ops::notebook;
use crate::ops::notebook::sections::EditRequest;

/// Replace one section of a note
///
/// The heading stays, and all that is under it is replaced.
/// If the note has changed since the id was read, nothing is written.
#[derive(clap::Args)]
pub struct Args {
    /// The note, as it was read; any unique prefix will do
    id: String,
    /// The heading's name or number
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    section: Text,
    /// The section's new text
    #[arg(allow_hyphen_values = true)]
    text: Text,
    /// The user said so (T3, for agents)
    #[arg(long)]
    told: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    let (section, text) = (args.section.owned("section")?, args.text.owned("text")?);
    let request = EditRequest { id: args.id, section, text, told: args.told };
    let change = notebook::edit_section(&memory, &request)?;
    Ok(render::change(ui, &memory, &change))
}
