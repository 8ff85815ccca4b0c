//! A tool's schema, derived from its request's type, and the check of a call against it.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::support::text::excerpt;

pub type Object = Map<String, Value>;

pub fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().into()
}

/// One schema with the properties of all the parts.
pub fn join(parts: impl Iterator<Item = Value>) -> Object {
    let (mut properties, mut required) = (Object::new(), Vec::new());
    for part in parts {
        let own = part["properties"].as_object().into_iter().flatten();
        properties.extend(own.map(|(name, property)| (name.clone(), plain(property))));
        required.extend(part["required"].as_array().into_iter().flatten().cloned());
    }
    let mut schema = Object::from_iter([("type".into(), "object".into())]);
    schema.insert("properties".into(), properties.into());
    schema.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
    schema
}

/// Without nulls, formats and defaults: every model reads the whole list, and some refuse unions.
fn plain(property: &Value) -> Value {
    let types = items(&property["type"]);
    let mut plain = json!({"type": types.iter().find(|name| *name != "null")});
    if let Some(words) = property["enum"].as_array() {
        plain["enum"] = words.iter().filter(|word| !word.is_null()).cloned().collect();
    }
    if let Some(item) = property.get("items") {
        plain["items"] = self::plain(item);
    }
    if let Some(about) = property.get("description") {
        plain["description"] = about.clone();
    }
    plain
}

/// The arguments, each in the form that its type reads.
pub fn check(tool: &str, schema: &Object, mut given: Object) -> Result<Object> {
    given.retain(|_, value| !value.is_null());
    let properties = || schema["properties"].as_object().into_iter().flatten();
    let refuse = |cause: String| {
        let names: Vec<&str> = properties().map(|(name, _)| name.as_str()).collect();
        let names = if names.is_empty() { "no arguments".to_owned() } else { names.join(", ") };
        Error::input(cause).with_hint(format!("{tool} takes {names}"))
    };
    if let Some(unknown) = given.keys().find(|name| schema["properties"].get(name).is_none()) {
        return Err(refuse(format!("there is no argument \"{}\"", excerpt(unknown, 40))));
    }
    let required = schema.get("required").map_or(&[][..], items);
    for (name, property) in properties() {
        if let Some(value) = given.get_mut(name) {
            *value = conform(property, value)
                .ok_or_else(|| refuse(format!("\"{name}\" must be {}", expected(property))))?;
        } else if required.iter().any(|required| required == name) {
            return Err(refuse(format!("\"{name}\" is missing")));
        }
    }
    Ok(given)
}

fn conform(property: &Value, value: &Value) -> Option<Value> {
    if let Some(words) = property["enum"].as_array() {
        let word = value.as_str()?.trim().to_ascii_lowercase();
        return words.iter().find(|known| **known == word).cloned();
    }
    match property["type"].as_str()? {
        // A lone item passes for a list of one.
        "array" => items(value).iter().map(|item| conform(&property["items"], item)).collect(),
        // JSON Schema counts `5.0` as an integer, and some clients send every number so.
        "integer" => {
            let whole = value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0)?;
            Some((whole as usize).into())
        }
        "boolean" => value.as_bool().map(Value::from),
        _ => value.as_str().map(Value::from),
    }
}

fn expected(property: &Value) -> String {
    if let Some(words) = property.get("items").unwrap_or(property)["enum"].as_array() {
        let words: Vec<&str> = words.iter().filter_map(Value::as_str).collect();
        return format!("one of {}", words.join(", "));
    }
    match property["type"].as_str() {
        Some("array") => "a list of strings",
        Some("integer") => "a whole number, 0 or more",
        Some("boolean") => "true or false",
        _ => "a string",
    }
    .to_owned()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
