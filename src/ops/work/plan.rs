//! Checking a list of tasks, and making it an item's plan.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::files::{self, FileSet, WorkTree};
use super::listing::{self, WorkItems};
use super::names::checked_slug;
use super::steps;
use crate::error::{Error, Result};
use crate::memory::board::{self, Board, Task, item_claim};
use crate::memory::{Memory, Scope};
use crate::model::task::{Class, PREDICATE, Planned};
use crate::model::{Claim, Field, WorkStep};
use crate::ops::notes::text::{checked_claim, checked_text};
use crate::store::{Transaction, machine_paths};
use crate::support::text::{count, excerpt};

const MOST_TASKS: usize = 100;
const LONGEST_ID: usize = 30;
const FIELDS: [&str; 5] = ["id", "deliverable", "files", "after", "class"];

/// A task as its planner gives it.
#[derive(Deserialize, JsonSchema)]
pub struct NewTask {
    #[schemars(with = "String")]
    id: TaskId,
    deliverable: String,
    #[serde(default)]
    files: Vec<String>,
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    after: Vec<TaskId>,
    #[serde(default)]
    class: Class,
}

/// Given as a text or as a number.
#[derive(Default)]
struct TaskId(String);

impl<'de> Deserialize<'de> for TaskId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            // Some writers of JSON give 2 as 2.0.
            Value::Number(number) => Ok(Self(number.to_string().trim_end_matches(".0").to_owned())),
            _ => Err(serde::de::Error::custom("an id is a text or a number")),
        }
    }
}

pub fn parse(json: &str) -> Result<Vec<NewTask>> {
    let entries: Vec<Map<String, Value>> = serde_json::from_str(json)
        .map_err(|cause| refusal(format!("the tasks cannot be read: {cause}")))?;
    let mut tasks = Vec::new();
    for (mut entry, number) in entries.into_iter().zip(1..) {
        if let Some(unknown) = entry.keys().find(|name| !FIELDS.contains(&name.as_str())) {
            let unknown = excerpt(unknown, 40);
            return Err(refusal(format!("task {number} has the unknown field \"{unknown}\"")));
        }
        entry.retain(|_, field| !field.is_null());
        let task = serde_json::from_value(entry.into())
            .map_err(|cause| refusal(format!("task {number} cannot be read: {cause}")))?;
        tasks.push(task);
    }
    Ok(tasks)
}

fn refusal(cause: String) -> Error {
    Error::input(cause)
        .with_hint(r#"give a JSON list of {"id", "deliverable", "files", "after", "class"}"#)
}

/// The list takes the place of an earlier one. A task that is taken or done must stay as it is.
pub fn plan(memory: &Memory, slug: &str, given: Vec<NewTask>) -> Result<WorkItems> {
    let slug = checked_slug(slug)?;
    let tasks = checked_tasks(memory, given)?;
    require_safe_order(memory, &tasks)?;
    let title = format!("Plan {} for {slug}", count(tasks.len(), "task"));
    steps::on_board(memory, &slug, &title, |transaction, board| {
        replace_tasks(memory, transaction, &slug, &board, &tasks)
    })?;
    if memory.dry_run {
        return Ok(WorkItems::default());
    }
    listing::show_work(memory, &Scope::default(), Some(&slug))
}

fn replace_tasks(
    memory: &Memory,
    transaction: &mut Transaction<'_>,
    slug: &str,
    board: &Board,
    tasks: &[Planned],
) -> Result<()> {
    let known: Vec<Option<&Task>> =
        tasks.iter().map(|task| find_known(memory, board, task)).collect();
    let kept = || known.iter().flatten();
    let mut changes: Vec<(Claim, WorkStep)> = Vec::new();
    for old in &board.tasks {
        if kept().any(|task| task.claim == old.claim) {
            continue;
        }
        if !old.is_begun() {
            changes.push((old.claim.clone(), WorkStep::Cancel));
            continue;
        }
        // A list has room for only one of the tasks that clones gave the same id.
        let has_kept_rival = kept().any(|task| task.planned.id == old.planned.id);
        if !has_kept_rival {
            let cause =
                format!("task {} is taken or done, and the new list differs in it", old.label());
            return Err(Error::input(cause)
                .with_hint("keep it in the list as it is, and add a task for what has changed"));
        }
    }
    for (task, old) in tasks.iter().zip(&known) {
        match old {
            None => changes.push((claim_of(slug, task)?, WorkStep::Plan)),
            Some(old) if old.is_dropped => changes.push((old.claim.clone(), WorkStep::Plan)),
            Some(_) => {}
        }
    }
    if changes.is_empty() && !board.closed {
        return Ok(());
    }
    for (claim, step) in changes {
        transaction.record(&claim, steps::event(memory, step, None)?)?;
    }
    let ids: Vec<&str> = tasks.iter().map(|task| task.id.as_str()).collect();
    let list = steps::event(memory, WorkStep::Plan, Some(ids.join(" ")))?;
    transaction.record(&item_claim(slug), list)?;
    Ok(())
}

/// The same task on the board. Its files may have another stored form by now, as when the work
/// has made a folder of one.
fn find_known<'a>(memory: &Memory, board: &'a Board, task: &Planned) -> Option<&'a Task> {
    let namesakes = || board.tasks.iter().filter(|old| old.planned.id == task.id);
    let top = memory.top();
    let is_respelled = |old: &&Task| {
        let files = old.planned.files.iter().map(|file| files::stored_form(memory, top, file));
        let deliverable = machine_paths::hide(&memory.git, &old.planned.deliverable).into_owned();
        files
            .collect::<Result<_>>()
            .is_ok_and(|files| Planned { files, deliverable, ..old.planned.clone() } == *task)
    };
    namesakes().find(|old| old.planned == *task).or_else(|| namesakes().find(is_respelled))
}

