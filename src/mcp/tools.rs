//! The tools. Each calls the operation behind its command, and so returns that command's `--json`.

use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::arguments::{self, Object, schema_of};
use super::budget::{Page, fit, fit_from_offset, fits};
use super::reply::{as_json, say, with_notices};
use super::sessions;
use crate::error::{Error, Result};
use crate::ops::claims::{self, retract, write};
use crate::ops::history::{self, blame};
use crate::ops::notebook::sections::ShowRequest;
use crate::ops::notebook::{self, edit, talk};
use crate::ops::recall::{self, briefing, search};
use crate::ops::review::verify::{self, Outcome};
use crate::ops::sessions::{ReadRequest, SearchRequest};
use crate::ops::{Change, Memory, Scope};

pub struct Tool {
    pub name: &'static str,
    about: &'static str,
    is_read_only: bool,
    /// The operation's request, then the arguments that only the server reads.
    parameters: &'static [fn() -> Value],
    pub run: Action,
}

pub enum Action {
    Memory(fn(&Memory, &Arguments) -> Result<Value>),
    /// The current directory need not be in a repository.
    Sessions(fn(&Arguments) -> Result<Value>),
}

#[derive(Deserialize, JsonSchema)]
struct Offset {
    /// Entries to skip
    offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct TextOffset {
    /// Characters to skip
    text_offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Global {
    /// The user's cross-project store
    #[serde(default)]
    pub global: bool,
}

const LONGEST_BRIEFING: usize = 16_000;

pub static TOOLS: [Tool; 12] = [
    Tool {
        name: "memory_search",
        about: "Find what is known about this repository. Gives claims that still match the code, \
            best first. Tier 0 is tested, 1 seen in code, 2 approved, 3 told, \
            4 inferred.",
        is_read_only: true,
        parameters: &[schema_of::<search::Request>],
        run: Action::Memory(|memory, arguments| {
            let request: search::Request = arguments.read()?;
            let hits = recall::search(memory, &Scope::default(), &request)?;
            let page = Page { list: "claims", offset: Some(request.offset), text_offset: 0 };
            let mut reply = fit_from_offset(with_notices(&hits, &hits.notices)?, page);
            if let Some(sooner) = reply.pointer("/cut/next_offset").cloned() {
                reply["next_offset"] = sooner;
            }
            Ok(reply)
        }),
    },
    Tool {
        name: "memory_context",
        about: "A briefing for a task: the user's preferences, this branch's work item and \
            the most relevant claims.",
        is_read_only: true,
        parameters: &[schema_of::<briefing::Request>],
        run: Action::Memory(brief),
    },
    Tool {
        name: "memory_write",
        about: "Record a fact (env:DATABASE_URL, read_by, src/db.ts) or a note (title, category, \
            Markdown that may link to [[subject]]). Give every note a \
            \"when\". Writing the same subject and predicate again \
            offers a new value. It is a draft until a person approves it, unless the cited lines \
            state the object or its test passes.",
        is_read_only: false,
        parameters: &[schema_of::<write::Request>, schema_of::<Global>],
        run: Action::Memory(|memory, arguments| {
            changed(&claims::write(memory, vec![arguments.read()?])?)
        }),
    },
    Tool {
        name: "memory_show",
        about: "Read one claim. A long note comes as a table of contents.",
        is_read_only: true,
        parameters: &[schema_of::<ShowRequest>, schema_of::<Offset>, schema_of::<Global>],
        run: Action::Memory(|memory, arguments| {
            let page = notebook::page(memory, &Scope::default(), &arguments.read()?)?;
            let is_in_parts = page.section.is_some() || !page.contents.is_empty();
            arguments.page(if is_in_parts { "contents" } else { "claims" }, as_json(&page)?)
        }),
    },
    Tool {
        name: "memory_edit",
        about: "Replace the text under one heading of a note, or its cue. Refused if the note has \
            changed \
            since you read that id.",
        is_read_only: false,
        parameters: &[schema_of::<edit::Request>, schema_of::<Global>],
        run: Action::Memory(|memory, arguments| {
            changed(&notebook::edit(memory, &arguments.read()?)?)
        }),
    },
    Tool {
        name: "memory_blame",
        about: "Read claims with their history: who taught each, in which session, from what \
            code, and what happened since.",
        is_read_only: true,
        parameters: &[
            schema_of::<blame::Request>,
            schema_of::<Offset>,
            schema_of::<TextOffset>,
            schema_of::<Global>,
        ],
        run: Action::Memory(|memory, arguments| {
            let blamed = history::blame(memory, &Scope::default(), &arguments.read()?)?;
            arguments.page("claims", as_json(&blamed)?)
        }),
    },
    Tool {
        name: "memory_verify",
        about: "Show which claims are stale and how their cited lines changed. With an action, \
            record what your own check found.",
        is_read_only: false,
        parameters: &[schema_of::<verify::Request>, schema_of::<Offset>, schema_of::<Global>],
        run: Action::Memory(|memory, arguments| {
            match verify::verify(memory, &Scope::default(), &arguments.read()?)? {
                Outcome::Checked(it) => arguments.page("claims", with_notices(&it, &it.notices)?),
                Outcome::Recorded(change) => changed(&change),
            }
        }),
    },
    Tool {
        name: "memory_retract",
        about: "Withdraw a wrong claim; its history stays. If it outranks you, the retraction \
            waits for a person.",
        is_read_only: false,
        parameters: &[schema_of::<retract::Request>, schema_of::<Global>],
        run: Action::Memory(|memory, arguments| {
            changed(&claims::retract(memory, &arguments.read()?)?)
        }),
    },
    Tool {
        name: "memory_talk",
        about: "Read the discussion beside a claim, or add a doubt or a finding to it.",
        is_read_only: false,
        parameters: &[schema_of::<talk::Request>, schema_of::<Offset>, schema_of::<Global>],
        run: Action::Memory(|memory, arguments| {
            let talk = notebook::talk(memory, &Scope::default(), &arguments.read()?)?;
            arguments.page("comments", with_notices(&talk, &talk.notices)?)
        }),
    },
    Tool {
        name: "memory_status",
        about: "Count active, draft, contested and stale claims, and what is not yet pushed or \
            promoted.",
        is_read_only: true,
        parameters: &[],
        run: Action::Memory(|memory, _| {
            Ok(fit(as_json(&recall::status(memory, &Scope::default())?)?, Page::CHANGE))
        }),
    },
    Tool {
        name: "session_search",
        about: "Search past sessions of all agents in this project: messages, tool calls and \
            output.",
        is_read_only: true,
        parameters: &[schema_of::<SearchRequest>],
        run: Action::Sessions(|arguments| sessions::search(arguments.read()?)),
    },
    Tool {
        name: "session_read",
        about: "Read a past message, with neighbours if before or after is given, or page \
            through a session.",
        is_read_only: true,
        parameters: &[schema_of::<ReadRequest>],
        run: Action::Sessions(|arguments| sessions::read(arguments.read()?)),
    },
];

impl Tool {
    pub fn describe(&self) -> rmcp::model::Tool {
        let hints = ToolAnnotations::new().read_only(self.is_read_only).open_world(false);
        // Memory only gains entries, so no tool destroys anything.
        let hints = if self.is_read_only { hints } else { hints.destructive(false) };
        rmcp::model::Tool::new(self.name, self.about, self.schema()).with_annotations(hints)
    }

    pub fn check(&self, given: Object) -> Result<Arguments> {
        arguments::check(self.name, &self.schema(), given).map(Arguments)
    }

    fn schema(&self) -> Object {
        arguments::join(self.parameters.iter().map(|schema| schema()))
    }
}

/// The arguments of a call, known to fit its tool's schema.
pub struct Arguments(Object);

impl Arguments {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.0).map_err(|cause| Error::input(cause.to_string()))
    }

    fn page(&self, list: &'static str, reply: Value) -> Result<Value> {
        let (Offset { offset }, TextOffset { text_offset }) = (self.read()?, self.read()?);
        let (offset, text_offset) = (offset.or(Some(0)), text_offset.unwrap_or(0));
        Ok(fit(reply, Page { list, offset, text_offset }))
    }
}

fn changed(change: &Change) -> Result<Value> {
    Ok(fit(with_notices(change, &change.notices)?, Page::CHANGE))
}

fn brief(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let mut request = briefing::Request { say, ..arguments.read()? };
    request.budget = request.budget.min(LONGEST_BRIEFING);
    // A briefing knows best what to drop, so one that is too many bytes is made again, not cut.
    loop {
        let briefing = as_json(&recall::brief(memory, &Scope::default(), &request)?)?;
        if fits(&briefing) || request.budget == 0 {
            return Ok(briefing);
        }
        request.budget = request.budget * 2 / 3;
    }
}
