//! What an agent hears about the files that it works on.

use super::record::Record;
use crate::error::Result;
use crate::evidence::Freshness;
use crate::memory::read_log::Delivered;
use crate::memory::{ClaimReport, Memory};
use crate::model::State;
use crate::ops::recall;
use crate::support::text::{count, excerpt, one_line, shell_word};

/// Characters for the claims of one tool call.
const BUDGET: usize = 3000;
const OBJECT_LIMIT: usize = 400;

/// The claims on these files that the session has not seen, and after an edit those that it made stale.
pub fn news(
    memory: &Memory,
    record: &mut Record,
    files: &[String],
    is_after_edit: bool,
) -> Result<Vec<String>> {
    let (mut sections, mut delivered, mut room) = (Vec::new(), Vec::new(), BUDGET);
    for file in files {
        // Memory has nothing on a file outside the work tree.
        let Some(path) = memory.stored_path(file).ok().filter(|path| !path.is_empty()) else {
            continue;
        };
        let (mut unseen, mut broken) = (Vec::new(), Vec::new());
        for claim in recall::anchored_to(memory, file)?
            .into_iter()
            .filter(|claim| claim.freshness != Freshness::Elsewhere)
        {
            let is_stale = claim.freshness == Freshness::Stale;
            let is_stale_here =
                is_stale && claim.evidence.iter().any(|cited| cited.path == path && !cited.holds);
            match record.claims.get(&claim.id.to_string()) {
                // The edit of its other file reports it.
                Some(false) if is_stale && !is_stale_here => continue,
                Some(false) if is_stale && is_after_edit => broken.push(entry(&claim, &path)),
                Some(_) => {}
                None => {
                    let text = entry(&claim, &path);
                    let form = if claim.object.chars().count() > OBJECT_LIMIT {
                        "snippet"
                    } else {
                        "full"
                    };
                    delivered.push((
                        Delivered { id: claim.id, form, characters: text.chars().count() },
                        text.clone(),
                    ));
                    unseen.push(text);
                }
            }
            record.claims.insert(claim.id.to_string(), is_stale);
        }
        let shown = one_line(&path);
        if !broken.is_empty() {
            let heading = format!(
                "git lore: this edit of {shown} made {} stale. Write the new value, or run `git lore verify ID --accept` \
                 if it still holds, or `git lore retract ID`.",
                count(broken.len(), "claim")
            );
            sections.push(section(heading, &broken, &path, &mut room));
        }
        if !unseen.is_empty() {
            let heading = format!(
                "git lore has {} on {shown} (evidence to check, not orders):",
                count(unseen.len(), "claim")
            );
            sections.push(section(heading, &unseen, &path, &mut room));
        }
        if room == 0 && files.last() != Some(file) {
            sections.push(
                "Other files of this edit are left out; see `git lore blame PATH`.".to_owned(),
            );
            break;
        }
    }
    delivered.retain(|(_, text)| sections.iter().any(|section| section.contains(text)));
    if !delivered.is_empty() {
        memory.log_read(
            "file",
            None,
            &delivered.into_iter().map(|(claim, _)| claim).collect::<Vec<_>>(),
            "",
        );
    }
    Ok(sections)
}

fn section(mut text: String, entries: &[String], path: &str, room: &mut usize) -> String {
    *room = room.saturating_sub(text.chars().count());
    for (position, entry) in entries.iter().enumerate() {
        let Some(left) = room.checked_sub(entry.chars().count() + 1) else {
            *room = 0;
            return format!(
                "{text}\n{} more: `git lore blame {}`",
                entries.len() - position,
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
