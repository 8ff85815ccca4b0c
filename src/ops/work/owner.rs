//! Whose a task is: the session's that took it.

use crate::error::Result;
use crate::memory::Memory;
use crate::model::Event;
use crate::model::caller::{Agent, SERVER_RUN_PREFIX, ref_segment};

/// How much is known of a session.
#[derive(PartialEq, Eq)]
enum SessionId<'a> {
    /// The harness gave it, so it is the same in a shell and over MCP.
    Given(&'a str),
    /// The MCP server made it up for its own run.
    ServerRun(&'a str),
    /// A shell without one has its agent's name in its place.
    Missing,
}

impl<'a> SessionId<'a> {
    fn of(agent: &str, session: &'a str) -> Self {
        if ref_segment(session) == agent {
            Self::Missing
        } else if session.starts_with(SERVER_RUN_PREFIX) {
            Self::ServerRun(session)
        } else {
            Self::Given(session)
        }
    }
}

/// The caller, as one who may have taken a task.
pub struct Worker<'a> {
    agent: Option<&'a Agent>,
    email: String,
}

impl<'a> Worker<'a> {
    pub fn calling(memory: &'a Memory) -> Result<Self> {
        let (author, _) = memory.git.identity()?;
        Ok(Self { agent: memory.caller.agent(), email: author.email })
    }

    /// A person may act for anyone.
    pub fn may_finish(&self, take: &Event) -> bool {
        self.agent.is_none() || self.made(take)
    }

    pub fn made_any(&self, takes: &[Event]) -> bool {
        takes.iter().any(|take| self.made(take))
    }

    /// Ids of one kind decide. Otherwise the same agent of the same person has to do, since one
    /// session may take a task through its tools and report in its shell.
    fn made(&self, take: &Event) -> bool {
        let Some(caller) = self.agent else { return false };
        let Some(taker) = &take.writer.agent else { return false };
        let ours = SessionId::of(&caller.name, &caller.session);
        let theirs = SessionId::of(taker, take.writer.session.as_deref().unwrap_or(taker));
        match (&ours, &theirs) {
            (SessionId::Given(_), SessionId::Given(_))
            | (SessionId::ServerRun(_), SessionId::ServerRun(_)) => ours == theirs,
            _ => caller.name == *taker && take.is_authored_by(&self.email),
        }
    }
}
