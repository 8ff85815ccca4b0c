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
        // SQLite's message goes on to quote the whole query.
        let cause = cause.split(" in \n").next().unwrap_or_default();
        Error::input(format!("cannot read {}: {cause}", path.display()))
            .with_hint(format!("name the {USUAL_PATH} of 529-studio/lore"))
    })?;
    let retracted = rows.iter().filter(|note| note.is_none()).count();
    let mut notices = Vec::new();
    if retracted > 0 {
        notices.push(format!("passed over {}", count(retracted, "retracted claim")));
    }
    Ok(Reading { notes: rows.into_iter().flatten().collect(), notices, ..Reading::default() })
}

/// `None` for a retracted claim.
fn note(row: &Row) -> rusqlite::Result<Option<Note>> {
    let object: String = row.get(2)?;
    let author: String = row.get(3)?;
    let cited: Option<String> = row.get(7)?;
    let title = row.get(0)?;
    let category = row.get(1)?;
    let is_active_on_main: bool = row.get(6)?;
    let written: String = row.get(4)?;
    let is_retracted: bool = row.get(5)?;
    if is_retracted {
        return Ok(None);
    }
    // It stores a hash of the whole file and no lines, so only the path can be checked here.
    let citations = cited.as_deref().unwrap_or_default().lines();
    let paths = citations.filter_map(|citation| citation.split('#').next());
    Ok(Some(Note {
        file: "lore.db".into(),
        title,
        category,
        body: serde_json::from_str(&object).unwrap_or(object),
        status: if is_active_on_main { Status::Current } else { Status::Unproven },
        credit: Credit { time: dates::to_stored(&written).ok(), ..credit_of(&author) },
        evidence: paths.map(|path| Anchor { path: path.into(), ..Anchor::default() }).collect(),
        ..Note::default()
    }))
}

/// An author is a person's name, `agent:NAME` or `agent:NAME/SESSION`.
fn credit_of(author: &str) -> Credit {
    let Some(agent) = author.strip_prefix("agent:") else {
        return Credit { author: Some(author.to_owned()), ..Credit::default() };
    };
    let (name, session) = agent.split_once('/').unwrap_or((agent, agent));
    Credit { agent: Some(name.to_owned()), session: Some(session.to_owned()), ..Credit::default() }
}
