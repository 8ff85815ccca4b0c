//! Reading stored sessions: one message, its neighbours, a whole session, and lists of sessions.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rusqlite::{Row, params_from_iter};
use serde::Serialize;

use super::filter::Filter;
use super::store::{SessionRow, Store, Stored};
use super::{Kind, MessageId, Role};
use crate::error::{Error, Result};
use crate::step::Step;
use crate::support::dates;
use crate::support::text::excerpt;

pub const DEFAULT_NEIGHBOURS: usize = 5;
/// Bounds the time that a briefing spends on finding the last session.
const RECENT_SESSIONS: usize = 30;
pub const DEFAULT_PAGE: usize = 40;
/// The bytes shown of a message that was asked for, and of one among several.
const ALONE_BYTES: usize = 8000;
const AMONG_BYTES: usize = 1200;
const SHORTEST_ID: usize = 4;
const SESSION_COLUMNS: &str = "id, source, project, cwd, title, parent, started, ended, messages";

/// How much of a long text to give.
#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    Cut,
    Full,
}

impl Length {
    /// How many bytes to give, where a cut text gets `cut`.
    fn bytes(self, cut: usize) -> usize {
        match self {
            Self::Cut => cut,
            Self::Full => usize::MAX,
        }
    }
}

/// The part of a text to show, in bytes.
#[derive(Clone, Copy)]
pub(super) struct TextWindow {
    pub start: usize,
    pub bytes: usize,
}

#[derive(Debug, Serialize)]
pub struct MessageReport {
    pub message_id: MessageId,
    pub session_id: String,
    pub source: String,
    pub role: Role,
    pub kind: Kind,
    pub timestamp: String,
    pub text: String,
    pub project: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub branch: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub agent: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub skill: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tool: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub model: String,
    /// The user took the conversation back to before it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rewound: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<Cut>,
}

/// Which characters of a longer text were given.
#[derive(Debug, Serialize)]
pub struct Cut {
    pub start: usize,
    pub end: usize,
    pub length: usize,
    pub hint: String,
}

#[derive(Debug, Serialize)]
pub struct SessionReport {
    pub session_id: String,
    pub source: String,
    pub project: Option<String>,
    pub cwd: Option<String>,
    pub title: Option<String>,
    pub parent: Option<String>,
    pub started: String,
    pub ended: String,
    pub message_count: usize,
}

