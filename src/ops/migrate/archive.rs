//! Memory with all its history, out to JSON Lines and back.

use std::io::Read;
use std::path::Path;

use super::rebuild::rebuild;
use super::sources::read_text;
use crate::dates;
use crate::error::{Error, IoContext, Result};
use crate::git::{Commit, Git, Oid, Signature};
use crate::migrate::archive::{self, Entry, Person, Record};
use crate::ops::merge::Merge;
use crate::ops::team::sync::{Options, Sync};
use crate::ops::{Lore, Scope};
use crate::store::refs::Line;
use crate::store::tree::{self, Difference};
use crate::store::validate::Secrets;

const SIZE_LIMIT: u64 = 2 << 30;
const START: &[u8] = br#"{"type":"git-lore-archive""#;
/// Lists the commits that archives have brought, which a dry run or a refusal leaves without a ref.
const ARCHIVED_TIPS: &str = "archived-tips";

#[derive(serde::Serialize)]
pub struct Archive {
    pub commits: usize,
    pub refs: Vec<String>,
    #[serde(skip)]
    pub text: String,
}

impl Lore {
    pub fn export_archive(&self, scope: &Scope) -> Result<Archive> {
        let mut tips = Vec::from_iter(self.view(scope)?.base.map(|base| (Line::Main, base.id)));
        for line in self.agent_lines(scope)? {
            let Line::Agent(name) = &line else { continue };
            let alone = Scope { as_of: scope.as_of.clone(), ..Scope::of_agent(Some(name)) };
            tips.extend(self.view(&alone)?.layers.first().map(|tip| (line.clone(), tip.id)));
        }
        let history = self.git.history(&tips.iter().map(|(_, tip)| *tip).collect::<Vec<_>>())?;
        let mut records = Vec::new();
        for commit in history.iter().rev() {
            add_commit(&self.git, commit, &mut records)?;
        }
        records.extend(tips.iter().map(|(line, tip)| Record::Ref { name: line.ref_name(), commit: tip.to_string() }));
        let refs = tips.iter().map(|(line, _)| line.ref_name()).collect();
        Ok(Archive { commits: history.len(), refs, text: archive::render(&records) })
    }

    /// Replaces an earlier archive, and any other file only by force.
    pub fn write_archive(&self, archive: &Archive, path: &Path, force: bool) -> Result<()> {
        let mut start = Vec::new();
        // What is no regular file has no text to lose, or makes the write fail.
        if !force && path.is_file() {
            std::fs::File::open(path)
                .and_then(|file| file.take(START.len() as u64).read_to_end(&mut start))
                .doing(|| format!("read {}", self.shown(path)))?;
        }
        if !start.is_empty() && start != START {
            return Err(Error::input(format!("{} is there already, and is not an archive", self.shown(path)))
                .with_hint("name another file, or overwrite this one with `--force`"));
        }
        if self.dry_run {
            return Ok(());
        }
        crate::files::save(path, &archive.text).doing(|| format!("write {}", self.shown(path)))
    }

    pub(in crate::ops) fn archived_tips(&self) -> Result<Vec<Oid>> {
        let path = self.git.state_dir().join(ARCHIVED_TIPS);
        let listing = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
            read => read.doing(|| format!("read {}", path.display()))?,
        };
        Ok(listing.lines().filter_map(|hex| self.git.known_commit(Some(hex))).collect())
    }

    fn note_archived_tips(&self, tips: impl Iterator<Item = Oid>) -> Result<()> {
        let all: std::collections::BTreeSet<Oid> = self.archived_tips()?.into_iter().chain(tips).collect();
        let path = self.git.state_dir().join(ARCHIVED_TIPS);
        self.git
            .sharing()
            .replace(&path, all.iter().map(|tip| format!("{tip}\n")).collect::<String>().as_bytes())
            .doing(|| format!("write {}", path.display()))
    }

    /// Takes an archive in as `sync` takes a remote's memory: checked first, and disputes kept as contested.
    pub fn import_archive(&self, path: &Path) -> Result<Merge> {
        self.caller.require_person("import --from jsonl")?;
        let name = self.shown(path);
        let records = archive::parse(&read_text(path, SIZE_LIMIT)?).map_err(|error| error.at(&name))?;
        let rebuilt = rebuild(&self.git, &records).map_err(|error| error.at(&name))?;
        self.note_archived_tips(rebuilt.tips.values().copied())?;
        let mut arrivals = Vec::new();
        for (line, tip) in rebuilt.tips {
            let (commit, doubts) = self.admit_with_doubts(tip, &name, Secrets::Refused).map_err(|error| match error.kind() {
                crate::ErrorKind::Damaged => error.with_hint(
                    "nothing was imported; run `git lore doctor --fix` or `git lore purge ID` where it came from, and export again",
                ),
                _ => error,
            })?;
            arrivals.push((line, commit, doubts));
        }
        let mut sync = Sync::default();
        for (line, arrived, doubts) in arrivals {
            let (clean, notices) = self.obey_tombstones(arrived)?;
            sync.merge.change.notices.extend(doubts.warnings().chain(notices));
            let is_merged = line.tip(&self.git)?.map_or(Ok(false), |ours| self.git.is_ancestor(clean.id, ours.id))?;
            if is_merged {
                continue;
            }
            if !self.fast_forward(&line, &clean, &Options::default(), &mut sync)? {
                self.merge_keeping_conflicts(&line, &clean, "an archive", &mut sync)?;
            } else if !self.dry_run {
                sync.merge.change.add_commit(Some(clean.id));
            }
        }
        let unsigned = crate::text::count(rebuilt.lost_signatures, "commit");
        let notice = format!("{unsigned} came without the signature, which holds only for the original commit id");
        sync.merge.change.notices.extend((rebuilt.lost_signatures > 0).then_some(notice));
        Ok(sync.merge)
    }
}

fn add_commit(git: &Git, commit: &Commit, records: &mut Vec<Record>) -> Result<()> {
    let person = |who: &Signature| Person {
        name: who.name.clone(),
        email: who.email.clone(),
        time: dates::format(who.time),
        offset: who.offset,
    };
    let parents = git.parents(commit)?;
    if parents.len() < commit.parents.len() {
        return Err(Error::repository("this clone has only part of the memory's history")
            .with_hint("run `git lore sync` to fetch the rest"));
    }
    records.push(Record::Commit(Box::new(archive::Commit {
        id: commit.id.to_string(),
        parents: commit.parents.iter().map(Oid::to_string).collect(),
        author: person(&commit.author),
        committer: person(&commit.committer),
        message: commit.message.clone(),
        signature: git.commit_signature(commit.id)?,
    })));
    add_entries(git, parents.first().map_or(git.empty_tree(), |first| first.tree), commit.tree, &[], records)
}

fn add_entries(git: &Git, old: Oid, new: Oid, prefix: &[u8], records: &mut Vec<Record>) -> Result<()> {
    let mut add = |Difference { path, leaf, .. }: Difference<'_>| {
        let path = [prefix, path].concat();
        if leaf.mode.is_tree() {
            return add_entries(git, git.empty_tree(), leaf.id, &[&path[..], b"/"].concat(), records).map(|()| true);
        }
        let content = if leaf.mode.is_commit() { leaf.id.to_string().into_bytes() } else { git.blob(leaf.id)? };
        let mode = leaf.mode.kind().as_octal_str().to_string();
        records.push(Record::Entry(Entry { path: path.into(), mode, content: content.into() }));
        Ok(true)
    };
    tree::gained(git, old, new, &mut add).map(drop)
}
