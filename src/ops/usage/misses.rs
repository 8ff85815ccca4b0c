//! Searches that found nothing, after which the agent got its answer from the code.

use serde::{Deserialize, Serialize};

use super::calls;
use crate::memory::Memory;
use crate::memory::read_log::Read;
use crate::sessions::browse::{SessionReport, shown_time};
use crate::sessions::{Kind, Role, Stored};
use crate::support::text::{excerpt, one_line};

/// Reading that comes later than this many calls after a search is about something else.
const PATIENCE: usize = 15;
const MOST_FILES: usize = 10;
/// So many characters of a tool's answer show whether the search was empty.
const ANSWER_START: usize = 2000;
/// The log's times are whole seconds, and a transcript's are milliseconds.
const LOG_PRECISION: i64 = 1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Miss {
    pub query: String,
    pub files: Vec<String>,
    /// The turn that searched, for `sessions context`.
    pub message_id: String,
    pub session_id: String,
    pub time: String,
}

struct Search {
    miss: Miss,
    call: String,
    thread: String,
    /// `None` until the log or the tool's answer says.
    is_empty: Option<bool>,
    calls_left: usize,
    has_result: bool,
    /// How many searches had their results when this one was made, so that it may be another
    /// wording of theirs.
    follows: usize,
}

pub struct Watch<'a> {
    memory: &'a Memory,
    session: &'a SessionReport,
    /// The logged searches that are still to be met as calls in the transcript, and those that no
    /// call shows.
    logged: Vec<&'a Read>,
    unseen: Vec<&'a Read>,
    searches: Vec<Search>,
    last: Option<Stored>,
}

fn queries(call: &Stored) -> Vec<String> {
    calls::lore_commands(call)
        .into_iter()
        .filter(|(name, _)| name == "search")
        .map(|(_, query)| one_line(&query))
        .collect()
}

impl<'a> Watch<'a> {
    pub fn new(
        memory: &'a Memory,
        session: &'a SessionReport,
        reads: &[&'a Read],
        calls: &[Stored],
    ) -> Self {
        let asked: Vec<String> = calls.iter().flat_map(queries).collect();
        let searches = reads.iter().copied().filter(|read| read.kind == "search");
        let (logged, unseen) = searches
            .partition(|read| read.query.as_ref().is_none_or(|query| asked.contains(query)));
        Self { memory, session, logged, unseen, searches: Vec::new(), last: None }
    }

    pub fn see(&mut self, message: &Stored) {
        let asked = queries(message);
        if message.kind == Kind::Result {
            self.see_result(message);
        } else if message.role == Role::User
            || message.kind == Kind::Call && calls::is_edit(message)
        {
            for search in self.open_in(&message.thread) {
                search.calls_left = 0;
            }
        } else if message.kind == Kind::Call && asked.is_empty() {
            self.see_call(message);
        }
        for query in asked {
            let position = self.logged.iter().position(|read| read.query.as_ref() == Some(&query));
            let logged = position.map(|at| self.logged.remove(at));
            self.start(message, &query, logged.map(|read| read.is_unanswered()));
        }
        self.last = Some(Stored { text: String::new(), ..message.clone() });
    }

    fn start(&mut self, at: &Stored, query: &str, is_empty: Option<bool>) {
        let miss = Miss {
            query: excerpt(query, 200),
            files: Vec::new(),
            message_id: at.id.to_string(),
            session_id: self.session.session_id.clone(),
            time: shown_time(at.time),
        };
        let follows =
            self.searches.iter().rposition(|search| search.has_result).map_or(0, |last| last + 1);
        self.searches.push(Search {
            miss,
            call: at.call.clone(),
            thread: at.thread.clone(),
            is_empty,
            calls_left: PATIENCE,
            has_result: false,
            follows,
        });
    }

    fn open_in<'s>(&'s mut self, thread: &'s str) -> impl Iterator<Item = &'s mut Search> {
        self.searches
            .iter_mut()
            .filter(move |search| search.calls_left > 0 && search.thread == thread)
    }

    fn see_result(&mut self, result: &Stored) {
        let mut answered = 0;
        for search in self.open_in(&result.thread) {
            if search.call != result.call || search.has_result {
                continue;
            }
            let start: String = result
                .text
                .chars()
                .take(ANSWER_START)
                .filter(|c| !c.is_whitespace() && *c != '\\')
                .collect();
            // Transcripts also hold the wording of earlier releases.
            let signs = ["\"claims\":[]", "nonotematches", "noclaimmatches"];
            let says_empty = signs.iter().any(|sign| start.contains(sign));
            let is_empty = *search.is_empty.get_or_insert(says_empty);
            if !is_empty && !start.contains("error:") {
                answered = search.follows;
            }
            search.has_result = true;
        }
        // Another wording has found it, so what is read from here on is not for want of memory.
        for search in &mut self.searches[..answered] {
            if search.thread == result.thread {
                search.calls_left = 0;
            }
        }
    }

    fn see_call(&mut self, call: &Stored) {
        // A script may search where the transcript shows no such call; then the log's clock places
        // it.
        if let Some(last) = self.last.take().filter(|last| last.thread == call.thread) {
            let came_between = |read: &mut &Read| {
                (last.time - LOG_PRECISION..call.time).contains(&calls::time_of(read))
            };
            for read in self.unseen.extract_if(.., came_between).collect::<Vec<_>>() {
                self.start(
                    &last,
                    read.query.as_deref().unwrap_or_default(),
                    Some(read.is_unanswered()),
                );
            }
        }
        if self.open_in(&call.thread).next().is_none() {
            return;
        }
        let files: Vec<String> =
            calls::paths_read(call).iter().filter_map(|path| self.in_project(path)).collect();
        for search in self.open_in(&call.thread) {
            search.calls_left -= 1;
            for file in &files {
                if search.miss.files.len() < MOST_FILES && !search.miss.files.contains(file) {
                    search.miss.files.push(file.clone());
                }
            }
        }
    }

    /// The path from the top of the work tree, if it is or was a file there.
    fn in_project(&self, spelled: &str) -> Option<String> {
        let cwd = std::path::Path::new(self.session.cwd.as_deref()?);
        let top = cwd
            .ancestors()
            .find(|folder| folder.join(".git").exists())
            .or(self.memory.git.work_tree())?;
        let path = cwd.join(spelled);
        let looks_like_file = path.extension().is_some()
            && !spelled.contains(['*', '<', '>', '$', '('])
            && !path.is_dir();
        if !path.is_file() && !looks_like_file {
            return None;
        }
        crate::code::anchors::paths::to_stored(top, cwd, spelled).ok()
    }

    /// How many searches were empty, and those of them that the agent answered from the code.
    pub fn finish(self) -> (usize, Vec<Miss>) {
        let empty = self.searches.into_iter().filter(|search| search.is_empty == Some(true));
        let mut misses: Vec<Miss> = empty.map(|search| search.miss).collect();
        let count = misses.len()
            + self.logged.iter().chain(&self.unseen).filter(|read| read.is_unanswered()).count();
        misses.retain(|miss| !miss.files.is_empty() && !miss.query.is_empty());
        (count, misses)
    }
}
