//! Writing entries as a Markdown file.

use unicode_normalization::UnicodeNormalization;

use super::escape::{self, Start};
use super::read::{self, Dialect, Document, Section, Stray};
use super::syntax::category_of;
use crate::model::Claim;
use crate::model::frozen::{needs_escape, one_line};

#[derive(Debug, Clone)]
pub struct Item {
    pub section: Section,
    pub marker: String,
    pub claim: Claim,
    /// Tier and evidence, for the comment above the bullet.
    pub details: String,
}

/// The whole file. It keeps the dialect of the `old` one, and its text that is no entry.
pub fn render(items: Vec<Item>, old: &Document) -> String {
    let above = old
        .strays
        .iter()
        .filter(|stray| is_above_header(stray, old))
        .map(|stray| stray.text.clone());
    let blocks = above.chain([header(old.dialect).to_owned(), render_body(items, old)]);
    super::apart::keep_apart(
        blocks.filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n",
    )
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
                let follows = |stray: &mut &Stray| {
                    let above = stray.after.and_then(|position| old.entries.get(position));
                    above.is_some_and(|above| {
                        above.marker.as_ref() == Some(&item.marker)
                            || above.claim.subject == item.claim.subject
                    })
                };
                blocks.extend(
                    strays.extract_if(.., follows).map(|stray| stray.text.trim_start().to_owned()),
                );
            }
        }
    }
    blocks.extend(strays.iter().map(|stray| stray.text.trim_start().to_owned()));
    blocks.join("\n\n")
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
            "<!-- Managed by git lore. Edit, add or delete entries here; `git lore import` \
                applies your changes. -->"
        }
        Dialect::Shared => {
            "<!-- Managed by lore (https://github.com/BYK/loreai) — manual edits are imported \
                on next session. -->"
        }
    }
}

/// Ignores case and accents without asking the locale, then falls back on the bytes.
pub(super) fn sort_key(text: &str) -> (String, String) {
    (
        text.nfd()
            .filter(|c| !unicode_normalization::char::is_combining_mark(*c))
            .flat_map(char::to_lowercase)
            .collect(),
        text.to_owned(),
    )
}

fn heading(predicate: &str) -> String {
    let mut chars = predicate.chars();
    let capitalized: String =
        chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect();
    let is_simple =
        |name: &String| name.chars().all(|c| c.is_alphanumeric() || " _-./:`".contains(c));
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
    let details = one_line(&item.details).replace('<', "&lt;").replace('>', "&gt;");
    format!(
        "<!-- lore:{} -->\n<!-- git-lore: {details} -->\n{}",
        item.marker,
        bullet(&item.claim, dialect)
    )
}

/// The most readable form of the claim that reads back as the same claim.
fn bullet(claim: &Claim, dialect: Dialect) -> String {
    let join = |title: &str, body: &str| format!("* **{title}**:{body}");
    let Claim { subject, object, .. } = claim;
    let (plain_title, plain_body) = (escape::plain(subject), format!(" {}", escape::plain(object)));
    if dialect == Dialect::Own {
        let title = (is_harmless(subject) && !subject.contains('\n'))
            .then(|| escape::natural(subject, Start::MidLine, &['*']));
        let body = is_harmless(object).then(|| natural_body(object));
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

/// Whether the text can be left as it is without looking like a marker or acting on a terminal.
fn is_harmless(text: &str) -> bool {
    let imitates_marker = text.contains("<!--") && text.to_lowercase().contains("lore");
    !imitates_marker && !text.contains(|c| needs_escape(c) && c != '\n' && c != '\t')
}

fn natural_body(text: &str) -> String {
    let opens_with_block = text.contains('\n')
        && ["```", "~~~", "- ", "* ", "1. ", "> ", "|"]
            .iter()
            .any(|opener| text.starts_with(opener));
    let (start, lead) =
        if opens_with_block { (Start::Block, "\n\n  ") } else { (Start::MidLine, " ") };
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
