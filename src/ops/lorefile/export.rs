//! Memory as the text of a `.lore.md`, or of a marked section in another file.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use super::apply::name;
use super::details::item;
use super::disk::{self, OnLoss, read_if_present, replace_file, with_line_ends_of};
use super::import::{self, Mode};
use super::lookup::stored;
use super::ownership::{holds_section, is_lore_file, is_without_section};
use super::reading::read_edits;
use crate::code::anchors::{Checker, Freshness};
use crate::error::{Error, ErrorKind, Result};
use crate::loremd::{self, Document, Item, is_same_text, marker, section};
use crate::memory::purge::exports;
use crate::memory::{Memory, Scope};
use crate::model::{Cardinality, ClaimId, Key, Standing};
use crate::step::Step;
use crate::store::purged::Banned;
use crate::store::refs::MemoryRef;
use crate::store::{Transaction, View};
use crate::support::text::{count, shell_word};

const LISTED_EDITS: usize = 10;

#[derive(Debug, Serialize)]
pub struct Export {
    pub entries: usize,
    /// Whether the file's bytes differ from the export.
    pub changed: bool,
    /// Whether more than its formatting does.
    pub out_of_date: bool,
    #[serde(skip)]
    pub old: String,
    #[serde(skip)]
    pub new: String,
    #[serde(skip)]
    old_document: Result<Document>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Written,
    /// Derived claims too.
    All,
}

/// Works out the text of the file, or of a new file if there is no path.
pub fn export(
    memory: &Memory,
    scope: &Scope,
    path: Option<&Path>,
    content: Content,
) -> Result<Export> {
    let mut bytes = Vec::new();
    let mut too_large = None;
    if let Some(path) = path {
        match read_if_present(path) {
            Ok(found) => bytes = found.unwrap_or_default(),
            // Memory can outgrow the limit, so a file that is all ours may still be replaced by force.
            Err(error) if error.kind() == ErrorKind::Input && is_lore_file(path) => {
                let force = Step::Flag("force");
                too_large = Some(error.with_steps("to replace all of it, add {}", [force]));
            }
            Err(error) => return Err(error),
        }
    }
    let old = String::from_utf8_lossy(&bytes).into_owned();
    let is_section = path.is_some_and(|path| holds_section(path, &bytes));
    let old_document = if let Some(error) = too_large {
        Err(error)
    } else if is_section && !section::has_own(&old) {
        Ok(Document::default())
    } else {
        loremd::parse_bytes(&bytes)
            .map_err(|error| error.at(path.map(|path| memory.shown(path)).unwrap_or_default()))
    };
    let empty = Document::default();
    let document = old_document.as_ref().unwrap_or(&empty);

    let items = items(memory, scope, document, content)?;
    let entries = items.len();
    if is_section && old.as_bytes() != bytes {
        return Err(Error::input("the file is not UTF-8, so its text could not be kept as it is")
            .with_hint("save it as UTF-8"));
    }
    let new = if is_section {
        section::embed(&old, &loremd::render_body(items, document))?
    } else {
        with_line_ends_of(&bytes, loremd::render(items, document))
    };
    let changed = new.as_bytes() != bytes;
    let says_the_same = || {
        !bytes.is_empty()
            && old_document.is_ok()
            && loremd::parse_bytes(new.as_bytes()).is_ok_and(|new| has_same_entries(document, &new))
    };
    Ok(Export {
        entries,
        changed,
        out_of_date: changed && !says_the_same(),
        old,
        new,
        old_document,
    })
}

fn items(memory: &Memory, scope: &Scope, file: &Document, content: Content) -> Result<Vec<Item>> {
    // The file speaks for the team, so an agent's own ref is in it only when asked for.
    let is_default =
        scope.agent.is_none() && !scope.all_agents && scope.rev.is_none() && scope.as_of.is_none();
    let view = if is_default { View::of_main(&memory.git)? } else { memory.view(scope)? };
    let mut in_file = HashSet::new();
    for entry in &file.entries {
        let key = view.key(entry.claim.key())?;
        if let Some(standing) = stored(&key, &entry.claim, file.dialect) {
            in_file.insert(standing.id);
        }
    }
    let checker = memory.checker_for(scope)?;
    let mut items = Vec::new();
    let mut taken = HashSet::new();
    let banned = Banned::read(&memory.git, View::of_main(&memory.git)?.base_tree())?;
    for key in view.scan()? {
        let key = key?;
        let mut shown = shown_of(&key, &in_file, &checker, content);
        shown.retain(|note| !banned.is_in_note(&key, note));
        let ids: Vec<ClaimId> = shown.iter().map(|standing| standing.id).collect();
        let mut markers = marker::assign(&key, &ids);
        // While a rename is only half approved, both titles are live under one marker.
        for (claim, wanted) in &mut markers {
            if !taken.insert(wanted.clone()) {
                *wanted = marker::from_hash(&claim.0);
            }
        }
        for standing in shown {
            let marker = markers.remove(&standing.id).unwrap_or_default();
            items.push(item(&key, standing, &checker, marker));
        }
    }
    Ok(items)
}

