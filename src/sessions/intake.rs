//! Putting messages into the store: ids, redaction, and what to do with one that is there already.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use rusqlite::{OptionalExtension, params};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::clear::CLEARED;
use super::filter::hashed_project;
use super::index::Indexer;
use super::message::{Kind, Message, MessageId, Role, Setting};
use super::read::Bookmark;
use super::store::{SessionRow, Store};
use crate::error::Result;
use crate::support::text::excerpt;
use crate::{git, secrets};

/// The most bytes kept of one message.
pub const TEXT_LIMIT: usize = 4 << 20;
/// A transaction ends after this much text, which bounds both memory and what a kill can undo.
const BYTES_PER_COMMIT: usize = 8 << 20;
const ROW_OVERHEAD: usize = 200;
const TITLE_LIMIT: usize = 200;

#[derive(Debug, Default, Serialize)]
pub struct Totals {
    /// Sessions that are new or have changed.
    pub sessions: usize,
    pub messages: usize,
    /// Messages whose text has changed since it was stored.
    pub updated: usize,
    /// Credentials that were taken out.
    pub redacted: usize,
    /// What was left out, by reason.
    pub skipped: BTreeMap<String, usize>,
}

pub struct Intake<'a> {
    store: &'a Store,
    /// `None` in a dry run.
    indexer: Option<Indexer>,
    redacts: bool,
    pub totals: Totals,
    source: String,
    /// The time for messages that state none.
    default_time: i64,
    /// How often each message without a key has come in this transcript. `None` if it is read from the middle.
    repeats: Option<FxHashMap<MessageId, u32>>,
    /// The sessions met in this transcript; `None` for one that is forgotten.
    sessions: HashMap<String, Option<Session>>,
    projects: HashMap<String, String>,
    /// Each changed session, and whether its totals are still to be counted.
    changed: BTreeMap<SessionRow, bool>,
    last_row: i64,
    uncommitted_bytes: usize,
}

#[derive(Clone, Copy)]
struct Session {
    row: SessionRow,
    has_cwd: bool,
    has_title: bool,
}

impl<'a> Intake<'a> {
    pub fn begin(store: &'a Store, is_rehearsal: bool, redacts: bool) -> Result<Self> {
        let indexer = (!is_rehearsal).then(|| Indexer::open(store)).transpose()?;
        store.db.execute_batch("BEGIN IMMEDIATE")?;
        Ok(Self {
            store,
            indexer,
            redacts,
            totals: Totals::default(),
            source: String::new(),
            default_time: 0,
            repeats: None,
            sessions: HashMap::new(),
            projects: HashMap::new(),
            changed: BTreeMap::new(),
            last_row: store.counter("last_row")?,
            uncommitted_bytes: 0,
        })
    }

    pub fn start_transcript(&mut self, source: &str, default_time: i64, is_from_the_start: bool) {
        (self.source, self.default_time) = (source.to_owned(), default_time);
        self.repeats = is_from_the_start.then(FxHashMap::default);
        self.sessions.clear();
    }

    pub fn skip(&mut self, reason: &str) {
        match self.totals.skipped.get_mut(reason) {
            Some(number) => *number += 1,
            None => drop(self.totals.skipped.insert(reason.to_owned(), 1)),
        }
    }

