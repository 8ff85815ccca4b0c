use super::prelude::*;
use crate::cli::args::SupportArgs;
use crate::ops::notes;
use crate::ops::notes::write::Request;

/// Write a note
///
/// A note is a title, a category (gotcha, decision, pattern, preference, architecture or any other)
/// and Markdown text. A bare fact has the same three parts: `env:DATABASE_URL read_by src/db.ts`.
///
/// An agent's note is a draft until a person approves it, unless a check passed or the cited lines
/// state its value.
///
/// With `--personal`, the note is for your own agents in this project. It needs no approval, and
/// stays on this machine. What an agent writes with `--told` is personal unless it adds `--shared`.
#[derive(clap::Args)]
pub struct Args {
    /// The note's title, or what a fact is about
    #[arg(required_unless_present = "batch", allow_hyphen_values = true)]
    subject: Option<Text>,
    /// The note's category, or a fact's relation
    #[arg(value_name = "CATEGORY", required_unless_present = "batch", allow_hyphen_values = true)]
    predicate: Option<Text>,
    /// The note's text, or a fact's value
    #[arg(required_unless_present = "batch", allow_hyphen_values = true)]
    object: Option<Text>,
    #[command(flatten)]
    support: SupportArgs,
    /// Write it for the team, even with `--told`
    #[arg(long)]
    shared: bool,
    /// Read JSON Lines from stdin, and write all of them in one commit or none
    ///
    /// Each line has "subject", "predicate" and "object", and may have "files" (a list), "test",
    /// "told", "personal", "shared", "when", "on", "scale", "falsifier", "valid_from" and "until".
    #[arg(long, conflicts_with_all = ["subject", "support"])]
    batch: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    let mut requests = if args.batch {
        crate::ops::notes::batch::read(std::io::stdin().lock())?
    } else {
        let field = |text, name| owned_text(text, name).map(Option::unwrap_or_default);
        vec![Request {
            subject: field(args.subject, "subject")?,
            predicate: field(args.predicate, "category")?,
            object: field(args.object, "object")?,
            support: args.support.into_support()?,
            ..Request::default()
        }]
    };
    for request in &mut requests {
        request.shared |= args.shared;
    }
    Ok(render::learned(ui, &memory, notes::record(&memory, requests)?))
}
