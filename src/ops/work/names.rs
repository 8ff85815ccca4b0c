//! The names of work items and of their tasks.

use crate::error::{Error, Result};
use crate::memory::board::{Board, Task, VARIANT_MARK};
use crate::model::canonical;
use crate::model::ontology::WORK_PREFIX;
use crate::step::Step;
use crate::support::text::{excerpt, shell_word};

pub fn checked_slug(given: &str) -> Result<String> {
    let given = canonical(given);
    let slug = given.strip_prefix(WORK_PREFIX).unwrap_or(&given);
    if slug.is_empty() || !slug.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) {
        return Err(Error::input(format!("`{}` is not a slug", excerpt(slug, 60)))
            .with_hint("use letters, digits and `-_./`, as in `retry-uploads`"));
    }
    Ok(slug.to_owned())
}

pub fn unknown_item(slug: &str) -> Error {
    let slug = excerpt(slug, 60);
    Error::not_found(format!("there is no work item `{slug}` in this view")).with_steps(
        "{} lists everyone's; start it with {}",
        [
            Step::Run("work list --all-agents".into()),
            Step::Run(format!("work start {}", shell_word(&slug))),
        ],
    )
}

/// `SLUG/ID`, or `SLUG/ID@VARIANT`.
pub struct TaskName<'a> {
    pub slug: String,
    id: &'a str,
    pub variant: Option<&'a str>,
}

impl<'a> TaskName<'a> {
    pub fn parse(given: &'a str) -> Result<Self> {
        let Some((slug, label)) = given.rsplit_once('/') else {
            return Err(Error::input(format!("`{}` names no task", excerpt(given, 60)))
                .with_hint("write it as SLUG/ID"));
        };
        let slug = checked_slug(slug)?;
        Ok(match label.split_once(VARIANT_MARK) {
            Some((id, variant)) if !variant.is_empty() => Self { slug, id, variant: Some(variant) },
            _ => Self { slug, id: label, variant: None },
        })
    }

    /// The task that it names. Of several, that is the only one which `is_meant`.
    pub fn find<'b>(&self, board: &'b Board, is_meant: impl Fn(&Task) -> bool) -> Result<&'b Task> {
        if board.steps.is_empty() {
            return Err(unknown_item(&self.slug));
        }
        let named: Vec<&Task> = board.tasks.iter().filter(|task| self.fits(task)).collect();
        let meant: Vec<&Task> = named.iter().copied().filter(|task| is_meant(task)).collect();
        match (&named[..], &meant[..]) {
            ([], _) => Err(self.unknown_task()),
            ([only], _) | (_, [only]) => Ok(only),
            _ => {
                let names: Vec<String> =
                    named.iter().map(|task| task.name_in(&self.slug)).collect();
                Err(Error::input(format!("several tasks have the id {}", self.id))
                    .with_hint(format!("name one of {}", names.join(" and "))))
            }
        }
    }

    fn fits(&self, task: &Task) -> bool {
        task.planned.id == self.id
            && self.variant.is_none_or(|start| task.claim.id().to_string().starts_with(start))
    }

    fn unknown_task(&self) -> Error {
        let label = match self.variant {
            Some(variant) => format!("{}{VARIANT_MARK}{variant}", self.id),
            None => self.id.to_owned(),
        };
        Error::not_found(format!("work item {} has no task `{}`", self.slug, excerpt(&label, 60)))
            .with_steps("see {}", [Step::Run(format!("work show {}", self.slug))])
    }
}
