//! The paths, symbols, scripts and targets that prose names. Whether they exist is for the caller
//! to find out.

use std::collections::HashSet;

use crate::support::markdown::FencedBlocks;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum NameKind {
    Path,
    Symbol,
    Script,
    Target,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Name {
    pub kind: NameKind,
    pub text: String,
    /// Counted from 1.
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Markup {
    Prose,
    Span,
    /// A fenced block, whose identifiers mostly belong to the example itself.
    Block,
}

/// The names in order, once for each line. A word like `server.listen` is given as a path and as a
/// symbol.
pub fn named_in(text: &str) -> Vec<Name> {
    let mut names = Vec::new();
    let fences = FencedBlocks::of(text);
    for (number, line) in (1..).zip(text.lines()) {
        if fences.opens_on(number) {
            continue;
        }
        let is_fenced = fences.contains(number);
        // The marks of a quote around the block are no part of a command.
        let line = if is_fenced { line.trim_start_matches(['>', ' ', '\t']) } else { line };
        let mut seen = HashSet::new();
        for (position, part) in line.split('`').enumerate() {
            let markup = if is_fenced {
                Markup::Block
            } else if position % 2 == 1 {
                Markup::Span
            } else {
                Markup::Prose
            };
            for (kind, text) in in_part(part, markup) {
                if seen.insert((kind, text)) {
                    names.push(Name { kind, text: text.to_owned(), line: number });
                }
            }
        }
    }
    names
}

fn in_part(part: &str, markup: Markup) -> Vec<(NameKind, &str)> {
    let mut found = Vec::new();
    // The split for ASCII is much faster.
    let words: Vec<&str> = if part.is_ascii() {
        part.split_ascii_whitespace().collect()
    } else {
        part.split_whitespace().collect()
    };
    for (at, word) in words.iter().enumerate() {
        let before = &words[..at];
        let may_be_script = before.last().is_some_and(|last| last.starts_with("run"));
        if markup == Markup::Prose && is_plain_word(word) && !may_be_script {
            continue;
        }
        match command_argument(before, word, markup) {
            Some(command) => found.push(command),
            None => in_word(word, markup, words.len() == 1, &mut found),
        }
    }
    found
}

/// Adds the paths and symbols of a word such as `open("a.txt",mode)`.
fn in_word<'a>(
    word: &'a str,
    markup: Markup,
    is_alone: bool,
    found: &mut Vec<(NameKind, &'a str)>,
) {
    for piece in word.split_inclusive(['(', ')', '[', ']', '"', '\'', ',', ';', '=', '|']) {
        if piece.contains("://") || piece.starts_with("www.") {
            break;
        }
        let bare = without_decoration(piece);
        if let Some(path) = as_path(bare) {
            found.push((NameKind::Path, path));
        }
        let is_call = piece.ends_with('(');
        let is_code = match markup {
            Markup::Prose => is_call && !word.contains("(s)") || looks_coded(bare),
            Markup::Span => is_alone || is_call || looks_coded(bare),
            Markup::Block => false,
        };
        if is_code && is_identifier(bare) {
            found.push((NameKind::Symbol, bare));
        }
    }
}

fn without_decoration(piece: &str) -> &str {
    let bare = piece.trim_end_matches(|c: char| "()[]\"',;=|.:!?".contains(c));
    bare.strip_prefix("**").and_then(|inner| inner.strip_suffix("**")).unwrap_or(bare)
}

/// Nearly every word of prose is one, and can name nothing.
fn is_plain_word(word: &str) -> bool {
    let letters = match word.as_bytes() {
        [letters @ .., b'.' | b','] | letters => letters,
    };
    letters.split_first().is_some_and(|(first, rest)| {
        first.is_ascii_alphabetic() && rest.iter().all(u8::is_ascii_lowercase)
    })
}

/// The word as a script or a target, if the words before it run one.
fn command_argument<'a>(
    before: &[&str],
    word: &'a str,
    markup: Markup,
) -> Option<(NameKind, &'a str)> {
    let starts_command = |earlier: &[&str]| {
        earlier
            .last()
            .is_none_or(|last| matches!(*last, "$" | "&&" | "||" | "sudo") || last.ends_with(';'))
    };
    let kind = match before {
        [.., "npm" | "pnpm" | "yarn" | "bun", "run" | "run-script"] => NameKind::Script,
        // Outside code, "make" and "just" are plain English.
        _ if markup == Markup::Prose => return None,
        [.., "pnpm" | "yarn"] if !is_package_manager_command(word) => NameKind::Script,
        [.., "npm"] if matches!(word, "test" | "start") => NameKind::Script,
        [earlier @ .., "make" | "just"] if starts_command(earlier) => NameKind::Target,
        _ => return None,
    };
    let name = word.trim_end_matches(['.', ',', ';', ':', ')']);
    let is_file = name.contains('/') || super::Language::of(name).is_some();
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_:./".contains(c));
    let starts_well = name.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    if is_plain && starts_well && !is_file { Some((kind, name)) } else { None }
}

fn is_package_manager_command(word: &str) -> bool {
    let built_in = "add audit create dlx exec i init install link pack publish remove run \
        update upgrade workspace";
    built_in.split(' ').any(|command| command == word)
}

fn as_path(word: &str) -> Option<&str> {
    let (path, place) = word.split_once([':', '#']).unwrap_or((word, ""));
    if word[path.len()..].starts_with(':') && !place.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let has_extension = path.rsplit_once('.').is_some_and(|(stem, extension)| {
        let is_abbreviation =
            stem.len() == 1 && extension.len() == 1 && !matches!(extension, "c" | "h");
        extension.starts_with(|c: char| c.is_ascii_alphabetic()) && !is_abbreviation
    });
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-@+".contains(c));
    let is_path =
        is_plain && (path.contains('/') || has_extension) && path.contains(char::is_alphabetic);
    if !is_path || path.starts_with('/') {
        return None;
    }
    Some(path.trim_start_matches("./").trim_end_matches('/'))
}

fn is_identifier(word: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
            && part.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$')
    };
    // Documents of Ruby and Java write a method as `Type#name`.
    let marks: &[char] =
        if word.starts_with(char::is_uppercase) && !word.contains('.') { &['#'] } else { &['.'] };
    word.split("::").flat_map(|part| part.split(marks)).all(is_part)
}

