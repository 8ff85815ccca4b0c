//! Reading what a model has answered, with whatever it has put around it.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::support::text::{excerpt, one_line};

/// Bounds the work on text that is mostly braces.
const MOST_STARTS: usize = 500;
/// Fewer characters could stand anywhere by chance.
const SHORTEST_QUOTE: usize = 8;

/// The entries of the last object that has this list. A model may think aloud before it answers.
pub fn entries(answer: &str, list: &str) -> Result<Vec<Value>> {
    let mut rest = answer;
    let mut found = None;
    for _ in 0..MOST_STARTS {
        let Some(start) = rest.find('{') else { break };
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let Some(Ok(object)) = values.next() else {
            rest = &rest[start + 1..];
            continue;
        };
        rest = &rest[start + values.byte_offset()..];
        if let Some(entries) = object[list].as_array() {
            found = Some(entries.clone());
        }
    }
    found.ok_or_else(|| lacks_list(answer, list))
}

fn lacks_list(answer: &str, list: &str) -> Error {
    let start = if answer.trim().is_empty() {
        "is empty".into()
    } else {
        format!("starts \"{}\"", excerpt(answer, 80))
    };
    Error::input(format!("the answer has no JSON object with a list \"{list}\": it {start}"))
        .with_hint("nothing was changed, so the job can be answered again")
}

/// Models send a null or an empty text for a field that they do not use.
pub fn fields<T: DeserializeOwned>(entry: &Value) -> Result<T> {
    let mut entry = entry.clone();
    if let Some(fields) = entry.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != "");
    }
    serde_json::from_value(entry).map_err(|cause| Error::input(cause.to_string()))
}

/// Word for word, however the lines are broken.
pub fn is_quoted(quote: &str, text: &str) -> bool {
    let quote = one_line(quote);
    quote.chars().count() >= SHORTEST_QUOTE && one_line(text).contains(&quote)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_found_in_a_fence_or_in_prose_and_never_in_a_part_of_one() {
        for answer in [
            r#"{"notes": [1]}"#,
            "Sure {thinking}.\n```json\n{\"notes\": [1]}\n```\nDone {",
            r#"First {"notes": []}, but then {"notes": [1], "why": "} {"} and {"other": 2}"#,
        ] {
            assert_eq!(entries(answer, "notes").unwrap(), [1], "{answer}");
        }
        for answer in
            ["", "None.", r#"{"notes": [{"a": 1}"#, r#"{"notes": "none"}"#, &"{".repeat(9999)]
        {
            assert!(entries(answer, "notes").is_err(), "{answer}");
        }
    }
}
