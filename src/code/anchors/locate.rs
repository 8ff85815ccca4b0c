//! Finding an anchor in the code: where it was, or where it has moved to.

use super::atoms::Rules;
use super::code::{Code, File};
use super::finder::FileSet;
use super::shape::{Place, Shape};
use super::span::Location;
use super::{drift, prose, span};
use crate::code::extract::Patterns;
use crate::code::lang::{Language, Lexing};
use crate::model::{Anchor, ClaimId, lines};
use crate::support::text::file_name;

/// The error is the problem that a reader is told of.
type Lookup<T> = Result<T, &'static str>;

pub const UNREADABLE: &str = "the file is too large or cannot be read";

pub fn holds_in_own_file(code: &Code, anchor: &Anchor, claim: ClaimId) -> bool {
    in_own_file(code, anchor, claim).is_ok()
}

/// Looks in the anchor's own file only.
pub fn in_own_file(code: &Code, anchor: &Anchor, claim: ClaimId) -> Lookup<Location> {
    let here = |lines: Option<(u32, u32)>| Location { path: anchor.path.clone(), lines };
    if anchor.named && anchor.symbol.is_none() {
        return if code.has_path(&anchor.path) { Ok(here(None)) } else { Err("the path is gone") };
    }
    let file = code.file(&anchor.path).ok_or_else(|| {
        if code.is_unreadable(&anchor.path) { UNREADABLE } else { "the file is gone" }
    })?;
    if !anchor.derived && !can_be_sought(anchor) {
        if anchor.digest.as_ref().is_some_and(|digest| *digest != span::digest(&file.text)) {
            return Err("the file changed");
        }
        return Ok(here(anchor.start.zip(anchor.end)));
    }
    let find = || lines_in(code, &file, anchor, claim);
    let lines = match file.anchor_cache(code) {
        Some(cache) => {
            // Where a derived claim stands depends on the claim and on the team's patterns too.
            let derivation =
                if anchor.derived { Some((claim, code.read(Patterns::FILE))) } else { None };
            cache.get_or((anchor, derivation), find)?
        }
        None => find()?,
    };
    Ok(here(Some(lines)))
}

fn can_be_sought(anchor: &Anchor) -> bool {
    anchor.shape.is_some() || anchor.lines_hash.is_some() || anchor.snippet.is_some()
}

