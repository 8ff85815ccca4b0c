//! What a session shows of a lesson: what its user typed, and its commands that failed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::sentences::{self, Kind};
use crate::error::Result;
use crate::harness::payload::Payload;
use crate::harness::{answer, is_relayed, refusal, reports};
use crate::ops::jobs::ledger::OPENING;
use crate::ops::usage::calls;
use crate::secrets;
use crate::sessions::browse::SessionReport;
use crate::sessions::{self, MessageId, Role, SessionRow, Store, Stored};
use crate::support::private::without_private;
use crate::support::text::{excerpt, file_name, one_line};

/// How the hook's texts start. Some harnesses add them to a prompt or to a tool's output.
const DELIVERIES: [&str; 4] =
    ["git lore has ", "git lore: ", "# Project memory (git lore)", answer::HOLD];
/// How Claude Code starts the result of a call that its tool has turned down.
const TOOL_ERROR: &str = "<tool_use_error>";
/// An agent that has made so many calls since is at something else.
const CALLS_TO_MEND: usize = 10;
/// How many characters are kept of each part of a sign's setting.
const SETTING_LENGTH: usize = 320;
/// How much of a text is searched for credentials before it is cut to that.
const REDACTED_BYTES: usize = 8000;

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

/// A prompt, or a call with its result.
struct Step {
    message: Stored,
    command: Option<String>,
    /// For a prompt, the agent's last words on it.
    result: String,
    /// Its harness gives the exit code of every command that fails.
    shows_exit_code: bool,
}

impl Step {
    fn is_prompt(&self) -> bool {
        self.message.role == Role::User
    }

    fn is_edit(&self) -> bool {
        calls::is_edit(&self.message)
    }

    /// Whether it does more than look.
    fn acts(&self) -> bool {
        match &self.command {
            Some(command) => !Payload::of_command(command, "").only_views(),
            None => self.is_edit(),
        }
    }

    fn error_lines(&self) -> Vec<String> {
        if let Some(error) = self.result.strip_prefix(TOOL_ERROR) {
            let first = error.split(['\n', '<']).next().unwrap_or_default();
            return vec![first.to_owned()];
        }
        let Some(command) = &self.command else { return Vec::new() };
        let payload = if self.shows_exit_code && !self.result.starts_with("Exit code") {
            Payload::of_success(command, &self.result)
        } else {
            Payload::of_command(command, &self.result)
        };
        let mut lines = payload.findings();
        lines.retain(|line| !reports::names_failed_test(line));
        lines
    }

    /// Whether it is much the same command as the one that failed, and got past that error.
    fn rephrases(&self, failed: &Self, errors: &[&str]) -> bool {
        let Some(new) = &self.command else { return false };
        let Some(old) = &failed.command else { return false };
        let new_words = words_of(new);
        let old_words = words_of(old);
        let shared = new_words.intersection(&old_words).count();
        // Another filter only shows another part of the same failure.
        let unfiltered = |command: &str| command.split('|').next().map(one_line);
        unfiltered(new) != unfiltered(old)
            && shared * 2 > new_words.len().max(old_words.len())
            && !errors.iter().any(|line| self.result.contains(line))
    }

    fn described(&self) -> String {
        if let Some(command) = &self.command {
            return format!("ran `{}`", brief(command));
        }
        let paths = calls::paths_named(&self.message).join(", ");
        if self.is_edit() {
            return brief(&format!("edited {paths}"));
        }
        brief(&format!("called {} {paths}", self.message.tool))
    }

