//! One question for a judge, and the check of its verdict.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::code::anchors::{AnchorKind, Code, Located};
use crate::error::{Error, Result};
use crate::memory::ClaimReport;
use crate::model::Claim;
use crate::ops::jobs::{Job, answer};
use crate::ops::review::change::Successor;
use crate::secrets;
use crate::support::text::{excerpt, short_hash};

const PROMPT: &str = include_str!("prompt.md");
pub const CASES_PER_JOB: usize = 10;

const LINES_AROUND: u32 = 3;
/// With the notes, ten cases then fit into a tool's reply.
const CODE_BYTES: usize = 1300;
const NOTE_CHARACTERS: usize = 1200;

pub enum Case {
    Holds(Claim, String),
    Contradicts(Claim, Claim),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum JudgeVerdict {
    Yes,
    No,
    #[serde(rename = "cannot tell", alias = "cannot_tell")]
    CannotTell,
}

#[derive(Deserialize)]
pub struct Ruling {
    pub verdict: JudgeVerdict,
    #[serde(default)]
    pub quote: String,
}

impl Case {
    /// `None` if there is no code to show, or too much of the note to show it whole.
    pub fn holds(claim: &ClaimReport, code: &Code<'_>) -> Option<Self> {
        let ClaimReport { subject, predicate, object, .. } = claim.clone();
        let excerpts: Vec<String> =
            claim.evidence.iter().filter_map(|cited| lines_now(cited, code)).collect();
        let shown = secrets::redact(&excerpts.join("\n")).0.into_owned();
        if shown.is_empty() || object.chars().count() > NOTE_CHARACTERS {
            return None;
        }
        Some(Self::Holds(Claim { subject, predicate, object }, shown))
    }

    pub fn claims(&self) -> Vec<&Claim> {
        match self {
            Self::Holds(claim, _) => vec![claim],
            Self::Contradicts(one, other) => vec![one, other],
        }
    }

    pub fn name(&self) -> String {
        let ids: Vec<String> = self.claims().iter().map(|claim| claim.id().short()).collect();
        ids.join("+")
    }

    pub fn text(&self) -> String {
        let mut parts = Vec::new();
        for Claim { subject, predicate, object } in self.claims() {
            let object = excerpt(object, NOTE_CHARACTERS);
            parts.push(format!("Note: {subject} ({predicate}): {object}"));
        }
        if let Self::Holds(_, code) = self {
            parts.push(code[..code.floor_char_boundary(CODE_BYTES)].to_owned());
            if code.len() > CODE_BYTES {
                parts.push("[The rest is cut.]".to_owned());
            }
        }
        parts.join("\n")
    }

    /// The ruling on the case with this number, which counts from 1.
    pub fn ruling(&self, number: usize, entries: &[Value]) -> Result<Ruling> {
        let has_number = |entry: &&Value| {
            let case = &entry["case"];
            *case == number || case.as_str().is_some_and(|digits| digits.parse() == Ok(number))
        };
        let Some(entry) = entries.iter().find(has_number) else {
            return Err(Error::input("the answer leaves it out"));
        };
        let ruling: Ruling = answer::fields(entry)?;
        let (source, place) = match self {
            Self::Holds(_, code) => (code.clone(), "code"),
            Self::Contradicts(..) => (self.text(), "notes"),
        };
        let is_whole_line = source
            .lines()
            .any(|line| !line.trim().is_empty() && line.trim() == ruling.quote.trim());
        if ruling.verdict == JudgeVerdict::CannotTell
            || is_whole_line
            || answer::is_quoted(&ruling.quote, &source)
        {
            return Ok(ruling);
        }
        Err(Error::input(format!("its quote is not in the {place}")))
    }
}

pub fn job(id: String, cases: &[Case]) -> Job {
    let listed: String = cases
        .iter()
        .zip(1..)
        .map(|(case, number)| format!("\n## Case {number}\n\n{}\n", case.text()))
        .collect();
    let verdict = json!({"enum": [JudgeVerdict::Yes, JudgeVerdict::No, JudgeVerdict::CannotTell]});
    let fields =
        json!({"case": {"type": "integer"}, "verdict": verdict, "quote": {"type": "string"}});
    Job::new(id, &format!("{PROMPT}{listed}"), "verdicts", fields)
}

fn lines_now(cited: &Located, code: &Code<'_>) -> Option<String> {
    code.refuse_credential_file(&cited.path, &cited.path).ok()?;
    let file = code.file(&cited.path)?;
    let (start, end) = match cited.start.zip(cited.end) {
        Some(lines) if cited.holds && cited.kind != AnchorKind::Name => lines,
        _ => {
            let successor = Successor::of(cited, code)?;
            (successor.start, successor.end)
        }
    };
    let first = start.saturating_sub(LINES_AROUND + 1) as usize;
    let lines: Vec<&str> =
        file.text.lines().take((end + LINES_AROUND) as usize).skip(first).collect();
    Some(format!("Code from {}:\n{}", cited.path, lines.join("\n")))
}

/// A new command or a new prompt makes a new judge.
pub fn judge_id(command: &str) -> String {
    short_hash(format!("{command}\0{PROMPT}"), 8)
}
