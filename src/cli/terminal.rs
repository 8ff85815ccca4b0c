//! The terminal: data to stdout, notices to stderr, with git's colour and pager.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};
use std::process::Stdio;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::General;
use crate::app::Store;
use crate::error::{Error, IoContext, Result};
use crate::harness;
use crate::ops::{Color, Memory, Notice};
use crate::step::{Step, Wording};
use crate::support::text::{escaped_json, for_agent, json_for_agent, printable, visible};

pub const ID: Style = AnsiColor::Yellow.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const WAITING: Style = AnsiColor::Cyan.on_default();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ColorChoice {
    Auto,
    Always,
    Never,
}

/// Output is gathered and written at the end, so a command that fails prints no half of an answer.
/// A failed write is dropped where it goes to a `String`, or to a stderr that nobody reads.
pub struct Terminal {
    pub json: bool,
    pub store: Store,
    chosen_color: Option<ColorChoice>,
    color: bool,
    may_page: bool,
    pager: Option<String>,
    out: String,
    notices: String,
}

impl Terminal {
    pub(super) fn new(general: &General) -> Self {
        let store = if general.global {
            Store::Global
        } else if general.personal {
            Store::Personal
        } else {
            Store::Project
        };
        Self {
            json: general.json,
            store,
            chosen_color: general.color,
            color: false,
            may_page: !general.no_pager,
            pager: None,
            out: String::new(),
            notices: String::new(),
        }
    }

    pub fn follow_config(&mut self, configured: Option<Color>) {
        let configured = configured.map(|color| match color {
            Color::Auto => ColorChoice::Auto,
            Color::Always => ColorChoice::Always,
            Color::Never => ColorChoice::Never,
        });

        let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let unless_chosen = if is_refused { Some(ColorChoice::Never) } else { configured };
        self.color = match self.chosen_color.or(unless_chosen) {
            Some(ColorChoice::Always) => true,
            Some(ColorChoice::Never) => false,
            Some(ColorChoice::Auto) | None => {
                io::stdout().is_terminal()
                    && std::env::var_os("TERM").is_some_and(|term| term != "dumb")
            }
        };
    }

    /// Sends this command's output through git's pager, if it goes to a terminal.
    pub fn page(&mut self, memory: &Memory) {
        if self.may_page && !self.json && io::stdout().is_terminal() {
            self.pager = memory.pager();
        }
    }

    pub fn paint(&self, style: Style, text: impl Display) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    /// A line of output. Text from memory must have gone through `text::printable` or the like.
    pub fn line(&mut self, line: impl Display) {
        let _ = writeln!(self.out, "{line}");
    }

    pub fn raw(&mut self, text: &str) {
        self.out.push_str(text);
    }

    pub fn notice(&mut self, notice: impl AsRef<str>) {
        let _ = writeln!(self.notices, "note: {}", printable(notice.as_ref()));
    }

    /// How advice names a command, so that it acts on the same store as this one.
    pub fn wording(&self) -> Wording {
        match self.store {
            Store::Project => Step::as_command,
            Store::Personal => Step::as_personal_command,
            Store::Global => Step::as_global_command,
        }
    }

    pub fn notices(&mut self, notices: &[Notice]) {
        for notice in notices {
            self.notice(notice.worded(self.wording()));
        }
    }

    /// Notices that come before the answer, and so are printed at once.
    pub fn announce(&mut self, notices: &[Notice]) {
        self.notices(notices);
        to_stderr(&std::mem::take(&mut self.notices));
    }

    /// Says at once what a command is waiting for.
    /// Without a reader on stderr, the command still goes on.
    pub fn announce_wait(notice: &str) {
        to_stderr(&format!("note: {}\n", printable(notice)));
    }

    /// Asks on stderr and reads one line. `None` at the end of input.
    pub fn ask(&mut self, question: &str) -> Result<Option<String>> {
        self.flush()?;
        let mut answer = String::new();
        let read = io::stderr()
            .write_all(question.as_bytes())
            .and_then(|()| io::stdin().read_line(&mut answer));
        if !io::stdin().is_terminal() || answer.is_empty() {
            let _ = io::stderr().write_all(b"\n");
        }
        let length = read.doing(|| "read the answer".into())?;
        if length == 0 {
            return Ok(None);
        }
        Ok(Some(answer.trim().to_owned()))
    }

    /// Prints the value as JSON, or else through `as_text`.
    pub fn report<T: Serialize>(&mut self, value: &T, as_text: impl FnOnce(&mut Self, &T)) {
        if !self.json {
            return as_text(self, value);
        }
        // The output types hold only strings, numbers and lists, which always serialize.
        let json = serde_json::to_string(value).unwrap_or_default();
        let escaped = escaped_json(&json);
        // A person's script gets the text as it is stored. An agent could decode the escapes.
        if (escaped != json || json.contains('<'))
            && is_read_by_agent()
            && let Ok(mut parsed) = serde_json::from_str(&json)
        {
            json_for_agent(&mut parsed);
            self.out.push_str(&escaped_json(&parsed.to_string()));
        } else {
            self.out.push_str(&escaped);
        }
        self.out.push('\n');
    }

    pub fn flush(&mut self) -> Result<()> {
        let gathered = std::mem::take(&mut self.out);
        let out = for_reader(&gathered);
        let written = match self.pager.take() {
            Some(pager) if !out.is_empty() => through_pager(&pager, &out),
            _ => io::stdout().write_all(out.as_bytes()).and_then(|()| io::stdout().flush()),
        };
        to_stderr(&std::mem::take(&mut self.notices));
        match written {
            // The reader has seen enough, as with `| head`.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.doing(|| "write the output".into()),
        }
    }

    pub fn error(&self, error: &Error) {
        let hint = error
            .hint_for(self.wording())
            .map(|hint| format!("hint: {hint}\n"))
            .unwrap_or_default();
        to_stderr(&printable(&format!("error: {error}\n{hint}")));
    }
}

/// All output passes here, so that no command can show a hidden character by oversight.
fn for_reader(text: &str) -> Cow<'_, str> {
    if text.contains('<') && is_read_by_agent() { for_agent(text) } else { visible(text) }
}

fn is_read_by_agent() -> bool {
    harness::caller_from_environment().agent().is_some()
}

fn to_stderr(text: &str) {
    let _ = io::stderr().write_all(for_reader(text).as_bytes());
}

fn through_pager(pager: &str, text: &str) -> io::Result<()> {
    let mut command = crate::ops::shell();
    command.args(["-c", pager]).stdin(Stdio::piped());
    // Git's own defaults: quit if one screen is enough, and pass colour through.
    for (name, default) in [("LESS", "FRX"), ("LV", "-c")] {
        if std::env::var_os(name).is_none() {
            command.env(name, default);
        }
    }
    let mut child = command.spawn()?;
    let written = match child.stdin.take() {
        Some(mut stdin) => stdin.write_all(text.as_bytes()),
        None => Ok(()),
    };
    const NOT_FOUND: i32 = 127;
    if child.wait()?.code() == Some(NOT_FOUND) {
        io::stdout().write_all(text.as_bytes())
    } else {
        written
    }
}

/// It shows only on a terminal.
pub fn progress_bar(template: &'static str) -> ProgressBar {
    // The templates are constants, and valid.
    let style = ProgressStyle::with_template(template);
    ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Shows a bar while the work runs. The work tells how much is done, and of how much.
pub fn counting<T>(
    template: &'static str,
    work: impl FnOnce(&(dyn Fn(usize, usize) + Sync)) -> T,
) -> T {
    let bar = progress_bar(template);
    let outcome = work(&|done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    outcome
}
