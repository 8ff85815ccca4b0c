//! Telling an edit from a reformatting.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::Dialect;

/// Whether two texts say the same once a formatter's choices are set aside.
pub fn is_same_text(one: &str, other: &str, dialect: Dialect) -> bool {
    // The other tool flattens every entry to one line.
    let is_flattened =
        || dialect == Dialect::Shared && one.split_whitespace().eq(other.split_whitespace());
    one == other || is_flattened() || rendering(one) == rendering(other)
}

/// What a reader sees: the words and the structure, without bullets, emphasis marks or padding.
fn rendering(markdown: &str) -> Vec<String> {
    let mut parts = vec![String::new()];
    let mut in_code = false;
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        let structure = match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                let Some(run) = parts.last_mut() else { continue };
                for c in text.chars() {
                    if in_code || !c.is_whitespace() {
                        run.push(c);
                    } else if !run.ends_with(' ') {
                        run.push(' ');
                    }
                }
                continue;
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                in_code = true;
                match kind {
                    CodeBlockKind::Fenced(language) => format!("code {language}"),
                    CodeBlockKind::Indented => "code ".to_owned(),
                }
            }
            Event::End(end) => {
                if end == TagEnd::CodeBlock {
                    in_code = false;
                }
                format!("{end:?}")
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                format!("link {dest_url}")
            }
            Event::Start(tag) => format!("{:?}", tag.to_end()),
            Event::Code(code) => format!("`{}", &*code),
            other => format!("{other:?}"),
        };
        parts.extend([structure, String::new()]);
    }
    parts
}
