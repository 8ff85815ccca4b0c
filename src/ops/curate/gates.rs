//! What a curated note must pass before it is written.

use serde::Deserialize;
use serde_json::Value;

use super::queue::{is_due, record_of};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{Change, Memory, Scope};
use crate::model::{Cardinality, Claim, ClaimId, KeyId, State, authority};
use crate::ops::jobs::ledger::Ledger;
use crate::ops::jobs::{Outcome, answer};
use crate::ops::notes;
use crate::ops::notes::advice::near_duplicates;
use crate::ops::notes::support::Support;
use crate::ops::notes::text::new_claim;
use crate::ops::notes::write::Request;
use crate::ops::usage::recurring::{Cluster, Kind, Sign};
use crate::search::fulltext::Analyzer;
use crate::search::index::{Catalog, Tag, overlap, terms_of};
use crate::support::text::excerpt;

/// In characters. A note must be shorter.
const NOTE_LIMIT: usize = 1200;
const NOTES_PER_CLUSTER: usize = 3;
/// The share of terms in common. Lower than for twins: a person has already said no once.
const LIKE_REJECTED: f64 = 0.5;

#[derive(Deserialize)]
struct Note {
    subject: String,
    predicate: String,
    object: String,
    when: Option<String>,
    #[serde(default)]
    files: Vec<String>,
    #[serde(default)]
    on: Vec<String>,
    quote: String,
    /// Counted from 1.
    #[serde(default)]
    clusters: Vec<usize>,
    replaces: Option<String>,
}

/// Where a note's quote stands.
struct Quoted<'a> {
    cluster: &'a Cluster,
    sign: &'a Sign,
    is_told: bool,
}

/// Returns the ids of the clusters that it has set aside.
pub fn apply(
    curator: &Memory,
    clusters: &[&Cluster],
    answer: &str,
    outcome: &mut Outcome,
) -> Result<Vec<String>> {
    let ledger = Ledger::read(curator)?;
    if !clusters.iter().any(|cluster| is_due(&record_of(&ledger, cluster), cluster)) {
        return Err(Error::input("this job has been answered").with_hint("nothing is left to do"));
    }
    let mut to_retry = Vec::new();
    for entry in answer::entries(answer, "notes")? {
        let title = excerpt(entry["subject"].as_str().unwrap_or("a note"), 80);
        let taken = take_note(curator, clusters, &entry);
        if taken.as_ref().is_err_and(|error| error.kind() != ErrorKind::Denied) {
            let numbers = Vec::<usize>::deserialize(&entry["clusters"]).unwrap_or_default();
            let named = numbered(clusters, &numbers);
            to_retry.extend(if named.is_empty() { clusters.to_vec() } else { named });
        }
        outcome.take(curator, title, taken)?;
    }
    let mut set_aside = Vec::new();
    Ledger::update(curator, |ledger| {
        for cluster in clusters {
            // A note that only needs mending gets one more try.
            let before = record_of(ledger, cluster);
            let is_named = to_retry.iter().any(|other| std::ptr::eq(*other, *cluster));
            if is_named && before.notes.is_empty() && before.failures == 0 {
                ledger.clusters.entry(cluster.lead().id()).or_default().failures = 1;
                set_aside.push(cluster.lead().id());
                continue;
            }
            let rules = cluster.signs.iter().filter(|sign| sign.kind.is_lasting());
            for sign in rules.chain([cluster.lead()]) {
                let record = ledger.clusters.entry(sign.id()).or_default();
                record.sessions = cluster.sessions();
                record.failures = 0;
            }
        }
    })?;
    Ok(set_aside)
}

fn numbered<'c>(clusters: &[&'c Cluster], numbers: &[usize]) -> Vec<&'c Cluster> {
    numbers.iter().filter_map(|number| clusters.get(number.checked_sub(1)?)).copied().collect()
}

fn take_note(curator: &Memory, clusters: &[&Cluster], entry: &Value) -> Result<Change> {
    let note: Note = answer::fields(entry)?;
    require_short(&note.object)?;
    let mut about = numbered(clusters, &note.clusters);
    // The same words may stand in several clusters, and the named ones are tried first.
    let source = source_of(&note.quote, about.iter().chain(clusters).copied())?;
    about.push(source.cluster);
    if record_of(&Ledger::read(curator)?, source.cluster).notes.len() >= NOTES_PER_CLUSTER {
        return Err(Error::input(format!("a cluster gives at most {NOTES_PER_CLUSTER} notes")));
    }
    let (change, claim) = write(curator, note, source.is_told)?;
    // Noted at once, so that a kill cannot lead to more notes than are allowed.
    Ledger::update(curator, |ledger| {
        ledger.turns.insert(claim.id(), source.sign.message.to_string());
        for cluster in about {
            ledger.clusters.entry(cluster.lead().id()).or_default().notes.insert(claim.key());
        }
    })?;
    Ok(change)
}

