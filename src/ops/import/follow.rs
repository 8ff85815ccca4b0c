//! Importing a rules file again once it has changed on the default branch.

use std::collections::BTreeMap;

use super::formats::Reading;
use super::{instruction_files, notes, rules};
use crate::code::anchors::Code;
use crate::error::Result;
use crate::git::default_branch;
use crate::memory::{Change, Memory, Notice};
use crate::ops::lorefile::follow_decision;

/// An agent's import would be drafts, so this waits for a person.
pub fn follow_rules(memory: &Memory) -> Result<Change> {
    let git = memory.project_git();
    let mut change = Change::default();
    let default = default_branch(git).map(|default| default.name);
    if memory.caller.agent().is_some() || default.is_none() || default != git.current_branch() {
        return Ok(change);
    }
    let cache = memory.git.cache_file("rules");
    let stored = cache.read().and_then(|json| serde_json::from_slice(&json).ok());
    let followed: BTreeMap<String, String> = stored.unwrap_or_default();
    let mut now = BTreeMap::new();
    let checker = memory.checker();
    let committed = Code::committed(git);
    for (file, imported) in rules::by_file(memory, &checker)? {
        if checker.code().has_changed_since(&committed, &file) {
            continue;
        }
        let blob = committed.committed_blob(&file).map(|id| id.to_string()).unwrap_or_default();
        if followed.get(&file) != Some(&blob) || imported.has_drifted {
            let reading = instruction_files::read_again(memory, &file, imported.is_page);
            let own = notes::import_notes(memory, "instructions", reading)?;
            if !own.claims.is_empty() {
                let said = format!("the notes from {file} now follow its new text");
                change.absorb(Change { notices: vec![Notice::Remark(said)], ..own });
            }
        }
        now.insert(file, blob);
    }
    if now != followed {
        cache.write(serde_json::to_vec(&now).unwrap_or_default());
    }
    Ok(follow_decision(memory, change))
}

/// A branch that may never be merged must not take the default branch's rules from the team.
pub fn leave_out_unmerged(memory: &Memory, reading: &mut Reading) -> Result<()> {
    let git = memory.project_git();
    let Some(default) = default_branch(git) else { return Ok(()) };
    if memory.is_personal() || git.current_branch() == Some(default.name.clone()) {
        return Ok(());
    }
    let checker = memory.checker();
    let there = Code::at(git, Some(default.tip));
    for (file, imported) in rules::by_file(memory, &checker)? {
        let is_there =
            there.has_path(&file) || imported.former.is_some_and(|old| there.has_path(&old));
        if reading.whole_files.contains(&file)
            && is_there
            && checker.code().has_changed_since(&there, &file)
        {
            reading.notes.retain(|note| note.file != file);
            reading.whole_files.retain(|name| *name != file);
            let branch = &default.name;
            reading
                .notices
                .push(format!("passed over {file}: its notes follow it once it is on {branch}"));
        }
    }
    Ok(())
}
