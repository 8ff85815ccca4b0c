//! A tool's schema, derived from its request's type.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

pub type Object = Map<String, Value>;

/// In every optional enum, for a model that fills in each argument. It means that the argument is absent.
pub const NEUTRAL: &str = "default";

pub fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().into()
}

/// One schema with the properties of all the parts.
pub fn join(parts: impl Iterator<Item = Value>) -> Object {
    let mut properties = Object::new();
    let mut required = Vec::new();
    for part in parts {
        required.extend(part["required"].as_array().into_iter().flatten().cloned());
        for (name, property) in part["properties"].as_object().into_iter().flatten() {
            let is_required = required.iter().any(|required| required == name);
            properties.insert(name.clone(), plain(property, is_required));
        }
    }
    let mut schema = Object::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), properties.into());
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    schema
}

/// Without nulls, formats and defaults: every model reads the whole list, and some refuse unions.
fn plain(property: &Value, is_required: bool) -> Value {
    if property.get("properties").is_some() {
        return join(std::iter::once(property.clone())).into();
    }
    let types = items(&property["type"]);
    let mut plain = json!({"type": types.iter().find(|name| *name != "null")});
    if let Some(words) = property["enum"].as_array() {
        let mut choices: Vec<Value> = if is_required { Vec::new() } else { vec![NEUTRAL.into()] };
        choices.extend(words.iter().filter(|word| !word.is_null()).cloned());
        plain["enum"] = choices.into();
    }
    if let Some(entry) = property.get("items") {
        plain["items"] = self::plain(entry, false);
    }
    for kept in ["description", "minItems"] {
        if let Some(setting) = property.get(kept) {
            plain[kept] = setting.clone();
        }
    }
    plain
}

/// A lone value passes for a list of one.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
