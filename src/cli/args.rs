//! Arguments that several commands share.

use std::ffi::OsString;

use clap::builder::{
    OsStringValueParser, PossibleValuesParser, TypedValueParser, ValueParser, ValueParserFactory,
};

use super::terminal::Terminal;
use crate::app::Opening;
use crate::error::{Error, Result};
use crate::model::Scale;
use crate::ops::notes::batch::parse_scale;
use crate::ops::notes::support::Support;
use crate::ops::sync::Startup;
use crate::ops::{Memory, Scope};

/// Free text. It may start with a dash, and bad UTF-8 in it is bad input rather than bad usage.
#[derive(Debug, Clone)]
pub struct Text(OsString);

impl Text {
    pub fn owned(self, name: &str) -> Result<String> {
        self.get(name).map(str::to_owned)
    }

    pub fn get(&self, name: &str) -> Result<&str> {
        self.0.to_str().ok_or_else(|| {
            Error::input(format!("the {name} is not valid UTF-8"))
                .with_hint("convert it to UTF-8, with `iconv` for one")
        })
    }
}

pub fn optional_text<'a>(text: &'a Option<Text>, name: &str) -> Result<Option<&'a str>> {
    text.as_ref().map(|text| text.get(name)).transpose()
}

pub fn owned_text(text: Option<Text>, name: &str) -> Result<Option<String>> {
    text.map(|text| text.owned(name)).transpose()
}

impl ValueParserFactory for Text {
    type Parser = ValueParser;

    fn value_parser() -> ValueParser {
        ValueParser::new(OsStringValueParser::new().try_map(|text| {
            // A mistyped option must not be stored as a claim or searched for in silence.
            let name = text.to_str().and_then(|text| text.strip_prefix("--")).unwrap_or_default();
            let looks_like_option = name.starts_with(|c: char| c.is_ascii_alphabetic())
                && !name.contains(char::is_whitespace);
            let is_marked_as_text = |arg: OsString| {
                arg == "--" || arg.as_encoded_bytes().ends_with(format!("=--{name}").as_bytes())
            };
            if looks_like_option && !std::env::args_os().any(is_marked_as_text) {
                return Err("there is no such option; if this is text, put `--` before it");
            }
            Ok(Self(text))
        }))
    }
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Which memory to read")]
pub struct ScopeArgs {
    /// Read what this agent sees: main and its own ref
    #[arg(long, value_name = "NAME", conflicts_with = "all_agents")]
    agent: Option<String>,
    /// Read main and every agent's ref together
    #[arg(long)]
    all_agents: bool,
    /// Read this memory commit instead of main: an id, `main~2`, `origin/main`
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// Read memory as it was then: 2026-03-31, 2026-03-31T12:00:00Z, "3 days ago"
    #[arg(long, value_name = "DATE")]
    as_of: Option<String>,
}

impl From<ScopeArgs> for Scope {
    fn from(ScopeArgs { agent, all_agents, rev, as_of }: ScopeArgs) -> Self {
        Self { agent, all_agents, rev, as_of, ..Self::default() }
    }
}

/// For the commands that pick notes.
#[derive(clap::Args)]
pub struct FilterArgs {
    /// Only what was true on this date, by the notes' `--valid-from` and `--until`
    #[arg(long, value_name = "DATE")]
    valid_at: Option<String>,
    /// Leave out the notes that `ingest` derived
    #[arg(long)]
    no_derived: bool,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl From<FilterArgs> for Scope {
    fn from(FilterArgs { valid_at, no_derived, scope }: FilterArgs) -> Self {
        Self { valid_at, without_derived: no_derived, ..scope.into() }
    }
}

#[derive(clap::Args)]
pub struct QueryArgs {
    /// What to look for
    #[arg(allow_hyphen_values = true)]
    query: Text,
    #[arg(hide = true)]
    more_words: Vec<Text>,
}

impl QueryArgs {
    pub fn text(&self) -> Result<String> {
        let words = [&self.query].into_iter().chain(&self.more_words).map(|word| word.get("query"));
        Ok(words.collect::<Result<Vec<_>>>()?.join(" "))
    }
}

#[derive(clap::Args)]
pub struct DryRun {
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl DryRun {
    pub fn open(&self, ui: &mut Terminal) -> Result<Memory> {
        self.open_with(ui, Startup::Full)
    }

    pub fn open_with(&self, ui: &mut Terminal, startup: Startup) -> Result<Memory> {
        super::open_with(ui, Opening { startup, dry_run: self.dry_run, ..Opening::default() })
    }

    /// For commands that deal with the remote themselves.
    pub fn open_as_is(&self, ui: &mut Terminal) -> Result<Memory> {
        self.open_with(ui, Startup::Skip)
    }
}

#[derive(clap::Args)]
#[group(id = "support")]
pub struct SupportArgs {
    /// The cue: the task or the symptom for which someone will need this, in everyday words
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    when: Option<Text>,
    /// A moment at which an agent gets the note: `command:WORDS`, `error:TEXT` or `finish`
    ///
    /// A command or a finish is held once, if the note is personal or a person has accepted it.
    /// `never` takes a note's triggers away.
    #[arg(long, value_name = "TRIGGER")]
    on: Vec<Text>,
    /// Cite code; the note goes stale when it changes. Lines that state the object earn T1
    ///
    /// A directory or a glob, such as `src/core/` or `'**/*.sql'`, is the scope of a rule. The note
    /// comes before any edit there, and is stale only when no file matches.
    #[arg(long = "file", value_name = "PATH[:A-B|#SYMBOL]")]
    files: Vec<Text>,
    /// Run this check, and earn T0 if it passes. For an agent it must be on the allow-list
    #[arg(long, value_name = "CMD")]
    test: Option<Text>,
    /// The user said so (T3, for agents)
    #[arg(long)]
    told: bool,
    /// How wide a view the note takes
    #[arg(long, value_name = "S", value_parser = scale_parser())]
    scale: Option<Scale>,
    /// What would show the note to be wrong
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    falsifier: Option<Text>,
    /// The day from which the note holds
    #[arg(long, value_name = "DATE")]
    valid_from: Option<String>,
    /// The last day on which the note holds; after it, it is stale
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
}

impl SupportArgs {
    pub fn into_support(self) -> Result<Support> {
        Ok(Support {
            files: self.files.into_iter().map(|file| file.owned("path")).collect::<Result<_>>()?,
            test: owned_text(self.test, "check command")?,
            on: self.on.into_iter().map(|on| on.owned("trigger")).collect::<Result<_>>()?,
            told: self.told,
            when: owned_text(self.when, "cue")?,
            scale: self.scale,
            falsifier: owned_text(self.falsifier, "falsifier")?,
            valid_from: self.valid_from,
            until: self.until,
        })
    }
}

pub fn scale_parser() -> impl TypedValueParser<Value = Scale> {
    PossibleValuesParser::new(Scale::ALL.map(|scale| scale.to_string()))
        .try_map(|word| parse_scale(&word))
}
