//! Changing a template, on grounds that the work has given.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::cards::{self, Grade};
use crate::code::anchors::Code;
use crate::error::{Error, Result};
use crate::memory::board::Board;
use crate::memory::{Change, Memory};
use crate::model::{Event, WorkStep};
use crate::ops::work::control::{self, TEMPLATES};
use crate::ops::work::measures::Metric;
use crate::ops::work::templates::{Role, Template, Terms, Trial};
use crate::secrets;
use crate::step::Step;
use crate::support::files::{self, OnPath};
use crate::support::text::{count, excerpt};

const LEAST_ITEMS: usize = 3;

#[derive(Default, Serialize)]
pub struct Complaint {
    pub role: String,
    pub topic: String,
    pub items: BTreeSet<String>,
    pub texts: Vec<String>,
    pub accepted: bool,
}

impl Complaint {
    fn is_about(&self, role: Role, topic: &str) -> bool {
        self.role == role.name() && self.topic == topic
    }
}

/// Suggestions, by their role and topic.
pub fn complaints(memory: &Memory) -> Result<Vec<Complaint>> {
    memory.caller.require_person("evolve")?;
    let boards = memory.boards()?;
    let accepted = boards.get(TEMPLATES).map(accepted_topics).unwrap_or_default();
    let mut complaints: BTreeMap<(&str, &str), Complaint> = BTreeMap::new();
    for (slug, board) in &boards {
        let suggestions = board.steps.iter().filter(|step| WorkStep::Suggest.is(step));
        for stored in suggestions.filter_map(Event::reason) {
            let Some((role, rest)) = stored.split_once(' ') else { continue };
            let Some((topic, text)) = rest.split_once(' ') else { continue };
            let complaint = complaints.entry((role, topic)).or_insert_with(|| Complaint {
                role: role.into(),
                topic: topic.into(),
                accepted: accepted.contains(&(role, topic)),
                ..Complaint::default()
            });
            complaint.items.insert(slug.clone());
            complaint.texts.push(text.into());
        }
    }
    Ok(complaints.into_values().collect())
}

/// Each with its role.
fn accepted_topics(board: &Board) -> Vec<(&str, &str)> {
    let acceptances =
        board.steps.iter().filter(|step| WorkStep::Accept.is(step) && step.is_by_person());
    acceptances.filter_map(|step| step.reason()?.split_once(' ')).collect()
}

pub fn accept(memory: &Memory, role: Role, topic: &str) -> Result<Change> {
    let complaints = complaints(memory)?;
    let complaint = complaints.iter().find(|complaint| complaint.is_about(role, topic));
    let items = complaint.map_or(0, |complaint| complaint.items.len());
    if items < LEAST_ITEMS {
        let cause =
            format!("`{}` has come up in {}", excerpt(topic, 60), count(items, "work item"));
        return Err(
            Error::input(cause).with_hint(format!("a complaint counts once {LEAST_ITEMS} have it"))
        );
    }
    control::accept_complaint(memory, role, topic)
}

/// Puts the text on trial at the end of the worker's template. Returns the file's path.
pub fn add(
    memory: &Memory,
    role: Role,
    text: &str,
    terms: Terms,
    topic: Option<&str>,
) -> Result<String> {
    let is_named =
        |complaint: &Complaint| topic.is_some_and(|topic| complaint.is_about(role, topic));
    let is_accepted =
        complaints(memory)?.iter().any(|complaint| complaint.accepted && is_named(complaint));
    require_measurable(role, terms)?;
    if text.trim().is_empty() || text.contains("<!--") {
        return Err(Error::input("the addition is empty or holds a comment")
            .with_hint("give plain instructions"));
    }
    secrets::refuse("the addition", text)?;
    let current = settled(memory, role)?;
    let version = Template::parse(&current)?.plain.version;
    let has_failed = cards::latest(memory)?
        .iter()
        .any(|score| score.version == version && score.grade == Grade::Fail);
    if !has_failed && !is_accepted {
        let cause = "nothing calls for an addition: the template has not failed, and no accepted \
            complaint is named";
        return Err(Error::denied(cause).with_steps(
            "see {}; name a complaint with {}",
            [Step::Run("retro".into()), Step::Flag("for")],
        ));
    }
    save(memory, role, &format!("{current}\n\n{}\n", terms.around(text)))
}

fn require_measurable(role: Role, terms: Terms) -> Result<()> {
    if role != Role::Worker {
        return Err(Error::input(format!(
            "no task is reported under the {}'s template, so an addition has no measure",
            role.name()
        ))
        .with_hint(format!("edit {} by hand", role.path())));
    }
    // Every other metric is a share.
    let greatest = if terms.metric == Metric::Missed { f64::MAX } else { 1.0 };
    if terms.horizon == 0 || !(0.0..=greatest).contains(&terms.threshold) {
        return Err(Error::input("the threshold or the horizon is out of range")
            .with_hint("give a share from 0 to 1, and at least 1 task"));
    }
    Ok(())
}

/// Returns the file's path.
pub fn remove(memory: &Memory, role: Role, text: &str) -> Result<String> {
    memory.caller.require_person("evolve")?;
    let current = role.text_in(&Code::current(&memory.git));
    let template = Template::parse(&current)?;
    if text.is_empty() || current.matches(text).count() != 1 {
        return Err(Error::input(format!(
            "\"{}\" is not in the template exactly once",
            excerpt(text, 60)
        ))
        .with_steps(
            "copy the passage from {}",
            [Step::Run(format!("work role {}", role.name()))],
        ));
    }
    let rest = current.replacen(text, "", 1);
    // A trial without its addition is over.
    let is_emptied =
        Template::parse(&rest)?.trial.is_some_and(|(_, with)| with.text == template.plain.text);
    save(memory, role, &if is_emptied { template.plain.text + "\n" } else { rest })
}

/// The text as its last trial has left it.
fn settled(memory: &Memory, role: Role) -> Result<String> {
    let template = Template::parse(&role.text_in(&Code::current(&memory.git)))?;
    match (template.trial_state(memory)?, template.trial) {
        (Some(Trial::Running), _) => Err(Error::input("an addition is on trial already")
            .with_steps("wait for its horizon, or take it out with {}", [Step::Flag("remove")])),
        (Some(Trial::Kept), Some((_, with))) => Ok(with.text),
        _ => Ok(template.plain.text),
    }
}

fn save(memory: &Memory, role: Role, text: &str) -> Result<String> {
    let top = memory.git.work_tree().ok_or_else(|| {
        Error::repository("a bare repository has no templates").with_hint("run this in a checkout")
    })?;
    let path = top.join(role.path());
    // The file, `templates` and `.lore`.
    if path.ancestors().take(3).any(|part| part.is_symlink()) {
        return Err(
            Error::input(format!("{} is behind a link", role.path())).with_hint("replace the link")
        );
    }
    if !memory.dry_run {
        std::fs::create_dir_all(path.parent().unwrap_or(top))
            .and_then(|()| files::save(&path, text))
            .on("write", &path)?;
    }
    Ok(role.path())
}
