//! The sections of the Markdown documents at the top of a repository.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use super::{FoundFacts, LineIndex, Parsed};
use crate::loremd::section;
use crate::support::front_matter::FrontMatter;

pub fn sections(text: &str, found: &mut FoundFacts) -> Parsed {
    let mut lines: Vec<&str> = text.lines().collect();
    // What memory itself exported must not come back as something observed.
    let exported = section::find(&lines).map_err(|error| error.to_string())?;
    FrontMatter::take(&mut lines);
    let text = lines.join("\n");
    let index = LineIndex::of(&text);
    // The heading that is being read.
    let mut open_title: Option<String> = None;
    // A heading in a quote or a list starts no section.
    let mut depth = 0;
    for (event, bytes) in Parser::new(&text).into_offset_iter() {
        match (event, &mut open_title) {
            (Event::Start(Tag::BlockQuote(_) | Tag::Item), _) => depth += 1,
            (Event::End(TagEnd::BlockQuote(_) | TagEnd::Item), _) => depth -= 1,
            (Event::Start(Tag::Heading { level, .. }), _)
                if level <= HeadingLevel::H3 && depth == 0 =>
            {
                open_title = Some(String::new());
            }
            (Event::Text(part) | Event::Code(part), Some(title)) => title.push_str(&part),
            (Event::SoftBreak | Event::HardBreak, Some(title)) => title.push(' '),
            (Event::End(TagEnd::Heading(_)), Some(title)) => {
                let (first, last) = index.lines(bytes);
                let is_exported =
                    exported.as_ref().is_some_and(|range| range.contains(&(first as usize - 1)));
                if !is_exported {
                    found.about_file("has_section", title, (first, last));
                }
                open_title = None;
            }
            _ => {}
        }
    }
    Ok(())
}
