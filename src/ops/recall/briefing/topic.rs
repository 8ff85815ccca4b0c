//! What a briefing is to be about: the task, the branch and the changed files.

use std::path::Path;

use super::Request;
use crate::git::default_branch;
use crate::memory::Memory;
use crate::ops::recall::search;
use crate::search::index::Query;

const MOST_CHANGED_FILES: usize = 40;
const FEWEST_RELEVANT: usize = 8;
const MOST_RELEVANT: usize = 200;
/// A little less than a snippet takes, so that the last entries come as titles.
const CHARS_PER_ENTRY: usize = 200;

pub struct Topic {
    pub search: search::Request,
    /// Without a task nothing is searched for, since what would be found is a guess.
    pub words: Option<Query>,
}

impl Topic {
    /// Has git start on the changed files. Calling the result waits for them.
    pub fn begin<'a>(memory: &'a Memory, request: &'a Request) -> impl FnOnce() -> Self + 'a {
        let git = memory.project_git();
        let mut branch = None;
        let mut pending_changes = None;
        if !request.task.trim().is_empty() {
            let default = default_branch(git);
            branch = git.current_branch();
            branch
                .take_if(|branch| default.as_ref().is_some_and(|default| default.name == *branch));
            let base = if branch.is_some() { default.map(|default| default.tip) } else { None };
            if let (Some(top), Some(_)) = (git.work_tree(), git.head()) {
                pending_changes = Some((top, git.changed_on_branch(base)));
            }
        }
        move || {
            let mut files = request.files.clone();
            if let Some((top, changed)) = pending_changes {
                let changed = changed().into_iter().filter(|path| path != crate::loremd::FILE_NAME);
                let paths = changed.map(|path| top.join(path).display().to_string());
                let inside = paths.filter(|path| memory.stored_path(path).is_ok());
                files.extend(inside.take(MOST_CHANGED_FILES));
            }
            Self::new(request, branch.as_deref(), files)
        }
    }

    fn new(request: &Request, branch: Option<&str>, files: Vec<String>) -> Self {
        let task = request.task.trim();
        let mut parts = vec![task];
        parts.extend(branch);
        parts.extend(files.iter().filter_map(|file| Path::new(file).file_stem()?.to_str()));
        let query = parts.join(" ");
        let words = if task.is_empty() {
            None
        } else {
            Some(Query::of_words(&query).naming(task).meaning(task))
        };
        let search = search::Request {
            query,
            limit: (request.budget / CHARS_PER_ENTRY).clamp(FEWEST_RELEVANT, MOST_RELEVANT),
            files,
            scales: request.scales.clone(),
            stale: true,
            ..Default::default()
        };
        Self { search, words }
    }

    pub fn has_task(&self) -> bool {
        self.words.is_some()
    }
}
