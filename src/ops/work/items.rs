//! Work items: three notes under `work:<slug>`, and the discussion of the first as a log.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::memory::board::Board;
use crate::memory::lookup::Address;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::ontology::WORK_PREFIX;
use crate::model::{Field, Key, KeyId, Standing, State, WorkStep, canonical};
use crate::ops::notes;
use crate::ops::notes::talk::{self, Comment, comments_of};
use crate::ops::notes::text::checked_text;
use crate::ops::notes::write::Request;
use crate::search::index::{Catalog, Tag};
use crate::step::Step;
use crate::store::View;
use crate::support::text::{excerpt, shell_word};

pub const PLAN: &str = "plan";
pub const STATUS: &str = "status";
const BRANCH: &str = "branch";
const FIRST_STATUS: &str = "started";

#[derive(Debug, Serialize)]
pub struct WorkItems {
    pub items: Vec<WorkItem>,
}

#[derive(Debug, Serialize)]
pub struct WorkItem {
    pub slug: String,
    pub branch: String,
    pub plan: Option<String>,
    pub status: Option<String>,
    /// Some of it is an agent's word that nobody has approved.
    pub draft: bool,
    /// Oldest first.
    pub log: Vec<Comment>,
    #[serde(flatten)]
    pub board: Board,
}

/// Binds an item to a branch, the current one by default.
/// An item that exists keeps its status and log.
pub fn start_work(
    memory: &Memory,
    slug: &str,
    branch: Option<&str>,
    plan: Option<&str>,
) -> Result<Change> {
    let subject = subject_of(slug)?;
    let branch =
        branch.map(str::to_owned).or_else(|| memory.git.current_branch()).ok_or_else(|| {
            Error::input("a work item belongs to a branch, and none is checked out")
                .with_steps("name one with {}", [Step::Flag("branch")])
        })?;
    let has_status =
        newest(&memory.view(&Scope::default())?.key(KeyId::of(&subject, STATUS))?).is_some();
    let parts = [
        (BRANCH, Some(branch.as_str())),
        (PLAN, plan),
        (STATUS, (!has_status).then_some(FIRST_STATUS)),
    ];
    notes::write(
        memory,
        parts.into_iter().filter_map(|(part, text)| Some(request(&subject, part, text?))).collect(),
    )
}

/// Replaces the item's plan or status.
pub fn update_work(memory: &Memory, slug: &str, part: &str, text: &str) -> Result<Change> {
    let subject = subject_of(slug)?;
    find_work(memory, &subject)?;
    let mut change = notes::write(memory, vec![request(&subject, part, text)])?;
    // A draft is what an agent's work item is meant to be.
    change.notices.retain(|notice| !matches!(notice, Notice::Uncited | Notice::NotShared));
    Ok(change)
}

pub fn log_work(memory: &Memory, slug: &str, text: &str) -> Result<Change> {
    let text = checked_text(Field::COMMENT, Some(text))?.unwrap_or_default();
    talk::comment(memory, &Scope::default(), find_work(memory, &subject_of(slug)?)?, text)
}

/// One of the changes above, by its command's name. The text of a start is the plan.
pub fn act(memory: &Memory, slug: &str, action: &str, text: &str) -> Result<Change> {
    match action.trim().to_lowercase().as_str() {
        "start" => start_work(memory, slug, None, Some(text).filter(|it| !it.trim().is_empty())),
        "log" => log_work(memory, slug, text),
        part @ (PLAN | STATUS) => update_work(memory, slug, part, text),
        _ => Err(Error::input(format!("a work item has no `{}`", excerpt(action, 40)))
            .with_hint("use start, plan, status, log, tasks, next, take, report, hold, release, close or suggest")),
    }
}

