use super::prelude::*;
use crate::ops::{NameKind, audit};
use crate::support::text::{count, one_line};

/// Find what the instructions name that no longer exists
///
/// Lists the paths, symbols, package scripts, and make or just targets that a document names and
/// that the repository once had and has no longer. A name that it never had is reported only
/// if it is one small step from a real file.
#[derive(clap::Args)]
pub struct Args {
    /// The documents [default: every tracked rules file, skill and README]
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// Exit with 3 if anything is found
    #[arg(long)]
    strict: bool,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = open(ui)?;
    let audit = terminal::counting("Reading history: {pos}/{len}", |progress| {
        audit::audit(&memory, &args.files, progress)
    })?;
    ui.report(&audit, |ui, audit| {
        for finding in &audit.findings {
            let name = ui.paint(terminal::BAD, one_line(&finding.name));
            let place = format!("{}:{}", one_line(&finding.file), finding.line);
            if let Some(nearest) = &finding.nearest {
                ui.line(format_args!(
                    "{place}: path {name} does not exist, and {} does",
                    one_line(nearest)
                ));
                continue;
            }
            let (kind, was) = match finding.kind {
                NameKind::Path => ("path", "was"),
                NameKind::Symbol => ("symbol", "was in"),
                NameKind::Script => ("script", "was in"),
                NameKind::Target => ("target", "was in"),
            };
            let origin = if finding.was_in == finding.name {
                String::new()
            } else {
                format!("{was} {}, ", one_line(&finding.was_in))
            };
            let cause = match &finding.removed_by {
                Some(commit) => ui.paint(terminal::ID, &commit[..7]),
                None => "the work tree".into(),
            };
            ui.line(format_args!("{place}: {kind} {name} is gone ({origin}removed in {cause})"));
        }
        ui.line(format_args!(
            "Checked {}: {}",
            count(audit.files.len(), "file"),
            count(audit.findings.len(), "outdated name")
        ));
    });
    if audit.shallow {
        ui.notice(
            "this clone is shallow, so what was removed before its oldest commit goes \
            unseen; run `git fetch --unshallow`",
        );
    }
    Ok(if args.strict && !audit.findings.is_empty() { Exit::GateFailed } else { Exit::Done })
}
