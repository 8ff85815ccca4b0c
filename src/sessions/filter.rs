//! Narrowing a search or a listing.

use std::path::Path;

use jiff::Timestamp;
use rusqlite::params_from_iter;

use super::message::Role;
use super::store::{SessionRow, Store, Stored};
use crate::error::{Error, Result};
use crate::git;
use crate::support::dates;
use crate::support::step::Step;
use crate::support::text::excerpt;

/// Something that a message is marked with. Its name is also its column in the store.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Branch,
    Agent,
    Skill,
    Tool,
    Role,
    Model,
}

impl Label {
    pub const ALL: [Self; 6] =
        [Self::Branch, Self::Agent, Self::Skill, Self::Tool, Self::Role, Self::Model];

    pub fn name(self) -> &'static str {
        ["branch", "agent", "skill", "tool", "role", "model"][self as usize]
    }

    /// Harnesses differ in the case of their tools' names, so labels match in any.
    pub(super) fn term(self, value: &str) -> String {
        let mut term = String::with_capacity(value.len() + 1);
        term.push(char::from(b'0' + self as u8));
        term.push_str(value);
        term.make_ascii_lowercase();
        term
    }

    pub(super) fn terms_of(message: &Stored) -> impl Iterator<Item = String> {
        let values = [
            &message.branch,
            &message.agent,
            &message.skill,
            &message.tool,
            message.role.name(),
            &message.model,
        ];
        Self::ALL
            .into_iter()
            .zip(values)
            .filter(|(_, value)| !value.is_empty())
            .map(|(label, value)| label.term(value))
    }
}

/// A filter as a caller states it.
#[derive(Debug, Default)]
pub struct Wishes<'a> {
    pub project: Option<&'a str>,
    pub all_projects: bool,
    pub source: Option<&'a str>,
    pub session: Option<&'a str>,
    pub labels: Vec<(Label, String)>,
    pub since: Option<&'a str>,
    pub until: Option<&'a str>,
}

#[derive(Debug)]
pub struct Filter {
    /// The project that it is limited to, for saying so.
    pub project: Option<String>,
    /// `None` for all.
    pub(super) sessions: Option<Vec<SessionRow>>,
    pub(super) labels: Vec<(Label, String)>,
    pub(super) since: i64,
    pub(super) until: i64,
}

impl Store {
    /// Without a project or a session among the wishes, the filter keeps to the repository of `current_dir`.
    pub fn filter(&self, wishes: Wishes<'_>, current_dir: &Path, now: Timestamp) -> Result<Filter> {
        if let Some((_, role)) = wishes.labels.iter().find(|(label, _)| *label == Label::Role)
            && !Role::NAMES.contains(&role.to_lowercase().as_str())
        {
            return Err(Error::input(format!("`{}` is not a role", excerpt(role, 40)))
                .with_hint(format!("use one of {}", Role::NAMES.join(", "))));
        }
        let here = (!wishes.all_projects && wishes.session.is_none())
            .then(|| git::project_of(current_dir))
            .flatten();
        let (project, mut sessions) = match (wishes.project, here) {
            (Some(given), _) => {
                (Some(given.to_owned()), Some(self.sessions_like(given, current_dir)?))
            }
            (None, Some(top)) => (Some(top.display().to_string()), Some(self.sessions_of(&top)?)),
            (None, None) => (None, None),
        };
        let mut narrow = |to: Vec<SessionRow>| match &mut sessions {
            Some(sessions) => sessions.retain(|session| to.binary_search(session).is_ok()),
            None => sessions = Some(to),
        };
        if let Some(source) = wishes.source {
            narrow(self.sessions_from(source)?);
        }
        if let Some(name) = wishes.session {
            narrow(vec![self.find_session(name)?]);
        }
        let since = wishes.since.map(|date| dates::start(date, now)).transpose()?;
        let until = wishes.until.map(|date| dates::moment(date, now)).transpose()?;
        Ok(Filter {
            project,
            sessions,
            labels: wishes.labels,
            since: since.map_or(i64::MIN, Timestamp::as_millisecond),
            until: until.map_or(i64::MAX, Timestamp::as_millisecond),
        })
    }

