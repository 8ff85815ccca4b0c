use crate::cli::commands::prelude::*;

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

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let excerpt = super::open_to_read(ui)?.get(&args.id, args.offset, args.full)?;
    Ok(super::report_excerpt(ui, &excerpt))
}
