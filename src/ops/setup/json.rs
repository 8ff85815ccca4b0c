//! Adding our entries to a JSON settings file and taking them out, around the user's own text.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Value, json};

use super::{SERVER_NAME, foreign_server, runs_our_server};
use crate::error::{Error, Result};
use crate::harness::{HookSettings, Server};

/// Comments and trailing commas, which editors allow in settings, and no other liberty.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn add_server(text: &str, server: &Server) -> Result<String> {
    edit(text, |top| {
        let servers = object_in(top, server.key)?;
        match property(&servers, SERVER_NAME)? {
            None => {
                servers.append(SERVER_NAME, input(&from_table(server.entry)));
            }
            Some(entry) if is_our_server(&entry) => add_variables(&entry, server),
            Some(_) => return Err(foreign_server()),
        }
        Ok(())
    })
}

/// An entry that is there keeps its own settings, and gains the variables that it lacks.
fn add_variables(entry: &CstObjectProp, server: &Server) {
    let our_entry = from_table(server.entry);
    let Some(wanted) = our_entry["env"].as_object() else { return };
    let Some(entry) = entry.object_value() else { return };
    let Some(variables) = entry.object_value_or_create("env") else { return };
    for (name, value) in wanted {
        if variables.get(name).is_none() {
            variables.append(name, input(value));
        }
    }
}

pub fn remove_server(text: &str, server: &Server) -> Result<String> {
    edit(text, |top| {
        let Some(servers) = property(top, server.key)? else { return Ok(()) };
        if let Some(by_name) = servers.object_value()
            && let Some(entry) = by_name.get(SERVER_NAME)
            && is_our_server(&entry)
        {
            entry.remove();
            remove_if_empty(servers);
        }
        Ok(())
    })
}

pub fn add_hooks(text: &str, settings: &HookSettings, command: &str) -> Result<String> {
    edit(text, |top| {
        if settings.is_versioned && top.get("version").is_none() {
            top.append("version", input(&json!(1)));
        }
        let hooks = object_in(top, "hooks")?;
        for (at, (event, matcher)) in settings.events.iter().enumerate() {
            let entries = list_in(&hooks, event)?;
            let mut ours = entries.elements();
            ours.retain(|entry| {
                is_our_handler(entry) || handlers(entry).iter().any(is_our_handler)
            });
            let longest = longest_timeout(settings, event);
            if let Some(longest) = longest {
                for handler in ours.iter().flat_map(handlers).filter(is_our_handler) {
                    limit_timeout(&handler, longest);
                }
            }
            // An event may be listed several times, and gets an entry for each.
            let earlier = settings.events[..at].iter().filter(|(other, _)| other == event).count();
            let is_covered = ours.len() > earlier || ours.iter().any(is_for_all_tools);
            if !is_covered {
                entries.append(input(&new_entry(settings, command, *matcher, longest)));
            }
        }
        Ok(())
    })
}

fn longest_timeout(settings: &HookSettings, event: &str) -> Option<u64> {
    let (_, longest) = settings.longest_timeouts.iter().find(|(limited, _)| *limited == event)?;
    Some(*longest)
}

fn is_for_all_tools(entry: &CstNode) -> bool {
    let entry = entry.to_serde_value().unwrap_or_default();
    matches!(entry["matcher"].as_str(), None | Some("" | "*"))
}

fn new_entry(
    settings: &HookSettings,
    command: &str,
    matcher: Option<&str>,
    timeout: Option<u64>,
) -> Value {
    let mut handler = from_table(settings.handler);
    handler["command"] = command.into();
    if let Some(timeout) = timeout {
        handler["timeout"] = timeout.into();
    }
    let mut entry = json!({});
    if let Some(matcher) = matcher {
        entry["matcher"] = matcher.into();
    }
    match handler {
        Value::Object(fields) if !settings.is_grouped => {
            for (name, value) in fields {
                entry[name] = value;
            }
        }
        handler => entry["hooks"] = json!([handler]),
    }
    entry
}

fn limit_timeout(handler: &CstNode, longest: u64) {
    let Some(handler) = handler.as_object() else { return };
    let Some(timeout) = handler.get("timeout") else { return };
    let current = timeout.to_serde_value().and_then(|number| number.as_u64());
    if current.is_some_and(|current| current > longest) {
        timeout.set_value(input(&longest.into()));
    }
}

