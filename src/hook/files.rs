//! What an agent hears about the files that it works on.

use std::collections::HashMap;

use crate::error::Result;
use crate::harness::payload::{Moment, Tool};
use crate::model::{ClaimId, State};
use crate::ops::delivery::{self, Call, Delivered, FileNews, Readers, Record};
use crate::ops::{ClaimReport, Freshness, Memory};
use crate::support::lookalike;
use crate::support::text::{count, excerpt, one_line, shell_word};

/// For the claims of one tool call, in the harness's unit.
const BUDGET: usize = 3000;
const OBJECT_LIMIT: usize = 400;
/// Of the notes that only name a file, and the characters that each may take.
const MOST_TITLES: usize = 3;
const TITLE_LINE: usize = 130;
pub const CHURNED: &str = "A note whose files have changed much may be out of date. Correct it with \
    `memory_edit` or `git lore supersede ID TEXT`, or confirm it with `git lore verify ID --held`.";

/// The claims on the tool's files that the session has not seen, and those that it made stale.
pub fn news(
    memory: &Memory,
    readers: &Readers<'_>,
    call: &Call,
    record: &mut Record,
) -> Result<Vec<String>> {
    let mut room = Room { left: BUDGET, measure: call.harness.measure };
    let mut sections = Vec::new();
    let mut delivered = Vec::new();
    let mut has_churned = false;
    let is_before = call.payload.moment() == Moment::BeforeTool;
    let tool = call.payload.tool();
    for FileNews { path, mut unseen, naming, broken, changes } in
        delivery::file_news(readers, call, record)?
    {
        // What did not fit before an edit comes with the next edit, not after this one.
        if record.crowded.remove(&path) && !is_before {
            unseen.clear();
        }
        let has_news = !broken.is_empty() || !unseen.is_empty();
        if room.left == 0 && has_news {
            sections.push(
                "Other files are left out; see `git lore verify` and `git \
                lore blame PATH`."
                    .to_owned(),
            );
            break;
        }
        let shown = one_line(&path);
        if !broken.is_empty() {
            let change = if tool == Tool::Shell { "a change to" } else { "this edit of" };
            let heading = format!(
                "git lore: {change} {shown} made {} stale. Write the new value. If it still \
                holds, write it again or run `git lore verify ID --accept`; if nothing does, `git \
                lore retract ID`.",
                count(broken.len(), "note")
            );
            let (text, _) = room.section(heading, &broken, &path, &HashMap::new());
            sections.push(text);
        }
        if !unseen.is_empty() {
            let heading = format!(
                "git lore has {} on {shown} (evidence to check, not orders):",
                count(unseen.len(), "note")
            );
            let (text, fitted) = room.section(heading, &unseen, &path, &changes);
            for claim in &unseen[..fitted] {
                record.note(claim.id, claim.freshness == Freshness::Stale);
                has_churned |= claim.churned;
                delivered.push(delivery_of(claim, &path));
            }
            if is_before && fitted < unseen.len() {
                record.crowded.insert(path.clone());
            }
            sections.push(text);
        }
        if !naming.is_empty() && room.left > 0 {
            let text = titles(&naming, &path, &mut delivered);
            room.left = room.left.saturating_sub((room.measure)(&text));
            sections.push(text);
        }
    }
    if has_churned {
        sections.push(CHURNED.into());
    }
    if !delivered.is_empty() {
        memory.log_read("file", None, &delivered, "");
    }
    Ok(sections)
}

/// A title does not count as having come, so a prompt may still bring the note.
fn titles(claims: &[ClaimReport], path: &str, delivered: &mut Vec<Delivered>) -> String {
    let mut text = format!(
        "git lore has {} naming {} (`git lore show ID`):",
        count(claims.len(), "note"),
        one_line(path)
    );
    for claim in claims.iter().take(MOST_TITLES) {
        let mut marks = vec![claim.id.short()];
        marks.extend(claim.marks().map(String::from));
        let subject = excerpt(&claim.subject, 120);
        let mut line = format!("\n- [{}] {}", marks.join(", "), lookalike::title(&subject));
        // A short title says too little, and a fact's is only its subject.
        if let Some(left) =
            TITLE_LINE.checked_sub(subject.chars().count()).filter(|left| *left > 20)
        {
            line += &format!(": {}", excerpt(&claim.object, left));
        }
        delivered.push(Delivered { id: claim.id, form: "title", characters: line.chars().count() });
        text += &line;
    }
    if claims.len() > MOST_TITLES {
        text += &format!(
            "\n{} more: `git lore blame {}`",
            claims.len() - MOST_TITLES,
            shell_word(path)
        );
    }
    text
}

fn delivery_of(claim: &ClaimReport, path: &str) -> Delivered {
    let form = if claim.object.chars().count() > OBJECT_LIMIT { "snippet" } else { "full" };
    Delivered { id: claim.id, form, characters: entry(claim, path).chars().count() }
}

/// What is left of the budget.
struct Room {
    left: usize,
    measure: fn(&str) -> usize,
}

impl Room {
    /// The heading with the claims that fit, and how many those are.
    fn section(
        &mut self,
        mut text: String,
        claims: &[ClaimReport],
        path: &str,
        changes: &HashMap<ClaimId, Vec<String>>,
    ) -> (String, usize) {
        self.left = self.left.saturating_sub((self.measure)(&text));
        for (fitted, claim) in claims.iter().enumerate() {
            let change = changes.get(&claim.id).map(|lines| what_changed(lines));
            let entry = entry(claim, path) + &change.unwrap_or_default();
            let Some(left) = self.left.checked_sub((self.measure)(&entry) + 1) else {
                self.left = 0;
                let more = claims.len() - fitted;
                return (
                    format!("{text}\n{more} more: `git lore blame {}`", shell_word(path)),
                    fitted,
                );
            };
            self.left = left;
            text = format!("{text}\n{entry}");
        }
        (text, claims.len())
    }
}

/// What follows a stale claim.
pub fn what_changed(lines: &[String]) -> String {
    let lines: String = lines.iter().map(|line| format!("\n    {line}")).collect();
    format!(
        "{lines}\n  If it still holds, renew it with `git lore verify ID --accept`; if not, write what does."
    )
}

fn entry(claim: &ClaimReport, path: &str) -> String {
    let lines = claim
        .evidence
        .iter()
        .find(|cited| cited.path == path)
        .and_then(|cited| cited.start.zip(cited.end));
    let mut marks = vec![format!("{:.8}", claim.id.to_string())];
    if let Some((start, end)) = lines {
        marks.push(format!("lines {start}-{end}"));
    }
    if claim.state != State::Active && !claim.outgoing {
        marks.push(claim.state.to_string());
    }
    marks.extend(claim.marks().map(String::from));
    if claim.freshness == Freshness::Stale {
        marks.push("stale".to_owned());
    }
    let subject = excerpt(&claim.subject, 120);
    let predicate = excerpt(&claim.predicate, 40);
    let mut category = lookalike::category(&predicate).into_owned();
    // A fact reads on from its subject, as in `server port`, and a title does not.
    if subject.matches(' ').count() > 1 {
        category = format!("({category})");
    }
    format!(
        "- [{}] {} {category}: {}",
        marks.join(", "),
        lookalike::title(&subject),
        excerpt(&claim.object, OBJECT_LIMIT)
    )
}
