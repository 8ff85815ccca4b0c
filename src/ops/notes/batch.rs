//! Reading the JSON Lines of `write --batch`.

use std::io::{BufRead, Read};

use serde_json::{Map, Value};

use super::support::Support;
use super::write::Request;
use crate::error::{Error, IoContext, Result};
use crate::model::{Claim, Scale};
use crate::support::text::{decode_from_line, excerpt, utf8_stream};

const SHAPE: &str = r#"each line is one object, like {"subject": "…", "predicate": "…", "object": "…", "files": ["PATH:A-B"]}; nothing was written"#;

/// What `--json` adds to a claim. Such output may be fed back, and none of it can be declared.
const WORKED_OUT: [&str; 20] = [
    "id",
    "state",
    "freshness",
    "tier",
    "trust",
    "evidence",
    "score",
    "score_parts",
    "section",
    "alike",
    "expired",
    "upcoming",
    "outgoing",
    "global",
    "stands_in",
    "pending_retraction",
    "unreviewed",
    "renewed",
    "pinned",
    "churned",
];

/// Above the longest claim that the limits on its fields allow, however it is escaped.
const LINE_LIMIT: usize = 4 << 20;
const LONG_LINE: usize = 4 << 10;

/// Stops at the first bad line, however much follows it.
pub fn read(input: impl Read) -> Result<Vec<Request>> {
    let mut input = utf8_stream(input);
    let mut requests = Vec::new();
    let mut bytes = Vec::new();
    let mut number = 0;
    loop {
        bytes.clear();
        let mut bounded = input.by_ref().take(LINE_LIMIT as u64 + 1);
        let length = bounded.read_until(b'\n', &mut bytes).doing(|| "read the batch".into())?;
        if length == 0 {
            return Ok(requests);
        }
        if bytes.len() > LINE_LIMIT {
            let cause = format!("line {}: it is over {} MiB", number + 1, LINE_LIMIT >> 20);
            return Err(Error::input(cause).with_hint(
                "save the batch as UTF-8, with one note on each line; nothing was written",
            ));
        }
        // Lone carriage returns make several lines of it.
        for line in decode_from_line(number + 1, &bytes)?.split_terminator('\n').map(str::trim) {
            number += 1;
            if !line.is_empty() {
                let request =
                    checked_line(line).map_err(|error| error.at(format_args!("line {number}")))?;
                requests.push(Request { line: Some(number), ..request });
            }
        }
    }
}

fn checked_line(line: &str) -> Result<Request> {
    let request = parse_line(line).map_err(|cause| Error::input(cause).with_hint(SHAPE))?;
    // The write checks every field, but only once all lines are in memory.
    if line.len() > LONG_LINE {
        Claim::new(&request.subject, &request.predicate, &request.object)?;
    }
    Ok(request)
}

fn parse_line(line: &str) -> Result<Request, String> {
    match serde_json::from_str(line) {
        Ok(Value::Object(fields)) => request_from(fields),
        Ok(_) => Err("this is not a JSON object".into()),
        Err(error) => {
            let cause = error.to_string().replace("line 1 column", "column");
            Err(format!("this is not valid JSON ({cause})"))
        }
    }
}

/// A write request from its JSON fields.
fn request_from(mut fields: Map<String, Value>) -> Result<Request, String> {
    fields.retain(|name, value| !value.is_null() && !WORKED_OUT.contains(&name.as_str()));
    let mut list = |name: &str| match fields.shift_remove(name) {
        None => Ok(Vec::new()),
        Some(Value::String(only)) => Ok(vec![only]),
        Some(list) => serde_json::from_value(list)
            .map_err(|_| format!("\"{name}\" must be a list of strings")),
    };
    let files = list("files")?;
    let on = list("on")?;
    let mut flag = |name: &str| match fields.shift_remove(name) {
        None => Ok(false),
        Some(Value::Bool(is_set)) => Ok(is_set),
        Some(_) => Err(format!("\"{name}\" must be true or false")),
    };
    let told = flag("told")?;
    let personal = flag("personal")?;
    let shared = flag("shared")?;
    let mut text = |name: &str| match fields.shift_remove(name) {
        None => Ok(None),
        Some(Value::String(text)) => Ok(Some(text)),
        Some(_) => Err(format!("\"{name}\" must be a string, in quotes")),
    };
    let mut required = |name: &str| text(name)?.ok_or_else(|| format!("\"{name}\" is missing"));
    let subject = required("subject")?;
    let predicate = required("predicate")?;
    let object = required("object")?;
    let support = Support {
        files,
        on,
        told,
        when: text("when")?,
        test: text("test")?,
        scale: text("scale")?.as_deref().map(parse_scale).transpose()?,
        falsifier: text("falsifier")?,
        valid_from: text("valid_from")?,
        until: text("until")?,
    };
    match fields.keys().next() {
        Some(unknown) => Err(format!("\"{}\" is not a field of a note", excerpt(unknown, 40))),
        None => Ok(Request { subject, predicate, object, support, personal, shared, line: None }),
    }
}

pub fn parse_scale(word: &str) -> Result<Scale, String> {
    Scale::ALL
        .into_iter()
        .find(|scale| word.trim().eq_ignore_ascii_case(&scale.to_string()))
        .ok_or_else(|| "a scale is implementation, subsystem, architecture or abstract".to_owned())
}
