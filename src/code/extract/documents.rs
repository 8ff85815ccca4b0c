//! The sections of the Markdown documents at the top of a repository.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use super::{Found, LineIndex, Parsed};
use crate::loremd::section;
use crate::support::front_matter::FrontMatter;

pub fn sections(text: &str, found: &mut Found) -> Parsed {
    let mut lines: Vec<&str> = text.lines().collect();
    // What memory itself exported must not come back as something observed.
    let exported = section::find(&lines).map_err(|error| error.to_string())?;
    FrontMatter::take(&mut lines);
    let text = lines.join("\n");
    let index = LineIndex::of(&text);
    let mut title: Option<String> = None;
    let mut depth = 0;
    for (event, bytes) in Parser::new(&text).into_offset_iter() {
        match event {
            Event::Start(Tag::BlockQuote(_) | Tag::Item) => depth += 1,
            Event::End(TagEnd::BlockQuote(_) | TagEnd::Item) => depth -= 1,
            Event::Start(Tag::Heading { level, .. }) if level <= HeadingLevel::H3 && depth == 0 => {
                title = Some(String::new())
            }
            Event::Text(part) | Event::Code(part) => {
                title.iter_mut().for_each(|title| title.push_str(&part))
            }
            Event::SoftBreak | Event::HardBreak => {
                title.iter_mut().for_each(|title| title.push(' '))
            }
            Event::End(TagEnd::Heading(_)) => {
                let lines = index.lines(bytes);
                let is_exported =
                    exported.as_ref().is_some_and(|range| range.contains(&(lines.0 as usize - 1)));
                if let Some(title) = title.take().filter(|_| !is_exported) {
                    found.about_file("has_section", &title, lines);
                }
            }
            _ => {}
        }
    }
    Ok(())
}
