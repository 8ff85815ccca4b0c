//! Anchors that a note gives itself, by naming paths and symbols that exist.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use super::Code;
use super::atoms::Rules;
use super::holders::{self, source_paths};
use super::span::Location;
use crate::code::lang::names::{Name, NameKind, named_in};
use crate::code::lang::{Language, Lexing};
use crate::model::{Anchor, Claim};

const MOST_ANCHORS: usize = 32;
/// How many files are parsed in search of one name. Those that seem to define it come first.
const MOST_FILES: usize = 6;
/// Past this many names, as in a large import, one table of all words is cheaper than a search for
/// each.
const SEARCHES_BEFORE_TABLE: usize = 40;

/// Resolves names against one state of the code, remembering what it has found.
#[derive(Default)]
pub struct Resolver {
    known: RefCell<HashMap<String, Option<Anchor>>>,
}

impl Resolver {
    /// An anchor for each name that resolves now. One that never did can never go stale.
    pub fn anchors(&self, code: &Code, claim: &Claim) -> Vec<Anchor> {
        let mut anchors: Vec<Anchor> = Vec::new();
        let names: Vec<Name> =
            [&claim.subject, &claim.object].into_iter().flat_map(|text| named_in(text)).collect();
        // One pass over the code serves all the symbols of a note.
        let holders = OnceCell::new();
        let symbols = || {
            names.iter().filter(|name| name.kind == NameKind::Symbol).map(|name| name.text.as_str())
        };
        for name in &names {
            let known = self.known.borrow().get(&name.text).cloned();
            let anchor = known.unwrap_or_else(|| match name.kind {
                NameKind::Path => path_anchor(code, &name.text),
                NameKind::Symbol => self.symbol_anchor(code, &name.text, || {
                    holders.get_or_init(|| files_holding(code, symbols()))
                }),
                NameKind::Script | NameKind::Target => None,
            });
            self.known.borrow_mut().insert(name.text.clone(), anchor.clone());
            if let Some(anchor) = anchor
                && !anchors.contains(&anchor)
                && anchors.len() < MOST_ANCHORS
            {
                anchors.push(anchor);
            }
        }
        anchors
    }

    fn symbol_anchor<'h>(
        &self,
        code: &Code,
        symbol: &str,
        holders: impl FnOnce() -> &'h Vec<String>,
    ) -> Option<Anchor> {
        let (path, start) = if self.known.borrow().len() > SEARCHES_BEFORE_TABLE {
            define(code, symbol, &holders::find(code, last_word(symbol)))?
        } else {
            define(code, symbol, holders())?
        };
        let file = code.file(&path)?;
        let mut numbered = (1..).zip(file.text.lines()).skip(start as usize - 1);
        // A definition may start with its decorators.
        let (line, _) = numbered.find(|(_, text)| text.contains(last_word(symbol)))?;
        let shape = file.outline(Rules::best_for(&path))?.shape(line, line)?.to_string();
        Some(Anchor {
            path,
            start: Some(line),
            end: Some(line),
            symbol: Some(symbol.to_owned()),
            shape: Some(shape),
            named: true,
            ..Anchor::default()
        })
    }
}

/// A path from the top, or the end of exactly one path. The latter is kept as the snippet.
fn path_anchor(code: &Code, name: &str) -> Option<Anchor> {
    let name = name.trim_end_matches('/');
    let named = |path: &str| Anchor { path: path.to_owned(), named: true, ..Anchor::default() };
    if code.lists_path(name) {
        return Some(named(name));
    }
    let mut paths = paths_ending_in(code, name);
    let path = paths.next()?;
    if paths.next().is_some() {
        return None;
    }
    Some(Anchor { snippet: Some(name.to_owned()), ..named(path) })
}

fn paths_ending_in<'a>(code: &'a Code, name: &'a str) -> impl Iterator<Item = &'a str> {
    code.listing().iter().map(|file| file.path.as_str()).filter(move |path| {
        path.strip_suffix(name).is_some_and(|above| above.is_empty() || above.ends_with('/'))
    })
}

/// Where the name resolves now that it has left its file.
pub fn find_again(code: &Code, anchor: &Anchor) -> Option<Location> {
    if let Some(symbol) = &anchor.symbol {
        let (path, line) =
            define(code, symbol, &holders::find_remembering(code, last_word(symbol)))?;
        code.finder.note_found(&path);
        return Some(Location { path, lines: Some((line, line)) });
    }
    code.finder.reads.borrow_mut().listing = true;
    if let Some(path) = code.renamed_folder(&anchor.path).filter(|now| code.has_path(now)) {
        return Some(Location { path, lines: None });
    }
    let path = paths_ending_in(code, anchor.snippet.as_ref()?).next()?;
    Some(Location { path: path.to_owned(), lines: None })
}

fn files_holding<'s>(code: &Code, symbols: impl Iterator<Item = &'s str>) -> Vec<String> {
    let words: Vec<_> =
        symbols.map(|symbol| memchr::memmem::Finder::new(last_word(symbol))).collect();
    let mut buffer = Vec::new();
    source_paths(code)
        .filter(|path| code.may_hold(path, &words, &mut buffer))
        .map(str::to_owned)
        .collect()
}

/// The file and the line that define the symbol.
fn define(code: &Code, symbol: &str, paths: &[String]) -> Option<(String, u32)> {
    let mut holders = Vec::new();
    for path in paths {
        if let Some(text) = code.read(path)
            && let Some(language) = Language::of(path)
            && let Some(sign) = best_sign(&text, last_word(symbol), language)
            // A qualified name can be defined only where its qualifier stands too.
            && symbol.split(['.', ':', '#']).all(|part| text.contains(part))
        {
            holders.push((sign, path));
        }
    }
    holders.sort();
    holders.into_iter().take(MOST_FILES).find_map(|(_, path)| {
        let line = code.file(path)?.definition(symbol)?.start;
        Some((path.to_owned(), line))
    })
}

/// What suggests, without a parse, that a word is defined where it stands. The best comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum DefinitionSign {
    /// It follows a keyword that defines.
    Keyword,
    /// It opens a line, follows a type or is assigned to.
    Position,
}

fn best_sign(text: &str, word: &str, language: &Language) -> Option<DefinitionSign> {
    if word.is_empty() {
        return None;
    }
    memchr::memmem::find_iter(text.as_bytes(), word)
        .filter_map(|at| sign_between(&text[..at], &text[at + word.len()..], language))
        .min()
}

fn sign_between(before: &str, after: &str, language: &Language) -> Option<DefinitionSign> {
    if before.ends_with(is_word) || after.starts_with(is_word) {
        return None;
    }
    let lead = before.trim_end_matches([' ', '\t', '*']);
    let previous_word = lead.rsplit(|c| !is_word(c)).next().unwrap_or_default();
    if language.keywords.contains(&previous_word) {
        return Some(DefinitionSign::Keyword);
    }
    let opens_line = lead.is_empty() || lead.ends_with('\n');
    let is_assigned = after.trim_start_matches(' ').starts_with('=');
    let may_define = if language.lexing.contains(&Lexing::Indentation) {
        opens_line && (is_assigned || after.starts_with(':'))
    } else {
        let follows_type = !previous_word.is_empty()
            || lead.ends_with([')', '>', ']', '&', '?', ':'])
            || lead.ends_with("def self.");
        opens_line || follows_type || is_assigned
    };
    if may_define { Some(DefinitionSign::Position) } else { None }
}

pub fn last_word(symbol: &str) -> &str {
    symbol.rsplit(['.', ':', '#']).next().unwrap_or(symbol)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}
