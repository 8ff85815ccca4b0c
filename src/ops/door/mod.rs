//! The one door out: what a remote gets of this clone's memory.
//!
//! Memory here stays whole. If all that the remote lacks may leave, it gets our commits as they are.
//! Otherwise it gets copies of them, which build on its own history and lack what has to stay.

mod copies;
mod readable;
mod verdict;

use std::collections::BTreeMap;

use self::readable::Readable;
pub use self::readable::Underway;
use self::verdict::{Judge, Verdicts};
use crate::error::Result;
use crate::git::{Commit, Oid};
use crate::memory::purge::secrets;
use crate::memory::{Memory, Remote, RemoteState};
use crate::model::{Byline, ClaimId, Event, Withheld};
use crate::store::refs::MemoryRef;
use crate::store::{Message, Transaction, View, tracking, tree};

/// A ref on its way to a remote.
pub struct Door<'a> {
    pub memory: &'a Memory,
    pub remote: &'a Remote,
    pub refname: &'a MemoryRef,
    /// What the remote has on that ref.
    pub theirs: Option<Oid>,
    /// The code that a `git push` is sending at this moment.
    pub underway: Option<&'a Underway>,
}

pub struct Departure {
    /// The commit of ours that was judged.
    pub ours: Commit,
    /// `None` if that commit leaves as it is.
    pub copies: Option<Copies>,
    /// The live claims that stay until the remote has their code.
    pub waiting: usize,
    /// Those that stay because they hold a purged secret.
    pub barred: Vec<ClaimId>,
}

#[derive(Default)]
pub struct Copies {
    /// `None` if nothing leaves, and in a dry run.
    pub tip: Option<Oid>,
    pub commits: usize,
    /// The claims that the remote has never held, tasks aside.
    pub claims: usize,
}

impl<'a> Door<'a> {
    /// Decides what leaves, and writes the commits for it. `None` if the ref has none.
    #[tracing::instrument(skip_all)]
    pub fn pass(&self) -> Result<Option<Departure>> {
        let git = &self.memory.git;
        let readable = Readable::of(self.memory, self.remote, self.underway)?;
        let base = self.base()?;
        let Some(mut ours) = self.refname.tip(git)? else { return Ok(None) };
        let mut verdicts = self.judge(&ours, base.as_ref(), &readable)?;
        if !verdicts.open_retractions.is_empty() && !self.memory.dry_run {
            self.note_withheld(&verdicts)?;
            ours = self.refname.tip(git)?.unwrap_or(ours);
            verdicts = self.judge(&ours, base.as_ref(), &readable)?;
        }
        let copier = copies::Copier::new(self.memory, &ours, base.as_ref(), &readable)?;
        let copies = if verdicts.exceptions.is_empty() && copier.are_messages_fit()? {
            None
        } else {
            Some(copier.copy(&verdicts)?)
        };
        Ok(Some(Departure { waiting: verdicts.waiting, barred: verdicts.barred, ours, copies }))
    }

    /// Whether something may leave that could not at the last push. It writes nothing.
    pub fn has_news(&self) -> Result<bool> {
        let Some(ours) = self.refname.tip(&self.memory.git)? else { return Ok(false) };
        if Some(ours.id) == self.theirs {
            return Ok(false);
        }
        let readable = Readable::of(self.memory, self.remote, self.underway)?;
        Ok(self.judge(&ours, self.base()?.as_ref(), &readable)?.has_news)
    }

    /// What copies would build on. An agent's ref that is new to the remote starts from its main.
    fn base(&self) -> Result<Option<Commit>> {
        let git = &self.memory.git;
        let base = match (self.theirs, self.refname) {
            (None, MemoryRef::Agent(_)) => self.remote.last_seen(git, &MemoryRef::Main)?,
            (theirs, _) => theirs,
        };
        base.map(|id| git.commit(id)).transpose()
    }

    fn judge(
        &self,
        ours: &Commit,
        base: Option<&Commit>,
        readable: &Readable<'a>,
    ) -> Result<Verdicts> {
        let git = &self.memory.git;
        let base_tree = base.map_or(git.empty_tree(), |base| base.tree);
        let mut layers = Vec::new();
        if *self.refname != MemoryRef::Main {
            layers.extend(MemoryRef::Main.tip(git)?);
        }
        let (mut there, elsewhere) = self.known_trees()?;
        there.push(base_tree);
        let view = View::new(git, Some(ours.clone()), layers);
        let purged = secrets::known(self.memory)?;
        let judge = Judge { view, base: base_tree, there, elsewhere, readable, purged };
        judge.all(tree::gained_keys(git, base_tree, ours.tree)?)
    }

    /// The memory that this remote has or once had, and the memory of the others.
    fn known_trees(&self) -> Result<(Vec<Oid>, Vec<Oid>)> {
        let git = &self.memory.git;
        let mut tips = BTreeMap::from_iter(tracking::tips(git)?);
        let mut own = Vec::from_iter(tips.remove(&format!("{}/main", self.remote.name)));
        own.extend(RemoteState::load(git).lost(&self.remote.tracking_ref(self.refname)));
        tips.retain(|name, _| name.ends_with("/main"));
        // A purge may have erased any of them.
        let tree_of = |id: &Oid| Some(git.commit(*id).ok()?.tree).filter(|id| git.has_object(*id));
        Ok((own.iter().filter_map(tree_of).collect(), tips.values().filter_map(tree_of).collect()))
    }

    /// Without this, a retraction that nobody has seen would end the claim for whoever writes it next.
    fn note_withheld(&self, verdicts: &Verdicts) -> Result<()> {
        let record = |transaction: &mut Transaction<'_>| {
            for (claim, retractions) in &verdicts.open_retractions {
                let withheld = Withheld { overrides: retractions.clone() };
                transaction.record_as_is(claim, Event::new(Byline::of_tool(), withheld))?;
            }
            let claims = verdicts.open_retractions.iter().map(|(claim, _)| claim.as_ref());
            Ok((Message::about("Withhold", claims), ()))
        };
        self.memory.transact_unnamed(self.refname, record)?;
        Ok(())
    }
}
