//! A JSON value that borrows its text, and answers any question about a shape that it does not have
//! with "nothing".

use std::borrow::Cow;
use std::fmt::{self, Write};

use jiff::Timestamp;
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// Copies and ciphertext. They are much of a transcript's bytes, and no adapter reads them.
const UNREAD_FIELDS: [&str; 6] = [
    "toolUseResult",
    "normalizedMessages",
    "replacement_history",
    "encrypted_content",
    "base_instructions",
    "dynamic_tools",
];
/// As a number of seconds this is the year 5138, and of milliseconds 1973.
const FIRST_MILLISECOND: f64 = 1e11;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Json<'a> {
    #[default]
    Null,
    Bool(bool),
    Integer(i128),
    Number(f64),
    Text(Cow<'a, str>),
    List(Vec<Self>),
    Object(Vec<(Cow<'a, str>, Self)>),
}

impl<'a> std::ops::Index<&str> for Json<'a> {
    type Output = Self;

    fn index(&self, name: &str) -> &Self {
        self.fields()
            .iter()
            .find(|(field, _)| field == name)
            .map_or(&Json::Null, |(_, value)| value)
    }
}

impl<'a> Json<'a> {
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn fields(&self) -> &[(Cow<'a, str>, Self)] {
        if let Self::Object(fields) = self { fields } else { &[] }
    }

    pub fn is_true(&self) -> bool {
        *self == Self::Bool(true)
    }

    /// A whole number that is not negative.
    pub fn count(&self) -> Option<usize> {
        if let Self::Integer(number) = self { (*number).try_into().ok() } else { None }
    }

    /// A copy that borrows nothing.
    pub fn owned(&self) -> Json<'static> {
        let text = |text: &str| Cow::Owned(text.to_owned());
        match self {
            Self::Null => Json::Null,
            Self::Bool(value) => Json::Bool(*value),
            Self::Integer(value) => Json::Integer(*value),
            Self::Number(value) => Json::Number(*value),
            Self::Text(value) => Json::Text(text(value)),
            Self::List(items) => Json::List(items.iter().map(Self::owned).collect()),
            Self::Object(fields) => Json::Object(
                fields.iter().map(|(name, value)| (text(name), value.owned())).collect(),
            ),
        }
    }

    pub fn exists(&self) -> bool {
        *self != Self::Null
    }

    /// The first of these fields that holds something.
    pub fn first_of(&self, names: &[&str]) -> &Self {
        let is_filled =
            |value: &&Self| value.exists() && !matches!(value, Self::Text(text) if text.is_empty());
        names.iter().map(|name| &self[name]).find(is_filled).unwrap_or(&Json::Null)
    }

    /// The value that this string holds as JSON, or else this value.
    pub fn decoded(&self) -> Cow<'_, Json<'_>> {
        let text = self.text().trim_start();
        if text.starts_with(['{', '['])
            && let Ok(inner) = serde_json::from_str(text)
        {
            return Cow::Owned(inner);
        }
        Cow::Borrowed(self)
    }

    /// For reading and searching: one `name: value` a line, without quotes and escapes.
    pub fn plain(&self) -> Cow<'_, str> {
        if let Self::Text(text) = self {
            return Cow::Borrowed(text);
        }
        let mut plain = String::new();
        // Writing to a string cannot fail.
        let _ = self.write_plain(&mut plain);
        Cow::Owned(plain)
    }

    fn write_plain(&self, out: &mut String) -> fmt::Result {
        match self {
            Self::Null => {}
            Self::Bool(flag) => write!(out, "{flag}")?,
            Self::Integer(number) => write!(out, "{number}")?,
            Self::Number(number) => write!(out, "{number}")?,
            Self::Text(text) => out.push_str(text),
            Self::List(items) => {
                for (position, item) in items.iter().enumerate() {
                    if position > 0 {
                        out.push(if item.fields().is_empty() { ' ' } else { '\n' });
                    }
                    item.write_plain(out)?;
                }
            }
            Self::Object(fields) => {
                let filled = fields.iter().filter(|(_, value)| value.exists());
                for (position, (name, value)) in filled.enumerate() {
                    if position > 0 {
                        out.push('\n');
                    }
                    out.push_str(name);
                    out.push_str(": ");
                    value.write_plain(out)?;
                }
            }
        }
        Ok(())
    }
}

/// The first of these that is not null.
pub fn first_existing<'j, 'a>(choices: impl IntoIterator<Item = &'j Json<'a>>) -> &'j Json<'a> {
    choices.into_iter().find(|choice| choice.exists()).unwrap_or(&Json::Null)
}

/// Milliseconds since 1970, from RFC 3339 text or from a number of seconds or milliseconds.
pub fn milliseconds(time: &Json) -> Option<i64> {
    let instant = match *time {
        Json::Integer(number) => return milliseconds(&Json::Number(number as f64)),
        Json::Number(number) if number > 0.0 => {
            let scale = if number >= FIRST_MILLISECOND { 1.0 } else { 1000.0 };
            Timestamp::from_millisecond((number * scale) as i64).ok()
        }
        _ => crate::support::dates::instant(time.text()),
    };
    instant.map(Timestamp::as_millisecond)
}

impl<'de> Deserialize<'de> for Json<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor)
    }
}

struct JsonVisitor;

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Json::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Json::Integer(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(Json::Integer(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
        Ok(Json::Number(value))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Json::Text(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Json::Text(Cow::Owned(text.to_owned())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Json::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut fields = Vec::new();
        while let Some(Json::Text(name)) = object.next_key()? {
            if UNREAD_FIELDS.contains(&name.as_ref()) {
                object.next_value::<IgnoredAny>()?;
            } else {
                fields.push((name, object.next_value()?));
            }
        }
        Ok(Json::Object(fields))
    }
}
