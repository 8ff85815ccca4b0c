//! Finding an anchor in the code: where it was, or where it has moved to.

use super::atoms::Rules;
use super::code::{Code, File};
use super::finder::FileSet;
use super::shape::{Place, Shape};
use super::span::Location;
use super::{drift, prose, span};
use crate::code::extract::Patterns;
use crate::code::lang::{Language, Lexing};
use crate::model::{Anchor, ClaimId};

/// The error is the problem that a reader is told of.
type Found<T> = Result<T, &'static str>;

pub const UNREADABLE: &str = "the file is too large or cannot be read";

/// Looks in the anchor's own file only.
pub fn in_own_file(code: &Code, anchor: &Anchor, claim: ClaimId) -> Found<Location> {
    let here = |lines: Option<(u32, u32)>| Location { path: anchor.path.clone(), lines };
    if anchor.named && anchor.symbol.is_none() {
        return if code.has_path(&anchor.path) { Ok(here(None)) } else { Err("the path is gone") };
    }
    let file = code.file(&anchor.path).ok_or_else(|| {
        if code.is_unreadable(&anchor.path) { UNREADABLE } else { "the file is gone" }
    })?;
    if !anchor.derived && anchor.snippet.is_none() && anchor.shape.is_none() {
        if anchor.digest.as_ref().is_some_and(|digest| *digest != span::digest(&file.text)) {
            return Err("the file changed");
        }
        return Ok(here(anchor.start.zip(anchor.end)));
    }
    let find = || lines_in(code, &file, anchor, claim);
    let lines = match file.anchor_cache(code) {
        Some(cache) => {
            cache.get_or((anchor, anchor.derived.then(|| (claim, code.read(Patterns::FILE)))), find)
        }
        None => find(),
    };
    lines.map(|lines| here(Some(lines)))
}

fn lines_in(code: &Code, file: &File, anchor: &Anchor, claim: ClaimId) -> Found<(u32, u32)> {
    if anchor.derived {
        let places = file.derived(code).ok_or("the file does not parse")?;
        return places.get(&claim).copied().ok_or("the file no longer yields it");
    }
    let places = places(file, anchor);
    if let Some(symbol) = anchor.symbol.as_ref().filter(|_| anchor.named) {
        // Its first line standing as it did spares a parse.
        let line = match places.first() {
            Some(place) => place.start,
            None => file.definition(symbol).ok_or("the symbol is gone")?.start,
        };
        return Ok((line, line));
    }
    // With fewer copies than before, the one that was cited may be the one that changed.
    let is_distinct = shape_of(anchor).is_some_and(|shape| shape.is_distinct);
    let has_all_copies = places.len() >= anchor.copies.unwrap_or(1) as usize;
    let best = best_place(&places, anchor)
        .filter(|best| has_all_copies || is_distinct && best.has_same_neighbours);
    let problem =
        if anchor.symbol.is_some() { "the definition changed" } else { "the lines changed" };
    best.map(|place| with_blank_edges(place, anchor)).ok_or(problem)
}

