use super::*;

/// Remove a session for good: its text is erased, and it is never indexed again
///
/// The harness's own transcript is left alone.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    request: sessions::ForgetRequest,
}

pub fn run(ui: &mut Ui, Args { request }: Args) -> Result<Exit> {
    ui.report(&sessions::forget(&request)?, |ui, forgotten| {
        let verb = if request.dry_run { "Would forget" } else { "Forgot" };
        ui.line(format_args!("{verb} {}", session_line(ui, &forgotten.session)));
        for child in &forgotten.children {
            ui.notice(format!(
                "session {} came from it and may quote it, and stays",
                one_line(child)
            ));
        }
    });
    Ok(Exit::Done)
}
