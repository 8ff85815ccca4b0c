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
    /// This is the user's own store, and no project's.
    pub is_global: bool,
    stamp: OnceCell<Stamp>,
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
            is_global: false,
            stamp: OnceCell::new(),
        }
    }

    /// The same, with the repository's configuration read again.
    pub fn reopened(&self) -> Result<Self> {
        Ok(Self {
            dry_run: self.dry_run,
            is_global: self.is_global,
            ..Self::new(self.git.reopen()?, self.caller.clone(), self.now, self.current_dir.clone())
        })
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
        self.caller.agent().map_or(MemoryRef::Main, |agent| MemoryRef::Agent(agent.name.clone()))
    }

    fn agent_name(&self) -> Option<String> {
        self.caller.agent().map(|agent| agent.name.clone())
    }

    /// The agents' refs that a scope lays over its base.
    pub fn agent_refs(&self, scope: &Scope) -> Result<Vec<MemoryRef>> {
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
        self.checker_of(Code::current(&self.git))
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
        Ok(Checker::new(Code::current(&self.git), now).for_reader(agent))
    }

    pub fn valid_at(&self, scope: &Scope) -> Result<Option<Timestamp>> {
        scope.valid_at.as_deref().map(|date| dates::moment(date, self.now)).transpose()
    }

    /// The stored form of a path that the caller gave.
    pub fn stored_path(&self, given: &str) -> Result<String> {
        paths::to_stored(
            self.git.work_tree().unwrap_or(&self.current_dir),
            &self.current_dir,
            given,
        )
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
        self.git.settings().color
    }

    /// The pager to start. With `pager.lore` set, git has started it already or been told not to.
    pub fn pager(&self) -> Option<String> {
        if self.git.config("pager.lore").is_some() {
            return None;
        }
        self.git.pager().filter(|pager| !pager.is_empty() && pager != "cat")
    }

    pub fn model_command(&self) -> Option<&str> {
        self.git.settings().model_command.as_deref()
    }

    pub fn editor(&self) -> Option<String> {
        self.git.editor()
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
        let (author, _) = self.git.identity()?;
        let agent = self.caller.agent();
        let writer = Byline {
            by: Some(if agent.is_some() { Actor::Agent } else { Actor::Person }),
            author: Some(author.to_string()),
            agent: agent.map(|agent| agent.name.clone()),
            session: agent.map(|agent| agent.session.clone()),
            time: Some(dates::format(author.time)),
        };
        let code = CodeVersion {
            branch: self.git.current_branch().filter(|branch| secrets::is_clean(branch)),
            commit: self.git.try_head()?.map(|head| head.to_string()),
            base: None,
        };
        Ok(self.stamp.get_or_init(|| Stamp { code, ..Stamp::new(writer, ()) }))
    }
}
