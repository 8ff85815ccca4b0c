//! The knowledge store of anticorrelator/lore: Markdown entries, work items' claims and a trust
//! ledger.

mod entry;

use std::collections::HashMap;

use serde_json::Value;

use self::entry::scale;
use super::markdown::{linked_page, relink};
use super::{Credit, Files, Note, Reading, Remark};
use crate::model::{Anchor, Kind};
use crate::support::dates;
use crate::support::text::{file_name, short_hash};

pub const MANIFEST: &str = "_manifest.json";
pub const FORMAT_VERSION: u64 = 2;
const LEDGER: &str = "_trust/trust-events.jsonl";
const CLAIMS: &str = "task-claims.jsonl";
const PROMOTIONS: &str = "promoted-commons.jsonl";
/// How many hex digits of a snippet's hash name its version.
const VERSION_DIGITS: usize = 16;
const CATEGORIES: [(&str, &str); 10] = [
    ("abstractions", "abstraction"),
    ("architecture", "architecture"),
    ("conventions", "convention"),
    ("design-rationale", "decision"),
    ("domains", "domain"),
    ("gotchas", "gotcha"),
    ("preferences", "preference"),
    ("principles", "principle"),
    ("team", "team"),
    ("workflows", "workflow"),
];

/// Whether the reader has a use for the file, or a word to say about it.
pub fn is_read(path: &str) -> bool {
    is_page(path)
        || path == LEDGER
        || path.starts_with("_work/") && [CLAIMS, PROMOTIONS].contains(&file_name(path))
}

fn is_page(path: &str) -> bool {
    path.ends_with(".md") && !path.split('/').any(|name| name.starts_with('_'))
}

pub fn read(files: &Files) -> Reading {
    let mut reading = Reading::default();
    for (path, text) in files.iter().filter(|(path, _)| is_page(path)) {
        let Some((folder, _)) = path.split_once('/') else {
            reading
                .notices
                .push(format!("skipped {path}: it is in none of the store's categories"));
            continue;
        };
        let usual = CATEGORIES.iter().find(|(directory, _)| *directory == folder);
        reading.notes.push(entry::read(path, usual.map_or(folder, |(_, category)| category), text));
    }
    link_by_title(&mut reading.notes);

    let positions: HashMap<String, usize> =
        reading.notes.iter().map(|note| note.file.clone()).zip(0..).collect();
    for path in files.keys().filter(|path| file_name(path) == PROMOTIONS) {
        let work_item = path.strip_suffix(PROMOTIONS).unwrap_or_default();
        let claims = rows(files, &format!("{work_item}{CLAIMS}"), &mut reading);
        add_rows(files, path, &positions, &mut reading, |note, row| {
            add_promotion(note, row, &claims)
        });
    }
    add_rows(files, LEDGER, &positions, &mut reading, add_ledger_row);
    reading
}

fn link_by_title(notes: &mut [Note]) {
    let titles: HashMap<String, String> =
        notes.iter().map(|note| (linked_page(&note.file).to_owned(), note.title.clone())).collect();
    for note in notes {
        note.body = relink(&note.body, |target| {
            let page = linked_page(target.strip_prefix("knowledge:")?);
            titles.get(page).map(|title| format!("[[{title}]]"))
        });
    }
}

/// Adds each row of a file to the note that it is about. `positions` finds a note by its file.
fn add_rows(
    files: &Files,
    path: &str,
    positions: &HashMap<String, usize>,
    reading: &mut Reading,
    add: impl Fn(&mut Note, &Value),
) {
    for (line, row) in rows(files, path, reading) {
        match text(&row, "entry_path").and_then(|entry| positions.get(&entry)) {
            Some(at) => add(&mut reading.notes[*at], &row),
            None => reading
                .notices
                .push(format!("skipped {path}:{line}: its entry is not in the store")),
        }
    }
}

fn rows(files: &Files, path: &str, reading: &mut Reading) -> Vec<(usize, Value)> {
    let lines = files.get(path).into_iter().flat_map(|text| (1..).zip(text.lines()));
    let mut rows = Vec::new();
    for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        match serde_json::from_str(line) {
            Ok(row @ Value::Object(_)) => rows.push((number, row)),
            _ => reading.notices.push(format!("skipped {path}:{number}: it is not a JSON object")),
        }
    }
    rows
}

fn text(row: &Value, name: &str) -> Option<String> {
    row[name].as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned)
}

fn anchor(row: &Value) -> Option<Anchor> {
    let range = text(row, "line_range").unwrap_or_default();
    let (start, end) = range.split_once('-').unwrap_or((&range, &range));
    Some(Anchor {
        path: text(row, "file")?,
        start: start.trim().parse().ok(),
        end: end.trim().parse().ok(),
        snippet: Some(text(row, "exact_snippet")?.trim_end_matches('\n').to_owned()),
        ..Anchor::default()
    })
}

fn add_support(note: &mut Note, row: &Value) {
    note.falsifier = note.falsifier.take().or(text(row, "falsifier"));
    if let Some(anchor) = anchor(row).filter(|anchor| !note.evidence.contains(anchor)) {
        note.evidence.retain(|other| other.snippet.is_some() || other.path != anchor.path);
        note.evidence.push(anchor);
    }
}

fn add_promotion(note: &mut Note, row: &Value, claims: &[(usize, Value)]) {
    add_support(note, row);
    note.scale = note.scale.or(text(row, "scale").as_deref().and_then(scale));
    let sources = row["source_artifact_ids"].as_array().map_or(&[][..], Vec::as_slice);
    for (_, claim) in claims {
        let id = &claim["claim_id"];
        if id.is_string() && (*id == row["claim_id"] || sources.contains(id)) {
            add_support(note, claim);
            note.credit.commit = note.credit.commit.take().or(text(claim, "captured_at_sha"));
        }
    }
}

fn add_ledger_row(note: &mut Note, row: &Value) {
    let payload = &row["payload"];
    let event = text(row, "event").unwrap_or_default();
    let verdict = match event.as_str() {
        "consumption-verification" => payload["disposition"].as_str(),
        "trust-confirmation" => payload["verdict"].as_str(),
        _ => None,
    };
    let kind = match verdict {
        Some("held") => Kind::Held,
        Some("contradicted") => Kind::Contradicted,
        _ => Kind::Commented,
    };
    // Only a held snippet supports the entry, and one is enough: each further one is another way to
    // go stale.
    if kind == Kind::Held && note.evidence.iter().all(|anchor| anchor.snippet.is_none()) {
        add_support(note, payload);
    }
    let mut details = payload.clone();
    if let Some(fields) = details.as_object_mut() {
        // A snippet is stored only as evidence, which is checked against ignored files.
        fields.shift_remove("exact_snippet");
    }
    let source = text(row, "source");
    let id = text(row, "event_id").unwrap_or_default();
    let session = text(payload, "work_item")
        .map(|item| format!("{item}/{}", source.as_deref().unwrap_or("unknown")));
    note.remarks.push(Remark {
        kind,
        text: format!("{event} {id}: {details}"),
        credit: Credit {
            session: session.or(source.clone()),
            agent: source,
            // A row is worth keeping without its time.
            time: text(row, "observed_at").and_then(|time| dates::to_stored(&time).ok()),
            ..Credit::default()
        },
        version: anchor(payload)
            .and_then(|anchor| anchor.snippet)
            .map(|snippet| short_hash(snippet, VERSION_DIGITS)),
    });
}
