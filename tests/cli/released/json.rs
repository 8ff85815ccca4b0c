//! Comparing the release's JSON with this version's, which may have more fields.

use std::collections::BTreeSet;

use serde_json::Value;

/// Each field that the release printed and this version does not, or not with that type, as `.claims[].id: string`.
pub fn lost_fields(released: &Value, current: &Value) -> Vec<String> {
    fields(released, "").difference(&fields(current, "")).cloned().collect()
}

fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    let (kind, mut found) = match value {
        Value::Null => ("null", BTreeSet::new()),
        Value::Bool(_) => ("boolean", BTreeSet::new()),
        Value::Number(number) => {
            (if number.is_f64() { "float" } else { "integer" }, BTreeSet::new())
        }
        Value::String(_) => ("string", BTreeSet::new()),
        Value::Array(items) => {
            ("array", items.iter().flat_map(|item| fields(item, &format!("{path}[]"))).collect())
        }
        Value::Object(members) => (
            "object",
            members
                .iter()
                .flat_map(|(name, member)| fields(member, &format!("{path}.{name}")))
                .collect(),
        ),
    };
    found.insert(format!("{path}: {kind}"));
    found
}

/// The two must have the same values, in every field that the release knows.
#[track_caller]
pub fn assert_same(released: &Value, current: &Value) {
    let known = without_new_fields(released, current);
    assert!(known == *released, "the release:\n{released:#}\nthis version:\n{known:#}");
}

fn without_new_fields(released: &Value, current: &Value) -> Value {
    match (released, current) {
        (Value::Object(old), Value::Object(new)) => {
            let kept = old.iter().filter_map(|(name, old)| {
                Some((name.clone(), without_new_fields(old, new.get(name)?)))
            });
            Value::Object(kept.collect())
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).map(|(old, new)| without_new_fields(old, new)).collect()
        }
        _ => current.clone(),
    }
}

#[test]
fn a_field_may_come_but_not_go_or_change() {
    use serde_json::json;

    let released = json!({"claims": [{"id": "a", "tier": 1}], "commit": null});
    let grown = json!({"claims": [{"id": "a", "tier": 1, "age": 2}], "commit": null, "more": []});
    assert_eq!(lost_fields(&released, &grown), [""; 0]);
    assert_eq!(without_new_fields(&released, &grown), released);

    let broken = json!({"claims": [{"id": "a", "tier": "1"}]});
    assert_eq!(lost_fields(&released, &broken), [".claims[].tier: integer", ".commit: null"]);
    assert_eq!(without_new_fields(&released, &broken), broken);
}
