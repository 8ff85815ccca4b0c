use super::prelude::*;
use crate::model::Kind;
use crate::ops::history::blame::{Blamed, Request};
use crate::ops::history::event::EventReport;
use crate::ops::{SignatureState, history};
use crate::support::text::one_line;

/// Show who taught a note, from what, and whether it still holds
///
/// Each event starts with its memory commit, which `git lore revert` takes.
#[derive(clap::Args)]
pub struct Args {
    /// A title, a note's id, a file or directory that notes cite, or a session
    #[arg(value_name = "SUBJECT|ID|PATH", allow_hyphen_values = true)]
    target: Text,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(ui: &mut Terminal, args: Args) -> Result<Exit> {
    let memory = open(ui)?;
    let blamed = history::blame(
        &memory,
        &args.scope.into(),
        &Request { target: args.target.owned("subject")? },
    )?;
    ui.notices(&blamed.notices);
    ui.page(&memory);
    ui.report(&blamed, |ui, blamed| {
        for (position, claim) in blamed.claims.iter().enumerate() {
            if position > 0 {
                ui.line("");
            }
            print(ui, claim);
        }
        if blamed.claims.is_empty() {
            ui.notice("no note cites that path");
        }
    });
    Ok(Exit::Done)
}

fn print(ui: &mut Terminal, Blamed { claim, origin, events }: &Blamed) {
    render::card(ui, claim, "", render::Detail::Tier);
    if let Some(origin) = origin {
        let day = render::day(origin.event.time.as_deref());
        let first = origin.claim.short();
        ui.line(format_args!("  first taught as {first} on {day} by {}", origin.event.writer));
    }
    for event in events {
        let commit = ui.paint(
            terminal::ID,
            event.commit.as_deref().map_or("(unknown) ", render::short_commit),
        );
        let day = render::day(event.time.as_deref());
        let mark = match event {
            EventReport { undone: true, .. } => " [undone]",
            EventReport { waits: true, .. } if claim.state.is_live() => " [waits for approval]",
            EventReport { kind: Kind::Decided, in_force: false, .. } => " [no longer in force]",
            _ => "",
        };
        let signed = if event.signature == SignatureState::Unsigned {
            String::new()
        } else {
            format!(" [{}]", event.signature)
        };
        let titled = event
            .former_subject
            .as_deref()
            .map(|title| format!(" [as \"{}\"]", one_line(title)))
            .unwrap_or_default();
        ui.line(format_args!(
            "  commit {commit} {day} {}{titled}{signed}{}",
            describe(event),
            ui.paint(terminal::WAITING, mark)
        ));
        if let Some(turn) = event.message_id {
            ui.line(format_args!("      turn: `git lore sessions context {turn}`"));
        }
        if let Some(reason) = &event.reason {
            render::indented(ui, "      ", &format!("\"{reason}\""));
        }
    }
}

fn describe(event: &EventReport) -> String {
    let writer = match event.client.as_deref() {
        Some(client) if event.agent.as_deref() != Some(client) => {
            format!("{} in {}", event.writer, one_line(client))
        }
        _ => event.writer.clone(),
    };
    let winner = event.winner.map(|winner| winner.short());
    match event.kind {
        Kind::Observed => format!("observed by {writer}{}", circumstances(event)),
        Kind::Superseded => {
            format!(
                "superseded by {writer}{}",
                winner.map(|winner| format!(" with {winner}")).unwrap_or_default()
            )
        }
        Kind::Decided => {
            let losers: Vec<String> = event.losers.iter().map(|loser| loser.short()).collect();
            let over = if losers.is_empty() {
                String::new()
            } else {
                format!(" over {}", losers.join(", "))
            };
            let why = event.rung.map_or("", render::rung_reason);
            format!(
                "decided for {}{over}, {why} ({writer})",
                winner.as_deref().unwrap_or("the retraction")
            )
        }
        Kind::Approved if let Some(merge) = &event.merge => {
            format!(
                "approved by {writer} with the merge {}",
                render::short_commit(&one_line(merge))
            )
        }
        kind => format!("{kind} by {writer}"),
    }
}

/// An observation's tier, its sources, and the code that it was made on.
fn circumstances(event: &EventReport) -> String {
    let mut text = String::new();
    if let Some(tier) = event.tier {
        text += &format!(" as T{}", tier.0);
    }
    let mut sources: Vec<String> = event
        .evidence
        .iter()
        .map(|cited| render::place(&cited.path, cited.start, cited.end))
        .collect();
    if let Some(test) = &event.test {
        sources.push(format!("`{}`", one_line(test)));
    }
    if !sources.is_empty() {
        text += &format!(", from {}", sources.join(", "));
    }
    if let Some(branch) = &event.branch {
        text += &format!(", on branch {}", one_line(branch));
    }
    if let Some(merge) = &event.merge {
        text += &format!(", accepted with the merge {}", one_line(render::short_commit(merge)));
    } else if let Some(commit) = &event.code_commit {
        text += &format!(" at {}", one_line(render::short_commit(commit)));
    }
    text
}
