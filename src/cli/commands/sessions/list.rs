use super::FilterArgs;
use crate::cli::commands::prelude::*;
use crate::support::text::excerpt;

/// List sessions, the latest first
#[derive(clap::Args)]
pub struct Args {
    /// The most sessions to list
    #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
    limit: usize,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let store = super::open_to_read(ui)?;
    let listing = store.list(&args.filter.resolve(&store)?, args.limit)?;
    ui.report(&listing, |ui, listing| {
        for session in &listing.sessions {
            ui.line(super::session_line(ui, session));
            session
                .title
                .iter()
                .for_each(|title| ui.line(format_args!("    {}", excerpt(title, 100))));
        }
        if listing.total == 0 {
            super::explain_nothing(ui, &store, listing.project.as_deref());
        } else if listing.total > listing.count {
            ui.notice(format!(
                "{} more; raise `--limit` to see them",
                listing.total - listing.count
            ));
        }
    });
    Ok(Exit::Done)
}
