//! A question of the review queue as text.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::render::{self, Detail};
use super::terminal::{BAD, FAINT, GOOD, ID, STRONG, Terminal, WAITING};
use crate::model::Claim;
use crate::ops::review::change::{Drift, Successor};
use crate::ops::review::queue::{Attribution, Question, QuestionKind, Subject};
use crate::ops::{ClaimReport, Located, Memory, is_unsaid};
use crate::support::text::{count, one_line, printable};

/// Of a longer run of unchanged lines, only the ends are shown.
const UNCHANGED_LINES: usize = 20;

pub fn show(ui: &mut Terminal, question: &Question, memory: &Memory) {
    heading(ui, question);
    for (number, asked) in (1..).zip(&question.claims) {
        if question.kind == QuestionKind::Conflict {
            ui.raw(&ui.paint(STRONG, format_args!("[{number}] ")));
        }
        claim_with_evidence(ui, asked, memory);
    }
    what_is_at_stake(ui, question);
}

fn heading(ui: &mut Terminal, question: &Question) {
    let title = match question.kind {
        QuestionKind::Conflict => "Conflict",
        QuestionKind::Retraction => "Retraction",
        QuestionKind::Draft => "Draft",
        QuestionKind::Stale => "Stale note",
        QuestionKind::Replacement => "Replacement of a person's note",
        QuestionKind::Unreviewed | QuestionKind::Learned => "Unreviewed note",
        QuestionKind::Abandoned => "Note about code that was not merged",
        QuestionKind::Personal => "Personal note",
    };
    let place = question.agent.as_deref().map(|name| format!(" from agent {}", one_line(name)));
    ui.line(ui.paint(WAITING, format_args!("== {title}{}", place.unwrap_or_default())));
}

fn claim_with_evidence(ui: &mut Terminal, asked: &Subject, memory: &Memory) {
    let Subject { claim: report, when, origin } = asked;
    let verdicts = crate::ops::judge::verdicts(memory, report);
    let without_evidence = ClaimReport { evidence: Vec::new(), ..report.clone() };
    render::card(ui, &without_evidence, &format!("; by {}", signature(origin)), Detail::Plain);
    if let Some(when) = when {
        ui.line(format_args!("  when: {}", one_line(when)));
    }
    let ClaimReport { subject, predicate, object, .. } = without_evidence;
    let claim = Claim { subject, predicate, object };
    for located in &report.evidence {
        evidence(ui, located, &claim, memory);
    }
    // The question stands without them.
    for verdict in verdicts.unwrap_or_default() {
        ui.line(format_args!("  judge: {}", one_line(&verdict)));
    }
}

/// What the claim would replace, and what others have said or asked about it.
fn what_is_at_stake(ui: &mut Terminal, question: &Question) {
    for old in &question.replaces {
        if old.subject != question.claim().subject {
            ui.line(format_args!("  would end the title: {}", one_line(&old.subject)));
        }
        ui.line(format_args!(
            "  would replace {} ({}):",
            ui.paint(ID, old.id.short()),
            render::standing(ui, old, Detail::Plain)
        ));
        diff(ui, &old.object, &question.claim().object);
    }
    for renewal in &question.renewals {
        ui.line(format_args!("  renewed by {}", signature(&renewal.origin)));
        for located in &renewal.evidence {
            let place = render::place(&located.path, located.start, located.end);
            ui.line(format_args!("  approving cites: {place}"));
            unchanged(ui, &Vec::from_iter(located.snippet.as_deref().unwrap_or_default().lines()));
        }
    }
    if let Some(branch) = &question.abandoned_branch {
        ui.line(format_args!("  its branch {} is gone, idle or not pushed", one_line(branch)));
    }
    for request in &question.requests {
        let reason = request
            .reason
            .as_deref()
            .map(|reason| format!(": {}", one_line(reason)))
            .unwrap_or_default();
        ui.line(format_args!("  retraction asked by {}{reason}", signature(request)));
    }
}

fn signature(word: &Attribution) -> String {
    format!("{}{}", word.writer, render::on_day(word.time.as_deref()))
}

fn evidence(ui: &mut Terminal, located: &Located, claim: &Claim, memory: &Memory) {
    let cited = render::place(&located.path, located.start, located.end);
    let old = located.snippet.as_deref().unwrap_or_default();
    let Some(problem) = located.problem else {
        ui.line(format_args!("  evidence: {cited}"));
        return unchanged(ui, &old.lines().collect::<Vec<_>>());
    };
    let (now, successor) = match Drift::of(memory, located) {
        Drift::Alike(Successor { start, end, text }, similarity) => {
            let lines = render::place(&located.path, Some(start), Some(end));
            let measure = match similarity.map(|share| (share * 100.0).floor()) {
                Some(100.0) => format!("; {lines} differs only in its layout or its surroundings"),
                Some(percent) => format!("; {lines} is {percent:.0}% alike"),
                None => format!("; it is now {lines}, and was too long to keep for comparison"),
            };
            let comparable = if similarity.is_some() { Some(text) } else { None };
            (measure, comparable)
        }
        Drift::NothingAlike => ("; nothing is alike".to_owned(), None),
        Drift::Unknown => (String::new(), None),
    };
    ui.line(format_args!("  evidence: {cited} ({}{now})", ui.paint(BAD, problem)));
    diff(ui, old, successor.as_deref().unwrap_or_default());
    if successor.is_some_and(|successor| is_unsaid(claim, &[old], &[&successor])) {
        ui.line(format_args!(
            "  {}",
            ui.paint(BAD, "these lines no longer state the note; it may need an edit")
        ));
    }
}

fn diff(ui: &mut Terminal, old: &str, new: &str) {
    let old: Vec<&str> = old.lines().collect();
    let new: Vec<&str> = new.lines().collect();
    for op in capture_diff_slices(Algorithm::Myers, &old, &new) {
        if op.tag() == DiffTag::Equal {
            unchanged(ui, &old[op.old_range()]);
            continue;
        }
        for line in &old[op.old_range()] {
            ui.line(ui.paint(BAD, format_args!("    - {}", printable(line))));
        }
        for line in &new[op.new_range()] {
            ui.line(ui.paint(GOOD, format_args!("    + {}", printable(line))));
        }
    }
}

fn unchanged(ui: &mut Terminal, lines: &[&str]) {
    let hidden = UNCHANGED_LINES / 2..lines.len().saturating_sub(UNCHANGED_LINES / 2);
    for (at, line) in lines.iter().enumerate() {
        if !hidden.contains(&at) {
            ui.line(format!("    | {}", printable(line)).trim_end());
        } else if at == hidden.start {
            ui.line(
                ui.paint(FAINT, format_args!("    : {} not shown", count(hidden.len(), "line"))),
            );
        }
    }
}