    pub fn add(&mut self, at: &Setting, message: &Message<'_>) -> Result<()> {
        let Some(mut session) = self.session(at)? else {
            self.skip("message of a forgotten session");
            return Ok(());
        };
        let (text, redacted) = self.storable(message.text);
        let id = self.identify(at, message)?;
        let db = &self.store.db;
        let old: Option<(i64, i64, bool)> = db
            .prepare_cached(
                "SELECT row, position, text = ?2 AND NOT rewound OR instr(text, ?3) FROM messages WHERE id = ?1",
            )?
            .query_row((id.0, &text, CLEARED), |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))
            .optional()?;
        match old {
            Some((.., true)) => return Ok(()),
            Some((row, ..)) => {
                db.prepare_cached("DELETE FROM messages WHERE row = ?")?.execute([row])?;
                self.withdraw(row)?;
                self.totals.updated += 1;
            }
            None => self.totals.messages += 1,
        }
        let tool = self.tool_of(session.row, at, message)?;
        self.last_row += 1;
        db.prepare_cached(
            "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)",
        )?
        .execute(params![
            self.last_row,
            id.0,
            session.row.0,
            at.thread,
            old.map_or(self.last_row, |(_, position, _)| position),
            at.time.unwrap_or(self.default_time),
            message.role.name(),
            message.kind.name(),
            at.turn,
            at.branch,
            at.agent,
            at.skill,
            if message.role == Role::User { "" } else { &at.model },
            tool,
            message.call,
            text
        ])?;
        if !session.has_title && message.role == Role::User && at.thread.is_empty() {
            self.set_title(at, &text[..text.floor_char_boundary(8 * TITLE_LIMIT)])?;
            session.has_title = true;
            self.sessions.insert(at.session.clone(), Some(session));
        }
        self.totals.redacted += redacted;
        self.uncommitted_bytes += text.len() + ROW_OVERHEAD;
        self.changed.insert(session.row, true);
        Ok(())
    }

    pub fn set_title(&mut self, at: &Setting, title: &str) -> Result<()> {
        let Some(session) = self.session(at)? else { return Ok(()) };
        let title = excerpt(&self.storable(title).0, TITLE_LIMIT);
        let sql = "UPDATE sessions SET title = ? WHERE row = ? AND NOT instr(title, ?)";
        self.store.db.prepare_cached(sql)?.execute((title, session.row.0, CLEARED))?;
        self.sessions.insert(at.session.clone(), Some(Session { has_title: true, ..session }));
        Ok(())
    }

    /// Takes a turn and all after it out of the conversation. Their text stays, for `get`.
    pub fn rewind(&mut self, at: &Setting, turn: &str) -> Result<()> {
        let Some(session) = self.session(at)? else { return Ok(()) };
        let sql = "UPDATE messages SET rewound = 1 WHERE session = ?1 AND thread = ?2 AND position >= \
            (SELECT min(position) FROM messages WHERE session = ?1 AND thread = ?2 AND turn = ?3) RETURNING row";
        for row in self.store.rows(sql, (session.row.0, &at.thread, turn), |row| row.get(0))? {
            self.withdraw(row)?;
        }
        self.changed.insert(session.row, true);
        Ok(())
    }

    /// Noted in the store, so that the index hears of it even if this process is killed.
    fn withdraw(&self, row: i64) -> Result<()> {
        Ok(self
            .store
            .db
            .prepare_cached("INSERT OR IGNORE INTO withdrawn VALUES (?)")?
            .execute([row])
            .map(drop)?)
    }

    pub fn has_turn(&self, session: &str, turn: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM messages WHERE turn = ?3 AND session = \
            (SELECT row FROM sessions WHERE source = ?1 AND id = ?2) \
            UNION ALL SELECT 1 FROM forgotten_turns WHERE source = ?1 AND id = ?2 AND turn = ?3";
        Ok(self.store.db.prepare_cached(sql)?.exists((&self.source, session, turn))?)
    }

    pub fn bookmark(&self, path: &Path, source: &str) -> Result<Option<Bookmark>> {
        let sql = "SELECT json FROM bookmarks WHERE path = ? AND source = ?";
        let found: Vec<String> =
            self.store
                .rows(sql, (path.as_os_str().as_encoded_bytes(), source), |row| row.get(0))?;
        // Without its bookmark, a transcript is only read again from the start.
        Ok(found.first().and_then(|json| serde_json::from_str(json).ok()))
    }

    /// Saved in the transaction of the messages before it, so the two never disagree.
    pub fn save_bookmark(&mut self, path: &Path, bookmark: &Bookmark) -> Result<()> {
        let json = serde_json::to_string(bookmark).unwrap_or_default();
        let mut save =
            self.store.db.prepare_cached("INSERT OR REPLACE INTO bookmarks VALUES (?, ?, ?)")?;
        save.execute((path.as_os_str().as_encoded_bytes(), &self.source, json))?;
        self.commit_if_due()
    }

    pub fn is_commit_due(&self) -> bool {
        self.uncommitted_bytes >= BYTES_PER_COMMIT && self.indexer.is_some()
    }

    pub fn commit_if_due(&mut self) -> Result<()> {
        if self.is_commit_due() {
            self.commit()?;
            self.store.db.execute_batch("BEGIN IMMEDIATE")?;
        }
        Ok(())
    }

    /// Gives sessions that know only the hash of their directory the real one, if it holds `here` or is another's.
    pub fn name_hashed_projects(&self, here: &Path) -> Result<()> {
        if self.store.sessions_where("project > 'sha256:' AND project < 'sha256;'", &[])?.is_empty()
        {
            return Ok(());
        }
        let mut known: Vec<String> =
            self.store.rows("SELECT DISTINCT cwd FROM sessions", [], |row| row.get(0))?;
        known.extend(here.ancestors().map(|folder| folder.display().to_string()));
        for cwd in known {
            let sql = "UPDATE sessions SET cwd = ?, project = ?, assessed = 0 WHERE project = ?";
            self.store.db.prepare_cached(sql)?.execute((
                &cwd,
                project_name(&cwd),
                hashed_project(&git::hash_of_path(&cwd)),
            ))?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Totals> {
        self.commit()?;
        self.indexer.map(|indexer| indexer.finish(self.store)).transpose()?;
        Ok(Totals { sessions: self.changed.len(), ..self.totals })
    }

    fn commit(&mut self) -> Result<()> {
        let db = &self.store.db;
        let Some(indexer) = &mut self.indexer else { return Ok(db.execute_batch("ROLLBACK")?) };
        for (session, is_uncounted) in
            self.changed.iter_mut().filter(|(_, is_uncounted)| **is_uncounted)
        {
            let sql = "UPDATE sessions SET assessed = 0, (messages, started, ended) = (SELECT count(*), \
                coalesce(min(time), 0), coalesce(max(time), 0) FROM messages WHERE session = ?1 AND NOT rewound) \
                WHERE row = ?1";
            db.prepare_cached(sql)?.execute([session.0])?;
            *is_uncounted = false;
        }
        db.execute("UPDATE counters SET value = ? WHERE name = 'last_row'", [self.last_row])?;
        db.execute_batch("COMMIT")?;
        self.uncommitted_bytes = 0;
        indexer.follow(self.store)
    }

    fn storable<'t>(&mut self, text: &'t str) -> (Cow<'t, str>, usize) {
        let (text, redacted) =
            if self.redacts { secrets::redact(text) } else { (Cow::Borrowed(text), 0) };
        if text.len() <= TEXT_LIMIT {
            return (text, redacted);
        }
        self.skip("end of a message over 4 MiB");
        (
            format!("{}\n[cut at 4 MiB]", &text[..text.floor_char_boundary(TEXT_LIMIT)]).into(),
            redacted,
        )
    }

    fn identify(&mut self, at: &Setting, message: &Message<'_>) -> Result<MessageId> {
        let [source, session, thread] =
            [&self.source, &at.session, &at.thread].map(String::as_bytes);
        if let Some(key) = message.key {
            return Ok(MessageId::of(&[source, session, thread, key.as_bytes()]));
        }
        let [role, call, text] =
            [message.role.name(), message.call, message.text].map(str::as_bytes);
        let content = MessageId::of(&[
            source,
            session,
            thread,
            role,
            call,
            text,
            &at.time.unwrap_or(0).to_le_bytes(),
        ]);
        let nth = |repeat: u32| MessageId::of(&[&content.0.to_le_bytes(), &repeat.to_le_bytes()]);
        if let Some(repeats) = &mut self.repeats {
            return Ok(nth(*repeats.entry(content).and_modify(|repeat| *repeat += 1).or_insert(0)));
        }
        // Past a bookmark every message is new, so this is the first repeat that the store lacks.
        let mut is_stored = self.store.db.prepare_cached("SELECT 1 FROM messages WHERE id = ?")?;
        let mut repeat = 0;
        while is_stored.exists([nth(repeat).0])? {
            repeat += 1;
        }
        Ok(nth(repeat))
    }

    /// Most formats name the tool on the call alone, which is among the latest messages if it is anywhere.
    fn tool_of<'m>(
        &self,
        session: SessionRow,
        at: &Setting,
        message: &Message<'m>,
    ) -> Result<Cow<'m, str>> {
        if message.kind != Kind::Result || !message.tool.is_empty() {
            return Ok(message.tool.into());
        }
        let sql = "SELECT tool FROM (SELECT tool, call, kind FROM messages WHERE session = ? AND thread = ? \
            ORDER BY position DESC LIMIT 200) WHERE kind = 'call' AND call = ? LIMIT 1";
        let tools =
            self.store.rows(sql, (session.0, &at.thread, message.call), |row| row.get(0))?;
        Ok(Cow::Owned(tools.into_iter().next().unwrap_or_default()))
    }

    fn session(&mut self, at: &Setting) -> Result<Option<Session>> {
        let mut session = match self.sessions.get(&at.session) {
            Some(Some(known)) if !known.has_cwd && !at.cwd.is_empty() => Some(*known),
            Some(known) => return Ok(*known),
            None => self.find_or_create(at)?,
        };
        if let Some(session) =
            session.as_mut().filter(|session| !session.has_cwd && !at.cwd.is_empty())
        {
            let project =
                self.projects.entry(at.cwd.clone()).or_insert_with(|| project_name(&at.cwd));
            let mut update = self
                .store
                .db
                .prepare_cached("UPDATE sessions SET cwd = ?, project = ? WHERE row = ?")?;
            update.execute((&at.cwd, &*project, session.row.0))?;
            session.has_cwd = true;
        }
        self.sessions.insert(at.session.clone(), session);
        Ok(session)
    }

    fn find_or_create(&self, at: &Setting) -> Result<Option<Session>> {
        let (db, name) = (&self.store.db, (&self.source, &at.session));
        if db.prepare_cached("SELECT 1 FROM forgotten WHERE source = ? AND id = ?")?.exists(name)? {
            return Ok(None);
        }
        let sql = "INSERT INTO sessions (source, id, parent) VALUES (?, ?, ?) \
            ON CONFLICT DO UPDATE SET parent = max(parent, excluded.parent) RETURNING row, cwd != '', title != ''";
        let read = |row: &rusqlite::Row<'_>| {
            Ok(Session {
                row: SessionRow(row.get(0)?),
                has_cwd: row.get(1)?,
                has_title: row.get(2)?,
            })
        };
        Ok(self.store.rows(sql, (name.0, name.1, &at.parent), read)?.pop())
    }
}

fn project_name(cwd: &str) -> String {
    git::project_of(Path::new(cwd)).map_or_else(|| cwd.to_owned(), |top| top.display().to_string())
}
