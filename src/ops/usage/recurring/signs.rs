//! What a session shows of a lesson: what its user typed, and its commands that failed.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::sentences::{self, Kind};
use super::steps::{SessionStep, brief, steps_of, words_of};
use crate::error::Result;
use crate::harness::{is_relayed, refusal, reports};
use crate::ops::jobs::ledger::OPENING;
use crate::ops::usage::calls;
use crate::sessions::browse::SessionReport;
use crate::sessions::{MessageId, SessionRow, Store, Stored};
use crate::support::text::file_name;

/// An agent that has made so many calls since is at something else.
const CALLS_TO_MEND: usize = 10;

#[derive(Clone)]
pub struct Sign {
    pub kind: Kind,
    /// A sentence of the user's, or a line of an error.
    pub text: String,
    pub message: MessageId,
    pub session: SessionRow,
    pub time: i64,
    pub setting: Rc<Setting>,
}

/// What stands around a sign. Empty text means that there is none.
#[derive(Default)]
pub struct Setting {
    /// The user's whole message, or for a refusal the prompt before it.
    pub prompt: String,
    /// What the agent did last, had refused, or saw fail.
    pub before: String,
    /// What it did about that.
    pub after: String,
    /// The start of what it said when its turn ended.
    pub answer: String,
    /// It ran the failed command again in another form, and that went well.
    pub(super) is_rephrased: bool,
    /// The words that are new in what it did.
    pub(super) mend: BTreeSet<String>,
}

impl Sign {
    fn new(step: &SessionStep, kind: Kind, text: &str, setting: &Rc<Setting>) -> Self {
        let Stored { id, session, time, .. } = step.message;
        Self { kind, text: text.to_owned(), message: id, session, time, setting: setting.clone() }
    }

    /// Stays the same for as long as the session is stored.
    pub fn id(&self) -> String {
        let id = MessageId::of(&[&self.message.0.to_le_bytes(), self.text.as_bytes()]);
        format!("{:.8}", id.to_string())
    }

    /// The text as it may be shown. The store may have been filled without redaction.
    pub fn shown(&self) -> String {
        brief(&self.text)
    }

    /// Whether it is a lesson of its own, whatever else its message has.
    pub(super) fn stands_alone(&self) -> bool {
        match self.kind {
            Kind::Failure => reports::rule_in(&self.text).is_some(),
            kind => kind == Kind::Rule,
        }
    }
}

pub fn of_session(store: &Store, row: SessionRow, session: &SessionReport) -> Result<Vec<Sign>> {
    let steps = steps_of(store, row, session)?;
    if steps.iter().any(|step| step.is_prompt() && step.message.text.starts_with(OPENING)) {
        return Ok(Vec::new());
    }
    let mut signs = Vec::new();
    for thread in steps.chunk_by(|one, next| one.message.thread == next.message.thread) {
        for (at, step) in thread.iter().enumerate() {
            let earlier = &thread[..at];
            let later = &thread[at + 1..];
            if step.is_prompt() {
                signs.extend(of_prompt(step, earlier, later));
            } else if let Some(reason) = refusal::reason(&step.result) {
                signs.extend(of_refusal(step, reason, earlier, later));
            } else {
                let lines = step.error_lines();
                signs.extend(of_errors(
                    step,
                    &Vec::from_iter(lines.iter().map(String::as_str)),
                    later,
                ));
            }
        }
    }
    Ok(signs)
}

/// The rest of the turn, as far as it can be about what came before.
fn soon_after(later: &[SessionStep]) -> impl Iterator<Item = &SessionStep> {
    later.iter().take(CALLS_TO_MEND).take_while(|step| !step.is_prompt())
}

