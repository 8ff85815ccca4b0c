//! Checking memory from elsewhere before any of it is merged.

use crate::error::{Error, ErrorKind, Result};
use crate::git::{Commit, Git, Oid, SignatureState};
use crate::memory::Memory;
use crate::secrets::Suspects;
use crate::step::Step;
use crate::store::refs::{self, MemoryRef};
use crate::store::validate::{self, Problem, Secrets};
use crate::store::{layout, purged, tree};

const LISTED_PROBLEMS: usize = 5;

/// The commit, if it and all of its history that is new here keep the format's rules.
pub fn admit(memory: &Memory, tip: Oid, label: &str, secrets: Secrets) -> Result<Commit> {
    admit_with_suspects(memory, tip, label, secrets).map(|(commit, _)| commit)
}

/// The same, with what the user should be warned of.
pub fn admit_with_suspects(
    memory: &Memory,
    tip: Oid,
    label: &str,
    secrets: Secrets,
) -> Result<(Commit, Suspects)> {
    let commit = refs::memory_commit(&memory.git, tip, label)?;
    let known: Vec<Oid> = memory.git.read_ref(refs::MAIN)?.into_iter().collect();
    let incoming = memory.git.commits_beyond(tip, &known)?;
    let incoming: Vec<Commit> =
        incoming.into_iter().map(|id| memory.git.commit(id)).collect::<Result<_>>()?;
    if memory.git.settings().require_signed {
        require_signatures(memory, &incoming, label)?;
    }
    let (problems, suspects) = check_commits(&memory.git, &incoming, secrets)?;
    if !problems.is_empty() {
        return Err(refusal(label, &problems));
    }
    Ok((commit, suspects))
}

/// Takes the commits newest first, since git stores an older tree as a change to a newer one.
/// Returns their problems oldest first.
fn check_commits(
    git: &Git,
    commits: &[Commit],
    secrets: Secrets,
) -> Result<(Vec<Problem>, Suspects)> {
    let check = |git: &Git, run: &[Commit]| {
        let mut problems = Vec::new();
        let mut suspects = Suspects::default();
        for commit in run {
            let found = validate::commit_with_suspects(git, commit, secrets, &mut suspects)?;
            let place = format!("commit {}", commit.id.to_hex_with_len(10));
            problems.extend(found.into_iter().rev().map(|problem| problem.at(&place)));
        }
        Ok((problems, suspects))
    };
    let mut problems = Vec::new();
    let mut suspects = Suspects::default();
    for (found, more) in git.in_parallel(commits, check)? {
        problems.extend(found);
        suspects.extend(more);
    }
    problems.reverse();
    Ok((problems, suspects))
}

fn refusal(label: &str, problems: &[Problem]) -> Error {
    let mut message = format!("{label} is damaged, and was not merged:");
    for problem in problems.iter().take(LISTED_PROBLEMS) {
        message.push_str(&format!("\n  {problem}"));
    }
    if problems.len() > LISTED_PROBLEMS {
        message.push_str(&format!("\n  and {} more", problems.len() - LISTED_PROBLEMS));
    }
    let error = Error::new(ErrorKind::Damaged, message);
    if problems.iter().all(|problem| matches!(problem, Problem::Credential(_))) {
        return error.with_steps("remove it for everyone with {}", [Step::Run("purge ID".into())]);
    }
    error.with_hint(
        "memory here is whole; whoever looks after the remote can set its ref \
         back to a sound commit, such as this clone's refs/lore/main",
    )
}

fn require_signatures(memory: &Memory, commits: &[Commit], label: &str) -> Result<()> {
    let states = memory.git.signature_states(&commits.iter().collect::<Vec<_>>())?;
    let mut judged = commits.iter().filter_map(|commit| Some((commit, *states.get(&commit.id)?)));
    let Some((commit, state)) = judged.find(|(_, state)| *state != SignatureState::Good) else {
        return Ok(());
    };
    let how = if state == SignatureState::Unsigned {
        "is unsigned".to_owned()
    } else {
        format!("has a signature that git does not accept ({state})")
    };
    let message = format!(
        "{label} was not merged: commit {} by {} {how}",
        commit.id.to_hex_with_len(10),
        commit.author
    );
    Err(Error::denied(message).with_hint(
        "`lore.requireSigned` is set; signers' keys must be in `gpg.ssh.allowedSignersFile`, or \
            trusted in GnuPG",
    ))
}

/// Whether `new` lacks something that `old` held and no purge explains it.
pub fn went_backwards(memory: &Memory, old: Oid, new: &Commit) -> Result<bool> {
    // A purge or git's own gc may have erased the old commit, which then proves nothing.
    if !memory.git.has_object(old) {
        return Ok(false);
    }
    let old = memory.git.commit(old)?;
    let tombstones = purged::tombstones(&memory.git, new.tree)?;
    let is_purged = |path: &[u8]| {
        layout::parse_path(path)
            .is_some_and(|(key, _)| tombstones.iter().any(|tombstone| tombstone.key == key))
    };
    let is_whole = tree::gained(&memory.git, new.tree, old.tree, &mut |lost| {
        Ok(lost.other.is_some() || is_purged(lost.path))
    });
    let has_purged_here = || -> Result<bool> {
        let Some(main) = MemoryRef::Main.tip(&memory.git)? else { return Ok(false) };
        Ok(!purged::tombstones(&memory.git, main.tree)?.is_empty())
    };
    match is_whole {
        // Only a purge erases a tree and leaves its commit.
        Err(_) if !tombstones.is_empty() || has_purged_here()? => Ok(false),
        Err(error) => Err(error),
        Ok(is_whole) => Ok(!is_whole),
    }
}