#[derive(Debug, Serialize)]
pub struct Excerpt {
    pub session: SessionReport,
    pub messages: Vec<MessageReport>,
    /// The message that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<MessageId>,
    /// Where the next page of the session starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct Listing {
    pub count: usize,
    /// How many there are without the limit.
    pub total: usize,
    pub sessions: Vec<SessionReport>,
    pub project: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Timeline {
    pub buckets: Vec<Bucket>,
    pub project: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Bucket {
    pub start: String,
    pub message_count: usize,
    pub sessions: Vec<String>,
}

impl Store {
    /// One message, from its character `offset` on.
    pub fn get(&self, id: &str, offset: usize, length: Length) -> Result<Excerpt> {
        let message = self.find_message(id)?;
        let start = match message.text.char_indices().nth(offset) {
            Some((start, _)) => start,
            None => message.text.len(),
        };
        let session = self.session(message.session)?;
        let anchor = Some(message.id);
        let window = TextWindow { start, bytes: length.bytes(ALONE_BYTES) };
        let messages = vec![self.report(message, window)?];
        Ok(Excerpt { session, messages, anchor, next_offset: None })
    }

    /// A message among its neighbours. A subagent's neighbours are its own.
    pub fn context(
        &self,
        id: &str,
        before: usize,
        after: usize,
        length: Length,
    ) -> Result<Excerpt> {
        let anchor = self.find_message(id)?;
        let side = |selection: &str, most: usize| {
            let selection = format!(
                "session = ? AND thread = ? AND NOT rewound AND (position, row) {selection} \
                 LIMIT ?"
            );
            self.messages(
                &selection,
                (anchor.session.0, &anchor.thread, anchor.position, anchor.row, as_integer(most)),
            )
        };
        // Injected text shares the position of the message that it came in.
        let earlier = side("< (?, ?) ORDER BY position DESC, row DESC", before)?;
        let later = side("> (?, ?) ORDER BY position, row", after)?;
        let session = anchor.session;
        let id = anchor.id;
        let messages = earlier.into_iter().rev().chain([anchor]).chain(later);
        let excerpt = self.excerpt(session, messages, length)?;
        Ok(Excerpt { anchor: Some(id), ..excerpt })
    }

    /// A page of a session: its main conversation first, then each subagent's.
    pub fn show(&self, name: &str, offset: usize, limit: usize, length: Length) -> Result<Excerpt> {
        let session = self.find_session(name)?;
        let selection =
            "session = ? AND NOT rewound ORDER BY thread, position, row LIMIT ? OFFSET ?";
        let page = self.messages(selection, (session.0, as_integer(limit), as_integer(offset)))?;
        let mut excerpt = self.excerpt(session, page, length)?;
        let next = offset.saturating_add(limit);
        if next < excerpt.session.message_count {
            excerpt.next_offset = Some(next);
        }
        Ok(excerpt)
    }

    /// The latest session that passes the filter, leaving out subagents, the one with this id, and
    /// those whose first prompt has this opening.
    pub fn latest(
        &self,
        filter: &Filter,
        except: &str,
        opening: &str,
    ) -> Result<Option<SessionReport>> {
        let (messages, mut values) = filter.message_condition();
        values.push(except);
        values.push(opening);
        // The inner order lets SQLite stop reading messages at the first session that passes.
        let sql = format!(
            "SELECT {SESSION_COLUMNS} FROM (SELECT * FROM sessions WHERE {} AND (parent = '' OR \
             row IN (SELECT session FROM forks)) \
             ORDER BY ended DESC, id LIMIT {RECENT_SESSIONS}) AS sessions WHERE EXISTS (SELECT 1 \
             FROM messages WHERE session = sessions.row AND {messages}) AND id != ? AND NOT EXISTS \
             (SELECT 1 FROM (SELECT text FROM messages WHERE session = sessions.row AND thread = '' \
             AND role = 'user' ORDER BY position LIMIT 1) WHERE instr(text, ?) = 1) LIMIT 1",
            filter.session_condition("row")
        );
        Ok(self.rows(&sql, params_from_iter(values), session_report)?.pop())
    }

    /// The latest first, each with whether a user led it. The others are subagents'.
    pub fn reports_of(
        &self,
        sessions: &[SessionRow],
    ) -> Result<Vec<(SessionRow, SessionReport, bool)>> {
        let sql = format!(
            "SELECT {SESSION_COLUMNS}, row, parent = '' OR row IN (SELECT session FROM forks) AS is_led \
            FROM sessions WHERE row IN ({}) ORDER BY ended DESC, id",
            SessionRow::sql_list(sessions)
        );
        self.rows(&sql, [], |row| Ok((row.get("row")?, session_report(row)?, row.get("is_led")?)))
    }

    pub fn project_folders(&self) -> Result<Vec<String>> {
        self.column("SELECT DISTINCT project FROM sessions WHERE project != ''", [])
    }

    /// The latest prompts of these sessions, without those that are mostly pasted.
    pub fn short_prompts(&self, sessions: &[SessionRow]) -> Result<Vec<Stored>> {
        let selection = format!(
            "row IN (SELECT row FROM messages WHERE role = 'user' AND thread = '' AND session IN \
            ({}) ORDER BY row DESC LIMIT 3000) AND octet_length(text) < 2000",
            SessionRow::sql_list(sessions)
        );
        self.messages(&selection, [])
    }

    /// The sessions with a message that passes the filter, the latest first.
    pub fn list(&self, filter: &Filter, limit: usize) -> Result<Listing> {
        let (messages, values) = filter.message_condition();
        let sql = format!(
            "SELECT {SESSION_COLUMNS} FROM sessions WHERE {} AND EXISTS \
             (SELECT 1 FROM messages WHERE session = sessions.row AND {messages}) ORDER BY ended \
             DESC, id",
            filter.session_condition("row")
        );
        let mut sessions = self.rows(&sql, params_from_iter(values), session_report)?;
        let total = sessions.len();
        sessions.truncate(limit);
        Ok(Listing { count: sessions.len(), total, sessions, project: filter.project.clone() })
    }

    /// How much was said in each stretch of this many seconds, and in which sessions.
    pub fn timeline(&self, filter: &Filter, seconds: i64) -> Result<Timeline> {
        let (messages, values) = filter.message_condition();
        let width = seconds * 1000;
        let sql = format!(
            "SELECT time / {width} * {width} AS start, (SELECT id FROM sessions WHERE row = \
                session), count(*) FROM messages WHERE {} AND {messages} GROUP BY session, start \
                ORDER BY min(time)",
            filter.session_condition("session")
        );
        let mut buckets: BTreeMap<i64, Bucket> = BTreeMap::new();
        let rows: Vec<(i64, String, u32)> =
            self.rows(&sql, params_from_iter(values), |row| row.try_into())?;
        for (start, session, count) in rows {
            let empty =
                || Bucket { start: shown_time(start), message_count: 0, sessions: Vec::new() };
            let bucket = buckets.entry(start).or_insert_with(empty);
            bucket.message_count += count as usize;
            bucket.sessions.push(session);
        }
        Ok(Timeline { buckets: buckets.into_values().collect(), project: filter.project.clone() })
    }

    pub fn session(&self, session: SessionRow) -> Result<SessionReport> {
        let sql = format!("SELECT {SESSION_COLUMNS} FROM sessions WHERE row = ?");
        Ok(self.db.prepare_cached(&sql)?.query_row([session.0], session_report)?)
    }

    pub fn find_message(&self, id: &str) -> Result<Stored> {
        let mut found = match MessageId::range(id) {
            Some((first, last)) if id.len() >= SHORTEST_ID => {
                self.messages("id BETWEEN ? AND ? LIMIT 2", (first.0, last.0))?
            }
            _ => Vec::new(),
        };
        if let [one, other] = &found[..] {
            return Err(Error::input(format!("more than one message starts with `{id}`"))
                .with_hint(format!("give more of the id, such as {} or {}", one.id, other.id)));
        }
        found.pop().ok_or_else(|| {
            Error::not_found(format!("no stored message has the id `{}`", excerpt(id, 80)))
                .with_steps(
                    "take a `message_id` from {}",
                    [Step::Run("sessions search WORDS".into())],
                )
        })
    }

    fn excerpt(
        &self,
        session: SessionRow,
        messages: impl IntoIterator<Item = Stored>,
        length: Length,
    ) -> Result<Excerpt> {
        let window = TextWindow { start: 0, bytes: length.bytes(AMONG_BYTES) };
        let messages = messages
            .into_iter()
            .map(|message| self.report(message, window))
            .collect::<Result<_>>()?;
        Ok(Excerpt { session: self.session(session)?, messages, anchor: None, next_offset: None })
    }

    pub(super) fn report(&self, message: Stored, window: TextWindow) -> Result<MessageReport> {
        let session = self.session(message.session)?;
        let end = message.text.floor_char_boundary(window.start.saturating_add(window.bytes));
        let text = &message.text[window.start..end];
        let cut = Cut::of(&message, window, text);
        Ok(MessageReport {
            message_id: message.id,
            session_id: session.session_id,
            source: session.source,
            role: message.role,
            kind: message.kind,
            timestamp: shown_time(message.time),
            text: text.to_owned(),
            project: session.project,
            branch: message.branch,
            agent: message.agent,
            skill: message.skill,
            tool: message.tool,
            model: message.model,
            rewound: message.rewound,
            cut,
        })
    }
}

impl Cut {
    /// `None` if `shown`, the part in the window, is all of the message.
    fn of(message: &Stored, window: TextWindow, shown: &str) -> Option<Self> {
        let whole = &message.text;
        if shown.len() == whole.len() {
            return None;
        }
        let start = whole[..window.start].chars().count();
        let end = start + shown.chars().count();
        let length = whole.chars().count();
        let mut hint = format!("`git lore sessions get {} --full` for all", message.id);
        if window.bytes == ALONE_BYTES && end < length {
            hint.push_str(&format!(", or `--offset {end}` for the next part"));
        }
        Some(Self { start, end, length, hint })
    }
}

fn as_integer(count: usize) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}

/// A time beyond the calendar shows as 1970.
pub fn shown_time(milliseconds: i64) -> String {
    dates::format(Timestamp::from_millisecond(milliseconds).unwrap_or_default())
}

fn session_report(row: &Row<'_>) -> rusqlite::Result<SessionReport> {
    let known = |column: usize| -> rusqlite::Result<Option<String>> {
        let text: String = row.get(column)?;
        Ok(if text.is_empty() { None } else { Some(text) })
    };
    Ok(SessionReport {
        session_id: row.get(0)?,
        source: row.get(1)?,
        project: known(2)?,
        cwd: known(3)?,
        title: known(4)?,
        parent: known(5)?,
        started: shown_time(row.get(6)?),
        ended: shown_time(row.get(7)?),
        message_count: row.get::<_, u32>(8)? as usize,
    })
}
