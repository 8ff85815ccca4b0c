//! Taking a purged secret out of the stored sessions, and keeping it out of later ones.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::store::{self, Store};
use crate::error::Result;
use crate::secrets::Fingerprints;
use crate::support::files::{self, OnPath};
use crate::support::user_data;

/// Each table that holds text, with the columns of its key, of that text, and of its session.
const MESSAGES: [&str; 4] = ["messages", "row", "text", "session"];
const TITLES: [&str; 4] = ["sessions", "row", "title", "row"];
const ASSESSMENTS: [&str; 4] = ["assessments", "session", "json", "session"];

/// A stored text that holds a secret.
struct Quotation {
    row: i64,
    session: String,
    cleared: String,
}

/// The id of each session that holds a secret, with how many of its texts do.
pub fn sessions_quoting(secrets: &Fingerprints) -> Result<BTreeMap<String, usize>> {
    let mut sessions = BTreeMap::new();
    let Some(store) = Store::open()? else { return Ok(sessions) };
    for table in [MESSAGES, TITLES, ASSESSMENTS] {
        for quotation in quotations(&store, table, secrets)? {
            *sessions.entry(quotation.session).or_default() += 1;
        }
    }
    Ok(sessions)
}

/// Replaces the secrets wherever the store holds them, and leaves none of their bytes on disk.
pub fn clear(secrets: &Fingerprints) -> Result<()> {
    let store = Store::open_to_write()?;
    // The index is made again by the next search. It goes first, so that a kill cannot leave its
    // words behind.
    store.discard_index();
    let transaction = store.db.unchecked_transaction()?;
    for place @ [table, key, column, _] in [MESSAGES, TITLES] {
        let sql = format!("UPDATE {table} SET {column} = ? WHERE {key} = ?");
        for quotation in quotations(&store, place, secrets)? {
            transaction.execute(&sql, (quotation.cleared, quotation.row))?;
        }
    }
    for Quotation { row, .. } in quotations(&store, ASSESSMENTS, secrets)? {
        transaction.execute("UPDATE sessions SET assessed = 0 WHERE row = ?", [row])?;
        transaction.execute("DELETE FROM assessments WHERE session = ?", [row])?;
    }
    transaction.execute("UPDATE counters SET value = random() WHERE name = 'epoch'", [])?;
    transaction.commit()?;
    store.erase_old_pages()
}

fn quotations(
    store: &Store,
    [table, key, column, session]: [&str; 4],
    secrets: &Fingerprints,
) -> Result<Vec<Quotation>> {
    let mut statement = store.db.prepare(&format!(
        "SELECT place.{key}, owner.id, place.{column} FROM {table} AS place \
            JOIN sessions AS owner ON owner.row = place.{session}"
    ))?;
    let mut rows = statement.query([])?;
    let mut found = Vec::new();
    while let Some(row) = rows.next()? {
        let text: String = row.get(2)?;
        if secrets.are_in(&text) {
            let cleared = secrets.clear(&text).into_owned();
            found.push(Quotation { row: row.get(0)?, session: row.get(1)?, cleared });
        }
    }
    Ok(found)
}

/// Has the secrets cleared from every message that is stored from now on.
pub fn keep_out(secrets: &Fingerprints) -> Result<()> {
    let directory = store::location()?;
    user_data::create_private_directory(&directory).on("create", &directory)?;
    let lock = store::open_lock(&directory)?;
    lock.lock().on("lock", &directory)?;
    let mut all = kept_out()?;
    all.extend(secrets);
    let path = record()?;
    files::replace(&path, all.to_lines().as_bytes(), None).on("write", &path)
}

pub(super) fn kept_out() -> Result<Fingerprints> {
    // Whoever has no home directory has purged nothing from a store.
    let Ok(path) = record() else { return Ok(Fingerprints::default()) };
    Fingerprints::read(&path)
}

fn record() -> Result<PathBuf> {
    Ok(store::location()?.join("purged-secrets"))
}
