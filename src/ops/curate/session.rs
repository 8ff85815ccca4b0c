//! The job of distilling one session.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use super::conversation::Conversation;
use crate::error::Result;
use crate::memory::{Memory, Scope};
use crate::ops::jobs::Job;
use crate::ops::jobs::ledger::{self, Ledger, NOTES_PER_SESSION};
use crate::ops::recall::search::{Request, search_quietly};
use crate::ops::usage::{calls, feedback};
use crate::search::fulltext::Analyzer;
use crate::search::index::{ALIKE_NOTES, Query, overlap};
use crate::secrets;
use crate::sessions::{Kind, Role, Store};
use crate::support::text::{count, excerpt};

pub const PREFIX: &str = "job:session:";

const NEAREST_NOTES: usize = 10;
const MOST_FILES: usize = 30;
const MOST_LINES: usize = 5;
/// How many other sessions are searched for an instruction.
const COMPARED_SESSIONS: usize = 50;
const RULE_WORDS: [&str; 10] = [
    "always",
    "never",
    "don't",
    "do not",
    "must",
    "make sure",
    "remember",
    "use ",
    "stop ",
    "prefer",
];

pub fn job(memory: &Memory, named: Option<&str>, budget: usize) -> Result<Option<Job>> {
    let (store, ledger) = (Store::open_or_empty()?, Ledger::read(memory)?);
    let conversation = match named {
        Some(name) => Some(Conversation::named(memory, &store, name)?),
        None => ledger
            .next_due(memory, &store)?
            .map(|row| Conversation::read(&store, row))
            .transpose()?,
    };
    let Some(conversation) = conversation.filter(|it| ledger.is_due(&it.report)) else {
        return Ok(None);
    };
    let name = ledger::name_of(&conversation.report);
    let room = NOTES_PER_SESSION - ledger.curated.get(&name).map_or(0, |done| done.notes);
    let turns = conversation.within(budget);
    let parts = [
        ("Notes that memory has", nearest_notes(memory, &conversation, &turns)?),
        ("What the agent searched memory for in vain", missed(memory, &conversation)?),
        ("Instructions that the user has repeated", repeated(memory, &store, &conversation)?),
        ("Files that the session worked on", files(memory, &conversation)),
    ];
    let mut task = include_str!("session.md").replace("{room}", &room.to_string());
    for (heading, lines) in parts.iter().filter(|(_, lines)| !lines.is_empty()) {
        task += &format!("\n## {heading}\n\n- {}\n", secrets::redact(&lines.join("\n- ")).0);
    }
    task += &format!("\n## The session, in part\n\n{turns}\n\n## End of the session");
    let text = json!({"type": "string"});
    let note = json!({
        "subject": text, "predicate": text, "object": text, "when": text,
        "files": {"type": "array", "items": text}, "quote": text, "replaces": text,
    });
    Ok(Some(Job::new(format!("{PREFIX}{name}"), &task, "notes", note)))
}

fn nearest_notes(memory: &Memory, conversation: &Conversation, turns: &str) -> Result<Vec<String>> {
    let scope = Scope { without_derived: true, ..Scope::everyone() };
    let request =
        Request { limit: NEAREST_NOTES / 2, drafts: true, stale: true, ..Request::default() };
    let asked = conversation
        .said
        .iter()
        .filter(|it| it.role == Role::User)
        .map(|it| excerpt(&it.text, 200));
    let ending = &turns[turns.ceil_char_boundary(turns.len().saturating_sub(1500))..];
    let mut lines = Vec::new();
    for text in [&excerpt(&asked.collect::<Vec<_>>().join(" "), 1500), ending] {
        for hit in
            search_quietly(memory, &scope, &request, &Query::of_words(text).meaning(text))?.claims
        {
            let (claim, object) = (&hit.claim, excerpt(&hit.claim.object, 240));
            let line = format!(
                "{}: {} ({}): {object}",
                claim.id.short(),
                excerpt(&claim.subject, 80),
                claim.predicate
            );
            lines.extend((!claim.global && !lines.contains(&line)).then_some(line));
        }
    }
    Ok(lines)
}

fn missed(memory: &Memory, conversation: &Conversation) -> Result<Vec<String>> {
    let own = feedback::misses(memory)?
        .into_iter()
        .filter(|it| it.session_id == conversation.report.session_id);
    Ok(own
        .take(MOST_LINES)
        .map(|it| excerpt(&format!("{}; it then read {}", it.query, it.files.join(", ")), 300))
        .collect())
}

fn repeated(memory: &Memory, store: &Store, conversation: &Conversation) -> Result<Vec<String>> {
    let mut analyzer = Analyzer::new();
    let mut rules_of = |session| -> Result<Vec<(String, BTreeSet<String>)>> {
        let prompts = store.prompts(session)?;
        let sentences =
            prompts.iter().flat_map(|it| it.text.lines().flat_map(|line| line.split(". ")));
        let is_rule = |it: &&str| {
            (15..200).contains(&it.len())
                && RULE_WORDS.iter().any(|word| it.to_lowercase().contains(word))
        };
        Ok(sentences
            .filter(is_rule)
            .take(100)
            .map(|it| (it.trim().to_owned(), analyzer.query_terms(it).into_iter().collect()))
            .collect())
    };
    let own = rules_of(conversation.row)?;
    let mut repeats = vec![0; own.len()];
    let others = store.led_by_a_user(&ledger::sessions_of(memory, store)?)?;
    for (row, _) in others
        .iter()
        .filter(|(row, _)| *row != conversation.row && !own.is_empty())
        .take(COMPARED_SESSIONS)
    {
        let theirs = rules_of(*row)?;
        for ((_, terms), repeats) in own.iter().zip(&mut repeats) {
            *repeats +=
                usize::from(theirs.iter().any(|(_, other)| overlap(terms, other) >= ALIKE_NOTES));
        }
    }
    let found = own.iter().zip(repeats).filter(|(_, repeats)| *repeats > 0);
    let lines: BTreeSet<_> = found
        .map(|((rule, _), it)| format!("{rule} (also in {})", count(it, "other session")))
        .collect();
    Ok(lines.into_iter().take(MOST_LINES).collect())
}

/// Those that are in this checkout, the edited ones first.
fn files(memory: &Memory, conversation: &Conversation) -> Vec<String> {
    let (checker, mut found) = (memory.checker(), Vec::new());
    let folder = Path::new(conversation.report.cwd.as_deref().unwrap_or_default());
    let all = conversation.said.iter().filter(|it| it.kind == Kind::Call);
    let (edits, others): (Vec<_>, Vec<_>) = all.partition(|call| calls::is_edit(call));
    let edited = edits.into_iter().flat_map(calls::paths_named);
    for spelled in edited.chain(others.into_iter().flat_map(calls::paths_read)) {
        // The session may have run in a subfolder, another worktree or an earlier clone.
        let whole = folder.join(spelled).to_string_lossy().into_owned();
        let mut tails = whole.match_indices('/').map(|(at, _)| &whole[at + 1..]);
        let path = tails.find(|tail| checker.code().listed(tail).is_some()).map(str::to_owned);
        found.extend(path.filter(|path| !found.contains(path) && found.len() < MOST_FILES));
    }
    found
}