/// Looks in the files that have changed since `then`, the code that the anchor was made on.
pub fn in_other_files(
    code: &Code,
    then: &Code,
    anchor: &Anchor,
    claim: ClaimId,
) -> Option<Location> {
    if anchor.named {
        return prose::find_again(code, anchor);
    }
    if anchor.derived || anchor.shape.is_none() && anchor.snippet.is_none() {
        return None;
    }
    let name = anchor.symbol.as_deref().map(prose::last_word);
    let text = anchor.snippet.as_deref().or(name).unwrap_or_default();
    let language = |path: &str| Language::of(path).map(|language| language.name);
    let own_language = language(&anchor.path);
    let changed = || code.changed_since(then).into_iter();
    let is_other = |path: &String| *path != anchor.path && language(path) == own_language;
    let count_in = |code: &Code, path: &str| {
        code.file(path).map(|file| places(&file, anchor)).unwrap_or_default()
    };
    let holders: Vec<(String, Vec<Place>)> = code
        .files_with(text, FileSet::Changed(then.commit, own_language), || {
            changed().filter(|path| language(path) == own_language).collect()
        })
        .into_iter()
        .filter(|path| is_other(path) && code.has_changed_since(then, path))
        .map(|path| {
            let now = count_in(code, &path);
            (path, now)
        })
        .filter(|(_, now)| !now.is_empty())
        .collect();
    holders.first()?;
    holders.iter().for_each(|(path, _)| code.finder.note_found(path));
    let own = code.file(&anchor.path);
    // Without the old code, a twin cannot be told from a move, except by what is left in the old
    // place.
    if in_own_file(then, anchor, claim).is_err()
        && let Some((own, snippet)) = own.as_ref().zip(anchor.snippet.as_ref())
        && drift::closest(&own.text, snippet, anchor.start.unwrap_or(1)).is_some()
    {
        return None;
    }
    let mut balance = own.map_or(0, |own| places(&own, anchor).len()) as isize
        - anchor.copies.unwrap_or(1) as isize;
    // An old version is read only where it can matter, which spares a partial clone most fetches.
    let deleted = || changed().filter(|path| !code.has_path(path)).collect();
    for path in then.files_with(text, FileSet::Deleted, deleted).into_iter().filter(is_other) {
        balance -= count_in(then, &path).len() as isize;
    }
    let mut best = None;
    for (path, now) in holders {
        let before = count_in(then, &path).len();
        balance += now.len() as isize - before as isize;
        if let Some(place) = best_place(&now, anchor).filter(|_| now.len() > before) {
            let rank = (
                place.has_same_neighbours,
                path.rsplit('/').next() == anchor.path.rsplit('/').next(),
            );
            if best.as_ref().is_none_or(|(best, _)| rank > *best) {
                best =
                    Some((rank, Location { path, lines: Some(with_blank_edges(place, anchor)) }));
            }
        }
    }
    best.filter(|_| balance >= 0).map(|(.., location)| location)
}

fn shape_of(anchor: &Anchor) -> Option<Shape> {
    // A build without a language's grammar goes by the snippet.
    let is_known =
        |shape: &Shape| shape.rules == Rules::First || Language::of(&anchor.path).is_some();
    Shape::parse(anchor.shape.as_deref()?).filter(is_known)
}

pub fn places(file: &File, anchor: &Anchor) -> Vec<Place> {
    let outlined = shape_of(anchor).and_then(|shape| Some((shape, file.outline(shape.rules)?)));
    let Some((shape, outline)) = outlined else {
        let found = span::find(&file.text, anchor.snippet.as_deref().unwrap_or_default());
        return found
            .into_iter()
            .map(|(start, end)| Place { start, end, has_same_neighbours: false })
            .collect();
    };

    let mut places = outline.find(&shape);
    if anchor.digest.is_some() {
        // A whole file was cited, so what is added at its end is a change too.
        places.retain(|place| outline.shape(place.end + 1, u32::MAX).is_none());
    }
    if let Some(symbol) = anchor.symbol.as_ref().filter(|_| !anchor.named) {
        // A definition can grow at either end, which only a parser can tell from a new neighbour.
        let is_whole = |place: &Place| {
            file.definitions().iter().any(|found| {
                found.answers_to(symbol)
                    && found.start == place.start
                    && outline
                        .shape(found.start, found.end)
                        .is_some_and(|now| now.has_same_atoms(&shape))
            })
        };
        let has_no_braces = Language::of(&anchor.path)
            .is_some_and(|language| language.lexing.contains(&Lexing::Indentation));
        places.retain(|place| place.has_same_neighbours && !has_no_braces || is_whole(place));
    }
    places
}

fn best_place<'a>(places: &'a [Place], anchor: &Anchor) -> Option<&'a Place> {
    places.iter().min_by_key(|place| {
        (!place.has_same_neighbours, place.start.abs_diff(anchor.start.unwrap_or(0)))
    })
}

fn with_blank_edges(place: &Place, anchor: &Anchor) -> (u32, u32) {
    let lines = || anchor.snippet.iter().flat_map(|snippet| snippet.split('\n'));
    let is_blank = |line: &&str| line.trim().is_empty();
    let before = lines().take_while(is_blank).count() as u32;
    let after = lines().rev().take_while(is_blank).count() as u32;
    (place.start.saturating_sub(before).max(1), place.end + after)
}
