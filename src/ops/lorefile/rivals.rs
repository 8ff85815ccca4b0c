//! Two entries that give one note different texts, as a merge by lines leaves them.

use std::collections::HashMap;

use super::apply::name;
use super::lookup::stored;
use crate::error::{Error, Result};
use crate::loremd::{Document, Entry, Section};
use crate::model::{Cardinality, KeyId};
use crate::store::Transaction;

/// The transaction has imported the file, so it knows which notes are about different packages.
pub fn refuse(transaction: &mut Transaction<'_>, document: &Document, file: &str) -> Result<()> {
    let mut first_of: HashMap<KeyId, &Entry> = HashMap::new();
    for entry in document.entries.iter().filter(|entry| entry.section == Section::Current) {
        let first = *first_of.entry(entry.claim.key()).or_insert(entry);
        if first.id == entry.id {
            continue;
        }
        let key = transaction.key(entry.claim.key())?;
        let standing = |entry: &Entry| stored(&key, &entry.claim, document.dialect);
        let Some((one, other)) = standing(first).zip(standing(entry)) else { continue };
        let may_both_hold = key.cardinality == Cardinality::Many
            || key.are_apart(one, other)
            || key.kept_beside(one).contains(&other.id);
        if one.id != other.id && !may_both_hold {
            let title = name(&entry.claim);
            let cause =
                format!("{file}: lines {} and {} give {title} two texts", first.line, entry.line);
            return Err(Error::input(cause).with_hint("keep one entry, or give each its own title"));
        }
    }
    Ok(())
}
