//! Adding our entries to a JSON settings file and taking them out, around the user's own text.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Map, Value, json};

use super::{QUIET_GIT, SERVER_NAME, additions, foreign_server, runs_our_server};
use crate::error::{Error, Result};
use crate::harness::allowance::TOOLS;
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
        if let Some(schema) = server.schema
            && text.is_empty()
        {
            top.append("$schema", input(&schema.into()));
        }
        let servers = object_in(top, server.key)?;
        let entry = match property(&servers, SERVER_NAME)? {
            None => servers.append(SERVER_NAME, input(&from_table(server.entry))),
            Some(entry) if is_our_server(&entry) => entry,
            Some(_) => return Err(foreign_server()),
        };
        if let Some(entry) = entry.object_value() {
            fill(&entry, &additions(server));
        }
        Ok(())
    })
}

/// Adds the fields and the items of lists that are missing. A value that is there stays.
fn fill(object: &CstObject, wanted: &Map<String, Value>) {
    for (name, value) in wanted {
        let Some(field) = object.get(name) else {
            object.append(name, input(value));
            continue;
        };
        if let Value::Object(wanted) = value
            && let Some(inner) = field.object_value()
        {
            fill(&inner, wanted);
        }
        if let Value::Array(items) = value
            && let Some(list) = field.array_value()
        {
            add_missing(&list, items);
        }
    }
}

fn add_missing(list: &CstArray, items: &[Value]) {
    let listed: Vec<Value> = list.elements().iter().filter_map(CstNode::to_serde_value).collect();
    for item in items.iter().filter(|item| !listed.contains(item)) {
        list.append(input(item));
    }
}

fn rules(prefix: &str) -> [Value; TOOLS.len()] {
    TOOLS.map(|tool| format!("{prefix}{tool}").into())
}

pub fn add_rules(text: &str, prefix: &str) -> Result<String> {
    edit(text, |top| {
        let allowed = list_in(&object_in(top, "permissions")?, "allow")?;
        if allowed.elements().is_empty() {
            allowed.ensure_multiline();
        }
        add_missing(&allowed, &rules(prefix));
        Ok(())
    })
}

fn listed_rules(text: &str, list: &str) -> Vec<Value> {
    let settings = CstRootNode::parse(text, &SYNTAX).ok().and_then(|root| root.to_serde_value());
    settings.unwrap_or_default()["permissions"][list].as_array().cloned().unwrap_or_default()
}

/// The user's rules that deny one of the server's tools, or ask about it.
pub fn stricter_rules(text: &str, prefix: &str) -> Vec<String> {
    let server = prefix.trim_end_matches('_');
    let rules = [listed_rules(text, "deny"), listed_rules(text, "ask")].concat();
    let rules = rules.iter().filter_map(Value::as_str);
    rules.filter(|rule| *rule == server || rule.starts_with(prefix)).map(str::to_owned).collect()
}

/// The rules of `users`, the text before any set-up, stay.
pub fn remove_rules(text: &str, prefix: &str, users: &str) -> Result<String> {
    edit(text, |top| {
        let Some(permissions) = property(top, "permissions")? else { return Ok(()) };
        let allowed = permissions.object_value().and_then(|lists| lists.get("allow"));
        let Some(allowed) = allowed else { return Ok(()) };
        let mut ours = allowed.array_value().map(|list| list.elements()).unwrap_or_default();
        let kept = listed_rules(users, "allow");
        let is_ours = |rule: Value| rules(prefix).contains(&rule) && !kept.contains(&rule);
        ours.retain(|rule| rule.to_serde_value().is_some_and(is_ours));
        if ours.is_empty() {
            return Ok(());
        }
        for rule in ours {
            rule.remove();
        }
        remove_if_empty(allowed);
        remove_if_empty(permissions);
        Ok(())
    })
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
            for handler in ours.iter().flat_map(handlers).chain(ours.clone()) {
                quieten(&handler);
            }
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

fn quiet(command: &str) -> String {
    command.replacen("git", QUIET_GIT, 1)
}

/// Earlier releases wrote the plain command.
fn quieten(handler: &CstNode) {
    let Some(field) = handler.as_object().and_then(|fields| fields.get("command")) else { return };
    let command = field.to_serde_value().unwrap_or_default();
    let command = command.as_str().unwrap_or_default();
    if is_our_handler(handler) && command.starts_with("git lore ") {
        field.set_value(input(&quiet(command).into()));
    }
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
    handler["command"] = quiet(command).into();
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
    let text: String = text.split_whitespace().collect();
    let mut schemas = crate::harness::all().filter_map(|harness| harness.server.schema);
    matches!(text.as_str(), "" | "{}" | r#"{"version":1}"#)
        || schemas.any(|schema| text == format!(r#"{{"$schema":"{schema}"}}"#))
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

/// A container with a comment in it, or on its line, stays.
fn remove_if_empty(property: CstObjectProp) {
    let is_empty =
        |value: CstNode| value.to_string().chars().all(|c| c.is_whitespace() || "{}[]".contains(c));
    let has_comment = property
        .next_siblings()
        .take_while(|node| !node.is_newline())
        .any(|node| node.is_comment());
    if property.value().is_some_and(is_empty) && !has_comment {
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
    let command = handler["command"].as_str().unwrap_or_default().replacen(QUIET_GIT, "git", 1);
    let words: Vec<&str> = command.split_whitespace().collect();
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
