//! The tools. Each calls the operation behind its command, and so returns that command's `--json`.

use std::path::Path;

use rmcp::model::ToolAnnotations;
use serde::Serialize;
use serde_json::Value;

use super::arguments::Shape::{Count, Flag, OneOf, Scale, Scales, Text, Texts};
use super::arguments::{Arguments, Parameter, optional, required, schema};
use super::budget::{Page, fit, fits};
use super::sessions;
use crate::error::{Error, Result};
use crate::memory::{Memory, Scope};
use crate::model::Kind;
use crate::ops::claims::{self, batch};
use crate::ops::recall::search::{DEFAULT_LIMIT, Query};
use crate::ops::recall::{self, briefing};
use crate::ops::review::verify::{Options, Selection};
use crate::ops::{history, notebook, review};

pub struct Tool {
    pub name: &'static str,
    about: &'static str,
    is_read_only: bool,
    pub parameters: &'static [Parameter],
    pub run: Action,
}

pub enum Action {
    Memory(fn(&Memory, &Arguments) -> Result<Value>),
    /// Takes the current directory, which need not be in a repository.
    History(fn(&Path, &Arguments) -> Result<Value>),
}

const LONGEST_BRIEFING: usize = 16_000;

const ID: Parameter = required("id", Text, "Claim id or prefix");
const OFFSET: Parameter = optional("offset", Count, "Entries to skip");
const TOLD: Parameter = optional("told", Flag, "The user said so");
const GLOBAL: Parameter = optional("global", Flag, "In the global store");
const SCALES: Parameter = optional("scale", Scales, "");

