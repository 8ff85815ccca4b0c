//! The notes whose triggers a call of the hook sets off.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::UNIX_EPOCH;

use super::record::Turn;
use super::{Call, Readers, Record};
use crate::code::anchors::{AnchorKind, Checker, Code, Freshness, scope};
use crate::error::Result;
use crate::harness::payload::{Moment, Payload, Tool};
use crate::loremd::FILE_NAME;
use crate::memory::{ClaimReport, Memory};
use crate::model::trigger::Trigger;
use crate::model::{Key, KeyId, Standing, State, package};
use crate::search::index::{Catalog, Tag};
use crate::support::shell::{SimpleCommand, simple_commands};
use crate::support::text::one_line;

/// Those that the session has not had for this reason. For a hold, they are the notes that may
/// make one. Otherwise they are all that could not come sooner, and those that it has lost.
pub fn set_off(
    readers: &Readers<'_>,
    call: &Call,
    record: &mut Record,
    is_hold: bool,
) -> Result<Vec<ClaimReport>> {
    let memory = readers.project.memory;
    let payload = &call.payload;
    let moment = payload.moment();
    if let Some(turn) = &mut record.turn
        && payload.moves_checkout()
    {
        match moment {
            Moment::BeforeTool => turn.changed = changed_in(memory, turn),
            _ => turn.head = memory.git.head().map(|head| head.to_string()),
        }
    }
    let turn = record.turn.clone();
    let changed = LazyCell::new(|| turn.map(|turn| changed_in(memory, &turn)).unwrap_or_default());
    let output = LazyCell::new(|| output_of(payload));
    let is_after_edit = moment == Moment::AfterTool && payload.tool() == Tool::Edit;
    // Without an event for the end of a turn, its first edit is the last chance.
    let is_last_chance = moment == Moment::Finish || is_after_edit && !call.harness.hears_finish();
    // So it is for a note that has had its hold, since nothing else can be said at a finish.
    let lost = if is_after_edit { record.lost.clone() } else { BTreeSet::new() };
    let edited = LazyCell::new(|| edited_by(memory, call));
    let commands = LazyCell::new(|| payload.commands());
    let is_its_moment = |trigger: &Trigger<'_>| match trigger {
        Trigger::Command(words) if payload.tool() == Tool::Shell => is_among(words, &commands),
        Trigger::Command(name) => moment != Moment::Finish && is_tool(name, payload),
        Trigger::Error(text) => {
            !output.is_empty() && output.contains(&one_line(text).to_lowercase())
        }
        Trigger::Finish => is_last_chance || !lost.is_empty(),
    };
    let mut notes = Vec::new();
    for reader in readers.personal.iter().chain([&readers.project]) {
        let checker = &reader.checker;
        for id in keys_with_trigger(&reader.catalog, is_its_moment)? {
            let key = reader.view.key(id)?;
            for note in checker.in_effect(&key) {
                let may_hold = key.may_hold(note) && note.state != State::Contested;
                if !reader.serves(&key, note) || moment != Moment::AfterTool && !may_hold {
                    continue;
                }
                let is_set_off = |trigger: &Trigger<'_>| {
                    is_its_moment(trigger)
                        && match trigger {
                            Trigger::Finish if is_last_chance => {
                                bears_on_any(checker.code(), &key, note, &changed)
                            }
                            Trigger::Finish => {
                                lost.contains(&note.id)
                                    && bears_on_any(checker.code(), &key, note, &edited)
                            }
                            _ => !is_for_other_package(memory, checker, &key, note, &commands),
                        }
                };
                let triggers = key.triggers(note).unwrap_or_default().lines();
                let mut triggers =
                    triggers.filter_map(Trigger::parse).filter(is_set_off).peekable();
                if triggers.peek().is_none() {
                    continue;
                }
                let report = reader.report(&key, note);
                if is_in_force(&report)
                    && triggers.any(|trigger| record.note_trigger(note.id, trigger, is_hold))
                {
                    notes.push(report);
                }
            }
        }
    }
    Ok(notes)
}

