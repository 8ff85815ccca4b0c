use super::prelude::*;
use crate::ops::notes;
use crate::ops::notes::talk::{Comment, Request};

/// Read the discussion beside a note, or add to it
///
/// A discussion follows its note through edits and renames, and merges and syncs with it.
#[derive(clap::Args)]
pub struct Args {
    /// The note; any unique prefix will do
    id: String,
    /// A comment to add
    #[arg(allow_hyphen_values = true)]
    message: Option<Text>,
    #[command(flatten)]
    dry_run: DryRun,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let scope = args.scope.into();
    let memory = args.dry_run.open(ui)?.holding(&scope, &[&args.id])?;
    let request = Request { id: args.id, message: owned_text(args.message, "comment")? };
    let talk = notes::talk(&memory, &scope, &request)?;
    ui.notices(&talk.notices);
    ui.report(&talk, |ui, talk| {
        for claim in &talk.claims {
            ui.line(render::row(ui, claim));
        }
        print_comments(ui, &talk.comments);
        if memory.dry_run && request.message.is_some() {
            ui.line("Dry run: this would add 1 comment");
        } else if talk.comments.is_empty() {
            ui.notice("nobody has commented on it yet");
        }
    });
    Ok(Exit::Done)
}

pub(super) fn print_comments(ui: &mut Terminal, comments: &[Comment]) {
    for comment in comments {
        let day = render::day(comment.time.as_deref());
        ui.line(format_args!("  {day} {}", ui.paint(terminal::STRONG, &comment.writer)));
        render::indented(ui, "      ", &comment.text);
    }
}
