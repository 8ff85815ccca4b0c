//! A note's text as HTML that can run nothing and load nothing.

use maud::{Markup, PreEscaped};
use pulldown_cmark::{Alignment, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, html};

use super::fields::url;
use crate::support::invisible::has_hidden;

pub fn render(text: &str) -> Markup {
    // Rendering would drop those that stand in a link's address or definition.
    if has_hidden(text) {
        return maud::html! { p.verbatim { (text) } };
    }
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
                let target = link_target(link_type, dest_url);
                open.push(target.is_some());
                Event::Start(Tag::Link { link_type, dest_url: target?, title, id })
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let became_link = open.pop()?;
                if !became_link {
                    return None;
                }
                Event::End(TagEnd::Link)
            }
            other => other,
        })
    });
    let mut rendered = String::new();
    html::push_html(&mut rendered, events);
    PreEscaped(rendered)
}

/// A link may lead to a note or to the web, and nowhere else.
fn link_target(link_type: LinkType, written: CowStr<'_>) -> Option<CowStr<'_>> {
    if matches!(link_type, LinkType::WikiLink { .. }) {
        return Some(url("/link", &[("to", &written)]).into());
    }
    let is_web_address = written.starts_with("https://") || written.starts_with("http://");
    if is_web_address { Some(written) } else { None }
}
