//! The release's commands, flags and MCP tools, as it lists them itself.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::Version::{self, Current, Release};
use crate::world::{Repo, World};

/// Help leaves these out, but the git hook and the merge driver in a user's clone run them.
const HIDDEN_COMMANDS: [&str; 2] = ["pre-push", "merge-file"];
/// Values for an option whose help lists none. The release must take one of them.
const SAMPLE_VALUES: [&str; 3] = ["1", "2026-01-01", "main"];

/// What `-h` says about one command.
#[derive(Default)]
struct Help {
    commands: Vec<String>,
    /// For each flag, each value that it lists, and the positional arguments: command lines that use it.
    uses: Vec<Vec<Vec<String>>>,
    /// How many arguments and options the usage line shows as required.
    required: usize,
}

impl Help {
    fn of(place: &Repo, command: &[String]) -> Self {
        let args: Vec<&str> = command.iter().map(String::as_str).chain(["-h"]).collect();
        let text = place.lore(&args).success().stdout;
        let usage = text.lines().find(|line| line.starts_with("Usage:")).unwrap();
        let mut help = Self { required: usage.matches(" <").count(), ..Self::default() };
        let mut positional = Vec::new();
        // An entry's further lines are indented more than its first.
        let text = regex::Regex::new(r"\n {8,}").unwrap().replace_all(&text, "  ");
        for (heading, entries) in text.split("\n\n").filter_map(|section| section.split_once(":\n"))
        {
            for entry in entries.lines().map(str::trim_start) {
                let (head, about) = entry.split_once("  ").unwrap_or((entry, ""));
                let listed = about.split_whitespace().collect::<Vec<_>>().join(" ");
                let listed = listed
                    .split_once("[possible values: ")
                    .map(|(_, rest)| rest.split(']').next().unwrap());
                let values: Vec<&str> =
                    listed.into_iter().flat_map(|list| list.split(", ")).collect();
                match heading {
                    "Commands" => help.commands.extend((head != "help").then(|| head.to_owned())),
                    "Arguments" => {
                        for value in values.iter().skip(1) {
                            help.uses.push(vec![[&positional[..], &[value.to_string()]].concat()]);
                        }
                        positional.push(values.first().unwrap_or(&"1").to_string());
                        help.uses.push(vec![positional.clone()]);
                    }
                    _ => help.add_option(head, &values),
                }
            }
        }
        help
    }

    /// `head` is like `-n, --limit <N>` or `--color[=<WHEN>]`.
    fn add_option(&mut self, head: &str, values: &[&str]) {
        for flag in head.split([' ', ',', '[']).filter(|word| word.starts_with('-')) {
            let flag = flag.trim_end_matches('.');
            let with = |value: &&str| vec![format!("{flag}={value}")];
            if !head.contains(" <") {
                self.uses.push(vec![vec![flag.to_owned()]]);
            } else if values.is_empty() {
                self.uses.push(SAMPLE_VALUES.iter().map(with).collect());
            }
            self.uses.extend(values.iter().map(|value| vec![with(value)]));
        }
    }
}

/// Help comes only if everything before it parses, and then nothing is done.
fn accepts(place: &Repo, command: &[String], words: &[String]) -> bool {
    let args: Vec<&str> = command.iter().chain(words).map(String::as_str).chain(["-h"]).collect();
    place.lore(&args).code == 0
}

#[test]
#[ignore = "needs a release; run .ci/released"]
fn every_command_flag_and_listed_value_is_still_accepted() {
    let place = World::new().dir("empty");
    let (old, new) = (Release.at(&place), Current.at(&place));
    let mut pending: Vec<Vec<String>> =
        HIDDEN_COMMANDS.iter().map(|name| vec![name.to_string()]).collect();
    pending.push(Vec::new());
    let (mut tried, mut broken) = (Vec::new(), Vec::new());
    while let Some(command) = pending.pop() {
        let help = Help::of(&old, &command);
        pending.extend(
            help.commands.iter().map(|name| [&command[..], std::slice::from_ref(name)].concat()),
        );
        if Help::of(&new, &command).required > help.required {
            broken.push(format!("{} requires more", command.join(" ")));
        }
        for choices in &help.uses {
            let words =
                choices.iter().find(|words| choices.len() == 1 || accepts(&old, &command, words));
            let words = words
                .unwrap_or_else(|| panic!("the release takes none of {choices:?} for {command:?}"));
            let line = [&command[..], words].concat().join(" ");
            broken.extend((!accepts(&new, &command, words)).then(|| line.clone()));
            tried.push(line);
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    for line in [
        "write --told",
        "write 1 1 1",
        "sessions search -n=1",
        "list --color=never",
        "setup vscode",
    ] {
        assert!(
            tried.iter().any(|tried| tried == line),
            "the help was misread: `{line}` was not tried"
        );
    }
}

/// Starts an MCP server, and returns the schema of each tool's arguments.
pub fn tools_of(server: &mut Command) -> BTreeMap<String, Value> {
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut replies) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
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
#[ignore = "needs a release; run .ci/released"]
fn every_mcp_tool_and_argument_is_still_there_and_no_new_one_is_required() {
    let place = World::new().dir("empty");
    let [released, current] =
        Version::BOTH.map(|version| tools_of(version.at(&place).command("git-lore").arg("mcp")));
    assert_eq!(released["memory_search"]["required"], json!(["query"]));
    let mut found = Vec::new();
    for (tool, schema) in &released {
        narrowings(tool, schema, current.get(tool).unwrap_or(&Value::Null), &mut found);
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
