//! Which of a query's matches a search serves, and why it holds back the others.

use std::cell::Cell;

use jiff::Timestamp;

use super::{Request, StoreReader, is_in_scale};
use crate::code::anchors::Freshness;
use crate::error::Result;
use crate::memory::ClaimReport;
use crate::model::policy::Review;
use crate::model::{Key, Standing, State};
use crate::search::index::{Score, Summary};
use crate::store::tracking;

pub struct Sieve<'s, 'a> {
    reader: &'s StoreReader<'a>,
    request: &'s Request,
    /// The moment at which a claim must have been true, if that is not now.
    valid_at: Option<Timestamp>,
    /// The reader has drafts of its own, or the team serves drafts before their review.
    has_drafts: bool,
    /// No remote's memory has reached this clone.
    is_cut_off: bool,
    /// Why a match was last held back, for the log.
    pub withheld: Cell<Option<&'static str>>,
    pub stale_left_out: Cell<usize>,
}

impl<'s, 'a> Sieve<'s, 'a> {
    pub fn new(reader: &'s StoreReader<'a>, request: &'s Request) -> Result<Self> {
        Ok(Self {
            reader,
            request,
            valid_at: reader.memory.valid_at(reader.scope)?,
            has_drafts: !reader.draft_owners.is_empty() || reader.checker.review() == Review::After,
            is_cut_off: tracking::names(&reader.memory.git)?.is_empty(),
            withheld: Cell::new(None),
            stale_left_out: Cell::new(0),
        })
    }

    /// What the index alone can tell, before the claim is read.
    pub fn may_admit(&self, summary: Summary) -> bool {
        if !is_in_scale(&self.request.scales, summary.scale, summary.is_preference) {
            self.withheld.set(Some("out of scale"));
            return false;
        }
        let may_serve_drafts = self.request.drafts || self.is_cut_off || self.has_drafts;
        if summary.state == State::Draft && !may_serve_drafts {
            self.withheld.set(Some("only drafts"));
            return false;
        }
        !(summary.is_derived && self.reader.scope.without_derived)
    }

    /// The claim's report, if the search serves it.
    pub fn admit(
        &self,
        key: &Key,
        standing: &Standing,
        score: &Score,
    ) -> Result<Option<ClaimReport>> {
        if !self.is_for_reader(key, standing) {
            self.withheld.set(Some("only drafts"));
            return Ok(None);
        }
        let claim = self.reader.report(key, standing);
        let is_switched_off =
            score.derived.is_some() && !self.reader.view.derives(&claim.predicate)?;
        let is_true = match self.valid_at {
            Some(moment) => key.true_at(moment).iter().any(|held| held.id == standing.id),
            None => claim.state.is_live() || claim.stands_in,
        };
        if claim.upcoming {
            self.withheld.set(Some("starts later"));
            return Ok(None);
        }
        if is_switched_off || !is_true {
            return Ok(None);
        }

        // Today's code says nothing of a value that has had its time.
        let is_past = self.valid_at.is_some() && !claim.state.is_live();
        if is_past || self.request.stale {
            return Ok(Some(claim));
        }
        match claim.freshness {
            Freshness::Fresh | Freshness::Unanchored => return Ok(Some(claim)),
            Freshness::Stale => self.stale_left_out.update(|count| count + 1),
            Freshness::Elsewhere => self.withheld.set(Some("on another branch")),
        }
        Ok(None)
    }

    fn is_for_reader(&self, key: &Key, standing: &Standing) -> bool {
        if self.reader.serves(key, standing) || self.request.drafts {
            return true;
        }
        // A clone that could only start from a branch's file has nothing else to go by.
        self.is_cut_off && key.basis(standing).any(|event| event.is_first_import())
    }
}
