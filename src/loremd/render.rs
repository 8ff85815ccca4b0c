//! Writing entries as a Markdown file.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::details::Details;
use super::escape::{self, TextStart, is_harmless};
use super::read::{self, Dialect, Document, Section, Stray, USUAL_CATEGORIES};
use super::syntax::category_of;
use crate::model::Claim;
use crate::support::invisible::has_hidden;

#[derive(Debug, Clone)]
pub struct Item {
    pub section: Section,
    pub marker: String,
    pub claim: Claim,
    pub details: Details,
}

/// The whole file. It keeps the dialect of the `old` one, and its text that is no entry.
pub fn render(items: Vec<Item>, old: &Document) -> String {
    let above = old.strays.iter().filter(|stray| is_above_header(stray, old));
    let mut blocks: Vec<String> = above.map(|stray| stray.text.clone()).collect();
    blocks.push(header(old.dialect).to_owned());
    blocks.push(render_body(items, old));
    blocks.retain(|block| !block.is_empty());
    super::apart::keep_apart(blocks.join("\n\n") + "\n")
}

/// A file without entries. With the usual headings in place, first notes of different kinds merge.
pub fn render_new() -> String {
    let mut blocks = vec![header(Dialect::Own).to_owned(), section_heading(Section::Current)];
    blocks.extend(USUAL_CATEGORIES.map(category_heading));
    blocks.join("\n\n") + "\n"
}

fn is_above_header(stray: &Stray, old: &Document) -> bool {
    stray.after.is_none() && old.header_line.is_some_and(|header| stray.span.start < header)
}

/// The headings and entries, with each stray text below the entry that it stood below.
pub fn render_body(mut items: Vec<Item>, old: &Document) -> String {
    items.sort_by_cached_key(|item| {
        (
            item.section,
            sort_key(&item.claim.predicate),
            sort_key(&item.claim.subject),
            item.claim.object.clone(),
        )
    });
    let (opening, mut strays): (Vec<&Stray>, Vec<&Stray>) = old
        .strays
        .iter()
        .filter(|stray| !is_above_header(stray, old))
        .partition(|stray| stray.after.is_none());
    let mut blocks: Vec<String> = opening.iter().map(|stray| stray.text.clone()).collect();
    for section in items.chunk_by(|one, next| one.section == next.section) {
        blocks.push(section_heading(section[0].section));
        for category in section.chunk_by(|one, next| one.claim.predicate == next.claim.predicate) {
            blocks.push(category_heading(&category[0].claim.predicate));
            for item in category {
                blocks.push(entry_block(item, old.dialect));
                for stray in strays.extract_if(.., |stray| stood_below(stray, item, old)) {
                    blocks.push(stray.text.trim_start().to_owned());
                }
            }
        }
    }
    blocks.extend(strays.iter().map(|stray| stray.text.trim_start().to_owned()));
    blocks.join("\n\n")
}

fn stood_below(stray: &Stray, item: &Item, old: &Document) -> bool {
    let Some(above) = stray.after.and_then(|position| old.entries.get(position)) else {
        return false;
    };
    above.marker.as_ref() == Some(&item.marker) || above.claim.subject == item.claim.subject
}

pub(super) fn section_heading(section: Section) -> String {
    format!("## {}", section.title())
}

pub(super) fn category_heading(predicate: &str) -> String {
    format!("### {}", heading(predicate))
}

fn header(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Own => {
            "<!-- Managed by git lore. These notes are for coding agents. Edit, add or delete \
                entries: merging the change accepts it. -->"
        }
        Dialect::Shared => {
            "<!-- Managed by lore (https://github.com/BYK/loreai) — manual edits are imported \
                on next session. -->"
        }
    }
}

/// Ignores case and accents without asking the locale, then falls back on the bytes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SortKey {
    folded: String,
    exact: String,
}

pub(super) fn sort_key(text: &str) -> SortKey {
    let unaccented = text.nfd().filter(|c| !is_combining_mark(*c));
    SortKey { folded: unaccented.flat_map(char::to_lowercase).collect(), exact: text.to_owned() }
}

/// The most readable spelling that reads back as the predicate.
fn heading(predicate: &str) -> String {
    let mut chars = predicate.chars();
    let capitalized: String =
        chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect();
    let is_simple = |name: &String| {
        !has_hidden(name) && name.chars().all(|c| c.is_alphanumeric() || " _-./:`".contains(c))
    };
    let spell = |c: char| match c {
        'a'..='z' => c.to_string(),
        _ => format!("&#{};", u32::from(c)),
    };
    [capitalized, format!("`{predicate}`")]
        .into_iter()
        .find(|name| is_simple(name) && category_of(name) == predicate)
        .unwrap_or_else(|| predicate.chars().map(spell).collect())
}

pub fn entry_block(item: &Item, dialect: Dialect) -> String {
    let details = &item.details;
    let list = if dialect == Dialect::Own { details.to_list() } else { String::new() };
    let mut block = format!("<!-- lore:{} -->\n", item.marker);
    let bullet = bullet(&item.claim, &list, dialect);
    block += &bullet;
    if !details.is_empty() || bullet.contains('\n') {
        block += "\n";
        block += &details.to_comment(dialect == Dialect::Shared);
    }
    block
}

/// The most readable form of the claim that reads back as the same claim, with the list below it.
fn bullet(claim: &Claim, list: &str, dialect: Dialect) -> String {
    let join = |title: &str, body: &str| format!("* **{title}**:{body}{list}");
    let Claim { subject, object, .. } = claim;
    let plain_title = escape::plain(subject);
    let plain_body = format!(" {}", escape::plain(object));
    if dialect == Dialect::Own {
        let title = if is_harmless(subject) && !subject.contains('\n') {
            Some(escape::natural(subject, TextStart::MidLine, &['*']))
        } else {
            None
        };
        let body = if is_harmless(object) { Some(natural_body(object)) } else { None };
        for body in body.iter().chain([&plain_body]) {
            for title in title.iter().chain([&plain_title]) {
                let bullet = join(title, body);
                if reads_back(&bullet, claim) {
                    return bullet;
                }
            }
        }
    }
    join(&plain_title, &plain_body)
}

fn natural_body(text: &str) -> String {
    let opens_with_block = text.contains('\n')
        && ["```", "~~~", "- ", "* ", "1. ", "> ", "|"]
            .iter()
            .any(|opener| text.starts_with(opener));
    let start = if opens_with_block { TextStart::Block } else { TextStart::MidLine };
    let lead = if opens_with_block { "\n\n  " } else { " " };
    let markdown = escape::natural(text, start, &[]);
    let mut body = String::from(lead);
    for (number, line) in markdown.split('\n').enumerate() {
        if number > 0 {
            body.push_str(if line.is_empty() { "\n" } else { "\n  " });
        }
        body.push_str(line);
    }
    body
}

fn reads_back(bullet: &str, claim: &Claim) -> bool {
    read::parse(bullet).is_ok_and(|document| match &document.entries[..] {
        [entry] => {
            document.strays.is_empty()
                && entry.claim.subject == claim.subject
                && entry.claim.object == claim.object
        }
        _ => false,
    })
}
