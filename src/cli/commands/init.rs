use super::prelude::*;

/// Start this repository's memory
#[derive(clap::Args)]
pub struct Args {
    /// Install no git hook
    #[arg(long)]
    no_hooks: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let lore = args.dry_run.open(ui)?;
    let _ = args.no_hooks;
    Ok(render::change(ui, &lore, &lore.start_main()?))
}
