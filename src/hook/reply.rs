//! What the hook says at each moment: briefings, the notes that apply, and the reminder to save.

use std::time::Duration;

use super::{files, notes};
use crate::app::{Opening, Startup};
use crate::error::{ErrorKind, Result};
use crate::harness::payload::{Moment, Tool};
use crate::harness::{Support, answer};
use crate::model::caller::Caller;
use crate::ops::delivery::{self, Call, Record, Reminder, Start};
use crate::ops::recall::briefing::{DEFAULT_BUDGET, Request};
use crate::ops::usage::holdout;
use crate::ops::{Memory, Scope, recall};
use crate::step::Step;
use crate::support::dates;
use crate::support::text::{excerpt, shell_word};

const SAVE_AS_YOU_GO: &str = "Save what you learn as you go, with `memory_write` or `git lore \
    write`: compaction can come without warning.";
const SAVE_AFTER_COMPACTION: &str = "Your context was just compacted. If the summary holds \
    something reusable that memory lacks, save it now with `memory_write` or `git lore write`.";
const SAVE_BEFORE_COMPACTION: &str = "git lore: compaction drops what this session has not saved. \
    Save what is reusable, not obvious and verified with `memory_write` or `git lore write`.";
const FRESH_CLONE: &str = "git lore: this is a fresh clone, and its memory is being fetched in \
    the background. Call `memory_context` or run `git lore context` in a moment for your briefing.";
const PARTIAL_CLONE: &str =
    "In this partial or shallow clone, any newer memory is being fetched in the background.";

const SUBAGENT_BUDGET: usize = 2500;

/// The briefing comes without what a lock holds up, and the next command merges that.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

fn open(call: &Call) -> Result<Memory> {
    let opening = Opening {
        directory: Some(&call.directory()?),
        startup: Startup::Skip,
        patience: Some(LOCK_TIMEOUT),
        ..Opening::default()
    };
    Ok(opening.open(|_| Caller::Agent(call.agent()))?.0)
}

/// The text to answer with, which is often empty.
pub fn answer(call: &Call) -> Result<String> {
    let moment = call.payload.moment();
    let is_about_files = match (moment, call.payload.tool()) {
        (Moment::Other, _) => return Ok(String::new()),
        (Moment::BeforeTool | Moment::AfterTool, Tool::Edit) => true,
        (Moment::AfterTool, Tool::Shell) => true,
        (Moment::AfterTool, Tool::Read) => call.harness.abilities.before_edit == Support::Fallback,
        _ => false,
    };
    // These moments come all the time, and one lasting fault would be told at each.
    let is_frequent = moment == Moment::Prompt || call.payload.tool() == Tool::Shell;
    let opened = open(call);
    if matches!(moment, Moment::BeforeCompaction | Moment::End) {
        delivery::index_transcript(&opened, call)?;
    }
    if let (Moment::Start | Moment::End, Ok(memory)) = (moment, &opened) {
        delivery::sync_in_background(memory, call)?;
    }
    let memory = match opened {
        Ok(memory) if moment != Moment::End && !call.is_answered_by_own_hook(&memory) => memory,
        Err(_) if call.is_outside_its_projects() => return Ok(String::new()),
        Err(error) if moment == Moment::Start => return Err(error),
        // A setting can go bad in the middle of a session.
        Err(error) if is_about_files && !is_frequent && error.kind() == ErrorKind::Input => {
            return Err(error);
        }
        // Of any other failure, the start of the session has told.
        _ => return Ok(String::new()),
    };
    if let Some(file) = call.guarded_file(&memory) {
        return Ok(format!(
            "{}: only a person changes {}. If a template is wrong, say so with `git lore work suggest`.",
            answer::DENIAL,
            file.display()
        ));
    }
    if holdout::is_held_out(&memory, &call.payload) {
        return Ok(String::new());
    }
    if moment == Moment::Start {
        return start(&memory, call);
    }
    if moment == Moment::SubagentStart && answer::reaches_model(call.harness, moment) {
        return opening(&memory, call, SUBAGENT_BUDGET, Vec::new());
    }
    if moment == Moment::Prompt || call.payload.tool() == Tool::Shell && moment == Moment::AfterTool
    {
        delivery::take_in_pull(&memory);
    }
    let reply = Record::update(&memory, call, |record| {
        if moment == Moment::BeforeCompaction {
            record.note_compaction(call);
            return Ok(SAVE_BEFORE_COMPACTION.into());
        }
        if !answer::reaches_model(call.harness, moment) {
            return Ok(String::new());
        }

        let mut parts =
            if is_about_files { files::news(&memory, call, record)? } else { Vec::new() };
        let asked = match (moment, call.payload.tool()) {
            (Moment::Prompt, _) => call.payload.prompt().map(|text| ("prompt", text.to_owned())),
            (Moment::AfterTool, Tool::Shell) => {
                call.payload.error_text().map(|text| ("failure", text))
            }
            _ => None,
        };
        if let Some((kind, text)) = asked {
            parts.extend(notes::about(&memory, kind, &text, record)?);
        }
        let reminder = record.take_reminder(call);
        parts.extend(reminder.as_ref().map(|reminder| match reminder {
            Reminder::BriefAgain => SAVE_AFTER_COMPACTION.into(),
            Reminder::Brief => SAVE_AS_YOU_GO.into(),
            Reminder::Save => SAVE_BEFORE_COMPACTION.into(),
        }));
        match reminder {
            Some(Reminder::Save) | None => Ok(parts.join("\n\n")),
            Some(_) => briefing(&memory, call, DEFAULT_BUDGET, parts, record),
        }
    });

    reply.or_else(|error| if is_frequent { Ok(String::new()) } else { Err(error) })
}

