//! Reading a blob that has exactly the layout of [`super::blob::BlobWriter`], without the cost of a TOML parser.
//!
//! Anything else is declined and left to that parser, so the two can differ only in speed.

use std::borrow::Cow;

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};

/// More than any version is likely to write, and few enough to compare each name with the others.
const MOST_FIELDS: usize = 64;

#[derive(Debug, PartialEq)]
pub enum Value<'a> {
    Text(Cow<'a, str>),
    Number(i64),
    True,
    List(Vec<Self>),
    Table(Vec<(&'a str, Self)>),
}

pub fn read(mut rest: &str) -> Option<Value<'_>> {
    let mut top = fields(&mut rest)?;
    let mut tables = Vec::new();
    while let Some(table) = rest.strip_prefix("\n[[evidence]]\n") {
        rest = table;
        tables.push(Value::Table(fields(&mut rest)?));
    }
    if !tables.is_empty() {
        add(&mut top, "evidence", Value::List(tables))?;
    }
    rest.is_empty().then_some(Value::Table(top))
}

fn add<'a>(fields: &mut Vec<(&'a str, Value<'a>)>, name: &'a str, value: Value<'a>) -> Option<()> {
    (fields.len() < MOST_FIELDS && fields.iter().all(|(other, _)| *other != name))
        .then(|| fields.push((name, value)))
}

fn fields<'a>(rest: &mut &'a str) -> Option<Vec<(&'a str, Value<'a>)>> {
    let mut fields = Vec::with_capacity(12);
    while let length @ 1.. =
        rest.bytes().take_while(|byte| byte.is_ascii_lowercase() || *byte == b'_').count()
    {
        let name = &rest[..length];
        *rest = rest[length..].strip_prefix(" = ")?;
        add(&mut fields, name, value(rest)?)?;
        *rest = rest.strip_prefix('\n')?;
    }
    Some(fields)
}

fn value<'a>(rest: &mut &'a str) -> Option<Value<'a>> {
    let take = |rest: &mut &'a str, start: &str| {
        rest.strip_prefix(start).map(|after| *rest = after).is_some()
    };
    if take(rest, "\"\"\"\n") {
        text(rest, "\"\"\"")
    } else if take(rest, "\"") {
        text(rest, "\"")
    } else if take(rest, "true") {
        Some(Value::True)
    } else if take(rest, "[\"") {
        let mut items = vec![text(rest, "\"")?];
        while take(rest, ", \"") {
            items.push(text(rest, "\"")?);
        }
        take(rest, "]").then_some(Value::List(items))
    } else {
        let digits;
        (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        digits.parse().ok().filter(|_| digits == "0" || !digits.starts_with('0')).map(Value::Number)
    }
}

fn text<'a>(rest: &mut &'a str, closing: &str) -> Option<Value<'a>> {
    let is_multi_line = closing.len() > 1;
    let mut text = Cow::Borrowed("");
    loop {
        let plain;
        (plain, *rest) = rest.split_at(memchr::memchr2(b'"', b'\\', rest.as_bytes())?);
        let is_forbidden = |byte: u8| {
            byte.is_ascii_control() & (byte != b'\t') & !(is_multi_line & (byte == b'\n'))
        };
        // Without an early end, this loop is vectorised.
        if plain.bytes().fold(false, |any, byte| any | is_forbidden(byte)) {
            return None;
        }
        text += plain;
        if let Some(after) = rest.strip_prefix(closing) {
            *rest = after;
            return Some(Value::Text(text));
        }
        let (c, length) = match rest.as_bytes() {
            [b'"', ..] => ('"', 1),
            [_, byte @ (b'"' | b'\\'), ..] => (char::from(*byte), 2),
            [_, b'u', first, ..] if *first != b'+' => {
                (char::from_u32(u32::from_str_radix(rest.get(2..6)?, 16).ok()?)?, 6)
            }
            _ => return None,
        };
        text.to_mut().push(c);
        *rest = &rest[length..];
    }
}

impl<'de> IntoDeserializer<'de> for Value<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Value<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Text(Cow::Borrowed(text)) => visitor.visit_borrowed_str(text),
            Self::Text(Cow::Owned(text)) => visitor.visit_string(text),
            Self::Number(number) => visitor.visit_i64(number),
            Self::True => visitor.visit_bool(true),
            Self::List(items) => SeqDeserializer::new(items.into_iter()).deserialize_any(visitor),
            Self::Table(fields) => {
                MapDeserializer::new(fields.into_iter()).deserialize_any(visitor)
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self {
            Self::Text(word) => visitor.visit_enum(word.into_deserializer()),
            other => other.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map struct identifier ignored_any
    }
}
