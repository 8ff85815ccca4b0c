//! Memory with all its history, out to JSON Lines and back.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use super::disk::read_text;
use super::formats::archive::{self, Entry, Person, Record};
use super::rebuild::rebuild;
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::git::{Commit, Git, Oid, Signature, StateFile};
use crate::memory::exchange::admit;
use crate::memory::exchange::incoming::{self, Listing};
use crate::memory::exchange::rulings::Merge;
use crate::memory::purge::exports::{self, ARCHIVE_START};
use crate::memory::purge::scrub;
use crate::memory::{Memory, Notice, Scope};
use crate::ops::lorefile::OnLoss;
use crate::step::Step;
use crate::store::View;
use crate::store::refs::MemoryRef;
use crate::store::tree::{self, Difference};
use crate::store::validate::Secrets;
use crate::support::dates;
use crate::support::files::{self, OnPath};

const SIZE_LIMIT: u64 = 2 << 30;

#[derive(serde::Serialize)]
pub struct Archive {
    pub commits: usize,
    pub refs: Vec<String>,
    #[serde(skip)]
    pub text: String,
}

pub fn export_archive(memory: &Memory, scope: &Scope) -> Result<Archive> {
    let mut tips = Vec::new();
    if let Some(base) = memory.view(scope)?.base {
        tips.push((MemoryRef::Main, base.id));
    }
    for refname in memory.agent_refs(scope)? {
        let MemoryRef::Agent(name) = &refname else { continue };
        let alone = Scope { as_of: scope.as_of.clone(), ..Scope::of_agent(Some(name)) };
        if let Some(tip) = memory.view(&alone)?.layers.first() {
            tips.push((refname.clone(), tip.id));
        }
    }
    let tip_ids: Vec<Oid> = tips.iter().map(|(_, tip)| *tip).collect();
    let history = memory.git.history(&tip_ids)?;
    let mut records = Vec::new();
    for commit in history.iter().rev() {
        add_commit(&memory.git, commit, &mut records)?;
    }
    for (refname, tip) in &tips {
        records.push(Record::Ref { name: refname.ref_name(), commit: tip.to_string() });
    }
    let refs = tips.iter().map(|(refname, _)| refname.ref_name()).collect();
    Ok(Archive { commits: history.len(), refs, text: archive::render(&records) })
}

/// Replaces an earlier archive, and any other file only by force.
pub fn write_archive(
    memory: &Memory,
    archive: &Archive,
    path: &Path,
    on_loss: OnLoss,
) -> Result<()> {
    let mut start = Vec::new();
    // What is no regular file has no text to lose, or makes the write fail.
    if on_loss == OnLoss::Refuse && path.is_file() {
        std::fs::File::open(path)
            .and_then(|file| file.take(ARCHIVE_START.len() as u64).read_to_end(&mut start))
            .doing(|| format!("read {}", memory.shown(path)))?;
    }
    if !start.is_empty() && start != ARCHIVE_START {
        return Err(Error::input(format!(
            "{} is there already, and is not an archive",
            memory.shown(path)
        ))
        .with_steps("name another file, or overwrite this one with {}", [Step::Flag("force")]));
    }
    if memory.dry_run {
        return Ok(());
    }
    files::save(path, &archive.text).doing(|| format!("write {}", memory.shown(path)))?;
    exports::note(memory, path);
    Ok(())
}

pub fn archived_tips(memory: &Memory) -> Result<Vec<Oid>> {
    let path = memory.git.state_path(StateFile::ArchivedTips);
    let listing = match std::fs::read_to_string(&path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
        read => read.on("read", &path)?,
    };
    Ok(listing.lines().filter_map(|hex| memory.git.known_commit(Some(hex))).collect())
}

fn note_archived_tips(memory: &Memory, tips: impl Iterator<Item = Oid>) -> Result<()> {
    let all: BTreeSet<Oid> = archived_tips(memory)?.into_iter().chain(tips).collect();
    let listing: String = all.iter().map(|tip| format!("{tip}\n")).collect();
    let path = memory.git.state_path(StateFile::ArchivedTips);
    memory.git.sharing().replace(&path, listing.as_bytes()).on("write", &path)
}

