//! What the buttons do. Each says what it did, and which commits undo it.

mod answers;

use std::collections::BTreeSet;

use serde::Serialize;

use super::details::edit_in;
use super::fields::Fields;
use super::parts::note_url;
use super::wording::worded;
use crate::error::{Error, ErrorKind, Result};
use crate::model::State;
use crate::ops::history::take_back::take_back;
use crate::ops::lorefile::{follow, follow_decision};
use crate::ops::merge::promote;
use crate::ops::notes::pin::{Pin, pin};
use crate::ops::notes::support::Support;
use crate::ops::notes::{talk, write};
use crate::ops::recall::browsing::seen;
use crate::ops::{Change, Conflict, Memory, Scope, history, notes, review, sync};
use crate::support::text::{count, excerpt};

/// How git and ssh say that they would have had to ask.
const NEEDS_PASSWORD: [&str; 5] = [
    "terminal prompts disabled",
    "could not read Username",
    "could not read Password",
    "Permission denied (",
    "Host key verification failed",
];

#[derive(Default, Serialize)]
pub struct Done {
    message: String,
    /// Oldest first.
    commits: Vec<String>,
    /// Whether it took an action back.
    undid: bool,
    /// The page to go to, if it is another.
    next: Option<String>,
    /// The questions that it has answered, as they were sent.
    answered: Vec<String>,
}

impl Done {
    fn of(message: &str, change: Change) -> Self {
        let said = if change.commits.is_empty() { "Nothing changed." } else { message };
        Self { message: with_notices(said, &change), commits: change.commits, ..Self::default() }
    }

    fn showing_the_note(message: &str, change: Change) -> Self {
        let note = change.claims.iter().find(|claim| claim.state.is_live());
        Self { next: note.map(|note| note_url(note.id)), ..Self::of(message, change) }
    }
}

fn with_notices(message: &str, change: &Change) -> String {
    let mut sentences = vec![message.to_owned()];
    sentences.extend(change.notices.iter().map(worded).filter(|said| !said.is_empty()));
    sentences.dedup();
    sentences.join(" ")
}

pub fn act(mut memory: Memory, form: &Fields) -> Result<Done> {
    memory.caller.require_person("ui")?;
    let action = form.get("action");
    let id = form.get("id");
    let changes_note = ["edit", "pin", "unpin", "retract", "publish"].contains(&action);
    if changes_note || action == "comment" {
        memory = memory.holding(&Scope::default(), &[id])?;
    }
    if changes_note {
        seen::require_note(&memory, id, form.get("seen"))?;
    }
    match action {
        "approve" | "reject" | "reword" | "resolve" | "share" | "keep" => {
            answers::answer_all(&memory, form)
        }
        "write" => write_note(&mut memory, form),
        "edit" => {
            let change = follow(&memory, review::rewrite(&memory, id, &edit_in(form))?);
            Ok(Done::showing_the_note("Saved your edit.", change))
        }
        "publish" if memory.is_personal() => {
            let change = follow_decision(&memory, review::approve(&memory, &[id], None)?);
            Ok(Done::of("Shared it with the team.", change))
        }
        "pin" => Ok(Done::of("Pinned. Every briefing will have it.", pin(&memory, id, Pin::Set)?)),
        "unpin" => Ok(Done::of("Unpinned.", pin(&memory, id, Pin::Remove)?)),
        "retract" => retract(&memory, id, form),
        "comment" => comment(&memory, id, form),
        "promote" => promote_agent(&memory, form),
        "revert" => revert_as_previewed(&mut memory, form),
        "undo" => undo(&memory, form),
        "sync" => sync_with_remote(&memory),
        _ => Err(Error::input("there is no such action").with_hint("reload the page")),
    }
}

fn write_note(memory: &mut Memory, form: &Fields) -> Result<Done> {
    let support = Support {
        when: form.given("when").map(str::to_owned),
        on: form.lines("on"),
        files: form.lines("files"),
        ..Support::default()
    };
    let request = write::Request {
        subject: form.get("title").to_owned(),
        predicate: form.get("category").to_owned(),
        object: form.get("text").to_owned(),
        support,
        personal: form.given("personal").is_some(),
        ..write::Request::default()
    };
    memory.dry_run = true;
    let preview = notes::audience::record(memory, vec![request.clone()])?;
    memory.dry_run = false;
    if preview.claims.iter().any(|claim| claim.state == State::Superseded) {
        return Err(Error::input("a note has this title and category already")
            .with_hint("choose another title, or edit that note"));
    }
    Ok(Done::showing_the_note(
        "Saved the note.",
        follow(memory, notes::audience::record(memory, vec![request])?),
    ))
}

fn retract(memory: &Memory, id: &str, form: &Fields) -> Result<Done> {
    let reason = form.given("reason").map(str::to_owned);
    let request = notes::retract::Request { id: id.to_owned(), reason, ..Default::default() };
    Ok(Done::of("Retracted the note.", follow(memory, notes::retract(memory, &request)?)))
}

