//! Whether a shell command failed, and the part of its output that says why.

use serde_json::{Value, json};

use super::payload::{Payload, decoded, each_leaf};
use super::{command, reports};

const RESPONSE_FIELDS: [&str; 6] =
    ["tool_response", "tool_output", "tool_result", "toolResult", "error", "error_message"];
/// Gemini CLI's second copy for the screen, and Copilot CLI's word on the tool itself.
const NO_OUTPUT_FIELDS: [&str; 2] = ["returnDisplay", "result_type"];
const CODE_FIELDS: [&str; 3] = ["exit_code", "exitCode", "exit"];
/// How harnesses give the code in the text that the model reads.
const CODE_LINES: [&str; 3] = ["exit code", "process exited with code", "command exited with code"];
/// What a harness says of an output, such as that it has cut it.
const FRAMING: [&str; 10] = [
    "...output truncated",
    "Full output saved to",
    "Output too large",
    "<persisted-output>",
    "Chunk ID: ",
    "Process running with session ID",
    "Wall time: ",
    "Original token count: ",
    "Command: ",
    "Output:",
];
const TELLING_WORDS: [&str; 11] = [
    "error",
    "fail",
    "fatal",
    "exception",
    "panic",
    "cannot",
    "denied",
    "refused",
    "not found",
    "timed out",
    "unable",
];
const SHORT_OUTPUT_LINES: usize = 6;
const MOST_LINES: usize = 40;
const LINE_BYTES: usize = 400;

impl Payload {
    /// All that the command printed, without colours.
    pub fn output(&self) -> Vec<String> {
        self.output_and_code().0
    }

    fn output_and_code(&self) -> (Vec<String>, Option<i64>) {
        let mut texts = Vec::new();
        let mut code = None;
        let mut collect = |field: &str, value: &Value| match value {
            Value::String(text) if !NO_OUTPUT_FIELDS.contains(&field) => {
                texts.push(reports::uncoloured(text))
            }
            Value::Number(number) if CODE_FIELDS.contains(&field) => code = number.as_i64(),
            _ => {}
        };
        for field in RESPONSE_FIELDS {
            each_leaf(&decoded(&self.0[field]), field, &mut collect);
        }
        (texts, code)
    }

    /// A payload for a command of a stored session.
    pub fn of_command(command: &str, output: &str) -> Self {
        let input = json!({ "command": command });
        Self(json!({"tool_name": "shell", "tool_input": input, "tool_response": output}))
    }

    /// The same for one that is known to have ended with code 0.
    pub fn of_success(command: &str, output: &str) -> Self {
        let mut payload = Self::of_command(command, "");
        payload.0["tool_response"] = json!({ "stdout": output });
        payload
    }

    /// The lines that say why the command failed, or name a linter's rule. None if it went well.
    pub fn error_lines(&self) -> Vec<String> {
        self.lines_of_error(false)
    }

    /// The same, or else a linter's warnings.
    pub fn findings(&self) -> Vec<String> {
        self.lines_of_error(true)
    }

    fn lines_of_error(&self, with_warnings: bool) -> Vec<String> {
        let (texts, mut code) = self.output_and_code();
        let mut lines: Vec<&str> = Vec::new();
        for line in texts.iter().flat_map(|text| text.lines()).map(str::trim_end) {
            let line = reports::without_task(line.strip_prefix("Output: ").unwrap_or(line));
            let line = &line[..line.floor_char_boundary(LINE_BYTES)];
            match code_in(line.trim_start()) {
                Some(given) => code = code.or(Some(given)),
                None if line.is_empty() || FRAMING.iter().any(|own| line.starts_with(own)) => {}
                None => lines.push(line),
            }
        }
        if self.0["is_interrupt"] == true {
            return Vec::new();
        }
        if !self.has_failed(code, &lines) {
            if !with_warnings || self.only_views() {
                return Vec::new();
            }
            lines.retain(|line| line.contains("warning") && reports::rule_in(line).is_some());
        }
        most_telling(lines).into_iter().map(|line| line.trim().to_owned()).collect()
    }

    fn has_failed(&self, code: Option<i64>, lines: &[&str]) -> bool {
        if self.event().to_lowercase().ends_with("failure") {
            return true;
        }
        if code.is_some_and(|code| code != 0) {
            return true;
        }
        // A harness that gives the output in fields would give a failure's code there too.
        let lacks_code = code.is_none() && self.0["tool_response"].is_string();
        let mut commands = self.commands();
        if commands.is_empty() {
            return lacks_code && reports::show_failure(lines);
        }
        commands.retain(|command| lacks_code || command.is_status_hidden);
        if !commands.iter().all(command::is_viewer) {
            return reports::show_failure(lines);
        }
        // A viewer's own complaint starts with its name, and what else it prints is not its own.
        let is_complaint = |line: &str| {
            let Some((name, _)) = line.split_once(": ") else { return false };
            commands.iter().any(|command| command.program == name) && reports::is_of_failure(line)
        };
        lines.iter().any(|line| is_complaint(line))
    }
}

fn most_telling(mut lines: Vec<&str>) -> Vec<&str> {
    let tells = |line: &&str| {
        let lowered = line.to_lowercase();
        TELLING_WORDS.iter().any(|word| lowered.contains(word))
            || reports::is_of_failure(line)
            || reports::rule_in(line).is_some()
    };
    // A cause may stand on a line without any such word, so a short output is taken whole.
    if lines.len() > SHORT_OUTPUT_LINES && lines.iter().any(tells) {
        lines.retain(tells);
    }
    // Compilers give the cause first, and tracebacks last.
    if lines.len() > MOST_LINES {
        lines.drain(MOST_LINES / 2..lines.len() - MOST_LINES / 2);
    }
    lines
}

fn code_in(line: &str) -> Option<i64> {
    let line = line.to_lowercase();
    // Copilot CLI: `<shellId: 0 completed with exit code 3>`.
    let line = match line.strip_prefix("<shellid:").and_then(|rest| rest.split_once(" with ")) {
        Some((_, code)) => code.trim_end_matches('>'),
        None => &line,
    };
    let rest = CODE_LINES.iter().find_map(|start| line.strip_prefix(start))?;
    rest.trim_matches([':', ' ', '.']).parse().ok()
}
