use super::*;

/// Show a message among those before and after it
#[derive(clap::Args)]
pub struct Args {
    /// The message's id, or the start of it
    id: String,
    /// How many earlier messages to show
    #[arg(long, short = 'B', value_name = "N", default_value_t = sessions::DEFAULT_NEIGHBOURS)]
    before: usize,
    /// How many later messages to show
    #[arg(long, short = 'A', value_name = "N", default_value_t = sessions::DEFAULT_NEIGHBOURS)]
    after: usize,
    /// Do not cut long text
    #[arg(long)]
    full: bool,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let request = ReadRequest {
        message_id: Some(args.id),
        before: Some(args.before),
        after: Some(args.after),
        full: args.full,
        ..Default::default()
    };
    read(ui, request)
}
