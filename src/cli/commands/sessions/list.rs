use super::*;
use crate::support::text::excerpt;

/// List sessions, the latest first
#[derive(clap::Args)]
pub struct Args {
    /// The most sessions to list
    #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
    limit: usize,
    #[command(flatten)]
    filter: FilterRequest,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    follow_config(ui);
    ui.report(&sessions::list(args.filter, args.limit)?, |ui, listing| {
        for session in &listing.sessions {
            ui.line(session_line(ui, session));
            if let Some(title) = &session.title {
                ui.line(format_args!("    {}", excerpt(title, 100)));
            }
        }
        if listing.total == 0 {
            explain_nothing(ui, listing.project.as_deref());
        } else if listing.total > listing.count {
            ui.notice(format!(
                "{} more; raise `--limit` to see them",
                listing.total - listing.count
            ));
        }
    });
    Ok(Exit::Done)
}
