//! Changing a template, on grounds that the work has given.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::cards::{self, Grade};
use crate::code::anchors::Code;
use crate::error::{Error, Result};
use crate::memory::{Change, Memory};
use crate::model::WorkStep;
use crate::ops::work::control::{self, TEMPLATES};
use crate::ops::work::measures::Metric;
use crate::ops::work::templates::{Role, Template, Terms, Trial};
use crate::support::files::{self, OnPath};
use crate::support::text::{count, excerpt};
use crate::{secrets, step};

const LEAST_ITEMS: usize = 3;

#[derive(Default, Serialize)]
pub struct Complaint {
    pub role: String,
    pub topic: String,
    pub items: BTreeSet<String>,
    pub texts: Vec<String>,
    pub accepted: bool,
}

/// Suggestions, by their role and topic.
pub fn complaints(memory: &Memory) -> Result<Vec<Complaint>> {
    memory.caller.require_person("evolve")?;
    let (boards, mut found) = (memory.boards()?, BTreeMap::<(&str, &str), Complaint>::new());
    let acceptances = boards.get(TEMPLATES).into_iter().flat_map(|board| &board.steps);
    let accepted: Vec<_> = acceptances
        .filter(|it| WorkStep::Accept.is(it) && it.is_by_person())
        .filter_map(|it| it.reason()?.split_once(' '))
        .collect();
    for (slug, board) in &boards {
        for text in
            board.steps.iter().filter(|it| WorkStep::Suggest.is(it)).filter_map(|it| it.reason())
        {
            let [role, topic, text] = text.splitn(3, ' ').collect::<Vec<_>>()[..] else { continue };
            let accepted = accepted.contains(&(role, topic));
            let first = || Complaint {
                role: role.into(),
                topic: topic.into(),
                accepted,
                ..Complaint::default()
            };
            let complaint = found.entry((role, topic)).or_insert_with(first);
            complaint.items.insert(slug.clone());
            complaint.texts.push(text.into());
        }
    }
    Ok(found.into_values().collect())
}

pub fn accept(memory: &Memory, role: Role, topic: &str) -> Result<Change> {
    let complaint =
        complaints(memory)?.into_iter().find(|it| it.role == role.name() && it.topic == topic);
    match complaint.map_or(0, |it| it.items.len()) {
        LEAST_ITEMS.. => control::accept_complaint(memory, role, topic),
        items => Err(Error::input(format!(
            "`{}` has come up in {}",
            excerpt(topic, 60),
            count(items, "work item")
        ))
        .with_hint(format!("a complaint counts once {LEAST_ITEMS} have it"))),
    }
}

/// Puts the text on trial at the end of the worker's template. Returns the file's path.
pub fn add(
    memory: &Memory,
    role: Role,
    text: &str,
    terms: Terms,
    topic: Option<&str>,
) -> Result<String> {
    let is_accepted = complaints(memory)?
        .iter()
        .any(|it| it.role == role.name() && Some(&*it.topic) == topic && it.accepted);
    if role != Role::Worker {
        return Err(Error::input(format!(
            "no task is reported under the {}'s template, so an addition has no measure",
            role.name()
        ))
        .with_hint(format!("edit {} by hand", role.path())));
    }
    let is_share = terms.metric != Metric::Missed;
    if terms.horizon == 0
        || !(0.0..=if is_share { 1.0 } else { f64::MAX }).contains(&terms.threshold)
    {
        return Err(Error::input("the threshold or the horizon is out of range")
            .with_hint("give a share from 0 to 1, and at least 1 task"));
    }
    if text.trim().is_empty() || text.contains("<!--") {
        return Err(Error::input("the addition is empty or holds a comment")
            .with_hint("give plain instructions"));
    }
    secrets::refuse("the addition", text)?;
    let current = settled(memory, role)?;
    let version = Template::parse(&current)?.plain.version;
    let has_failed =
        cards::latest(memory)?.iter().any(|it| it.version == version && it.grade == Grade::Fail);
    if !has_failed && !is_accepted {
        return Err(Error::denied("nothing calls for an addition: the template has not failed, and no accepted complaint is named")
            .with_steps("see {}; name a complaint with {}", [step::Step::Run("retro".into()), step::Step::Flag("for")]));
    }
    save(memory, role, &format!("{current}\n\n{}\n", terms.around(text)))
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
            [step::Step::Run(format!("work role {}", role.name()))],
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
            .with_steps(
                "wait for its horizon, or take it out with {}",
                [step::Step::Flag("remove")],
            )),
        (Some(Trial::Kept), Some((_, with))) => Ok(with.text),
        _ => Ok(template.plain.text),
    }
}

fn save(memory: &Memory, role: Role, text: &str) -> Result<String> {
    let top = memory.git.work_tree().ok_or_else(|| {
        Error::repository("a bare repository has no templates").with_hint("run this in a checkout")
    })?;
    let path = top.join(role.path());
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
