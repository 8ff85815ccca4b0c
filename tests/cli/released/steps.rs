//! Repeats what a release was made to do. Each step keeps its exit code, and its JSON fields with their types.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::changes;
use super::json::lost_fields;
use super::release::{Release, in_world};
use crate::mcp::Client;
use crate::world::{Repo, World};

#[derive(Deserialize)]
struct RecordedStep {
    #[serde(rename = "in")]
    folder: String,
    #[serde(default)]
    env: BTreeMap<String, String>,
    #[serde(flatten)]
    action: Action,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Action {
    Write { write: String, text: String },
    Edit { edit: String, old: String, new: String },
    Call { call: String, arguments: Value, shape: Value },
    Run(RecordedCommand),
}

#[derive(Deserialize)]
struct RecordedCommand {
    run: Vec<String>,
    #[serde(default)]
    stdin: String,
    exit: i32,
    /// The JSON that it printed, with blank values.
    shape: Option<Value>,
    /// A text that it printed, and that has to reach an agent.
    says: Option<String>,
}

/// Takes the steps of one of the release's files in the world.
pub fn repeat(release: &Release, file: &str, world: &World) {
    let mut lost = Vec::new();
    for (index, step) in release.records::<RecordedStep>(file).into_iter().enumerate() {
        let origin = format!("{}/{file}:{}", release.version, index + 1);
        let mut place = world.dir(&step.folder);
        for (name, setting) in &step.env {
            place = place.with_env(name, setting);
        }
        let fields = take(&place, step.action, &origin);
        lost.extend(fields.iter().map(|field| format!("{origin}: {field}")));
    }
    assert!(lost.is_empty(), "fields are gone, or have another type: {lost:#?}");
}

/// Returns the fields that the answer has lost.
fn take(place: &Repo, mut action: Action, origin: &str) -> Vec<String> {
    if let Action::Call { shape, .. } | Action::Run(RecordedCommand { shape: Some(shape), .. }) =
        &mut action
        && place.has(".lore.md")
    {
        changes::in_shape_with_file(shape);
    }
    match action {
        Action::Write { write, text } => place.write(&write, in_world(place, &text)),
        Action::Edit { edit, old, new } => {
            let text = place.read(&edit);
            assert!(text.contains(&old), "{origin}: {edit} lacks `{old}`");
            place.write(&edit, text.replace(&old, &new));
        }
        Action::Call { call, arguments, shape } => {
            return lost_fields(&shape, &Client::new(place).call(&call, arguments));
        }
        Action::Run(command) => return run(place, command, origin),
    }
    Vec::new()
}

fn run(place: &Repo, command: RecordedCommand, origin: &str) -> Vec<String> {
    let mut line: Vec<String> = command.run.iter().map(|word| in_world(place, word)).collect();
    changes::in_command_line(&mut line);
    let words: Vec<&str> = line.iter().map(String::as_str).collect();
    if changes::needs_sync_before(&words) {
        place.typed("sync").success();
    }
    let mut stdin = in_world(place, &command.stdin);
    if let Some(later) = changes::later_payload(&words, &stdin) {
        place.run(words[0], &words[1..], std::mem::replace(&mut stdin, later)).success();
    }
    let output = place.run(words[0], &words[1..], stdin);
    assert_eq!(output.code, command.exit, "{origin}: {words:?}\n{output}");
    if let Some(text) = &command.says {
        assert!(output.stdout.contains(text), "{origin} does not say `{text}`:\n{output}");
    }
    let Some(mut shape) = command.shape else { return Vec::new() };
    changes::in_shape(&words, &mut shape);
    lost_fields(&shape, &output.json())
}

fn repeat_for_each_release(file: &str) {
    for release in Release::all() {
        repeat(&release, file, &World::new());
    }
}

#[test]
#[cfg_attr(not(feature = "more-languages"), ignore = "the fixtures cite Java")]
fn the_commands_and_tools_of_memory_keep_their_codes_and_fields() {
    repeat_for_each_release("memory/steps.jsonl");
}

#[test]
fn the_commands_and_tools_of_sessions_keep_their_codes_and_fields() {
    repeat_for_each_release("sessions/steps.jsonl");
}

#[test]
fn setup_keeps_its_code_and_fields() {
    repeat_for_each_release("settings/steps.jsonl");
}
