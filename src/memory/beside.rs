//! The user's own stores, which a read of a project's memory takes in.

use super::{Memory, Notice, Scope, Store};
use crate::error::{Error, Result};

impl Store {
    /// Those that are read beside the project's, the nearer first.
    pub const BESIDE: [Self; 2] = [Self::Personal, Self::Global];

    /// A store that cannot be read holds up no other.
    pub fn left_out(self, error: Error) -> Notice {
        match self {
            Self::Personal => Notice::PersonalLeftOut(error),
            Self::Global => Notice::GlobalLeftOut(error),
            Self::Project => Notice::Failed(error),
        }
    }
}

impl Memory {
    /// That store, if the user has it and this is a project's memory. The project's past has no
    /// part in it.
    pub fn beside(&self, store: Store, scope: &Scope) -> Result<Option<(Self, Scope)>> {
        if scope.rev.is_some() || scope.as_of.is_some() {
            return Ok(None);
        }
        let other = match store {
            Store::Personal => self.personal()?,
            Store::Global => self.global()?,
            Store::Project => None,
        };
        Ok(other.map(|other| (other, Scope { agent: None, ..scope.clone() })))
    }

    /// What `read` gives for that store. `None` if it is not read beside this one.
    pub fn read_beside<T>(
        &self,
        store: Store,
        scope: &Scope,
        read: impl FnOnce(&Self, &Scope) -> Result<T>,
    ) -> Result<Option<T>, Notice> {
        let outcome = match self.beside(store, scope) {
            Ok(Some((other, scope))) => read(&other, &scope).map(Some),
            Ok(None) => Ok(None),
            Err(error) => Err(error),
        };
        outcome.map_err(|error| store.left_out(error))
    }
}
