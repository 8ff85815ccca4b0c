use super::prelude::*;

/// Serve memory to an agent over the Model Context Protocol
///
/// A harness starts this command and speaks to it on stdin and stdout. Each tool returns what the
/// matching command prints with `--json`. The caller is always an agent, named by LORE_SESSION or
/// else after the client, and writes only its own ref.
#[derive(clap::Args)]
pub struct Args {
    /// List every tool and argument, and not only the everyday ones
    #[arg(long)]
    all_tools: bool,
}

pub fn run(_: &mut Terminal, args: Args) -> Result<Exit> {
    crate::mcp::serve(args.all_tools)?;
    Ok(Exit::Done)
}
