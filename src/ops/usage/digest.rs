//! What agents have added lately, session by session.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;

use crate::error::Result;
use crate::memory::session_id::whole_id;
use crate::memory::{ClaimReport, Memory, Scope, describe_briefly};
use crate::model::Kind;
use crate::search::index::{Catalog, Tag};
use crate::support::dates;

#[derive(Debug, Serialize)]
pub struct Digest {
    pub since: String,
    /// The latest first.
    pub sessions: Vec<SessionDigest>,
}

#[derive(Debug, Default, Serialize)]
pub struct SessionDigest {
    pub agent: String,
    pub session: String,
    /// The person that the agent ran for.
    pub author: Option<String>,
    /// The time of its latest event.
    pub time: String,
    /// What it wrote, in the state that each claim has now.
    pub claims: Vec<ClaimReport>,
    /// What it retracted or renamed, or asked to.
    pub removed: Vec<ClaimReport>,
    pub comments: usize,
    pub renewals: usize,
    /// The claims that those renewals were of.
    pub renewed: Vec<ClaimReport>,
    #[serde(skip)]
    pub writer: String,
}

/// The work of every agent or of one, promoted or not. What was reverted is left out.
pub fn digest(
    memory: &Memory,
    since: &str,
    agent: Option<&str>,
    session: Option<&str>,
) -> Result<Digest> {
    let only_session = session.map(|given| whole_id(&[memory], given)).transpose()?;
    let since = dates::start(since, memory.now)?;
    let only = agent.map(crate::model::caller::ref_segment);
    let view = memory.view(&Scope::everyone())?;
    let checker = memory.checker();
    let mut sessions: BTreeMap<(String, String, Option<String>), SessionDigest> = BTreeMap::new();
    for key in Catalog::open(&view)?.keys_by_prefix(Tag::Session(""))? {
        let key = view.key(key)?;
        let mut listed = BTreeSet::new();
        for (_, event) in key.events().filter(|(id, _)| key.undone_by(id).is_none()) {
            let Some(agent) = &event.writer.agent else { continue };
            let Some(session) = &event.writer.session else { continue };
            let Some(time) = &event.writer.time else { continue };
            let is_wanted = time.parse::<Timestamp>().is_ok_and(|time| time >= since)
                && only.as_ref().is_none_or(|only| only == agent)
                && only_session.as_ref().is_none_or(|only| only == session)
                && matches!(
                    event.kind(),
                    Kind::Observed
                        | Kind::Retracted
                        | Kind::Superseded
                        | Kind::Commented
                        | Kind::Renewed
                );
            if !is_wanted {
                continue;
            }
            let Some(standing) = event.claim.and_then(|claim| key.standing(claim)) else {
                continue;
            };
            let digest = sessions
                .entry((agent.clone(), session.clone(), event.writer.author.clone()))
                .or_insert_with(|| SessionDigest {
                    agent: agent.clone(),
                    session: session.clone(),
                    author: event.writer.author.clone(),
                    writer: describe_briefly(event),
                    ..SessionDigest::default()
                });
            digest.time = time.max(&digest.time).clone();
            if event.kind() == Kind::Renewed {
                digest.renewals += 1;
                if digest.renewed.iter().all(|claim| claim.id != standing.id) {
                    digest.renewed.push(ClaimReport::new(&key, standing, &checker));
                }
            } else if event.kind() == Kind::Commented {
                digest.comments += 1;
            } else if listed.insert((agent, session, event.kind(), standing.id)) {
                let list = if event.kind() == Kind::Observed {
                    &mut digest.claims
                } else {
                    &mut digest.removed
                };
                list.push(ClaimReport::new(&key, standing, &checker));
            }
        }
    }
    let mut sessions: Vec<SessionDigest> = sessions.into_values().collect();
    sessions.sort_by(|one, other| other.time.cmp(&one.time));
    for session in &mut sessions {
        session.claims.sort_by(|one, other| one.order().cmp(&other.order()));
        session.removed.sort_by(|one, other| one.order().cmp(&other.order()));
    }
    Ok(Digest { since: dates::format(since), sessions })
}
