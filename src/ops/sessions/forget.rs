//! Forgetting sessions on request, and when they have been kept for long enough.

use jiff::Timestamp;

use crate::error::{Error, IoContext, Result};
use crate::git;
use crate::ops::usage::feedback;
use crate::sessions::forget::Forgotten;
use crate::sessions::{SessionRow, Store};
use crate::support::dates;
use crate::support::text::excerpt;

const MILLISECONDS_PER_DAY: i64 = 86_400_000;

#[derive(clap::Args)]
pub struct ForgetRequest {
    /// The session's id, or the start of it
    #[arg(required_unless_present_any = ["project", "older_than"])]
    #[arg(conflicts_with_all = ["project", "older_than"])]
    session: Option<String>,
    /// The sessions of a repository, of all below a directory, or of the projects with a name
    #[arg(long, value_name = "PATH|NAME")]
    project: Option<String>,
    /// The sessions that ended before then, in any project unless one is given: 90d, 2026-03-31
    #[arg(long, value_name = "AGE|DATE")]
    older_than: Option<String>,
    /// Show what would be removed, and remove nothing
    #[arg(long)]
    pub dry_run: bool,
}

pub fn forget(request: &ForgetRequest) -> Result<Forgotten> {
    let store = Store::open_to_change()?;
    let now = Timestamp::now();
    let rows = request.select(&store, now)?;
    let mut forgotten = store.to_forget(&rows)?;
    if request.session.is_some()
        && let [only] = &rows[..]
    {
        forgotten.session = Some(store.session(*only)?);
    }
    if !request.dry_run && !rows.is_empty() {
        // The log goes first: once a session is gone, nothing says which reads were its own.
        feedback::forget_reads(&store, &rows, now)?;
        store.forget(&rows)?;
    }
    Ok(forgotten)
}

impl ForgetRequest {
    fn select(&self, store: &Store, now: Timestamp) -> Result<Vec<SessionRow>> {
        if let Some(name) = &self.session {
            return Ok(vec![store.find_session(name)?]);
        }
        let old = match &self.older_than {
            Some(age) => Some(store.sessions_before(dates::start(age, now)?.as_millisecond())?),
            None => None,
        };
        let Some(project) = &self.project else { return Ok(old.unwrap_or_default()) };
        let mut rows = of_project(store, project)?;
        if let Some(old) = old {
            rows.retain(|row| old.binary_search(row).is_ok());
        }
        Ok(rows)
    }
}

/// A search takes a folder in a repository for the repository. Here that would erase too much.
fn of_project(store: &Store, given: &str) -> Result<Vec<SessionRow>> {
    let here = std::env::current_dir().doing(|| "find the current directory".into())?;
    let path = here.join(given);
    let is_inside =
        path.exists() && !path.join(".git").exists() && git::project_of(&path).is_some();
    if given.trim().is_empty() || (given != "." && is_inside) {
        return Err(Error::input(format!("`{}` is not a project", excerpt(given, 80)))
            .with_hint("give the top folder of the repository, or `.` for the current one"));
    }
    store.sessions_like(given, &here)
}

/// How long the user keeps sessions. It is read before anything is stored.
#[derive(Clone, Copy)]
pub(super) struct Retention(Option<u32>);

impl Retention {
    pub fn read() -> Result<Self> {
        git::days_to_keep_sessions().map(Self)
    }

    /// Gives the number of sessions that were erased.
    pub fn apply(self, store: &Store, now: Timestamp) -> Result<usize> {
        let Some(days) = self.0 else { return Ok(0) };
        store.expire(now.as_millisecond() - i64::from(days) * MILLISECONDS_PER_DAY)
    }
}
