//! Turning `PATH:A-B` into an anchor.

use std::path::Path;
use std::rc::Rc;

use super::atoms::Rules;
use super::code::{FILE_SIZE_LIMIT, File};
use super::{Code, locate, span, statement};
use crate::code::lang::{self, Definition, LANGUAGES, Language};
use crate::error::{Error, Result};
use crate::git::Git;
use crate::model::{Anchor, Claim, lines};
use crate::secrets;
use crate::step::Step;
use crate::support::text::{HOLDS_NUL, count, one_line};

const SPAN_LINE_LIMIT: usize = 400;
const SNIPPET_BYTE_LIMIT: usize = 64 * 1024;
/// How many definitions a hint lists.
const MOST_LISTED: usize = 12;

pub struct Citation {
    pub anchor: Anchor,
    /// The cited lines, also when they are too many to store.
    text: String,
    file: Rc<File>,
}

impl Citation {
    /// Reads `PATH`, `PATH:A`, `PATH:A-B` or `PATH#SYMBOL`, given from `current_dir`.
    pub fn parse(git: &Git, code: &Code, current_dir: &Path, given: &str) -> Result<Self> {
        let (place, symbol) = split_symbol(given, current_dir);
        let (given_path, range) = split_range(place, current_dir);
        let (path, file) = quotable_file(git, code, current_dir, given_path, given)?;
        let mut citation = match symbol {
            Some(symbol) => Self::of_symbol(path, &file, symbol.trim())?,
            None => Self::of_lines(path, &file, range)?,
        };
        add_shape_and_copies(&mut citation.anchor, &file);
        refuse_secrets(&citation.anchor, given)?;
        Ok(citation)
    }

    fn of_symbol(path: String, file: &Rc<File>, symbol: &str) -> Result<Self> {
        refuse_file_without_symbols(&path, file)?;
        let Definition { start, end, .. } = only_definition(&path, file, symbol)?;
        // A long definition is known by its shape alone.
        let mut citation = Self::of_span(path, file, *start as usize, *end as usize);
        citation.anchor.symbol = Some(symbol.to_owned());
        Ok(citation)
    }

    /// It has a snippet unless the lines are over the limits.
    fn of_span(path: String, file: &Rc<File>, start: usize, end: usize) -> Self {
        let text = lines::slice(&file.text, (start as u32, end as u32)).to_owned();
        let is_quotable = end - start < SPAN_LINE_LIMIT && text.len() <= SNIPPET_BYTE_LIMIT;
        let anchor = Anchor {
            path,
            start: Some(start as u32),
            end: Some(end as u32),
            snippet: if is_quotable { Some(text.clone()) } else { None },
            ..Anchor::default()
        };
        Self { anchor, text, file: file.clone() }
    }

    fn of_lines(path: String, file: &Rc<File>, range: Option<(usize, usize)>) -> Result<Self> {
        let all = &*file.text;
        let mut lines = memchr::memchr_iter(b'\n', all.as_bytes()).count();
        if !all.is_empty() && !all.ends_with('\n') {
            lines += 1;
        }
        let shown = one_line(&path);
        let (start, end) = range.unwrap_or((1, lines.max(1)));
        if range.is_some() && (start == 0 || start > end || end > lines) {
            return Err(Error::input(format!(
                "{shown} has {}, so {start}-{end} is not a span of it",
                count(lines, "line")
            ))
            .with_hint("give the first and the last line, counted from 1, as in `PATH:10-14`"));
        }
        let Self { mut anchor, text, file } = Self::of_span(path, file, start, end);
        let is_blank = anchor.snippet.take_if(|snippet| snippet.trim().is_empty()).is_some();
        if range.is_none() {
            anchor.digest = Some(span::digest(all));
        } else if is_blank {
            return Err(Error::input(format!("{shown}:{start}-{end} is blank"))
                .with_hint("cite the lines that show the note"));
        } else if anchor.snippet.is_none() {
            let limit = format!("{SPAN_LINE_LIMIT} lines and {} KiB", SNIPPET_BYTE_LIMIT / 1024);
            return Err(Error::input(format!(
                "{shown}:{start}-{end} is over the limit of {limit} for a cited span"
            ))
            .with_hint("cite only the lines that show the note"));
        }
        Ok(Self { anchor, text, file })
    }

    fn states(&self, claim: &Claim) -> bool {
        // A note is mostly longer than what it cites, and then cannot stand there.
        let filled = |text: &str| text.bytes().filter(u8::is_ascii_alphanumeric).count();
        if filled(&self.text) < filled(&claim.object)
            || !statement::states(&self.text, &claim.object)
        {
            return false;
        }
        let Some((start, end)) = self.anchor.start.zip(self.anchor.end) else { return false };
        let lines = start as usize..=end as usize;
        let sections = self.file.sections();
        statement::assigns(&sections.code_of(&lines), claim) && sections.has_in_place(&lines, claim)
    }
}

