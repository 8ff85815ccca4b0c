//! The job of distilling one session.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use serde_json::json;

use super::conversation::{Conversation, without_private};
use crate::error::Result;
use crate::memory::{Memory, Scope, purge};
use crate::model::ontology::WORK_PREFIX;
use crate::ops::jobs::Job;
use crate::ops::jobs::ledger::{self, Ledger, NOTES_PER_SESSION, Queue};
use crate::ops::recall::search::{Request, StoreReader};
use crate::ops::usage::{calls, feedback};
use crate::search::fulltext::Analyzer;
use crate::search::index::{ALIKE_NOTES, Query, overlap};
use crate::secrets;
use crate::sessions::{Kind, Role, Store};
use crate::support::text::{count, excerpt};

pub const PREFIX: &str = "job:session:";

const NEAREST_NOTES: usize = 10;
/// How much of the user's words, and of the session's end, is searched for.
const QUERY_LENGTH: usize = 1500;
const MOST_FILES: usize = 30;
const MOST_LINES: usize = 5;
/// How many other sessions are searched for an instruction.
const COMPARED_SESSIONS: usize = 50;
const RULES_PER_SESSION: usize = 100;
/// How long a sentence is that may be an instruction.
const RULE_BYTES: Range<usize> = 15..200;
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

/// Which session a job is to be about.
#[derive(Clone, Copy)]
pub enum Choice<'a> {
    Named(&'a str),
    Next(Queue),
}

pub fn job(memory: &Memory, choice: Choice<'_>, budget: usize) -> Result<Option<Job>> {
    let store = Store::open_or_empty()?;
    let ledger = Ledger::read(memory)?;
    let conversation = match choice {
        Choice::Named(name) => Conversation::named(memory, &store, name)?,
        Choice::Next(queue) => {
            let Some(row) = ledger.next_due(memory, &store, queue)? else { return Ok(None) };
            Conversation::read(&store, row)?
        }
    };
    if !ledger.is_due(&conversation.report) {
        return Ok(None);
    }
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
    // The session may have been stored before the purge, or the purge made in another clone.
    let task = purge::secrets::known(memory)?.clear(&task).into_owned();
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
    let prompts = conversation.said.iter().filter(|message| message.role == Role::User);
    let openings: Vec<String> = prompts.map(|prompt| excerpt(&prompt.text, 200)).collect();
    let asked = excerpt(&openings.join(" "), QUERY_LENGTH);
    let ending = &turns[turns.ceil_char_boundary(turns.len().saturating_sub(QUERY_LENGTH))..];
    // The answer becomes the team's notes, so the user's own stores stay out of the job.
    let reader = StoreReader::open(memory, &scope)?;
    let mut lines = Vec::new();
    for text in [asked.as_str(), ending] {
        let query = Query::of_words(text).meaning(text);
        for hit in reader.search(&request, &query)?.claims {
            let claim = &hit.claim;
            let subject = excerpt(&claim.subject, 80);
            let object = excerpt(&claim.object, 240);
            let line = format!("{}: {subject} ({}): {object}", claim.id.short(), claim.predicate);
            let is_note = !claim.subject.starts_with(WORK_PREFIX);
            if is_note && !lines.contains(&line) {
                lines.push(line);
            }
        }
    }
    Ok(lines)
}

fn missed(memory: &Memory, conversation: &Conversation) -> Result<Vec<String>> {
    let misses = feedback::misses(memory)?;
    let own = misses.iter().filter(|miss| miss.session_id == conversation.report.session_id);
    let mut lines = Vec::new();
    for miss in own.take(MOST_LINES) {
        let line = format!("{}; it then read {}", miss.query, miss.files.join(", "));
        lines.push(excerpt(&line, 300));
    }
    Ok(lines)
}

fn repeated(memory: &Memory, store: &Store, conversation: &Conversation) -> Result<Vec<String>> {
    let mut analyzer = Analyzer::new();
    // Each instruction of a session, with its terms.
    let mut rules_of = |session| -> Result<Vec<(String, BTreeSet<String>)>> {
        let prompts = store.prompts(session)?;
        let prompts = Vec::from_iter(prompts.iter().map(|prompt| without_private(&prompt.text)));
        let lines = prompts.iter().flat_map(|prompt| prompt.lines());
        let sentences = lines.flat_map(|line| line.split(". "));
        let mut rules = Vec::new();
        for rule in sentences.filter(|sentence| is_rule(sentence)).take(RULES_PER_SESSION) {
            let terms = analyzer.query_terms(rule).into_iter().collect();
            rules.push((rule.trim().to_owned(), terms));
        }
        Ok(rules)
    };
    let own = rules_of(conversation.row)?;
    let mut repeats = vec![0; own.len()];
    let sessions = store.led_by_a_user(&ledger::sessions_of(memory, store)?)?;
    if own.is_empty() {
        return Ok(Vec::new());
    }
    let others = sessions.iter().filter(|(row, _)| *row != conversation.row);
    for (row, _) in others.take(COMPARED_SESSIONS) {
        let theirs = rules_of(*row)?;
        for ((_, terms), repeats) in own.iter().zip(&mut repeats) {
            *repeats +=
                usize::from(theirs.iter().any(|(_, other)| overlap(terms, other) >= ALIKE_NOTES));
        }
    }
    let mut lines = BTreeSet::new();
    for ((rule, _), sessions) in own.iter().zip(repeats) {
        if sessions > 0 {
            lines.insert(format!("{rule} (also in {})", count(sessions, "other session")));
        }
    }
    Ok(lines.into_iter().take(MOST_LINES).collect())
}

fn is_rule(sentence: &str) -> bool {
    if !RULE_BYTES.contains(&sentence.len()) {
        return false;
    }
    let lowercase = sentence.to_lowercase();
    RULE_WORDS.iter().any(|word| lowercase.contains(word))
}

/// Those that are in this checkout, the edited ones first.
fn files(memory: &Memory, conversation: &Conversation) -> Vec<String> {
    let checker = memory.checker();
    let folder = Path::new(conversation.report.cwd.as_deref().unwrap_or_default());
    let all = conversation.said.iter().filter(|message| message.kind == Kind::Call);
    let (edits, others): (Vec<_>, Vec<_>) = all.partition(|call| calls::is_edit(call));
    let edited = edits.into_iter().flat_map(calls::paths_named);
    let read = others.into_iter().flat_map(calls::paths_read);
    let mut found = Vec::new();
    for spelled in edited.chain(read) {
        // The session may have run in a subfolder, another worktree or an earlier clone.
        let whole = folder.join(spelled).to_string_lossy().into_owned();
        let mut tails = whole.match_indices('/').map(|(at, _)| &whole[at + 1..]);
        let Some(path) = tails.find(|tail| checker.code().listed(tail).is_some()) else { continue };
        let path = path.to_owned();
        if !found.contains(&path) && found.len() < MOST_FILES {
            found.push(path);
        }
    }
    found
}
