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
use crate::error::IoContext;
use crate::git::Git;
use crate::sessions::browse::{Excerpt, MessageReport, SessionReport};
use crate::sessions::filter::{Filter, Label, Wishes};
use crate::sessions::{Kind, Store};
use crate::support::text::{count, one_line};

/// Index and search the transcripts of every coding agent on this machine
///
/// The text is copied into a store in your data directory, so it outlives the harness's own files. It never
/// enters a git ref.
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

pub fn run(ui: &mut Ui, args: Args) -> Result<Exit> {
    args.command.run(ui)
}

#[derive(clap::Args)]
#[command(next_help_heading = "Which messages")]
struct FilterArgs {
    /// A repository, a directory or a project's name; by default, the current repository
    #[arg(long, value_name = "PATH|NAME", conflicts_with = "all_projects")]
    project: Option<String>,
    /// Look beyond the current repository
    #[arg(long)]
    all_projects: bool,
    /// The harness, such as claude-code
    #[arg(long, value_name = "S")]
    source: Option<String>,
    /// A session's id, or the start of it
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The git branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// A subagent's id, or an agent's name
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The skill in use
    #[arg(long, value_name = "NAME")]
    skill: Option<String>,
    /// Calls of this tool, and their output
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Who spoke; `tool` is a tool's output
    #[arg(long, value_parser = crate::sessions::Role::NAMES, ignore_case = true)]
    role: Option<String>,
    /// The model
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// From then on: 2026-03-31, 2026-03-31T12:00:00Z, 7d
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Up to and including then
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
}

impl FilterArgs {
    fn resolve(self, store: &Store) -> Result<Filter> {
        let values = [self.branch, self.agent, self.skill, self.tool, self.role, self.model];
        let wishes = Wishes {
            project: self.project.as_deref(),
            all_projects: self.all_projects,
            source: self.source.as_deref(),
            session: self.session.as_deref(),
            labels: Label::ALL
                .into_iter()
                .zip(values)
                .filter_map(|(label, value)| Some((label, value?)))
                .collect(),
            since: self.since.as_deref(),
            until: self.until.as_deref(),
        };
        let current_dir = std::env::current_dir().doing(|| "find the current directory".into())?;
        store.filter(wishes, &current_dir, jiff::Timestamp::now())
    }
}

/// Opens the store for a command that prints from it, inside a repository or not.
fn open_to_read(ui: &mut Ui) -> Result<Store> {
    if let Some(git) = (!ui.json).then(Git::around_here).flatten() {
        ui.follow_config(&git);
        ui.page(&git);
    } else {
        ui.follow_terminal(None);
    }
    Store::open_or_empty()
}

fn explain_nothing(ui: &mut Ui, store: &Store, project: Option<&str>) {
    ui.notice(match project {
        _ if store.is_stand_in() => {
            "no session is stored yet; run `git lore sessions index`".to_owned()
        }
        Some(project) => format!("nothing matches in {project}; `--all-projects` looks everywhere"),
        None => "nothing matches".to_owned(),
    });
}

fn session_line(ui: &Ui, session: &SessionReport) -> String {
    format!(
        "{} {} {}, {}{}",
        ui.paint(ui::ID, one_line(&session.session_id)),
        crate::support::dates::day(&session.ended),
        one_line(&session.source),
        count(session.message_count, "message"),
        session
            .project
            .as_deref()
            .map(|project| format!(", in {}", one_line(project)))
            .unwrap_or_default()
    )
}

fn print_message(ui: &mut Ui, message: &MessageReport, aside: &str) {
    let kind = if message.kind == Kind::Text { "" } else { message.kind.name() };
    let agent =
        if message.agent.is_empty() { String::new() } else { format!("[{}]", message.agent) };
    let rewound = if message.rewound { "[rewound]" } else { "" };
    let speaker = one_line(&[message.role.name(), kind, &message.tool, &agent, rewound].join(" "));
    let id = ui.paint(ui::ID, message.message_id);
    ui.line(format_args!("{id} {} {}{aside}", message.timestamp, ui.paint(ui::STRONG, speaker)));
    render::indented(
        ui,
        "    ",
        &crate::support::text::with_line_feeds(message.text.trim_matches('\n')),
    );
    if let Some(cut) = &message.cut {
        let note =
            format!("  [characters {} to {} of {}; {}]", cut.start, cut.end, cut.length, cut.hint);
        ui.line(ui.paint(ui::FAINT, note));
    }
}

fn report_excerpt(ui: &mut Ui, excerpt: &Excerpt) -> Exit {
    ui.report(excerpt, |ui, excerpt| {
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
    Exit::Done
}
