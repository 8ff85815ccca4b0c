//! One entry of the store: a Markdown page, with its settings in a comment at the end.

use serde_json::Value;

use crate::model::{Anchor, Kind, Scale};
use crate::ops::import::formats::markdown::title_and_body;
use crate::ops::import::formats::{Credit, Note, Remark, Status};
use crate::support::dates;
use crate::support::markdown::FencedBlocks;
use crate::support::text::file_name;

/// A comment with one of these settings is a footer.
const TELLING_SETTINGS: [&str; 4] = ["learned", "confidence", "status", "source"];

pub fn read(path: &str, category: &str, text: &str) -> Note {
    let (text, footer) = split_footer(text);
    let (title, body) = title_and_body(path, &text);
    let credit = footer.credit();
    let comments = footer.as_comments().into_iter();
    let status = if is_earlier_version(path) {
        Status::Ended(Kind::Superseded, "superseded".into())
    } else {
        footer.status()
    };
    Note {
        file: path.to_owned(),
        title,
        category: category.to_owned(),
        body: body.to_owned(),
        status,
        scale: footer.get("scale").and_then(scale),
        evidence: footer.related_files(),
        remarks: comments.map(|text| Remark::comment(text, credit.clone())).collect(),
        credit,
        ..Note::default()
    }
}

/// The first of the words that names a scale.
pub fn scale(words: &str) -> Option<Scale> {
    words
        .split(',')
        .find_map(|word| Scale::ALL.into_iter().find(|scale| scale.to_string() == word.trim()))
}

fn is_earlier_version(path: &str) -> bool {
    file_name(path)
        .rsplit_once("-superseded-")
        .is_some_and(|(_, date)| date.starts_with(|c: char| c.is_ascii_digit()))
}

/// The entry without its footer, and the footer.
fn split_footer(text: &str) -> (String, Footer) {
    let fences = FencedBlocks::of(text);
    let mut lines: Vec<&str> = text.trim_end().lines().collect();
    for at in (0..lines.len()).rev() {
        // The last line is the footer even after a fence that is never closed.
        let is_example = fences.contains(at + 1) && at + 1 < lines.len();
        if !is_example && let Some(footer) = Footer::parse(lines[at]) {
            lines.remove(at);
            return (lines.join("\n"), footer);
        }
    }
    (lines.join("\n"), Footer::default())
}

#[derive(Default)]
struct Footer {
    settings: Vec<(String, Value)>,
}

impl Footer {
    /// Reads `<!-- key: value | key: value -->`.
    fn parse(line: &str) -> Option<Self> {
        let mut rest = line.trim().strip_prefix("<!--")?.strip_suffix("-->")?;
        let mut settings = Vec::new();
        while let Some((name, after)) = rest.split_once(':') {
            let (value, after_value) = split_value(after.trim_start());
            settings.push((name.trim().to_owned(), value));
            rest = after_value.trim_start_matches([' ', '|']);
        }
        let is_footer = settings.iter().any(|(name, _)| TELLING_SETTINGS.contains(&name.as_str()));
        if is_footer { Some(Self { settings }) } else { None }
    }

    fn get(&self, wanted: &str) -> Option<&str> {
        let (_, value) = self.settings.iter().find(|(name, _)| name == wanted)?;
        value.as_str().filter(|text| !matches!(*text, "" | "null"))
    }

    fn credit(&self) -> Credit {
        let agent = self.get("producer_role").or(self.get("capturer_role")).or(self.get("source"));
        Credit {
            agent: agent.map(str::to_owned),
            session: self.get("work_item").map(str::to_owned),
            // A date that cannot be read is still kept in a comment.
            time: self.get("learned").and_then(|date| dates::to_stored(date).ok()),
            branch: self.get("captured_at_branch").map(str::to_owned),
            commit: self.get("captured_at_sha").map(str::to_owned),
            author: None,
        }
    }

    fn status(&self) -> Status {
        match self.get("status") {
            Some(word @ "superseded") => return Status::Ended(Kind::Superseded, word.into()),
            Some(word @ ("historical" | "resolved" | "retired" | "expired")) => {
                return Status::Ended(Kind::Retracted, word.into());
            }
            _ => {}
        }
        let is_doubtful = matches!(self.get("kind"), Some("hypothesis" | "question"))
            || matches!(self.get("confidence"), Some("low" | "unaudited"));
        match self.get("kind_status") {
            Some(word @ ("refuted" | "dissolved")) => Status::Ended(Kind::Retracted, word.into()),
            Some("supported" | "answered") => Status::Current,
            _ if is_doubtful => Status::Unproven,
            _ => Status::Current,
        }
    }

    fn related_files(&self) -> Vec<Anchor> {
        let paths = self.get("related_files").unwrap_or_default().split(',').map(str::trim);
        paths
            .filter(|path| !path.is_empty())
            .map(|path| Anchor { path: path.to_owned(), ..Anchor::default() })
            .collect()
    }

    /// Every setting is kept, since most have no field of their own. The plain ones share the first
    /// comment, and each element of a list has its own.
    fn as_comments(&self) -> Vec<String> {
        let mut plain = Vec::new();
        let mut comments = Vec::new();
        for (name, value) in &self.settings {
            if let Value::Array(elements) = value {
                comments.extend(elements.iter().map(|element| format!("{name}: {element}")));
            } else if let Some(text) = self.get(name) {
                plain.push(format!("{name}: {text}"));
            }
        }
        if !plain.is_empty() {
            comments.insert(0, plain.join(" | "));
        }
        comments
    }
}

/// The value that the text starts with, and the rest. A JSON array may hold the separator, so it is
/// tried first.
fn split_value(text: &str) -> (Value, &str) {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<Vec<Value>>();
    if let Some(Ok(elements)) = stream.next() {
        return (Value::Array(elements), &text[stream.byte_offset()..]);
    }
    let (value, rest) = text.split_at(text.find('|').unwrap_or(text.len()));
    (value.trim().into(), rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_footer_in_an_example_is_text() {
        let example = "```\n<!-- status: retired -->\n```";
        let note = read("gotchas/a.md", "gotcha", example);
        assert_eq!(note.body, example);
        assert!(matches!(note.status, Status::Current));

        let unclosed = read("gotchas/a.md", "gotcha", "```\nmake\n<!-- status: retired -->\n");
        assert!(matches!(unclosed.status, Status::Ended(Kind::Retracted, _)));
    }
}
