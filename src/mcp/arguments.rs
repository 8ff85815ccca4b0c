//! Reading a call's arguments by its tool's schema, in all the forms that models send.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::schema::{NEUTRAL, Object, items};
use crate::error::{Error, Result};
use crate::harness;
use crate::support::text::excerpt;

/// The arguments of a call, each in the form that its type reads.
pub struct Arguments(pub Object);

impl Arguments {
    pub fn check(tool: &str, schema: &Object, mut given: Object) -> Result<Self> {
        let is_harnesses = |name: &str| {
            harness::all().any(|harness| harness.server.extra_arguments.contains(&name))
        };
        given.retain(|name, _| !is_harnesses(name));
        fields(schema, given).map(Self).map_err(|cause| {
            let names: Vec<&str> = properties(schema).map(|(name, _)| name.as_str()).collect();
            Error::input(cause).with_hint(format!("{tool} takes {}", names.join(", ")))
        })
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.0).map_err(|cause| Error::input(cause.to_string()))
    }

    /// Of those that were given, and are not empty.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let filled = self.0.iter().filter(|(_, given)| !is_unused(given));
        filled.map(|(name, _)| name.as_str())
    }

    /// The claims that `id` or `ids` names.
    pub fn claim_ids(&self) -> Vec<&str> {
        let given = ["id", "ids"].into_iter().filter_map(|name| self.0.get(name));
        given.flat_map(items).filter_map(Value::as_str).collect()
    }

    /// The texts that may be paths.
    pub fn paths(&mut self) -> Vec<&mut String> {
        let mut paths = Vec::new();
        for (name, given) in &mut self.0 {
            if name != "files" && name != "target" {
                continue;
            }
            let entries = match given {
                Value::Array(entries) => entries.as_mut_slice(),
                lone => std::slice::from_mut(lone),
            };
            for entry in entries {
                if let Value::String(path) = entry {
                    paths.push(path);
                }
            }
        }
        paths
    }
}

fn properties(schema: &Object) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn fields(schema: &Object, mut given: Object) -> Result<Object, String> {
    given.retain(|_, field| !field.is_null());
    if let Some(unknown) = given.keys().find(|name| schema["properties"].get(name).is_none()) {
        return Err(format!("there is no argument \"{}\"", excerpt(unknown, 40)));
    }
    let required = schema.get("required").map_or(&[][..], items);
    let mut read = Object::new();
    for (name, property) in properties(schema) {
        let is_required = required.iter().any(|required| required == name);
        match given.get(name) {
            Some(field) if is_required || !is_empty(property, field) => {
                let field = conform(property, field).map_err(|misfit| match misfit {
                    Misfit::Type => format!("\"{name}\" must be {}", expected(property)),
                    Misfit::Field(cause) => format!("in \"{name}\", {cause}"),
                })?;
                read.insert(name.clone(), field);
            }
            None if is_required => return Err(format!("\"{name}\" is missing")),
            _ => {}
        }
    }
    Ok(read)
}

/// What a model sends for an argument that it does not use. A `minItems` of 0 marks a list that
/// means something when it is empty.
fn is_empty(property: &Value, given: &Value) -> bool {
    match given {
        Value::Null => true,
        Value::String(text) => match text.trim().to_ascii_lowercase().as_str() {
            "" => true,
            "null" => property["type"] != "string" || property["enum"].is_array(),
            word => word == NEUTRAL && property["enum"].is_array(),
        },
        Value::Array(entries) => entries.is_empty() && property["minItems"] != 0,
        Value::Object(fields) => {
            let schema = property.get("items").unwrap_or(property);
            fields.iter().all(|(name, field)| {
                is_unused(field)
                    || field == NEUTRAL && schema["properties"][name]["enum"].is_array()
            })
        }
        _ => false,
    }
}

fn is_unused(field: &Value) -> bool {
    field.is_null() || field == "" || field.as_array().is_some_and(Vec::is_empty)
}

/// Why a value does not fit its schema.
enum Misfit {
    Type,
    /// It is an object, and this is wrong inside it.
    Field(String),
}

fn conform(property: &Value, given: &Value) -> Result<Value, Misfit> {
    if let Some(words) = property["enum"].as_array() {
        let word = given.as_str().ok_or(Misfit::Type)?.trim().to_ascii_lowercase();
        return words.iter().find(|known| **known == word).cloned().ok_or(Misfit::Type);
    }
    match property["type"].as_str() {
        Some("array") => as_list(&property["items"], given),
        Some("object") => as_object(property, given),
        Some("integer") => as_whole_number(given).ok_or(Misfit::Type),
        Some("boolean") => as_flag(given).ok_or(Misfit::Type),
        _ => as_text(given).ok_or(Misfit::Type),
    }
}

