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
use crate::support::text::excerpt;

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
pub enum Verdict {
    Yes,
    No,
    #[serde(rename = "cannot tell", alias = "cannot_tell")]
    CannotTell,
}

#[derive(Deserialize)]
pub struct Ruling {
    pub verdict: Verdict,
    #[serde(default)]
    pub quote: String,
}

impl Case {
    /// `None` if there is no code to show, or too much of the note to show it whole.
    pub fn holds(claim: &ClaimReport, code: &Code<'_>) -> Option<Self> {
        let ClaimReport { subject, predicate, object, .. } = claim.clone();
        let shown: Vec<String> =
            claim.evidence.iter().filter_map(|it| lines_now(it, code)).collect();
        let shown = secrets::redact(&shown.join("\n")).0.into_owned();
        let cut = shown.floor_char_boundary(CODE_BYTES);
        let shown = format!(
            "{}{}",
            &shown[..cut],
            if cut < shown.len() { "\n[The rest is cut.]" } else { "" }
        );
        (cut > 0 && object.chars().count() <= NOTE_CHARACTERS)
            .then_some(Self::Holds(Claim { subject, predicate, object }, shown))
    }

    pub fn claims(&self) -> Vec<&Claim> {
        match self {
            Self::Holds(claim, _) => vec![claim],
            Self::Contradicts(one, other) => vec![one, other],
        }
    }

    pub fn name(&self) -> String {
        self.claims().iter().map(|claim| claim.id().short()).collect::<Vec<_>>().join("+")
    }

    pub fn text(&self) -> String {
        let note = |it: &&Claim| {
            format!(
                "Note: {} ({}): {}",
                it.subject,
                it.predicate,
                excerpt(&it.object, NOTE_CHARACTERS)
            )
        };
        let notes = self.claims().iter().map(note).collect::<Vec<_>>().join("\n");
        if let Self::Holds(_, code) = self { format!("{notes}\n{code}") } else { notes }
    }

    /// The ruling on the case with this number, which counts from 1.
    pub fn ruling(&self, number: usize, entries: &[Value]) -> Result<Ruling> {
        let is_its = |entry: &&Value| {
            entry["case"] == number
                || entry["case"].as_str().is_some_and(|it| it.parse() == Ok(number))
        };
        let entry =
            entries.iter().find(is_its).ok_or_else(|| Error::input("the answer leaves it out"))?;
        let ruling: Ruling = answer::fields(entry)?;
        let (source, place) = match self {
            Self::Holds(_, code) => (code.clone(), "code"),
            Self::Contradicts(..) => (self.text(), "notes"),
        };
        let is_whole_line = source
            .lines()
            .any(|line| !line.trim().is_empty() && line.trim() == ruling.quote.trim());
        if ruling.verdict == Verdict::CannotTell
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
    let verdict = json!({"enum": [Verdict::Yes, Verdict::No, Verdict::CannotTell]});
    let fields =
        json!({"case": {"type": "integer"}, "verdict": verdict, "quote": {"type": "string"}});
    Job::new(id, &format!("{PROMPT}{listed}"), "verdicts", fields)
}

fn lines_now(cited: &Located, code: &Code<'_>) -> Option<String> {
    code.refuse_credential_file(&cited.path, &cited.path).ok()?;
    let (file, successor) =
        (code.file(&cited.path)?, || Successor::of(cited, code).map(|it| (it.start, it.end)));
    let (start, end) = match cited.start.zip(cited.end) {
        Some(lines) if cited.holds && cited.kind != AnchorKind::Name => lines,
        _ => successor()?,
    };
    let first = start.saturating_sub(LINES_AROUND + 1) as usize;
    let lines: Vec<&str> =
        file.text.lines().take((end + LINES_AROUND) as usize).skip(first).collect();
    Some(format!("Code from {}:\n{}", cited.path, lines.join("\n")))
}

/// A new command or a new prompt makes a new judge.
pub fn judge_id(command: &str) -> String {
    blake3::hash(format!("{command}\0{PROMPT}").as_bytes()).to_hex()[..8].to_owned()
}