pub static TOOLS: [Tool; 12] = [
    Tool {
        name: "memory_search",
        about: "Find what is known about this repository, by keywords. Gives claims that still match the code, and \
                your own drafts, best first. Tier 0 is tested, 1 seen in code, 2 approved, 3 told, 4 inferred.",
        is_read_only: true,
        parameters: &[
            required("query", Text, ""),
            optional("limit", Count, ""),
            optional("files", Texts, "Prefer claims citing these"),
            SCALES,
            optional("drafts", Flag, "Include others' drafts"),
            optional("stale", Flag, "Include outdated claims"),
            OFFSET,
        ],
        run: Action::Memory(search),
    },
    Tool {
        name: "memory_context",
        about: "Get a briefing for a task: the user's preferences, this branch's work item and the most relevant claims.",
        is_read_only: true,
        parameters: &[
            optional("task", Text, ""),
            optional("files", Texts, ""),
            SCALES,
            optional("budget", Count, "Characters; default 8000"),
        ],
        run: Action::Memory(brief),
    },
    Tool {
        name: "memory_write",
        about: "Record a fact (env:DATABASE_URL, read_by, src/db.ts) or a note (title, category, Markdown that may \
                link to [[subject]]). Writing the same subject and predicate again offers a new value. It is a draft \
                until a person approves it, unless the cited lines state the object or its test passes.",
        is_read_only: false,
        parameters: &[
            required("subject", Text, ""),
            required(
                "predicate",
                Text,
                "The relation, or gotcha, decision, pattern, preference, architecture",
            ),
            required("object", Text, ""),
            optional("files", Texts, "Evidence: PATH, PATH:A-B or PATH#SYMBOL"),
            optional("test", Text, "A check command that a person has allowed"),
            TOLD,
            optional("scale", Scale, ""),
            optional("falsifier", Text, "What would show it to be wrong"),
            optional("valid_from", Text, "YYYY-MM-DD"),
            optional("until", Text, "YYYY-MM-DD"),
            optional("global", Flag, "For all the user's projects"),
        ],
        run: Action::Memory(write),
    },
    Tool {
        name: "memory_show",
        about: "Read one claim by id. A long note comes with a table of contents.",
        is_read_only: true,
        parameters: &[ID, optional("section", Text, "Heading or its number"), OFFSET, GLOBAL],
        run: Action::Memory(show),
    },
    Tool {
        name: "memory_edit",
        about: "Replace the text under one heading of a note. Refused if the note has changed since you read that id.",
        is_read_only: false,
        parameters: &[
            ID,
            required("section", Text, "Heading or its number"),
            required("text", Text, "Without the heading"),
            TOLD,
            GLOBAL,
        ],
        run: Action::Memory(edit),
    },
    Tool {
        name: "memory_blame",
        about: "Read claims with their history: who taught each, in which session, from what code, and what happened since.",
        is_read_only: true,
        parameters: &[
            required("target", Text, "A subject, a claim's id, or a path that claims cite"),
            OFFSET,
            optional("text_offset", Count, "Characters to skip"),
            GLOBAL,
        ],
        run: Action::Memory(blame),
    },
    Tool {
        name: "memory_verify",
        about: "Show which claims are stale and how their cited lines changed. With an action, record what you found \
                when you checked them yourself.",
        is_read_only: false,
        parameters: &[
            optional("ids", Texts, "Default all; an action needs them"),
            optional(
                "action",
                OneOf(&["held", "contradicted", "accept"]),
                "accept: stale but right, so cite today's lines",
            ),
            optional("reason", Text, "For held and contradicted"),
            optional("base", Text, "Only changes since this commit"),
            optional("run", Flag, "Run the claims' allowed tests again"),
            OFFSET,
            GLOBAL,
        ],
        run: Action::Memory(verify),
    },
    Tool {
        name: "memory_retract",
        about: "Withdraw a wrong claim; its history stays. If it outranks you, the retraction waits for a person.",
        is_read_only: false,
        parameters: &[ID, optional("reason", Text, ""), TOLD, GLOBAL],
        run: Action::Memory(retract),
    },
    Tool {
        name: "memory_talk",
        about: "Read the discussion beside a claim, or add a doubt or a finding to it without changing the claim.",
        is_read_only: false,
        parameters: &[
            ID,
            optional("message", Text, "Your comment; leave out to read"),
            OFFSET,
            GLOBAL,
        ],
        run: Action::Memory(talk),
    },
    Tool {
        name: "memory_status",
        about: "Count active, draft, contested and stale claims, and what is not yet pushed or promoted.",
        is_read_only: true,
        parameters: &[],
        run: Action::Memory(status),
    },
    Tool {
        name: "session_search",
        about: "Search past sessions of all agents in this project: messages, tool calls and output.",
        is_read_only: true,
        parameters: &[
            required("query", Text, ""),
            optional("limit", Count, ""),
            optional("relevant", Flag, "Prefer recent"),
            optional("all_projects", Flag, ""),
            optional("project", Text, ""),
            optional("source", Text, "Harness"),
            optional("session", Text, ""),
            optional("branch", Text, ""),
            optional("agent", Text, ""),
            optional("skill", Text, ""),
            optional("tool", Text, ""),
            optional("role", OneOf(&crate::sessions::Role::NAMES), ""),
            optional("model", Text, ""),
            optional("since", Text, "A date, or 7d"),
            optional("until", Text, ""),
            OFFSET,
        ],
        run: Action::History(sessions::search),
    },
    Tool {
        name: "session_read",
        about: "Read a past message, with neighbours if before or after is given, or page through a session.",
        is_read_only: true,
        parameters: &[
            optional("message_id", Text, ""),
            optional("session_id", Text, ""),
            optional("before", Count, ""),
            optional("after", Count, ""),
            optional("limit", Count, ""),
            optional("offset", Count, "Characters of one message, or messages, to skip"),
        ],
        run: Action::History(sessions::read),
    },
];

impl Tool {
    pub fn describe(&self) -> rmcp::model::Tool {
        let hints = ToolAnnotations::new().read_only(self.is_read_only).open_world(false);
        // Memory only gains entries, so no tool destroys anything.
        let hints = if self.is_read_only { hints } else { hints.destructive(false) };
        rmcp::model::Tool::new(self.name, self.about, schema(self.parameters))
            .with_annotations(hints)
    }
}

fn search(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let query = Query {
        limit: arguments.count("limit").unwrap_or(DEFAULT_LIMIT),
        files: arguments.texts("files"),
        scales: arguments.scales("scale"),
        drafts: arguments.flag("drafts"),
        stale: arguments.flag("stale"),
        ..Query::new(arguments.text("query"))
    };
    reply(&recall::search(memory, &Scope::default(), &query)?, page("claims", arguments))
}

