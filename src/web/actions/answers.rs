//! Answering one card of Review, or several.

use super::Done;
use crate::error::{Error, Result};
use crate::model::ClaimId;
use crate::ops::lorefile::follow_decision;
use crate::ops::recall::browsing::seen;
use crate::ops::review::queue::{Question, QuestionKind};
use crate::ops::review::renew::{Prospect, prospect};
use crate::ops::review::{Edit, personal};
use crate::ops::{Change, Freshness, Memory, Notice, review};
use crate::support::text::{count, excerpt};
use crate::web::details::edit_in;
use crate::web::fields::Fields;
use crate::web::wording::explained;

/// One answer that is refused does not hold up the others.
pub(super) fn answer_all(memory: &Memory, form: &Fields) -> Result<Done> {
    let mut change = Change::default();
    let mut answered = Vec::new();
    // For each verb, the titles.
    let mut deeds: Vec<(&str, Vec<String>)> = Vec::new();
    let mut refused = Vec::new();
    for shown in form.all("question") {
        let outcome = seen::question(memory, shown).and_then(|(question, personal)| {
            let (verb, own) =
                answer(personal.as_ref().unwrap_or(memory), &question, &form.for_item(shown))?;
            Ok((verb, excerpt(&question.claim().subject, 60), own))
        });
        match outcome {
            Ok((verb, title, own)) => {
                change.absorb(own);
                answered.push(shown.to_owned());
                match deeds.iter_mut().find(|(known, _)| *known == verb) {
                    Some((_, titles)) => titles.push(title),
                    None => deeds.push((verb, vec![title])),
                }
            }
            Err(error) => refused.push(error),
        }
    }
    if answered.is_empty() {
        return Err(refused.pop().unwrap_or(Error::input("no note is selected")));
    }
    let sentences = deeds.iter().map(|(verb, titles)| match titles.as_slice() {
        [title] => format!("{verb} “{title}”."),
        _ => format!("{verb} {}.", count(titles.len(), "note")),
    });
    let mut done = Done::of(&Vec::from_iter(sentences).join(" "), follow_decision(memory, change));
    if let Some(first) = refused.first() {
        done.message += &format!(" Left {}: {}", count(refused.len(), "note"), explained(first));
    }
    Ok(Done { answered, ..done })
}

/// With the word for what was done.
fn answer(memory: &Memory, question: &Question, form: &Fields) -> Result<(&'static str, Change)> {
    let reason = form.given("reason");
    let edit = edit_in(form);
    let is_edited = edit != Edit::default();
    Ok(match (question.kind, form.get("action")) {
        (QuestionKind::Conflict, "resolve") => ("Resolved", resolve(memory, question, form)?),
        (QuestionKind::Personal, "share") => ("Shared", personal::answer_share(memory, question)?),
        (QuestionKind::Personal, "keep") => {
            ("Kept to yourself", personal::answer_keep(memory, question)?)
        }
        (QuestionKind::Personal, "reject") => {
            ("Retracted", personal::answer_retract(memory, question, reason.map(str::to_owned))?)
        }
        (QuestionKind::Conflict | QuestionKind::Personal, _)
        | (_, "resolve" | "share" | "keep") => {
            return Err(Error::input("that is no answer to this card")
                .with_hint("use one of its own buttons"));
        }
        (QuestionKind::Retraction, "reject") => ("Kept", review::answer_keep(memory, question)?),
        (QuestionKind::Stale | QuestionKind::Abandoned, "reject") => {
            ("Retracted", review::answer_no(memory, question, reason)?)
        }
        (_, "reject") => ("Rejected", review::answer_no(memory, question, reason)?),
        // Who approves a text that they have edited means their own.
        _ if is_edited => ("Saved your edit of", review::answer_with(memory, question, &edit)?),
        (_, "reword") => return Err(Error::input("nothing has been edited")),
        (QuestionKind::Retraction, _) => ("Removed", review::answer_yes(memory, question)?),
        (QuestionKind::Abandoned, _) => ("Kept", review::answer_yes(memory, question)?),
        (QuestionKind::Stale, _) => ("Renewed", renew(memory, question)?),
        _ => ("Approved", approve(memory, question)?),
    })
}

fn resolve(memory: &Memory, question: &Question, form: &Fields) -> Result<Change> {
    let is_ticked = |id: &ClaimId| form.all("keep").any(|ticked| ticked == id.to_string());
    let kept = Vec::from_iter(question.claims.iter().map(|rival| rival.claim.id).filter(is_ticked));
    if kept.is_empty() {
        return Err(Error::input("no value is chosen").with_hint("tick those to keep"));
    }
    let reason = form.given("reason").unwrap_or("chosen in review");
    review::answer_conflict(memory, question, &kept, reason, None)
}

fn renew(memory: &Memory, question: &Question) -> Result<Change> {
    let mut notices = Vec::new();
    if matches!(prospect(memory, question)?, Prospect::LosesValue) {
        let value = excerpt(&question.claim().object, 60);
        notices.push(Notice::Remark(format!(
            "the code no longer says “{value}”, so the note rests on your word"
        )));
    }
    Ok(review::answer_yes(memory, question)?.with_notices(notices))
}

/// The diff was beside a stale draft, so its approval also says that it is still true.
fn approve(memory: &Memory, question: &Question) -> Result<Change> {
    let mut change = review::answer_yes(memory, question)?;
    if question.claim().freshness == Freshness::Stale {
        let is_same = |other: &&Question| {
            other.kind == QuestionKind::Stale && other.claim().id == question.claim().id
        };
        for stale in review::questions(memory, [question.key], None)?.iter().filter(is_same) {
            match renew(memory, stale) {
                Ok(renewal) => change.absorb(renewal),
                Err(error) => change.notices.push(Notice::Skipped("it stays stale".into(), error)),
            }
        }
    }
    Ok(change)
}
