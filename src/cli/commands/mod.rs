//! One file for each command: its arguments, and a `run` that calls the library and reports.

macro_rules! commands {
    ($($variant:ident => $module:ident),+ $(,)?) => {
        #[derive(clap::Subcommand)]
        pub(super) enum Command {
            $($variant($module::Args),)+
        }

        impl Command {
            pub(super) fn run(self, ui: &mut Terminal) -> Result<Exit> {
                match self {
                    $(Self::$variant(args) => $module::run(ui, args),)+
                }

            }
        }
    };
}

mod advice;
mod allow;
mod approve;
mod audit;
mod blame;
mod context;
mod curate;
mod deinit;
mod diff;
mod digest;
mod doctor;
mod edit;
mod embeddings;
mod evolve;
mod export;
mod export_jsonl;
mod fetch;
mod fsck;
mod gc;
mod hook;
mod import;
mod import_from;
mod ingest;
mod init;
mod install_help;
mod jobs;
mod judge;
mod list;
mod log;
mod mcp;
mod merge;
mod merge_file;
mod ontology;
mod policy;
mod pre_push;
mod promote;
mod propose;
mod purge;
mod rename;
mod resolve;
mod retract;
mod retro;
mod revert;
mod review;
mod search;
mod sessions;
mod setup;
mod show;
mod stats;
mod status;
mod supersede;
mod sync;
mod talk;
mod tasks;
mod ui;
mod verify;
mod wanted;
mod work;
mod write;

use super::Exit;
use super::terminal::Terminal;
use crate::error::Result;

/// What nearly every command file needs.
mod prelude {
    pub(in crate::cli::commands) use crate::cli::args::{
        DryRun, FilterArgs, QueryArgs, ScopeArgs, Text, optional_text, owned_text,
    };
    pub(in crate::cli::commands) use crate::cli::terminal::{self, Terminal};
    pub(in crate::cli::commands) use crate::cli::{Exit, open, render, require_teams_memory};
    pub(in crate::cli::commands) use crate::error::Result;
}

/// Also lets one command be defined alone, since defining all of them takes as long as a search.
macro_rules! top_commands {
    ($($variant:ident => $module:ident),+ $(,)?) => {
        commands! { $($variant => $module),+ }

        pub(super) fn definition(name: &str) -> Option<clap::Command> {
            $(if name == stringify!($module).replace('_', "-") {
                return Some(<$module::Args as clap::Args>::augment_args(clap::Command::new(name.to_owned())));
            })+
            None
        }
    };
}

top_commands! {
    Init => init,
    Setup => setup,
    Write => write,
    Ingest => ingest,
    Supersede => supersede,
    Edit => edit,
    Rename => rename,
    Retract => retract,
    Approve => approve,
    Review => review,
    Ui => ui,
    Search => search,
    Context => context,
    List => list,
    Show => show,
    Status => status,
    Audit => audit,
    Curate => curate,
    Judge => judge,
    Retro => retro,
    Evolve => evolve,
    Verify => verify,
    Blame => blame,
    Talk => talk,
    Work => work,
    Wanted => wanted,
    Stats => stats,
    Digest => digest,
    Sessions => sessions,
    Log => log,
    Diff => diff,
    Merge => merge,
    Promote => promote,
    Resolve => resolve,
    Revert => revert,
    Sync => sync,
    Fetch => fetch,
    Export => export,
    Import => import,
    Propose => propose,
    Mcp => mcp,
    Embeddings => embeddings,
    Policy => policy,
    Ontology => ontology,
    Allow => allow,
    Gc => gc,
    Fsck => fsck,
    Doctor => doctor,
    Purge => purge,
    Deinit => deinit,
    Hook => hook,
    PrePush => pre_push,
    MergeFile => merge_file,
    InstallHelp => install_help,
}

impl Command {
    /// Whether a job's model may run it: it only reads, or decides for itself, or is git's to run.
    pub fn is_open_to_jobs(&self) -> bool {
        matches!(
            self,
            Self::Search(_)
                | Self::Context(_)
                | Self::List(_)
                | Self::Show(_)
                | Self::Status(_)
                | Self::Blame(_)
                | Self::Log(_)
                | Self::Diff(_)
                | Self::Mcp(_)
                | Self::Hook(_)
                | Self::PrePush(_)
                | Self::MergeFile(_)
        )
    }

    /// Whether `--personal` goes with it. A new command is left out until it is listed here.
    pub fn takes_personal(&self) -> bool {
        matches!(
            self,
            Self::Write(_)
                | Self::Supersede(_)
                | Self::Edit(_)
                | Self::Rename(_)
                | Self::Retract(_)
                | Self::Approve(_)
                | Self::Review(_)
                | Self::Search(_)
                | Self::Context(_)
                | Self::List(_)
                | Self::Show(_)
                | Self::Status(_)
                | Self::Verify(_)
                | Self::Blame(_)
                | Self::Talk(_)
                | Self::Log(_)
                | Self::Diff(_)
                | Self::Revert(_)
                | Self::Resolve(_)
                | Self::Export(_)
                | Self::Import(_)
                | Self::Embeddings(_)
                | Self::Ontology(_)
                | Self::Gc(_)
                | Self::Fsck(_)
                | Self::Doctor(_)
                | Self::Purge(_)
        )
    }

    /// The MCP tool that makes the same change.
    pub fn tool(&self) -> Option<&'static str> {
        Some(match self {
            Self::Write(_) | Self::Supersede(_) => "memory_write",
            Self::Work(_) => "memory_work",
            Self::Curate(_) | Self::Judge(_) => "memory_job",
            Self::Edit(_) | Self::Rename(_) => "memory_edit",
            Self::Retract(_) => "memory_retract",
            Self::Verify(_) => "memory_verify",
            Self::Talk(_) => "memory_talk",
            _ => return None,
        })
    }
}
