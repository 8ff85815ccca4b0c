//! Putting messages into the store: ids, redaction, and what to do with one that is there already.

mod copies;
mod undo;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use rusqlite::params;
use rustc_hash::FxHashMap;
use serde::Serialize;

use self::copies::LastThread;
use self::undo::Removal;
use super::MessageId;
use super::clear;
use super::index::Indexer;
use super::store::{SessionRow, Store, TITLE_LIMIT};
use crate::error::Result;
use crate::harness::transcript::{
    Bookmark, Fate, Kind, Message, MessageSetting, Role, Sink, TEXT_LIMIT, Undo, hashed_project,
};
use crate::secrets::{CLEARED, Fingerprints};
use crate::support::text::excerpt;
use crate::{git, secrets};

/// A transaction ends after this much text, which bounds both memory and what a kill can undo.
const BYTES_PER_COMMIT: usize = 8 << 20;
/// About what a row takes besides its text.
const ROW_OVERHEAD: usize = 200;

#[derive(Debug, Default, Serialize)]
pub struct Totals {
    /// Sessions that are new or have changed.
    pub sessions: usize,
    pub messages: usize,
    /// Messages whose text has changed since it was stored.
    pub updated: usize,
    /// Credentials that were taken out.
    pub redacted: usize,
    /// Sessions that were erased because they are older than `lore.keepSessions` allows.
    pub expired: usize,
    /// What was left out, by reason.
    pub skipped: BTreeMap<String, usize>,
}

pub struct Intake<'a> {
    store: &'a Store,
    /// `None` in a dry run.
    indexer: Option<Indexer>,
    pub redacts: bool,
    /// These are cleared even if credentials are kept.
    purged: Fingerprints,
    totals: Totals,
    source: String,
    /// The time for messages that state none.
    default_time: i64,
    /// How often each message without a key has come in this transcript. `None` if it is read from
    /// the middle.
    repeats: Option<FxHashMap<MessageId, u32>>,
    /// The sessions met in this transcript; `None` for one that is forgotten.
    sessions: HashMap<String, Option<KnownSession>>,
    /// For the sessions met in this transcript, the time up to which they have expired.
    expiries: HashMap<String, Option<i64>>,
    /// The messages of a transcript that is read from its start.
    seen: FxHashMap<SessionRow, Vec<MessageId>>,
    /// The highest position among those.
    last_position: i64,
    last_thread: Option<LastThread>,
    /// The project of each directory met so far.
    projects: HashMap<String, String>,
    /// Each changed session, and whether its totals are still to be counted.
    changed: BTreeMap<SessionRow, bool>,
    /// The store's last row before this run.
    first_row: i64,
    last_row: i64,
    uncommitted_bytes: usize,
}

#[derive(Clone, Copy)]
struct KnownSession {
    row: SessionRow,
    has_cwd: bool,
}

/// How a message that is in the store compares with the one that has just come.
#[derive(Clone, Copy)]
struct StoredVersion {
    position: i64,
    is_same: bool,
    /// By a purge. It is then never read again from its transcript, which still has the text.
    is_cleared: bool,
    is_undone: bool,
}

/// Where [`Intake::put`] left a message.
struct Placed {
    position: i64,
    /// By a purge.
    is_cleared: bool,
}

impl<'a> Intake<'a> {
    pub fn begin(store: &'a Store) -> Result<Self> {
        Ok(Self { indexer: Some(Indexer::open(store)?), ..Self::rehearse(store)? })
    }

    /// Counts what it is given, and stores none of it.
    pub fn rehearse(store: &'a Store) -> Result<Self> {
        store.db.execute_batch("BEGIN IMMEDIATE")?;
        let last_row = store.counter("last_row")?;
        Ok(Self {
            store,
            indexer: None,
            redacts: true,
            purged: clear::kept_out()?,
            totals: Totals::default(),
            source: String::new(),
            default_time: 0,
            repeats: None,
            sessions: HashMap::new(),
            expiries: HashMap::new(),
            seen: FxHashMap::default(),
            last_position: 0,
            last_thread: None,
            projects: HashMap::new(),
            changed: BTreeMap::new(),
            first_row: last_row,
            last_row,
            uncommitted_bytes: 0,
        })
    }

