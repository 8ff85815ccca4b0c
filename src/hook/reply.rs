//! What the hook says at each moment: briefings, the notes that apply, and the reminder to save.

use std::cell::LazyCell;
use std::time::Duration;

use super::{files, notes, triggers};
use crate::app::{Opening, Startup};
use crate::error::{Error, ErrorKind, Result};
use crate::harness::answer;
use crate::harness::payload::{Moment, Tool};
use crate::model::caller::Caller;
use crate::ops::delivery::{self, Call, Correction, Readers, Record, Reminder, Start};
use crate::ops::lorefile;
use crate::ops::recall::briefing::{DEFAULT_BUDGET, Request};
use crate::ops::usage::holdout;
use crate::ops::{Memory, Scope, recall};
use crate::step::Step;
use crate::support::dates;
use crate::support::private::without_private;
use crate::support::text::{excerpt, shell_word, short_session};

const SAVE_AS_YOU_GO: &str = "Save what you learn as you go, with `memory_write` or `git lore \
    write`: compaction can come without warning.";
const SAVE_AFTER_COMPACTION: &str = "Your context was just compacted. If the summary holds \
    something reusable that memory lacks, save it now with `memory_write` or `git lore write`.";
const SAVE_BEFORE_COMPACTION: &str = "git lore: compaction drops what this session has not saved. \
    Save what is reusable, not obvious and verified with `memory_write` or `git lore write`.";
const FRESH_CLONE: &str = "git lore: this is a fresh clone, and its memory is being fetched in \
    the background. Call `memory_context` or run `git lore context` in a moment for your briefing.";
const BRIEFING_FOLLOWS: &str = "git lore: this is a fresh clone, and its memory is being fetched in \
    the background. Your briefing follows.";
const NOTES_JOINED: &str = "git lore: notes that waited for a change are now in .lore.md. Commit that file with your work.";
const PARTIAL_CLONE: &str =
    "In this partial or shallow clone, any newer memory is being fetched in the background.";

const SUBAGENT_BUDGET: usize = 2500;
const MOST_NOTICES: usize = 3;

/// The briefing comes without what a lock holds up, and the next command merges that.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

fn open(call: &Call) -> Result<Memory> {
    let opening = Opening {
        directory: Some(&call.directory()?),
        startup: Startup::Skip,
        patience: Some(LOCK_TIMEOUT),
        ..Opening::default()
    };
    let (memory, _) = opening.open(|_| Caller::Agent(call.agent()))?;
    Ok(memory)
}

/// What the harness calls the hook for.
#[derive(Clone, Copy)]
struct Occasion {
    moment: Moment,
    tool: Tool,
}

impl Occasion {
    fn is_about_files(self) -> bool {
        match (self.moment, self.tool) {
            (Moment::BeforeTool | Moment::AfterTool, Tool::Edit) => true,
            // What is said before an edit reaches the model only with the edit's result.
            (Moment::AfterTool, Tool::Read | Tool::Shell) => true,
            _ => false,
        }
    }

    /// These come all the time, and one lasting fault would be told at each.
    fn is_frequent(self) -> bool {
        matches!(self.moment, Moment::Prompt | Moment::Finish)
            || self.tool == Tool::Shell
            || self.moment == Moment::BeforeTool && self.tool == Tool::Other
    }

    fn may_be_held(self) -> bool {
        self.moment == Moment::Finish
            || self.moment == Moment::BeforeTool && self.tool != Tool::Read
    }

    fn is_after_change(self) -> bool {
        self.moment == Moment::AfterTool && matches!(self.tool, Tool::Edit | Tool::Shell)
    }

    fn is_after_command(self) -> bool {
        self.moment == Moment::AfterTool && self.tool == Tool::Shell
    }
}

/// The text to answer with, which is often empty.
pub fn answer(call: &Call) -> Result<String> {
    let moment = call.payload.moment();
    if moment == Moment::Other {
        return Ok(String::new());
    }
    if moment == Moment::PermissionRequest {
        let is_granted = call.harness.server.allowance.grants(&call.payload);
        return Ok(if is_granted { answer::CONSENT.into() } else { String::new() });
    }
    let occasion = Occasion { moment, tool: call.payload.tool() };
    if moment == Moment::Prompt {
        delivery::expect_prompt(call);
    }
    let opened = open(call);
    start_background_work(&opened, call, moment)?;
    let memory = match opened {
        Ok(memory) => memory,
        Err(error) if tells_failure_to_open(&error, call, occasion) => return Err(error),
        Err(_) => return Ok(String::new()),
    };
    if moment == Moment::End || call.is_answered_by_own_hook(&memory) {
        return Ok(String::new());
    }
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
        return start_subagent(&memory, call);
    }
    if moment == Moment::Prompt {
        delivery::note_session(&memory, call);
    }
    if moment == Moment::Prompt || occasion.is_after_command() {
        delivery::take_in_pull(&memory);
    }
    match Record::update(&memory, call, |record| mid_session(&memory, call, occasion, record)) {
        Err(_) if occasion.is_frequent() => Ok(String::new()),
        reply => reply,
    }
}

