use std::collections::{BTreeSet, VecDeque};

use super::prelude::*;
use crate::cli::{editor, question};
use crate::error::ErrorKind;
use crate::model::{ClaimId, canonical};
use crate::ops::review::personal;
use crate::ops::review::queue::{Question, QuestionKind};
use crate::ops::{Change, Memory, review};
use crate::support::text::count;

/// Go through conflicts, retractions, drafts and stale notes, one at a time (people only)
///
/// Unreviewed notes come up too, and those that would replace a person's or whose branch was given up.
///
/// Each is shown with its writer, its cited lines and how they changed. Answer a to approve, e to
/// edit, r to reject, s to skip, q to quit or ? for help; in a conflict, give a value's number, or
/// b for both.
/// Approving a stale note anchors it to the lines shown. Each answer is committed at once.
///
/// Personal notes that agents wrote are offered last. Type `share` to give one to the team, k to keep
/// it to yourself, or r to retract it. With `--personal`, your stale personal notes come first.
///
/// With --json, the queue is listed and nothing is asked.
#[derive(clap::Args)]
pub struct Args {
    /// Review the team's notes and this agent's, instead of the team's and every agent's
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    #[command(flatten)]
    dry_run: DryRun,
}

enum Outcome {
    Answered(Change),
    Skipped,
    AskAgain,
    Quit,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = args.dry_run.open(ui)?;
    let agent = args.agent.as_deref();
    let queue = review::review_queue_with_offers(&memory, agent)?;
    ui.notices(&queue.notices);
    if ui.json || queue.items.is_empty() && queue.personal.is_empty() {
        ui.report(&queue, |ui, _| ui.line("Nothing to review."));
        return Ok(Exit::Done);
    }
    let mut waiting = VecDeque::from(queue.items);
    let own_store = if queue.personal.is_empty() { None } else { memory.team().personal()? };
    waiting.extend(queue.personal);
    let mut asked = BTreeSet::new();
    let mut answered = 0;
    let mut skipped = 0;
    while let Some(question) = waiting.pop_front() {
        asked.insert(question.identity());
        question::show(ui, &question, &memory);
        let number = answered + skipped + 1;
        let prompt = format!("({number}/{}) {}? ", number + waiting.len(), offer(&question));
        let is_offer = question.kind == QuestionKind::Personal;
        let store = match &own_store {
            Some(own_store) if is_offer => own_store,
            _ => &memory,
        };
        match converse(ui, store, &question, &prompt, agent)? {
            Outcome::Answered(change) if is_offer => {
                render::decided(ui, store, change);
                answered += 1;
            }
            Outcome::Answered(change) => {
                render::decided(ui, &memory, change);
                answered += 1;
                // An answer can settle the key's other questions, or raise new ones.
                waiting.retain(|other| {
                    other.key != question.key || other.kind == QuestionKind::Personal
                });
                for next in review::questions(&memory, [question.key], agent)?.into_iter().rev() {
                    if !asked.contains(&next.identity()) {
                        waiting.push_front(next);
                    }
                }
            }
            Outcome::Skipped | Outcome::AskAgain => skipped += 1,
            Outcome::Quit => {
                waiting.push_front(question);
                break;
            }
        }
        ui.flush()?;
        ui.line("");
    }
    let rehearsal = if memory.dry_run { " Dry run: nothing was recorded." } else { "" };
    // A personal note is an offer, and does not wait.
    waiting.retain(|question| question.kind != QuestionKind::Personal);
    ui.line(format_args!(
        "{} given, {skipped} skipped, {} left.{rehearsal}",
        count(answered, "answer"),
        waiting.len()
    ));
    Ok(Exit::Done)
}

/// Asks until the question is dealt with. An answer that is refused does not end the review.
fn converse(
    ui: &mut Terminal,
    memory: &Memory,
    question: &Question,
    prompt: &str,
    agent: Option<&str>,
) -> Result<Outcome> {
    loop {
        let Some(answer) = ui.ask(prompt)? else { return Ok(Outcome::Quit) };
        match respond(ui, memory, question, &answer.to_lowercase(), agent) {
            Ok(Outcome::AskAgain) => {}
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::Input | ErrorKind::Denied | ErrorKind::NotFound
                ) =>
            {
                ui.error(&error);
            }
            outcome => return outcome,
        }
    }
}

