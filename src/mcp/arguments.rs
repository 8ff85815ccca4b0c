//! A tool's parameters: one declaration gives both its schema and the check of a call.

use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::model::Scale;
use crate::ops::claims::batch::parse_scale;
use crate::support::text::excerpt;

#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    Texts,
    Flag,
    Count,
    Scale,
    Scales,
    OneOf(&'static [&'static str]),
}

pub struct Parameter {
    name: &'static str,
    shape: Shape,
    about: &'static str,
    is_required: bool,
}

pub const fn required(name: &'static str, shape: Shape, about: &'static str) -> Parameter {
    Parameter { name, shape, about, is_required: true }
}

pub const fn optional(name: &'static str, shape: Shape, about: &'static str) -> Parameter {
    Parameter { name, shape, about, is_required: false }
}

pub fn schema(parameters: &[Parameter]) -> Map<String, Value> {
    let properties = parameters.iter().map(|parameter| {
        let mut schema = parameter.shape.schema();
        // The whole list must stay small, and many names say it all.
        if !parameter.about.is_empty() {
            schema["description"] = parameter.about.into();
        }
        (parameter.name.to_owned(), schema)
    });
    let mut schema = Map::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), Value::Object(properties.collect()));
    let required: Vec<&str> =
        parameters.iter().filter(|one| one.is_required).map(|one| one.name).collect();
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    schema
}

impl Shape {
    fn schema(self) -> Value {
        match self {
            Self::Text => json!({"type": "string"}),
            Self::Texts => json!({"type": "array", "items": Self::Text.schema()}),
            Self::Flag => json!({"type": "boolean"}),
            Self::Count => json!({"type": "integer"}),
            Self::Scale => json!({"type": "string", "enum": Scale::ALL}),
            Self::Scales => json!({"type": "array", "items": Self::Scale.schema()}),
            Self::OneOf(words) => json!({"type": "string", "enum": words}),
        }
    }

    /// The error says what the value must be. A lone item passes for a list of one.
    fn check(self, value: &Value) -> Result<(), String> {
        let expect = |holds: bool, what: &str| if holds { Ok(()) } else { Err(what.to_owned()) };
        match self {
            Self::Text => expect(value.is_string(), "a string"),
            Self::Texts => expect(items(value).iter().all(Value::is_string), "a list of strings"),
            Self::Flag => expect(value.is_boolean(), "true or false"),
            Self::Count => expect(as_count(value).is_some(), "a whole number, 0 or more"),
            Self::Scale => expect(
                as_scale(value).is_some(),
                &format!("one of {}", Scale::ALL.map(|scale| scale.to_string()).join(", ")),
            ),
            Self::Scales => items(value).iter().try_for_each(|item| Self::Scale.check(item)),
            Self::OneOf(words) => expect(
                words.iter().any(|word| value == word),
                &format!("one of {}", words.join(", ")),
            ),
        }
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// JSON Schema counts `5.0` as an integer, and some clients send every number so.
fn as_count(value: &Value) -> Option<usize> {
    value
        .as_f64()
        .filter(|number| *number >= 0.0 && number.fract() == 0.0)
        .map(|number| number as usize)
}

fn as_scale(value: &Value) -> Option<Scale> {
    parse_scale(value.as_str()?).ok()
}

/// The arguments of a call, each known to have its declared shape.
pub struct Arguments(Map<String, Value>);

impl Arguments {
    pub fn check(
        tool: &str,
        parameters: &[Parameter],
        mut given: Map<String, Value>,
    ) -> Result<Self> {
        given.retain(|_, value| !value.is_null());
        let refuse = |cause: String| {
            let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name).collect();
            let names = if names.is_empty() { "no arguments".to_owned() } else { names.join(", ") };
            Error::input(cause).with_hint(format!("{tool} takes {names}"))
        };
        if let Some(unknown) =
            given.keys().find(|name| parameters.iter().all(|known| known.name != *name))
        {
            return Err(refuse(format!("there is no argument \"{}\"", excerpt(unknown, 40))));
        }
        for Parameter { name, shape, is_required, .. } in parameters {
            match given.get(*name) {
                Some(value) => shape
                    .check(value)
                    .map_err(|what| refuse(format!("\"{name}\" must be {what}")))?,
                None if *is_required => return Err(refuse(format!("\"{name}\" is missing"))),
                None => {}
            }
        }
        Ok(Self(given))
    }

    pub fn optional_text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    pub fn text(&self, name: &str) -> &str {
        self.optional_text(name).unwrap_or_default()
    }

    pub fn texts(&self, name: &str) -> Vec<String> {
        self.list(name).iter().filter_map(Value::as_str).map(str::to_owned).collect()
    }

    pub fn scales(&self, name: &str) -> Vec<Scale> {
        self.list(name).iter().filter_map(as_scale).collect()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.0.get(name) == Some(&Value::Bool(true))
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        as_count(self.0.get(name)?)
    }

    pub fn without(&self, name: &str) -> Map<String, Value> {
        let mut fields = self.0.clone();
        fields.shift_remove(name);
        fields
    }

    fn list(&self, name: &str) -> &[Value] {
        self.0.get(name).map_or(&[], items)
    }
}
