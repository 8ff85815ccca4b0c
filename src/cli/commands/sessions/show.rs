use crate::cli::commands::prelude::*;
use crate::sessions::browse::DEFAULT_PAGE;

/// Read a session: its main conversation, then each subagent's
#[derive(clap::Args)]
pub struct Args {
    /// The session's id, or the start of it
    session: String,
    /// Show the part around this message
    #[arg(long, value_name = "ID", conflicts_with = "offset")]
    around: Option<String>,
    /// Skip this many messages
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// The most messages to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = DEFAULT_PAGE)]
    limit: usize,
    /// Do not cut long text
    #[arg(long)]
    full: bool,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let store = super::open_to_read(ui)?;
    let excerpt = match &args.around {
        Some(id) => {
            store.show_around(&args.session, id, args.limit.saturating_sub(1) / 2, args.full)?
        }
        None => store.show(&args.session, args.offset, args.limit, args.full)?,
    };
    Ok(super::report_excerpt(ui, &excerpt))
}