fn respond(
    ui: &mut Terminal,
    memory: &Memory,
    question: &Question,
    answer: &str,
    agent: Option<&str>,
) -> Result<Outcome> {
    let change = match (question.kind, answer) {
        (_, "s" | "skip" | "n") => return Ok(Outcome::Skipped),
        (_, "q" | "quit") => return Ok(Outcome::Quit),
        // The whole word, so that the habit of answering `a` publishes nothing personal.
        (QuestionKind::Personal, "share") => personal::answer_share(memory, question)?,
        (QuestionKind::Personal, "k" | "keep") => personal::answer_keep(memory, question)?,
        (QuestionKind::Personal, "r" | "retract") => {
            let Some(reason) = ui.ask("Why (optional)? ")? else { return Ok(Outcome::Quit) };
            let reason = if reason.is_empty() { None } else { Some(reason) };
            personal::answer_retract(memory, question, reason)?
        }
        (QuestionKind::Personal, _) => return Ok(help(ui, question)),
        (QuestionKind::Conflict, _) => {
            let Some(kept) = chosen_values(question, answer) else { return Ok(help(ui, question)) };
            let Some(reason) = ui.ask("Why (optional)? ")? else { return Ok(Outcome::Quit) };
            review::answer_conflict(
                memory,
                question,
                &kept,
                if reason.is_empty() { "chosen in review" } else { &reason },
                agent,
            )?
        }
        (_, "a" | "approve" | "y") => review::answer_yes(memory, question)?,
        (QuestionKind::Retraction, "r" | "reject") => review::answer_keep(memory, question)?,
        (_, "r" | "reject") => {
            let Some(reason) = ui.ask("Why (optional)? ")? else { return Ok(Outcome::Quit) };
            let reason = if reason.is_empty() { None } else { Some(reason.as_str()) };
            review::answer_no(memory, question, reason)?
        }
        (_, "e" | "edit") => {
            let old = &question.claim().object;
            let new = canonical(&editor::edit(memory, old)?);
            if new.is_empty() || new == *old {
                ui.notice(format!(
                    "the text is {}; nothing changed",
                    if new.is_empty() { "empty" } else { "the same" }
                ));
                return Ok(Outcome::AskAgain);
            }
            let edit = review::Edit { text: Some(new), ..review::Edit::default() };
            review::answer_with(memory, question, &edit)?
        }
        _ => return Ok(help(ui, question)),
    };
    Ok(Outcome::Answered(change))
}

/// The values that `b`, `2` or `1,3` names.
fn chosen_values(question: &Question, answer: &str) -> Option<Vec<ClaimId>> {
    let ids: Vec<ClaimId> = question.claims.iter().map(|value| value.claim.id).collect();
    if matches!(answer, "b" | "both") {
        return Some(ids);
    }
    let mut chosen = Vec::new();
    for word in answer.split(',') {
        let number: usize = word.trim().parse().ok()?;
        let position = number.checked_sub(1)?;
        chosen.push(*ids.get(position)?);
    }
    Some(chosen)
}

fn offer(question: &Question) -> String {
    match question.kind {
        QuestionKind::Conflict => {
            let numbers: String =
                (1..=question.claims.len()).map(|number| format!("{number},")).collect();
            format!("Keep which value [{numbers}b,s,q,?]")
        }
        QuestionKind::Retraction => "Approve this retraction [a,e,r,s,q,?]".to_owned(),
        QuestionKind::Draft => "Approve this draft [a,e,r,s,q,?]".to_owned(),
        QuestionKind::Replacement | QuestionKind::Learned | QuestionKind::Unreviewed => {
            "Approve this note [a,e,r,s,q,?]".to_owned()
        }
        QuestionKind::Abandoned => "Keep this note without its code [a,e,r,s,q,?]".to_owned(),
        QuestionKind::Stale => "Approve this note for today's code [a,e,r,s,q,?]".to_owned(),
        QuestionKind::Personal => "Share this note with the team [share,k,r,s,q,?]".to_owned(),
    }
}

fn help(ui: &mut Terminal, question: &Question) -> Outcome {
    const EDIT: &str = "e - edit: replace the note with your own text";
    const RETRACT: &str = "r - reject: retract it; no agent can write it again";
    let choices: &[&str] = match question.kind {
        QuestionKind::Conflict => {
            &["1 - keep the value with that number; 1,3 keeps two", "b - keep both, or all"]
        }
        QuestionKind::Retraction => {
            &["a - approve: retract the note", EDIT, "r - reject: keep the note, on your word"]
        }
        QuestionKind::Draft => &["a - approve: make it active for the team", EDIT, RETRACT],
        QuestionKind::Learned | QuestionKind::Unreviewed => {
            &["a - approve: it stays, on your word", EDIT, RETRACT]
        }
        QuestionKind::Replacement => &[
            "a - approve: it takes the place of the person's note",
            EDIT,
            "r - reject: the person's note stays",
        ],
        QuestionKind::Abandoned => {
            &["a - approve: it holds on every branch, and cites no lines", EDIT, RETRACT]
        }
        QuestionKind::Personal => &[
            "share - make it the team's",
            "k - keep: it stays personal, and is not offered again",
            "r - retract it; no agent can write it again",
        ],
        QuestionKind::Stale => {
            &["a - approve: it still holds; cite the lines as they are now", EDIT, RETRACT]
        }
    };
    let always = [
        "s - skip: leave it for later",
        "q - quit: the answers so far are kept",
        "? - print this help",
    ];
    for line in choices.iter().chain(&always) {
        ui.line(line);
    }
    Outcome::AskAgain
}
