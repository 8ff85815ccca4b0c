//! Which repository a session belongs to, also after that has moved or lost a worktree.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::store::{SessionRow, Store};
use crate::error::Result;
use crate::git::{self, Identity, Repository};
use crate::harness::transcript::{MessageSetting, hashed_project};

/// Too many repositories have these for them to tell one.
const COMMON_BRANCHES: [&str; 7] = ["", "HEAD", "main", "master", "trunk", "develop", "dev"];
const IS_UNPLACED: &str = "row NOT IN (SELECT session FROM placements)";

impl Store {
    /// The sessions that ran in any worktree or clone of the repository, wherever it was then.
    pub fn sessions_of(&self, top: &Path) -> Result<Vec<SessionRow>> {
        let path = top.display().to_string();
        let mut known = self.repositories()?;
        match Repository::open(top) {
            Some(repository) => keep_same(&mut known, &repository),
            None => known.retain(|(_, known)| known.path == path),
        }
        let rows: Vec<String> = known.iter().map(|(row, _)| row.to_string()).collect();
        let condition = format!(
            "row IN (SELECT session FROM placements WHERE repository IN ({})) \
             OR project IN (?, ?) AND {IS_UNPLACED}",
            rows.join(",")
        );
        self.sessions_where(&condition, &[&path, &hashed_project(&git::hash_of_path(&path))])
    }

    fn repositories(&self) -> Result<Vec<(i64, Identity)>> {
        let sql = "SELECT row, path, mark, known_commit, remote FROM repositories ORDER BY row";
        self.rows(sql, [], |row| {
            let (row, path, mark, commit, remote) = row.try_into()?;
            Ok((row, Identity { path, mark, commit, remote }))
        })
    }

    fn add_repository(&self, identity: &Identity) -> Result<i64> {
        let Identity { path, mark, commit, remote } = identity;
        let sql = "INSERT INTO repositories VALUES (NULL, ?, ?, ?, ?)";
        self.execute(sql, (path, mark, commit, remote))?;
        Ok(self.db.last_insert_rowid())
    }

    /// Keeps what a transcript says of a repository whose directory has gone.
    pub(super) fn place_as_told(&self, session: SessionRow, at: &MessageSetting) -> Result<()> {
        let cwd = Path::new(&at.cwd);
        let tells_nothing = at.remote.is_empty() && at.commit.is_empty();
        if tells_nothing || git::project_of(cwd).is_some() {
            return Ok(());
        }
        let path = at.cwd.clone();
        let commit = at.commit.clone();
        let remote = git::plain_remote(&at.remote, cwd);
        let sql = "SELECT row FROM repositories WHERE (path, mark, known_commit, remote) = \
            (?, '', ?, ?)";
        let row = match self.column(sql, (&path, &commit, &remote))?.pop() {
            Some(row) => row,
            None => self.add_repository(&Identity { path, commit, remote, mark: String::new() })?,
        };
        self.execute("INSERT OR IGNORE INTO placements VALUES (?, ?)", (session.0, row))
    }

    /// Notes the repository that holds `here`, and finds one for each session that has none.
    pub(super) fn place_sessions(&self, here: &Path) -> Result<()> {
        let mut placing = Placing { store: self, open: HashMap::new() };
        if let Some(top) = git::project_of(here) {
            placing.remember(&top)?;
        }
        let sql =
            format!("SELECT cwd, project, row FROM sessions WHERE cwd != '' AND {IS_UNPLACED}");
        let mut groups: BTreeMap<(String, String), Vec<SessionRow>> = BTreeMap::new();
        for (cwd, project, session) in self.rows(&sql, [], |row| row.try_into())? {
            groups.entry((cwd, project)).or_default().push(session);
        }
        let mut groups = Vec::from_iter(groups);
        // Those whose directory is there come first, since they show where repositories are.
        groups.sort_by_cached_key(|((cwd, _), _)| !Path::new(cwd).exists());
        for ((cwd, project), sessions) in groups {
            let cwd = Path::new(&cwd);
            let by_path = placing.by_path(cwd, Path::new(&project))?;
            for session in sessions {
                let found = match by_path {
                    Some(repository) => Some(repository),
                    None => placing.by_branch(cwd, session)?,
                };
                if let Some(repository) = found {
                    self.place(session, repository)?;
                }
            }
        }
        Ok(())
    }

    /// Gives the sessions and checkouts of a repository that has gone to the one that it became.
    fn hand_over(&self, old: i64, new: i64) -> Result<()> {
        for session in self.column("SELECT session FROM placements WHERE repository = ?", [old])? {
            self.place(session, new)?;
        }
        self.execute("UPDATE checkouts SET repository = ? WHERE repository = ?", [new, old])?;
        self.execute("DELETE FROM repositories WHERE row = ?", [old])
    }

    fn repository_checked_out_at(&self, path: &Path) -> Result<Option<i64>> {
        let sql = "SELECT repository FROM checkouts WHERE path = ?";
        Ok(self.column(sql, [path.display().to_string()])?.pop())
    }

