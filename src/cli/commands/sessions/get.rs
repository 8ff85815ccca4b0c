use super::*;

/// Show one message
#[derive(clap::Args)]
pub struct Args {
    /// The message's id, or the start of it
    id: String,
    /// Skip this many characters of its text
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// Do not cut long text
    #[arg(long)]
    full: bool,
}

pub fn run(ui: &mut Terminal, Args { id, offset, full }: Args) -> Result<Exit> {
    read(ui, ReadRequest { message_id: Some(id), offset, full, ..Default::default() })
}
