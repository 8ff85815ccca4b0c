//! Reading and setting how many values each predicate holds.

use std::collections::BTreeMap;

use serde::Serialize;

use super::write::{self, Request};
use crate::error::Result;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::{Cardinality, ClaimId, Field, State, ontology};
use crate::search::index::{Catalog, Tag};

#[derive(Debug, Serialize)]
pub struct Ontology {
    pub predicates: Vec<Predicate>,
}

#[derive(Debug, Serialize)]
pub struct Predicate {
    pub predicate: String,
    pub cardinality: Cardinality,
    /// The claim that sets it; null for a built-in default.
    pub claim: Option<ClaimId>,
}

/// Every predicate that is built in or set. All others hold one value.
pub fn ontology(memory: &Memory, scope: &Scope) -> Result<Ontology> {
    let view = memory.view(scope)?;
    let mut settings: BTreeMap<String, Option<ClaimId>> =
        ontology::BUILT_IN_MANY.iter().map(|name| ((*name).to_owned(), None)).collect();
    for key in Catalog::open(&view)?.keys(Tag::Predicate(ontology::PREDICATE))? {
        for setting in view.key(key)?.live().filter(|live| live.state.is_accepted()) {
            if let Some(name) = ontology::described_predicate(&setting.claim) {
                settings.insert(name.to_owned(), Some(setting.id));
            }
        }
    }
    let mut predicates = Vec::new();
    for (predicate, claim) in settings {
        let cardinality = view.cardinality(&predicate)?;
        predicates.push(Predicate { predicate, cardinality, claim });
    }
    Ok(Ontology { predicates })
}

pub fn set_cardinality(
    memory: &Memory,
    predicate: &str,
    cardinality: Cardinality,
) -> Result<Change> {
    let subject = ontology::subject_for(&Field::PREDICATE.accept(predicate)?);
    let contested = || Catalog::open(&memory.view(&Scope::default())?)?.count(State::Contested);
    let before = contested()?;
    let request = Request {
        subject,
        predicate: ontology::PREDICATE.into(),
        object: cardinality.to_string(),
        ..Request::default()
    };
    let mut change = write::write(memory, vec![request])?;
    let newly = contested()?.saturating_sub(before);
    if newly > 0 {
        change.notices.push(Notice::Contested(newly));
    }
    Ok(change)
}