    fn place(&self, session: SessionRow, repository: i64) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO placements VALUES (?, ?)", (session.0, repository))?;
        let sql = "UPDATE sessions SET project = path, assessed = 0 FROM repositories \
            WHERE sessions.row = ? AND repositories.row = ? AND project != path";
        self.execute(sql, (session.0, repository))
    }
}

struct Placing<'a> {
    store: &'a Store,
    /// The repositories that this run has looked for, with their rows.
    open: HashMap<PathBuf, Option<(i64, Repository)>>,
}

impl Placing<'_> {
    fn remember(&mut self, top: &Path) -> Result<Option<&(i64, Repository)>> {
        if !self.open.contains_key(top) {
            let opened = match Repository::open(top) {
                Some(repository) => Some((self.note(&repository)?, repository)),
                None => None,
            };
            self.open.insert(top.to_owned(), opened);
        }
        Ok(self.open.get(top).and_then(Option::as_ref))
    }

    /// Brings the repository's row up to date, and gives it the sessions of its earlier places.
    fn note(&self, repository: &Repository) -> Result<i64> {
        let store = self.store;
        let own = &repository.identity;
        let mut known = store.repositories()?;
        keep_same(&mut known, repository);
        let itself =
            known.iter().find(|(_, known)| known.path == own.path && known.mark == own.mark);
        let commit = match itself {
            Some((_, known)) if !known.commit.is_empty() => known.commit.clone(),
            _ => repository.first_commit().unwrap_or_default(),
        };
        let row = match itself {
            Some((row, _)) => *row,
            None => store.add_repository(own)?,
        };
        let sql = "UPDATE repositories SET known_commit = ?, remote = ? WHERE row = ?";
        store.execute(sql, (commit, &own.remote, row))?;
        for (other, identity) in &known {
            if *other != row && !identity.is_in_place() {
                store.hand_over(*other, row)?;
            }
        }
        let worktrees = repository.worktrees().into_iter().map(|path| path.display().to_string());
        for path in worktrees.chain([own.path.clone()]) {
            store.execute("INSERT OR REPLACE INTO checkouts VALUES (?, ?)", (path, row))?;
        }
        Ok(row)
    }

    /// `project` is what the directory belonged to when the session was first stored.
    fn by_path(&mut self, cwd: &Path, project: &Path) -> Result<Option<i64>> {
        // A checkout that has gone is nearer than any repository around its place.
        for gone in cwd.ancestors().take_while(|folder| !folder.exists()) {
            if let Some(row) = self.store.repository_checked_out_at(gone)? {
                return Ok(Some(row));
            }
        }
        let top = if project == cwd { git::project_of(cwd) } else { Some(project.to_owned()) };
        let Some(top) = top else { return Ok(None) };
        if let Some((row, _)) = self.remember(&top)? {
            return Ok(Some(*row));
        }
        self.store.repository_checked_out_at(&top)
    }

    /// Git keeps no trace of a removed worktree but its branch. That must be known to just one of
    /// the repositories that lie beside the directory, or after which it is named.
    fn by_branch(&mut self, cwd: &Path, session: SessionRow) -> Result<Option<i64>> {
        if !cwd.is_absolute() || cwd.exists() {
            return Ok(None);
        }
        let sql = "SELECT branch FROM messages WHERE session = ? \
            ORDER BY thread DESC, position DESC LIMIT 1";
        let branch: String = self.store.column(sql, [session.0])?.pop().unwrap_or_default();
        if COMMON_BRANCHES.contains(&branch.as_str()) {
            return Ok(None);
        }
        let mut found: Vec<(i64, Identity)> = Vec::new();
        for (_, known) in self.store.repositories()? {
            let top = Path::new(&known.path);
            if is_near(cwd, top)
                && let Some((row, repository)) = self.remember(top)?
                && repository.knows_branch(&branch)
                && !found.iter().any(|(_, other)| repository.is_same(other))
            {
                found.push((*row, known));
            }
        }
        match found[..] {
            [(only, _)] => Ok(Some(only)),
            _ => Ok(None),
        }
    }
}

/// A repository that was known beside another is not what became of that one.
fn keep_same(known: &mut Vec<(i64, Identity)>, repository: &Repository) {
    let own = &repository.identity.mark;
    let is_new = !known.iter().any(|(_, known)| known.mark == *own);
    known.retain(|(_, other)| {
        let never_seen_together = is_new || other.mark.is_empty();
        repository.is_same(other) || (never_seen_together && repository.may_succeed(other))
    });
}

fn is_near(cwd: &Path, top: &Path) -> bool {
    let name = top.file_name().unwrap_or_default().to_string_lossy();
    top.parent().is_some_and(|parent| cwd.starts_with(parent))
        || cwd.iter().any(|part| part.to_string_lossy().starts_with(&*name))
}