/// Takes an archive in as `sync` takes a remote's memory: checked first, and disputes kept as
/// contested.
pub fn import_archive(memory: &Memory, path: &Path) -> Result<Merge> {
    memory.caller.require_person("import --from jsonl")?;
    let name = memory.shown(path);
    let records = archive::parse(&read_text(path, SIZE_LIMIT)?).map_err(|error| error.at(&name))?;
    let rebuilt = rebuild(&memory.git, &records).map_err(|error| error.at(&name))?;
    note_archived_tips(memory, rebuilt.tips.values().copied())?;
    let mut arrivals = Vec::new();
    for (line, tip) in rebuilt.tips {
        // An archive that cannot be read is refused next, with its cause.
        if let Ok(true) = is_for_other_audience(memory, tip) {
            return Err(wrong_audience(memory, &name));
        }
        let (commit, suspects) = admit::admit_with_suspects(memory, tip, &name, Secrets::Refused)
            .map_err(with_way_past_damage)?;
        arrivals.push((line, commit, suspects));
    }
    let mut merge = Merge::default();
    let mut commits: Vec<_> = arrivals.iter_mut().map(|(_, commit, _)| commit).collect();
    merge.change.notices = scrub::obey_tombstones(memory, &mut commits)?;
    for (line, clean, suspects) in arrivals {
        merge.change.notices.extend(suspects.purge_warning().map(Notice::Remark));
        if let Some(ours) = line.tip(&memory.git)?
            && memory.git.is_ancestor(clean.id, ours.id)?
        {
            continue;
        }
        if !incoming::fast_forward(memory, &line, &clean, Listing::ChangedClaims, &mut merge)? {
            incoming::merge_keeping_conflicts(memory, &line, &clean, "an archive", &mut merge)?;
        } else if !memory.dry_run {
            merge.change.add_commit(Some(clean.id));
        }
    }
    if rebuilt.lost_signatures > 0 {
        merge.change.notices.push(Notice::SignaturesLost(rebuilt.lost_signatures));
    }
    Ok(merge)
}

fn with_way_past_damage(error: Error) -> Error {
    if error.kind() != ErrorKind::Damaged {
        return error;
    }
    error.with_steps(
        "nothing was imported; run {} or {} where it came from, and export again",
        [Step::Run("doctor --fix".into()), Step::Run("purge ID".into())],
    )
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
            .with_steps("run {} to fetch the rest", [Step::Run("sync".into())]));
    }
    records.push(Record::Commit(Box::new(archive::Commit {
        id: commit.id.to_string(),
        parents: commit.parents.iter().map(Oid::to_string).collect(),
        author: person(&commit.author),
        committer: person(&commit.committer),
        message: commit.message.clone(),
        signature: git.commit_signature(commit.id)?,
    })));
    let old_tree = parents.first().map_or(git.empty_tree(), |first| first.tree);
    add_entries(git, old_tree, commit.tree, &[], records)
}

fn add_entries(
    git: &Git,
    old: Oid,
    new: Oid,
    prefix: &[u8],
    records: &mut Vec<Record>,
) -> Result<()> {
    let mut add = |Difference { path, leaf, .. }: Difference<'_>| {
        let path = [prefix, path].concat();
        if leaf.mode.is_tree() {
            let folder = [&path[..], b"/"].concat();
            add_entries(git, git.empty_tree(), leaf.id, &folder, records)?;
            return Ok(true);
        }
        let content = if leaf.mode.is_commit() {
            leaf.id.to_string().into_bytes()
        } else {
            git.blob(leaf.id)?
        };
        let mode = leaf.mode.kind().as_octal_str().to_string();
        records.push(Record::Entry(Entry { path: path.into(), mode, content: content.into() }));
        Ok(true)
    };
    tree::gained(git, old, new, &mut add)?;
    Ok(())
}

/// A backup of personal notes must not reach the team by a forgotten flag, nor the reverse.
fn is_for_other_audience(memory: &Memory, tip: Oid) -> Result<bool> {
    for key in View::new(&memory.git, Some(memory.git.commit(tip)?), Vec::new()).scan()? {
        let key = key?;
        if key.standings.first().is_some_and(|any| key.is_personal(any) != memory.is_personal()) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn wrong_audience(memory: &Memory, name: &str) -> Error {
    let (cause, hint) = if memory.is_personal() {
        ("is no archive of personal notes", "import it without {}")
    } else {
        ("holds personal notes", "restore them with {}")
    };
    Error::input(format!("{name} {cause}")).with_steps(hint, [Step::Flag("personal")])
}
