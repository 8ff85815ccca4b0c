//! What of another tool's note may be stored, and in whose name.

use std::path::Path;

use crate::code::anchors::{Checker, Code, paths, scope};
use crate::error::{Error, Result};
use crate::memory::{Memory, Notice};
use crate::model::{
    Actor, Anchor, Area, Body, Byline, Claim, CodeVersion, Commented, Event, Field, Key, Kind,
    Observed, Retracted, Stamp, Standing, State, Superseded, Tier, Witnessed, authority, frozen,
};
use crate::ops::import::formats::{Credit, Note, Remark, Status};
use crate::ops::import::rules;
use crate::ops::notes::audience::Gate;
use crate::ops::notes::support::CITATION_LIMIT;
use crate::ops::notes::text::{checked_cue, checked_text, new_claim};
use crate::secrets::{self, Fingerprints};
use crate::support::text::excerpt;

const LABEL_LIMIT: usize = 200;
const SNIPPET_BYTE_LIMIT: usize = 64 * 1024;

/// A note that has passed every check.
pub struct Checked<'a> {
    pub note: &'a Note,
    pub claim: Claim,
    /// How the reason of every observation from this note's file starts.
    pub origin: String,
    /// The file of its earlier version, whose folder may have had another name.
    pub earlier_file: Option<String>,
    pub observed: Event<Observed>,
    pub remarks: Vec<Event>,
    pub ending: Option<Event>,
}

pub fn check_note<'a>(
    memory: &Memory,
    source: &str,
    note: &'a Note,
    stamp: &Stamp,
    checker: &Checker<'_>,
    notices: &mut Vec<Notice>,
) -> Result<Checked<'a>> {
    let code = checker.code();
    code.refuse_credential_file(&note.file, &note.file)?;
    let claim = new_claim(&note.title, &note.category, &note.body)?;
    let mut evidence = Vec::new();
    for anchor in &note.evidence {
        match check_anchor(memory, anchor, evidence.len(), code) {
            Ok(anchor) => evidence.push(anchor),
            Err(error) => notices
                .push(Notice::Skipped(format!("{}: left out a citation", note.place()), error)),
        }
    }
    let scope = scope_of(note, code, memory.top());
    if note.is_page || !scope.is_empty() && evidence.is_empty() {
        evidence.extend(checker.prose_anchors(&claim));
    } else if scope.is_empty() && !note.scope.is_empty() {
        let text = format!("{}: its globs match no file, so its notes have no scope", note.file);
        remark_once(notices, text);
    }
    let origin = format!("imported from {source}: {}", note.file);
    let reason = format!("imported from {source}: {}", note.place());
    let is_vouched_for = stamp.is_by_person() && matches!(note.status, Status::Current);
    let (credit, reason) = credited(stamp, &note.credit, &reason)?;
    let observed = credit.saying(Observed {
        reason,
        tier: Some(if is_vouched_for { Tier::APPROVED } else { Tier::INFERRED }),
        waits: !is_vouched_for && !memory.is_personal(),
        personal: memory.is_personal(),
        scale: note.scale,
        falsifier: checked_text(Field::FALSIFIER, note.falsifier.as_deref())?,
        evidence,
        scope,
        // A cue that is too long is no reason to lose the note.
        when: checked_cue(note.cue.as_deref()).unwrap_or_default(),
        ..Observed::default()
    });
    let mut remarks = Vec::new();
    for remark in &note.remarks {
        match remark_event(stamp, remark) {
            Ok(event) => remarks.push(event),
            Err(error) => notices
                .push(Notice::Skipped(format!("{}: left out a comment", note.place()), error)),
        }
    }
    let ending = ending_of(note, source, stamp);
    Ok(Checked { note, claim, origin, earlier_file: None, observed, remarks, ending })
}

fn remark_once(notices: &mut Vec<Notice>, text: String) {
    let is_said =
        notices.iter().any(|notice| matches!(notice, Notice::Remark(old) if *old == text));
    if !is_said {
        notices.push(Notice::Remark(text));
    }
}

/// The event for a note that the other tool has ended.
fn ending_of(note: &Note, source: &str, stamp: &Stamp) -> Option<Event> {
    let Status::Ended(kind, word) = &note.status else { return None };
    let reason = Some(format!("{word} in {source}: {}", note.file));
    let body: Body = match kind {
        Kind::Superseded => Superseded { reason, ..Superseded::default() }.into(),
        _ => Retracted { reason, ..Retracted::default() }.into(),
    };
    let mut ending = stamp.saying(body);
    // A tool's ending bars nobody from learning the note again.
    if stamp.is_by_person() {
        ending.writer.by = Some(Actor::Tool);
    }
    Some(ending)
}

fn check_anchor(
    memory: &Memory,
    anchor: &Anchor,
    earlier: usize,
    code: &Code<'_>,
) -> Result<Anchor> {
    let snippet = anchor.snippet.as_deref().unwrap_or_default();
    secrets::refuse("its path", &anchor.path)?;
    secrets::refuse("its snippet", snippet)?;
    if earlier == CITATION_LIMIT || snippet.len() > SNIPPET_BYTE_LIMIT {
        return Err(Error::input(format!(
            "{} is over the limits for evidence",
            excerpt(&anchor.path, 80)
        )));
    }
    let top = memory.top();
    let path = paths::to_stored(top, top, &anchor.path)?;
    if top.join(&path).is_dir()
        || (memory.project_git().work_tree().is_some() && memory.project_git().is_ignored(&path)?)
    {
        return Err(Error::input(format!(
            "{} is a directory, or ignored by git",
            excerpt(&anchor.path, 80)
        )));
    }
    code.refuse_credential_file(&path, &path)?;
    code.refuse_credential_file(&anchor.path, &path)?;
    Ok(Anchor { path, ..anchor.clone() })
}