fn comment(memory: &Memory, id: &str, form: &Fields) -> Result<Done> {
    let request = talk::Request { id: id.into(), message: form.given("text").map(str::to_owned) };
    let talk::Talk { commit, notices, .. } = talk::talk(memory, &Scope::everyone(), &request)?;
    let change = Change { commits: Vec::from_iter(commit), notices, ..Change::default() };
    Ok(Done::of("Added your comment.", change))
}

fn promote_agent(memory: &Memory, form: &Fields) -> Result<Done> {
    let agent = form.get("agent");
    let request = promote::Request {
        agent: Some(agent.to_owned()),
        seen: Some(form.get("seen").to_owned()),
        ..Default::default()
    };
    let merge = promote::promote(memory, &request)?.merge;
    if !merge.rulings.conflicts.is_empty() {
        let cause = format!(
            "nothing was taken in, since there is a conflict: {}",
            in_dispute(&merge.rulings.conflicts)
        );
        return Err(Error::input(cause).with_hint("choose a value on its card first"));
    }
    Ok(Done::of(&format!("Took in the work of {agent}."), merge.change))
}

fn in_dispute(conflicts: &[Conflict]) -> String {
    let described = conflicts.iter().map(|Conflict { subject, ours, theirs, .. }| {
        let [ours, theirs] = [ours, theirs].map(|side| excerpt(&side.claim.object, 60));
        format!("“{}” says “{ours}” or “{theirs}”", excerpt(subject, 60))
    });
    Vec::from_iter(described).join(", ")
}

fn revert_as_previewed(memory: &mut Memory, form: &Fields) -> Result<Done> {
    let preview = preview_revert(memory, form)?;
    if seen::of_claims(memory, &preview.claims) != form.get("seen") {
        return Err(Error::input("memory has changed since this preview")
            .with_hint("reload the page for a new one"));
    }
    Ok(Done {
        next: Some("/history".into()),
        ..Done::of("Reverted.", follow(memory, revert(memory, form)?))
    })
}

/// Reverts the commits of an action, the latest first. To redo is to undo an undo.
fn undo(memory: &Memory, form: &Fields) -> Result<Done> {
    let commits: Vec<&str> = form.all("commit").collect();
    let mut change = Change::default();
    for commit in commits.into_iter().rev() {
        change.absorb(take_back(memory, commit)?);
    }
    let change = follow_decision(memory, change);
    let undid = form.given("redo").is_none();
    let verb = if undid { "Undone" } else { "Done again" };
    let titles = BTreeSet::from_iter(change.claims.iter().map(|note| excerpt(&note.subject, 60)));
    let message = &match Vec::from_iter(titles).as_slice() {
        [] => format!("{verb}."),
        [title] => format!("{verb} for “{title}”."),
        titles => format!("{verb} for {}.", count(titles.len(), "note")),
    };
    let done = if form.get("page") == "/note" {
        Done::showing_the_note(message, change)
    } else {
        Done::of(message, change)
    };
    Ok(Done { undid, ..done })
}

fn sync_with_remote(memory: &Memory) -> Result<Done> {
    let request = sync::Request { trigger: sync::Trigger::Page, ..Default::default() };
    let sync = sync::sync(memory, None, &request).map_err(|error| {
        let cause = error.to_string();
        if NEEDS_PASSWORD.iter().any(|words| cause.contains(words)) {
            return Error::denied("the remote needs a password, a passphrase or your consent to its key, and a page cannot ask for that")
                .with_hint("sign in with git's credential helper or your SSH agent, and sync again");
        }
        match error.kind() {
            ErrorKind::Remote => error.with_hint("memory here is whole"),
            _ => error,
        }
    })?;
    let came = count(sync.pulled.commits, "commit");
    let went = count(sync.pushed.commits, "commit");
    let mut said = format!("Synced with {}: received {came}, sent {went}.", sync.remote);
    if !sync.merge.rulings.conflicts.is_empty() {
        said +=
            &format!(" A conflict waits in Review: {}.", in_dispute(&sync.merge.rulings.conflicts));
    }
    // What was pushed cannot be called back, so there is nothing to undo.
    Ok(Done { message: with_notices(&said, &sync.merge.change), ..Done::default() })
}

pub fn preview_revert(memory: &mut Memory, target: &Fields) -> Result<Change> {
    memory.dry_run = true;
    let preview = revert(memory, target);
    memory.dry_run = false;
    preview
}

fn revert(memory: &Memory, target: &Fields) -> Result<Change> {
    match target.given("session") {
        Some(session) => history::revert_session(memory, session, target.given("reason")),
        None => history::revert_commit(memory, target.get("commit"), target.given("reason")),
    }
}
