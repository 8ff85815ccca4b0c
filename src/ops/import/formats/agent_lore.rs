//! An agent-lore knowledge base: free Markdown pages, with talk pages beside them.

use std::collections::HashMap;

use super::markdown::{linked_page, relink, title_and_body};
use super::{Credit, Files, Note, Reading, Remark};
use crate::support::dates;
use crate::support::front_matter::FrontMatter;
use crate::support::markdown::FencedBlocks;

const CATEGORY: &str = "note";
const TALK_SUFFIX: &str = ".talk.md";
/// These pages name hosts and command lines, so they are never read.
pub const SESSIONS: &str = "sessions/";

pub fn read(files: &Files, is_wanted: impl Fn(&str) -> bool) -> Reading {
    let without_front_matter = |(path, text): (&String, &String)| {
        let mut lines: Vec<&str> = text.lines().collect();
        FrontMatter::take(&mut lines);
        (path.clone(), lines.join("\n"))
    };
    let files: &Files = &files.iter().map(without_front_matter).collect();
    let pages =
        || files.iter().filter(|(path, _)| *path != "README.md" && !path.ends_with(TALK_SUFFIX));
    let titles: HashMap<&str, String> =
        pages().map(|(path, text)| (linked_page(path), title_and_body(path, text).0)).collect();
    let with_links = |text: &str| {
        relink(text, |target| match linked_page(target).strip_prefix(SESSIONS) {
            Some(session) => Some(format!("session {session}")),
            None => titles.get(linked_page(target)).map(|title| format!("[[{title}]]")),
        })
    };
    let mut reading = Reading::default();
    for (path, text) in pages().filter(|(path, _)| is_wanted(path)) {
        let (title, body) = title_and_body(path, text);
        let talk_page = files.get(&format!("{}{TALK_SUFFIX}", path.trim_end_matches(".md")));
        let mut remarks = talk_page.map(|text| talk(text)).unwrap_or_default();
        for remark in &mut remarks {
            remark.text = with_links(&remark.text);
        }
        reading.notes.push(Note {
            file: path.clone(),
            title,
            category: CATEGORY.into(),
            body: with_links(body),
            remarks,
            ..Note::default()
        });
    }
    for path in files.keys().filter(|path| is_wanted(path)) {
        if path.strip_suffix(TALK_SUFFIX).is_some_and(|topic| !titles.contains_key(topic)) {
            reading.notices.push(format!("skipped {path}: the page that it discusses is missing"));
        }
    }
    reading
}

fn talk(text: &str) -> Vec<Remark> {
    let fences = FencedBlocks::of(text);
    let mut remarks = Vec::new();
    let mut current = Remark::comment(String::new(), Credit::default());
    for (number, line) in (1..).zip(text.lines()) {
        if !fences.contains(number)
            && let Some(credit) = signature(line)
        {
            remarks.push(current);
            current = Remark::comment(String::new(), credit);
            continue;
        }
        let is_title =
            remarks.is_empty() && current.text.trim().is_empty() && line.starts_with("# ");
        if !is_title {
            current.text.extend([line, "\n"]);
        }
    }
    remarks.push(current);
    remarks.retain(|remark| !remark.text.trim().is_empty());
    remarks
}

/// Reads `## TIME — [[sessions/NAME]]`.
fn signature(line: &str) -> Option<Credit> {
    let (time, who) = line.strip_prefix("## ")?.split_once('—')?;
    let session = who.trim().trim_matches(['[', ']']).trim_start_matches(SESSIONS);
    Some(Credit {
        time: Some(dates::to_stored(time).ok()?),
        session: Some(session.to_owned()),
        ..Credit::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_in_an_example_starts_no_remark() {
        let said = "Sign so:\n~~~\n## 2025-03-02 — [[sessions/b]]\n~~~\n";
        let remarks = talk(&format!("# Talk\n## 2025-03-01 — [[sessions/a]]\n{said}"));
        let [remark] = &remarks[..] else { panic!("{remarks:?}") };
        assert_eq!(remark.text, said);
        assert_eq!(remark.credit.session.as_deref(), Some("a"));
    }
}