    fn sign(&self, kind: Kind, text: &str, setting: &Rc<Setting>) -> Sign {
        let Stored { id, session, time, .. } = self.message;
        Sign { kind, text: text.to_owned(), message: id, session, time, setting: setting.clone() }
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

/// Without what is private, and without what memory delivered.
fn steps_of(store: &Store, row: SessionRow, session: &SessionReport) -> Result<Vec<Step>> {
    let folder = session.cwd.as_deref().filter(|folder| folder.len() > 1);
    let folder = folder.map(|folder| format!("{folder}/"));
    let mut steps: Vec<Step> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::new();
    let mut last_command = None;
    let mut last_prompt = None;
    let shows_exit_code = session.source == "claude-code";
    let mut lore_calls = HashSet::new();
    let mut recalled = String::new();
    store.each_in_session(row, |mut message| {
        let start =
            if lore_calls.contains(&message.call) { Some(0) } else { delivery_in(&message.text) };
        recalled.extend(start.map(|start| &message.text[start..]));
        let is_prompt = message.role == Role::User && message.thread.is_empty();
        if message.kind == sessions::Kind::Result {
            let Some(step) = places.get(&message.call).and_then(|at| steps.get_mut(*at)) else {
                return Ok(());
            };
            let is_refused =
                message.text.starts_with(TOOL_ERROR) || refusal::reason(&message.text).is_some();
            if step.command.is_some() || is_refused {
                step.result += &(own_text(&message.text, folder.as_deref()) + "\n");
            }
        } else if message.role == Role::Assistant && message.kind == sessions::Kind::Text {
            if let Some(prompt) = last_prompt.and_then(|at: usize| steps.get_mut(at))
                && message.thread.is_empty()
            {
                prompt.result =
                    without_echoes(&own_text(&message.text, folder.as_deref()), &recalled);
            }
        } else if message.tool == "write_stdin" {
            // Codex waits for the rest of a long command's output by another call.
            places.extend(last_command.map(|at| (message.call, at)));
        } else if is_prompt || message.kind == sessions::Kind::Call {
            if !calls::lore_commands(&message).is_empty() {
                lore_calls.insert(message.call);
                return Ok(());
            }
            message.text = own_text(&message.text, folder.as_deref());
            let command = if is_prompt { None } else { calls::shell_command(&message) };
            if command.is_some() {
                last_command = Some(steps.len());
            }
            if is_prompt {
                last_prompt = Some(steps.len());
            } else {
                places.insert(message.call.clone(), steps.len());
            }
            steps.push(Step { message, command, result: String::new(), shows_exit_code });
        }
        Ok(())
    })?;
    Ok(steps)
}

/// Its paths start at the session's folder.
fn own_text(text: &str, folder: Option<&str>) -> String {
    let own = without_private(&text[..delivery_in(text).unwrap_or(text.len())]);
    folder.map(|folder| own.replace(folder, "")).unwrap_or(own)
}

fn delivery_in(text: &str) -> Option<usize> {
    DELIVERIES.iter().filter_map(|mark| text.find(mark)).min()
}

/// What an agent only repeats from memory is no evidence for it.
fn without_echoes(answer: &str, recalled: &str) -> String {
    let start = &answer[..answer.floor_char_boundary(REDACTED_BYTES)];
    let is_own = |part: &&str| {
        let bare = part.trim_matches(|c: char| !c.is_alphanumeric());
        !bare.contains(' ') || !recalled.contains(bare)
    };
    start.split_inclusive(['.', ':', '\n']).filter(is_own).collect()
}

fn brief(text: &str) -> String {
    let (redacted, _) = secrets::redact(&text[..text.floor_char_boundary(REDACTED_BYTES)]);
    excerpt(&redacted, SETTING_LENGTH)
}

/// The rest of the turn, as far as it can be about what came before.
fn soon_after(later: &[Step]) -> impl Iterator<Item = &Step> {
    later.iter().take(CALLS_TO_MEND).take_while(|step| !step.is_prompt())
}

fn of_prompt(prompt: &Step, earlier: &[Step], later: &[Step]) -> Vec<Sign> {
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
        before: last_act.map(Step::described).unwrap_or_default(),
        after: first_act(later),
        answer: brief(&prompt.result),
        ..Setting::default()
    });
    let sign = |sentence: &str| match sentences::kind_of(sentence) {
        Kind::Correction if refused.is_some() => prompt.sign(Kind::Refusal, sentence, &setting),
        kind => prompt.sign(kind, sentence, &setting),
    };
    let mut signs = Vec::from_iter(sentences::typed(text).into_iter().map(sign));
    signs.extend(of_errors(prompt, &sentences::pasted_errors(text), later));
    signs
}

fn first_act(later: &[Step]) -> String {
    soon_after(later).find(|step| step.acts()).map(Step::described).unwrap_or_default()
}

fn of_refusal(call: &Step, reason: &str, earlier: &[Step], later: &[Step]) -> Option<Sign> {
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
    Some(call.sign(Kind::Refusal, reason, &setting))
}

/// `call` printed the lines, or is a prompt into which the user has pasted them.
fn of_errors(call: &Step, lines: &[&str], later: &[Step]) -> Vec<Sign> {
    if lines.is_empty() {
        return Vec::new();
    }
    // A look that failed is mended by another look.
    let is_look = call.command.is_some() && !call.acts();
    let is_of_tool = call.command.is_none() && !call.is_prompt();
    let mends = |step: &&Step| is_of_tool || step.acts() || is_look && step.command.is_some();
    let candidates = Vec::from_iter(soon_after(later).filter(mends));
    let setting_with = |mend: Option<&Step>| {
        let is_rephrased = !is_look && mend.is_some_and(|mend| mend.rephrases(call, lines));
        let (after, mend) = mend.map(|mend| how_mended(call, mend)).unwrap_or_default();
        let before = if call.is_prompt() { String::new() } else { call.described() };
        Rc::new(Setting { before, after, is_rephrased, mend, ..Setting::default() })
    };
    let usual = setting_with(candidates.first().copied());
    let sign = |line: &&str| {
        // Of a linter's findings, each is mended in its own file.
        let names_file = |path: &String| line.contains(file_name(path));
        let is_of_line = |step: &&&Step| {
            step.is_edit() && calls::paths_named(&step.message).iter().any(names_file)
        };
        let is_rule = reports::rule_in(line).is_some();
        let any_edit = || candidates.iter().find(|step| is_rule && step.is_edit());
        match candidates.iter().find(is_of_line).or_else(any_edit) {
            Some(edit) => call.sign(Kind::Failure, line, &setting_with(Some(edit))),
            None => call.sign(Kind::Failure, line, &usual),
        }
    };
    lines.iter().map(sign).collect()
}

/// In words, and as the words that the mend has added.
fn how_mended(failed: &Step, mend: &Step) -> (String, BTreeSet<String>) {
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

fn words_of(code: &str) -> BTreeSet<String> {
    let words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words = words.filter(|word| word.len() > 1 && !word.starts_with(char::is_numeric));
    words.take(200).map(str::to_owned).collect()
}
