//! Which messages a search or a listing is about.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Error, IoContext, Result};
use crate::git;
use crate::sessions::filter::{Filter, Label};
use crate::sessions::{Role, SessionRow, Store};
use crate::support::dates;
use crate::support::text::excerpt;

// Doc comments describe a field to an agent, and `help` to a person.
#[derive(Default, Deserialize, JsonSchema, clap::Args)]
#[serde(default)]
#[command(next_help_heading = "Which messages")]
pub struct FilterRequest {
    #[arg(long, value_name = "PATH|NAME", conflicts_with = "all_projects")]
    #[arg(
        help = "A repository, a directory or a project's name; by default, the current repository"
    )]
    pub project: Option<String>,
    #[arg(long, help = "Look beyond the current repository")]
    pub all_projects: bool,
    /// Harness
    #[arg(long, value_name = "S", help = "The harness, such as claude-code")]
    pub source: Option<String>,
    #[arg(long, value_name = "ID", help = "A session's id, or the start of it")]
    pub session: Option<String>,
    #[arg(long, value_name = "NAME", help = "The git branch")]
    pub branch: Option<String>,
    #[arg(long, value_name = "NAME", help = "A subagent's id, or an agent's name")]
    pub agent: Option<String>,
    #[arg(long, value_name = "NAME", help = "The skill in use")]
    pub skill: Option<String>,
    #[arg(long, value_name = "NAME", help = "Calls of this tool, and their output")]
    pub tool: Option<String>,
    #[schemars(extend("enum" = Role::NAMES))]
    #[arg(long, value_parser = Role::NAMES, ignore_case = true)]
    #[arg(help = "Who spoke; `tool` is a tool's output")]
    pub role: Option<String>,
    #[arg(long, value_name = "NAME", help = "The model")]
    pub model: Option<String>,
    /// A date, or 7d
    #[arg(long, value_name = "DATE", help = "From then on: 2026-03-31, 2026-03-31T12:00:00Z, 7d")]
    pub since: Option<String>,
    #[arg(long, value_name = "DATE", help = "Up to and including then")]
    pub until: Option<String>,
}

impl FilterRequest {
    /// Without a project or a session, the filter keeps to the current repository.
    pub(super) fn resolve(self, store: &Store) -> Result<Filter> {
        if let Some(role) = &self.role
            && !Role::NAMES.contains(&role.to_lowercase().as_str())
        {
            return Err(Error::input(format!("`{}` is not a role", excerpt(role, 40)))
                .with_hint(format!("use one of {}", Role::NAMES.join(", "))));
        }
        let here = std::env::current_dir().doing(|| "find the current directory".into())?;
        let mut project = self.project;
        let mut sessions = None;
        if let Some(given) = &project {
            sessions = Some(store.sessions_like(given, &here)?);
        } else if !self.all_projects
            && self.session.is_none()
            && let Some(top) = git::project_of(&here)
        {
            sessions = Some(store.sessions_of(&top)?);
            project = Some(top.display().to_string());
        }
        let mut narrow = |to: Vec<SessionRow>| match &mut sessions {
            Some(sessions) => sessions.retain(|session| to.binary_search(session).is_ok()),
            None => sessions = Some(to),
        };
        if let Some(source) = &self.source {
            narrow(store.sessions_from(source)?);
        }
        if let Some(name) = &self.session {
            narrow(vec![store.find_session(name)?]);
        }
        let now = Timestamp::now();
        let since = self.since.map(|date| dates::start(&date, now)).transpose()?;
        let until = self.until.map(|date| dates::moment(&date, now)).transpose()?;
        let values = [self.branch, self.agent, self.skill, self.tool, self.role, self.model];
        let mut labels = Vec::new();
        for (label, wanted) in Label::ALL.into_iter().zip(values) {
            if let Some(wanted) = wanted {
                labels.push((label, wanted));
            }
        }
        Ok(Filter {
            project,
            sessions,
            labels,
            since: since.map_or(i64::MIN, Timestamp::as_millisecond),
            until: until.map_or(i64::MAX, Timestamp::as_millisecond),
        })
    }
}
