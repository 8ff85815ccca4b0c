//! Whether a shell command failed, and the part of its output that says why.

use serde_json::Value;

use super::payload::{Payload, decoded};

const RESPONSE_FIELDS: [&str; 5] =
    ["tool_response", "tool_output", "toolResult", "error", "error_message"];
const CODE_FIELDS: [&str; 3] = ["exit_code", "exitCode", "exit"];
/// How harnesses give the code in the text that the model reads.
const CODE_LINES: [&str; 3] = ["exit code", "process exited with code", "command exited with code"];
/// How tools start a report of failure. They count only where no exit code is given.
const FAILURE_STARTS: [&str; 6] = ["error", "fatal", "failed", "traceback", "panic", "npm err"];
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
const MOST_LINES: usize = 6;
const LINE_BYTES: usize = 200;

impl Payload {
    pub fn error_text(&self) -> Option<String> {
        let (mut texts, mut code) = (Vec::new(), None);
        for field in RESPONSE_FIELDS {
            collect(&decoded(&self.0[field]), field, &mut texts, &mut code);
        }
        let mut lines: Vec<&str> = Vec::new();
        for line in texts.iter().flat_map(|text| text.lines()).map(str::trim) {
            let line = line.strip_prefix("Output: ").unwrap_or(line);
            let line = &line[..line.floor_char_boundary(LINE_BYTES)];
            match code_in(line) {
                Some(given) => code = code.or(Some(given)),
                None => lines.extend((!line.is_empty()).then_some(line)),
            }
        }
        let starts_failure = |line: &&str| {
            let line = line.to_lowercase();
            let name = line.split_once(": ").map_or("", |(name, _)| name);
            FAILURE_STARTS.iter().any(|start| line.starts_with(start))
                || !name.contains([' ', ':']) && name.ends_with("error")
        };
        // A harness that gives the output in fields would give a code there too.
        let is_bare = self.0["tool_response"].is_string();
        let has_failed = self.event().to_lowercase().ends_with("failure")
            || code.map_or_else(|| is_bare && lines.iter().any(starts_failure), |code| code != 0);
        if !has_failed || self.0["is_interrupt"] == true {
            return None;
        }
        let tells = |line: &&str| {
            let line = line.to_lowercase();
            TELLING_WORDS.iter().any(|word| line.contains(word))
        };
        // A cause may stand on a line without any such word, so a short output is taken whole.
        if lines.len() > MOST_LINES && lines.iter().any(tells) {
            lines.retain(tells);
        }
        // Compilers give the cause first, and tracebacks last.
        if lines.len() > MOST_LINES {
            lines.drain(MOST_LINES / 2..lines.len() - MOST_LINES / 2);
        }
        Some(lines.join("\n"))
    }
}

fn code_in(line: &str) -> Option<i64> {
    let line = line.to_lowercase();
    let rest = CODE_LINES.iter().find_map(|start| line.strip_prefix(start))?;
    rest.trim_matches([':', ' ', '.']).parse().ok()
}

fn collect(value: &Value, field: &str, texts: &mut Vec<String>, code: &mut Option<i64>) {
    match value {
        // Gemini CLI gives the output a second time, for the screen.
        Value::String(text) if field != "returnDisplay" => texts.push(text.clone()),
        Value::Number(number) if CODE_FIELDS.contains(&field) => *code = number.as_i64(),
        Value::Array(items) => items.iter().for_each(|item| collect(item, field, texts, code)),
        Value::Object(fields) => {
            fields.iter().for_each(|(field, value)| collect(value, field, texts, code))
        }
        _ => {}
    }
}