/// The JSON inside a text.
fn unquoted(given: &Value) -> Option<Value> {
    serde_json::from_str(given.as_str()?).ok()
}

fn as_list(entry_schema: &Value, given: &Value) -> Result<Value, Misfit> {
    let inside = unquoted(given).filter(|json| json.is_array() || json.is_object());
    let entries = items(inside.as_ref().unwrap_or(given));
    let filled = entries.iter().filter(|entry| !is_empty(entry_schema, entry));
    filled.map(|entry| conform(entry_schema, entry)).collect()
}

fn as_object(property: &Value, given: &Value) -> Result<Value, Misfit> {
    let given = unquoted(given).unwrap_or_else(|| given.clone());
    let Value::Object(given) = given else { return Err(Misfit::Type) };
    let schema = property.as_object().ok_or(Misfit::Type)?;
    fields(schema, given).map(Value::from).map_err(Misfit::Field)
}

/// JSON Schema counts `5.0` as an integer, and some clients send every number so.
fn as_whole_number(given: &Value) -> Option<Value> {
    let number = given.as_f64().or_else(|| unquoted(given)?.as_f64())?;
    if number < 0.0 || number.fract() != 0.0 {
        return None;
    }
    Some((number as usize).into())
}

fn as_flag(given: &Value) -> Option<Value> {
    let from_text = || given.as_str()?.trim().to_ascii_lowercase().parse().ok();
    given.as_bool().or_else(from_text).map(Value::from)
}

fn as_text(given: &Value) -> Option<Value> {
    match given {
        Value::String(_) => Some(given.clone()),
        // Not a fraction: as a number, version 3.10 has already become 3.1.
        Value::Number(number) if !number.is_f64() => Some(number.to_string().into()),
        Value::Bool(flag) => Some(flag.to_string().into()),
        _ => None,
    }
}

fn expected(property: &Value) -> String {
    let item = property.get("items").unwrap_or(property);
    if let Some(words) = item["enum"].as_array() {
        let words = words.iter().filter_map(Value::as_str).filter(|word| *word != NEUTRAL);
        return format!("one of {}", words.collect::<Vec<_>>().join(", "));
    }
    if let Some(fields) = item["properties"].as_object() {
        let names: Vec<String> = fields.keys().map(|name| format!("\"{name}\"")).collect();
        return format!("a list of objects with {}", names.join(", "));
    }
    match property["type"].as_str() {
        Some("array") => "a list of strings",
        Some("integer") => "a whole number, 0 or more",
        Some("boolean") => "true or false",
        _ => "a string",
    }
    .to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::mcp::tools::TOOLS;

    fn sample(property: &Value) -> Value {
        match property["type"].as_str().unwrap() {
            _ if property["enum"].is_array() => property["enum"][1].clone(),
            "array" => json!([sample(&property["items"])]),
            "object" => properties(property.as_object().unwrap())
                .map(|(name, field)| (name.clone(), sample(field)))
                .collect(),
            "integer" => json!(5),
            "boolean" => json!(true),
            _ => json!("3000"),
        }
    }

    #[test]
    fn every_argument_of_every_tool_is_read_in_each_form_that_models_send() {
        let mut count = 0;
        for tool in &TOOLS {
            let schema = tool.schema();
            let required = schema.get("required").map_or(&[][..], items);
            let least: Object = required
                .iter()
                .filter_map(Value::as_str)
                .map(|name| (name.to_owned(), sample(&schema["properties"][name])))
                .collect();
            let read = |name: &str, value: Value| {
                let mut given = least.clone();
                given.extend([(name.into(), value), ("wait_for_previous".into(), true.into())]);
                Arguments::check(tool.name, &schema, given).map(|read| read.0.get(name).cloned())
            };
            for (name, property) in properties(&schema) {
                let place = format!("{} {name}", tool.name);
                let value = sample(property);
                let retyped = match &value {
                    Value::String(text) => text.parse().unwrap_or(json!(text.to_uppercase())),
                    other => json!(other.to_string()),
                };
                assert_eq!(read(name, retyped).expect(&place), Some(value.clone()), "{place}");
                assert!(read(&format!("{name}z"), value).is_err(), "{place}");
                assert!(read(name, json!(-3.1)).is_err(), "{place}");

                let mut empties = vec![json!(null), json!([]), json!({}), json!("")];
                if let Some(words) = property.get("items").unwrap_or(property)["enum"].as_array() {
                    assert_eq!(words[0] == NEUTRAL, !least.contains_key(name), "{place}");
                    empties.push(json!(NEUTRAL));
                }
                if least.contains_key(name) {
                    empties.clear();
                }
                for empty in empties {
                    let left = read(name, empty).expect(&place);
                    assert!(left.is_none_or(|left| left == json!([])), "{place}");
                }
                count += 1;
            }
        }
        assert!(count > 80, "{count}");
    }
}
