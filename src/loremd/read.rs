//! Reading entries out of a Markdown file.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::details::{self, Details};
use super::syntax::{
    after_bullet, category_of, closes, fence, heading, indent, is_blank, is_rule, title_and_body,
    unindent,
};
use super::{marker, padding, section};
use crate::error::{Error, Result};
use crate::model::{Claim, ClaimId};
use crate::support::text::decode;

pub const SIZE_LIMIT: usize = 64 << 20;
const LINE_LIMIT: usize = 2_000_000;
const ENTRY_LIMIT: usize = 200_000;
/// More than the longest claim takes with every character escaped.
const ENTRY_SIZE_LIMIT: usize = 4 << 20;
/// The other tool's category for entries above the first heading.
const DEFAULT_CATEGORY: &str = "pattern";
pub(super) const USUAL_CATEGORIES: [&str; 5] =
    ["architecture", "decision", "gotcha", "pattern", "preference"];

/// Whose conventions a file follows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Own,
    /// It has loreai's header, so entries stay on one line and are escaped as that tool expects.
    Shared,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Section {
    #[default]
    Current,
    /// Agents' claims and renewals that no person has checked. Unlike a comment, a heading shows in
    /// rendered Markdown, and reaches the model of a harness that drops comments.
    Unreviewed,
    Contested,
    Stale,
}