fn start_background_work(opened: &Result<Memory>, call: &Call, moment: Moment) -> Result<()> {
    if matches!(moment, Moment::BeforeCompaction | Moment::End) {
        delivery::index_transcript(opened, call)?;
    }
    if matches!(moment, Moment::Start | Moment::End)
        && let Ok(memory) = opened
    {
        delivery::sync_in_background(memory, call)?;
    }
    Ok(())
}

fn tells_failure_to_open(error: &Error, call: &Call, occasion: Occasion) -> bool {
    if call.is_outside_its_projects() {
        return false;
    }
    if occasion.moment == Moment::Start {
        return true;
    }
    // A setting can go bad in the middle of a session. Of any other failure, the start has told.
    error.kind() == ErrorKind::Input && occasion.is_about_files() && !occasion.is_frequent()
}

/// The news that the session has not had, and any reminder that is due.
fn mid_session(
    memory: &Memory,
    call: &Call,
    occasion: Occasion,
    record: &mut Record,
) -> Result<String> {
    if occasion.moment == Moment::BeforeCompaction {
        record.note_compaction(call);
        return Ok(SAVE_BEFORE_COMPACTION.into());
    }
    if occasion.moment == Moment::Prompt && !call.payload.follows_hold() {
        record.note_turn(memory);
    }
    // Each store is opened once, and only if this call looks into it.
    let scope = Scope::default();
    // The briefing has told of a personal store that cannot be read.
    let personal = LazyCell::new(|| memory.personal().ok().flatten());
    let readers = LazyCell::new(|| Readers::open(memory, personal.as_ref(), &scope));
    let readers = || readers.as_ref().map_err(Error::clone);
    if occasion.may_be_held()
        && let Some(reason) = triggers::news(memory, readers()?, call, record, true)?
    {
        return Ok(reason);
    }
    if !answer::reaches_model(call.harness, occasion.moment)
        || answer::is_cut_off(call.harness, &call.payload)
    {
        return Ok(String::new());
    }

    let is_still_fetching = record.owes_first_briefing() && delivery::has_nothing_yet(memory)?;
    let reminder = if is_still_fetching { None } else { record.take_reminder(call) };
    let mut parts = Vec::new();
    if occasion.is_about_files() {
        parts = files::news(memory, readers()?, call, record)?;
    }
    // The hook is not called after these tools.
    let is_before_other = occasion.moment == Moment::BeforeTool && occasion.tool == Tool::Other;
    if occasion.is_after_change() || is_before_other && record.has_lost_notes() {
        parts.extend(triggers::news(memory, readers()?, call, record, false)?);
    }
    // A file that cannot be changed now is told of by the next write.
    if occasion.is_after_change()
        && let Ok(Some(_)) = lorefile::route::catch_up(memory)
    {
        parts.push(NOTES_JOINED.into());
    }
    if occasion.is_after_command() {
        let found = delivery::for_error(memory, &call.payload.error_lines(), record)?;
        parts.extend(notes::about(memory, "failure", &found));
    }

    match reminder {
        Some(Reminder::BriefAgain) => {
            parts.push(SAVE_AFTER_COMPACTION.into());
            parts = vec![briefing(memory, call, DEFAULT_BUDGET, parts, record)?];
        }
        Some(Reminder::Brief(lines)) => {
            parts.extend(lines);
            parts = vec![briefing(memory, call, DEFAULT_BUDGET, parts, record)?];
        }
        Some(Reminder::BriefSubagent) => {
            parts.insert(0, briefing(memory, call, SUBAGENT_BUDGET, Vec::new(), record)?);
        }
        Some(Reminder::Save) => parts.push(SAVE_BEFORE_COMPACTION.into()),
        None => {}
    }
    // After a briefing, so that no note comes twice.
    let mut is_known = false;
    if occasion.moment == Moment::Prompt
        && let Some(prompt) = call.typed_prompt()
    {
        parts.extend(notes::newly_told(memory, &delivery::newly_told(memory, call, record)?));
        let for_prompt = delivery::for_prompt(memory, &prompt, record)?;
        is_known = for_prompt.iter().any(|(_, note)| delivery::restates(&prompt, note));
        parts.extend(notes::about(memory, "prompt", &for_prompt));
    }
    // The notes are worth having without this line, and `sessions` tells of a store that fails.
    if let Ok(Some(correction)) = delivery::correction_to_save(memory, call, is_known, record) {
        parts.push(ask_to_save(correction));
    }
    Ok(parts.join("\n\n"))
}

