//! The instructions for each role. A committed file takes the place of the built-in text, and may
//! hold one addition that is on trial.

use schemars::JsonSchema;
use serde::Deserialize;

use super::measures::{self, Metric};
use crate::code::anchors::Code;
use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::support::text::short_hash;

pub const FOLDER: &str = ".lore/templates/";
const VERSION_DIGITS: usize = 12;
const OPENING: &str = "<!-- trial: ";
const CLOSING: &str = "<!-- end of trial -->";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Researcher,
    Worker,
    Reviewer,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Researcher => "researcher",
            Self::Worker => "worker",
            Self::Reviewer => "reviewer",
        }
    }

    pub fn path(self) -> String {
        format!("{FOLDER}{}.md", self.name())
    }

    pub fn text_in(self, code: &Code<'_>) -> String {
        let built_in = match self {
            Self::Researcher => include_str!("researcher.md"),
            Self::Worker => include_str!("worker.md"),
            Self::Reviewer => include_str!("reviewer.md"),
        };
        code.read(&self.path()).as_deref().unwrap_or(built_in).to_owned()
    }
}

pub struct TemplateVersion {
    pub text: String,
    /// The start of its text's hash.
    pub version: String,
}

impl TemplateVersion {
    fn of(text: &str) -> Self {
        let text = text.trim().to_owned();
        Self { version: short_hash(&text, VERSION_DIGITS), text }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Terms {
    pub metric: Metric,
    pub threshold: f64,
    /// In reported tasks that had the addition.
    pub horizon: usize,
}

pub struct Template {
    pub plain: TemplateVersion,
    pub trial: Option<(Terms, TemplateVersion)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trial {
    Running,
    Kept,
    Dropped,
}

impl Trial {
    pub fn word(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Kept => "kept",
            Self::Dropped => "dropped",
        }
    }
}

impl Terms {
    pub fn around(self, addition: &str) -> String {
        format!(
            "{OPENING}{} {} {} -->\n{}\n{CLOSING}",
            self.metric.name(),
            self.threshold,
            self.horizon,
            addition.trim()
        )
    }

    fn parse(text: &str) -> Option<Self> {
        let [metric, threshold, horizon] = text.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let metric = Metric::ALL.into_iter().find(|known| known.name() == metric)?;
        Some(Self { metric, threshold: threshold.parse().ok()?, horizon: horizon.parse().ok()? })
    }
}

impl Template {
    /// An edit counts only once it is committed, where a pull request shows it.
    pub fn committed(memory: &Memory, role: Role) -> Result<Self> {
        Self::parse(&role.text_in(&Code::committed(&memory.git)))
            .map_err(|error| error.at(role.path()))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let Some((before, rest)) = text.split_once(OPENING) else {
            return Ok(Self { plain: TemplateVersion::of(text), trial: None });
        };
        let parts = || {
            let (terms, rest) = rest.split_once("-->")?;
            if rest.contains(OPENING) {
                return None;
            }
            let (addition, after) = rest.split_once(CLOSING)?;
            Some((Terms::parse(terms)?, addition.trim(), after))
        };
        let (terms, addition, after) = parts().ok_or_else(|| {
            Error::input("its trial cannot be read").with_hint(format!(
                "keep one, between `{OPENING}METRIC THRESHOLD HORIZON -->` and `{CLOSING}`"
            ))
        })?;
        let with = TemplateVersion::of(&format!("{before}{addition}{after}"));
        Ok(Self {
            plain: TemplateVersion::of(&format!("{}{after}", before.trim_end())),
            trial: Some((terms, with)),
        })
    }

    /// `None` without one. Only the tasks up to the horizon count.
    pub fn trial_state(&self, memory: &Memory) -> Result<Option<Trial>> {
        let Some((terms, with)) = &self.trial else { return Ok(None) };
        let reports = measures::reports(memory)?.remove(&with.version).unwrap_or_default();
        let Some(counted) = reports.get(..terms.horizon) else { return Ok(Some(Trial::Running)) };
        let figure = measures::figures(memory, counted)?.remove(&terms.metric);
        let has_met = figure.is_some_and(|figure| terms.metric.meets(figure, terms.threshold));
        Ok(Some(if has_met { Trial::Kept } else { Trial::Dropped }))
    }
}

/// During a trial, a hash of the task's name picks the version.
pub fn serve(memory: &Memory, role: Role, task: &str) -> Result<TemplateVersion> {
    let template = Template::committed(memory, role)?;
    let has_addition = match template.trial_state(memory)? {
        Some(Trial::Running) => blake3::hash(task.as_bytes()).as_bytes()[0].is_multiple_of(2),
        state => state == Some(Trial::Kept),
    };
    match template.trial {
        Some((_, with_addition)) if has_addition => Ok(with_addition),
        _ => Ok(template.plain),
    }
}
