//! Narrowing a search or a listing.

use std::path::Path;

use rusqlite::params_from_iter;

use super::store::{SessionRow, Store, Stored};
use crate::error::{Error, Result};
use crate::git;
use crate::harness;
use crate::harness::transcript::SECOND_HAND;
use crate::step::Step;
use crate::support::files::RealPath;
use crate::support::text::excerpt;

/// How many sessions are offered for a name that fits several.
const MOST_SUGGESTIONS: usize = 5;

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
        match self {
            Self::Branch => "branch",
            Self::Agent => "agent",
            Self::Skill => "skill",
            Self::Tool => "tool",
            Self::Role => "role",
            Self::Model => "model",
        }
    }

    /// Harnesses differ in the case of their tools' names, so labels match in any.
    pub(super) fn term(self, value: &str) -> String {
        let mut term = String::with_capacity(value.len() + 1);
        // A digit in front tells the labels apart, which share one field of the index.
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

#[derive(Debug)]
pub struct Filter {
    /// The project that it is limited to, for saying so.
    pub project: Option<String>,
    /// `None` for all.
    pub sessions: Option<Vec<SessionRow>>,
    pub labels: Vec<(Label, String)>,
    pub since: i64,
    pub until: i64,
}

impl Store {
    pub(super) fn sessions_where(
        &self,
        condition: &str,
        values: &[&str],
    ) -> Result<Vec<SessionRow>> {
        let sql = format!("SELECT row FROM sessions WHERE {condition} ORDER BY row");
        self.column(&sql, params_from_iter(values))
    }

    /// The sessions of a repository, of all below a directory, or of the projects with that name.
    pub fn sessions_like(&self, given: &str, current_dir: &Path) -> Result<Vec<SessionRow>> {
        let path = current_dir.join(given);
        if let Some(top) = git::project_of(&path)
            && path.exists()
        {
            return self.sessions_of(&top);
        }
        // A project may have gone from the disk.
        let path = path.real_path().unwrap_or(path);
        let sql = "SELECT row, project FROM sessions ORDER BY row";
        let mut all: Vec<(SessionRow, String)> = self.rows(sql, [], |row| row.try_into())?;
        all.retain(|(_, project)| {
            Path::new(project).starts_with(&path) || Path::new(project).ends_with(given)
        });
        Ok(all.into_iter().map(|(row, _)| row).collect())
    }

    pub fn sessions_from(&self, source: &str) -> Result<Vec<SessionRow>> {
        let known = harness::source_named(source);
        let name = known.as_ref().map_or(source, |known| known.name);
        let condition =
            "source = lower(?1) OR ?1 = ?2 AND row IN (SELECT session FROM second_hand)";
        let sessions = self.sessions_where(condition, &[name, SECOND_HAND])?;
        // Pushed sessions may have any source, so a name is wrong only if no session has it.
        if sessions.is_empty() {
            known?;
        }
        Ok(sessions)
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
        let name = excerpt(name, 80);
        match found[..] {
            [only] => Ok(only),
            [] => Err(Error::not_found(format!("no stored session has the id `{name}`"))
                .with_steps(
                    "{} lists them, after {}",
                    [
                        Step::Run("sessions list --all-projects".into()),
                        Step::Run("sessions index".into()),
                    ],
                )),
            _ => {
                let mut names = Vec::new();
                for row in found.iter().take(MOST_SUGGESTIONS) {
                    let session = self.session(*row)?;
                    names.push(format!("{}:{}", session.source, session.session_id));
                }
                Err(Error::input(format!("`{name}` names {} sessions", found.len()))
                    .with_hint(format!("give one in full, such as {}", names.join(", "))))
            }
        }
    }
}

impl Filter {
    /// A condition on the table of messages, and its values.
    pub(super) fn message_condition(&self) -> (String, Vec<&str>) {
        let mut condition =
            format!("NOT rewound AND time BETWEEN {} AND {}", self.since, self.until);
        let mut values = Vec::new();
        for (label, value) in &self.labels {
            condition.push_str(&format!(" AND {} = ? COLLATE NOCASE", label.name()));
            values.push(value.as_str());
        }
        (condition, values)
    }

    /// A condition on a column of session rows.
    pub(super) fn session_condition(&self, column: &str) -> String {
        let Some(sessions) = &self.sessions else { return "1".to_owned() };
        format!("{column} IN ({})", SessionRow::sql_list(sessions))
    }
}