fn brief(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let mut request = briefing::Request {
        task: arguments.text("task").to_owned(),
        files: arguments.texts("files"),
        scales: arguments.scales("scale"),
        budget: arguments.count("budget").unwrap_or(briefing::DEFAULT_BUDGET).min(LONGEST_BRIEFING),
    };
    // A briefing knows best what to drop, so one that is too many bytes is made again, not cut.
    loop {
        let briefing = as_json(&recall::brief(memory, &Scope::default(), &request)?)?;
        if fits(&briefing) || request.budget == 0 {
            return Ok(briefing);
        }
        request.budget = request.budget * 2 / 3;
    }
}

fn write(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let request = batch::request_from(arguments.without("global")).map_err(Error::input)?;
    reply(&claims::write(memory, vec![request])?, Page::CHANGE)
}

fn show(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let shown = notebook::page(
        memory,
        &Scope::default(),
        arguments.text("id"),
        arguments.optional_text("section"),
    )?;
    let is_in_parts = shown.section.is_some() || !shown.contents.is_empty();
    reply(&shown, page(if is_in_parts { "contents" } else { "claims" }, arguments))
}

fn edit(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let [id, section, text] = ["id", "section", "text"].map(|name| arguments.text(name));
    reply(&notebook::edit_section(memory, id, section, text, arguments.flag("told"))?, Page::CHANGE)
}

fn blame(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    reply(
        &history::blame(memory, &Scope::default(), arguments.text("target"))?,
        page("claims", arguments),
    )
}

fn verify(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let ids = arguments.texts("ids");
    let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
    let selection = if ids.is_empty() { Selection::Checkable } else { Selection::Named(&ids) };
    let options = Options {
        base: arguments.optional_text("base"),
        run: arguments.flag("run"),
        max_stale: None,
    };
    let (action, reason) = (arguments.optional_text("action"), arguments.optional_text("reason"));
    let refuse = |cause: &str, hint: &str| Err(Error::input(cause).with_hint(hint));
    let change = match action {
        None | Some("accept") if reason.is_some() => {
            return refuse(
                "\"reason\" goes only with the action held or contradicted",
                "give one, or drop the reason",
            );
        }
        None => {
            return reply(
                &review::verify(memory, &Scope::default(), selection, &options)?,
                page("claims", arguments),
            );
        }
        Some(_) if ids.is_empty() => {
            return refuse("an action must say which claims were checked", "give \"ids\"");
        }
        Some(_) if options.run || options.base.is_some() => {
            return refuse(
                "\"run\" and \"base\" do not go with an action",
                "check in one call, and record in another",
            );
        }
        Some("accept") => review::accept_stale(memory, selection)?,
        Some("held") => review::witness(memory, selection, Kind::Held, reason)?,
        Some(_) => review::witness(memory, selection, Kind::Contradicted, reason)?,
    };
    reply(&change, Page::CHANGE)
}

fn retract(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let change = claims::retract(
        memory,
        arguments.text("id"),
        arguments.optional_text("reason"),
        arguments.flag("told"),
        None,
    )?;
    reply(&change, Page::CHANGE)
}

fn talk(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let talk = notebook::talk(
        memory,
        &Scope::default(),
        arguments.text("id"),
        arguments.optional_text("message"),
    )?;
    reply(&talk, page("comments", arguments))
}

fn status(memory: &Memory, _: &Arguments) -> Result<Value> {
    reply(&recall::status(memory, &Scope::default())?, Page::CHANGE)
}

pub fn page(list: &'static str, arguments: &Arguments) -> Page {
    let count = |name| arguments.count(name).unwrap_or(0);
    Page { list, offset: Some(count("offset")), text_offset: count("text_offset") }
}

pub fn reply(outcome: &impl Serialize, page: Page) -> Result<Value> {
    Ok(fit(as_json(outcome)?, page))
}

/// By way of text, as `--json` goes: `to_value` would widen each score to a double and change its digits.
pub fn as_json(outcome: &impl Serialize) -> Result<Value> {
    serde_json::to_string(outcome)
        .and_then(|json| serde_json::from_str(&json))
        .map_err(|cause| Error::repository(format!("cannot give the result as JSON: {cause}")))
}