fn ask_to_save(correction: Correction) -> String {
    let what = match correction {
        Correction::Refusal => "the user refused a call, and said why",
        Correction::Rule => "the user may have stated a standing rule",
        Correction::Repeat => "the user said this in an earlier session too",
    };
    format!(
        "git lore: {what}. If it will hold beyond this task, save it with `memory_write` (`told`) or \
        `git lore write --told`, and name its moment with `on` or `files`."
    )
}

fn start(memory: &Memory, call: &Call) -> Result<String> {
    let is_deferred = !answer::reaches_model(call.harness, Moment::Start);
    let notices = match delivery::start(memory, call)? {
        // Personal notes are here before the team's memory is.
        Start::FreshClone if matches!(memory.personal(), Ok(Some(_))) => vec![FRESH_CLONE.into()],
        Start::FreshClone => {
            return with_any_record(memory, call, !call.payload.is_probe(), |record| {
                record.note_start(memory, call);
                record.owe_first_briefing(vec![SAVE_AS_YOU_GO.into()]);
                Ok(if is_deferred { String::new() } else { BRIEFING_FOLLOWS.into() })
            });
        }
        Start::PartialClone => vec![PARTIAL_CLONE.into()],
        Start::Current(notices) => {
            let worded = notices
                .iter()
                .filter(|notice| !notice.is_routine())
                .take(MOST_NOTICES)
                .map(|notice| notice.worded(Step::as_command));
            worded.map(|notice| format!("Note: {}", excerpt(&notice, 300))).collect()
        }
    };
    let mut lines = notices.clone();
    // The briefing is worth having without this line, and `sessions` tells of a store that fails.
    if let Ok(Some(last)) = delivery::last_session(memory, call) {
        let title = last
            .title
            .map(|title| format!(": {}", excerpt(&without_private(&title), 100)))
            .unwrap_or_default();
        lines.push(format!(
            "The last session on this branch ended on {}{title} (`git lore sessions show {}`).",
            dates::day(&last.ended),
            shell_word(&excerpt(short_session(&last.session_id), 100))
        ));
    }
    let save =
        if call.payload.follows_compaction() { SAVE_AFTER_COMPACTION } else { SAVE_AS_YOU_GO };
    lines.push(save.into());
    with_any_record(memory, call, !call.payload.is_probe(), |record| {
        record.note_start(memory, call);
        if record.has_kept_briefing(call) {
            return Ok(notices.join("\n"));
        }
        if record.defers_briefing(call, &lines) {
            return Ok(String::new());
        }
        briefing(memory, call, DEFAULT_BUDGET, lines.clone(), record)
    })
}

fn start_subagent(memory: &Memory, call: &Call) -> Result<String> {
    // Without an id of its own, a subagent would write to its parent's record.
    with_any_record(memory, call, call.payload.subagent().is_some(), |record| {
        record.note_start(memory, call);
        briefing(memory, call, SUBAGENT_BUDGET, Vec::new(), record)
    })
}

/// Where no record can be kept, as in a read-only clone, the briefing still comes.
fn with_any_record(
    memory: &Memory,
    call: &Call,
    has_record: bool,
    brief: impl Fn(&mut Record) -> Result<String>,
) -> Result<String> {
    if has_record && let Ok(reply) = Record::update(memory, call, |record| Ok(brief(record))) {
        return reply;
    }
    brief(&mut Record::default())
}

/// The briefing and then the notes, together within the budget.
fn briefing(
    memory: &Memory,
    call: &Call,
    budget: usize,
    notes: Vec<String>,
    record: &mut Record,
) -> Result<String> {
    let notes = notes.join("\n");
    let measure = call.harness.measure;
    let budget = budget.saturating_sub(measure(&notes) + "\n\n".len());
    let request = Request { budget, measure, ..Request::default() };
    let briefing = recall::brief(memory, &Scope::default(), &request)?;
    record.note_briefing(&briefing.delivered);
    Ok(format!("{}\n\n{notes}", briefing.text.trim_end()).trim_end().to_owned())
}