/// The user's own words, if the quote stands there.
fn source_of<'a>(quote: &str, clusters: impl Iterator<Item = &'a Cluster>) -> Result<Quoted<'a>> {
    let has_quote = |text: &str| answer::is_quoted(quote, text);
    let mut found = None;
    for cluster in clusters {
        for sign in &cluster.signs {
            let setting = &sign.setting;
            let is_said = has_quote(&sign.text) || has_quote(&setting.prompt);
            if is_said && sign.kind != Kind::Failure {
                return Ok(Quoted { cluster, sign, is_told: true });
            }
            let around = [&setting.before, &setting.after, &setting.answer];
            if is_said || around.iter().any(|text| has_quote(text)) {
                found.get_or_insert(Quoted { cluster, sign, is_told: false });
            }
        }
    }
    found.ok_or_else(|| Error::input("its quote does not stand word for word in the evidence"))
}

/// The note is personal, also where it is to replace the team's. Sharing it is a person's choice.
fn write(curator: &Memory, note: Note, told: bool) -> Result<(Change, Claim)> {
    let Note { mut subject, mut predicate, object, when, files, on, replaces, .. } = note;
    let personal = curator.personal()?;
    let mut replaced = None;
    let mut holder = None;
    if let Some(id) = replaces {
        let own = personal.as_ref().and_then(|own| Some((own, notes::peek(own, &id).ok()?)));
        holder = own.as_ref().map(|(store, _)| *store);
        let old = own.map_or_else(|| notes::peek(curator, &id), |(_, old)| Ok(old))?;
        replaced = Some(old.id());
        subject = old.subject;
        predicate = old.predicate;
    }
    let claim = new_claim(&subject, &predicate, &object)?;
    for store in std::iter::once(curator).chain(&personal) {
        require_new(store, &claim, replaced)?;
    }
    let support = Support { when, files, on, told, ..Support::default() };
    let change = match holder.zip(replaced) {
        Some((store, old)) => notes::supersede(store, &old.to_string(), &object, support, false)?,
        None => {
            let request = Request {
                subject,
                predicate,
                object,
                support,
                personal: true,
                ..Request::default()
            };
            notes::audience::record(curator, vec![request])?
        }
    };
    Ok((change, claim))
}

pub fn require_short(object: &str) -> Result<()> {
    let length = object.chars().count();
    if length >= NOTE_LIMIT {
        return Err(Error::input(format!(
            "it has {length} characters, and must be under {NOTE_LIMIT}"
        )));
    }
    Ok(())
}

/// Refuses what any ref holds already, and what a person has rejected, in these words or in others.
fn require_new(curator: &Memory, claim: &Claim, replaced: Option<ClaimId>) -> Result<()> {
    let view = curator.view(&Scope::everyone())?;
    let catalog = Catalog::open(&view)?;
    let own = view.key(claim.key())?;
    let is_rival = |id: ClaimId| own.cardinality == Cardinality::One || id == claim.id();
    let mut twins: Vec<(KeyId, ClaimId)> = own
        .standings
        .iter()
        .filter(|old| is_rival(old.id))
        .map(|old| (claim.key(), old.id))
        .collect();
    let alike = near_duplicates(&view, &catalog, claim)?;
    twins.extend(alike.iter().map(|twin| (KeyId::of(&twin.subject, &twin.predicate), twin.id)));
    // Search ranks no retracted claim.
    let mut analyzer = Analyzer::new();
    let terms = terms_of(&mut analyzer, claim);
    for id in catalog.keys(Tag::State(State::Retracted))? {
        for old in view.key(id)?.standings.iter().filter(|old| old.state == State::Retracted) {
            let is_alike = overlap(&terms, &terms_of(&mut analyzer, &old.claim)) >= LIKE_REJECTED;
            if is_alike {
                twins.push((id, old.id));
            }
        }
    }
    for (key, id) in twins {
        let key = view.key(key)?;
        let Some(twin) = key.standing(id) else { continue };
        let is_rejected = twin.state == State::Retracted && authority::bar(&key, twin.id).is_some();
        let is_same_key = replaced.is_some() && twin.claim.key() == claim.key();
        let is_live = twin.state.is_live();
        // The same text may get a better moment.
        let problem = if is_live && id == claim.id() && replaced != Some(id) {
            "memory holds it already as"
        } else if is_live && !is_same_key {
            "it has the title or the words of another note, and does not replace its twin,"
        } else if is_rejected {
            "a person has rejected the like of it,"
        } else {
            continue;
        };
        return Err(Error::denied(format!("{problem} {}", id.short())));
    }
    Ok(())
}