    /// Gives sessions that know only the hash of their directory the real one, if it holds `here`
    /// or is another's.
    fn name_hashed_projects(&self, here: &Path) -> Result<()> {
        // `;` is the character after `:`, so this range is every project with the prefix.
        let hashed =
            self.store.sessions_where("project > 'sha256:' AND project < 'sha256;'", &[])?;
        if hashed.is_empty() {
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

    /// `here` only helps to name projects.
    pub fn finish(mut self, here: &Path) -> Result<Totals> {
        if self.indexer.is_some() {
            self.name_hashed_projects(here)?;
            self.store.place_sessions(here)?;
        }
        self.commit()?;
        if let Some(indexer) = self.indexer {
            indexer.finish(self.store)?;
        }
        Ok(Totals { sessions: self.changed.len(), ..self.totals })
    }

    fn commit(&mut self) -> Result<()> {
        let db = &self.store.db;
        let Some(indexer) = &mut self.indexer else { return Ok(db.execute_batch("ROLLBACK")?) };
        for (session, is_uncounted) in &mut self.changed {
            if *is_uncounted {
                self.store.summarize(*session)?;
                *is_uncounted = false;
            }
        }
        self.store.set_last_row(self.last_row)?;
        db.execute_batch("COMMIT")?;
        self.uncommitted_bytes = 0;
        indexer.follow(self.store)
    }

    /// The text as it is stored, and the number of credentials that were taken out of it.
    fn storable<'t>(&mut self, text: &'t str) -> (Cow<'t, str>, usize) {
        let (mut text, redacted) =
            if self.redacts { secrets::redact(text) } else { (Cow::Borrowed(text), 0) };
        if self.purged.are_in(&text) {
            text = Cow::Owned(self.purged.clear(&text).into_owned());
        }
        if text.len() <= TEXT_LIMIT {
            return (text, redacted);
        }
        self.skip("end of a message over 4 MiB");
        let kept = &text[..text.floor_char_boundary(TEXT_LIMIT)];
        (format!("{kept}\n[cut at 4 MiB]").into(), redacted)
    }

    fn source_of<'s>(&'s self, at: &'s MessageSetting) -> &'s str {
        if at.harness.is_empty() { &self.source } else { &at.harness }
    }

    fn has_expired(&mut self, at: &MessageSetting, time: i64) -> Result<bool> {
        if !self.expiries.contains_key(&at.session) {
            let sql = "SELECT ended FROM expired WHERE source = ? AND id = ?";
            let ended = self.store.column(sql, (self.source_of(at), &at.session))?.pop();
            self.expiries.insert(at.session.clone(), ended);
        }
        Ok(self.expiries[&at.session].is_some_and(|ended| time <= ended))
    }

    fn stored_version(
        &self,
        id: MessageId,
        role: Role,
        text: &str,
    ) -> Result<Option<StoredVersion>> {
        let sql = "SELECT position, text = ?2 AND role = ?3, instr(text, ?4) > 0, rewound \
            FROM messages WHERE id = ?1";
        let mut found = self.store.rows(sql, (id.0, text, role.name(), CLEARED), |row| {
            let (position, is_same, is_cleared, is_undone) = row.try_into()?;
            Ok(StoredVersion { position, is_same, is_cleared, is_undone })
        })?;
        Ok(found.pop())
    }

    /// Stores the message unless it is there already. A new message takes the position `beside`, or
    /// else the last.
    fn put(
        &mut self,
        session: SessionRow,
        id: MessageId,
        beside: Option<i64>,
        at: &MessageSetting,
        message: &Message<'_>,
    ) -> Result<Placed> {
        let (text, redacted) = self.storable(message.text);
        let is_undone = message.fate == Fate::Undone;
        let old = self.stored_version(id, message.role, &text)?;
        if let Some(old) = old {
            // The index has dropped an undone message, and takes it back only as a new row.
            let is_restored = old.is_undone && !is_undone;
            if old.is_cleared || (old.is_same && !is_restored) {
                if is_undone {
                    self.remove(Removal::Hide, "id = ?", [id.0])?;
                }
                return Ok(Placed { position: old.position, is_cleared: old.is_cleared });
            }
            self.remove(Removal::Replace, "id = ?", [id.0])?;
            self.totals.updated += 1;
        } else {
            self.totals.messages += 1;
        }
        let tool = self.tool_of(session, at, message)?;
        self.last_row += 1;
        let position = old.map(|old| old.position).or(beside).unwrap_or(self.last_row);
        self.store.execute(
            "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                self.last_row,
                id.0,
                session.0,
                at.thread,
                position,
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
                is_undone,
                text
            ],
        )?;
        self.totals.redacted += redacted;
        self.uncommitted_bytes += text.len() + ROW_OVERHEAD;
        self.changed.insert(session, true);
        Ok(Placed { position, is_cleared: false })
    }

