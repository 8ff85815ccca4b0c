use super::prelude::*;
use crate::ops::notes;
use crate::ops::notes::allow::{self, Permission};
use crate::support::text::one_line;

/// Let agents run a check command in this clone (people only)
///
/// Only the exact command is allowed. The list is `lore.allow` in this clone's git configuration,
/// and never travels. Without a command, it is shown.
#[derive(clap::Args)]
pub struct Args {
    /// The command, as agents will pass it to `--test`
    #[arg(value_name = "CMD")]
    command: Option<Text>,
    /// Take the command off the list
    #[arg(long, requires = "command")]
    remove: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    let permission = if args.remove { Permission::Withdraw } else { Permission::Allow };
    if let Some(command) = optional_text(&args.command, "check command")?
        && !notes::set_allowed(&memory, command, permission)?
    {
        ui.notice(if args.remove {
            "that command was not on the list"
        } else {
            "that command was on the list already"
        });
    }
    let allowed = allow::allowed(&memory)?;
    ui.report(&serde_json::json!({ "allowed": allowed }), |ui, _| {
        ui.line(if allowed.is_empty() {
            "Agents may run no check command."
        } else {
            "Agents may run:"
        });
        for command in &allowed {
            ui.line(format_args!("  {}", one_line(command)));
        }
    });
    Ok(Exit::Done)
}
