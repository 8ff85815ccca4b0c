//! The commits that a remote gets in place of ours, when something in those has to stay.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Copies;
use super::readable::Readable;
use super::verdict::{Exception, Verdicts};
use crate::error::{Error, Result};
use crate::git::{Commit, Git, NewCommit, Oid, Pack, hashed_branch};
use crate::memory::Memory;
use crate::memory::purge::scrub;
use crate::model::{Claim, Event, KeyId};
use crate::store::layout::{self, FORMAT_PATH, Item};
use crate::store::tree::{self, Edits, Leaf};
use crate::store::{
    AGENT_TRAILER, BRANCH_TRAILER, CLIENT_TRAILER, CODE_TRAILER, COPY_TRAILER, Message,
    SESSION_TRAILER, machine_paths,
};

pub struct Copier<'a, 'm> {
    memory: &'a Memory,
    git: &'a Git,
    ours: &'a Commit,
    base: Option<&'a Commit>,
    readable: &'a Readable<'m>,
    /// Our commits that the remote lacks, newest first.
    outgoing: Vec<Oid>,
}

/// What one of our commits added, of the entries that leave.
struct Part {
    commit: Commit,
    entries: Vec<(Vec<u8>, Leaf)>,
    /// It touched a key of which something stays, so its message may quote that.
    is_message_private: bool,
}

impl<'a, 'm> Copier<'a, 'm> {
    pub fn new(
        memory: &'a Memory,
        ours: &'a Commit,
        base: Option<&'a Commit>,
        readable: &'a Readable<'m>,
    ) -> Result<Self> {
        let git = &memory.git;
        let outgoing = git.commits_beyond(ours.id, base.map(|base| base.id).as_slice())?;
        Ok(Self { memory, git, ours, base, readable, outgoing })
    }

