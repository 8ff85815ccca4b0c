//! The sections of a long note: listing them, reading one and replacing one.

use std::ops::Range;

use pulldown_cmark::{Event as Markdown, Parser, Tag, TagEnd};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::list;
use crate::error::{Error, Result};
use crate::memory::{ClaimReport, Memory, Scope};
use crate::model::canonical;
use crate::step::Step;
use crate::support::text::{excerpt, one_line};

/// In characters.
const LONG_NOTE: usize = 4000;
/// In bytes. A shorter hit is read whole sooner than by section.
const LONG_HIT: usize = 1000;
const LISTED_NAMES: usize = 20;

/// A heading, and all that follows up to the next of its level or above.
#[derive(Debug, Clone, Serialize)]
pub struct Section {
    /// Counted from 1.
    pub number: usize,
    pub name: String,
    pub level: usize,
    pub characters: usize,
    #[serde(skip)]
    pub start: usize,
    #[serde(skip)]
    body: Range<usize>,
}

#[derive(Debug, Serialize)]
pub struct Page {
    pub claims: Vec<ClaimReport>,
    /// The table of contents, if the note is long.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contents: Vec<Section>,
    /// The section that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<SectionText>,
    /// The cue. It is no part of what the note says, so an agent is not given it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct SectionText {
    pub name: String,
    pub text: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct ShowRequest {
    /// Claim id or prefix
    pub id: String,
    /// Heading or its number
    pub section: Option<String>,
}

/// A claim with its table of contents, or with one section.
pub fn page(
    memory: &Memory,
    scope: &Scope,
    ShowRequest { id, section }: &ShowRequest,
) -> Result<Page> {
    let claims = list::show(memory, scope, id)?.claims;
    let mut when = None;
    if let Some(claim) = claims.first()
        && memory.caller.agent().is_none()
    {
        let key = memory.view(scope)?.key(claim.key())?;
        when = key.standing(claim.id).and_then(|note| key.cue(note)).map(str::to_owned);
    }
    let text = claims.first().map_or("", |claim| claim.object.as_str());
    let Some(name) = section else {
        let contents = table_of_contents(text);
        return Ok(Page { claims, contents, section: None, when });
    };
    let found = find(text, name)?;
    let text = text[found.body].trim_matches('\n').to_owned();
    let section = Some(SectionText { name: found.name, text });
    Ok(Page { claims, contents: Vec::new(), section, when })
}

/// Empty unless the note is long and has several sections.
fn table_of_contents(text: &str) -> Vec<Section> {
    if text.chars().count() <= LONG_NOTE {
        return Vec::new();
    }
    let all = sections(text);
    if all.len() > 1 { all } else { Vec::new() }
}

/// The name of the section of a long note whose own text has the highest measure.
pub fn best_of_long(text: &str, measure: impl Fn(&str) -> f32) -> Option<String> {
    if text.len() <= LONG_HIT {
        return None;
    }
    let all = sections(text);
    // The text before the first heading competes too, and has no name.
    let mut highest = measure(&text[..all.first()?.start]);
    let mut best = None;
    let ends = all.iter().skip(1).map(|next| next.start).chain([text.len()]);
    for (section, end) in all.iter().zip(ends) {
        let measured = measure(&text[section.start..end]);
        if measured > highest {
            highest = measured;
            best = Some(section.name.clone());
        }
    }
    best
}

fn sections(text: &str) -> Vec<Section> {
    let mut all: Vec<Section> = Vec::new();
    // The sections that have not ended yet, by their place in `all`.
    let mut open: Vec<usize> = Vec::new();
    let mut depth = 0;
    let mut in_heading = false;
    for (event, range) in Parser::new(text).into_offset_iter() {
        match &event {
            // A heading inside a quote or a list starts no section.
            Markdown::Start(Tag::Heading { level, .. }) if depth == 0 => {
                let level = *level as usize;
                while let Some(ended) = open.pop_if(|at| all[*at].level >= level) {
                    all[ended].body.end = range.start;
                }
                open.push(all.len());
                all.push(Section {
                    number: all.len() + 1,
                    name: String::new(),
                    level,
                    characters: 0,
                    start: range.start,
                    body: range.end..text.len(),
                });
                in_heading = true;
            }
            Markdown::End(TagEnd::Heading(_)) => in_heading = false,
            Markdown::Text(words) | Markdown::Code(words) if in_heading => {
                if let Some(section) = all.last_mut() {
                    section.name.push_str(words);
                }
            }
            _ => {}
        }
        match event {
            Markdown::Start(_) => depth += 1,
            Markdown::End(_) => depth -= 1,
            _ => {}
        }
    }
    for section in &mut all {
        section.characters = text[section.body.clone()].trim().chars().count();
    }
    all
}

/// The one section with that name in any case, or else with that number.
fn find(text: &str, name: &str) -> Result<Section> {
    let all = sections(text);
    let folded = |name: &str| one_line(&canonical(name)).replace('`', "").to_lowercase();
    let wanted = folded(name);
    let mut found: Vec<&Section> =
        all.iter().filter(|section| folded(&section.name) == wanted).collect();
    if found.is_empty() {
        found.extend(all.iter().filter(|section| section.number.to_string() == wanted));
    }
    let shown = excerpt(name, 60);
    match found[..] {
        [only] => Ok(only.clone()),
        [] if all.is_empty() => {
            Err(Error::not_found("the note has no headings, so it has no sections").with_steps(
                "read all of it with {}, or replace it with {}",
                [Step::Show(String::new()), Step::Supersede],
            ))
        }
        [] => Err(Error::not_found(format!("the note has no section `{shown}`"))
            .with_hint(choice_among(all.iter()))),
        _ => Err(Error::input(format!("several sections are named `{shown}`"))
            .with_hint(choice_among(found.iter().copied()))),
    }
}

fn choice_among<'a>(sections: impl Iterator<Item = &'a Section>) -> String {
    let name = |section: &Section| format!("{} {}", section.number, excerpt(&section.name, 60));
    let names: Vec<String> = sections.take(LISTED_NAMES).map(name).collect();
    format!("give a name or a number: {}", names.join(", "))
}

pub(super) fn with_section(note: &str, name: &str, text: &str) -> Result<String> {
    Ok(replaced(note, &find(note, name)?, text))
}

fn replaced(note: &str, section: &Section, text: &str) -> String {
    let text = text.trim_start_matches(['\r', '\n']).trim_end();
    if note[section.body.clone()].trim_matches('\n') == text {
        return note.to_owned();
    }
    let head = note[..section.body.start].trim_end();
    let tail = &note[section.body.end..];
    let parts: Vec<&str> = [head, text, tail].into_iter().filter(|part| !part.is_empty()).collect();
    parts.join("\n\n")
}
