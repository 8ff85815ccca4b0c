//! Turning `PATH:A-B` into an anchor.

use std::path::Path;

use super::code::{FILE_SIZE_LIMIT, File};
use super::{Code, locate, paths, span};
use crate::error::{Error, Result};
use crate::git::Git;
use crate::lang::syntax::{Definition, Language};
use crate::model::{Anchor, canonical};
use crate::secrets;
use crate::support::step::Step;
use crate::support::text::{count, one_line};

const SPAN_LINE_LIMIT: usize = 400;
const SNIPPET_BYTE_LIMIT: usize = 64 * 1024;

pub struct Citation {
    pub anchor: Anchor,
    /// The cited lines, also when they are too many to store.
    text: String,
}

impl Citation {
    /// Reads `PATH`, `PATH:A`, `PATH:A-B` or `PATH#SYMBOL`, given from `current_dir`.
    pub fn parse(git: &Git, code: &Code<'_>, current_dir: &Path, given: &str) -> Result<Self> {
        let (place, symbol) = given
            .rsplit_once('#')
            .filter(|_| !current_dir.join(split_range(given, current_dir).0).exists())
            .unzip();
        let (given_path, range) = split_range(place.unwrap_or(given), current_dir);
        let top = git.work_tree().unwrap_or(current_dir);
        let path = code.stored_path(current_dir, given_path)?;
        let Some(file) = code.file(&path) else { return Err(unreadable(&top.join(&path), given)) };
        if file.is_ignored(git)? {
            return Err(Error::input(format!(
                "{} is ignored by git, and ignored files are never quoted",
                one_line(&path)
            ))
            .with_steps(
                "cite a tracked file, or write the claim without {}",
                [Step::Flag("file")],
            ));
        }
        // A link may have the telling name, and its target an innocent one.
        [&path, given_path]
            .into_iter()
            .try_for_each(|name| paths::refuse_credential_file(code, name, &path))?;
        if memchr::memchr(0, file.text.as_bytes()).is_some() {
            return Err(Error::input(format!("{} is not a text file", one_line(&path)))
                .with_hint("cite the code that uses it"));
        }
        let mut citation = match symbol {
            Some(symbol) => Self::of_symbol(path, &file, symbol.trim())?,
            None => Self::of_lines(path, &file.text, range)?,
        };
        let anchor = &mut citation.anchor;
        anchor.shape = anchor
            .start
            .zip(anchor.end)
            .and_then(|(start, end)| file.outline().shape(start, end))
            .map(|shape| shape.to_string());
        anchor.copies =
            Some(locate::places(&file, anchor).len() as u32).filter(|copies| *copies > 1);
        secrets::refuse("the cited path", &citation.anchor.path)?;
        secrets::refuse(&one_line(given), citation.anchor.snippet.as_deref().unwrap_or_default())
            .map_err(|error| {
            error.with_hint("cited lines are stored with the claim: cite lines without the secret")
        })?;
        Ok(citation)
    }

