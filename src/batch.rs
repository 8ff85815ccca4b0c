//! Reading the JSON Lines of `write --batch`.

use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::model::Scale;
use crate::ops::write::{Request, Support};
use crate::text::{decode, excerpt};

const SHAPE: &str = r#"each line is one object, like {"subject": "…", "predicate": "…", "object": "…", "files": ["PATH:A-B"]}; nothing was written"#;

/// What `--json` adds to a claim. Such output may be fed back, and none of it can be declared.
const WORKED_OUT: [&str; 12] = [
    "id",
    "state",
    "freshness",
    "tier",
    "trust",
    "evidence",
    "score",
    "score_parts",
    "expired",
    "global",
    "stands_in",
    "pending_retraction",
];

pub fn parse(bytes: &[u8]) -> Result<Vec<Request>> {
    let text = decode(bytes).map_err(|line| {
        Error::input(format!("line {line}: the text is not valid UTF-8")).with_hint("save the batch as UTF-8")
    })?;
    (1..)
        .zip(text.split('\n'))
        .map(|(number, line)| (number, line.trim_start_matches('\u{feff}').trim()))
        .filter(|(_, line)| !line.is_empty())
        .map(|(number, line)| match parse_line(line) {
            Ok(request) => Ok(Request { line: Some(number), ..request }),
            Err(cause) => Err(Error::input(format!("line {number}: {cause}")).with_hint(SHAPE)),
        })
        .collect()
}

fn parse_line(line: &str) -> Result<Request, String> {
    let fields: Map<String, Value> = match serde_json::from_str(line) {
        Ok(Value::Object(fields)) => fields,
        Ok(_) => return Err("this is not a JSON object".into()),
        Err(error) => {
            return Err(format!("this is not valid JSON ({})", error.to_string().replace("line 1 column", "column")));
        }
    };
    request_from(fields)
}

/// A write request from its JSON fields.
pub fn request_from(mut fields: Map<String, Value>) -> Result<Request, String> {
    fields.retain(|name, value| !value.is_null() && !WORKED_OUT.contains(&name.as_str()));
    let files = match fields.shift_remove("files") {
        None => Vec::new(),
        Some(Value::String(file)) => vec![file],
        Some(list) => serde_json::from_value(list).map_err(|_| "\"files\" must be a list of strings")?,
    };
    let told = fields
        .shift_remove("told")
        .map_or(Some(false), |told| told.as_bool())
        .ok_or("\"told\" must be true or false")?;
    let mut text = |name: &str| match fields.shift_remove(name) {
        None => Ok(None),
        Some(Value::String(text)) => Ok(Some(text)),
        Some(_) => Err(format!("\"{name}\" must be a string, in quotes")),
    };
    let mut required = |name: &str| text(name)?.ok_or_else(|| format!("\"{name}\" is missing"));
    let (subject, predicate, object) = (required("subject")?, required("predicate")?, required("object")?);
    let support = Support {
        files,
        told,
        test: text("test")?,
        scale: text("scale")?.as_deref().map(parse_scale).transpose()?,
        falsifier: text("falsifier")?,
        valid_from: text("valid_from")?,
        until: text("until")?,
    };
    match fields.keys().next() {
        Some(unknown) => Err(format!("\"{}\" is not a field of a claim", excerpt(unknown, 40))),
        None => Ok(Request { subject, predicate, object, support, line: None }),
    }
}

pub fn parse_scale(word: &str) -> Result<Scale, String> {
    Scale::ALL
        .into_iter()
        .find(|scale| word.trim().eq_ignore_ascii_case(&scale.to_string()))
        .ok_or_else(|| "a scale is implementation, subsystem, architecture or abstract".to_owned())
}
