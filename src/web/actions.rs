//! What the buttons do. Each says what it did, and which commits undo it.

use serde::Serialize;

use super::fields::Fields;
use super::parts::{explained, note_url, sentence};
use crate::error::{Error, Result};
use crate::model::State;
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
    let notices = change.notices.iter().map(|it| sentence(&it.worded(Step::as_command)));
    Vec::from_iter([message.to_owned()].into_iter().chain(notices)).join(" ")
}

pub fn act(mut memory: Memory, form: &Fields) -> Result<Done> {
    memory.caller.require_person("ui")?;
    let (action, id) = (form.get("action"), form.get("id"));
    if ["edit", "pin", "unpin", "retract"].contains(&action) {
        seen::require_claim(&memory, id, form.get("seen"))?;
    }
    let owned = |name| form.given(name).map(str::to_owned);
    Ok(match action {
        "approve" | "reject" | "reword" | "resolve" => answer_all(&memory, form)?,
        "write" => {
            let files = form.get("files").lines().map(str::trim).filter(|it| !it.is_empty());
            let files = files.map(str::to_owned).collect();
            let [subject, predicate, object] =
                ["title", "category", "text"].map(|name| form.get(name).to_owned());
            let support = Support { when: owned("when"), files, ..Support::default() };
            let request = write::Request { subject, predicate, object, support, line: None };
            memory.dry_run = true;
            let preview = notes::write(&memory, vec![request.clone()])?;
            memory.dry_run = false;
            if preview.claims.iter().any(|it| it.state == State::Superseded) {
                return Err(Error::input("a note has this title and category already")
                    .with_hint("choose another title, or edit that note"));
            }
            Done::showing_the_note("Saved the note.", notes::write(&memory, vec![request])?)
        }
        "edit" => Done::showing_the_note(
            "Saved your edit.",
            review::rewrite(&memory, id, form.get("text"))?,
        ),
        "pin" => Done::of("Pinned. Every briefing will have it.", pin(&memory, id, Pin::Set)?),
        "unpin" => Done::of("Unpinned.", pin(&memory, id, Pin::Remove)?),
        "retract" => {
            let (id, reason) = (id.to_owned(), owned("reason"));
            let request = notes::retract::Request { id, reason, ..Default::default() };
            Done::of("Retracted the note.", notes::retract(&memory, &request)?)
        }
        "comment" => {
            let request = talk::Request { id: id.into(), message: owned("text") };
            let talk::Talk { commit, notices, .. } =
                talk::talk(&memory, &Scope::everyone(), &request)?;
            let change = Change { commits: Vec::from_iter(commit), notices, ..Change::default() };
            Done::of("Added your comment.", change)
        }
        "promote" => {
            if seen::of_agent(&memory, form.get("agent"))? != form.get("seen") {
                return Err(Error::input("the agent has written more since this was shown")
                    .with_hint("look at its changes again"));
            }
            let request = promote::Request { agent: owned("agent"), ..Default::default() };
            Done::of("Took in the agent's work.", promote::promote(&memory, &request)?.merge.change)
        }
        "revert" => {
            let preview = preview_revert(&mut memory, form)?;
            if seen::of_claims(&memory, &preview.claims) != form.get("seen") {
                return Err(Error::input("memory has changed since this preview")
                    .with_hint("reload the page for a new one"));
            }
            Done { next: Some("/history".into()), ..Done::of("Reverted.", revert(&memory, form)?) }
        }
        "undo" => {
            let mut change = Change::default();
            for commit in Vec::from_iter(form.all("commit")).into_iter().rev() {
                change.absorb(history::revert_commit(&memory, commit, None)?);
            }
            let done = if form.get("page") == "/note" { Done::showing_the_note } else { Done::of };
            let undid = form.given("redo").is_none();
            Done { undid, ..done(if undid { "Undone." } else { "Done again." }, change) }
        }
        "sync" => {
            let sync = sync::sync(&memory, None, &sync::Request::default())?;
            let [came, went] = [sync.pulled, sync.pushed].map(|it| count(it.commits, "commit"));
            let said = format!("Synced with {}: received {came}, sent {went}.", sync.remote);
            let message = with_notices(&said, &sync.merge.change);
            // What was pushed cannot be called back.
            Done { message, commits: Vec::new(), undid: false, next: None }
        }
        _ => return Err(Error::input("there is no such action").with_hint("reload the page")),
    })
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
    let (mut change, mut titles, mut refused) = (Change::default(), Vec::new(), Vec::new());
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
    let mut done = Done::of(&format!("{verb} {what}."), change);
    if let Some(first) = refused.first() {
        done.message += &format!(" Left {}: {}", count(refused.len(), "item"), explained(first));
    }
    Ok(done)
}

fn answer(memory: &Memory, question: &Question, form: &Fields) -> Result<Change> {
    let reason = form.given("reason");
    match (question.kind, form.get("action")) {
        (QuestionKind::Conflict, _) => {
            let values = question.claims.iter().map(|it| it.claim.id);
            let kept =
                Vec::from_iter(values.filter(|id| form.all("keep").any(|it| it == id.to_string())));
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
        let is_same =
            |it: &&Question| it.kind == QuestionKind::Stale && it.claim().id == question.claim().id;
        for stale in review::questions(memory, [question.key], None)?.iter().filter(is_same) {
            match review::answer_yes(memory, stale) {
                Ok(renewal) => change.absorb(renewal),
                Err(error) => change.notices.push(Notice::Skipped("it stays stale".into(), error)),
            }
        }
    }
    Ok(change)
}
