//! Session history. It is the user's own, so these operations need no repository.

mod filter;
mod forget;
pub mod index;
pub mod push;
pub mod sample;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::filter::FilterRequest;
use self::forget::Retention;
pub use self::forget::{ForgetRequest, forget};
use crate::error::{Error, Result};
use crate::ops::usage::feedback;
use crate::sessions::Store;
pub use crate::sessions::browse::{DEFAULT_NEIGHBOURS, DEFAULT_PAGE, MessageReport, SessionReport};
use crate::sessions::browse::{Excerpt, Length, Listing, Timeline};
pub use crate::sessions::clear::{clear, keep_out, sessions_quoting};
use crate::sessions::intake::Intake;
pub use crate::sessions::intake::Totals;
pub use crate::sessions::search::DEFAULT_LIMIT;
use crate::sessions::search::{Hits, Query};
use crate::step::Step;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SearchRequest {
    pub query: String,
    pub limit: Option<usize>,
    /// Prefer recent
    pub relevant: bool,
    #[serde(flatten)]
    pub filter: FilterRequest,
    /// Entries to skip
    pub offset: usize,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReadRequest {
    pub message_id: Option<String>,
    pub session_id: Option<String>,
    pub before: Option<usize>,
    pub after: Option<usize>,
    pub limit: Option<usize>,
    /// Characters of one message, or messages, to skip
    pub offset: usize,
    /// The message of the session to show the part around.
    #[serde(skip)]
    pub around: Option<String>,
    #[serde(skip)]
    pub full: bool,
}

#[derive(Clone, Copy, Default, clap::Args)]
pub struct Options {
    /// Store credentials as they are
    #[arg(long)]
    no_redact: bool,
    /// Show what would be stored, and store nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl Options {
    fn intake(self, store: &Store) -> Result<Intake<'_>> {
        let is_rehearsal = self.dry_run || store.is_stand_in();
        let mut intake =
            if is_rehearsal { Intake::rehearse(store)? } else { Intake::begin(store)? };
        intake.redacts = !self.no_redact;
        Ok(intake)
    }

    /// Saves what was taken in, and does what follows from it.
    fn finish(self, intake: Intake<'_>, store: &Store, retention: Retention) -> Result<Totals> {
        // The current directory only helps to name projects, so one that has gone is no failure.
        let mut totals = intake.finish(&std::env::current_dir().unwrap_or_default())?;
        if !self.dry_run && !store.is_stand_in() {
            let now = Timestamp::now();
            totals.expired = retention.apply(store, now)?;
            feedback::assess_changed(store, now)?;
        }
        Ok(totals)
    }
}

/// The hits begin with the `offset` that are to be skipped, and the count leaves those out.
pub fn search(request: SearchRequest) -> Result<Hits> {
    let mut store = Store::open_or_empty()?;
    let mut hits = store.search(&Query {
        text: &request.query,
        limit: request.limit.unwrap_or(DEFAULT_LIMIT).saturating_add(request.offset),
        relevant: request.relevant,
        filter: request.filter.resolve(&store)?,
        now: Timestamp::now(),
    })?;
    hits.count = hits.count.saturating_sub(request.offset);
    Ok(hits)
}

/// A message, alone or among its neighbours, or else a page of a session.
pub fn read(request: &ReadRequest) -> Result<Excerpt> {
    let store = Store::open_or_empty()?;
    let ReadRequest { before, after, offset, .. } = *request;
    let limit = request.limit.unwrap_or(DEFAULT_PAGE);
    let length = if request.full { Length::Full } else { Length::Cut };
    if let Some(id) = &request.message_id {
        if before.is_none() && after.is_none() {
            return store.get(id, offset, length);
        }
        return store.context(id, before.unwrap_or(0), after.unwrap_or(0), length);
    }
    let Some(session) = &request.session_id else {
        let hint = "give the \"message_id\" or the \"session_id\" of a hit from session_search";
        return Err(Error::input("there is nothing to read").with_hint(hint));
    };
    let Some(id) = &request.around else { return store.show(session, offset, limit, length) };
    if store.find_session(session)? != store.find_message(id)?.session {
        return Err(Error::input(format!("message {id} belongs to another session"))
            .with_steps("run {}", [Step::Run(format!("sessions context {id}"))]));
    }
    let each_side = limit.saturating_sub(1) / 2;
    store.context(id, each_side, each_side, length)
}

#[cfg(feature = "ui")]
pub fn session_of(message: &MessageReport) -> Result<SessionReport> {
    let store = Store::open_or_empty()?;
    store.session(store.find_message(&message.message_id.to_string())?.session)
}

/// Where the words stand by which a search would find the text.
#[cfg(feature = "ui")]
pub fn matching_words(text: &str, query: &str) -> Vec<std::ops::Range<usize>> {
    let mut analyzer = crate::search::fulltext::Analyzer::new();
    let wanted = analyzer.search_terms(query);
    let mut found = Vec::new();
    if wanted.is_empty() {
        return found;
    }
    let mut start = 0;
    let is_gap = |c: char| !c.is_alphanumeric() && c != '_';
    for piece in text.split_inclusive(is_gap) {
        let word = piece.trim_end_matches(is_gap);
        if analyzer.search_terms(word).iter().any(|term| wanted.contains(term)) {
            found.push(start..start + word.len());
        }
        start += piece.len();
    }
    found
}

pub fn list(filter: FilterRequest, limit: usize) -> Result<Listing> {
    let store = Store::open_or_empty()?;
    store.list(&filter.resolve(&store)?, limit)
}

/// In stretches of this many seconds.
pub fn timeline(filter: FilterRequest, seconds: i64) -> Result<Timeline> {
    let store = Store::open_or_empty()?;
    store.timeline(&filter.resolve(&store)?, seconds)
}

/// Whether no session was ever stored. Of a store that cannot be opened, its own commands tell.
pub fn is_unused() -> bool {
    matches!(Store::open(), Ok(None))
}
