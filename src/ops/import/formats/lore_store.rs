//! The knowledge store of anticorrelator/lore: Markdown entries, work items' claims and a trust
//! ledger.

use std::collections::HashMap;

use serde_json::Value;

use super::markdown::{linked_page, relink, title_and_body};
use super::{Credit, Files, Note, Reading, Remark, Status, file_name};
use crate::model::{Anchor, Kind, Scale};
use crate::support::dates;
use crate::support::markdown::FencedBlocks;

pub const MANIFEST: &str = "_manifest.json";
pub const FORMAT_VERSION: u64 = 2;
const LEDGER: &str = "_trust/trust-events.jsonl";
const CLAIMS: &str = "task-claims.jsonl";
const PROMOTIONS: &str = "promoted-commons.jsonl";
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
        reading.notes.push(entry(path, usual.map_or(folder, |(_, category)| category), text));
    }
    let titles: HashMap<String, String> = reading
        .notes
        .iter()
        .map(|note| (linked_page(&note.file).to_owned(), note.title.clone()))
        .collect();
    for note in &mut reading.notes {
        note.body = relink(&note.body, |target| {
            titles
                .get(linked_page(target.strip_prefix("knowledge:")?))
                .map(|title| format!("[[{title}]]"))
        });
    }

    let positions: HashMap<String, usize> =
        reading.notes.iter().map(|note| note.file.clone()).zip(0..).collect();
    let promotions = files.keys().filter(|path| file_name(path) == PROMOTIONS);
    for path in promotions.map(String::as_str).chain([LEDGER]) {
        let claims = path
            .strip_suffix(PROMOTIONS)
            .map(|item| rows(files, &format!("{item}{CLAIMS}"), &mut reading));
        for (line, row) in rows(files, path, &mut reading) {
            match (text(&row, "entry_path").and_then(|entry| positions.get(&entry)), &claims) {
                (Some(at), Some(claims)) => add_promotion(&mut reading.notes[*at], &row, claims),
                (Some(at), None) => add_ledger_row(&mut reading.notes[*at], &row),
                (None, _) => reading
                    .notices
                    .push(format!("skipped {path}:{line}: its entry is not in the store")),
            }
        }
    }
    reading
}

fn entry(path: &str, category: &str, text: &str) -> Note {
    let (text, settings) = split_footer(text);
    let get = |wanted: &str| {
        let value = settings.iter().find(|(name, _)| name == wanted)?.1.as_str()?;
        (!matches!(value, "" | "null")).then_some(value)
    };
    let (title, body) = title_and_body(path, &text);
    let credit = Credit {
        agent: get("producer_role").or(get("capturer_role")).or(get("source")).map(str::to_owned),
        session: get("work_item").map(str::to_owned),
        // A date that cannot be read is still kept in a comment.
        time: get("learned").and_then(|date| dates::to_stored(date).ok()),
        branch: get("captured_at_branch").map(str::to_owned),
        commit: get("captured_at_sha").map(str::to_owned),
        author: None,
    };
    let is_earlier_version = file_name(path)
        .rsplit_once("-superseded-")
        .is_some_and(|(_, date)| date.starts_with(|c: char| c.is_ascii_digit()));
    let status = match (get("status"), get("kind"), get("kind_status")) {
        _ if is_earlier_version => Status::Ended(Kind::Superseded, "superseded".into()),
        (Some(word @ "superseded"), ..) => Status::Ended(Kind::Superseded, word.into()),
        (Some(word @ ("historical" | "resolved" | "retired" | "expired")), ..)
        | (.., Some(word @ ("refuted" | "dissolved"))) => {
            Status::Ended(Kind::Retracted, word.into())
        }
        (.., Some("supported" | "answered")) => Status::Current,
        (_, Some("hypothesis" | "question"), _) => Status::Unproven,
        _ if matches!(get("confidence"), Some("low" | "unaudited")) => Status::Unproven,
        _ => Status::Current,
    };

    // Every setting is kept as a comment, since most have no field of their own.
    let (mut scalars, mut remarks) = (Vec::new(), Vec::new());
    for (name, value) in &settings {
        match value {
            Value::Array(items) => {
                remarks.extend(items.iter().map(|item| format!("{name}: {item}")))
            }
            _ => scalars.extend(get(name).map(|value| format!("{name}: {value}"))),
        }
    }
    remarks.splice(..0, (!scalars.is_empty()).then(|| scalars.join(" | ")));
    let related = get("related_files")
        .unwrap_or_default()
        .split(',')
        .map(str::trim)
        .filter(|path| !path.is_empty());
    Note {
        file: path.to_owned(),
        title,
        category: category.to_owned(),
        body: body.to_owned(),
        status,
        scale: get("scale").and_then(scale),
        evidence: related
            .map(|path| Anchor { path: path.to_owned(), ..Anchor::default() })
            .collect(),
        remarks: remarks.into_iter().map(|text| Remark::comment(text, credit.clone())).collect(),
        credit,
        ..Note::default()
    }
}

/// The entry without its footer, and the footer's settings.
fn split_footer(text: &str) -> (String, Vec<(String, Value)>) {
    let fences = FencedBlocks::of(text);
    let mut lines: Vec<&str> = text.trim_end().lines().collect();
    for at in (0..lines.len()).rev() {
        // The last line is the footer even after a fence that is never closed.
        let is_example = fences.contains(at + 1) && at + 1 < lines.len();
        if !is_example && let Some(settings) = footer(lines[at]) {
            lines.remove(at);
            return (lines.join("\n"), settings);
        }
    }
    (lines.join("\n"), Vec::new())
}

fn footer(line: &str) -> Option<Vec<(String, Value)>> {
    const TELLING: [&str; 4] = ["learned", "confidence", "status", "source"];
    let comment = line.trim().strip_prefix("<!--")?.strip_suffix("-->")?;
    let settings = settings(comment);
    let is_footer = settings.iter().any(|(name, _)| TELLING.contains(&name.as_str()));
    if is_footer { Some(settings) } else { None }
}

/// Reads `key: value | key: value`. A JSON array may hold the separator, so it is decoded first.
fn settings(mut rest: &str) -> Vec<(String, Value)> {
    let mut settings = Vec::new();
    while let Some((name, after)) = rest.split_once(':') {
        let after = after.trim_start();
        let mut stream = serde_json::Deserializer::from_str(after).into_iter::<Vec<Value>>();
        let (value, length) = match stream.next() {
            Some(Ok(items)) => (Value::Array(items), stream.byte_offset()),
            _ => {
                let length = after.find('|').unwrap_or(after.len());
                (after[..length].trim().into(), length)
            }
        };
        settings.push((name.trim().to_owned(), value));
        rest = after[length..].trim_start_matches([' ', '|']);
    }
    settings
}

fn scale(words: &str) -> Option<Scale> {
    words
        .split(',')
        .find_map(|word| Scale::ALL.into_iter().find(|scale| scale.to_string() == word.trim()))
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
    let (source, id) = (text(row, "source"), text(row, "event_id").unwrap_or_default());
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
            .map(|snippet| blake3::hash(snippet.as_bytes()).to_hex()[..16].to_owned()),
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_footer_in_an_example_is_text() {
        let example = "```\n<!-- status: retired -->\n```";
        let note = entry("gotchas/a.md", "gotcha", example);
        assert_eq!(note.body, example);
        assert!(matches!(note.status, Status::Current));

        let unclosed = entry("gotchas/a.md", "gotcha", "```\nmake\n<!-- status: retired -->\n");
        assert!(matches!(unclosed.status, Status::Ended(Kind::Retracted, _)));
    }
}
