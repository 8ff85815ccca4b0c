//! Claims, changes and merges as text.

use super::Exit;
use super::terminal::{BAD, FAINT, GOOD, ID, STRONG, Terminal, WAITING};
use crate::model::{Rung, State};
use crate::ops::history::log::title_of;
use crate::ops::lorefile;
use crate::ops::{
    AnchorKind, Change, ClaimReport, Conflict, Decision, Freshness, Located, Memory, Merge,
    Rulings, Side,
};
use crate::support::text::{count, excerpt, one_line, printable};
use crate::support::{dates, lookalike};

/// A longer change is summed up; `--json` has all of it.
const LISTED_CHANGES: usize = 20;

pub fn short_commit(id: &str) -> &str {
    id.get(..10).unwrap_or(id)
}

/// The day of a stored time. Empty without one.
pub fn day(time: Option<&str>) -> String {
    one_line(time.map_or("", dates::day))
}

/// " on 2026-03-31", or nothing.
pub fn on_day(time: Option<&str>) -> String {
    if time.is_some() { format!(" on {}", day(time)) } else { String::new() }
}

pub fn key_name(subject: &str, predicate: &str) -> String {
    format!(
        "{} ({})",
        lookalike::title(&one_line(subject)),
        lookalike::category(&one_line(predicate))
    )
}

fn state(ui: &Terminal, state: State, width: usize) -> String {
    let style = match state {
        State::Active => GOOD,
        State::Draft => WAITING,
        State::Contested => BAD,
        State::Superseded | State::Retracted => FAINT,
    };
    ui.paint(style, format_args!("{state:width$}"))
}

fn freshness(ui: &Terminal, freshness: Freshness, width: usize) -> String {
    let style = match freshness {
        Freshness::Fresh => GOOD,
        Freshness::Stale => BAD,
        _ => FAINT,
    };
    ui.paint(style, format_args!("{freshness:width$}"))
}

/// A claim on one line, in columns.
pub fn row(ui: &Terminal, claim: &ClaimReport) -> String {
    let painted = |mark: &str| ui.paint(WAITING, format_args!(" [{mark}]"));
    let mut marks: String = claim.marks().map(painted).collect();
    if claim.pending_retraction {
        marks += &painted("retraction waits");
    }
    format!(
        "{} {} {} {}: {}{marks}",
        ui.paint(ID, claim.id.short()),
        state(ui, claim.state, 10),
        freshness(ui, claim.freshness, 10),
        ui.paint(STRONG, key_name(&claim.subject, &claim.predicate)),
        lookalike::text(&excerpt(&claim.object, 80)),
    )
}

/// How much the reader has asked to see. Each shows all that the one before it does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Plain,
    Tier,
    CitedLines,
}

/// "active, fresh" or "active, T1 observed, fresh", and the trust if there is any.
pub fn standing(ui: &Terminal, claim: &ClaimReport, detail: Detail) -> String {
    let mut text = state(ui, claim.state, 0);
    if detail != Detail::Plain {
        text += &format!(", {}", claim.tier);
    }
    text += &format!(", {}", freshness(ui, claim.freshness, 0));
    for mark in claim.marks() {
        text += &format!(", {mark}");
    }
    if claim.trust != 0.0 {
        text += &format!(", trust {:+.2}", claim.trust);
    }
    if claim.stands_in && !claim.outgoing {
        text += ", and still true here: its replacement is on another branch";
    }
    if claim.global {
        text += ", global";
    }
    if claim.pending_retraction {
        text += ", a retraction waits for approval";
    }
    text
}

pub fn place(path: &str, start: Option<u32>, end: Option<u32>) -> String {
    match (start, end) {
        (Some(start), Some(end)) if start != end => format!("{}:{start}-{end}", one_line(path)),
        (Some(start), _) => format!("{}:{start}", one_line(path)),
        _ => one_line(path),
    }
}

fn evidence(ui: &Terminal, located: &Located) -> String {
    let problem =
        located.problem.map(|problem| format!(" ({})", ui.paint(BAD, problem))).unwrap_or_default();
    let label = match located.kind {
        AnchorKind::Name => "names",
        AnchorKind::Scope => "applies to",
        _ => "evidence",
    };
    let symbol = located
        .symbol
        .as_deref()
        .map(|symbol| format!(" {}", one_line(symbol)))
        .unwrap_or_default();
    format!("{label}: {}{symbol}{problem}", place(&located.path, located.start, located.end))
}

pub fn indented(ui: &mut Terminal, indent: &str, text: &str) {
    for line in printable(text).lines() {
        ui.line(format!("{indent}{line}").trim_end());
    }
}

/// A claim with its whole text and what it rests on. `aside` ends its second line.
pub fn card(ui: &mut Terminal, claim: &ClaimReport, aside: &str, detail: Detail) {
    ui.line(format_args!(
        "{} {}",
        ui.paint(ID, claim.id.short()),
        ui.paint(STRONG, key_name(&claim.subject, &claim.predicate))
    ));
    indented(ui, "    ", &claim.object);
    ui.line(format_args!("  {}{aside}", standing(ui, claim, detail)));
    for located in &claim.evidence {
        ui.line(format_args!("  {}", evidence(ui, located)));
        if detail == Detail::CitedLines
            && let Some(snippet) = &located.snippet
        {
            indented(ui, "    | ", snippet);
        }
    }
    for trigger in &claim.on {
        ui.line(format_args!("  on: {}", one_line(trigger)));
    }
    let scale = claim.scale.map(|scale| scale.to_string());
    let until_label = if claim.expired { "expired after" } else { "until" };
    let details = [
        ("check", &claim.test),
        ("wrong if", &claim.falsifier),
        ("scale", &scale),
        ("valid from", &claim.valid_from),
        (until_label, &claim.until),
    ];
    for (label, value) in details {
        if let Some(value) = value {
            ui.line(format_args!("  {label}: {}", one_line(value)));
        }
    }
}

