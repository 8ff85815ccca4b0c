use super::*;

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
    #[arg(long, short = 'n', value_name = "N", default_value_t = sessions::DEFAULT_PAGE)]
    limit: usize,
    /// Do not cut long text
    #[arg(long)]
    full: bool,
}

pub fn run(ui: &mut Terminal, Args { session, around, offset, limit, full }: Args) -> Result<Exit> {
    let request = ReadRequest {
        session_id: Some(session),
        around,
        offset,
        limit: Some(limit),
        full,
        ..Default::default()
    };
    read(ui, request)
}
