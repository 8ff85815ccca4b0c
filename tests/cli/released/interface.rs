//! Each release's commands, flags and MCP tools, as it listed them itself.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::{Value, json};

use super::changes;
use super::release::Release;
use crate::world::World;

#[derive(Deserialize)]
struct OfferedCommand {
    command: Vec<String>,
    usage: String,
    /// Lines that together use each of its arguments, flags and listed values.
    accepts: Vec<String>,
}

/// How many arguments and options the usage line of a help text shows as required.
fn required(help: &str) -> usize {
    let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap();
    usage.matches(" <").count()
}

#[test]
fn every_command_flag_and_listed_value_is_still_accepted() {
    let place = World::new().dir("empty");
    let mut broken = Vec::new();
    for release in Release::all() {
        for offered in release.records::<OfferedCommand>("interface/commands.jsonl") {
            for arguments in &offered.accepts {
                // Help comes only if everything before it parses, and then nothing is done.
                let line = format!("{} {arguments} -h", offered.command.join(" "));
                let output = place.typed(line.trim_start());
                if output.code != 0 {
                    broken.push(format!("{}, `{line}`: {}", release.version, output.stderr));
                } else if required(&output.stdout) > required(&offered.usage) {
                    broken.push(format!("{}, `{line}`: it requires more", release.version));
                }
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    place.typed("--version").success();
    place.typed("-V").success();
    place.typed("write --no-such-flag -h").exits(129);
}

/// Starts an MCP server, and returns the schema of each tool's arguments.
pub fn tools_of(server: &mut Command) -> BTreeMap<String, Value> {
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    writeln!(
        input,
        "{}",
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    )
    .unwrap();
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
        .unwrap();
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"})).unwrap();
    let reply: Value =
        serde_json::from_str(&replies.nth(1).expect("a list of tools").unwrap()).unwrap();
    drop(input);
    assert!(server.wait().unwrap().success());
    let tools = reply["result"]["tools"].as_array().unwrap().iter();
    tools
        .map(|tool| (tool["name"].as_str().unwrap().to_owned(), tool["inputSchema"].clone()))
        .collect()
}

/// Notes each way in which the new schema refuses what the old one allowed.
fn narrowings(place: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
    if new.is_null() {
        return found.push(format!("{place} is gone"));
    }
    let list = |schema: &Value, name: &str| schema[name].as_array().cloned().unwrap_or_default();
    let is_within = |few: Vec<Value>, all: Vec<Value>| few.iter().all(|one| all.contains(one));
    let bound = |schema: &Value, name: &str, default: f64| schema[name].as_f64().unwrap_or(default);
    let has_old_values = old["enum"].is_array() && is_within(list(old, "enum"), list(new, "enum"));
    let checks = [
        ("type", old["type"] == new["type"]),
        ("required", is_within(list(new, "required"), list(old, "required"))),
        ("enum", new["enum"].is_null() || has_old_values),
        ("minimum", bound(new, "minimum", f64::MIN) <= bound(old, "minimum", f64::MIN)),
        ("minLength", bound(new, "minLength", 0.0) <= bound(old, "minLength", 0.0)),
        ("maximum", bound(new, "maximum", f64::MAX) >= bound(old, "maximum", f64::MAX)),
    ];
    found.extend(
        checks
            .iter()
            .filter(|(_, holds)| !holds)
            .map(|(name, _)| format!("{place} has another `{name}`")),
    );
    for (name, argument) in old["properties"].as_object().into_iter().flatten() {
        narrowings(&format!("{place}.{name}"), argument, &new["properties"][name], found);
    }
    if old["items"].is_object() {
        narrowings(&format!("{place}[]"), &old["items"], &new["items"], found);
    }
}

#[test]
fn every_mcp_tool_and_argument_is_still_there_and_no_new_one_is_required() {
    let current =
        tools_of(World::new().dir("empty").command("git-lore").args(changes::FULL_SERVER));
    let mut found = Vec::new();
    for release in Release::all() {
        for tool in release.records::<Value>("interface/tools.jsonl") {
            let name = tool["name"].as_str().unwrap();
            let mut schema = tool["inputSchema"].clone();
            changes::in_schema(name, &mut schema);
            let place = format!("{}: {name}", release.version);
            narrowings(&place, &schema, current.get(name).unwrap_or(&Value::Null), &mut found);
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_schema_may_widen_but_not_narrow() {
    let old = json!({"properties": {"a": {"type": "string", "enum": ["x", "y"]}, "b": {"type": "integer"}, "c": {}}});
    let new = json!({"required": ["d"], "properties": {"a": {"type": "string", "enum": ["x"]}, "b": {"type": "string"}}});
    let mut found = Vec::new();
    narrowings("t", &old, &old, &mut found);
    narrowings("t", &old, &new, &mut found);
    assert_eq!(
        found,
        [
            "t has another `required`",
            "t.a has another `enum`",
            "t.b has another `type`",
            "t.c is gone"
        ]
    );
}
