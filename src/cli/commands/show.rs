use super::prelude::*;

/// Show one claim in full, with the lines that it cites
#[derive(clap::Args)]
pub struct Args {
    /// The claim; any unique prefix will do
    id: String,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    let lore = open(ui)?;
    let shown = lore.show(&args.scope.into(), &args.id)?;
    ui.page(&lore.git);
    ui.report(&shown, |ui, shown| shown.claims.iter().for_each(|claim| render::card(ui, claim, "", true)));
    Ok(Exit::Done)
}
