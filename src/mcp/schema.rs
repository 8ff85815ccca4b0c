//! A tool's schema, derived from its request's type.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

pub type Object = Map<String, Value>;

/// In every enum, for a model that fills in each argument. It means that the argument is absent.
pub const NEUTRAL: &str = "default";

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
    if property.get("properties").is_some() {
        return join([property.clone()].into_iter()).into();
    }
    let types = items(&property["type"]);
    let mut plain = json!({"type": types.iter().find(|name| *name != "null")});
    if let Some(words) = property["enum"].as_array() {
        let words = words.iter().filter(|word| !word.is_null()).cloned();
        plain["enum"] = [NEUTRAL.into()].into_iter().chain(words).collect();
    }
    if let Some(item) = property.get("items") {
        plain["items"] = self::plain(item);
    }
    for kept in ["description", "minLength"] {
        if let Some(value) = property.get(kept) {
            plain[kept] = value.clone();
        }
    }
    plain
}

/// A lone value passes for a list of one.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
