//! The tools. Each calls the operation behind its command, and so returns that command's `--json`.

use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::Deserialize;

use serde_json::Value;

use super::arguments::Arguments;
use super::budget::{Offset, Page, TextOffset, fit_from_offset, fits, paged};
use super::reply::{as_json, changed, say, with_notices};
use super::schema::{self, Object, schema_of};
use super::{jobs, sessions, views, work};
use crate::error::Result;
use crate::ops::history::{self, blame};
use crate::ops::lorefile::follow;
use crate::ops::notes::sections::ShowRequest;
use crate::ops::notes::{self, edit, retract, talk, write};
use crate::ops::recall::{self, briefing, search};
use crate::ops::review::verify::{self, Outcome};
use crate::ops::sessions::{ReadRequest, SearchRequest};
use crate::ops::{Memory, Scope};

pub struct Tool {
    pub name: &'static str,
    about: &'static str,
    pub listed: Listed,
    pub effect: ToolEffect,
    /// The operation's request, then the arguments that only the server reads.
    parameters: &'static [fn() -> Value],
    pub run: Handler,
}

/// Where a tool is in the short list.
#[derive(Clone, Copy)]
pub enum Listed {
    /// With these arguments.
    Always(&'static [&'static str]),
    /// Where the skills that use it are installed.
    WithWorkLoop,
    /// While the briefing asks for it.
    WhileJobWaits,
    Never,
}

/// The most that any call of a tool can do. Its annotations follow from this.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ToolEffect {
    /// It moves no ref and reaches no remote.
    Reads,
    Adds,
    /// What was served may be served no longer, although its history stays.
    Replaces,
    /// It may also run a command that a person has allowed, and that can do anything.
    RunsChecks,
}

pub enum Handler {
    Memory(fn(&Memory, &Arguments) -> Result<Value>),
    /// It gets the store that holds the claims in `id` or `ids`.
    Claims(fn(&Memory, &Arguments) -> Result<Value>),
    /// The current directory need not be in a repository.
    Sessions(fn(&Arguments) -> Result<Value>),
}

#[derive(Deserialize, JsonSchema)]
struct ValidAt {
    /// What was true on this date
    valid_at: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Global {
    /// The cross-project store
    #[serde(default)]
    pub global: bool,
}

const LONGEST_BRIEFING: usize = 16_000;

pub static TOOLS: [Tool; 14] = [
    Tool {
        name: "memory_search",
        about: "Find what is known about this repository, best first.",
        listed: Listed::Always(&["query", "files", "offset"]),
        effect: ToolEffect::Reads,
        parameters: &[schema_of::<search::Request>, schema_of::<ValidAt>],
        run: Handler::Memory(search_claims),
    },
    Tool {
        name: "memory_context",
        about: "A briefing for a task: the user's preferences and the most relevant notes.",
        listed: Listed::Always(&["task", "files"]),
        effect: ToolEffect::Reads,
        parameters: &[schema_of::<briefing::Request>],
        run: Handler::Memory(brief),
    },
    Tool {
        name: "memory_write",
        about: "Record a note (title, category, Markdown) or a fact (env:DB_URL, read_by, \
            src/db.ts). Give every note a \"when\". The same subject and predicate again offers \
            a new value.",
        listed: Listed::Always(&[
            "subject",
            "predicate",
            "object",
            "when",
            "on",
            "files",
            "told",
            "shared",
        ]),
        effect: ToolEffect::RunsChecks,
        parameters: &[schema_of::<write::Request>, schema_of::<Global>],
        run: Handler::Memory(|memory, arguments| {
            changed(&follow(memory, notes::record(memory, vec![arguments.read()?])?))
        }),
    },
    Tool {
        name: "memory_show",
        about: "Read one note. A long one comes as a table of contents.",
        listed: Listed::Always(&["id", "section", "offset"]),
        effect: ToolEffect::Reads,
        parameters: &[schema_of::<ShowRequest>, schema_of::<Offset>, schema_of::<Global>],
        run: Handler::Claims(show_claim),
    },
    Tool {
        name: "memory_edit",
        about: "Change part of a note.",
        listed: Listed::Always(&["id", "replacements", "title", "when", "told", "shared"]),
        effect: ToolEffect::Replaces,
        parameters: &[schema_of::<edit::Request>, schema_of::<Global>],
        run: Handler::Claims(|memory, arguments| {
            changed(&follow(memory, notes::edit(memory, &arguments.read()?)?))
        }),
    },
    Tool {
        name: "memory_blame",
        about: "Read notes with their history: who taught each, in which session, from what \
            code, and what happened since.",
        listed: Listed::Never,
        effect: ToolEffect::Reads,
        parameters: &[
            schema_of::<blame::Request>,
            schema_of::<Offset>,
            schema_of::<TextOffset>,
            schema_of::<Global>,
        ],
        run: Handler::Memory(|memory, arguments| {
            let blamed = history::blame(memory, &Scope::default(), &arguments.read()?)?;
            paged(arguments, "claims", with_notices(&blamed, &blamed.notices)?)
        }),
    },
    Tool {
        name: "memory_verify",
        about: "Show which notes are stale and why, or record what your own check found.",
        listed: Listed::Always(&["ids", "action", "reason", "offset"]),
        effect: ToolEffect::RunsChecks,
        parameters: &[schema_of::<verify::Request>, schema_of::<Offset>, schema_of::<Global>],
        run: Handler::Claims(verify_claims),
    },
    Tool {
        name: "memory_retract",
        about: "Withdraw a wrong note; its history stays.",
        listed: Listed::Always(&["id", "reason", "told", "shared"]),
        effect: ToolEffect::Replaces,
        parameters: &[schema_of::<retract::Request>, schema_of::<Global>],
        run: Handler::Claims(|memory, arguments| {
            changed(&follow(memory, notes::retract(memory, &arguments.read()?)?))
        }),
    },
    Tool {
        name: "memory_talk",
        about: "Read the discussion beside a note, or add a doubt or a finding to it.",
        listed: Listed::Never,
        effect: ToolEffect::Adds,
        parameters: &[schema_of::<talk::Request>, schema_of::<Offset>, schema_of::<Global>],
        run: Handler::Claims(|memory, arguments| {
            let talk = notes::talk(memory, &Scope::default(), &arguments.read()?)?;
            paged(arguments, "comments", with_notices(&talk, &talk.notices)?)
        }),
    },
    Tool {
        name: "memory_status",
        about: "Count active, draft, contested and stale notes, and what is not yet pushed or \
            promoted. A view lists the notes, the log, work items, or what agents lacked.",
        listed: Listed::WithWorkLoop,
        effect: ToolEffect::Reads,
        parameters: &[schema_of::<views::StatusRequest>, schema_of::<Offset>],
        run: Handler::Memory(views::status),
    },
    Tool {
        name: "memory_work",
        about: "Keep a work item's plan, status and log, and plan, take and report its tasks. \
            memory_status shows it.",
        listed: Listed::WithWorkLoop,
        effect: ToolEffect::Replaces,
        parameters: &[schema_of::<work::WorkRequest>],
        run: Handler::Memory(work::act),
    },
    Tool {
        name: "memory_job",
        about: "Get a job: distil a past session, or judge notes. Then answer it, with its id and \
            the list that it asks for.",
        listed: Listed::WhileJobWaits,
        effect: ToolEffect::Replaces,
        parameters: &[schema_of::<jobs::JobRequest>, schema_of::<jobs::JobAnswer>],
        run: Handler::Memory(jobs::give_or_answer),
    },
    Tool {
        name: "session_search",
        about: "Search past sessions of all agents in this project.",
        listed: Listed::Always(&["query", "since"]),
        effect: ToolEffect::Reads,
        parameters: &[schema_of::<SearchRequest>, schema_of::<sessions::Overview>],
        run: Handler::Sessions(sessions::search),
    },
    Tool {
        name: "session_read",
        about: "Read a past message and its neighbours, or a session.",
        listed: Listed::Always(&["message_id", "session_id", "before", "after", "offset"]),
        effect: ToolEffect::Reads,
        parameters: &[schema_of::<ReadRequest>],
        run: Handler::Sessions(|arguments| sessions::read(arguments.read()?)),
    },
];

impl ToolEffect {
    /// No tool that changes memory promises to be idempotent, which is the protocol's default.
    fn annotations(self) -> ToolAnnotations {
        let hints = ToolAnnotations::new()
            .read_only(self == Self::Reads)
            .open_world(self == Self::RunsChecks);
        match self {
            Self::Reads => hints,
            Self::Adds => hints.destructive(false),
            Self::Replaces | Self::RunsChecks => hints.destructive(true),
        }
    }
}

impl Tool {
    /// With the arguments named, or else with all.
    pub fn describe(&self, arguments: Option<&[&str]>) -> rmcp::model::Tool {
        let mut schema = self.schema();
        if let Some(arguments) = arguments
            && let Some(Value::Object(properties)) = schema.get_mut("properties")
        {
            properties.retain(|name, _| arguments.contains(&name.as_str()));
        }
        let hints = self.effect.annotations();
        rmcp::model::Tool::new(self.name, self.about, schema).with_annotations(hints)
    }