impl Section {
    pub(super) const ALL: [Self; 4] =
        [Self::Current, Self::Unreviewed, Self::Contested, Self::Stale];

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Current => "Long-term Knowledge",
            Self::Unreviewed => "Unreviewed",
            Self::Contested => "Contested",
            Self::Stale => "Needs verification",
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Document {
    pub dialect: Dialect,
    pub entries: Vec<Entry>,
    /// Text that is no entry.
    pub strays: Vec<Stray>,
    /// Whether there is anything in it at all.
    pub has_text: bool,
    /// The lines between section markers, in a file that is otherwise the user's. Lines here count
    /// from 0.
    pub section: Option<Range<usize>>,
    pub header_line: Option<usize>,
    pub section_headings: BTreeMap<Section, usize>,
    /// The line of each category's heading, with its section and its name.
    pub category_headings: BTreeMap<usize, (Section, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The line of its bullet, counted from 1.
    pub line: usize,
    pub marker: Option<String>,
    /// In canonical form, but not yet checked against limits.
    pub claim: Claim,
    pub id: ClaimId,
    pub section: Section,
    /// `None` where the file cannot tell: in an entry of format 1, or one that the other tool wrote.
    pub details: Option<Details>,
    /// Its lines, comments included.
    pub span: Range<usize>,
    /// The line of its category's heading.
    pub heading: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stray {
    pub span: Range<usize>,
    pub text: String,
    /// The position of the entry above it.
    pub after: Option<usize>,
}

pub fn parse_bytes(bytes: &[u8]) -> Result<Document> {
    parse(&decode_file(bytes)?)
}

pub fn check_size(size: u64) -> Result<()> {
    if size > SIZE_LIMIT as u64 {
        return Err(Error::input(format!(
            "the file is over the limit of {} MiB",
            SIZE_LIMIT >> 20
        ))
        .with_hint("check that this is the right file"));
    }
    Ok(())
}

pub fn check_length(bytes: &[u8]) -> Result<()> {
    check_size(bytes.len() as u64)?;
    check_count(memchr::memchr_iter(b'\n', bytes).count(), LINE_LIMIT, "lines")
}

pub fn decode_file(bytes: &[u8]) -> Result<String> {
    check_length(bytes)?;
    decode(bytes)
}

/// Each line and each entry takes far more room than its bytes do.
fn check_count(number: usize, limit: usize, noun: &str) -> Result<()> {
    if number > limit {
        return Err(Error::input(format!("the file has over {limit} {noun}"))
            .with_hint("check that this is the right file, or split it"));
    }
    Ok(())
}

pub fn parse(text: &str) -> Result<Document> {
    check_count(text.lines().take(LINE_LIMIT + 1).count(), LINE_LIMIT, "lines")?;
    let mut lines: Vec<&str> = text.lines().collect();
    let is_conflict = |line: &&str| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>> ");
    if let Some(at) = lines.iter().position(is_conflict) {
        return Err(Error::input(format!("line {}: the file holds conflict markers", at + 1))
            .with_hint(
                "finish the merge by keeping the entries that are right, then run this again",
            ));
    }
    let section = section::find(&lines)?;
    let Range { start, end } = section.clone().unwrap_or(0..lines.len());
    lines.truncate(end);
    let document = Document { section, has_text: !text.trim().is_empty(), ..Document::default() };
    let mut reader = EntryReader {
        lines,
        at: start,
        category: DEFAULT_CATEGORY.to_owned(),
        document,
        ..EntryReader::default()
    };
    while reader.at < reader.lines.len() {
        reader.block()?;
        check_count(reader.document.entries.len(), ENTRY_LIMIT, "entries")?;
    }
    drop_ambiguous_markers(&mut reader.document.entries, &reader.typed);
    drop_repeats(&mut reader.document.entries)?;
    Ok(reader.document)
}

/// A word such as `new` may stand above several entries, and then names none of them.
fn drop_ambiguous_markers(entries: &mut [Entry], typed: &[usize]) {
    let mut uses: HashMap<Option<String>, usize> = HashMap::new();
    for entry in entries.iter() {
        *uses.entry(entry.marker.clone()).or_default() += 1;
    }
    for at in typed {
        let marker = &mut entries[*at].marker;
        if uses.get(marker).is_some_and(|count| *count > 1) {
            *marker = None;
        }
    }
}

/// The comments that wait for the next entry.
#[derive(Default)]
struct Comments {
    marker: Option<String>,
    /// Somebody made the marker up, and it stands for a UUID.
    is_typed: bool,
    /// It has the comment that format 1 put above an entry.
    is_of_format_1: bool,
    first_line: Option<usize>,
}

#[derive(Default)]
struct EntryReader<'a> {
    lines: Vec<&'a str>,
    at: usize,
    category: String,
    comments: Comments,
    section: Section,
    heading: Option<usize>,
    document: Document,
    /// The entries whose markers somebody made up.
    typed: Vec<usize>,
    /// The fences that no later line closes.
    unclosed: Vec<&'a str>,
}

impl<'a> EntryReader<'a> {
    fn block(&mut self) -> Result<()> {
        let line = self.lines[self.at].trim_matches(is_blank);
        if line.is_empty() {
            self.at += 1;
        } else if line.starts_with("<!--") {
            self.comment()?;
        } else if let Some((level, name)) = heading(line) {
            self.heading(level, name);
        } else if let Some(fence) = fence(line) {
            let length = self.code_block_length(fence);
            self.stray(length);
        } else if after_bullet(line).is_some() {
            self.item()?;
        } else {
            self.stray(1);
        }
        Ok(())
    }

    /// With both fences. A fence that nothing closes is one line of text.
    fn code_block_length(&mut self, fence: &'a str) -> usize {
        // Without this, a file of open fences would be searched to its end for each.
        if self.unclosed.iter().any(|shorter| fence.starts_with(shorter)) {
            return 1;
        }
        match self.lines[self.at + 1..].iter().position(|line| closes(line, fence)) {
            Some(inside) => inside + 2,
            None => {
                self.unclosed.push(fence);
                1
            }
        }
    }

    fn comment(&mut self) -> Result<()> {
        let Some(length) = self.lines[self.at..].iter().position(|line| line.contains("-->"))
        else {
            return Err(Error::input(format!(
                "line {}: this comment is never closed",
                self.at + 1
            ))
            .with_hint("end it with `-->`"));
        };
        let last = self.at + length;
        let (end, rest) = self.lines[last].split_once("-->").unwrap_or_default();
        let comment = [&self.lines[self.at..last], &[end]].concat().join(" ");
        let inside =
            comment.trim_matches(is_blank).trim_start_matches("<!--").trim_matches(is_blank);
        let content = inside.to_lowercase();
        if let Some((marker, is_typed)) = marker_in(&content) {
            self.comments.marker = Some(marker);
            self.comments.is_typed = is_typed;
            self.comments.first_line = Some(self.at);
        } else if content.starts_with("managed by lore ") {
            self.document.dialect = Dialect::Shared;
            self.document.header_line = Some(self.at);
        } else if content.starts_with("managed by git lore") {
            self.document.header_line = Some(self.at);
        } else if let Some(json) = inside.strip_prefix("git-lore: {") {
            self.details_of_last_entry(&format!("{{{json}"), last);
        } else if content.starts_with("git-lore:") {
            self.comments.is_of_format_1 = true;
            self.comments.first_line.get_or_insert(self.at);
        } else {
            self.stray(length + 1);
            return Ok(());
        }
        // What follows the comment on its last line is read next.
        self.lines[last] = rest;
        self.at = last;
        Ok(())
    }

    /// A comment whose entry has been deleted says nothing.
    fn details_of_last_entry(&mut self, json: &str, last_line: usize) {
        let Some(entry) = self.document.entries.last_mut() else { return };
        let between = self.lines.get(entry.span.end..self.at).unwrap_or_default();
        let mut details = entry.details.clone().unwrap_or_default();
        if between.iter().all(|line| line.trim_matches(is_blank).is_empty())
            && details.origin.id.is_empty()
            && details.read_comment(json)
        {
            entry.details = Some(details);
            entry.span.end = last_line + 1;
        }
    }

    fn heading(&mut self, level: usize, name: &str) {
        let category = category_of(name);
        let usual = USUAL_CATEGORIES.iter().find(|usual| **usual == category.trim_end_matches('s'));
        let section = Section::ALL
            .into_iter()
            .find(|section| section.title().eq_ignore_ascii_case(&category));
        let category = if level == 3 && !category.is_empty() {
            Some(category)
        } else {
            usual.map(ToString::to_string)
        };
        match (category, section) {
            (Some(category), _) => {
                self.document.category_headings.insert(self.at, (self.section, category.clone()));
                self.category = category;
                self.heading = Some(self.at);
            }
            (None, Some(section)) => {
                self.section = section;
                self.document.section_headings.entry(section).or_insert(self.at);
            }
            (None, None) => return self.stray(1),
        }
        self.comments = Comments::default();
        self.at += 1;
    }

    fn item(&mut self) -> Result<()> {
        let first = self.lines[self.at].trim_end_matches('\u{feff}');
        let content = after_bullet(first.trim_start_matches(is_blank)).unwrap_or_default();
        let bullet_indent = indent(first);
        let content_indent = (first.chars().count() - content.chars().count())
            .clamp(bullet_indent + 2, bullet_indent + 4);
        let length = self.item_length(bullet_indent + 2);
        let below = &self.lines[self.at + 1..self.at + length];
        let mut rest = Vec::from_iter(below.iter().map(|line| unindent(line, content_indent)));
        let Comments { marker, is_typed, is_of_format_1, first_line } =
            std::mem::take(&mut self.comments);
        let has_list = !is_of_format_1 && self.document.dialect == Dialect::Own;
        let details = if has_list { Some(Details::split_off(&mut rest)) } else { None };
        let source = [content].into_iter().chain(rest).collect::<Vec<_>>().join("\n");
        if source.len() > ENTRY_SIZE_LIMIT {
            let line = self.at + 1;
            let limit = ENTRY_SIZE_LIMIT >> 20;
            return Err(Error::input(format!("line {line}: this entry is over {limit} MiB"))
                .with_hint("shorten it, or check that this is the right file"));
        }
        if details::labelled(first.trim_start_matches(is_blank)).is_some() {
            // All that is left of an entry whose text was deleted.
            self.at += length;
            return Ok(());
        }
        let Some((subject, object)) = title_and_body(&source) else {
            self.stray(length);
            return Ok(());
        };
        let subject = match &marker {
            Some(marker) => padding::without_padding(&subject, marker).to_owned(),
            None => subject,
        };
        if is_typed {
            self.typed.push(self.document.entries.len());
        }
        let claim = Claim { subject, predicate: self.category.clone(), object };
        self.document.entries.push(Entry {
            line: self.at + 1,
            marker,
            id: claim.id(),
            claim,
            section: self.section,
            details,
            span: first_line.unwrap_or(self.at)..self.at + length,
            heading: self.heading,
        });
        self.at += length;
        Ok(())
    }

    /// The bullet's line, the lines indented under it, and wrapped lines that run on from those.
    fn item_length(&self, least_indent: usize) -> usize {
        let mut length = 1;
        let mut open_fence: Option<&str> = None;
        let mut in_paragraph = true;
        for (offset, line) in self.lines[self.at..].iter().enumerate().skip(1) {
            let text = line.trim_matches(is_blank);
            if text.is_empty() {
                in_paragraph = false;
                continue;
            }
            let is_marker = open_fence.is_none()
                && text.starts_with("<!--")
                && text.to_lowercase().contains("lore:");
            let opens_block = text.starts_with("<!--")
                || heading(text).is_some()
                || fence(text).is_some()
                || after_bullet(text).is_some()
                || is_rule(text);
            let runs_on = in_paragraph && !opens_block;
            if is_marker || (indent(line) < least_indent && !runs_on) {
                break;
            }
            in_paragraph = open_fence.is_none() && fence(text).is_none();
            open_fence = match open_fence {
                Some(open) if closes(text, open) => None,
                Some(open) => Some(open),
                None => fence(text),
            };
            length = offset + 1;
        }
        length
    }

    fn stray(&mut self, length: usize) {
        let text = self.lines[self.at..self.at + length].join("\n");
        let span = self.at..self.at + length;
        let after = self.document.entries.len().checked_sub(1);
        self.at = span.end;
        match self.document.strays.last_mut() {
            Some(last) if last.span.end == span.start => {
                last.text.extend(["\n", &text]);
                last.span.end = span.end;
            }
            _ => self.document.strays.push(Stray { span, text, after }),
        }
    }
}

/// The marker that a comment gives, and whether somebody made it up.
fn marker_in(comment: &str) -> Option<(String, bool)> {
    let mut words = comment.strip_prefix("lore:")?.split_whitespace();
    let name = words.next()?;
    if let Some(marker) = marker::parse(name) {
        return Some((marker, false));
    }
    if words.next().is_some() {
        return None;
    }
    Some((marker::from_hash(blake3::hash(name.as_bytes()).as_bytes()), true))
}

/// Drops exact repeats, and refuses one marker on two different entries.
fn drop_repeats(entries: &mut Vec<Entry>) -> Result<()> {
    let mut first_use: HashMap<&str, &Entry> = HashMap::new();
    for entry in entries.iter() {
        let Some(marker) = &entry.marker else { continue };
        let first = first_use.entry(marker).or_insert(entry);
        if first.claim != entry.claim {
            return Err(Error::input(format!(
                "line {}: the marker {marker} is also on line {}, with different text",
                entry.line, first.line
            ))
            .with_hint(
                "keep one of the two, or remove the marker from the one that is a new entry",
            ));
        }
    }
    let mut seen = std::collections::HashSet::new();
    entries.retain(|entry| seen.insert(entry.id));
    Ok(())
}
