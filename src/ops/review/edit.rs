//! A person's changes to the parts of a note.

use crate::code::anchors::Code;
use crate::error::Result;
use crate::memory::{ClaimReport, Memory};
use crate::model::trigger::NEVER;
use crate::ops::notes::cue::CueChange;
use crate::ops::notes::revise::{Dropped, Grounds, Revision};
use crate::ops::notes::support::{Checks, Support};
use crate::ops::notes::text::new_claim;

/// `None` keeps a part, and blank text takes it away.
#[derive(Default, PartialEq)]
pub struct Edit {
    pub text: Option<String>,
    pub when: Option<String>,
    /// One on each line.
    pub on: Option<String>,
    pub falsifier: Option<String>,
    pub valid_from: Option<String>,
    pub until: Option<String>,
    /// The places to cite instead, one on each line. Blank text keeps the evidence.
    pub files: Option<String>,
}

impl Edit {
    pub(super) fn revision(
        &self,
        memory: &Memory,
        code: &Code<'_>,
        old: &ClaimReport,
    ) -> Result<Revision> {
        let claim =
            new_claim(&old.subject, &old.predicate, self.text.as_ref().unwrap_or(&old.object))?;
        let support = Support {
            when: filled(&self.when),
            on: if is_blank(&self.on) { vec![NEVER.into()] } else { lines(&self.on) },
            files: lines(&self.files),
            falsifier: filled(&self.falsifier),
            valid_from: filled(&self.valid_from),
            until: filled(&self.until),
            ..Support::default()
        };
        let checked = support.check(memory, code, &mut Checks::default())?;
        let cue = if is_blank(&self.when) {
            Some(CueChange::Remove)
        } else {
            checked.when.map(CueChange::Set)
        };
        let grounds = if checked.citations.is_empty() {
            None
        } else {
            Some(Grounds::cited(checked.citations, &claim))
        };
        let dropped = Dropped {
            falsifier: is_blank(&self.falsifier),
            valid_from: is_blank(&self.valid_from),
            until: is_blank(&self.until),
        };
        Ok(Revision {
            claim: Some(claim),
            grounds,
            details: checked.details,
            dropped,
            cue,
            ..Revision::default()
        })
    }
}

fn is_blank(part: &Option<String>) -> bool {
    part.as_ref().is_some_and(|text| text.trim().is_empty())
}

fn filled(part: &Option<String>) -> Option<String> {
    if is_blank(part) { None } else { part.clone() }
}

fn lines(part: &Option<String>) -> Vec<String> {
    let lines = part.iter().flat_map(|text| text.lines()).map(str::trim);
    lines.filter(|line| !line.is_empty()).map(str::to_owned).collect()
}