fn claim_of(slug: &str, task: &Planned) -> Result<Claim> {
    // Texts and lists always serialize.
    let json = serde_json::to_string(task).unwrap_or_default();
    checked_claim(&board::subject(slug, Some(&task.id)), PREDICATE, &json)
}

fn checked_tasks(memory: &Memory, given: Vec<NewTask>) -> Result<Vec<Planned>> {
    if !(1..=MOST_TASKS).contains(&given.len()) {
        return Err(refusal(format!("a plan has from 1 to {MOST_TASKS} tasks")));
    }
    let mut tasks: Vec<Planned> = Vec::new();
    for (task, number) in given.into_iter().zip(1..) {
        let TaskId(id) = task.id;
        if !is_plain_id(&id) || tasks.iter().any(|earlier| earlier.id == id) {
            return Err(refusal(format!(
                "task {number} needs an id of its own, of up to {LONGEST_ID} letters, digits \
                    and `-_.`"
            )));
        }
        if task.files.is_empty() {
            return Err(refusal(format!("task {number} ({id}) has no files")));
        }
        let deliverable = machine_paths::hide(&memory.git, &task.deliverable);
        let deliverable = checked_text(Field::COMMENT, Some(&deliverable))?;
        let files =
            task.files.iter().map(|file| files::stored_form(memory, &memory.current_dir, file));
        tasks.push(Planned {
            id,
            deliverable: deliverable.unwrap_or_default(),
            files: files.collect::<Result<_>>()?,
            after: task.after.into_iter().map(|TaskId(id)| id).collect(),
            class: task.class,
        });
    }
    Ok(tasks)
}

fn is_plain_id(id: &str) -> bool {
    (1..=LONGEST_ID).contains(&id.len())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

/// Tasks that may run at once must not share a file.
fn require_safe_order(memory: &Memory, tasks: &[Planned]) -> Result<()> {
    require_known_predecessors(tasks)?;
    let earlier = all_predecessors(tasks)?;
    let is_before =
        |one: &Planned, other: &Planned| earlier[other.id.as_str()].contains(one.id.as_str());
    let work_tree = WorkTree::of(memory);
    let sets: Vec<Vec<FileSet>> = tasks
        .iter()
        .map(|task| task.files.iter().map(|file| work_tree.set_of(file)).collect())
        .collect();
    for (first, one) in tasks.iter().enumerate() {
        for (second, other) in tasks.iter().enumerate().skip(first + 1) {
            if is_before(one, other) || is_before(other, one) {
                continue;
            }
            if let Some((ours, theirs)) = first_overlap(&sets[first], &sets[second]) {
                return Err(shared_file(one, other, [&one.files[ours], &other.files[theirs]]));
            }
        }
    }
    Ok(())
}

/// Its place in each list.
fn first_overlap(ones: &[FileSet], others: &[FileSet]) -> Option<(usize, usize)> {
    ones.iter()
        .enumerate()
        .find_map(|(at, one)| Some((at, others.iter().position(|other| one.overlaps(other))?)))
}

fn shared_file(one: &Planned, other: &Planned, [ours, theirs]: [&str; 2]) -> Error {
    let mut shared = excerpt(theirs, 200);
    if ours != theirs {
        shared += &format!(" (as {} has {})", one.id, excerpt(ours, 200));
    }
    let cause = format!(
        "tasks {} and {} share {shared}, and neither comes after the other",
        one.id, other.id
    );
    Error::input(cause).with_hint("order them with `after`, or give the file to one")
}

fn require_known_predecessors(tasks: &[Planned]) -> Result<()> {
    let is_task = |id: &str| tasks.iter().any(|task| task.id == id);
    for task in tasks {
        if let Some(unknown) = task.after.iter().find(|id| !is_task(id)) {
            let unknown = excerpt(unknown, 40);
            let cause = format!("task {} comes after `{unknown}`, which is no task", task.id);
            return Err(Error::input(cause).with_hint("name the ids of tasks in the same list"));
        }
    }
    Ok(())
}

/// Each task's id, with those of all that come before it.
fn all_predecessors(tasks: &[Planned]) -> Result<BTreeMap<&str, BTreeSet<&str>>> {
    let mut earlier: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let mut left: Vec<&Planned> = tasks.iter().collect();
    while let Some(at) =
        left.iter().position(|task| task.after.iter().all(|id| earlier.contains_key(id.as_str())))
    {
        let task = left.remove(at);
        let mut before = BTreeSet::new();
        for id in &task.after {
            before.insert(id.as_str());
            before.extend(&earlier[id.as_str()]);
        }
        earlier.insert(&task.id, before);
    }
    if !left.is_empty() {
        let stuck: Vec<&str> = left.iter().map(|task| task.id.as_str()).collect();
        return Err(Error::input(format!("there is a cycle among the tasks {}", stuck.join(", ")))
            .with_hint("take an id out of one `after`"));
    }
    Ok(earlier)
}
