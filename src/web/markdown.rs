//! A note's text as HTML that can run nothing and load nothing.

use maud::{Markup, PreEscaped};
use pulldown_cmark::{Alignment, Event, LinkType, Options, Parser, Tag, TagEnd, html};

use super::fields::url;

pub fn render(text: &str) -> Markup {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_WIKILINKS;
    // Whether each open link or image became a link.
    let mut open = Vec::new();
    let events = Parser::new_ext(text, options).filter_map(|event| {
        Some(match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            // An alignment would be an inline style, which the policy forbids.
            Event::Start(Tag::Table(columns)) => {
                Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
            }
            Event::Start(
                Tag::Link { link_type, dest_url, title, id }
                | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let target = match link_type {
                    LinkType::WikiLink { .. } => Some(url("/link", &[("to", &dest_url)]).into()),
                    _ => Some(dest_url)
                        .filter(|it| it.starts_with("https://") || it.starts_with("http://")),
                };
                open.push(target.is_some());
                Event::Start(Tag::Link { link_type, dest_url: target?, title, id })
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                open.pop()?.then_some(Event::End(TagEnd::Link))?
            }
            other => other,
        })
    });
    let mut rendered = String::new();
    html::push_html(&mut rendered, events);
    PreEscaped(rendered)
}
