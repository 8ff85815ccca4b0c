//! A stored session as its prompts and calls, each with its result.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::error::Result;
use crate::harness::payload::Payload;
use crate::harness::{answer, refusal, reports};
use crate::ops::usage::calls;
use crate::secrets;
use crate::sessions::browse::SessionReport;
use crate::sessions::{self, Role, SessionRow, Store, Stored};
use crate::support::private::without_private;
use crate::support::text::{excerpt, one_line};

/// How the hook's texts start. Some harnesses add them to a prompt or to a tool's output.
const DELIVERIES: [&str; 4] =
    ["git lore has ", "git lore: ", "# Project memory (git lore)", answer::HOLD];
/// How Claude Code starts the result of a call that its tool has turned down.
const TOOL_ERROR: &str = "<tool_use_error>";
/// How many characters are kept of each part of a sign's setting.
const SETTING_LENGTH: usize = 320;
/// How much of a text is searched for credentials before it is cut to that.
const REDACTED_BYTES: usize = 8000;

/// A prompt, or a call with its result.
pub struct SessionStep {
    pub message: Stored,
    pub command: Option<String>,
    /// For a prompt, the agent's last words on it.
    pub result: String,
    /// Its harness gives the exit code of every command that fails.
    shows_exit_code: bool,
}

impl SessionStep {
    pub fn is_prompt(&self) -> bool {
        self.message.role == Role::User
    }

    pub fn is_edit(&self) -> bool {
        calls::is_edit(&self.message)
    }

    /// Whether it does more than look.
    pub fn acts(&self) -> bool {
        match &self.command {
            Some(command) => !Payload::of_command(command, "").only_views(),
            None => self.is_edit(),
        }
    }

    pub fn error_lines(&self) -> Vec<String> {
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
    pub fn rephrases(&self, failed: &Self, errors: &[&str]) -> bool {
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

    pub fn described(&self) -> String {
        if let Some(command) = &self.command {
            return format!("ran `{}`", brief(command));
        }
        let paths = calls::paths_named(&self.message).join(", ");
        if self.is_edit() {
            return brief(&format!("edited {paths}"));
        }
        brief(&format!("called {} {paths}", self.message.tool))
    }
}

/// Without what is private, and without what memory delivered.
pub fn steps_of(
    store: &Store,
    row: SessionRow,
    session: &SessionReport,
) -> Result<Vec<SessionStep>> {
    let folder = session.cwd.as_deref().filter(|folder| folder.len() > 1);
    let folder = folder.map(|folder| format!("{folder}/"));
    let mut steps: Vec<SessionStep> = Vec::new();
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
            steps.push(SessionStep { message, command, result: String::new(), shows_exit_code });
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

pub fn brief(text: &str) -> String {
    let (redacted, _) = secrets::redact(&text[..text.floor_char_boundary(REDACTED_BYTES)]);
    excerpt(&redacted, SETTING_LENGTH)
}

pub fn words_of(code: &str) -> BTreeSet<String> {
    let words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words = words.filter(|word| word.len() > 1 && !word.starts_with(char::is_numeric));
    words.take(200).map(str::to_owned).collect()
}
