use super::prelude::*;
use crate::ops::{Differing, Movement, history};

/// Show how notes differ between two points of memory
///
/// A point is `main`, an agent's name, `REMOTE/main` or a memory commit, with git's suffixes such
/// as `~2`. `A...B` shows what B would add to A. A lone agent or remote shows what it would bring
/// to main, and a lone commit of main shows what it did.
#[derive(clap::Args)]
pub struct Args {
    /// The points to compare
    #[arg(value_name = "A..B")]
    range: String,
    /// The second point, for `diff A B`
    #[arg(value_name = "B")]
    second: Option<String>,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = open(ui)?;
    let range = match args.second {
        Some(second) => format!("{}..{second}", args.range),
        None => args.range,
    };
    let diff = history::diff(&memory, &range)?;
    ui.page(&memory);
    ui.report(&diff, |ui, diff| {
        for differing in &diff.claims {
            print(ui, differing);
        }
    });
    Ok(Exit::Done)
}

fn print(ui: &mut Terminal, Differing { claim, change, before }: &Differing) {
    let (sign, style) = match change {
        Movement::Added => ("+", terminal::GOOD),
        Movement::Removed => ("-", terminal::BAD),
        Movement::Changed => ("~", terminal::WAITING),
    };
    let was = match before {
        Some(before) if before.state != claim.state || before.tier != claim.tier => {
            format!(" (was {}, T{})", before.state, before.tier.0)
        }
        _ => String::new(),
    };
    let sign = ui.paint(style, sign);
    let id = ui.paint(terminal::ID, claim.id.short());
    ui.line(format_args!(
        "{sign} {id} {}: {}{was}",
        render::key_name(&claim.subject, &claim.predicate),
        render::standing(ui, claim, render::Detail::Tier)
    ));
    render::indented(ui, &format!("{sign}     "), &claim.object);
}
