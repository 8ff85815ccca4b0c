//! A note's text as agents get it: every character, in its place.

use maud::{Markup, html};

use super::fields::url;

/// Markdown would hide comments and swallow marks. So this only adds links, to notes and to the web.
pub fn verbatim(text: &str) -> Markup {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some((start, end, target)) = next_link(rest) {
        pieces.push(html! { (&rest[..start]) a href=(target) { (&rest[start..end]) } });
        rest = &rest[end..];
    }
    html! { p.verbatim { @for piece in pieces { (piece) } (rest) } }
}

/// Where it starts and ends, and where it leads.
fn next_link(text: &str) -> Option<(usize, usize, String)> {
    text.match_indices(['[', 'h']).find_map(|(start, _)| {
        let rest = &text[start..];
        if let Some(inner) = rest.strip_prefix("[[") {
            let name = &inner[..inner.find(['[', ']', '\n'])?];
            let is_closed = !name.is_empty() && inner[name.len()..].starts_with("]]");
            if !is_closed {
                return None;
            }
            return Some((start, start + name.len() + "[[]]".len(), url("/link", &[("to", name)])));
        }
        if !rest.starts_with("https://") && !rest.starts_with("http://") {
            return None;
        }
        let word = rest.split(|c: char| !c.is_ascii_graphic() || "<>\"`".contains(c)).next()?;
        let address = word.trim_end_matches(['.', ',', ';', ':', ')', ']', '\'', '!', '?']);
        Some((start, start + address.len(), address.to_owned()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_added_and_nothing_is_taken_away() {
        let shown = verbatim("[[é]] `**` <!-- x -->\n(https://a.example/b). [[open").into_string();
        let expected = "<p class=\"verbatim\"><a href=\"/link?to=%C3%A9\">[[é]]</a> `**` &lt;!-- x --&gt;\n\
            (<a href=\"https://a.example/b\">https://a.example/b</a>). [[open</p>";
        assert_eq!(shown, expected);
    }
}