    pub fn are_messages_fit(&self) -> Result<bool> {
        for id in &self.outgoing {
            let commit = self.git.commit(*id)?;
            let branch = commit.trailer(BRANCH_TRAILER);
            // Later formats have no path of the machine in a message.
            let is_of_format_1 = layout::format_version(self.git, commit.tree)? == Some(1);
            if branch.is_some_and(|branch| !self.readable.knows_branch(branch))
                || is_of_format_1
                    && machine_paths::hide(self.git, &commit.message) != commit.message
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// One copy for each commit that added something which leaves, in one line above the remote's.
    pub fn copy(&self, verdicts: &Verdicts) -> Result<Copies> {
        let git = self.git;
        let parts = self.parts(verdicts)?;
        let mut copies = Copies { commits: parts.len(), ..Copies::default() };
        let has_work = !self.memory.dry_run && !parts.is_empty();
        let mut writer = if has_work { Some(git.writer()?) } else { None };
        let mut tree = self.base_tree();
        let mut sent_claims = BTreeSet::new();
        for part in &parts {
            let mut pack = Pack::new(git);
            let (edits, claims) = self.contents(part, verdicts, &mut pack)?;
            for (path, claim) in &claims {
                let is_new = git.entry_at(self.base_tree(), path)?.is_none();
                if is_new && !claim.is_task() && sent_claims.insert(claim.id()) {
                    copies.claims += 1;
                }
            }
            let Some(writer) = &mut writer else { continue };
            tree = tree::edit(git, &mut pack, tree, &edits)?;
            let parent = copies.tip.or(self.base.map(|base| base.id));
            let original = &part.commit;
            let committer = git.identity().map_or(original.committer.clone(), |(_, own)| own);
            let author =
                if original.author.is_placeholder() { &committer } else { &original.author };
            let message = &self.message(part, &claims);
            let copy = NewCommit {
                tree,
                parents: parent.as_slice(),
                author,
                committer: &committer,
                message,
            };
            let id = writer.add_commit(&mut pack, &copy)?;
            // The next copy builds on this tree, so it must be readable.
            writer.store(pack)?;
            copies.tip = Some(id);
        }
        if let Some((writer, tip)) = writer.zip(copies.tip) {
            scrub::hold_rewritten(self.memory, &writer, tip)?;
        }
        Ok(copies)
    }

    fn base_tree(&self) -> Oid {
        self.base.map_or(self.git.empty_tree(), |base| base.tree)
    }

    /// Oldest first. The search ends once all that leaves is found, most often after a few commits.
    fn parts(&self, verdicts: &Verdicts) -> Result<Vec<Part>> {
        let git = self.git;
        let mut leaving: HashMap<Vec<u8>, Leaf> = HashMap::new();
        for (path, leaf) in tree::union(git, self.base_tree(), self.ours.tree)? {
            // A claim goes with its events, and the format with every commit.
            let goes_by_itself = match layout::parse_path(&path) {
                Some((_, Item::Claim(_))) => false,
                Some((key, item)) => {
                    !matches!(exception(verdicts, key, item), Some(Exception::Stays))
                }
                None => path != FORMAT_PATH,
            };
            if goes_by_itself && let Some(leaf) = leaf {
                leaving.insert(path, leaf);
            }
        }
        let mut parts = Vec::new();
        for id in &self.outgoing {
            if leaving.is_empty() {
                break;
            }
            let commit = git.commit(*id)?;
            let mut is_message_private = commit.parents.len() > 1;
            let mut entries = Vec::new();
            for (path, _) in tree::added(git, &commit, &git.parents(&commit)?)? {
                is_message_private |= layout::parse_path(&path)
                    .is_some_and(|(key, _)| verdicts.exceptions.contains_key(&key));
                entries.extend(leaving.remove_entry(&path));
            }
            if !entries.is_empty() {
                parts.push(Part { commit, entries, is_message_private });
            }
        }
        parts.reverse();
        // Only a merge of two objects at one path makes an entry that no commit of ours added.
        if !leaving.is_empty() {
            let entries = leaving.into_iter().collect();
            parts.push(Part { commit: self.ours.clone(), entries, is_message_private: true });
        }
        Ok(parts)
    }

    /// What the part's copy adds, and by their paths the claims that it names.
    fn contents(
        &self,
        part: &Part,
        verdicts: &Verdicts,
        pack: &mut Pack,
    ) -> Result<(Edits, BTreeMap<Vec<u8>, Claim>)> {
        let git = self.git;
        let mut edits = Edits::new();
        let mut claims = BTreeMap::new();
        if layout::format_version(git, self.base_tree())? < Some(layout::FORMAT_VERSION) {
            let format = Leaf::file(pack.add_blob(&layout::format_blob())?);
            edits.insert(FORMAT_PATH.to_vec(), Some(format));
        }
        for (path, leaf) in &part.entries {
            let parsed = if leaf.mode.is_blob() { layout::parse_path(path) } else { None };
            let Some((key, item)) = parsed else {
                edits.insert(path.clone(), Some(*leaf));
                continue;
            };
            if let Some((Exception::Redacted(copy), id)) =
                exception(verdicts, key, item).zip(item.event())
            {
                let path = layout::path(key, Item::redacted(id, copy));
                edits.insert(path, Some(Leaf::file(pack.add_blob(copy)?)));
            } else {
                edits.insert(path.clone(), Some(*leaf));
            }
            let event = Event::from_blob(&git.blob(leaf.id)?).map_err(Error::damaged)?;
            let Some(claim) = event.claim.map(Item::Claim) else { continue };
            let path = layout::path(key, claim);
            if exception(verdicts, key, claim).is_none()
                && let Some(stored) = git.entry_at(self.ours.tree, &path)?
            {
                if git.entry_at(self.base_tree(), &path)?.is_none() {
                    edits.insert(path.clone(), Some(stored));
                }
                claims
                    .insert(path, Claim::from_blob(&git.blob(stored.id)?).map_err(Error::damaged)?);
            }
        }
        Ok((edits, claims))
    }

    fn message(&self, part: &Part, claims: &BTreeMap<Vec<u8>, Claim>) -> String {
        let original = &part.commit;
        let verb = original.title().split(' ').next().unwrap_or_default();
        let text = if !part.is_message_private {
            let lines = original.message.lines().take_while(|line| !line.starts_with("Lore-"));
            lines.collect::<Vec<_>>().join("\n")
        } else if claims.is_empty() {
            format!("{verb} (text withheld)")
        } else {
            Message::about(verb, claims.values()).without_trailers()
        };
        let mut message = format!("{}\n\n", machine_paths::hide(self.git, text.trim_end()));
        for name in [AGENT_TRAILER, SESSION_TRAILER, CLIENT_TRAILER, BRANCH_TRAILER, CODE_TRAILER] {
            let Some(value) = original.trailer(name) else { continue };
            if name == BRANCH_TRAILER && !self.readable.knows_branch(value) {
                message += &format!("{name}: {}\n", hashed_branch(value));
            } else {
                message += &format!("{name}: {value}\n");
            }
        }
        message + &format!("{COPY_TRAILER}: {}\n", original.id)
    }
}

fn exception(verdicts: &Verdicts, key: KeyId, item: Item) -> Option<&Exception> {
    verdicts.exceptions.get(&key)?.get(&item)
}