/// Where a note was written is a weak sign, and a hold that is missed costs more than one too many.
/// So the note must have a scope, or give way to one under its title.
fn is_for_other_package(
    memory: &Memory,
    checker: &Checker<'_>,
    key: &Key,
    note: &Standing,
    commands: &[SimpleCommand],
) -> bool {
    let packages = checker.packages_of(key, note);
    let runs_elsewhere = |command: &SimpleCommand| {
        let folder = memory.stored_path(&Path::new(".").join(&command.directory).to_string_lossy());
        let Ok(folder) = folder.map(|folder| folder + "/") else { return false };
        let Some(here) = checker.package_of([folder.as_str()]) else { return false };
        let is_meant = |own: &String| {
            let name = own.rsplit('/').next().unwrap_or(own);
            package::holds(own, &folder) || command.arguments.iter().any(|word| word.contains(name))
        };
        let has_own_note = || key.live().any(|live| checker.packages_of(key, live).contains(&here));
        !packages.iter().any(is_meant) && (key.scope(note).is_some() || has_own_note())
    };
    let mut running = commands.iter().filter(|command| command.program != "cd").peekable();
    !packages.is_empty() && running.peek().is_some() && running.all(runs_elsewhere)
}

/// A lesson outlives a file or a name that it only mentions.
fn is_in_force(note: &ClaimReport) -> bool {
    match note.freshness {
        Freshness::Fresh | Freshness::Unanchored => true,
        Freshness::Stale | Freshness::Elsewhere => {
            !note.expired
                && note.evidence.iter().all(|place| place.holds || place.kind == AnchorKind::Name)
        }
    }
}

/// Asks the index, since a call mostly sets off none of the notes.
fn keys_with_trigger(
    catalog: &Catalog,
    is_wanted: impl Fn(&Trigger<'_>) -> bool,
) -> Result<BTreeSet<KeyId>> {
    let mut keys = BTreeSet::new();
    for line in catalog.tally(Tag::Trigger(""))?.keys() {
        if Trigger::parse(line).is_some_and(|trigger| is_wanted(&trigger)) {
            keys.append(&mut catalog.keys(Tag::Trigger(line))?);
        }
    }
    Ok(keys)
}

fn is_among(words: &str, commands: &[SimpleCommand]) -> bool {
    let patterns = simple_commands(words);
    !patterns.is_empty()
        && patterns.iter().all(|pattern| commands.iter().any(|own| own.is_like(pattern)))
}

/// Each harness puts the name of a tool's server before it in its own way.
fn is_tool(name: &str, payload: &Payload) -> bool {
    let called = payload.tool_name().to_lowercase();
    let server = called.strip_suffix(&name.to_lowercase());
    server.is_some_and(|server| server.is_empty() || server.ends_with(['_', '-']))
}

/// A shell command's output in lower case, without the lines that only show a trigger.
fn output_of(payload: &Payload) -> String {
    if payload.moment() != Moment::AfterTool || payload.tool() != Tool::Shell {
        return String::new();
    }
    let shows_trigger = |line: &&str| line.contains("_On:_") || line.contains("on: error:");
    let texts = payload.output();
    let lines = texts.iter().flat_map(|text| text.lines()).filter(|line| !shows_trigger(line));
    one_line(&lines.collect::<Vec<_>>().join(" ")).to_lowercase()
}

fn bears_on_any(code: &Code<'_>, key: &Key, note: &Standing, paths: &BTreeSet<String>) -> bool {
    let is_everywhere = key.scope(note).is_none();
    paths.iter().any(|path| is_everywhere || scope::applies(code, key, note, path))
}

fn edited_by(memory: &Memory, call: &Call) -> BTreeSet<String> {
    let files = call.files().unwrap_or_default();
    let paths = files.iter().filter_map(|file| memory.stored_path(file.to_str()?).ok());
    paths.filter(|path| path != FILE_NAME).collect()
}

/// The files that differ from the commit that the turn began on, and were touched since.
fn changed_in(memory: &Memory, turn: &Turn) -> BTreeSet<String> {
    let git = &memory.git;
    let Some(top) = git.work_tree() else { return BTreeSet::new() };
    let start = Code::at(git, git.known_commit(turn.head.as_deref()));
    let mut paths = Code::current(git).changed_since(&start);
    paths.retain(|path| path != FILE_NAME && touched_at(&top.join(path)) >= turn.millisecond);
    &paths | &turn.changed
}

/// A file that is gone has left its time on its folder.
fn touched_at(path: &Path) -> i64 {
    let modified = path.ancestors().find_map(|path| path.symlink_metadata().ok()?.modified().ok());
    let since_epoch = modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    since_epoch.map_or(0, |time| time.as_millis() as i64)
}
