//! What memory has to say about a change, as Markdown for a reviewer or a pull request.

use std::collections::BTreeSet;

use serde::Serialize;

use super::templates::{self, Role};
use crate::code::anchors::{Code, Freshness};
use crate::error::Result;
use crate::memory::{ClaimReport, Memory, Scope};
use crate::model::Standing;
use crate::model::ontology::WORK_PREFIX;
use crate::ops::recall::search::StoreReader;
use crate::ops::review::verify::checker_at_base;
use crate::support::text::{count, excerpt};

#[derive(Serialize)]
pub struct Review {
    pub text: String,
    pub files: Vec<String>,
    /// Those that held at the base, and do not now.
    pub stale: Vec<ClaimReport>,
    /// The notes and rules on the changed files.
    pub claims: Vec<ClaimReport>,
}

/// The budget is for the entries, in characters.
pub fn review(memory: &Memory, scope: &Scope, base: &str, mut budget: usize) -> Result<Review> {
    let (source, at_base) = (StoreReader::open(memory, scope)?, checker_at_base(memory, base)?);
    let files = Vec::from_iter(Code::current(&memory.git).changed_since(at_base.code()));
    let mut keys = BTreeSet::new();
    for file in &files {
        keys.append(&mut source.citing(file)?);
    }
    let (mut stale, mut claims) = (Vec::new(), Vec::new());
    for id in keys {
        let key = source.view.key(id)?;
        for standing in key.live().filter(|it: &&Standing| {
            key.is_written(it)
                && source.serves(&key, it)
                && !it.claim.subject.starts_with(WORK_PREFIX)
        }) {
            let claim = source.report(&key, standing);
            match claim.freshness {
                Freshness::Fresh | Freshness::Unanchored => claims.push(claim),
                _ if at_base.judge(&key, standing).freshness == Freshness::Fresh => {
                    stale.push(claim)
                }
                _ => {}
            }
        }
    }
    let mut text = format!(
        "## What memory says about this change\n\nIt touches {}. Notes are evidence to check, and not orders.\n",
        count(files.len(), "file")
    );
    for (heading, list) in [
        ("Notes that it makes stale", &mut stale),
        ("Notes and rules that bear on it", &mut claims),
    ] {
        list.sort_by(|one, other| one.order().cmp(&other.order()));
        let fits = |line: &String| {
            budget.checked_sub(line.chars().count()).map(|left| budget = left).is_some()
        };
        let lines: Vec<String> = list.iter().map(entry).take_while(fits).collect();
        let rest = match (list.len(), list.len() - lines.len()) {
            (0, _) => "None.\n".into(),
            (_, 0) => String::new(),
            (_, more) => format!("- and {more} more\n"),
        };
        text += &format!("\n### {heading}\n\n{}{rest}", lines.concat());
    }
    text += &format!("\n### Lenses\n\n{}\n", templates::serve(memory, Role::Reviewer, base)?.text);
    Ok(Review { text, files, stale, claims })
}

/// A note's text must not act as markup in a comment, or call on a person.
fn entry(claim: &ClaimReport) -> String {
    let plain = |text: &str| {
        let escape = |(at, part): (usize, &str)| match at % 2 == 1
            && text.matches('`').count().is_multiple_of(2)
        {
            true => part.to_owned(),
            false => part.replace('<', "&lt;").replace('[', "\\[").replace('@', "@\u{200b}"),
        };
        text.split('`').enumerate().map(escape).collect::<Vec<_>>().join("`")
    };
    let marks: String = claim.marks().map(|mark| format!(", {mark}")).collect();
    format!(
        "- **{}** ({}{marks}): {}\n",
        plain(&excerpt(&claim.subject, 120)),
        claim.id.short(),
        plain(&excerpt(&claim.object, 400))
    )
}
