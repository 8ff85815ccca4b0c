//! The TOML of stored blobs.
//!
//! Blobs are written here and not by a serializer because an event's id is the hash of its bytes:
//! every version must write the same decision or derived fact with the same layout.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer, ValueDeserializer};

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

/// A parsed blob, with the fields that this version does not know too.
pub struct Document<'a> {
    table: Spanned<DeTable<'a>>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        let Ok(text) = str::from_utf8(bytes) else { return Err("it is not UTF-8".into()) };
        Ok(Self { table: DeTable::parse(text).map_err(|error| error.message().to_owned())? })
    }

    pub fn read<T: DeserializeOwned>(self) -> Result<T, String> {
        T::deserialize(Deserializer::from(self.table)).map_err(|error| error.message().to_owned())
    }

    /// Reads one field and takes it out.
    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, String> {
        let Some(value) = self.fields_mut().remove(name) else { return Ok(None) };
        match T::deserialize(ValueDeserializer::from(value)) {
            Ok(value) => Ok(Some(value)),
            Err(error) => Err(error.message().to_owned()),
        }
    }

    pub fn fields(&self) -> &DeTable<'a> {
        self.table.get_ref()
    }

    pub fn fields_mut(&mut self) -> &mut DeTable<'a> {
        self.table.get_mut()
    }

    /// Every text, in the order of the blob.
    pub fn texts(&self) -> Vec<Cow<'a, str>> {
        let mut pending = Vec::from_iter(self.table.get_ref().values());
        let mut texts = Vec::new();
        while let Some(value) = pending.pop() {
            match value.get_ref() {
                DeValue::String(text) => texts.push((value.span().start, text.clone())),
                DeValue::Array(items) => pending.extend(items),
                DeValue::Table(fields) => pending.extend(fields.values()),
                _ => {}
            }
        }
        texts.sort_by_key(|(start, _)| *start);
        texts.into_iter().map(|(_, text)| text).collect()
    }
}
