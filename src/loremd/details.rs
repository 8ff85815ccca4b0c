//! What an entry says besides its text. A reviewer sees all that agents get, in a list below the
//! text. A comment after that holds what only a program needs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::cite::Cite;
use super::escape::{self, TextStart};
use super::syntax::{after_bullet, indent, is_blank};
use crate::model::canonical;

const WHEN: &str = "When";
const ON: &str = "On";
const CITES: &str = "Cites";
const APPLIES_TO: &str = "Applies to";
const FROM: &str = "From";
const UNTIL: &str = "Until";
const WRONG_IF: &str = "Wrong if";
const CHECK: &str = "Check";
const LABELS: [&str; 8] = [WHEN, ON, CITES, APPLIES_TO, FROM, UNTIL, WRONG_IF, CHECK];
/// Their values stand in code spans.
const CODE_LABELS: [&str; 4] = [ON, CITES, APPLIES_TO, CHECK];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Details {
    pub when: Option<String>,
    /// The triggers, one on each line.
    pub on: Option<String>,
    pub cites: Vec<Cite>,
    pub scope: Vec<String>,
    pub valid_from: Option<String>,
    pub until: Option<String>,
    pub falsifier: Option<String>,
    pub test: Option<String>,
    pub origin: Origin,
}

/// The comment, without the hashes of what is cited.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The start of the note's id as it was written. A hand's edit leaves it as it is. It also
    /// gives each entry a last line of its own, which a merge by lines cannot take for another's.
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Comment {
    #[serde(flatten)]
    origin: Origin,
    /// By what is cited.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    hashes: BTreeMap<String, String>,
    /// Where the other tool keeps the file, it would drop a list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    list: Vec<(String, String)>,
}

impl Details {
    fn list(&self) -> Vec<(&'static str, &str)> {
        let mut list = Vec::from_iter(self.when.as_deref().map(|when| (WHEN, when)));
        list.extend(self.on.iter().flat_map(|on| on.lines()).map(|trigger| (ON, trigger)));
        list.extend(self.cites.iter().map(|cite| (CITES, cite.place.as_str())));
        list.extend(self.scope.iter().map(|pattern| (APPLIES_TO, pattern.as_str())));
        let rest = [
            (FROM, &self.valid_from),
            (UNTIL, &self.until),
            (WRONG_IF, &self.falsifier),
            (CHECK, &self.test),
        ];
        list.extend(rest.into_iter().filter_map(|(label, value)| Some((label, value.as_deref()?))));
        list
    }

    fn add(&mut self, label: &str, value: String) {
        if value.is_empty() {
            return;
        }
        match label {
            WHEN => self.when = Some(value),
            ON => match &mut self.on {
                Some(earlier) => earlier.extend(["\n", &value]),
                None => self.on = Some(value),
            },
            CITES => self.cites.push(Cite { place: value, hashes: None }),
            APPLIES_TO => self.scope.push(value),
            FROM => self.valid_from = Some(value),
            UNTIL => self.until = Some(value),
            WRONG_IF => self.falsifier = Some(value),
            CHECK => self.test = Some(value),
            _ => {}
        }
    }

    /// Whether there is anything to say but the id.
    pub(super) fn is_empty(&self) -> bool {
        let origin = Origin { id: self.origin.id.clone(), ..Origin::default() };
        *self == Self { origin, ..Self::default() }
    }

    /// The lines that follow the text, each with a line feed before it.
    pub(super) fn to_list(&self) -> String {
        let line = |(label, value)| format!("\n  * _{label}:_ {}", spelled(label, value));
        self.list().into_iter().map(line).collect()
    }

    pub(super) fn to_comment(&self, with_list: bool) -> String {
        let hashes =
            self.cites.iter().filter_map(|cite| Some((cite.place.clone(), cite.hashes.clone()?)));
        let mut comment =
            Comment { origin: self.origin.clone(), hashes: hashes.collect(), list: Vec::new() };
        if with_list {
            let owned = |(label, value): (&str, &str)| (label.to_owned(), value.to_owned());
            comment.list = self.list().into_iter().map(owned).collect();
        }
        // Texts and lists always serialize.
        let json = serde_json::to_string(&comment).unwrap_or_default();
        let mut text = String::from("<!-- git-lore: ");
        for c in json.chars() {
            // Nothing in it can then end the comment, act on a terminal or hide.
            if matches!(c, '<' | '>') || !(c.is_ascii_graphic() || c == ' ') {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    text += &format!("\\u{unit:04x}");
                }
            } else {
                text.push(c);
            }
        }
        text + " -->"
    }

    /// Takes in the comment below the entry. Returns whether it could be read.
    pub(super) fn read_comment(&mut self, json: &str) -> bool {
        let Ok(comment) = serde_json::from_str::<Comment>(json) else { return false };
        for (label, value) in comment.list {
            self.add(&label, value);
        }
        for cite in &mut self.cites {
            cite.hashes = comment.hashes.get(&cite.place).cloned();
        }
        self.origin = comment.origin;
        true
    }

    /// Takes the list off the end of the lines below a bullet, which have lost their indentation.
    pub(super) fn split_off(lines: &mut Vec<&str>) -> Self {
        let mut start = lines.len();
        for (at, line) in lines.iter().enumerate().rev() {
            let text = line.trim_matches(is_blank);
            let is_wrapped = indent(line) > 0 && after_bullet(text).is_none();
            if labelled(line).is_some() {
                start = at;
            } else if !text.is_empty() && !is_wrapped {
                break;
            }
        }
        let mut items: Vec<(&str, String)> = Vec::new();
        for line in lines.split_off(start) {
            match (labelled(line), items.last_mut()) {
                (Some((label, value)), _) => items.push((label, value.to_owned())),
                (None, Some((_, value))) => value.extend([" ", line.trim_matches(is_blank)]),
                (None, None) => {}
            }
        }
        let mut details = Self::default();
        for (label, value) in items {
            details.add(label, meant(label, value.trim_matches(is_blank)));
        }
        details
    }
}

/// The label and the rest of a line such as `* _When:_ the tests hang`, in any style of emphasis.
pub(super) fn labelled(line: &str) -> Option<(&'static str, &str)> {
    if indent(line) > 3 {
        return None;
    }
    let content = after_bullet(line.trim_start_matches(is_blank))?;
    let mark = content.chars().next().filter(|c| matches!(c, '_' | '*'))?;
    let (label, value) = content[1..].split_once(':')?;
    let label = LABELS.into_iter().find(|known| *known == label)?;
    Some((label, value.strip_prefix(mark)?))
}

/// The most readable spelling that reads back as the value.
fn spelled(label: &str, value: &str) -> String {
    let readable = if CODE_LABELS.contains(&label) {
        format!("`{value}`")
    } else {
        escape::natural(value, TextStart::MidLine, &[])
    };
    if escape::is_harmless(value) && !value.contains('\n') && meant(label, &readable) == value {
        return readable;
    }
    escape::plain(value)
}

fn meant(label: &str, markdown: &str) -> String {
    let in_code_span = markdown.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    match in_code_span {
        Some(code) if CODE_LABELS.contains(&label) && !code.contains('`') => canonical(code),
        _ => canonical(&escape::decode(markdown, TextStart::MidLine)),
    }
}
