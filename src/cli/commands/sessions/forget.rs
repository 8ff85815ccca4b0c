use super::*;

/// Remove a session for good, or all those of a project or an age
///
/// Their text is erased, and they are never indexed again. The harness's own transcripts are left
/// alone.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    request: sessions::ForgetRequest,
}

pub fn run(ui: &mut Terminal, Args { request }: Args) -> Result<Exit> {
    ui.report(&sessions::forget(&request)?, |ui, forgotten| {
        let verb = if request.dry_run { "Would forget" } else { "Forgot" };
        for session in &forgotten.sessions {
            ui.line(format_args!("{verb} {}", session_line(ui, session)));
        }
        if forgotten.count == 0 {
            ui.notice("no session matches; `git lore sessions list --all-projects` lists them");
        }
        for child in &forgotten.children {
            ui.notice(format!(
                "session {} came from it and may quote it, and stays",
                one_line(child)
            ));
        }
    });
    Ok(Exit::Done)
}
