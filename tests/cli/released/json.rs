//! Comparing a release's JSON with this version's, which may have more fields.

use std::collections::BTreeSet;

use serde_json::{Value, json};

/// Each field that the release printed and this version does not, or not with that type, as `.claims[].id: string`.
pub fn lost_fields(released: &Value, current: &Value) -> Vec<String> {
    fields(released, "").difference(&fields(current, "")).cloned().collect()
}

fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(entries) => {
            for entry in entries {
                found.extend(fields(entry, &format!("{path}[]")));
            }
            "array"
        }
        Value::Object(members) => {
            for (name, member) in members {
                found.extend(fields(member, &format!("{path}.{name}")));
            }
            "object"
        }
    };
    found.insert(format!("{path}: {kind}"));
    found
}

/// Each place at which the release printed a value, and this version prints another or none.
pub fn differences(released: &Value, current: &Value) -> Vec<String> {
    let mut found = Vec::new();
    compare(released, current, "", &mut found);
    found
}

fn compare(released: &Value, current: &Value, path: &str, found: &mut Vec<String>) {
    match (released, current) {
        (Value::Object(old), Value::Object(new)) => {
            for (name, old_member) in old {
                let path = format!("{path}.{name}");
                match new.get(name) {
                    Some(new_member) => compare(old_member, new_member, &path, found),
                    None => found.push(format!("{path} is gone")),
                }
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (old_entry, new_entry)) in old.iter().zip(new).enumerate() {
                compare(old_entry, new_entry, &format!("{path}[{index}]"), found);
            }
        }
        _ if released == current => {}
        _ => found.push(format!("{path} was {released}, and is {current}")),
    }
}

#[test]
fn a_field_may_come_but_not_go_or_change() {
    let released = json!({"claims": [{"id": "a", "tier": 1}], "commit": null});
    let grown = json!({"claims": [{"id": "a", "tier": 1, "age": 2}], "commit": null, "more": []});
    assert_eq!(lost_fields(&released, &grown), [""; 0]);
    assert_eq!(differences(&released, &grown), [""; 0]);

    let broken = json!({"claims": [{"id": "a", "tier": "1"}]});
    assert_eq!(lost_fields(&released, &broken), [".claims[].tier: integer", ".commit: null"]);
    assert_eq!(
        differences(&released, &broken),
        [".claims[0].tier was 1, and is \"1\"", ".commit is gone"]
    );
    assert_eq!(differences(&json!([1]), &json!([1, 2])), [" was [1], and is [1,2]"]);
}