pub fn remove_hooks(text: &str) -> Result<String> {
    edit(text, |top| {
        let Some(hooks) = property(top, "hooks")? else { return Ok(()) };
        let Some(events) = hooks.object_value() else { return Ok(()) };
        let mut is_changed = false;
        for event in events.properties() {
            let Some(entries) = event.array_value() else { continue };
            let mut had_ours = false;
            for entry in entries.elements() {
                had_ours |= remove_from_entry(entry);
            }
            if had_ours {
                is_changed = true;
                remove_if_empty(event);
            }
        }
        if is_changed {
            remove_if_empty(hooks);
        }
        Ok(())
    })
}

/// Whether the text holds neither a setting nor a comment.
pub fn is_bare(text: &str) -> bool {
    matches!(text.split_whitespace().collect::<String>().as_str(), "" | "{}" | r#"{"version":1}"#)
}

/// Takes our handlers out of an event's entry, and says whether it had any.
fn remove_from_entry(entry: CstNode) -> bool {
    let (ours, others): (Vec<_>, Vec<_>) = handlers(&entry).into_iter().partition(is_our_handler);
    let has_ours = is_our_handler(&entry) || !ours.is_empty();
    if has_ours && others.is_empty() {
        entry.remove();
    } else {
        for handler in ours {
            handler.remove();
        }
    }
    has_ours
}

fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let root = CstRootNode::parse(text, &SYNTAX)
        .map_err(|cause| Error::input(format!("not valid JSON: {cause}")))?;
    let top = root
        .object_value_or_create()
        .ok_or_else(|| Error::input("the settings are not a JSON object"))?;
    change(&top)?;
    Ok(root.to_string())
}

/// Readers differ on which of two equal keys counts, so neither can be edited safely.
fn property(object: &CstObject, name: &str) -> Result<Option<CstObjectProp>> {
    let mut found = object
        .properties()
        .into_iter()
        .filter(|found| found.decoded_name().as_deref() == Some(name));
    let first = found.next();
    if found.next().is_some() {
        return Err(Error::input(format!("\"{name}\" is there twice")));
    }
    Ok(first)
}

/// Makes the object if it is missing, and refuses a name that is there twice.
fn object_in(object: &CstObject, name: &str) -> Result<CstObject> {
    property(object, name)?;
    object.object_value_or_create(name).ok_or_else(|| wrong_type(name, "an object"))
}

/// Like [`object_in`], for a list.
fn list_in(object: &CstObject, name: &str) -> Result<CstArray> {
    property(object, name)?;
    object.array_value_or_create(name).ok_or_else(|| wrong_type(name, "a list"))
}

fn wrong_type(name: &str, expected: &str) -> Error {
    Error::input(format!("\"{name}\" is not {expected}"))
}

/// A container with a comment in it stays.
fn remove_if_empty(property: CstObjectProp) {
    let is_empty =
        |value: CstNode| value.to_string().chars().all(|c| c.is_whitespace() || "{}[]".contains(c));
    if property.value().is_some_and(is_empty) {
        property.remove();
    }
}

fn handlers(group: &CstNode) -> Vec<CstNode> {
    group
        .as_object()
        .and_then(|group| group.array_value("hooks"))
        .map(|list| list.elements())
        .unwrap_or_default()
}

/// A longer script that calls us among other things is the user's.
fn is_our_handler(handler: &CstNode) -> bool {
    let handler = handler.to_serde_value().unwrap_or_default();
    let words: Vec<&str> =
        handler["command"].as_str().unwrap_or_default().split_whitespace().collect();
    let (["git", "lore", "hook", rest @ ..] | ["git-lore", "hook", rest @ ..]) = &words[..] else {
        return false;
    };
    matches!(rest, [] | [_] | [_, "--global"])
}

fn is_our_server(entry: &CstObjectProp) -> bool {
    let entry = entry.to_serde_value().unwrap_or_default();
    runs_our_server(&format!("{} {}", entry["command"], entry["args"]))
}

/// The text is a constant of a harness's file, which the tests of the set-up read.
pub fn from_table(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_default()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, value)| (name.clone(), input(value))).collect(),
        ),
    }
}
