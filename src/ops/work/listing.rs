//! Work items as `work show` and `work list` give them: the notes of each, with its tasks.

use serde::Serialize;

use super::names::{checked_slug, unknown_item};
use crate::error::Result;
use crate::git::branch_name;
use crate::memory::board::{Board, ItemNotes, ItemPart, newest};
use crate::memory::{Memory, Notice, Scope};
use crate::model::{Standing, State};
use crate::ops::notes::talk::{Comment, comments_of};
use crate::search::index::Catalog;
use crate::store::View;

#[derive(Debug, Default, Serialize)]
pub struct WorkItems {
    pub items: Vec<WorkItem>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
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

impl WorkItems {
    fn new(items: Vec<WorkItem>) -> Self {
        let notices = items.iter().flat_map(|item| item.board.clashes(&item.slug)).collect();
        Self { items, notices }
    }
}

impl WorkItem {
    fn new(notes: &ItemNotes, board: Board) -> Self {
        let branch = newest(&notes.binding);
        let plan = newest(&notes.plan);
        let status = newest(&notes.status);
        let text = |note: &Standing| note.claim.object.clone();
        Self {
            slug: notes.slug.clone(),
            branch: branch.map(text).unwrap_or_default(),
            plan: plan.map(text),
            status: status.map(text),
            draft: [branch, plan, status].iter().flatten().any(|note| note.state == State::Draft),
            log: comments_of(&notes.binding),
            board,
        }
    }

    /// Tasks are on main, even where their item's notes are on another agent's ref. And the note
    /// that names a branch stays in its clone until that branch is pushed.
    fn without_binding(view: &View<'_>, slug: String, board: Board) -> Result<Option<Self>> {
        let Some(planned) = board.latest_plan() else { return Ok(None) };
        let stored = planned.code.branch.as_ref();
        let branch = stored.and_then(|stored| branch_name(view.git, stored)).unwrap_or_default();
        let text_of = |part: ItemPart| -> Result<Option<String>> {
            Ok(newest(&view.key(part.key(&slug))?).map(|note| note.claim.object.clone()))
        };
        let plan = text_of(ItemPart::Plan)?;
        let status = text_of(ItemPart::Status)?;
        Ok(Some(Self { slug, branch, plan, status, draft: true, log: Vec::new(), board }))
    }
}

/// Every item, by slug.
pub fn work_items(memory: &Memory, scope: &Scope) -> Result<WorkItems> {
    Ok(WorkItems::new(every_item(memory, scope)?))
}

/// The named item, or those of the current branch.
pub fn show_work(memory: &Memory, scope: &Scope, slug: Option<&str>) -> Result<WorkItems> {
    if let Some(slug) = slug {
        return Ok(WorkItems::new(vec![named_item(memory, scope, slug)?]));
    }
    let mut items = every_item(memory, scope)?;
    let branch = memory.git.current_branch();
    items.retain(|item| Some(&item.branch) == branch.as_ref());
    Ok(WorkItems::new(items))
}

pub(super) fn named_item(memory: &Memory, scope: &Scope, slug: &str) -> Result<WorkItem> {
    let slug = checked_slug(slug)?;
    let board = memory.board(&slug)?;
    let view = memory.view(scope)?;
    match ItemNotes::read(&view, &slug)? {
        Some(notes) => Ok(WorkItem::new(&notes, board)),
        None => WorkItem::without_binding(&view, slug.clone(), board)?
            .ok_or_else(|| unknown_item(&slug)),
    }
}

fn every_item(memory: &Memory, scope: &Scope) -> Result<Vec<WorkItem>> {
    let view = memory.view(scope)?;
    let mut boards = memory.boards()?;
    let mut items = Vec::new();
    for notes in ItemNotes::all(&view, &Catalog::open(&view)?)? {
        let board = boards.remove(&notes.slug).unwrap_or_default();
        items.push(WorkItem::new(&notes, board));
    }
    for (slug, board) in boards {
        items.extend(WorkItem::without_binding(&view, slug, board)?);
    }
    items.sort_by(|one, other| one.slug.cmp(&other.slug));
    Ok(items)
}
