use super::*;

/// Find messages, tool calls and tool output by their words
///
/// The query is plain text, and "double quotes" find a phrase. Names in code are found whole and
/// by their parts.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    query: QueryArgs,
    /// The most hits to give
    #[arg(long, short = 'n', value_name = "N", default_value_t = sessions::DEFAULT_LIMIT)]
    limit: usize,
    /// Rank newer messages higher
    #[arg(long)]
    relevant: bool,
    #[command(flatten)]
    filter: FilterRequest,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    follow_config(ui);
    let request = sessions::SearchRequest {
        query: args.query.text()?,
        limit: Some(args.limit),
        relevant: args.relevant,
        filter: args.filter,
        offset: 0,
    };
    ui.report(&sessions::search(request)?, |ui, hits| {
        for (position, hit) in hits.hits.iter().enumerate() {
            if position > 0 {
                ui.line("");
            }
            let place =
                one_line(&format!("{} session {}", hit.message.source, hit.message.session_id));
            print_message(ui, &hit.message, &format!("; {place}; score {:.2}", hit.score));
        }
        if hits.count == 0 && args.limit > 0 {
            explain_nothing(ui, hits.project.as_deref());
        }
    });
    Ok(Exit::Done)
}