/// Every item, by slug.
pub fn work_items(memory: &Memory, scope: &Scope) -> Result<WorkItems> {
    let view = memory.view(scope)?;
    let mut subjects = BTreeSet::new();
    for key in Catalog::open(&view)?.keys_by_prefix(Tag::Subject(WORK_PREFIX))? {
        subjects.extend(view.log(key)?.any_claim().map(|claim| claim.subject.clone()));
    }
    let mut items: Vec<WorkItem> = subjects
        .iter()
        .filter_map(|subject| item(&view, subject).transpose())
        .collect::<Result<_>>()?;
    // Tasks are on main, even where their item is on another agent's ref.
    for (slug, board) in memory.boards()? {
        let plan = board.steps.iter().rfind(|it| WorkStep::Plan.is(it));
        match (items.iter_mut().find(|item| item.slug == slug), plan) {
            (Some(item), _) => item.board = board,
            (None, Some(plan)) => {
                let branch = plan.code.branch.clone().unwrap_or_default();
                items.push(WorkItem {
                    slug,
                    branch,
                    plan: None,
                    status: None,
                    draft: true,
                    log: Vec::new(),
                    board,
                });
            }
            (None, None) => {}
        }
    }
    items.sort_by(|one, other| one.slug.cmp(&other.slug));
    Ok(WorkItems { items })
}

/// The named item, or those of the current branch.
pub fn show_work(memory: &Memory, scope: &Scope, slug: Option<&str>) -> Result<WorkItems> {
    if let Some(subject) = slug.map(subject_of).transpose()? {
        let mut all = work_items(memory, scope)?.items.into_iter();
        let found = all
            .find(|item| subject.strip_prefix(WORK_PREFIX) == Some(&item.slug))
            .ok_or_else(|| unknown(&subject))?;
        return Ok(WorkItems { items: vec![found] });
    }
    let (mut all, branch) = (work_items(memory, scope)?, memory.git.current_branch());
    all.items.retain(|item| Some(&item.branch) == branch.as_ref());
    Ok(all)
}

fn find_work(memory: &Memory, subject: &str) -> Result<Address> {
    let key = KeyId::of(subject, BRANCH);
    let claim =
        newest(&memory.view(&Scope::default())?.key(key)?).ok_or_else(|| unknown(subject))?.id;
    Ok(Address { key, claim })
}

fn item(view: &View<'_>, subject: &str) -> Result<Option<WorkItem>> {
    let [branch, plan, status] =
        [BRANCH, PLAN, STATUS].map(|part| view.key(KeyId::of(subject, part)));
    let keys = [branch?, plan?, status?];
    let values = keys.each_ref().map(newest);
    let [branch, plan, status] = values.map(|value| value.map(|value| value.claim.object.clone()));
    Ok(branch.map(|branch| WorkItem {
        slug: subject.strip_prefix(WORK_PREFIX).unwrap_or(subject).to_owned(),
        branch,
        plan,
        status,
        draft: values.iter().flatten().any(|value| value.state == State::Draft),
        log: comments_of(&keys[0]),
        board: Board::default(),
    }))
}

/// The live value written last, so that an agent's update shows even while it waits beside a
/// person's.
fn newest(key: &Key) -> Option<&Standing> {
    let order = key.log.order_by(|event| &event.writer.time);
    order.iter().rev().find_map(|id| key.live().find(|live| live.supports.contains(id)))
}

pub fn checked_slug(slug: &str) -> Result<String> {
    Ok(subject_of(slug)?.split_off(WORK_PREFIX.len()))
}

fn subject_of(slug: &str) -> Result<String> {
    let slug = canonical(slug);
    let slug = slug.strip_prefix(WORK_PREFIX).unwrap_or(&slug);
    if slug.is_empty() || !slug.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) {
        return Err(Error::input(format!("`{}` is not a slug", excerpt(slug, 60)))
            .with_hint("use letters, digits and `-_./`, as in `retry-uploads`"));
    }
    Ok(format!("{WORK_PREFIX}{slug}"))
}

fn request(subject: &str, part: &str, text: &str) -> Request {
    Request {
        subject: subject.to_owned(),
        predicate: part.to_owned(),
        object: text.to_owned(),
        ..Request::default()
    }
}

pub fn unknown(subject: &str) -> Error {
    let slug = excerpt(subject.strip_prefix(WORK_PREFIX).unwrap_or(subject), 60);
    Error::not_found(format!("there is no work item `{slug}` in this view")).with_steps(
        "{} lists everyone's; start it with {}",
        [
            Step::Run("work list --all-agents".into()),
            Step::Run(format!("work start {}", shell_word(&slug))),
        ],
    )
}
