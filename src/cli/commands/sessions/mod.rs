//! The subcommands of `sessions`, and the arguments and wording that they share.

mod context;
mod forget;
mod get;
pub(super) mod index;
mod list;
mod push;
mod sample;
mod search;
mod show;
mod timeline;

use super::prelude::*;
use crate::app::Opening;
use crate::harness::transcript::Kind;
use crate::model::caller::Caller;
use crate::ops::sessions::{self, FilterRequest, MessageReport, ReadRequest, SessionReport};
use crate::support::dates;
use crate::support::text::{count, one_line, with_line_feeds};

/// Index and search the transcripts of every coding agent on this machine
///
/// The text is copied into a store in your data directory, so it outlives the harness's own files.
/// It never enters a git ref.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

commands! {
    Index => index,
    Search => search,
    Get => get,
    Context => context,
    Show => show,
    List => list,
    Timeline => timeline,
    Push => push,
    Sample => sample,
    Forget => forget,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    args.command.run(ui)
}

/// Takes the colours and the pager from the current repository, if there is one.
fn follow_config(ui: &mut Terminal) {
    if ui.json {
        return;
    }
    // Sessions can be read outside a repository.
    match Opening::as_is().open(|_| Caller::Person) {
        Ok((memory, _)) => {
            ui.follow_config(memory.color());
            ui.page(&memory);
        }
        Err(_) => ui.follow_config(None),
    }
}

fn explain_nothing(ui: &mut Terminal, project: Option<&str>) {
    if sessions::is_unused() {
        ui.notice("no session is stored yet; run `git lore sessions index`");
    } else if let Some(project) = project {
        ui.notice(format!("nothing matches in {project}; `--all-projects` looks everywhere"));
    } else {
        ui.notice("nothing matches");
    }
}

fn session_line(ui: &Terminal, session: &SessionReport) -> String {
    let mut line = format!(
        "{} {} {}, {}",
        ui.paint(terminal::ID, one_line(&session.session_id)),
        dates::day(&session.ended),
        one_line(&session.source),
        count(session.message_count, "message")
    );
    if let Some(project) = &session.project {
        line.push_str(&format!(", in {}", one_line(project)));
    }
    line
}

fn print_message(ui: &mut Terminal, message: &MessageReport, aside: &str) {
    let kind = if message.kind == Kind::Text { "" } else { message.kind.name() };
    let agent =
        if message.agent.is_empty() { String::new() } else { format!("[{}]", message.agent) };
    let rewound = if message.rewound { "[rewound]" } else { "" };
    let speaker = one_line(&[message.role.name(), kind, &message.tool, &agent, rewound].join(" "));
    let id = ui.paint(terminal::ID, message.message_id);
    ui.line(format_args!(
        "{id} {} {}{aside}",
        message.timestamp,
        ui.paint(terminal::STRONG, speaker)
    ));
    render::indented(ui, "    ", &with_line_feeds(message.text.trim_matches('\n')));
    if let Some(cut) = &message.cut {
        let note =
            format!("  [characters {} to {} of {}; {}]", cut.start, cut.end, cut.length, cut.hint);
        ui.line(ui.paint(terminal::FAINT, note));
    }
}

fn read(ui: &mut Terminal, request: ReadRequest) -> Result<Exit> {
    follow_config(ui);
    ui.report(&sessions::read(&request)?, |ui, excerpt| {
        ui.line(format_args!("session {}", session_line(ui, &excerpt.session)));
        for message in &excerpt.messages {
            let is_marked =
                excerpt.messages.len() > 1 && excerpt.anchor == Some(message.message_id);
            ui.line("");
            print_message(ui, message, if is_marked { "  <--" } else { "" });
        }
        if let Some(next) = excerpt.next_offset {
            ui.notice(format!("there is more; add `--offset {next}`"));
        }
    });
    Ok(Exit::Done)
}
