use super::FilterArgs;
use crate::cli::commands::prelude::*;
use crate::sessions::search::{DEFAULT_LIMIT, Query};
use crate::support::text::one_line;

/// Find messages, tool calls and tool output by their words
///
/// The query is plain text: no character has a special meaning. Names in code are found whole and by their parts.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    query: QueryArgs,
    /// The most hits to give
    #[arg(long, short = 'n', value_name = "N", default_value_t = DEFAULT_LIMIT)]
    limit: usize,
    /// Rank newer messages higher
    #[arg(long)]
    relevant: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let mut store = super::open_to_read(ui)?;
    let (filter, now) = (args.filter.resolve(&store)?, jiff::Timestamp::now());
    let hits = store.search(&Query {
        text: &args.query.text()?,
        limit: args.limit,
        relevant: args.relevant,
        filter,
        now,
    })?;
    ui.report(&hits, |ui, hits| {
        for (position, hit) in hits.hits.iter().enumerate() {
            if position > 0 {
                ui.line("");
            }
            let place =
                one_line(&format!("{} session {}", hit.message.source, hit.message.session_id));
            super::print_message(ui, &hit.message, &format!("; {place}; score {:.2}", hit.score));
        }
        if hits.count == 0 && args.limit > 0 {
            super::explain_nothing(ui, &store, hits.project.as_deref());
        }
    });
    Ok(Exit::Done)
}
