//! Taking a purged text out of the stored sessions.

use std::collections::BTreeSet;

use super::store::Store;
use crate::error::Result;

/// It also keeps the message from being read again from its transcript, which still has the text.
pub(super) const CLEARED: &str = "[redacted: purged]";

/// Each table that holds text, the column of that text, and the column of its session.
const PLACES: [(&str, &str, &str); 3] = [
    ("messages", "text", "session"),
    ("sessions", "title", "row"),
    ("assessments", "json", "session"),
];

/// The ids of the sessions that hold any of the texts.
pub fn sessions_quoting(texts: &BTreeSet<String>) -> Result<BTreeSet<String>> {
    let Some(store) = Store::open()? else { return Ok(BTreeSet::new()) };
    let mut ids = BTreeSet::new();
    for text in spellings(texts) {
        for (table, column, session) in PLACES {
            let sql = format!(
                "SELECT id FROM sessions WHERE row IN (SELECT {session} FROM {table} WHERE \
                    instr({column}, ?))"
            );
            ids.extend(store.column(&sql, [&text])?);
        }
    }
    Ok(ids)
}

/// Replaces the texts wherever the store holds them, and leaves none of their bytes on disk.
pub fn clear(texts: &BTreeSet<String>) -> Result<()> {
    let store = Store::open_to_write()?;
    // The index is made again by the next search. It goes first, so that a kill cannot leave its
    // words behind.
    store.discard_index();
    let transaction = store.db.unchecked_transaction()?;
    for text in spellings(texts) {
        for (table, column) in [("messages", "text"), ("sessions", "title")] {
            let sql = format!(
                "UPDATE {table} SET {column} = replace({column}, ?1, ?2) WHERE instr({column}, ?1)"
            );
            transaction.execute(&sql, (&text, CLEARED))?;
        }
        let sql = "UPDATE sessions SET assessed = 0 WHERE row IN (SELECT session FROM assessments \
            WHERE instr(json, ?))";
        transaction.execute(sql, [&text])?;
        transaction.execute("DELETE FROM assessments WHERE instr(json, ?)", [&text])?;
    }
    transaction.execute("UPDATE counters SET value = random() WHERE name = 'epoch'", [])?;
    transaction.commit()?;
    store.erase_old_pages()
}

/// Each text as it is and as a tool call's JSON spells it. The longest is first, since it may hold
/// the others.
fn spellings(texts: &BTreeSet<String>) -> Vec<String> {
    let mut distinct = BTreeSet::new();
    for text in texts {
        let quoted = serde_json::Value::from(text.as_str()).to_string();
        distinct.insert(quoted[1..quoted.len() - 1].to_owned());
        distinct.insert(text.clone());
    }
    let mut spellings = Vec::from_iter(distinct);
    spellings.sort_by_key(|text| std::cmp::Reverse(text.len()));
    spellings
}
