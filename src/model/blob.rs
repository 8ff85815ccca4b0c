//! The TOML of stored blobs.
//!
//! Blobs are written here and not by a serializer because an event's id is the hash of its bytes:
//! every version must write the same decision or derived fact with the same layout.

use std::fmt::{Display, Write};

use serde::de::DeserializeOwned;

use super::blob_reader::{self, Value};
use super::frozen::needs_escape;

#[derive(Default)]
pub struct BlobWriter(String);

impl BlobWriter {
    pub fn text(&mut self, name: &str, value: &str) {
        let multi_line = value.contains('\n');
        self.0.push_str(name);
        self.0.push_str(if multi_line { " = \"\"\"\n" } else { " = \"" });
        let mut rest = value;
        loop {
            // Most text has nothing to escape, and is copied a run at a time.
            let plain = rest
                .bytes()
                .take_while(|byte| matches!(byte, b' ' | b'!' | b'#'..=b'[' | b']'..=b'~'))
                .count();
            self.0.push_str(&rest[..plain]);
            let Some(c) = rest[plain..].chars().next() else { break };
            rest = &rest[plain + c.len_utf8()..];
            match c {
                '\\' => self.0.push_str("\\\\"),
                '"' if !multi_line || rest.is_empty() || rest.starts_with('"') => {
                    self.0.push_str("\\\"")
                }
                '\n' | '\t' => self.0.push(c),
                _ if needs_escape(c) => self.append(format_args!("\\u{:04X}", u32::from(c))),
                _ => self.0.push(c),
            }
        }
        self.0.push_str(if multi_line { "\"\"\"\n" } else { "\"\n" });
    }

    pub fn optional(&mut self, name: &str, value: Option<impl Display>) {
        if let Some(value) = value {
            self.text(name, &value.to_string());
        }
    }

    pub fn number(&mut self, name: &str, value: Option<u32>) {
        if let Some(value) = value {
            self.append(format_args!("{name} = {value}\n"));
        }
    }

    pub fn flag(&mut self, name: &str, set: bool) {
        if set {
            self.append(format_args!("{name} = true\n"));
        }
    }

    /// Ids are sorted, so their order in memory cannot change the bytes.
    pub fn ids<T: Display + Ord>(&mut self, name: &str, ids: &[T]) {
        let mut quoted: Vec<String> = ids.iter().map(|id| format!("\"{id}\"")).collect();
        quoted.sort();
        quoted.dedup();
        if !quoted.is_empty() {
            self.append(format_args!("{name} = [{}]\n", quoted.join(", ")));
        }
    }

    pub fn table(&mut self, name: &str) {
        self.append(format_args!("\n[[{name}]]\n"));
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.into_bytes()
    }

    fn append(&mut self, text: std::fmt::Arguments<'_>) {
        // Writing to a String cannot fail.
        let _ = self.0.write_fmt(text);
    }
}

pub fn parse<T: DeserializeOwned>(blob: &[u8]) -> Result<T, String> {
    let text = std::str::from_utf8(blob).map_err(|_| "it is not UTF-8".to_owned())?;
    match blob_reader::read(text).map(T::deserialize) {
        Some(Ok(value)) => Ok(value),
        _ => toml::from_str(text).map_err(|error| error.message().to_owned()),
    }
}

#[cfg(test)]
pub fn has_our_layout(blob: &str) -> bool {
    blob_reader::read(blob).is_some()
}

/// The first answer of `look` for any text in the blob, in fields that this version does not know too.
pub fn find_in_texts<T>(
    blob: &[u8],
    look: &dyn Fn(&str) -> Option<T>,
) -> Result<Option<T>, String> {
    fn in_ours<T>(value: &Value<'_>, look: &dyn Fn(&str) -> Option<T>) -> Option<T> {
        match value {
            Value::Text(text) => look(text),
            Value::List(items) => items.iter().find_map(|item| in_ours(item, look)),
            Value::Table(fields) => fields.iter().find_map(|(_, field)| in_ours(field, look)),
            _ => None,
        }
    }

    fn in_any<T>(value: &toml::Value, look: &dyn Fn(&str) -> Option<T>) -> Option<T> {
        match value {
            toml::Value::String(text) => look(text),
            toml::Value::Array(items) => items.iter().find_map(|item| in_any(item, look)),
            toml::Value::Table(fields) => fields.values().find_map(|field| in_any(field, look)),
            _ => None,
        }
    }

    match std::str::from_utf8(blob).ok().and_then(blob_reader::read) {
        Some(value) => Ok(in_ours(&value, look)),
        None => Ok(in_any(&toml::Value::Table(parse(blob)?), look)),
    }
}
