//! A repository, a caller and a clock: what every operation starts from.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::Change;
use crate::code::anchors::{Checker, Code, paths};
use crate::error::Result;
use crate::git::{Color, Commit, Git};
use crate::model::caller::Caller;
use crate::model::{Actor, Byline, CodeVersion, Event, Stamp, Tier};
use crate::secrets;
use crate::store::refs::{self, MemoryRef};
use crate::store::{Message, View};
use crate::support::dates;

pub struct Memory {
    pub git: Git,
    pub caller: Caller,
    pub now: Timestamp,
    /// Where the caller's relative paths start.
    pub current_dir: PathBuf,
    /// Work changes out, and write none.
    pub dry_run: bool,
    pub store: Store,
    /// The project that a personal store is about.
    pub(super) project: Option<Git>,
    /// The folder of an empty store, which stands in for a personal one until that is made.
    pub(super) stand_in: Option<tempfile::TempDir>,
    stamp: OnceCell<Stamp>,
}

/// Whose notes a memory holds.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Store {
    /// The team's, in the project's own repository.
    #[default]
    Project,
    /// One person's, about one project.
    Personal,
    /// The user's own, for knowledge that belongs to no project.
    Global,
}

/// Which memory a read sees. The default is the caller's own view of today.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    pub agent: Option<String>,
    pub all_agents: bool,
    pub rev: Option<String>,
    pub as_of: Option<String>,
    /// Only what was true on this date, by the claims' own dates.
    pub valid_at: Option<String>,
    pub without_derived: bool,
}

impl Scope {
    pub fn of_agent(agent: Option<&str>) -> Self {
        Self { agent: agent.map(str::to_owned), ..Self::default() }
    }

    /// Main with one agent's ref, or else with every agent's.
    pub fn of_agent_or_all(agent: Option<&str>) -> Self {
        Self { all_agents: agent.is_none(), ..Self::of_agent(agent) }
    }

    pub fn everyone() -> Self {
        Self { all_agents: true, ..Self::default() }
    }
}

impl Memory {
    pub fn new(git: Git, caller: Caller, now: Timestamp, current_dir: PathBuf) -> Self {
        Self {
            git,
            caller,
            now,
            current_dir,
            dry_run: false,
            store: Store::Project,
            project: None,
            stand_in: None,
            stamp: OnceCell::new(),
        }
    }

    /// From now on, paths start at the top of the work tree.
    pub fn go_to_top(&mut self) {
        if let Some(top) = self.git.work_tree() {
            self.current_dir = top.to_owned();
        }
    }

    /// The same, with the repository's configuration read again.
    pub fn reopened(&self) -> Result<Self> {
        if let Some(project) = &self.project {
            return self.with_git(project.reopen()?).into_personal();
        }
        Ok(Self { store: self.store, ..self.with_git(self.git.reopen()?) })
    }

    /// The same caller and clock, in a project's repository.
    pub(super) fn with_git(&self, git: Git) -> Self {
        let memory = Self::new(git, self.caller.clone(), self.now, self.current_dir.clone());
        Self { dry_run: self.dry_run, ..memory }
    }

    pub fn is_global(&self) -> bool {
        self.store == Store::Global
    }

    pub fn is_personal(&self) -> bool {
        self.store == Store::Personal
    }

    /// The repository with the code, the settings and the user's name. Memory is always in `git`.
    pub fn project_git(&self) -> &Git {
        self.project.as_ref().unwrap_or(&self.git)
    }

    /// Where stored paths start. Without a work tree, that is the current directory.
    pub fn top(&self) -> &Path {
        self.project_git().work_tree().unwrap_or(&self.current_dir)
    }