    pub fn check(&self, given: Object) -> Result<Arguments> {
        Arguments::check(self.name, &self.schema(), given)
    }

    pub fn schema(&self) -> Object {
        schema::join(self.parameters.iter().map(|schema| schema()))
    }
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

fn search_claims(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let request: search::Request = arguments.read()?;
    let ValidAt { valid_at } = arguments.read()?;
    let hits = recall::search(memory, &Scope { valid_at, ..Scope::default() }, &request)?;
    let page = Page { list: "claims", offset: Some(request.offset), text_offset: 0 };
    let mut reply = fit_from_offset(with_notices(&hits, &hits.notices)?, page);
    if let Some(sooner) = reply.pointer("/cut/next_offset").cloned() {
        reply["next_offset"] = sooner;
    }
    Ok(reply)
}

fn show_claim(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let page = notes::page(memory, &Scope::default(), &arguments.read()?)?;
    let is_in_parts = page.section.is_some() || !page.contents.is_empty();
    paged(arguments, if is_in_parts { "contents" } else { "claims" }, as_json(&page)?)
}

fn verify_claims(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let request: verify::Request = arguments.read()?;
    let is_renewal = request.action == Some(verify::Action::Accept);
    match verify::verify(memory, &Scope::default(), &request)? {
        Outcome::Checked(found) => {
            paged(arguments, "claims", with_notices(&found, &found.notices)?)
        }
        Outcome::Recorded(change) if is_renewal => changed(&follow(memory, change)),
        Outcome::Recorded(change) => changed(&change),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_list_names_only_real_arguments_and_every_required_one() {
        for tool in &TOOLS {
            let Listed::Always(arguments) = tool.listed else { continue };
            let schema = tool.describe(Some(arguments)).input_schema;
            let listed = schema["properties"].as_object().unwrap();
            assert_eq!(listed.len(), arguments.len(), "{}", tool.name);
            for required in schema.get("required").map_or(&[][..], schema::items) {
                assert!(listed.contains_key(required.as_str().unwrap()), "{}", tool.name);
            }
        }
    }
}
