use crate::cli::commands::prelude::*;
use crate::support::text::one_line;

/// Remove a session for good: its text is erased, and it is never indexed again
///
/// The harness's own transcript is left alone.
#[derive(clap::Args)]
pub struct Args {
    /// The session's id, or the start of it
    session: String,
    /// Show what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    // The log goes first: once the session is gone, nothing says which reads were its own.
    if !args.dry_run {
        crate::ops::usage::feedback::forget_reads(&args.session, jiff::Timestamp::now())?;
    }
    let forgotten = crate::sessions::forget(&args.session, args.dry_run)?;
    ui.report(&forgotten, |ui, forgotten| {
        let verb = if args.dry_run { "Would forget" } else { "Forgot" };
        ui.line(format_args!("{verb} {}", super::session_line(ui, &forgotten.session)));
        for child in &forgotten.children {
            ui.notice(format!(
                "session {} came from it and may quote it, and stays",
                one_line(child)
            ));
        }
    });
    Ok(Exit::Done)
}
