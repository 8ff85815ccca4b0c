//! What the buttons do. Each says what it did, and which commits undo it.

use serde::Serialize;

use super::fields::Fields;
use super::parts::{explained, note_url, sentence};
use crate::error::{Error, Result};
use crate::model::{ClaimId, State};
use crate::ops::lorefile::{follow, follow_decision};
use crate::ops::merge::promote;
use crate::ops::notes::pin::{Pin, pin};
use crate::ops::notes::support::Support;
use crate::ops::notes::talk;
use crate::ops::notes::write::{self};
use crate::ops::recall::browsing::seen;
use crate::ops::review::queue::{Question, QuestionKind};
use crate::ops::{Change, Freshness, Memory, Notice, Scope, history, notes, review, sync};
use crate::step::Step;
use crate::support::text::{count, excerpt};

#[derive(Serialize)]
pub struct Done {
    message: String,
    /// Oldest first.
    commits: Vec<String>,
    /// Whether it took an action back.
    undid: bool,
    /// The page to go to, if it is another.
    next: Option<String>,
}

impl Done {
    fn of(message: &str, change: Change) -> Self {
        let said = if change.commits.is_empty() { "Nothing changed." } else { message };
        Self {
            message: with_notices(said, &change),
            commits: change.commits,
            undid: false,
            next: None,
        }
    }

    fn showing_the_note(message: &str, change: Change) -> Self {
        let note = change.claims.iter().find(|claim| claim.state.is_live());
        Self { next: note.map(|note| note_url(note.id)), ..Self::of(message, change) }
    }
}

fn with_notices(message: &str, change: &Change) -> String {
    let mut sentences = vec![message.to_owned()];
    for notice in &change.notices {
        sentences.push(sentence(&notice.worded(Step::as_command)));
    }
    sentences.join(" ")
}

pub fn act(mut memory: Memory, form: &Fields) -> Result<Done> {
    memory.caller.require_person("ui")?;
    let action = form.get("action");
    let id = form.get("id");
    if ["edit", "pin", "unpin", "retract", "comment"].contains(&action) {
        memory = memory.holding(&Scope::default(), &[id])?;
    }
    if ["edit", "pin", "unpin", "retract"].contains(&action) {
        seen::require_claim(&memory, id, form.get("seen"))?;
    }
    match action {
        "approve" | "reject" | "reword" | "resolve" => answer_all(&memory, form),
        "write" => write_note(&mut memory, form),
        "edit" => {
            let change = follow(&memory, review::rewrite(&memory, id, form.get("text"))?);
            Ok(Done::showing_the_note("Saved your edit.", change))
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
    let files = form.get("files").lines().map(str::trim).filter(|line| !line.is_empty());
    let support = Support {
        when: form.given("when").map(str::to_owned),
        files: files.map(str::to_owned).collect(),
        ..Support::default()
    };
    let request = write::Request {
        subject: form.get("title").to_owned(),
        predicate: form.get("category").to_owned(),
        object: form.get("text").to_owned(),
        support,
        ..write::Request::default()
    };
    memory.dry_run = true;
    let preview = notes::write(memory, vec![request.clone()])?;
    memory.dry_run = false;
    if preview.claims.iter().any(|claim| claim.state == State::Superseded) {
        return Err(Error::input("a note has this title and category already")
            .with_hint("choose another title, or edit that note"));
    }
    Ok(Done::showing_the_note(
        "Saved the note.",
        follow(memory, notes::write(memory, vec![request])?),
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
    if seen::of_agent(memory, form.get("agent"))? != form.get("seen") {
        return Err(Error::input("the agent has written more since this was shown")
            .with_hint("look at its changes again"));
    }
    let agent = form.given("agent").map(str::to_owned);
    let promotion = promote::promote(memory, &promote::Request { agent, ..Default::default() })?;
    Ok(Done::of("Took in the agent's work.", promotion.merge.change))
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
        change.absorb(history::revert_commit(memory, commit, None)?);
    }
    let undid = form.given("redo").is_none();
    let message = if undid { "Undone." } else { "Done again." };
    let done = if form.get("page") == "/note" {
        Done::showing_the_note(message, change)
    } else {
        Done::of(message, change)
    };
    Ok(Done { undid, ..done })
}

fn sync_with_remote(memory: &Memory) -> Result<Done> {
    let sync = sync::sync(memory, None, &sync::Request::default())?;
    let came = count(sync.pulled.commits, "commit");
    let went = count(sync.pushed.commits, "commit");
    let said = format!("Synced with {}: received {came}, sent {went}.", sync.remote);
    let message = with_notices(&said, &sync.merge.change);
    // What was pushed cannot be called back.
    Ok(Done { message, commits: Vec::new(), undid: false, next: None })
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

/// One answer that is refused does not hold up the others.
fn answer_all(memory: &Memory, form: &Fields) -> Result<Done> {
    let mut change = Change::default();
    let mut titles = Vec::new();
    let mut refused = Vec::new();
    for shown in form.all("question") {
        let answered = seen::question(memory, shown).and_then(|question| {
            Ok((answer(memory, &question, form)?, excerpt(&question.claim().subject, 60)))
        });
        match answered {
            Ok((own, title)) => {
                change.absorb(own);
                titles.push(title);
            }
            Err(error) => refused.push(error),
        }
    }
    if titles.is_empty() {
        return Err(refused.pop().unwrap_or(Error::input("no note is selected")));
    }
    let verb = match form.get("action") {
        "approve" => "Approved",
        "reject" => "Rejected",
        "reword" => "Saved your edit of",
        _ => "Resolved",
    };
    let what = match titles.as_slice() {
        [title] => format!("“{title}”"),
        _ => count(titles.len(), "item"),
    };
    let mut done = Done::of(&format!("{verb} {what}."), follow_decision(memory, change));
    if let Some(first) = refused.first() {
        done.message += &format!(" Left {}: {}", count(refused.len(), "item"), explained(first));
    }
    Ok(done)
}

fn answer(memory: &Memory, question: &Question, form: &Fields) -> Result<Change> {
    let reason = form.given("reason");
    match (question.kind, form.get("action")) {
        (QuestionKind::Conflict, _) => {
            let is_ticked = |id: &ClaimId| form.all("keep").any(|ticked| ticked == id.to_string());
            let ids = question.claims.iter().map(|rival| rival.claim.id);
            let kept: Vec<ClaimId> = ids.filter(is_ticked).collect();
            if kept.is_empty() {
                return Err(Error::input("no value is chosen").with_hint("tick those to keep"));
            }
            let reason = reason.unwrap_or("chosen in review");
            review::answer_conflict(memory, question, &kept, reason, None)
        }
        (_, "approve") => approve(memory, question),
        (QuestionKind::Retraction, "reject") => review::answer_keep(memory, question),
        (_, "reject") => review::answer_no(memory, question, reason),
        _ => review::answer_with(memory, question, form.get("text")),
    }
}

/// The diff was beside a stale draft, so its approval also says that it is still true.
fn approve(memory: &Memory, question: &Question) -> Result<Change> {
    let mut change = review::answer_yes(memory, question)?;
    if question.kind != QuestionKind::Stale && question.claim().freshness == Freshness::Stale {
        let is_same = |other: &&Question| {
            other.kind == QuestionKind::Stale && other.claim().id == question.claim().id
        };
        for stale in review::questions(memory, [question.key], None)?.iter().filter(is_same) {
            match review::answer_yes(memory, stale) {
                Ok(renewal) => change.absorb(renewal),
                Err(error) => change.notices.push(Notice::Skipped("it stays stale".into(), error)),
            }
        }
    }
    Ok(change)
}
