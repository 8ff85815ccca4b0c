//! Storing another tool's notes, with who said what.

use std::collections::HashSet;
use std::path::Path;

use super::formats::{Credit, Note, Reading, Remark, Status};
use super::rules;
use crate::code::anchors::{Checker, Code, paths, scope};
use crate::error::{Error, Result};
use crate::memory::purge;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::{
    Actor, Anchor, Area, Body, Byline, Cardinality, Claim, CodeVersion, Commented, Event, Field,
    Key, KeyId, Kind, Observed, Retracted, Stamp, Standing, State, Superseded, Tier, Witnessed,
    authority, frozen,
};
use crate::ops::notes::audience::Gate;
use crate::ops::notes::place::{Observation, place};
use crate::ops::notes::support::CITATION_LIMIT;
use crate::ops::notes::text::{checked_cue, checked_text, new_claim};
use crate::secrets::{self, Fingerprints};
use crate::store::{Message, Transaction};
use crate::support::text::excerpt;

const LABEL_LIMIT: usize = 200;
const SNIPPET_BYTE_LIMIT: usize = 64 * 1024;

/// A note that has passed every check.
struct Checked<'a> {
    note: &'a Note,
    claim: Claim,
    /// How the reason of every observation from this note's file starts.
    origin: String,
    observed: Event<Observed>,
    remarks: Vec<Event>,
    ending: Option<Event>,
}

pub fn import_notes(
    memory: &Memory,
    source: &str,
    Reading { notes, notices, whole_files }: Reading,
) -> Result<Change> {
    let mut notices: Vec<Notice> = notices.into_iter().map(Notice::Remark).collect();
    let stamp = memory.stamp()?;
    let checker = memory.checker();
    let purged = purge::secrets::known(memory)?;
    let team = memory.team();
    let mut gate = if memory.is_personal() { Some(Gate::new(&team)?) } else { None };
    let mut checked = Vec::new();
    for note in &notes {
        let passed = check_note(memory, source, note, stamp, &checker, &mut notices)
            .and_then(|passed| passed.without_purged(&purged, &mut notices))
            .and_then(|passed| passed.unless_known(gate.as_mut()));
        match passed {
            Ok(note) => checked.extend(note),
            Err(error) => notices.push(Notice::Skipped(format!("skipped {}", note.place()), error)),
        }
    }
    notices.extend(gate.and_then(Gate::into_notice));
    // A personal store is made only for a first note.
    let personal = if memory.is_personal() && !checked.is_empty() {
        Some(memory.personal_for_writing()?)
    } else {
        None
    };
    let memory = personal.as_ref().unwrap_or(memory);
    let earlier = rules::Earlier::of(&memory.view(&Scope::default())?, &whole_files)?;
    let titles = HashSet::from_iter(notes.iter().map(|note| note.title.as_str()));
    checked.retain_mut(|note| {
        let stays =
            earlier.before(note.note, &titles).is_none_or(|(key, old)| note.follow(key, old));
        if !stays {
            notices.push(Notice::StaysRemoved(note.note.place()));
        }
        stays
    });
    let (committed, outcome) = memory.transact(&memory.own_ref(), &[], |transaction| {
        let outcome = store(transaction, &checked, &checker)?;
        rules::end_those_gone(transaction, &earlier, stamp, &checker)?;
        Ok((Message::new(format!("Import from {source}")), outcome))
    })?;
    Ok(Change::new(committed, &checker).with_notices(notices).with_notices(outcome))
}

fn check_note<'a>(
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
    Ok(Checked { note, claim, origin, observed, remarks, ending })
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

