//! Writing entries as a Markdown file.

use unicode_normalization::UnicodeNormalization;

use super::{escape, read};
use crate::model::Claim;
use crate::text::{is_unprintable, one_line};

pub(super) const SECTION_TITLES: [&str; 3] = ["Long-term Knowledge", "Contested", "Needs verification"];

/// Whose conventions a file follows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Own,
    /// It has loreai's header, so entries stay on one line and are escaped as that tool expects.
    Shared,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Current,
    Contested,
    Stale,
}

#[derive(Debug, Clone)]
pub struct Item {
    pub section: Section,
    pub marker: String,
    pub claim: Claim,
    /// Tier and evidence, for the comment above the bullet.
    pub details: String,
}

pub fn render(mut items: Vec<Item>, dialect: Dialect) -> String {
    items.sort_by_cached_key(|item| {
        (item.section, sort_key(&item.claim.predicate), sort_key(&item.claim.subject), item.claim.object.clone())
    });
    let mut blocks = vec![header(dialect).to_owned()];
    for section in items.chunk_by(|one, next| one.section == next.section) {
        blocks.push(format!("## {}", SECTION_TITLES[section[0].section as usize]));
        for category in section.chunk_by(|one, next| one.claim.predicate == next.claim.predicate) {
            blocks.push(format!("### {}", heading(&category[0].claim.predicate)));
            blocks.extend(category.iter().map(|item| entry(item, dialect)));
        }
    }
    blocks.join("\n\n") + "\n"
}

fn header(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Own => {
            "<!-- Managed by git lore. Edit, add or delete entries here; `git lore import` applies your changes. -->"
        }
        Dialect::Shared => {
            "<!-- Managed by lore (https://github.com/BYK/loreai) — manual edits are imported on next session. -->"
        }
    }
}

/// Ignores case and accents without asking the locale, then falls back on the bytes.
fn sort_key(text: &str) -> (String, String) {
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
    let capitalized: String = chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect();
    let is_simple = |name: &String| name.chars().all(|c| c.is_alphanumeric() || " _-./:`".contains(c));
    [capitalized, format!("`{predicate}`")]
        .into_iter()
        .find(|name| is_simple(name) && read::category_of(name) == predicate)
        .unwrap_or_else(|| {
            predicate
                .chars()
                .map(|c| if c.is_ascii_lowercase() { c.to_string() } else { format!("&#{};", u32::from(c)) })
                .collect()
        })
}

fn entry(item: &Item, dialect: Dialect) -> String {
    let details = one_line(&item.details).replace('<', "&lt;").replace('>', "&gt;");
    format!("<!-- lore:{} -->\n<!-- git-lore: {details} -->\n{}", item.marker, bullet(&item.claim, dialect))
}

/// The most readable form of the claim that reads back as the same claim.
fn bullet(claim: &Claim, dialect: Dialect) -> String {
    let join = |title: &str, body: &str| format!("* **{title}**:{body}");
    let (plain_title, plain_body) = (escape::plain(&claim.subject), format!(" {}", escape::plain(&claim.object)));
    if dialect == Dialect::Own {
        let title = Some(&claim.subject)
            .filter(|title| is_harmless(title) && !title.contains('\n'))
            .map(|title| escape::natural(title, true, &['*']));
        let body = Some(&claim.object).filter(|body| is_harmless(body)).map(|body| natural_body(body));
        for body in body.iter().chain([&plain_body]) {
            if let Some(bullet) = title
                .iter()
                .chain([&plain_title])
                .map(|title| join(title, body))
                .find(|bullet| reads_back(bullet, claim))
            {
                return bullet;
            }
        }
    }
    join(&plain_title, &plain_body)
}

/// Whether the text can be left as it is without looking like a marker or acting on a terminal.
fn is_harmless(text: &str) -> bool {
    let imitates_marker = text.contains("<!--") && text.to_lowercase().contains("lore");
    !imitates_marker && !text.contains(|c| is_unprintable(c) && c != '\n' && c != '\t')
}

fn natural_body(text: &str) -> String {
    let opens_with_block = text.contains('\n')
        && ["```", "~~~", "- ", "* ", "1. ", "> ", "|"].iter().any(|opener| text.starts_with(opener));
    let markdown = escape::natural(text, !opens_with_block, &[]);
    let mut body = String::from(if opens_with_block { "\n\n  " } else { " " });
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
            document.strays.is_empty() && entry.claim.subject == claim.subject && entry.claim.object == claim.object
        }
        _ => false,
    })
}