fn of_prompt(prompt: &SessionStep, earlier: &[SessionStep], later: &[SessionStep]) -> Vec<Sign> {
    let text = &prompt.message.text;
    if is_relayed(text) {
        return Vec::new();
    }
    // Who refuses a call without a word gives the reason in the next prompt.
    let refused = earlier.last().filter(|last| refusal::reason(&last.result) == Some(""));
    let turn_before = earlier.iter().rev().take_while(|step| !step.is_prompt());
    let last_act = refused.or_else(|| turn_before.take(CALLS_TO_MEND).find(|step| step.acts()));
    let setting = Rc::new(Setting {
        prompt: brief(text),
        before: last_act.map(SessionStep::described).unwrap_or_default(),
        after: first_act(later),
        answer: brief(&prompt.result),
        ..Setting::default()
    });
    let sign = |sentence: &str| match sentences::kind_of(sentence) {
        Kind::Correction if refused.is_some() => {
            Sign::new(prompt, Kind::Refusal, sentence, &setting)
        }
        kind => Sign::new(prompt, kind, sentence, &setting),
    };
    let mut signs = Vec::from_iter(sentences::typed(text).into_iter().map(sign));
    signs.extend(of_errors(prompt, &sentences::pasted_errors(text), later));
    signs
}

fn first_act(later: &[SessionStep]) -> String {
    soon_after(later).find(|step| step.acts()).map(SessionStep::described).unwrap_or_default()
}

fn of_refusal(
    call: &SessionStep,
    reason: &str,
    earlier: &[SessionStep],
    later: &[SessionStep],
) -> Option<Sign> {
    if reason.is_empty() {
        return None;
    }
    let prompt = earlier.iter().rfind(|step| step.is_prompt());
    let setting = Rc::new(Setting {
        prompt: prompt.map(|prompt| brief(&prompt.message.text)).unwrap_or_default(),
        before: call.described(),
        after: first_act(later),
        ..Setting::default()
    });
    Some(Sign::new(call, Kind::Refusal, reason, &setting))
}

/// `call` printed the lines, or is a prompt into which the user has pasted them.
fn of_errors(call: &SessionStep, lines: &[&str], later: &[SessionStep]) -> Vec<Sign> {
    if lines.is_empty() {
        return Vec::new();
    }
    // A look that failed is mended by another look.
    let is_look = call.command.is_some() && !call.acts();
    let is_of_tool = call.command.is_none() && !call.is_prompt();
    let mends =
        |step: &&SessionStep| is_of_tool || step.acts() || is_look && step.command.is_some();
    let candidates = Vec::from_iter(soon_after(later).filter(mends));
    let setting_with = |mend: Option<&SessionStep>| {
        let is_rephrased = !is_look && mend.is_some_and(|mend| mend.rephrases(call, lines));
        let (after, mend) = mend.map(|mend| how_mended(call, mend)).unwrap_or_default();
        let before = if call.is_prompt() { String::new() } else { call.described() };
        Rc::new(Setting { before, after, is_rephrased, mend, ..Setting::default() })
    };
    let usual = setting_with(candidates.first().copied());
    let sign = |line: &&str| {
        // Of a linter's findings, each is mended in its own file.
        let names_file = |path: &String| line.contains(file_name(path));
        let is_of_line = |step: &&&SessionStep| {
            step.is_edit() && calls::paths_named(&step.message).iter().any(names_file)
        };
        let is_rule = reports::rule_in(line).is_some();
        let any_edit = || candidates.iter().find(|step| is_rule && step.is_edit());
        match candidates.iter().find(is_of_line).or_else(any_edit) {
            Some(edit) => Sign::new(call, Kind::Failure, line, &setting_with(Some(edit))),
            None => Sign::new(call, Kind::Failure, line, &usual),
        }
    };
    lines.iter().map(sign).collect()
}

/// In words, and as the words that the mend has added.
fn how_mended(failed: &SessionStep, mend: &SessionStep) -> (String, BTreeSet<String>) {
    if mend.command.is_none() && !mend.is_edit() {
        return (mend.described(), BTreeSet::from([mend.message.tool.clone()]));
    }
    let Some(command) = &mend.command else {
        let (old, new) = calls::old_and_new(&mend.message);
        let added = Vec::from_iter(new.lines().filter(|line| !old.contains(line.trim())));
        let described = format!("{}, adding: {}", mend.described(), brief(&added.join("\n")));
        return (described, &words_of(&new) - &words_of(&old));
    };
    let old = failed.command.as_deref().unwrap_or_default();
    let mut added = &words_of(command) - &words_of(old);
    let mut described = mend.described();
    if mend.message.text.contains(ESCALATION) && !failed.message.text.contains(ESCALATION) {
        added.insert(ESCALATION.into());
        described += ", outside the sandbox";
    }
    (described, added)
}

/// How Codex asks to run a command outside its sandbox.
const ESCALATION: &str = "require_escalated";