    fn of_symbol(path: String, file: &File, symbol: &str) -> Result<Self> {
        let (shown, name) = (one_line(&path), one_line(symbol));
        if Language::of(&path).is_none() {
            return Err(Error::input(format!(
                "{shown} is not Rust, Python, JavaScript, TypeScript or Go, so it has no symbols"
            ))
            .with_hint("cite its lines, as in `PATH:10-14`"));
        }
        let mut found: Vec<&Definition> =
            file.definitions().iter().filter(|definition| definition.answers_to(symbol)).collect();
        if found.iter().any(|definition| definition.name == symbol) {
            found.retain(|definition| definition.name == symbol);
        }
        let list = |definitions: &mut dyn Iterator<Item = &Definition>| {
            definitions
                .take(12)
                .map(|one| format!("{} (line {})", one_line(&one.name), one.start))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let [Definition { start, end, .. }] = found[..] else {
            return Err(match found.is_empty() {
                true => {
                    Error::input(format!("{shown} does not define `{name}`")).with_hint(format!(
                        "cite lines, or one of its definitions: {}",
                        list(&mut file.definitions().iter())
                    ))
                }
                false => Error::input(format!("{shown} defines `{name}` more than once"))
                    .with_hint(format!(
                        "give its full name or cite its lines: {}",
                        list(&mut found.into_iter())
                    )),
            });
        };
        let text = file
            .text
            .lines()
            .take(*end as usize)
            .skip(*start as usize - 1)
            .collect::<Vec<_>>()
            .join("\n");
        // A long definition is known by its shape alone.
        let snippet = (((end - start) as usize) < SPAN_LINE_LIMIT
            && text.len() <= SNIPPET_BYTE_LIMIT)
            .then(|| text.clone());
        Ok(Self {
            anchor: Anchor {
                path,
                start: Some(*start),
                end: Some(*end),
                symbol: Some(symbol.to_owned()),
                snippet,
                ..Anchor::default()
            },
            text,
        })
    }

    fn of_lines(path: String, file: &str, range: Option<(usize, usize)>) -> Result<Self> {
        let lines = memchr::memchr_iter(b'\n', file.as_bytes()).count()
            + usize::from(!file.is_empty() && !file.ends_with('\n'));
        let shown = one_line(&path);
        let (start, end) = range.unwrap_or((1, lines.max(1)));
        if range.is_some() && (start == 0 || start > end || end > lines) {
            return Err(Error::input(format!(
                "{shown} has {}, so {start}-{end} is not a span of it",
                count(lines, "line")
            ))
            .with_hint("give the first and the last line, counted from 1, as in `PATH:10-14`"));
        }
        let line_ends = || memchr::memchr_iter(b'\n', file.as_bytes());
        let from =
            start.checked_sub(2).and_then(|before| line_ends().nth(before)).map_or(0, |at| at + 1);
        let text = file[from..line_ends().nth(end - 1).unwrap_or(file.len())].to_owned();
        let is_quotable = end - start < SPAN_LINE_LIMIT && text.len() <= SNIPPET_BYTE_LIMIT;
        let mut anchor =
            Anchor { path, start: Some(start as u32), end: Some(end as u32), ..Anchor::default() };
        match range {
            _ if is_quotable && !text.trim().is_empty() => {
                anchor.snippet = Some(text.clone());
                anchor.digest = range.is_none().then(|| span::digest(file));
            }
            None => anchor.digest = Some(span::digest(file)),
            Some(_) if is_quotable => {
                return Err(Error::input(format!("{shown}:{start}-{end} is blank"))
                    .with_hint("cite the lines that show the claim"));
            }
            Some(_) => {
                let limit =
                    format!("{SPAN_LINE_LIMIT} lines and {} KiB", SNIPPET_BYTE_LIMIT / 1024);
                return Err(Error::input(format!(
                    "{shown}:{start}-{end} is over the limit of {limit} for a cited span"
                ))
                .with_hint("cite only the lines that show the claim"));
            }
        }
        Ok(Self { anchor, text })
    }
}

fn split_range<'a>(given: &'a str, current_dir: &Path) -> (&'a str, Option<(usize, usize)>) {
    let parse = || {
        let (path, range) = given.rsplit_once(':')?;
        let (start, end) = range.split_once(['-', '–']).unwrap_or((range, range));
        Some((path, Some((start.trim().parse().ok()?, end.trim().parse().ok()?))))
    };
    parse().filter(|_| !current_dir.join(given).exists()).unwrap_or((given, None))
}

fn unreadable(path: &Path, given: &str) -> Error {
    let given = one_line(given);
    match path.metadata() {
        Ok(meta) if meta.is_dir() => {
            Error::input(format!("{given} is a directory")).with_hint("cite a file in it")
        }
        Ok(meta) if meta.len() > FILE_SIZE_LIMIT => Error::input(format!(
            "{given} is over the limit of {} MiB for a cited file",
            FILE_SIZE_LIMIT >> 20
        ))
        .with_hint("cite a smaller file"),
        Ok(_) => Error::input(format!("cannot read {given}"))
            .with_hint("check that it is a regular, readable file"),
        Err(_) => Error::input(format!("there is no file {given}"))
            .with_hint("cite `PATH`, `PATH:A-B` or `PATH#SYMBOL`, from the current directory"),
    }
}

/// Whether the object stands as whole tokens in the cited lines, which earns tier 1.
pub fn states_object(citations: &[Citation], object: &str) -> bool {
    // A note is mostly longer than what it cites, and then cannot stand there.
    let filled = |text: &str| text.bytes().filter(u8::is_ascii_alphanumeric).count();
    citations
        .iter()
        .any(|citation| filled(&citation.text) >= filled(object) && states(&citation.text, object))
}

/// Whether the object stands as whole tokens in the text.
pub fn states(text: &str, object: &str) -> bool {
    let wanted = tokens(object);
    let has_word = wanted.iter().any(|token| token.contains(char::is_alphanumeric));
    has_word && tokens(&canonical(text)).windows(wanted.len()).any(|run| run == wanted)
}

/// Words, numbers with their dots, and single marks.
pub(super) fn tokens(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let continues = |(at, c): &(usize, char)| {
            let is_digit_at = |at: usize| rest.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
            is_word(*c) || *c == '.' && is_digit_at(at - 1) && is_digit_at(at + 1)
        };
        let length = match is_word(first) {
            true => {
                rest.char_indices().find(|next| !continues(next)).map_or(rest.len(), |(at, _)| at)
            }
            false => first.len_utf8(),
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_tokens_state_an_object() {
        let cited = [Citation {
            anchor: Anchor::default(),
            text: "const PORT = 3000; // node 18.2\nuse(  'pg' )".into(),
        }];
        for object in ["3000", "PORT = 3000", "pg", "use('pg')", "18.2"] {
            assert!(states_object(&cited, object), "{object}");
        }
        for object in ["300", "POR", "port", "18", "=", "3000 node"] {
            assert!(!states_object(&cited, object), "{object}");
        }
    }
}
