//! Listing claims, and showing one.

use super::notebook::reads::Delivered;
use super::{ClaimReport, Claims, Lore, Scope};
use crate::error::Result;
use crate::model::State;

impl Lore {
    /// The claims in any of the states, by subject and predicate.
    pub fn list(&self, scope: &Scope, states: &[State]) -> Result<Claims> {
        let (view, checker) = (self.view(scope)?, self.checker_for(scope)?);
        let mut claims = Vec::new();
        for key in view.scan()? {
            let key = key?;
            let wanted = key.standings.iter().filter(|standing| states.contains(&standing.state));
            claims.extend(wanted.map(|standing| ClaimReport::new(&key, standing, &checker)));
        }
        claims.sort_by(|one, other| one.order().cmp(&other.order()));
        Ok(Claims { claims })
    }

    pub fn show(&self, scope: &Scope, id: &str) -> Result<Claims> {
        let address = self.find_claim(scope, id)?;
        let key = self.view(scope)?.key(address.key)?;
        let claim = ClaimReport::new(&key, address.standing(&key)?, &self.checker_for(scope)?);
        self.log_read("show", None, &[Delivered::in_full(&claim)], "");
        Ok(Claims { claims: vec![claim] })
    }
}