/// The stored path and the file, unless it must not or cannot be quoted.
fn quotable_file(
    git: &Git,
    code: &Code,
    current_dir: &Path,
    given_path: &str,
    given: &str,
) -> Result<(String, Rc<File>)> {
    let path = code.stored_path(current_dir, given_path)?;
    if let Some(other) = code.other_worktree(current_dir, given_path) {
        let cause = format!("{} is in another worktree", one_line(given_path));
        let hint = format!("cite one checkout's files, and work there: {}", other.display());
        return Err(Error::input(cause).with_hint(hint));
    }
    let Some(file) = code.file(&path) else {
        let top = git.work_tree().unwrap_or(current_dir);
        return Err(unreadable(&top.join(&path), given));
    };
    if file.is_ignored(git)? {
        let cause =
            format!("{} is ignored by git, and ignored files are never quoted", one_line(&path));
        let hint = "cite a tracked file, or write the note without {}";
        return Err(Error::input(cause).with_steps(hint, [Step::Flag("file")]));
    }
    // A link may have the telling name, and its target an innocent one.
    code.refuse_credential_file(&path, &path)?;
    code.refuse_credential_file(given_path, &path)?;
    if file.text.contains('\0') {
        let cause = format!("{} is not a text file: it {HOLDS_NUL}", one_line(&path));
        return Err(Error::input(cause).with_hint("cite the code that uses it"));
    }
    Ok((path, file))
}

/// These find the lines again, and tell them from their twins.
fn add_shape_and_copies(anchor: &mut Anchor, file: &File) {
    if let Some((start, end)) = anchor.start.zip(anchor.end)
        && let Some(outline) = file.outline(Rules::best_for(&anchor.path))
    {
        anchor.shape = outline.shape(start, end).map(|shape| shape.to_string());
    }
    let copies = locate::places(file, anchor).len() as u32;
    if copies > 1 {
        anchor.copies = Some(copies);
    }
}

fn refuse_secrets(anchor: &Anchor, given: &str) -> Result<()> {
    secrets::refuse("the cited path", &anchor.path)?;
    let snippet = anchor.snippet.as_deref().unwrap_or_default();
    let hint = "cited lines are shown with the note: cite lines without the secret";
    secrets::refuse(&one_line(given), snippet).map_err(|error| error.with_hint(hint))
}

fn refuse_file_without_symbols(path: &str, file: &File) -> Result<()> {
    let shown = one_line(path);
    if Language::of(path).is_none() {
        let mut names: Vec<&str> = LANGUAGES.iter().map(|language| language.name).collect();
        let last = names.pop().unwrap_or_default();
        let cause = format!("{shown} is not {} or {last}, so it has no symbols", names.join(", "));
        let hint = if cfg!(feature = "more-languages") {
            "cite its lines, as in `PATH:10-14`"
        } else {
            "cite its lines, as in `PATH:10-14`; this build lacks the feature `more-languages`"
        };
        return Err(Error::input(cause).with_hint(hint));
    }
    if lang::has_more_tokens(&file.text, lang::MOST_TOKENS_TO_PARSE) {
        return Err(Error::input(format!("{shown} is too large to find symbols in"))
            .with_hint("cite its lines, as in `PATH:10-14`"));
    }
    Ok(())
}

fn only_definition<'f>(path: &str, file: &'f File, symbol: &str) -> Result<&'f Definition> {
    let mut found: Vec<&Definition> =
        file.definitions().iter().filter(|definition| definition.answers_to(symbol)).collect();
    if found.iter().any(|definition| definition.name == symbol) {
        found.retain(|definition| definition.name == symbol);
    }
    // A constructor has the name of its class.
    if let Some(outer) = found.first().map(|first| format!("{}.", first.name)) {
        found.retain(|definition| !definition.name.starts_with(&outer));
    }
    if let [only] = found[..] {
        return Ok(only);
    }
    let shown = one_line(path);
    let name = one_line(symbol);
    if found.is_empty() {
        let hint = format!("cite lines, or one of its definitions: {}", listed(file.definitions()));
        return Err(Error::input(format!("{shown} does not define `{name}`")).with_hint(hint));
    }
    let hint = format!("give its full name or cite its lines: {}", listed(found));
    Err(Error::input(format!("{shown} defines `{name}` more than once")).with_hint(hint))
}

fn listed<'d>(definitions: impl IntoIterator<Item = &'d Definition>) -> String {
    let describe = |definition: &Definition| {
        format!("{} (line {})", one_line(&definition.name), definition.start)
    };
    let described: Vec<String> = definitions.into_iter().take(MOST_LISTED).map(describe).collect();
    described.join(", ")
}

/// A file's own name may hold a `#`.
fn split_symbol<'a>(given: &'a str, current_dir: &Path) -> (&'a str, Option<&'a str>) {
    let Some((place, symbol)) = given.rsplit_once('#') else { return (given, None) };
    let (whole_path, _) = split_range(given, current_dir);
    if current_dir.join(whole_path).exists() { (given, None) } else { (place, Some(symbol)) }
}

/// A file's own name may end like a range.
fn split_range<'a>(given: &'a str, current_dir: &Path) -> (&'a str, Option<(usize, usize)>) {
    if let Some((path, written)) = given.rsplit_once(':')
        && let Some(range) = parse_range(written)
        && !current_dir.join(given).exists()
    {
        return (path, Some(range));
    }
    (given, None)
}

fn parse_range(written: &str) -> Option<(usize, usize)> {
    let (start, end) = written.split_once(['-', '–']).unwrap_or((written, written));
    Some((start.trim().parse().ok()?, end.trim().parse().ok()?))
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
    citations.iter().any(|citation| citation.states(claim))
}
