//! The discussion beside a claim.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lineage;
use super::text::checked_text;
use crate::error::{Error, Result};
use crate::memory::lookup::{Address, holds_claim};
use crate::memory::{Change, ClaimReport, Memory, Notice, Scope, describe_writer};
use crate::model::{ClaimId, Commented, EventId, Field, Key, Kind};
use crate::step::Step;
use crate::store::Message;
use crate::store::refs::MemoryRef;

#[derive(Debug, Serialize)]
pub struct Talk {
    /// The commit of the comment that this call added.
    pub commit: Option<String>,
    pub claims: Vec<ClaimReport>,
    /// Oldest first.
    pub comments: Vec<Comment>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

#[derive(Debug, Serialize)]
pub struct Comment {
    pub id: EventId,
    /// The version of the claim that it was written about.
    pub claim: Option<ClaimId>,
    pub author: Option<String>,
    pub agent: Option<String>,
    pub session: Option<String>,
    pub time: Option<String>,
    pub text: String,
    #[serde(skip)]
    pub writer: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    /// Claim id or prefix
    pub id: String,
    /// Your comment; leave out to read
    pub message: Option<String>,
}

/// The discussion of a claim's key, under all its titles, after adding `message` to it.
pub fn talk(memory: &Memory, scope: &Scope, Request { id, message }: &Request) -> Result<Talk> {
    let text = checked_text(Field::COMMENT, message.as_deref())?;
    let address = memory.find_claim(scope, id)?;
    let Change { commit, notices, .. } = match text {
        Some(text) => comment(memory, scope, address, text)?,
        None => Change::default(),
    };
    let view = memory.view(scope)?;
    let key = view.key(address.key)?;
    let claims = vec![ClaimReport::new(&key, address.standing(&key)?, &memory.checker_for(scope)?)];
    let threads = lineage::of(&view, address.key)?;
    let mut comments: Vec<Comment> = threads.values().flat_map(comments_of).collect();
    // Events of different keys have no causal order.
    if threads.len() > 1 {
        comments.sort_by(|one, other| one.time.cmp(&other.time));
    }
    Ok(Talk { commit, claims, comments, notices })
}

pub fn comment(memory: &Memory, scope: &Scope, address: Address, text: String) -> Result<Change> {
    if scope.rev.is_some() || scope.as_of.is_some() {
        return Err(Error::input("a comment is added to today's memory")
            .with_steps("drop {} and {}", [Step::Flag("rev"), Step::Flag("as-of")]));
    }
    let seen = memory.agent_refs(scope)?;
    let refname = ref_for_comment(memory, &seen, address)?;
    let event = memory.event(Commented { reason: Some(text) })?;
    let (committed, ()) = memory.transact(&refname, &seen, |transaction| {
        let key = transaction.key(address.key)?;
        let claim = &address.standing(&key)?.claim;
        transaction.record(claim, event.clone())?;
        Ok((Message::about("Comment on", [claim.as_ref()].into_iter()), ()))
    })?;
    Ok(Change::new(committed, &memory.checker()))
}

/// A person's comment on an unpromoted claim stays with it, so that it does not publish the claim.
pub(super) fn ref_for_comment(
    memory: &Memory,
    seen: &[MemoryRef],
    address: Address,
) -> Result<MemoryRef> {
    let own = memory.own_ref();
    if holds_claim(memory, &MemoryRef::Main, address)? || holds_claim(memory, &own, address)? {
        return Ok(own);
    }
    if memory.caller.agent().is_some() {
        return Err(Error::denied(format!(
            "only another agent has note {}",
            address.claim.short()
        ))
        .with_hint("comment on it once a person has promoted it"));
    }
    for refname in seen {
        if holds_claim(memory, refname, address)? {
            return Ok(refname.clone());
        }
    }
    Ok(own)
}

/// The key's comments that no revert has undone, oldest first.
pub fn comments_of(key: &Key) -> Vec<Comment> {
    let comment = |id: EventId| {
        let event = key.event(&id);
        if event.kind() != Kind::Commented || !key.is_in_force(&id) {
            return None;
        }
        Some(Comment {
            id,
            claim: event.claim,
            author: event.writer.author.clone(),
            agent: event.writer.agent.clone(),
            session: event.writer.session.clone(),
            time: event.writer.time.clone(),
            text: event.reason()?.to_owned(),
            writer: describe_writer(event),
        })
    };
    key.log.order_by(|event| &event.writer.time).into_iter().filter_map(comment).collect()
}