fn lines_in(code: &Code, file: &File, anchor: &Anchor, claim: ClaimId) -> Lookup<(u32, u32)> {
    if anchor.derived {
        let places = file.derived(code).ok_or("the file does not parse")?;
        return places.get(&claim).copied().ok_or("the file no longer yields it");
    }
    let places = places(file, anchor);
    if anchor.named
        && let Some(symbol) = &anchor.symbol
    {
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
    if anchor.derived || !can_be_sought(anchor) {
        return None;
    }
    let holders = changed_holders(code, then, anchor);
    if holders.is_empty() {
        return None;
    }
    for (path, _) in &holders {
        code.finder.note_found(path);
    }
    let own = code.file(&anchor.path);
    let cited = cited_lines(code, anchor, &holders);
    // Without the old code, a twin cannot be told from a move, except by what is left in the old
    // place.
    if in_own_file(then, anchor, claim).is_err()
        && let Some((own, cited)) = own.as_ref().zip(cited.as_ref())
        && drift::closest(&own.text, cited, anchor.start.unwrap_or(1)).is_some()
    {
        return None;
    }

    // If the code has fewer copies than it had, the cited one may be the one that is gone.
    let mut copies_now = own.map_or(0, |own| places(&own, anchor).len());
    let mut copies_then = anchor.copies.unwrap_or(1) as usize + deleted_copies(code, then, anchor);
    let mut best = None;
    for (path, now) in holders {
        let before = places_at(then, &path, anchor).len();
        copies_now += now.len();
        copies_then += before;
        if now.len() <= before {
            continue;
        }
        let Some(place) = best_place(&now, anchor) else { continue };
        let has_same_name = file_name(&path) == file_name(&anchor.path);
        let rank = (place.has_same_neighbours, has_same_name);
        if best.as_ref().is_none_or(|(best_rank, _)| rank > *best_rank) {
            best = Some((rank, Location { path, lines: Some(with_blank_edges(place, anchor)) }));
        }
    }
    let (_, location) = best?;
    if copies_now >= copies_then { Some(location) } else { None }
}

/// Where history does not have the lines, a file that holds them now will do.
fn cited_lines(code: &Code, anchor: &Anchor, holders: &[(String, Vec<Place>)]) -> Option<String> {
    if anchor.snippet.is_some() || anchor.lines_hash.is_none() {
        return anchor.snippet.clone();
    }
    let (path, places) = holders.first()?;
    let place = places.first()?;
    Some(lines::slice(&code.read(path)?, (place.start, place.end)).to_owned())
}

/// The other files that have changed since `then` and hold the cited lines, with the places.
fn changed_holders(code: &Code, then: &Code, anchor: &Anchor) -> Vec<(String, Vec<Place>)> {
    let own_language = language_name(&anchor.path);
    let list_changed = || {
        let changed = code.changed_since(then).into_iter();
        changed.filter(|path| language_name(path) == own_language).collect()
    };
    let set = FileSet::Changed(then.commit, own_language);
    let mut holders = Vec::new();
    for path in code.files_with(sought_text(anchor), set, list_changed) {
        if !is_other_of_same_language(&path, anchor) || !code.has_changed_since(then, &path) {
            continue;
        }
        let places = places_at(code, &path, anchor);
        if !places.is_empty() {
            holders.push((path, places));
        }
    }
    holders
}

/// How many copies the files had that were deleted since `then`.
fn deleted_copies(code: &Code, then: &Code, anchor: &Anchor) -> usize {
    // An old version is read only where it can matter, which spares a partial clone most fetches.
    let list_deleted =
        || code.changed_since(then).into_iter().filter(|path| !code.has_path(path)).collect();
    then.files_with(sought_text(anchor), FileSet::Deleted, list_deleted)
        .iter()
        .filter(|path| is_other_of_same_language(path, anchor))
        .map(|path| places_at(then, path, anchor).len())
        .sum()
}

/// A file can hold the anchor only if it has the words of this text.
fn sought_text(anchor: &Anchor) -> &str {
    let name = anchor.symbol.as_deref().map(prose::last_word);
    anchor.snippet.as_deref().or(name).unwrap_or_default()
}

fn language_name(path: &str) -> Option<&'static str> {
    Language::of(path).map(|language| language.name)
}

fn is_other_of_same_language(path: &str, anchor: &Anchor) -> bool {
    path != anchor.path && language_name(path) == language_name(&anchor.path)
}

fn places_at(code: &Code, path: &str, anchor: &Anchor) -> Vec<Place> {
    code.file(path).map(|file| places(&file, anchor)).unwrap_or_default()
}

fn shape_of(anchor: &Anchor) -> Option<Shape> {
    // A build without a language's grammar goes by the lines' hash.
    let is_known =
        |shape: &Shape| shape.rules == Rules::First || Language::of(&anchor.path).is_some();
    Shape::parse(anchor.shape.as_deref()?).filter(is_known)
}

pub fn places(file: &File, anchor: &Anchor) -> Vec<Place> {
    let outlined = shape_of(anchor).and_then(|shape| Some((shape, file.outline(shape.rules)?)));
    let Some((shape, outline)) = outlined else {
        let found = lines::find(&file.text, &anchor.hash_of_lines().unwrap_or_default());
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
    if !anchor.named
        && let Some(symbol) = &anchor.symbol
    {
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
    let (before, after) = anchor.blank_edges();
    (place.start.saturating_sub(before).max(1), place.end.saturating_add(after))
}