    /// A path as the caller would type it.
    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.current_dir).unwrap_or(path).display().to_string()
    }

    /// Creates main if it is not there.
    pub fn start_main(&self) -> Result<Change> {
        let (committed, ()) = self.transact(&MemoryRef::Main, &[], |transaction| {
            transaction.ensure_started()?;
            Ok((Message::new("Start the memory"), ()))
        })?;
        Ok(Change::new(committed, &self.checker()))
    }

    /// The one ref that the caller writes.
    pub fn own_ref(&self) -> MemoryRef {
        match self.caller.agent() {
            Some(agent) if !self.is_personal() => MemoryRef::Agent(agent.name.clone()),
            _ => MemoryRef::Main,
        }
    }

    fn agent_name(&self) -> Option<String> {
        self.caller.agent().map(|agent| agent.name.clone())
    }

    /// The agents' refs that a scope lays over its base.
    pub fn agent_refs(&self, scope: &Scope) -> Result<Vec<MemoryRef>> {
        if self.is_personal() {
            return Ok(Vec::new());
        }
        let own = self.agent_name();
        let names = if scope.all_agents {
            refs::agent_names(&self.git)?
        } else {
            match &scope.agent {
                Some(name) if own.as_ref() != Some(name) => {
                    vec![refs::require_agent(&self.git, name)?]
                }
                None if scope.rev.is_some() => Vec::new(),
                _ => own.into_iter().collect(),
            }
        };
        Ok(names.into_iter().map(MemoryRef::Agent).collect())
    }

    pub fn view(&self, scope: &Scope) -> Result<View<'_>> {
        let moment =
            scope.as_of.as_deref().map(|date| dates::moment(date, self.now)).transpose()?;
        let base = match &scope.rev {
            Some(revision) => Some(refs::resolve(&self.git, revision, &self.own_ref())?),
            None => MemoryRef::Main.tip(&self.git)?,
        };
        let mut layers = Vec::new();
        for refname in self.agent_refs(scope)? {
            layers.extend(self.rewind(refname.tip(&self.git)?, moment)?);
        }
        Ok(View::new(&self.git, self.rewind(base, moment)?, layers))
    }

    /// What the ref held at that moment, going by its first parents.
    fn rewind(
        &self,
        mut commit: Option<Commit>,
        moment: Option<Timestamp>,
    ) -> Result<Option<Commit>> {
        let Some(moment) = moment else { return Ok(commit) };
        while let Some(later) = &commit
            && later.committer.time > moment
        {
            commit = self.git.parents(later)?.into_iter().next();
        }
        Ok(commit)
    }

    /// Judges claims against the work tree, today.
    pub fn checker(&self) -> Checker<'_> {
        self.checker_of(Code::current(self.project_git()))
    }

    pub fn checker_of<'a>(&self, code: Code<'a>) -> Checker<'a> {
        Checker::new(code, self.now).for_reader(self.agent_name())
    }

    /// Judges claims against the work tree, on the scope's date and for its agent.
    pub fn checker_for(&self, scope: &Scope) -> Result<Checker<'_>> {
        let date = scope.valid_at.as_deref().or(scope.as_of.as_deref());
        let now = match date {
            Some(date) => dates::moment(date, self.now)?,
            None => self.now,
        };
        let named = match &scope.agent {
            Some(name) => refs::find_agent(&self.git, name)?,
            None => None,
        };
        let agent = named.or_else(|| self.agent_name());
        Ok(Checker::new(Code::current(self.project_git()), now).for_reader(agent))
    }

    pub fn valid_at(&self, scope: &Scope) -> Result<Option<Timestamp>> {
        scope.valid_at.as_deref().map(|date| dates::moment(date, self.now)).transpose()
    }

    /// The stored form of a path that the caller gave.
    pub fn stored_path(&self, given: &str) -> Result<String> {
        paths::to_stored(self.top(), &self.current_dir, given)
    }

    /// The tier of the caller's bare word. `told` says that an agent has it from its user.
    pub fn tier_of_word(&self, told: bool) -> Tier {
        match self.caller.agent() {
            None => Tier::APPROVED,
            Some(_) if told => Tier::TOLD,
            Some(_) => Tier::INFERRED,
        }
    }

    /// The colour that git's settings ask for.
    pub fn color(&self) -> Option<Color> {
        self.project_git().settings().color
    }

    /// The pager to start. With `pager.lore` set, git has started it already or been told not to.
    pub fn pager(&self) -> Option<String> {
        if self.project_git().config("pager.lore").is_some() {
            return None;
        }
        self.project_git().pager().filter(|pager| !pager.is_empty() && pager != "cat")
    }

    pub fn model_command(&self) -> Option<&str> {
        self.project_git().settings().model_command.as_deref()
    }

    pub fn editor(&self) -> Option<String> {
        self.project_git().editor()
    }

    /// A new event of the caller's.
    pub fn event<B>(&self, body: B) -> Result<Event<B>> {
        Ok(self.stamp()?.saying(body))
    }

    /// Who is acting, when, and on what code.
    pub fn stamp(&self) -> Result<&Stamp> {
        if let Some(stamp) = self.stamp.get() {
            return Ok(stamp);
        }
        let (author, _) = self.project_git().identity()?;
        let agent = self.caller.agent();
        let writer = Byline {
            by: Some(if agent.is_some() { Actor::Agent } else { Actor::Person }),
            author: Some(author.to_string()),
            agent: agent.map(|agent| agent.name.clone()),
            session: agent.map(|agent| agent.session.clone()),
            time: Some(dates::format(author.time)),
        };
        let code = CodeVersion {
            branch: self.project_git().current_branch().filter(|branch| secrets::is_clean(branch)),
            commit: self.project_git().try_head()?.map(|head| head.to_string()),
            base: None,
        };
        Ok(self.stamp.get_or_init(|| Stamp { code, ..Stamp::new(writer, ()) }))
    }
}