/// All the note's globs if any matches a file, since the others may come to.
fn scope_of(note: &Note, code: &Code<'_>, top: &Path) -> Vec<Area> {
    let matching =
        |glob: &String| scope::parse(code, top, glob).ok()?.or_else(|| scope::of_file(code, glob));
    let Some(first) = note.scope.iter().find_map(matching) else { return Vec::new() };
    let area_of = |glob| matching(glob).or_else(|| scope::parse_beside(code, top, glob, &first));
    note.scope.iter().filter_map(area_of).collect()
}

/// A person's import speaks in the first writer's name. An agent's stays its own work, so that it
/// can be reverted with its session, and only mentions that writer.
fn credited(stamp: &Stamp, credit: &Credit, text: &str) -> Result<(Stamp, Option<String>)> {
    let Credit { author, agent, session, time, branch, commit } = credit;
    for label in [author, agent, session, branch, commit].into_iter().flatten() {
        secrets::refuse("its provenance", label)?;
    }
    let label =
        |text: &Option<String>| text.as_deref().map(|text| frozen::label(text, LABEL_LIMIT));
    let writer: Vec<String> =
        [author, agent, session, time].into_iter().filter_map(label).collect();
    if writer.is_empty() || !stamp.is_by_person() {
        let text = if writer.is_empty() {
            text.to_owned()
        } else {
            format!("{} ({})", text.trim(), writer.join(", "))
        };
        return Ok((stamp.clone(), checked_text(Field::REASON, Some(&text))?));
    }
    // Without an author, `blame` would credit the import's commit.
    let author = if author.is_none() && agent.is_none() { session } else { author };
    let writer = Byline {
        by: stamp.writer.by,
        author: label(author).or(stamp.writer.author.clone()),
        agent: label(agent),
        session: label(session),
        time: time.clone(),
    };
    let code = CodeVersion {
        branch: label(branch),
        commit: label(commit).filter(|id| id.bytes().all(|digit| digit.is_ascii_hexdigit())),
        base: None,
    };
    Ok((Stamp { code, ..Stamp::new(writer, ()) }, checked_text(Field::REASON, Some(text))?))
}

/// An agent cannot bring witnesses other than itself, so for it a verdict is a comment.
fn remark_event(stamp: &Stamp, remark: &Remark) -> Result<Event> {
    let (credit, reason) = credited(stamp, &remark.credit, &remark.text)?;
    let version = remark.version.clone();
    Ok(credit.saying(match remark.kind {
        Kind::Held if stamp.is_by_person() => Body::Held(Witnessed { reason, version }),
        Kind::Contradicted if stamp.is_by_person() => {
            Body::Contradicted(Witnessed { reason, version })
        }
        _ => Commented { reason }.into(),
    }))
}

impl Checked<'_> {
    /// Leaves out the citations and comments that hold a purged secret, and refuses a note that has
    /// one elsewhere. The transaction would refuse the whole import.
    pub fn without_purged(
        mut self,
        purged: &Fingerprints,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        if purged.is_empty() {
            return Ok(self);
        }
        let mut is_kept = |part: &str, text: Option<&str>| {
            let Err(error) = purged.refuse("it", text.unwrap_or_default()) else { return true };
            notices.push(Notice::Skipped(format!("{}: left out {part}", self.note.place()), error));
            false
        };
        self.observed
            .body
            .evidence
            .retain(|anchor| is_kept("a citation", anchor.snippet.as_deref()));
        self.remarks.retain(|remark| is_kept("a comment", remark.reason()));
        for text in self.observed.clone().into_any().texts() {
            purged.refuse("it", text)?;
        }
        Ok(self)
    }

    /// Keeps what people have added to the rule's earlier version. False if they have retracted that.
    pub fn follow(&mut self, key: &Key, old: &Standing) -> bool {
        self.earlier_file = rules::file_of(key, old).map(str::to_owned);
        let is_renamed = old.claim.subject != self.claim.subject;
        if is_renamed && old.claim.object == self.claim.object {
            self.claim = old.claim.as_ref().clone();
        }
        let observed = &mut self.observed.body;
        observed.on = key.triggers(old).map(str::to_owned);
        if is_renamed && old.claim.subject != self.claim.subject {
            observed.pins = key.is_pinned(old);
            observed.when = observed.when.take().or(key.cue(old).map(str::to_owned));
        }
        let is_rejected =
            old.state == State::Retracted && authority::removal_by_person(key, old).is_some();
        !(is_renamed && is_rejected)
    }

    /// A personal import leaves out what the team has accepted.
    pub fn unless_known(self, gate: Option<&mut Gate<'_>>) -> Result<Option<Self>> {
        let Some(gate) = gate else { return Ok(Some(self)) };
        if gate.admits_claim(&self.claim)? { Ok(Some(self)) } else { Ok(None) }
    }
}