fn start(memory: &Memory, call: &Call) -> Result<String> {
    let mut notes = match delivery::start(memory, call)? {
        Start::FreshClone => return Ok(FRESH_CLONE.into()),
        Start::PartialClone => vec![PARTIAL_CLONE.into()],
        Start::Current(notices) => {
            let worded = notices.iter().take(3).map(|notice| notice.worded(Step::as_command));
            worded.map(|notice| format!("Note: {}", excerpt(&notice, 300))).collect()
        }
    };
    let save =
        if call.payload.follows_compaction() { SAVE_AFTER_COMPACTION } else { SAVE_AS_YOU_GO };
    // The briefing is worth having without this line, and `sessions` tells of a store that fails.
    if let Ok(Some(last)) = delivery::last_session(memory, call) {
        let title =
            last.title.map(|title| format!(": {}", excerpt(&title, 100))).unwrap_or_default();
        notes.push(format!(
            "The last session on this branch ended on {}{title} (`git lore sessions show {}`).",
            dates::day(&last.ended),
            shell_word(&excerpt(&last.session_id, 100))
        ));
    }
    notes.push(save.into());
    opening(memory, call, DEFAULT_BUDGET, notes)
}

/// The first briefing of a session or a subagent.
fn opening(memory: &Memory, call: &Call, budget: usize, notes: Vec<String>) -> Result<String> {
    let brief = |record: &mut Record| match record.note_start(memory, call) {
        true => briefing(memory, call, budget, notes.clone(), record),
        false => Ok(String::new()),
    };
    // Without an id of its own, a subagent would write to its parent's record.
    let is_nameless =
        call.payload.moment() == Moment::SubagentStart && call.payload.subagent().is_none();
    let has_record = !is_nameless && !call.payload.is_probe();
    // Where no record can be kept, as in a read-only clone, the briefing still comes.
    let recorded = has_record.then(|| Record::update(memory, call, |it| Ok(brief(it))).ok());
    recorded.flatten().unwrap_or_else(|| brief(&mut Record::default()))
}

/// The briefing and then the notes, together within the budget.
fn briefing(
    memory: &Memory,
    call: &Call,
    budget: usize,
    notes: Vec<String>,
    record: &mut Record,
) -> Result<String> {
    let (notes, measure) = (notes.join("\n"), call.harness.measure);
    let budget = budget.saturating_sub(measure(&notes) + 2);
    let request = Request { budget, measure, ..Request::default() };
    let briefing = recall::brief(memory, &Scope::default(), &request)?;
    record.note_briefing(&briefing.delivered);
    Ok(format!("{}\n\n{notes}", briefing.text.trim_end()).trim_end().to_owned())
}