    pub(super) fn sessions_where(
        &self,
        condition: &str,
        values: &[&str],
    ) -> Result<Vec<SessionRow>> {
        let sql = format!("SELECT row FROM sessions WHERE {condition} ORDER BY row");
        self.rows(&sql, params_from_iter(values), |row| row.get(0).map(SessionRow))
    }

    /// The sessions that ran in any worktree of the repository.
    pub fn sessions_of(&self, top: &Path) -> Result<Vec<SessionRow>> {
        let top = top.display().to_string();
        self.sessions_where("project IN (?, ?)", &[&top, &hashed_project(&git::hash_of_path(&top))])
    }

    /// The sessions of a repository, of all below a directory, or of the projects with that name.
    fn sessions_like(&self, given: &str, current_dir: &Path) -> Result<Vec<SessionRow>> {
        let path = current_dir.join(given);
        if let Some(top) = git::project_of(&path).filter(|_| path.exists()) {
            return self.sessions_of(&top);
        }
        let path = path.canonicalize().unwrap_or(path);
        let projects: Vec<(i64, String)> =
            self.rows("SELECT row, project FROM sessions ORDER BY row", [], |row| {
                Ok((row.get(0)?, row.get(1)?))
            })?;
        let is_meant = |project: &Path| project.starts_with(&path) || project.ends_with(given);
        Ok(projects
            .iter()
            .filter(|(_, project)| is_meant(Path::new(project)))
            .map(|(row, _)| SessionRow(*row))
            .collect())
    }

    fn sessions_from(&self, source: &str) -> Result<Vec<SessionRow>> {
        let known = super::sources::named(source);
        let sessions = self.sessions_where(
            "source = lower(?)",
            &[known.as_ref().map_or(source, |known| known.name)],
        )?;
        if sessions.is_empty() { known.map(|_| sessions) } else { Ok(sessions) }
    }

    /// The sessions with exactly this id, from any source.
    pub fn sessions_named(&self, id: &str) -> Result<Vec<SessionRow>> {
        self.sessions_where("id = ?", &[id])
    }

    /// By its id, the start of its id, or `SOURCE:ID`.
    pub fn find_session(&self, name: &str) -> Result<SessionRow> {
        let mut found = self.sessions_named(name)?;
        for condition in [
            "source || ':' || id = ?1",
            "messages > 0 AND ?1 != '' AND substr(id, 1, length(?1)) = ?1",
        ] {
            if found.is_empty() {
                found = self.sessions_where(condition, &[name])?;
            }
        }
        match found[..] {
            [only] => Ok(only),
            [] => Err(Error::not_found(format!(
                "no stored session has the id `{}`",
                excerpt(name, 80)
            ))
            .with_steps(
                "{} lists them, after {}",
                [
                    Step::Run("sessions list --all-projects".into()),
                    Step::Run("sessions index".into()),
                ],
            )),
            _ => {
                let name_of = |row: &SessionRow| {
                    self.session(*row).map(|one| format!("{}:{}", one.source, one.session_id))
                };
                let names = found.iter().take(5).map(name_of).collect::<Result<Vec<_>>>()?;
                Err(Error::input(format!("`{}` names {} sessions", excerpt(name, 80), found.len()))
                    .with_hint(format!("give one in full, such as {}", names.join(", "))))
            }
        }
    }
}

/// What stands for a project of which a harness has kept only the SHA-256 of its path.
pub(super) fn hashed_project(hash: &str) -> String {
    format!("sha256:{hash}")
}

impl Filter {
    /// A condition on the table of messages, and its values.
    pub(super) fn message_condition(&self) -> (String, Vec<&str>) {
        let labels: String = self
            .labels
            .iter()
            .map(|(label, _)| format!(" AND {} = ? COLLATE NOCASE", label.name()))
            .collect();
        let condition =
            format!("NOT rewound AND time BETWEEN {} AND {}{labels}", self.since, self.until);
        (condition, self.labels.iter().map(|(_, value)| value.as_str()).collect())
    }

    /// A condition on a column of session rows.
    pub(super) fn session_condition(&self, column: &str) -> String {
        let Some(sessions) = &self.sessions else { return "1".to_owned() };
        format!(
            "{column} IN ({})",
            sessions.iter().map(|session| session.0.to_string()).collect::<Vec<_>>().join(",")
        )
    }
}