/// The claims of a key that get an entry.
fn shown_of<'k>(
    key: &'k Key,
    in_file: &HashSet<ClaimId>,
    checker: &Checker<'_>,
    content: Content,
) -> Vec<&'k Standing> {
    // A proposal stays in the file that carries it, in place of what it would replace.
    let mut shown: Vec<&Standing> =
        key.live().filter(|live| key.is_proposal(live) && in_file.contains(&live.id)).collect();
    let displaced: Vec<ClaimId> =
        shown.iter().filter_map(|proposal| key.latest(proposal, |event| event.replaces)).collect();
    let proposals = shown.clone();
    let has_room = |live: &Standing| {
        key.cardinality == Cardinality::Many
            || proposals.iter().all(|proposal| key.are_apart(proposal, live))
    };
    shown.extend(key.live().filter(|live| {
        live.state.is_accepted()
            && has_room(live)
            && !displaced.contains(&live.id)
            && (content == Content::All || !is_derived(key, live))
    }));
    // What is true only on another branch is that branch's to add, and the value that it replaces
    // stays. So does one whose replacement starts later.
    let before = shown.len();
    shown.retain(|standing| {
        if standing.state.is_accepted() && checker.is_upcoming(key, standing) {
            return false;
        }
        in_file.contains(&standing.id)
            || checker.judge(key, standing).freshness != Freshness::Elsewhere
    });
    if shown.len() < before {
        let stand_ins = checker.stand_ins(key).into_iter();
        shown.extend(stand_ins.filter(|old| content == Content::All || key.is_written(old)));
    }
    shown
}

/// Markdown files are made to be committed.
pub fn refuse_personal(memory: &Memory) -> Result<()> {
    if !memory.is_personal() {
        return Ok(());
    }
    Err(Error::denied("personal notes never enter .lore.md or another exported page")
        .with_hint("share one with `git lore approve ID`, or back them up with `--format jsonl`"))
}

/// Writes the export over the file, unless that would lose edits which have not been imported.
pub fn write_export(memory: &Memory, export: &Export, path: &Path, on_loss: OnLoss) -> Result<()> {
    if memory.is_global() && path.ends_with(loremd::FILE_NAME) {
        return Err(Error::input("global knowledge never enters a project's .lore.md")
            .with_hint("name another file, or `-` for stdout"));
    }
    if export.changed && on_loss == OnLoss::Refuse {
        let document = export.old_document.as_ref().map_err(Error::clone)?;
        // A section that is added overwrites nothing.
        if !export.old.trim().is_empty() && !is_without_section(path, export.old.as_bytes()) {
            refuse_unimported_edits(memory, path, document)?;
        }
    }
    if !memory.dry_run {
        if export.changed {
            replace_file(path, &export.new)?;
        }
        exports::note(memory, path);
        disk::remember_base(memory, path, export.new.as_bytes());
    }
    Ok(())
}

fn refuse_unimported_edits(memory: &Memory, path: &Path, document: &Document) -> Result<()> {
    let mut rehearsal = Transaction::begin(&memory.git, &MemoryRef::Main, &[])?;
    let reading = read_edits(memory, path, document)?;
    let mode = Mode::Asked { by_agent: false, force: true };
    let (_, applied) = import::apply(memory, &mut rehearsal, &reading, mode)?;
    if applied.edited.is_empty() {
        return Ok(());
    }
    let listed: String = applied
        .edited
        .iter()
        .take(LISTED_EDITS)
        .map(|claim| format!("\n  {}", name(claim)))
        .collect();
    let file = memory.shown(path);
    // An agent's import makes only drafts, which an export leaves out.
    let run = if memory.caller.agent().is_some() { "ask a person to run" } else { "run" };
    Err(Error::input(format!(
        "{file} has {} that memory has not got:{listed}",
        count(applied.edited.len(), "edit")
    ))
    .with_steps(
        format!("{run} {{}} first, or overwrite the file with {{}}"),
        [Step::Run(format!("import {}", shell_word(&file))), Step::Flag("force")],
    ))
}

fn has_same_entries(old: &Document, new: &Document) -> bool {
    old.entries.len() == new.entries.len()
        && old.entries.iter().zip(&new.entries).all(|(old_entry, new_entry)| {
            old_entry.section == new_entry.section
                && old_entry.marker == new_entry.marker
                && (old_entry.details.is_none() || old_entry.details == new_entry.details)
                && old_entry.claim.key() == new_entry.claim.key()
                && is_same_text(&old_entry.claim.object, &new_entry.claim.object, old.dialect)
        })
}

pub fn is_derived(key: &Key, standing: &Standing) -> bool {
    !standing.supports.is_empty() && standing.supports.iter().all(|id| key.event(id).is_by_tool())
}
