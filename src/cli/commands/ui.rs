use super::prelude::*;

/// Open this repository's memory in the browser
///
/// It listens on loopback only, and prints an address with a token that lets you in. It acts as
/// you; from an agent's shell it is read-only. Ctrl-C ends it.
#[derive(clap::Args)]
pub struct Args {
    /// The port to listen on; the default is a free one
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the address, and do not start a browser
    #[arg(long)]
    no_open: bool,
}

#[cfg(feature = "ui")]
pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = open(ui)?;
    if memory.is_global() {
        return Err(crate::error::Error::input("`ui` shows a repository's memory")
            .with_hint("drop `--global`"));
    }
    let server = crate::web::Server::bind(args.port.unwrap_or(0), memory.caller)?;
    let address = server.address();
    ui.report(&serde_json::json!({ "address": address }), |ui, _| ui.line(&address));
    ui.flush()?;
    if !args.no_open && open::that_detached(server.address_for_one_visit()).is_err() {
        ui.notice("no browser could be started; open the address yourself");
    }
    ui.notice("stop with Ctrl-C");
    server.serve()?;
    Ok(Exit::Done)
}

#[cfg(not(feature = "ui"))]
pub fn run(_: &mut Terminal, _: Args) -> Result<Exit> {
    Err(crate::error::Error::input("this build has no pages for the browser")
        .with_hint("install git lore with its default features"))
}
