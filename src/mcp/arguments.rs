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

    /// The texts that may be paths.
    pub fn paths(&mut self) -> Vec<&mut String> {
        let named =
            self.0.iter_mut().filter(|(name, _)| matches!(name.as_str(), "files" | "target"));
        let values = named.flat_map(|(_, value)| match value {
            Value::Array(values) => values.as_mut_slice(),
            value => std::slice::from_mut(value),
        });
        let texts = values.filter_map(|value| match value {
            Value::String(text) => Some(text),
            _ => None,
        });
        texts.collect()
    }
}

fn properties(schema: &Object) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn fields(schema: &Object, mut given: Object) -> Result<Object, String> {
    given.retain(|_, value| !value.is_null());
    if let Some(unknown) = given.keys().find(|name| schema["properties"].get(name).is_none()) {
        return Err(format!("there is no argument \"{}\"", excerpt(unknown, 40)));
    }
    let (required, mut read) = (schema.get("required").map_or(&[][..], items), Object::new());
    for (name, property) in properties(schema) {
        let is_required = required.iter().any(|required| required == name);
        match given.get(name) {
            Some(value) if is_required || !is_empty(property, value) => {
                let value = conform(property, value)
                    .ok_or_else(|| format!("\"{name}\" must be {}", expected(property)))?;
                read.insert(name.clone(), value);
            }
            None if is_required => return Err(format!("\"{name}\" is missing")),
            _ => {}
        }
    }
    Ok(read)
}

/// What a model sends for an argument that it does not use. A `minLength` of 0 marks a text that
/// means something when it is empty.
fn is_empty(property: &Value, value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => match text.trim().to_ascii_lowercase().as_str() {
            "" => property["minLength"] != 0,
            "null" => property["type"] != "string" || property["enum"].is_array(),
            word => word == NEUTRAL && property["enum"].is_array(),
        },
        Value::Array(values) => values.is_empty(),
        Value::Object(fields) => fields.values().all(|field| field == ""),
        _ => false,
    }
}

fn conform(property: &Value, value: &Value) -> Option<Value> {
    if let Some(words) = property["enum"].as_array() {
        let word = value.as_str()?.trim().to_ascii_lowercase();
        return words.iter().find(|known| **known == word).cloned();
    }
    let parsed = |text: &str| serde_json::from_str::<Value>(text).ok();
    match property["type"].as_str()? {
        "array" => {
            let list = value.as_str().and_then(parsed).filter(|it| it.is_array() || it.is_object());
            let item = &property["items"];
            let filled =
                items(list.as_ref().unwrap_or(value)).iter().filter(|it| !is_empty(item, it));
            filled.map(|value| conform(item, value)).collect()
        }
        "object" => {
            let object = value.as_str().map_or(Some(value.clone()), parsed)?;
            fields(property.as_object()?, object.as_object()?.clone()).ok().map(Value::from)
        }
        // JSON Schema counts `5.0` as an integer, and some clients send every number so.
        "integer" => {
            let number = value.as_f64().or_else(|| parsed(value.as_str()?)?.as_f64())?;
            (number >= 0.0 && number.fract() == 0.0).then(|| (number as usize).into())
        }
        "boolean" => {
            let flag = || value.as_str()?.trim().to_ascii_lowercase().parse().ok();
            value.as_bool().or_else(flag).map(Value::from)
        }
        _ => match value {
            Value::String(_) => Some(value.clone()),
            // Not a fraction: as a number, version 3.10 has already become 3.1.
            Value::Number(number) if !number.is_f64() => Some(number.to_string().into()),
            Value::Bool(flag) => Some(flag.to_string().into()),
            _ => None,
        },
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
        return format!("a list of objects with {}", names.join(" and "));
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
            "object" => json!({"old": "a", "new": ""}),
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
            let least: Object =
                required.iter().map(|name| (name.as_str().unwrap().into(), "x".into())).collect();
            let read = |name: &str, value: Value| {
                let mut given = least.clone();
                given.extend([(name.into(), value), ("wait_for_previous".into(), true.into())]);
                Arguments::check(tool.name, &schema, given).map(|read| read.0.get(name).cloned())
            };
            for (name, property) in properties(&schema) {
                let (place, value) = (format!("{} {name}", tool.name), sample(property));
                let retyped = match &value {
                    Value::String(text) => text.parse().unwrap_or(json!(text.to_uppercase())),
                    other => json!(other.to_string()),
                };
                assert_eq!(read(name, retyped).expect(&place), Some(value.clone()), "{place}");
                assert!(read(&format!("{name}z"), value).is_err(), "{place}");
                assert!(read(name, json!(-3.1)).is_err(), "{place}");

                let mut empties = vec![json!(null), json!([]), json!({})];
                empties.extend((property["minLength"] != 0).then(|| json!("")));
                if let Some(words) = property.get("items").unwrap_or(property)["enum"].as_array() {
                    assert_eq!(words[0], NEUTRAL, "{place}");
                    empties.push(json!(NEUTRAL));
                }
                for empty in empties.into_iter().filter(|_| !least.contains_key(name)) {
                    let left = read(name, empty).expect(&place);
                    assert!(left.is_none_or(|left| left == json!([])), "{place}");
                }
                count += 1;
            }
        }
        assert!(count > 80, "{count}");
    }
}
