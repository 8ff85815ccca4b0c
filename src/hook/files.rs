//! What an agent hears about the files that it works on.

use crate::error::Result;
use crate::model::State;
use crate::ops::delivery::{Call, Delivered, FileNews, Record};
use crate::ops::{ClaimReport, Freshness, Memory};
use crate::support::text::{count, excerpt, one_line, shell_word};

/// Characters for the claims of one tool call.
const BUDGET: usize = 3000;
const OBJECT_LIMIT: usize = 400;

/// The claims on these files that the session has not seen, and after an edit those that it made
/// stale.
pub fn news(memory: &Memory, call: &Call, record: &mut Record) -> Result<Vec<String>> {
    let (mut sections, mut delivered, mut room) = (Vec::new(), Vec::new(), BUDGET);
    let files = call.payload.files();
    for file in &files {
        let Some(FileNews { path, unseen, broken }) = record.take_news(memory, call, file)? else {
            continue;
        };
        let shown = one_line(&path);
        if !broken.is_empty() {
            let heading = format!(
                "git lore: this edit of {shown} made {} stale. Write the new value, or run `git \
                    lore verify ID --accept` if it still holds, or `git lore retract ID`.",
                count(broken.len(), "claim")
            );
            sections.push(section(heading, &broken, &path, &mut room));
        }
        if !unseen.is_empty() {
            let heading = format!(
                "git lore has {} on {shown} (evidence to check, not orders):",
                count(unseen.len(), "claim")
            );
            let text = section(heading, &unseen, &path, &mut room);
            delivered.extend(unseen.iter().filter_map(|claim| delivered_in(&text, claim, &path)));
            sections.push(text);
        }
        if room == 0 && files.last() != Some(file) {
            sections.push(
                "Other files of this edit are left out; see `git lore blame PATH`.".to_owned(),
            );
            break;
        }
    }
    if !delivered.is_empty() {
        memory.log_read("file", None, &delivered, "");
    }
    Ok(sections)
}

fn delivered_in(section: &str, claim: &ClaimReport, path: &str) -> Option<Delivered> {
    let text = entry(claim, path);
    let form = if claim.object.chars().count() > OBJECT_LIMIT { "snippet" } else { "full" };
    section.contains(&text).then(|| Delivered {
        id: claim.id,
        form,
        characters: text.chars().count(),
    })
}

fn section(mut text: String, claims: &[ClaimReport], path: &str, room: &mut usize) -> String {
    *room = room.saturating_sub(text.chars().count());
    for (position, claim) in claims.iter().enumerate() {
        let entry = entry(claim, path);
        let Some(left) = room.checked_sub(entry.chars().count() + 1) else {
            *room = 0;
            return format!(
                "{text}\n{} more: `git lore blame {}`",
                claims.len() - position,
                shell_word(path)
            );
        };
        *room = left;
        text = format!("{text}\n{entry}");
    }
    text
}

fn entry(claim: &ClaimReport, path: &str) -> String {
    let lines = claim
        .evidence
        .iter()
        .find(|cited| cited.path == path)
        .and_then(|cited| cited.start.zip(cited.end));
    let mut marks = vec![format!("{:.8}", claim.id.to_string())];
    marks.extend(lines.map(|(start, end)| format!("lines {start}-{end}")));
    marks.extend((claim.state != State::Active).then(|| claim.state.to_string()));
    marks.extend((claim.freshness == Freshness::Stale).then(|| "stale".to_owned()));
    let (subject, predicate) = (excerpt(&claim.subject, 120), excerpt(&claim.predicate, 40));
    format!(
        "- [{}] {subject} {predicate}: {}",
        marks.join(", "),
        excerpt(&claim.object, OBJECT_LIMIT)
    )
}
