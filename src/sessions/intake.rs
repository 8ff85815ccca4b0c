//! Putting messages into the store: ids, redaction, and what to do with one that is there already.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use rusqlite::params;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::MessageId;
use super::clear::CLEARED;
use super::index::Indexer;
use super::store::{SessionRow, Store};
use crate::error::Result;
use crate::harness::transcript::{
    Bookmark, Kind, Message, Role, Setting, Sink, TEXT_LIMIT, hashed_project,
};
use crate::support::text::excerpt;
use crate::{git, secrets};

/// A transaction ends after this much text, which bounds both memory and what a kill can undo.
const BYTES_PER_COMMIT: usize = 8 << 20;
const ROW_OVERHEAD: usize = 200;
const TITLE_LIMIT: usize = 200;
/// Noted in the store, so that the index hears of it even if this process is killed.
const WITHDRAW: &str = "INSERT OR IGNORE INTO withdrawn VALUES (?)";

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
    pub redacts: bool,
    totals: Totals,
    source: String,
    /// The time for messages that state none.
    default_time: i64,
    /// How often each message without a key has come in this transcript. `None` if it is read from
    /// the middle.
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
    pub fn begin(store: &'a Store) -> Result<Self> {
        Ok(Self { indexer: Some(Indexer::open(store)?), ..Self::rehearse(store)? })
    }

    /// Counts what it is given, and stores none of it.
    pub fn rehearse(store: &'a Store) -> Result<Self> {
        store.db.execute_batch("BEGIN IMMEDIATE")?;
        Ok(Self {
            store,
            indexer: None,
            redacts: true,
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

    /// Gives sessions that know only the hash of their directory the real one, if it holds `here`
    /// or is another's.
    pub fn name_hashed_projects(&self, here: &Path) -> Result<()> {
        if self.store.sessions_where("project > 'sha256:' AND project < 'sha256;'", &[])?.is_empty()
        {
            return Ok(());
        }
        let mut known: Vec<String> = self.store.column("SELECT DISTINCT cwd FROM sessions", [])?;
        known.extend(here.ancestors().map(|folder| folder.display().to_string()));
        for cwd in known {
            let sql = "UPDATE sessions SET cwd = ?, project = ?, assessed = 0 WHERE project = ?";
            self.store.execute(
                sql,
                (&cwd, project_name(&cwd), hashed_project(&git::hash_of_path(&cwd))),
            )?;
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
            let sql = "UPDATE sessions SET assessed = 0, (messages, started, ended) = (SELECT \
                count(*), coalesce(min(time), 0), coalesce(max(time), 0) FROM messages WHERE \
                session = ?1 AND NOT rewound) WHERE row = ?1";
            self.store.execute(sql, [session.0])?;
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
        let kept = &text[..text.floor_char_boundary(TEXT_LIMIT)];
        (format!("{kept}\n[cut at 4 MiB]").into(), redacted)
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

    /// Most formats name the tool on the call alone, which is among the latest messages if it is
    /// anywhere.
    fn tool_of<'m>(
        &self,
        session: SessionRow,
        at: &Setting,
        message: &Message<'m>,
    ) -> Result<Cow<'m, str>> {
        if message.kind != Kind::Result || !message.tool.is_empty() {
            return Ok(message.tool.into());
        }
        let sql = "SELECT tool FROM (SELECT tool, call, kind FROM messages WHERE session = ? AND \
            thread = ? ORDER BY position DESC LIMIT 200) WHERE kind = 'call' AND call = ? LIMIT 1";
        let mut tools = self.store.column(sql, (session.0, &at.thread, message.call))?;
        Ok(Cow::Owned(tools.pop().unwrap_or_default()))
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
            let sql = "UPDATE sessions SET cwd = ?, project = ? WHERE row = ?";
            self.store.execute(sql, (&at.cwd, &*project, session.row.0))?;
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
            ON CONFLICT DO UPDATE SET parent = max(parent, excluded.parent) RETURNING row, cwd != \
            '', title != ''";
        let read = |row: &rusqlite::Row<'_>| {
            Ok(Session { row: row.get(0)?, has_cwd: row.get(1)?, has_title: row.get(2)? })
        };
        Ok(self.store.rows(sql, (name.0, name.1, &at.parent), read)?.pop())
    }
}

impl Sink for Intake<'_> {
    fn start_transcript(&mut self, source: &str, default_time: i64) {
        (self.source, self.default_time) = (source.to_owned(), default_time);
        self.repeats = Some(FxHashMap::default());
        self.sessions.clear();
    }

    fn resume(&mut self) {
        self.repeats = None;
    }

    fn skipped(&mut self) -> &mut BTreeMap<String, usize> {
        &mut self.totals.skipped
    }

    fn add(&mut self, at: &Setting, message: &Message<'_>) -> Result<()> {
        let Some(mut session) = self.session(at)? else {
            self.skip("message of a forgotten session");
            return Ok(());
        };
        let (text, redacted) = self.storable(message.text);
        let id = self.identify(at, message)?;
        let sql = "SELECT row, position, text = ?2 AND NOT rewound OR instr(text, ?3) \
            FROM messages WHERE id = ?1";
        let old: Option<(i64, i64, bool)> =
            self.store.rows(sql, (id.0, &text, CLEARED), |row| row.try_into())?.pop();
        match old {
            Some((.., true)) => return Ok(()),
            Some((row, ..)) => {
                self.store.execute("DELETE FROM messages WHERE row = ?", [row])?;
                self.store.execute(WITHDRAW, [row])?;
                self.totals.updated += 1;
            }
            None => self.totals.messages += 1,
        }
        let tool = self.tool_of(session.row, at, message)?;
        self.last_row += 1;
        self.store.execute(
            "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)",
            params![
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
            ],
        )?;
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

    fn set_title(&mut self, at: &Setting, title: &str) -> Result<()> {
        let Some(session) = self.session(at)? else { return Ok(()) };
        let title = excerpt(&self.storable(title).0, TITLE_LIMIT);
        let sql = "UPDATE sessions SET title = ? WHERE row = ? AND NOT instr(title, ?)";
        self.store.execute(sql, (title, session.row.0, CLEARED))?;
        self.sessions.insert(at.session.clone(), Some(Session { has_title: true, ..session }));
        Ok(())
    }

    /// The text stays, for `get`.
    fn rewind(&mut self, at: &Setting, turn: &str) -> Result<()> {
        let Some(session) = self.session(at)? else { return Ok(()) };
        let sql = "UPDATE messages SET rewound = 1 WHERE session = ?1 AND thread = ?2 AND \
            position >= (SELECT min(position) FROM messages WHERE session = ?1 AND thread = ?2 \
            AND turn = ?3) RETURNING row";
        for row in self.store.column::<i64>(sql, (session.row.0, &at.thread, turn))? {
            self.store.execute(WITHDRAW, [row])?;
        }
        self.changed.insert(session.row, true);
        Ok(())
    }

    fn has_turn(&self, session: &str, turn: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM messages WHERE turn = ?3 AND session = \
            (SELECT row FROM sessions WHERE source = ?1 AND id = ?2) \
            UNION ALL SELECT 1 FROM forgotten_turns WHERE source = ?1 AND id = ?2 AND turn = ?3";
        Ok(self.store.db.prepare_cached(sql)?.exists((&self.source, session, turn))?)
    }

    fn bookmark(&self, path: &Path, source: &str) -> Result<Option<Bookmark>> {
        let sql = "SELECT json FROM bookmarks WHERE path = ? AND source = ?";
        let found: Vec<String> =
            self.store.column(sql, (path.as_os_str().as_encoded_bytes(), source))?;
        // Without its bookmark, a transcript is only read again from the start.
        Ok(found.first().and_then(|json| serde_json::from_str(json).ok()))
    }

    /// Saved in the transaction of the messages before it, so the two never disagree.
    fn save_bookmark(&mut self, path: &Path, bookmark: &Bookmark) -> Result<()> {
        // Strings and numbers always serialize.
        let json = serde_json::to_string(bookmark).unwrap_or_default();
        let sql = "INSERT OR REPLACE INTO bookmarks VALUES (?, ?, ?)";
        self.store.execute(sql, (path.as_os_str().as_encoded_bytes(), &self.source, json))?;
        self.commit_if_due()
    }

    fn is_commit_due(&self) -> bool {
        self.uncommitted_bytes >= BYTES_PER_COMMIT && self.indexer.is_some()
    }

    fn commit_if_due(&mut self) -> Result<()> {
        if self.is_commit_due() {
            self.commit()?;
            self.store.db.execute_batch("BEGIN IMMEDIATE")?;
        }
        Ok(())
    }
}

fn project_name(cwd: &str) -> String {
    git::project_of(Path::new(cwd)).map_or_else(|| cwd.to_owned(), |top| top.display().to_string())
}
