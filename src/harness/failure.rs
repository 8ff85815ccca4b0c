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
        let mut texts = Vec::new();
        let mut code = None;
        for field in RESPONSE_FIELDS {
            collect_output(&decoded(&self.0[field]), field, &mut texts, &mut code);
        }
        let mut lines: Vec<&str> = Vec::new();
        for line in texts.iter().flat_map(|text| text.lines()).map(str::trim) {
            let line = line.strip_prefix("Output: ").unwrap_or(line);
            let line = &line[..line.floor_char_boundary(LINE_BYTES)];
            match code_in(line) {
                Some(given) => code = code.or(Some(given)),
                None if line.is_empty() => {}
                None => lines.push(line),
            }
        }
        if !self.has_failed(code, &lines) || self.0["is_interrupt"] == true {
            return None;
        }
        Some(most_telling(lines).join("\n"))
    }

    fn has_failed(&self, code: Option<i64>, lines: &[&str]) -> bool {
        if self.event().to_lowercase().ends_with("failure") {
            return true;
        }
        if let Some(code) = code {
            return code != 0;
        }
        // A harness that gives the output in fields would give a code there too.
        let is_bare = self.0["tool_response"].is_string();
        is_bare && lines.iter().any(|line| starts_failure(line))
    }
}

fn starts_failure(line: &str) -> bool {
    let line = line.to_lowercase();
    // As in `TypeError: x is undefined`.
    let names_error = line
        .split_once(": ")
        .is_some_and(|(name, _)| name.ends_with("error") && !name.contains([' ', ':']));
    names_error || FAILURE_STARTS.iter().any(|start| line.starts_with(start))
}

fn most_telling(mut lines: Vec<&str>) -> Vec<&str> {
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
    lines
}

fn code_in(line: &str) -> Option<i64> {
    let line = line.to_lowercase();
    let rest = CODE_LINES.iter().find_map(|start| line.strip_prefix(start))?;
    rest.trim_matches([':', ' ', '.']).parse().ok()
}

fn collect_output(value: &Value, field: &str, texts: &mut Vec<String>, code: &mut Option<i64>) {
    match value {
        // Gemini CLI gives the output a second time, for the screen.
        Value::String(text) if field != "returnDisplay" => texts.push(text.clone()),
        Value::Number(number) if CODE_FIELDS.contains(&field) => *code = number.as_i64(),
        Value::Array(elements) => {
            for element in elements {
                collect_output(element, field, texts, code);
            }
        }
        Value::Object(fields) => {
            for (name, content) in fields {
                collect_output(content, name, texts, code);
            }
        }
        _ => {}
    }
}
