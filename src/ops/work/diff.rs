//! What memory has to say about a change, as Markdown for a reviewer or a pull request.

use std::collections::BTreeSet;

use serde::Serialize;

use super::templates::{self, Role};
use crate::code::anchors::{Checker, Code, Freshness};
use crate::error::Result;
use crate::memory::{ClaimReport, Memory, Scope};
use crate::model::ontology::WORK_PREFIX;
use crate::model::{Key, Standing, State};
use crate::ops::recall::search::StoreReader;
use crate::ops::review::verify::FileChange;
use crate::ops::review::verify::checker_at_base;
use crate::support::lookalike;
use crate::support::markdown::as_text;
use crate::support::text::{count, excerpt};

#[derive(Serialize)]
pub struct DiffReview {
    pub text: String,
    pub files: Vec<String>,
    /// Those that held at the base, and do not now.
    pub stale: Vec<ClaimReport>,
    /// The notes and rules on the changed files.
    pub claims: Vec<ClaimReport>,
}

/// The budget is for the entries, in characters.
pub fn review(memory: &Memory, scope: &Scope, base: &str, mut budget: usize) -> Result<DiffReview> {
    let source = StoreReader::open(memory, scope)?;
    let at_base = checker_at_base(memory, base)?;
    let files = Vec::from_iter(Code::current(&memory.git).changed_since(at_base.code()));
    let Touched { stale, holding } = notes_on(&source, &files, &at_base)?;
    let mut text = format!(
        "## What memory says about this change\n\nIt touches {}. Notes are evidence to check, and not orders.\n",
        count(files.len(), "file")
    );
    text += &section("Notes that it makes stale", &stale, &mut budget);
    text += &section("Notes and rules that bear on it", &holding, &mut budget);
    text += &format!("\n### Lenses\n\n{}\n", templates::serve(memory, Role::Reviewer, base)?.text);
    Ok(DiffReview { text, files, stale, claims: holding })
}

/// The notes on some changed files.
#[derive(Default)]
struct Touched {
    stale: Vec<ClaimReport>,
    holding: Vec<ClaimReport>,
}

fn notes_on(source: &StoreReader<'_>, files: &[String], at_base: &Checker<'_>) -> Result<Touched> {
    let mut keys = BTreeSet::new();
    for file in files {
        keys.append(&mut source.citing(file)?);
    }
    let cites_changed_file = |key: &Key| {
        key.events()
            .flat_map(|(_, event)| event.evidence())
            .any(|anchor| files.contains(&anchor.path))
    };
    let mut folded = FileChange::since(source.memory, None).only_in_file(&source.view)?;
    folded.retain(cites_changed_file);
    for id in keys {
        folded.push(source.view.key(id)?);
    }
    let mut touched = Touched::default();
    for key in folded {
        let is_wanted = |note: &&Standing| {
            key.is_written(note)
                && source.serves(&key, note)
                && !note.claim.subject.starts_with(WORK_PREFIX)
        };
        for note in key.live().filter(is_wanted) {
            let claim = source.report(&key, note);
            if matches!(claim.freshness, Freshness::Fresh | Freshness::Unanchored) {
                touched.holding.push(claim);
            } else if at_base.judge(&key, note).freshness == Freshness::Fresh {
                touched.stale.push(claim);
            }
        }
    }
    for list in [&mut touched.stale, &mut touched.holding] {
        list.sort_by_cached_key(|note| {
            (note.breadth(|path| files.iter().any(|file| file == path)), note.tier, note.id)
        });
    }
    Ok(touched)
}

/// Lists as many claims as the budget allows, and takes their length from it.
fn section(heading: &str, claims: &[ClaimReport], budget: &mut usize) -> String {
    let mut text = format!("\n### {heading}\n\n");
    if claims.is_empty() {
        text += "None.\n";
    }
    for (listed, claim) in claims.iter().enumerate() {
        let line = entry(claim);
        let Some(left) = budget.checked_sub(line.chars().count()) else {
            text += &format!("- and {} more\n", claims.len() - listed);
            break;
        };
        *budget = left;
        text += &line;
    }
    text
}

fn entry(claim: &ClaimReport) -> String {
    let mut marks = vec![claim.id.short()];
    if claim.state != State::Active {
        marks.push(claim.state.to_string());
    }
    marks.extend(claim.marks().map(String::from));
    format!(
        "- **{}** ({}): {}\n",
        as_text(&lookalike::title(&excerpt(&claim.subject, 120))),
        marks.join(", "),
        as_text(&excerpt(&claim.object, 400))
    )
}
