//! Turning `PATH:A-B` into an anchor.

use std::path::Path;

use super::atoms::Rules;
use super::code::{FILE_SIZE_LIMIT, File};

use super::{Code, locate, span, statement};
use crate::code::lang::{self, Definition, LANGUAGES, Language};
use crate::error::{Error, Result};
use crate::git::Git;
use crate::model::{Anchor, Claim};
use crate::secrets;
use crate::step::Step;
use crate::support::text::{HOLDS_NUL, count, one_line};

const SPAN_LINE_LIMIT: usize = 400;

const SNIPPET_BYTE_LIMIT: usize = 64 * 1024;

pub struct Citation {
    pub anchor: Anchor,
    /// The cited lines, also when they are too many to store.
    text: String,
}

impl Citation {
    /// Reads `PATH`, `PATH:A`, `PATH:A-B` or `PATH#SYMBOL`, given from `current_dir`.
    pub fn parse(git: &Git, code: &Code, current_dir: &Path, given: &str) -> Result<Self> {
        let (place, symbol) = given
            .rsplit_once('#')
            .filter(|_| !current_dir.join(split_range(given, current_dir).0).exists())
            .unzip();
        let (given_path, range) = split_range(place.unwrap_or(given), current_dir);
        let top = git.work_tree().unwrap_or(current_dir);
        let path = code.stored_path(current_dir, given_path)?;
        if let Some(other) = code.other_worktree(current_dir, given_path) {
            return Err(Error::input(format!("{} is in another worktree", one_line(given_path)))
                .with_hint(format!(
                    "cite one checkout's files, and work there: {}",
                    other.display()
                )));
        }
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
        code.refuse_credential_file(&path, &path)?;
        code.refuse_credential_file(given_path, &path)?;
        if file.text.contains('\0') {
            return Err(Error::input(format!(
                "{} is not a text file: it {HOLDS_NUL}",
                one_line(&path)
            ))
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
            .and_then(|(start, end)| file.outline(Rules::best_for(&anchor.path))?.shape(start, end))
            .map(|shape| shape.to_string());
        anchor.copies =
            Some(locate::places(&file, anchor).len() as u32).filter(|copies| *copies > 1);
        secrets::refuse("the cited path", &anchor.path)?;
        secrets::refuse(&one_line(given), anchor.snippet.as_deref().unwrap_or_default()).map_err(
            |error| {
                error.with_hint(
                    "cited lines are stored with the claim: cite lines without the secret",
                )
            },
        )?;
        Ok(citation)
    }

    fn of_symbol(path: String, file: &File, symbol: &str) -> Result<Self> {
        let (shown, name) = (one_line(&path), one_line(symbol));
        if Language::of(&path).is_none() {
            let names: Vec<_> = LANGUAGES.iter().map(|language| language.name).collect();
            let (others, last) = (names[..names.len() - 1].join(", "), names[names.len() - 1]);
            return Err(Error::input(format!(
                "{shown} is not {others} or {last}, so it has no symbols"
            ))
            .with_hint(if cfg!(feature = "more-languages") {
                "cite its lines, as in `PATH:10-14`"
            } else {
                "cite its lines, as in `PATH:10-14`; this build lacks the feature `more-languages`"
            }));
        }
        if lang::has_more_tokens(&file.text, lang::MOST_TOKENS_TO_PARSE) {
            return Err(Error::input(format!("{shown} is too large to find symbols in"))
                .with_hint("cite its lines, as in `PATH:10-14`"));
        }
        let mut found: Vec<&Definition> =
            file.definitions().iter().filter(|definition| definition.answers_to(symbol)).collect();
        if found.iter().any(|definition| definition.name == symbol) {
            found.retain(|definition| definition.name == symbol);
        }
        // A constructor has the name of its class.
        if let Some(outer) = found.first().map(|first| format!("{}.", first.name)) {
            found.retain(|definition| !definition.name.starts_with(&outer));
        }
        let [Definition { start, end, .. }] = found[..] else {
            let (cause, hint) = if found.is_empty() {
                found.extend(file.definitions());
                (format!("does not define `{name}`"), "cite lines, or one of its definitions")
            } else {
                (format!("defines `{name}` more than once"), "give its full name or cite its lines")
            };
            let describe =
                |one: &Definition| format!("{} (line {})", one_line(&one.name), one.start);
            let listed: Vec<_> = found.into_iter().take(12).map(describe).collect();
            return Err(Error::input(format!("{shown} {cause}"))
                .with_hint(format!("{hint}: {}", listed.join(", "))));
        };
        // A long definition is known by its shape alone.
        let mut citation = Self::of_span(path, &file.text, *start as usize, *end as usize);
        citation.anchor.symbol = Some(symbol.to_owned());
        Ok(citation)
    }

    /// It has a snippet unless the lines are over the limits.
    fn of_span(path: String, file: &str, start: usize, end: usize) -> Self {
        let line_end = |line: usize| memchr::memchr_iter(b'\n', file.as_bytes()).nth(line - 1);
        let from = if start == 1 { 0 } else { line_end(start - 1).map_or(0, |at| at + 1) };
        let text = file[from..line_end(end).unwrap_or(file.len())].to_owned();
        let is_quotable = end - start < SPAN_LINE_LIMIT && text.len() <= SNIPPET_BYTE_LIMIT;
        let (start, end) = (Some(start as u32), Some(end as u32));
        let snippet = is_quotable.then(|| text.clone());
        Self { anchor: Anchor { path, start, end, snippet, ..Anchor::default() }, text }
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
        let Self { mut anchor, text } = Self::of_span(path, file, start, end);
        let is_blank = anchor.snippet.take_if(|snippet| snippet.trim().is_empty()).is_some();
        if range.is_none() {
            anchor.digest = Some(span::digest(file));
        } else if is_blank {
            return Err(Error::input(format!("{shown}:{start}-{end} is blank"))
                .with_hint("cite the lines that show the claim"));
        } else if anchor.snippet.is_none() {
            let limit = format!("{SPAN_LINE_LIMIT} lines and {} KiB", SNIPPET_BYTE_LIMIT / 1024);
            return Err(Error::input(format!(
                "{shown}:{start}-{end} is over the limit of {limit} for a cited span"
            ))
            .with_hint("cite only the lines that show the claim"));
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
        Err(_) => Error::input(format!("there is no file {given}")).with_hint(
            "cite `PATH`, `PATH:A-B`, `PATH#SYMBOL` or `DIR/`, from the current directory",
        ),
    }
}

/// Whether the cited lines give the claim's key this value, which earns tier 1.
pub fn states_claim(citations: &[Citation], claim: &Claim) -> bool {
    // A note is mostly longer than what it cites, and then cannot stand there.
    let filled = |text: &str| text.bytes().filter(u8::is_ascii_alphanumeric).count();
    citations.iter().any(|Citation { text, .. }| {
        filled(text) >= filled(&claim.object) && statement::assigns(text, claim)
    })
}