fn store(
    transaction: &mut Transaction<'_>,
    notes: &[Checked<'_>],
    checker: &Checker<'_>,
) -> Result<Vec<Notice>> {
    // Notes that memory holds keep their titles, so those are found before a new note takes one.
    let held: Vec<Option<Claim>> =
        notes.iter().map(|note| note.find(transaction)).collect::<Result<_>>()?;
    let current = held.iter().zip(notes).filter(|(_, note)| note.ending.is_none());
    let mut taken: HashSet<KeyId> =
        current.filter_map(|(claim, _)| Some(claim.as_ref()?.key())).collect();
    let mut notices = Vec::new();
    let mut known = 0;
    for (note, held) in notes.iter().zip(held) {
        let held = if held.is_some() { held } else { note.find(transaction)? };
        let claim = match held {
            Some(claim) if transaction.key(claim.key())?.is_live(claim.id()) => {
                known += 1;
                note.add_what_is_missing(transaction, &claim, checker)?;
                claim
            }
            Some(_) if note.ending.is_some() => {
                known += 1;
                continue;
            }
            Some(claim) if rules::may_return(&*transaction.key(claim.key())?, &claim, checker) => {
                let event = note.observed.clone();
                place(transaction, &Observation { claim: claim.clone().into(), event }, checker)?;
                claim
            }
            Some(_) => {
                notices.push(Notice::StaysRemoved(note.note.place()));
                continue;
            }
            None => note.add_as_new(transaction, &mut taken, checker)?,
        };
        note.add_remarks_and_ending(transaction, &claim)?;
    }
    if known > 0 {
        notices.push(Notice::AlreadyHeld(known, "note"));
    }
    Ok(notices)
}

/// All the note's globs if any matches a file, since the others may come to.
fn scope_of(note: &Note, code: &Code<'_>, top: &Path) -> Vec<Area> {
    let matching =
        |glob: &String| scope::parse(code, top, glob).ok()?.or_else(|| scope::of_file(code, glob));
    let Some(first) = note.scope.iter().find_map(matching) else { return Vec::new() };
    let area_of = |glob| matching(glob).or_else(|| scope::parse_beside(code, top, glob, &first));
    note.scope.iter().filter_map(area_of).collect()
}

fn placed(key: &Key, target: &Standing, ending: &Event) -> Option<Event> {
    match ending.body.clone() {
        Body::Superseded(body) => {
            authority::supersede(key, target, ending.saying(body)).map(Event::into_any)
        }
        Body::Retracted(body) => {
            authority::retract(key, target, ending.saying(body)).map(Event::into_any)
        }
        _ => None,
    }
}

fn has_said(key: &Key, claim: &Claim, new: &Event) -> bool {
    // Only a writer of the other store tells two equal texts apart; the importer does not.
    let is_credited = new.is_by_person() && new.writer.session.is_some();
    let id = Some(claim.id());
    key.events().any(|(_, old)| {
        let says_the_same =
            old.claim == id && old.kind() == new.kind() && old.reason() == new.reason();
        let is_same_writer =
            old.writer.session == new.writer.session && old.writer.time == new.writer.time;
        says_the_same && (!is_credited || is_same_writer)
    })
}

impl Checked<'_> {
    /// Leaves out the citations and comments that hold a purged secret, and refuses a note that has
    /// one elsewhere. The transaction would refuse the whole import.
    fn without_purged(mut self, purged: &Fingerprints, notices: &mut Vec<Notice>) -> Result<Self> {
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
    fn follow(&mut self, key: &Key, old: &Standing) -> bool {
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
    fn unless_known(self, gate: Option<&mut Gate<'_>>) -> Result<Option<Self>> {
        let Some(gate) = gate else { return Ok(Some(self)) };
        if gate.admits_claim(&self.claim)? { Ok(Some(self)) } else { Ok(None) }
    }

    /// Stores a note that memory has never held, and gives it under the title that it got.
    fn add_as_new(
        &self,
        transaction: &mut Transaction<'_>,
        taken: &mut HashSet<KeyId>,
        checker: &Checker<'_>,
    ) -> Result<Claim> {
        let claim = self.with_free_title(transaction, taken)?;
        let event = self.observed.clone();
        if self.ending.is_some() {
            transaction.record(&claim, event)?;
        } else {
            place(transaction, &Observation { claim: claim.clone().into(), event }, checker)?;
        }
        Ok(claim)
    }

    /// A rule may be stored without its lines in its file, or without all of its scope.
    fn add_what_is_missing(
        &self,
        transaction: &mut Transaction<'_>,
        claim: &Claim,
        checker: &Checker<'_>,
    ) -> Result<()> {
        let key = transaction.key(claim.key())?;
        let stored = key.standing(claim.id()).and_then(|own| key.scope(own)).unwrap_or_default();
        let given = &self.observed.body.scope;
        let is_given = |area: &Area| given.iter().any(|other| other.pattern == area.pattern);
        let is_own_file = |path: &String| *path == self.note.file;
        let lacks_lines = |own: &Standing| {
            let cited = checker.judge(&key, own).evidence;
            self.is_source_of(&key, own)
                && !cited.iter().any(|place| place.holds && is_own_file(&place.path))
        };
        let has_lines = self.observed.body.evidence.iter().any(|anchor| is_own_file(&anchor.path));
        if stored.len() < given.len() && stored.iter().all(is_given)
            || has_lines && key.standing(claim.id()).is_some_and(lacks_lines)
        {
            transaction.record(claim, self.observed.clone())?;
        }
        Ok(())
    }

    /// Leaves out what an earlier import has brought.
    fn add_remarks_and_ending(
        &self,
        transaction: &mut Transaction<'_>,
        claim: &Claim,
    ) -> Result<()> {
        let key = transaction.key(claim.key())?;
        for remark in &self.remarks {
            if !has_said(&key, claim, remark) {
                transaction.record(claim, remark.clone())?;
            }
        }
        let Some(ending) = &self.ending else { return Ok(()) };
        for live in key.live() {
            if self.is_source_of(&key, live)
                && !has_said(&key, &live.claim, ending)
                && let Some(event) = placed(&key, live, ending)
            {
                transaction.record(&live.claim, event)?;
            }
        }
        Ok(())
    }

    /// The note under its own title, then under titles that tell it from others of that name.
    fn titled(&self, attempt: usize) -> Result<Claim> {
        let Claim { subject, predicate, object } = &self.claim;
        // These become part of an id.
        let title = crate::model::frozen::label(subject, 160);
        let file = crate::model::frozen::label(&self.note.file, 80);
        match attempt {
            0 => Ok(self.claim.clone()),
            1 => Claim::new(&format!("{title} ({file})"), predicate, object),
            _ => Claim::new(&format!("{title} ({file}, {attempt})"), predicate, object),
        }
    }

    /// The note as memory holds it or once held it.
    fn find(&self, transaction: &Transaction<'_>) -> Result<Option<Claim>> {
        for attempt in 0.. {
            let claim = self.titled(attempt)?;
            let log = transaction.log(claim.key())?;
            if log.claims.contains_key(&claim.id()) || transaction.is_purged(&claim)? {
                return Ok(Some(claim));
            }
            if attempt > 0 && log.claims.is_empty() {
                break;
            }
        }
        Ok(None)
    }

    /// A note replaces only its own earlier text, never a namesake from elsewhere.
    fn with_free_title(
        &self,
        transaction: &mut Transaction<'_>,
        taken: &mut HashSet<KeyId>,
    ) -> Result<Claim> {
        let mut attempt = 0;
        loop {
            let claim = self.titled(attempt)?;
            let key = transaction.key(claim.key())?;
            if transaction.cardinality(&claim.predicate)? == Cardinality::Many {
                return Ok(claim);
            }
            let has_no_namesake = key.live().all(|live| self.is_source_of(&key, live));
            // A note that has ended takes the title from no other.
            if has_no_namesake && (self.ending.is_some() || taken.insert(claim.key())) {
                return Ok(claim);
            }
            attempt += 1;
        }
    }

    fn is_source_of(&self, key: &Key, standing: &Standing) -> bool {
        let mut rests =
            key.basis(standing).filter_map(|event| event.reason()?.strip_prefix(&self.origin));
        rests.any(|rest| rest.is_empty() || rest.starts_with([':', ' ']))
    }
}
