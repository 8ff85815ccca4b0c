//! The public library. It is kept small, because every item here is promised to stay.

use std::path::{Path, PathBuf};

use crate::app::Opening;
use crate::error::Result;
use crate::model::State;
use crate::model::caller::{Agent, Caller};
use crate::ops::notes::support::Support;
use crate::ops::notes::write::Request;
use crate::ops::recall::search;
use crate::ops::sync::Startup;
use crate::ops::{self, ClaimReport, Scope, notes, recall};
use crate::support::files::{OnPath, RealPath};

/// A repository's memory as one agent sees it: main, and that agent's own ref.
#[derive(Debug, Clone)]
pub struct Memory {
    directory: PathBuf,
    agent: Agent,
}

/// A claim, and where it stood when it was read.
#[derive(Debug, Clone)]
pub struct Claim(ClaimReport);

impl Memory {
    /// Opens the memory of the repository that holds `directory`, for the named agent.
    pub fn open(directory: impl AsRef<Path>, agent: &str) -> Result<Self> {
        let directory = directory.as_ref();
        let directory = directory.real_path().on("open", directory)?;
        let memory = Self { directory, agent: Agent::new(agent, None, None) };
        memory.opened(Startup::Full)?;
        Ok(memory)
    }

    /// Writes a claim to the agent's ref, citing `files` as `PATH` or `PATH:A-B`.
    /// Returns the claims that changed, the written one first.
    pub fn write(
        &self,
        subject: &str,
        predicate: &str,
        object: &str,
        files: &[&str],
    ) -> Result<Vec<Claim>> {
        let support = Support {
            files: files.iter().map(|file| (*file).to_owned()).collect(),
            ..Support::default()
        };
        let request = Request {
            subject: subject.into(),
            predicate: predicate.into(),
            object: object.into(),
            support,
            ..Request::default()
        };
        let change = notes::write(&self.opened(Startup::Skip)?, vec![request])?;
        Ok(change.claims.into_iter().map(Claim::served).collect())
    }

    /// The best matches that still hold, as `git lore search` gives them.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Claim>> {
        let hits = recall::search(
            &self.opened(Startup::Skip)?,
            &Scope::default(),
            &search::Request { query: query.into(), limit, ..Default::default() },
        )?;
        Ok(hits.claims.into_iter().map(|hit| Claim::served(hit.claim)).collect())
    }

    /// Every live claim, whatever its freshness.
    pub fn list(&self) -> Result<Vec<Claim>> {
        let listed = notes::list_with_personal(
            &self.opened(Startup::Skip)?,
            &Scope::default(),
            &State::LIVE,
        )?;
        Ok(listed.claims.into_iter().map(Claim::served).collect())
    }

    fn opened(&self, startup: Startup) -> Result<ops::Memory> {
        let opening = Opening { directory: Some(&self.directory), startup, ..Opening::default() };
        let (memory, _) = opening.open(|_| Caller::Agent(self.agent.clone()))?;
        Ok(memory)
    }
}

impl Claim {
    /// Every caller of the library is an agent.
    fn served(mut report: ClaimReport) -> Self {
        for text in [&mut report.subject, &mut report.predicate, &mut report.object] {
            *text = crate::support::text::for_agent(text).into_owned();
        }
        Self(report)
    }

    /// Its id: 64 hexadecimal digits, the same in every repository.
    pub fn id(&self) -> String {
        self.0.id.to_string()
    }

    /// What it is about, or a note's title.
    pub fn subject(&self) -> &str {
        &self.0.subject
    }

    /// The relation, or a note's category.
    pub fn predicate(&self) -> &str {
        &self.0.predicate
    }

    /// The value, or a note's text.
    pub fn object(&self) -> &str {
        &self.0.object
    }

    /// Its state, as the word that `--json` gives.
    pub fn state(&self) -> String {
        self.0.state.to_string()
    }

    /// Its freshness, as the word that `--json` gives.
    pub fn freshness(&self) -> String {
        self.0.freshness.to_string()
    }

    /// Its rung on the authority ladder, from 0 (tested) to 4 (inferred).
    pub fn tier(&self) -> u8 {
        self.0.tier.0
    }

    /// What to show beside it: `personal`, `unreviewed`, `renewed by an agent` or `pinned`.
    pub fn marks(&self) -> Vec<&'static str> {
        self.0.marks().collect()
    }
}
