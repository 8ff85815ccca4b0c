//! Noticing that the user has just said something that may be worth keeping.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};

use super::{Call, Record};
use crate::error::Result;
use crate::git::StateFile;
use crate::harness::payload::Moment;
use crate::memory::{ClaimReport, Memory};
use crate::ops::jobs::ledger;
use crate::ops::usage::recurring::sentences::{self, Kind};
use crate::ops::usage::recurring::typed::Terms;
use crate::search::fulltext::Analyzer;
use crate::search::index::Query;
use crate::sessions::Store;
use crate::support::private::without_private;

/// The agent is asked at no more than one prompt in so many, in a session and in the project.
const PROMPTS_PER_ASK: usize = 10;
/// How many prompts the project may be ahead of that, since rules come in bursts. A mere repeat is
/// the weaker sign, and leaves most of this to the others.
const MOST_OWED: usize = 40;
const MOST_OWED_FOR_REPEAT: usize = 20;
const SAME_SENTENCE: f32 = 0.75;
const FEWEST_TELLING_WORDS: usize = 2;
const MOST_REMEMBERED: usize = 200;
/// A refusal is the last thing that happened, however much the transcript has grown.
const TRANSCRIPT_END: u64 = 256 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Correction {
    Refusal,
    Rule,
    Repeat,
}

/// What this clone remembers of having asked.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Asks {
    /// How many prompts must pass to make up for them.
    owed: usize,
    /// The earlier messages whose repeat has been asked about.
    repeated: Vec<String>,
}

/// Whether the note has most of what the prompt says.
pub fn restates(prompt: &str, note: &ClaimReport) -> bool {
    Query::of_words(prompt).is_covered_by(&format!("{} {}", note.subject, note.object))
}

/// `is_known` says that a note restates this prompt.
pub fn correction_to_save(
    memory: &Memory,
    call: &Call,
    is_known: bool,
    record: &mut Record,
) -> Result<Option<Correction>> {
    if call.payload.subagent().is_some() {
        return Ok(None);
    }
    let refusal = new_refusal(call, record).map(|reason| without_private(&reason));
    let is_prompt = call.payload.moment() == Moment::Prompt;
    let prompt = if is_prompt { call.typed_prompt() } else { None };
    if prompt.is_none() && refusal.is_none() {
        return Ok(None);
    }
    let path = memory.git.state_path(StateFile::Asks);
    // A record that is lost costs one line too many.
    let stored = std::fs::read(&path).unwrap_or_default();
    let mut asks: Asks = serde_json::from_slice(&stored).unwrap_or_default();
    let owed = asks.owed;
    if prompt.is_some() {
        asks.owed = asks.owed.saturating_sub(1);
        record.prompts_until_ask = record.prompts_until_ask.saturating_sub(1);
    }

    let mut found = None;
    if record.prompts_until_ask == 0 && asks.owed <= MOST_OWED {
        let prompt = without_private(&prompt.unwrap_or_default());
        let sentences = sentences::typed(&prompt);
        let has = |kind| sentences.iter().any(|sentence| sentences::kind_of(sentence) == kind);
        // Who refuses a call without a word gives the reason in the next prompt.
        if refusal.is_some_and(|reason| reason.contains(' ') || has(Kind::Correction)) {
            found = Some(Correction::Refusal);
        } else if has(Kind::Rule) && !is_known {
            found = Some(Correction::Rule);
        } else if !is_known && asks.owed <= MOST_OWED_FOR_REPEAT {
            let earlier = said_before(memory, call, &sentences)?;
            if !earlier.is_empty() && !earlier.iter().any(|id| asks.repeated.contains(id)) {
                asks.repeated.insert(0, earlier[0].clone());
                asks.repeated.truncate(MOST_REMEMBERED);
                found = Some(Correction::Repeat);
            }
        }
    }
    if found.is_some() {
        asks.owed += PROMPTS_PER_ASK;
        record.prompts_until_ask = PROMPTS_PER_ASK;
    }
    if asks.owed != owed {
        // Texts and numbers always serialize, and the line is worth giving without its record.
        let _ = memory.git.sharing().replace(&path, &serde_json::to_vec(&asks).unwrap_or_default());
    }
    Ok(found)
}

/// The reason of the latest refusal that the transcript has gained, which may be empty.
fn new_refusal(call: &Call, record: &mut Record) -> Option<String> {
    let reason_in = call.harness.quirks.refusal_in?;
    let size = call.payload.transcript_size();
    let start = record.heard.min(size).max(size.saturating_sub(TRANSCRIPT_END));
    let mut transcript = File::open(call.payload.transcript()?).ok()?;
    transcript.seek(SeekFrom::Start(start)).ok()?;
    let mut gained = Vec::new();
    transcript.take(size - start).read_to_end(&mut gained).ok()?;
    // The last line may be half written.
    gained.truncate(memchr::memrchr(b'\n', &gained)? + 1);
    record.heard = start + gained.len() as u64;
    String::from_utf8_lossy(&gained).lines().rev().find_map(reason_in)
}

/// The ids of the prompts of earlier sessions that have one of these sentences.
fn said_before(memory: &Memory, call: &Call, sentences: &[&str]) -> Result<Vec<String>> {
    let mut analyzer = Analyzer::new();
    let mut own =
        Vec::from_iter(sentences.iter().filter_map(|text| Terms::of(&mut analyzer, text)));
    own.retain(|terms| terms.telling().count() >= FEWEST_TELLING_WORDS);
    if own.is_empty() {
        return Ok(Vec::new());
    }
    let Some(store) = Store::open()? else { return Ok(Vec::new()) };
    let mut sessions = ledger::sessions_of(memory, &store)?;
    let this = store.sessions_named(call.payload.session().unwrap_or_default())?;
    sessions.retain(|row| !this.contains(row));
    let mut earlier = Vec::new();
    for prompt in store.short_prompts(&sessions)? {
        // Stemming every prompt would take too long.
        let lowered = prompt.text.to_lowercase();
        if !own.iter().any(|terms| terms.may_be_in(&lowered)) {
            continue;
        }
        let is_same = |sentence: &&str| {
            let theirs = Terms::of(&mut analyzer, sentence);
            theirs.is_some_and(|theirs| own.iter().any(|own| own.cosine(&theirs) >= SAME_SENTENCE))
        };
        if sentences::typed(&prompt.text).iter().any(is_same) {
            earlier.push(prompt.id.to_string());
        }
    }
    Ok(earlier)
}