fn looks_coded(word: &str) -> bool {
    let has_hump = word
        .as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    has_hump || word.trim_matches('_').contains('_') || word.contains("::")
}

#[cfg(test)]
mod tests {
    use super::NameKind::*;
    use super::*;

    fn of(kind: NameKind, text: &str) -> Vec<String> {
        named_in(text).into_iter().filter(|name| name.kind == kind).map(|name| name.text).collect()
    }

    #[test]
    fn paths_lose_their_decoration() {
        let text = "See ./src/a.rs:12, [the guide](docs/guide.md#top), `lib/` and **Cargo.toml**.";
        assert_eq!(of(Path, text), ["src/a.rs", "docs/guide.md", "lib", "Cargo.toml"]);
        assert!(
            of(Path, "https://example.com/a.js?x=b.js src/*.rs /etc/hosts 1.2.3 e.g. 1/2")
                .is_empty()
        );
    }

    #[test]
    fn symbols_are_code_or_look_like_it() {
        let text = "Call `listen`, `Server::bind()` or parseArgs, then read_all and stop(). \
            Plain word(s) stay.";
        assert_eq!(of(Symbol, text), ["listen", "Server::bind", "parseArgs", "read_all", "stop"]);
        assert!(of(Symbol, "```js\nconst myApp = start()\n```").is_empty());
    }

    #[test]
    fn commands_name_scripts_and_targets() {
        let text = "Run npm run test:unit. Just make sure of `make docs`.\n```\n$ just ship && \
            yarn lint\n# make it\n```";
        assert_eq!(of(Script, text), ["test:unit", "lint"]);
        assert_eq!(of(Target, text), ["docs", "ship"]);
        assert_eq!(named_in(text).last().map(|name| name.line), Some(3));
    }

    #[test]
    fn an_example_names_no_symbol_however_it_is_fenced() {
        for example in [
            "````markdown\n```python\nload_settings()\n```\n````",
            "~~~\n```\nload_settings()\n~~~",
            "- ```\n  load_settings()\n  ```",
            "> ```\n> load_settings()\n> ```",
            "> ```\n> load_settings()",
        ] {
            assert_eq!(of(Symbol, &format!("{example}\n\nCall read_all.")), ["read_all"]);
        }
        assert_eq!(of(Target, "> ```\n> make docs\n> ```"), ["docs"]);
    }
}