/// A change to notes that the caller made, which `.lore.md` follows.
pub fn learned(ui: &mut Terminal, memory: &Memory, learned: Change) -> Exit {
    change(ui, memory, &lorefile::follow(memory, learned))
}

/// A person's verdict on notes, which their entries follow.
pub fn decided(ui: &mut Terminal, memory: &Memory, decided: Change) -> Exit {
    change(ui, memory, &lorefile::follow_decision(memory, decided))
}

/// Reports a change: its commit and claims on stdout, its notices on stderr.
pub fn change(ui: &mut Terminal, memory: &Memory, change: &Change) -> Exit {
    ui.report(change, |ui, change| change_text(ui, memory, change));
    ui.notices(&change.notices);
    Exit::Done
}

pub fn change_text(ui: &mut Terminal, memory: &Memory, change: &Change) {
    for id in &change.commits {
        let title = one_line(&title_of(memory, id).unwrap_or_default());
        ui.line(format_args!("[{}] {title}", ui.paint(ID, short_commit(id))));
    }
    if memory.dry_run {
        ui.line(format_args!("Dry run: this would change {}", count(change.claims.len(), "note")));
    } else if change.commits.is_empty() {
        ui.line("Nothing changed.");
    }
    changed_claims(ui, change);
}

pub fn changed_claims(ui: &mut Terminal, change: &Change) {
    for claim in change.claims.iter().take(LISTED_CHANGES) {
        ui.line(format_args!("  {}", row(ui, claim)));
    }
    if change.claims.len() > LISTED_CHANGES {
        ui.line(format_args!("  and {} more", change.claims.len() - LISTED_CHANGES));
    }
}

pub fn merge(ui: &mut Terminal, memory: &Memory, merge: &Merge) -> Exit {
    let conflicts = merge.rulings.conflicts.len();
    ui.report(merge, |ui, merge| {
        if conflicts == 0 || merge.change.commit.is_some() {
            change_text(ui, memory, &merge.change);
        }
        rulings(ui, &merge.rulings);
    });
    ui.notices(&merge.change.notices);
    if conflicts == 0 {
        return Exit::Done;
    }
    let outcome = if merge.change.commit.is_some() {
        "the rest was not merged"
    } else {
        "nothing was merged"
    };
    ui.notice(format!("{} for a person to resolve; {outcome}", count(conflicts, "conflict")));
    Exit::Conflict
}

/// Reports a change that goes through in spite of conflicts, leaving them contested.
pub fn merge_keeping_conflicts(ui: &mut Terminal, memory: &Memory, merge: &Merge) -> Exit {
    ui.report(merge, |ui, merge| {
        change_text(ui, memory, &merge.change);
        rulings(ui, &merge.rulings);
    });
    kept_conflicts(ui, merge)
}

/// The notices and the exit code of such a change.
pub fn kept_conflicts(ui: &mut Terminal, merge: &Merge) -> Exit {
    ui.notices(&merge.change.notices);
    if merge.rulings.conflicts.is_empty() {
        return Exit::Done;
    }
    ui.notice(format!(
        "{} for a person to resolve; both values are kept until then",
        count(merge.rulings.conflicts.len(), "conflict")
    ));
    Exit::Conflict
}

pub fn rulings(ui: &mut Terminal, rulings: &Rulings) {
    for Decision { subject, predicate, rung, winner, loser } in &rulings.decisions {
        let winner =
            winner.map_or("the retraction".to_owned(), |winner| ui.paint(ID, winner.short()));
        ui.line(format_args!(
            "Decided {}: {winner} over {}, {}",
            key_name(subject, predicate),
            ui.paint(ID, loser.short()),
            rung_reason(*rung)
        ));
    }
    for disputed in &rulings.conflicts {
        conflict(ui, disputed);
    }
}

pub fn rung_reason(rung: Rung) -> &'static str {
    match rung {
        Rung::Resolve => "by a person's choice",
        Rung::Correction => "since a person had corrected it",
        Rung::Retraction => "since a retraction beats an edit",
        Rung::Freshness => "since fresh beats stale",
        Rung::Tier => "by the stronger tier",
        Rung::Unknown => "by a rule of a later version",
    }
}

fn conflict(ui: &mut Terminal, conflict: &Conflict) {
    ui.line(format_args!(
        "{} {}",
        ui.paint(BAD, "CONFLICT"),
        ui.paint(STRONG, key_name(&conflict.subject, &conflict.predicate))
    ));
    for (label, Side { claim, written_by, time }) in
        [("ours:  ", &conflict.ours), ("theirs:", &conflict.theirs)]
    {
        let when = on_day(time.as_deref());
        ui.line(format_args!(
            "  {label} {} by {written_by}{when}; {}",
            ui.paint(ID, claim.id.short()),
            standing(ui, claim, Detail::Tier)
        ));
        indented(ui, "      ", &claim.object);
        for located in &claim.evidence {
            ui.line(format_args!("    {}", evidence(ui, located)));
        }
    }
    ui.line(format_args!(
        "  To take theirs, run this. To keep ours, use --take {}; for both, --take both.",
        conflict.ours.claim.id.short()
    ));
    ui.line(format_args!("    {}", conflict.resolve));
}
