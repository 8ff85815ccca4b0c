//! Whether a claim still holds for the code at hand.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use super::{Code, span};
use crate::dates;
use crate::model::{Anchor, Key, Standing};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Freshness {
    Fresh,
    Stale,
    Unanchored,
}

impl fmt::Display for Freshness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["fresh", "stale", "unanchored"][*self as usize])
    }
}

/// A piece of evidence, where it is now. One that no longer holds keeps its old place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Located {
    pub path: String,
    pub start: Option<u32>,
    pub end: Option<u32>,
    pub holds: bool,
    /// Why it does not hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<&'static str>,
    /// The lines as they were cited.
    #[serde(skip)]
    pub snippet: Option<String>,
}

pub struct Judgement {
    pub freshness: Freshness,
    pub evidence: Vec<Located>,
    pub is_expired: bool,
}

pub struct Checker<'a> {
    code: Code<'a>,
    now: Timestamp,
}

impl<'a> Checker<'a> {
    pub fn new(code: Code<'a>, now: Timestamp) -> Self {
        Self { code, now }
    }

    pub fn code(&self) -> &Code<'a> {
        &self.code
    }

    pub fn is_stale(&self, key: &Key, standing: &Standing) -> bool {
        self.judge(key, standing).freshness == Freshness::Stale
    }

    /// A claim is fresh while all the evidence of any one of its observations holds.
    pub fn judge(&self, key: &Key, standing: &Standing) -> Judgement {
        let (holding, broken): (Vec<Vec<Located>>, Vec<Vec<Located>>) = key
            .basis(standing)
            .filter(|observation| !observation.evidence.is_empty())
            .map(|observation| observation.evidence.iter().map(|anchor| self.locate(anchor)).collect::<Vec<_>>())
            .partition(|evidence| evidence.iter().all(|located| located.holds));
        let is_expired = key
            .latest(standing, |event| event.until.as_deref())
            .is_some_and(|until| dates::has_passed(until, self.now));
        let freshness = match (holding.is_empty(), broken.is_empty()) {
            _ if is_expired => Freshness::Stale,
            (false, _) => Freshness::Fresh,
            (true, false) => Freshness::Stale,
            (true, true) => Freshness::Unanchored,
        };
        let mut evidence: Vec<Located> = Vec::new();
        let shown = if holding.is_empty() { &broken[broken.len().saturating_sub(1)..] } else { &holding };
        for located in shown.iter().flatten() {
            if !evidence
                .iter()
                .any(|seen| (&seen.path, seen.start, seen.end) == (&located.path, located.start, located.end))
            {
                evidence.push(located.clone());
            }
        }
        Judgement { freshness, evidence, is_expired }
    }

    fn locate(&self, anchor: &Anchor) -> Located {
        let found = self.find(anchor);
        let (start, end) = found.unwrap_or((anchor.start, anchor.end));
        Located {
            path: anchor.path.clone(),
            start,
            end,
            holds: found.is_ok(),
            problem: found.err(),
            snippet: anchor.snippet.clone(),
        }
    }

    fn find(&self, anchor: &Anchor) -> Result<(Option<u32>, Option<u32>), &'static str> {
        let text = self.code.read(&anchor.path).ok_or("the file is gone")?;
        let Some(snippet) = &anchor.snippet else {
            let is_same = anchor.digest.as_ref().is_none_or(|digest| *digest == span::digest(&text));
            return if is_same { Ok((anchor.start, anchor.end)) } else { Err("the file changed") };
        };
        let places = span::find(&text, snippet);
        // With fewer copies than before, the one that was cited may be the one that changed.
        let nearest = places.iter().min_by_key(|(start, _)| start.abs_diff(anchor.start.unwrap_or(0)));
        let (start, end) =
            nearest.filter(|_| places.len() >= anchor.copies.unwrap_or(1) as usize).ok_or("the lines changed")?;
        let blank_before = snippet.split('\n').take_while(|line| line.trim().is_empty()).count() as u32;
        let blank_after = snippet.rsplit('\n').take_while(|line| line.trim().is_empty()).count() as u32;
        Ok((Some(start.saturating_sub(blank_before).max(1)), Some(end + blank_after)))
    }
}