    fn identify(&mut self, at: &MessageSetting, message: &Message<'_>) -> Result<MessageId> {
        let source = self.source_of(at).as_bytes();
        let session = at.session.as_bytes();
        let thread = at.thread.as_bytes();
        if let Some(key) = message.key {
            return Ok(MessageId::of(&[source, session, thread, key.as_bytes()]));
        }
        let (role, text) = message.recorded;
        let content = MessageId::of(&[
            source,
            session,
            thread,
            role.name().as_bytes(),
            message.call.as_bytes(),
            text.as_bytes(),
            &at.time.unwrap_or(0).to_le_bytes(),
        ]);
        let nth = |repeat: u32| MessageId::of(&[&content.0.to_le_bytes(), &repeat.to_le_bytes()]);
        if let Some(repeats) = &mut self.repeats {
            let repeat = repeats.entry(content).and_modify(|repeat| *repeat += 1).or_insert(0);
            return Ok(nth(*repeat));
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
        at: &MessageSetting,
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

    /// `None` for one that is forgotten. The first directory that a session names is its own.
    fn session(&mut self, at: &MessageSetting) -> Result<Option<KnownSession>> {
        let mut session = match self.sessions.get(&at.session) {
            Some(Some(known)) if !known.has_cwd && !at.cwd.is_empty() => Some(*known),
            Some(known) => return Ok(*known),
            None => self.find_or_create(at)?,
        };
        if let Some(session) = &mut session
            && !session.has_cwd
            && !at.cwd.is_empty()
        {
            let project =
                self.projects.entry(at.cwd.clone()).or_insert_with(|| project_name(&at.cwd));
            let sql = "UPDATE sessions SET cwd = ?, project = ? WHERE row = ?";
            self.store.execute(sql, (&at.cwd, &*project, session.row.0))?;
            self.store.place_as_told(session.row, at)?;
            session.has_cwd = true;
        }
        self.sessions.insert(at.session.clone(), session);
        Ok(session)
    }

    fn find_or_create(&self, at: &MessageSetting) -> Result<Option<KnownSession>> {
        let source = self.source_of(at);
        let sql = "SELECT 1 FROM forgotten WHERE source = ? AND id = ?";
        if self.store.db.prepare_cached(sql)?.exists((source, &at.session))? {
            return Ok(None);
        }
        let sql = "INSERT INTO sessions (source, id, parent) VALUES (?, ?, ?) \
            ON CONFLICT DO UPDATE SET parent = max(parent, excluded.parent) \
            RETURNING row, cwd != ''";
        let read =
            |row: &rusqlite::Row<'_>| Ok(KnownSession { row: row.get(0)?, has_cwd: row.get(1)? });
        Ok(self.store.rows(sql, (source, &at.session, &at.parent), read)?.pop())
    }
}

impl Sink for Intake<'_> {
    fn start_transcript(&mut self, source: &str, default_time: i64) {
        self.source = source.to_owned();
        self.default_time = default_time;
        self.repeats = Some(FxHashMap::default());
        self.sessions.clear();
        self.expiries.clear();
        self.seen.clear();
        self.last_position = 0;
        self.last_thread = None;
    }

    fn resume(&mut self) {
        self.repeats = None;
    }

    fn skipped(&mut self) -> &mut BTreeMap<String, usize> {
        &mut self.totals.skipped
    }

    fn add(&mut self, at: &MessageSetting, message: &Message<'_>) -> Result<Option<i64>> {
        if self.has_expired(at, at.time.unwrap_or(self.default_time))? {
            self.skip("message of an expired session");
            return Ok(None);
        }
        let Some(KnownSession { row: session, .. }) = self.session(at)? else {
            self.skip("message of a forgotten session");
            return Ok(None);
        };
        let id = self.identify(at, message)?;
        if self.is_needless_copy(session, at)? {
            self.skip("copy of a stored message");
            return Ok(None);
        }
        if message.fate == Fate::Copy || self.is_forked_copy(session, id, at, message)? {
            self.skip("copy of a stored message");
            self.remove_message(id)?;
            return Ok(None);
        }
        let Placed { position, is_cleared } = self.put(session, id, None, at, message)?;
        if !message.injected.is_empty() && !is_cleared {
            let injected = Message { role: Role::System, text: message.injected, ..*message };
            self.put(session, id.injected(), Some(position), at, &injected)?;
        }
        if self.repeats.is_some() {
            self.seen.entry(session).or_default().push(id);
            self.last_position = self.last_position.max(position);
        }
        Ok(Some(id.0))
    }

    fn set_title(&mut self, at: &MessageSetting, title: &str) -> Result<()> {
        if self.has_expired(at, at.time.unwrap_or_default())? {
            return Ok(());
        }
        let Some(session) = self.session(at)? else { return Ok(()) };
        let (title, _) = self.storable(title);
        let title = excerpt(&title, TITLE_LIMIT);
        let sql = "UPDATE sessions SET title = ? WHERE row = ? AND NOT instr(title, ?)";
        self.store.execute(sql, (title, session.row.0, CLEARED))
    }

    fn take_back(&mut self, at: &MessageSetting, undo: Undo) -> Result<()> {
        let sql = "SELECT row FROM sessions WHERE source = ? AND id = ?";
        let session = self.store.column(sql, (self.source_of(at), &at.session))?.pop();
        let Some(session) = session else { return Ok(()) };
        self.undo(session, &at.thread, undo)
    }

    fn put_in_order(&mut self) -> Result<()> {
        for order in self.seen.values() {
            self.reorder(order)?;
        }
        Ok(())
    }

    fn has_turn(&self, session: &str, turn: &str) -> Result<bool> {
        let sql = "WITH RECURSIVE family (id) AS (SELECT ?2 UNION SELECT parent FROM sessions \
            JOIN family USING (id) WHERE source = ?1) \
            SELECT 1 FROM messages WHERE turn = ?3 AND session IN \
            (SELECT row FROM sessions WHERE source = ?1 AND id IN family) UNION ALL \
            SELECT 1 FROM forgotten_turns WHERE source = ?1 AND id IN family AND turn = ?3";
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
    match git::project_of(Path::new(cwd)) {
        Some(top) => top.display().to_string(),
        None => cwd.to_owned(),
    }
}
