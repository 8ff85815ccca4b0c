//! The job of turning what recurs into notes.

use std::collections::HashSet;

use serde_json::json;

use crate::code::anchors::AnchorKind;
use crate::error::Result;
use crate::memory::{Memory, Scope, purge};
use crate::model::ontology::WORK_PREFIX;
use crate::ops::jobs::Job;
use crate::ops::recall::search::{Request, search_quietly};
use crate::ops::usage::recurring::{Cluster, Kind, Sign};
use crate::search::index::Query;
use crate::support::text::{count, excerpt};

pub const PREFIX: &str = "job:recurring:";

const MOST_EXAMPLES: usize = 3;
/// Of a cluster's other wordings, which come without their setting.
const MOST_WORDINGS: usize = 4;
const NEAREST_NOTES: usize = 2;
const LEAST_FIT: f32 = 0.5;

/// A job for as many of the clusters as fit into the budget, and at least for the first.
pub fn job(memory: &Memory, clusters: &[&Cluster], budget: usize) -> Result<Job> {
    let mut ids = Vec::new();
    let mut evidence = String::new();
    let mut notes: Vec<String> = Vec::new();
    for (number, cluster) in (1..).zip(clusters) {
        let text = format!("\n### {number}. {}\n", described(cluster));
        let mut nearest = nearest_notes(memory, cluster)?;
        nearest.retain(|line| !notes.contains(line));
        let notes_size: usize = notes.iter().chain(&nearest).map(String::len).sum();
        if !ids.is_empty() && evidence.len() + text.len() + notes_size > budget {
            break;
        }
        ids.push(cluster.lead().id());
        evidence += &text;
        notes.extend(nearest);
    }
    let mut task = include_str!("recurring.md").to_owned();
    if !notes.is_empty() {
        task += &format!("\n## Notes that memory has\n\n{}\n", notes.join("\n"));
    }
    task += &format!("\n## What recurs\n{evidence}\n## End of the material");
    // A session may have been stored before the purge, or the purge made in another clone.
    let task = purge::secrets::known(memory)?.clear(&task).into_owned();
    let text = json!({"type": "string"});
    let texts = json!({"type": "array", "items": text});
    let note = json!({
        "subject": text, "predicate": text, "object": text, "files": texts, "on": texts,
        "when": text, "quote": text, "clusters": {"type": "array", "items": {"type": "integer"}},
        "replaces": text,
    });
    Ok(Job::new(format!("{PREFIX}{}", ids.join(",")), &task, "notes", note))
}

fn described(cluster: &Cluster) -> String {
    let what = if cluster.lead().kind == Kind::Failure { "An error" } else { "The user's words" };
    let times = count(cluster.signs.len(), "time");
    let mut lines = vec![format!("{what}, {times} in {}", count(cluster.sessions(), "session"))];
    let mut sessions = HashSet::new();
    let mut wordings = HashSet::new();
    let mut others = Vec::new();
    for sign in &cluster.signs {
        let is_new = wordings.insert(sign.text.to_lowercase());
        if sessions.len() < MOST_EXAMPLES && sessions.insert(sign.session) {
            lines.push(example(sign));
            if sessions.len() == 1 && !sign.setting.answer.is_empty() {
                lines.push(format!("  it answered: {}", sign.setting.answer));
            }
        } else if is_new && others.len() < MOST_WORDINGS {
            others.push(format!("- also: {}", excerpt(&sign.shown(), 160)));
        }
    }
    lines.extend(others);
    lines.join("\n")
}

fn example(sign: &Sign) -> String {
    let own = sign.shown();
    let setting = &sign.setting;
    let parts = match sign.kind {
        Kind::Failure if setting.before.is_empty() => vec![("the user pasted", &own)],
        Kind::Failure => vec![("the agent", &setting.before), ("it printed", &own)],
        Kind::Refusal if !setting.prompt.contains(&own) => vec![
            ("the user had asked", &setting.prompt),
            ("the agent", &setting.before),
            ("the user refused that", &own),
        ],
        _ if setting.prompt.contains(&own) => {
            vec![("the agent last", &setting.before), ("the user", &setting.prompt)]
        }
        _ => vec![("the agent last", &setting.before), ("the user", &own)],
    };
    let parts = parts.into_iter().chain([("then it", &setting.after)]);
    let lines =
        parts.filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("{label}: {text}"));
    format!("- {}", Vec::from_iter(lines).join("\n  "))
}

fn nearest_notes(memory: &Memory, cluster: &Cluster) -> Result<Vec<String>> {
    let scope = Scope { without_derived: true, ..Scope::everyone() };
    let request = Request { limit: NEAREST_NOTES, drafts: true, stale: true, ..Request::default() };
    let query = Query::of_words(&cluster.lead().text);
    let mut lines = Vec::new();
    for hit in search_quietly(memory, &scope, &request, &query)?.claims {
        let note = &hit.claim;
        let is_near = hit.score_parts.fit() >= LEAST_FIT || hit.is_strong(&query);
        if !is_near || note.global || note.subject.starts_with(WORK_PREFIX) {
            continue;
        }
        let cited = note.evidence.iter().filter(|place| place.kind != AnchorKind::Name);
        let places = cited.map(|place| &place.path);
        let moments = Vec::from_iter(note.on.iter().chain(places).map(String::as_str)).join(", ");
        let moments = if moments.is_empty() { "no moment".into() } else { excerpt(&moments, 160) };
        let subject = excerpt(&note.subject, 80);
        lines.push(format!(
            "- {}: {subject} ({moments}): {}",
            note.id.short(),
            excerpt(&note.object, 240)
        ));
    }
    Ok(lines)
}
