//! The SQLite database of 529-studio/lore, which holds claims much like ours.

use std::path::Path;

use rusqlite::{Connection, OpenFlags, Row};

use super::formats::{Credit, Note, Reading, Status};
use crate::error::{Error, Result};
use crate::model::Anchor;
use crate::support::dates;
use crate::support::text::count;

pub const USUAL_PATH: &str = ".lore/lore.db";

const CLAIMS: &str = "
    WITH RECURSIVE on_main(id) AS (
        SELECT commit_id FROM ref WHERE name = 'main'
        UNION SELECT parent_id FROM memory_commit JOIN on_main USING (id)
        UNION SELECT merge_parent_id FROM memory_commit JOIN on_main USING (id))
    SELECT subject_id, predicate, object_json, author, tx_from, state = 'retracted',
        state = 'active' AND id IN (SELECT claim_id FROM commit_entry WHERE commit_id IN on_main),
        (SELECT group_concat(ref, char(10)) FROM evidence
            WHERE claim_id = claim.id AND kind IN ('file', 'test'))
    FROM claim ORDER BY tx_from, id";

pub fn read(path: &Path) -> Result<Reading> {
    let rows = || -> rusqlite::Result<Vec<Option<Note>>> {
        let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        database.prepare(CLAIMS)?.query_map([], note)?.collect()
    };
    let rows = rows().map_err(|cause| {
        let cause = cause.to_string();
        Error::input(format!(
            "cannot read {}: {}",
            path.display(),
            cause.split(" in \n").next().unwrap_or_default()
        ))
        .with_hint(format!("name the {USUAL_PATH} of 529-studio/lore"))
    })?;
    let retracted = rows.iter().filter(|note| note.is_none()).count();
    let notice =
        (retracted > 0).then(|| format!("passed over {}", count(retracted, "retracted claim")));
    Ok(Reading { notes: rows.into_iter().flatten().collect(), notices: Vec::from_iter(notice) })
}

/// `None` for a retracted claim.
fn note(row: &Row) -> rusqlite::Result<Option<Note>> {
    let (object, author): (String, String) = (row.get(2)?, row.get(3)?);
    let agent = author.strip_prefix("agent:").map(|it| it.split_once('/').unwrap_or((it, it)));
    let cited: Option<String> = row.get(7)?;
    // It stores a hash of the whole file and no lines, so only the path can be checked here.
    let paths = cited.iter().flat_map(|it| it.lines()).filter_map(|it| it.split('#').next());
    let note = Note {
        file: "lore.db".into(),
        title: row.get(0)?,
        category: row.get(1)?,
        body: serde_json::from_str(&object).unwrap_or(object),
        status: if row.get(6)? { Status::Current } else { Status::Unproven },
        credit: Credit {
            author: agent.is_none().then(|| author.clone()),
            agent: agent.map(|(name, _)| name.to_owned()),
            session: agent.map(|(_, session)| session.to_owned()),
            time: dates::to_stored(&row.get::<_, String>(4)?).ok(),
            ..Credit::default()
        },
        evidence: paths.map(|path| Anchor { path: path.into(), ..Anchor::default() }).collect(),
        ..Note::default()
    };
    Ok((!row.get::<_, bool>(5)?).then_some(note))
}
