//! Which store holds the notes that a command names: the project's, or the personal one.

use super::lookup::by_prefix;
use super::{Memory, Scope, Store};
use crate::error::{Error, Result};
use crate::model::ClaimId;
use crate::search::index::Catalog;
use crate::step::Step;
use crate::support::text::excerpt;

/// What one store has for a prefix.
struct Match {
    claim: ClaimId,
    is_live: bool,
}

impl Memory {
    /// This memory, or its personal store if the ids name personal notes.
    pub fn holding(self, scope: &Scope, ids: &[impl AsRef<str>]) -> Result<Self> {
        let Some((personal, own)) = self.personal_among(scope, ids)? else { return Ok(self) };
        if own.len() < ids.len() {
            let shown = excerpt(own[0], 70);
            return Err(Error::input(format!("note {shown} is personal, and not all others are"))
                .with_hint("name personal notes and the team's in separate commands"));
        }
        Ok(personal)
    }

    /// The personal store with those of the ids that name its notes. `None` if none does.
    pub fn personal_among<'i>(
        &self,
        scope: &Scope,
        ids: &'i [impl AsRef<str>],
    ) -> Result<Option<(Self, Vec<&'i str>)>> {
        // Whoever names an agent means what that agent wrote for the team.
        if ids.is_empty() || scope.agent.is_some() {
            return Ok(None);
        }
        let ids: Vec<&str> = ids.iter().map(AsRef::as_ref).collect();
        let (personal, matches) = match self.personal_matches(scope, &ids) {
            Ok(Some(found)) => found,
            Ok(None) => return Ok(None),
            Err(_) if self.find_claims(scope, &ids).is_ok() => return Ok(None),
            Err(error) => return Err(about_personal_notes(&error)),
        };
        let mut own = Vec::new();
        for (id, found) in ids.into_iter().zip(matches) {
            if let Some(found) = found
                && is_meant(id, &found, self.match_of(scope, id)?)?
            {
                own.push(id);
            }
        }
        if own.is_empty() { Ok(None) } else { Ok(Some((personal, own))) }
    }

    fn personal_matches(
        &self,
        scope: &Scope,
        ids: &[&str],
    ) -> Result<Option<(Self, Vec<Option<Match>>)>> {
        let Some((personal, scope)) = self.beside(Store::Personal, scope)? else { return Ok(None) };
        let matches = ids.iter().map(|id| personal.match_of(&scope, id)).collect::<Result<_>>()?;
        Ok(Some((personal, matches)))
    }

    fn match_of(&self, scope: &Scope, prefix: &str) -> Result<Option<Match>> {
        let view = self.view(scope)?;
        let Some(address) = by_prefix(&view, &Catalog::open(&view)?, prefix)? else {
            return Ok(None);
        };
        let is_live = view.key(address.key)?.is_live(address.claim);
        Ok(Some(Match { claim: address.claim, is_live }))
    }
}

/// The same words have the same id in both stores. They then mean the team's claim, unless only
/// the personal one is live.
fn is_meant(prefix: &str, personal: &Match, teams: Option<Match>) -> Result<bool> {
    let Some(teams) = teams else { return Ok(true) };
    if teams.claim == personal.claim {
        return Ok(personal.is_live && !teams.is_live);
    }
    Err(Error::input(format!(
        "the id `{}` is ambiguous; candidates include:\n  {:.16}\n  {:.16} (personal)",
        excerpt(prefix, 70),
        teams.claim,
        personal.claim
    ))
    .with_hint("give more of the id"))
}

/// So that its advice acts on the personal store.
fn about_personal_notes(error: &Error) -> Error {
    let placed = error.clone().at("in your personal notes");
    match error.hint_for(Step::as_personal_command) {
        Some(hint) => placed.with_hint(hint),
        None => placed,
    }
}
